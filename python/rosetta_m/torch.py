"""M programs inside PyTorch's autograd, transforms and compilers, with M's own backward pass."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

import torch
from torch._C import _are_functorch_transforms_active

from ._arrays import Argument, as_argument, converted
from ._library import Port
from ._passes import Passes
from ._torch_kernels import in_type
from ._tracing import NO_FORWARD_MODE, NO_SECOND_DERIVATIVE, check_not_traced
from .function import Function, Specialisation

__all__ = ["Module", "function"]

_HAS_OPERATOR = hasattr(torch.library, "register_vmap")  # from PyTorch 2.5
if _HAS_OPERATOR:
    from . import _torch_traced


class _Call(NamedTuple):
    program: Function
    dropout: bool
    code: Specialisation
    passes: Passes
    seed: int  # shared by both passes, so that they draw the same numbers
    dtype: torch.dtype | None  # of the real results, where the arguments decide it


class _Forward(torch.autograd.Function):
    """For a call that nothing traces or transforms, which the operator's dispatch would make several times slower."""

    @staticmethod
    def forward(context: Any, call: _Call, arrays: list[Argument], *inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
        context.call = call
        results = [*map(torch.from_numpy, call.passes.forward.call(call.code.places, arrays, call.seed))]
        outputs = results[: len(call.code.library.outputs)]
        context.save_for_backward(*inputs, *results[len(outputs) :])
        return tuple(in_type(outputs, call.dtype))

    @staticmethod
    def backward(context: Any, *adjoints: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        check_not_traced()
        call, saved = context.call, context.saved_tensors
        inputs, residuals = saved[: len(call.code.places)], saved[len(call.code.places) :]
        real = [adjoint for adjoint, port in zip(adjoints, call.code.library.outputs) if port.is_real]
        if _HAS_OPERATOR and _are_functorch_transforms_active():
            names = list(call.code.shapes)
            return None, None, *_torch_traced.gradients(call.program, names, call.dropout, call.seed, inputs, real)
        return None, None, *_Backward.apply(call, *inputs, *real, *residuals)

    @staticmethod
    def jvp(context: Any, *tangents: torch.Tensor) -> NoReturn:
        raise RuntimeError(NO_FORWARD_MODE)


class _Backward(torch.autograd.Function):
    """A node of its own, so that a second derivative is refused, and is never taken to be zero."""

    @staticmethod
    def forward(context: Any, call: _Call, *tensors: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        library, places = call.passes.backward
        arrays = [as_argument("", tensor) for tensor in tensors]
        slopes = call.passes.by_argument(library.call(places, arrays, call.seed))
        return tuple(None if slope is None else torch.from_numpy(slope) for slope in slopes)

    @staticmethod
    def backward(context: Any, *adjoints: torch.Tensor) -> NoReturn:
        raise RuntimeError(NO_SECOND_DERIVATIVE)


def _apply(program: Function, dropout: bool, /, *arguments: Any, **named: Any) -> Any:
    if _HAS_OPERATOR and torch.compiler.is_compiling():
        return _torch_traced.call(program, dropout, arguments, named)
    check_not_traced()
    if _HAS_OPERATOR and _are_functorch_transforms_active():
        return _torch_traced.call(program, dropout, arguments, named)
    if arguments:
        named = program.name_arguments(arguments, named)
    code, arrays = program.specialise(named, dropout, is_checked=True)
    tensors, real_types = [], []
    for value, array, place in zip(named.values(), arrays, code.places):
        port = code.library.inputs[place]
        if not isinstance(value, torch.Tensor):
            # A copy, since autograd would not notice a change to the original before the backward pass.
            value = torch.from_numpy(converted(port.name, array, port.dtype))
        elif value.is_floating_point():
            real_types.append(value.dtype)
        tensors.append(value)
    seed = int(torch.empty((), dtype=torch.int64).random_()) if code.signature.random else 0
    dtype = functools.reduce(torch.promote_types, real_types) if real_types else None
    wanted = tuple([tensor.requires_grad for tensor in tensors])
    passes = code.passes(wanted, keeps_residuals=torch.is_grad_enabled() and any(wanted))
    return code.present(_Forward.apply(_Call(program, dropout, code, passes, seed, dtype), arrays, *tensors))


def function(program: Function) -> Callable[..., Any]:
    """The program as a function of tensors that PyTorch can differentiate. Its draws follow `torch.manual_seed`."""
    return functools.partial(_apply, program, True)


def _to_hold(name: str, value: Any, port: Port | None) -> torch.Tensor:
    """A parameter for a real input, and a plain tensor for a whole one. A parameter that is given is shared."""
    tensor = torch.as_tensor(value)
    if tensor.is_complex():
        raise TypeError(f"{name} must hold real numbers, not {tensor.dtype}")
    if port and not port.is_real and tensor.is_floating_point():
        return torch.from_numpy(converted(name, as_argument(name, value), port.dtype))
    if isinstance(value, torch.nn.Parameter):
        return value
    tensor = tensor.detach().clone(memory_format=torch.contiguous_format)
    if port and port.is_real and not tensor.is_floating_point():
        tensor = tensor.to(torch.get_default_dtype())
    return torch.nn.Parameter(tensor) if tensor.is_floating_point() else tensor


class Module(torch.nn.Module):
    """A program some of whose inputs are held here: as parameters, or as buffers if they are declared `int`.

    Each is an attribute, with `P_w` for the leaf `P.w`. A call supplies the other inputs.
    After `eval()`, `dropout` keeps every element.
    """

    def __init__(self, program: Function, /, **held: Any) -> None:
        super().__init__()
        self._program = program
        self._attributes = {name: name.replace(".", "_") for name in held}
        for name, value in held.items():
            tensor = _to_hold(name, value, program.declaration(name))
            if isinstance(tensor, torch.nn.Parameter):
                self.register_parameter(self._attributes[name], tensor)
            else:
                self.register_buffer(self._attributes[name], tensor)

    def forward(self, /, *arguments: Any, **named: Any) -> Any:
        held = {name: getattr(self, attribute) for name, attribute in self._attributes.items()}
        results = _apply(self._program, self.training, *arguments, **held, **named)
        if not self._program.inputs:  # they were not known when the values were sorted into parameters and buffers
            self._check_buffers(held)
        return results

    def _check_buffers(self, held: dict[str, torch.Tensor]) -> None:
        for name, tensor in held.items():
            port = self._program.declaration(name)
            if port and port.is_real and not tensor.is_floating_point():
                raise TypeError(f"{name} is a real input, but would not be trained; give the Module a float for it")

    if torch.__version__.startswith(("1.", "2.0.", "2.1.")):

        def __call__(self, /, *arguments: Any, **named: Any) -> Any:
            """Before PyTorch 2.2, a backward hook turns the results into a plain tuple."""
            results = super().__call__(*arguments, **named)
            if type(results) is not tuple or not (code := self._program.latest()):
                return results
            return code.present(results) if 1 < len(results) == len(code.library.outputs) else results

    def extra_repr(self) -> str:
        return repr(self._program)
