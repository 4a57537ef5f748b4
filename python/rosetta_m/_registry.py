"""Stands a text in for a function, since a graph of PyTorch's can hold no object of ours.

The text says all that the program is, so a graph may outlive its function, or be saved and run in another process.
"""

from __future__ import annotations

import json
import uuid
import weakref
from typing import TYPE_CHECKING

from ._program import Program

if TYPE_CHECKING:
    from .function import Function

_living: weakref.WeakValueDictionary[int, Function] = weakref.WeakValueDictionary()  # by id
_found: weakref.WeakValueDictionary[str, Function] = weakref.WeakValueDictionary()
_remade: list[Function] = []  # nothing else holds them


def key_for(program: Program, knows_its_files: bool) -> str:
    """Equal programs have equal keys, so that PyTorch's caches serve from one process to the next."""
    return json.dumps(program.description() | ({} if knows_its_files else {"instance": uuid.uuid4().hex}))


def enter(function: Function) -> None:
    _living[id(function)] = function


def find(key: str) -> Function:
    """A living function comes first, since it may carry files that are not on the disk."""
    if (function := _found.get(key)) is None:
        living = (reference() for reference in _living.valuerefs())
        function = _found[key] = next((each for each in living if each and each.key == key), None) or _remake(key)
    return function


def _remake(key: str) -> Function:
    from .function import Function  # which imports this module

    function = Function(Program.described(json.loads(key)))
    _remade.append(function)
    return function
