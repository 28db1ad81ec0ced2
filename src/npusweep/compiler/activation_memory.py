"""Give activations their buffers, and decide by their lifetimes which stay on chip."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from npusweep.devices.device import Device
from npusweep.layout.extent import Extent
from npusweep.operators import kinds
from npusweep.plan.plan import Buffer, Group, Plan
from npusweep.timing.cost_model import CostModel


@dataclass
class _Draft:
    """A buffer that is still gathering its views, its parts and its readers."""

    tensors: list[str]
    first_group: int
    last_group: int
    bytes: int = 0
    bits: int = 0
    on_npu: bool = False
    on_host: bool = False
    off_chip_reason: str | None = None


def place_activations(plan: Plan, costs: CostModel) -> Plan:
    extents = {
        tensor.name: Extent(*plan.axes.sizes(tensor), plan.precisions.element_bytes(tensor))
        for group in plan.groups
        for tensor in group.outputs
    }
    drafts = _drafts(plan.groups, extents)
    _choose_memories(drafts, len(plan.groups), costs.device)
    buffers = (
        Buffer(
            tuple(draft.tensors),
            draft.bytes,
            draft.bits,
            "dram" if draft.off_chip_reason else "sram",
            draft.first_group,
            draft.last_group,
            draft.on_npu,
            draft.on_host,
            off_chip_reason=draft.off_chip_reason,
        )
        for draft in drafts
    )
    return replace(plan, extents=extents, activations=tuple(buffers))


def _drafts(groups: Sequence[Group], extents: Mapping[str, Extent]) -> list[_Draft]:
    owner: dict[str, _Draft] = {}
    for position, group in enumerate(groups):
        # A view shares its source's buffer, and a fused Concat makes one of all its parts.
        sources = group.inputs if group.unit is None else ()
        for tensor in group.outputs:
            draft = owner[sources[0].name] if sources else _Draft([], position, position)
            draft.tensors.append(tensor.name)
            width_bytes = extents[tensor.name].element_bytes
            draft.bytes = max(draft.bytes, tensor.elements * width_bytes)
            draft.bits = max(draft.bits, 8 * width_bytes)
            owner[tensor.name] = draft
            for part in sources[1:]:
                _merge(owner[part.name], draft, owner)
        # The application reads the outputs when the whole inference is over.
        until = len(groups) - 1 if isinstance(group.main.kind, kinds.Output) else position
        on_host = group.unit == "host" or group.is_end
        for tensor in (*group.inputs, *group.outputs):
            draft = owner[tensor.name]
            draft.last_group = max(draft.last_group, until)
            draft.on_npu |= group.unit == "npu"
            draft.on_host |= on_host
    return list({id(draft): draft for draft in owner.values()}.values())


def _merge(part: _Draft, whole: _Draft, owner: dict[str, _Draft]) -> None:
    if part is not whole:
        whole.tensors += part.tensors
        whole.first_group = min(whole.first_group, part.first_group)
        whole.on_npu |= part.on_npu
        whole.on_host |= part.on_host
        owner.update(dict.fromkeys(part.tensors, whole))


def _choose_memories(drafts: Sequence[_Draft], group_count: int, device: Device) -> None:
    """A buffer stays on chip if it always fits beside all smaller ones that want to.

    That leaves some room unused, but unlike first-fit it never evicts a buffer because the SRAM grew.
    """
    # Python's integers, since absurd shapes would overflow numpy's.
    wanted_bytes = np.zeros(group_count, object)
    for draft in sorted(drafts, key=lambda draft: draft.bytes):
        if not device.activations_stay_on_chip:
            draft.off_chip_reason = "the device keeps no activation on chip"
        elif draft.on_host and not device.io_on_chip:
            draft.off_chip_reason = "the host uses it and can't reach the SRAM"
        else:
            life = slice(draft.first_group, draft.last_group + 1)
            wanted_bytes[life] += draft.bytes
            if wanted_bytes[life].max() > device.sram_kib * 1024:
                draft.off_chip_reason = "the SRAM has no room for it"
