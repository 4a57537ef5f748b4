"""A program as a Python callable."""

from __future__ import annotations

import functools
import itertools
import tempfile
import unicodedata
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ._arrays import Argument, as_argument, converted
from ._builder import Builder, Signature
from ._library import Library, Port
from ._program import Program, Shapes, shape_flags
from .errors import CompileError, CompileWarning, ShapeError
from .faces import Page, Svg

# Sizes to check and draw a program with, before any call has given its own.
_ASSUMED_SIZES = (60, 4)
_SEED_STEP = 0x9E3779B97F4A7C15  # as in a library's own stream


class Results(tuple[Any, ...]):
    """Several outputs. They unpack in order, and are also found by name: `results.Y`, `results["P.w"]`."""

    _names: tuple[str, ...]

    def keys(self) -> tuple[str, ...]:
        return self._names

    def __getitem__(self, key: Any) -> Any:
        return dict(zip(self._names, self))[key] if isinstance(key, str) else super().__getitem__(key)

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_") and (spelt := _spelt(name, self._names)) in self._names:
            return self[spelt]
        raise AttributeError(f"there is no output {name}")

    def __repr__(self) -> str:
        return f"Results({', '.join(f'{name}={value!r}' for name, value in zip(self._names, self))})"


def _spelt(name: str, names: Sequence[str]) -> str:
    """The name as the program spells it: Python turns an identifier such as ℓ into l."""
    alike = [other for other in names if unicodedata.normalize("NFKC", other) == unicodedata.normalize("NFKC", name)]
    return alike[0] if len(alike) == 1 else name


def _check_arguments(signature: Signature, shapes: Shapes) -> None:
    declared = {port.name: port for port in signature.inputs}
    for name, shape in shapes.items():
        if name not in declared:
            raise TypeError(f"{name} is no input of the program, which takes: {', '.join(declared) or 'none'}")
        axes = declared[name].axes
        if len(shape) != len(axes):
            raise ShapeError(f"{name} has the axes [{', '.join(axes)}], but its argument has the shape {shape}")
        if 0 in shape:
            raise ShapeError(f"{name} is empty along axis {axes[shape.index(0)]}; a size is at least 1")
    if missing := [name for name in declared if name not in shapes and name not in signature.optional]:
        raise TypeError(f"these inputs have no argument and no default: {', '.join(missing)}")


class Specialisation:
    """The program for one set of arguments and their sizes."""

    def __init__(self, builder: Builder, signature: Signature, shapes: Shapes) -> None:
        self._builder = builder
        self.signature = signature
        self.shapes = shapes
        self.library = builder.library(signature)
        names = [port.name for port in self.library.inputs]
        self.places = [names.index(name) for name in shapes]
        self._output_names = tuple(port.name for port in self.library.outputs)
        for place, shape in zip(self.places, shapes.values()):
            _check_shape(self.library.inputs[place], shape)

    @functools.cached_property
    def backward(self) -> Library:
        return self._builder.library(self.signature, backward=True)

    def present(self, outputs: Sequence[Any]) -> Any:
        if len(outputs) == 1:
            return outputs[0]
        results = Results(outputs)
        results._names = self._output_names
        return results


def _check_shape(port: Port, shape: tuple[int, ...]) -> None:
    for axis, size, given in zip(port.axes, port.shape, shape, strict=True):
        if size != given:
            raise ShapeError(f"axis {axis} has size {size}, but the argument {port.name} has {given} along it")


class Function:
    """What `compile` and `load` give. Each set of sizes is compiled when it is first met, or found in the cache."""

    def __init__(self, program: Program) -> None:
        self._builder = Builder(program)
        self._specialisations: dict[tuple[Any, ...], Specialisation] = {}
        self._declared = self._check()
        if self._declared and self._declared.warnings:
            warnings.warn(self._declared.warnings, CompileWarning, stacklevel=3)
        self.inputs = tuple(port.name for port in self._declared.inputs) if self._declared else ()
        self._never_draws = self._declared is not None and not self._declared.random
        self.seed(0)

    def _check(self) -> Signature | None:
        """Raises a fault that is the same at any size. One that is not must wait for the real sizes."""
        faults = []
        for size in _ASSUMED_SIZES:
            try:
                return self._builder.signature({}, f"--assume-size={size}")
            except CompileError as fault:
                faults.append(fault)
        if len({fault.diagnostic.partition("\n")[0] for fault in faults}) == 1:
            raise faults[0]
        return None

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        """Takes inputs by name, or in the order declared. Gives the output, or `Results` if there are several."""
        if arguments:
            named = self.name_arguments(arguments, named)
        code, arrays = self.specialise(named)
        return code.present(code.library.call(code.places, arrays, next(self._seeds)))

    def seed(self, seed: int) -> None:
        """Restarts the random stream, which otherwise runs on from call to call."""
        self._seeds = itertools.count(int(seed), _SEED_STEP)

    def name_arguments(self, arguments: Sequence[Any], named: Mapping[str, Any]) -> dict[str, Any]:
        """All the arguments by name. Those without one go to the first inputs that are not named."""
        if self._declared is None:
            raise TypeError("name the arguments: this program's inputs are not known until their sizes are")
        taken = {_spelt(name, self.inputs) for name in named}
        free = [name for name in self.inputs if name not in taken]
        if len(arguments) > len(free):
            raise TypeError(f"{len(arguments)} arguments have no name, but the inputs left for them are {free}")
        return {**dict(zip(free, arguments)), **named}

    def specialise(self, named: Mapping[str, Any], dropout: bool = True) -> tuple[Specialisation, list[Argument]]:
        """The code for these arguments, and the arguments as arrays."""
        arrays = []
        key: list[object] = [dropout or self._never_draws, *named]
        for name, value in named.items():
            array = value if type(value) is np.ndarray else as_argument(name, value)
            arrays.append(array)
            key.append(array.shape)
        code = self._specialisations.get(tuple(key))
        if code is None:
            shapes = {_spelt(name, self.inputs): tuple(array.shape) for name, array in zip(named, arrays)}
            if len(shapes) < len(arrays):
                raise TypeError(f"two of the arguments {', '.join(named)} are spellings of one input")
            code = self._specialisations[tuple(key)] = self._compile(shapes, dropout or self._never_draws)
        return code, arrays

    def _compile(self, shapes: Shapes, dropout: bool) -> Specialisation:
        if self._declared:
            _check_arguments(self._declared, shapes)
        try:
            signature = self._builder.signature(shapes, *([] if dropout else ["--no-dropout"]))
        except CompileError as fault:
            raise ShapeError(fault.diagnostic) from None
        _check_arguments(signature, shapes)
        return Specialisation(self._builder, signature, shapes)

    def latex(self, style: Literal["index", "ledger", "short"] = "index", derivative: str | None = None) -> str:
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
            return Page(self._builder.program.run_mc("--emit=html", *flags)[0])

    def _draw(self, face: str, *flags: str) -> str:
        """A face, at the sizes that were compiled last."""
        latest = next(reversed(self._specialisations.values()), None)
        sizes = shape_flags(latest.shapes) if latest else [f"--assume-size={_ASSUMED_SIZES[0]}"]
        return self._builder.program.run_mc(f"--emit={face}", *flags, *sizes)[0]

    def _repr_latex_(self) -> str:
        return self.latex()

    def __repr__(self) -> str:
        return f"<M function of ({', '.join(self.inputs)}), from {self._builder.program.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Function, (self._builder.program,)
