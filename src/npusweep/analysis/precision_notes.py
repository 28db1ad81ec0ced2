"""What a result says about precision: what the model was costed as, and what the device lacks."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from npusweep.compiler.plan.plan import Group, Plan
from npusweep.compiler.plan.precisions import Choice
from npusweep.ir.graph.number_types import is_half, is_quantised


class PrecisionFindings(NamedTuple):
    missing: tuple[str, ...]
    notes: tuple[str, ...]


def precision_findings(plan: Plan) -> PrecisionFindings:
    """Judged by the layers with MACs, if there are any."""
    working = [group for group in plan.groups if group.unit]
    groups = [group for group in working if group.work.macs] or working
    macs: Counter[Choice] = Counter()
    for group in groups:
        choice = plan.precisions.of_node(group.main, plan.graph.inputs_of(group.main))
        # A layer on indices falls back like one whose operator the NPU lacks, and its own row says so.
        if choice.applies:
            macs[choice] += group.work.macs * group.main.repeats
    lacks = {choice.missing: choice for choice in macs if choice.missing}
    notes = (*map(_about_missing, lacks.values()), *_about_floats(plan, groups), *_about_mixing(macs))
    return PrecisionFindings(tuple(lacks), notes)


def _about_missing(choice: Choice) -> str:
    lacks = f"The device has no {choice.missing}"
    if not choice.on_npu:
        return f"{lacks}, nor a precision that holds it, so the host runs those layers."
    if choice.missing == "fp16" and not choice.widths.is_float:
        return f"{lacks}, so the model is costed as {choice.precision}, the device's default."
    return f"{lacks}, so those layers are widened and costed as {choice.precision}."


def _about_floats(plan: Plan, groups: list[Group]) -> Iterator[str]:
    for group in groups:
        if not group.inputs or "float" not in (dtype := plan.precisions.type_of(group.inputs[0])):
            continue
        precision = group.work.precision
        is_own = precision == "fp32" or (is_half(dtype) and precision == "fp16") or is_quantised(dtype)
        if not is_own:
            yield f"Float tensors are costed as if quantised to {precision}."
            return


def _about_mixing(macs: Counter[Choice]) -> Iterator[str]:
    shares: Counter[str] = Counter()
    for choice, count in macs.items():
        shares[choice.precision] += count
    if len(+shares) > 1:
        parts = (f"{name} {count / shares.total():.1%}" for name, count in shares.most_common())
        yield f"Its layers are costed in several precisions. Their shares of the MACs: {', '.join(parts)}."
