"""Names with their subscripts, calls, and the ledger's rearrangements."""

import math
import operator
import re
from dataclasses import replace

import numpy as np

from .terms import Array, Term, Tokens, apply, axis, constant, coordinate, merged, moved

NAME = re.compile(r"[a-zA-Z]|\\(delta|varphi|omega|alpha|underset|mathrm.*|tilde.*)|\\operatorname\*?\{my.*")
ZERO_OUTSIDE = r", \text{with 0 for an index out of range}"
SCANS = {"cumsum": sum, "cumprod": math.prod, "cummax": np.max, "cummin": np.min}


def place_of(array, subscripts, by_place=False):
    """For each of the array's axes, the term that its subscript is. None where it stays whole."""
    by_letter = (
        not by_place
        and len(subscripts) < len(array.axes)
        and all(place and axis(place.letter) in array.axes for _, place in subscripts)
    )
    if all(name is None for name, _ in subscripts) and not by_letter:
        places = [place for _, place in subscripts]
        return places + [None] * (len(array.axes) - len(places))
    named = {name or axis(place.letter): place for name, place in subscripts}
    return [named.get(name) for name in array.axes]


class ArrayNotation(Tokens):
    """The part of a Formula that has nothing to do with precedence."""

    def __init__(self, text, reader):
        text = " ".join(text.split())
        super().__init__(text.replace(ZERO_OUTSIDE, ""))
        self.reader = reader
        self.scope = reader.scope
        self.outside = constant(0) if ZERO_OUTSIDE in text else None
        self.hidden = axis(reader.batch) if reader.batch and reader.batch not in self.tokens else None
        self.has_batch = False  # whether any array so far has that hidden axis

    def places(self, array, subscripts):
        if self.hidden in array.axes:
            self.has_batch = True
            subscripts = list(subscripts)
            subscripts.insert(array.axes.index(self.hidden), (None, None))
        return place_of(array, subscripts, self.reader.style == "matrix")

    def whole(self, axes):
        """The rest of the line, for an array that has these axes besides its subscripts. None if it is new."""
        return self.expression()

    def is_at_a_name(self):
        return NAME.fullmatch(self.peek())

    def variable(self):
        """Its name, its subscripts as (axis or None, term or None), the shape beneath it, and its exponent."""
        shape = None
        if self.accept(r"\underset"):
            shape = self.axis_list()
            self.take("{")
        name = ""
        while self.accept(r"\delta"):
            name += "δ"
        name += re.sub(r"\\(mathrm|operatorname\*?)|[{}]", "", self.letter())
        # One number or word beneath a name is a part of it, unless an array has that name or it has one above.
        has_tail = re.match(
            r"_ \{ (\d+|\\mathrm\{\w+\}) \} (?!(' )*\^ \{ \( \S+ \) \})", " ".join(self.tokens[:14]) + " "
        )
        is_size = name == "N" and self.starts("_", "{") and f"N_{self.tokens[2]}" in self.reader.legend
        if (has_tail or is_size) and not self.scope.arrays.get(name, Array([])).axes and self.take("_"):
            name += "_" + self.braced()[0]
        subscripts = self.subscripts()
        name += self.primes()
        if self.starts("^", "{", "(") and self.tokens[4:6] == [")", "}"] and self.take("^"):
            name += "_" + self.braced()[1]
        if shape is not None and self.starts("^", "{", r"\top"):
            self.take("^", "{", r"\top", "}")
        exponent = self.group() if shape is not None and self.accept("^") else None
        if shape is not None:
            self.take("}")
        return name, subscripts, shape, exponent

    def primes(self):
        count = 0
        while self.accept("'"):
            count += 1
        return "'" * count

    def subscripts(self):
        found = []
        more = self.accept("_") and self.take("{")
        while more:
            if self.accept(":"):
                found.append((None, None))
            elif self.peek().isalpha() and next(token for token in self.tokens[1:] if token != "'") in ("=", r"\to"):
                name = axis(self.letter())
                found.append((name, self.sum() if self.take() == "=" else self.part(name, axis(self.letter()))))
            else:
                found.append((None, self.expression()))
            more = self.accept(",") or not self.take("}")
        return found

    def part(self, joined, name):
        parts = self.reader.parts[joined]
        start = sum(self.scope.size(before) for before in parts[: parts.index(name)])
        return apply(operator.add, coordinate(name), constant(start))

    def named(self):
        if self.peek().startswith(r"\operatorname*"):
            name = self.take()[len(r"\operatorname*{") : -1]
            return self.call(name, self.take("_") and self.axis_list())
        name, subscripts, shape, exponent = self.variable()
        if name in self.reader.functions:
            return self.call(name, [])
        if name.rstrip("'") in self.scope.sizes:
            return Term(lambda at: np.float64(at[name]), letter=name)
        if name == "e":
            return constant(math.e)
        value = self.element(self.scope.arrays[name], subscripts, self.outside if name.startswith("δ") else None)
        assert shape is None or value.axes == {*shape}, f"{name} is shown as {shape}, and has {value.axes}"
        return apply(np.power, value, exponent) if exponent else value

    def element(self, array, subscripts, fill=None):
        places = self.places(array, subscripts)
        order = tuple(name for name, place in zip(array.axes, places) if place is None)
        places = [place or coordinate(name) for name, place in zip(array.axes, places)]

        def at(at):
            key = tuple(int(place.at(at)) for place in places)
            return np.float64(array.cells[key] if fill is None else array.cells.get(key, fill.at(at)))

        return Term(at, frozenset().union(*(place.axes for place in places)), order=order)

    def arguments(self, is_pointwise):
        self.take("(")
        return self.listed(")")

    def call(self, name, along):
        arguments = self.arguments(self.reader.is_pointwise(name))
        mapped = frozenset().union(*(argument.axes for argument in arguments if self.reader.is_pointwise(name)))
        orders = [[] if mapped else list(argument.order or sorted(argument.axes)) for argument in arguments]
        axes, work_out = self.reader.choose(name, along, orders)
        known = {}

        def result(at):
            values = [
                {tuple(point[name] for name in order): argument.at(point) for point in self.scope.every(order, at)}
                for argument, order in zip(arguments, orders)
            ]
            key = repr(values)
            if key not in known:
                known[key] = work_out(values)
            return known[key]

        whole = Term(lambda at: np.float64(result(at)[tuple(at[name] for name in axes)]), mapped.union(axes))
        places = place_of(Array(axes), self.subscripts())
        return replace(
            moved(whole, {name: place for name, place in zip(axes, places) if place}),
            order=tuple(name for name, place in zip(axes, places) if not place and self.reader.style == "matrix"),
            frame=merged([argument.frame for argument in arguments]),
        )

    def rearrangement(self, token):
        word = re.sub(r"\\(operatorname\*?)?|[{}]", "", token)
        self.take("_")
        if word not in (*SCANS, "reverse"):
            return {
                "rho": self.rho,
                "pad": self.padded,
                "window": self.window,
                "stack": self.stack,
                "concat": self.concat,
            }[word]()
        (name,), x = self.axis_list(), self.atom()
        if word == "reverse":
            return moved(x, {name: apply(lambda i: self.scope.size(name) - 1 - i, coordinate(name))})
        return Term(lambda at: SCANS[word]([x.at({**at, name: i}) for i in range(at[name] + 1)]), x.axes)

    def subscripted(self, term):
        """A whole array that has no name says which axis each subscript is on."""
        return moved(term, {name or axis(place.letter): place for name, place in self.subscripts()})

    def rho(self):
        sources, made = {}, []
        for arrow in " ".join(self.braced()).split(","):
            old, new = ([axis(name) for name in side.split() if name != r"\cdot"] for side in arrow.split(r"\to"))
            made += new
            for which, name in enumerate(old):

                def place(at, which=which, old=old, new=new):
                    fused = np.ravel_multi_index([at[name] for name in new], [self.scope.size(name) for name in new])
                    return np.unravel_index(fused, [self.scope.size(name) for name in old])[which]

                sources[name] = Term(place)
        return moved(self.atom(), sources, made)

    def padded(self):
        fill = self.group()
        if not self.reader.is_ledger and self.tokens[self.closing() + 1] == "_":
            self.take("(")
            array = self.scope.arrays[self.variable()[0]]
            self.take(")")
            return self.element(array, self.subscripts(), fill)
        x = self.atom()
        return Term(
            lambda at: (x if all(0 <= at[name] < self.scope.size(name) for name in x.axes) else fill).at(at), x.axes
        )

    def closing(self):
        depth = 0
        for place, token in enumerate(self.tokens):
            depth += (token == "(") - (token == ")")
            if depth == 0:
                return place
        raise AssertionError(self.tokens)

    def window(self):
        self.take("{")
        source, _ = axis(self.letter()), self.take(r"\to")
        letters = [token for token in self.tokens[: self.tokens.index("}")] if token.isalpha()]
        (place,) = self.listed("}")
        on_axes = Term(lambda at: place.at({name: at[axis(name)] for name in letters}))
        return moved(self.atom(), {source: on_axes}, map(axis, letters))

    def stack(self):
        letter, *_, name = self.axis_list() * 2  # `j`, or `j′ ∈ j`
        self.take("(")
        parts = self.listed(")")
        axes = frozenset([name]).union(*(part.axes for part in parts))
        if len(parts) == 1:  # a weave
            return Term(lambda at: parts[0].at({**at, letter.lstrip("@"): at[name]}), axes)
        return Term(lambda at: parts[at[name]].at(at), axes)

    def concat(self):
        *names, joined = self.axis_list()
        self.reader.parts[joined] = names
        self.take("(")
        parts = self.listed(")")
        places = [(name, part, i) for name, part in zip(names, parts) for i in range(self.scope.size(name))]

        def at(at):
            name, part, i = places[at[joined]]
            return part.at({**at, name: i})

        return Term(at, frozenset([joined]).union(*(part.axes - {name} for name, part in zip(names, parts))))
