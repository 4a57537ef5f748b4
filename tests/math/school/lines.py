"""Equations, loops, blocks and definitions, in order."""

import copy
import itertools
import re
from dataclasses import dataclass

import numpy as np

from .matrices import MatrixFormula
from .rules import Formula
from .terms import Array, Scope, axis, coordinate

LOOP = re.compile(r"\\textbf\{for \}(\S+) = (.+?), (?:\\ldots, )?(.+)\\colon")
SIZES, BATCH = r"\text{with }", re.compile(r"\\text\{for each \}(\w) = 0, \\ldots, (.*)\\text\{ \(.*left out\}")
MASK = re.compile(r",\s+(?=M'*_\{[a-z',]+\}(?:\^\{\(\d+\)\})? = )")
BRANCH = re.compile(r"\\textbf\{(if |else if |else)\}(.*)\\colon")
UNTIL, ASSERT, STATE = r"\textbf{until }", r"\textbf{assert }", r"\textbf{state }"
BLOCK = re.compile(r"\\textbf\{function \}(.*)\\colon")
HEADER = re.compile(r"(\\operatorname\*?\{my\w+\}|\\varphi(_\{\d+\})?).*? = ")
STEP = 1e-6


@dataclass
class Definition:
    along: list  # the axes beneath its name
    parameters: list  # (name, shape or None)
    rows: list
    result: str


class Reader:
    """`sizes` gives the range of each letter. `data` gives the axes of the names that are written as lists, and
    `inputs` the numbers of those that are not written at all."""

    def __init__(self, style, sizes, data, inputs):
        self.style = style
        self.batch = None  # the letter that is left out
        self.legend = set()  # the symbols of sizes
        self.scope = Scope(dict(sizes))
        self.inputs = inputs
        self.data = data
        self.is_ledger = style in ("ledger", "short")
        self.functions = {}
        self.parts = {}  # of each axis that a concat made
        self.outer = None  # the program, if this reads a call
        self.history = []  # each equation so far: (name, text, loops, the arrays before it)

    def read(self, latex):
        rows = []
        for body in re.findall(r"\\begin\{align\*\}\n(.*?)\n\\end\{align\*\}", latex, re.DOTALL):
            for row in body.split(" \\\\\n"):
                margin = re.match(r"(\s*&(\\q?quad)*)?", row)[0]
                depth = 2 * margin.count(r"\qquad") + margin.count(r"\quad")
                text = re.sub(r"\\q?quad", "", row.replace("&", "", 1)).strip()
                if text.startswith("{}"):
                    rows[-1][1] += " " + text.removeprefix("{}")
                else:
                    rows.append([depth, text])
        while rows[-1][1].startswith(r"\text{"):
            self.take_legend(rows.pop()[1])
        with np.errstate(all="ignore"):
            self.run(rows, {})

    def take_legend(self, text):
        if batch := BATCH.fullmatch(text):
            self.batch = batch[1]
            assert self.number(batch[2]) == self.scope.size(self.batch) - 1
            return
        for symbol, size in re.findall(r"(\S+) = (\d+)", text.removeprefix(SIZES)):
            name = re.sub(r"\\mathrm|[{}]", "", symbol)
            self.legend.add(name)
            self.scope.arrays[name] = Array([], {(): float(size)})

    def formula(self, text):
        return (MatrixFormula if self.style == "matrix" else Formula)(text, self)

    def number(self, text):
        return int(self.formula(text).expression().at({}))

    def values(self, name, letters):
        """In the order of the axes with these letters, if its subscripts have them."""
        array = self.scope.arrays[name]
        own = [name.strip("@'") for name in array.axes]
        order = [own.index(letter) for letter in letters] if sorted(own) == sorted(letters) else range(len(own))
        return [array.cells[key] for key in sorted(array.cells, key=lambda key: [key[at] for at in order])]

    def run(self, rows, loops):
        chosen = False
        while rows:
            (depth, text), *rows = rows
            body = list(itertools.takewhile(lambda row, depth=depth: row[0] > depth, rows))
            rows = rows[len(body) :]
            if loop := LOOP.fullmatch(text):
                first, last = self.number(loop[2]), self.number(loop[3])
                until = rows.pop(0)[1].removeprefix(UNTIL) if rows and rows[0][1].startswith(UNTIL) else None
                for step in range(first, last + 1) if first < last else range(first, last - 1, -1):
                    self.run(body, {**loops, loop[1]: step})
                    if until and self.holds(until, {**loops, loop[1]: step}):
                        break
                if until:
                    self.scope.sizes[loop[1]] = step + 1
                if until and rows and rows[0][1].endswith(f"= {loop[1]} + 1"):
                    self.equation(rows.pop(0)[1], {**loops, loop[1]: step})
            elif branch := BRANCH.fullmatch(text):
                chosen = chosen and branch[1] != "if "
                if not chosen and (branch[1] == "else" or self.holds(branch[2], loops)):
                    self.run(body, loops)
                    chosen = True
            elif text.startswith(ASSERT):
                condition, _, letters = text.removeprefix(ASSERT).partition(r"\text{ for all }")
                assert self.holds(condition, loops, letters.split(", ") if letters else []), text
            elif r"\in " in text:
                self.take_inputs(text)
            elif BLOCK.fullmatch(text):
                self.define(body[:-1], body[-1][1])
            elif HEADER.match(text):
                self.define([], text)
            else:
                try:
                    self.equation(text.removeprefix(STATE).removesuffix(r"\text{ at first}"), loops)
                except Exception as error:
                    error.add_note(f"in {text}")
                    raise

    def holds(self, text, loops, letters=()):
        line = self.formula(text)
        condition = line.expression()
        assert not line.tokens, f"stopped before {line.tokens} in {text}"
        return all(condition.at(at) for at in self.scope.every([*letters, *condition.axes], loops))

    def take_inputs(self, text):
        """Sizes that the caller chooses, which are the capitals of their indices, and arrays."""
        for size, bound in re.findall(r"([A-Z]) \\in \\\{1, \\ldots, (\d+)\\\}", text):
            assert self.scope.size(size.lower()) <= int(bound)
            self.scope.arrays[size] = Array([], {(): float(self.scope.size(size.lower()))})
        for name, numbers in self.inputs.items():
            if rf"\mathrm{{{name}}}" in text:
                self.scope.arrays[name] = Array([axis(self.data[name])], {(i,): x for i, x in enumerate(numbers)})

    def equation(self, text, loops):
        text, *masks = MASK.split(text)
        for mask in masks:
            self.scope.arrays.pop(self.formula(mask).variable()[0], None)
            self.equation(mask, loops)
        line = self.formula(text)
        letters = list(itertools.takewhile(lambda token: token not in ("=", r"\leftarrow"), line.tokens))[1:]
        name, subscripts, shape, _ = line.variable()
        defines = line.take() == "="
        self.history.append((name, text, loops, dict(self.scope.arrays)))
        if re.fullmatch(r"\( ([-\d. ]+, )+[-\d. ]+\)", " ".join(line.tokens)):
            numbers = "".join(line.tokens[1:-1]).split(",")
            self.scope.arrays[name] = Array([axis(self.data[name])], {(i,): float(x) for i, x in enumerate(numbers)})
            return
        old = self.scope.arrays.get(name)
        assert defines or old, text
        self.scope.arrays[name] = self.filled(old if subscripts else None, subscripts, shape, line, loops, letters)

    def filled(self, old, subscripts, shape, line, loops, tokens=()):
        """The array, with the cells that the subscripts pick set to the rest of the line.

        A subscript such as `J i + j` runs over a fused axis, by the letters among the `tokens` of the left side.
        """
        if old:
            array = Array(old.axes, dict(old.cells))
            places = line.places(array, subscripts)
            value = line.whole([name for name, place in zip(array.axes, places) if not place and name != line.hidden])
            if line.has_batch and line.hidden not in array.axes:  # until now it was the same for the whole batch
                batch = range(self.scope.size(line.hidden))
                array = Array([line.hidden, *old.axes], {(b, *key): x for b in batch for key, x in old.cells.items()})
                places = line.places(array, subscripts)
        else:
            value = line.whole(None)
            rest = shape or (value.order if self.style == "matrix" else sorted(value.axes) if shape == [] else [])
            array = Array([axis(place.letter or "time") for _, place in subscripts] + list(rest))
            if line.has_batch:
                array.axes.insert(0, line.hidden)
            places = line.places(array, subscripts)
        assert not line.tokens, f"stopped before {line.tokens}"
        free = [place.letter if place else name for name, place in zip(array.axes, places)]
        factors = [letter for letter in "ij" if letter in tokens and letter not in free and None in free]
        if len(factors) == 2 and not old:
            array.axes[array.axes.index(axis("time"))] = axis(
                self.scope.letter_of(self.scope.size("i") * self.scope.size("j"))
            )
            places = line.places(array, subscripts)
        places = [place or coordinate(name) for name, place in zip(array.axes, places)]
        for at in self.scope.every(
            [name for name in free + factors * (len(factors) == 2) if name and name not in loops], loops
        ):
            array.cells[tuple(int(place.at(at)) for place in places)] = value.at(at)
        return array

    @staticmethod
    def header(line):
        word = line.take()
        name = re.sub(r"\\operatorname\*?|[{}]", "", word)
        along = line.axis_list() if "*" in word and line.take("_") else []
        if name == r"\varphi" and line.accept("_"):
            name += "_" + line.braced()[0]
        parameters = []
        while line.accept("(", ","):
            parameter, _, shape, _ = line.variable()
            parameters.append((parameter, shape))
        line.take(")")
        return name, along, parameters

    def define(self, rows, result):
        name, along, parameters = self.header(Formula(result, self))
        self.functions.setdefault(name, []).append(Definition(along, parameters, rows, result))

    def is_pointwise(self, name):
        """Whether it is defined for numbers, with no indices or shapes at all."""
        first = self.functions[name][0]
        of_arrays = r"_|\\(top|odot|lVert|mathbf|mathrm\{[vwm])|softmax" if self.style == "matrix" else "_"
        return not self.is_ledger and not any(
            re.search(of_arrays, text) for _, text in [*first.rows, (0, first.result.split(" = ", 1)[1])]
        )

    def choose(self, name, along, orders):
        """The axes of a call's result, and a function from its arguments' cells to its own.

        A definition serves for other axes than those that it is written with, if none is written for them. It
        also serves for arguments that lack some of its axes, which then have one element.
        """
        fits = []
        for definition in self.functions[name]:
            swap = {**dict(zip(definition.along, along)), **dict(zip(along, definition.along))}
            unshown = [[] if self.is_ledger else [swap.get(name, name) for name in order] for order in orders]
            shapes = [shape or other for (_, shape), other in zip(definition.parameters, unshown)]
            lacking = {*itertools.chain(*shapes)} - {*itertools.chain(*orders)}
            kept = [{*shape} - lacking for shape in shapes]
            if lacking and kept == [{*order} for order in orders] and definition.along == along:
                same = {own: own for own in itertools.chain(along, *kept)}
                if not any(self.names_axis(definition, own) for own in lacking):
                    fits.append((0.5, definition, shapes, same))
            if [len(shape) for shape in shapes] != [len(order) for order in orders]:
                continue
            for arranged in itertools.product(*(itertools.permutations(order) for order in orders)):
                pairs = {*zip(itertools.chain(definition.along, *shapes), itertools.chain(along, *arranged))}
                if len(dict(pairs)) == len(pairs) == len({actual for _, actual in pairs}):
                    fits.append((sum(own != actual for own, actual in pairs), definition, shapes, dict(pairs)))
        _, definition, shapes, actual = min(fits, key=lambda fit: fit[0])
        lacking = {*itertools.chain(*shapes)} - {*actual}

        def enter(values):
            inner = copy.copy(self)
            inner.outer, inner.history = self.outer or self, []
            sizes = {own.strip("@'"): self.scope.size(other) for own, other in actual.items()}
            sizes |= {own.strip("@'"): 1 for own in lacking}
            inner.scope = Scope({**self.scope.sizes, **sizes}, dict(arrays))
            for (parameter, _), shape, order, cells in zip(definition.parameters, shapes, orders, values):
                places = [None if own in lacking else order.index(actual[own]) for own in shape]
                turned = {tuple(0 if at is None else key[at] for at in places): x for key, x in cells.items()}
                inner.scope.arrays[parameter] = Array(shape, turned)
            inner.run(definition.rows, {})
            result, *masks = MASK.split(definition.result)
            for mask in masks:
                inner.equation(mask, {})
            line = inner.formula(result)
            self.header(line)
            subscripts = line.subscripts()
            line.take("=")
            result = inner.filled(None, subscripts, None if subscripts else [], line, {})
            kept = [at for at, own in enumerate(result.axes) if own not in lacking]
            cells = {tuple(key[at] for at in kept): x for key, x in result.cells.items()}
            return Array([result.axes[at] for at in kept], cells)

        arrays = dict((self.outer or self).scope.arrays)
        ones = [{tuple(at[name] for name in order): 1.0 for at in self.scope.every(order, {})} for order in orders]
        return [actual.get(own, own) for own in enter(ones).axes], lambda values: enter(values).cells

    @staticmethod
    def names_axis(definition, name):
        """Whether it sums along the axis, and so does not only map over it."""
        letter = name.strip("@'")
        pattern = rf"\\boldsymbol\{{[^}}]*\b{letter}\b|_\{{{letter}'*="
        return any(re.search(pattern, text) for _, text in [*definition.rows, (0, definition.result)])

    def slopes(self, name, tokens):
        """How the formula changes with each cell of the name's last value, through the equations since."""
        since = max(place for place, entry in enumerate(self.history[:-1]) if entry[0] == name) + 1
        later, before = self.history[since:-1], self.history[since][3]

        def nudged(key, by, at):
            again = copy.copy(self)
            cells = {**before[name].cells, key: before[name].cells[key] + by}
            again.history, again.scope = [], Scope(self.scope.sizes, {**before, name: Array(before[name].axes, cells)})
            for _, text, loops, _ in later:
                again.equation(text, loops)
            line = again.formula("")
            line.tokens = list(tokens)
            return line.expression().at(at)

        return lambda key, at: (nudged(key, STEP, at) - nudged(key, -STEP, at)) / (2 * STEP)
