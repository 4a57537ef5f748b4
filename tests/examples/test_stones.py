"""The ten stones. Expected values are those published with the Rosetta M mock-up, or come from NumPy."""

import csv
import re
import unittest

import numpy as np
from mc_case import ROOT, McCase
from numpy.testing import assert_allclose

HEADLINES = {
    "01-one-neuron": ["Ŷ ← B + W×X"],
    "02-feature-normalization": ["Z ← (X − Μ) ÷ Σ"],
    "03-dot-product": ["S ← +/ W×X"],
    "04-matrix-multiply": ["C ← A +.× B"],
    "05-softmax": ["P ← (*Z) ÷ +/ *Z"],
    "06-image-normalization": ["Z ← (X − Μ) ÷ Σ"],
    "07-cnn": ["Y ← +/[channel,kernel-y,kernel-x] W × ⧉[Mw,Nw] X"],
    "08-sigmoid-neuron": ["Ŷ ← σ B + W×X"],
    "09-attention": ["S ← (Q +.× ⍉K) ÷ √d", "P ← σ S", "A ← P +.× V"],
    "10-adam": ["Θ ← Θ − η×M̂ ÷ √V̂ + ε"],
}
EPOCHS = {"01-one-neuron": 30, "03-dot-product": 20, "07-cnn": 16, "08-sigmoid-neuron": 40, "10-adam": 30}


def stone(name):
    return ROOT / f"stones/{name}.m"


def softmax(scores):
    return np.exp(scores) / np.exp(scores).sum(-1, keepdims=True)


class Stones(McCase):
    def run_on_random(self, name, **shapes):
        """Replaces the stone's defaults; gives the new inputs, then the only output."""
        inputs = {key: np.random.default_rng(i).normal(size=shape) for i, (key, shape) in enumerate(shapes.items())}
        for key, value in inputs.items():
            np.save(self.folder / f"{key}.npy", value)
        (result,) = self.outputs(stone(name), *(f"--in={key}={key}.npy" for key in inputs)).values()
        return *inputs.values(), result

    def test_each_has_its_headline_and_runs_on_its_defaults(self):
        self.assertEqual(sorted(path.stem for path in ROOT.glob("stones/*.m")), list(HEADLINES))
        for name, headlines in HEADLINES.items():
            with self.subTest(name):
                self.assertEqual(re.findall(r"^ *(.*?) *⍝⍝", stone(name).read_text("utf-8"), re.MULTILINE), headlines)
                self.assertTrue(all(np.isfinite(value).all() for value in self.outputs(stone(name)).values()))

    def test_five_train(self):
        for name in HEADLINES:
            with self.subTest(name):
                trace = csv.DictReader(self.mc(stone(name), "--emit=trace").stdout.splitlines())
                losses = [float(row["loss"]) for row in trace]
                self.assertEqual(len(losses), EPOCHS.get(name, 0))
                if losses:
                    self.assertLess(losses[-1], losses[0] / 2)

    def test_training_ends_at_the_published_weights(self):
        assert_allclose(self.outputs(stone("01-one-neuron"))["W"], 1.915868, atol=1e-6)
        assert_allclose(self.outputs(stone("08-sigmoid-neuron"))["W"], 3.049337, atol=1e-6)
        assert_allclose(self.outputs(stone("10-adam"))["Θ"], [1.961346, 1.858653], atol=1e-6)

    def test_normalization(self):
        for name, shape in [("02-feature-normalization", 3), ("06-image-normalization", (4, 4, 3))]:
            x, mean, spread, z = self.run_on_random(name, X=shape, Μ=3, Σ=3)
            assert_allclose(z, (x - mean) / spread)

    def test_matrix_multiply(self):
        a, b, c = self.run_on_random("04-matrix-multiply", A=(2, 3), B=(3, 2))
        assert_allclose(c, a @ b)

    def test_softmax(self):
        z, p = self.run_on_random("05-softmax", Z=5)
        assert_allclose(p, softmax(z))

    def test_attention(self):
        q, k, v, a = self.run_on_random("09-attention", Q=(3, 2), K=(3, 2), V=(3, 2))
        assert_allclose(a, softmax(q @ k.T / np.sqrt(2)) @ v)


if __name__ == "__main__":
    unittest.main()
