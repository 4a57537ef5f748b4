#!/usr/bin/env python3
"""Checks gpt2.m against transformers, and times both. Needs torch and transformers too."""

import resource
import sys
import timeit
from collections.abc import Callable

import numpy as np
from generate import Gpt2, parse_options
from numpy.typing import NDArray

MOST_LOGIT_ERROR = 1e-3
TIMED_TOKENS = 128


class Transformers:
    def __init__(self, name: str) -> None:
        from transformers import GPT2LMHeadModel

        self.model = GPT2LMHeadModel.from_pretrained(name).float().requires_grad_(False)
        self.model.generation_config.eos_token_id = None  # gpt2.m does not stop there either

    def generate(self, prompt: list[int], new: int) -> list[int]:
        import torch

        ids = torch.tensor([prompt])
        tokens = self.model.generate(ids, attention_mask=torch.ones_like(ids), max_new_tokens=new, do_sample=False)
        return [int(token) for token in tokens[0]]

    def logits(self, tokens: list[int]) -> NDArray[np.float32]:
        import torch

        return np.asarray(self.model(torch.tensor([tokens])).logits[0])


def tokens_per_second(generate: Callable[[list[int], int], object], prompt: list[int]) -> float:
    """From the difference between a long run and a short one, which leaves out loading and compiling."""

    def best_time(new: int) -> float:
        return min(timeit.repeat(lambda: generate(prompt, new), number=1, repeat=3))

    return TIMED_TOKENS / (best_time(1 + TIMED_TOKENS) - best_time(1))


def main() -> int:
    options = parse_options(__doc__)
    model = Gpt2(options.model, options.mc)
    prompt = model.tokenizer.encode(options.prompt).ids

    # mc runs before torch is imported, since a child's peak memory counts what its parent held.
    ours = model.generate(prompt, options.new)
    peak_mb = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6
    most_mb = 1.5 * model.weights.stat().st_size / 1e6 + 300

    peer = Transformers(options.model)
    identical = ours.tokens == peer.generate(prompt, options.new)
    error = float(np.abs(ours.logits - peer.logits(ours.tokens[:-1])).max())
    print(model.tokenizer.decode(ours.tokens), end="\n\n")
    print(f"{options.new} greedy tokens: {'identical' if identical else 'DIFFERENT'}")
    print(f"largest difference in a logit: {error:.1e} (at most {MOST_LOGIT_ERROR:.0e})")
    print(f"peak memory of mc: {peak_mb:.0f} MB (at most {most_mb:.0f} MB)", flush=True)
    print(f"tokens per second, M: {tokens_per_second(model.generate, prompt):.1f}", flush=True)
    print(f"tokens per second, transformers: {tokens_per_second(peer.generate, prompt):.1f}")
    return 0 if identical and error <= MOST_LOGIT_ERROR and peak_mb <= most_mb else 1


if __name__ == "__main__":
    sys.exit(main())
