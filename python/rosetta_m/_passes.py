"""The two libraries of a training step, which share residuals and find only the gradients that are wanted."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from ._arrays import Array
from ._builder import Builder, Signature
from ._library import Library
from .errors import CompileError


class Passes:
    def __init__(
        self, builder: Builder, signature: Signature, plain: Library, places: Sequence[int], wanted: Sequence[bool]
    ) -> None:
        """Each argument has a place among the inputs, and is wanted if it needs a gradient."""
        self._builder, self._signature, self._places, self._inputs = builder, signature, places, len(plain.inputs)
        self._wanted = sorted(place for place, needs in zip(places, wanted) if needs and plain.inputs[place].is_real)
        self._flags = [f"--wrt={plain.inputs[place].name}" for place in self._wanted]
        self.forward = plain  # its results are followed by the residuals

    def keep_residuals(self) -> None:
        flags = [*self._flags, "--residuals"]
        try:
            outputs = self._builder.signature({}, *self._signature.flags, *flags).said["outputs"]
        except CompileError:
            return  # a program that has no backward pass may still run forwards
        if len(outputs) > len(self.forward.outputs):
            self.forward, self._flags = self._builder.library(self._signature, *flags), flags

    @functools.cached_property
    def backward(self) -> tuple[Library, list[int]]:
        """With the places of what it takes: the arguments, the real results' adjoints, and the residuals."""
        library = self._builder.library(self._signature, *self._flags, "--vjp")
        return library, [*self._places, *range(self._inputs, len(library.inputs))]

    def by_argument(self, gradients: Sequence[Array]) -> list[Array | None]:
        """The backward pass's results, with None for an argument that gets none."""
        by_place = dict(zip(self._wanted, gradients))
        return [by_place.get(place) for place in self._places]
