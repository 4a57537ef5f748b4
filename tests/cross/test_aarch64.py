"""A library for AArch64, from the real code generator and support code, runs under qemu-user."""

import json
import os
import shutil
import subprocess
import unittest
from pathlib import Path

import numpy as np
from mc_case import ROOT, McCase
from numpy.testing import assert_allclose

HERE = Path(__file__).resolve().parent
COMPILER = os.environ.get("AARCH64_LIBRARY", ROOT / "build/tests/aarch64_library")
BUILD = Path(os.environ.get("CROSS_BUILD", ROOT / "build/tests/cross/support"))
PROGRAM = HERE / "program.m"


class AArch64(McCase):
    @classmethod
    def setUpClass(cls):
        subprocess.run(["cmake", "-S", HERE / "support", "-B", BUILD, "--log-level=WARNING"], check=True)
        subprocess.run(["cmake", "--build", BUILD], check=True)

    def call(self, processor, arrays):
        command = ["qemu-aarch64", "-cpu", processor, "-L", "/usr/aarch64-linux-gnu", BUILD / "call"]
        command += [self.folder / "program.so", *(str(array.nbytes) for array in arrays)]
        given = b"".join(array.tobytes() for array in arrays)
        return subprocess.run(command, input=given, capture_output=True, env=os.environ | {"OMP_NUM_THREADS": "2"})

    def test_a_library(self):
        (self.folder / "ld.bfd").symlink_to(shutil.which("aarch64-linux-gnu-ld.bfd"))
        command = [COMPILER, PROGRAM, "neoverse-n1", "program.so", BUILD / "support/librosetta_support.a"]
        subprocess.run([*command, BUILD / "empty.so"], cwd=self.folder, env={"PATH": str(self.folder)}, check=True)

        random = np.random.default_rng(0)
        inputs = {"X": random.standard_normal((96, 130), np.float32), "label": random.integers(70, size=96)}
        for name, array in inputs.items():
            np.save(self.folder / name, array)
        wanted = self.outputs(PROGRAM, "--engine=reference", *(f"--in={name}={name}.npy" for name in inputs))
        ports = json.loads(self.mc(PROGRAM, "--emit=signature").stdout)["outputs"]
        arrays = [*inputs.values(), *(np.zeros(port["shape"], port["dtype"]) for port in ports)]

        with self.subTest("it agrees with the reference interpreter"):
            run = self.call("neoverse-n1", arrays)
            self.assertEqual(run.returncode, 0, run.stderr)
            offsets = np.cumsum([array.nbytes for array in arrays])[len(inputs) - 1 :]
            for port, offset in zip(ports, offsets):
                expected = wanted[port["name"]]
                got = np.frombuffer(run.stdout, port["dtype"], expected.size, offset).reshape(expected.shape)
                assert_allclose(got, expected, rtol=1e-4, atol=1e-5, err_msg=port["name"])

        with self.subTest("an older processor is refused"):
            self.assertEqual(self.call("cortex-a53", arrays).returncode, 4)

        with self.subTest("a fault in the data is reported"):
            inputs["label"][5] = 70
            run = self.call("neoverse-n1", arrays)
            self.assertEqual(run.returncode, 1)
            self.assertIn(b"program.m:10", run.stderr)


if __name__ == "__main__":
    unittest.main()
