"""Work out which tensors share a buffer, how large each buffer is, and during which groups it is live."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import accumulate
from operator import attrgetter

from npusweep.compiler.layout.channel_axes import has_layout
from npusweep.compiler.layout.extent import Extent
from npusweep.compiler.plan.off_chip_reason import OffChipReason
from npusweep.compiler.plan.plan import Buffer, Group, Plan
from npusweep.devices.data_layout import DataLayout
from npusweep.devices.device import Device
from npusweep.ir.operators import kinds


@dataclass(eq=False, slots=True)
class LiveRange:
    """A buffer while memory is being planned: its tensors, its size and its lifetime in group positions.

    A live range is mutable and is compared by identity. `buffer` turns it into the plan's immutable `Buffer`.
    """

    tensors: list[str]
    first_group: int
    last_group: int
    bytes: int = 0
    bits: int = 0
    on_npu: bool = False
    on_host: bool = False
    off_chip_reason: OffChipReason | None = None
    layout: DataLayout | None = None
    rolling_rows: int | None = None
    # Whether this is a scratch buffer that the toolchain keeps in the same memory as the model's inputs.
    with_inputs: bool = False

    def buffer(self, offset: int | None) -> Buffer:
        return Buffer(
            tuple(self.tensors),
            bytes=self.bytes,
            bits=self.bits,
            memory="dram" if self.off_chip_reason else "sram",
            first_group=self.first_group,
            last_group=self.last_group,
            on_npu=self.on_npu,
            on_host=self.on_host,
            layout=self.layout,
            off_chip_reason=self.off_chip_reason,
            offset=offset,
            rolling_rows=self.rolling_rows,
        )

    def copy(self) -> "LiveRange":
        """Return a copy. This is several times as fast as `dataclasses.replace`."""
        return LiveRange(list(self.tensors), *_all_but_tensors(self))

    def absorb(self, other: "LiveRange") -> None:
        self.tensors += other.tensors
        self.first_group = min(self.first_group, other.first_group)
        self.last_group = max(self.last_group, other.last_group)
        self.on_npu |= other.on_npu
        self.on_host |= other.on_host


_all_but_tensors = attrgetter(*(one.name for one in fields(LiveRange)[1:]))


def extents_of(plan: Plan) -> dict[str, Extent]:
    return {
        tensor.name: Extent(*plan.axes.sizes(tensor), plan.precisions.element_bytes(tensor))
        for group in plan.groups
        for tensor in group.outputs
    }


def live_ranges_of(groups: Sequence[Group], extents: Mapping[str, Extent]) -> list[LiveRange]:
    """Return the live ranges of all activations and scratch buffers, in the order of their first writes.

    Their sizes don't yet include the padding of blocked layouts.
    """
    owner: dict[str, LiveRange] = {}
    for position, group in enumerate(groups):
        # A view shares its source's buffer, and a fused Concat merges the buffers of all its inputs.
        sources = group.inputs if group.unit is None else ()
        for tensor in group.outputs:
            live_range = owner[sources[0].name] if sources else LiveRange([], position, position)
            live_range.tensors.append(tensor.name)
            width_bytes = extents[tensor.name].element_bytes
            live_range.bytes = max(live_range.bytes, tensor.elements * width_bytes)
            live_range.bits = max(live_range.bits, 8 * width_bytes)
            owner[tensor.name] = live_range
            for part in sources[1:]:
                if (other := owner[part.name]) is not live_range:
                    live_range.absorb(other)
                    owner.update(dict.fromkeys(other.tensors, live_range))
        for name, size_bytes in group.scratch:
            with_inputs = bool(group.decomposition and group.decomposition.scratch_with_inputs)
            owner[name] = LiveRange([name], position, position, size_bytes, 8, True, with_inputs=with_inputs)
        # The application reads the outputs when the whole inference is over.
        until = len(groups) - 1 if isinstance(group.main.kind, kinds.Output) else position
        on_host = group.unit == "host" or group.is_model_io
        for tensor in (*group.inputs, *group.outputs):
            live_range = owner[tensor.name]
            live_range.last_group = max(live_range.last_group, until)
            live_range.on_npu |= group.unit == "npu"
            live_range.on_host |= on_host
    return list(dict.fromkeys(owner.values()))


def pad_for_layouts(
    live_ranges: Iterable[LiveRange],
    groups: Sequence[Group],
    extents: Mapping[str, Extent],
    device: Device,
    *,
    chosen: bool,
) -> None:
    """Enlarge the live ranges to include the padding of blocked layouts.

    If the layouts are already `chosen`, only those count. Otherwise every layout that the NPU may take
    counts.
    """
    blocked = [layout for layout in device.hardware.layouts if layout.blocked]
    if not blocked:
        return
    owner = {name: live_range for live_range in live_ranges for name in live_range.tensors}
    for group in groups:
        layouts = group.reads + group.writes
        for at, tensor in enumerate(filter(has_layout, group.inputs + group.outputs)):
            live_range, extent = owner[tensor.name], extents[tensor.name]
            if chosen:
                live_range.bytes = max(live_range.bytes, extent.bytes_in(layouts[at]))
            elif not live_range.on_host:
                live_range.bytes = max(live_range.bytes, *map(extent.bytes_in, blocked))


def keep_off_chip(live_ranges: Iterable[LiveRange], device: Device) -> None:
    """Give an `off_chip_reason` to each live range that must be off chip however large the SRAM is."""
    for live_range in live_ranges:
        if not device.hardware.activations_stay_on_chip:
            live_range.off_chip_reason = OffChipReason.NONE_ON_CHIP
        elif live_range.on_host and not device.hardware.io_on_chip:
            live_range.off_chip_reason = OffChipReason.FOR_THE_HOST
        elif live_range.with_inputs and not device.hardware.io_on_chip:
            live_range.off_chip_reason = OffChipReason.WITH_INPUTS


def overwritable(
    groups: Sequence[Group], live_ranges: Sequence[LiveRange]
) -> dict[int, tuple[LiveRange, LiveRange]]:
    """Find the elementwise groups that can write their output over an input which is not needed afterwards.

    The result maps each such group's position to the live ranges of that input and of the output.
    """
    owner = {name: live_range for live_range in live_ranges for name in live_range.tensors}
    pairs = {}
    for position, group in enumerate(groups):
        if (
            group.unit != "npu"
            or not isinstance(group.main.kind, kinds.Elementwise)
            or len(group.outputs) != 1
        ):
            continue
        [output] = group.outputs
        result = owner[output.name]
        operands = Counter(owner[name] for name in {tensor.name for tensor in group.inputs})
        for tensor in group.inputs:
            source = owner[tensor.name]
            alike = (tensor.shape, source.bytes, source.bits, source.off_chip_reason) == (
                output.shape,
                result.bytes,
                result.bits,
                result.off_chip_reason,
            )
            # A second operand in the same buffer would be overwritten before it is read.
            alone = operands[source] == 1
            # A loop's body must not overwrite a tensor from outside the loop, which its next iteration reads
            # again.
            fresh = groups[source.first_group].main.repeats == group.main.repeats
            if alike and alone and fresh and source.last_group == position == result.first_group:
                pairs[position] = source, result
                break
    return pairs


def merged_in_place(
    live_ranges: Sequence[LiveRange], pairs: Iterable[tuple[LiveRange, LiveRange]]
) -> list[LiveRange]:
    """Merge each output into the input that it overwrites, and return the live ranges that remain.

    `pairs` holds (input, output) in running order.
    """
    merged_into: dict[LiveRange, LiveRange] = {}
    for source, result in pairs:
        merged_into[result] = merged_into.get(source, source)
        merged_into[result].absorb(result)
    return [live_range for live_range in live_ranges if live_range not in merged_into]


def live_bytes(live_ranges: Iterable[LiveRange], group_count: int) -> list[int]:
    changes = [0] * (group_count + 1)
    for live_range in live_ranges:
        changes[live_range.first_group] += live_range.bytes
        changes[live_range.last_group + 1] -= live_range.bytes
    return list(accumulate(changes[:-1]))
