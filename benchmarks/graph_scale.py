"""Time preparing a model, and simulating it with advice, at 2,000 nodes and at ten times as many."""

import argparse
import multiprocessing
import pickle
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
from onnx import helper, numpy_helper
from simulate_speed import cpu_ms, lowered

from npusweep import simulate
from npusweep.devices.catalogue import load_device

NODES = 2_000
FACTOR = 10
TARGET_GROWTH = 12
SHAPES = ("chain", "concat", "sum", "outputs")
# These cover each kind of device.
DEVICES = (
    "ethos-u55-128",
    "ethos-u85-512",
    "imx93",
    "dpu-b4096-kv260",
    "edge-tpu",
    "eyeriss",
    "systolic-32x32-ws",
    "rk3588",
    "qcs6490",
    "hailo-8",
    "stm32n6",
)
PREPARE = "load, freeze, lower"
# With tensors of this size, the parallel branches overflow every device's SRAM at both node counts, so the
# compiler takes the same code path at both.
_CHANNELS, _SIDE = 8, 56


def model_of(shape: str, node_count: int) -> onnx.ModelProto:
    """Build a model from pairs of a convolution and an elementwise node, connected as `shape` says.

    Every convolution has different weights, so that freezing can't merge any of them.
    """
    rng = np.random.default_rng(0)
    nodes, weights = [], []
    ends: list[str] = []
    for at in range(node_count // 2):
        source = ends.pop() if ends and shape == "chain" else "x"
        values = rng.standard_normal((_CHANNELS, _CHANNELS, 3, 3), np.float32)
        weights.append(numpy_helper.from_array(values, f"w{at}"))
        nodes.append(helper.make_node("Conv", [source, f"w{at}"], [f"c{at}"], pads=[1] * 4))
        op, operands = (("Relu", []), ("Add", [source]), ("Mul", [source]))[at % 3]
        nodes.append(helper.make_node(op, [f"c{at}", *operands], [f"e{at}"]))
        ends.append(f"e{at}")
    channels = _CHANNELS * (len(ends) if shape == "concat" else 1)
    if shape in ("concat", "sum"):
        nodes.append(helper.make_node(shape.title(), ends, ["y"], axis=1 if shape == "concat" else None))
        ends = ["y"]

    def image(name: str, channels: int) -> onnx.ValueInfoProto:
        return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, channels, _SIDE, _SIDE])

    outputs = [image(name, channels) for name in ends]
    graph = helper.make_graph(nodes, shape, [image("x", _CHANNELS)], outputs, weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)


def _prepare_ms(path: Path) -> float:
    graphs = []
    time_ms = cpu_ms(lambda: graphs.append(lowered(path)))
    path.with_suffix(".pickle").write_bytes(pickle.dumps(graphs[0]))
    return time_ms


def _simulate_ms(device: str, path: Path) -> float:
    graph = pickle.loads(path.with_suffix(".pickle").read_bytes())
    return cpu_ms(partial(simulate, graph, load_device(device), advise=True))


def _warmed(timer: Callable[[Path], float], tiny: Path, path: Path) -> float:
    """Time `path` after a warm-up on a tiny model.

    The imports of a first call would otherwise add to both sizes' times, and hide the growth.
    """
    timer(tiny)
    return timer(path)


def measured_ms(timer: Callable[[Path], float], tiny: Path, path: Path) -> float:
    """Take the timing in a new process, so that nothing is cached from the other size."""
    with multiprocessing.get_context("spawn").Pool(1) as process:
        return process.apply(_warmed, (timer, tiny, path))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=NODES, help="the number of nodes in the smaller model")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=SHAPES)
    parser.add_argument("--devices", nargs="*", default=DEVICES)
    parser.add_argument(
        "--repeats", type=int, default=3, help="the most attempts at a step that misses its target"
    )
    options = parser.parse_args()
    sizes = (options.nodes, FACTOR * options.nodes)
    timers = {PREPARE: _prepare_ms} | {name: partial(_simulate_ms, name) for name in options.devices}

    misses = []
    print(f"| Shape | Step | {sizes[0]:,} nodes, s | {sizes[1]:,} nodes, s | Growth |\n{'| --- ' * 5}|")
    for shape in options.shapes:
        with TemporaryDirectory() as folder:
            tiny, *paths = (Path(folder, f"{shape}_{count}.onnx") for count in (6, *sizes))
            for count, path in zip((6, *sizes), (tiny, *paths), strict=True):
                onnx.save(model_of(shape, count), path)
            for step, timer in timers.items():
                # Other load on the machine only adds time, so use each size's fastest run.
                turns = []
                for _ in range(max(1, options.repeats)):
                    turns.append([measured_ms(timer, tiny, path) for path in paths])
                    small_ms, large_ms = map(min, zip(*turns, strict=True))
                    if (growth := large_ms / small_ms) <= TARGET_GROWTH:
                        break
                else:
                    misses.append(f"{shape}, {step}: {growth:.1f} times as long, over {TARGET_GROWTH}")
                times = f"{small_ms / 1000:.2f} | {large_ms / 1000:.2f}"
                print(f"| {shape} | {step} | {times} | {growth:.1f} |", flush=True)
    for miss in misses:
        print(f"Missed: {miss}")
    return int(bool(misses))


if __name__ == "__main__":
    sys.exit(main())
