"""Compare freezing with onnxsim, onnxslim and onnxscript, by nodes left and by CPU time.

The exit status is 1 if a target is missed.
"""

import argparse
import csv
import gc
import json
import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

# Turn off onnxruntime's telemetry here, because the other tools may import onnxruntime before npusweep does.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnx
import onnx_ir as ir
import onnxscript.optimizer
import onnxsim
import onnxslim
from huggingface_hub import hf_hub_download

from npusweep import freeze, load
from npusweep.frontend.freezing.graph_queries import count_nodes
from npusweep.frontend.freezing.verification.verifier import Verifier

OURS = "npusweep"
TARGET_SHARE = 0.5
MINILM = "Xenova/all-MiniLM-L6-v2"
MINILM_FILES = {"minilm": "onnx/model.onnx", "minilm_quantized": "onnx/model_quantized.onnx"}
MINILM_INPUTS = dict.fromkeys(("input_ids", "attention_mask", "token_type_ids"), (1, 128))

# Each tool takes a ModelProto and returns one. Its own check of the outputs is turned off.
TOOLS: dict[str, Callable[[onnx.ModelProto], onnx.ModelProto]] = {
    OURS: lambda model: ir.to_proto(freeze(load(model), verify=False).model.onnx),
    "onnxsim": lambda model: onnxsim.simplify(model, check_n=0)[0],
    "onnxslim": lambda model: onnxslim.slim(model, model_check=False),
    "onnxscript": onnxscript.optimizer.optimize,
}
PEERS = [tool for tool in TOOLS if tool != OURS]


class Result(NamedTuple):
    nodes: int
    cpu_ms: float


def pinned(path: Path | str, inputs: Mapping[str, Sequence[int]]) -> onnx.ModelProto:
    """Load a model and change only its input shapes, so that every tool starts from the same model."""
    model = onnx.load(path)
    for value in model.graph.input:
        if value.name in inputs:
            for dim, size in zip(value.type.tensor_type.shape.dim, inputs[value.name], strict=True):
                dim.dim_value = size
    return model


def models(folder: Path) -> Iterator[tuple[str, onnx.ModelProto]]:
    with (folder / "index.csv").open(encoding="utf-8-sig", newline="") as index:
        for row in csv.DictReader(index):
            yield row["model"], pinned(folder / row["file"], json.loads(row["inputs"]))
    for name, file in MINILM_FILES.items():
        yield name, pinned(hf_hub_download(MINILM, file), MINILM_INPUTS)


def measure(model: onnx.ModelProto, repeats: int) -> dict[str, Result]:
    """Return each tool's fastest run.

    The tools take turns, so that other load on the machine affects them equally.
    """
    runs: dict[str, list[Result]] = {tool: [] for tool in TOOLS}
    for _ in range(repeats):
        for tool, optimize in TOOLS.items():
            copy = onnx.ModelProto()
            copy.CopyFrom(model)
            # Collect garbage first, so that no tool is charged for collecting another tool's garbage.
            gc.collect()
            started = time.process_time()
            output = optimize(copy)
            cpu_ms = (time.process_time() - started) * 1e3
            runs[tool].append(Result(count_nodes(ir.from_proto(output).graph), cpu_ms))
    return {tool: min(results, key=lambda result: result.cpu_ms) for tool, results in runs.items()}


def verdict(model: onnx.ModelProto) -> str:
    """Freeze the model without verification, and return how its outputs compare with the original's.

    Without verification a faulty pass is not rolled back, so this checks the passes themselves.
    """
    frozen = TOOLS[OURS](model)
    onnx.checker.check_model(frozen, full_check=True)
    return Verifier(load(model).onnx).check(ir.from_proto(frozen), as_inference=True).verdict


def share(results: Mapping[str, Result]) -> float:
    return results[OURS].cpu_ms / min(results[peer].cpu_ms for peer in PEERS)


def show(name: str, results: Mapping[str, Result], outputs: str) -> None:
    cells = [f"{result.nodes} / {result.cpu_ms:.1f}" for result in results.values()]
    print("|", " | ".join([name, *cells, f"{share(results):.2f}", outputs]), "|", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--models",
        type=Path,
        default=Path(__file__).resolve().parents[2] / "shared" / "models",
        help="a folder whose index.csv has the columns model, file and inputs (JSON)",
    )
    parser.add_argument("--repeats", type=int, default=3, help="runs of each tool, of which the best counts")
    options = parser.parse_args()
    if not (options.models / "index.csv").is_file():
        parser.error(f"{options.models} has no index.csv; name the folder of models with --models")
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")

    print(", ".join(f"{tool} {version(tool)}" for tool in TOOLS), "(nodes left / CPU ms)\n")
    print("|", " | ".join(["Model", *TOOLS, "Share of fastest peer", "Outputs"]), "|")
    print("| --- " * (len(TOOLS) + 3) + "|")
    rows, misses = [], []
    for name, model in models(options.models):
        results, outputs = measure(model, options.repeats), verdict(model)
        show(name, results, outputs)
        rows.append(results)
        if results[OURS].nodes > min(results[peer].nodes for peer in PEERS):
            misses.append(f"{name}: a peer leaves fewer nodes")
        if outputs != "equal":
            misses.append(f"{name}: the comparison of outputs is {outputs}")
    total = {
        tool: Result(sum(row[tool].nodes for row in rows), sum(row[tool].cpu_ms for row in rows))
        for tool in TOOLS
    }
    show("Total", total, "")
    fast = sum(share(row) <= TARGET_SHARE for row in rows)
    print(f"\nAt most {TARGET_SHARE} of the fastest peer's time on {fast} of {len(rows)} models.")
    if share(total) > TARGET_SHARE:
        misses.append(f"in total, more than {TARGET_SHARE} of the fastest peer's CPU time")
    for miss in misses:
        print("Missed:", miss)
    return int(bool(misses))


if __name__ == "__main__":
    sys.exit(main())
