"""Time every probe until its timings agree, and keep a journal so that an interrupted run can resume."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from npusweep.analysis.probes.timers import Timer
from npusweep.errors import ConfigError, ModelError

# A probe is settled when most of its timings lie within this share of their median.
AGREEMENT = 0.03
_MOST_TIMINGS, _MOST_FAILURES = 9, 2
# After this many failures in a row, a probe that worked before is tried again to check the board.
_SUSPECT_FAILURES = 3
# An unfinished run is resumed only if its longest probe still takes as long, within this share.
_SAME_BOARD = 0.1
_TIMINGS = TypeAdapter(dict[str, list[float]])


class Journal:
    """The timings so far. They count only for the same model file, timed in the same way."""

    def __init__(self, path: Path, method: str, models: Sequence[Path]) -> None:
        self._path = path
        self._keys = {
            one: hashlib.sha256(repr(method).encode() + one.read_bytes()).hexdigest() for one in models
        }
        try:
            self._timings_ms = _TIMINGS.validate_json(path.read_bytes())
        except (FileNotFoundError, ValidationError):
            self._timings_ms = {}

    def timings_ms(self, model: Path) -> list[float]:
        return self._timings_ms.get(self._keys[model], [])

    def add(self, model: Path, time_ms: float) -> None:
        self._timings_ms[self._keys[model]] = [*self.timings_ms(model), time_ms]
        draft = self._path.with_suffix(".draft")
        draft.write_bytes(_TIMINGS.dump_json(self._timings_ms))
        draft.replace(self._path)

    def clear(self) -> None:
        self._timings_ms = {}
        self._path.unlink(missing_ok=True)


class Timings(NamedTuple):
    latency_ms: dict[Path, float]
    # The probes that were given up, each with the cause. Any earlier timing of such a probe still counts.
    failed: dict[Path, str]
    # The probes whose timings never agreed.
    noisy: list[Path]
    # What became of an unfinished run's timings, if there were any.
    resumption: str | None


def time_probes(
    models: Sequence[Path],
    timer: Timer,
    journal: Journal,
    on_progress: Callable[[str, int, int], None],
) -> Timings:
    """Time the models in rounds, or raise `ConfigError` if the board doesn't answer.

    Each round times every unsettled probe once, so a passing disturbance spoils only one timing of each.
    """
    resumption = _resume(models, timer, journal)
    failures: dict[Path, list[str]] = {one: [] for one in models}

    def is_wanted(model: Path, round_number: int) -> bool:
        times_ms = journal.timings_ms(model)
        return (
            len(times_ms) < round_number
            and not _is_settled(times_ms, timer)
            and len(failures[model]) < _MOST_FAILURES
        )

    for round_number in range(1, _MOST_TIMINGS + 1):
        wanted, in_a_row = [one for one in models if is_wanted(one, round_number)], 0
        for done, model in enumerate(wanted):
            on_progress(f"Timing probes, round {round_number}", done, len(wanted))
            try:
                journal.add(model, timer.time_ms(model))
                in_a_row = 0
            except ModelError as failure:
                failures[model].append(str(failure))
                in_a_row += 1
                if in_a_row % _SUSPECT_FAILURES == 0 or done == len(wanted) - 1:
                    _check_board(models, timer, journal, failure)
    timed = {one: times_ms for one in models if (times_ms := journal.timings_ms(one))}
    latency_ms = {one: median(times_ms) for one, times_ms in timed.items()}
    if len(latency_ms) > _SUSPECT_FAILURES and max(latency_ms.values()) < 1.01 * min(latency_ms.values()):
        journal.clear()
        raise ConfigError(
            f"--measure: every probe took {min(latency_ms.values()):g} ms, so the command's last number is "
            "not the time of the model that it was given."
        )
    failed = {one: causes[-1] for one, causes in failures.items() if len(causes) >= _MOST_FAILURES}
    noisy = [one for one, times_ms in timed.items() if not _is_settled(times_ms, timer) and one not in failed]
    return Timings(latency_ms, failed, noisy, resumption)


def _is_settled(times_ms: Sequence[float], timer: Timer) -> bool:
    if len(times_ms) < timer.fewest_timings:
        return False
    middle_ms = median(times_ms)
    return 2 * sum(abs(one / middle_ms - 1) <= AGREEMENT for one in times_ms) > len(times_ms)


def _check_board(models: Sequence[Path], timer: Timer, journal: Journal, failure: ModelError) -> None:
    """Raise `ConfigError` unless the board can still time some probe."""
    if proven := next(filter(journal.timings_ms, models), None):
        _timed_again(proven, timer)
        return
    for model in models[:: -max(1, len(models) // _SUSPECT_FAILURES)][:_SUSPECT_FAILURES]:
        with suppress(ModelError):
            journal.add(model, timer.time_ms(model))
            return
    raise ConfigError(f"--measure: none of several probes could be timed: {failure}.")


def _timed_again(proven: Path, timer: Timer) -> float:
    try:
        return timer.time_ms(proven)
    except ModelError as failure:
        raise ConfigError(
            f"--measure: {proven.name} worked before, but now {failure}. "
            "The timings so far are kept, so check the board and run the same command again."
        ) from None


def _resume(models: Sequence[Path], timer: Timer, journal: Journal) -> str | None:
    """Drop an earlier run's timings if the board or its script has changed, and say what became of them."""
    earlier_ms = {one: median(times_ms) for one in models if (times_ms := journal.timings_ms(one))}
    if not earlier_ms:
        return None
    longest = max(earlier_ms, key=earlier_ms.__getitem__)
    for _ in range(2):
        if abs((time_ms := _timed_again(longest, timer)) / earlier_ms[longest] - 1) <= _SAME_BOARD:
            return f"Resumed an unfinished run, which had timed {len(earlier_ms)} probes."
    journal.clear()
    return (
        f"Dropped the timings of an unfinished run, because {longest.name} took {earlier_ms[longest]:g} ms "
        f"then and {time_ms:g} ms now."
    )
