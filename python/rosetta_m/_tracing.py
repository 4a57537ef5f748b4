"""Refuses the calls that PyTorch would misread: a library works on raw memory, where PyTorch cannot follow it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from torch import Tensor, is_grad_enabled
from torch._C import _are_functorch_transforms_active, _functorch, _is_tracing
from torch.autograd import forward_ad
from torch.fx import _symbolic_trace

# The releases that have the first name warn of the second.
_is_fx_tracing = getattr(_symbolic_trace, "is_fx_symbolic_tracing", None) or _symbolic_trace.is_fx_tracing

NO_SECOND_DERIVATIVE = "PyTorch cannot differentiate M's backward pass; take the inner derivative in M, with ∇"
NO_FORWARD_MODE = "an M function has no forward-mode derivative; use reverse mode, such as grad, vjp or jacrev"


def check_not_traced() -> None:
    """`torch.export` needs no test: it meets the operator, or else tensors that have no elements to read."""
    if _is_tracing() or _is_fx_tracing():
        raise RuntimeError(
            "PyTorch cannot trace an M function: the graph would hold this call's results as constants. "
            "Call it outside the traced code, or use torch.compile"
        )


def check_plain_call(named: Mapping[str, Any]) -> None:
    """For a call outside autograd, whose results are NumPy arrays."""
    check_not_traced()
    is_transformed = _are_functorch_transforms_active() or forward_ad._current_level >= 0
    for name, value in named.items():
        if not isinstance(value, Tensor):
            continue
        if value.requires_grad and is_grad_enabled():
            raise TypeError(f"{name} needs a gradient: call through rosetta_m.torch.function, or detach it")
        if is_transformed and _functorch.is_functorch_wrapped_tensor(value):
            raise RuntimeError(f"{name} belongs to a transform of torch.func: call through rosetta_m.torch.function")
        if is_transformed and forward_ad.unpack_dual(value).tangent is not None:
            raise RuntimeError(f"{name} has a tangent, but an M function has no forward-mode derivative")
