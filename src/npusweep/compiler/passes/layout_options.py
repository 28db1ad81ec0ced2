"""List the layouts in which each group could run."""

from collections.abc import Sequence
from dataclasses import replace

from npusweep.compiler.layout.channel_axes import has_layout
from npusweep.compiler.layout.choices import NodeChoices
from npusweep.compiler.layout.layout_graph import LayoutChoice, LayoutGraph, LayoutOperator
from npusweep.compiler.layout.rules import LayoutRules
from npusweep.compiler.passes.base import reusable
from npusweep.compiler.plan.plan import Group, Plan
from npusweep.devices.device import Device
from npusweep.ir.operators import kinds


@reusable
def list_layout_options(plan: Plan, device: Device) -> Plan:
    element_bytes = plan.precisions.main.widths.activation_bytes
    npu = NodeChoices(
        plan.axes, LayoutRules(device.hardware.layouts, element_bytes), device.hardware.mixes_layouts
    )
    host = NodeChoices(plan.axes, LayoutRules(device.hardware.host.layouts, element_bytes), mixes=False)
    operators, never_blocked = [], _never_blocked(plan, device)
    for group in plan.groups:
        node = group.main
        inputs, outputs = list(filter(has_layout, group.inputs)), list(filter(has_layout, group.outputs))
        weighted = (
            all(map(_is_product_with_weights, plan.index.consumers(group.outputs[0].name)))
            if isinstance(node.kind, kinds.View)
            else _is_product_with_weights(group)
        )
        unit = host if group.unit == "host" else npu
        choices = unit.choices(node, inputs, outputs, copies=group.unit is not None, weighted=weighted)
        read, written = tuple([one.name for one in inputs]), tuple([one.name for one in outputs])
        if not never_blocked.isdisjoint(read + written):
            choices = _unblocked(choices, [name in never_blocked for name in read + written])
        operators.append(LayoutOperator(read, written, choices))
    return replace(plan, layout_options=LayoutGraph(tuple(operators)))


def _is_product_with_weights(group: Group) -> bool:
    return isinstance(group.main.kind, kinds.MatMul) and group.work.weights > 0


def _never_blocked(plan: Plan, device: Device) -> set[str]:
    """Return the names of the tensors that must not take a blocked layout.

    They are the tensors of every buffer that an operation sees in another shape, or that the host needs
    unblocked.
    """
    reshaped: set[str] = set()
    for group in plan.groups:
        if group.decomposition and group.decomposition.description:
            tensors = (*group.inputs, *group.outputs)
            operands = (
                operand for one in group.decomposition.operations for operand in (*one.reads, one.write)
            )
            slots = {operand.slot for operand in operands if operand.home == "tensor" and operand.plain}
            reshaped.update(tensors[slot].name for slot in slots)
    return {
        name
        for buffer in plan.activations
        if (buffer.on_host and device.toolchain.unblocked_io) or not reshaped.isdisjoint(buffer.tensors)
        for name in buffer.tensors
    }


def _unblocked(choices: tuple[LayoutChoice, ...], barred: Sequence[bool]) -> tuple[LayoutChoice, ...]:
    """Drop the choices that give a blocked layout to a barred tensor, unless no choice would remain.

    `barred` has a flag for each tensor that the group reads, and then for each that it writes.
    """
    allowed = [
        choice
        for choice in choices
        if not any(
            bar and layout.blocked for bar, layout in zip(barred, choice.reads + choice.writes, strict=True)
        )
    ]
    if not any(choice.preferred for choice in allowed):
        allowed = [choice._replace(preferred=True) for choice in allowed]
    return tuple(allowed) or choices
