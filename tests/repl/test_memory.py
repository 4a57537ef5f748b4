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


if __name__ == "__main__":
    unittest.main()
