"""Old arrays are freed. That old nodes are too is counted in tests/unit/repl."""

import os
import subprocess
import unittest

from repl_case import MREPL, ReplCase


class Memory(ReplCase):
    def test_memory_does_not_grow_with_reassignments(self):
        def peak_megabytes(count):
            lines = self.write("lines.m", "X : [n=200000] ← 0.5\n" + "X ← X + 1\n" * count)
            with lines.open() as stdin:
                process = subprocess.Popen(MREPL, stdin=stdin)
                _, process.returncode, usage = os.wait4(process.pid, 0)
            self.assertEqual(process.returncode, 0)
            return usage.ru_maxrss / 1024

        self.assertLess(peak_megabytes(200), peak_megabytes(20) + 8)

    def test_a_derivative_through_a_long_loop_fits_the_memory_given(self):
        lines = "W ← 1 + 0.001 × uniform[u=1000]\nH ← W\nfor step = 5003 { H ← sin (H × W) }\n+/ ∇W +/H\n"
        self.assertEqual(self.repl(lines, "--memory=2M").stdout, self.repl(lines).stdout)
        self.assertIn("the tape of the loop over step", self.repl(lines, "--memory=100K", status=1).stderr)


if __name__ == "__main__":
    unittest.main()
