"""Evaluate a finished run: compare it with its sweep's earlier runs, and check its gates."""

import shlex
from pathlib import Path
from typing import NamedTuple

from npusweep.sweep.comparison.verdicts import compare_with
from npusweep.sweep.gates.checks import (
    GateFinding,
    budget_doubt,
    budget_violations,
    gates_of,
    pair_label,
    slowdown_findings,
)
from npusweep.sweep.gates.pinned_baseline import baseline_results
from npusweep.sweep.gates.reference_tracker import ComparisonTargets, ReferenceTracker
from npusweep.sweep.runs.history import History
from npusweep.sweep.runs.manifest import Manifest, PairFinding
from npusweep.sweep.runs.migrations.unnamed_runs import adopt_unnamed_runs
from npusweep.sweep.runs.output_folder import OutputFolder, pinned_run
from npusweep.sweep.runs.records import Run


class Evaluation(NamedTuple):
    # The run's manifest, with its changes and the outcome of its gates filled in.
    manifest: Manifest
    # The earlier runs that the run was compared with.
    history: History
    # The references, already updated with the run. Save them once the run is stored.
    references: ReferenceTracker


def evaluate_run(run: Run, manifest: Manifest, out: OutputFolder) -> Evaluation:
    """Compare a run with earlier ones and check its gates. The output folder must be locked."""
    adopt_unnamed_runs(out, manifest)
    # The references are updated even without a gate, so that they are right whenever it is switched on.
    references = ReferenceTracker(out, manifest.series, manifest)
    targets = references.add_run(manifest)
    pinned = pinned_run(run.sweep.compare.baseline, out.path, manifest.series, run.started)
    history = History.pinned(pinned) if pinned else references.history
    if manifest.max_slowdown_percent is None:
        targets = ComparisonTargets(history.last_results(manifest, follow_renames=False))
    elif pinned:
        targets = ComparisonTargets(baseline_results(manifest, history, references.history, out.path))
    how_to_accept = _how_to_accept(out.path / manifest.run_id, is_pinned=pinned is not None)
    return Evaluation(_with_gates(run, manifest, history, targets, how_to_accept), history, references)


def _with_gates(
    run: Run, manifest: Manifest, history: History, targets: ComparisonTargets, how_to_accept: str
) -> Manifest:
    layers = {pair.key: pair.layers for pair in run.pairs}
    comparison = compare_with(history, targets.earlier, manifest, lambda _: layers)
    budgets = {spec.name: spec.budget for spec in run.sweep.models}
    over_budget = [
        (row, GateFinding(one.text))
        for row in manifest.results
        for one in budget_violations(row, budgets[row.model])
    ]
    slower = [
        *slowdown_findings(manifest, comparison.changes, targets.earlier, manifest.max_slowdown_percent),
        *((row, _lost(name)) for row in manifest.results if (name := targets.lost_runs.get(row.key))),
    ]
    findings = [*over_budget, *slower]
    gates = gates_of(findings, fail_unchecked=run.sweep.compare.fail_unchecked)
    doubts = [(row, doubt) for row in manifest.results if (doubt := budget_doubt(row, budgets[row.model]))]
    pair_findings = (
        *(PairFinding(pair=row.key, outcome="broken", text=one.text) for row, one in findings if one.broken),
        *(PairFinding(pair=row.key, outcome="uncertain", text=doubt) for row, doubt in doubts),
    )
    return manifest.model_copy(
        update={
            "compared_with": comparison.against,
            "changes": comparison.changes,
            "comparison_notes": comparison.notes,
            "broken_gates": gates.broken,
            "unchecked_gates": gates.unchecked,
            "uncertain_gates": tuple(f"{pair_label(row)}: {doubt}" for row, doubt in doubts),
            "pair_findings": pair_findings,
            "how_to_accept": how_to_accept if any(one.broken for _, one in slower) else None,
        }
    )


def _lost(run_name: str) -> GateFinding:
    return GateFinding(f"may be slower than in {run_name}, which can't be read")


def _how_to_accept(folder: Path, *, is_pinned: bool) -> str:
    path = folder.absolute()
    typed = shlex.quote(str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path))
    if is_pinned:
        return f"To accept the slowdown, pin this run as the baseline instead: `{typed}`"
    return f"To accept the slowdown, run `npusweep accept {typed}`"
