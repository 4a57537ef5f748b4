#!/usr/bin/env python3
"""Readies a folder for finetune.m, from pairs of sentences that mean the same. Needs tokenizers and huggingface_hub."""

import argparse
import csv
import json
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "embeddings"))
from embed import fetch, tokenize

RANK = 8  # as finetune.m says


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, help="a CSV file with two sentences in each row, and no header")
    parser.add_argument("folder", type=Path, help="for the tokens, the checkpoint and the adapter")
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2", help="a hub name, or a folder")
    options = parser.parse_args()
    with options.pairs.open(encoding="utf-8-sig", newline="") as file:
        pairs = [row for row in csv.reader(file) if row]
    if not pairs or any(len(pair) != 2 for pair in pairs):
        sys.exit(f"{options.pairs} needs two sentences in each row")

    rows = tokenize(options.model, [sentence for pair in pairs for sentence in pair])
    ids = np.zeros((len(rows), max(map(len, rows))), np.int64)
    for padded, row in zip(ids, rows):
        padded[: len(row)] = row
    options.folder.mkdir(parents=True, exist_ok=True)
    np.save(options.folder / "pairs.npy", np.random.default_rng(0).permutation(ids.reshape(len(pairs), 2, -1)))
    config = {"peft_type": "LORA", "r": RANK, "lora_alpha": RANK, "target_modules": ["query", "value"]}
    (options.folder / "adapter_config.json").write_text(json.dumps(config | {"base_model_name_or_path": options.model}))
    print(fetch(options.model, "model.safetensors"))


if __name__ == "__main__":
    main()
