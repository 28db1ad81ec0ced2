"""Assign an output folder's runs to series, so that each chart in the index follows one sweep."""

from collections import Counter
from pathlib import Path

from npusweep.sweep.config.identity import Series
from npusweep.sweep.runs.manifest import readable_identity
from npusweep.sweep.runs.output_folder import OutputFolder

_UNNAMED = Series("(no name)")


def series_by_folder(out: OutputFolder) -> dict[Path, Series]:
    """Return the series of each run's folder.

    A run that stored no sweep name joins the series with which it shares the most pairs, if it shares any.
    """
    index = out.reader.index
    newest = {series: run for series, (_, run) in out.newest_runs().items()}
    # If two series share equally many pairs with a run, prefer the series without overrides.
    candidates = sorted(newest, key=lambda series: bool(series.overrides))
    found = {}
    for folder, run in out.runs():
        keys = () if run.series else index.pairs(run)
        shared = Counter(series for series in candidates for key in keys if index.status(newest[series], key))
        found[folder] = run.series or max(shared, key=shared.__getitem__, default=_UNNAMED)
    usual = max(counts := Counter(found.values()), key=counts.__getitem__, default=_UNNAMED)
    for folder in out.folders:
        if folder not in found:
            keys_left = readable_identity(folder)
            name = keys_left.get("sweep_name")
            found[folder] = Series(name, keys_left.get("overrides", ())) if name else usual
    return {folder: found[folder] for folder in out.folders}
