"""What the operators of a compiled training step compute. They pass residuals from one pass to the other.

A graph describes its residuals in a text. PyTorch caches graphs on disk, so another release of the compiler, which
would keep other values, may come to run one. The backward pass then recomputes them.
"""

from __future__ import annotations

import json
from collections.abc import Sequence

import torch
from torch import Tensor

from . import _torch_kernels as kernels
from ._arrays import as_argument
from ._library import Port, read_ports
from ._passes import Passes
from ._registry import find
from ._torch_shapes import Size, example_of
from .function import Specialisation


def describe(key: str, names: list[str], dropout: bool, inputs: list[Tensor], wanted: list[bool]) -> str:
    """No residuals, unless their shapes follow from the inputs' whatever a tracer's symbols stand for."""
    code = _traced_code(key, names, dropout, inputs)
    varying = _varying_sizes(code, inputs)
    for place, tensor in zip(code.places, inputs):
        if any(
            fixed and not isinstance(size, int) for fixed, size in zip(code.library.inputs[place].shape, tensor.shape)
        ):
            return _text_of([])
    ports = _residuals(code, code.passes(tuple(wanted), keeps_residuals=True))
    is_known = all(fixed or axis in varying for port in ports for axis, fixed in zip(port.axes, port.shape))
    return _text_of(ports if is_known else [])


def count(kept: str) -> int:
    return len(json.loads(kept))


def forward(
    key: str,
    names: list[str],
    dropout: bool,
    seeds: Tensor,
    inputs: list[Tensor],
    dtype: torch.dtype | None,
    wanted: list[bool],
    kept: str,
) -> list[Tensor]:
    """The results, and then the residuals."""
    code = kernels.code_for(key, names, dropout, seeds, inputs)
    passes = _passes(code, wanted, kept)
    arrays = passes.forward.call(code.places, [as_argument("", each) for each in inputs], kernels.seed_of(seeds))
    results = [*map(torch.from_numpy, arrays)]
    outputs, residuals = results[: len(code.library.outputs)], results[len(code.library.outputs) :]
    return [*kernels.in_type(outputs, dtype), *(residuals or _empty(code, inputs, kept))]


def backward(
    key: str,
    names: list[str],
    dropout: bool,
    seeds: Tensor,
    inputs: list[Tensor],
    adjoints: list[Tensor],
    residuals: list[Tensor],
    wanted: list[bool],
    kept: str,
) -> list[Tensor]:
    """A gradient for each input that is wanted."""
    code = kernels.code_for(key, names, dropout, seeds, inputs)
    passes = _passes(code, wanted, kept)
    library, places = passes.backward
    tensors = [*inputs, *adjoints, *(residuals if _residuals(code, passes) else [])]
    slopes = passes.by_argument(
        library.call(places, [as_argument("", each) for each in tensors], kernels.seed_of(seeds))
    )
    return [
        tensor.new_zeros(tensor.shape) if slope is None else torch.from_numpy(slope).to(tensor.dtype)
        for tensor, slope, needs in zip(inputs, slopes, wanted)
        if needs
    ]


def fake_forward(
    key: str,
    names: list[str],
    dropout: bool,
    seeds: Tensor,
    inputs: list[Tensor],
    dtype: torch.dtype | None,
    wanted: list[bool],
    kept: str,
) -> list[Tensor]:
    outputs = kernels.fake_forward(key, names, dropout, seeds, inputs, dtype)
    return [*outputs, *_empty(_traced_code(key, names, dropout, inputs), inputs, kept)]


def fake_backward(
    key: str,
    names: list[str],
    dropout: bool,
    seeds: Tensor,
    inputs: list[Tensor],
    adjoints: list[Tensor],
    residuals: list[Tensor],
    wanted: list[bool],
    kept: str,
) -> list[Tensor]:
    return [tensor.new_empty(tensor.shape) for tensor, needs in zip(inputs, wanted) if needs]


def _traced_code(key: str, names: list[str], dropout: bool, inputs: list[Tensor]) -> Specialisation:
    function = find(key)
    return function.find_code(function.shapes_of(names, [[*map(example_of, each.shape)] for each in inputs]), dropout)


def _residuals(code: Specialisation, passes: Passes) -> Sequence[Port]:
    return passes.forward.outputs[len(code.library.outputs) :]


def _text_of(ports: Sequence[Port]) -> str:
    return json.dumps([port._asdict() for port in ports], default=str)


def _passes(code: Specialisation, wanted: list[bool], kept: str) -> Passes:
    if count(kept) and _text_of(_residuals(code, passes := code.passes(tuple(wanted), keeps_residuals=True))) == kept:
        return passes
    return code.passes(tuple(wanted), keeps_residuals=False)


def _varying_sizes(code: Specialisation, inputs: list[Tensor]) -> dict[str, Size]:
    ports = [code.library.inputs[place] for place in code.places]
    return {
        axis: size
        for port, tensor in zip(ports, inputs)
        for axis, fixed, size in zip(port.axes, port.shape, tensor.shape)
        if not fixed
    }


def _empty(code: Specialisation, inputs: list[Tensor], kept: str) -> list[Tensor]:
    sizes = _varying_sizes(code, inputs)
    return [
        inputs[0].new_empty(port.shape_at(sizes), dtype=getattr(torch, port.dtype.name))
        for port in read_ports(json.loads(kept))
    ]
