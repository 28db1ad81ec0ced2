"""Preferences and costs for a plan that is written by hand."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import resources
from math import inf, prod
from pathlib import Path
from typing import NamedTuple

from npusweep.devices.catalogue import load_device
from npusweep.devices.data_layout import DataLayout
from npusweep.devices.device import PRECISION_BYTES, Device
from npusweep.errors import ConfigError
from npusweep.layout.operations import OperationType
from npusweep.layout.solver import TIME_LIMIT_S
from npusweep.operators.table import CATEGORY_OF
from npusweep.plan.work import Loops, Work
from npusweep.timing.conversions import Extent, Place, block_read, conversion_cost
from npusweep.timing.cost import Access
from npusweep.timing.host import host_cost
from npusweep.timing.npu import Npu

Shape = Sequence[int]
DeviceName = str | Path | Device

_GENERIC = Path(str(resources.files("npusweep.configs"))) / "generic" / "gpu.yaml"
_HOST_SUFFIX = ":host"
# These work on neighbouring pixels, so they take only the layouts that their unit is built for.
_WINDOWED = {OperationType.Convolution, OperationType.Pooling, OperationType.Resize}
_CUTS_CHANNELS = {OperationType.Concat, OperationType.Split, OperationType.Slice, OperationType.Pad}


class Processor(NamedTuple):
    """An NPU or its host, under the name that the operation gave it."""

    name: str
    npu: Npu
    is_host: bool

    @classmethod
    def named(cls, device: DeviceName) -> "Processor":
        name = device.name if isinstance(device, Device) else str(device)
        if isinstance(device, Device):
            return cls(name, Npu(device), False)
        if name.casefold() in ("cpu", "gpu", f"gpu{_HOST_SUFFIX}"):
            return cls(name, Npu(load_device(_GENERIC)), name.casefold() != "gpu")
        return cls(name, Npu(load_device(name.removesuffix(_HOST_SUFFIX))), name.endswith(_HOST_SUFFIX))

    def extent(self, shape: Shape) -> Extent:
        return Extent(shape[0], shape[1], prod(shape[2:]), PRECISION_BYTES[self.npu.device.precision])


@dataclass(frozen=True)
class LayoutOptimizer:
    """With no arguments, the simulator's costs for tensors of one middling size.

    `shapes` are channels-first, whatever a tensor's layout. `preferences` replaces the layouts that an
    operation accepts on a device, best first. `operation_ms` and `conversion_ms` replace its times.
    """

    shapes: Mapping[Hashable, Shape] = field(default_factory=dict)
    preferences: Mapping[tuple[str, OperationType], Sequence[DataLayout]] = field(default_factory=dict)
    operation_ms: Mapping[tuple[str, OperationType, DataLayout], float] = field(default_factory=dict)
    conversion_ms: Mapping[tuple[DataLayout, DataLayout], float] = field(default_factory=dict)
    time_limit_s: float = TIME_LIMIT_S

    def __post_init__(self) -> None:
        for key, time_ms in (*self.operation_ms.items(), *self.conversion_ms.items()):
            if not 0 <= time_ms < inf:
                raise ConfigError(f"the time given for {key} should be 0 or more, not {time_ms}.")

    def accepted(
        self, kind: OperationType, processor: Processor, shapes: Sequence[Shape]
    ) -> list[DataLayout]:
        device = processor.npu.device
        if (processor.name, kind) in self.preferences:
            return list(self.preferences[processor.name, kind])
        if not (processor.is_host or kind is OperationType.Reshape or device.supports(kind.value)):
            return []
        native = list(device.host.layouts if processor.is_host else device.layouts)
        if kind in _WINDOWED:
            return native
        layouts = [*native, DataLayout.NHWC, DataLayout.NCHW]
        extents = [processor.extent(shape) for shape in shapes]
        if kind is OperationType.Reshape:
            return [DataLayout.NCHW] if len(set(extents)) > 1 else [one for one in layouts if not one.blocked]
        if kind is OperationType.Softmax:
            return [layout for layout in layouts if layout in native or not layout.channels_first]
        if kind in _CUTS_CHANNELS and len({extent.channels for extent in extents}) > 1:
            return [layout for layout in layouts if all(extent.whole_blocks(layout) for extent in extents)]
        return layouts

    def operation_time_ms(
        self, kind: OperationType, processor: Processor, shapes: Sequence[Shape], layout: DataLayout
    ) -> float:
        if (processor.name, kind, layout) in self.operation_ms:
            return self.operation_ms[processor.name, kind, layout]
        if kind is OperationType.Reshape:
            return 0.0
        device, extents = processor.npu.device, [processor.extent(shape) for shape in shapes]
        work = _typical_work(kind, extents[0], extents[-1], shapes[-1][-1], device)
        reads = [Access(extent.bytes_in(layout)) for extent in extents[:-1] or extents]
        write = Access(extents[-1].bytes_in(layout))
        if processor.is_host:
            return device.milliseconds(
                host_cost(work, sum(one.bytes for one in (*reads, write)), device).cycles
            )
        if loops := work.product or work.pooling:
            reads[0] = block_read(extents[0], layout, False, loops, device)
        return device.milliseconds(processor.npu.cost(work, tuple(reads), (write,)).cycles)

    def conversion_time_ms(
        self, processor: Processor, shape: Shape, source: DataLayout, target: DataLayout
    ) -> float:
        extent = processor.extent(shape)
        if (source, target) in self.conversion_ms and not extent.same_bytes(source, target):
            return self.conversion_ms[source, target]
        place = Place(on_npu=not processor.is_host, on_host=processor.is_host)
        return processor.npu.device.milliseconds(
            conversion_cost(extent, source, target, place, processor.npu)[1].cycles
        )


def _typical_work(kind: OperationType, source: Extent, result: Extent, width: int, device: Device) -> Work:
    """Windows are taken as 3 × 3."""
    work = Work(CATEGORY_OF[kind.value], device.precision)
    grid = (result.batch, result.positions // width, width)
    if kind is OperationType.Pooling:
        return work._replace(pooling=Loops(*grid, 1, 1, result.channels, (3, 3)))
    if kind not in (OperationType.Convolution, OperationType.FullyConnected):
        return work._replace(elements=max(source.elements, result.elements))
    loops = Loops(*grid, source.channels, result.channels, kernel=(3, 3) if kind in _WINDOWED else (1, 1))
    weights = loops.taps * source.channels * result.channels
    return work._replace(product=loops, weights=weights, macs=weights * loops.pixels)
