"""The language's cases print the same a statement at a time as they do whole."""

import re
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor

from mc_case import MC, ROOT
from repl_case import MREPL

FOLDERS = ["control", "derivatives", "functions", "loops", "numerics", "programs", "sizes", "state", "stones"]


def is_plain(path):
    """It has an answer, is quick, takes no arguments, and ends with its one `output` statement."""
    text = path.read_text("utf-8")
    statements = [line for line in text.splitlines() if line.strip() and not line.startswith("⍝")]
    outputs = [line for line in statements if line.startswith("output ")]
    return "⍝=" in text and "⍝$" not in text and outputs == statements[-1:] and not path.name.startswith("large-")


def tokens(command, path):
    with path.open() as stdin:
        run = subprocess.run(command, stdin=stdin, cwd=path.parent, capture_output=True, encoding="utf-8", timeout=300)
    return run.stdout.split() if run.returncode == 0 else [run.stderr]


def number(token):
    return float(token.replace("¯", "-")) if re.fullmatch(r"¯?[\d.]+(e¯?\d+)?", token) else None


class Language(unittest.TestCase):
    def test_every_plain_case(self):
        cases = [
            path
            for folder in FOLDERS
            for path in sorted((ROOT / "tests/language" / folder).glob("*.m"))
            if is_plain(path)
        ]
        self.assertGreater(len(cases), 50)
        with ThreadPoolExecutor(2) as pool:
            results = pool.map(lambda path: (tokens([MC, path], path), tokens(MREPL, path)), cases)
            for path, (whole, stepwise) in zip(cases, results):
                with self.subTest(path.name):
                    self.assertEqual(len(stepwise), len(whole), stepwise)
                    for found, wanted in zip(stepwise, whole):
                        if number(wanted) is None or number(found) is None:
                            self.assertEqual(found, wanted)
                        else:
                            self.assertAlmostEqual(
                                number(found), number(wanted), delta=2e-5 * (1 + abs(number(wanted)))
                            )


if __name__ == "__main__":
    unittest.main()
