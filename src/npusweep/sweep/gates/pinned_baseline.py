"""Find the results to gate against when the baseline is pinned. Only an npusweep upgrade adjusts them."""

from dataclasses import replace
from pathlib import Path

from npusweep.sweep.comparison.upgrade import Upgrade
from npusweep.sweep.gates.reference import Reference, with_figures_of
from npusweep.sweep.gates.reference_file import ReferenceFile
from npusweep.sweep.runs.history import EarlierResult, History
from npusweep.sweep.runs.manifest import Manifest
from npusweep.sweep.runs.records import PairKey


def baseline_results(
    run: Manifest, baseline: History, history: History, out: Path
) -> dict[PairKey, EarlierResult]:
    """Return each pair's result in the pinned `baseline`, adjusted for any upgrade of npusweep since.

    `history` has the sweep's runs in the output folder `out`. That folder must be locked, because the
    adjusted figures are saved in it.
    """
    earlier = baseline.last_results(run, follow_renames=True)
    pinned = baseline.newest()
    if pinned is None or pinned.manifest.code_hash == run.code_hash:
        return earlier
    file = ReferenceFile(out, [run.series, pinned.manifest.run_id])
    upgrade = Upgrade(run, history, baseline)
    for row in run.results:
        if row.status == "ok" and (result := earlier.get(row.key)) and result.row.status == "ok":
            reference = file.references.get(row.key) or Reference.of(pinned.manifest, result.row)
            if upgrade.is_only_cause(reference, row):
                moved = replace(reference, code_hash=run.code_hash, row=with_figures_of(row, reference.row))
            else:
                moved = reference = upgrade.carried_over(reference, row)
            file.references[row.key] = moved
            earlier[row.key] = result.at(reference)
    file.save()
    return earlier
