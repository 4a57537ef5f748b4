"""examples/embeddings against a BERT in NumPy, which takes one sentence at a time."""

import math
import os
import unittest

import numpy as np
from numpy.testing import assert_allclose
from safetensors.numpy import save_file
from script_case import EXAMPLES, ScriptCase, softmax, special_tokens

LAYERS, HEADS, WIDTH, INNER = 2, 12, 384, 40
VOCABULARY = {word: at for at, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "a", "rose", "is", "stone"])}
SENTENCES = {"a rose is a rose": [2, 4, 5, 6, 4, 5, 3], "stone": [2, 7, 3], "a pebble": [2, 4, 1, 3]}
DENSE = {
    **{f"attention.self.{part}": (WIDTH, WIDTH) for part in ["query", "key", "value"]},
    "attention.output.dense": (WIDTH, WIDTH),
    "intermediate.dense": (INNER, WIDTH),
    "output.dense": (WIDTH, INNER),
    "attention.output.LayerNorm": (WIDTH,),
    "output.LayerNorm": (WIDTH,),
}
BIASED = {f"encoder.layer.{layer}.{name}": shape for layer in range(LAYERS) for name, shape in DENSE.items()}
BIASED["embeddings.LayerNorm"] = (WIDTH,)
TABLES = {"word": len(VOCABULARY), "position": 512, "token_type": 2}


def embedding(weights, tokens):
    def dense(name, x):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(name, x):
        standard = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return standard * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    word, place, kind = (weights[f"embeddings.{table}_embeddings.weight"].astype(float) for table in TABLES)
    x = norm("embeddings", word[tokens] + place[: len(tokens)] + kind[0])
    for at in (f"encoder.layer.{layer}" for layer in range(LAYERS)):
        q, k, v = (
            dense(f"{at}.attention.self.{part}", x).reshape(len(x), HEADS, -1).swapaxes(0, 1)
            for part in ["query", "key", "value"]
        )
        attended = (softmax(q @ k.swapaxes(1, 2) / np.sqrt(q.shape[-1])) @ v).swapaxes(0, 1).reshape(x.shape)
        x = norm(f"{at}.attention.output", x + dense(f"{at}.attention.output.dense", attended))
        h = dense(f"{at}.intermediate.dense", x)
        x = norm(f"{at}.output", x + dense(f"{at}.output.dense", h * (1 + np.vectorize(math.erf)(h / 2**0.5)) / 2))
    return x.sum(0) / np.linalg.norm(x.sum(0))


class Bert(ScriptCase):
    def setUp(self):
        super().setUp()
        shapes = {f"embeddings.{table}_embeddings.weight": (rows, WIDTH) for table, rows in TABLES.items()}
        for name, shape in BIASED.items():
            shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
        self.weights = {
            name: self.random.normal("Norm.weight" in name, 0.08, shape).astype(np.float32)
            for name, shape in shapes.items()
        }
        save_file(self.weights, self.folder / "model.safetensors")
        self.write_json("config.json", {"num_attention_heads": HEADS})
        pieces = {"unk_token": "[UNK]", "continuing_subword_prefix": "##", "max_input_chars_per_word": 100}
        tokenizer = {
            "version": "1.0",
            "added_tokens": special_tokens(VOCABULARY, "[PAD]", "[UNK]", "[CLS]", "[SEP]"),
            "pre_tokenizer": {"type": "BertPreTokenizer"},
            "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 2], "sep": ["[SEP]", 3]},
            "model": {"type": "WordPiece", "vocab": VOCABULARY, **pieces},
        }
        self.write_json("tokenizer.json", tokenizer)
        vectors = np.array([embedding(self.weights, tokens) for tokens in SENTENCES.values()])
        self.similarities = vectors @ vectors[0]


class Embeddings(Bert):
    def test_one_library_serves_batches_of_every_shape(self):
        example = self.module("embeddings/embed.py")
        self.assertEqual(example.tokenize(self.folder, ["a " * 300]), [[2, *[4] * 254, 3]])
        encoder = example.Encoder(self.folder)
        for lengths in [[1], [512, 3], self.random.integers(1, 12, size=67)]:
            rows = [self.random.integers(len(VOCABULARY), size=length) for length in lengths]
            assert_allclose(encoder.embed(rows), [embedding(self.weights, row) for row in rows], atol=1e-5)
        printed = self.script("embeddings/embed.py", "--model", self.folder, *SENTENCES).stdout
        assert_allclose([float(line.split()[0]) for line in printed.splitlines()], self.similarities, atol=1e-3)
        self.assert_one_library()

    def test_from_c(self):
        self.mc(EXAMPLES / "embeddings/minilm.m", f"-Dweights={self.folder}/model.safetensors", "-o", "minilm.so")
        flags = ["-Wall", "-Wextra", "-Werror", "-I.", "-Wl,-rpath,$ORIGIN", "-o", "similar"]
        self.shell(os.environ.get("CC", "cc"), EXAMPLES / "embeddings/similar.c", "minilm.so", *flags)
        tokens = self.script("embeddings/embed.py", "--model", self.folder, "--tokens", *SENTENCES).stdout
        printed = self.shell("./similar", input=tokens).stdout
        assert_allclose(list(map(float, printed.split())), self.similarities, atol=1e-3)
        self.assertIn("from 1 to 512", self.shell("./similar", input="0", status=1).stderr)


if __name__ == "__main__":
    unittest.main()
