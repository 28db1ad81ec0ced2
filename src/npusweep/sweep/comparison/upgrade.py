"""Detect changes that an upgrade of npusweep alone caused. These adjust a reference and break no gate."""

from collections.abc import Mapping
from functools import cache

from npusweep.sweep.comparison.causes import ONLY_NPUSWEEP, Causes
from npusweep.sweep.gates.reference import Reference
from npusweep.sweep.runs.history import EarlierResult, History
from npusweep.sweep.runs.manifest import Manifest
from npusweep.sweep.runs.records import PairKey
from npusweep.sweep.runs.schema import ResultRow


class Upgrade:
    """The effect of an npusweep upgrade on the pairs of `run`.

    `history` has the sweep's earlier runs. The runs that the references came from are looked up in
    `baseline`, if it is given, and in `history`.
    """

    def __init__(self, run: Manifest, history: History, baseline: History | None = None) -> None:
        self._run, self._history, self._reference_runs = run, history, baseline or history
        self._causes_since = cache(self._find_causes_since)
        self._last_results = cache(self._find_last_results)

    def is_only_cause(self, reference: Reference, row: ResultRow) -> bool:
        """Return whether `row` has the reference's model, device and settings, but a different npusweep."""
        if reference.code_hash == self._run.code_hash:
            return False
        return self._is_only_npusweep(reference.run_id, reference.row, row)

    def carried_over(self, reference: Reference, row: ResultRow) -> Reference:
        """Return the reference adjusted to this npusweep, or unchanged if the upgrade's effect is unknown.

        The effect is known if an earlier result differs from `row` in nothing but npusweep. The last result
        from the reference's own npusweep shows the whole effect, so it is tried first.
        """
        for code_hash in (reference.code_hash, None) if reference.code_hash != self._run.code_hash else ():
            last = self._last_results(code_hash).get(row.key)
            if last is None or last.row.status != "ok":
                continue
            if self._is_only_npusweep(last.run.manifest.run_id, last.row, row):
                return reference.carried_over(last.row, row, self._run.code_hash)
        return reference

    def _is_only_npusweep(self, earlier_run_id: str, earlier_row: ResultRow, row: ResultRow) -> bool:
        causes = self._causes_since(earlier_run_id)
        return causes is not None and causes.of(earlier_row, row) == ONLY_NPUSWEEP

    def _find_causes_since(self, run_id: str) -> Causes | None:
        earlier = self._reference_runs.run_with_id(run_id) or self._history.run_with_id(run_id)
        return Causes(earlier.with_only(()).manifest, self._run) if earlier else None

    def _find_last_results(self, code_hash: str | None) -> Mapping[PairKey, EarlierResult]:
        history = self._history if code_hash is None else self._history.by_npusweep(code_hash)
        return history.last_results(self._run, follow_renames=False)
