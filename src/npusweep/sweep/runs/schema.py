"""The rows that CSV, JSON, HTML and the terminal all show. Each field is a column, in the order declared.

A row of layers.csv consists of the `PAIR_COLUMNS`, followed by the fields of the simulator's `Layer`.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from npusweep.analysis.advice.rows import Caveat, Scope
from npusweep.analysis.preparation.model_record import ModelRecord
from npusweep.devices.evidence import EvidenceKind
from npusweep.formats.yaml_text import entry_lines
from npusweep.frontend.freezing.outcome import PassStatus, Refusal, Verdict
from npusweep.ir.llm import Phase
from npusweep.ir.precision import Precision
from npusweep.sweep.runs.records import PairKey, PairRecord

# The format version of stored runs. Increase it when an older npusweep would misread a new run, or when an
# older run needs a step in `migrations`.
SCHEMA_VERSION = 2
PAIR_COLUMNS = ("model", "device", "variant")
# The separator between the items of a list in one CSV cell.
ITEM_SEPARATOR = " | "
# How many names are shown for a group of nodes or layers. The rest are only counted.
_NAMES_SHOWN = 3
# Limits on the text that one pass's refusals take up, however large the graph. The counts stay exact.
_MAX_REFUSAL_GROUPS = 20
_MAX_CHARACTERS = 200

ChangeVerdict = Literal[
    "slower", "faster", "unchanged", "newly failing", "fixed", "new", "removed", "not comparable"
]
Cause = Literal["model", "device", "settings", "npusweep"]
# A way in which a pair got worse, apart from its latency. The column `setbacks` lists these.
Regression = Literal[
    "no longer fits",
    "no longer known to fit",
    "more host fallbacks",
    "uncounted work",
    "a missing precision",
    "lower throughput",
    "more energy use",
]


@dataclass(frozen=True, slots=True, kw_only=True)
class ResultRow:
    """A row of results.csv. A figure that wasn't computed is None, and `error` or `notes` says why."""

    model: str
    device: str
    variant: str
    status: Literal["ok", "failed"]
    error: str | None = None
    latency_ms: float | None = None
    fps: float | None = None
    cycles: int | None = None
    macs: int | None = None
    utilization: float | None = None
    dram_bytes: int | None = None
    peak_sram_bytes: int | None = None
    fits: bool | None = None
    energy_mj: float | None = None
    nodes_before: int | None = None
    nodes_after: int | None = None
    verified: Verdict | None = None
    conversions: int | None = None
    conversion_ms: float | None = None
    layout_optimal: bool | None = None
    greedy_latency_ms: float | None = None
    fallback_ops: int | None = None
    fallback_ms: float | None = None
    evidence: EvidenceKind | None = None
    cached: bool = False
    device_error_percent: float | None = None
    io_layout_saving_ms: float | None = None
    notes: tuple[str, ...] = ()
    verification_note: str | None = None
    rolled_back: tuple[str, ...] = ()
    precision: Precision | None = None
    missing_precisions: tuple[str, ...] = ()
    uncounted_ops: tuple[str, ...] = ()
    llm_phase: Phase | None = None
    tokens_per_s: float | None = None
    weight_bytes: int | None = None
    min_sram_bytes: int | None = None
    latency_low_ms: float | None = None
    latency_high_ms: float | None = None
    outside_evidence: tuple[str, ...] = ()
    contexts: int | None = None
    remedy: str | None = None
    remedy_entry: str | None = None

    @property
    def key(self) -> PairKey:
        return self.model, self.device, self.variant


@dataclass(frozen=True, slots=True)
class RefusalGroup:
    """The nodes of one operator that a pass left unchanged for the same reason. `nodes` has the first few."""

    operator: str
    reason: str
    count: int
    nodes: tuple[str, ...]

    @property
    def examples(self) -> str:
        return first_names(self.nodes, self.count)

    def __str__(self) -> str:
        return f"{self.count} {self.operator}: {self.reason} ({self.examples})"


@dataclass(frozen=True, slots=True, kw_only=True)
class PassRow:
    """A row of passes.csv."""

    model: str
    variant: str
    pass_name: str
    status: PassStatus
    nodes_removed: int
    constants_folded: int
    bytes_saved: int
    time_ms: float
    note: str | None
    refusals: tuple[RefusalGroup, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class ChangeRow:
    """A row of changes.csv. `layers` and `layer_deltas_ms` are parallel lists, largest change first."""

    model: str
    device: str
    variant: str
    verdict: ChangeVerdict
    cause: tuple[Cause, ...] = ()
    delta_ms: float | None = None
    layers: tuple[str, ...] = ()
    layer_deltas_ms: tuple[float, ...] = ()
    before_ms: float | None = None
    after_ms: float | None = None
    delta_percent: float | None = None
    notes: tuple[str, ...] = ()
    compared_with: str | None = None
    renamed_from: str | None = None
    setbacks: tuple[Regression, ...] = ()

    @property
    def key(self) -> PairKey:
        return self.model, self.device, self.variant


@dataclass(frozen=True, slots=True, kw_only=True)
class AdviceRow:
    """A row of advice.csv. `entry` is JSON that can be pasted into a sweep file unchanged."""

    model: str
    device: str
    variant: str
    scope: Scope
    action: str
    saving_ms: float
    after_ms: float
    caveat: Caveat | None
    mends: bool
    entry: str


def advice_rows(pair: PairRecord) -> list[AdviceRow]:
    if (simulation := pair.simulation) is None:
        return []
    return [
        AdviceRow(
            model=pair.model.model,
            device=pair.device,
            variant=pair.model.variant,
            scope=one.scope,
            action=one.action,
            saving_ms=one.saving_ms,
            after_ms=simulation.latency_ms - one.saving_ms,
            caveat=one.caveat,
            mends=one.mends,
            entry=json.dumps(one.entry, ensure_ascii=False),
        )
        for one in simulation.advice
    ]


def result_row(pair: PairRecord) -> ResultRow:
    model, simulation = pair.model, pair.simulation
    hub_notes = (model.hub_note,) if model.hub_note else ()
    row = ResultRow(
        model=model.model,
        device=pair.device,
        variant=model.variant,
        status="failed",
        error=pair.error,
        nodes_before=model.nodes_before,
        nodes_after=model.nodes_after,
        verified=model.verified,
        cached=pair.cached,
        notes=(*hub_notes, *model.assumptions),
        verification_note=model.verification_note,
        rolled_back=model.rolled_back,
    )
    if simulation is None:
        return row
    return replace(
        row,
        status="ok",
        latency_ms=simulation.latency_ms,
        fps=simulation.fps,
        cycles=simulation.cycles,
        macs=simulation.macs,
        utilization=simulation.utilization,
        dram_bytes=simulation.dram_bytes,
        peak_sram_bytes=simulation.peak_sram_bytes,
        fits=simulation.fits,
        energy_mj=simulation.energy_mj,
        conversions=simulation.conversions,
        conversion_ms=simulation.conversion_ms,
        layout_optimal=simulation.layout_optimal,
        greedy_latency_ms=simulation.greedy_latency_ms,
        io_layout_saving_ms=simulation.io_layout_saving_ms,
        fallback_ops=simulation.fallback_ops,
        fallback_ms=simulation.fallback_ms,
        evidence=simulation.evidence,
        device_error_percent=simulation.error_percent,
        notes=(*hub_notes, *model.idle_passes, *simulation.notes),
        precision=simulation.precision,
        missing_precisions=simulation.missing_precisions,
        uncounted_ops=simulation.uncounted_ops,
        llm_phase=simulation.llm_phase,
        tokens_per_s=simulation.tokens_per_s,
        weight_bytes=simulation.weight_bytes,
        min_sram_bytes=simulation.min_sram_bytes,
        latency_low_ms=simulation.latency_low_ms,
        latency_high_ms=simulation.latency_high_ms,
        outside_evidence=simulation.outside_evidence,
        contexts=simulation.contexts,
        remedy=simulation.remedy,
        remedy_entry=next((entry_lines(one.entry) for one in simulation.advice if one.mends), None),
    )


def pass_rows(model: ModelRecord) -> list[PassRow]:
    return [
        PassRow(
            model=model.model,
            variant=model.variant,
            pass_name=record.name,
            status=record.status,
            nodes_removed=record.nodes_removed,
            constants_folded=record.constants_folded,
            bytes_saved=record.bytes_saved,
            time_ms=record.time_ms,
            note=record.note,
            refusals=group_refusals(record.refusals),
        )
        for record in model.passes
    ]


def group_refusals(refusals: Sequence[Refusal]) -> tuple[RefusalGroup, ...]:
    """Group refusals by operator and reason, largest group first.

    If there are too many groups, the smallest are merged into the last one.
    """
    nodes: dict[tuple[str, str], list[str]] = defaultdict(list)
    for refusal in refusals:
        nodes[refusal.operator, refusal.reason].append(refusal.node)
    groups = sorted(nodes.items(), key=lambda group: -len(group[1]))
    if len(groups) > _MAX_REFUSAL_GROUPS:
        rest = groups[_MAX_REFUSAL_GROUPS - 1 :]
        operators = ", ".join(dict.fromkeys(operator for (operator, _), _ in rest))
        merged = (operators, f"{len(rest):,} other reasons"), [name for _, names in rest for name in names]
        groups[_MAX_REFUSAL_GROUPS - 1 :] = [merged]
    return tuple(
        RefusalGroup(
            _clipped(operator), _clipped(reason), len(names), tuple(map(_clipped, names[:_NAMES_SHOWN]))
        )
        for (operator, reason), names in groups
    )


def first_names(names: Sequence[str], count: int) -> str:
    """Return text such as `a, b, c and 47 more`, for a group of `count` items that starts with `names`."""
    shown = ", ".join(names[:_NAMES_SHOWN])
    return shown if count <= _NAMES_SHOWN else f"{shown} and {count - _NAMES_SHOWN:,} more"


def _clipped(text: str) -> str:
    return text if len(text) <= _MAX_CHARACTERS else text[:_MAX_CHARACTERS] + "..."
