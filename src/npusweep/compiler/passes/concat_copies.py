"""Copy the inputs of a Concat that can't be written straight into its output, so that the others can be."""

from dataclasses import replace

from npusweep.compiler.layout.channel_axes import ChannelAxes
from npusweep.compiler.passes.base import reusable
from npusweep.compiler.plan.plan import Group, Plan
from npusweep.devices.device import Device
from npusweep.ir.graph.compute_graph import Tensor
from npusweep.ir.operators.table import plain_operator


@reusable
def copy_shared_parts(plan: Plan, device: Device) -> Plan:
    """Insert a copy before each Concat input that the fusion `unshared-concat` can't write in place.

    That fusion writes an input in place only if the NPU computes it and the Concat is its only consumer.
    """
    fusion = device.toolchain.fusion
    if "concat" in fusion or "unshared-concat" not in fusion or not any(map(_is_concat, plan.groups)):
        return plan
    # The tensors that the NPU computes and that have a single consumer.
    unshared: set[str] = set()
    groups, channels_first = [], set(plan.axes.channels_first)
    for group in plan.groups:
        shared = [at for at, tensor in enumerate(group.inputs) if tensor.name not in unshared]
        if _is_concat(group) and 0 < len(shared) < len(group.inputs) == len(group.main.inputs):
            parts = list(group.inputs)
            for at in shared:
                groups.append(_copy(group, at))
                [parts[at]] = groups[-1].outputs
                if group.inputs[at].name in channels_first:
                    channels_first.add(parts[at].name)
            node = replace(group.main, inputs=tuple(part.name for part in parts))
            group = group._replace(nodes=(node,), inputs=tuple(parts))
        groups.append(group)
        computes = group.unit == "npu" and plain_operator(group.main.op) not in ("Slice", "Split")
        if computes or (group.is_quantising_step and not shared):
            unshared.update(tensor.name for tensor in group.outputs if plan.index.use_count(tensor.name) == 1)
    return replace(plan, groups=tuple(groups), axes=ChannelAxes(frozenset(channels_first)))


def _is_concat(group: Group) -> bool:
    return group.unit == "npu" and plain_operator(group.main.op) == "Concat"


def _copy(concat: Group, at: int) -> Group:
    part, name = concat.inputs[at], f"{concat.main.name}/part {at + 1}"
    copied = Tensor(f"{concat.outputs[0].name}/part {at + 1}", part.shape, part.dtype)
    node = replace(concat.main, name=name, inputs=(part.name,), outputs=(copied,))
    reason = f"'{part.name}' has other consumers or is not computed by the NPU, so it must be copied"
    return Group(
        (node,),
        "npu",
        concat.work._replace(elements=part.elements),
        (part,),
        (copied,),
        unfused_reason=reason,
    )
