"""Sort an output folder's runs into series, so that each line of the index follows one sweep."""

from collections import Counter
from pathlib import Path

from npusweep.sweep.config.identity import Series
from npusweep.sweep.runs.manifest import readable_identity
from npusweep.sweep.runs.output_folder import OutputFolder

_UNNAMED = Series("(no name)")


def series_by_folder(out: OutputFolder) -> dict[Path, Series]:
    """A run without a name is shown with the series that has most of its pairs, if any has one."""
    index = out.reader.index
    newest = {series: run for series, (_, run) in out.newest_runs().items()}
    # In a tie, a sweep's own runs go before those with overrides.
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
