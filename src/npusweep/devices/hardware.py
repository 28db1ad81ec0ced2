"""The keys that every kind of chip has. Each timing model adds its own keys in a subclass."""

from abc import abstractmethod
from collections.abc import Iterator
from math import inf
from statistics import geometric_mean
from typing import ClassVar, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from npusweep.devices.cpu import Cpu
from npusweep.devices.data_layout import DataLayout
from npusweep.devices.device_section import DeviceSection
from npusweep.devices.work_kinds import WORK_KINDS, WorkKind, WorkRates
from npusweep.formats.field_types import Count, NonNegative, Positive
from npusweep.formats.section import key_error
from npusweep.ir.precision import WIDTHS, Precision

Processor = Literal["npu", "gpu", "cpu"]


class Host(Cpu):
    """The CPU that runs what the NPU can't. The defaults are one core of a small application processor."""

    bandwidth_gb_s: Positive = 3
    handover_us: NonNegative = 50
    # The bandwidth between the host and the NPU. It is empty when the two share their memory.
    link_gb_s: Positive | None = None
    layouts: tuple[DataLayout, ...] = Field((DataLayout.NHWC, DataLayout.NCHW), min_length=1)

    @model_validator(mode="after")
    def _layouts_are_plain(self) -> Self:
        if any(layout.rank is None for layout in self.layouts):
            raise key_error(("layouts",), "a host takes only channels-first and channels-last layouts.")
        return self


class OperationRules(NamedTuple):
    """What one hardware operation can do, on a chip whose layers are timed operation by operation."""

    # A larger stride takes one operation for each output position.
    max_stride: int
    # A larger dilation takes a larger kernel whose gaps are filled with zeros.
    max_dilation: int
    # Whether the DMA engine transposes tensors. If it doesn't, the output stage does.
    transposes_by_dma: bool


class Hardware(DeviceSection):
    """A chip's clock, precisions, memories and host, and the name of the model that times its layers."""

    # The dotted keys that calibration may fit. Latency changes smoothly with each of them.
    FITTABLE_KEYS: ClassVar[tuple[str, ...]] = (
        "precision_rates.w4a8",
        "precision_rates.w8a16",
        "precision_rates.w4a16",
        "precision_rates.int16",
        "precision_rates.fp16",
        "dram_bandwidth_gb_s",
        "weight_bandwidth_gb_s",
        "weight_cache_kib",
        "inference_overhead_us",
        "wide_overhead_factor",
        "host.cycles_per_element",
        "host.macs_per_cycle",
        "host.handover_us",
        "host.link_gb_s",
    )
    # The keys that probes can choose a value for, each with its usual values.
    CHOICES: ClassVar[dict[str, tuple[object, ...]]] = {}
    # The kinds of work that this timing model never reports, and that a fit therefore gives no rate.
    ABSENT_WORK: ClassVar[tuple[WorkKind, ...]] = (
        "stream",
        "context-weights",
        "context-tensors",
        "context-setup",
    )

    timing: str
    clock_mhz: Positive
    precision: Precision = "int8"
    precision_rates: dict[Precision, Positive] = Field(default_factory=dict)

    sram_kib: Positive
    weight_cache_kib: NonNegative = 0
    activations_stay_on_chip: bool = True
    io_on_chip: bool = False
    dram_bandwidth_gb_s: Positive
    dram_mib: NonNegative | None = None
    weight_bandwidth_gb_s: Positive | None = None
    flash_mib: Positive | None = None

    inference_overhead_us: NonNegative = 0
    wide_overhead_factor: Positive = 1.0
    # The copies of the NPU that each run a frame of their own while the runtime's queue is full. The host
    # then works on other frames meanwhile. If this is empty, a frame starts when the previous one has ended.
    parallel_frames: Count | None = None
    # The host's time for each element of the model's outputs, if the runtime converts them to float32.
    output_conversion_ns: NonNegative = 0

    layouts: tuple[DataLayout, ...] = Field((DataLayout.NHWC,), min_length=1)
    mixes_layouts: bool = False
    host: Host = Field(default_factory=Host)
    # The speed of each kind of work, as a factor on the speed that the other keys give it.
    work_rates: WorkRates = Field(default_factory=dict)

    @model_validator(mode="after")
    def _layouts_are_real(self) -> Self:
        if DataLayout.Auto in self.layouts:
            raise key_error(("layouts",), "Auto is for tensors; list the layouts that the NPU accepts.")
        return self

    def idle_key_candidates(self) -> Iterator[tuple[str, str]]:
        """Yield each dotted key that can't change a figure on this hardware, with the reason.

        It may be a key of the toolchain. The keys of other timing models need not be listed.
        """
        if self.host.lanes == 1:
            yield "host.winograd", "`host.vector_bits` stands for plain loops"
        if len(self.layouts) == 1:
            yield "mixes_layouts", "`layouts` lists only one layout"
        if not any(layout.blocked for layout in self.layouts):
            yield "unblocked_io", "`layouts` lists no blocked layout"

    @property
    def processor(self) -> Processor:
        """The unit that runs the layers which don't fall back to the host."""
        return "cpu" if self.timing == "cpu" else "gpu" if self.timing == "gpu" else "npu"

    @property
    @abstractmethod
    def peak_macs_per_cycle(self) -> int:
        """The most MACs that the chip can do in one cycle, in its fastest precision."""

    @property
    def input_channel_step(self) -> int:
        """The multiple to which the chip pads a convolution's input channels."""
        return 1

    @property
    def inserts_zeros(self) -> bool:
        """Whether a transposed convolution also multiplies the zeros between its input pixels."""
        return False

    def shares_among_cores(self, op: str) -> bool:
        """Return whether all of the chip's cores work together on a layer of this operator."""
        return True

    @property
    def compresses_weights(self) -> bool:
        """Whether the stored size of the weights depends on their values."""
        return False

    @property
    def operation_rules(self) -> OperationRules | None:
        """The limits of one hardware operation, or None if the chip's layers are timed as a whole."""
        return None

    @property
    def rates(self) -> dict[Precision, float]:
        """Every precision that the chip runs, with the factor by which it scales the engines' speed."""
        rates: dict[Precision, float] = {self.precision: 1.0} | self.precision_rates
        if "int8" in rates and "int16" in rates:
            # A chip that stores 8-bit weights and multiplies 16-bit activations can do both in one layer.
            rates.setdefault("w8a16", rates["int16"])
        return rates

    @property
    def sram_bytes(self) -> int:
        return int(self.sram_kib * 1024 + 1e-6)

    @property
    def weight_bytes_per_cycle(self) -> float:
        """The rate at which weights are read from off-chip memory."""
        return self.bytes_per_cycle(self.weight_bandwidth_gb_s or self.dram_bandwidth_gb_s)

    def work_rate(self, kind: WorkKind, precision: Precision | None = None) -> float:
        """Return the rate of a kind of work. Without a rate for the precision, it is the others' mean."""
        rates = self.work_rates.get(kind, 1.0)
        if not isinstance(rates, dict):
            return rates
        return (precision and rates.get(precision)) or geometric_mean(rates.values())

    def highest_work_rate(self, kind: WorkKind) -> float:
        """Return the rate at which a kind of work would reach the chip's peak. A fit stays below it."""
        if kind == "host-products":
            return 1 / self.host.efficiency
        return 1 if WORK_KINDS[kind].engine in ("array", "memory") else inf

    def overhead_us(self, precision: Precision) -> float:
        """Return the fixed cost of one inference in this precision."""
        is_wide = WIDTHS[precision].activation_bits > 8
        nominal_us = self.inference_overhead_us * (self.wide_overhead_factor if is_wide else 1)
        return nominal_us / self.work_rate("inference-overhead", precision)

    def bytes_per_cycle(self, gb_s: float) -> float:
        return gb_s * 1e3 / self.clock_mhz

    def cycles_in(self, time_us: float) -> float:
        return time_us * self.clock_mhz

    def milliseconds(self, cycles: float) -> float:
        return cycles / (self.clock_mhz * 1e3)
