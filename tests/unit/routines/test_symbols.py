"""The routines for newer processors share no code with the rest, and need nothing that a library lacks."""

import os
import subprocess
import unittest

LEVELS = ["avx2", "avx512"]


def symbols(level, *options):
    listing = subprocess.check_output(["nm", "--format=just-symbols", *options, os.environ[level]], text=True)
    return set(listing.split())


class Symbols(unittest.TestCase):
    def test_all_that_a_level_defines_is_named_for_it(self):
        for level in LEVELS:
            defined = symbols(level, "--defined-only", "--extern-only")
            others = {name for name in defined if f"7rosetta{len(level)}{level}" not in name}
            self.assertEqual(others, {f"rosetta_routine_{level}"})

    def test_a_level_calls_only_support_and_libc(self):
        for level in LEVELS:
            others = {name for name in symbols(level, "--undefined-only") if "rosetta" not in name}
            self.assertLessEqual(others, {"_GLOBAL_OFFSET_TABLE_", "memcpy", "memmove", "memset"})


if __name__ == "__main__":
    unittest.main()
