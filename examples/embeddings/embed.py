#!/usr/bin/env python3
"""Compares sentences by their embeddings, as minilm.m computes them. Needs tokenizers and huggingface_hub."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import rosetta_m as m
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer

MOST_SENTENCES = 64  # in one call, as minilm.m says
MOST_TOKENS = 256  # of a sentence, as in sentence-transformers
SENTENCES = ["A stone with three scripts.", "The slab bears one text in Greek and Egyptian.", "I like soup."]


def fetch(model: str, name: str) -> Path:
    """`model` is a folder, or a name on the Hugging Face hub."""
    return Path(model, name).absolute() if Path(model).is_dir() else Path(hf_hub_download(model, name))


def tokenize(model: str, sentences: Sequence[str]) -> list[list[int]]:
    settings = json.loads(fetch(model, "tokenizer.json").read_text("utf-8")) | {"padding": None, "truncation": None}
    tokenizer = Tokenizer.from_str(json.dumps(settings))
    tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer  # since tokenizers 1.0
    rows = (tokenizer.encode(sentence).ids for sentence in sentences)
    return [[*row[:-1][: MOST_TOKENS - 1], row[-1]] for row in rows]  # a long one keeps its closing token


class Encoder:
    def __init__(self, model: str) -> None:
        config = json.loads(fetch(model, "config.json").read_text("utf-8"))
        defines = {"weights": fetch(model, "model.safetensors"), "head": config["num_attention_heads"]}
        self.function = m.load(Path(__file__).with_name("minilm.m"), defines=defines)

    def embed(self, rows: list[list[int]]) -> NDArray[np.float32]:
        """Each batch is only as long as its longest sentence. One library serves them all."""
        embeddings = []
        for start in range(0, len(rows), MOST_SENTENCES):
            batch = rows[start : start + MOST_SENTENCES]
            lengths = np.array([len(row) for row in batch])
            mask = np.arange(lengths.max()) < lengths[:, None]
            ids = np.zeros(mask.shape, np.int64)
            ids[mask] = np.concatenate(batch)
            embeddings.append(self.function(ids=ids, mask=mask))
        return np.concatenate(embeddings)


def parser_for(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("sentences", nargs="*", default=SENTENCES, help="each is compared with the first")
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2", help="a hub name, or a folder")
    return parser


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--tokens", action="store_true", help="only print each sentence's tokens, for similar.c")
    options = parser.parse_args()
    rows = tokenize(options.model, options.sentences)
    if options.tokens:
        for row in rows:
            print(len(row), *row)
        return
    embeddings = Encoder(options.model).embed(rows)
    for similarity, sentence in zip(embeddings @ embeddings[0], options.sentences):
        print(f"{similarity:6.3f}  {sentence}")


if __name__ == "__main__":
    main()
