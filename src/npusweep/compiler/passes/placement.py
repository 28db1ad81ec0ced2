"""Give each node its own group, and place the group on the NPU or, with a reason, on the host."""

from dataclasses import replace

from npusweep.compiler.layout.channel_axes import ChannelAxes
from npusweep.compiler.passes.base import reusable
from npusweep.compiler.passes.limit_checks import broken_compile_limit, broken_limit, limits_of
from npusweep.compiler.plan.node_work import work_of
from npusweep.compiler.plan.plan import Group, Plan
from npusweep.compiler.plan.precisions import Precisions
from npusweep.compiler.plan.refusal import Refusal
from npusweep.devices.device import Device
from npusweep.ir.graph.compute_graph import ComputeNode, Tensor
from npusweep.ir.operators import kinds
from npusweep.ir.operators.table import CATEGORY_OF, plain_operator

_MOVE_NO_DATA = (kinds.Input, kinds.Output, kinds.View)


@reusable
def group_nodes(plan: Plan, device: Device) -> Plan:
    """Make one group per node, as if the NPU could run every node.

    Constants are computed at compile time, so they get no group.
    """
    plan = replace(plan, axes=ChannelAxes.of(plan.graph))
    groups = (
        _group(node, plan, device)
        for node in plan.graph.nodes
        if not (isinstance(node.kind, kinds.Constant) or (node.outputs and node.outputs[0].constant))
    )
    return replace(plan, groups=tuple(groups))


def _group(node: ComputeNode, plan: Plan, device: Device) -> Group:
    inputs = tuple([tensor for tensor in plan.graph.inputs_of(node) if not tensor.constant])
    work = work_of(node, plan.graph, device, plan.precisions, plan.axes.channels_first)
    moves_no_data = (isinstance(node.kind, _MOVE_NO_DATA) and not device.toolchain.lacks(node.op)) or (
        inputs
        and (plan.axes.only_relabels(node, inputs[0]) or _is_needless_cast(node, inputs, plan.precisions))
    )
    return Group((node,), None if moves_no_data else "npu", work, inputs, tuple(node.outputs))


@reusable
def place_nodes(plan: Plan, device: Device) -> Plan:
    groups = tuple([_placed(one, plan, device) if one.unit else one for one in plan.groups])
    refusals = (
        Refusal(group.main.name, group.main.op, f"the compiler fails on it: {reason}")
        for group in groups
        if group.unit == "host"
        and (reason := broken_compile_limit(group.main, plan.graph.inputs_of(group.main), plan, device))
    )
    return replace(plan, groups=groups, refusals=(*plan.refusals, *refusals))


def _placed(group: Group, plan: Plan, device: Device) -> Group:
    node = group.main
    operands = plan.graph.inputs_of(node)
    if reason := refusal(node, operands, device, plan):
        return group._replace(unit="host", fallback_reason=reason)
    if (limits := limits_of(node, operands, device)) and limits.precision:
        return group._replace(work=group.work._replace(precision=limits.precision))
    return group


def _is_needless_cast(node: ComputeNode, inputs: tuple[Tensor, ...], precisions: Precisions) -> bool:
    """Return whether the node is a Cast between two float types that the device stores in the same width."""
    if node.op != "Cast" or not all("float" in tensor.dtype for tensor in (*inputs, *node.outputs)):
        return False
    return precisions.element_bytes(inputs[0]) == precisions.element_bytes(node.outputs[0])


def refusal(node: ComputeNode, inputs: list[Tensor], device: Device, plan: Plan) -> str | None:
    """Return why the node falls back to the host, or None if the NPU can run it."""
    op = plain_operator(node.op)
    if device.toolchain.takes_all and device.toolchain.supports(op) and not device.toolchain.lacks(node.op):
        return (
            None
            if isinstance(node.kind, kinds.Opaque | kinds.Branch)
            else broken_limit(node, inputs, plan, device)
        )
    if isinstance(node.kind, kinds.Opaque) and (op in CATEGORY_OF or not device.toolchain.supports(op)):
        return node.kind.reason
    if isinstance(node.kind, kinds.Branch):
        return "control flow runs on the host"
    if not (device.toolchain.supports(op) or device.toolchain.decomposes(op)):
        return f"the {device.processor} has no {op}"
    if device.toolchain.lacks(node.op):
        return f"the {device.processor} has no {node.op}"
    if node.sized_at_run_time:
        return "the size of its output is known only at run time"
    choice = plan.precisions.of_node(node, inputs)
    if not (choice.on_npu or (choice.missing in ("int32", "int64") and device.toolchain.computes_indices)):
        return f"the {device.processor} has no {choice.missing} type"
    return broken_limit(node, inputs, plan, device)
