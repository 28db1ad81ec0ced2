"""The sentences that go with a simulation's figures: what doesn't fit, what was assumed, what is missing."""

from collections.abc import Iterator

from npusweep.compiler.plan.plan import Plan
from npusweep.compiler.timing.mac_arrays.weight_coding import TYPICAL_ZERO_SHARE
from npusweep.compiler.timing.timeline import Timeline
from npusweep.devices.device import Device
from npusweep.formats.numbers import rounded
from npusweep.ir.graph.batch_items import batch_of
from npusweep.ir.operators import kinds
from npusweep.ir.operators.entry import Trait
from npusweep.ir.operators.table import operators_with

# The host runs these without a cost model of their own, but they hide no arithmetic.
_BOOKKEEPING = operators_with(Trait.LOOPS, Trait.READS_SHAPE, Trait.ONE_PASS)
_SIGNATURE = "signature "


def uncounted_operators(plan: Plan) -> tuple[str, ...]:
    """Those without a cost model, whose arithmetic is missing from the MACs and the latency.

    One in a branch that is not timed counts too, since that branch may really be the slower. So does
    each signature of a TFLite file that was not read.
    """
    nodes = (group.main for path in plan.paths for group in path.groups)
    opaque = {node.op for node in nodes if isinstance(node.kind, kinds.Opaque)}
    return (*sorted(opaque - _BOOKKEEPING), *(_SIGNATURE + name for name in plan.graph.unread_signatures))


def uncounted_notes(uncounted: tuple[str, ...]) -> Iterator[str]:
    """An unread signature has a note of its own among the model's assumptions."""
    if operators := [one for one in uncounted if not one.startswith(_SIGNATURE)]:
        yield (
            "Work went uncounted, so the latency may be far too low. Operators costed as one pass over "
            f"their tensors and weights, with no MACs counted: {', '.join(operators)}."
        )


def batch_notes(plan: Plan) -> Iterator[str]:
    if plan.runs > 1:
        size = batch_of(plan.graph)
        yield (
            f"The NPU refuses layers at batch {size * plan.runs:,}, and the items are independent, so the "
            f"figures are those of {plan.runs:,} runs at batch {size:,}. Export the model at batch {size:,} "
            "to get them."
        )


def end_notes(plan: Plan, saving_ms: float) -> Iterator[str]:
    """What freeing the layouts of inputs and outputs would save; or, once free, which of them changed."""
    if saving_ms > 0:
        saving = f"{rounded(saving_ms)} ms"
        yield f"Letting inputs and outputs change layout (`io_layouts: free`) would save {saving}."
    changed = [
        f"{group.main.name} {group.layout}"
        for group in plan.groups
        if group.is_end
        and group.layout
        and group.layout is not plan.axes.model_layout((group.outputs or group.inputs)[0])
    ]
    if changed:
        yield f"These must be supplied or read in another order than the model's: {', '.join(changed)}."


def caveats(plan: Plan, timeline: Timeline, device: Device, *, plan_layouts: bool) -> Iterator[str]:
    products = [group for group in plan.groups if group.unit == "npu" and group.work.products]
    if (
        device.hardware.compresses_weights
        and products
        and all(group.work.zero_share is None for group in products)
    ):
        yield f"The weights' values are unknown; they compress as if {TYPICAL_ZERO_SHARE:.1%} were zero."
    if not plan_layouts:
        yield "Layouts are not planned below level `all`: each operator takes its preferred one."
    if not timeline.latency_ms:
        yield "Throughput and utilisation are empty: no operator takes any time."
    yield from _idle_key_notes(device)
    yield from _pipeline_notes(plan)
    yield from _energy_caveats(plan, device)


def _idle_key_notes(device: Device) -> Iterator[str]:
    for reason in dict.fromkeys(one.reason for one in device.idle_keys):
        for_reason = [one.dotted for one in device.idle_keys if one.reason == reason]
        yield f"These keys of the device have no effect: {', '.join(for_reason)}. The reason is that {reason}."


def _pipeline_notes(plan: Plan) -> Iterator[str]:
    if plan.context_count == 1:
        yield "It runs as one pipeline with several frames under way, so `fps` is not 1000 / `latency_ms`."
    elif plan.contexts:
        yield (
            f"It is cut into {plan.context_count:,} contexts, which are loaded again for each frame. "
            "A runtime that passes several frames through each gets more than this `fps`."
        )
    if split := [plan.groups[one.first_group].main.name for one in plan.contexts if one.parts > 1]:
        others = f" and {len(split) - 1:,} more" if len(split) > 1 else ""
        yield f"Layers that are too large for the chip are taken to run in parts: '{split[0]}'{others}."


def _energy_caveats(plan: Plan, device: Device) -> Iterator[str]:
    if device.energy is None:
        yield "Energy is empty: the device has no energy figures."
        return
    if missing := [key for key, value in device.energy if value is None]:
        yield f"Energy has no term for {', '.join(missing)}: the device has no such figures."
    if device.energy.mac_pj and any(
        group.work.precision != device.hardware.precision for group in plan.groups if group.work.macs
    ):
        yield f"The energy of a MAC is the device's figure for {device.hardware.precision}, whatever its precision."
    if any(group.fallback_reason for group in plan.groups):
        yield "Energy leaves out the host CPU."
