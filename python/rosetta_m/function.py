"""A program as a Python callable."""

from __future__ import annotations

import contextlib
import copy
import functools
import importlib
import itertools
import re
import tempfile
import warnings
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, Literal, Self

import numpy as np

from . import _registry, _stream
from ._arrays import Argument, as_argument, converted, is_tensor
from ._builder import Builder, Signature
from ._library import Library, Port, wrong_size
from ._names import spelt
from ._passes import Passes
from ._program import Program, Shapes, shape_flags
from .errors import CompileError, CompileWarning, ShapeError
from .faces import Page, Svg
from .results import Results as Results  # where older pickles look for it
from .results import results_type
from .run import Run

# Sizes to check and draw a program with, before any call has given its own. Some programs need one that a window
# fits in, some one that fits in a table of positions, and some one that splits into heads or patches.
_ASSUMED_SIZES = (60, 4, 6720, 2, 13440)
_MOST_SHAPES = 4096  # that are remembered for finding their code at once; varying axes can have millions


@functools.cache
def _tracing() -> ModuleType:
    """It imports PyTorch, so it waits for the first tensor."""
    return importlib.import_module("._tracing", __package__)


def _check_declared(builder: Builder) -> Signature | None:
    """Raises a fault that is the same at two sizes. One that is not must wait for the real sizes."""
    diagnostics: list[str] = []
    for size in _ASSUMED_SIZES:
        try:
            return builder.signature({}, f"--assume-size={size}")
        except CompileError as fault:
            diagnostics.append(fault.diagnostic)
        for diagnostic, other in itertools.permutations(diagnostics, 2):
            if _first_error(diagnostic) in other:
                raise CompileError(diagnostic)
    return None


def _state_follows_inputs(builder: Builder, declared: Signature) -> bool:
    """Whether another assumed size gives it other shapes."""
    for flags in ([f"--assume-size={size}"] for size in _ASSUMED_SIZES):
        with contextlib.suppress(CompileError):
            if flags != declared.flags:
                return builder.signature({}, *flags).state != declared.state
    return True


def _first_error(diagnostic: str) -> str:
    """Later ones may only follow from it."""
    found = re.search(r"^\S.*\berror[\[:].*", diagnostic, re.MULTILINE)
    return found[0] if found else diagnostic


def _find_input(signature: Signature, name: str) -> Port:
    declared = {port.name: port for port in signature.inputs}
    if name not in declared:
        raise TypeError(f"{name} is no input of the program, which takes: {', '.join(declared) or 'none'}")
    return declared[name]


def _check_ranks(signature: Signature, shapes: Shapes) -> None:
    for name, shape in shapes.items():
        axes = _find_input(signature, name).axes
        if len(shape) != len(axes):
            raise ShapeError(f"{name} has the axes [{', '.join(axes)}], but its argument has the shape {shape}")
        if 0 in shape:
            raise ShapeError(f"{name} is empty along axis {axes[shape.index(0)]}; a size is at least 1")


def _check_arguments(signature: Signature, shapes: Shapes) -> None:
    _check_ranks(signature, shapes)
    if missing := [port.name for port in signature.inputs if port.name not in (*shapes, *signature.optional)]:
        raise TypeError(f"these inputs have no argument and no default: {', '.join(missing)}")


class Specialisation:
    """The program for one set of arguments and their fixed sizes."""

    def __init__(self, builder: Builder, signature: Signature, shapes: Shapes) -> None:
        self._builder = builder
        self.signature = signature
        self.shapes = shapes
        self.library = builder.library(signature)
        names = [port.name for port in self.library.inputs]
        self.places = [names.index(name) for name in shapes]
        self._results = results_type(tuple(port.name for port in self.library.outputs))
        self._passes: dict[tuple[tuple[bool, ...], bool], Passes] = {}

    def passes(self, wanted: tuple[bool, ...], keeps_residuals: bool) -> Passes:
        """For gradients by the arguments that are wanted."""
        passes = self._passes.get((wanted, keeps_residuals))
        if passes is None:
            passes = Passes(self._builder, self.signature, self.library, self.places, wanted)
            if keeps_residuals:
                passes.keep_residuals()
            self._passes[wanted, keeps_residuals] = passes
        return passes

    def present(self, outputs: Sequence[Any]) -> Any:
        return outputs[0] if len(outputs) == 1 else self._results._make(outputs)


def _check_shape(port: Port, shape: tuple[int, ...]) -> None:
    for axis, size, given in zip(port.axes, port.shape, shape, strict=True):
        if size is not None and size != given:
            raise wrong_size(axis, size, port.name, given)


def _least_shapes(signature: Signature, shapes: Shapes) -> Shapes:
    """With 1 along each varying axis, so that they stand for all the calls that one library serves."""
    _check_ranks(signature, shapes)
    return {
        name: tuple(1 if size is None else given for size, given in zip(_find_input(signature, name).shape, shape))
        for name, shape in shapes.items()
    }


class Function:
    """What `compile` and `load` give. Each set of fixed sizes is compiled when first met, or found in the cache."""

    def __init__(self, program: Program) -> None:
        self.builder = Builder(program)
        self._specialisations: dict[tuple[Any, ...], Specialisation] = {}
        self._by_shapes: dict[tuple[Any, ...], Specialisation] = {}  # with the varying sizes too
        self._declared = _check_declared(self.builder)
        if self._declared and self._declared.warnings:
            warnings.warn(self._declared.warnings, CompileWarning, stacklevel=3)
        self.inputs = tuple(port.name for port in self._declared.inputs) if self._declared else ()
        self._never_draws = self._declared is not None and not self._declared.random
        self._stream = _stream.unseeded()
        self.is_declared = self._declared is not None  # whether it could be checked without a call's sizes
        self.key = _registry.key_for(program, self.is_declared)
        _registry.enter(self)

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        """Takes inputs by name, or in the order declared. Gives the output, or `Results` if there are several."""
        if arguments:
            named = self.name_arguments(arguments, named)
        code, arrays = self.specialise(named)
        seed = self._stream.next_seed() if code.signature.random else 0
        return code.present(code.library.call(code.places, arrays, seed))

    def start(self) -> Run:
        """A callable that keeps the program's state from call to call. Calling the function itself starts afresh."""
        return Run(self)

    @functools.cached_property
    def starter(self) -> Library:
        """A library that can give the state its first values, before any call has given its sizes."""
        return self.builder.library(self.starting_signature)

    @functools.cached_property
    def starting_signature(self) -> Signature:
        if self._declared is None or _state_follows_inputs(self.builder, self._declared):
            raise ShapeError("the state's sizes are not known until a call has given the inputs theirs")
        return self._declared

    def seed(self, seed: int) -> None:
        """Restarts the random stream, which otherwise runs on from call to call."""
        self._stream = _stream.seeded(int(seed))

    def next_seed(self) -> int:
        return self._stream.next_seed()

    def declaration(self, name: str) -> Port | None:
        """The input of this name. Some programs' inputs are not known until a call has given their sizes."""
        signature = self._known_signature()
        return _find_input(signature, spelt(name, [port.name for port in signature.inputs])) if signature else None

    def latest(self) -> Specialisation | None:
        """The code for the sizes that were compiled last."""
        return next(reversed(self._specialisations.values()), None)

    def name_arguments(self, arguments: Sequence[Any], named: Mapping[str, Any]) -> dict[str, Any]:
        """All the arguments by name. Those without one go to the first inputs that are not named."""
        if self._declared is None:
            raise TypeError("name the arguments: this program's inputs are not known until their sizes are")
        taken = {spelt(name, self.inputs) for name in named}
        free = [name for name in self.inputs if name not in taken]
        if len(arguments) > len(free):
            raise TypeError(f"{len(arguments)} arguments have no name, but the inputs left for them are {free}")
        return {**dict(zip(free, arguments)), **named}

    def specialise(
        self, named: Mapping[str, Any], dropout: bool = True, is_checked: bool = False
    ) -> tuple[Specialisation, list[Argument]]:
        """The code for these arguments, and the arguments as arrays. Autograd checks its own tensors."""
        arrays = []
        key: list[object] = [dropout or self._never_draws, *named]
        for name, array in named.items():
            if type(array) is not np.ndarray:
                if not is_checked and is_tensor(array):
                    _tracing().check_plain_call(named)
                    is_checked = True
                array = as_argument(name, array)
            arrays.append(array)
            key.append(array.shape)
        code = self._by_shapes.get(tuple(key))
        if code is None:
            code = self.find_code(self.shapes_of(named, [array.shape for array in arrays]), dropout)
            if len(self._by_shapes) >= _MOST_SHAPES:
                self._by_shapes.clear()
            self._by_shapes[tuple(key)] = code
        return code, arrays

    def find_code(self, shapes: Shapes, dropout: bool) -> Specialisation:
        dropout = dropout or self._never_draws
        least = self._least(shapes, dropout)
        key = (dropout, *least.items())
        if key not in self._specialisations:
            self._specialisations[key] = Specialisation(self.builder, self.signature(least, dropout), shapes)
        return self._specialisations[key]

    def signature_serving(self, shapes: Shapes) -> Signature:
        """That of the library for these shapes, without making it."""
        return self.signature(self._least(shapes, True))

    def declared_signature(self, dropout: bool) -> Signature:
        """At assumed sizes."""
        if self._declared is None:
            raise ShapeError("this program cannot be checked until a call has given its sizes")
        if dropout or self._never_draws:
            return self._declared
        return self.builder.signature({}, *self._declared.flags, "--no-dropout")

    def _least(self, shapes: Shapes, dropout: bool) -> Shapes:
        return _least_shapes(self._known_signature() or self.signature(shapes, dropout), shapes)

    def _known_signature(self) -> Signature | None:
        latest = self.latest()
        return latest.signature if latest else self._declared

    def shapes_of(self, names: Collection[str], shapes: Sequence[Sequence[int]]) -> Shapes:
        """The arguments' shapes, by the names of their inputs."""
        by_input = {spelt(name, self.inputs): tuple(shape) for name, shape in zip(names, shapes)}
        if len(by_input) < len(names):
            raise TypeError(f"two of the arguments {', '.join(names)} are spellings of one input")
        return by_input

    def signature(self, shapes: Shapes, dropout: bool = True) -> Signature:
        """Checks the program with arguments of these shapes."""
        if self._declared:
            _check_arguments(self._declared, shapes)
        try:
            signature = self.builder.signature(shapes, *([] if dropout else ["--no-dropout"]))
        except CompileError as fault:
            self.builder.program.files.check_unchanged()
            raise ShapeError(fault.diagnostic) from None
        _check_arguments(signature, shapes)
        ports = {port.name: port for port in signature.inputs}
        for name, shape in shapes.items():
            _check_shape(ports[name], shape)
        return signature

    def latex(
        self, style: Literal["index", "matrix", "ledger", "short"] = "index", derivative: str | None = None
    ) -> str:
        """The program as mathematics, with the adjoint equations for the name `derivative`."""
        return self._draw("latex", f"--math={style}", *([f"--derivative={derivative}"] if derivative else []))

    def dataflow(self) -> Svg:
        return Svg(self._draw("svg"))

    def circuit(self) -> Svg:
        return Svg(self._draw("ncd"))

    def page(self, /, **named: Any) -> Page:
        """The page with all the faces, which shows the numbers of a run on these arguments."""
        code, arrays = self.specialise(named)
        with tempfile.TemporaryDirectory() as folder:
            flags = []
            for place, array in zip(code.places, arrays):
                port, path = code.library.inputs[place], Path(folder, f"{place}.npy")
                np.save(path, converted(port.name, array, port.dtype))
                flags.append(f"--in={port.name}={path}")
            return Page(self.builder.program.run_mc("--emit=html", *flags)[0])

    def _draw(self, face: str, *flags: str) -> str:
        """A face, at the sizes that were compiled last."""
        if latest := self.latest():
            sizes = shape_flags(latest.shapes)
        else:
            sizes = self._declared.flags if self._declared else [f"--assume-size={_ASSUMED_SIZES[0]}"]
        return self.builder.program.run_mc(f"--emit={face}", *flags, *sizes)[0]

    def _repr_latex_(self) -> str:
        return self.latex()

    def __repr__(self) -> str:
        return f"<M function of ({', '.join(self.inputs)}), from {self.builder.program.name}>"

    def __copy__(self) -> Self:
        """It shares the compiled code, which never changes, and has a random stream of its own."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _specialisations=dict(self._specialisations), _by_shapes={})
        twin._stream = copy.copy(self._stream)
        _registry.enter(twin)
        return twin

    def __deepcopy__(self, memo: object) -> Self:
        return copy.copy(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Function, (self.builder.program,), {"_stream": self._stream}
