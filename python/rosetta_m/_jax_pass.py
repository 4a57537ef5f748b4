"""One module of StableHLO, with its loaded data, as a function of JAX's arrays."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from ._stablehlo import Module
from .errors import RunError, ShapeError


class Outcome(NamedTuple):
    results: list[Any]  # as long as their bounds, along the axes that loops count
    lengths: list[Any]  # of those axes
    state: dict[str, Any]
    status: list[Any]


class Pass:
    """The forward or the backward pass, or the start of the state, for one set of sizes."""

    def __init__(self, module: Module, data: Mapping[int, Any]) -> None:
        self.module = module
        self.arguments = [port for port in module.inputs if port["role"] == "argument"]
        self.results = [port for port in module.outputs if port["role"] == "result"]
        self._data = data
        self._pure = jax.jit(self._trace)
        self._in_place = jax.jit(self._trace, donate_argnames="state")

    def __call__(
        self, given: Mapping[str, Any], stream: Any, state: Mapping[str, Any] | None = None, lengths: Sequence[Any] = ()
    ) -> Outcome:
        outcome: Outcome = self._pure(self._arrays(given), state or {}, stream, lengths)
        self.check(outcome.status)
        return outcome

    def advance(self, given: Mapping[str, Any], stream: Any, state: Mapping[str, Any]) -> Outcome:
        """The new state takes the memory of the old, so keep it before checking the status."""
        outcome: Outcome = self._in_place(self._arrays(given), state, stream, ())
        return outcome

    def _arrays(self, given: Mapping[str, Any]) -> list[Any]:
        """The module's inputs, but for the state."""
        arrays = []
        for place, port in enumerate(self.module.inputs):
            name = port["name"]
            if "refusal" in port and name not in given:
                raise ShapeError(port["refusal"].rstrip())
            if port["role"] == "data":
                arrays.append(self._data[place])
            elif port["role"] == "given":
                arrays.append(np.int32(name in given))
            elif port["role"] == "argument":
                arrays.append(given[name] if name in given else jnp.zeros(port["shape"]))
        return arrays

    def _trace(self, arrays: Sequence[Any], state: Mapping[str, Any], stream: Any, lengths: Sequence[Any]) -> Outcome:
        others = iter(arrays)
        inputs = [state[port["name"]] if port["role"] == "state" else next(others) for port in self.module.inputs]
        outputs, counts, status = self.module(inputs, stream, lengths)
        pairs = list(zip(outputs, self.module.outputs))
        results = [array for array, port in pairs if port["role"] == "result"]
        return Outcome(
            results, counts, {port["name"]: array for array, port in pairs if port["role"] == "state"}, status
        )

    def check(self, status: Sequence[Any]) -> None:
        if status and isinstance(status[0], jax.core.Tracer):
            jax.lax.cond(status[0] != 0, lambda: jax.debug.callback(self._raise_fault, *status), lambda: None)
        elif status:
            self._raise_fault(*status)

    def _raise_fault(self, code: Any, index: Any) -> None:
        if code:
            raise RunError(self.module.fault(int(code), float(index)).rstrip())
