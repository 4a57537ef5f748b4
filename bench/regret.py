#!/usr/bin/env python3
"""Measures the planner's regret on random shapes: its plan's time, over that of the best one that can be forced."""

from __future__ import annotations

import argparse
import math
import os
import random
import re
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
from compiled import Compiled, best_time, worst_error

ROUND_S, TOLERANCE = 0.004, 1e-3
LEAST_WORK, MOST_WORK = 1e7, 6e8  # multiply-adds


class Family:
    """A program, the range of each of its sizes, and the axes whose product is its work."""

    def __init__(self, source: str, work: str, **ranges: tuple[int, int]) -> None:
        self.source, self.work, self.ranges = source, work.split(), ranges

    def draw(self, dice: random.Random) -> dict[str, int]:
        """Sizes are log-uniform, and half of the large ones are multiples of 16, as people's are."""
        while True:
            sizes = {axis: round(math.exp(dice.uniform(*map(math.log, ends)))) for axis, ends in self.ranges.items()}
            sizes = {axis: n // 16 * 16 if n > 32 and dice.random() < 0.5 else n for axis, n in sizes.items()}
            if LEAST_WORK <= math.prod(sizes[axis] for axis in self.work) <= MOST_WORK:
                return sizes


LAYER = "X : [b, t, d]\nW : [f, d]\n"
CONVOLUTION = "X : [b, c, y, x]\nW : [f, c, ky, kx]\nY ← W +.×[c,ky,kx] 0 ⧉[y → y + ky − 1, x → x + kx − 1] X\n"
ROWS = {"b": (1, 32), "t": (8, 512), "d": (64, 1536), "f": (64, 3072)}
IMAGES = {"b": (1, 16), "c": (16, 512), "f": (16, 512), "y": (7, 64), "x": (7, 64), "ky": (3, 3), "kx": (3, 3)}
FAMILIES = {
    "linear": Family(LAYER + "B : [f, …]\nY ← relu (B + X +.× W)", "b t d f", **ROWS),
    "mlp": Family(LAYER + "V : [d, f]\nY ← layernorm[d] (X + (gelu (X +.× W)) +.× V)", "b t d f", **ROWS),
    "linear_grad": Family(LAYER + "(dW dX) ← ∇(W X) total (relu (X +.× W))²\noutput dW, dX", "b t d f", **ROWS),
    "attention": Family(
        "Q : [h, q, d]\nK : [h, k, d]\nV : [h, k, d]\nY ← (softmax[k] ((Q +.×[d] K) ÷ 8)) +.×[k] V",
        "h q k d", h=(1, 64), q=(16, 2048), k=(16, 2048), d=(16, 128),
    ),
    "conv": Family(CONVOLUTION + "Z ← relu Y", "b c f y x ky kx", **IMAGES),
    "conv_grad": Family(CONVOLUTION + "(dW dX) ← ∇(W X) total Y²\noutput dW, dX", "b c f y x ky kx", **IMAGES),
}  # fmt: skip


def alternatives(plan: str) -> Iterator[str]:
    """Settings that each change one of the plan's choices."""
    yield from ("fuse=0", "fuse=1", "winograd=0", "winograd=1", "winograd=2")
    for loop, tile in sorted(set(re.findall(r"; (\S+) = \d+ in tiles of (\d+)", plan))):
        yield from (f"tile.{loop}={max(1, size)}" for size in (int(tile) // 3, int(tile) * 2))
    for loops in sorted(set(re.findall(r"multiply add/.*\n +over (.*/.*)", plan))):
        for loop, vectors in re.findall(r"([^ /]+) = \d+(?: in slabs of \d+)?(?: by (\d+)×)?", loops):
            yield from (
                [f"unroll.{loop}={int(vectors) + step or 3}" for step in (-1, 1)] if vectors else [f"lane={loop}"]
            )


def race(calls: list[Callable[[], object]], rounds: int) -> list[float]:
    return [min(times) for times in zip(*([best_time(call, ROUND_S) for call in calls] for _ in range(rounds)))]


def regret(mc: Path, program: Path, flags: list[str]) -> tuple[float, str]:
    """With the setting that gave the best alternative."""

    def plan_with(forced: list[str]) -> str:
        command = [str(mc), str(program), *flags, *forced, "--emit=plan", "--function"]
        return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout

    chosen = plan_with([])
    settings = [[f"--force={setting}"] for setting in dict.fromkeys(alternatives(chosen))]
    plans: dict[str, list[str]] = {chosen: []}
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for forced, plan in zip(settings, pool.map(plan_with, settings)):
            plans.setdefault(plan, forced)
        libraries = list(pool.map(lambda forced: Compiled(mc, program, flags + forced), plans.values()))
    rng = np.random.default_rng(0)
    inputs = [rng.standard_normal(port["shape"], np.float32) for port in libraries[0].manifest["inputs"]]
    calls = [library.bind(inputs) for library in libraries]
    answer = calls[0]()
    for call, forced in zip(calls, plans.values()):
        if worst_error(call(), answer) > TOLERANCE:
            raise SystemExit(f"{flags + forced} gives another answer")
    best = int(np.argmin(race([*calls], 3)))
    if best == 0:
        return 1, ""
    # The quickest of many was partly lucky, so it is timed afresh.
    own, other = race([calls[0], calls[best]], 8)
    return max(1, own / other), list(plans.values())[best][0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=list(FAMILIES))
    parser.add_argument("--shapes", type=int, default=240)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--mc", type=Path, default=Path("build/bin/mc"))
    parser.add_argument("--cpu", default="native")
    options = parser.parse_args()

    dice, regrets = random.Random(options.seed), []
    # A loaded library keeps its memory, so each shape has a process of its own.
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        program = Path(folder, "work.m")
        for number in range(options.shapes):
            name = options.families[number % len(options.families)]
            sizes = ", ".join(f"{axis} = {size}" for axis, size in FAMILIES[name].draw(dice).items())
            program.write_text(f"precision f32\naxis {sizes}\n{FAMILIES[name].source}\n", "utf-8")
            ratio, setting = pool.submit(regret, options.mc, program, [f"--cpu={options.cpu}"]).result()
            regrets.append(ratio)
            print(f"{name:12}{sizes.replace(' ', ''):48}{ratio:6.2f}  {setting}", flush=True)
    over = sum(ratio > 1.3 for ratio in regrets)
    print(f"median {statistics.median(regrets):.2f}, worst {max(regrets):.2f}; {over} of {len(regrets)} over 1.3")


if __name__ == "__main__":
    main()
