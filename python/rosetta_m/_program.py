"""A program's text and options, and the runs of mc that answer questions about it."""

from __future__ import annotations

import functools
import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, TypedDict

from ._files import Files
from .errors import CompileError, Error

Shapes = Mapping[str, tuple[int, ...]]


class Options(TypedDict, total=False):
    """As mc's -D, --precision, --threads and --cpu."""

    defines: Mapping[str, int | float | str | os.PathLike[str]]
    precision: Literal["f32", "f64"]
    threads: int
    cpu: str


def _is_ours(path: Path) -> bool:
    """Midnight Commander is called mc too, so this looks for the note that tools/mc/identity_note.cpp makes."""
    try:
        with path.open("rb") as program:
            start = program.read(4096)
    except OSError:
        return False
    return start.startswith(b"\x7fELF") and b"Rosetta M\0" in start and os.access(path, os.X_OK)


@functools.cache
def _companion() -> Path | None:
    """The mc that came with this package: in its wheel, its checkout or its prefix."""
    package = Path(__file__).resolve().parent
    if (package / "bin/mc").is_file():
        return package / "bin/mc"
    beside = package / ("../../build/bin/mc" if package.parent.name == "python" else "../../../../bin/mc")
    return beside.resolve() if _is_ours(beside) else None


def find_mc() -> Path:
    if wanted := os.environ.get("ROSETTA_MC"):
        found = shutil.which(wanted)
        if found is None:
            raise Error(f"cannot find the compiler `{wanted}`; set ROSETTA_MC to its path")
        return Path(found).absolute()
    if companion := _companion():
        return companion
    namesakes = [path for folder in os.get_exec_path() if os.path.isfile(path := Path(folder, "mc").absolute())]
    for path in filter(_is_ours, namesakes):
        return path
    other = f", and {namesakes[0]} is another program" if namesakes else ""
    raise Error(f"cannot find the compiler `mc`{other}; set ROSETTA_MC to its path")


def shape_flags(shapes: Shapes) -> list[str]:
    return [f"--shape={name}={','.join(map(str, shape))}" for name, shape in sorted(shapes.items()) if shape]


class Program:
    def __init__(self, text: bytes, name: str, folder: Path, options: Options) -> None:
        if unknown := sorted(options.keys() - Options.__annotations__.keys()):
            raise TypeError(f"{unknown[0]} is no option; they are {', '.join(Options.__annotations__)}")
        self.text = text
        self.name = name
        self.folder = folder
        self.files = Files()
        self.flags = [f"--{option}={value}" for option, value in sorted(options.items()) if option != "defines"]
        self.flags += [f"-D{defined}={value}" for defined, value in sorted(options.get("defines", {}).items())]

    def __setstate__(self, state: dict[str, Any]) -> None:
        """An older pickle has no files, and has the name among its flags."""
        vars(self).update({"files": Files()} | state)
        self.flags = [flag for flag in self.flags if not flag.startswith("--stdin-name=")]

    def description(self) -> dict[str, Any]:
        """For JSON. It has the files' digests, and not their contents."""
        return {
            "name": self.name,
            "folder": str(self.folder),
            "flags": self.flags,
            "files": {str(path): digest for path, digest in sorted(self.files.digests.items())},
            "text": self.text.decode(errors="surrogateescape"),
        }

    @classmethod
    def described(cls, description: Mapping[str, Any]) -> Program:
        text = description["text"].encode(errors="surrogateescape")
        program = cls(text, description["name"], Path(description["folder"]), {})
        program.flags = description["flags"]
        program.files = Files({Path(path): digest for path, digest in description["files"].items()})
        program.files.check_unchanged()
        return program

    def run_mc(self, *flags: str) -> tuple[str, str]:
        """What mc prints, and its warnings. The program's folder need not exist."""
        path = str(self.folder / self.name)
        command = [str(find_mc()), "-", f"--stdin-name={path}", *self.flags, *flags]
        with self.files.overlay() as overlay:
            command += [f"--overlay={overlay}"] if overlay else []
            done = subprocess.run(command, input=self.text, capture_output=True, check=False)
        # mc names some files by their copies in the overlay.
        printed = done.stdout.decode().replace(overlay, "")
        complaints = done.stderr.decode(errors="replace").replace(overlay, "").replace(path, self.name).rstrip()
        if done.returncode != 0:
            raise CompileError(complaints or f"{command[0]} ended with status {done.returncode}")
        return printed, complaints
