"""Budgets and the regression threshold."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from npusweep.config.resolved_sweep import DEFAULT_VARIANT
from npusweep.config.sweep_operation import Budget
from npusweep.results.change_rows import ChangeRow
from npusweep.results.schema import ResultRow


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
    if budget.fits and not row.fits:
        yield Finding("doesn't fit the device's memory, which the budget requires")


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
