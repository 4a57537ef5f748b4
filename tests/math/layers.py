"""Random programs that matrices can say, with a batch and with heads."""

from programs import Program


class Layers(Program):
    """`i` and `k` are as long, so that a wrong transpose gives wrong numbers and not only a wrong shape."""

    def __init__(self, seed):
        super().__init__(seed)
        self.lines += [
            "axis batch = 2 ⍝ $b$\naxis g = 2\naxis k ≅ i",
            "xbij : [batch, i, j] ← sin (⍳[batch] ∘.+ (0.7 × ⍳[i]) ∘.− 1.3 × ⍳[j])",
            *(f"w{c} : [j, g, k] ← cos ((⍳[j] ∘.× ({n} + ⍳[g])) ∘.+ 0.9 × ⍳[k])" for n, c in enumerate("qkvo", 1)),
            "mik ← (0.4 × wik) + 2 × (⍳[i] ∘.= ⍳[k])",
            "wnk ← sin (vn ∘.+ vk)",
        ]

    def output(self, axes, value):
        name = super().output(axes, value)
        self.lines[-1] = self.lines[-1].replace("[b,", "[batch,", 1)
        return name

    def add_layers(self):
        for axes in self.dice.choices(["", "i", "j", "ij", "ji", "ik", "ki", "kj"], k=16):
            self.output(axes, self.layer("".join(sorted(axes)), 3))

    def add_attention(self):
        mask = self.dice.choice(
            ["(⍳[i] ∘.≥ ⍳[i′]) where (scores, ¯∞)", "(⍳[i] ∘.< ⍳[i′]) where (¯∞, scores)", "scores"]
        )
        self.lines += [
            "inputs ← xbij ∘.× vj",
            "queries ← inputs +.× wq",
            "keys ← ρ[i→i′] (wk +.× inputs)",
            "scores ← (queries +.×[k] keys) ÷ √≢[k]",
            f"weights ← softmax[{self.dice.choice(['i′', 'i′', 'i'])}] {mask}",
            "blend ← weights +.×[i′] ρ[i→i′] (inputs +.× wv)",
        ]
        result = self.output("bij", "layernorm[j] (inputs + blend +.×[g,k] wo)")
        self.output("", f"s × mean[batch,i,j] (gelu {result})²")

    def add_convolution(self):
        window = self.dice.choice(["j + k − 1", "j + k", "j + 2k − 2", "j + 2k − 1"])
        self.lines.append(f"padded ← 0 ⧉[j → {window}] vj\nwindows ← (0 ⧉[j → {window}] sin vj) +.×[k] wik")
        self.output("ij", "windows + padded +.×[k] wik")
        self.output("i", "vk +.× ⧉[j → i + k] vj")

    def layer(self, axes, depth):
        choose = self.dice.choice
        if depth == 0:
            return f"w{axes}" if len(axes) == 2 else f"v{axes}" if axes else choose(["s", "2", "¯0.6"])

        def x(inner=axes):
            return self.layer("".join(sorted(inner)), depth - 1)

        def some():
            return "".join(axis for axis in axes if self.dice.random() < 0.6)

        def dyadic():
            a, b = self.dice.sample([x(), x(some())], 2)
            return f"{a} ∘.{choose('+−××⌈')} {b}"

        a = choose([axis for axis in "ijk" if axis not in axes])
        left, right = self.dice.sample([axes[:1], axes[1:]], 2)
        forms = [dyadic] * 3 + [lambda: f"{x(left + a)} +.×[{a}] {x(right + a)}"] * 4
        forms += [
            lambda: f"{choose(['tanh', 'relu', '−', 'sigmoid', '* sin'])} {x()}",
            lambda: f"(sin {x()})²",
            lambda: f"{x()} ∘.÷ (2 + sin {x(some())})",
        ]
        if len(axes) < 2:
            forms += [
                lambda: f"+/[{a}] {x(axes + a)}",
                lambda: f"(tanh {self.layer(''.join(sorted(axes + a)), 0)})[{a}=1]",
            ]
        if not axes:
            forms += [lambda: f"mean[i,j] {x('ij')}²", lambda: f"norm[j] {x('j')}", lambda: "logdet[i,k] mik"]
        else:
            forms += [lambda: f"softmax[{choose(axes)}] sin {x()}", lambda: f"(w{axes} > 0.1) where (w{axes}, 0)"][
                : len(axes)
            ]
        if len(axes) == 2:
            forms.append(lambda: f"{x(axes[0])} ∘.{choose('+×')} {x(axes[1])}")
        if "k" in axes and "i" not in axes:
            forms.append(lambda: f"mik solve[i,k] {x(axes.replace('k', 'i'))}")
        if axes == "k":
            forms += [lambda: f"wnk +.× join[n] ({x('i')}, {x('j')})"] * 2
        return f"({choose(forms)()})"
