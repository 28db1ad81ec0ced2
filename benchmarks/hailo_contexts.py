"""Estimate the capacity of one context on each Hailo chip, from which networks get faster with batching.

A network that fits one context has the same throughput at batch 1 as at batch 8, and a network that needs
several does not. The capacity is thus a threshold, which least squares can't fit, so this script searches a
grid. It prints the values for the device files, and how often the predicted choice of one or several contexts
agrees with the measurements, also with each network left out of the search.

    python benchmarks/hailo_contexts.py [FOLDER]

FOLDER holds the models that reference/recipes.csv lists. Default: ../shared/exports.
"""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from npusweep.analysis.calibration.measurements import read_measurements
from npusweep.analysis.calibration.model_files import ModelFiles
from npusweep.compiler.compile import compile_graph
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.devices.catalogue import load_device

REFERENCE = Path(__file__).resolve().parents[1] / "reference"
DEVICES = ("hailo-8", "hailo-8l", "hailo-10h")
# The grid to search. HailoRT's tables can address 128 controllers, and the size of the memory is not
# published.
CONTROLLERS = np.geomspace(32, 128, 300)
KIB_PER_CORE = np.geomspace(16, 128, 300)
# A network's gain is its fps at batch 8 divided by its fps at batch 1. A gain above SEVERAL_GAIN means
# several contexts, and a gain within SAME_WITHIN of 1 means one context. Any other gain is unclear.
SEVERAL_GAIN, SAME_WITHIN = 1.1, 0.03


class Case(NamedTuple):
    """One network on one device: the resources it would need as a single context, and its measured gain."""

    network: str
    controllers: float
    kib_per_core: float
    contexts: int
    batch_gain: float

    @property
    def is_one(self) -> bool:
        return self.batch_gain <= SEVERAL_GAIN

    @property
    def is_clear(self) -> bool:
        return not self.is_one or abs(self.batch_gain - 1) <= SAME_WITHIN


class ContextCapacity(NamedTuple):
    controllers: float
    kib_per_core: float

    def agrees_with(self, case: Case) -> bool:
        return (
            case.controllers <= self.controllers and case.kib_per_core <= self.kib_per_core
        ) == case.is_one


def searched_capacities(
    cases: Mapping[str, Sequence[Case]], left_out: str | None = None
) -> dict[str, ContextCapacity]:
    """Return each device's capacity: the middle of the grid values that agree with the most clear cases.

    All devices are assumed to have the same SRAM per core.
    """
    agreeing = {
        name: np.sum(
            [
                np.outer(case.kib_per_core <= KIB_PER_CORE, case.controllers <= CONTROLLERS) == case.is_one
                for case in own
                if case.is_clear and case.network != left_out
            ],
            axis=0,
        )
        for name, own in cases.items()
    }
    row = _middle_of_the_best(np.sum([counts.max(axis=1) for counts in agreeing.values()], axis=0))
    return {
        name: ContextCapacity(CONTROLLERS[_middle_of_the_best(counts[row])], KIB_PER_CORE[row])
        for name, counts in agreeing.items()
    }


def _middle_of_the_best(counts: np.ndarray) -> int:
    best = np.flatnonzero(counts == counts.max())
    return int(best[len(best) // 2])


def _cores_of(name: str) -> int:
    return int(load_device(name).value_of("cores"))


def cases_of(name: str, files: ModelFiles) -> list[Case]:
    rows = {(one.network, one.batch): one for one in read_measurements(REFERENCE / "latencies.csv", name)}
    costs, cases = CostModel(load_device(name)), []
    for single in (one for one in rows.values() if one.batch == 1):
        plan = compile_graph(files.graph_of(single, None), costs)
        controllers = sum(context.controllers for context in plan.contexts)
        kib_per_core = sum(context.memory_bytes for context in plan.contexts) / 1024 / _cores_of(name)
        gain = 8 * single.latency_ms / rows[single.network, 8].latency_ms
        cases.append(Case(single.network, controllers, kib_per_core, plan.context_count, gain))
    return cases


def main(folder: Path) -> None:
    files = ModelFiles(REFERENCE / "networks", folder)
    all_cases = {name: cases_of(name, files) for name in DEVICES}
    capacities = searched_capacities(all_cases)
    for name, cases in all_cases.items():
        sram_kib = capacities[name].kib_per_core * _cores_of(name)
        print(f"{name}: controllers {capacities[name].controllers:.1f}, sram_kib {sram_kib:.0f}")
        verdicts = {
            "as in the catalogue": [(case.contexts == 1) == case.is_one for case in cases],
            "left out of the search on every device": [
                searched_capacities(all_cases, case.network)[name].agrees_with(case) for case in cases
            ],
        }
        for title, agreed in verdicts.items():
            missed = [
                case.network + ("" if case.is_clear else " (unclear)")
                for case, agrees in zip(cases, agreed, strict=True)
                if not agrees
            ]
            print(f"  {title}: {sum(agreed)} of {len(cases)} agree", *missed, sep="\n    not ")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parents[2] / "shared/exports")
