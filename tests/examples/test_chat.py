"""examples/chat against a Llama in NumPy, which keeps no cache."""

import struct
import unittest

import numpy as np
from numpy.testing import assert_allclose
from safetensors.numpy import save_file
from script_case import ScriptCase, softmax, special_tokens

LAYERS, HEADS, KV, HEAD, INNER, BASE = 2, 4, 2, 16, 96, 500
WIDTH = HEADS * HEAD
STEP = 1 / 16  # every matrix's element is one of 16 multiples of it, so each format holds them exactly
# Byte-level tokens: a byte that is no visible character of Latin-1 is spelt as one from U+0100 on.
VISIBLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
HIDDEN = [byte for byte in range(256) if byte not in VISIBLE]
VOCABULARY = {chr(byte if byte in VISIBLE else 256 + HIDDEN.index(byte)): byte for byte in range(256)}
VOCABULARY |= {"<|im_start|>": 256, "<|im_end|>": 257}
PARTS = {
    "input_layernorm": ("attn_norm", (WIDTH,)),
    "self_attn.q_proj": ("attn_q", (WIDTH, WIDTH)),
    "self_attn.k_proj": ("attn_k", (KV * HEAD, WIDTH)),
    "self_attn.v_proj": ("attn_v", (KV * HEAD, WIDTH)),
    "self_attn.o_proj": ("attn_output", (WIDTH, WIDTH)),
    "post_attention_layernorm": ("ffn_norm", (WIDTH,)),
    "mlp.gate_proj": ("ffn_gate", (INNER, WIDTH)),
    "mlp.up_proj": ("ffn_up", (INNER, WIDTH)),
    "mlp.down_proj": ("ffn_down", (WIDTH, INNER)),
}
TENSORS = {"embed_tokens": ("token_embd", (len(VOCABULARY), WIDTH)), "norm": ("output_norm", (WIDTH,))} | {
    f"layers.{layer}.{name}": (f"blk.{layer}.{other}", shape)
    for layer in range(LAYERS)
    for name, (other, shape) in PARTS.items()
}


def rms(x, gain):
    return gain * x / np.sqrt((x**2).mean(-1, keepdims=True) + 1e-5)


def rope(x):
    angles = np.outer(np.arange(x.shape[1]), BASE ** -(np.arange(0, HEAD, 2) / HEAD))
    a, b = np.split(x, 2, -1)
    return np.concatenate([a * np.cos(angles) - b * np.sin(angles), b * np.cos(angles) + a * np.sin(angles)], -1)


def next_scores(weights, tokens):
    x = weights["embed_tokens"][tokens]
    for layer in range(LAYERS):
        g1, wq, wk, wv, wo, g2, gate, up, down = (weights[f"layers.{layer}.{name}"] for name in PARTS)
        q, k, v = ((rms(x, g1) @ w.T).reshape(len(x), -1, HEAD).swapaxes(0, 1) for w in (wq, wk, wv))
        k, v = (np.repeat(heads, HEADS // KV, 0) for heads in (rope(k), v))
        scores = np.where(np.tri(len(x)), rope(q) @ k.swapaxes(1, 2) / np.sqrt(HEAD), -np.inf)
        x = x + (softmax(scores) @ v).swapaxes(0, 1).reshape(x.shape) @ wo.T
        h = rms(x, g2) @ gate.T
        x = x + (h / (1 + np.exp(-h)) * (rms(x, g2) @ up.T)) @ down.T
    return weights["embed_tokens"] @ rms(x[-1], weights["norm"])


def turn(role, tokens):
    return [256, *f"{role}\n".encode(), *tokens, 257, *b"\n"]


def quantised(array, kind):
    """GGML's number for the type, and the bytes."""
    if array.ndim == 1:
        return 0, array.astype("<f4").tobytes()
    steps = (array / STEP).astype(np.int8).reshape(-1, 32)
    blocks = steps if kind == "Q8_0" else (steps[:, :16] + 8) | (steps[:, 16:] + 8) << 4
    return 8 if kind == "Q8_0" else 2, b"".join(np.float16(STEP).tobytes() + block.tobytes() for block in blocks)


def gguf(weights, kind):
    header, data = struct.pack("<4sIQQ", b"GGUF", 3, len(weights), 0), b""
    for name, array in weights.items():
        if name.endswith(("q_proj", "k_proj")):  # llama.cpp puts the rows that turn together side by side
            array = array.reshape(-1, 2, HEAD // 2, WIDTH).swapaxes(1, 2).reshape(array.shape)
        key = f"{TENSORS[name][0]}.weight".encode()
        number, elements = quantised(array, kind)
        layout = f"<Q{len(key)}sI{array.ndim}QIQ"
        header += struct.pack(layout, len(key), key, array.ndim, *array.shape[::-1], number, len(data))
        data += elements + bytes(-len(elements) % 32)
    return header + bytes(-len(header) % 32) + data


class Chat(ScriptCase):
    def setUp(self):
        super().setUp()
        self.example = self.module("chat/chat.py")
        self.weights = {name: self.made_up(shape) for name, (_, shape) in TENSORS.items()}
        named = {f"model.{name}.weight": array.astype(np.float16) for name, array in self.weights.items()}
        save_file(named, self.folder / "model.safetensors")
        by_bytes = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": True}
        tokenizer = {
            "version": "1.0",
            "added_tokens": special_tokens(VOCABULARY, "<|im_start|>", "<|im_end|>"),
            "pre_tokenizer": by_bytes,
            "decoder": by_bytes,
            "model": {"type": "BPE", "vocab": VOCABULARY, "merges": []},
        }
        self.write_json("tokenizer.json", tokenizer)
        self.configure(end=257)

    def made_up(self, shape):
        """Gains are near 1, so that attention is sharp and the answers depend on what was said."""
        return (len(shape) == 1) + STEP * self.random.integers(-7, 8, shape)

    def configure(self, end):
        self.end = end
        sizes = {"num_attention_heads": HEADS, "num_key_value_heads": KV, "vocab_size": len(VOCABULARY)}
        layout = {"tie_word_embeddings": True, "rms_norm_eps": 1e-5}
        self.write_json("config.json", sizes | layout | {"rope_theta": BASE, "eos_token_id": end})

    def answers(self, messages, most):
        tokens, answers = turn("system", self.example.SYSTEM.encode()), []
        for message in messages:
            tokens += turn("user", message.encode())
            answer = []
            while len(answer) < most:
                token = next_scores(self.weights, tokens + turn("assistant", answer)[:-2]).argmax()
                if token == self.end:
                    break
                answer.append(token)
            tokens += turn("assistant", answer)
            answers.append(answer)
        return answers

    def test_a_conversation_with_a_message_that_is_longer_than_one_call(self):
        messages = ["Hello", "a long story " * 45, "Why?"]
        chat = self.example.Chat(self.folder, context=1000)
        answers = self.answers(messages, 4)
        self.assertEqual([list(chat.reply(message, 4)) for message in messages], answers)
        self.assertGreater(len(np.unique(answers)), 6)
        self.assert_one_library()

    def test_each_format_gives_the_same_scores(self):
        tokens = self.random.integers(len(VOCABULARY), size=40)
        for kind in [None, "Q8_0", "Q4_0"]:
            with self.subTest(kind):
                path = self.folder / f"{kind}.gguf" if kind else None
                if kind:
                    path.write_bytes(gguf(self.weights, kind))
                run = self.example.Chat(self.folder, path, context=64).run
                for start, end in [(0, 19), (19, 20), (20, 21), (21, 40)]:
                    assert_allclose(run(tokens[start:end]), next_scores(self.weights, tokens[:end]), atol=1e-4)

    def test_the_command_stops_at_the_end_of_the_text_and_of_the_cache(self):
        (endless,) = self.answers(["Hello"], 6)
        self.configure(end=int(endless[-1]))
        answers = self.answers(["Hello", "Again"], 8)
        self.assertIn(len(answers[0]), range(1, 6))
        chat = self.example.Chat(self.folder, context=200)
        wanted = "".join(chat.tokenizer.decode(list(map(int, answer))) + "\n" for answer in answers)
        flags = ["--model", self.folder, "--most=8", "--context=200"]
        run = self.script("chat/chat.py", *flags, input="Hello\nAgain\n" + "more" * 30, status=1)
        self.assertEqual(run.stdout, wanted.replace("\r", "\n"))
        self.assertIn("the conversation is longer than the cache", run.stderr)

    def test_a_character_of_several_tokens_is_streamed_whole(self):
        chat = self.example.Chat(self.folder)
        self.assertEqual(list(chat.pieces("a⍝é".encode())), ["a", "⍝", "é", ""])


if __name__ == "__main__":
    unittest.main()
