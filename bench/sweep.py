#!/usr/bin/env python3
"""Looks for cliffs: times single operations at awkward shapes beside PyTorch eager. See README.md."""

from __future__ import annotations

import argparse
import statistics
import sys
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from compiled import Compiled, as_list, best_time, worst_error
from sweep_cases import CASES, WORDS, Case
from sweep_layers import LAYERS
from sweep_routines import ROUTINES

ROUNDS, ROUND_S = 3, 0.05
TOLERANCE = 1e-4
SCALE = 4
FILLER_BYTES = 256 << 20  # more than any cache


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


def race(case: Case, options: argparse.Namespace) -> tuple[float, float]:
    """M's time and PyTorch's. Ends the run if M's answer is wrong."""
    inputs, call = prepare(case, SCALE, options)
    tensors = [torch.from_numpy(a).clone() for a in inputs]
    exact = as_list(case.peer(*(t.double() if t.is_floating_point() else t for t in tensors)))
    error = worst_error(call(), [np.asarray(e) for e in exact])
    if not error <= TOLERANCE:
        sys.exit(f"{case.name} is WRONG by {error:.0e}")
    rounds = [(best_time(call, ROUND_S), best_time(lambda: case.peer(*tensors), ROUND_S)) for _ in range(ROUNDS)]
    ours, theirs = zip(*rounds)
    return min(ours), min(theirs)


def cold_time(call: Callable[[], object], filler: torch.Tensor) -> float:
    """The best time of a call whose arrays have just been pushed out of the caches."""
    return min(timeit.repeat(call, setup=filler.sum, number=1, repeat=ROUNDS + 1))


def growth(case: Case, options: argparse.Namespace) -> float:
    """How much longer M takes over ten times the work. Both start cold, or only the smaller would be in cache."""
    filler = torch.ones(FILLER_BYTES // 4)
    small, large = (cold_time(prepare(case, scale, options)[1], filler) for scale in (SCALE, 10 * SCALE))
    return large / small


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run just the cases whose names hold one of these")
    parser.add_argument("--mc", type=Path, default=Path("build/bin/mc"))
    parser.add_argument("--precision", choices=["f32", "f64"], default="f32")
    parser.add_argument("--cpu", default="native", help="as for mc")
    parser.add_argument("--layers", action="store_true", help="whole layers, in place of single operations")
    parser.add_argument("--routines", action="store_true", help="sorting, groups and linear algebra, likewise")
    parser.add_argument("--growth", action="store_true", help="also time ten times the work")
    options = parser.parse_args()
    last = f"{'10× the work':>18}" if options.growth else ""
    print(f"{'ms':32}{'M':>10}{'torch':>10}{'torch ÷ M':>14}{last}")
    ratios = []
    for case in LAYERS if options.layers else ROUTINES if options.routines else CASES:
        if options.words and not any(word in case.name for word in options.words):
            continue
        ours, theirs = race(case, options)
        ratios.append(theirs / ours)
        if options.growth:
            last = f"{growth(case, options):17.1f}×"
        print(f"{case.name:32}{ours * 1e3:10.3f}{theirs * 1e3:10.3f}{ratios[-1]:13.2f}×{last}", flush=True)
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}×, worst {min(ratios):.2f}×")


if __name__ == "__main__":
    main()
