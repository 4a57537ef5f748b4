"""examples/resnet against a narrow ResNet-18 in NumPy."""

import unittest

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose
from PIL import Image
from safetensors.numpy import save_file
from script_case import ScriptCase

WIDTHS, CLASSES, SIDE = [3, 4, 5, 6], 7, 40


def windows(x, size, stride, padding):
    padded = np.pad(x, [(0, 0), (0, 0), *[(size // 2, size // 2)] * 2], constant_values=padding)
    return sliding_window_view(padded, (size, size), (2, 3))[:, :, ::stride, ::stride]


class Network:
    """It makes up each weight when it first needs it."""

    def __init__(self, random):
        self.random = random
        self.weights = {}

    def weight(self, name, low, high, *shape):
        return self.weights.setdefault(name, self.random.uniform(low, high, shape).astype(np.float32))

    def convolve(self, x, name, norm, width, size=3, stride=1):
        most = 2 / size / np.sqrt(x.shape[1])
        kernel = self.weight(f"{name}.weight", -most, most, width, x.shape[1], size, size)
        y = np.einsum("bcyxij,ocij->boyx", windows(x, size, stride, 0), kernel)
        gain, variance = (self.weight(f"{norm}.{part}", 0.5, 1.5, width) for part in ["weight", "running_var"])
        bias, mean = (self.weight(f"{norm}.{part}", -0.3, 0.3, width) for part in ["bias", "running_mean"])
        return (y - mean[:, None, None]) * (gain / np.sqrt(variance + 1e-5))[:, None, None] + bias[:, None, None]

    def __call__(self, x):
        x = windows(self.convolve(x, "conv1", "bn1", WIDTHS[0], 7, 2).clip(0), 3, 2, -np.inf).max((4, 5))
        for stage, width in enumerate(WIDTHS, 1):
            for block in range(2):
                at, stride = f"layer{stage}.{block}", 2 if stage > 1 and block == 0 else 1
                h = self.convolve(x, f"{at}.conv1", f"{at}.bn1", width, 3, stride).clip(0)
                if stride == 2:
                    x = self.convolve(x, f"{at}.downsample.0", f"{at}.downsample.1", width, 1, 2)
                x = (x + self.convolve(h, f"{at}.conv2", f"{at}.bn2", width)).clip(0)
        last = self.weight("fc.weight", -1, 1, CLASSES, WIDTHS[-1])
        return x.mean((2, 3)) @ last.T + self.weight("fc.bias", -1, 1, CLASSES)


class ResNet(ScriptCase):
    def test_pictures_in_batches_of_two_sizes(self):
        pictures = self.random.integers(256, size=(35, SIDE, SIDE + 10, 3), dtype=np.uint8)
        paths = [self.folder / f"{number}.png" for number in range(len(pictures))]
        for picture, path in zip(pictures, paths):
            Image.fromarray(picture).save(path)
        reading = {"input_size": [3, SIDE, SIDE], "crop_pct": 1, "mean": [0.4, 0.5, 0.6], "std": [0.1, 0.2, 0.3]}
        network = Network(self.random)
        wanted = network(((pictures[:, :, 5:-5] / 255 - reading["mean"]) / reading["std"]).transpose(0, 3, 1, 2))
        save_file(network.weights, self.folder / "model.safetensors")
        labels = {number: f"class {number}" for number in range(CLASSES)}
        self.write_json("config.json", {"pretrained_cfg": reading, "id2label": labels})

        logits = self.module("resnet/classify.py").ResNet(self.folder).logits(paths)
        assert_allclose(logits, wanted, atol=1e-3)
        self.assertGreater(wanted.std(0).min(), 0.01)
        printed = self.script("resnet/classify.py", "--model=.", "--labels=.", "0.png").stdout
        self.assertRegex(printed, rf"^0\.png: class {wanted[0].argmax()} \(\d+%\)\n$")
        self.assert_one_library()


if __name__ == "__main__":
    unittest.main()
