#!/usr/bin/env python3
"""Continues a text with GPT-2, as gpt2.m computes it. Needs numpy, tokenizers and huggingface_hub."""

import argparse
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer

HERE = Path(__file__).resolve().parent


@dataclass
class Generation:
    tokens: list[int]  # the prompt, then what follows it
    logits: NDArray[np.float32]  # for each token but the last, the scores of the next one


class Gpt2:
    def __init__(self, model: str, mc: str) -> None:
        """`model` is a folder, or a name on the Hugging Face hub."""

        def fetch(name: str) -> Path:
            return Path(model, name).absolute() if Path(model).is_dir() else Path(hf_hub_download(model, name))

        self.mc = mc
        self.weights = fetch("model.safetensors")
        self.config = json.loads(fetch("config.json").read_text("utf-8"))
        tokenizer = Tokenizer.from_file(str(fetch("tokenizer.json")))
        self.tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer  # since tokenizers 1.0

    def generate(self, prompt: list[int], new: int) -> Generation:
        if not prompt or len(prompt) + new > self.config["n_positions"]:
            sys.exit(f"give a prompt, and at most {self.config['n_positions']} tokens with the new ones")
        with tempfile.TemporaryDirectory() as folder:
            np.save(f"{folder}/prompt.npy", prompt)
            command = [self.mc, str(HERE / "gpt2.m"), "--in", f"prompt={folder}/prompt.npy"]
            command += ["-D", f"weights={self.weights}", "-D", f"head={self.config['n_head']}", "-D", f"new={new}"]
            command += ["--out", f"tokens={folder}/tokens.npy", "--out", f"logits={folder}/logits.npy"]
            if status := subprocess.run(command, check=False).returncode:
                sys.exit(status)
            return Generation(np.load(f"{folder}/tokens.npy").tolist(), np.load(f"{folder}/logits.npy"))


def parse_options(description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("prompt", nargs="?", default="The Rosetta Stone is", help="the text to continue")
    parser.add_argument("--new", type=int, default=32, help="how many tokens to generate")
    parser.add_argument("--model", default="openai-community/gpt2", help="a name on the hub, or a folder")
    parser.add_argument("--mc", default=str(HERE.parents[1] / "build/bin/mc"), help="the M compiler")
    return parser.parse_args()


def main() -> None:
    options = parse_options(__doc__)
    model = Gpt2(options.model, options.mc)
    print(model.tokenizer.decode(model.generate(model.tokenizer.encode(options.prompt).ids, options.new).tokens))


if __name__ == "__main__":
    main()
