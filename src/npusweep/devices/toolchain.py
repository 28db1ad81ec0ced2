"""A toolchain: which operators a vendor's compiler puts on the NPU, and how it fuses and schedules them."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from npusweep.devices.device_section import DeviceSection
from npusweep.devices.limits import OperatorLimits, inapplicable_limits
from npusweep.devices.operator_names import ALL_OPERATORS, LimitedOperator, OperatorName, WrittenOperator
from npusweep.devices.rewrites import Rewrites
from npusweep.formats.field_types import Count, NonNegative
from npusweep.ir.graph.file_forms import FileForm
from npusweep.ir.operators.table import CATEGORY_OF, ONLY_BY_NAME, OPERATORS

Fusion = Literal[
    "activation",
    "rectifier",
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
    "attention",
]
DecompositionName = Literal[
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

VendorName = Literal["rknn", "qnn", "vela"]


class VendorCompiler(DeviceSection):
    """The vendor's own compiler, if it runs without a board, and that compiler's name for the chip."""

    name: VendorName
    target: str = Field(min_length=1)


class Toolchain(DeviceSection):
    """The rules of the vendor's compiler for a chip."""

    # The name and version of the compiler. It is only a label.
    release: str | None = Field(None, alias="toolchain")
    # The compiler that `vendor_check` runs. It changes none of npusweep's own figures.
    vendor_compiler: VendorCompiler | None = None
    # False if the operator limits aren't fully known, so that a model that breaks no rule may yet be refused.
    limits_known: bool = True
    operators: tuple[OperatorName, ...]
    # A file that extends another adds operators here, because `operators` would replace the whole list.
    extra_operators: tuple[OperatorName, ...] = ()
    # Set for a compiler that is given a TFLite file itself: the file's operators that it can put on the NPU.
    tflite_operators: tuple[Annotated[str, Field(pattern=r"^[A-Z][A-Z0-9_]*$")], ...] = ()
    # What that compiler does with a listed operator of some form. "refused-on-npu" spares one on the host.
    tflite_forms: dict[FileForm, Literal["npu", "host", "refused", "refused-on-npu"]] = Field(
        default_factory=dict
    )
    # The exceptions to the categories in `operators`, and the views that are not free.
    lacking_operators: tuple[WrittenOperator, ...] = ()
    limits: dict[LimitedOperator, OperatorLimits] = Field(default_factory=dict)
    max_rank: Count = 4
    # Whether the NPU also works on the 32-bit and 64-bit integers that index tensors.
    computes_indices: bool = False
    # Where the host may run an operator that the NPU lacks. Anywhere else, the model is refused.
    fallback: Literal["anywhere", "ends", "none"] = "anywhere"
    # Whether the NPU can decode a detector's boxes. If not, the host does all of its post-processing.
    decodes_boxes: bool = True
    # The operators that make the compiler refuse the model, unless the NPU runs them.
    refused_operators: tuple[WrittenOperator, ...] = ()
    # The limits beyond which the compiler fails, instead of leaving the node to the host.
    compile_limits: dict[LimitedOperator, OperatorLimits] = Field(default_factory=dict)
    # What the compiler does with a node whose output size is known only at run time.
    run_time_sizes: Literal["fall-back", "refused"] = "fall-back"
    max_partitions: Count | None = None
    rewrites: Rewrites | None = None
    fusion: tuple[Fusion, ...] = ("activation", "scale")
    decompositions: tuple[DecompositionName, ...] = ()
    unblocked_io: bool = False

    in_place: bool = False
    reorders: bool = False
    cascades: bool = False
    cascade_ends_off_chip: bool = False
    weight_reserve_kib: NonNegative = 0

    def idle_key_candidates(self) -> Iterator[tuple[str, str]]:
        """Yield each dotted key that can't change a figure under this toolchain, with the reason."""
        if not self.cascades:
            yield "cascade_ends_off_chip", "`cascades` is off"
            yield "weight_reserve_kib", "`cascades` is off"
        if self.fallback != "ends":
            yield "decodes_boxes", "`fallback` is not `ends`"
        if self.max_partitions:
            yield "reorders", "`max_partitions` fixes the order of the layers"
        for section, entries in (("limits", self.limits), ("compile_limits", self.compile_limits)):
            for entry, limits in entries.items():
                for key in inapplicable_limits(entry, limits):
                    yield f"{section}.{entry}.{key}", f"that limit does not apply to {entry}"

    @property
    def takes_all(self) -> bool:
        return ALL_OPERATORS in self.operators + self.extra_operators

    def supports(self, op: str) -> bool:
        """Return whether the operator is listed, by name or by category. A limit may still refuse a node."""
        listed = self.operators + self.extra_operators
        if self.takes_all:
            # A toolchain that refuses what it lacks is taken to lack any operator that npusweep doesn't know.
            return not self.lacks(op) and (op in OPERATORS or self.fallback != "none")
        return op in listed or not (op in ONLY_BY_NAME or self.lacks(op) or CATEGORY_OF.get(op) not in listed)

    def lacks(self, op: str) -> bool:
        """Return whether the operator, as the model has it, is an exception that no list names again."""
        return op in self.lacking_operators and op not in self.operators + self.extra_operators

    def decomposes(self, op: str) -> bool:
        """Return whether the compiler builds this normalisation from basic operators that the NPU has."""
        wanted = "normalization" in self.decompositions and op in ("LayerNormalization", "RMSNormalization")
        has_root = "rsqrt" in self.fusion or (self.supports("Sqrt") and self.supports("Reciprocal"))
        return wanted and has_root and all(map(self.supports, ("ReduceMean", "Add", "Sub", "Mul")))
