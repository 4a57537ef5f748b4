#!/usr/bin/env python3
"""Trains a classifier of Fashion-MNIST, by feeding step.m a batch at a time."""

import argparse
import gzip
from pathlib import Path
from typing import Any

import numpy as np
import rosetta_m as m
from numpy.typing import NDArray

BATCH = 256  # the last of an epoch is smaller, and the same library serves it


def read(folder: Path, part: str) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    images, labels = (
        np.frombuffer(gzip.decompress((folder / f"{part}-{name}-ubyte.gz").read_bytes()), np.uint8, offset=header)
        for name, header in [("images-idx3", 16), ("labels-idx1", 8)]
    )
    return images.reshape(len(labels), -1), labels


def feed(run: m.Run, images: NDArray[np.uint8], labels: NDArray[np.uint8], rate: float) -> tuple[float, float]:
    """The mean loss and the accuracy."""
    loss = right = 0.0
    for start in range(0, len(labels), BATCH):
        batch = slice(start, start + BATCH)
        result = run(X=images[batch] / np.float32(255), Labels=labels[batch], η=rate)
        loss += float(result.L) * len(labels[batch])
        right += int(result.right)
    return loss / len(labels), right / len(labels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default="/usr/share/datasets/fashion-mnist", help="where the data are")
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--checkpoint", type=Path, help="an .npz file to resume from, and to save each epoch in")
    options = parser.parse_args()
    (images, labels), test = read(options.folder, "train"), read(options.folder, "t10k")

    run = m.load(Path(__file__).with_name("step.m")).start()
    if options.checkpoint and options.checkpoint.exists():
        with np.load(options.checkpoint) as saved:
            run.state.update(saved)
    for _ in range(options.epochs):
        order = np.random.default_rng(int(run.state["S.t"])).permutation(len(labels))
        loss, _ = feed(run, images[order], labels[order], rate=0.001)
        _, accuracy = feed(run, *test, rate=0)
        print(f"step {run.state['S.t']}: loss {loss:.3f}, test accuracy {accuracy:.1%}")
        if options.checkpoint:
            leaves: dict[str, Any] = dict(run.state)
            with options.checkpoint.open("wb") as file:
                np.savez(file, **leaves)


if __name__ == "__main__":
    main()
