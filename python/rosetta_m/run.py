"""A program's state, from call to call."""

from __future__ import annotations

import copy
from collections.abc import Iterator, MutableMapping
from typing import TYPE_CHECKING, Any

from ._arrays import Array, aligned, as_argument, converted
from ._library import Library, Port
from ._names import spelt
from .errors import ShapeError

if TYPE_CHECKING:
    from .function import Function


class State(MutableMapping[str, Array]):
    """A view of each leaf, by its name. Assigning to one copies into it."""

    def __init__(self, ports: list[Port], arrays: list[Array]) -> None:
        self.ports = ports
        self.arrays = arrays
        self._places = {port.name: place for place, port in enumerate(ports)}

    def _place(self, name: str) -> int:
        place = self._places.get(name, self._places.get(spelt(name, self._places)))
        if place is None:
            raise KeyError(f"{name} is no leaf of the state, which has: {', '.join(self._places) or 'none'}")
        return place

    def __getitem__(self, name: str) -> Array:
        return self.arrays[self._place(name)].view()

    def __setitem__(self, name: str, value: Any) -> None:
        """The value has the leaf's shape, or is one number for all its elements."""
        place = self._place(name)
        port = self.ports[place]
        array = converted(name, as_argument(name, value), port.dtype)
        if array.shape not in ((), port.shape):
            raise ShapeError(f"the state is {_described(port)}, but the value has the shape {array.shape}")
        self._store(place, array)

    def _store(self, place: int, array: Array) -> None:
        self.arrays[place][...] = array

    def check_serves(self, ports: list[Port]) -> None:
        if self.ports != ports:
            kept, wanted = (", ".join(map(_described, each)) for each in (self.ports, ports))
            raise ShapeError(f"this run's state is {kept}, but these arguments need {wanted}")

    def __delitem__(self, name: str) -> None:
        raise TypeError("the leaves of a state are the program's, and cannot be removed")

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def __repr__(self) -> str:
        return f"<M state of ({', '.join(self)})>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle's buffers may be read-only, or the original's own."""
        return _restore, (self.ports, self.arrays)


def _restore(ports: list[Port], values: list[Array]) -> State:
    state = State(ports, [aligned(port.shape_at({}), port.dtype) for port in ports])
    state.update(zip(state, values))
    return state


class Run:
    """What `Function.start` gives. It is called as the function is, by one thread at a time."""

    def __init__(self, function: Function, state: State | None = None) -> None:
        self._function = function
        self._state = state  # made when first needed, since its sizes may follow the inputs'

    @property
    def state(self) -> State:
        return self._state_for(self._function.starter) if self._state is None else self._state

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        function = self._function
        if arguments:
            named = function.name_arguments(arguments, named)
        code, arrays = function.specialise(named)
        state = self._state_for(code.library)
        seed = function.next_seed() if code.signature.random else 0
        return code.present(code.library.call(code.places, arrays, seed, state.arrays))

    def _state_for(self, library: Library) -> State:
        if self._state is None:
            self._state = State(library.state, library.start())
        self._state.check_serves(library.state)
        return self._state

    def __copy__(self) -> Run:
        """It goes on from the same values, in a state of its own."""
        return Run(self._function, copy.copy(self._state))

    def __repr__(self) -> str:
        return f"<run of {self._function!r}>"


def _described(port: Port) -> str:
    return f"{port.name} [{', '.join(f'{axis}={size}' for axis, size in zip(port.axes, port.shape))}]"
