"""Gates, which can fail a run: each model's budget, and the largest slowdown since an earlier result."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from npusweep.config.budget import Budget
from npusweep.config.resolved_sweep import DEFAULT_VARIANT
from npusweep.config.sweep_operation import Comparing
from npusweep.formats.numbers import rounded
from npusweep.results.comparison import compare_with
from npusweep.results.history import History
from npusweep.results.manifest import Manifest, manifest_of
from npusweep.results.records import PairKey, Run
from npusweep.results.schema import ChangeRow, ResultRow, first_names
from npusweep.simulation.budget_check import Finding, limit_findings

_NOTHING_TO_COMPARE = {
    "fixed": "no earlier result, only failures",
    "not comparable": "the earlier run can't be read",
}


class Gates(NamedTuple):
    """Sentences. With `fail_unchecked`, those of `unchecked` are in `broken` too."""

    broken: tuple[str, ...]
    unchecked: tuple[str, ...]

    @property
    def over_limit(self) -> list[str]:
        """Those that were checked, and broke."""
        return [text for text in self.broken if text not in self.unchecked]

    @property
    def unchecked_fail(self) -> bool:
        return len(self.over_limit) < len(self.broken)


class GateFinding(NamedTuple):
    """A way in which a pair broke the slowdown gate, or the reason why the gate was not checked."""

    text: str
    broken: bool = True


def gates_in(manifest: Manifest) -> Gates:
    return Gates(manifest.broken_gates, manifest.unchecked_gates)


def model_label(model: str, variant: str) -> str:
    return model if variant == DEFAULT_VARIANT else f"{model} ({variant})"


def pair_label(row: ResultRow | ChangeRow) -> str:
    return f"{model_label(row.model, row.variant)} on {row.device}"


def budget_findings(row: ResultRow, budget: Budget) -> Iterator[Finding]:
    if row.status == "ok":
        yield from limit_findings(row, budget.on(row.device))


def budget_doubt(row: ResultRow, budget: Budget) -> str | None:
    """A latency budget that lies inside the range may go either way on the real chip."""
    low_ms, high_ms, limit_ms = row.latency_low_ms, row.latency_high_ms, budget.on(row.device).latency_ms
    if low_ms is None or high_ms is None or limit_ms is None or not low_ms <= limit_ms <= high_ms:
        return None
    low, figure, high = map(rounded, (low_ms, row.latency_ms or 0, high_ms))
    verdict = "breaks" if (row.latency_ms or 0) > limit_ms else "keeps"
    return (
        f"{figure} ms {verdict} the budget of {rounded(limit_ms, 10)} ms, but its range is {low} to {high} ms"
    )


def slowdown_findings(
    change: ChangeRow, limit_percent: float | None, doubt: str | None = None
) -> Iterator[GateFinding]:
    """A pair that failed has none, since its failure is reported by itself."""
    if limit_percent is None or change.after_ms is None:
        return
    if change.before_ms is None:
        reason = _NOTHING_TO_COMPARE.get(change.verdict, "no earlier result to compare with")
        yield GateFinding(f"the slowdown is not checked: {reason}", broken=False)
    elif change.verdict == "slower" and (
        change.delta_percent is None or change.delta_percent > limit_percent
    ):
        than = f" than {change.renamed_from}" if change.renamed_from else ""
        yield GateFinding(
            f"{rounded(change.delta_ms or 0)} ms slower{than}, over the {limit_percent:g}% allowed"
        )
    elif doubt:
        yield GateFinding(f"the slowdown is not checked: {doubt}", broken=False)


def failure_findings(change: ChangeRow, *, later_is_damaged: bool) -> Iterator[GateFinding]:
    """What a failed or missing pair means to the slowdown gate, where nothing else reports the failure."""
    if change.verdict == "newly failing":
        yield GateFinding(
            f"worked before, and now fails: {next(iter(change.notes), 'no cause was recorded')}"
        )
    elif change.after_ms is None and change.verdict != "removed":
        yield GateFinding("the slowdown is not checked: the pair fails in the later run", broken=False)
    elif change.verdict == "removed" and later_is_damaged:
        yield GateFinding("the slowdown is not checked: the later run may have lost the pair", broken=False)


def gates_of(findings: Iterable[tuple[ResultRow | ChangeRow, GateFinding]], *, fail_unchecked: bool) -> Gates:
    """A sentence for each pair that broke a gate, and one for all that went unchecked for one reason."""
    broken = []
    labels: dict[str, list[str]] = defaultdict(list)
    for row, finding in findings:
        if finding.broken:
            broken.append(f"{pair_label(row)}: {finding.text}")
        else:
            labels[finding.text].append(pair_label(row))
    unchecked = tuple(f"{text} ({first_names(names, len(names))})" for text, names in labels.items())
    return Gates((*broken, *(unchecked if fail_unchecked else ())), unchecked)


def pairs_failing_slowdown_gate(changes: Sequence[ChangeRow], gate: Comparing) -> list[PairKey]:
    return [
        change.key
        for change in changes
        if any(
            one.broken or gate.fail_unchecked for one in slowdown_findings(change, gate.max_slowdown_percent)
        )
    ]


def gated_manifest(run: Run, history: History) -> Manifest:
    """The run's manifest, with its changes since `history` and its gates filled in."""
    manifest = manifest_of(run)
    limit_percent = run.sweep.compare.max_slowdown_percent
    layers = {pair.key: pair.layers for pair in run.pairs}
    comparison = compare_with(history, manifest, lambda _: layers, gated=limit_percent is not None)
    budgets = {spec.name: spec.budget for spec in run.sweep.models}
    gates = gates_of(
        [
            *(
                (row, GateFinding(one.text))
                for row in manifest.results
                for one in budget_findings(row, budgets[row.model])
            ),
            *(
                (row, one)
                for row in comparison.changes
                for one in slowdown_findings(row, limit_percent, comparison.doubts.get(row.key))
            ),
        ],
        fail_unchecked=run.sweep.compare.fail_unchecked,
    )
    doubts = ((row, budget_doubt(row, budgets[row.model])) for row in manifest.results)
    return manifest.model_copy(
        update={
            "compared_with": comparison.against,
            "changes": comparison.changes,
            "comparison_notes": comparison.notes,
            "broken_gates": gates.broken,
            "unchecked_gates": gates.unchecked,
            "uncertain_gates": tuple(f"{pair_label(row)}: {doubt}" for row, doubt in doubts if doubt),
        }
    )
