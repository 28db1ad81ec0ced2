"""Estimate the capacity of one context on each Hailo chip, from which networks get faster with batching.

A network that fits one context has the same throughput at batch 1 as at batch 8, and a network that needs
several does not. The capacity is thus a threshold, which a descent can't fit, so a grid is searched.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from npusweep.analysis.calibration.measurements import Measurement
from npusweep.analysis.calibration.model_files import ModelFiles
from npusweep.compiler.compile import compile_graph
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.devices.device import Device

# The grid to search. HailoRT's tables can address 128 controllers, and the size of the memory is not
# published.
CONTROLLERS = np.geomspace(32, 128, 300)
KIB_PER_CORE = np.geomspace(16, 128, 300)
# A network's gain is its fps at batch 8 divided by its fps at batch 1. A gain above SEVERAL_GAIN means
# several contexts, and a gain within SAME_WITHIN of 1 means one context. Any other gain is unclear.
SEVERAL_GAIN, SAME_WITHIN = 1.1, 0.03


class Case(NamedTuple):
    """One network on one device: the resources that it needs as a single context, and whether it got one."""

    network: str
    controllers: float
    kib_per_core: float
    is_one: bool

    def fits(self, device: Device) -> bool:
        controllers, sram_kib, cores = map(device.value_of, ("pipeline.controllers", "sram_kib", "cores"))
        return bool(self.controllers <= controllers and self.kib_per_core * cores <= sram_kib)


def cases_of(device: Device, measurements: Sequence[Measurement], files: ModelFiles) -> list[Case]:
    """Return a case for each network whose gain shows clearly whether it took one context."""
    batched_ms = {one.network: one.latency_ms / 8 for one in measurements if one.batch == 8}
    costs, cases = CostModel(device), []
    for one in measurements:
        if one.batch != 1 or one.network not in batched_ms:
            continue
        gain = one.latency_ms / batched_ms[one.network]
        if gain > SEVERAL_GAIN or abs(gain - 1) <= SAME_WITHIN:
            contexts = compile_graph(files.graph_of(one, None), costs).contexts
            controllers = sum(context.controllers for context in contexts)
            kib = sum(context.memory_bytes for context in contexts) / 1024
            cases.append(Case(one.network, controllers, kib / device.value_of("cores"), gain <= SEVERAL_GAIN))
    return cases


def searched_capacities(
    devices: Sequence[Device], cases: Mapping[str, Sequence[Case]], left_out: Collection[str] = ()
) -> list[dict[str, float]]:
    """Return each device's keys for the middle of the capacities that agree with the most cases.

    All devices are assumed to have the same SRAM per core.
    """
    agreeing = [
        np.sum(
            [
                np.outer(case.kib_per_core <= KIB_PER_CORE, case.controllers <= CONTROLLERS) == case.is_one
                for case in cases[device.name]
                if case.network not in left_out
            ],
            axis=0,
        )
        for device in devices
    ]
    row = _middle_of_the_best(np.sum([counts.max(axis=1) for counts in agreeing], axis=0))
    return [
        {
            "pipeline.controllers": round(float(CONTROLLERS[_middle_of_the_best(counts[row])]), 1),
            "sram_kib": float(round(KIB_PER_CORE[row] * device.value_of("cores"))),
        }
        for device, counts in zip(devices, agreeing, strict=True)
    ]


def _middle_of_the_best(counts: np.ndarray) -> int:
    best = np.flatnonzero(counts == counts.max())
    return int(best[len(best) // 2])
