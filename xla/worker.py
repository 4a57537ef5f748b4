"""The process that runs programs for `mc --engine=xla`, one after another.

It talks on its standard input, a socket, in messages that each start with their size. It says that it is ready;
takes the options, the module and its inputs; then reports each effect, and at last the outputs, a fault or an
error. A report is JSON, and its arrays follow it.
"""

from __future__ import annotations

import ctypes
import json
import os
import signal
import socket
import sys
from collections.abc import Callable, Sequence
from typing import Any

SIZE_BYTES = 8
PR_SET_PDEATHSIG = 1


class Channel:
    def __init__(self) -> None:
        self._file = socket.socket(fileno=0).makefile("rwb")

    def receive(self) -> bytes:
        size = self._file.read(SIZE_BYTES)
        if not size:
            raise ConnectionError
        return self._file.read(int.from_bytes(size, sys.byteorder))

    def report(self, arrays: Sequence[Any] = (), /, **fields: Any) -> None:
        for message in [json.dumps(fields).encode(), *(array.tobytes() for array in arrays)]:
            self._file.write(len(message).to_bytes(SIZE_BYTES, sys.byteorder))
            self._file.write(message)
        self._file.flush()


def run(channel: Channel, stablehlo: Any) -> None:
    import jax
    import numpy as np

    def report(code: int, index: float, values: Sequence[Any], **fields: Any) -> None:
        if code:
            channel.report([np.float64(index)], fault=code)
        else:
            arrays = [np.asarray(value) for value in values]
            types = [{"whole": array.dtype.kind == "i", "shape": array.shape} for array in arrays]
            channel.report(arrays, arrays=types, **fields)

    options = json.loads(channel.receive())
    module = stablehlo.Module(
        channel.receive().decode(),
        jax.sharding.Mesh(np.array(jax.local_devices()), ("devices",)),
        dict.fromkeys(options["shard"], "devices"),
        lambda effect, code, index, values: report(code, index, values, effect=effect),
    )
    arrays = [
        module.put(np.frombuffer(channel.receive(), port["dtype"]).reshape(port["shape"]), port)
        for port in module.inputs
    ]
    outputs, lengths, status = jax.device_get(jax.jit(module)(arrays, stablehlo.split_stream(options["stream"])))
    code, index = status or (0, 0)
    report(int(code), index, stablehlo.cropped(outputs, module.outputs, lengths))


def main(import_stablehlo: Callable[[], Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)  # or a run would go on when mc is killed
    channel = Channel()
    try:
        import jax

        stablehlo = import_stablehlo()
    except ImportError as error:
        advice = f"`{sys.executable} -m pip install jax` (for an NVIDIA GPU, 'jax[cuda13]'), or set ROSETTA_PYTHON"
        channel.report(error="no-jax", message=f"--engine=xla needs JAX 0.10 or later ({error}); run {advice}")
        return
    jax.config.update("jax_enable_x64", True)
    try:
        while True:
            channel.report()
            run(channel, stablehlo)
            jax.clear_caches()
    except ConnectionError:
        os._exit(0)  # mc has gone
    except jax.errors.JaxRuntimeError as error:
        is_full = str(error).startswith("RESOURCE_EXHAUSTED")
        channel.report(error="out-of-memory" if is_full else "xla", message=f"XLA says: {str(error).splitlines()[0]}")
