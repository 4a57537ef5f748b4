"""Compiles a program with `mc -o`, and calls it through its C interface."""

from __future__ import annotations

import ctypes
import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np


class Compiled:
    def __init__(self, mc: Path, program: Path, flags: Sequence[str] = ()) -> None:
        with tempfile.TemporaryDirectory() as folder:
            target = Path(folder, "work.so")
            subprocess.run([mc, program, *flags, "-o", target], check=True)
            self.library = ctypes.CDLL(str(target))
        self.library.m_work_manifest.restype = self.library.m_work_error.restype = ctypes.c_char_p
        self.manifest = json.loads(self.library.m_work_manifest())

    def bind(self, inputs: list[np.ndarray]) -> Callable[[], list[Any]]:
        """A call on these inputs, which fills the same outputs each time."""
        outputs = [np.empty(o["shape"], o["dtype"]) for o in self.manifest["outputs"]]
        arrays = inputs + outputs
        pointers = (ctypes.c_void_p * len(arrays))(*(a.ctypes.data for a in arrays))

        def call() -> list[Any]:
            if self.library.m_work_call(pointers):
                raise RuntimeError(self.library.m_work_error().decode())
            return arrays[len(inputs) :]

        return call


def best_time(call: Callable[[], object], seconds: float) -> float:
    """The quickest of the calls that fit in so many seconds, and of two at least."""
    times: list[float] = []
    total = 0.0
    while len(times) < 2 or total < seconds:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
        total += times[-1]
    return min(times)


def as_list(result: object) -> list[Any]:
    return list(result) if isinstance(result, (list, tuple)) else [result]


def worst_error(got: list[np.ndarray], exact: list[np.ndarray]) -> float:
    """As a share of each array's largest value."""
    if [a.shape for a in got] != [a.shape for a in exact]:
        return float("inf")
    return float(np.max([np.abs(g - e).max() / np.abs(e).max() for g, e in zip(got, exact)]))
