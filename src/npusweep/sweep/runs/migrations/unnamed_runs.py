"""Find a sweep's results in runs of format 1, which don't record the sweep file that they came from.

Any pair that such a run shares with the sweep can count towards the slowdown gate. If the whole run matches
the sweep, the sweep also adopts the run, by writing its name into the run's folder.
"""

import warnings
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from npusweep.sweep.comparison.causes import settings_in
from npusweep.sweep.runs.manifest import Manifest
from npusweep.sweep.runs.migrations.name_file import write_name_file
from npusweep.sweep.runs.output_folder import OutputFolder
from npusweep.sweep.runs.records import PairKey


class CountedPairs(NamedTuple):
    """The pairs of a run of format 1 that count towards a series' references."""

    # The pairs whose results are replayed, as if the run had been one of the series.
    replayed: set[PairKey]
    # The pairs whose references are reset to this run's results, if the run was accepted.
    accepted: set[PairKey]


def counted_pairs(
    out: OutputFolder, run: Manifest, referenced: Collection[PairKey], newly_accepted: Collection[Path]
) -> dict[Path, CountedPairs]:
    """Return, for each folder of format 1, its pairs that count towards the references of `run`'s series.

    A pair counts if it was set up as it is in `run`, and is not among the `referenced` pairs that already
    have a reference. A new acceptance also applies to the pairs that have one.
    """
    keys = {row.key for row in run.results if row.status == "ok"}
    unreferenced = keys.difference(referenced)
    has_new_acceptance = any(one.may_be_any_sweeps for folder, one in out.runs() if folder in newly_accepted)
    alike = _pairs_alike(out, run, keys if has_new_acceptance else unreferenced)
    return {
        folder: CountedPairs(
            pairs & unreferenced, pairs if folder in newly_accepted else pairs & unreferenced
        )
        for folder, pairs in alike.items()
    }


def _pairs_alike(out: OutputFolder, run: Manifest, keys: Collection[PairKey]) -> dict[Path, set[PairKey]]:
    """Return, for each folder of format 1, which of `keys` had the same settings and device as in `run`.

    If any old run had a model at its present path, a model of the same name at another path is taken to
    belong to another sweep, and is left out.
    """
    found: dict[tuple[PairKey, str], list[Path]] = defaultdict(list)
    for folder, earlier in _candidates(out, keys):
        for key in {row.key for row in earlier.results}.intersection(keys):
            if _is_set_up_alike(earlier, run, key):
                found[key, earlier.model_sources[key[0]]].append(folder)
    by_folder: dict[Path, set[PairKey]] = defaultdict(set)
    for (key, source), folders in found.items():
        if source == (own := run.model_sources[key[0]]) or (key, own) not in found:
            for folder in folders:
                by_folder[folder].add(key)
    return by_folder


def adopt_unnamed_runs(out: OutputFolder, run: Manifest) -> None:
    """Give the name of `run`'s sweep to each unnamed run that had exactly the same pairs and model files.

    The match is strict because `keep_runs` may delete an adopted run. The output folder must be locked.
    """
    keys = {row.key for row in run.results}
    if run.overrides or not run.configuration.get("fixed_keys"):  # `fixed_keys` is empty without a sweep file
        return
    if all(one.series for _, one in out.runs()):
        return
    whole = {folder: one for folder, one in out.runs() if set(out.reader.index.pairs(one)) == keys}
    # Stop if an earlier run of this series has already tried to adopt them, or if no match is unnamed.
    if any(one.series == run.series for one in whole.values()) or all(one.series for one in whole.values()):
        return
    alike = _pairs_alike(out, run, keys)
    by_sources: dict[tuple[str, ...], list[Path]] = defaultdict(list)
    own_sources = {tuple(run.model_sources.values())}
    for folder, indexed in whole.items():
        if indexed.series is None and alike.get(folder) == keys and (stored := out.reader.read(folder)):
            by_sources[sources := tuple(stored.manifest.model_sources.values())].append(folder)
            # Equal model content at other paths means that the project has moved, so those paths match too.
            if stored.manifest.model_hashes == run.model_hashes:
                own_sources.add(sources)
    for folder in (folder for sources in own_sources for folder in by_sources[sources]):
        try:
            write_name_file(folder, run.sweep_name)
        except OSError as error:
            warnings.warn(f"{folder}: could not be given its sweep's name: {error.strerror}", stacklevel=2)
    out.reader.forget_parsed_runs()


def _candidates(out: OutputFolder, keys: Collection[PairKey]) -> Iterator[tuple[Path, Manifest]]:
    """Yield the runs of format 1 that have any of these pairs and a readable run.json."""
    for folder, indexed in out.runs():
        has_any = indexed.may_be_any_sweeps and any(out.reader.index.status(indexed, key) for key in keys)
        if has_any and (stored := out.reader.read(folder)) and not stored.manifest.is_bare:
            yield folder, stored.manifest


def _is_set_up_alike(earlier: Manifest, run: Manifest, key: PairKey) -> bool:
    model, device, variant = key
    if settings_in(earlier, model, variant) != settings_in(run, model, variant):
        return False
    if device in earlier.device_origins:
        return earlier.device_origins[device] == run.device_origins.get(device)
    # The device came from a file, but format 1 doesn't say which. Any file name in common is accepted.
    return not _device_files(earlier).isdisjoint(_device_files(run))


def _device_files(run: Manifest) -> set[str]:
    bases = (Path(one if isinstance(one, str) else one["base"]) for one in run.configuration["devices"])
    return {path.name for path in bases if path.is_absolute()}
