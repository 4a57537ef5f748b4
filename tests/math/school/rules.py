"""The school rules, from the loosest to the tightest. An expression becomes a function from indices to a number."""

import math
import operator

import numpy as np

from .routines import RoutineNotation
from .terms import Term, apply, constant, coordinate, merged


def digamma(x):
    y = x + 40
    return math.log(y) - 1 / (2 * y) - 1 / (12 * y**2) + 1 / (120 * y**4) - sum(1 / (x + k) for k in range(40))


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
    r"\operatorname*{argmin}": np.argmin,
    r"\operatorname*{mean}": np.mean,
}
FUNCTIONS = {
    r"\sin": np.sin,
    r"\cos": np.cos,
    r"\tan": np.tan,
    r"\arcsin": np.arcsin,
    r"\arccos": np.arccos,
    r"\arctan": np.arctan,
    r"\sinh": np.sinh,
    r"\cosh": np.cosh,
    r"\tanh": np.tanh,
    r"\Gamma": math.gamma,
    r"\exp": np.exp,
    r"\log": np.log,
    r"\max": lambda *xs: np.max(xs),
    r"\min": lambda *xs: np.min(xs),
    r"\sigma": lambda x: 1 / (1 + np.exp(-x)),
    r"\operatorname{sgn}": np.sign,
    r"\operatorname{erf}": math.erf,
    r"\operatorname{erfc}": math.erfc,
    r"\operatorname{digamma}": digamma,
    r"\operatorname{atan2}": np.arctan2,
    r"\operatorname{round}": np.round,
    r"\operatorname{softplus}": lambda x: np.logaddexp(x, 0),
    r"\operatorname{silu}": lambda x: x / (1 + np.exp(-x)),
    r"\operatorname{gelu}": lambda x: x * (1 + math.erf(x / math.sqrt(2))) / 2,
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
CONSTANTS = {r"\pi": math.pi, r"\infty": math.inf}
TIMES = {r"\cdot", r"\times", r"\odot", r"\otimes"}
ENDS = {"+", "-", ",", "&", "|", ")", "]", "}", "\\\\", r"\}", r"\land", r"\lor", r"\to", "", *RELATIONS}
ENDS |= {close for close, _ in FENCES.values()} | {r"\end{cases}", r"\end{array}", r"\rVert"}


class Formula(RoutineNotation):
    def group(self):
        self.take("{")
        return self.listed("}")[0]

    def listed(self, close):
        items = [self.expression()]
        while self.accept(","):
            items.append(self.expression())
        self.take(close)
        return items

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
            elif self.starts("{", r"\underset"):
                self.take("{", r"\underset")
                axes = self.axis_list()
                self.take("{", r"\cdot", "}", "}")
                left = self.scope.folded(sum, axes, apply(operator.mul, left, self.power()))
            else:
                dot = self.accept(*TIMES) == r"\cdot"
                right = self.power()
                shared = left.axes & right.axes if dot else ()
                assert len(shared) <= 1, "a bare dot has one shared axis"
                left = self.scope.folded(sum, list(shared), apply(operator.mul, left, right))
        return left

    def power(self):
        base = self.atom()
        while self.peek() in ("_", "^"):
            if self.starts("^", "{", r"\top"):
                self.take("^", "{", r"\top", "}")
                base = Term(base.at, base.axes, order=base.order[::-1])
            else:
                base = apply(np.power, base, self.group()) if self.accept("^") else self.subscripted(base)
        return base

    def atom(self):
        token = self.peek()
        if self.is_at_a_group():
            return self.in_groups(FOLDS[token])
        if self.is_at_a_routine():
            return self.routine()
        if self.is_at_an_inverse():
            return self.inverse()
        if token in FOLDS and self.tokens[1] == "_":
            return self.big_operator()
        if token in FUNCTIONS:
            return self.function()
        if self.is_at_a_name():
            return self.named()
        self.take()
        if token[0].isdigit():
            return constant(token)
        if token in CONSTANTS:
            return constant(CONSTANTS[token])
        if token in FENCES:
            close, function = FENCES[token]
            (inside,) = self.listed(close)
            is_size = self.reader.is_ledger and inside.letter and token == r"\lvert"
            return constant(self.scope.size(inside.letter)) if is_size else apply(function, inside)
        if token == r"\frac":
            return (
                self.derivative()
                if self.starts("{", r"\partial")
                else apply(operator.truediv, self.group(), self.group())
            )
        if token == r"\nabla":
            return self.gradient()
        if token == r"\sqrt":
            return apply(np.sqrt, self.group())
        if token == r"\lnot":
            return apply(operator.not_, self.atom())
        if token == r"\iota":
            self.take("_")
            return coordinate(*self.axis_list())
        if token.startswith(r"\operatorname") and ("softmax" in token or "logsumexp" in token):
            return self.softmax(token)
        return self.cases(token) if token in (r"\{", r"\begin{cases}") else self.rearrangement(token)

    def function(self):
        function = FUNCTIONS[self.take()]
        exponent = self.group() if self.accept("^") else constant(1)
        arguments = self.listed(")") if self.accept("(") else [self.product()]
        return apply(np.power, apply(function, *arguments), exponent)

    def derivative(self):
        """∂L over ∂X at some indices, or ∂ over that, before what it reaches as a sum would."""
        self.take("{", r"\partial")
        of = None if self.accept("}") else self.unread(lambda: self.listed("}"))[:-1]
        self.take("{", r"\partial")
        name, subscripts, _, _ = self.variable()
        self.take("}")
        slope = self.reader.slopes(name, of or self.unread(self.product))
        return Term(lambda at: slope(tuple(int(place.at(at)) for _, place in subscripts), at))

    def gradient(self):
        self.take("_", "{")
        name = self.variable()[0]
        self.take("}")
        slope, axes = self.reader.slopes(name, self.unread(self.atom)), self.scope.arrays[name].axes
        return Term(lambda at: slope(tuple(at[name] for name in axes), at), frozenset(axes), order=tuple(axes))

    def unread(self, rule):
        """The tokens that a rule takes."""
        before = list(self.tokens)
        rule()
        return before[: len(before) - len(self.tokens)]

    def big_operator(self):
        """Its body reaches to the next + or −, but a mean's is in brackets."""
        token = self.take()
        fold = FOLDS[token]
        self.take("_")
        if self.tokens[1] != "0" and next(token for token in self.tokens if token in "=}") == "}":  # no limits
            return self.scope.folded(fold, self.axis_list(), self.atom() if "mean" in token else self.product())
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
        return Term(
            lambda at: np.float64(fold([body.at({**at, letter: i}) for i in range(int(last.at(at)) + 1)])),
            frame=body.frame,
        )

    def softmax(self, word):
        self.take("_")
        names = self.axis_list()
        names = names if "*" in word else [name.lstrip("@") for name in names]
        scores = apply(np.exp, self.atom())
        if "logsumexp" in word:
            return apply(np.log, self.scope.folded(sum, names, scores))
        shares = apply(operator.truediv, scores, self.scope.folded(sum, names, scores))
        shares = apply(np.log, shares) if "log" in word else shares
        return self.at_the_bar(shares)

    def cases(self, opening):
        closed = opening == r"\{"
        if closed:
            self.take(r"\begin{array}", "{", "l", "l", "}")
        rows = []
        while not rows or self.accept("\\\\"):
            value = self.expression()
            self.take("&")
            rows.append((value, self.expression() if self.take() == r"\text{if }" else constant(1)))
        self.take(*([r"\end{array}", r"\}"] if closed else [r"\end{cases}"]))
        axes = frozenset().union(*(value.axes | test.axes for value, test in rows))
        return Term(
            lambda at: next(value for value, test in rows if test.at(at)).at(at),
            axes,
            frame=merged([value.frame for value, _ in rows]),
        )
