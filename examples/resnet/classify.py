#!/usr/bin/env python3
"""Says what pictures show, with ResNet-18 as resnet.m computes it. Needs pillow and huggingface_hub."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import rosetta_m as m
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from PIL import Image

MOST_PICTURES = 32  # in one call, as resnet.m says


def fetch(model: str, name: str) -> Path:
    """`model` is a folder, or a name on the Hugging Face hub."""
    return Path(model, name).absolute() if Path(model).is_dir() else Path(hf_hub_download(model, name))


class ResNet:
    def __init__(self, model: str) -> None:
        self.config = json.loads(fetch(model, "config.json").read_text("utf-8"))["pretrained_cfg"]
        weights = fetch(model, "model.safetensors")
        self.function = m.load(Path(__file__).with_name("resnet.m"), defines={"weights": weights})

    def read(self, path: Path) -> NDArray[np.float32]:
        """The middle of the picture, scaled and standardised as timm does it."""
        side = self.config["input_size"][-1]
        picture = Image.open(path).convert("RGB")
        shorter = int(side / self.config["crop_pct"])
        width, height = (shorter * length // min(picture.size) for length in picture.size)
        left, top = round((width - side) / 2), round((height - side) / 2)
        picture = picture.resize((width, height), Image.Resampling.BICUBIC).crop((left, top, left + side, top + side))
        pixels = (np.asarray(picture) / 255 - self.config["mean"]) / self.config["std"]
        return np.asarray(pixels.transpose(2, 0, 1), np.float32)

    def logits(self, paths: Sequence[Path]) -> NDArray[np.float32]:
        batches = (paths[start : start + MOST_PICTURES] for start in range(0, len(paths), MOST_PICTURES))
        return np.concatenate([self.function(np.stack([self.read(path) for path in batch])) for batch in batches])


def parse_options(description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("pictures", nargs="+", type=Path)
    parser.add_argument("--model", default="timm/resnet18.a1_in1k", help="a name on the hub, or a folder")
    parser.add_argument("--labels", default="microsoft/resnet-50", help="a model whose config.json names the classes")
    return parser.parse_args()


def main() -> None:
    options = parse_options(__doc__)
    labels = json.loads(fetch(options.labels, "config.json").read_text("utf-8"))["id2label"]
    for path, logits in zip(options.pictures, ResNet(options.model).logits(options.pictures)):
        chance = 1 / np.exp(logits - logits.max()).sum()
        print(f"{path}: {labels[str(logits.argmax())]} ({chance:.0%})")


if __name__ == "__main__":
    main()
