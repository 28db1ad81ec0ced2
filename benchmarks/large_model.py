"""Measure the time and peak memory of freezing and simulating a model of over 2 GB.

The exit status is 1 if the memory target is missed.
"""

import multiprocessing
import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

CHANNELS, CONV_LAYERS = 1024, 30
FEATURES, DENSE_LAYERS = 4096, 18
DEVICE = "eyeriss"
TARGET_PEAK_MB = 500


class Usage(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float


def build(path: Path) -> None:
    """Write a model where fusion changes every weight: Conv and BatchNorm, then MatMul, Mul and Add."""
    import numpy as np
    import onnx
    from onnx import helper

    random, data = np.random.default_rng(0), path.with_suffix(".weights")
    nodes: list[onnx.NodeProto] = []
    tensors: list[onnx.TensorProto] = []

    def weight(*shape: int, around: float = 0.0, width: float = 0.2) -> str:
        content = (random.random(shape, np.float32) - 0.5) * width + around
        tensor = onnx.TensorProto(name=f"w{len(tensors)}", dims=shape, data_type=onnx.TensorProto.FLOAT)
        tensor.data_location = onnx.TensorProto.EXTERNAL
        with data.open("ab") as file:
            for key, entry in {
                "location": data.name,
                "offset": file.tell(),
                "length": content.nbytes,
            }.items():
                tensor.external_data.add(key=key, value=str(entry))
            content.tofile(file)
        tensors.append(tensor)
        return tensor.name

    def then(op_type: str, *operands: str, **attributes: Any) -> None:
        inputs = [f"t{len(nodes)}", *operands]
        nodes.append(helper.make_node(op_type, inputs, [f"t{len(nodes) + 1}"], **attributes))

    for _ in range(CONV_LAYERS):
        then("Conv", weight(CHANNELS, CHANNELS, 3, 3, width=0.07), pads=[1] * 4)
        then("BatchNormalization", *(weight(CHANNELS, around=centre) for centre in (1, 0, 0, 1)))
        then("Relu")
    then("Flatten")
    for _ in range(DENSE_LAYERS):
        then("MatMul", weight(FEATURES, FEATURES, width=0.07))
        then("Mul", weight(FEATURES, around=1))
        then("Add", weight(FEATURES))
        then("Relu")
    source = helper.make_tensor_value_info("t0", onnx.TensorProto.FLOAT, [1, CHANNELS, 2, 2])
    result = helper.make_tensor_value_info(f"t{len(nodes)}", onnx.TensorProto.FLOAT, [1, FEATURES])
    graph = helper.make_graph(nodes, "large", [source], [result], tensors)
    onnx.save(helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 17)]), path)
    print(f"{len(nodes)} nodes, {data.stat().st_size / 1e9:.2f} GB of external weights", flush=True)


def run(*arguments: str | Path) -> Usage:
    started = time.perf_counter()
    command = [Path(sysconfig.get_path("scripts"), "npusweep"), *arguments]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"npusweep {arguments[0]} failed")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Usage(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6)


def check(original: Path, frozen: Path) -> None:
    """Raise unless the saved model is valid, fused, and gives the original's outputs in onnxruntime."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import numpy as np
    import onnx
    import onnxruntime

    onnx.checker.check_model(frozen, full_check=True)
    operators = [node.op_type for node in onnx.load(frozen, load_external_data=False).graph.node]
    np.testing.assert_equal(set(operators), {"Conv", "Flatten", "Gemm", "Relu"})
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.add_session_config_entry("session.disable_prepacking", "1")
    feed = {"t0": np.random.default_rng(1).standard_normal((1, CHANNELS, 2, 2), np.float32)}
    expected, found = (
        onnxruntime.InferenceSession(file, options).run(None, feed)[0] for file in (original, frozen)
    )
    np.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-4 * expected.max(), equal_nan=False)
    print(f"The saved model has {len(operators)} nodes, passes the full checker and gives the same outputs.")


def main() -> int:
    with tempfile.TemporaryDirectory(prefix="npusweep-large-") as folder:
        original, frozen = Path(folder, "large.onnx"), Path(folder, "frozen.onnx")
        # A command's peak RSS includes that of the process which started it, so build the model in another
        # process and keep this process small.
        with multiprocessing.Pool(1) as builder:
            builder.apply(build, [original])
        usages = {
            "inspect --no-verify": run("inspect", original, "--device", DEVICE, "--no-verify"),
            "freeze --no-verify": run("freeze", original, "--output", frozen, "--no-verify"),
            "freeze": run("freeze", original, "--output", frozen),
        }
        print("\n| Command | Wall s | CPU s | Peak RSS MB |\n| --- | --- | --- | --- |")
        for command, usage in usages.items():
            print(
                f"| `{command}` | {usage.wall_s:.1f} | {usage.cpu_s:.1f} | {usage.peak_mb:.0f} |", flush=True
            )
        check(original, frozen)
    if missed := usages["inspect --no-verify"].peak_mb >= TARGET_PEAK_MB:
        print(f"Missed: simulating took {TARGET_PEAK_MB} MB or more")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
