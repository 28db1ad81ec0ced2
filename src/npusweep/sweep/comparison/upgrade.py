"""What a new npusweep, and nothing else, did to a run's pairs. That moves a reference and breaks no gate."""

from collections.abc import Mapping
from functools import cache

from npusweep.sweep.comparison.causes import ONLY_NPUSWEEP, Causes
from npusweep.sweep.gates.reference import Reference
from npusweep.sweep.runs.history import EarlierResult, History
from npusweep.sweep.runs.manifest import Manifest
from npusweep.sweep.runs.records import PairKey
from npusweep.sweep.runs.schema import ResultRow


class Upgrade:
    """`history` has the sweep's earlier runs. The references' own runs are there too, or in `baseline`."""

    def __init__(self, run: Manifest, history: History, baseline: History | None = None) -> None:
        self._run, self._history, self._reference_runs = run, history, baseline or history
        self._causes_since = cache(self._find_causes_since)
        self._last_results = cache(self._find_last_results)

    def is_only_cause(self, reference: Reference, row: ResultRow) -> bool:
        """Whether the result has the reference's model, device and settings, and another npusweep."""
        if reference.code_hash == self._run.code_hash:
            return False
        return self._is_only_npusweep(reference.run_id, reference.row, row)

    def carried_over(self, reference: Reference, row: ResultRow) -> Reference:
        """The reference as this npusweep would time it, if an earlier result shows how that differs.

        The last result under the reference's own npusweep shows all of the difference, so it is tried first.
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
