"""The matrix style: a name with too few subscripts is a column or a matrix, and factors side by side multiply as such.

Rows and columns go by their places alone. Axes' names only come along for their sizes.
"""

import math
import operator
import re
from dataclasses import replace

import numpy as np

from .rules import ENDS, Formula
from .terms import NO_FRAME, Side, Term, apply, axis, constant, merged

ANY = Side("", None)  # of the identity and the vector of ones, which take their sizes from their neighbours
# Only an argument that falls back on the ledger's notation has these.
LEDGER_SIGNS = re.compile(
    r"\\(underset|iota|otimes|rho|begin|prod|bigwedge|bigvee|max _|min _|operatorname\*\{(?!my))"
    r"|\\operatorname\{(reverse|stack|concat|pad)|\\sum _ \{ [a-z ,]*\}|_ \{ [a-z] = "
)
BY_ROWS = {
    r"\operatorname{softmax}": lambda x: np.exp(x) / np.exp(x).sum(),
    r"\operatorname{logsoftmax}": lambda x: x - np.log(np.exp(x).sum()),
    r"\operatorname{layernorm}": lambda x: (x - x.mean()) / np.sqrt(1e-5 + x.var()),
    r"\operatorname{rmsnorm}": lambda x: x / np.sqrt(1e-5 + np.mean(x**2)),
    r"\operatorname{sort}": np.sort,
}


def table(term, at):
    rows, columns = (range(side.size if side else 1) for side in term.frame)
    return np.array([[term.at({**at, "row": r, "column": c}) for c in columns] for r in rows])


def of_table(function, term):
    return Term(lambda at: function(table(term, at))[at["row"], at["column"]], frame=term.frame)


def transposed(term):
    return Term(
        lambda at: term.at({**at, "row": at.get("column"), "column": at.get("row")}), term.axes, frame=term.frame[::-1]
    )


def multiplied(a, b):
    if NO_FRAME in (a.frame, b.frame):
        return apply(operator.mul, a, b)
    assert bool(a.frame[1]) == bool(b.frame[0]), f"{a.frame} cannot multiply {b.frame}"
    inner = merged([(a.frame[1], None), (b.frame[0], None)])[0]
    steps = range(inner.size if inner else 1)
    return Term(
        lambda at: sum(a.at({**at, "column": k}) * b.at({**at, "row": k}) for k in steps),
        a.axes | b.axes,
        frame=(a.frame[0], b.frame[1]),
    )


def by_names(term):
    """The same with named axes, as a call or the left of an equation takes it."""
    rows, columns = (side and side.name for side in term.frame)
    assert rows or not columns, "a row stands alone"
    columns = columns and columns + "'" * (columns == rows)
    order = tuple(name for name in (*sorted(term.axes), rows, columns) if name)
    return Term(
        lambda at: term.at({**at, "row": at.get(rows), "column": at.get(columns)}), frozenset(order), order=order
    )


class MatrixFormula(Formula):
    def by_places(self, term):
        order = [name for name in term.order if name != self.hidden]
        stack, order = frozenset(order[:-2]), order[-2:]
        frame = (*(Side(name, self.scope.size(name)) for name in order), None, None)[:2]
        return Term(
            lambda at: term.at({**at, **{name: at[key] for name, key in zip(order, ("row", "column"))}}),
            stack,
            frame=frame,
        )

    def element(self, array, subscripts, fill=None):
        return self.by_places(super().element(array, subscripts, fill))

    def whole(self, axes):
        value = self.expression()
        if value.frame == NO_FRAME and not axes:
            return value
        named = by_names(value)
        if axes is None:
            return named
        assert [self.scope.size(name) for name in axes] == [self.scope.size(name) for name in named.order], axes
        return Term(lambda at: named.at({**at, **{own: at[name] for own, name in zip(named.order, axes)}}))

    def arguments(self, is_pointwise):
        text = " ".join(self.tokens[: self.closing()])
        if is_pointwise:
            return super().arguments(is_pointwise)
        if not LEDGER_SIGNS.search(text):
            return [by_names(argument) for argument in super().arguments(is_pointwise)]
        ledger = Formula("", self.reader)
        ledger.tokens = self.tokens
        return ledger.arguments(is_pointwise)

    def call(self, name, along):
        result = super().call(name, along)
        return result if self.reader.is_pointwise(name) else self.by_places(result)

    def gradient(self):
        return self.by_places(super().gradient())

    def of_matrix(self, function, matrix):
        if self.peek() != "_" and function is not np.linalg.det:
            return of_table(function, matrix)
        return super().of_matrix(function, by_names(matrix))

    def product(self):
        """A product with ⊙ in it has no other kind of factor, or it would need brackets."""
        left, signs = self.power(), set()
        while self.peek() not in ENDS:
            sign = self.accept(r"\odot", r"\bmod", "/", r"\cdot", r"\times")
            right = self.power()
            signs.add(sign == r"\odot")
            function = {r"\odot": operator.mul, r"\bmod": np.mod, "/": operator.truediv}.get(sign)
            left = apply(function, left, right) if function else multiplied(left, right)
        assert len(signs) < 2, "⊙ is mixed with a matrix product"
        return left

    def power(self):
        base = self.atom()
        while self.accept("^"):
            if self.starts("{", r"\top"):
                self.take("{", r"\top", "}")
                base = transposed(base)
            elif self.starts("{", r"\odot"):
                del self.tokens[1]
                base = apply(np.power, base, self.group())
            elif all(base.frame):
                self.take("{", "-", "1", "}")
                base = replace(of_table(np.linalg.inv, base), frame=base.frame[::-1])
            else:
                base = apply(np.power, base, self.group())
        return base

    def atom(self):
        if self.starts(r"\mathbf", "{", "1"):
            self.take(r"\mathbf", "{", "1", "}")
            return replace(constant(1), frame=(ANY, None))
        if self.accept("I"):
            return Term(lambda at: np.float64(at["row"] == at["column"]), frame=(ANY, ANY))
        if self.accept(r"\lVert"):
            (inside,) = self.listed(r"\rVert")
            if all(inside.frame):
                self.take("_", "{", r"\mathrm{F}", "}")
            return Term(lambda at: math.sqrt((table(inside, at) ** 2).sum()))
        if self.starts("[", r"\begin{array}"):
            return self.blocks()
        if self.peek() in BY_ROWS and self.tokens[1] == "(":
            return self.by_rows(BY_ROWS[self.take()], self.atom())
        return super().atom()

    @staticmethod
    def by_rows(function, scores):
        if scores.frame[1]:
            return Term(
                lambda at: function(table(scores, at)[at["row"] if scores.frame[0] else 0])[at["column"]],
                frame=scores.frame,
            )
        return Term(lambda at: function(table(scores, at)[:, 0])[at["row"]], frame=scores.frame)

    def blocks(self):
        self.take("[", r"\begin{array}")
        self.braced()
        parts = [self.expression()]
        side = int(self.peek() == "&")
        while self.accept("&", "\\\\"):
            parts.append(self.expression())
        self.take(r"\end{array}", "]")
        size = sum(part.frame[side].size for part in parts)
        frame = list(parts[0].frame)
        frame[side] = Side(axis(self.scope.letter_of(size)), size)

        def at(at):
            joined = np.concatenate([table(part, at) for part in parts], side)
            return joined[at["row"] if frame[0] else 0, at["column"] if frame[1] else 0]

        return Term(at, frame=tuple(frame))
