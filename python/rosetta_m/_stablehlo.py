"""Makes what `mc --emit=stablehlo` wrote a part of a JAX computation.

This is the one file that uses JAX's lowering machinery, which changes between releases. It imports nothing from
this package, since mc carries a copy of it for --engine=xla.
"""

from __future__ import annotations

import functools
import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.core import Primitive
from jax.extend.mlir import ir
from jax.extend.mlir.dialects import func, stablehlo
from jax.interpreters import ad, batching, mlir
from jax.sharding import Mesh, NamedSharding, PartitionSpec

Description = Mapping[str, Any]  # of one array, in the manifest
# Takes an effect's number, the status and the effect's values, on the host.
Perform = Callable[[int, int, float, Sequence[Any]], None]

_STATUS = [{"shape": [], "dtype": "int32"}, {"shape": [], "dtype": "float64"}]
_LENGTH = {"shape": [], "dtype": "int64"}
_TOO_WIDE = -1  # as a fault's code


class Module:
    def __init__(
        self,
        text: str,
        mesh: Mesh | None = None,
        shard: Mapping[str, str] | None = None,
        perform: Perform | None = None,
    ) -> None:
        self.text = text
        self.manifest = json.loads(text.partition("\n")[0].removeprefix("//"))
        self.inputs: list[Description] = self.manifest["inputs"]
        self.outputs: list[Description] = self.manifest["outputs"]
        lengths = [_LENGTH] * self.manifest["lengths_out"]
        self.results = self.outputs + lengths + (_STATUS if self.manifest["status"] else [])
        # The arrays inside have no JAX types to hold explicit shardings, so XLA works them out.
        self.mesh: Any = mesh and Mesh(mesh.devices, mesh.axis_names)
        self.shard = shard or {}
        self.perform = perform

    def __call__(
        self, arrays: Sequence[Any], stream: Any = None, lengths: Sequence[Any] = ()
    ) -> tuple[list[Any], list[Any], list[Any]]:
        """The outputs, their lengths, and the status if there is one. The stream is as `split_stream` gives it."""
        arrays = [self.constrain(array, port) for array, port in zip(arrays, self.inputs, strict=True)]
        results = list(_call.bind(*arrays, *lengths, *([stream] if self.manifest["stream"] else []), module=self))
        end = len(self.outputs) + self.manifest["lengths_out"]
        status = results[end:]
        for at, port in enumerate(self.results):
            if _comes_as_words(port) and not _is_state(port):
                low, high = (results[at][..., word].astype(np.int32) for word in range(2))
                code, index = status or (0, 0.0)
                results[at], status = low, [jnp.where((code == 0) & (high != low >> 31).any(), _TOO_WIDE, code), index]
        outputs = [self.constrain(array, port) for array, port in zip(results, self.outputs)]
        return outputs, results[len(outputs) : end], status

    def put(self, array: Any, port: Description) -> Any:
        """The NumPy array on the device, or if it divides evenly, each share on its own."""
        sharding = self.sharding(port)
        cuts = zip(array.shape, sharding.spec) if sharding else []
        is_even = all(size % self.mesh.shape[across] == 0 for size, across in cuts if across)
        return jax.device_put(as_words(array), sharding if is_even else None)

    def sharding(self, array: Description) -> NamedSharding | None:
        """None if it has no sharded axis. Each axis of the mesh can cut an array only once."""
        places: list[str | None] = []
        for axis in array["axes"]:
            places.append(None if self.shard.get(axis) in places else self.shard.get(axis))
        return NamedSharding(self.mesh, PartitionSpec(*places)) if any(places) else None

    def constrain(self, value: Any, array: Description) -> Any:
        sharding = self.sharding(array)
        return jax.lax.with_sharding_constraint(value, sharding) if sharding else value

    def fault(self, code: int, index: float) -> str:
        if code == _TOO_WIDE:
            return "a whole result does not fit in 32 bits; set jax_enable_x64"
        return f"{index:.16g}".join(self.manifest["faults"][code - 1])

    def body_of(self, hook: Description, platforms: Sequence[str]) -> Callable[..., Any] | None:
        if hook["kind"] == "gpu":
            return (lambda _: np.True_) if _are_gpus(platforms) else None
        if hook["kind"] == "shard":
            return functools.partial(self.constrain, array=hook["arguments"][0])
        if not (perform := self.perform):
            return None

        def on_host(code: Any, index: Any, *values: Any) -> Any:
            count = len(values) - hook["lengths"]
            arrays = cropped([np.asarray(value) for value in values[:count]], hook["arguments"][2:], values[count:])
            perform(hook["effect"], int(code), float(index), arrays)
            return code

        # The code passes through each effect to the results, so none is dropped, repeated or moved.
        return functools.partial(jax.pure_callback, on_host, jax.ShapeDtypeStruct((), np.int32))


def cropped(arrays: Sequence[Any], ports: Sequence[Description], lengths: Sequence[Any]) -> list[Any]:
    """Along each axis that a loop counted, only the iterations that ran."""
    return [
        array[tuple(slice(None if at is None else int(lengths[at])) for at in port["lengths"])]
        if "lengths" in port
        else array
        for array, port in zip(arrays, ports)
    ]


def as_words(array: Any) -> Any:
    """A NumPy array in a form that JAX will not narrow: if it must, with a last axis for low and high words."""
    is_narrowed = jax.dtypes.canonicalize_dtype(array.dtype) != array.dtype
    return np.ascontiguousarray(array[..., None]).view(np.uint32) if is_narrowed else array


def split_stream(stream: int) -> Any:
    """Its low and high words."""
    return np.array([stream % (1 << 64)], np.uint64).view(np.uint32)


def _are_gpus(platforms: Sequence[str]) -> bool:
    return set(platforms) <= {"cuda", "rocm"}


def _is_state(result: Description) -> bool:
    return result.get("role") == "state"


def _comes_as_words(result: Description) -> bool:
    """State keeps all its bits from call to call."""
    is_wide = result["dtype"] == "int64" or (result["dtype"] == "float64" and _is_state(result))
    return is_wide and not jax.config.jax_enable_x64


def _aval(array: Description) -> Any:
    return jax.core.ShapedArray(tuple(array["shape"]), np.dtype(array["dtype"]))


def _result_avals(*avals: Any, module: Module) -> list[Any]:
    return [
        _aval({"shape": [*array["shape"], 2], "dtype": np.uint32})
        if _comes_as_words(array)
        else _aval({**array, "dtype": jax.dtypes.canonicalize_dtype(array["dtype"])})
        for array in module.results
    ]


def _converted(value: Any, wanted: Any) -> Any:
    if value.type.rank != wanted.rank:
        return stablehlo.bitcast_convert(wanted, value)
    return value if value.type == wanted else stablehlo.convert(wanted, value)


def _replace_body(context: Any, function: Any, body: Callable[..., Any], arguments: Sequence[Description]) -> None:
    block = function.entry_block
    block.operations[0].erase()
    with ir.InsertionPoint(block), jax.enable_x64(True):
        avals = [_aval(array) for array in arguments]
        lower = mlir.lower_fun(body, multiple_results=False)
        func.ReturnOp(list(lower(context.replace(avals_in=avals, avals_out=avals[:1]), *block.arguments)))


def _lower(context: Any, *values: Any, module: Module) -> list[Any]:
    """The module has its own types, whatever JAX is set to, so arrays are converted on their way in and out."""
    parsed = ir.Module.parse(module.text)
    main, *hooks = parsed.body.operations
    outer = context.module_context
    name = mlir.merge_mlir_modules(outer.module, "m", parsed, dst_symtab=outer.symbol_table)
    for function, hook in zip(hooks, module.manifest["hooks"], strict=True):
        if body := module.body_of(hook, context.platforms or outer.platforms):
            _replace_body(context, function, body, hook["arguments"])

    arguments = list(map(_converted, values, main.type.inputs))
    results = func.CallOp(main.type.results, ir.FlatSymbolRefAttr.get(name), arguments).results
    return [
        _converted(result, ir.RankedTensorType.get(aval.shape, mlir.dtype_to_ir_type(aval.dtype)))
        for result, aval in zip(results, context.avals_out, strict=True)
    ]


def _refuse_derivative(*arguments: Any, **parameters: Any) -> None:
    raise TypeError("JAX cannot differentiate M's backward pass; take the inner derivative in M, with ∇")


def _map(arrays: Sequence[Any], dimensions: Sequence[int | None], module: Module) -> tuple[Any, list[int]]:
    """vmap runs the module once for each element."""
    mapped = {at: jnp.moveaxis(arrays[at], place, 0) for at, place in enumerate(dimensions) if place is not None}
    results = jax.lax.map(lambda one: _call.bind(*map(one.get, range(len(arrays)), arrays), module=module), mapped)
    return results, [0] * len(results)


@functools.partial(jax.jit, static_argnames="module")
def _run(*arrays: Any, module: Module) -> Any:
    return _call.bind(*arrays, module=module)


_call = Primitive("rosetta_m")
_call.multiple_results = True
_call.def_impl(_run)
_call.def_abstract_eval(_result_avals)
mlir.register_lowering(_call, _lower)
batching.primitive_batchers[_call] = _map
ad.primitive_jvps[_call] = _refuse_derivative
