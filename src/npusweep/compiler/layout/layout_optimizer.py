"""The kinds of operation in a hand-written `LayoutPlan`, the layouts that they accept, and their times."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from importlib import resources
from math import inf, prod
from pathlib import Path
from typing import NamedTuple

from npusweep.compiler.layout.extent import Extent
from npusweep.compiler.layout.rules import LayoutRules
from npusweep.compiler.layout.solver import TIME_LIMIT_S
from npusweep.compiler.plan.cost_key import CostKey
from npusweep.compiler.plan.operations import Box, Decomposition, EngineKind, Operand, Operation
from npusweep.compiler.plan.plan import Place
from npusweep.compiler.plan.work import Loops, Work
from npusweep.compiler.rounding import ceil_div
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.devices.catalogue import load_device
from npusweep.devices.data_layout import DataLayout
from npusweep.devices.device import Device
from npusweep.errors import ConfigError
from npusweep.ir.operators.table import CATEGORY_OF
from npusweep.ir.precision import WIDTHS

GivenShape = Sequence[int]
DeviceName = str | Path | Device

_GENERIC = Path(str(resources.files("npusweep.configs"))) / "generic" / "gpu.yaml"
_HOST_SUFFIX = ":host"


class OperationType(StrEnum):
    """A kind of operation. Each value is the ONNX operator whose cost the kind takes."""

    Convolution = "Conv"
    FullyConnected = "Gemm"
    Pooling = "MaxPool"
    Normalization = "BatchNormalization"
    Activation = "Relu"
    ElementWise = "Add"
    Reduction = "ReduceMean"
    Softmax = "Softmax"
    Resize = "Resize"
    Concat = "Concat"
    Split = "Split"
    Slice = "Slice"
    Pad = "Pad"
    Reshape = "Reshape"


class Processor(NamedTuple):
    """An NPU or its host CPU, with the name by which an operation referred to it."""

    name: str
    costs: CostModel
    is_host: bool

    @classmethod
    def named(cls, device: DeviceName) -> "Processor":
        name = device.name if isinstance(device, Device) else str(device)
        if isinstance(device, Device):
            return cls(name, CostModel(device), False)
        if name.casefold() in ("cpu", "gpu", f"gpu{_HOST_SUFFIX}"):
            return cls(name, CostModel(load_device(_GENERIC)), name.casefold() != "gpu")
        return cls(name, CostModel(load_device(name.removesuffix(_HOST_SUFFIX))), name.endswith(_HOST_SUFFIX))

    def extent(self, shape: GivenShape) -> Extent:
        return Extent(
            shape[0], shape[1], prod(shape[2:]), WIDTHS[self.costs.device.hardware.precision].activation_bytes
        )


@dataclass(frozen=True)
class LayoutOptimizer:
    """The costs and the accepted layouts that `LayoutPlan.optimize` uses.

    With no arguments, it gives the simulator's own costs for tensors of one medium size. `shapes` gives
    tensors their own sizes, always channels-first whatever a tensor's layout. `preferences` replaces the
    layouts that an operation accepts on a device, listed best first. `operation_ms` and `conversion_ms`
    replace the simulator's times.
    """

    shapes: Mapping[Hashable, GivenShape] = field(default_factory=dict)
    preferences: Mapping[tuple[str, OperationType], Sequence[DataLayout]] = field(default_factory=dict)
    operation_ms: Mapping[tuple[str, OperationType, DataLayout], float] = field(default_factory=dict)
    conversion_ms: Mapping[tuple[DataLayout, DataLayout], float] = field(default_factory=dict)
    time_limit_s: float = TIME_LIMIT_S

    def __post_init__(self) -> None:
        for key, time_ms in (*self.operation_ms.items(), *self.conversion_ms.items()):
            if not 0 <= time_ms < inf:
                raise ConfigError(f"the time given for {key} should be 0 or more, not {time_ms}.")

    def accepted(
        self, kind: OperationType, processor: Processor, shapes: Sequence[GivenShape]
    ) -> list[DataLayout]:
        device = processor.costs.device
        if (processor.name, kind) in self.preferences:
            return list(self.preferences[processor.name, kind])
        if not (processor.is_host or kind is OperationType.Reshape or device.toolchain.supports(kind.value)):
            return []
        layouts = device.hardware.host.layouts if processor.is_host else device.hardware.layouts
        rules = LayoutRules(layouts, WIDTHS[device.hardware.precision].activation_bytes)
        extents = [processor.extent(shape) for shape in shapes]
        if kind is not OperationType.Reshape:
            return rules.accepted(CATEGORY_OF[kind.value], [extent.channels for extent in extents])
        kept = rules.through_view(keeps_channels=len(set(extents)) == 1, keeps_rows=False)
        # The shapes may be only defaults, so no blocked layout is assumed to survive a Reshape. The fallback
        # is NCHW because shapes are given channels-first.
        return [layout for layout in kept if not layout.blocked] or [DataLayout.NCHW]

    def operation_time_ms(
        self, kind: OperationType, processor: Processor, shapes: Sequence[GivenShape], layout: DataLayout
    ) -> float:
        if (processor.name, kind, layout) in self.operation_ms:
            return self.operation_ms[processor.name, kind, layout]
        if kind is OperationType.Reshape:
            return 0.0
        device, extents = processor.costs.device, [processor.extent(shape) for shape in shapes]
        width = shapes[-1][-1]
        # An operation with only one tensor both reads and writes it.
        extents = [*(extents[:-1] or extents), extents[-1]]
        work = _typical_work(kind, extents[0], extents[-1], width, device)
        cost_key = CostKey(
            work,
            Decomposition((_typical_operation(work, extents, width),)),
            on_host=processor.is_host,
            moves=False,
            input_count=len(extents) - 1,
            extents=tuple(extents),
            has_layout=(True,) * len(extents),
            on_chip=(False,) * len(extents),
            spilled=(False,) * len(extents),
        )
        prices = processor.costs.prices_of(cost_key).in_layouts((layout,) * (len(extents) - 1), (layout,))
        return device.hardware.milliseconds(prices.unconstrained.cycles)

    def conversion_time_ms(
        self, processor: Processor, shape: GivenShape, source: DataLayout, target: DataLayout
    ) -> float:
        extent = processor.extent(shape)
        if (source, target) in self.conversion_ms and not extent.same_bytes(source, target):
            return self.conversion_ms[source, target]
        place = Place(on_npu=not processor.is_host, on_host=processor.is_host)
        return processor.costs.device.hardware.milliseconds(
            processor.costs.conversion(extent, source, target, place)[1].cycles
        )


def _typical_work(kind: OperationType, source: Extent, result: Extent, width: int, device: Device) -> Work:
    """Return the work of a typical operation of this kind. Convolutions and poolings get a 3 × 3 kernel."""
    work = Work(
        CATEGORY_OF[kind.value],
        device.hardware.precision,
        weight_bits=WIDTHS[device.hardware.precision].weight_bits,
    )
    grid = (result.batch, result.positions // width, width)
    if kind is OperationType.Pooling:
        return work._replace(poolings=(Loops(*grid, 1, 1, result.channels, (3, 3)),))
    if kind not in (OperationType.Convolution, OperationType.FullyConnected):
        return work._replace(elements=max(source.elements, result.elements))
    loops = Loops(
        *grid,
        source.channels,
        result.channels,
        kernel=(3, 3) if kind is OperationType.Convolution else (1, 1),
    )
    weights = loops.taps * source.channels * result.channels
    return work._replace(products=(loops,), weights=weights, macs=weights * loops.pixels)


def _typical_operation(work: Work, extents: Sequence[Extent], width: int) -> Operation:
    """Return the work as one hardware operation, for the timing models that time single operations."""
    *reads, write = (
        Operand(
            Box(one.batch * ceil_div(one.positions, width), min(width, one.positions), one.channels),
            one.element_bytes,
            slot=slot,
        )
        for slot, one in enumerate(extents)
    )
    if not (windows := work.products or work.poolings):
        return Operation("elementwise", tuple(reads), write, functions=("plain",))
    engine: EngineKind = "product" if work.products else "pooling"
    return Operation(engine, tuple(reads), write, windows[0].kernel, weight_share=1 if work.weights else 0)
