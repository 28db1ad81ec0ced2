"""Notes on the precisions in which a model is costed, and on those that the device lacks."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from npusweep.compiler.plan.plan import Group, Plan
from npusweep.compiler.plan.precisions import PrecisionChoice
from npusweep.ir.graph.number_types import is_half, is_quantised
from npusweep.ir.precision import Precision


@dataclass(frozen=True, slots=True)
class MissingPrecision:
    missing: str
    costed_as: Precision
    # What happens to the layers that use the missing precision.
    handling: Literal["host", "device-default", "widened"]
    kind: Literal["missing-precision"] = "missing-precision"

    def __str__(self) -> str:
        lacks = f"The device has no {self.missing}"
        if self.handling == "host":
            return f"{lacks}, nor any wider precision, so the host runs the layers that use it."
        if self.handling == "device-default":
            return f"{lacks}, so the model is costed as {self.costed_as}, the device's default."
        return f"{lacks}, so the layers that use it are widened and costed as {self.costed_as}."


@dataclass(frozen=True, slots=True)
class FloatsCostedAsQuantised:
    precision: str
    kind: Literal["floats-costed-as-quantised"] = "floats-costed-as-quantised"

    def __str__(self) -> str:
        return f"Float tensors are costed as if quantised to {self.precision}."


@dataclass(frozen=True, slots=True)
class MixedPrecisions:
    # Each precision with its share of the MACs, the largest share first.
    mac_shares: tuple[tuple[str, float], ...]
    kind: Literal["mixed-precisions"] = "mixed-precisions"

    def __str__(self) -> str:
        shares = ", ".join(f"{precision} {share:.1%}" for precision, share in self.mac_shares)
        return f"The layers are costed in several precisions, with these shares of the MACs: {shares}."


PrecisionNote: TypeAlias = MissingPrecision | FloatsCostedAsQuantised | MixedPrecisions


def precision_notes(plan: Plan) -> Iterator[PrecisionNote]:
    """Yield the notes on a plan's precisions. If any layers have MACs, only those layers are considered."""
    working = [group for group in plan.groups if group.unit]
    groups = [group for group in working if group.work.macs] or working
    macs: Counter[PrecisionChoice] = Counter()
    for group in groups:
        choice = plan.precisions.of_node(group.main, plan.graph.inputs_of(group.main))
        # Precision doesn't apply to a layer that works on indices. Such a layer falls back to the host like
        # an unsupported operator, and its own row gives the reason.
        if choice.applies:
            macs[choice] += group.work.macs * group.main.repeats
    for missing, choice in {choice.missing: choice for choice in macs if choice.missing}.items():
        yield _missing_note(missing, choice)
    yield from _float_notes(plan, groups)
    yield from _mixing_notes(macs)


def _missing_note(missing: str, choice: PrecisionChoice) -> MissingPrecision:
    if not choice.on_npu:
        return MissingPrecision(missing, choice.precision, "host")
    if missing == "fp16" and not choice.widths.is_float:
        return MissingPrecision(missing, choice.precision, "device-default")
    return MissingPrecision(missing, choice.precision, "widened")


def _float_notes(plan: Plan, groups: list[Group]) -> Iterator[FloatsCostedAsQuantised]:
    """Yield a note for the first layer that reads floats but is costed in another precision, if any."""
    for group in groups:
        if not group.inputs or "float" not in (dtype := plan.precisions.type_of(group.inputs[0])):
            continue
        precision = group.work.precision
        is_own = precision == "fp32" or (is_half(dtype) and precision == "fp16") or is_quantised(dtype)
        if not is_own:
            yield FloatsCostedAsQuantised(precision)
            return


def _mixing_notes(macs: Counter[PrecisionChoice]) -> Iterator[MixedPrecisions]:
    counts: Counter[str] = Counter()
    for choice, count in macs.items():
        counts[choice.precision] += count
    if len(+counts) > 1:
        yield MixedPrecisions(tuple((name, count / counts.total()) for name, count in counts.most_common()))
