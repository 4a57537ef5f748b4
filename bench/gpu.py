#!/usr/bin/env python3
"""Checks and times M through XLA, beside JAX and PyTorch on the same device. See README.md.

gpu.py --prepare FOLDER    writes the StableHLO files, with mc
gpu.py FOLDER              needs only those, JAX and PyTorch, and takes the GPU if there is one
"""

from __future__ import annotations

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from compiled import as_list, worst_error
from run import WORKLOADS, Workload, parse_workload

ROOT = Path(__file__).resolve().parent.parent
EXAMPLE = "fashion-mnist"
LEAST_ACCURACY = 0.86  # after one epoch
ROUNDS, ROUND_S = 7, 0.05


class Contestant(NamedTuple):
    start: Callable[[], Any]  # may return before the device is done
    wait: Callable[[Any], list[Any]]  # gives the results, which may still be on the device


def prepare(folder: Path, names: list[str], mc: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        if name == EXAMPLE:
            arguments = [str(ROOT / "examples" / f"{name}.m"), "-Depoch=1", f"--data={folder / name}.npz"]
        else:
            workload = parse_workload(name, mc)
            arguments = [str(workload.path), *(f"-D{axis}={size}" for axis, size in workload.overrides.items())]
        subprocess.run([mc, *arguments, "--emit=stablehlo", "-o", folder / f"{name}.mlir"], check=True)


def in_jax(function: Callable[..., Any], inputs: list[np.ndarray]) -> Contestant:
    import jax

    compiled, arrays = jax.jit(function), jax.device_put(inputs)
    return Contestant(lambda: compiled(*arrays), lambda results: as_list(jax.block_until_ready(results)))


def in_m(text: str, inputs: list[np.ndarray]) -> Contestant:
    from rosetta_m._stablehlo import Module, split_stream

    module = Module(text)
    count = len(module.inputs)
    stream = [split_stream(0)] if module.manifest["stream"] else []
    start, wait = in_jax(lambda *arrays: module(arrays[:count], *arrays[count:]), [*inputs, *stream])

    def outputs(results: Any) -> list[Any]:
        arrays, _, status = wait(results)
        if status and (code := int(status[0])):
            raise RuntimeError(module.fault(code, float(status[1])))
        return list(arrays)

    return Contestant(start, outputs)


def in_torch(function: Callable[..., Any], inputs: list[np.ndarray]) -> Contestant:
    import torch

    tensors = [torch.tensor(array, device="cuda" if torch.cuda.is_available() else "cpu") for array in inputs]

    def wait(results: Any) -> list[Any]:
        if torch.cuda.is_available():
            torch.cuda.synchronize()
        return as_list(results)

    return Contestant(lambda: function(*tensors), wait)


def enter(who: str, name: str, sizes: dict[str, int], text: str, inputs: list[np.ndarray]) -> Contestant:
    import jax_peer
    import torch
    import torch_peer

    if who == "m":
        return in_m(text, inputs)
    if who == "jax":
        return in_jax(getattr(jax_peer, name)(sizes), inputs)
    return in_torch(getattr(torch_peer, name)(torch.compile if who == "torch.compile" else lambda f: f, sizes), inputs)


def answer(contestant: Contestant) -> list[np.ndarray]:
    results = contestant.wait(contestant.start())
    return [np.asarray(result.cpu() if hasattr(result, "cpu") else result) for result in results]


def seconds_each(contestant: Contestant, calls: int) -> float:
    """The calls are queued, as a training loop's would be, and waited for once."""
    start = time.perf_counter()
    for _ in range(calls):
        results = contestant.start()
    contestant.wait(results)
    return (time.perf_counter() - start) / calls


def race(contestants: dict[str, Contestant]) -> dict[str, float]:
    calls = {who: max(1, round(ROUND_S / seconds_each(each, 1))) for who, each in contestants.items()}
    rounds = [{who: seconds_each(each, calls[who]) for who, each in contestants.items()} for _ in range(ROUNDS)]
    return {who: statistics.median(times[who] for times in rounds) for who in contestants}


def try_workload(workload: Workload, text: str, who: list[str]) -> tuple[dict[str, Contestant], dict[str, str]]:
    """The contestants, and what is wrong with any of them."""
    inputs = workload.inputs()
    wide = [array.astype(np.float64) if array.dtype.kind == "f" else array for array in inputs]
    exact = answer(enter("torch", workload.name, workload.sizes, text, wide))
    contestants = {each: enter(each, workload.name, workload.sizes, text, inputs) for each in who}
    errors = {each: worst_error(answer(contestant), exact) for each, contestant in contestants.items()}
    return contestants, {each: f"WRONG by {e:.0e}" for each, e in errors.items() if not e <= workload.tolerance}


def try_example(data: Path, text: str, who: list[str]) -> tuple[dict[str, Contestant], dict[str, str]]:
    with np.load(data) as file:
        inputs = [file[f"input{at}"] for at in range(len(file))]
    contestants = {each: enter(each, "fashion_mnist", {}, text, inputs) for each in who}
    accuracies = {each: float(answer(contestant)[0]) for each, contestant in contestants.items()}
    print("accuracy: " + ", ".join(f"{each} {accuracy:.1%}" for each, accuracy in accuracies.items()))
    return contestants, {each: "WRONG" for each, accuracy in accuracies.items() if not accuracy >= LEAST_ACCURACY}


def set_up_libraries() -> str:
    """Everyone computes in true f32, and shares the device's memory. Returns what they run on."""
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    sys.path.insert(0, str(ROOT / "python"))
    import jax
    import torch

    jax.config.update("jax_default_matmul_precision", "highest")
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = True
    return f"{jax.devices()[0].device_kind}, JAX {jax.__version__}, PyTorch {torch.__version__}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    everything = [*sorted(path.stem for path in WORKLOADS.glob("*.m")), EXAMPLE]
    parser.add_argument("workloads", nargs="*", help="NAME or NAME:axis=size,axis=size", default=everything)
    parser.add_argument("--prepare", action="store_true")
    parser.add_argument("--mc", type=Path, default=Path("build/bin/mc"))
    parser.add_argument("--who", default="m,jax,torch,torch.compile", help="contestants, with commas")
    parser.add_argument("--json", type=Path, help="also write every time to this file")
    options = parser.parse_intermixed_args()
    if options.prepare:
        prepare(options.folder, options.workloads, options.mc)
        return 0

    who = options.who.split(",")
    print(set_up_libraries())
    print(f"{'ms':18}" + "".join(f"{each:>16}" for each in who) + f"{'JAX ÷ M':>12}{'best peer ÷ M':>16}")
    record, all_right = {}, True
    for name in options.workloads:
        text = (options.folder / f"{name}.mlir").read_text()
        if name == EXAMPLE:
            contestants, wrong = try_example(options.folder / f"{name}.npz", text, who)
        else:
            contestants, wrong = try_workload(parse_workload(name, options.mc), text, who)
        all_right &= not wrong
        times = record[name] = race({each: contestants[each] for each in who if each not in wrong})
        row = f"{name:18}" + "".join(f"{wrong.get(each) or f'{times[each] * 1e3:.3f}':>16}" for each in who)
        if "m" in times and "jax" in times:
            best = min(seconds for each, seconds in times.items() if each != "m")
            row += f"{times['jax'] / times['m']:11.2f}×{best / times['m']:15.2f}×"
        print(row, flush=True)
    if options.json:
        options.json.write_text(json.dumps(record, indent=1))
    return 0 if all_right else 1


if __name__ == "__main__":
    sys.exit(main())
