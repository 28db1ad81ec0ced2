"""Format numbers and a pair's main figures, so that the page and the terminal show them alike."""

from math import floor, log10

from npusweep.analysis.notes.compiling import counted_operators
from npusweep.analysis.notes.host_ends import MustBeCut
from npusweep.analysis.notes.memory import DoesNotFit, FitUnknown
from npusweep.analysis.preparation.model_record import ModelRecord
from npusweep.analysis.result import Simulation
from npusweep.analysis.vendors.verdict import VendorVerdict
from npusweep.sweep.runs.schema import ResultRow

MISSING = "–"
REFUSED = "refused"
LIMITS_UNKNOWN = "the toolchain's operator limits aren't fully known"


def number(value: float | None) -> str:
    """Format a number with three significant digits and no exponent.

    A simulation is not accurate enough to justify more digits.
    """
    if value is None:
        return MISSING
    if value == 0:
        return "0"
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.{max(0, 2 - floor(log10(abs(rounded))))}f}"


def quantity(value: float | None, unit: str) -> str:
    return MISSING if value is None else f"{number(value)} {unit}"


def span(low: float | None, high: float | None) -> str:
    return MISSING if low is None or high is None else f"{number(low)}–{number(high)}"


def count(value: int | None) -> str:
    return MISSING if value is None else f"{value:,}"


def percent(fraction: float | None) -> str:
    return MISSING if fraction is None else f"{100 * fraction:.1f}%"


def size(size_bytes: int | None) -> str:
    if size_bytes is None:
        return MISSING
    for unit, scale in (("GiB", 2**30), ("MiB", 2**20), ("KiB", 2**10)):
        if abs(size_bytes) >= scale:
            return quantity(size_bytes / scale, unit)
    return f"{size_bytes} B"


def plural(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}" if amount == 1 else f"{amount:,} {noun}s"


def verdict(model: ModelRecord) -> str:
    """Return the outcome of verifying the frozen model against the original, with its note."""
    if model.verified is None:
        return MISSING
    return f"{model.verified}: {model.verification_note}" if model.verification_note else model.verified


def _speed(row: ResultRow) -> list[tuple[str, str]]:
    latency, tokens = quantity(row.latency_ms, "ms"), quantity(row.tokens_per_s, "tokens per second")
    if row.uncounted_ops:
        latency += ", with some operators' work uncounted"
    if row.llm_phase == "prefill":
        return [("Time to first token", latency), _range(row), ("Reads the prompt at", tokens)]
    if row.llm_phase == "decode":
        return [("Time per token", latency), _range(row), ("Generates", tokens)]
    return [("Latency", latency), _range(row), ("Throughput", quantity(row.fps, "fps"))]


def _range(row: ResultRow) -> tuple[str, str]:
    if row.latency_low_ms is None:
        return "Range", "none; see the notes"
    ends = span(row.latency_low_ms, row.latency_high_ms)
    return "Range", f"{ends} ms, expected to contain the real latency 4 times in 5"


def _fit(row: ResultRow, note: DoesNotFit | FitUnknown | None) -> str:
    answer = {True: "yes", False: "no", None: "not known"}[row.fits]
    return f"{answer}: {note.explanation}" if note else answer


def _timed(amount: int | None, noun: str, time_ms: float | None) -> str:
    if not amount:
        return MISSING if amount is None else "none"
    return f"{plural(amount, noun)} in {quantity(time_ms, 'ms')}"


def _compiles(simulation: Simulation) -> str:
    """Return the verdict on a model that is not refused."""
    is_cut = any(isinstance(note, MustBeCut) for note in simulation.typed_notes)
    if simulation.is_verdict_unknown:
        return f"unknown, because {LIMITS_UNKNOWN}" + ("; it must be cut, as the notes say" if is_cut else "")
    return "yes, once it is cut; see the notes" if is_cut else "yes"


def _vendor_check(vendor: VendorVerdict | None) -> list[tuple[str, str]]:
    if vendor is None:
        return []
    said = {True: "compiles it", False: "refuses it", None: "gave no verdict"}[vendor.compiles]
    cause = f": {vendor.message}" if vendor.message and not vendor.compiles else ""
    facts = [("Vendor's verdict", f"{vendor.toolchain} {said}{cause}")]
    if vendor.cpu_operators is not None:
        facts.append(("Vendor's CPU operators", counted_operators(vendor.cpu_operators)))
    if vendor.latency_ms is not None:
        facts.append(("Vendor's estimate", quantity(vendor.latency_ms, "ms")))
    return facts


def headline(
    row: ResultRow, simulation: Simulation, *, research_design: bool = False
) -> list[tuple[str, str]]:
    """Return a simulated pair's main figures, each as a label and a formatted value."""
    plan = "proven optimal" if row.layout_optimal else "not proven optimal"
    precision = row.precision or MISSING
    if row.missing_precisions:
        precision += f"; the device has no {' or '.join(row.missing_precisions)}"
    uncounted = [("Uncounted work", ", ".join(row.uncounted_ops))] if row.uncounted_ops else []
    design = [("Device", "a research design")] if research_design else []
    if row.is_refused:
        return [
            ("Compiles", f"no: {row.compile_error}"),
            *_vendor_check(simulation.vendor),
            *uncounted,
            ("Precision", precision),
            ("MACs", count(row.macs)),
            ("Weights", size(row.weight_bytes)),
            *design,
        ]
    return [
        *_speed(row),
        *([] if row.contexts is None else [("Contexts", count(row.contexts))]),
        ("Compiles", _compiles(simulation)),
        *_vendor_check(simulation.vendor),
        *uncounted,
        ("Precision", precision),
        ("Energy", quantity(row.energy_mj, "mJ")),
        ("MACs", count(row.macs)),
        ("Utilisation", percent(row.utilization)),
        ("DRAM traffic", size(row.dram_bytes)),
        ("Peak on-chip memory", size(row.peak_sram_bytes)),
        ("Minimum on-chip memory", size(row.min_sram_bytes)),
        ("Weights", size(row.weight_bytes)),
        ("Fits", _fit(row, simulation.fit_note)),
        ("Host fallbacks", _timed(row.fallback_ops, "operator", row.fallback_ms)),
        ("Layout conversions", _timed(row.conversions, "conversion", row.conversion_ms)),
        ("Layout plan", f"{plan}; a greedy plan takes {quantity(row.greedy_latency_ms, 'ms')}"),
        ("Device evidence", row.evidence or MISSING),
        *design,
    ]
