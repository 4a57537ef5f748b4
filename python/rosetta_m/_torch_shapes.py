"""The shapes of a call's results, for a tracer whose sizes may be symbols."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch

from ._library import Port, read_ports, wrong_size
from ._registry import find
from .errors import ShapeError

Size = Any  # an int or a torch.SymInt
_Example = tuple[tuple[str, tuple[int, ...]], ...]  # each argument's name and shape


def results_of(
    key: str, names: Sequence[str], shapes: Sequence[Sequence[Size]], new_size: Callable[[int], Size]
) -> list[tuple[Port, list[Size]]]:
    """Each output with its shape. `new_size` stands for a size that the program finds, given its bound."""
    example = tuple((name, tuple(map(example_of, shape))) for name, shape in zip(names, shapes))
    inputs, outputs, bounds = _ports(key, example)
    sizes: dict[tuple[str, int | None], Size] = {}  # by the axis and its size in the example, or None if it varies
    for port, shape in zip(inputs, shapes):
        for axis, fixed, size in zip(port.axes, port.shape, shape):
            known: Size = sizes.setdefault((axis, fixed), size)
            torch._check(known == size, functools.partial(wrong_size, axis, known, port.name, size))
    for (axis, fixed), size in sizes.items():
        if fixed and not isinstance(size, int) and not _passes_through(key, example, axis, fixed):
            torch._check(size == fixed)  # the graph then serves this size alone
    for port in outputs:
        for axis, fixed in zip(port.axes, port.shape):
            if (axis, fixed) not in sizes:
                sizes[axis, fixed] = fixed or new_size(bounds[axis])
    return [(port, [sizes[pair] for pair in zip(port.axes, port.shape)]) for port in outputs]


def example_of(size: Size) -> int:
    """Without tying the graph to it, as `int` would. A size that depends on data has none, so any must do."""
    hint = size if isinstance(size, int) else size.node.hint
    return 2 if hint is None else int(hint)


@functools.lru_cache(maxsize=1024)
def _ports(key: str, example: _Example) -> tuple[list[Port], list[Port], dict[str, int]]:
    """The input for each argument, the outputs, and the bounds of the varying axes."""
    function = find(key)
    shapes = function.shapes_of(dict(example), [shape for _, shape in example])
    signature = function.signature_serving(shapes)
    inputs = {port.name: port for port in signature.inputs}
    bounds = {size["axis"]: size["most"] for size in signature.said.get("sizes", [])}
    return [inputs[name] for name in shapes], read_ports(signature.said["outputs"]), bounds


@functools.lru_cache(maxsize=1024)
def _passes_through(key: str, example: _Example, axis: str, size: int) -> bool:
    """Whether an axis without a bound can take other sizes, and no other axis of the results follows from it.

    The compiler gives sizes and not their formulas, so it is asked about a small, a near and a large one.
    """
    inputs, outputs, _ = _ports(key, example)

    def resized(port: Port, shape: Sequence[Any], to: int) -> tuple[Any, ...]:
        return tuple(to if pair == (axis, size) else pair[1] for pair in zip(port.axes, shape))

    agreements = []
    for other in {1, 2 * size, 4096 * size} - {size}:
        probe = tuple((name, resized(port, shape, other)) for port, (name, shape) in zip(inputs, example))
        with contextlib.suppress(ShapeError):
            found = [port.shape for port in _ports(key, probe)[1]]
            agreements.append(found == [resized(port, port.shape, other) for port in outputs])
    return bool(agreements) and all(agreements)
