"""Time one layer on a CPU, from its kernel's cycles and the data that its caches lack.

A fast convolution or matrix product waits for that data, so the two times add up. In any other kernel, the
prefetcher hides the shorter time behind the longer.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from npusweep.compiler.plan.work import Work
from npusweep.compiler.timing.cost import Access, Bound, Cost
from npusweep.compiler.timing.cpu.kernels import Kernel, kernels_of
from npusweep.compiler.timing.work_times import Parts, overlapped, total
from npusweep.devices.cpu import Cpu
from npusweep.devices.work_kinds import WorkKind


class CpuSystem(NamedTuple):
    """A CPU with the memories that it reaches. Bandwidths are in bytes per cycle of the CPU's own clock."""

    cpu: Cpu
    on_chip_rate: float
    off_chip_rate: float
    weight_rate: float


class CpuWeights(NamedTuple):
    """The bytes of a layer's weights that come from off chip, and those that are in the shared cache."""

    off_chip_bytes: float
    on_chip_bytes: float = 0


def cpu_cost(
    work: Work,
    accesses: Sequence[Access],
    weights: CpuWeights,
    system: CpuSystem,
    work_rate: Callable[[WorkKind], float],
    speed: float = 1,
) -> Cost:
    """Return the cost of a layer with its fastest kernel, in cycles of the CPU's own clock."""
    cpu = system.cpu
    cache_bytes = cpu.core_cache_kib * 1024
    touched_bytes = sum([access.bytes for access in accesses])
    # The previous layer has left as much of the tensors in a core's own cache as that can hold. With several
    # cores, most of what a core reads was written by another.
    missed_share = 1 - min(1, cache_bytes / max(1, touched_bytes)) / cpu.cores
    on_chip_bytes = sum([one.bytes for one in accesses if one.on_chip]) * missed_share
    spilled_bytes = sum([one.bytes for one in accesses if one.spilled and not one.on_chip]) * missed_share
    off_chip_bytes = sum([one.bytes for one in accesses if not one.on_chip]) * missed_share

    def rated(parts: Parts, factor: float = 1) -> Parts:
        return tuple([(kind, cycles * factor / work_rate(kind)) for kind, cycles in parts if cycles])

    moving = rated(
        (
            ("sram", on_chip_bytes / system.on_chip_rate),
            ("spills", spilled_bytes / system.off_chip_rate),
            ("activations", (off_chip_bytes - spilled_bytes) / system.off_chip_rate),
        )
    )
    overhead = rated((("layer-overhead", cpu.operator_overhead_us * cpu.clock_mhz),))
    repeated_bytes = _repeated_weight_bytes(work, cache_bytes * cpu.cores)

    def cost_of(kernel: Kernel) -> Cost:
        computing = rated(kernel.parts, 1 / cpu.cores)
        read_bytes = weights.off_chip_bytes * kernel.weight_growth + work.operand_bytes
        cached_bytes = weights.on_chip_bytes * kernel.weight_growth + repeated_bytes
        loading = rated(
            (("weights", read_bytes / system.weight_rate), ("sram", cached_bytes / system.on_chip_rate))
        )
        bounds: list[tuple[float, Bound]] = [
            (total(computing), "compute"),
            (total(loading + moving), "weights" if total(loading) > total(moving) else "activations"),
            (total(overhead), "overhead"),
        ]
        parts = overlapped(computing, loading + moving, kernel.is_prefetched) + overhead
        dram_bytes = read_bytes + off_chip_bytes
        return Cost(
            total(parts),
            total(computing),
            dram_bytes,
            dram_bytes + on_chip_bytes + cached_bytes,
            bound=max(bounds)[1],
            parts=parts,
        )

    return min(map(cost_of, kernels_of(work, cpu, speed)))


def _repeated_weight_bytes(work: Work, cache_bytes: float) -> float:
    """Return the weights that the later steps of a recurrent layer read again, beyond the cores' own caches.

    The input's product is done for all steps at once, so a step reads only the state's half of the weights.
    """
    if work.steps == 1 or not work.products or not cache_bytes:
        return 0
    step_bytes = work.products[0].input_channels * work.products[0].channels * work.weight_bits / 8 / 2
    return (work.steps - 1) * step_bytes if step_bytes > cache_bytes else 0
