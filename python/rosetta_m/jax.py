"""M programs as JAX functions, on any device that JAX has, with M's own backward pass."""

from __future__ import annotations

import copy
import functools
import hashlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import io_callback
from jax.sharding import Mesh

from ._arrays import Array, as_argument, converted
from ._builder import Signature
from ._jax_pass import Pass
from ._library import Port
from ._stablehlo import Module, as_words, cropped, split_stream
from .errors import CompileError, ShapeError
from .function import Function
from .results import results_type
from .run import State

__all__ = ["function"]


class _Specialisation:
    """The program for one set of sizes."""

    def __init__(self, signature: Signature, make_pass: Callable[[str], Pass]) -> None:
        self.signature = signature
        self.forward = make_pass("--function")
        self._make_pass = make_pass
        self._results = results_type(tuple(port["name"] for port in self.forward.results))
        self.differentiable = jax.custom_vjp(lambda given, stream: self._run(given, stream)[0])
        self.differentiable.defvjp(self._run, self._pull_back)

    @functools.cached_property
    def _backward(self) -> Pass:
        return self._make_pass("--vjp")

    @functools.cached_property
    def starter(self) -> Pass:
        return self._make_pass("--start")

    def _run(self, given: dict[str, Any], stream: Any) -> tuple[Any, Any]:
        results, lengths, _, _ = self.forward(given, stream, _first_state(self.starter) if self.signature.state else {})
        return (results, lengths), (given, stream, lengths)

    def _pull_back(self, saved: Any, adjoints: Any) -> tuple[dict[str, Any], None]:
        given, stream, counted = saved
        inputs = self.signature.inputs
        real = [pair for pair in zip(adjoints[0], self.forward.results) if jnp.issubdtype(pair[0].dtype, jnp.floating)]
        arguments = dict(given)
        lengths: dict[int, Any] = {}
        for (adjoint, result), port in zip(real, self._backward.arguments[len(inputs) :], strict=True):
            arguments[port["name"]] = adjoint
            places = zip(port.get("lengths", []), result.get("lengths", []))
            lengths |= {to: counted[source] for to, source in places if to is not None}
        slopes = self._backward(arguments, stream, lengths=[lengths[at] for at in sorted(lengths)]).results
        by_name = dict(zip((port.name for port in inputs if port.is_real), slopes, strict=True))
        return {name: _sharded_as(by_name[name], given[name]) if name in by_name else None for name in given}, None

    def present(self, results: Sequence[Any], lengths: Sequence[Any]) -> Any:
        try:
            outputs = cropped(results, self.forward.results, lengths)
        except jax.errors.ConcretizationTypeError:
            name = next(port["name"] for port in self.forward.results if "lengths" in port)
            raise TypeError(
                f"a loop with `until` counts an axis of {name}, but under jit or vmap JAX must know every shape "
                "beforehand; in the program, reduce it, or update an array of a fixed size with it"
            ) from None
        return outputs[0] if len(outputs) == 1 else self._results._make(outputs)


class _Function:
    def __init__(self, program: Function, mesh: Mesh | None, shard: Mapping[str, str]) -> None:
        self._program = program
        self._mesh = mesh
        self._shard = shard
        self._data: dict[object, Any] = {}  # on the device, by content, so that all sizes and both passes share them
        self._specialise = functools.cache(self._specialise_anew)

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        code, given, stream = self.prepare(arguments, named)
        return code.present(*code.differentiable(given, stream))

    def start(self) -> _Run:
        """A callable that keeps the program's state on the device. Calling the function itself starts afresh."""
        return _Run(self)

    def early_state(self) -> _State:
        """Before any call has given its sizes."""
        signature = self._program.starting_signature
        return _State.first(signature, lambda: self._pass(signature, "--start"))

    def prepare(self, arguments: Sequence[Any], named: dict[str, Any]) -> tuple[_Specialisation, dict[str, Any], Any]:
        """The code for a call, its inputs by name, and its stream."""
        rng = None if "rng" in self._program.inputs else named.pop("rng", None)
        if arguments:
            named = self._program.name_arguments(arguments, named)
        shapes = self._program.shapes_of(named, [np.shape(value) for value in named.values()])
        code = self._specialise(*shapes.items())
        ports = {port.name: port for port in code.signature.inputs}
        given = {name: _as_input(value, ports[name]) for name, value in zip(shapes, named.values())}
        return code, given, self._stream(rng) if code.signature.random else split_stream(0)

    def _stream(self, rng: Any) -> Any:
        if rng is not None:
            return jax.random.bits(rng, (2,), np.uint32)
        # Asked for at each run, since under jit a seed that was taken now would serve for every call.
        return io_callback(self._next_stream, jax.ShapeDtypeStruct((2,), np.uint32))

    def _next_stream(self) -> Any:
        return split_stream(self._program.next_seed())

    def _pass(self, signature: Signature, kind: str) -> Pass:
        text, data = self._program.builder.stablehlo(signature, kind, *(f"--shard={axis}" for axis in self._shard))
        module = Module(text, self._mesh, self._shard)
        held = {}
        for place, saved in data.items():
            port = module.inputs[place]
            array = saved.view(port["dtype"]).reshape(port["shape"])  # narrow reals come as their bytes
            key = (array.dtype, array.shape, hashlib.sha256(saved.data).digest())
            if key not in self._data:
                with jax.ensure_compile_time_eval():
                    self._data[key] = module.put(array, port)
            held[place] = self._data[key]
        return Pass(module, held)

    def _specialise_anew(self, *shapes: tuple[str, tuple[int, ...]]) -> _Specialisation:
        signature = self._program.signature(dict(shapes))
        try:
            return _Specialisation(signature, functools.partial(self._pass, signature))
        except CompileError as fault:
            if "sizes" not in signature.said or "error[" not in fault.diagnostic:
                raise
            self._program.builder.program.files.check_unchanged()
            raise ShapeError(fault.diagnostic) from None  # it passed its check with those sizes still open


def _first_state(starter: Pass) -> dict[str, Any]:
    return starter({}, split_stream(0)).state


class _State(State):
    """Each leaf as a copy on the device, since the next call writes over the leaf itself."""

    @classmethod
    def first(cls, signature: Signature, starter: Callable[[], Pass]) -> _State:
        leaves = _first_state(starter()) if signature.state else {}
        return cls(signature.state, [leaves[port.name] for port in signature.state])

    def __getitem__(self, name: str) -> Any:
        place = self._place(name)
        leaf, dtype = self.arrays[place], self.ports[place].dtype
        with jax.enable_x64(True):
            return jnp.copy(leaf) if leaf.dtype == dtype else jax.lax.bitcast_convert_type(leaf, dtype)

    def _store(self, place: int, array: Array) -> None:
        old: Any = self.arrays[place]
        whole = np.array(np.broadcast_to(array, self.ports[place].shape_at({})), order="C")
        self.arrays[place] = jax.device_put(as_words(whole), old.sharding, may_alias=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self.ports, [np.asarray(leaf) for leaf in self.values()])

    def __copy__(self) -> _State:
        return _State(self.ports, [jnp.copy(leaf) for leaf in self.arrays])


def _restored(ports: list[Port], values: Sequence[Array]) -> _State:
    return _State(ports, [jnp.array(as_words(value)) for value in values])


class _Run:
    """It is called as the function is, by one thread at a time, and outside JAX's transforms."""

    def __init__(self, function: _Function, state: _State | None = None) -> None:
        self._function = function
        self._state = state

    @property
    def state(self) -> _State:
        if self._state is None:
            self._state = self._function.early_state()
        return self._state

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        # Under jit even work on a constant is traced, which shows it where no argument does.
        if any(isinstance(value, jax.core.Tracer) for value in (jax.lax.stop_gradient(0), *arguments, *named.values())):
            raise TypeError("a run changes its state, so JAX cannot transform it; it is compiled already")
        code, given, stream = self._function.prepare(arguments, named)
        state = _State.first(code.signature, lambda: code.starter) if self._state is None else self._state
        state.check_serves(code.signature.state)
        outcome = code.forward.advance(given, stream, dict(zip(state, state.arrays)))
        state.arrays = [outcome.state[name] for name in state]
        self._state = state
        code.forward.check(outcome.status)
        return code.present(outcome.results, outcome.lengths)

    def __copy__(self) -> _Run:
        """It goes on from the same values, in a state of its own."""
        return _Run(self._function, copy.copy(self._state))


def _sharded_as(slope: Any, value: Any) -> Any:
    """On an explicit mesh, a sharding is part of an array's type, which its adjoint must have too."""
    sharding = jax.typeof(value).sharding
    return jax.sharding.reshard(slope, sharding) if sharding.mesh.explicit_axes else slope


def _as_input(value: Any, port: Port) -> Any:
    if not isinstance(value, jax.Array):
        array = converted(port.name, as_argument(port.name, value), port.dtype)
        return array if port.is_real else as_words(array)
    if jnp.iscomplexobj(value) or (not port.is_real and jnp.issubdtype(value.dtype, jnp.floating)):
        raise TypeError(f"{port.name} must hold {'real' if port.is_real else 'whole'} numbers, not {value.dtype}")
    return value.astype(jax.dtypes.canonicalize_dtype(port.dtype)) if port.is_real else value


def function(program: Function, *, mesh: Mesh | None = None, shard: Mapping[str, str] | None = None) -> _Function:
    """The program as a function that `jit`, `grad` and `vmap` can transform.

    `shard` maps axes of the program to axes of the `mesh`. A call may give a key as `rng`, for the program's draws.
    """
    for axis, across in (shard or {}).items():
        if mesh is None or across not in mesh.axis_names:
            known = "no mesh is given" if mesh is None else f"the mesh has only {', '.join(mesh.axis_names)}"
            raise ValueError(f"{axis} is to be sharded across {across}, but {known}")
    return _Function(program, mesh, dict(shard or {}))
