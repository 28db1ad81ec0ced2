"""The rows that CSV, JSON, HTML and the terminal all show. Each field is a column.

Columns come in the order in which they are declared, except in results.csv, whose order is `RESULT_COLUMNS`.
A row of layers.csv consists of the `PAIR_COLUMNS`, followed by the fields of the simulator's `Layer`.
"""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Literal

from npusweep.analysis.advice.outcome import Advice, AdviceScope, Caveat
from npusweep.analysis.figures import Figures, figures_by_name
from npusweep.analysis.notes.compiling import VendorNews
from npusweep.analysis.notes.memory import DoesNotFit
from npusweep.analysis.preparation.model_record import ModelRecord
from npusweep.formats.yaml_text import entry_lines
from npusweep.frontend.freezing.outcome import PassStatus, Refusal, Verdict
from npusweep.sweep.runs.records import PairKey, PairRecord

# The format version of stored runs. Increase it when an older npusweep would misread a new run, or when an
# older run needs a step in `migrations`.
SCHEMA_VERSION = 3
PAIR_COLUMNS = ("model", "device", "variant")
# The separator between the items of a list in one CSV cell.
ITEM_SEPARATOR = " | "
# How many names are shown for a group of nodes or layers. The rest are only counted.
_NAMES_SHOWN = 3
# Limits on the text that one pass's refusals take up, however large the graph. The counts stay exact.
_MAX_REFUSAL_GROUPS = 20
_MAX_CHARACTERS = 200

ChangeVerdict = Literal[
    "slower",
    "faster",
    "unchanged",
    "newly failing",
    "fixed",
    "newly refused",
    "newly compiling",
    "new",
    "removed",
    "not comparable",
]
Cause = Literal["model", "device", "settings", "npusweep"]
# A way in which a pair got worse, apart from its latency. The column `setbacks` lists these.
Setback = Literal[
    "no longer fits",
    "no longer known to fit",
    "more host fallbacks",
    "uncounted work",
    "a missing precision",
    "lower throughput",
    "more energy use",
]


@dataclass(frozen=True, slots=True, kw_only=True)
class ResultRow(Figures):
    """A row of results.csv: a pair's `Figures`, and the facts about the pair that no simulation computes.

    A figure that wasn't computed is None, and `error` or `notes` says why.
    """

    model: str
    device: str
    variant: str
    status: Literal["ok", "failed"]
    error: str | None = None
    # The number of nodes in the model before and after freezing.
    nodes_before: int | None = None
    nodes_after: int | None = None
    # The outcome of comparing the frozen model's outputs with the original's, and any explanation of it.
    verified: Verdict | None = None
    verification_note: str | None = None
    # The name of each freezing pass that was undone, with the reason.
    rolled_back: tuple[str, ...] = ()
    # Whether the simulation was taken from the cache.
    cached: bool = False
    # The text of each note. If `fits` is False, the first note says why the model doesn't fit.
    notes: tuple[str, ...] = ()
    # The YAML lines that apply the `remedy` in the sweep file, if one entry's keys are enough for that.
    remedy_entry: str | None = None
    # The note on how the vendor's compiler disagrees with npusweep, or on why its check failed.
    vendor_note: str | None = None

    @property
    def key(self) -> PairKey:
        return self.model, self.device, self.variant


# Users' scripts may rely on the positions of these columns. A field that is not listed here follows them.
_FIXED_ORDER = (
    "model device variant status error latency_ms fps cycles macs utilization dram_bytes peak_sram_bytes "
    "fits energy_mj nodes_before nodes_after verified conversions conversion_ms layout_optimal "
    "greedy_latency_ms fallback_ops fallback_ms evidence cached device_error_percent io_layout_saving_ms "
    "notes verification_note rolled_back precision missing_precisions uncounted_ops llm_phase tokens_per_s "
    "weight_bytes min_sram_bytes latency_low_ms latency_high_ms outside_evidence contexts remedy "
    "remedy_entry compiles compile_error "
    "vendor_compiles vendor_fallback_ops vendor_latency_ms vendor_toolchain vendor_note"
)
RESULT_COLUMNS = tuple(dict.fromkeys([*_FIXED_ORDER.split(), *(field.name for field in fields(ResultRow))]))


def in_column_order(values: Mapping[str, Any]) -> dict[str, Any]:
    """Return the values of a `ResultRow`, given by field name, in the order of results.csv."""
    return {column: values[column] for column in RESULT_COLUMNS if column in values}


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
    setbacks: tuple[Setback, ...] = ()
    # Whether the pair compiles in the later run. None if that is unknown, or if it failed or was removed.
    compiles: bool | None = None

    @property
    def key(self) -> PairKey:
        return self.model, self.device, self.variant


@dataclass(frozen=True, slots=True, kw_only=True)
class AdviceRow:
    """A row of advice.csv. `entry` is JSON that can be pasted into a sweep file unchanged."""

    model: str
    device: str
    variant: str
    scope: AdviceScope
    action: str
    saving_ms: float | None
    after_ms: float | None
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
            after_ms=one.after_ms,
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
    misfit = [note for note in simulation.typed_notes if isinstance(note, DoesNotFit)]
    others = [note for note in simulation.typed_notes if not isinstance(note, DoesNotFit)]
    return replace(
        row,
        status="ok",
        **figures_by_name(simulation),
        notes=tuple(map(str, (*misfit, *hub_notes, *model.idle_passes, *others))),
        vendor_note=" ".join(str(note) for note in others if isinstance(note, VendorNews)) or None,
        remedy_entry=next(
            (entry_lines(one.entry) for one in simulation.advice if _is_remedy(one, simulation)), None
        ),
    )


def _is_remedy(advice: Advice, figures: Figures) -> bool:
    """Return whether `remedy` may describe the advice. For a refused pair, it is enough that it compiles."""
    return advice.mends or (figures.is_refused and figures.remedy is not None and advice.scope == "model")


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
