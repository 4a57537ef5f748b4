"""Random programs for the read-back test."""

import random

SIZES = {"i": 2, "j": 3, "k": 2, "m": 6, "n": 5, "t": 3, "b": 2, "g": 2}
COUNTED = {"u": 1}  # until a loop has counted it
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
    "erfc",
    "atan",
    *(f"{function} sin" for function in ["tan", "sinh", "cosh", "expm1"]),
    *(f"{function} sigmoid sin" for function in ["asin", "acos", "log1p", "lgamma"]),
    "round atan",
    "sigmoid",
    "relu",
    "~",
    "⌊ 0.13+",
    "⌈ 0.13+",
]
TWO_ARGUMENTS = [*"+++−−−−××××÷÷", *"⌈⌊<≥∧∨≠"]
DATA = {f"v{axis}": axis for axis in "ijkmnt"}


def apply(function, argument):
    return function + " " * (not function.endswith("0.13+")) + argument


class Program:
    """Deep expressions, fully bracketed, so that every bracket in their mathematics is the printer's own choice."""

    def __init__(self, seed, varying=False):
        self.dice = random.Random(seed)
        self.lines = [LEDGER.replace("j = 3", "j ≤ 7") if varying else LEDGER, "s ← 0.8"]
        self.inputs = {}
        for name, axis in DATA.items():
            numbers = [round(self.dice.uniform(-2, 2), 3) for _ in range(SIZES[axis])]
            if varying and axis in "jmn":
                self.inputs[name] = numbers
            text = " ".join(f"{number:.3f}".replace("-", "¯") for number in numbers)
            self.lines.append(f"{'input ' * (name in self.inputs)}{name} : [{axis}] ← {text}")
        self.lines += [f"w{a}{b} ← sin (v{a} ∘.+ 2×v{b})" for a, b in ["ij", "jk", "ik"]]
        self.outputs = []
        self.axes = {"wij": "ij"}  # of the outputs, in storage order
        self.names = {}  # more leaves, by their axes
        self.calls = False
        self.routines = False

    def output(self, axes, value):
        name = f"out{chr(ord('a') + len(self.outputs))}"
        self.lines.append(f"{name} : [{','.join(axes)}] ← {value}")
        self.outputs.append(name)
        self.axes[name] = axes
        return name

    def add_statements(self, count, depth):
        for _ in range(count):
            axes = self.dice.choice(["", "i", "j", "ij", "jk"])
            self.output(axes, self.expression(axes, depth))

    def add_functions(self):
        """Some that work element by element, and some on whole arrays. Their names start with `my`."""

        def body(depth, axes, **names):
            self.names = names
            text = self.expression(axes, depth)
            self.names = {}
            return text

        def pointwise(*names):
            a, b, c = (self.dice.choice([*names, *names, "s", "¯2"]) for _ in range(3))
            f, g = self.dice.choices("+−×⌈", k=2)
            right = apply(self.dice.choice(ONE_ARGUMENT[2:]), f"({a} {g} ({b} × {c}))")
            return f"({names[0]} {f} ({right}))"

        self.lines += [
            f"myone x ← {pointwise('x')}",
            f"a mytwo x ← {{\n  y ← x + {pointwise('a', 'x')}\n  y ← {pointwise('y', 'a')}\n  myone y\n}}",
            f"mylayer x ← {{\n  y ← (x +.×[j] wjk) + {body(2, 'k', j=['x'])}",
            f"  y × {body(2, 'k', j=['x'], k=['y'])}\n}}",
            f"myscore x ← (+/[i] x²) − {body(2, '', i=['x'])}",
            "mycentre[a] x ← x − mean[a] sin x",
            "mysums x ← (+/[j] x × x) − 1",
        ]
        self.calls = True

    def add_matrices(self):
        """Two that are positive definite. From here on, expressions also sort, group and solve."""
        self.lines += [
            "mik : [i, k] ← (0.4 × wik) + 2 × (⍳[i] ∘.= ⍳[k])",
            "mkji : [k, j, i] ← mik ∘.+ (0.3 × wjk)",
        ]
        self.routines = True

    def add_loop(self):
        self.lines += [
            f"h : [j] ← {self.expression('j', 1)}",
            f"for t {{\n  h ← tanh ((h × vt[t]) − {self.expression('j', 2)})\n  H[t] ← h − t\n}}",
        ]
        self.outputs.append("H")

    def add_update(self):
        self.lines.append(f"wij[i=1] ← (⌽ wij[i=1]) + {self.expression('j', 2)}")
        self.outputs.append("wij")

    def add_control(self):
        """Blocks that give one name a value and blocks that do more, in loops that stop and loops that do not."""

        def test():
            return f"(sin ({self.expression('', 1)} + (+/[j] q))) > 0.11"

        def step():
            return f"q ← sin (q + {self.expression('j', 1)})"

        self.lines += [
            "state q : [j] ← 0.3" if not self.inputs else "q ← 0.3 × vj",
            "state r ← 0.4",
            f"if {test()} {{ {step()} }} else if {test()} {{ {step()} }} else {{ {step()} }}",
            f"for t {{\n  if {test()} {{\n    {step()}\n    r ← r × (+/[j] q²)\n  }}",
            f"  for i {{ if {test()} {{ C[i, t] ← r + vt[t] }} else {{ C[i, t] ← (sin r) × vi[i] }} }}\n}}",
            f"for u ≤ 6 {{\n  {step()}\n  if {test()} {{ r ← r + 1 }} else {{ {step()} ⋄ r ← sin r }}",
            f"  P[u] ← r × (+/[j] q)\n}} until {test()}",
            "assert (|q) ≤ 1",
            "wij[j = 2 × ⍳[i]] ← vi × ((mean[u] P) + ≢[u])",
        ]
        self.outputs += ["q", "r", "C", "P", "wij"]

    def add_gradients(self):
        """Of a loss that reads every output so far."""
        self.lines.append(f"L ← (s × +/ vj) + {' + '.join(f'(+/[…] sin {name})' for name in self.outputs)}")
        self.output("j", "∇vj L")
        self.output("", f"∇s (L × {self.expression('', 1)})")

    def text(self):
        return "\n".join([*self.lines, f"output {', '.join(self.outputs)}\n"])

    def leaf(self, axes):
        axes = "".join(sorted(axes))
        if axes in self.names and self.dice.random() < 0.7:
            return self.dice.choice(self.names[axes])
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

        forms = [dyadic] * 8 + [lambda: apply(choose(ONE_ARGUMENT), x())] * 3
        forms += [
            lambda: f"{x()}²",
            lambda: f"{choose(['√', '⍟'])} (0.1 + |{x()})",
            lambda: f"* sin {x()}",
            lambda: f"(0.5 + |{x()}) pow (tanh {x('')})",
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
                lambda: f"{x(axes + a)}[{a}=1]",
                lambda: f"{x(axes + a)}[{a}={x(some())} > 0.11]",
                lambda: f"argmax[{a}] {self.leaf(axes + a)}",
            ]
        if axes:
            forms.append(lambda: f"softmax[{choose(axes)}] sin {x()}")
            forms += [lambda: f"⌽[{choose(axes)}] {x()}", lambda: f"{choose('+×⌈')}\\[{choose(axes)}] {x()}"]
            forms += self.rearrangements(axes, x)
        if self.calls:
            forms += self.call_forms(axes, x) * 3
        if self.routines:
            forms += self.routine_forms(axes, x) * 2
        return f"({choose(forms)()})"

    def routine_forms(self, axes, x):
        choose = self.dice.choice
        batch = "j" * ("j" in axes)

        def matrix():
            unnamed = f"(mik ∘.+ (0.3 × sin {x(choose('ik') + batch)}))"
            return choose([unnamed, "mkji" if batch else "mik"])

        def grouped(reduced, new):
            values = x(axes.replace(new, "") + reduced)
            sums = f"{choose('++⌈⌊')}/[{reduced} → {new} = {x(reduced)} > 0.11] {values}"
            return f"¯9 ⌈ (9 ⌊ ({sums}))"  # a group may be empty

        forms = [lambda: f"silu {x()}"]
        for a in "ijk":
            if a in axes:
                forms += [
                    lambda a=a: f"{choose('⍋⍒')}[{a}] {self.leaf(axes)}",
                    lambda a=a: f"{choose(['sort', 'rmsnorm'])}[{a}] {x()}",
                    lambda a=a: grouped(choose([b for b in "ijk" if b == a or b not in axes]), a),
                ]
            else:
                forms.append(lambda a=a: f"median[{a}] {x(axes + a)}")
        if "k" in axes and "j" not in axes:
            wider = axes.replace("k", "j")
            forms.append(lambda: f"{x(wider)}[j = {choose('⍋⍒')}[j→k] {self.leaf(wider)}]")
        square = "".join(sorted({*axes} & {*"ik"}))
        if square == "ik":
            forms += [lambda: f"(cholesky[{choose(['i,k', 'k,i'])}] {matrix()}) ∘.+ {x()}"] * 3
        elif square:
            rows = "ik".replace(square, "")
            forms += [lambda: f"{matrix()} solve[{rows},{square}] {x(axes.replace(square, rows))}"] * 3
        else:
            forms += [lambda: f"({choose(['det', 'logdet'])}[i,k] {matrix()}) × {x()}"] * 3
        return forms

    def call_forms(self, axes, x):
        forms = [lambda: f"myone {x()}", lambda: f"{x(self.dice.choice(['', axes]))} mytwo {x()}"]
        if len(axes) == 1:
            forms.append(lambda: f"mycentre[{axes}] {x()}")
        whole_arrays = {
            "": [lambda: f"myscore {x('i')}", lambda: f"myscore wij[j={self.dice.randrange(3)}]"],
            "i": [lambda: "mysums wij", lambda: "mysums ⍉wij"],
            "j": [lambda: "myscore¨[j] wij"],
            "k": [lambda: f"mylayer {x('j')}", lambda: "mysums wjk"],
            "ik": [lambda: "mylayer¨[i] wij"],
        }
        return forms + whole_arrays.get("".join(sorted(axes)), [])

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
