#!/usr/bin/env python3
"""Times a call from Python of a program that does next to nothing, which leaves the cost of the call itself."""

from __future__ import annotations

import sys
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "python"))
import rosetta_m as m  # noqa: E402

CALLS, ROUNDS = 50, 400


def report(what: str, call: Callable[[], object]) -> None:
    call()
    print(f"{what:44}{min(timeit.repeat(call, number=CALLS, repeat=ROUNDS)) / CALLS * 1e6:6.1f} µs")


def main() -> None:
    one = m.compile("X : [n] ⋄ Y ← X + 1")
    three = m.compile("A : [n] ⋄ B : [n] ⋄ C : [n] ⋄ Y ← A + B + C")
    several = m.compile("A : [n] ⋄ B : [n] ⋄ η : [] ⋄ Y ← A + B ⋄ Z ← η × A ⋄ output Y, Z")
    x = np.ones(4)
    report("1 array in, 1 out", lambda: one(X=x))
    report("3 arrays in, 1 out", lambda: three(A=x, B=x, C=x))
    report("2 arrays and a Python number in, 2 out", lambda: several(A=x, B=x, η=0.1))
    if "--torch" in sys.argv:
        import torch

        t, layer = torch.ones(4, dtype=torch.float64), m.torch.function(three)
        report("3 tensors in, 1 out", lambda: three(A=t, B=t, C=t))
        report("the same, as an autograd function", lambda: layer(A=t, B=t, C=t))


if __name__ == "__main__":
    main()
