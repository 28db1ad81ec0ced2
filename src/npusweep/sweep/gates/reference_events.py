"""Find the stored runs and acceptances that have not been applied to a series' references yet."""

from collections.abc import Collection
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from npusweep.sweep.config.identity import Series
from npusweep.sweep.gates.acceptance import accepted_at
from npusweep.sweep.gates.reference_file import ReferenceFile
from npusweep.sweep.runs.manifest import Manifest
from npusweep.sweep.runs.migrations.unnamed_runs import counted_pairs
from npusweep.sweep.runs.output_folder import OutputFolder
from npusweep.sweep.runs.records import PairKey
from npusweep.sweep.runs.run_listing import start_of


class ReferenceEvent(NamedTuple):
    """An event that can change references: a run was stored, or a run was accepted."""

    time: datetime
    folder: Path
    # The pairs that the event applies to, or None for all the run's pairs.
    keys: Collection[PairKey] | None = None
    is_acceptance: bool = False


def take_unseen_events(
    out: OutputFolder, series: Series, file: ReferenceFile, run: Manifest | None
) -> list[ReferenceEvent]:
    """Return the events that `file` has not seen, oldest first, and mark them as seen in it.

    A run of the series applies to all its pairs. A run of format 1 applies only to the pairs that
    `counted_pairs` matches with `run`, the series' newest run.
    """
    runs = dict(reversed(list(out.runs())))
    accepted = {folder: time for folder in runs if (time := accepted_at(folder))}
    marks = {folder: f"{runs[folder].run_id} {time}" for folder, time in accepted.items()}
    newly_accepted = {folder for folder, mark in marks.items() if mark not in file.seen}
    unnamed = counted_pairs(out, run, file.references, newly_accepted) if run else {}

    events = []
    for folder, indexed in runs.items():
        if indexed.series == series:
            if indexed.run_id not in file.seen:
                events.append(ReferenceEvent(start_of(folder), folder))
            if folder in newly_accepted:
                events.append(ReferenceEvent(accepted[folder], folder, is_acceptance=True))
        elif pairs := unnamed.get(folder):
            events.append(ReferenceEvent(start_of(folder), folder, pairs.replayed))
            if folder in accepted:
                events.append(ReferenceEvent(accepted[folder], folder, pairs.accepted, is_acceptance=True))
    file.seen.update(
        marks.values(), (indexed.run_id for indexed in runs.values() if indexed.series == series)
    )
    # Folder names are recorded too. If a run becomes unreadable later, its name shows that it was already
    # applied, and so hides no faster result.
    file.seen.update(folder.name for folder in runs)
    return sorted(events, key=lambda event: (event.time, event.is_acceptance))
