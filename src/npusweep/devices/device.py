"""A device file: everything that the simulator knows of one NPU. docs/devices.md explains each key."""

from math import ceil
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, Field, model_validator

from npusweep.compiler.timing.blocks.keys import Blocks
from npusweep.compiler.timing.mac_arrays.keys import Array, Host, VectorRates, WindowEngine
from npusweep.compiler.timing.streaming.keys import Pipeline
from npusweep.devices.data_layout import DataLayout
from npusweep.devices.evidence import Accuracy
from npusweep.devices.fit_ranges import MAX_PARAMETERS, SHARES, Parameter, Range
from npusweep.devices.limits import ACTIVATION_PRODUCT, DEPTHWISE, OperatorLimits
from npusweep.formats.field_types import Count, Efficiency, NonNegative, Positive, Share
from npusweep.formats.section import Section, key_error
from npusweep.formats.typed_names import fold_key, suggestion
from npusweep.ir.operators.kinds import Category
from npusweep.ir.operators.table import CATEGORY_OF, ONLY_BY_NAME
from npusweep.ir.precision import WIDTHS, Precision

Fusion = Literal[
    "activation",
    "scale",
    "add",
    "pool",
    "pad",
    "concat",
    "depthwise-pointwise",
    "slice",
    "unshared-concat",
    "chain",
    "silu",
    "mish",
    "rsqrt",
]
Decomposition = Literal[
    "normalization",
    "softmax",
    "mean",
    "arg-max",
    "activation-product",
    "recurrent",
    "resize",
    "windows",
    "wide-arithmetic",
    "transpose",
]

_OPERATOR_NAMES = {name.casefold(): name for name in (*CATEGORY_OF, *get_args(Category))}


def _known_operator(name: str) -> str:
    if name in CATEGORY_OF:
        return name
    if name.casefold() not in _OPERATOR_NAMES:
        hint = suggestion(name, _OPERATOR_NAMES.values())
        raise ValueError(f"'{name}' is neither an ONNX operator that can be costed nor a category.{hint}")
    return _OPERATOR_NAMES[name.casefold()]


def _limited_operator(name: str) -> str:
    return fold_key(name) if fold_key(name) in (DEPTHWISE, ACTIVATION_PRODUCT) else _known_operator(name)


OperatorName = Annotated[str, AfterValidator(_known_operator)]


class Energy(Section):
    """Energy figures. One left empty is not counted, and the results say so."""

    mac_pj: NonNegative | None = None
    sram_pj_per_byte: NonNegative | None = None
    dram_pj_per_byte: NonNegative | None = None
    static_mw: NonNegative | None = None


class Device(Section):
    """An NPU, its memories and its host."""

    name: str = Field(min_length=1)
    description: str = ""
    # No such chip can be bought, so a report never prefers it to one that can.
    research_design: bool = False
    # The release of the vendor's compiler whose behaviour the file describes.
    toolchain: str | None = None
    clock_mhz: Positive
    cores: Count = 1
    precision: Precision = "int8"
    precision_rates: dict[Precision, Positive] = Field(default_factory=dict)
    vector_precision_rates: dict[Precision, Positive] = Field(default_factory=dict)
    on_one_core: tuple[Literal["convolution-table", "softmax"], ...] = ()

    efficiency: Efficiency = 1.0
    array: Array
    depthwise: WindowEngine | None = None
    pooling: WindowEngine | None = None
    elements_per_cycle: VectorRates
    blocks: Blocks | None = None
    pipeline: Pipeline | None = None

    sram_kib: Positive
    sram_bytes_per_cycle: Positive | None = None
    sram_burst_cycles: NonNegative = 0
    weight_buffer_kib: Positive | None = None
    weight_cache_kib: NonNegative = 0
    activations_stay_on_chip: bool = True
    io_on_chip: bool = False
    dram_bandwidth_gb_s: Positive
    dram_burst_cycles: NonNegative = 0
    dram_mib: NonNegative | None = None
    weight_bandwidth_gb_s: Positive | None = None
    flash_mib: Positive | None = None
    weight_overlap: Share = 1.0
    activation_overlap: Share = 1.0
    weight_coding_overhead_bits: NonNegative | None = None
    weight_spread: Literal["laplace", "mixture"] = "laplace"
    weight_padding_bits: NonNegative = 0
    activation_compression: Annotated[float, Field(ge=1, le=1000)] = 1.0
    channel_parameter_bytes: NonNegative = 4
    channel_parameter_cycles: NonNegative = 0

    layer_overhead_cycles: NonNegative = 0
    softmax_overhead_cycles: NonNegative = 0
    matmul_overhead_cycles: NonNegative = 0
    inference_overhead_us: NonNegative = 0
    wide_overhead_factor: Positive = 1.0

    layouts: tuple[DataLayout, ...] = Field((DataLayout.NHWC,), min_length=1)
    mixes_layouts: bool = False
    unblocked_io: bool = False
    operators: tuple[OperatorName, ...]
    # For a file that extends another, where `operators` would replace the whole list.
    extra_operators: tuple[OperatorName, ...] = ()
    limits: dict[Annotated[str, AfterValidator(_limited_operator)], OperatorLimits] = Field(
        default_factory=dict
    )
    max_rank: Count = 4
    max_partitions: Count | None = None
    fusion: tuple[Fusion, ...] = ("activation", "scale")
    decompositions: tuple[Decomposition, ...] = ()
    in_place: bool = False
    reorders: bool = False
    cascades: bool = False
    cascade_ends_off_chip: bool = False
    weight_reserve_kib: NonNegative = 0

    host: Host = Field(default_factory=Host)
    energy: Energy | None = None
    accuracy: Accuracy = Field(default_factory=Accuracy)
    calibration: dict[Parameter, Range] | None = None
    provenance: dict[str, str] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if DataLayout.Auto in self.layouts:
            raise key_error(("layouts",), "Auto is for tensors; list the layouts that the NPU accepts.")
        for key, origin in self.provenance.items():
            if not origin.casefold().startswith(("published", "fitted", "assumed")):
                raise key_error(("provenance", key), "should start with published, fitted or assumed.")
        if len(self.calibration or ()) > MAX_PARAMETERS:
            raise key_error(("calibration",), f"may list {MAX_PARAMETERS} parameters at most.")
        for key, limits in (self.calibration or {}).items():
            section, _, inner = key.partition(".")
            if inner and getattr(self, section) is None:
                raise key_error(("calibration", key), f"the device has no `{section}`.")
            if (key in SHARES and limits.high > 1) or (inner == "cycles_per_tap" and limits.low < 1):
                raise key_error(("calibration", key), "its range may not reach past 1.")
        return self

    @property
    def rates(self) -> dict[Precision, float]:
        """Every precision that it runs, with the factor on its engines' speed."""
        rates: dict[Precision, float] = {self.precision: 1.0} | self.precision_rates
        if "int8" in rates and "int16" in rates:
            # It stores 8-bit weights and multiplies 16-bit activations, so it can do both in one layer.
            rates.setdefault("w8a16", rates["int16"])
        return rates

    @property
    def peak_macs_per_cycle(self) -> int:
        """In the fastest type, and on the faster engine."""
        engines = [self.array.macs_per_cycle, self.depthwise.macs_per_cycle if self.depthwise else 0]
        per_core = max(engines)
        return ceil(self.cores * per_core * max(self.rates.values()))

    @property
    def sram_bytes(self) -> int:
        return int(self.sram_kib * 1024 + 1e-6)

    @property
    def weight_bytes_per_cycle(self) -> float:
        """The rate at which weights come from off chip."""
        return self.bytes_per_cycle(self.weight_bandwidth_gb_s or self.dram_bandwidth_gb_s)

    @property
    def works_in_blocks(self) -> bool:
        """A file that gives such a device another kind of array leaves its `blocks` without a meaning."""
        return self.blocks is not None and self.array.dataflow == "channel-parallel"

    def spells_out(self, op: str) -> bool:
        """Whether its compiler builds the operator from parts, and the NPU has those."""
        wanted = "normalization" in self.decompositions and op in ("LayerNormalization", "RMSNormalization")
        has_root = "rsqrt" in self.fusion or (self.supports("Sqrt") and self.supports("Reciprocal"))
        return wanted and has_root and all(map(self.supports, ("ReduceMean", "Add", "Sub", "Mul")))

    def supports(self, op: str) -> bool:
        """Whether it lists the operator, by name or by category. A limit may still refuse a node."""
        listed = self.operators + self.extra_operators
        return op in listed or (op not in ONLY_BY_NAME and CATEGORY_OF.get(op) in listed)

    def overhead_us(self, precision: Precision) -> float:
        """The fixed cost of one inference."""
        is_wide = WIDTHS[precision].activation_bits > 8
        return self.inference_overhead_us * (self.wide_overhead_factor if is_wide else 1)

    def bytes_per_cycle(self, gb_s: float) -> float:
        return gb_s * 1e3 / self.clock_mhz

    def cycles_in(self, time_us: float) -> float:
        return time_us * self.clock_mhz

    def milliseconds(self, cycles: float) -> float:
        return cycles / (self.clock_mhz * 1e3)
