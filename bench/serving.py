#!/usr/bin/env python3
"""Times the embeddings and chat examples on their published weights: one library against fixed sizes, and tokens."""

from __future__ import annotations

import argparse
import os
import resource
import sys
from pathlib import Path

import numpy as np
from compiled import best_time
from huggingface_hub import hf_hub_download

ROOT = Path(__file__).resolve().parent.parent
SHAPES = [
    (1, 8),
    (1, 16),
    (1, 50),
    (2, 20),
    (3, 77),
    (8, 48),
    (13, 31),
    (64, 8),
    (4, 256),
    (32, 64),
    (64, 128),
    (4, 512),
]
ROUNDS, ROUND_S = 10, 0.03


def embeddings() -> None:
    import rosetta_m as m

    program = ROOT / "examples/embeddings/minilm.m"
    weights = {"weights": hf_hub_download("sentence-transformers/all-MiniLM-L6-v2", "model.safetensors")}
    varying = m.load(program, defines=weights)
    print(f"{'batch × t':12}{'one library':>14}{'fixed':>10}{'ratio':>8}")
    for batch, t in SHAPES:
        fixed = m.load(program, defines={**weights, "batch": batch, "t": t})
        ids, mask = np.random.default_rng(0).integers(1000, 30000, (batch, t)), np.ones((batch, t), np.int64)
        if np.abs(varying(ids, mask) - fixed(ids, mask)).max() > 1e-5:
            sys.exit(f"the two differ at {batch} × {t}")
        rounds = [[best_time(lambda: f(ids, mask), ROUND_S) for f in (varying, fixed)] for _ in range(ROUNDS)]  # noqa: B023
        ours, theirs = np.min(rounds, 0)
        print(f"{f'{batch} × {t}':12}{ours * 1e3:11.2f} ms{theirs * 1e3:10.2f}{ours / theirs:8.2f}", flush=True)


def chat(gguf: Path | None) -> None:
    import rosetta_m as m

    weights = gguf or Path(hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", "model.safetensors"))
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    run = m.load(ROOT / "examples/chat/llama.m", defines={"weights": weights, "gguf": int(bool(gguf))}).start()

    def read(count: int, after: int) -> None:
        run.state["now"][...] = after
        run(np.arange(1000, 1000 + count))

    for count, after in [(128, 0), (1, 128), (1, 2000)]:
        seconds = best_time(lambda: read(count, after), ROUNDS * ROUND_S)  # noqa: B023
        print(f"{count} tokens after {after}: {seconds * 1e3:.1f} ms")
    peak = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) * 1024
    cache = run.state["K"].nbytes + run.state["V"].nbytes
    print(f"peak grew by {peak / 1e6:.0f} MB; file {weights.stat().st_size / 1e6:.0f} MB; cache {cache / 1e6:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=["embeddings", "chat"])
    parser.add_argument("--gguf", type=Path, help="SmolLM2's weights, in place of the published safetensors")
    parser.add_argument("--mc", type=Path, default=ROOT / "build/bin/mc")
    options = parser.parse_args()
    sys.path.insert(0, str(ROOT / "python"))
    os.environ["ROSETTA_MC"] = str(options.mc.resolve())
    if options.model == "chat":
        chat(options.gguf and options.gguf.resolve())
    else:
        embeddings()


if __name__ == "__main__":
    main()
