"""Derivatives through loops fit the memory that there is, and give the same answers."""

import json
import re
import resource
import unittest

from mc_case import ROOT, McCase
from numpy.testing import assert_allclose

RECURRENT = """
axis t = 1009, batch = 8, unit = 32
W ← 0.2 × normal[unit, unit′=32] ⋄ X ← normal[t]
h : [batch, unit] ← 0
for t {
  h ← tanh (X[t] + (0.1 × normal[batch, unit]) + ρ[unit′→unit] (h +.×[unit] W))
  Size[t] ← total h²
  if t = 700 { Size0 ← total h ⋄ Size0 }
}
(dW dX) ← ∇(W X) +/ Size
output dW, dX
"""

LONG = """
axis step = 20011, unit = 8000
W ← 1 + 0.00001 × ⍳[unit]
H ← W
for step { H ← 1 + 0.25 × H × W }
error ← ⌈/ | ((∇W +/H) − 0.25 ÷ (1 − 0.25×W)²)
"""


def within(megabytes):
    return lambda: resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))


class Tapes(McCase):
    def arena(self, *arguments):
        number, unit = re.search(r"shared: (\S+) (\w+)", self.mc(*arguments, "--emit=plan").stdout).groups()
        return float(number) * 1024 ** "BKMGT".index(unit[0])

    def test_a_factor_that_is_filled_by_columns_takes_a_few_matrices(self):
        self.assertLess(self.arena(ROOT / "bench/slow/tape-of-updates.m", "-Dn=2000"), 10 * 8 * 2000**2)

    def test_a_tape_beyond_the_limit_of_the_process_gives_way_to_checkpoints(self):
        self.assertGreater(self.arena(self.write("f.m", LONG)), 1 << 30)
        for megabytes in [1000, 1300]:  # the second has room for the tape, but not for mc as well
            run = self.mc("f.m", "--json", "--threads=1", preexec_fn=within(megabytes))
            self.assertLess(json.loads(run.stdout)["error"]["values"][0], 1e-12)

    def test_less_memory_gives_the_same_values_and_prints(self):
        self.write("f.m", RECURRENT)
        for t in [1009, 1024]:
            plain = self.mc("f.m", "--json", f"-Dt={t}")
            self.assertGreater(self.arena("f.m", f"-Dt={t}"), 2 << 20)
            for kilobytes in [2000, 1200]:
                with self.subTest(t=t, kilobytes=kilobytes):
                    options = [f"-Dt={t}", f"--memory={kilobytes}K"]
                    self.assertLess(self.arena("f.m", *options), kilobytes << 10)
                    lean = self.mc("f.m", "--json", *options)
                    self.assertEqual(lean.stderr, plain.stderr)
                    for name, output in json.loads(lean.stdout).items():
                        assert_allclose(output["values"], json.loads(plain.stdout)[name]["values"], atol=1e-8)

    def test_checkpoints_do_not_depend_on_the_threads(self):
        self.write("f.m", RECURRENT)
        runs = {self.mc("f.m", "--json", "--memory=1200K", f"--threads={n}").stdout for n in [1, 3, 200]}
        self.assertEqual(len(runs), 1)

    def test_a_program_that_fits_keeps_its_plan(self):
        plan = self.mc(self.write("f.m", RECURRENT), "--emit=plan").stdout
        for size in ["64M", "1.5gb", "2 GiB", "100000000"]:
            self.assertEqual(self.mc("f.m", "--emit=plan", f"--memory={size}").stdout, plan)

    def test_a_refusal_names_the_loop(self):
        errors = self.mc(self.write("f.m", LONG), "--memory=1M", status=1).stderr
        self.assertRegex(errors, r"f\.m:5:1: error\[out-of-memory\]: .* with checkpoints, and --memory allows 1 MiB")
        self.assertIn("its largest is the tape of the loop over step", errors)

    def test_wrong_sizes_and_engines(self):
        self.write("f.m", "Y ← 1")
        for size in ["0", "-1G", "G", "1X", "1iB", "nan", "1e30", "4 G B"]:
            self.assertIn("--memory takes a size", self.mc("f.m", f"--memory={size}", status=2).stderr)
        self.assertIn("compiled code", self.mc("f.m", "--memory=1G", "--engine=reference", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
