"""The graphs that the vendors' compilers are asked about, their recorded verdicts, and npusweep's own."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import pandas as pd

from npusweep import ComputeGraph, freeze, load, lower, simulate
from npusweep.analysis.vendors.verdict import VendorVerdict
from npusweep.devices.device import Device

ROOT = Path(__file__).resolve().parents[1]
# The devices that each compiler is asked about. Each is a column of that compiler's table.
DEVICES = {
    "rknn": ("rk3588", "rk3576", "rk3568", "rk3562"),
    "qnn": ("snapdragon-8gen3", "qcs8550", "qcs6490"),
    "vela": ("ethos-u55-128", "ethos-u65-256", "ethos-u85-512"),
}
NO_VERDICT = "no verdict"
_OTHER_FAMILIES = ("llm", "bert", "clip_text", "seq2seq_decoder", "whisper", "audio", "transformer")

sys.path.append(str(ROOT / "tests/support"))


@dataclass(frozen=True)
class Case:
    """A model file. `name` is the seed of a generated graph, or the name of a network."""

    name: str
    description: str
    path: Path

    def graph(self) -> ComputeGraph:
        return lower(freeze(load(self.path), verify=False))


def generated(compiler: str, seed: int, folder: Path) -> Case:
    """Write the generated graph of this seed into the folder, in the format that the compiler reads."""
    kind = "tflite" if compiler == "vela" else "onnx"
    description, content = import_module(f"generated_{kind}").generated_case(seed)
    path = folder / f"graph.{kind}"
    path.write_bytes(content)
    return Case(str(seed), description, path)


def vision_networks(exports: Path) -> list[Case]:
    """Return the vision networks that the folder's index.csv lists, the quickest to compile first."""
    index = pd.read_csv(exports / "index.csv")
    index = index[~index.family.isin(_OTHER_FAMILIES)]
    names = index.network[(index.macs + 300 * index.weights).sort_values().index]
    return [Case(name, "", exports / f"{name}.onnx") for name in names]


def table_path(compiler: str) -> Path:
    return ROOT / "reference/verdicts" / f"{compiler}.csv"


def recorded(compiler: str) -> pd.DataFrame:
    """Return the compiler's table, by the name of each case. A cell is empty if it was never asked."""
    if not table_path(compiler).exists():
        return pd.DataFrame(columns=[*DEVICES[compiler], "description"], dtype=str).rename_axis("graph")
    return pd.read_csv(table_path(compiler), dtype=str, keep_default_na=False).set_index("graph")


def vendor_cell(verdict: VendorVerdict) -> str:
    if verdict.compiles is None:
        return NO_VERDICT
    return _cell(verdict.compiles, verdict.cpu_operators or ())


def our_cell(graph: ComputeGraph, device: Device) -> str:
    found = simulate(graph, device, plan_layouts=False)
    return _cell(not found.is_refused, [layer.op for layer in found.layers if layer.fallback_reason])


def _cell(compiles: bool, cpu_operators: Iterable[str]) -> str:
    """Return `refused`, `npu`, or `cpu` followed by the operators that run there."""
    names = sorted(set(cpu_operators))
    return "refused" if not compiles else " ".join(["cpu", *names]) if names else "npu"


def agree(ours: str, theirs: str) -> bool:
    """Return whether two cells say the same on "compiles" and on "wholly on the NPU"."""
    return ours.split()[0] == theirs.split()[0]
