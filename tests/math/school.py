"""Reads the LaTeX of `mc --emit=latex` by the school rules of precedence, and works out its values.

It knows nothing of M. An expression becomes a function from the indices in force to a number.
"""

import itertools
import math
import operator
import re
from dataclasses import dataclass

import numpy as np

TOKEN = re.compile(r"\\(?:mathrm|operatorname\*?|text|begin|end)\{[^{}]*\}|\\[a-zA-Z]+|\\.|\d+\.?\d*|\S")
DECORATION = re.compile(r"\\(?:left|right|[bB]igg?[lr]?|boldsymbol|mathbin)(?![a-z])|\\,|\\textcolor\{\w+\}|\{\}")
RELATIONS = {
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
    r"\neq": operator.ne,
    r"\leq": operator.le,
    r"\geq": operator.ge,
}
FOLDS = {
    r"\sum": sum,
    r"\prod": math.prod,
    r"\max": np.max,
    r"\min": np.min,
    r"\bigwedge": all,
    r"\bigvee": any,
    r"\operatorname*{argmax}": np.argmax,
    r"\operatorname*{mean}": np.mean,
}
FUNCTIONS = {
    r"\sin": np.sin,
    r"\cos": np.cos,
    r"\tanh": np.tanh,
    r"\exp": np.exp,
    r"\log": np.log,
    r"\max": lambda *xs: np.max(xs),
    r"\min": lambda *xs: np.min(xs),
    r"\sigma": lambda x: 1 / (1 + np.exp(-x)),
    r"\operatorname{sgn}": np.sign,
    r"\operatorname{erf}": math.erf,
    r"\operatorname{relu}": lambda x: max(x, 0),
}
FENCES = {
    "(": (")", lambda x: x),
    "[": ("]", lambda x: x),
    "{": ("}", lambda x: x),
    r"\lvert": (r"\rvert", abs),
    r"\lfloor": (r"\rfloor", np.floor),
    r"\lceil": (r"\rceil", np.ceil),
}
TIMES = {r"\cdot", r"\times", r"\odot", r"\otimes"}
ENDS = {"+", "-", ",", "&", "|", ")", "]", "}", "\\\\", r"\}", r"\land", r"\lor", "", *RELATIONS}
ENDS |= {close for close, _ in FENCES.values()} | {r"\end{cases}", r"\end{array}"}


@dataclass
class Term:
    at: object  # indices → number
    axes: frozenset = frozenset()  # in ledger notation, those that it has
    letter: str = ""  # if it is just an index


def apply(function, *terms):
    return Term(
        lambda at: np.float64(function(*(t.at(at) for t in terms))), frozenset().union(*(t.axes for t in terms))
    )


def constant(value):
    return Term(lambda at: np.float64(value))


class Reader:
    """`sizes` gives the range of each letter, which a prime does not change."""

    def __init__(self, sizes):
        self.sizes = sizes
        self.arrays = {}  # name → {indices: number}
        self.shapes = {}  # name → axes, as ledger notation last showed them

    def read(self, latex):
        body = latex.split("\\begin{align*}\n")[1].split("\n\\end{align*}")[0]
        rows = []
        for row in body.split(" \\\\\n"):
            depth = 2 * row.count(r"\qquad") + row.count(r"\quad")
            text = re.sub(r"\\q?quad", "", row.replace("&", "", 1)).strip()
            if text.startswith("{}"):
                rows[-1][1] += " " + text
            else:
                rows.append([depth, text])
        with np.errstate(all="ignore"):
            self.run(rows, {})

    def values(self, name):
        return [value for _, value in sorted(self.arrays[name].items())]

    def run(self, rows, at):
        while rows:
            (depth, text), *rows = rows
            if loop := re.fullmatch(r"\\textbf\{for \}(\S+) = 0, \\ldots, (\d+)\\colon", text):
                body = list(itertools.takewhile(lambda row, depth=depth: row[0] > depth, rows))
                rows = rows[len(body) :]
                for step in range(int(loop[2]) + 1):
                    self.run(body, {**at, loop[1]: step})
            else:
                self.equation(text, at)

    def equation(self, text, loops):
        self.tokens = TOKEN.findall(DECORATION.sub(" ", text))
        name, indices, shape = self.variable()
        assert self.take() in ("=", r"\leftarrow"), text
        letters = [*shape, *(index.letter for index in indices if index.letter)]
        free = [letter for letter in letters if letter not in loops]
        if re.fullmatch(r"\( ([-\d. ]+, )+[-\d. ]+\)", " ".join(self.tokens)):
            self.arrays[name] = {(i,): float(x) for i, x in enumerate("".join(self.tokens[1:-1]).split(","))}
            return
        value = self.expression()
        assert not self.tokens, f"{text}: stopped before {self.tokens}"
        cells = {self.key(indices, shape, at): value.at(at) for at in self.every(free, loops)}
        self.arrays.setdefault(name, {}).update(cells)

    def every(self, letters, at):
        ranges = [range(self.sizes[letter.rstrip("'")]) for letter in letters]
        return [{**at, **dict(zip(letters, point))} for point in itertools.product(*ranges)]

    @staticmethod
    def key(indices, shape, at):
        return (*(int(index.at(at)) for index in indices), *(at[axis] for axis in shape))

    def peek(self):
        return self.tokens[0] if self.tokens else ""

    def take(self, *expected):
        taken = [self.tokens.pop(0) for _ in expected or [None]]
        assert not expected or tuple(taken) == expected, (taken, expected, self.tokens)
        return taken[0]

    def accept(self, *choices):
        return self.take() if self.peek() in choices else None

    def letter(self):
        letter = self.take()
        while self.accept("'"):
            letter += "'"
        return letter

    def group(self):
        self.take("{")
        inside = self.expression()
        self.take("}")
        return inside

    def listed(self, close):
        items = [self.expression()]
        while self.accept(","):
            items.append(self.expression())
        self.take(close)
        return items

    def axis_list(self):
        """The real axes in a group such as {{i\\times(j)}}."""
        depth, axes, previous = 0, [], ""
        while True:
            token = self.letter()
            depth += (token in "{(") - (token in "})")
            if token[0].isalpha() and previous != "(":
                axes.append(token)
            previous = token
            if depth == 0:
                return axes

    # From the loosest rule to the tightest.

    def expression(self):
        left = self.conjunction()
        while self.accept(r"\lor"):
            left = apply(lambda a, b: a != 0 or b != 0, left, self.conjunction())
        return left

    def conjunction(self):
        left = self.relation()
        while self.accept(r"\land"):
            left = apply(lambda a, b: a != 0 and b != 0, left, self.relation())
        return left

    def relation(self):
        left, chain = self.sum(), None
        while sign := self.accept(*RELATIONS):
            right = self.sum()
            test = apply(RELATIONS[sign], left, right)
            left, chain = right, apply(operator.mul, chain, test) if chain else test
        return chain or left

    def sum(self):
        left = apply(operator.neg, self.product()) if self.accept("-") else self.product()
        while sign := self.accept("+", "-"):
            left = apply(operator.add if sign == "+" else operator.sub, left, self.product())
        return left

    def product(self):
        left = self.power()
        while self.peek() not in ENDS:
            if self.accept(r"\bmod"):
                left = apply(np.mod, left, self.power())
            elif self.accept("/"):
                left = apply(operator.truediv, left, self.power())
            elif self.tokens[:2] == ["{", r"\underset"]:
                self.take("{", r"\underset")
                axes = self.axis_list()
                self.take("{", r"\cdot", "}", "}")
                left = self.folded(sum, axes, apply(operator.mul, left, self.power()))
            else:
                dot = self.accept(*TIMES) == r"\cdot"
                right = self.power()
                shared = left.axes & right.axes if dot else ()
                assert len(shared) <= 1, "a bare dot has one shared axis"
                left = self.folded(sum, list(shared), apply(operator.mul, left, right))
        return left

    def power(self):
        base = self.atom()
        return apply(np.power, base, self.group()) if self.accept("^") else base

    def atom(self):
        token = self.peek()
        if token in FOLDS and self.tokens[1] == "_":
            return self.big_operator()
        if token in FUNCTIONS:
            return self.function()
        if token[0].isalpha() or token.startswith(r"\mathrm") or token == r"\underset":
            return self.element()
        self.take()
        if token[0].isdigit():
            return constant(token)
        if token in FENCES:
            close, function = FENCES[token]
            (inside,) = self.listed(close)
            is_size = self.shapes and inside.letter and token == r"\lvert"
            return constant(self.sizes[inside.letter]) if is_size else apply(function, inside)
        if token == r"\frac":
            return apply(operator.truediv, self.group(), self.group())
        if token == r"\sqrt":
            return apply(np.sqrt, self.group())
        if token == r"\lnot":
            return apply(operator.not_, self.atom())
        if token == r"\iota":
            self.take("_")
            (axis,) = self.axis_list()
            return Term(lambda at: at[axis], frozenset([axis]))
        if token == r"\operatorname{pad}":
            return self.padded()
        if token.startswith(r"\operatorname") and "softmax" in token:
            return self.softmax()
        return self.cases(token)

    def function(self):
        function = FUNCTIONS[self.take()]
        exponent = self.group() if self.accept("^") else constant(1)
        arguments = self.listed(")") if self.accept("(") else [self.product()]
        return apply(np.power, apply(function, *arguments), exponent)

    def variable(self):
        shape = None
        if self.accept(r"\underset"):
            shape = self.axis_list()
            self.take("{")
        name = self.letter().removeprefix(r"\mathrm{").removesuffix("}")
        indices = self.listed("}") if self.accept("_") and self.take("{") else []
        if shape is not None:
            self.shapes[name] = shape
            self.exponent = self.group() if self.accept("^") else None
            self.take("}")
        return name, indices, self.shapes.get(name, [])

    def element(self):
        self.exponent = None
        name, indices, shape = self.variable()
        if name.rstrip("'") in self.sizes:
            return Term(lambda at: np.float64(at[name]), letter=name)
        if name == "e":
            return constant(math.e)
        cells = self.arrays[name]
        value = Term(lambda at: np.float64(cells[self.key(indices, shape, at)]), frozenset(shape))
        return apply(np.power, value, self.exponent) if self.exponent else value

    def folded(self, fold, letters, body):
        return Term(
            lambda at: np.float64(fold([body.at(inner) for inner in self.every(letters, at)])), body.axes - {*letters}
        )

    def big_operator(self):
        """Its body reaches to the next + or −, but a mean's is in brackets."""
        token = self.take()
        fold = FOLDS[token]
        self.take("_")
        if self.tokens[1] == "{":
            return self.folded(fold, self.axis_list(), self.atom() if "mean" in token else self.product())
        self.take("{")
        if self.accept("0"):
            self.take(r"\leq")
            letter, sign, limit = self.letter(), self.take(), self.listed("}")[0]
            last = apply(lambda n: n - 1, limit) if sign == "<" else limit
        else:
            letter = self.letter()
            self.take("=", "0", "}", "^")
            last = self.group()
        body = self.product()
        return Term(lambda at: np.float64(fold([body.at({**at, letter: i}) for i in range(int(last.at(at)) + 1)])))

    def softmax(self):
        self.take("_")
        letters = self.axis_list()
        scores = apply(np.exp, self.atom())
        shares = apply(operator.truediv, scores, self.folded(sum, letters, scores))
        if self.tokens[:2] != ["|", "_"]:
            return shares
        self.take("|", "_", "{")
        letter, _, (place,) = self.letter(), self.take("="), self.listed("}")
        return Term(lambda at: shares.at({**at, letter: int(place.at(at))}))

    def padded(self):
        self.take("_")
        fill = self.group()
        self.take("(")
        cells = self.arrays[self.variable()[0]]
        self.take(")", "_", "{")
        indices = self.listed("}")
        return Term(lambda at: np.float64(cells.get(self.key(indices, [], at), fill.at(at))))

    def cases(self, opening):
        closed = opening == r"\{"
        assert closed or opening == r"\begin{cases}", (opening, self.tokens)
        if closed:
            self.take(r"\begin{array}", "{", "l", "l", "}")
        rows = []
        while not rows or self.accept("\\\\"):
            value = self.expression()
            self.take("&")
            rows.append((value, self.expression() if self.take() == r"\text{if }" else constant(1)))
        self.take(*([r"\end{array}", r"\}"] if closed else [r"\end{cases}"]))
        axes = frozenset().union(*(value.axes | test.axes for value, test in rows))
        return Term(lambda at: next(value for value, test in rows if test.at(at)).at(at), axes)
