"""`mc --engine=xla` and `mc --emit=stablehlo`, as a user runs them."""

import json
import os
import pty
import subprocess
import sys
import unittest

import numpy as np
from mc_case import MC, ROOT, McCase

TRAINING = """X : [batch, d]
axis step = 1000
w : [d] ← 0.0
for step {
  w ← w − 0.05 × ∇w (mean ((w +.× X) − 1)²)
}
"""


class Engine(McCase):
    def setUp(self):
        super().setUp()
        np.save(self.folder / "x.npy", np.random.default_rng(0).standard_normal((8, 3)))

    def test_options_prints_saves_and_outputs_are_as_without_it(self):
        self.write("f.m", TRAINING + 'input η ← 1.0\nη × w\nsave "w.npy" w\noutput w')
        arguments = ["f.m", "--in", "X=x.npy", "--in", "η=2", "-Dstep=30"]
        wanted = self.mc(*arguments).stdout, np.load(self.folder / "w.npy")
        (self.folder / "w.npy").unlink()
        self.assertEqual(self.mc(*arguments, "--engine=xla").stdout, wanted[0])
        np.testing.assert_allclose(np.load(self.folder / "w.npy"), wanted[1], rtol=1e-12)

    def test_a_trace_has_every_step(self):
        self.write("f.m", TRAINING)
        native, through_xla = (
            np.loadtxt(
                self.mc("f.m", "--in", "X=x.npy", "--emit=trace", f"--engine={engine}").stdout.splitlines()[1:],
                delimiter=",",
                usecols=(1, 2),
            )
            for engine in ("jit", "xla")
        )
        self.assertEqual(len(through_xla), 1000)
        np.testing.assert_allclose(through_xla, native, rtol=1e-9)

    def test_a_terminal_gets_a_progress_bar_that_reaches_the_end(self):
        # The bar waits half a second before it shows.
        self.write("f.m", TRAINING.replace("X : [batch, d]", "X ← normal[batch=2000, d=2000] ÷ 99"))
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        with subprocess.Popen([MC, "f.m", "--engine=xla"], cwd=self.folder, stdout=subprocess.DEVNULL, stderr=theirs):
            os.close(theirs)
            shown = b""
            with self.assertRaises(OSError):  # which is how a terminal ends
                while True:
                    shown += os.read(ours, 4096)
        self.assertRegex(shown.decode(), r"1,?000/1,?000")

    def test_a_loop_that_stops_early_prints_saves_and_traces_what_ran(self):
        loop = "for k ≤ 999 { w ← w − 0.25 × ∇w w² ⋄ P[k] ← w } until w < 0.1"
        self.write("f.m", f'w ← 1.0\n{loop}\nP\nsave "p.npy" P\noutput P')
        for flags in [], ["--emit=trace"]:
            self.assertEqual(self.mc("f.m", *flags).stdout, self.mc("f.m", *flags, "--engine=xla").stdout)
            np.testing.assert_array_equal(np.load(self.folder / "p.npy"), [0.5, 0.25, 0.125, 0.0625])

    def test_a_fault_has_its_source_line_and_stops_later_effects(self):
        self.write("f.m", 'X : [i] ← 1 2 3\nk : [] int\nX\ny ← X[i=k]\nsave "y.npy" y')
        native = self.mc("f.m", "--in", "k=7", status=1)
        through_xla = self.mc("f.m", "--in", "k=7", "--engine=xla", status=1)
        self.assertIn("f.m:4:", through_xla.stderr)
        self.assertEqual((through_xla.stdout, through_xla.stderr), (native.stdout, native.stderr))
        self.assertFalse((self.folder / "y.npy").exists())

    def test_an_axis_is_spread_over_the_devices(self):
        self.write("f.m", TRAINING + "w\noutput w")
        arguments = ["f.m", "--in", "X=x.npy", "-Dstep=5"]
        flags = f"--xla_force_host_platform_device_count=4 --xla_dump_to={self.folder}/dump"
        run = self.mc(*arguments, "--engine=xla", "--shard", "batch", env=os.environ | {"XLA_FLAGS": flags})
        self.assertEqual(run.stdout, self.mc(*arguments).stdout)
        compiled = "".join(path.read_text() for path in self.folder.glob("dump/*after_optimizations.txt"))
        self.assertIn("all-reduce", compiled)
        self.assertIn("f64[2,3]", compiled)

    def test_a_python_without_jax_is_told_what_to_install(self):
        self.write("f.m", "y ← 1")
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", self.folder / "bare"], check=True)
        for python, advice in [("bare/bin/python", "pip install jax"), ("absent", "set ROSETTA_PYTHON")]:
            run = self.mc("f.m", "--engine=xla", status=1, env=os.environ | {"ROSETTA_PYTHON": python})
            self.assertRegex(run.stderr, rf"error\[no-jax\].*{advice}")

    def test_a_python_that_ends_early_is_an_error(self):
        self.write("f.m", "y ← 1")
        run = self.mc("f.m", "--engine=xla", status=1, env=os.environ | {"ROSETTA_PYTHON": "false"})
        self.assertRegex(run.stderr, r"error\[xla\].*exit status 1")

    def test_modules_in_the_present_folder_are_not_imported(self):
        self.write("f.m", "y ← 1")
        self.write("jax.py", "raise SystemExit(3)")
        self.assertEqual(self.mc("f.m", "--engine=xla").stdout, "y ← 1\n")

    def test_wrong_command_lines(self):
        self.write("f.m", "y ← ⍳[i=3]")
        for arguments, words in [
            (["--shard=i"], "needs --engine=xla"),
            (["--engine=xla", "--shard=j"], "no axis j"),
            (["--engine=xla", "-o", "f.so"], "--emit=stablehlo"),
            (["--data=d.npz"], "--emit=stablehlo"),
            (["--start"], "--emit=stablehlo"),
            (["--start", "--emit=stablehlo"], "no state"),
        ]:
            self.assertIn(words, self.mc("f.m", *arguments, status=2).stderr)


class Text(McCase):
    def test_loops_stay_loops_and_no_window_is_stored(self):
        text = self.mc(ROOT / "bench/workloads/cnn_train.m", "--emit=stablehlo").stdout
        self.assertEqual(text.count("stablehlo.while"), 1)
        self.assertEqual(text.count("stablehlo.convolution"), 5)
        self.assertNotIn("stablehlo.scatter", text)
        self.assertNotRegex(text, r"tensor<64x[\dx]*3x[\dx]*f32>")

    def test_loaded_data_are_arguments_which_a_file_can_hold(self):
        table = np.arange(5000.0)
        np.save(self.folder / "t.npy", table)
        self.write("f.m", 'a : []\nT : [i] ← load "t.npy"\ny ← a × +/T')
        text = self.mc("f.m", "--emit=stablehlo", "--data=d.npz").stdout
        manifest = json.loads(text.splitlines()[0].removeprefix("//"))
        self.assertEqual([port["role"] for port in manifest["inputs"]], ["argument", "data"])
        with np.load(self.folder / "d.npz") as data:
            self.assertEqual(list(data), ["input1"])
            np.testing.assert_array_equal(data["input1"], table)


if __name__ == "__main__":
    unittest.main()
