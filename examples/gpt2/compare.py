#!/usr/bin/env python3
"""Checks gpt2.m against transformers, and times both. Needs torch and transformers too."""

import resource
import sys
import time
from collections.abc import Callable

import numpy as np
from generate import Generation, Gpt2, parse_options

Generate = Callable[[list[int], int], Generation]

MOST_LOGIT_ERROR = 1e-3
TIMED_TOKENS = 128


def transformers_generate(name: str) -> Generate:
    import torch
    from transformers import GPT2LMHeadModel

    model = GPT2LMHeadModel.from_pretrained(name, dtype=torch.float32).eval()

    def generate(prompt: list[int], new: int) -> Generation:
        tokens, logits, cache, unseen = list(prompt), [], None, prompt
        with torch.inference_mode():
            for _ in range(new):
                result = model(torch.tensor([unseen]), past_key_values=cache, use_cache=True)
                cache, unseen = result.past_key_values, [int(result.logits[0, -1].argmax())]
                tokens += unseen
                logits.append(result.logits[0].numpy())
        return Generation(tokens, np.concatenate(logits))

    return generate


def tokens_per_second(generate: Generate, prompt: list[int]) -> float:
    """From the difference between a long run and a short one, which leaves out loading and compiling."""

    def best_time(new: int) -> float:
        times = []
        for _ in range(3):
            start = time.perf_counter()
            generate(prompt, new)
            times.append(time.perf_counter() - start)
        return min(times)

    return TIMED_TOKENS / (best_time(1 + TIMED_TOKENS) - best_time(1))


def main() -> int:
    options = parse_options(__doc__)
    model = Gpt2(options.model, options.mc)
    prompt = model.tokenizer.encode(options.prompt).ids

    # mc goes first, since a child's peak memory counts what its parent held when it started.
    ours = model.generate(prompt, options.new)
    peak_mb = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6
    most_mb = 1.5 * model.weights.stat().st_size / 1e6 + 300
    peer = transformers_generate(options.model)
    theirs = peer(prompt, options.new)

    error = float(np.abs(ours.logits - theirs.logits).max())
    print(model.tokenizer.decode(ours.tokens), end="\n\n")
    print(f"{options.new} greedy tokens: {'identical' if ours.tokens == theirs.tokens else 'DIFFERENT'}")
    print(f"largest difference in a logit: {error:.1e} (at most {MOST_LOGIT_ERROR:.0e})")
    print(f"peak memory of mc: {peak_mb:.0f} MB (at most {most_mb:.0f} MB)", flush=True)
    print(f"tokens per second, M: {tokens_per_second(model.generate, prompt):.1f}", flush=True)
    print(f"tokens per second, transformers: {tokens_per_second(peer, prompt):.1f}")
    return 0 if ours.tokens == theirs.tokens and error <= MOST_LOGIT_ERROR and peak_mb <= most_mb else 1


if __name__ == "__main__":
    sys.exit(main())
