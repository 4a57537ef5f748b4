#!/usr/bin/env python3
"""Makes a manylinux wheel on Debian, which carries a linker, its libraries and their licences."""

from __future__ import annotations

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# Debian's packages whose code is compiled into the tools.
BUILT_IN = ["llvm-19-dev", "libcli11-dev", "nlohmann-json3-dev"]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def run_module(*words: str | Path) -> None:
    path = os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])  # for patchelf
    subprocess.run([sys.executable, "-m", *words], check=True, env=os.environ | {"PATH": path})


@contextmanager
def repacked(source: Path, destination: Path) -> Iterator[Path]:
    """The contents of the one wheel in a folder, which are then packed into another."""
    (wheel,) = source.glob("*.whl")
    run_module("wheel", "unpack", wheel, "--dest", source / "unpacked")
    (contents,) = (source / "unpacked").iterdir()
    yield contents
    destination.mkdir(parents=True, exist_ok=True)
    run_module("wheel", "pack", contents, "--dest-dir", destination)


def libraries_of(program: Path) -> dict[str, Path]:
    return {name: Path(path).resolve() for name, path in re.findall(r"(\S+) => (/\S+)", output_of("ldd", program))}


def package_of(file: Path) -> str:
    """dpkg may know a file by its path from before /lib became a link."""
    return output_of("dpkg-query", "--search", f"*{str(file).removeprefix('/usr')}").split(":")[0]


def add_licences(packages: set[str], folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for package in packages:
        text = Path("/usr/share/doc", package, "copyright").read_text("utf-8")
        (folder / f"{package}.txt").write_text(text, "utf-8")
        for common in Path("/usr/share/common-licenses").iterdir():
            if str(common) in text:
                shutil.copy(common, folder)
    shutil.copy(ROOT / "faces/page/fonts/LICENSES.txt", folder / "fonts.txt")
    versions = output_of(
        "dpkg-query", "--show", "--showformat=${Package}: ${source:Package}=${source:Version}\n", *packages
    )
    (folder / "SOURCES.txt").write_text(
        f"This wheel has code from these Debian packages. `apt-get source NAME=VERSION` gives it.\n\n{versions}",
        "utf-8",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("destination", type=Path)
    destination = parser.parse_args().destination
    with tempfile.TemporaryDirectory() as scratch:
        plain, complete, repaired = (Path(scratch, name) for name in ("plain", "complete", "repaired"))
        run_module("pip", "wheel", "--no-deps", "--wheel-dir", plain, ROOT)
        with repacked(plain, complete) as contents:
            tools = contents / "rosetta_m/bin"
            linker = Path("/usr/bin/ld.bfd").resolve()
            shutil.copy(linker, tools / "rosetta-ld")
            libraries = {name: path for tool in tools.iterdir() for name, path in libraries_of(tool).items()}
        run_module("auditwheel", "repair", *complete.glob("*.whl"), "--wheel-dir", repaired)
        with repacked(repaired, destination) as contents:
            # auditwheel renames its copies, but a library that mc writes asks for libgomp by its own name.
            shutil.copy(libraries["libgomp.so.1"], contents / "rosetta_m/bin/libgomp.so.1")
            copies = {re.sub(r"-[0-9a-f]{8}\.", ".", copy.name) for copy in (contents / "rosetta_m.libs").iterdir()}
            origins = {path.name: path for path in libraries.values()}
            carried = {package_of(file) for file in (linker, *(origins[name] for name in copies))}
            (metadata,) = contents.glob("*.dist-info")
            add_licences(carried | set(BUILT_IN), metadata / "licenses")


if __name__ == "__main__":
    main()
