"""Axes whose sizes each call chooses, or the program finds."""

import pickle
import unittest
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import numpy as np
import torch
from numpy.testing import assert_allclose, assert_array_equal
from package_case import PackageCase, m
from torch.testing import assert_close

CENTRE = "axis batch ≤ 8, t ≤ 100 ⋄ X : [batch, t, d] ⋄ Mask : [batch, t, …] ⋄ Y ← Mask × (X − mean[t] X)"
PAIRS = """
axis t ≤ 10, two = 2, t ≅ pair × two
input X : [t] ← 1 2 3 4
Y ← +/[two] ρ[t→pair×two] X²
"""
HALVING = """
axis n ≤ 9
X : [n]
for k ≤ 12 {
  X ← X ÷ 2
  Path[k] ← X
} until (⌈/ X) < 1
assert ≢[k] < 12, "too far"
Paths : [n, k] ← Path
output Paths, X
"""


class Sizes(PackageCase):
    def check_centre(self, centre, *shape):
        random = np.random.default_rng(0)
        x, mask = random.normal(size=shape), random.integers(2, size=shape[:2])
        assert_allclose(centre(x, mask), mask[..., None] * (x - x.mean(1, keepdims=True)), atol=1e-12)

    def test_one_library_serves_every_size_of_the_varying_axes(self):
        centre = m.compile(CENTRE)
        for batch, t in [(3, 7), (1, 1), (8, 100), (2, 33), (3, 7)]:
            self.check_centre(centre, batch, t, 2)
        self.check_centre(pickle.loads(pickle.dumps(centre)), 5, 5, 2)
        self.assertEqual(len(self.libraries()), 1)
        self.check_centre(centre, 3, 7, 3)
        self.assertEqual(len(self.libraries()), 2)

    def test_a_new_size_does_not_run_the_compiler(self):
        centre = m.compile(CENTRE)
        self.check_centre(centre, 1, 1, 2)
        with (
            mock.patch("subprocess.run", side_effect=AssertionError),
            mock.patch("rosetta_m.function._MOST_SHAPES", 5),
            ThreadPoolExecutor(4) as threads,
        ):
            list(threads.map(lambda t: self.check_centre(centre, 1 + t % 8, t, 2), range(1, 101)))

    def test_refused_sizes(self):
        centre = m.compile(CENTRE)
        for x, mask, message in [
            ((9, 2, 2), (9, 2), "axis batch takes a size from 1 to 8, not 9"),
            ((2, 101, 2), (2, 101), "axis t takes a size from 1 to 100, not 101"),
            ((2, 3, 2), (2, 4), "axis t has size 3, but the argument Mask has 4"),
            ((2, 0, 2), (2, 0), "empty along axis t"),
            ((2, 3), (2, 3), r"axes \[batch, t, d\]"),
        ]:
            with self.assertRaisesRegex(m.ShapeError, message):
                centre(np.ones(x), np.ones(mask))
            self.check_centre(centre, 2, 3, 2)

    def test_a_size_that_follows_from_another(self):
        pairs = m.compile(PAIRS)
        assert_array_equal(pairs([1, 1, 2, 2, 3, 3]), [2, 8, 18])
        assert_array_equal(pairs(), [5, 25])
        with self.assertRaisesRegex(m.ShapeError, "t=5"):
            pairs(np.ones(5))

    def test_axes_that_must_have_one_size(self):
        source = "axis t ≤ 9, key ≅ t ⋄ X : [t] ⋄ input B : [key] ← 1 ⋄ Y ← X ∘.+ B"
        add = m.compile(source)
        assert_array_equal(add([10, 20]), [[11, 11], [21, 21]])
        assert_array_equal(add([10, 20], [1, 2]), [[11, 12], [21, 22]])
        with self.assertRaisesRegex(m.ShapeError, "axis key has size 3") as caught:
            add([10, 20], [1, 2, 3])
        self.assertEqual(caught.exception.name, "data-size")

    def test_a_default_serves_only_its_own_size(self):
        add = m.compile("axis t ≤ 9 ⋄ input X : [t] ← 0 ⋄ input B : [t] ← 1 2 ⋄ Y ← X + B")
        assert_array_equal([add(), add([1, 1])], [[1, 2], [2, 3]])
        assert_array_equal(add(B=[5, 6, 7]), [5, 6, 7])
        with self.assertRaisesRegex(m.ShapeError, "default of `B`"):
            add([1, 1, 1])
        with self.assertRaisesRegex(m.ShapeError, "nothing gives axis t its size"):
            m.compile("axis t ≤ 9 ⋄ input X : [t] ← 0 ⋄ Y ← X + 1")()

    def test_results_have_the_size_that_a_loop_counted(self):
        halve = m.compile(HALVING)
        paths, x = halve([4, 2])
        assert_array_equal(paths, [[2, 1, 0.5], [1, 0.5, 0.25]])
        self.assertEqual((x.tolist(), paths.flags.owndata, paths.flags.c_contiguous), ([0.5, 0.25], True, True))
        self.assertEqual(halve([1]).Paths.shape, (1, 1))
        with self.assertRaisesRegex(m.RunError, "too far"):
            halve([1e9])

    def test_a_loop_may_count_the_only_varying_size(self):
        assert_array_equal(m.compile("N : [] ⋄ for k ≤ 50 { P[k] ← k } until k ≥ N\noutput P")(3), [0, 1, 2, 3])

    def test_inputs_that_are_not_known_before_a_call(self):
        source = "axis n ≤ 5, k = 11 ⋄ X : [n, day] ⋄ axis day ≅ y × k ⋄ Y ← +/[y,k] ρ[day→y×k] X"
        total = m.compile(source)
        for n in [2, 5]:
            assert_array_equal(total(X=np.ones((n, 22))), [22] * n)
        self.assertEqual(len(self.libraries()), 1)

    def test_a_define_fixes_the_size(self):
        with self.assertRaisesRegex(m.ShapeError, r"\bt\b"):
            self.check_centre(m.compile(CENTRE, defines={"t": 4}), 2, 3, 2)

    def test_faces(self):
        centre = m.compile(CENTRE)
        self.assertIn("svg", centre.dataflow())
        self.assertIn("861", centre.page(X=[[[1722.0], [0]]], Mask=[[1, 1]]))
        self.assertIn("svg", centre.circuit())


class Gradients(PackageCase):
    def test_two_libraries_serve_both_passes_at_every_size(self):
        centre = m.torch.function(m.compile(CENTRE))
        for batch, t in [(2, 3), (1, 1), (8, 5), (1, 40)]:
            x = torch.randn(batch, t, 2, dtype=torch.float64, requires_grad=True)
            mask = torch.randn(batch, t, dtype=torch.float64, requires_grad=True)
            assert_close(centre(x, mask), mask[..., None] * (x - x.mean(1, keepdim=True)))
            self.assertTrue(torch.autograd.gradcheck(centre, (x, mask)))
        self.assertEqual(len(self.libraries()), 2)
        with self.assertRaises(m.ShapeError):
            centre(torch.ones(9, 1, 2), torch.ones(9, 1))

    def test_results_whose_sizes_the_program_finds(self):
        for source in [PAIRS, HALVING]:
            function = m.torch.function(m.compile(source))
            for values in [[5.0, 3.0], [1.5, 0.3, 21.0, 7.0]]:
                x = torch.tensor(values, dtype=torch.float64, requires_grad=True)
                self.assertTrue(torch.autograd.gradcheck(function, (x,)))

    def test_a_module_takes_batches_of_any_size(self):
        dense = m.compile("axis batch ≤ 16 ⋄ W : [in, out] ⋄ X : [batch, in] ⋄ Y ← X +.× W", precision="f32")
        model = m.torch.Module(dense, W=torch.randn(3, 2))
        x = torch.randn(21, 3)
        for batch in x.split(16):
            model(batch).sum().backward()
        assert_close(model.W.grad, x.sum(0)[:, None].expand(3, 2))


if __name__ == "__main__":
    unittest.main()
