"""Registers the operators `rosetta_m::forward` and `rosetta_m::backward`, with their rules for autograd and `vmap`.

Where no transform applies, as in a training step that `torch.compile` traces, autograd
puts `keeping_forward` and `kept_backward` in their places.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, NoReturn

import torch
from torch import Tensor
from torch._functorch.utils import enable_single_level_autograd_function
from torch.autograd.forward_ad import _set_fwd_grad_enabled
from torch.autograd.function import _SingleLevelFunction

from . import _torch_kernels as kernels
from . import _torch_residuals as residuals
from ._registry import find
from ._tracing import NO_FORWARD_MODE, NO_SECOND_DERIVATIVE

_library = torch.library.Library("rosetta_m", "DEF")
_CALL = "str program, str[] names, bool dropout, Tensor seeds, Tensor[] inputs"
_library.define(f"forward({_CALL}, ScalarType? dtype) -> Tensor[]", tags=[torch.Tag.pt2_compliant_tag])
_library.define(f"backward({_CALL}, Tensor[] adjoints) -> Tensor[]", tags=[torch.Tag.pt2_compliant_tag])
_KEPT = "bool[] wanted, str kept"
_library.define(f"keeping_forward({_CALL}, ScalarType? dtype, {_KEPT}) -> Tensor[]", tags=[torch.Tag.pt2_compliant_tag])
_library.define(
    f"kept_backward({_CALL}, Tensor[] adjoints, Tensor[] residuals, {_KEPT}) -> Tensor[]",
    tags=[torch.Tag.pt2_compliant_tag],
)
keeping_forward = torch.ops.rosetta_m.keeping_forward.default
kept_backward = torch.ops.rosetta_m.kept_backward.default
forward = torch.ops.rosetta_m.forward.default
backward = torch.ops.rosetta_m.backward.default


def _refuse(adjoints: list[Tensor], inputs: list[Tensor]) -> NoReturn:
    raise RuntimeError(NO_SECOND_DERIVATIVE)


# torch.compile traces a backward pass that may never be run, so there the refusal is an operator, which waits.
_library.define("second_derivative(Tensor[] adjoints, Tensor[] inputs) -> Tensor[]", tags=[torch.Tag.pt2_compliant_tag])
_library.impl("second_derivative", _refuse, "CompositeExplicitAutograd")
torch.library.register_fake(
    "rosetta_m::second_derivative", lambda _, inputs: [each.new_empty(each.shape) for each in inputs], lib=_library
)


class _Node(_SingleLevelFunction):
    """Records a call at one level of `torch.func`, as a built-in operator does.

    `torch.library.register_autograd` would not serve: `torch.func.grad` refuses its nodes, and it ignores tangents.
    """

    @staticmethod
    def jvp(context: Any, *tangents: Tensor) -> NoReturn:
        raise RuntimeError(NO_FORWARD_MODE)


class _Forward(_Node):
    @staticmethod
    def forward(context: Any, run: Callable[[], list[Tensor]], call: tuple[Any, ...], *tensors: Tensor) -> Any:
        outputs = run()
        context.call = call
        context.function = find(call[0])  # kept alive for the backward pass
        context.is_real = [output.is_floating_point() for output in outputs]
        context.save_for_backward(*tensors)
        return tuple(outputs)

    @staticmethod
    def backward(context: Any, *adjoints: Tensor) -> tuple[Tensor | None, ...]:
        seeds, *inputs = context.saved_tensors
        real = [adjoint for adjoint, is_real in zip(adjoints, context.is_real) if is_real]
        key, names, dropout = context.call
        return None, None, None, *gradients(key, names, dropout, seeds, inputs, real)


class _KeepingForward(_Node):
    @staticmethod
    def forward(context: Any, call: tuple[Any, ...], dtype: torch.dtype | None, seeds: Tensor, *inputs: Tensor) -> Any:
        key, names, dropout = call
        wanted = [tensor.requires_grad for tensor in inputs]
        kept = residuals.describe(key, names, dropout, list(inputs), wanted)
        results = keeping_forward(*call, seeds, list(inputs), dtype, wanted, kept)
        outputs = results[: len(results) - residuals.count(kept)]
        context.call, context.wanted, context.kept = call, wanted, kept
        context.function = find(key)  # kept alive for the backward pass
        context.is_real = [output.is_floating_point() for output in outputs]
        context.save_for_backward(seeds, *inputs, *results[len(outputs) :])
        return tuple(outputs)

    @staticmethod
    def backward(context: Any, *adjoints: Tensor) -> tuple[Tensor | None, ...]:
        seeds, *saved = context.saved_tensors
        inputs, rest = saved[: len(context.wanted)], saved[len(context.wanted) :]
        real = [adjoint for adjoint, is_real in zip(adjoints, context.is_real) if is_real]
        # Only `backward` has rules for a second derivative and for transforms.
        if torch.is_grad_enabled() or torch._C._are_functorch_transforms_active():
            key, names, dropout = context.call
            return None, None, None, *gradients(key, names, dropout, seeds, inputs, real)
        slopes = iter(kept_backward(*context.call, seeds, inputs, real, rest, context.wanted, context.kept))
        return None, None, None, *(next(slopes) if needs else None for needs in context.wanted)


class _Backward(_Node):
    @staticmethod
    def forward(context: Any, run: Callable[[], list[Tensor]], *tensors: Tensor) -> Any:
        if torch.compiler.is_compiling():
            context.save_for_backward(*tensors)
        return tuple(run())

    @staticmethod
    def backward(context: Any, *adjoints: Tensor) -> tuple[Tensor | None, ...]:
        if not context.saved_tensors or torch._C._are_functorch_transforms_active():
            raise RuntimeError(NO_SECOND_DERIVATIVE)
        slopes = torch.ops.rosetta_m.second_derivative(list(adjoints), list(context.saved_tensors))
        return None, *(slope if slope.is_floating_point() else None for slope in slopes)


def gradients(
    key: str, names: list[str], dropout: bool, seeds: Tensor, inputs: list[Tensor], adjoints: list[Tensor]
) -> list[Tensor | None]:
    """One for each input, with None for those of whole numbers."""
    slopes = iter(backward(key, names, dropout, seeds, inputs, adjoints))
    return [next(slopes) if tensor.is_floating_point() else None for tensor in inputs]


def _below_autograd(operator: Any, keys: Any, *arguments: Any) -> Callable[[], list[Tensor]]:
    """A node turns both modes off. They are put back, or outer transforms would take the results for constants."""
    reverse_mode, forward_mode = torch.is_grad_enabled(), torch._C._is_fwd_grad_enabled()

    def run() -> list[Tensor]:
        with (
            torch.set_grad_enabled(reverse_mode),
            _set_fwd_grad_enabled(forward_mode),
            torch._C._AutoDispatchBelowAutograd(),
        ):
            return operator.redispatch(keys & torch._C._after_autograd_keyset, *arguments)

    return run


def _keeps_residuals(seeds: Tensor, inputs: list[Tensor]) -> bool:
    is_exporting = getattr(torch.compiler, "is_exporting", lambda: True)  # from PyTorch 2.7
    is_transformed = seeds.dim() > 0 or torch._C._are_functorch_transforms_active()
    trains = torch.is_grad_enabled() and any(tensor.requires_grad for tensor in inputs)
    return trains and not is_transformed and not is_exporting()


def _record_forward(keys: Any, *arguments: Any) -> list[Tensor]:
    *call, seeds, inputs, dtype = arguments
    with enable_single_level_autograd_function():
        if _keeps_residuals(seeds, inputs):
            return list(_KeepingForward.apply(tuple(call), dtype, seeds, *inputs))
        return list(_Forward.apply(_below_autograd(forward, keys, *arguments), tuple(call), seeds, *inputs))


def _record_backward(keys: Any, *arguments: Any) -> list[Tensor]:
    *_, inputs, adjoints = arguments
    with enable_single_level_autograd_function():
        return list(_Backward.apply(_below_autograd(backward, keys, *arguments), *inputs, *adjoints))


def _batch_first(tensor: Tensor, dim: int | None, size: int) -> Tensor:
    return tensor.expand(size, *tensor.shape) if dim is None else tensor.movedim(dim, 0)


def _map_forward(info: Any, dims: tuple[Any, ...], *arguments: Any) -> tuple[list[Tensor], int]:
    """A shared input keeps size 1, so that its gradient is summed as it is made."""
    *call, seeds, inputs, dtype = arguments
    inputs = [_batch_first(tensor, dim, 1) for tensor, dim in zip(inputs, dims[-2])]
    return forward(*call, _batch_first(seeds, dims[-3], info.batch_size), inputs, dtype), 0


def _map_backward(info: Any, dims: tuple[Any, ...], *arguments: Any) -> tuple[list[Tensor], int]:
    """Here each example has a gradient of its own, even for an input that they share."""
    *call, seeds, inputs, adjoints = arguments
    first = functools.partial(_batch_first, size=info.batch_size)
    inputs, adjoints = list(map(first, inputs, dims[-2])), list(map(first, adjoints, dims[-1]))
    return backward(*call, first(seeds, dims[-3]), inputs, adjoints), 0


for _operator, _kernel, _fake, _record, _map in [
    (forward, kernels.forward, kernels.fake_forward, _record_forward, _map_forward),
    (backward, kernels.backward, kernels.fake_backward, _record_backward, _map_backward),
]:
    # After a graph break, Dynamo would otherwise try to compile the kernels themselves.
    _library.impl(_operator, torch._disable_dynamo(_kernel), "CompositeExplicitAutograd")
    _library.impl(_operator, torch._disable_dynamo(_record), "Autograd", with_keyset=True)
    torch.library.register_fake(_operator, _fake, lib=_library)
    torch.library.register_vmap(_operator, _map, lib=_library)

for _operator, _compute, _infer in [
    (keeping_forward, residuals.forward, residuals.fake_forward),
    (kept_backward, residuals.backward, residuals.fake_backward),
]:
    _library.impl(_operator, torch._disable_dynamo(_compute), "CompositeExplicitAutograd")
    torch.library.register_fake(_operator, _infer, lib=_library)
