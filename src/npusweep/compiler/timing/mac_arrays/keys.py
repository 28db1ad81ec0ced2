"""The keys that NPUs' timing models share: a MAC array, window and vector engines, and weight coding."""

from collections.abc import Iterator
from math import ceil
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from npusweep.devices.device_section import DeviceSection
from npusweep.devices.hardware import Hardware
from npusweep.devices.work_kinds import WORK_KINDS, WorkKind
from npusweep.formats.field_types import Count, Efficiency, NonNegative, Positive, Share
from npusweep.formats.section import key_error

Dataflow = Literal[
    "weight-stationary", "input-stationary", "output-stationary", "row-stationary", "channel-parallel"
]


class ReductionStep(DeviceSection):
    """The input channels and kernel taps that a channel-parallel array consumes in one step.

    Both are padded.
    """

    channels: Count
    taps: Count = 1
    min_channels: Count = 1
    max_channels: Count | None = None
    max_taps: Count | None = None


class Array(DeviceSection):
    """One core's MAC array. A systolic or row-stationary array has `rows` and `columns`."""

    dataflow: Dataflow
    rows: Count | None = None
    columns: Count | None = None
    pixels: tuple[Count, Count] = (1, 1)
    input_channels: Count | None = None
    output_channels: Count | None = None
    reduction_steps: tuple[ReductionStep, ...] = ()
    other_pixels: tuple[tuple[Count, Count], ...] = ()
    accumulators: Count | None = None
    inputs_per_cycle: Positive | None = None
    transposed_convolution: Literal["phases", "zero-insertion"] = "phases"

    @model_validator(mode="after")
    def _has_its_dimensions(self) -> Self:
        grid, channels = ("rows", "columns"), ("input_channels", "output_channels")
        needed, unused = (channels, grid) if self.dataflow == "channel-parallel" else (grid, channels)
        for key in needed:
            if getattr(self, key) is None:
                raise key_error((key,), f"is required for a {self.dataflow} array.")
        for key in unused:
            if getattr(self, key) is not None:
                raise key_error((key,), f"a {self.dataflow} array has {' and '.join(needed)} instead.")
        outputs = self.pixels[0] * self.pixels[1] * (self.output_channels or 1)
        if any(outputs % (height * width) for height, width in self.other_pixels):
            raise key_error(
                ("other_pixels",), f"each block's pixels must divide the array's {outputs} outputs."
            )
        return self

    @property
    def macs_per_cycle(self) -> int:
        if self.rows and self.columns:
            return self.rows * self.columns
        return self.pixels[0] * self.pixels[1] * (self.input_channels or 1) * (self.output_channels or 1)


class StagedArray(Array):
    """A MAC array between a weight decoder and an output stage, either of which may limit its speed."""

    weights_per_cycle: Positive | None = None
    outputs_per_cycle: Positive | None = None


class WindowEngine(DeviceSection):
    """One core's depthwise or pooling engine, which applies a kernel tap by tap to a block of outputs."""

    pixels: tuple[Count, Count] = (1, 1)
    channels: Count
    taps: Count = 1
    min_taps: Count = 1
    cycles_per_tap: Annotated[float, Field(ge=1, le=1e6)] = 1.0

    @property
    def macs_per_cycle(self) -> float:
        return self.pixels[0] * self.pixels[1] * self.channels / self.cycles_per_tap


class VectorRates(DeviceSection):
    """The elements that one core finishes per cycle, by category. An empty rate defaults to `elementwise`."""

    elementwise: Positive
    activation: Positive | None = None
    normalization: Positive | None = None
    softmax: Positive | None = None
    reduction: Positive | None = None
    resize: Positive | None = None
    movement: Positive | None = None

    def first_of(self, *keys: str | None) -> float:
        """Return the rate of the first key that has one, or else the rate `elementwise`."""
        rates = (getattr(self, key, None) for key in keys if key)
        return next(filter(None, rates), self.elementwise)


class DetailedVectorRates(VectorRates):
    """Vector rates that also tell apart some cases within a category."""

    # The rate of elementwise work on activations of different sizes.
    broadcast: Positive | None = None
    # The rate of elementwise work that is fused after a convolution or a matrix product.
    fused: Positive | None = None
    # The rate of a linear or cubic Resize. If it is empty, `resize` applies.
    interpolation: Positive | None = None


class ArrayHardware(Hardware):
    """An NPU whose cores each have a MAC array and a vector engine, and perhaps window engines."""

    FITTABLE_KEYS = (
        *Hardware.FITTABLE_KEYS,
        "efficiency",
        "depthwise.cycles_per_tap",
        "pooling.cycles_per_tap",
        "elements_per_cycle.elementwise",
        "elements_per_cycle.softmax",
        "elements_per_cycle.movement",
        "weight_coding_overhead_bits",
    )

    cores: Count = 1
    efficiency: Efficiency = 1.0
    array: Array
    depthwise: WindowEngine | None = None
    pooling: WindowEngine | None = None
    elements_per_cycle: VectorRates

    weight_coding_overhead_bits: NonNegative | None = None
    weight_spread: Literal["laplace", "mixture"] = "laplace"
    weight_padding_bits: NonNegative = 0
    channel_parameter_bytes: NonNegative = 4

    def idle_key_candidates(self) -> Iterator[tuple[str, str]]:
        yield from super().idle_key_candidates()
        dataflow = self.array.dataflow
        if dataflow != "channel-parallel":
            yield "array.other_pixels", f"the array is {dataflow}"
            yield "array.pixels", f"the array is {dataflow}"
        if dataflow not in ("channel-parallel", "row-stationary"):
            yield "array.inputs_per_cycle", f"the array is {dataflow}"
        if not self.compresses_weights:
            yield "weight_spread", "`weight_coding_overhead_bits` is not set"

    @property
    def peak_macs_per_cycle(self) -> int:
        # Fused depthwise and pointwise layers take turns, so the two engines' rates never add up.
        per_core = max(self.array.macs_per_cycle, self.depthwise.macs_per_cycle if self.depthwise else 0)
        return ceil(self.cores * per_core * max(self.rates.values()))

    def highest_work_rate(self, kind: WorkKind) -> float:
        return 1 / self.efficiency if WORK_KINDS[kind].engine == "array" else super().highest_work_rate(kind)

    @property
    def input_channel_step(self) -> int:
        return self.array.input_channels or 1

    @property
    def inserts_zeros(self) -> bool:
        return self.array.transposed_convolution == "zero-insertion"

    @property
    def compresses_weights(self) -> bool:
        return self.weight_coding_overhead_bits is not None


class LayerByLayerHardware(ArrayHardware):
    """An NPU that finishes one layer before it starts the next, and moves data while it computes."""

    FITTABLE_KEYS = (
        *ArrayHardware.FITTABLE_KEYS,
        "array.outputs_per_cycle",
        "sram_bytes_per_cycle",
        "weight_overlap",
        "activation_overlap",
        "layer_overhead_cycles",
    )

    array: StagedArray
    sram_bytes_per_cycle: Positive | None = None
    weight_overlap: Share = 1.0
    activation_overlap: Share = 1.0
    activation_compression: Annotated[float, Field(ge=1, le=1000)] = 1.0
    layer_overhead_cycles: NonNegative = 0
