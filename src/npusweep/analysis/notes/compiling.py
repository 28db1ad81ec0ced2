"""Notes on whether a model compiles: what that verdict rests on, and what the vendor's compiler said."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from npusweep.compiler.plan.plan import Plan
from npusweep.devices.device import Device
from npusweep.ir.graph.compute_graph import ComputeNode
from npusweep.ir.operators.table import CATEGORY_OF


@dataclass(frozen=True, slots=True)
class NoFiguresWhenRefused:
    kind: Literal["no-figures-when-refused"] = "no-figures-when-refused"

    def __str__(self) -> str:
        return "No time, energy or memory use is given, because the toolchain would refuse the model."


@dataclass(frozen=True, slots=True)
class VerdictFromDocuments:
    kind: Literal["verdict-from-documents"] = "verdict-from-documents"

    def __str__(self) -> str:
        return (
            "Whether the model compiles without fallbacks rests on documents about the toolchain. "
            "npusweep can't run this vendor's compiler."
        )


@dataclass(frozen=True, slots=True)
class VerdictFromDeviceFile:
    kind: Literal["verdict-from-device-file"] = "verdict-from-device-file"

    def __str__(self) -> str:
        return "Whether the model compiles without fallbacks rests on the device file's operator list."


@dataclass(frozen=True, slots=True)
class LimitsUnknown:
    is_refused: bool
    kind: Literal["limits-unknown"] = "limits-unknown"

    def __str__(self) -> str:
        if self.is_refused:
            return (
                "The toolchain's operator limits aren't fully known, so it may refuse the model even after a "
                "change that removes the known refusals."
            )
        return (
            "Whether the model compiles is unknown, because the toolchain's operator limits aren't "
            "fully known. The figures assume that it does."
        )


@dataclass(frozen=True, slots=True)
class ExportedOtherwise:
    """The model has operators that the toolchain lacks, but that are timed as equivalent ones on the NPU."""

    # Each entry is a phrase such as `Min (2)`.
    operators: tuple[str, ...]
    kind: Literal["exported-otherwise"] = "exported-otherwise"

    def __str__(self) -> str:
        return (
            f"The device can't run these nodes as the model has them: {', '.join(self.operators)}. The "
            "figures are for equivalent operators that it can run. Export the model with those, or give the "
            "toolchain the file that `npusweep freeze` writes with `--device`, which replaces some of them."
        )


@dataclass(frozen=True, slots=True)
class VendorCheckFailed:
    toolchain: str
    cause: str
    kind: Literal["vendor-check-failed"] = "vendor-check-failed"

    def __str__(self) -> str:
        return f"The check with {self.toolchain} gave no verdict, so npusweep's own stands: {self.cause}"


@dataclass(frozen=True, slots=True)
class OnlyVendorRefuses:
    toolchain: str
    kind: Literal["only-vendor-refuses"] = "only-vendor-refuses"

    def __str__(self) -> str:
        return (
            f"{self.toolchain} disagrees with npusweep, and its verdict decides: it refuses the model, "
            "which npusweep's rules accept."
        )


@dataclass(frozen=True, slots=True)
class OnlyVendorCompiles:
    toolchain: str
    own_error: str
    kind: Literal["only-vendor-compiles"] = "only-vendor-compiles"

    def __str__(self) -> str:
        return (
            f"{self.toolchain} disagrees with npusweep, and its verdict decides: it compiles the model, so "
            f"the nodes that npusweep's rules refuse are timed on the host. By those rules, {self.own_error}."
        )


@dataclass(frozen=True, slots=True)
class BothRefuse:
    toolchain: str
    message: str
    kind: Literal["both-refuse"] = "both-refuse"

    def __str__(self) -> str:
        return f"{self.toolchain} refuses the model too: {self.message}"


@dataclass(frozen=True, slots=True)
class CpuOperatorsDiffer:
    """The vendor's compiler and npusweep leave different numbers of operators to the CPU."""

    toolchain: str
    vendor_operators: tuple[str, ...]
    own_operators: tuple[str, ...]
    kind: Literal["cpu-operators-differ"] = "cpu-operators-differ"

    def __str__(self) -> str:
        return (
            f"{self.toolchain} disagrees with npusweep on the operators that run on the CPU: it has "
            f"{counted_operators(self.vendor_operators)}, and npusweep has "
            f"{counted_operators(self.own_operators)}. The latency assumes npusweep's placement."
        )


# The notes on a vendor check that need the user's attention.
VendorNews: TypeAlias = VendorCheckFailed | OnlyVendorRefuses | OnlyVendorCompiles | CpuOperatorsDiffer
CompilingNote: TypeAlias = (
    NoFiguresWhenRefused
    | VerdictFromDocuments
    | VerdictFromDeviceFile
    | LimitsUnknown
    | ExportedOtherwise
    | BothRefuse
    | VendorNews
)


def counted_operators(operators: Sequence[str]) -> str:
    """Return text such as `2 Erf, 1 Softmax`, or `none`."""
    return ", ".join(f"{count:,} {op}" for op, count in Counter(operators).most_common()) or "none"


def basis_notes(device: Device, *, is_refused: bool) -> Iterator[CompilingNote]:
    """Yield a note on the toolchain's rules, unless they are complete and can be checked with a compiler."""
    if not device.toolchain.limits_known:
        yield LimitsUnknown(is_refused)
    elif device.toolchain.vendor_compiler is None:
        # A file describes a real toolchain if it names one, and says where its operator list comes from.
        is_documented = device.toolchain.release and "operators" in device.provenance
        yield (
            VerdictFromDocuments()
            if is_documented and not device.research_design
            else VerdictFromDeviceFile()
        )


def export_notes(plan: Plan, device: Device) -> Iterator[ExportedOtherwise]:
    toolchain = device.toolchain

    def is_lacking(node: ComputeNode, written_op: str) -> bool:
        # A node that has become a Clip or a Relu had its bound as a constant operand.
        had_constant = node.op in ("Clip", "Relu") and written_op in toolchain.limits
        return (
            toolchain.lacks(written_op)
            or (written_op in CATEGORY_OF and not toolchain.supports(written_op))
            or (had_constant and toolchain.limits[written_op].no_broadcast_constant)
        )

    counts = Counter(
        node.written_op
        for group in plan.groups
        for node in group.nodes
        if group.unit != "host" and node.written_op and is_lacking(node, node.written_op)
    )
    if counts:
        yield ExportedOtherwise(tuple(f"{op} ({count})" for op, count in counts.items()))
