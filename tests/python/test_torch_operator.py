"""M as an operator of PyTorch's: under torch.func, torch.compile and torch.export."""

import copy
import gc
import importlib
import os
import pickle
import unittest

import numpy as np
import torch
from package_case import PackageCase, m
from torch.autograd import forward_ad
from torch.testing import assert_close

HAS_OPERATOR = hasattr(torch.library, "register_vmap")
if HAS_OPERATOR:
    importlib.import_module("rosetta_m.torch")  # which registers the operators
    from torch.export import Dim, export
    from torch.func import functional_call, grad, hessian, jacfwd, jacrev, vjp, vmap

DENSE = "W : [in, out] ⋄ X : [batch, in] ⋄ Y ← tanh (X +.× W)"
LOOKUP = """
T : [word] ⋄ I : [place] int ⋄ input scale ← 2.0
Y ← scale × T[word=I] ⋄ Best ← argmax T ⋄ S ← +/ T²
output Y, Best, S
"""
CUBES = "X : [n] ⋄ Y ← +/ X × X²"
DROP = "X : [n] ⋄ Y ← 0.5 dropout X"
HALVING = "axis n ≤ 9 ⋄ X : [n]\nfor k ≤ 12 {\nX ← X ÷ 2\nPath[k] ← X\n} until (⌈/ X) < 1\noutput Path"
PAIRS = "X : [t] ⋄ axis two = 2 ⋄ axis t ≅ pair × two ⋄ Y ← +/[two] ρ[t→pair×two] X²"
TOTAL = "X : [n] ⋄ state S ← 1.0 ⋄ S ← S + (+/ X) ⋄ Y ← 2 × S ⋄ output Y"


def function(source, **options):
    return m.torch.function(m.compile(source, **options))


def randn(*shape):
    return torch.randn(shape, dtype=torch.float64)


def plain_dense(w, x):
    return torch.tanh(x @ w)


def plain_lookup(t, i, scale=2.0):
    return scale * t[i], t.argmax(), t.square().sum()


def compiled(model, **options):
    return torch.compile(model, **{"fullgraph": True, "backend": "aot_eager"} | options)


def with_gradients(model, *arguments):
    """A real result, and the gradients of its sum of squares."""
    arguments = [each.detach().requires_grad_(each.is_floating_point()) for each in arguments]
    y = model(*arguments)
    return y, torch.autograd.grad(y.square().sum(), [each for each in arguments if each.requires_grad])


@unittest.skipUnless(HAS_OPERATOR, "needs PyTorch 2.5")
class OperatorCase(PackageCase):
    def setUp(self):
        super().setUp()
        os.environ["TORCHINDUCTOR_CACHE_DIR"] = str(self.folder / "inductor")
        torch.manual_seed(0)
        torch.compiler.reset()


class Transforms(OperatorCase):
    def test_they_compose_on_strided_tensors(self):
        def loss(f):
            return lambda w, x: f(w, x).square().sum()

        dense, w, x = function(DENSE), randn(2, 3).T, randn(3, 4, 5).permute(2, 1, 0)
        ws = randn(3, 6, 2)
        uses = {
            "grad": lambda f: grad(loss(f), (0, 1))(w, x[0]),
            "vjp": lambda f: vjp(f, w, x[0])[1](x[1, :, :2]),
            "jacrev": lambda f: jacrev(f, (0, 1))(w, x[0]),
            "vmap": lambda f: vmap(f, (None, 1), 2)(w, x.transpose(0, 1)),
            "vmap of vmap": lambda f: vmap(vmap(f, (None, 0)), (1, None))(ws, x),
            "vmap of grad": lambda f: vmap(grad(loss(f), (0, 1)), (None, 0))(w, x),
            "vmap of jacrev": lambda f: vmap(jacrev(f), (None, 0))(w, x),
            "grad of vmap": lambda f: grad(loss(vmap(f, (None, 0))), (0, 1))(w, x),
            "vmap of grad of vmap": lambda f: vmap(grad(loss(vmap(f, (None, 0))), (0, 1)), (1, None))(ws, x),
            "autograd of vmap": lambda f: with_gradients(vmap(f, (None, 0)), w, x),
            "no examples": lambda f: with_gradients(vmap(f, (None, 0)), w, x[:0]),
            "float32": lambda f: vmap(grad(loss(f)), (None, 0))(w.float(), x.float()),
            "functionalize": lambda f: torch.func.functionalize(f)(w, x[0]),
        }
        for name, use in uses.items():
            with self.subTest(name):
                assert_close(use(dense), use(plain_dense))

    def test_whole_numbers_defaults_and_several_outputs(self):
        lookup, t, i = function(LOOKUP), randn(5, 4), torch.randint(4, (5, 3))
        results = vmap(lookup)(t, i)
        assert_close((results.Y, results["Best"], results.S), vmap(plain_lookup)(t, i))
        assert_close(
            vmap(jacrev(lambda t, i: lookup(I=i, T=t, scale=0.1)[::2]))(t, i),
            vmap(jacrev(lambda t, i: plain_lookup(t, i, 0.1)[::2]))(t, i),
        )
        scales = randn(5)
        assert_close(vmap(lookup)(t, i, scales).Y, vmap(plain_lookup)(t, i, scales)[0])
        assert_close(grad(lambda t: lookup(t, [2, 0, 2]).Y.sum())(t[0]).tolist(), [2.0, 0.0, 4.0, 0.0])

    def test_per_example_gradients_of_a_module_at_varying_sizes(self):
        layer = m.torch.Module(m.compile(f"axis batch ≤ 8 ⋄ {DENSE}"), W=randn(3, 2))
        ours = vmap(grad(lambda held, x: functional_call(layer, held, x).sum()), (None, 0))
        theirs = vmap(grad(lambda held, x: plain_dense(held["W"], x).sum()), (None, 0))
        for x in [randn(4, 1, 3), randn(2, 7, 3)]:
            assert_close(ours(dict(layer.named_parameters()), x), theirs({"W": layer.W}, x))

    def test_draws_follow_vmap_and_both_passes_share_them(self):
        drop, x = function(DROP), randn(3, 64)

        def total(x):
            y = drop(x)
            return y.sum(), y

        for randomness in ["same", "different"]:
            slopes, y = vmap(grad(total, has_aux=True), randomness=randomness)(x)
            assert_close(slopes, y / x)
            self.assertEqual(torch.equal(y[0] == 0, y[1] == 0), randomness == "same")
        with self.assertRaisesRegex(RuntimeError, "randomness"):
            vmap(drop)(x)
        assert_close(vmap(m.torch.Module(m.compile(DROP)).eval())(x), x)
        for seed in range(4):
            torch.manual_seed(seed)
            y = drop(x[0])
            torch.manual_seed(seed)
            assert_close(jacrev(drop)(x[0]), torch.diag(y / x[0]))

    def test_vmap_over_the_backward_pass_of_a_plain_call(self):
        x = randn(64).requires_grad_()
        y = function(DROP)(x)
        (rows,) = vmap(lambda adjoint: torch.autograd.grad(y, x, adjoint))(torch.eye(64, dtype=x.dtype))
        assert_close(rows, torch.diag(y / x))

    def test_what_cannot_work_names_its_cause(self):
        cubes, x = function(CUBES), randn(3)
        for second in [jacrev(grad(cubes)), lambda x: with_gradients(grad(cubes), x)]:
            self.assertRaisesRegex(RuntimeError, "inner derivative", second, x)
        for forward_mode in [jacfwd(cubes), hessian(cubes), jacfwd(torch.no_grad()(cubes))]:
            self.assertRaisesRegex(RuntimeError, "no forward-mode", forward_mode, x)
        with forward_ad.dual_level():
            self.assertRaisesRegex(RuntimeError, "no forward-mode", cubes, forward_ad.make_dual(x, x))
        self.assertRaisesRegex(m.CompileError, "state", grad(function(TOTAL)), x)
        self.assertRaisesRegex(m.ShapeError, "Path has.*until", vmap(function(HALVING)), torch.tensor([[3.0], [9.0]]))
        self.assertRaisesRegex(ValueError, "I must hold whole", vmap(function(LOOKUP)), randn(2, 3), randn(2, 3))

    def test_pytorch_finds_no_fault_in_the_operator(self):
        program = m.compile(LOOKUP)
        inputs = [randn(4).requires_grad_(), torch.tensor([3, 0])]
        arguments = (program.key, ["T", "I"], True, torch.tensor(0), inputs, None)
        self.assertEqual(set(torch.library.opcheck(torch.ops.rosetta_m.forward, arguments).values()), {"SUCCESS"})


class Compile(OperatorCase):
    def test_a_module_trains_as_its_twin_does_and_two_graphs_serve_every_batch(self):
        from torch._dynamo.testing import CompileCounterWithBackend

        twin = torch.nn.Sequential(torch.nn.Linear(3, 4, bias=False), torch.nn.Tanh(), torch.nn.Linear(4, 1))
        layer = m.torch.Module(m.compile(DENSE, precision="f32"), W=twin[0].weight.T)
        ours, counter = torch.nn.Sequential(layer, copy.deepcopy(twin[2])), CompileCounterWithBackend("aot_eager")
        batches = [torch.randn(size, 3) for size in (5, 6, 7)]
        for model in [compiled(ours, backend=counter), twin]:
            optimiser = torch.optim.SGD(model.parameters(), lr=0.1)
            for x in batches:
                optimiser.zero_grad()
                model(x).square().sum().backward()
                optimiser.step()
        assert_close(layer.W, twin[0].weight.T)
        self.assertEqual(counter.frame_count, 2)

    def test_a_step_keeps_residuals_if_their_shapes_are_known(self):
        for bound, dynamic, kept in ("", False, [(5, 7)]), ("axis batch ≤ 9 ⋄ ", True, [(5, 7)]), ("", True, []):
            with self.subTest(bound=bound, dynamic=dynamic):
                torch._dynamo.reset()
                w, x, saved = randn(100, 7) / 10, randn(5, 100), []
                if dynamic:
                    torch._dynamo.mark_dynamic(x, 0)
                model = compiled(function(bound + DENSE))
                with torch.autograd.graph.saved_tensors_hooks(saved.append, lambda _: None):
                    model(w.requires_grad_(), x)
                self.assertEqual([each.shape for each in saved if each.shape not in [(), w.shape, x.shape]], kept)
                y = model(w, x)
                assert_close(torch.autograd.grad(y.sum(), w), torch.autograd.grad(plain_dense(w, x).sum(), w))

    def test_a_cached_graph_whose_residuals_are_no_longer_the_compilers_still_gives_gradients(self):
        program, w, x, adjoint = m.compile(DENSE), randn(100, 7) / 10, randn(5, 100), randn(5, 7)
        call = program.key, ["W", "X"], True, torch.tensor(0), [w, x]
        kept = '[{"name": "residual.0", "axes": ["out"], "shape": [7], "dtype": "float64"}]'
        y, residual = torch.ops.rosetta_m.keeping_forward(*call, None, [True, False], kept)
        self.assertEqual(residual.shape, (7,))
        slopes = torch.ops.rosetta_m.kept_backward(*call, [adjoint], [residual], [True, False], kept)
        expected, pull_back = vjp(lambda w: plain_dense(w, x), w)
        assert_close((y, *slopes), (expected, *pull_back(adjoint)))

    def test_a_step_that_calls_backward_is_one_graph(self):
        if not hasattr(torch._dynamo.config, "trace_autograd_ops"):
            self.skipTest("this PyTorch cannot trace a call of backward")
        layer, x = m.torch.Module(m.compile(DENSE), W=randn(3, 2)), randn(4, 3)
        with torch._dynamo.config.patch(trace_autograd_ops=True):
            compiled(lambda x: layer(x).sum().backward())(x)
        assert_close(layer.W.grad, grad(lambda w: plain_dense(w, x).sum())(layer.W))

    def test_several_programs_outputs_and_kinds_of_argument(self):
        lookup, cubes, table = function(LOOKUP), function(CUBES), np.array([1, 1, 0])

        def ours(t, i, scale):
            results = lookup(t, i, scale=scale)
            y, best, _ = lookup(T=t, I=[2, 0, 1])
            return cubes(results.Y) + results["S"] + y * best + lookup(t, table)[0] + cubes([0.1, 0.2])

        def theirs(t, i, scale):
            return (scale * t[i]).pow(3).sum() + t.square().sum() + 2 * t[[2, 0, 1]] * t.argmax() + 2 * t[table] + 0.009

        t, i, model = randn(8)[::2], torch.tensor([3, 3, 0]), compiled(ours)
        for scale in [0.1, 0.3]:
            results = [with_gradients(lambda t, i, f=f, scale=scale: f(t, i, scale), t, i) for f in (model, theirs)]
            assert_close(*results, rtol=1e-12, atol=1e-12)
        assert_close(compiled(lambda t: lookup(t, i))(t).Y, 2 * t[i])

    def test_one_graph_is_not_taken_for_another_program(self):
        model, x = compiled(lambda f, x: f(x)), randn(3)
        for factor in [2, 3]:
            np.save("w.npy", [factor])
            assert_close(model(function('X : [n] ⋄ W : [one] ← load "w.npy" ⋄ Y ← X × (+/ W)'), x), factor * x)

    def test_draws_are_fresh_and_both_passes_share_them(self):
        layer, x = m.torch.Module(m.compile(DROP)), randn(64, 2)[:, 0].requires_grad_()
        for backend in ["aot_eager", "inductor"]:
            model = compiled(lambda x: (layer(x), layer(x)), backend=backend)
            results = [*model(x), *model(x)]
            self.assertEqual(len({tuple(y.tolist()) for y in results}), 4)
            for y in results[::2]:
                assert_close(torch.autograd.grad(y.sum(), x)[0], y / x)
        assert_close(compiled(layer.eval())(x), x)

    def test_per_example_gradients(self):
        def per_example(f):
            return vmap(grad(lambda w, x: f(w, x).sum()), (None, 0))

        w, x = randn(3, 2).requires_grad_(), randn(5, 4, 3)
        slopes = compiled(per_example(function(DENSE)))(w, x)
        assert_close(slopes, per_example(plain_dense)(w, x))
        self.assertRaisesRegex(RuntimeError, "inner derivative", slopes.sum().backward)
        cubes = function(CUBES)
        self.assertRaisesRegex(Exception, "inner derivative", compiled(jacrev(grad(cubes))), randn(3))

    def test_named_results_cross_a_graph_break(self):
        lookup, both = function(LOOKUP), function("X : [n] ⋄ A ← X + 1 ⋄ B ← X × 3 ⋄ output A, B")

        def model(t):
            first, second = lookup(t, [1, 0]), both(t)
            torch._dynamo.graph_break()
            return first.Y, second.B, first, second

        t = randn(3)
        y, b, first, second = compiled(model, fullgraph=False)(t)
        assert_close((y, b, first.S, second.A), (2 * t[[1, 0]], 3 * t, t.square().sum(), t + 1))

    def test_a_checkpoint_draws_the_same_numbers_again(self):
        from torch.utils.checkpoint import checkpoint

        drop, x = function(DROP), randn(64).requires_grad_()
        y = compiled(lambda x: checkpoint(lambda x: drop(x).square(), x, use_reentrant=False))(x)
        assert_close(torch.autograd.grad(y.sum(), x)[0], 2 * y / x)

    def test_a_size_that_follows_from_a_dynamic_one(self):
        for source in [PAIRS, f"axis t ≤ 10 ⋄ {PAIRS}"]:
            torch.compiler.reset()
            pairs = function(source)
            model = compiled(lambda x, pairs=pairs: pairs(x) / pairs(x).shape[0], dynamic=True)
            for x in [randn(4), randn(6)]:
                expected = with_gradients(lambda x: x.square().view(-1, 2).sum(1) / (len(x) // 2), x)
                assert_close(with_gradients(model, x), expected)

    def test_a_size_that_a_loop_counts(self):
        halve = function(HALVING)
        for fullgraph in [True, False]:
            torch.compiler.reset()
            model = compiled(lambda x: halve(x).sum(0), fullgraph=fullgraph)
            for x, steps in [(torch.tensor([3.0, 1]), 2), (torch.tensor([1, 9.0]), 4)]:
                assert_close(with_gradients(model, x), with_gradients(lambda x, steps=steps: x * (1 - 0.5**steps), x))

    def test_a_program_that_only_a_call_can_check(self):
        program = m.compile("b : [] ⋄ X : [n] ⋄ axis k = 11 ⋄ axis n ≅ j × k ⋄ Y ← b + X")
        layer, x = m.torch.Module(program, b=2.0), torch.randn(11)
        assert_close(compiled(lambda x: layer(X=x))(x), x + 2)

    def test_state_starts_afresh_and_has_no_backward_pass(self):
        total, x = function(TOTAL), randn(3).requires_grad_()
        model = compiled(lambda x: total(x))
        assert_close([model(x), model(x)], [2 + 2 * x.sum()] * 2)
        self.assertRaisesRegex(m.CompileError, "state", model(x).backward)


class Export(OperatorCase):
    def test_a_dynamic_batch_with_or_without_a_bound(self):
        w = randn(3, 2)
        for source, strict in [(DENSE, False), (DENSE, True), (f"axis batch ≤ 8 ⋄ {DENSE}", False)]:
            model = torch.nn.Sequential(m.torch.Module(m.compile(source), W=w))
            graph = export(model, (randn(4, 3),), dynamic_shapes=[{0: Dim("batch")}], strict=strict).module()
            for x in [randn(1, 3), randn(7, 3)]:
                assert_close(with_gradients(graph, x), with_gradients(lambda x: plain_dense(w, x), x))
            assert_close(jacrev(graph)(x), jacrev(plain_dense, 1)(w, x))
        self.assertRaisesRegex(m.ShapeError, "from 1 to 8", graph, randn(9, 3))

    def test_a_decomposed_graph_has_only_the_plain_operator(self):
        layer = m.torch.Module(m.compile(DENSE), W=randn(100, 7))
        graph = export(layer, (randn(5, 100),)).run_decompositions().graph
        ours = {str(node.target) for node in graph.nodes if "rosetta_m" in str(node.target)}
        self.assertEqual(ours, {"rosetta_m.forward.default"})

    def test_a_size_that_others_follow_is_not_dynamic(self):
        model = torch.nn.Sequential(m.torch.Module(m.compile(PAIRS)))
        with self.assertRaisesRegex(Exception, "specialized"):
            export(model, (randn(4),), dynamic_shapes=[{0: Dim("t")}])

    def test_several_outputs_and_fresh_draws(self):
        t, i = randn(4), torch.tensor([3, 0])
        lookup = export(m.torch.Module(m.compile(LOOKUP), T=t), (i,), {"scale": 0.1}).run_decompositions().module()
        assert_close(tuple(lookup(i.flip(0), scale=0.1)), plain_lookup(t, i.flip(0), 0.1))
        noise = export(m.torch.Module(m.compile("Y ← uniform[n=3]")), ()).module()
        self.assertFalse(torch.equal(noise(), noise()))

    def test_a_saved_graph_runs_in_another_process(self):
        np.save("w.npy", [1.0, 2.0])
        layer = m.torch.Module(m.compile('b : [] ⋄ X : [n] ⋄ W : [n] ← load "w.npy" ⋄ Y ← b × (W +.× X)'), b=2.0)
        torch.export.save(export(layer, (torch.ones(2),)), "layer.pt2")
        script = "import torch, rosetta_m.torch; print(torch.export.load('layer.pt2').module()(torch.ones(2)).item())"
        self.assertEqual(self.python("-c", script), "6.0\n")

    def test_a_graph_needs_its_files_or_a_function_that_carries_them(self):
        np.save("w.npy", [1.0, 2.0])
        program = m.compile('X : [n] ⋄ W : [n] ← load "w.npy" ⋄ Y ← W +.× X')
        graph, saved = export(m.torch.Module(program), (torch.ones(2),)).module(), pickle.dumps(program)
        torch.compiler.reset()
        del program
        gc.collect()
        np.save("w.npy", [5.0, 5.0])
        self.assertRaisesRegex(m.CompileError, "w.npy has changed", graph, torch.ones(2))
        carrier = copy.copy(pickle.loads(saved))
        self.assertEqual((graph(torch.ones(2)), carrier([1, 1])), (3, 3))


if __name__ == "__main__":
    unittest.main()
