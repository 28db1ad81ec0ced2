"""Notes on how the simulated work differs from the model's: assumptions, and work that is not counted."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from npusweep.compiler.plan.plan import Plan
from npusweep.compiler.plan.work import TYPICAL_ZERO_SHARE
from npusweep.devices.device import Device
from npusweep.ir.graph.batch_items import batch_of
from npusweep.ir.operators import kinds
from npusweep.ir.operators.entry import Trait
from npusweep.ir.operators.table import operators_with

# These operators have no cost model of their own, but they do no arithmetic that would go uncounted.
_BOOKKEEPING = operators_with(Trait.LOOPS, Trait.READS_SHAPE, Trait.ONE_PASS)


@dataclass(frozen=True, slots=True)
class Assumption:
    """An assumption that was made while the model was loaded, frozen or lowered."""

    sentence: str
    kind: Literal["assumption"] = "assumption"

    def __str__(self) -> str:
        return self.sentence


@dataclass(frozen=True, slots=True)
class UncountedWork:
    operators: tuple[str, ...]
    kind: Literal["uncounted-work"] = "uncounted-work"

    def __str__(self) -> str:
        return (
            "Work went uncounted, so the latency may be far too low. These operators have no cost model, and "
            "are costed as one pass over their tensors and weights, with no MACs counted: "
            f"{', '.join(self.operators)}."
        )


@dataclass(frozen=True, slots=True)
class BatchRunInParts:
    runs: int
    batch_per_run: int
    kind: Literal["batch-run-in-parts"] = "batch-run-in-parts"

    def __str__(self) -> str:
        runs, batch = self.runs, self.batch_per_run
        return (
            f"The toolchain refuses some layers at batch {batch * runs:,}. The batch's items are "
            f"independent, so the figures are those of {runs:,} runs at batch {batch:,}. Export the model at "
            f"batch {batch:,} to get these figures on the device."
        )


@dataclass(frozen=True, slots=True)
class UnknownWeightValues:
    assumed_zero_share: float
    kind: Literal["unknown-weight-values"] = "unknown-weight-values"

    def __str__(self) -> str:
        return (
            "The weights' values are unknown, so their compressed size is estimated as if "
            f"{self.assumed_zero_share:.1%} of them were zero."
        )


@dataclass(frozen=True, slots=True)
class NoTimedWork:
    kind: Literal["no-timed-work"] = "no-timed-work"

    def __str__(self) -> str:
        return "No throughput or utilisation is given, because no operator takes any time."


CountedWorkNote: TypeAlias = Assumption | UncountedWork | BatchRunInParts | UnknownWeightValues | NoTimedWork


def uncounted_operators(plan: Plan) -> tuple[str, ...]:
    """Return the operators that have no cost model, whose arithmetic is missing from the MACs and latency.

    Operators in a branch of an If that is not timed are included, since that branch may really be the slower.
    """
    nodes = (group.main for path in plan.paths for group in path.groups)
    return tuple(sorted({node.op for node in nodes if isinstance(node.kind, kinds.Opaque)} - _BOOKKEEPING))


def counted_work_notes(plan: Plan, uncounted: tuple[str, ...]) -> Iterator[CountedWorkNote]:
    """Yield the notes on uncounted operators and on the batch, and then the model's own assumptions."""
    if uncounted:
        yield UncountedWork(uncounted)
    if plan.runs > 1:
        yield BatchRunInParts(plan.runs, batch_of(plan.graph))
    yield from map(Assumption, plan.graph.assumptions)


def weight_notes(plan: Plan, device: Device) -> Iterator[UnknownWeightValues]:
    """Yield a note if the device compresses weights, but the values of the model's weights are unknown."""
    products = [group for group in plan.groups if group.unit == "npu" and group.work.products]
    all_unknown = products and all(group.work.zero_share is None for group in products)
    if device.hardware.compresses_weights and all_unknown:
        yield UnknownWeightValues(TYPICAL_ZERO_SHARE)
