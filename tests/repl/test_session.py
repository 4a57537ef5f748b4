"""What lasts from one statement to the next."""

import unittest

from repl_case import CLEARING, ReplCase


class Session(ReplCase):
    def test_a_derivative_reaches_back_through_reassigned_names(self):
        self.assert_with_and_without_clearing(
            "f x ← x × x\nW ← 3\nH ← f W\nH ← H × W\nL ← H + 1\nH ← 0", "∇W L\nG ← ∇W L\n∇W G", "27", "18"
        )

    def test_a_derivative_sees_the_values_of_its_time(self):
        self.assert_with_and_without_clearing("W ← 1+1\nB ← 2+3\nL ← W × B\nW ← W − ∇W L", "∇B L\nW", "2", "¯3")

    def test_each_assignment_is_a_fresh_variable(self):
        self.assert_with_and_without_clearing("X ← 1+2\nY ← X", "∇Y (X×Y)\n∇X (X×Y)", "3", "6")

    def test_a_custom_gradient_keeps_its_rule(self):
        self.assert_with_and_without_clearing(
            "x ← 1+2\nk ← 2+3\nY ← ({⍵²}, {k × ⍺}) custom x\nk ← 0\nL ← Y²", "∇x L\n∇x ∇x L", "90", "50"
        )

    def test_a_tuple_keeps_its_functions_and_arrays(self):
        self.assert_with_and_without_clearing(
            'x ← 1+2\nT ← ({⍵²}, x + 1, "y")\nx ← 0', '(f x name) ← T\ny ← f x\n"{name} is {y}"', "y is 16"
        )

    def test_a_constant_index_counts_as_flow(self):
        self.assert_with_and_without_clearing("X : [a] ← 5 6 7\ni ← 1\nY ← X[a=i+1]\nY ← 2×Y", "∇i Y", "0")

    def test_a_derivative_through_a_loop_prints_nothing_again(self):
        self.assert_with_and_without_clearing("W ← 2\nh ← 1\nfor t = 2 { h ← h × W ⋄ h }", "∇W h", "2", "4", "4")

    def test_textbook_formulas_are_safe_across_statements(self):
        self.assert_with_and_without_clearing(
            "Z ← 1000 + 0 0\nE ← *Z\nZ ← 0\nS ← +/E\nP ← sigmoid (400+400)\nQ ← 1 − P",
            "E ÷ S\n⍟S\n⍟Q",
            "0.5 0.5",
            "1000.69",
            "¯800",
        )

    def test_sizes_stay_known_at_compile_time_and_draws_do_not_become_so(self):
        self.assert_with_and_without_clearing("n ← 2\nn ← n + 1\nv ← n × 1 2\nn ← 0", "axis a = +/v\n≢[a]", "9")
        self.assertIn("random", self.repl(f"r ← 1 + +/ shuffle[k=3]\n{CLEARING}axis a = r\n", status=1).stderr)

    def test_an_error_changes_nothing(self):
        run = self.assert_prints(
            """
            X : [a] ← 1 2 3
            n ← 1
            for t = 4 { n ← n + X[a=t] }
            axis b = 2, c = oops
            axis b = 5, t = 7
            n ← n + 1 ⋄ n ← oops ⋄ n ← 9
            n + ≢[b] + ≢[t]
            """,
            "14",
            status=1,
        )
        self.assertEqual([line.split(":")[1] for line in run.stderr.splitlines() if "error[" in line], ["4", "5", "7"])

    def test_a_file_saved_in_the_session_can_be_loaded_again(self):
        saves = "".join(f'X ← {number} × 1 2\nsave "x.npy" X\nY : [n] ← load "x.npy"\n+/Y\n' for number in (1, 2))
        self.assert_prints(saves, "3", "6")

    def test_precision_holds_for_earlier_values_unless_its_statement_fails(self):
        self.write("fails.m", "precision f32\nv[n=0⌈ +/shuffle[k=3]]\n")
        self.assert_prints(
            "v : [n] ← 100000001.0 0\nx ← 1 + v[n=0]\n:load fails.m\nx − 1e8\nv[n=0] − 1e8\nprecision f32\nx − 1e8\n",
            *("2", "1", "0"),
            status=1,
        )

    def test_an_array_too_large_to_store_can_still_be_read(self):
        self.assert_prints("D ← ⍳[i=1000000] ∘.× ⍳[j=1000000]\nD[i=3, j=5]\n", "15")

    def test_piped_lines_follow_the_rule_on_indentation(self):
        self.assertIn("error[indentation]", self.assert_prints("Y ← 5\n  − 2\nY\n", "5", status=1).stderr)

    def test_a_file_from_windows_can_be_piped(self):
        self.assert_prints("\ufeffA ← (1\r\n     2)\r\n+/A\r\n:quit\r\n4\r\n", "3")


if __name__ == "__main__":
    unittest.main()
