"""One program's libraries: one for each set of fixed sizes, and more for its training passes."""

from __future__ import annotations

import json
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from . import _cache, _notes
from ._arrays import Array
from ._library import Library, Port, read_ports
from ._program import Program, Shapes, find_mc, shape_flags


class Signature(NamedTuple):
    """What `mc --emit=signature` says."""

    inputs: list[Port]
    state: list[Port]
    optional: list[str]
    random: bool
    flags: list[str]  # those that it was asked with
    said: dict[str, Any]  # all of it, with each file's name and digest in place of its path
    warnings: str


def _compiler() -> tuple[int, int, int]:
    status = find_mc().stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


class Builder:
    def __init__(self, program: Program) -> None:
        self.program = program
        self._libraries: list[Library] = []

    def signature(self, shapes: Shapes, *more_flags: str) -> Signature:
        program = self.program
        flags = [*shape_flags(shapes), *more_flags]

        def ask() -> tuple[Any, list[Path]]:
            text, warnings = program.run_mc("--emit=signature", *flags)
            said = json.loads(text)
            return (said, warnings), [Path(file) for file in said["files"]]

        question = (_compiler(), program.text, str(program.folder), program.name, program.flags, flags)
        said, warnings = _notes.remembered(question, ask) if program.files.are_on_disk else ask()[0]
        said["files"] = [(file.name, program.files.digest(file)) for file in map(Path, said["files"])]
        inputs, state = read_ports(said["inputs"]), read_ports(said.get("state", []))
        return Signature(inputs, state, said["optional"], said["random"], flags, said, warnings)

    def library(self, signature: Signature, *more_flags: str) -> Library:
        program = self.program
        flags = [*signature.flags, *more_flags]

        def build(path: Path) -> None:
            self._compile(*flags, f"--weights-in={path.parent}", "-o", str(path))

        # What the signature says has the sizes, however they were asked for.
        options = [flag for flag in flags if not flag.startswith(("--shape=", "--assume-size="))]
        dependencies = (_compiler(), program.text, Path(program.name).name, program.flags, options, signature.said)
        library = Library(_cache.open_library(dependencies, build), signature.said.get("default_sizes", {}))
        for other in self._libraries:
            other.release()  # or every size that was ever seen would keep its working memory
        self._libraries.append(library)
        return library

    def stablehlo(self, signature: Signature, *more_flags: str) -> tuple[str, dict[int, Array]]:
        """The module's text, and the data for its inputs, by place."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "data.npz")
            text = self._compile("--emit=stablehlo", f"--data={path}", *signature.flags, *more_flags)
            if not path.exists():
                return text, {}
            with np.load(path) as data:
                return text, {int(name.removeprefix("input")): data[name] for name in data}

    def _compile(self, *flags: str) -> str:
        """What mc prints. A file that has changed is the error, whether or not mc then fails."""
        try:
            return self.program.run_mc(*flags)[0]
        finally:
            self.program.files.check_unchanged()
