"""Calls a library that mc wrote. This is the path whose microseconds count."""

from __future__ import annotations

import ctypes
import json
import struct
import weakref
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ._arrays import Argument, Array, address, aligned, converted, fresh_address
from ._cache import STEM, Code
from ._weights import Room
from .errors import RunError, ShapeError

# It keeps the GIL, as dlopen does, so that no other thread forks in the midst of it.
_dlclose = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p)(("dlclose", ctypes.PyDLL(None)))

_SIZE_BYTES = ctypes.sizeof(ctypes.c_int64)


class Port(NamedTuple):
    name: str
    axes: tuple[str, ...]
    shape: tuple[int | None, ...]  # None along an axis that varies
    dtype: np.dtype[Any]

    @property
    def is_real(self) -> bool:
        return self.dtype.kind == "f"

    def shape_at(self, sizes: Mapping[str, int]) -> tuple[int, ...]:
        return tuple([size or sizes[axis] for axis, size in zip(self.axes, self.shape)])


def read_ports(listed: list[dict[str, Any]]) -> list[Port]:
    return [Port(port["name"], tuple(port["axes"]), tuple(port["shape"]), np.dtype(port["dtype"])) for port in listed]


class Library:
    def __init__(self, code: Code, default_sizes: Mapping[str, Mapping[str, int]]) -> None:
        """`default_sizes` has, for some inputs, the sizes of varying axes that their defaults were written for."""
        library, self._weights = code
        # ctypes never closes a library. At exit, a daemon thread may still be in a call.
        weakref.finalize(self, _dlclose, library._handle).atexit = False

        def export(name: str, result: type[Any] | None, *arguments: type[Any]) -> Any:
            return ctypes.CFUNCTYPE(result, *arguments)((f"m_{STEM}_{name}", library))  # such calls release the GIL

        self._call = export("call_seeded", ctypes.c_int, ctypes.c_char_p, ctypes.c_uint64)
        self._start = export("start_call", ctypes.c_int, ctypes.c_char_p)
        self._check_sizes = export("sizes", ctypes.c_int, ctypes.c_char_p)
        self._error = export("error", ctypes.c_char_p)
        self.release = export("release", None)
        if self._weights:
            self._weights.lend(export("share", None, ctypes.c_void_p, ctypes.c_int, Room))
        manifest = json.loads(export("manifest", ctypes.c_char_p)())
        self.inputs = read_ports(manifest["inputs"])
        self.state = read_ports(manifest.get("state", []))
        self.outputs = read_ports(manifest["outputs"])
        sizes = manifest.get("sizes", [])
        self._axes = [size["axis"] for size in sizes]
        self._callers = sum(size["from"] == "caller" for size in sizes)
        self._numbers = ctypes.c_int64 * len(sizes)
        self._no_arrays = [0] * (len(self.state) + len(self.outputs))
        self._default_sizes = default_sizes
        self._varying = [
            [(at, axis) for at, axis in enumerate(port.axes) if port.shape[at] is None] for port in self.inputs
        ]
        self._is_plain = not sizes and not self.state
        self._dtypes = [port.dtype for port in self.inputs]
        self._results = [] if sizes else [(port.shape_at({}), port.dtype) for port in self.outputs]
        self._pack = struct.Struct(f"{len(sizes) + len(self.inputs) + len(self._no_arrays)}P").pack

    def start(self) -> list[Array]:
        """A new state, with its first values."""
        state = [aligned(port.shape_at({}), port.dtype) for port in self.state]
        if self._start(struct.pack(f"{len(state)}P", *map(fresh_address, state))):
            raise RunError(self._message())
        return state

    def call(
        self, places: Sequence[int], arguments: Sequence[Argument], seed: int, state: Sequence[Array] | None = None
    ) -> list[Array]:
        """Each argument is for the input at its place, and must have that input's fixed sizes. The rest take defaults.

        The state is changed in place. With none, the call starts afresh.
        """
        dtypes = self._dtypes
        addresses = [0] * len(dtypes)
        copies = []  # kept until the call is over
        for place, argument in zip(places, arguments):
            if not (start := address(argument, dtypes[place])) or (state and _lies_in(start, state)):
                copies.append(converted(self.inputs[place].name, argument, dtypes[place]))
                start = fresh_address(copies[-1])
            addresses[place] = start
        if not self._is_plain:
            return self._call_in_full(self._sizes_of(places, arguments), addresses, state, seed)
        results = []
        for shape, dtype in self._results:
            array = np.empty(shape, dtype)
            results.append(array)
            addresses.append(fresh_address(array))
        if self._call(self._pack(*addresses), seed):
            raise RunError(self._message())
        return results

    def _sizes_of(self, places: Sequence[int], arguments: Sequence[Argument]) -> dict[str, int]:
        """Those that the arguments give, or else the defaults of the inputs that are left out."""
        sizes: dict[str, int] = {}
        for place, argument in zip(places, arguments):
            for at, axis in self._varying[place]:
                size = argument.shape[at]
                if sizes.setdefault(axis, size) != size:
                    raise wrong_size(axis, sizes[axis], self.inputs[place].name, size)
        if len(sizes) < self._callers:
            for place, port in enumerate(self.inputs):
                if place not in places:
                    sizes = {**self._default_sizes.get(port.name, {}), **sizes}
        return sizes

    def _call_in_full(
        self, sizes: dict[str, int], inputs: list[int], state: Sequence[Array] | None, seed: int
    ) -> list[Array]:
        """With sizes and state. The library works out the sizes that are not given."""
        numbers = self._numbers(*[sizes.get(axis, 0) for axis in self._axes])
        first = ctypes.addressof(numbers)
        pointers = range(first, first + len(numbers) * _SIZE_BYTES, _SIZE_BYTES)
        before, after = (*pointers[: self._callers], *inputs), pointers[self._callers :]
        if self._check_sizes(self._pack(*before, *self._no_arrays, *after)):
            raise ShapeError(self._message())
        room = dict(zip(self._axes, numbers[:]))
        results = [np.empty(port.shape_at(room), port.dtype) for port in self.outputs]
        written = [*(self.start() if state is None else state), *results]
        if self._call(self._pack(*before, *map(fresh_address, written), *after), seed):
            raise RunError(self._message())
        if after and (found := dict(zip(self._axes, numbers[:]))) != room:
            for array, port in zip(results, self.outputs):
                array.resize(port.shape_at(found), refcheck=False)  # its elements are dense at the start of the room
        return results

    def _message(self) -> str:
        return str(self._error().decode(errors="replace").rstrip())


def wrong_size(axis: str, size: int, name: str, given: int) -> ShapeError:
    return ShapeError(f"axis {axis} has size {size}, but the argument {name} has {given} along it")


def _lies_in(start: int, arrays: Sequence[Array]) -> bool:
    """A library refuses an input that its state overlaps."""
    return any(0 <= start - fresh_address(array) < array.nbytes for array in arrays)
