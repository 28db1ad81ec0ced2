"""Complete a run's manifest with its changes and its gates."""

from pathlib import Path

from npusweep.errors import ConfigError
from npusweep.results.baseline import StoredRun, read_run
from npusweep.results.comparison import compare_runs, incomparable
from npusweep.results.gates import check_budgets, regressions
from npusweep.results.manifest import Manifest, manifest_of
from npusweep.results.records import Run


def judged_manifest(run: Run, previous: Path | None) -> Manifest:
    """Against the pinned baseline, or else `previous`. One that can't be read doesn't cost us this run."""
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
    findings = check_budgets(manifest.results, {spec.name: spec.budget for spec in run.sweep.models})
    broken = [finding.text for finding in findings if finding.broken]
    return manifest.model_copy(
        update={
            "compared_with": name or None,
            "changes": tuple(changes),
            "broken_gates": (*broken, *regressions(changes, run.sweep.compare.max_slowdown_percent)),
            "unchecked_gates": (*unchecked, *(finding.text for finding in findings if not finding.broken)),
        }
    )
