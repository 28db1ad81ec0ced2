"""Refit the catalogue to the reference figures, and write the accuracy page with its table and its plot.

Fitted values and evidence go back into configs/devices. The exit status is 1 if a target is missed.
"""

import argparse
import sys
from pathlib import Path

import pandas as pd
import silicon
import vela
from accuracy_page import PAGE_FOLDER, vela_scores, write_page
from accuracy_targets import silicon_figures
from threadpoolctl import threadpool_limits

from npusweep.analysis.calibration.model_files import ModelFiles
from npusweep.devices.catalogue import catalogue_names

TABLE = PAGE_FOLDER / "accuracy.csv"
MAYBE_EMPTY = ("low_ms", "high_ms", "baseline_ms", "harness_ms")
VELA_MEAN_PERCENT, VELA_WORST_PERCENT, LEAST_SRAM_PERCENT, DISAGREEING_PERCENT = 6, 25, 10, 5


def refitted_table(names: list[str], exports: Path) -> pd.DataFrame:
    """Refit the named devices, and return the updated table of predictions. Other devices keep their rows."""
    files = ModelFiles(silicon.REFERENCE / "networks", *([exports] if exports.is_dir() else []))
    table = pd.read_csv(TABLE) if TABLE.exists() else pd.DataFrame(columns=["device"])
    for group in map(silicon.devices_of, silicon.GROUPS):
        if set(group) & set(names):
            print("Fitting", *group, flush=True)
            rows = pd.DataFrame(silicon.refit(group, files)).astype(dict.fromkeys(MAYBE_EMPTY, float))
            table = pd.concat([table[~table.device.isin(group)], rows])
            table = table.sort_values(["device", "network", "precision"], kind="stable")
            table.to_csv(TABLE, index=False, float_format="%.5g")
    return pd.read_csv(TABLE)


def vela_figures(check: vela.VelaCheck) -> dict[str, tuple[float, float]]:
    """Return each figure of the agreement with Vela in percent, with its upper bound, by its label."""
    scores = vela_scores(check)
    return {
        **{" at ".join(key): (one.mean_percent, VELA_MEAN_PERCENT) for key, one in scores.items()},
        "Ethos-U, worst": (max(abs(one.worst.error_percent) for one in scores.values()), VELA_WORST_PERCENT),
        "Ethos-U, minimum SRAM": (check.least_sram_percent, LEAST_SRAM_PERCENT),
        "Ethos-U, fit or fallback differs": (
            100 - 100 * check.agreeing / len(check.rows),
            DISAGREEING_PERCENT,
        ),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("devices", nargs="*", help="refit only these devices, and their siblings")
    parser.add_argument(
        "--exports",
        type=Path,
        default=PAGE_FOLDER.parents[2] / "shared/exports",
        help="the folder of the graphs in reference/recipes.csv",
    )
    arguments = parser.parse_args()
    # The folds already use every core, and a sum over several threads would depend on their number.
    threadpool_limits(1)
    check = vela.check_family([name for name in catalogue_names() if name.startswith("ethos-u")])
    table = refitted_table(arguments.devices or catalogue_names(), arguments.exports)
    write_page(table, check)
    figures = silicon_figures(table) | vela_figures(check)
    for label, (figure, most) in figures.items():
        print(f"{label:60} {figure:6.2f}  (at most {most:.3g}){'  MISSED' if figure > most else ''}")
    return int(any(figure > most for figure, most in figures.values()))


if __name__ == "__main__":
    sys.exit(main())
