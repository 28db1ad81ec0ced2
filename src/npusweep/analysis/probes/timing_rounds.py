"""Time every probe until its timings agree, and keep a journal so that an interrupted run can resume."""

import hashlib
from collections.abc import Callable, Sequence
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


class Timings(NamedTuple):
    latency_ms: dict[Path, float]
    # The probes that gave no timing, each with the cause.
    failed: dict[Path, str]
    # The probes whose timings never agreed.
    noisy: list[Path]


def time_probes(
    models: Sequence[Path],
    timer: Timer,
    journal: Journal,
    on_progress: Callable[[str, int, int], None],
) -> Timings:
    """Time the models in rounds, or raise `ConfigError` if the board doesn't answer.

    Each round times every unsettled probe once, so a passing disturbance spoils only one timing of each.
    """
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
                    _check_board(next(filter(journal.timings_ms, models), None), timer, failure)
    timed = {one: times_ms for one in models if (times_ms := journal.timings_ms(one))}
    return Timings(
        {one: median(times_ms) for one, times_ms in timed.items()},
        {one: failures[one][-1] for one in models if one not in timed},
        [one for one, times_ms in timed.items() if not _is_settled(times_ms, timer)],
    )


def _is_settled(times_ms: Sequence[float], timer: Timer) -> bool:
    if len(times_ms) < timer.fewest_timings:
        return False
    middle_ms = median(times_ms)
    return 2 * sum(abs(one / middle_ms - 1) <= AGREEMENT for one in times_ms) > len(times_ms)


def _check_board(proven: Path | None, timer: Timer, failure: ModelError) -> None:
    if proven is None:
        raise ConfigError(f"--measure: not even the plainest probes could be timed: {failure}.")
    try:
        timer.time_ms(proven)
    except ModelError as again:
        raise ConfigError(
            f"--measure: {proven.name} worked before, but now {again}. "
            "The timings so far are kept, so check the board and run the same command again."
        ) from None
