"""Find the nodes for which the toolchain would refuse the whole model."""

from dataclasses import replace

from npusweep.compiler.passes.base import reusable
from npusweep.compiler.passes.host_ends import HostEnds
from npusweep.compiler.plan.plan import Group, Plan
from npusweep.compiler.plan.refusal import Refusal
from npusweep.devices.device import Device
from npusweep.ir.operators import kinds
from npusweep.ir.operators.table import CATEGORY_OF

_ONLY_AT_THE_ENDS = "the host can't take over inside the network"


@reusable
def find_refusals(plan: Plan, device: Device) -> Plan:
    """Add to the refusals that earlier passes found."""
    toolchain, known = device.toolchain, {refusal.node for refusal in plan.refusals}
    inside = set(HostEnds(plan).inside if toolchain.fallback == "ends" else ())
    refusals = (
        Refusal(group.main.name, group.main.op, reason)
        for at, group in enumerate(plan.groups)
        if group.main.name not in known and (reason := _reason(group, device, is_inside=at in inside))
    )
    return replace(plan, refusals=(*plan.refusals, *refusals))


def refusals_of(plan: Plan) -> tuple[Refusal, ...]:
    """Return the refusals of the whole model, which includes the branches of Ifs that are not timed."""
    return tuple(dict.fromkeys(refusal for path in plan.paths for refusal in path.refusals))


def _reason(group: Group, device: Device, *, is_inside: bool) -> str | None:
    toolchain = device.toolchain
    if group.main.sized_at_run_time and toolchain.run_time_sizes == "refused":
        return "the size of its output is known only at run time"
    if toolchain.fallback == "none" or group.main.op in toolchain.refused_operators:
        return _why_on_host(group, device)
    return f"{_why_on_host(group, device)}, and {_ONLY_AT_THE_ENDS}" if is_inside else None


def _why_on_host(group: Group, device: Device) -> str | None:
    """Return the group's reason, unless that is only npusweep's lack of a model of the operator."""
    node = group.main
    is_unlisted = isinstance(node.kind, kinds.Opaque | kinds.Branch) and node.op not in CATEGORY_OF
    return (
        f"the {device.processor} has no {node.op}"
        if is_unlisted and group.unit == "host"
        else group.fallback_reason
    )
