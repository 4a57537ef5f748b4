#!/usr/bin/env python3
"""Checks minilm.m against transformers, with the pooling of the model's card. Needs torch and transformers too."""

import sys

import numpy as np
import torch
from embed import MOST_TOKENS, Encoder, parser_for, tokenize
from transformers import AutoModel, AutoTokenizer

MOST_ERROR = 1e-5


def main() -> int:
    options = parser_for(__doc__).parse_args()
    sentences = [*options.sentences, "", " ".join(options.sentences * MOST_TOKENS)]
    ours = Encoder(options.model).embed(tokenize(options.model, sentences))

    tokenizer = AutoTokenizer.from_pretrained(options.model)
    batch = tokenizer(sentences, padding=True, truncation=True, max_length=MOST_TOKENS, return_tensors="pt")
    states = AutoModel.from_pretrained(options.model).requires_grad_(False)(**batch).last_hidden_state
    theirs = torch.nn.functional.normalize((states * batch["attention_mask"][..., None]).sum(1)).numpy()
    error = np.abs(ours - theirs).max()
    print(f"largest difference in an embedding: {error:.1e} (at most {MOST_ERROR:.0e})")
    return 0 if error <= MOST_ERROR else 1


if __name__ == "__main__":
    sys.exit(main())
