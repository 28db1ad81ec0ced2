"""Refit the catalogue to the reference figures, and write the accuracy page with its table and its plot.

Fitted values and accuracy records go back into configs/devices. The exit status is 1 if a target is missed.
"""

import argparse
import sys
from pathlib import Path

import pandas as pd
import silicon
import vela
from accuracy_page import PAGE_FOLDER, device_scores, range_scores, vela_scores, write_page

from npusweep.analysis.calibration.model_files import ModelFiles
from npusweep.devices.catalogue import catalogue_names

TABLE = PAGE_FOLDER / "accuracy.csv"
# The error statistic to check and its target, by the prefix of a device's name. The first matching prefix
# applies.
TARGETS_PERCENT = {
    "dpu-b4096-kv260-isa1": ("median", 10),
    "dpu-b4096-kv260": ("mean", 5),
    "dpu-b1600-ultra96": ("mean", 7),
    "edge-tpu": ("mean", 15),
    "eyeriss": ("mean", 15),
    "stm32n6": ("median", 15),
    "rk": ("median", 8),
    "qcs": ("median", 10),
    "snapdragon": ("median", 10),
    "hailo": ("median", 20),
}
VELA_MEAN_PERCENT, VELA_WORST_PERCENT, LEAST_SRAM_PERCENT, DISAGREEING_PERCENT = 6, 25, 10, 5
OUTSIDE_RANGE_PERCENT, RANGE_WIDTH_PERCENT = 25, 50


def refitted_table(names: list[str], exports: Path) -> pd.DataFrame:
    """Refit the named devices, and return the updated table of predictions. Other devices keep their rows."""
    files = ModelFiles(silicon.REFERENCE / "networks", *([exports] if exports.is_dir() else []))
    table = pd.read_csv(TABLE) if TABLE.exists() else pd.DataFrame(columns=["device"])
    for group in silicon.groups():
        if set(group) & set(names):
            print("Fitting", *group, flush=True)
            rows = pd.DataFrame(silicon.refit(group, files))
            table = pd.concat([table[~table.device.isin(group)], rows]).sort_values("device", kind="stable")
            table.to_csv(TABLE, index=False, float_format="%.5g")
    return pd.read_csv(TABLE)


def targets(table: pd.DataFrame, check: vela.VelaCheck) -> list[tuple[str, float, float]]:
    """Return each accuracy target as its label, the achieved figure in percent, and the upper bound."""
    found = []
    for name, score in device_scores(table).iterrows():
        measure, most = next(
            (one for start, one in TARGETS_PERCENT.items() if str(name).startswith(start)), (0, 0)
        )
        if measure:
            found.append((f"{name}, {measure}", score[measure], most))
            if pd.notna(score.baseline):
                found.append((f"{name}, against its baseline", score["median"], score.baseline))
    ranges, scores = range_scores(table, "left_out"), vela_scores(check)
    return [
        *found,
        ("measurements outside their range", 100 - ranges.held_percent, OUTSIDE_RANGE_PERCENT),
        ("range's high end above its low end", 100 * (ranges.width - 1), RANGE_WIDTH_PERCENT),
        *((" at ".join(key), one.mean_percent, VELA_MEAN_PERCENT) for key, one in scores.items()),
        ("Ethos-U, worst", max(abs(one.worst.error_percent) for one in scores.values()), VELA_WORST_PERCENT),
        ("Ethos-U, minimum SRAM", check.least_sram_percent, LEAST_SRAM_PERCENT),
        (
            "Ethos-U, fit or fallback differs from Vela",
            100 * (1 - check.agreeing / len(check.rows)),
            DISAGREEING_PERCENT,
        ),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "devices", nargs="*", help="refit only these devices, and any others that share their parameters"
    )
    parser.add_argument(
        "--exports",
        type=Path,
        default=PAGE_FOLDER.parents[2] / "shared/exports",
        help="the folder of the graphs in reference/recipes.csv",
    )
    arguments = parser.parse_args()
    check = vela.check_family([name for name in catalogue_names() if name.startswith("ethos-u")])
    table = refitted_table(arguments.devices or catalogue_names(), arguments.exports)
    write_page(table, check)
    figures = targets(table, check)
    for label, percent, most in figures:
        print(f"{label:44} {percent:5.1f}%  (at most {most:.3g}%){'  MISSED' if percent > most else ''}")
    return int(any(percent > most for _, percent, most in figures))


if __name__ == "__main__":
    sys.exit(main())
