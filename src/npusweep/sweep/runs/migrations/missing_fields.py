"""Tell a field that a run of format 1 never recorded from a field that is really empty.

No value can be filled in for these fields, so the code that compares them asks here first.
"""

from npusweep.sweep.runs.manifest import Manifest
from npusweep.sweep.runs.schema import ChangeRow, ResultRow


def predates_sweep_names(run: Manifest) -> bool:
    """Return whether the run was written without its sweep's name, even if a sweep has adopted it since."""
    return run.schema_version <= 1


def records_samples(run: Manifest, model: str) -> bool:
    """Return whether the run says which samples the model had. In format 1, samples changed no figure."""
    return model in run.samples_hashes


def records_unsupported_work(row: ResultRow) -> bool:
    """Return whether a result's run is known to have the columns `uncounted_ops` and `missing_precisions`.

    `weight_bytes` was added after those columns, so a value in it shows that they were recorded.
    """
    return row.weight_bytes is not None


def may_be_compared_with(change: ChangeRow, run_name: str | None) -> bool:
    """Return whether the change may be against this run. The oldest runs have no `compared_with` per pair."""
    return change.compared_with in (run_name, None)
