"""Refusals, and `mc --fix` as a command."""

import re
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from mc_case import MC, ROOT, McCase

NAMES = "".join(f"{name} ← 1\n" for name in [*"abcntxyprhWKXε", "tol"]) + "A conv B ← A×B\n"

REWRITINGS = [
    ("a×b+c", "a×(b+c)", "(a×b)+c"),
    ("n−1−t", "n−(1−t)", "(n−1)−t"),
    ("0 ≤ x ≤ 3", "0 ≤ (x ≤ 3)", "(0 ≤ x) ∧ x ≤ 3"),
    ("0 < x + 1 < 3 < n", "0 < x + (1 < (3 < n))", "(0 < x + 1) ∧ ((x + 1) < 3) ∧ 3 < n"),
    ("+/[…] 0≤x≤3", "+/[…] 0≤(x≤3)", "+/[…] (0≤x)∧x≤3"),
    ("x − 1 ⌈ 0", "x − (1 ⌈ 0)", "(x − 1) ⌈ 0"),
    ("y=p ÷ n", "y=(p ÷ n)", "(y=p) ÷ n"),
    ("√r < tol", "√(r < tol)", "(√r) < tol"),
    ("sin a×cos b", "sin (a×cos b)", "(sin a)×cos b"),
    ("relu h +.× W", "relu (h +.× W)", "(relu h) +.× W"),
    ("K conv X + b", "K conv (X + b)", "(K conv X) + b"),
    ("x ÷ mean x × 100", "x ÷ (mean x × 100)", "(x ÷ mean x) × 100"),
    ("sin(x)² + 1", "sin((x)² + 1)", "(sin(x))² + 1"),
    ("sin(x)² + cos(x)²", "sin((x)² + cos((x)²))", "(sin(x))² + (cos(x))²"),
    ("a × sin(x) + 1", "a × sin((x) + 1)", "(a × sin(x)) + 1"),
    ("⍟sin(x)²", "⍟sin((x)²)", "⍟((sin(x))²)"),
    ("x > mean x where (a, b)", "x > (mean x where (a, b))", "(x > mean x) where (a, b)"),
    ("isnan x where (a, b)", "isnan (x where (a, b))", "(isnan x) where (a, b)"),
    ("0.5*x", "0.5 pow x", "0.5×x"),
    ("x*2 + 1", "x pow (2 + 1)", "(x*2) + 1"),
    ("(x*2) + a * b", "(x*2) + a pow b", "(x×2) + a × b"),
    ("x*10", "x pow 10", "x×10"),
    ("σ b + W×x+1", "σ b + W×(x+1)", "(σ b) + (W×x)+1"),
    ("a ÷ √b + 1e¯8", "a ÷ √(b + 1e¯8)", "(a ÷ √b) + 1e¯8"),
    ("a\\times b+c", "a\\times (b+c)", "(a\\times b)+c"),
    ("X[i=a×b+1] + {⍵×2+1} n−1", "X[i=a×(b+1)] + {⍵×(2+1)} (n−1)", "X[i=(a×b)+1] + ({(⍵×2)+1} n)−1"),
]


class Refusal(McCase):
    def errors(self, program):
        self.write("a.m", NAMES + program)
        return re.findall(r"error\[.*", self.mc("a.m", "--check", status=1).stderr)

    def test_one_error_shows_the_whole_statement_both_ways(self):
        for refused, *rewritings in REWRITINGS:
            with self.subTest(refused):
                [error] = self.errors(f"z ← {refused}\nw ← z + 1\n")
                self.assertEqual(re.findall(r"write `(.*?)`", error), [f"z ← {line}" for line in rewritings])

    def test_a_statement_of_several_lines_is_shown_on_one(self):
        [error] = self.errors("z ← (a×b   ⍝ first\n     + c)\n")
        self.assertIn("`z ← ((a×b) + c)`", error)

    def test_a_function_is_refused_whether_or_not_it_is_called(self):
        for call in ("", "z ← g 1\n"):
            [error] = self.errors("g v ← v×2+1\n" + call)
            self.assertIn("`g v ← (v×2)+1`", error)

    def test_a_function_is_read_with_the_names_of_its_call(self):
        self.write("a.m", "g v ← total − v + later − 1\nh v ← 2 × next − v\ntotal ← 9 ⋄ later ← 1 ⋄ next v ← v\n")
        self.mc("a.m", "--check")
        self.assertEqual(len(self.errors("g v ← total − v + 1\ntotal ← 9\nz ← g 1\n")), 1)

    def test_bars_have_no_second_rewriting(self):
        [error] = self.errors("z ← |x| + 1\n")
        self.assertEqual(re.findall(r"write `(.*?)`", error), ["z ← |(x| + 1)", "(|x)"])

    def test_the_prelude_is_accepted(self):
        self.mc("--fix", "--check", ROOT / "ir/prelude.m")


class Fix(McCase):
    def fixed(self, program, flag="--fix", status=0):
        path = self.write("a.m", program)
        self.mc(flag, "a.m", status=status)
        return path.read_text("utf-8")

    def test_writes_what_the_errors_show(self):
        for column, flag in ((1, "--fix"), (2, "--fix=school")):
            before, after = (NAMES + "".join(f"z ← {row[at]}\n" for row in REWRITINGS) for at in (0, column))
            self.assertEqual(self.fixed(before, flag), after)
            self.assertEqual(self.fixed(after, flag), after)

    def test_pasted_formulas_give_their_school_answers(self):
        copies = shutil.copytree(Path(__file__).with_name("school"), self.folder / "school")
        self.mc("--fix=school", *copies.iterdir())
        run = subprocess.run([sys.executable, ROOT / "tests/language/run.py", copies, "--mc", MC], capture_output=True)
        self.assertEqual(run.returncode, 0, run.stdout)

    def test_rewrites_conditions_bounds_state_and_blocks_that_are_not_chosen(self):
        program = (
            "axis t ≤ {0}\nX : [t]\nstate s ← {0}\nfor k ≤ {0} {{ s ← {0} }} until {0}\n"
            'if 1 {{ y ← {0} }} else if {0} {{ y ← {0} }} else {{ assert {0}, "2×3+1" }}\n'
        )
        for flag, rewritten in (("--fix", "2×(3+1)"), ("--fix=school", "(2×3)+1")):
            self.assertEqual(self.fixed(program.format("2×3+1"), flag), program.format(rewritten))

    def test_changes_nothing_else(self):
        program = "\ufeffx  <-  2   # two\r\nfor t = 2 {\r\n      x <- x\\times x+1   # grows\r\n}"
        path = self.folder / "a.m"
        path.write_bytes(program.encode())
        self.mc("--fix", "a.m")
        self.assertEqual(path.read_bytes(), program.replace("x+1", "(x+1)").encode())

    def test_rewrites_used_files_and_functions_that_are_never_called(self):
        layers = self.write("layers.m", "dense X ← relu b + W +.× X\nspare X ← {\n  Y ← X×gain−1\n  Y*n\n}\n")
        self.fixed('use "layers.m"\n')
        self.assertEqual(
            layers.read_text("utf-8"), "dense X ← relu (b + W +.× X)\nspare X ← {\n  Y ← X×(gain−1)\n  Y pow n\n}\n"
        )

    def test_needs_neither_data_nor_sizes(self):
        program = 'X : [n] ← load "absent.npy"\nY : [m]\nfor n {\n  z ← X[n]×2+1\n}\nw ← X − Y − z\n'
        self.assertEqual(self.fixed(program), program.replace("2+1", "(2+1)").replace("Y − z", "(Y − z)"))

    def test_a_refused_star_changes_only_its_own_statement(self):
        program = "g x ← {\n  y ← 0.5*x*2\n  y*2\n}\nz ← g 3\n"
        self.assertEqual(self.fixed(program, "--fix=school"), program.replace("0.5*x*2", "0.5×x×2"))

    def test_leaves_what_it_cannot_rewrite_and_does_the_rest(self):
        self.assertEqual(
            self.fixed("x ← 1\ny ← |x| + 1\nz ← x×2+1\n", "--fix=school", 1), "x ← 1\ny ← |x| + 1\nz ← (x×2)+1\n"
        )
        own_pow = "x pow n ← x*n\ny ← 2 pow 3\n"
        self.assertEqual(self.fixed(own_pow, status=1), own_pow)
        too_deep = "y ← 1" + "−1" * 5000 + "\n"
        for flag in ("--fix", "--fix=school"):
            self.assertEqual(self.fixed(too_deep, flag, 1), too_deep)

    def test_a_file_that_cannot_be_read_stops_it(self):
        for fault in ("z ← (1\n", 'use "absent.m"\n'):
            self.assertEqual(self.fixed("y ← 1−2−3\n" + fault, status=1), "y ← 1−2−3\n" + fault)

    def test_check_only_reports(self):
        path = self.write("a.m", "x ← 1\ny ← 1−2−3\n")
        self.assertEqual(self.mc("--fix", "--check", "a.m", status=1).stderr, "a.m:2: not fixed\n")
        self.assertEqual(path.read_text("utf-8"), "x ← 1\ny ← 1−2−3\n")

    def test_the_formatter_keeps_a_line_accepted(self):
        typed = "a <- 2\nx <- a+a\\times a\ny <- a + a \\div  a\nz <- (a+a\\times\n      a, 1)\n"
        formatted = self.mc("--fmt", "-", input=typed).stdout
        self.assertEqual(formatted, "a ← 2\nx ← a+a×a\ny ← a + a ÷  a\nz ← (a+a\\times\n     a, 1)\n")
        self.mc("-", "--check", input=formatted)


if __name__ == "__main__":
    unittest.main()
