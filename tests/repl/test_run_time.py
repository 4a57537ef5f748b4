"""Sizes chosen at run time, loops that stop, choices, assertions and state, a statement at a time."""

import unittest

from repl_case import ReplCase

DOUBLING = "x ← 1\nfor k ≤ 99 {\n  x ← 2 × x\n  Path[k] ← x\n} until x > 5\n"


class Sizes(ReplCase):
    def test_a_default_chooses_the_size(self):
        self.assert_with_and_without_clearing(
            "axis t ≤ 8, key ≅ t\ninput X : [t] ← 1 2 6\nM ← mean X", "M\n≢[key]\n+/ ∇X M", "3", "3", "1"
        )

    def test_what_is_assigned_before_that_waits_for_it(self):
        before = "axis t ≤ 8\nn ← +/ ⍳[t]\ns ← 0\nfor t { s ← s + 2 }"
        self.assert_with_and_without_clearing(before, "input X : [t] ← 1 2 6\nn\ns", "3", "6")
        run = self.assert_prints(f"{before}\nn\ns\n≢[t]\n4\n", "4", status=1)
        self.assertEqual(run.stderr.count("no data have chosen a size for t yet"), 3)

    def test_a_refused_size_leaves_the_choice_open(self):
        run = self.assert_prints(
            "axis t ≤ 8, two = 2, t ≅ two × half\ninput X : [t] ← 1 2 3\ninput X : [t] ← 1 2 3 4\n≢[half]\n",
            "2",
            status=1,
        )
        self.assertIn("the sizes are t=3", run.stderr)

    def test_a_file_can_be_loaded_again_and_the_session_saved(self):
        self.write(
            "a.m",
            "axis n ≤ 8\ninput C : [n] ← 1 2 3   ⍝ a chunk\ninput I : [one=1] int ← 4\nstate now ← 0\n"
            "now ← now + (+/C) + +/I\nfor j ≤ 99 { now } until 1\n",
        )
        self.assert_prints(":load a.m\nC_2 ← 5\n:load a.m\nC_2\n:save b.m\n", "10", "10", "5")
        self.assertEqual(self.mc("b.m").stdout.split(), ["10", "10", "5"])


class Stopping(ReplCase):
    def test_values_have_the_iterations_that_ran(self):
        self.assert_with_and_without_clearing(
            DOUBLING, "≢[k]\nmean 3 × Path\n⌽ Path", "3", "14", "[k=3]", "  k  0  1  2", "     8  4  2"
        )

    def test_a_plot_has_them_too(self):
        self.assertEqual(self.repl(DOUBLING + ":plot Path\n").stdout.split()[-3:], ["0", "k", "2"])

    def test_a_second_loop_ends_the_axis_unless_it_fails(self):
        run = self.assert_prints(
            DOUBLING + "for k ≤ 5 { assert k < 1 } until k = 2\n+/ Path\n"
            "for k ≤ 5 { Z[k] ← 7 } until k = 1\n+/ Path\n+/ Z\n:ledger\n:vars\n",
            *("14", "14", "k  at most 5", "x     scalar int"),
            *("Path  unreadable, since its axis k has ended", "Z     [k≤5, …] int"),
            status=1,
        )
        self.assertIn("error[unreadable-name]", run.stderr)

    def test_a_failed_loop_leaves_no_bound_behind(self):
        self.write("fails.m", "for k ≤ 2 { P[k] ← k } until 0\nP\nassert 0 = +/P\n")
        shown = self.repl("Q : [k] ← 0\n:load fails.m\nfor k ≤ 9 { P[k] ← k } until k = 3\nP\n", status=1).stdout
        self.assertEqual(shown.splitlines()[-1].split(), ["0", "1", "2", "3"])

    def test_derivatives_and_textbook_formulas_reach_back(self):
        self.assert_with_and_without_clearing(
            "w ← 10.0\nh ← 1\nfor k ≤ 9 { h ← h × w ⋄ P[k] ← h } until h > 500\nE ← *P\nS ← +/E",
            "∇w +/P\n⍟S\n⌈/ (E ÷ S)",
            *("321", "1000", "1"),
        )

    def test_the_plot_of_the_loss_ends_where_the_loop_did(self):
        run = self.repl("W ← 1.0\nfor e ≤ 1000000000 { W ← W − 0.25 × ∇W W² } until W < 0.01\n")
        self.assertEqual(run.stderr.split()[-3:], ["0", "e", "6"])


class Choosing(ReplCase):
    def test_else_goes_on_over_several_lines(self):
        self.assert_with_and_without_clearing(
            "input x ← 3\nif x > 3 {\n  y ← 1\n} else if x > 2 {\n  y ← x²\n  7\n} else {\n  8\n  y ← 0\n}",
            "y\n∇x y",
            *("7", "9", "6"),
        )

    def test_a_failed_assertion_undoes_its_statement_and_is_not_met_again(self):
        run = self.assert_prints('input x ← 3\nfor t = 4 { x ← x + 1 ⋄ assert x < 6, "too large" }\nx\n', "3", status=1)
        self.assertEqual(run.stderr.count("error[assertion]: too large"), 1)


class Arrays(ReplCase):
    def test_collecting_along_two_loops_and_updating_by_arrays(self):
        self.assert_with_and_without_clearing(
            "for a = 2 { for b = 3 { H[b, a] ← a + 2×b } }\nstate V : [v=8] ← 0\nV[v=1+⍳[b]] ← H[a=1]",
            "V[v=3]\n+/V",
            *("5", "9"),
        )

    def test_a_file_s_state_keeps_its_type(self):
        self.write("a.m", "state s : [d=2] ← 0\ns : [e=3] ← 1\n")
        self.assertIn("the state `s` is", self.repl(":load a.m\n", status=1).stderr)


if __name__ == "__main__":
    unittest.main()
