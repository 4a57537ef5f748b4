"""The files that a program uses and loads, as they were when it first read them."""

from __future__ import annotations

import contextlib
import hashlib
import os
import tempfile
from collections.abc import Iterator
from multiprocessing.reduction import ForkingPickler
from pathlib import Path
from typing import Any

from . import _notes
from .errors import CompileError

_ABSENT = ""  # the digest of a file that `exists` did not find


def _changed(path: Path) -> CompileError:
    return CompileError(f"{path} has changed since the program was loaded; load the program again")


class Files:
    """All of a function's libraries must be of one program. A pickle carries the files, and so needs no folder."""

    def __init__(self, digests: dict[Path, str] | None = None, carried: dict[Path, bytes] | None = None) -> None:
        self._digests = digests or {}
        self._carried = carried or {}  # came in a pickle, and stand in for whatever is at their paths
        self._kept: dict[Path, bytes] = {}  # the small ones, so that a pickle can be made when they are gone

    @property
    def are_on_disk(self) -> bool:
        return not self._carried

    @property
    def digests(self) -> dict[Path, str]:
        return dict(self._digests)

    def digest(self, path: Path) -> str:
        """Of the file as it was first seen."""
        if path in self._digests:
            return self._digests[path]
        if not path.is_file():
            return self._digests.setdefault(path, _ABSENT)
        if path.stat().st_size > _notes.LARGE_BYTES:
            return self._digests.setdefault(path, _notes.digest(path))
        contents = self._kept.setdefault(path, path.read_bytes())
        return self._digests.setdefault(path, hashlib.sha256(contents).hexdigest())

    def check_unchanged(self) -> None:
        for path, digest in list(self._digests.items()):
            if path not in self._carried and digest != (_notes.digest(path) if path.is_file() else _ABSENT):
                raise _changed(path)

    @contextlib.contextmanager
    def overlay(self) -> Iterator[str]:
        """A folder for mc's --overlay, or "" if no file needs one."""
        if not self._carried:
            yield ""
            return
        with tempfile.TemporaryDirectory() as folder:
            for path, contents in self._carried.items():
                copy = Path(folder + os.path.normpath(path))
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(contents)
            yield folder

    def __reduce__(self) -> tuple[Any, ...]:
        digests, contents = dict(self._digests), self._carried | self._kept
        for path in digests.keys() - contents.keys():
            if digests[path] == _ABSENT:
                continue
            contents[path] = path.read_bytes() if path.is_file() else b""
            if hashlib.sha256(contents[path]).hexdigest() != digests[path]:
                raise _changed(path)
        return Files, (digests, contents)

    def _reduce_for_child(self) -> tuple[Any, ...]:
        """A child process sees the same disk, so large files need not go down a pipe with every task."""
        return Files, (dict(self._digests), self._carried | self._kept)


ForkingPickler.register(Files, Files._reduce_for_child)
