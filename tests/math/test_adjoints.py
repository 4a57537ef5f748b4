"""`--emit=m` of a derivative runs, and does what the program did."""

import json
import re
import shlex
import shutil
import unittest

import numpy as np
from mc_case import ROOT, McCase


class Adjoints(McCase):
    def written_out(self, program, *arguments):
        self.mc(program, "--emit=m", "-o", program.with_name("written.m"), *arguments)
        return program.with_name("written.m")

    def test_every_language_case_that_has_a_derivative(self):
        cases = shutil.copytree(ROOT / "tests/language", self.folder / "cases")
        tried = 0
        for case in sorted(cases.glob("*/*.m")):
            text = case.read_text("utf-8")
            if "⍝= " not in text or not re.search(r"∇|\\grad", text):
                continue
            tried += 1
            arguments = shlex.split(" ".join(re.findall(r"⍝\$ (.*)", text)))
            with self.subTest(case.name):
                expected, found = (
                    json.loads(self.mc(program, "--json", "--engine=reference", *arguments).stdout)
                    for program in (case, self.written_out(case, *arguments))
                )
                tolerance = 1e-4 if "f32" in text else 1e-9
                for name, array in expected.items():
                    self.assertEqual(found[name]["axes"], array["axes"])
                    values = (np.array(one["values"], float) for one in (found[name], array))
                    np.testing.assert_allclose(*values, tolerance, tolerance, err_msg=name)
        self.assertGreater(tried, 60)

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
G ← ∇W ("first" step W) + "second" step W²
""",
        )
        self.assertEqual(self.outputs(self.written_out(program))["G"], 30 + 540)
        for stem, weight in (("first", 3), ("second", 9)):
            saved = {name: array.tolist() for name, array in np.load(self.folder / f"{stem}.npz").items()}
            self.assertEqual(saved, {"P.y": [weight, 2 * weight], "P.loss": 5 * weight**2, "W": weight})


if __name__ == "__main__":
    unittest.main()
