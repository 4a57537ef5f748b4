"""Calls a library that mc wrote. This is the path whose microseconds count."""

from __future__ import annotations

import ctypes
import json
import struct
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ._arrays import Array, converted
from ._cache import STEM
from .errors import RunError

_empty = np.empty
_address_of = ctypes.addressof
_first_byte: Callable[[Any], ctypes.c_char] = ctypes.c_char.from_buffer


class Port(NamedTuple):
    name: str
    axes: tuple[str, ...]
    shape: tuple[int, ...]
    dtype: np.dtype[Any]

    @property
    def is_real(self) -> bool:
        return self.dtype.kind == "f"


def read_ports(listed: list[dict[str, Any]]) -> list[Port]:
    return [Port(port["name"], tuple(port["axes"]), tuple(port["shape"]), np.dtype(port["dtype"])) for port in listed]


class Library:
    def __init__(self, code: ctypes.CDLL) -> None:
        def export(name: str, result: type[Any] | None, *arguments: type[Any]) -> Any:
            return ctypes.CFUNCTYPE(result, *arguments)((f"m_{STEM}_{name}", code))  # such calls release the GIL

        self._call = export("call_seeded", ctypes.c_int, ctypes.c_char_p, ctypes.c_uint64)
        self._error = export("error", ctypes.c_char_p)
        self.release = export("release", None)
        manifest = json.loads(export("manifest", ctypes.c_char_p)())
        self.inputs = read_ports(manifest["inputs"])
        self.outputs = read_ports(manifest["outputs"])
        self._dtypes = [port.dtype for port in self.inputs]
        self._results = [(port.shape, port.dtype) for port in self.outputs]
        self._pack = struct.Struct(f"{len(self.inputs) + len(self.outputs)}P").pack

    def call(self, places: Sequence[int], arrays: Sequence[Array], seed: int) -> list[Array]:
        """Each array is for the input at its place, and must have that input's shape. The rest take defaults."""
        dtypes = self._dtypes
        addresses = [0] * len(dtypes)
        copies = []  # kept until the call is over
        for place, array in zip(places, arrays):
            flags = array.flags
            if array.dtype == dtypes[place] and flags.c_contiguous and flags.aligned:
                # The first way is four times as quick, but only for memory that may be written.
                addresses[place] = _address_of(_first_byte(array)) if flags.writeable else array.ctypes.data
            else:
                copies.append(converted(self.inputs[place].name, array, dtypes[place]))
                addresses[place] = _address_of(_first_byte(copies[-1]))
        results = []
        for shape, dtype in self._results:
            array = _empty(shape, dtype)
            results.append(array)
            addresses.append(_address_of(_first_byte(array)))
        if self._call(self._pack(*addresses), seed):
            raise RunError(self._error().decode(errors="replace").rstrip())
        return results
