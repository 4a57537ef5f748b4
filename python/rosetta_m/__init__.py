"""Calls programs in M, an array notation for machine learning with named axes, from Python.

>>> import rosetta_m as m
>>> product = m.compile("A : [i, k] ⋄ B : [k, j] ⋄ C ← A +.× B")
>>> product(A=[[1, 2]], B=[[3], [4]])
array([[11.]])
"""

from __future__ import annotations

import importlib
import os
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Unpack

from ._program import Options, Program
from .errors import CompileError, CompileWarning, Error, RunError, ShapeError
from .function import Function
from .results import Results
from .run import Run

if TYPE_CHECKING:
    from . import jax as jax
    from . import torch as torch

__all__ = [
    "CompileError",
    "CompileWarning",
    "Error",
    "Function",
    "Results",
    "Run",
    "RunError",
    "ShapeError",
    "compile",
    "load",
]


def compile(source: str, **options: Unpack[Options]) -> Function:
    """Checks a program, whose paths are relative to the present folder. Code is made when sizes are known."""
    return Function(Program(source.encode(), "<source>", Path.cwd(), options))


def load(path: str | os.PathLike[str], **options: Unpack[Options]) -> Function:
    """The same for a file, whose paths are relative to it."""
    file = Path(path).absolute()
    return Function(Program(file.read_bytes(), str(file), Path(file.anchor), options))


def __getattr__(name: str) -> ModuleType:
    """Imports PyTorch or JAX only for those who ask for `rosetta_m.torch` or `rosetta_m.jax`."""
    if name not in ("jax", "torch"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return importlib.import_module(f".{name}", __name__)
