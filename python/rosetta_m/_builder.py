"""One program's libraries: one for each set of sizes, and one more for its backward pass."""

from __future__ import annotations

import hashlib
import json
import weakref
from pathlib import Path
from typing import NamedTuple

from . import _cache
from ._library import Library, Port, read_ports
from ._program import Program, Shapes, find_mc, shape_flags
from .errors import CompileError


class Signature(NamedTuple):
    """What `mc --emit=signature` says."""

    inputs: list[Port]
    optional: list[str]
    random: bool
    files: list[Path]
    flags: list[str]  # those that it was asked with
    text: str
    warnings: str


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _release(libraries: list[Library]) -> None:
    for library in libraries:
        library.release()


class Builder:
    def __init__(self, program: Program) -> None:
        self.program = program
        self._digests: dict[Path, str] = {}  # as first seen: all the libraries must be of one program
        self._libraries: list[Library] = []
        weakref.finalize(self, _release, self._libraries).atexit = False

    def signature(self, shapes: Shapes, *more_flags: str) -> Signature:
        flags = [*shape_flags(shapes), *more_flags]
        text, warnings = self.program.run_mc("--emit=signature", *flags)
        said = json.loads(text)
        files = [self.program.folder / file for file in said["files"]]
        self._digests |= {file: _digest(file) for file in files if file not in self._digests}
        return Signature(read_ports(said["inputs"]), said["optional"], said["random"], files, flags, text, warnings)

    def library(self, signature: Signature, *, backward: bool = False) -> Library:
        flags = [*signature.flags, "--vjp"] if backward else signature.flags

        def build(path: Path) -> None:
            self.program.run_mc(*flags, "-o", str(path))
            for file in signature.files:
                if _digest(file) != self._digests[file]:
                    raise CompileError(f"{file} has changed since the program was loaded; load the program again")

        mc = find_mc().stat()
        dependencies = (
            (mc.st_ino, mc.st_size, mc.st_mtime_ns),
            (self.program.text, self.program.flags, flags),
            signature.text,
            [self._digests[file] for file in signature.files],
        )
        library = Library(_cache.open_library(dependencies, build))
        _release(self._libraries)  # or every size that was ever seen would keep its working memory
        self._libraries.append(library)
        return library
