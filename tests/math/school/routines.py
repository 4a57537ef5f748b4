"""Sorting, groups and linear algebra."""

import itertools
import math
import re

import numpy as np

from .arrays import ArrayNotation
from .terms import Term, axis

# What each does to its arguments along the indices beneath it, and which of those its result has.
ROUTINES = {
    "argsort": (lambda x: np.argsort(x, kind="stable"), slice(1)),
    "argsort↓": (lambda x: np.argsort(-x, kind="stable"), slice(1)),
    "sort": (np.sort, slice(1)),
    "median": (np.median, slice(0)),
    "rmsnorm": (lambda x: x / np.sqrt(1e-5 + np.mean(x**2)), slice(1)),
    "layernorm": (lambda x: (x - x.mean()) / np.sqrt(1e-5 + x.var()), slice(1)),
    "solve": (np.linalg.solve, slice(1, 2)),
    "chol": (lambda a: np.linalg.cholesky((a + a.T) / 2), slice(2)),
    "det": (np.linalg.det, slice(0)),
}
EMPTY = {r"\sum": 0, r"\max": -math.inf, r"\min": math.inf}


def word_of(token):
    return re.sub(r"\\operatorname\*?|[{}]", "", token)


class RoutineNotation(ArrayNotation):
    def is_at_a_routine(self):
        return word_of(self.peek()) in ROUTINES

    def cells(self, term, names, at):
        values = [term.at(point) for point in self.scope.every(names, at)]
        return np.reshape(values, [self.scope.size(name) for name in names])

    def routine(self):
        """Of a matrix by its name, or else along the indices or axes beneath it."""
        token = self.take()
        function, kept = ROUTINES[word_of(token)]
        if self.accept("("):
            (matrix,) = self.listed(")")
            return self.of_matrix(function, matrix)
        self.take("_")
        arrow = r"\to" in self.tokens[: self.tokens.index("(")]
        names = [name if "*" in token else name.lstrip("@") for name in self.axis_list()]
        made = [names.pop()] if arrow else names[kept]
        self.take("(")
        first, *others = self.listed(")")

        def at(at):
            result = function(self.cells(first, names, at), *(self.cells(other, names[:1], at) for other in others))
            return np.float64(result[tuple(at[name] for name in made)])

        axes = first.axes.union(*(other.axes for other in others)) - {*names}
        return self.at_the_bar(Term(at, axes.union(made if "*" in token else [])))

    def at_the_bar(self, term):
        if not self.starts("|", "_"):
            return term
        self.take("|", "_", "{")
        places = {}
        while not places or self.accept(","):
            letter, _ = self.letter(), self.take("=")
            places[letter] = self.expression()
        self.take("}")
        return Term(lambda at: term.at({**at, **{letter: int(place.at(at)) for letter, place in places.items()}}))

    def of_matrix(self, function, matrix):
        places = [place for _, place in self.subscripts()]
        return Term(
            lambda at: np.float64(
                function(self.cells(matrix, matrix.order, at))[tuple(int(place.at(at)) for place in places)]
            )
        )

    def is_at_an_inverse(self):
        if self.reader.is_ledger or self.peek() != "(":
            return False
        end = self.closing()
        return self.tokens[max(end - 5, 0) : end + 2] == ["^", "{", "-", "1", "}", ")", "_"]

    def inverse(self):
        self.take("(")
        is_bracketed = self.accept("(")
        matrix = self.listed(")")[0] if is_bracketed else self.named()
        self.take("^", "{", "-", "1", "}", ")")
        return self.of_matrix(np.linalg.inv, matrix)

    def is_at_a_group(self):
        if self.peek() not in EMPTY or self.tokens[1] != "_":
            return False
        signs = (token for token in self.tokens[2:] if not re.fullmatch(r"[a-z{},']", token))
        return next(signs, "") in (r"\colon", r"\to")

    def in_groups(self, fold):
        """Over `e: Iₑ = n`, or over `edge → node = I`."""
        empty = EMPTY[self.take()]
        self.take("_")
        before = list(itertools.takewhile(lambda token: token not in (r"\colon", r"\to"), self.tokens))
        del self.tokens[: len(before)]
        reduced = re.findall(r"[a-z]'*", "".join(before))
        if self.take() == r"\colon":
            tests = self.listed("}")
            indices = {}
        else:
            reduced, tests, indices = [axis(letter) for letter in reduced], [], {}
            while not indices or self.accept(","):
                name, _ = axis(self.letter()), self.take("=")
                indices[name] = self.expression()
            self.take("}")
        body = self.product()

        def at(at):
            members = [
                body.at(inner)
                for inner in self.scope.every(reduced, at)
                if all(test.at(inner) for test in tests)
                and all(index.at(inner) == at[name] for name, index in indices.items())
            ]
            return np.float64(fold([empty, *members]))

        axes = body.axes.union(*(index.axes for index in indices.values())) - {*reduced}
        return Term(at, axes.union(indices))
