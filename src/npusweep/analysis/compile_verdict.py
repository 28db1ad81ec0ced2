"""Decide whether a model compiles, and take the figures of a run away from a model that doesn't."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace

from npusweep.analysis.figures import OF_A_RUN, Figures
from npusweep.analysis.notes.compiling import (
    BothRefuse,
    CompilingNote,
    CpuOperatorsDiffer,
    LimitsUnknown,
    NoFiguresWhenRefused,
    OnlyVendorCompiles,
    OnlyVendorRefuses,
    VendorCheckFailed,
)
from npusweep.analysis.notes.counted_work import Assumption
from npusweep.analysis.notes.idle_keys import KeysWithoutEffect
from npusweep.analysis.notes.precision import PrecisionNote
from npusweep.analysis.result import Estimate, Simulation, UntimedLayer
from npusweep.analysis.vendors.verdict import VendorVerdict
from npusweep.compiler.plan.outline import PlanOutline
from npusweep.compiler.plan.refusal import Refusal
from npusweep.devices.device import Device

_NO_REASON = "it gave no reason"
# The other notes describe how the model runs.
_TRUE_WHEN_REFUSED = Assumption | PrecisionNote | KeysWithoutEffect | CompilingNote


def own_verdict(refusals: Sequence[Refusal], device: Device) -> bool | None:
    """Return whether the model compiles by the device's rules, or None if they are too incomplete to say."""
    if refusals:
        return False
    return True if device.toolchain.limits_known else None


def compile_error_of(refusals: Sequence[Refusal]) -> str | None:
    """Return a clause that names the first refused node and counts the others, or None if there is none."""
    if not refusals:
        return None
    first, *others = refusals
    more = f" (and {len(others):,} more node{'s' * (len(others) > 1)})" if others else ""
    return f"node '{first.node}' ({first.op}) is refused: {first.reason}{more}"


def with_vendor_verdict(estimate: Estimate, vendor: VendorVerdict | None) -> Estimate:
    """Return the estimate with the vendor's verdict beside npusweep's. The vendor's decides `compiles`."""
    if vendor is None:
        return estimate
    compiles = estimate.compiles if vendor.compiles is None else vendor.compiles
    vendor_error = f"{vendor.toolchain} refuses the model: {vendor.message or _NO_REASON}"
    is_decided = vendor.compiles is not None
    notes = (note for note in estimate.typed_notes if not (is_decided and isinstance(note, LimitsUnknown)))
    return replace(
        estimate,
        compiles=compiles,
        compile_error=(estimate.compile_error or vendor_error) if compiles is False else None,
        vendor=vendor,
        vendor_toolchain=vendor.toolchain,
        vendor_compiles=vendor.compiles,
        vendor_fallback_ops=None if vendor.cpu_operators is None else len(vendor.cpu_operators),
        vendor_latency_ms=vendor.latency_ms,
        typed_notes=(*_vendor_notes(estimate, vendor), *notes),
    )


def _vendor_notes(own: Estimate, vendor: VendorVerdict) -> Iterator[CompilingNote]:
    name, message = vendor.toolchain, vendor.message or _NO_REASON
    if vendor.compiles is None:
        yield VendorCheckFailed(name, message)
    elif not vendor.compiles:
        # If npusweep has no verdict, there is nothing for the vendor to agree or disagree with.
        if own.compiles is not None:
            yield OnlyVendorRefuses(name) if own.compiles else BothRefuse(name, message)
    else:
        if own.compile_error:
            yield OnlyVendorCompiles(name, own.compile_error)
        # Only the counts are compared, because each compiler has its own names for operators.
        own_operators = tuple(layer.op for layer in own.layers if layer.fallback_reason)
        if vendor.cpu_operators is not None and len(vendor.cpu_operators) != len(own_operators):
            yield CpuOperatorsDiffer(name, vendor.cpu_operators, own_operators)


def deciding_refusals(refusals: Sequence[Refusal], found: Simulation) -> list[Refusal]:
    """Return the refusals of a changed pair, except those that the vendor overruled in `found`."""
    overruled = {refusal.node for refusal in found.refusals} if found.compiles else ()
    return [refusal for refusal in refusals if refusal.node not in overruled]


def as_change_to(found: Simulation, trial: Estimate) -> Estimate:
    """Return a changed pair's estimate, assuming that the vendor disagrees as it did on `found`."""
    error, vendor_count = (
        compile_error_of(deciding_refusals(trial.refusals, found)),
        found.vendor_fallback_ops,
    )
    if vendor_count is not None:
        vendor_count = max(0, vendor_count + trial.fallback_ops - found.fallback_ops)
    return replace(
        trial,
        compiles=None if trial.compiles is None else error is None,
        compile_error=error,
        vendor_fallback_ops=vendor_count,
        vendor_toolchain=found.vendor_toolchain,
    )


def result_of(estimate: Estimate) -> Simulation:
    """Return the result that users see. If the model is refused, nothing in it suggests that it runs."""
    result = Simulation(**{field.name: getattr(estimate, field.name) for field in fields(Simulation)})
    if not estimate.is_refused:
        return result
    notes = (note for note in estimate.typed_notes if isinstance(note, _TRUE_WHEN_REFUSED))
    return replace(
        result,
        **{name: getattr(Figures(), name) for name in OF_A_RUN},
        layers=(),
        untimed_layers=tuple(UntimedLayer.of(layer) for layer in estimate.layers if layer.role == "operator"),
        plan=PlanOutline(),
        typed_notes=(NoFiguresWhenRefused(), *notes),
    )
