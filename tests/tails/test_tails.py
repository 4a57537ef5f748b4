"""The prelude's functions and their first derivatives keep their relative accuracy where they are tiny."""

import math
import unittest

import numpy as np
from mc_case import McCase

erfc = np.vectorize(math.erfc)


def logistic(x):
    return np.exp(-np.logaddexp(0, -x))


def gelu_tanh_argument(x):
    return math.sqrt(8 / math.pi) * (x + 0.044715 * x**3)


def gelu_tanh_slope(x):
    u = gelu_tanh_argument(x)
    return logistic(u) * (1 + x * logistic(-u) * math.sqrt(8 / math.pi) * (1 + 3 * 0.044715 * x**2))


# A function of X, its value and its slope, and the ends of a tail in f32 and in f64. Z is the scores (0, X, X).
TAILS = [
    ("sigmoid X", logistic, lambda x: logistic(x) * logistic(-x), (-80, 80), (-700, 700)),
    ("softplus X", lambda x: np.logaddexp(0, x), logistic, (-80, 80), (-700, 700)),
    ("tanh X", np.tanh, lambda x: np.cosh(x) ** -2, (-40, 40), (-350, 350)),
    (
        "gelu X",
        lambda x: x * erfc(-x / math.sqrt(2)) / 2,
        lambda x: erfc(-x / math.sqrt(2)) / 2 + x * np.exp(-x * x / 2) / math.sqrt(2 * math.pi),
        (-12.5, -1),
        (-37, -1),
    ),
    ("gelu_tanh X", lambda x: x * logistic(gelu_tanh_argument(x)), gelu_tanh_slope, (-9.5, -1), (-20, -1)),
    *[
        (
            text,
            lambda x, sign=sign: sign * np.log1p(2 * np.exp(x)),
            lambda x, sign=sign: sign * logistic(x + math.log(2)),
            (-80, 5),
            (-700, 5),
        )
        for text, sign in [
            ("logsumexp[class] Z", 1),
            ("0 crossentropy[class] Z", 1),
            ("(logsoftmax[class] Z)[class=0]", -1),
        ]
    ],
]

# The same for the first score, whose probability is nearly 1: a function of the scores (X, 0, 0), and its slope.
CONFIDENT = [
    ("(softmax[class] Z)[class=0]", lambda x: logistic(x - math.log(2)) * logistic(math.log(2) - x)),
    ("0 crossentropy[class] Z", lambda x: -logistic(math.log(2) - x)),
    ("+/[class] (⍳[class] = 0) × logsoftmax[class] Z", lambda x: logistic(math.log(2) - x)),
]

PRECISIONS = [("f32", np.float32, 1e-4), ("f64", np.float64, 1e-10)]


class Tails(McCase):
    def check(self, text, scores, x, precision, tolerance, **wanted):
        np.save(self.folder / "x.npy", x)
        program = f"axis class = 3\nX : [i]\nZ ← stack[class] {scores}\nY ← {text}\nG ← ∇X +/ Y\noutput Y, G\n"
        self.write("a.m", program)
        for engine in ("jit", "reference"):
            with self.subTest(text, precision=precision, engine=engine):
                got = self.outputs("a.m", "--in", "X=x.npy", f"--precision={precision}", f"--engine={engine}")
                for name, function in wanted.items():
                    np.testing.assert_allclose(got[name], function(x.astype(float)), rtol=tolerance, atol=0)

    def test_values_and_slopes(self):
        for text, value, slope, *ends in TAILS:
            for (precision, dtype, tolerance), (low, high) in zip(PRECISIONS, ends, strict=True):
                x = np.linspace(low, high, 400, dtype=dtype)
                self.check(text, "(0, X, X)", x, precision, tolerance, Y=value, G=slope)

    def test_slopes_of_a_confident_answer(self):
        for text, slope in CONFIDENT:
            for precision, dtype, tolerance in PRECISIONS:
                self.check(text, "(X, 0, 0)", np.linspace(-5, 80, 400, dtype=dtype), precision, tolerance, G=slope)

    def test_norm_at_every_scale(self):
        for (precision, dtype, tolerance), (low, high) in zip(PRECISIONS, [(-37, 37.7), (-307, 307.4)], strict=True):
            x = np.logspace(low, high, 400).astype(dtype)
            self.check("norm[class] Z", "(X, 2×X, ¯2×X)", x, precision, tolerance, Y=lambda x: 3 * x, G=lambda x: 3)

    def test_a_singular_matrix_has_its_cofactors_as_its_determinants_gradient(self):
        matrices = np.random.default_rng(0).integers(-1, 2, (200, 3, 3)).astype(float)
        matrices[:3] = np.eye(3, k=1), np.ones((3, 3)), np.zeros((3, 3))
        self.assertGreater(np.sum(np.linalg.det(matrices) == 0), 50)
        cofactors = np.cross(np.roll(matrices, -1, 1), np.roll(matrices, -2, 1))
        np.save(self.folder / "a.npy", matrices)
        self.write("a.m", "A : [b, i, j]\nG ← ∇A +/ det[i,j] A")
        for precision, _, tolerance in PRECISIONS:
            for engine in ("jit", "reference"):
                got = self.outputs("a.m", "--in", "A=a.npy", f"--precision={precision}", f"--engine={engine}")
                np.testing.assert_allclose(got["G"], cofactors, rtol=0, atol=tolerance)


if __name__ == "__main__":
    unittest.main()
