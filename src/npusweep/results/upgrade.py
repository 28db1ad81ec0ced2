"""What a new npusweep, and nothing else, did to a run's pairs. That moves a reference and breaks no gate."""

from collections.abc import Mapping
from functools import cache

from npusweep.results.causes import ONLY_NPUSWEEP, Causes
from npusweep.results.history import EarlierResult, History
from npusweep.results.manifest import Manifest
from npusweep.results.records import PairKey
from npusweep.results.reference import Reference
from npusweep.results.schema import ResultRow


class Upgrade:
    """`history` has the references' runs, and `last` each pair's last good result."""

    def __init__(self, run: Manifest, history: History, last: Mapping[PairKey, EarlierResult]) -> None:
        self._run, self._history, self._last = run, history, last
        self._causes_since = cache(self._find_causes_since)

    def is_only_cause(self, reference: Reference, row: ResultRow) -> bool:
        """Whether the result has the reference's model, device and settings, and another npusweep."""
        if reference.code_hash == self._run.code_hash:
            return False
        causes = self._causes_since(reference.run_id)
        return causes is not None and causes.of(reference.row, row) == ONLY_NPUSWEEP

    def carried_over(self, reference: Reference, row: ResultRow) -> Reference:
        """The reference as this npusweep would time it, if the pair's last result shows how that differs."""
        last = self._last.get(row.key)
        if reference.code_hash == self._run.code_hash or last is None or last.row.status != "ok":
            return reference
        if Causes(last.run.manifest, self._run).of(last.row, row) != ONLY_NPUSWEEP:
            return reference
        return reference.carried_over(last.row, row, self._run.code_hash)

    def _find_causes_since(self, run_id: str) -> Causes | None:
        earlier = self._history.run_with_id(run_id)
        return Causes(earlier.with_only(()).manifest, self._run) if earlier else None
