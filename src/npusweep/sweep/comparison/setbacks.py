"""Find the ways in which a pair got worse that its latency doesn't show, such as no longer fitting."""

from collections.abc import Iterator
from math import isclose

from npusweep.formats.numbers import rounded
from npusweep.sweep.comparison.layer_changes import ROUNDING
from npusweep.sweep.runs.migrations.missing_fields import records_unsupported_work
from npusweep.sweep.runs.schema import ResultRow, Setback


def setbacks_of(old: ResultRow, new: ResultRow) -> dict[Setback, str | None]:
    """Return the pair's setbacks, most serious first, each with its note for changes.csv or None.

    New host fallbacks get no note here, because the comparison of layers names them.
    """
    if old.latency_ms is None or new.latency_ms is None:
        return {}
    return dict([*_support(old, new), *_rates(old, new, old.latency_ms, new.latency_ms)])


def _support(old: ResultRow, new: ResultRow) -> Iterator[tuple[Setback, str | None]]:
    if old.fits is not False and new.fits is False:
        yield "no longer fits", "no longer fits"
    elif old.fits and new.fits is None:
        yield "no longer known to fit", None
    if (new.fallback_ops or 0) > (old.fallback_ops or 0):
        yield "more host fallbacks", None
    if records_unsupported_work(new) and not records_unsupported_work(old):
        return
    if added := [one for one in new.uncounted_ops if one not in old.uncounted_ops]:
        yield "uncounted work", f"newly uncounted, so the latency may be far too low: {', '.join(added)}"
    if added := [one for one in new.missing_precisions if one not in old.missing_precisions]:
        yield "a missing precision", f"the device has no {' or '.join(added)}"


def _rates(
    old: ResultRow, new: ResultRow, old_ms: float, new_ms: float
) -> Iterator[tuple[Setback, str | None]]:
    """Yield the regressions in throughput and energy that the change in latency doesn't already explain."""
    old_fps, new_fps = old.fps or 0, new.fps or 0
    if (
        new_fps
        and _exceeds(old_fps, new_fps)
        and not isclose(old_fps * old_ms, new_fps * new_ms, rel_tol=ROUNDING)
    ):
        note = _moved("throughput in fps", old_fps, new_fps)
        if old.contexts and new.contexts and old.contexts != new.contexts:
            note += f", contexts: {old.contexts} → {new.contexts}"
        yield "lower throughput", note
    is_slower = _exceeds(new_ms, old_ms)
    if not is_slower and old.energy_mj and new.energy_mj and _exceeds(new.energy_mj, old.energy_mj):
        yield "more energy use", _moved("energy in mJ", old.energy_mj, new.energy_mj)


def _exceeds(value: float, other: float) -> bool:
    return value - other > ROUNDING * value


def _moved(what: str, old: float, new: float) -> str:
    return f"{what}: {rounded(old, 4)} → {rounded(new, 4)} ({100 * (new / old - 1):+,.1f}%)"
