"""`--emit=m` of a derivative runs, and does what the program did."""

import json
import os
import re
import shutil
import sys
import unittest

import numpy as np
from mc_case import ROOT, McCase
from programs import Program

sys.path.append(str(ROOT / "tests/language"))

import run


class Adjoints(McCase):
    def written_out(self, program, *arguments):
        self.mc(program, "--emit=m", "-o", program.with_name("written.m"), *arguments)
        return program.with_name("written.m")

    def test_every_language_case_that_has_a_derivative(self):
        cases = shutil.copytree(ROOT / "tests/language", self.folder / "cases")
        tried = 0
        for case in map(run.read_case, sorted(cases.glob("*/*.m"))):
            if not case.outputs or not re.search(r"∇|\\grad", case.path.read_text("utf-8")):
                continue
            tried += 1
            self.folder = case.path.parent  # where its arguments' paths start
            with self.subTest(case.path.name):
                found = json.loads(
                    self.mc(self.written_out(case.path, *case.arguments), "--json", *case.arguments).stdout
                )
                self.assertIsNone(run.output_fault(case, json.dumps({name: found[name] for name in case.outputs})))
        self.assertGreater(tried, 60)

    def assert_same_outputs(self, program, written, *arguments):
        expected = self.outputs(program, "--engine=reference", *arguments)
        found = self.outputs(written, "--engine=reference", *arguments)
        if not all(np.isfinite(array.astype(float)).all() for array in expected.values()):
            return False
        for name, array in expected.items():
            np.testing.assert_allclose(found[name], array, 1e-8, 1e-8, err_msg=name)
        return True

    def check_folder(self, folder):
        cases = sorted((ROOT / "tests/math" / folder).glob("*.m"))
        for case in cases:
            with self.subTest(case.name):
                program = self.write(case.name, case.read_text("utf-8"))
                self.assertTrue(self.assert_same_outputs(program, self.written_out(program)))
        return len(cases)

    def test_programs_that_stop_choose_and_keep_state(self):
        self.assertGreater(self.check_folder("control"), 9)

    def test_programs_that_sort_group_and_solve(self):
        self.assertGreater(self.check_folder("routines"), 4)

    def test_random_programs_that_stop_and_choose(self):
        first = int(os.environ.get("FIRST_SEED", "0"))
        compared = 0
        for seed in range(first, first + 20):
            with self.subTest(seed=seed):
                made = Program(seed, varying=seed % 2 == 1)
                made.add_statements(3, 3)
                made.add_control()
                made.add_gradients()
                made.output("", f"∇s {made.outputs[-1]}")
                program = self.write("random.m", made.text())
                compared += self.assert_same_outputs(program, self.written_out(program))
        self.assertGreater(compared, 10)

    def test_the_equations_serve_sizes_other_than_those_of_the_data(self):
        program = self.write("sizes.m", (ROOT / "tests/math/control/varying-in-calls.m").read_text("utf-8"))
        written = self.written_out(program)
        for length in (1, 2, 8, 16):
            np.save(self.folder / "x.npy", np.cos(np.arange(length)))
            self.assertTrue(self.assert_same_outputs(program, written, "--in", "X=x.npy"))

    def test_an_inlined_call_keeps_its_assertion(self):
        program = self.write("root.m", (ROOT / "tests/math/control/newton-in-a-call.m").read_text("utf-8"))
        self.assertIn("no real root", self.mc(self.written_out(program), "-D", "a=-1", status=1).stderr)

    def test_a_function_still_loads_and_saves(self):
        np.save(self.folder / "data.npy", [1.0, 2.0])
        program = self.write(
            "files.m",
            """
stem step W ← {
  X : [i] ← load "data.npy"
  P ← (y: W×X, loss: +/ (W×X)²)
  path ← "{stem}.npz"
  save "{path}" (P W)
  P.loss
}
W ← 3
G ← ∇W (("first" step W) + "second" step W²)
""",
        )
        self.assertEqual(self.outputs(self.written_out(program))["G"], 30 + 540)
        for stem, weight in (("first", 3), ("second", 9)):
            saved = {name: array.tolist() for name, array in np.load(self.folder / f"{stem}.npz").items()}
            self.assertEqual(saved, {"P.y": [weight, 2 * weight], "P.loss": 5 * weight**2, "W": weight})


if __name__ == "__main__":
    unittest.main()
