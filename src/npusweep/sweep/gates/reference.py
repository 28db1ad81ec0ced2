"""A pair's reference, which the slowdown gate holds it against, and the rules by which that moves."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self

from npusweep.sweep.comparison.renames import Rename
from npusweep.sweep.gates.slowdowns import slowdowns
from npusweep.sweep.runs.manifest import Manifest
from npusweep.sweep.runs.schema import ResultRow


@dataclass(frozen=True)
class Reference:
    """It has its own copy of the figures, so it outlasts the run that they came from."""

    run_id: str
    started: datetime
    # Of the npusweep for which the figures hold.
    code_hash: str
    # See `Manifest.inputs_of`.
    inputs: str
    # Only the columns that the gate reads.
    row: ResultRow
    # Set if it was taken over from a model with another name.
    rename: Rename | None = None

    @classmethod
    def of(cls, run: Manifest, row: ResultRow) -> Self:
        gated_columns = ResultRow(
            model=row.model,
            device=row.device,
            variant=row.variant,
            status="ok",
            weight_bytes=row.weight_bytes,
        )
        return cls(
            run.run_id, run.started, run.code_hash, run.inputs_of(row), with_figures_of(row, gated_columns)
        )

    @property
    def latency_ms(self) -> float:
        return self.row.latency_ms or 0

    def after(self, run: Manifest, row: ResultRow, limit_percent: float) -> "Reference":
        """The reference once this result is in. No figure of it gets worse, so small losses add up."""
        if any(slowdowns(self.row, row, limit_percent, is_edited=self.inputs != run.inputs_of(row))):
            return self
        # An equal result takes over too, so that `keep_runs` need not spare the older run.
        faster = Reference.of(run, row) if (row.latency_ms or 0) <= self.latency_ms else self
        best = replace(
            faster.row,
            fps=max(filter(None, (self.row.fps, row.fps)), default=None),
            fits=self.row.fits or row.fits,
            uncounted_ops=row.uncounted_ops,
        )
        return replace(faster, row=best)

    def carried_over(self, old: ResultRow, new: ResultRow, code_hash: str) -> "Reference":
        """Moved as far as a new npusweep alone moved the pair's result from `old` to `new`.

        Whatever the pair had lost against its reference before the upgrade, it has still lost afterwards.
        """
        newly_uncounted = (one for one in new.uncounted_ops if one not in old.uncounted_ops)
        row = replace(
            self.row,
            latency_ms=_scaled(self.row.latency_ms, old.latency_ms, new.latency_ms),
            fps=_scaled(self.row.fps, old.fps, new.fps),
            fits=self.row.fits if old.fits == new.fits else new.fits,
            uncounted_ops=(*self.row.uncounted_ops, *newly_uncounted),
        )
        return replace(self, code_hash=code_hash, row=row)


def with_figures_of(source: ResultRow, row: ResultRow) -> ResultRow:
    """The row, with those figures of `source` that the gate compares."""
    return replace(
        row,
        latency_ms=source.latency_ms,
        fps=source.fps,
        fits=source.fits,
        uncounted_ops=source.uncounted_ops,
    )


def _scaled(value: float | None, old: float | None, new: float | None) -> float | None:
    return value / old * new if value and old and new else new
