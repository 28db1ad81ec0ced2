"""The parts of a device file that describe its compute engines and its host."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from npusweep.devices.data_layout import DataLayout
from npusweep.formats.field_types import Count, Efficiency, NonNegative, Positive
from npusweep.formats.section import Section, key_error

Dataflow = Literal[
    "weight-stationary", "input-stationary", "output-stationary", "row-stationary", "channel-parallel"
]


class ReductionStep(Section):
    """Input channels and kernel taps that a channel-parallel array consumes together, padding both."""

    channels: Count
    taps: Count = 1
    min_channels: Count = 1
    max_channels: Count | None = None
    max_taps: Count | None = None


class Array(Section):
    """One core's MAC array. Systolic and row-stationary ones have `rows` and `columns`."""

    dataflow: Dataflow
    rows: Count | None = None
    columns: Count | None = None
    pixels: tuple[Count, Count] = (1, 1)
    input_channels: Count | None = None
    output_channels: Count | None = None
    reduction_steps: tuple[ReductionStep, ...] = ()
    other_pixels: tuple[tuple[Count, Count], ...] = ()
    accumulators: Count | None = None
    weights_per_cycle: Positive | None = None
    inputs_per_cycle: Positive | None = None
    outputs_per_cycle: Positive | None = None
    matmul_outputs_per_cycle: Positive | None = None
    transposed_convolution: Literal["phases", "zero-insertion"] = "phases"
    packs_groups: bool = False
    # Shares of the speed at which it convolves.
    matmul_efficiency: Efficiency = 1.0
    activation_product_efficiency: Efficiency = 1.0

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


class WindowEngine(Section):
    """One core's depthwise or pooling engine: a kernel tap at a time, over a block of outputs."""

    pixels: tuple[Count, Count] = (1, 1)
    channels: Count
    taps: Count = 1
    min_taps: Count = 1
    cycles_per_tap: Annotated[float, Field(ge=1, le=1e6)] = 1.0

    @property
    def macs_per_cycle(self) -> float:
        return self.pixels[0] * self.pixels[1] * self.channels / self.cycles_per_tap


class VectorRates(Section):
    """Elements that one core finishes per cycle. An empty rate follows `elementwise`."""

    elementwise: Positive
    activation: Positive | None = None
    normalization: Positive | None = None
    softmax: Positive | None = None
    reduction: Positive | None = None
    resize: Positive | None = None
    movement: Positive | None = None
    # Elementwise work on activations of different sizes, and that which is fused after a product.
    broadcast: Positive | None = None
    fused: Positive | None = None
    # A linear or cubic Resize. Empty follows `resize`.
    interpolation: Positive | None = None
    # A function that is looked up takes this on top, fused or not. Empty if that costs nothing.
    table: Positive | None = None
    # Only a device with `blocks` tells these from other elementwise work. `wide` is for 32-bit operands.
    multiply: Positive | None = None
    widening_multiply: Positive | None = None
    divide: Positive | None = None
    wide: Positive | None = None

    def first_of(self, *keys: str | None) -> float:
        """The rate of the first key that has one; or else `elementwise`."""
        rates = (getattr(self, key) for key in keys if key and key in _RATE_KEYS)
        return next(filter(None, rates), self.elementwise)


_RATE_KEYS = frozenset(VectorRates.model_fields)


class Host(Section):
    """The CPU that runs what the NPU can't. The defaults are one core of a small application processor."""

    clock_mhz: Positive = 1200
    macs_per_cycle: Positive = 4
    cycles_per_element: Positive = 4
    cycles_per_copied_element: Positive = 1
    bandwidth_gb_s: Positive = 3
    operator_overhead_us: NonNegative = 2
    handover_us: NonNegative = 50
    # Empty when the host and the NPU share their memory.
    link_gb_s: Positive | None = None
    layouts: tuple[DataLayout, ...] = Field((DataLayout.NHWC, DataLayout.NCHW), min_length=1)

    @model_validator(mode="after")
    def _layouts_are_plain(self) -> Self:
        if any(layout.rank is None for layout in self.layouts):
            raise key_error(("layouts",), "a host takes only channels-first and channels-last layouts.")
        return self
