"""Time `simulate` of ResNet-50 on each catalogue device, and a whole `inspect` against `import onnx`."""

import gc
import multiprocessing
import os
import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from npusweep import ComputeGraph, freeze, load, lower, simulate
from npusweep.devices.catalogue import catalogue_names, load_device

NETWORKS = Path(__file__).parents[1] / "reference/networks"
RESNET50 = NETWORKS / "resnet50_v15_224.onnx"
INSPECTED_DEVICE = "systolic-32x32-ws"
TARGET_SIMULATE_MS = 50
TARGET_IMPORTS = 6
REPEATS = 5


@dataclass(frozen=True)
class Timing:
    first_ms: float
    best_repeat_ms: float


def cpu_ms(call: Callable[[], object]) -> float:
    # Collect garbage first. A full collection of the objects left by imports and loading takes longer than
    # the call, and could otherwise happen during it.
    gc.collect()
    started_s = time.process_time()
    call()
    return (time.process_time() - started_s) * 1000


def lowered(path: Path) -> ComputeGraph:
    return lower(freeze(load(path), verify=False))


def _time_here(path: Path, device: str) -> Timing:
    call = partial(simulate, lowered(path), load_device(device))
    return Timing(cpu_ms(call), min(cpu_ms(call) for _ in range(REPEATS)))


def time_simulate(path: Path, device: str) -> Timing:
    """Time `simulate` in a new process, so that the first call finds no cached results to reuse."""
    with multiprocessing.get_context("spawn").Pool(1) as process:
        return process.apply(_time_here, (path, device))


def command_cpu_ms(*command: str | Path) -> float:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed")
    return (usage.ru_utime + usage.ru_stime) * 1000


def main() -> int:
    misses = []
    print("| Device | First call ms | Best repeat ms |\n| --- | --- | --- |")
    for device in catalogue_names():
        timing = time_simulate(RESNET50, device)
        print(f"| {device} | {timing.first_ms:.1f} | {timing.best_repeat_ms:.1f} |", flush=True)
        if timing.first_ms > TARGET_SIMULATE_MS:
            misses.append(f"the first call on {device} took over {TARGET_SIMULATE_MS} ms")

    npusweep = Path(sysconfig.get_path("scripts"), "npusweep")
    # Alternate the two commands, so that a change in the machine's load affects both.
    turns = [
        (
            command_cpu_ms(npusweep, "inspect", RESNET50, "--device", INSPECTED_DEVICE, "--no-verify"),
            command_cpu_ms(sys.executable, "-c", "import onnx"),
        )
        for _ in range(REPEATS)
    ]
    inspect_ms, import_ms = map(min, zip(*turns, strict=True))
    imports = inspect_ms / import_ms
    print(f"\ninspect --no-verify: {inspect_ms:.0f} ms, {imports:.1f} times import onnx ({import_ms:.0f} ms)")
    if imports > TARGET_IMPORTS:
        misses.append(f"inspect took over {TARGET_IMPORTS} times as long as import onnx")
    for miss in misses:
        print(f"Missed: {miss}")
    return int(bool(misses))


if __name__ == "__main__":
    sys.exit(main())
