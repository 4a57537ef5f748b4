"""The REPL's commands, and its manual."""

import re
import unittest

from mc_case import ROOT
from repl_case import ReplCase

MANUAL = (ROOT / "docs/repl.md").read_text("utf-8")


class Commands(ReplCase):
    def test_the_manual_shows_real_sessions_and_every_command(self):
        sessions = re.findall(r"```session\n(.*?)```", MANUAL, re.DOTALL)
        self.assertTrue(sessions)
        for session in sessions:
            lines = session.splitlines()
            typed = [line[3:] for line in lines if line.startswith(("m> ", " … "))]
            self.assert_prints("\n".join(typed), *(line for line in lines if not line.startswith(("m> ", " … "))))
        commands = re.findall(r"^:\w+", self.repl(":help").stdout, re.MULTILINE)
        self.assertEqual(len(commands), 14)
        for command in commands:
            self.assertIn(f"`{command}", MANUAL)

    def test_help(self):
        self.assertRegex(self.repl(":help").stdout, r"∇ \\grad +gradient")
        for topic, words in {
            "⧉": "gives 0 1 1 2 2 3",
            "\\window": "padded window",
            "+.×": "contraction",
            "<-": "assignment",
            "for": "once for each coordinate",
            "softmax": "probabilities",
            "twice": "twice x ← 2 × x",
            ":save": "succeeded",
        }.items():
            self.assertIn(words, self.repl(f"twice x ← 2 × x\n:help {topic}").stdout)

    def test_listings_and_types(self):
        shown = self.repl("axis G = {i, f}, R ≅ G\nb : [G, (n)] ← 0\n:ledger\n:type ρ[G→R] b\n").stdout
        self.assertRegex(shown, r"G +.*\{i, f\}")
        self.assertRegex(shown.splitlines()[-1], r"\[R.*\(n\)\]")

    def test_mathematics_of_an_expression_and_of_a_name(self):
        set_up = "X : [n] ← 1 2\nY ← X ÷ +/X\n"
        self.assertIn("\\frac", self.repl(set_up + ":latex Y").stdout)
        self.assertIn("\\sqrt", self.repl(set_up + ":latex √Y").stdout)
        self.assertRegex(self.repl(set_up + ":math Y").stdout, r"(?s)X.*\n.*──.*\n.*[∑Σ]")

    def test_plots(self):
        line = self.repl(":plot ⍳[t=50]").stdout.splitlines()
        self.assertRegex(line[0], r"^49 ┤ {60,}[⠁-⣿]+$")
        self.assertRegex(line[-3], r"^ 0 ┤[⠁-⣿]+$")
        self.assertRegex(line[-1], r"0 +t +49$")
        self.assertIn("0 │    ░░\n1 │▒▒▓▓██\n", self.repl(":plot 1 ⌈ (3 × ⍳[i=2]) ∘.+ ⍳[j=3]").stdout)
        self.assertIn("not finite", self.repl(":plot ÷ ⍳[t=5]").stdout)

    def test_a_scatter_pairs_elements_by_their_axes(self):
        set_up = "X : [i=2, j=2] ← 0 1 2 9\nY : [j, i] ← 10 − X\n"
        lines = self.repl(set_up + ":plot X Y").stdout.splitlines()
        self.assertEqual((lines[0], lines[1], lines[-3]), ("Y", "10 ┤⠁", " 1 ┤" + " " * 74 + "⢀"))
        self.assertRegex(lines[-1], r"^ +0 +X +9$")
        dots = [line.index(line.strip()[-1]) for line in lines if re.search("[⠁-⣿]", line)]
        self.assertEqual((len(dots), dots), (4, sorted(dots)))
        self.assertIn("not finite: 1 of 4 points", self.repl(set_up + ":plot X (÷X)").stdout)
        self.assertRegex(self.repl(":plot ⍳[t=9] (⍳[t]²)").stdout, r"^\(⍳\[t\]²\)\n64 ┤")
        self.assertRegex(self.repl(":plot sin ⍳[t=9]").stdout, r"0 +t +8\n$")

    def test_digits(self):
        lines = ":digits\n:digits 3\nπ\n÷ 3 7\n12345\n:digits 17\n0.1\n:digits\n:reset\nπ"
        self.assert_prints(lines, "6", "3.14", "0.333 0.143", "12345", "0.10000000000000001", "17", "3.14159")
        self.assertRegex(self.repl(":digits 2\n÷ (3 + ⍳[i=2])").stdout, r" 0.33  0.25\n$")

    def test_a_training_loop_ends_with_its_loss(self):
        run = self.assert_prints("W ← 4\nfor epoch = 3 { W ← W − 0.25 × ∇W W² }\nW", "0.5")
        self.assertRegex(run.stderr, r"(?s)^loss 16 → 1\n16 ┤[⠁-⣿].*0 +epoch +2\n$")

    def test_time_runs_a_statement(self):
        shown = self.repl(":time x ← (1 +\n 2)\nx").stdout
        self.assertRegex(shown, r"^ran in .*s, after .*s to compile\n3\n$")

    def test_page(self):
        self.repl("X : [n] ← 1 2\nanswer ← X × 3\n:page out.html")
        self.assertRegex((self.folder / "out.html").read_text("utf-8"), r'(?s)<math.*answer.*class="cost"')

    def test_save_reproduces_the_results_from_another_folder(self):
        for folder in ("library", "saved here"):
            (self.folder / folder).mkdir()
        self.write("library/data.csv", "1\n2\n")
        self.write("library/model.m", 'name ← "data"\nD : [n] ← load "{name}.csv"\nf x ← x × +/D\nf 1\n')
        session = self.repl(
            """
            :load library/model.m
            a <- +/ normal[k=3]   # kept
            b ← normal[k] + oops
            :type normal[k]
            c ← +/ uniform[k] ⋄ oops
            E : [n] ← load "library/data.csv"
            f (a + c + +/ E × normal[n])
            :save "saved here/session.m"
            """,
            status=1,
        )
        results = session.stdout.splitlines()
        self.assertEqual(self.mc("saved here/session.m").stdout.splitlines(), [results[0], results[-1]])
        self.assertIn("a ← +/ normal[k=3]   ⍝ kept\n", (self.folder / "saved here/session.m").read_text("utf-8"))

    def test_load_is_all_or_nothing_and_can_be_repeated(self):
        self.write("good.m", "input η ← 2\nx ← η + 1\noutput x\n")
        self.write("bad.m", "x ← 7\nx ← oops\n")
        self.assert_prints(":load good.m\n:load bad.m\nx\n:load good.m\n:save both.m", "x ← 3", "3", "x ← 3", status=1)
        self.assertEqual(self.mc("both.m").stdout.splitlines()[-1], "x ← 3")
        self.assertEqual(self.repl("∇η x", "good.m").stdout, "x ← 3\n1\n")

    def test_reset(self):
        run = self.assert_prints("axis a = 2\nx ← 1\n:reset\naxis a = 3\n≢[a]\nx", "3", status=1)
        self.assertIn("<stdin>:6:1: error[unknown-name]", run.stderr)

    def test_a_wrong_command_says_what_is_wrong(self):
        for line, words in {
            ":ledgre": "did you mean `:ledger`",
            ":l": ":ledger :latex :load",
            ":plot": "needs an argument",
            ":plot 3": "one axis or two",
            ":plot ⍳[i=2] ⍳[j=2]": "`⍳[i=2]` has [i=2] and `⍳[j=2]` has [j=2]",
            ":plot (1, 2) ⍳[j=2]": "`(1, 2)` is not an array",
            ":digits 0": "from 1 to 17",
            ":digits 3x": "from 1 to 17",
            ":type x ← 1": "one expression",
            ":vars x": "takes nothing",
            ":load absent.m": "No such file",
            ":save out.m": "nothing to save",
            ":help nonsense": "no help",
        }.items():
            self.assertIn(words, self.repl(line, status=1).stderr)


if __name__ == "__main__":
    unittest.main()
