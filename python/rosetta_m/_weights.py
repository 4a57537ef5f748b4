"""A file of weights, and the arrays that are made from it once: one copy for all the libraries of a process."""

from __future__ import annotations

import ctypes
import mmap
import os
import threading
import weakref
from collections.abc import Callable
from pathlib import Path

import numpy as np

Room = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_uint64, ctypes.c_int64)


def _address(memory: mmap.mmap) -> int:
    return np.frombuffer(memory, np.uint8).ctypes.data


class Weights:
    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            self._file = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
        self._prepared: dict[tuple[int, int], mmap.mmap] = {}

    def lend(self, share: Callable[..., None]) -> None:
        """`share` is a library's function of that name. The library must keep this object alive."""
        share(_address(self._file), True, Room(self._room))

    def _room(self, key: int, size: int) -> int | None:
        try:
            fresh = mmap.mmap(-1, size, mmap.MAP_PRIVATE)
        except OSError:
            return None  # the library has room of its own
        return _address(self._prepared.setdefault((key, size), fresh))


# Two functions may have one library loaded, which can point to only one copy.
_mapped: weakref.WeakValueDictionary[str, Weights] = weakref.WeakValueDictionary()
_lock = threading.Lock()
os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


def map_weights(path: Path) -> Weights:
    """The file's name is a digest of its contents, so it also stands for the same bytes in another folder."""
    fresh = Weights(path)
    with _lock:
        return _mapped.setdefault(path.name, fresh)
