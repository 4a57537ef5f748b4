"""State that a run keeps from call to call."""

import copy
import pickle
import unittest

import numpy as np
import torch
from numpy.testing import assert_allclose, assert_array_equal
from package_case import PackageCase, m

CACHE = """
axis t = 5, n ≤ 3
chunk : [n]
state K : [t] ← 0
state S ← (now: 0, calls: 0.5)
assert (S.now + ≢[n]) ≤ ≢[t], "the cache is full"
K[t = S.now + ⍳[n]] ← chunk
S ← (now: S.now + ≢[n], calls: S.calls + 1)
Sum ← +/ K
output Sum
"""


class State(PackageCase):
    def test_each_run_has_its_own_and_the_function_starts_afresh(self):
        function = m.compile(CACHE)
        one, other = function.start(), function.start()
        self.assertEqual([one([1, 2]), other([10]), one(chunk=[4]), function([7]), function([7])], [3, 10, 7, 7, 7])
        self.assertEqual({name: leaf.tolist() for name, leaf in one.state.items()}, self.after([1, 2, 4], calls=2))
        self.assertEqual(one.state["S.now"].dtype, np.int64)

    def after(self, values, calls):
        return {"K": values + [0] * (5 - len(values)), "S.now": len(values), "S.calls": calls + 0.5}

    def test_a_view_follows_the_calls_and_can_be_written(self):
        run = m.compile(CACHE).start()
        k, now = run.state["K"], run.state["S.now"]
        run([1, 2])
        self.assertEqual((k.tolist(), now), ([1, 2, 0, 0, 0], 2))
        k[4] = 100
        run.state["S.now"] = 1
        self.assertEqual(run([5]), 106)
        run.state["K"] = 0
        self.assertEqual((k.sum(), len(self.libraries())), (0, 1))

    def test_what_a_leaf_cannot_hold_is_refused(self):
        state = m.compile(CACHE).start().state
        with self.assertRaisesRegex(m.ShapeError, r"K \[t=5\]"):
            state["K"] = [1]
        with self.assertRaisesRegex(ValueError, "whole numbers"):
            state["S.now"] = 0.5
        with self.assertRaisesRegex(KeyError, "K, S.now, S.calls"):
            state["S"]
        with self.assertRaises(TypeError):
            del state["K"]

    def test_a_saved_or_copied_run_goes_on_by_itself(self):
        function = m.compile(CACHE)
        run = function.start()
        run([1, 2])
        np.savez("state.npz", **run.state)
        resumed = function.start()
        with np.load("state.npz") as saved:
            resumed.state.update(saved)
        for twin in [resumed, copy.copy(run), copy.deepcopy(run), pickle.loads(pickle.dumps(run))]:
            self.assertEqual(twin([4]), 7)
        self.assertEqual(run.state["S.now"], 2)

    def test_a_refused_call_leaves_it_as_it_was(self):
        run = m.compile(CACHE).start()
        run([1, 2, 3])
        with self.assertRaisesRegex(m.ShapeError, "from 1 to 3"):
            run([9, 9, 9, 9])
        with self.assertRaisesRegex(m.RunError, "the cache is full"):
            run([9, 9, 9])
        self.assertEqual({name: leaf.tolist() for name, leaf in run.state.items()}, self.after([1, 2, 3], calls=1))

    def test_an_argument_may_be_a_view_of_it_and_a_result_is_not(self):
        run = m.compile("X : [n=3] ⋄ state A : [n] ← 1 2 3 ⋄ A ← A + ⌽X ⋄ output A").start()
        first = run(run.state["A"])
        assert_array_equal([run(first), first], [[8, 8, 8], [4, 4, 4]])

    def test_libraries_for_different_fixed_sizes_share_it(self):
        run = m.compile("X : [n] ⋄ state total ← 0 ⋄ total ← total + (+/ X) ⋄ output total").start()
        self.assertEqual([run.state["total"].item(), run([1.5]), run([1, 2])], [0, 1.5, 4.5])

    def test_its_sizes_may_follow_the_first_call(self):
        run = m.compile("X : [d] ⋄ state A : [d] ← 0 ⋄ A ← A + X ⋄ output A").start()
        with self.assertRaisesRegex(m.ShapeError, "not known until a call"):
            run.state["A"]
        run([1, 2])
        with self.assertRaisesRegex(m.ShapeError, r"A \[d=2\].*A \[d=3\]"):
            run([1, 2, 3])
        assert_array_equal(run([1, 2]), [2, 4])

    def test_first_values_may_load_and_draw(self):
        np.save("w.npy", np.arange(1 << 18, dtype=np.float32))
        source = 'W : [k] ← load "w.npy" ⋄ state A ← W + uniform[k] ⋄ A ← A + uniform[k] ⋄ Y ← A[k=9] ⋄ output Y'
        function = m.compile(source)
        run = function.start()
        first = run.state["A"].copy()
        assert_array_equal(np.floor(first), np.arange(1 << 18))
        assert_allclose(run(), self.outputs(self.write("p.m", source))["Y"])
        assert_array_equal(function.start().state["A"], first)

    def test_a_program_without_any(self):
        run = m.compile("X : [] ⋄ Y ← X + 1").start()
        self.assertEqual((dict(run.state), run(1)), ({}, 2))

    def test_pytorch_cannot_differentiate_it(self):
        total = m.torch.function(m.compile(CACHE))(torch.ones(2, requires_grad=True))
        with self.assertRaisesRegex(m.CompileError, "state"):
            total.backward()


if __name__ == "__main__":
    unittest.main()
