"""Large weights are kept once, and are not read again while their files stay as they are."""

import os
import subprocess
import time
import unittest
from pathlib import Path
from unittest import mock

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from package_case import PackageCase, m

SOURCE = 'precision f32 ⋄ W : [j, k] ← load "w.npy" ⋄ X : [batch, k] ⋄ Y ← X +.× W'
SHAPE = (1024, 2048)
BYTES = 4 * SHAPE[0] * SHAPE[1]


class Weights(PackageCase):
    def setUp(self):
        super().setUp()
        self.save(0)

    def save(self, offset):
        """It returns when the file is old enough for its time of last change to be trusted."""
        self.weights = ((np.arange(BYTES // 4) + offset) % 7).astype(np.float32).reshape(SHAPE)
        np.save("w.npy", self.weights)
        os.utime("w.npy", (0, 0))
        time.sleep(0.05 if os.stat("w.npy").st_ctime_ns % 10**9 else 2)

    def check(self, function, batch=1):
        assert_array_equal(function(np.eye(batch, SHAPE[1])), self.weights.T[:batch])
        return function

    def sizes(self, suffix):
        return [path.stat().st_size for path in self.cache.glob(f"*.{suffix}")]

    def mappings(self):
        return [line for line in Path("/proc/self/maps").read_text().splitlines() if ".weights" in line]

    def test_loaded_kernels_are_transformed_once(self):
        random = np.random.default_rng(0)
        kernels, image = (random.standard_normal(shape, np.float32) for shape in [(128, 64, 3, 3), (64, 30, 30)])
        np.save("k.npy", kernels)
        image[5, 9, 9] = np.nan  # its windows take the fallback
        source = 'precision f32 ⋄ W : [f, c, ky, kx] ← load "k.npy" ⋄ X : [c, row=30, col=30]\n'
        source += "Y : [f, y, x] ← W +.×[c,ky,kx] ⧉[row → y + ky, col → x + kx] X"
        windows = np.lib.stride_tricks.sliding_window_view(image.astype(float), (3, 3), (1, 2))
        assert_allclose(m.compile(source)(image), np.einsum("fcij,cyxij->fyx", kernels, windows), atol=2e-3)

        command = [os.environ["ROSETTA_MC"], "-", "--emit=plan", "--function"]
        plan = subprocess.run(command, input=source, capture_output=True, encoding="utf-8", check=True).stdout
        each_call = plan.split("rosetta_entry.prepare")[0]
        self.assertIn("ξ", each_call)
        self.assertNotRegex(each_call, r"← .*\((W|prepared\d+)\)")  # nothing reads the kernels alone

    def test_libraries_for_different_sizes_share_one_copy(self):
        function, other = m.compile(SOURCE), m.compile(SOURCE)
        for batch in [1, 48, 96]:
            self.check(function, batch)
        self.check(other, 48)
        self.assertEqual((self.sizes("weights"), len(self.sizes("so")), len(self.mappings())), ([BYTES], 3, 1))
        self.assertLess(max(self.sizes("so")), BYTES / 20)
        del function
        self.check(other, 48)
        del other
        self.assertEqual(self.mappings(), [])
        self.check(m.compile(SOURCE), 48)

    def test_arrays_that_are_made_from_them_are_shared_too(self):
        script = f"""
import numpy as np, rosetta_m as m
function = m.compile({SOURCE!r}, threads=1)
for batch in [48, 96, 144, 192, 240]:
    function(np.ones((batch, {SHAPE[1]}), np.float32))
    print(open("/proc/self/statm").read().split()[1])
"""
        pages = [int(line) for line in self.python("-c", script).split()]
        self.assertLess((pages[-1] - pages[0]) * os.sysconf("SC_PAGESIZE"), 2 * BYTES)

    def test_with_a_warm_cache_no_large_file_is_read_and_the_compiler_does_not_run(self):
        self.check(m.compile(SOURCE))
        with (
            mock.patch("subprocess.run", side_effect=AssertionError),
            mock.patch("hashlib.file_digest", side_effect=AssertionError),
        ):
            self.check(m.compile(SOURCE))

    def test_a_file_that_changes_is_noticed_whatever_its_dates(self):
        function = self.check(m.compile(SOURCE))
        self.save(1)
        self.check(m.compile(SOURCE))
        with self.assertRaisesRegex(m.CompileError, "w.npy has changed"):
            self.check(function, 2)
        os.remove("w.npy")
        with self.assertRaisesRegex(m.CompileError, "w.npy"):
            m.compile(SOURCE)

    def test_damaged_or_missing_files_are_made_again(self):
        self.check(m.compile(SOURCE))
        (path,) = self.cache.glob("*.weights")
        for batch, damage in [(1, bytes(BYTES)), (2, bytes(BYTES)), (1, b"")]:
            path.write_bytes(damage)
            self.check(m.compile(SOURCE), batch)
        path.unlink()
        self.check(m.compile(SOURCE))
        for change in [lambda text: text[:-9], lambda text: text.replace('"X"', '"Z"'), lambda text: "7"]:
            for note in self.cache.glob("*.json"):
                note.write_text(change(note.read_text()))
            self.assertEqual(self.check(m.compile(SOURCE)).inputs, ("X",))

    def test_they_count_once_against_the_limit_and_last_as_long_as_their_libraries(self):
        self.enterContext(mock.patch("rosetta_m._cache.MAX_BYTES", 1.5 * BYTES))
        first = m.compile(SOURCE)
        for batch in [1, 2, 3]:
            self.check(first, batch)
        (oldest,) = self.cache.glob("*.weights")
        self.save(1)
        self.check(m.compile(SOURCE))
        self.assertEqual((len(self.sizes("weights")), len(self.sizes("so"))), (2, 4))
        self.save(0)
        self.check(m.compile(SOURCE))
        m.compile("Y ← 1")()
        self.assertEqual(list(self.cache.glob("*.weights")), [oldest])
        with mock.patch("rosetta_m._cache.MAX_BYTES", 1):
            m.compile("Y ← 2")()
        self.assertEqual(len(self.libraries()), 1)
        self.check(first, 3)

    def test_weights_larger_than_the_limit_stay_while_they_are_used(self):
        self.enterContext(mock.patch("rosetta_m._cache.MAX_BYTES", BYTES // 2))
        self.check(self.check(m.compile(SOURCE), 1), 2)
        self.assertEqual((len(self.sizes("weights")), len(self.sizes("so"))), (1, 2))


if __name__ == "__main__":
    unittest.main()
