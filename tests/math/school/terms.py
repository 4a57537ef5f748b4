"""What formulas are read from, and into."""

import itertools
import re
from collections import namedtuple
from dataclasses import dataclass, field

import numpy as np

TOKEN = re.compile(r"\\(?:mathrm|operatorname\*?|text|tilde|begin|end)\{[^{}]*\}|\\[a-zA-Z]+|\\.|\d+\.?\d*|\S")
DECORATION = re.compile(r"\\(?:left|right|[bB]igg?[lr]?|boldsymbol|mathbin)(?![a-z])|\\,|\\textcolor\{\w+\}|\{\}")


class Tokens:
    def __init__(self, text):
        text = re.sub(r"\^\{((?:\\prime ?)+)", lambda primes: "'" * primes[1].count("prime") + "^{", text)
        text = re.sub(r"\\tilde\{\\tilde\{(\w)\}\}", r"\\tilde{\1~}", text)
        self.tokens = TOKEN.findall(DECORATION.sub(" ", text.replace(r"{\downarrow}", "↓")))

    def peek(self):
        return self.tokens[0] if self.tokens else ""

    def starts(self, *expected):
        return self.tokens[: len(expected)] == list(expected)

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

    def braced(self):
        """The letters and signs of a group, without any braces."""
        depth, inside = 0, []
        while True:
            token = self.letter()
            depth += (token == "{") - (token == "}")
            inside += [token] if token not in "{}" else []
            if depth == 0:
                return inside

    def axis_list(self):
        """The real axes in a group such as {{i\\times(j)}}."""
        inside = self.braced()
        return [axis(token) for before, token in zip(["", *inside], inside) if token[0].isalpha() and before != "("]


def axis(letter):
    """The coordinate that a whole array is read at, which an index of the same letter does not disturb."""
    return "@" + letter


Side = namedtuple("Side", ["name", "size"])
NO_FRAME = (None, None)


def merged(frames):
    """The rows and columns of an element-wise function of values that have these."""
    sides = [[side for side in sides if side] for sides in zip(NO_FRAME, *frames)]
    assert all(len({side.size for side in alike} - {None}) <= 1 for alike in sides), frames
    return tuple(max(alike, key=lambda side: side.size or 0, default=None) for alike in sides)


@dataclass
class Term:
    at: object  # indices and coordinates → number
    axes: frozenset = frozenset()  # of a whole array
    letter: str = ""  # if it is just an index
    order: tuple = ()  # of its axes, where it is written
    frame: tuple = NO_FRAME  # in the matrix style: the Side of its rows and of its columns, if it has them


def apply(function, *terms):
    return Term(
        lambda at: np.float64(function(*(t.at(at) for t in terms))),
        frozenset().union(*(t.axes for t in terms)),
        frame=merged([t.frame for t in terms]),
    )


def constant(value):
    return Term(lambda at: np.float64(value))


def moved(term, sources, new_axes=()):
    """The term with each of some axes read at the coordinate that another term gives."""
    axes = (term.axes - {*sources}).union(new_axes, *(place.axes for place in sources.values()))
    return Term(lambda at: term.at({**at, **{name: int(place.at(at)) for name, place in sources.items()}}), axes)


def coordinate(name):
    return Term(lambda at: at[name], frozenset([name]))


@dataclass
class Array:
    axes: list
    cells: dict = field(default_factory=dict)  # by their coordinates, in that order


@dataclass
class Scope:
    """`sizes` gives the range of each letter, which a prime does not change."""

    sizes: dict
    arrays: dict = field(default_factory=dict)

    def size(self, name):
        return self.sizes[name.strip("@'")]

    def letter_of(self, size):
        (letter,) = (letter for letter, own in self.sizes.items() if own == size)
        return letter

    def every(self, names, at):
        points = itertools.product(*(range(self.size(name)) for name in names))
        return [{**at, **dict(zip(names, point))} for point in points]

    def folded(self, fold, names, body):
        return Term(
            lambda at: np.float64(fold([body.at(inner) for inner in self.every(names, at)])), body.axes - {*names}
        )
