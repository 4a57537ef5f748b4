"""M inside PyTorch: autograd, modules and distributed training."""

import copy
import os
import socket
import tracemalloc
import unittest

import numpy as np
import torch
from package_case import ROOT, PackageCase, m
from torch.testing import assert_close

ATTENTION = """
Q : [query, feature] ⋄ K : [key, feature] ⋄ V : [key, value]
A ← (softmax[key] (Q +.× K) ÷ √ ≢[feature]) +.× V
"""
DENSE = "W : [in, out] ⋄ b : [out, (batch)] ⋄ X : [batch, in] ⋄ Y ← tanh b + X +.× W"


def leaves(*shapes, dtype=torch.float64):
    return tuple(torch.randn(shape, dtype=dtype, requires_grad=True) for shape in shapes)


class Autograd(PackageCase):
    def test_attention_agrees_with_pytorch_and_passes_gradcheck(self):
        attend = m.torch.function(m.compile(ATTENTION))
        q, k, v = leaves((3, 4), (5, 4), (5, 2))
        assert_close(attend(V=v, K=k, Q=q), torch.softmax(q @ k.T / 2, 1) @ v)
        self.assertTrue(torch.autograd.gradcheck(attend, (q, k, v)))
        self.assertTrue(torch.autograd.gradcheck(lambda k, q: attend(V=v.detach(), K=k.T, Q=q), leaves((4, 5), (3, 4))))

    def test_whole_numbers_defaults_unused_inputs_and_several_outputs(self):
        source = """
I : [place] int ⋄ input scale ← 2.0 ⋄ Unused : [] ⋄ T : [word]
Best ← argmax T ⋄ Y ← scale × T[word=I] ⋄ S ← +/ T²
output Y, S, T, Best
"""
        function, index = m.torch.function(m.compile(source)), torch.tensor([2, 0, 2])
        self.assertTrue(torch.autograd.gradcheck(lambda t, u: function(T=t, I=index, Unused=u), leaves(4, ())))
        t, scale = leaves(4, ())
        results = function(T=t, I=[2, 0, 2], Unused=0.1, scale=scale)
        self.assertEqual((results.Best, results.Best.requires_grad), (t.argmax(), False))
        results.Y.sum().backward()
        assert_close(scale.grad, t[index].sum())

    def test_both_passes_draw_the_same_numbers(self):
        drop = m.torch.function(m.compile("X : [n] ⋄ Y ← 0.5 dropout X"))
        (x,) = leaves(200)
        torch.manual_seed(1)
        first, second = drop(x), drop(x)
        self.assertFalse(torch.equal(first, second))
        for y in [first, second]:
            assert_close(torch.autograd.grad(y.sum(), x)[0], y / x)
        torch.manual_seed(1)
        assert_close(drop(x), first)

    def test_results_have_the_type_of_the_tensors(self):
        square = m.torch.function(m.compile("X : [n] ⋄ Y ← X²"))
        for dtype in [torch.float32, torch.bfloat16]:
            (x,) = leaves(3, dtype=dtype)
            square(x).sum().backward()
            assert_close((square(x), x.grad), (x * x, 2 * x))

    def test_what_would_give_a_wrong_gradient_is_refused(self):
        program = m.compile("X : [n] ⋄ Y ← +/ X²")
        square = m.torch.function(program)
        (x,) = leaves(3)
        with self.assertRaisesRegex(TypeError, "X needs a gradient"):
            program(X=x)
        (gradient,) = torch.autograd.grad(square(x), x, create_graph=True)
        with self.assertRaisesRegex(RuntimeError, "inner derivative"):
            (gradient.sum() + x.sum()).backward()
        changed = x * 1
        y = square(changed)
        changed += 1
        with self.assertRaisesRegex(RuntimeError, "inplace"):
            y.backward()

    def test_a_plain_call_takes_tensors(self):
        same = m.compile("X : [n] ⋄ Y ← X + 0.0")
        exact = torch.arange(4.0, dtype=torch.float64)
        negated = torch.tensor([1j, 2j], dtype=torch.complex128).conj().imag
        misaligned = torch.frombuffer(bytearray(b"?" + exact.numpy().tobytes()), dtype=torch.float64, offset=1)
        layouts = [exact[1:], exact[::2], exact[:1].expand(3), negated, negated[:1], misaligned]
        for x in [*layouts, exact.bool(), exact.long(), exact.float(), exact.half()]:
            self.assertEqual(same(X=x).tolist(), x.tolist())
        for x in [exact.to_sparse(), exact.to("meta"), exact.cfloat()]:
            self.assertRaises(TypeError, same, X=x)

    def test_a_dense_tensor_is_neither_copied_nor_changed(self):
        total, x = m.compile("X : [n] ⋄ S ← +/ X"), torch.ones(1 << 18, dtype=torch.float64)
        total(X=x)
        tracemalloc.start()
        self.addCleanup(tracemalloc.stop)
        self.assertEqual(total(X=x), len(x))
        self.assertLess(tracemalloc.get_traced_memory()[1], len(x))
        x.resize_(1 << 19)  # which a NumPy view would have forbidden


class Modules(PackageCase):
    def test_a_module_trains_as_its_pytorch_twin_does(self):
        torch.manual_seed(0)
        linear, x = torch.nn.Linear(3, 4), torch.randn(5, 3)
        layer = m.torch.Module(m.compile(DENSE, precision="f32"), W=linear.weight.T, b=linear.bias.data)
        ours, twin = torch.nn.Sequential(layer), torch.nn.Sequential(linear, torch.nn.Tanh())
        for model in [ours, twin]:
            optimiser = torch.optim.SGD(model.parameters(), lr=0.1)
            for _ in range(3):
                optimiser.zero_grad()
                model(x).square().sum().backward()
                optimiser.step()
        assert_close(layer.state_dict(), {"W": linear.weight.T, "b": linear.bias})
        assert_close(copy.deepcopy(ours)(x), twin(x))

    def test_eval_turns_dropout_off_and_leaves_other_draws(self):
        program = m.compile("W : [n] ⋄ Y ← 0.5 dropout W ⋄ Noise ← uniform[n] ⋄ output Y, Noise")
        layer = m.torch.Module(program, W=torch.ones(200)).eval()
        self.assertEqual(set(layer().Y.tolist()), {1})
        self.assertFalse(torch.equal(layer().Noise, layer().Noise))
        layer().Y.sum().backward()
        self.assertEqual(set(layer.W.grad.tolist()), {1})
        self.assertEqual(set(layer.train()().Y.tolist()), {0, 2})

    def test_whole_inputs_are_buffers_and_a_parameter_is_shared(self):
        table = torch.nn.Parameter(torch.arange(3.0))
        lookup = m.torch.Module(m.compile("T : [word] ⋄ I : [place] int ⋄ Y ← T[word=I]"), T=table, I=[2, 2])
        lookup().sum().backward()
        self.assertEqual((table.grad.tolist(), list(dict(lookup.named_buffers()))), ([0, 0, 2], ["I"]))

    def test_two_processes_end_with_the_weights_of_one(self):
        script = ROOT / "examples/distributed/train.py"
        os.environ["GLOO_SOCKET_IFNAME"] = "lo"
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        torchrun = ["-m", "torch.distributed.run", "--nproc_per_node=2", "--master_addr=127.0.0.1"]
        torchrun += ["--redirects=1", "--tee=1"]  # PyTorch 1.13 cannot parse their defaults under Python 3.11
        self.python(*torchrun, f"--master_port={port}", script, "two.npz")
        losses = [float(line.split()[-1]) for line in self.python(script, "one.npz").splitlines()]
        self.assertLess(losses[-1], losses[0] / 5)
        with np.load("one.npz") as one, np.load("two.npz") as two:
            self.assertEqual(list(one), ["W1", "b1", "W2"])
            assert_close(dict(two), dict(one), rtol=0, atol=1e-12)


if __name__ == "__main__":
    unittest.main()
