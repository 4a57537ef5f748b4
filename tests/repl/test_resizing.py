"""A session may give an axis another size."""

import textwrap
import unittest

from repl_case import CLEARING, ReplCase


class Resizing(ReplCase):
    def assert_prints_and_saves(self, lines, *expected):
        """The saved program prints the same."""
        run = self.assert_prints(textwrap.dedent(lines) + ":save saved.m\n", *expected)
        self.assertEqual(self.mc("saved.m").stdout.splitlines(), list(expected))
        return run

    def test_a_loop_runs_again_with_another_count(self):
        run = self.assert_prints_and_saves(
            """
            W ← 0
            for it = 20 { W ← W + 1 ⋄ H[it] ← W } ⋄ P ← (h: H, w: W)
            +/ H
            W ⋄ for it = 30 { W ← W + 1 ⋄ H[it] ← it }
            +/ H
            for it = 2 { W ← W + 1 }
            for it = 3 { W ← W + 1 }
            W
            """,
            *["210", "20", "435", "55"],
        )
        notes = ["note: dropped the old axis it, and so `H`, `P`", "note: dropped the old axis it, and so `H`"]
        self.assertEqual(run.stderr.splitlines(), notes)

    def test_a_loop_that_stops_early_runs_again(self):
        loop = "for k ≤ 99 { x ← x ÷ 2 ⋄ H[k] ← x } until x < 1\n≢[k]\n"
        self.assert_prints_and_saves(f"x ← 20.0\n{loop}x ← 3.0\n{loop}", "5", "2")

    def test_a_dropped_value_is_gone_and_what_was_made_from_it_stays(self):
        run = self.assert_prints(
            f"w ← 2\nX : [i] ← 1 2 3\nB : [j=2, i] ← 0\nL ← +/ w × X\naxis i = 5\n{CLEARING}:vars\n:ledger\n∇w L\nX",
            *["scalar int", "w  scalar int", "L  scalar int", "j  2", "i  5", "6"],
            status=1,
        )
        self.assertRegex(run.stderr, r"(?s)`X`, `B`\n.*`X` is not defined")

    def test_what_was_repeated_over_the_axis_is_repeated_over_the_new_one(self):
        self.assert_prints_and_saves(
            """
            X : [i=3, j=2] ← 1
            b : [j, (i)] ← 1 2
            P ← (sums: (+/[i] X, 10), bias: b)
            X : [i=5, j] ← 0
            (s ten) ← P.sums
            total (X + b + s + ten + P.bias)
            b ← 2 × b
            total (X + b)
            """,
            *["160", "30"],
        )

    def test_a_statement_that_fails_drops_nothing(self):
        for line, words in {
            "Y ← X + ⍳[i=5]": "`X` cannot be read here, since this statement gives its axis i a new size",
            "for i = 5 { oops }": "`oops` is not defined",
            "for i = 5 { assert i < 3 }": "assert",
            "axis i = 4, i = 5": "has size 4 already",
            "⍳[i=5]": "has size 3 already",
            "Y : [i] ← 1 2": "error",
        }.items():
            run = self.assert_prints(f"X : [i] ← 1 2 3\n{line}\n+/ X × ⍳[i]", "8", status=1)
            self.assertIn(words, run.stderr)
            self.assertNotIn("dropped", run.stderr)

    def test_a_file_is_loaded_again_with_other_sizes(self):
        model = "axis D = {}, h = 2, D ≅ h × d, R ≅ D, k = 2\nwindow R → y + k\nX ← ρ[D→h×d] ⍳[D]\n"
        model += "+/ +/[k] ⧉[R → y + k] ⍳[R]\n≢[d]\n"
        self.write("a.m", model.format(4))
        self.write("b.m", model.format(6))
        run = self.assert_prints_and_saves(":load a.m\n:load b.m\n", "9", "2", "25", "3")
        self.assertEqual(run.stderr, "note: dropped the old axes D, d, R, y, and so `X`\n")

    def test_the_saved_program_keeps_functions_fields_labels_and_namesakes(self):
        self.assert_prints_and_saves(
            """
            n ← 2
            axis i = 2, n = n, G = {i, f}, kernel-i = 3
            Z : [G] ← 7 8 ⋄ P ← (i: 4, j: 5)
            X : [i, i′] ← 1
            count x ← x + +/ ⍳[i]
            twice ← {2 × ⍵ × ≢[i]}
            count Z[G=i]
            axis i = 4, n = 3, kernel-i = 5
            X ← ⍳[kernel-i]
            (count Z[G=i]) + (twice P.i) + n + +/ X
            """,
            *["8", "57"],
        )

    def test_the_faces_follow(self):
        run = self.repl("X ← ⍳[i=2]\nX ← √⍳[i=3]\n:latex X\n:page out.html")
        self.assertIn("\\sqrt", run.stdout)


if __name__ == "__main__":
    unittest.main()
