"""Decompose each group on the NPU into the hardware operations that the toolchain would issue for it."""

from dataclasses import replace

from npusweep.compiler.decompositions import pointwise, products, rows, windows
from npusweep.compiler.decompositions.builder import DecompositionBuilder, Surroundings
from npusweep.compiler.passes.base import reusable
from npusweep.compiler.plan.operations import Decomposition
from npusweep.compiler.plan.plan import Group, Plan
from npusweep.devices.device import Device
from npusweep.ir.operators import kinds


@reusable
def decompose_groups(plan: Plan, device: Device) -> Plan:
    """Attach decompositions to the groups.

    A device that times single operations, or has cascades, needs a decomposition for every group. Any other
    device needs only those that replace an operator with other operations, since only they change the cost.
    """
    needs_all = device.hardware.operation_rules is not None or device.toolchain.cascades
    if not (needs_all or device.toolchain.decompositions):
        return plan

    surroundings = _surroundings(plan, device)

    def decomposed(group: Group) -> Group:
        if not _is_decomposable(group):
            return group
        decomposition = _decomposition(DecompositionBuilder(group, plan, device, surroundings))
        if decomposition and (needs_all or decomposition.description):
            return group._replace(decomposition=decomposition)
        return group

    return replace(plan, groups=tuple(map(decomposed, plan.groups)))


def _surroundings(plan: Plan, device: Device) -> Surroundings:
    leaving: set[str] = set()
    for group in reversed(plan.groups):
        passes_on = group.unit is None and any(tensor.name in leaving for tensor in group.outputs)
        if group.unit == "host" or group.is_model_io or passes_on:
            leaving.update(tensor.name for tensor in group.inputs)
    roots = (node for node in plan.graph.nodes if node.op == "Sqrt" and "rsqrt" in device.toolchain.fusion)
    return Surroundings(leaving, {node.outputs[0].name for node in roots})


def _is_decomposable(group: Group) -> bool:
    """Return whether a group on the NPU can be decomposed.

    A group is timed as a whole if it fuses several convolutions or poolings, or reads or writes no data.
    """
    sides = (group.inputs, group.outputs)
    has_data = all(side and all(tensor.elements for tensor in side) for side in sides)
    return group.unit == "npu" and has_data and len(group.work.products + group.work.poolings) < 2


def _decomposition(builder: DecompositionBuilder) -> Decomposition | None:
    match builder.group.main.kind:
        case kinds.Convolution() as kind:
            return windows.convolution(builder, kind)
        case kinds.Pooling() as kind if all(kind.kernel_shape):
            return windows.pooling(builder, kind)
        case kinds.Resize() as kind:
            return windows.resize(builder, kind)
        case kinds.MatMul():
            return products.matrix_product(builder)
        case kinds.Recurrent() as kind if builder.uses("recurrent") and kind.steps:
            return products.recurrent(builder, kind)
        case kinds.Reduction() as kind:
            return rows.reduction(builder, kind)
        case kinds.Softmax() as kind if builder.uses("softmax"):
            return rows.softmax(builder, kind)
        case kinds.Normalization() as kind if not builder.device.toolchain.supports(builder.op):
            return rows.normalization(builder, kind)
        case kinds.Activation():
            builder.copy(builder.source, builder.result)
            return builder.finish()
        case kinds.Elementwise():
            return pointwise.elementwise(builder)
        case kinds.Transpose() | kinds.DataMovement():
            return pointwise.movement(builder)
    return None
