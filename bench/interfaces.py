#!/usr/bin/env python3
"""Times the same layers through each interface, on small and large inputs. See README.md."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from compiled import Compiled, best_time, worst_error
from torch import Tensor

ROUNDS, ROUND_S, TOLERANCE = 3, 0.05, 1e-3
WORDS = 3000


class Layer(NamedTuple):
    inputs: str  # `n` is the scale
    body: str  # it assigns Y
    peer: Callable[..., Tensor]


def recurrence(x: Tensor, w: Tensor, u: Tensor) -> Tensor:
    h = x.new_zeros(x.shape[1], len(u))
    for step in x @ w / 16:
        h = torch.tanh(step + h @ u / 16)
    return h


def newton(a: Tensor) -> Tensor:
    y = 1 + a**2
    for _ in range(40):
        y = (y + (1 + a**2) / y) / 2
        if (y**2 - (1 + a**2)).abs().max() < 1e-3:
            break
    return y


LAYERS = {
    "perceptron": Layer(
        "X : [b=10×n, d=384] ⋄ W : [f=1000, d] ⋄ V : [e=384, f]",
        "Y : [b, e] ← (gelu ((X +.× W) ÷ 16)) +.× V",
        lambda x, w, v: F.linear(F.gelu(F.linear(x, w) / 16), v),
    ),
    "convolutions": Layer(
        "X : [b=n, c=40, y=20, x=20] ⋄ W : [f=56, c, ky=3, kx=3] ⋄ V : [g=40, f, ky, kx]",
        "pad Z ← 0 ⧉[y → y + ky − 1, x → x + kx − 1] Z\n"
        "Y : [b, g, y, x] ← V +.×[f,ky,kx] pad tanh ((W +.×[c,ky,kx] pad X) ÷ 16)",
        lambda x, w, v: F.conv2d(torch.tanh(F.conv2d(x, w, padding=1) / 16), v, padding=1),
    ),
    "attention": Layer(
        "Q : [h=6, t=20×n, d=48] ⋄ K : [h, s=20×n, d] ⋄ V : [h, s, d]",
        "Y : [h, t, d] ← (softmax[s] (⍳[t] ∘.≥ ⍳[s]) where ((Q +.×[d] K) ÷ √48, ¯∞)) +.×[s] V",
        lambda q, k, v: F.scaled_dot_product_attention(q[None], k[None], v[None], is_causal=True)[0],
    ),
    "recurrence": Layer(
        "X : [t=4×n, b=24, e=200] ⋄ W : [e, d=300] ⋄ U : [r=300, d]",
        "axis r ≅ d\nY : [b, d] ← 0\nfor t {\nY ← tanh (((X[t] +.× W) + (ρ[d→r] Y) +.×[r] U) ÷ 16)\n}",
        recurrence,
    ),
    "embedding": Layer(
        f"I : [t=100×n] int ⋄ E : [word={WORDS}, d=200]",
        "Y : [t, d] ← layernorm[d] E[word=I]",
        lambda i, e: F.layer_norm(F.embedding(i, e), (200,)),
    ),
    "top 8": Layer("X : [b=20×n, a=700]", "Y : [b, k] ← X[a = ⍒[a→k=8] X]", lambda x: x.topk(8).values),
    "solve": Layer(
        "A : [b=3×n, i=40, j=40] ⋄ B : [b, i]",
        "Y : [b, j] ← (A + 40 × (⍳[i] ∘.= ⍳[j])) solve[i,j] B",
        lambda a, b: torch.linalg.solve(a + 40 * torch.eye(40), b),
    ),
    "until": Layer(
        "A : [a=3000×n]",
        "Y ← 1 + A²\nfor k ≤ 40 {\nY ← (Y + (1 + A²) ÷ Y) ÷ 2\n} until (⌈/ |(Y² − (1 + A²))) < 0.001",
        newton,
    ),
}


def training_step(layer: Callable[..., Tensor], tensors: list[Tensor], adjoint: Tensor) -> Callable[[], Any]:
    leaves = [tensor.detach().requires_grad_(tensor.is_floating_point()) for tensor in tensors]
    wanted = [leaf for leaf in leaves if leaf.requires_grad]
    return lambda: torch.autograd.grad(layer(*leaves), wanted, adjoint)


def whole_run(command: list[str], folder: Path, text: str = "") -> float:
    def once() -> float:
        start = time.perf_counter()
        subprocess.run(command, cwd=folder, input=text, encoding="utf-8", check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start

    return min(once() for _ in range(ROUNDS))


def measure(layer: Layer, scale: int, mc: Path, folder: Path) -> list[float]:
    import rosetta_m as m

    start = f"precision f32\nn ← {scale}\n"
    program = folder / "layer.m"
    program.write_text(f"{start}{layer.inputs}\n{layer.body}\noutput Y\n", "utf-8")
    compiled, function = Compiled(mc, program), m.load(program)
    rng, ports = np.random.default_rng(0), compiled.manifest["inputs"]
    arrays = [
        rng.integers(WORDS, size=p["shape"]) if p["dtype"] == "int64" else rng.standard_normal(p["shape"], np.float32)
        for p in ports
    ]
    tensors = [torch.from_numpy(array).clone() for array in arrays]
    ours, exact = m.torch.function(function), layer.peer(*tensors)
    adjoint = torch.randn_like(exact)
    steps = [training_step(one, tensors, adjoint) for one in (ours, layer.peer)]
    found, expected = ([each.numpy() for each in step()] for step in steps)
    if not worst_error([function(*arrays), *found], [exact.numpy(), *expected]) <= TOLERANCE:
        sys.exit(f"{layer.body} is WRONG")
    calls = [compiled.bind(arrays), lambda: function(*arrays), lambda: ours(*tensors), lambda: layer.peer(*tensors)]
    rounds = [[best_time(call, ROUND_S) for call in (*calls, *steps)] for _ in range(ROUNDS)]

    for port, array in zip(ports, arrays):
        np.save(folder / port["name"], array)
    files = [f"--in={port['name']}={port['name']}.npy" for port in ports]
    loads = [f'{one.removesuffix(" int")} ← load "{one.split()[0]}.npy"\n' for one in layer.inputs.split(" ⋄ ")]
    session = f'{start}{"".join(loads)}{layer.body}\nsave "Y.npy" Y\n'
    return [
        *map(min, zip(*rounds)),
        whole_run([str(mc), str(program), *files, "--out=Y=Y.npy"], folder),
        whole_run([str(mc.with_name("mrepl"))], folder, session),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("layers", nargs="*", default=list(LAYERS))
    parser.add_argument("--mc", type=Path, default=Path("build/bin/mc"))
    parser.add_argument("--scales", type=int, nargs="+", default=[1, 50])
    options = parser.parse_args()
    sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "python"))
    headings = ["C", "Python", "layer", "torch", "M's step", "torch's", "mc", "mrepl"]
    print(f"{'ms':18}" + "".join(f"{heading:>10}" for heading in headings))
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"ROSETTA_MC": str(options.mc.resolve()), "ROSETTA_M_CACHE": f"{folder}/cache"}
        for name in options.layers:
            for scale in options.scales:
                times = measure(LAYERS[name], scale, options.mc.resolve(), Path(folder))
                print(f"{f'{name} ×{scale}':18}" + "".join(f"{1e3 * each:10.3f}" for each in times), flush=True)


if __name__ == "__main__":
    main()
