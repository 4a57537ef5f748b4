#!/usr/bin/env python3
"""Talks with SmolLM2, as llama.m computes it. Needs tokenizers and huggingface_hub."""

import argparse
import json
import random
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import rosetta_m as m
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

MOST_TOKENS = 512  # in one call, as llama.m says
SYSTEM = "You are a helpful AI assistant named SmolLM, trained by Hugging Face"


def fetch(model: str, name: str) -> Path:
    """`model` is a folder, or a name on the Hugging Face hub."""
    return Path(model, name).absolute() if Path(model).is_dir() else Path(hf_hub_download(model, name))


class Chat:
    def __init__(self, model: str, gguf: str | None = None, context: int = 2048, top_k: int = 40) -> None:
        config = json.loads(fetch(model, "config.json").read_text("utf-8"))
        if not config["tie_word_embeddings"] or config.get("rope_scaling") or config["rms_norm_eps"] != 1e-5:
            sys.exit("llama.m is for models like SmolLM2: tied embeddings, no rope_scaling, and rms_norm_eps of 1e-5")
        defines = {
            "weights": fetch(str(Path(gguf).parent), Path(gguf).name) if gguf else fetch(model, "model.safetensors"),
            "gguf": int(gguf is not None),
            "kv": config["num_key_value_heads"],
            "group": config["num_attention_heads"] // config["num_key_value_heads"],
            "base": config["rope_theta"],
            "t": context,
        }
        self.run = m.load(Path(__file__).with_name("llama.m"), defines=defines).start()
        tokenizer = Tokenizer.from_file(str(fetch(model, "tokenizer.json")))
        self.tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer  # since tokenizers 1.0
        self.end = config["eos_token_id"]
        self.unread = self.encode(f"<|im_start|>system\n{SYSTEM}")  # what the cache lacks of the last turn
        self.sample = m.load(Path(__file__).with_name("sample.m"), defines={"k": min(top_k, config["vocab_size"])})
        self.sample.seed(random.getrandbits(63))

    def encode(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False).ids)

    def reply(self, message: str, most: int, temperature: float = 0, top_p: float = 1) -> Iterator[int]:
        """The answer's tokens, as they come. The cache holds the earlier turns, so they are not read again."""
        self.unread += self.encode(f"<|im_end|>\n<|im_start|>user\n{message}<|im_end|>\n<|im_start|>assistant\n")
        for _ in range(most):
            while self.unread:
                scores = self.run(self.unread[:MOST_TOKENS])
                del self.unread[:MOST_TOKENS]
            token = int(self.sample(scores, temperature, top_p) if temperature else scores.argmax())
            if token == self.end:
                return
            self.unread.append(token)
            yield token

    def pieces(self, tokens: Iterable[int]) -> Iterator[str]:
        """Their text. A character may take several tokens, and then waits for its last."""
        waiting: list[int] = []
        for token in tokens:
            waiting.append(token)
            if not (text := self.tokenizer.decode(waiting)).endswith("\N{REPLACEMENT CHARACTER}"):
                waiting.clear()
                yield text
        yield self.tokenizer.decode(waiting)


def parser_for(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("messages", nargs="*", help="what to say, turn by turn")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="a hub name, or a folder")
    parser.add_argument("--most", type=int, default=256, help="the most tokens in an answer")
    return parser


def typed() -> Iterator[str]:
    try:
        while True:
            yield input("> " if sys.stdin.isatty() else "")
    except EOFError:
        return


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--gguf", help="the model's weights in GGUF: a file, or OWNER/NAME/FILE on the hub")
    parser.add_argument("--context", type=int, default=2048, help="the most tokens in the conversation")
    parser.add_argument("--temperature", type=float, default=0, help="0 always takes the likeliest token")
    parser.add_argument("--top-k", type=int, default=40, help="with a temperature, draw from so many tokens at most")
    parser.add_argument("--top-p", type=float, default=0.95, help="and from the fewest that make up this share")
    options = parser.parse_args()
    try:
        chat = Chat(options.model, options.gguf, options.context, options.top_k)
        for message in options.messages or typed():
            for piece in chat.pieces(chat.reply(message, options.most, options.temperature, options.top_p)):
                print(piece, end="", flush=True)
            print()
    except m.Error as error:
        sys.exit(f"\n{error}")


if __name__ == "__main__":
    main()
