#!/usr/bin/env python3
"""Checks resnet.m, and the way that classify.py reads pictures, against timm. Needs torch and timm too."""

import sys

import numpy as np
import timm
import torch
from classify import ResNet, parse_options
from PIL import Image

MOST_ERROR = 1e-3


def main() -> int:
    options = parse_options(__doc__)
    ours = ResNet(options.model).logits(options.pictures)
    peer = timm.create_model(f"hf-hub:{options.model}", pretrained=True).eval().requires_grad_(False)
    read = timm.data.create_transform(**timm.data.resolve_data_config(model=peer))
    theirs = peer(torch.stack([read(Image.open(path).convert("RGB")) for path in options.pictures])).numpy()
    error = np.abs(ours - theirs).max()
    print(f"largest difference in a logit: {error:.1e} (at most {MOST_ERROR:.0e})")
    return 0 if error <= MOST_ERROR else 1


if __name__ == "__main__":
    sys.exit(main())
