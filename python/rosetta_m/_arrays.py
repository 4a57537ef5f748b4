"""From whatever a caller passes to the dense arrays that a library reads."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def as_array(name: str, value: Any) -> Array:
    """A view of the value's own memory, where it has any."""
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(value, torch.Tensor):
        # Not through DLPack, which drops the flag of a tensor that is negated lazily.
        try:
            value = value.numpy()
        except (RuntimeError, TypeError):
            if value.requires_grad and torch.is_grad_enabled():
                raise TypeError(
                    f"{name} needs a gradient: call through rosetta_m.torch.function, or detach it"
                ) from None
            value = (value.float() if value.dtype is torch.bfloat16 else value).resolve_neg().numpy()
    elif isinstance(value, np.ndarray):
        if np.ma.is_masked(value):
            raise ValueError(f"{name} has masked elements; fill them first")
    elif hasattr(value, "__dlpack__"):
        try:
            return np.from_dlpack(value)
        except (BufferError, RuntimeError, TypeError):  # NumPy imports only some types, and only from the CPU
            if not hasattr(value, "__array__"):
                raise
    return np.asarray(value)


def converted(name: str, array: Array, dtype: np.dtype[Any]) -> Array:
    """A dense, aligned copy. Reals are rounded to the precision; whole numbers must be exact."""
    if not np.can_cast(array.dtype, np.longdouble, "same_kind"):
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    with np.errstate(invalid="ignore"):
        copy = np.array(array, dtype, order="C")
    if dtype.kind == "i" and not np.can_cast(array.dtype, dtype):
        wrong = array.astype(np.longdouble) != copy
        if wrong.any():
            raise ValueError(f"{name} must hold whole numbers of 64 bits, not {array[wrong][0]}")
    return copy
