"""examples/trainer against Adam in NumPy."""

import gzip
import unittest

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from script_case import EXAMPLES, ScriptCase, softmax

import rosetta_m as m  # isort: skip

NAMES = ["W1", "b1", "W2", "b2"]


def loss_and_gradients(weights, x, labels):
    w1, b1, w2, b2 = weights
    h = (x @ w1 + b1).clip(0)
    chances, truth = softmax(h @ w2 + b2), np.eye(10)[labels]
    δz = (chances - truth) / len(x)
    δh = δz @ w2.T * (h > 0)
    return -np.log((chances * truth).sum(1)).mean(), [x.T @ δh, δh.sum(0), h.T @ δz, δz.sum(0)]


class Trainer(ScriptCase):
    def test_each_step_is_adams_whatever_the_size_of_its_batch(self):
        run = m.load(EXAMPLES / "trainer/step.m", precision="f64").start()
        weights = [run.state[f"Θ.{name}"].copy() for name in NAMES]
        means, squares = ([np.zeros_like(weight) for weight in weights] for _ in range(2))
        for step, batch in enumerate([256, 256, 37, 1], 1):
            x, labels = self.random.uniform(size=(batch, 784)), self.random.integers(10, size=batch)
            loss, gradients = loss_and_gradients(weights, x, labels)
            assert_allclose([run(x, labels, η=0).L, run(x, labels).L], loss, rtol=1e-9)
            for name, weight, mean, square, gradient in zip(NAMES, weights, means, squares, gradients):
                mean += 0.1 * (gradient - mean)
                square += 0.001 * (gradient**2 - square)
                weight -= 0.001 * mean / (1 - 0.9**step) / (1e-8 + np.sqrt(square / (1 - 0.999**step)))
                assert_allclose(run.state[f"Θ.{name}"], weight, atol=1e-9)
        self.assertEqual(run.state["S.t"], 4)
        self.assert_one_library()

    def test_the_command_learns_and_resumes(self):
        for part, count in [("train", 600), ("t10k", 100)]:
            labels = self.random.integers(10, size=count, dtype=np.uint8)
            images = self.random.integers(64, size=(count, 28, 28), dtype=np.uint8)
            images[np.arange(count), 4 + 2 * labels] = 255
            for name, header, array in [("images-idx3", 16, images), ("labels-idx1", 8, labels)]:
                (self.folder / f"{part}-{name}-ubyte.gz").write_bytes(gzip.compress(bytes(header) + array.tobytes()))
        for checkpoint, epochs in [("long.npz", 5), ("short.npz", 3), ("short.npz", 2)]:
            run = self.script("trainer/feed.py", "--folder=.", f"--epochs={epochs}", f"--checkpoint={checkpoint}")
        self.assertRegex(run.stdout, r"step 15: .* test accuracy (9\d|100)\.\d%\n$")
        with np.load(self.folder / "long.npz") as long, np.load(self.folder / "short.npz") as short:
            self.assertEqual(len(long), 13)
            for name in long:
                assert_array_equal(short[name], long[name])
        self.assert_one_library()


if __name__ == "__main__":
    unittest.main()
