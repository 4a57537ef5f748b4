"""From whatever a caller passes to the dense arrays that a library reads."""

from __future__ import annotations

import ctypes
import functools
import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
# An Array, or a plain PyTorch tensor: making an Array of one would double the cost of a call.
Argument = Any

_LINE_BYTES = 64

_address_of = ctypes.addressof
_first_byte: Callable[[Any], ctypes.c_char] = ctypes.c_char.from_buffer


def is_tensor(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def as_argument(name: str, value: Any) -> Argument:
    """A view of the value's own memory, where it has any."""
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(value, torch.Tensor):
        is_plain = type(value) is torch.Tensor or type(value) is torch.nn.Parameter
        return value if is_plain and value.layout is torch.strided and value.is_cpu else _from_tensor(value)
    if isinstance(value, np.ndarray):
        if np.ma.is_masked(value):
            raise ValueError(f"{name} has masked elements; fill them first")
    elif hasattr(value, "__dlpack__"):
        try:
            return np.from_dlpack(value)
        except (BufferError, RuntimeError, TypeError):  # NumPy imports only some types, and only from the CPU
            if not hasattr(value, "__array__"):
                raise
    return np.asarray(value)


def address(argument: Argument, dtype: np.dtype[Any]) -> int:
    """Where the elements are, if they are dense, aligned and of this type. Otherwise 0."""
    if type(argument) is np.ndarray:
        if argument.dtype != dtype:
            return 0
        flags = argument.flags
        if flags.carray:  # the quick way, which is only for memory that may be written
            return _address_of(_first_byte(argument))
        return argument.ctypes.data if flags.c_contiguous and flags.aligned else 0
    if not _is_same_type(argument.dtype, dtype) or not argument.is_contiguous() or argument.is_neg():
        return 0
    start: int = argument.data_ptr()
    return 0 if start % dtype.itemsize else start


def fresh_address(array: Array) -> int:
    """The same for a new array, which needs no checks."""
    return _address_of(_first_byte(array))


def aligned(shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    """A new array that starts on a cache line, as NumPy's own need not."""
    length = math.prod(shape) * dtype.itemsize
    room = np.empty(length + _LINE_BYTES, np.uint8)
    start = -fresh_address(room) % _LINE_BYTES
    return room[start : start + length].view(dtype).reshape(shape)


def converted(name: str, argument: Argument, dtype: np.dtype[Any]) -> Array:
    """A dense, aligned copy. Reals are rounded to the precision; whole numbers must be exact."""
    array = argument if type(argument) is np.ndarray else _from_tensor(argument)
    if not np.can_cast(array.dtype, np.longdouble, "same_kind"):
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    with np.errstate(invalid="ignore"):
        copy = np.array(array, dtype, order="C")
    if dtype.kind == "i" and not np.can_cast(array.dtype, dtype):
        wrong = array.astype(np.longdouble) != copy
        if wrong.any():
            raise ValueError(f"{name} must hold whole numbers of 64 bits, not {array[wrong][0]}")
    return copy


@functools.cache
def _is_same_type(of_tensor: object, of_array: np.dtype[Any]) -> bool:
    return str(of_tensor) == f"torch.{of_array.name}"


def _from_tensor(tensor: Any) -> Array:
    """Not through DLPack, which drops the flag of a tensor that is negated lazily."""
    if tensor.is_floating_point() and tensor.element_size() < 4:  # NumPy lacks most of these types
        tensor = tensor.float()
    return np.asarray(tensor.detach().resolve_conj().resolve_neg().numpy())
