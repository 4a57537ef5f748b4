"""The user's folder of compiled libraries, and of the weights that they share.

A file is named by a digest of all that it depends on, and appears by one rename. So processes that race
each get a whole one, and no path ever stands for two different libraries, which dlopen would confuse.
A library's file ends with the name of its weights, and with a checksum, since loading a damaged library can
kill the process.
"""

from __future__ import annotations

import contextlib
import ctypes
import functools
import os
import re
import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO, NamedTuple

from . import _notes
from ._folder import folder, name_for
from ._weights import Weights, map_weights

STEM = "kernel"
MAX_BYTES = 2 << 30
_DIGEST_BYTES = 64
_CHECKSUM_BYTES = 4
_BLOCK_BYTES = 1 << 18
_OPENMP = "libgomp.so.1"
_OURS = re.compile(r"[0-9a-f]{64}\.(so|weights|json)")


class Code(NamedTuple):
    library: ctypes.CDLL
    weights: Weights | None  # unless the library holds them


def open_library(dependencies: object, build: Callable[[Path], object]) -> Code:
    """The library for these dependencies.

    If there is none yet, `build` writes it to the path that it is given, and any file of weights beside that.
    """
    path = folder() / name_for(dependencies, ".so")
    with contextlib.suppress(OSError):
        if _is_intact(path) and (not (weights := _weights_of(path)) or _has_its_digest(weights)):
            os.utime(path)
            return _open(path, weights)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch, f"{STEM}.so")
        build(draft)
        weights = next((_keep_weights(file, path.parent) for file in Path(scratch).glob("*.weights")), None)
        with draft.open("a+b") as file:
            file.write((weights.stem if weights else "").ljust(_DIGEST_BYTES).encode())
            length = file.tell()
            file.seek(0)
            file.write(_checksum(path.name, file, length))
        _make_room(path.parent, spared=weights)
        draft.replace(path)
    return _open(path, weights)


@functools.cache
def _load_openmp() -> None:
    """Every library needs libgomp. A manylinux wheel has one for a system that lacks it."""
    try:
        ctypes.CDLL(_OPENMP)
    except OSError:
        carried = Path(__file__).with_name("bin") / _OPENMP
        if not carried.exists():
            raise
        ctypes.CDLL(str(carried))


def _open(library: Path, weights: Path | None) -> Code:
    _load_openmp()
    mapped = map_weights(weights) if weights else None
    return Code(ctypes.CDLL(str(library)), mapped)


def _checksum(name: str, file: BinaryIO, length: int) -> bytes:
    """Of the file's next bytes, and of its name in the cache, so that no other library can stand in for it."""
    checksum = zlib.crc32(name.encode())
    for left in range(length, 0, -_BLOCK_BYTES):
        checksum = zlib.crc32(file.read(min(left, _BLOCK_BYTES)), checksum)
    return checksum.to_bytes(_CHECKSUM_BYTES)


def _is_intact(path: Path) -> bool:
    with path.open("rb") as file:
        return _checksum(path.name, file, path.stat().st_size - _CHECKSUM_BYTES) == file.read()


def _weights_of(library: Path) -> Path | None:
    with library.open("rb") as file:
        file.seek(-_DIGEST_BYTES - _CHECKSUM_BYTES, os.SEEK_END)
        name = file.read(_DIGEST_BYTES).decode("latin-1") + ".weights"
    return library.with_name(name) if _OURS.fullmatch(name) else None


def _has_its_digest(weights: Path) -> bool:
    return weights.is_file() and _notes.digest(weights) == weights.stem


def _keep_weights(draft: Path, cache: Path) -> Path:
    """An equal file stays, since processes that have mapped it share its pages."""
    path = cache / f"{_notes.read_digest(draft)}.weights"
    if not _has_its_digest(path):
        draft.replace(path)
        _notes.note_new_file(path)
    return path


def _make_room(cache: Path, spared: Path | None) -> None:
    """Removes the files that were opened longest ago. Processes that have them open are not disturbed.

    Weights count once, and are as recent as the latest of their libraries.
    """
    sizes: dict[Path, int] = {}
    opened: dict[Path, int] = {}
    for path in cache.iterdir():
        if not _OURS.fullmatch(path.name) or path == spared:
            continue
        with contextlib.suppress(OSError):
            status = path.stat()
            sizes[path] = status.st_size
            opened[path] = max(opened.get(path, 0), status.st_mtime_ns)
            if path.suffix == ".so" and (weights := _weights_of(path)):
                opened[weights] = max(opened.get(weights, 0), status.st_mtime_ns + 1)
    kept = 0
    for path in sorted(sizes, key=opened.__getitem__, reverse=True):
        kept += sizes[path]
        if kept > MAX_BYTES:
            path.unlink(missing_ok=True)
