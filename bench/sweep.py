#!/usr/bin/env python3
"""Looks for cliffs: times single operations at awkward shapes beside PyTorch eager. See README.md."""

from __future__ import annotations

import argparse
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from compiled import Compiled, as_list, best_time, worst_error
from sweep_cases import CASES, WORDS, Case

ROUNDS, ROUND_S = 3, 0.05
TOLERANCE = 1e-4
SCALE = 4


def prepare(case: Case, scale: int, options: argparse.Namespace) -> tuple[list[np.ndarray], Callable[[], list[Any]]]:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "case.m")
        lines = [f"precision {options.precision}", f"n ← {scale}", *map(str.strip, case.source.splitlines())]
        program.write_text("\n".join(lines) + "\n", "utf-8")
        compiled = Compiled(options.mc, program, [f"--cpu={options.cpu}"])
    rng = np.random.default_rng(0)
    inputs = [
        rng.integers(WORDS, size=i["shape"]) if i["dtype"] == "int64" else rng.random(i["shape"], i["dtype"]) - 0.25
        for i in compiled.manifest["inputs"]
    ]
    return inputs, compiled.bind(inputs)


def race(case: Case, options: argparse.Namespace) -> float:
    """Prints the case's row, and returns PyTorch's time over M's, or 0 for a wrong answer."""
    inputs, call = prepare(case, SCALE, options)
    tensors = [torch.from_numpy(a).clone() for a in inputs]
    exact = as_list(case.peer(*(t.double() if t.is_floating_point() else t for t in tensors)))
    error = worst_error(call(), [np.asarray(e) for e in exact])
    if not error <= TOLERANCE:
        print(f"{case.name:28}WRONG by {error:.0e}")
        return 0
    rounds = [(best_time(call, ROUND_S), best_time(lambda: case.peer(*tensors), ROUND_S)) for _ in range(ROUNDS)]
    ours, theirs = map(min, zip(*rounds))
    row = f"{case.name:28}{ours * 1e3:10.3f}{theirs * 1e3:10.3f}{theirs / ours:13.2f}×"
    if options.growth:
        row += f"{best_time(prepare(case, 10 * SCALE, options)[1], ROUNDS * ROUND_S) / ours:17.1f}×"
    print(row, flush=True)
    return float(theirs / ours)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run just the cases whose names hold one of these")
    parser.add_argument("--mc", type=Path, default=Path("build/bin/mc"))
    parser.add_argument("--precision", choices=["f32", "f64"], default="f32")
    parser.add_argument("--cpu", default="native", help="as for mc")
    parser.add_argument("--growth", action="store_true", help="also time M on ten times the work")
    options = parser.parse_args()
    print(f"{'ms':28}{'M':>10}{'torch':>10}{'torch ÷ M':>14}" + (f"{'10× the work':>18}" if options.growth else ""))
    chosen = [case for case in CASES if not options.words or any(word in case.name for word in options.words)]
    ratios = [race(case, options) for case in chosen]
    if 0 in ratios:
        return 1
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}×, worst {min(ratios):.2f}×")
    return 0


if __name__ == "__main__":
    sys.exit(main())
