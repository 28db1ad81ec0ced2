"""A summary of a plan for reports, in plain values that can be stored with a result."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING

from npusweep.compiler.plan.work import Unit

if TYPE_CHECKING:
    from npusweep.compiler.plan.plan import Buffer, Group, Plan


@dataclass(frozen=True, slots=True)
class GroupKind:
    """A count of the groups that fuse the same operators on the same unit.

    `runs_as` describes their decomposition, if the toolchain replaces the operator with other operations.
    """

    operators: tuple[str, ...]
    unit: Unit
    runs_as: str | None
    count: int


@dataclass(frozen=True, slots=True)
class Partition:
    """A sequence of consecutive layers that run on the same unit."""

    unit: Unit
    first_layer: str
    last_layer: str
    layer_count: int


@dataclass(frozen=True, slots=True)
class Cascade:
    """A chain of layers that take turns, each computing one stripe of rows at a time.

    `stripe_rows` is the height of a stripe of the last layer's output.
    """

    first_layer: str
    last_layer: str
    layer_count: int
    stripe_rows: int
    rolling_bytes: int


@dataclass(frozen=True, slots=True)
class PeakBuffer:
    name: str
    holds: str
    bytes: int


@dataclass(frozen=True, slots=True)
class PlanOutline:
    groups: tuple[GroupKind, ...] = ()
    partitions: tuple[Partition, ...] = ()
    cascades: tuple[Cascade, ...] = ()
    # The layer during which the most SRAM is in use, and the buffers that are live then, largest first.
    peak_layer: str | None = None
    peak_buffers: tuple[PeakBuffer, ...] = ()


def outline_of(plan: Plan) -> PlanOutline:
    timed = [(group.unit, group) for group in plan.groups if group.unit is not None]
    kinds = Counter(
        (_operators(group), unit, group.decomposition and group.decomposition.description)
        for unit, group in timed
    )
    partitions = []
    for unit, members in groupby(timed, key=lambda pair: pair[0]):
        names = [group.main.name for _, group in members]
        partitions.append(Partition(unit, names[0], names[-1], len(names)))
    return PlanOutline(
        tuple(
            GroupKind(operators, unit, runs_as or None, count)
            for (operators, unit, runs_as), count in kinds.most_common()
        ),
        tuple(partitions),
        _cascades(plan),
        *_peak(plan),
    )


def _operators(group: Group) -> tuple[str, ...]:
    return tuple(node.op for node in group.nodes if node.kind.category != "view")


def _cascades(plan: Plan) -> tuple[Cascade, ...]:
    rolling_bytes: Counter[int] = Counter()
    for buffer in plan.activations:
        if buffer.rolling_rows:
            rolling_bytes[buffer.first_group] += buffer.bytes
    cascades = []
    for (first, last), count in Counter(group.cascade for group in plan.groups if group.cascade).items():
        start, end = plan.groups[first], plan.groups[last]
        rows = end.schedule.stripe_rows if end.schedule else None
        cascades.append(Cascade(start.main.name, end.main.name, count, rows or 1, rolling_bytes[first]))
    return tuple(cascades)


def _peak(plan: Plan) -> tuple[str | None, tuple[PeakBuffer, ...]]:
    live_bytes = plan.live_bytes("sram")
    timed = [at for at, group in enumerate(plan.groups) if group.unit is not None and live_bytes[at]]
    if not timed:
        return None, ()
    peak = max(timed, key=live_bytes.__getitem__)
    scratch = {name for name, _ in plan.groups[peak].scratch}
    sizes: Counter[tuple[str, str]] = Counter()
    for buffers, are_weights in ((plan.activations, False), (plan.staging, True)):
        for buffer in buffers:
            if buffer.memory == "sram" and buffer.first_group <= peak <= buffer.last_group:
                holds = "rows that wait for a stage" if plan.contexts else _contents(buffer, scratch)
                sizes[buffer.tensors[0], "weights" if are_weights else holds] += buffer.bytes
    return plan.groups[peak].main.name, tuple(PeakBuffer(*key, size) for key, size in (+sizes).most_common())


def _contents(buffer: Buffer, scratch: set[str]) -> str:
    if buffer.rolling_rows:
        return f"{buffer.rolling_rows:,} rows"
    return "intermediate results" if buffer.tensors[0] in scratch else "the whole tensor"
