#!/usr/bin/env python3
"""Measures an epoch of the Fashion-MNIST example and the load of a CSV file, at one and at ten times their size."""

from __future__ import annotations

import argparse
import gzip
import os
import random
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FASHION = Path("/usr/share/datasets/fashion-mnist")
ROWS, COLUMNS = 100_000, 20


def repeat_fashion(folder: Path, times: int) -> list[str]:
    """Writes the training and test sets that many times over. Gives mc's arguments."""
    for source in FASHION.glob("*-ubyte.gz"):
        data = gzip.decompress(source.read_bytes())
        start, count = 4 + 4 * data[3], int.from_bytes(data[4:8])
        header = data[:4] + (count * times).to_bytes(4) + data[8:start]
        member = gzip.compress(data[start:], compresslevel=1)  # gzip files may be joined end to end
        with (folder / source.name).open("wb") as file:
            file.writelines([gzip.compress(header), *[member] * times])
    return [str(ROOT / "examples/fashion-mnist.m"), "-Depoch=1", f"-Dfolder={folder}"]


def repeat_table(folder: Path, times: int) -> list[str]:
    draw = random.Random(0)
    rows = "".join(",".join(f"{draw.gauss():.6f}" for _ in range(COLUMNS)) + "\n" for _ in range(ROWS // 100))
    with (folder / "table.csv").open("w") as file:
        file.writelines([",".join(f"c{column}" for column in range(COLUMNS)) + "\n", *[rows] * (100 * times)])
    (folder / "table.m").write_text('X : [row, column] ← load "table.csv"\nM ← mean[row, column] X\n', "utf-8")
    return [str(folder / "table.m")]


def measure(command: list[str]) -> tuple[float, float]:
    """CPU seconds and peak MiB. GNU time starts the command, since a child of Python inherits Python's peak."""
    one_thread = os.environ | {"OMP_NUM_THREADS": "1"}  # idle threads would spin, and add to the CPU time
    run = subprocess.run(["time", "-f", "%U %S %M", *command], env=one_thread, capture_output=True, check=True)
    user, system, kibibytes = map(float, run.stderr.split()[-3:])
    return user + system, kibibytes / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mc", default=str(ROOT / "build/bin/mc"))
    mc = parser.parse_args().mc
    for name, prepare in [(f"CSV of {ROWS:,} × {COLUMNS}", repeat_table), ("Fashion-MNIST", repeat_fashion)]:
        for times in [1, 10]:
            with tempfile.TemporaryDirectory() as folder:
                seconds, mebibytes = measure([mc, *prepare(Path(folder), times)])
            print(f"{name:24}× {times:<4}{seconds:8.2f} s of CPU{mebibytes:8.0f} MiB", flush=True)


if __name__ == "__main__":
    main()
