"""Varying sizes, loops that stop, assertions, state and narrow data, in rosetta_m.jax.function."""

import copy
import json
import pickle
import struct
import unittest

import jax
import jax.numpy as jnp
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from package_case import PackageCase, m
from rosetta_m._stablehlo import Module

HALVING = "x : []\ny ← x\nfor k ≤ 50 { y ← y ÷ 2 ⋄ Path[k] ← y² } until y < 1\n"
CACHE = """precision f32
axis n ≤ 4, t = 6
chunk : [n]
state K : [t] ← 0.0
state now ← 0
assert (now + ≢[n]) ≤ ≢[t], "the cache is full"
K[t=now+⍳[n]] ← chunk
now ← now + ≢[n]
sum ← +/ K
"""


class Sizes(PackageCase):
    def test_each_call_fixes_them_in_both_passes(self):
        f = m.jax.function(m.compile("axis t ≤ 8\nX : [t]\ny ← ≢[t] × +/ X²"))
        for size in 1, 3, 8:
            value, slope = jax.jit(jax.value_and_grad(f))(jnp.ones(size))
            self.assertEqual(value, size * size)
            assert_array_equal(slope, [2 * size] * size)

    def test_refused_ones(self):
        f = m.jax.function(m.compile("axis t ≤ 8, two = 2, t ≅ two × h\nX : [t]\ninput B : [t] ← 1 2\nY ← X + B"))
        assert_array_equal(f(np.ones(2)), [2, 3])
        assert_array_equal(f(np.ones(4), np.ones(4)), [2] * 4)
        for sizes, words in ([10, 10], "from 1 to 8"), ([3, 3], "t=3"), ([4, 2], "has size 4"), ([4], "default of `B`"):
            with self.subTest(sizes), self.assertRaisesRegex(m.ShapeError, words):
                f(*map(np.ones, sizes))

    def test_mc_asks_for_a_size_that_nothing_gives(self):
        self.write("f.m", "axis t ≤ 8\nX : [t]\ny ← mean X")
        for flags in [], ["--function"], ["--vjp"]:
            self.assertIn("axis t needs one", self.mc("f.m", "--emit=stablehlo", *flags, status=1).stderr)
            self.assertIn("tensor<5xf64>", self.mc("f.m", "--emit=stablehlo", "--shape=X=5", *flags).stdout)


class Stopping(PackageCase):
    def test_a_count_and_a_reduction_work_under_every_transform(self):
        f = m.jax.function(m.compile(HALVING + "s ← +/ Path\nn ← ≢[k]\noutput s, n"))
        assert_array_equal(jax.jit(jax.vmap(f))(jnp.array([1.0, 4.0])).n, [1, 3])
        self.assertEqual(jax.jit(jax.grad(lambda x: f(x).s))(4.0), 2.625)

    def test_a_result_has_the_iterations_that_ran(self):
        f = m.jax.function(m.compile(HALVING + "output y, Path"))
        for is_wide in False, True:
            with jax.enable_x64(is_wide):
                assert_array_equal(f(4.0).Path, [4, 1, 0.25])
                self.assertEqual(jax.grad(lambda x: f(x).Path.sum())(4.0), 2.625)
        with self.assertRaisesRegex(TypeError, "counts an axis of Path"):
            jax.jit(f)(4.0)

    def test_an_assertion_shows_its_text_and_line_and_ends_its_loop(self):
        f = m.jax.function(
            m.compile('x : []\nfor k = 1000000000000 {\n  x ← x + 1\n  assert x < 9, "too far"\n}\ny ← x')
        )
        with self.assertRaisesRegex(m.RunError, r":4:.*too far"):
            f(0.0)


class State(PackageCase):
    def test_a_run_keeps_it_and_the_function_starts_afresh(self):
        f = m.jax.function(m.compile(CACHE))
        run, other = f.start(), f.start()
        self.assertEqual([run(np.ones(3)), other(np.ones(1)), run(np.full(2, 5))], [3, 1, 13])
        assert_array_equal(run.state["K"], [1, 1, 1, 5, 5, 0])
        self.assertEqual([f(np.ones(2)), jax.jit(f)(np.ones(2))], [2, 2])
        assert_array_equal(jax.vmap(f)(np.arange(4.0).reshape(2, 2)), [1, 5])

    def test_it_is_changed_in_place_on_the_device(self):
        run = m.jax.function(m.compile(CACHE)).start()
        run(np.ones(1))
        before, place = run.state["K"], run.state.arrays[0].unsafe_buffer_pointer()
        run(np.ones(1))
        self.assertEqual(run.state.arrays[0].unsafe_buffer_pointer(), place)
        assert_array_equal(before, [1, 0, 0, 0, 0, 0])

    def test_it_can_be_read_overwritten_copied_and_pickled(self):
        run = m.jax.function(m.compile(CACHE)).start()
        self.assertEqual(list(run.state), ["K", "now"])
        run.state["K"], run.state["now"] = jnp.arange(6.0), 5
        twin, saved = copy.copy(run), pickle.dumps(run.state)
        self.assertEqual([run(np.zeros(1)), twin(np.ones(1))], [10, 11])
        run.state.update(pickle.loads(saved))
        self.assertEqual(run(np.full(1, 2)), 12)
        with self.assertRaises(m.ShapeError):
            run.state["K"] = np.ones(5)

    def test_a_failed_guard_or_a_refused_size_leaves_it_as_it_was(self):
        run = m.jax.function(m.compile(CACHE)).start()
        run(np.ones(4))
        with self.assertRaisesRegex(m.RunError, "the cache is full"):
            run(np.full(3, 7))
        with self.assertRaises(m.ShapeError):
            run(np.ones(5))
        assert_array_equal(run.state["K"], [1, 1, 1, 1, 0, 0])
        self.assertEqual(run(np.ones(2)), 6)

    def test_it_keeps_64_bits_whatever_jax_is_set_to(self):
        run = m.jax.function(m.compile("state n ← 1\nstate x ← 1.0\nn ← n × 65536\nx ← x + 1e¯12\ny ← x − 1")).start()
        assert_allclose([run() for _ in range(3)], [1e-12, 2e-12, 3e-12], rtol=1e-3)
        self.assertEqual(int(run.state["n"]), 1 << 48)

    def test_a_trainer_agrees_with_the_library(self):
        program = m.compile(
            "axis batch ≤ 8\nX : [batch, d]\nstate Θ ← (w: normal[d], b: 0.0)\nL ← mean (1 − (Θ.b + Θ.w +.× X))²\n"
            "assert L < 1e6\nif L > 0.5 { Θ ← Θ − 0.1 × ∇Θ L }\nfor k ≤ 9 { P[k] ← k } until k > L\noutput L, P"
        )
        ours, native = m.jax.function(program).start(), program.start()
        for size in 8, 8, 3:
            x = np.random.default_rng(size).standard_normal((size, 2), np.float32)
            for got, wanted in zip(ours(x), native(x), strict=True):
                assert_allclose(got, wanted, rtol=1e-6)
        assert_allclose(ours.state["Θ.w"], native.state["Θ.w"], rtol=1e-12)
        with self.assertRaisesRegex(m.ShapeError, "this run's state"):
            ours(np.ones((2, 3)))

    def test_a_run_cannot_be_transformed(self):
        run = m.jax.function(m.compile(CACHE)).start()
        for transformed in jax.jit(run), jax.grad(run), jax.jit(lambda _: run(np.ones(1))):
            with self.assertRaisesRegex(TypeError, "changes its state"):
                transformed(jnp.ones(1))
        self.assertEqual(run(np.ones(1)), 1)


class Narrow(PackageCase):
    PROGRAM = """W : [row, col] ← load "{}" "w"
x : []
I : [n=2] ← 3 1
s ← 0.0
for row {{ s ← s + +/ W[row=row] × x }}
E ← W[row=I]
C ← W[col=I]
R ← ⌽[col] W
B ← +/[col] (W > x)
output s, E, C, R, B
"""

    def check(self, file, dtype):
        self.write("f.m", self.PROGRAM.format(file))
        manifest = json.loads(self.mc("f.m", "--emit=stablehlo").stdout.splitlines()[0].removeprefix("//"))
        self.assertEqual([port["dtype"] for port in manifest["inputs"] if port["role"] == "data"], [dtype])
        with jax.enable_x64(True):
            self.assert_right(m.jax.function(m.load("f.m"))(0.1)._asdict())

    def assert_right(self, got):
        wanted = self.outputs("f.m", "--in", "x=0.1", "--engine=reference")
        assert_allclose(got["s"], wanted["s"], rtol=1e-9)
        for name in "ECRB":
            assert_array_equal(got[name], wanted[name])

    def save(self, code, values):
        data = values.tobytes()
        header = json.dumps({"w": {"dtype": code, "shape": values.shape, "data_offsets": [0, len(data)]}}).encode()
        (self.folder / "w.safetensors").write_bytes(len(header).to_bytes(8, "little") + header + data)

    def test_half_precision_and_bytes_stay_so(self):
        values = 30 * np.random.default_rng(0).standard_normal((20, 256))
        types = ("I8", "int8", "int8"), ("F32", "float32", "float32"), ("F16", "float16", "uint16")
        for code, dtype, held in *types, ("BF16", "bfloat16", "uint16"):
            self.save(code, values.astype(dtype))
            with self.subTest(code):
                self.check("w.safetensors", held)
        self.assert_right(self.outputs("f.m", "--in", "x=0.1", "--engine=xla"))

    def test_a_loop_widens_only_the_layer_in_hand(self):
        weights = np.ones((32, 64, 64), "bfloat16")
        self.save("BF16", weights)
        program = (
            'W : [layer, i, j] ← load "w.safetensors" "w"\nX : [j]\nfor layer { X ← ρ[i→j] (W[layer] +.× X) }\nY ← X'
        )
        self.write("f.m", "precision f32\naxis i ≅ j\n" + program)
        module = Module(self.mc("f.m", "--emit=stablehlo").stdout)
        compiled = jax.jit(module).lower([weights.view(np.uint16), np.ones(64, np.float32)]).compile()
        self.assertLess(compiled.memory_analysis().temp_size_in_bytes, weights.nbytes / 4)

    def test_quantised_blocks_stay_so(self):
        # GGUF's number for each type, the elements and bytes of its blocks, and where their f16 factors lie.
        formats = [(8, 32, 34, [0]), (2, 32, 18, [0]), (3, 32, 20, [0, 2]), (6, 32, 22, [0]), (7, 32, 24, [0, 2])]
        formats += [(12, 256, 144, [0, 2]), (13, 256, 176, [0, 2]), (14, 256, 210, [208])]
        rows, columns, random = 10, 512, np.random.default_rng(0)
        for number, elements, size, factors in formats:
            blocks = random.integers(0, 256, (rows * columns // elements, size), np.uint8)
            for at in factors:
                blocks[:, at : at + 2] = random.standard_normal((len(blocks), 1)).astype(np.float16).view(np.uint8)
            header = b"GGUF" + struct.pack("<IQQQ1sIQQIQ", 3, 1, 0, 1, b"w", 2, columns, rows, number, 0)
            (self.folder / "w.gguf").write_bytes(header + bytes(-len(header) % 32) + blocks.tobytes())
            with self.subTest(number):
                self.check("w.gguf", "uint8")
        self.assert_right(self.outputs("f.m", "--in", "x=0.1", "--engine=xla"))


if __name__ == "__main__":
    unittest.main()
