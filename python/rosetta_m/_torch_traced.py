"""A call as PyTorch's tracers and transforms see it: one operator. Dynamo must be able to follow this Python."""

from __future__ import annotations

import functools
import operator
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from . import _torch_operator
from ._arrays import as_argument, converted
from ._registry import find
from ._torch_kernels import SEED_LIMIT
from .function import Function
from .results import Results, results_type

_Outline = tuple[tuple[str, ...], bool, type[Results]]


def call(program: Function, dropout: bool, arguments: Sequence[Any], named: Mapping[str, Any]) -> Any:
    values = [*arguments, *named.values()]
    labels = [*["an argument"] * len(arguments), *named]
    tensors = [_as_tensor(label, value) for label, value in zip(labels, values)]
    dtype = None
    for value in values:
        if isinstance(value, Tensor) and value.is_floating_point():
            dtype = value.dtype if dtype is None else torch.promote_types(dtype, value.dtype)
    shapes = None if program.is_declared else tuple([tuple([operator.index(n) for n in t.shape]) for t in tensors])
    names, draws, results = _outline(program.key, dropout, len(arguments), tuple(named), shapes)
    if draws:  # by a draw that `vmap` and the compilers know, which is the same number as a plain call's
        seed = torch.randint(-SEED_LIMIT, SEED_LIMIT, (), dtype=torch.int64, device="cpu")
    else:
        seed = torch.zeros((), dtype=torch.int64, device="cpu")
    outputs = _torch_operator.forward(program.key, list(names), dropout, seed, tensors, dtype)
    return outputs[0] if len(outputs) == 1 else tuple.__new__(results, outputs)  # Dynamo cannot call `_make`


def gradients(
    program: Function, names: list[str], dropout: bool, seed: int, inputs: Sequence[Tensor], adjoints: list[Tensor]
) -> list[Tensor | None]:
    """For a call that was made before the transform began."""
    seeds = torch.tensor(seed - SEED_LIMIT, device="cpu")
    return _torch_operator.gradients(program.key, names, dropout, seeds, list(inputs), adjoints)


def _as_tensor(name: str, value: Any) -> Tensor:
    """In 64 bits, so that only the program's precision rounds it."""
    if isinstance(value, Tensor):
        return value
    if isinstance(value, (int, torch.SymInt)):
        return torch.scalar_tensor(value, dtype=torch.int64, device="cpu")
    if isinstance(value, (float, torch.SymFloat)):
        return torch.scalar_tensor(value, dtype=torch.float64, device="cpu")
    if torch.compiler.is_dynamo_compiling():  # it has a NumPy of its own, made of tensors
        return torch.from_numpy(np.array(value))
    array = as_argument(name, value)
    return torch.from_numpy(converted(name, array, np.dtype(np.int64 if np.can_cast(array.dtype, np.int64) else float)))


def _outline(*call: Any) -> _Outline:
    return _find_outline(*call)


# Dynamo runs it and keeps the result. `torch.compiler.assume_constant_result` does this, but takes seconds to import.
vars(_outline)["_dynamo_marked_constant"] = True


@functools.lru_cache(maxsize=1024)
def _find_outline(
    key: str, dropout: bool, unnamed: int, keywords: tuple[str, ...], shapes: tuple[tuple[int, ...], ...] | None
) -> _Outline:
    """The arguments' names, whether the call draws, and its type of results. Few programs need the shapes for that."""
    program = find(key)
    names = tuple(program.name_arguments(range(unnamed), dict.fromkeys(keywords))) if unnamed else keywords
    if shapes is None:
        signature = program.declared_signature(dropout)
    else:
        signature = program.find_code(program.shapes_of(names, shapes), dropout).signature
    return names, signature.random, results_type(tuple(port["name"] for port in signature.said["outputs"]))
