#!/usr/bin/env python3
"""Checks that a conversation's greedy tokens are those of transformers. Needs torch and transformers too."""

import sys

from chat import Chat, parser_for
from transformers import AutoModelForCausalLM, AutoTokenizer

MESSAGES = ["What is the capital of Egypt?", "Name a river there.", "Write a short poem about it."]


def main() -> int:
    options = parser_for(__doc__).parse_args()
    chat = Chat(options.model)
    tokenizer = AutoTokenizer.from_pretrained(options.model)
    peer = AutoModelForCausalLM.from_pretrained(options.model).float()
    turns = []
    for message in options.messages or MESSAGES:
        ours = list(chat.reply(message, options.most))
        turns.append({"role": "user", "content": message})
        prompt = tokenizer.apply_chat_template(turns, add_generation_prompt=True, return_tensors="pt", return_dict=True)
        tokens = peer.generate(**prompt, max_new_tokens=options.most, do_sample=False)
        theirs = [token for token in tokens[0, prompt["input_ids"].shape[1] :].tolist() if token != chat.end]
        turns.append({"role": "assistant", "content": tokenizer.decode(theirs)})
        print(
            f"{len(theirs)} greedy tokens, {'identical' if ours == theirs else 'DIFFERENT'}: {tokenizer.decode(ours)}"
        )
        if ours != theirs:
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
