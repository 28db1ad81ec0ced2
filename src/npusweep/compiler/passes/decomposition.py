"""Spell each group on the NPU as the operations that the device's compiler would issue for it."""

from dataclasses import replace

from npusweep.compiler.decompositions import pointwise, products, rows, windows
from npusweep.compiler.decompositions.steps import Context, Steps
from npusweep.compiler.passes.base import reusable
from npusweep.compiler.plan.operations import Recipe
from npusweep.compiler.plan.plan import Group, Plan
from npusweep.devices.device import Device
from npusweep.ir.operators import kinds
from npusweep.ir.operators.table import plain_operator


@reusable
def decompose_groups(plan: Plan, device: Device) -> Plan:
    """Blocks and cascades need every group's recipe. Other devices need only those that change the cost."""
    needs_all = device.hardware.operation_rules is not None or device.toolchain.cascades
    if not (needs_all or device.toolchain.decompositions):
        return plan

    context = _context(plan, device)

    def decomposed(group: Group) -> Group:
        if not _has_recipe(group):
            return group
        recipe = _recipe(Steps(group, plan, device, context))
        return group._replace(recipe=recipe) if recipe and (needs_all or recipe.description) else group

    return replace(plan, groups=tuple(map(decomposed, plan.groups)))


def _context(plan: Plan, device: Device) -> Context:
    joined_channels = {
        part.name: plan.axes.sizes(group.outputs[0])[1]
        for group in plan.groups
        if group.unit is None and plain_operator(group.main.op) == "Concat"
        for part in group.inputs
    }
    leaving: set[str] = set()
    for group in reversed(plan.groups):
        passes_on = group.unit is None and any(tensor.name in leaving for tensor in group.outputs)
        if group.unit == "host" or group.is_end or passes_on:
            leaving.update(tensor.name for tensor in group.inputs)
    roots = (node for node in plan.graph.nodes if node.op == "Sqrt" and "rsqrt" in device.toolchain.fusion)
    return Context(joined_channels, leaving, {node.outputs[0].name for node in roots})


def _has_recipe(group: Group) -> bool:
    """Fused windows are timed as a whole, and so is a group that reads or writes nothing."""
    sides = (group.inputs, group.outputs)
    has_data = all(side and all(tensor.elements for tensor in side) for side in sides)
    return group.unit == "npu" and has_data and len(group.work.products + group.work.poolings) < 2


def _recipe(steps: Steps) -> Recipe | None:
    match steps.group.main.kind:
        case kinds.Convolution() as kind:
            return windows.convolution(steps, kind)
        case kinds.Pooling() as kind if all(kind.kernel_shape):
            return windows.pooling(steps, kind)
        case kinds.Resize() as kind:
            return windows.resize(steps, kind)
        case kinds.MatMul():
            return products.matrix_product(steps)
        case kinds.Recurrent() as kind if steps.uses("recurrent") and kind.steps:
            return products.recurrent(steps, kind)
        case kinds.Reduction() as kind:
            return rows.reduction(steps, kind)
        case kinds.Softmax() as kind if steps.uses("softmax"):
            return rows.softmax(steps, kind)
        case kinds.Normalization() as kind if not steps.device.toolchain.supports(steps.op):
            return rows.normalization(steps, kind)
        case kinds.Activation():
            steps.copy(steps.source, steps.result)
            return steps.recipe()
        case kinds.Elementwise():
            return pointwise.elementwise(steps)
        case kinds.Transpose() | kinds.DataMovement():
            return pointwise.movement(steps)
    return None
