#!/usr/bin/env python3
"""Looks for sizes at which MiniLM's time per operation jumps, from one batch or length to the next."""

from __future__ import annotations

import argparse
import itertools
import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from compiled import best_time
from huggingface_hub import hf_hub_download

ROOT = Path(__file__).resolve().parent.parent
LAYERS, WIDTH = 6, 384
ROUNDS, ROUND_S = 3, 0.03


def operations(batch: int, t: int) -> int:
    return 2 * LAYERS * batch * t * WIDTH * (12 * WIDTH + 2 * t)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batches", type=int, nargs="+", default=[1, 2, 3, 4, 5, 7, 12, 17, 32])
    parser.add_argument("--lengths", type=int, nargs="+", default=[8, 11, 16, 23, 33, 48, 77, 128, 200, 512])
    parser.add_argument("--mc", type=Path, default=ROOT / "build/bin/mc")
    options = parser.parse_args()
    sys.path.insert(0, str(ROOT / "python"))
    import rosetta_m as m

    weights = hf_hub_download("sentence-transformers/all-MiniLM-L6-v2", "model.safetensors")
    with tempfile.TemporaryDirectory() as cache:
        os.environ |= {"ROSETTA_MC": str(options.mc), "ROSETTA_M_CACHE": cache}
        model = m.load(ROOT / "bench/models/minilm.m", defines={"weights": weights})
        shapes = list(itertools.product(options.batches, options.lengths))
        calls = [partial(model, np.full(shape, 2000), np.ones(shape, np.int64)) for shape in shapes]
        times = np.min([[best_time(call, ROUND_S) for call in calls] for _ in range(ROUNDS)], 0)
    rates = np.reshape([operations(*shape) for shape in shapes] / times / 1e9, (len(options.batches), -1))
    print("GFLOP/s", *(f"{t:6}" for t in options.lengths))
    for batch, row in zip(options.batches, rates):
        print(f"{batch:7}", *(f"{rate:6.0f}" for rate in row))
    for axis, name in enumerate(["batches", "lengths"]):
        print(f"the greatest jump between {name}: {np.exp(np.abs(np.diff(np.log(rates), axis=axis)).max()):.2f}×")


if __name__ == "__main__":
    main()
