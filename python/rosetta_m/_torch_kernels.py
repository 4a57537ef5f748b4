"""What the two operators compute: on real tensors, and on a tracer's, which have only shapes.

The seeds' shape is the batch that `vmap` made, and is () outside it. Every other tensor starts with as many
dimensions; an input has size 1 along those where the examples share it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from ._arrays import Array, as_argument, converted
from ._library import Library
from ._registry import find
from ._torch_shapes import Size, results_of
from .errors import ShapeError
from .function import Specialisation

# A seed lies in ±SEED_LIMIT, since `randint` cannot take 2⁶³ as a limit.
SEED_LIMIT = 1 << 62


def forward(
    key: str, names: list[str], dropout: bool, seeds: Tensor, inputs: list[Tensor], dtype: torch.dtype | None
) -> list[Tensor]:
    if not seeds.numel():
        return _empty_results(key, names, seeds, inputs, dtype, lambda most: most)
    code = code_for(key, names, dropout, seeds, inputs)
    examples = [results for _, results in _calls(code.library, code.places, seeds, inputs)]
    outputs = [_stacked(port.name, arrays, seeds.shape) for port, arrays in zip(code.library.outputs, zip(*examples))]
    return in_type(outputs, dtype)


def backward(
    key: str, names: list[str], dropout: bool, seeds: Tensor, inputs: list[Tensor], adjoints: list[Tensor]
) -> list[Tensor]:
    """From an adjoint for each real output, a gradient for each input of a floating-point type."""
    wanted = {at: tensor for at, tensor in enumerate(inputs) if tensor.is_floating_point()}
    totals: dict[int, Array] = {}
    if seeds.numel():
        code = code_for(key, names, dropout, seeds, inputs)
        passes = code.passes(tuple(at in wanted for at in range(len(inputs))), keeps_residuals=False)
        for index, results in _calls(*passes.backward, seeds, [*inputs, *adjoints]):
            for at, slope in enumerate(passes.by_argument(results)):
                if slope is None:
                    continue
                if not index:
                    totals[at] = slope
                    continue
                if at not in totals:
                    totals[at] = np.zeros(tuple(inputs[at].shape), slope.dtype)
                totals[at][_within(index, totals[at])] += slope
    return [
        torch.from_numpy(totals[at]).to(tensor.dtype) if at in totals else tensor.new_zeros(tensor.shape)
        for at, tensor in wanted.items()
    ]


def fake_forward(
    key: str, names: list[str], dropout: bool, seeds: Tensor, inputs: list[Tensor], dtype: torch.dtype | None
) -> list[Tensor]:
    def new_size(most: int) -> Size:
        return torch.library.get_ctx().new_dynamic_size(min=1, max=most) if most > 1 else 1

    for name, tensor in zip(names, inputs):
        if not tensor.is_cpu:
            raise TypeError(f"{name} is on {tensor.device}, but an M function takes tensors on the CPU")
    return _empty_results(key, names, seeds, inputs, dtype, new_size)


def fake_backward(
    key: str, names: list[str], dropout: bool, seeds: Tensor, inputs: list[Tensor], adjoints: list[Tensor]
) -> list[Tensor]:
    return [tensor.new_empty(tensor.shape) for tensor in inputs if tensor.is_floating_point()]


def in_type(outputs: list[Tensor], dtype: torch.dtype | None) -> list[Tensor]:
    return [out.to(dtype) if dtype and out.is_floating_point() else out for out in outputs]


def seed_of(seeds: Tensor) -> int:
    return int(seeds) + SEED_LIMIT


def _empty_results(
    key: str,
    names: list[str],
    seeds: Tensor,
    inputs: list[Tensor],
    dtype: torch.dtype | None,
    new_size: Callable[[int], Size],
) -> list[Tensor]:
    return [
        seeds.new_empty((*seeds.shape, *shape), dtype=(port.is_real and dtype) or getattr(torch, port.dtype.name))
        for port, shape in results_of(key, names, [tensor.shape[seeds.dim() :] for tensor in inputs], new_size)
    ]


def code_for(key: str, names: list[str], dropout: bool, seeds: Tensor, inputs: list[Tensor]) -> Specialisation:
    first = (0,) * seeds.dim()
    example = {name: tensor[first] if first else tensor for name, tensor in zip(names, inputs, strict=True)}
    return find(key).specialise(example, dropout, is_checked=True)[0]


def _calls(
    library: Library, places: Sequence[int], seeds: Tensor, tensors: list[Tensor]
) -> Iterator[tuple[tuple[int, ...], list[Array]]]:
    """Each example's index and results."""
    if not seeds.dim():
        yield (), library.call(places, [as_argument("", tensor) for tensor in tensors], seed_of(seeds))
        return
    arrays = []
    for place, tensor in zip(places, tensors, strict=True):
        # What the examples share is converted once.
        distinct = tensor[tuple(slice(None if stride else 1) for stride in tensor.stride()[: seeds.dim()])]
        port = library.inputs[place]
        arrays.append(converted(port.name, distinct, port.dtype))
    for index, seed in zip(np.ndindex(*seeds.shape), seeds.flatten().tolist()):
        example = [np.asarray(array[_within(index, array)]) for array in arrays]
        yield index, library.call(places, example, seed + SEED_LIMIT)


def _within(index: tuple[int, ...], array: Array) -> tuple[int, ...]:
    """An example's place in an array that it may share with others."""
    return tuple(at % size for at, size in zip(index, array.shape))


def _stacked(name: str, examples: Sequence[Array], batch: Sequence[int]) -> Tensor:
    if not batch:
        return torch.from_numpy(examples[0])
    shape = examples[0].shape
    if other := next((array.shape for array in examples if array.shape != shape), None):
        raise ShapeError(
            f"under vmap, {name} has the shape {shape} for one example and {other} for another, since a loop with "
            "`until` counts an axis of it; in the program, reduce it, or update an array of a fixed size with it"
        )
    return torch.from_numpy(np.stack(examples).reshape((*batch, *shape)))
