"""Gates, which can fail a run: each model's budget, and the largest slowdown since an earlier run."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from npusweep.config.resolved_sweep import DEFAULT_VARIANT
from npusweep.config.sweep_operation import Budget
from npusweep.errors import ConfigError
from npusweep.results.baseline import StoredRun, read_run
from npusweep.results.comparison import compare_runs, incomparable
from npusweep.results.manifest import Manifest, manifest_of
from npusweep.results.records import Run
from npusweep.results.schema import ChangeRow, ResultRow


class Finding(NamedTuple):
    """A limit that a pair broke, or that can't be checked for want of a figure."""

    text: str
    broken: bool = True


def pair_label(row: ResultRow | ChangeRow) -> str:
    return f"{row.model}{'' if row.variant == DEFAULT_VARIANT else f' ({row.variant})'} on {row.device}"


def budget_findings(row: ResultRow, budget: Budget) -> Iterator[Finding]:
    if row.status != "ok":
        return
    sram_kib = None if row.peak_sram_bytes is None else row.peak_sram_bytes / 1024
    for what, unit, value, limit in (
        ("latency", "ms", row.latency_ms, budget.latency_ms),
        ("on-chip memory", "KiB", sram_kib, budget.peak_sram_kib),
        ("energy", "mJ", row.energy_mj, budget.energy_mj),
    ):
        if limit is not None and value is None:
            yield Finding(f"the {what} budget is not checked: the device has no such figure", broken=False)
        elif limit is not None and value is not None and value > limit:
            yield Finding(f"{what} of {value:.4g} {unit} is over the budget of {limit:g}")
    if budget.no_fallback and row.fallback_ops:
        yield Finding(f"{row.fallback_ops} operator(s) run on the host, and the budget allows none")
    if budget.fits and row.fits is None:
        yield Finding("whether it fits is not checked: the size of a memory is not known", broken=False)
    elif budget.fits and not row.fits:
        yield Finding("doesn't fit the device's memory, which the budget requires")


def budget_doubt(row: ResultRow, budget: Budget) -> str | None:
    """A latency budget that lies inside the range may go either way on the real chip."""
    low_ms, high_ms, limit_ms = row.latency_low_ms, row.latency_high_ms, budget.latency_ms
    if low_ms is None or high_ms is None or limit_ms is None or not low_ms <= limit_ms <= high_ms:
        return None
    low, figure, high = (f"{float(f'{one:.3g}'):g}" for one in (low_ms, row.latency_ms, high_ms))
    verdict = "breaks" if (row.latency_ms or 0) > limit_ms else "keeps"
    return f"{figure} ms {verdict} the budget of {limit_ms:g} ms, but its range is {low} to {high} ms"


def check_budgets(rows: Sequence[ResultRow], budgets: Mapping[str, Budget]) -> list[Finding]:
    return [
        finding._replace(text=f"{pair_label(row)}: {finding.text}")
        for row in rows
        for finding in budget_findings(row, budgets[row.model])
    ]


def regressions(changes: Sequence[ChangeRow], max_slowdown_percent: float | None) -> list[str]:
    if max_slowdown_percent is None:
        return []
    return [
        f"{pair_label(change)}: {change.delta_ms:.3g} ms slower, over the {max_slowdown_percent:g}% allowed"
        for change in changes
        if change.verdict == "slower"
        and (change.delta_percent is None or change.delta_percent > max_slowdown_percent)
    ]


def gated_manifest(run: Run, previous: Path | None) -> Manifest:
    """The run's manifest, with its changes and broken gates filled in.

    It is compared with the pinned baseline, or else with `previous`. If that run can't be read, every pair is
    `not comparable`, and this run is still stored.
    """
    manifest = manifest_of(run)
    earlier = run.sweep.compare.baseline or previous
    unchecked = []
    try:
        before = None if earlier is None else read_run(Path(earlier))
    except ConfigError as failure:
        name, changes = Path(earlier or "").resolve().name, incomparable(manifest, str(failure))
        if run.sweep.compare.max_slowdown_percent is not None:
            unchecked.append(f"slowdowns are not checked: {failure}")
    else:
        name = before.name if before else ""
        changes = compare_runs(before, StoredRun("", manifest, {pair.key: pair.layers for pair in run.pairs}))
    budgets = {spec.name: spec.budget for spec in run.sweep.models}
    findings = check_budgets(manifest.results, budgets)
    doubts = ((row, budget_doubt(row, budgets[row.model])) for row in manifest.results)
    broken = [finding.text for finding in findings if finding.broken]
    return manifest.model_copy(
        update={
            "compared_with": name or None,
            "changes": tuple(changes),
            "broken_gates": (*broken, *regressions(changes, run.sweep.compare.max_slowdown_percent)),
            "unchecked_gates": (*unchecked, *(finding.text for finding in findings if not finding.broken)),
            "uncertain_gates": tuple(f"{pair_label(row)}: {doubt}" for row, doubt in doubts if doubt),
        }
    )
