"""Each example does its job, at small sizes."""

import gzip
import unittest

import numpy as np
from mc_case import ROOT, McCase
from numpy.testing import assert_allclose, assert_array_equal, assert_array_less
from safetensors.numpy import load_file

EXAMPLES = ROOT / "examples"


class Examples(McCase):
    def write_idx(self, name, array):
        header = bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes()
        (self.folder / name).write_bytes(gzip.compress(header + array.astype(np.uint8).tobytes()))

    def test_the_cnn_learns_where_a_stripe_is(self):
        random = np.random.default_rng(0)
        for part, count in [("train", 410), ("t10k", 200)]:
            labels = random.integers(10, size=count)
            images = random.integers(64, size=(count, 28, 28))
            images[np.arange(count), 4 + 2 * labels] = 255
            self.write_idx(f"{part}-images-idx3-ubyte.gz", images)
            self.write_idx(f"{part}-labels-idx1-ubyte.gz", labels)
        result = self.outputs(EXAMPLES / "fashion-mnist.m", folder=self.folder, batch=20, c1=4, c2=8)
        self.assertGreater(result["accuracy"], 0.95)

    def test_the_penguins_are_told_apart(self):
        result = self.outputs(EXAMPLES / "penguins/penguins.m")
        self.assertGreater(result["accuracy"], 0.93)
        self.assertEqual(result["confusion"].sum(), 68)
        assert_allclose(np.trace(result["confusion"]) / 68, result["accuracy"])

    def test_the_lstm_learns_to_remember(self):
        self.assertLess(self.outputs(EXAMPLES / "lstm.m", T=12, E=4, D=24, step=300)["L"], 0.1)

    def test_the_heat_equation_is_solved(self):
        result = self.outputs(EXAMPLES / "heat-equation.m", "--in=α=0.2", unit=12, point=32, step=3000)
        assert_allclose(result["learned"], np.sin(np.linspace(0, np.pi, 5)) * np.exp(-0.2 * np.pi**2), atol=0.005)

    def test_the_gaussian_process_finds_the_curve_and_the_noise(self):
        source = (EXAMPLES / "gaussian-process.m").read_text("utf-8") + "(l a s) ← *Θ\noutput X, Y, l, a\n"
        result = self.outputs(self.write("process.m", source), n=100)
        assert_array_less(np.abs(result["Mean"] - np.sin(2 * result["New"])), 4 * result["Deviation"])

        def kernel(points):
            return result["a"] * np.exp(-0.5 * (np.subtract.outer(result["X"], points) / result["l"]) ** 2)

        cross = kernel(result["New"])
        weights = np.linalg.solve(kernel(result["X"]) + result["noise"] ** 2 * np.eye(100), cross)
        assert_allclose(result["Mean"], result["Y"] @ weights, atol=1e-3)
        assert_allclose(result["Deviation"], np.sqrt(result["a"] - (weights * cross).sum(0)), atol=1e-3)
        assert_array_less(result["Deviation"][1:-1], 0.05)  # The ends lie beyond the data.
        assert_allclose(result["noise"], 0.1, atol=0.025)

    def test_the_graph_network_finds_the_communities(self):
        result = self.outputs(EXAMPLES / "graph-network.m")
        self.assertGreater(result["accuracy"], 0.95)
        assert_array_equal(result["Confusion"].sum(1), [450] * 4)

    def test_sampling_keeps_to_the_top_k_and_p(self):
        source = (EXAMPLES / "chat/sample.m").read_text("utf-8")
        many = self.write("many.m", source.replace("scores : [vocab]", "scores : [draw, vocab]"))
        np.save(self.folder / "scores.npy", np.log([[0.05, 0.5, 0.15, 0.3]] * 4000))
        for k, p, shares in [(3, 1, [0, 0.5, 0.15, 0.3]), (4, 0.6, [0, 0.5, 0, 0.3]), (4, 0, [0, 1, 0, 0])]:
            tokens = self.outputs(many, "--in=scores=scores.npy", "--in=temperature=1", f"--in=p={p}", k=k)["token"]
            assert_allclose(
                np.bincount(tokens.astype(int), minlength=4) / 4000, np.divide(shares, sum(shares)), atol=0.03
            )

    def test_gpt2_agrees_with_pytorch_on_a_tiny_model(self):
        np.save(self.folder / "prompt.npy", [3, 1, 4])
        weights = ROOT / "tests/language/programs/data/gpt2-tiny.safetensors"
        result = self.outputs(EXAMPLES / "gpt2/gpt2.m", "--in=prompt=prompt.npy", weights=weights, head=2, new=5)
        assert_array_equal(result["tokens"], [3, 1, 4, 1, 1, 1, 1, 1])
        assert_allclose(result["logits"][-1, :4], [-0.0320746, 2.9289908, 0.6957246, -1.2893128], atol=1e-4)


class CharTransformer(McCase):
    TEXT = "a rose is a rose; a stone is a stone. " * 20

    def run_part(self, name, checkpoint, **sizes):
        text = self.write("text.txt", self.TEXT)
        program = EXAMPLES / f"char-transformer/{name}.m"
        return self.outputs(program, text=text, checkpoint=self.folder / checkpoint, T=16, D=32, head=2, **sizes)

    def test_a_resumed_run_ends_where_one_long_run_does(self):
        self.run_part("train", "long.safetensors", step=6)
        self.run_part("train", "short.safetensors", step=4)
        self.run_part("resume", "short.safetensors", step=2)
        long, short = load_file(self.folder / "long.safetensors"), load_file(self.folder / "short.safetensors")
        self.assertEqual(short["S.t"], 6)
        for key, value in long.items():
            assert_allclose(short[key], value, atol=1e-5, err_msg=key)

    def test_samples_are_made_of_the_texts_words(self):
        self.assertLess(self.run_part("train", "model.safetensors", step=300)["L"], 0.2)
        sample = bytes(self.run_part("sample", "model.safetensors", new=60)["Written"].tolist()).decode()
        self.assertEqual(len(sample), 16 + 60)
        self.assertLessEqual(set(sample.split()[:-1]), set(self.TEXT.split()))


if __name__ == "__main__":
    unittest.main()
