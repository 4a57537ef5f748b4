"""Training through PyTorch, where the forward pass keeps what is dear to recompute."""

import json
import os
import subprocess
import unittest
import warnings

import numpy as np
import torch
from package_case import PackageCase, m
from torch.testing import assert_close
from torch.utils.checkpoint import checkpoint

MLP = "X : [batch, d] ⋄ W : [d, f] ⋄ V : [f, e] ⋄ Y ← (tanh (X +.× W)) +.× V"
ATTENTION = "Q : [q, d] ⋄ K : [k, d] ⋄ V : [k, v] ⋄ A ← (softmax[k] ((Q +.× K) ÷ 10)) +.× V"
RECURRENCE = """
X : [t, batch, d] ⋄ W : [d, f] ⋄ U : [g, f]
P ← X +.× W
H ← 0 × P[t=0]
for t {
  H ← H ⌈ tanh (P[t=t] + (ρ[f→g] H) +.×[g] U)
}
output H
"""


def leaves(*shapes):
    torch.manual_seed(0)
    return tuple((0.2 * torch.randn(shape, dtype=torch.float64)).requires_grad_() for shape in shapes)


def recurrence(x, w, u):
    h = torch.zeros(x.shape[1], w.shape[1], dtype=x.dtype)
    for p in x @ w:
        h = torch.maximum(h, torch.tanh(p + h @ u))
    return h


class Residuals(PackageCase):
    def kept_by(self, layer, twin, inputs):
        """Checks the result and the gradients, and gives the shapes of what was saved beside the inputs."""
        result, expected = layer(*inputs), twin(*inputs)
        shapes = [tuple(tensor.shape) for tensor in result.grad_fn.saved_tensors[len(inputs) :]]
        adjoint, wanted = torch.randn_like(expected), [tensor for tensor in inputs if tensor.requires_grad]
        assert_close(result, expected)
        gradients = torch.autograd.grad(expected, wanted, adjoint)
        for _ in range(2):  # the backward pass leaves the residuals as they were
            assert_close(torch.autograd.grad(result, wanted, adjoint, retain_graph=True), gradients)
        return shapes

    def test_a_long_product_is_kept_and_a_short_one_is_not(self):
        layer = m.torch.function(m.compile(MLP))
        for d, kept in ((100, [(5, 7)]), (10, [])):
            inputs = leaves((5, d), (d, 7), (7, 3))
            self.assertEqual(self.kept_by(layer, lambda x, w, v: torch.tanh(x @ w) @ v, inputs), kept)

    def test_long_attention_keeps_no_scores(self):
        layer = m.torch.function(m.compile(ATTENTION))
        inputs = leaves((1700, 96), (1600, 96), (1600, 2))
        kept = self.kept_by(layer, lambda q, k, v: torch.softmax(q @ k.T / 10, 1) @ v, inputs)
        self.assertLessEqual(set(kept), {(1700, 2)})

    def test_a_loop_keeps_its_tape_and_the_sums_that_it_read(self):
        layer = m.torch.function(m.compile("axis f = 4, g ≅ f" + RECURRENCE))
        self.assertIn((6, 2, 4), self.kept_by(layer, recurrence, leaves((6, 2, 3), (3, 4), (4, 4))))

    def test_one_pair_of_libraries_serves_varying_sizes(self):
        layer = m.torch.function(m.compile("axis t ≤ 9, f = 4, g ≅ f" + RECURRENCE))
        for t in (1, 5, 9):
            self.assertIn((t, 2, 4), self.kept_by(layer, recurrence, leaves((t, 2, 3), (3, 4), (4, 4))))

    def test_only_required_gradients_are_found(self):
        layer = m.torch.function(m.compile("X : [batch, d] ⋄ W : [d, f] ⋄ B : [f, …] ⋄ Y ← B + (X +.× W)²"))
        x, w, b = leaves((5, 100), (100, 7), 7)
        for inputs, kept in (((x.detach(), w, b), [(5, 7)]), ((x.detach(), w.detach(), b), [])):
            self.assertEqual(self.kept_by(layer, lambda x, w, b: b + (x @ w) ** 2, inputs), kept)

    def test_checkpointing_makes_the_residuals_again(self):
        layer = m.torch.function(m.compile(MLP))
        inputs = x, w, v = leaves((5, 100), (100, 7), (7, 3))
        found = torch.autograd.grad(checkpoint(layer, *inputs, use_reentrant=False).sum(), inputs)
        assert_close(found, torch.autograd.grad((torch.tanh(x @ w) @ v).sum(), inputs))

    def test_a_failed_assertion_stops_the_forward_pass(self):
        source = 'X : [batch, d] ⋄ W : [d, f] ⋄ Y ← tanh (X +.× W) ⋄ assert (total Y²) < 0, "too large" ⋄ output Y'
        with self.assertRaisesRegex(m.RunError, "too large"):
            m.torch.function(m.compile(source))(*leaves((5, 100), (100, 7)))


class RandomPrograms(PackageCase):
    """SEEDS=first,count tries others."""

    def test_residuals_change_no_result(self):
        first, count = os.environ.get("SEEDS", "0,16").split(",")
        command = [os.environ["RANDOM_PROGRAMS"], "--print", f"--first={first}", f"--count={count}"]
        with_residuals = 0
        for text in subprocess.check_output(command, encoding="utf-8").split("⍝ seed ")[1:]:
            seed, source = text.split("\n", 1)
            if "\nstate " in source or "← load " in source:
                continue
            with self.subTest(seed=seed), warnings.catch_warnings(action="ignore"):
                with_residuals += self.compare(m.compile(source, precision="f64"), np.random.default_rng(int(seed)))
        self.assertGreater(with_residuals, 0)

    def compare(self, program, rng):
        def data(ports, shapes):
            return [
                rng.standard_normal(shape) if port.is_real else rng.integers(0, 2, shape)
                for port, shape in zip(ports, shapes)
            ]

        ports = [program.declaration(name) for name in program.inputs]
        inputs = data(ports, [[size or 2 for size in port.shape] for port in ports])
        try:
            code, arrays = program.specialise(dict(zip(program.inputs, inputs)))
            kept, plain = (code.passes((True,) * len(inputs), keeps) for keeps in (True, False))
            if kept.forward is plain.forward:
                return False
            results = plain.forward.call(code.places, arrays, 1)
        except (m.ShapeError, m.RunError):
            return False  # these sizes or data do not suit it
        both = kept.forward.call(code.places, arrays, 1)
        adjoints = [rng.standard_normal(result.shape) for result in results if result.dtype.kind == "f"]
        found, expected = (
            library.call(places, [*arrays, *adjoints, *residuals], 1)
            for (library, places), residuals in ((kept.backward, both[len(results) :]), (plain.backward, []))
        )
        for one, other in zip(both[: len(results)] + found, results + expected, strict=True):
            np.testing.assert_allclose(one, other, rtol=1e-7, atol=1e-9)
        return True


class CommandLine(unittest.TestCase):
    SOURCE = "X : [n=2, d=3] ⋄ input P ← (w: 1.0, b: 2.0) ⋄ I : [n, …] int ⋄ Y ← I × (P.b + X × P.w)"

    def ask(self, *flags):
        command = [os.environ["MC"], "-", "--emit=signature", *flags]
        return subprocess.run(command, input=self.SOURCE, capture_output=True, encoding="utf-8")

    def test_a_tuple_stands_for_its_leaves(self):
        outputs = json.loads(self.ask("--vjp", "--wrt=P").stdout)["outputs"]
        self.assertEqual([output["name"] for output in outputs], ["δP.w", "δP.b"])

    def test_a_name_that_has_no_adjoint_is_refused(self):
        for name in ("I", "Y"):
            self.assertIn(f"--wrt names {name}, which is no real input", self.ask("--vjp", f"--wrt={name}").stderr)
        self.assertIn("--wrt needs --vjp", self.ask("--wrt=X").stderr)


if __name__ == "__main__":
    unittest.main()
