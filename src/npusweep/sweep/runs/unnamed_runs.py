"""Find a sweep's results in the runs of format 1, which don't say what sweep file they came from."""

import warnings
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path

from npusweep.sweep.comparison.causes import settings_in
from npusweep.sweep.runs.manifest import Manifest, write_sweep_name
from npusweep.sweep.runs.output_folder import OutputFolder
from npusweep.sweep.runs.records import PairKey


def pairs_alike(out: OutputFolder, run: Manifest, keys: Collection[PairKey]) -> dict[Path, set[PairKey]]:
    """By run, those of these pairs that had the settings and the device that they have in `run`.

    Where any run had a model at its present path, a model of that name at another path is another sweep's.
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


def name_earlier_runs(out: OutputFolder, run: Manifest) -> None:
    """A name lets `keep_runs` delete a run, so a sweep takes only those that had exactly its pairs and files.

    Call it with the output folder locked.
    """
    keys = {row.key for row in run.results}
    if run.overrides or not run.configuration.get("fixed_keys"):  # only a sweep file has `fixed_keys`
        return
    if all(one.series for _, one in out.runs()):
        return
    whole = {folder: one for folder, one in out.runs() if set(out.reader.index.pairs(one)) == keys}
    # This sweep has had its chance at them, or there are none.
    if any(one.series == run.series for one in whole.values()) or all(one.series for one in whole.values()):
        return
    alike = pairs_alike(out, run, keys)
    by_sources: dict[tuple[str, ...], list[Path]] = defaultdict(list)
    own_sources = {tuple(run.model_sources.values())}
    for folder, indexed in whole.items():
        if indexed.series is None and alike.get(folder) == keys and (stored := out.reader.read(folder)):
            by_sources[sources := tuple(stored.manifest.model_sources.values())].append(folder)
            # If the project has moved since, the content of its models tells which paths were its own.
            if stored.manifest.model_hashes == run.model_hashes:
                own_sources.add(sources)
    for folder in (folder for sources in own_sources for folder in by_sources[sources]):
        try:
            write_sweep_name(folder, run)
        except OSError as error:
            warnings.warn(f"{folder}: could not be given its sweep's name: {error.strerror}", stacklevel=2)
    out.reader.forget_parsed_runs()


def _candidates(out: OutputFolder, keys: Collection[PairKey]) -> Iterator[tuple[Path, Manifest]]:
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
    # The device came from a file, and the run doesn't say from which of its files.
    return not _device_files(earlier).isdisjoint(_device_files(run))


def _device_files(run: Manifest) -> set[str]:
    bases = (Path(one if isinstance(one, str) else one["base"]) for one in run.configuration["devices"])
    return {path.name for path in bases if path.is_absolute()}
