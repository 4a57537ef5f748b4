"""examples/lora, on the small BERT of test_embeddings.py."""

import unittest

import numpy as np
from numpy.testing import assert_allclose
from safetensors.numpy import load_file
from script_case import EXAMPLES, softmax
from test_embeddings import LAYERS, Bert, embedding

BATCH = 4


class Lora(Bert):
    def setUp(self):
        super().setUp()
        sentences = [" ".join(self.random.choice(["a", "rose", "is", "stone"], 3)) for _ in range(40)]
        self.write("pairs.csv", "".join(f"{a},{b}\n" for a, b in zip(sentences[::2], sentences[1::2])))
        self.published = self.script("lora/pairs.py", "pairs.csv", "run", "--model", self.folder).stdout.strip()

    def finetune(self, *arguments, **sizes):
        program, folder = EXAMPLES / "lora/finetune.m", self.folder / "run"
        best = self.outputs(program, *arguments, weights=self.published, folder=folder, batch=BATCH, **sizes)["best"]
        return best, load_file(folder / "run.safetensors")["S.t"]

    def test_the_adapter_has_the_best_loss_once_it_is_merged_as_peft_does(self):
        best, _ = self.finetune(epoch=3)
        adapter = load_file(self.folder / "run/adapter_model.safetensors")
        self.assertEqual(len(adapter), 4 * LAYERS)
        for name in (f"encoder.layer.{n}.attention.self.{part}" for n in range(LAYERS) for part in ["query", "value"]):
            change = (
                adapter[f"base_model.model.{name}.lora_B.weight"] @ adapter[f"base_model.model.{name}.lora_A.weight"]
            )
            self.assertGreater(np.abs(change).max(), 0)
            self.weights[f"{name}.weight"] += change
        held = np.load(self.folder / "run/pairs.npy")[-BATCH:]
        left, right = (np.array([embedding(self.weights, row[row > 0]) for row in held[:, side]]) for side in (0, 1))
        assert_allclose(best, -np.log(softmax(20 * left @ right.T).diagonal()).mean(), rtol=1e-3)

    def test_it_stops_without_progress_and_resumes(self):
        self.assertEqual(self.finetune("--in=η=0")[1], 3 * 4)
        self.assertEqual(self.finetune("--in=η=0")[1], 5 * 4)


if __name__ == "__main__":
    unittest.main()
