"""Equations, loops, blocks and definitions, in order."""

import copy
import itertools
import re
from dataclasses import dataclass

import numpy as np

from .arrays import place_of
from .rules import Formula
from .terms import Array, Scope, axis, coordinate

LOOP = re.compile(r"\\textbf\{for \}(\S+) = (\d+), (?:\\ldots, )?(\d+)\\colon")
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

    def __init__(self, sizes, data, inputs):
        self.scope = Scope(dict(sizes))
        self.inputs = inputs
        self.data = data
        self.is_ledger = False
        self.functions = {}
        self.parts = {}  # of each axis that a concat made
        self.outer = None  # the program, if this reads a call
        self.history = []  # each equation so far: (name, text, loops, the arrays before it)

    def read(self, latex):
        self.is_ledger = r"\text{Axis}" in latex
        rows = []
        for body in re.findall(r"\\begin\{align\*\}\n(.*?)\n\\end\{align\*\}", latex, re.DOTALL):
            for row in body.split(" \\\\\n"):
                margin = re.match(r"(\s*&(\\q?quad)*)?", row)[0]
                depth = 2 * margin.count(r"\qquad") + margin.count(r"\quad")
                text = re.sub(r"\\q?quad", "", row.replace("&", "", 1)).strip()
                if text.startswith("{}"):
                    rows[-1][1] += " " + text
                else:
                    rows.append([depth, text])
        with np.errstate(all="ignore"):
            self.run(rows, {})

    def values(self, name):
        return [value for _, value in sorted(self.scope.arrays[name].cells.items())]

    def run(self, rows, loops):
        chosen = False
        while rows:
            (depth, text), *rows = rows
            body = list(itertools.takewhile(lambda row, depth=depth: row[0] > depth, rows))
            rows = rows[len(body) :]
            if loop := LOOP.fullmatch(text):
                first, last = int(loop[2]), int(loop[3])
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
        line = Formula(text, self)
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
        line = Formula(text, self)
        name, subscripts, shape, _ = line.variable()
        defines = line.take() == "="
        self.history.append((name, text, loops, dict(self.scope.arrays)))
        if re.fullmatch(r"\( ([-\d. ]+, )+[-\d. ]+\)", " ".join(line.tokens)):
            numbers = "".join(line.tokens[1:-1]).split(",")
            self.scope.arrays[name] = Array([axis(self.data[name])], {(i,): float(x) for i, x in enumerate(numbers)})
            return
        old = self.scope.arrays.get(name)
        assert defines or old, text
        array = Array(old.axes, dict(old.cells)) if old and subscripts else self.new_array(subscripts, shape)
        self.fill(array, subscripts, line, loops)
        self.scope.arrays[name] = array

    @staticmethod
    def new_array(subscripts, shape):
        return Array([axis(place.letter or "time") for _, place in subscripts] + (shape or []))

    def fill(self, array, subscripts, line, loops):
        """Sets the cells that the subscripts pick to the rest of the line."""
        value = line.expression()
        assert not line.tokens, f"stopped before {line.tokens}"
        places = place_of(array, subscripts)
        free = [place.letter if place else name for name, place in zip(array.axes, places)]
        places = [place or coordinate(name) for name, place in zip(array.axes, places)]
        for at in self.scope.every([name for name in free if name and name not in loops], loops):
            array.cells[tuple(int(place.at(at)) for place in places)] = value.at(at)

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
        return not self.is_ledger and not any(
            "_" in text for _, text in [*first.rows, (0, first.result.split(" = ")[1])]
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
            line = Formula(definition.result, inner)
            self.header(line)
            subscripts = line.subscripts()
            line.take("=")
            whole = [] if subscripts else sorted(self.axes_of(line))
            result = self.new_array(subscripts, whole)
            inner.fill(result, subscripts, line, {})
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

    @staticmethod
    def axes_of(line):
        tokens = list(line.tokens)
        axes = line.expression().axes
        line.tokens = tokens
        return axes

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
            line = Formula("", again)
            line.tokens = list(tokens)
            return line.expression().at(at)

        return lambda key, at: (nudged(key, STEP, at) - nudged(key, -STEP, at)) / (2 * STEP)
