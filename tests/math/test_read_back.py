"""The mathematics of random programs, read back by school rules, has the programs' values."""

import random
import unittest

import numpy as np
from mc_case import McCase
from school import Reader

SIZES = {"i": 2, "j": 3, "k": 2, "m": 6, "n": 5, "t": 3}
LEDGER = "axis i = 2, j = 3, k = 2, t = 3\naxis m ≅ i × j, n ≅ i + j\n"
NUMBERS = ["2", "3", "0.7", "1.3", "¯2", "¯0.6", "1e¯7", "2.5e¯5"]
ONE_ARGUMENT = [
    "−",
    "−",
    "÷",
    "|",
    "×",
    "+",
    "sin",
    "cos",
    "tanh",
    "erf",
    "sigmoid",
    "relu",
    "~",
    "⌊ 0.13 +",
    "⌈ 0.13 +",
]
TWO_ARGUMENTS = [*"+++−−−−××××÷÷", *"⌈⌊<≥∧∨≠"]
PROGRAMS, STATEMENTS, DEPTH = 12, 25, 4


class Program:
    """Deep expressions, fully bracketed, so that every bracket in their mathematics is the printer's own choice."""

    def __init__(self, seed, rearranges):
        self.dice = random.Random(seed)
        self.rearranges = rearranges
        self.lines = [LEDGER, "s ← 0.8"]
        for axis in "ijkmnt":
            numbers = " ".join(f"{self.dice.uniform(-2, 2):.3f}".replace("-", "¯") for _ in range(SIZES[axis]))
            self.lines.append(f"v{axis} : [{axis}] ← {numbers}")
        self.lines += [f"w{a}{b} ← sin v{a} ∘.+ 2×v{b}" for a, b in ["ij", "jk", "ik"]]
        self.outputs = []
        for number in range(STATEMENTS):
            name, axes = f"out{chr(ord('a') + number)}", self.dice.choice(["", "i", "j", "ij", "jk"])
            self.lines.append(f"{name} : [{','.join(axes)}] ← {self.expression(axes, DEPTH)}")
            self.outputs.append(name)
        if rearranges:
            self.lines += [
                f"h ← {self.expression('j', 1)}",
                f"for t {{\n  h ← tanh (h × vt[t]) − {self.expression('j', 2)}\n  H[t] ← h − t\n}}",
                f"wij[i=1] ← (⌽ wij[i=1]) + {self.expression('j', 2)}",
            ]
            self.outputs += ["H", "wij"]

    def text(self):
        return "\n".join([*self.lines, f"output {', '.join(self.outputs)}\n"])

    def leaf(self, axes):
        axes = "".join(sorted(axes))
        if not axes:
            return self.dice.choice([*NUMBERS, "s", "s", "≢[j]"])
        if len(axes) == 1:
            return f"(1+⍳[{axes}])" if self.dice.random() < 0.15 else f"v{axes}"
        return f"w{axes}" if axes in ("ij", "jk", "ik") else f"(v{axes[0]} ∘.× {self.leaf(axes[1:])})"

    def expression(self, axes, depth):
        """An expression that has just these axes."""
        if depth == 0 or self.dice.random() < 0.1:
            return self.leaf(axes)
        choose = self.dice.choice

        def x(inner=axes):
            return self.expression(inner, depth - 1)

        def some():
            return "".join(axis for axis in axes if self.dice.random() < 0.5)

        def dyadic():
            a, b = self.dice.sample([x(), x(some())], 2)
            return f"{a} ∘.{choose(TWO_ARGUMENTS)} {b}"

        forms = [dyadic] * 8 + [lambda: f"{choose(ONE_ARGUMENT)} {x()}"] * 3
        forms += [
            lambda: f"{x()}²",
            lambda: f"{choose(['√', '⍟'])} 0.1 + |{x()}",
            lambda: f"* sin {x()}",
            lambda: f"(0.5 + |{x()})*(tanh {x('')})",
            lambda: f"1.7 | {x()}",
            lambda: f"{x()} where ({x()}, {x('')})",
            lambda: f"({x()} < 0.11) where ({x('')}, {x()})",
        ]
        if free := [axis for axis in "ijk" if axis not in axes]:
            a = choose(free)
            forms += [
                lambda: f"{choose('+++×⌈⌊∧∨')}/[{a}] {x(axes + a)}",
                lambda: f"{choose('+++×⌈⌊∧∨')}/[{a}] {x(axes + a)}",
                lambda: f"mean[{a}] {x(axes + a)}",
                lambda: f"{x(axes + a)} +.×[{a}] {x(some() + a)}",
                lambda: f"{x(some() + a)} {choose(['⌊.+', '+.−'])}[{a}] {x(axes + a)}",
                lambda: f"⍟ +/[{a}] * sin {x(axes + a)}",
            ]
            if self.rearranges:
                forms += [
                    lambda: f"{x(axes + a)}[{a}=1]",
                    lambda: f"{x(axes + a)}[{a}={x(some())} > 0.11]",
                    lambda: f"argmax[{a}] {self.leaf(axes + a)}",
                ]
        if axes:
            forms.append(lambda: f"softmax[{choose(axes)}] sin {x()}")
        if axes and self.rearranges:
            forms += [lambda: f"⌽[{choose(axes)}] {x()}", lambda: f"{choose('+×⌈')}\\[{choose(axes)}] {x()}"]
            forms += self.rearrangements(axes, x)
        return f"({choose(forms)()})"

    def rearrangements(self, axes, x):
        rest = axes.replace("j", "").replace("i", "")
        forms = []
        if "i" in axes and "j" in axes and "m" not in axes:
            forms.append(lambda: f"ρ[m→i×j] {x(rest + 'm')}")
        if "m" in axes and "i" not in axes and "j" not in axes:
            forms += [lambda: f"ρ[i×j→m] {x(axes.replace('m', 'ij'))}"] * 6
        if "j" in axes and "k" in axes:
            forms += [lambda: f"¯3 ⧉[j → j + k − 1] {x(axes.replace('k', ''))}"] * 2
        if "j" in axes and "i" not in axes:
            forms.append(lambda: f"(join[n] ({x(rest + 'i')}, {x(rest + 'j')}))[n=⍳[j]+1]")
        if "k" in axes:
            forms.append(lambda: f"stack[k] ({x(axes.replace('k', ''))}, {x(axes.replace('k', ''))})")
        return forms


class ReadBack(McCase):
    def check(self, style):
        finite = 0
        for seed in range(PROGRAMS):
            program = Program(seed, rearranges=style == "index")
            self.write("random.m", program.text())
            expected = self.outputs("random.m", "--engine=reference")
            reader = Reader(SIZES)
            reader.read(self.mc("random.m", "--emit=latex", f"--math={style}").stdout)
            for name, array in expected.items():
                values = array.astype(float).ravel()
                finite += np.isfinite(values).all()
                source = next(line for line in reversed(program.lines) if name in line)
                np.testing.assert_allclose(reader.values(name), values, 1e-7, 1e-9, err_msg=f"seed {seed}: {source}")
        self.assertGreater(finite, 0.8 * PROGRAMS * STATEMENTS)

    def test_index(self):
        self.check("index")

    def test_ledger(self):
        self.check("ledger")

    def test_short(self):
        self.check("short")


if __name__ == "__main__":
    unittest.main()
