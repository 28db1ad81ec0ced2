"""Score the table of left-out predictions, and compare the scores with the project's targets."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from silicon import GROUPS

LANGUAGE_MODELS = "Language models"
LANGUAGE_FAMILIES = ("chatglm", "llama", "phi", "qwen")
# A fifth of the families, drawn at random. They were kept out of the choice of mechanisms.
TEST_FAMILIES = ("bert", "denoising", "hybrid_vit", "inception", "regnet", "resnet", "swin")


class Target(NamedTuple):
    median_percent: float
    over_twice_percent: float
    # The median ratio of a range's high end to its low end.
    width: float


TARGETS = {
    "Qualcomm": Target(10, 5, 1.6),
    "Rockchip": Target(10, 5, 1.6),
    LANGUAGE_MODELS: Target(10, 5, 1.6),
    "STM32N6": Target(12, 10, 1.6),
    "Hailo": Target(18, 10, 2.0),
}
# These vendors have fewer measurements. Their median error may be this share of the baseline's, or 10%.
THINLY_MEASURED = (
    *("Jetson", "Raspberry Pi", "Intel", "Apple", "Axelera", "DEEPX", "Axera", "D-Robotics", "RZ/V2H"),
    *("Sophgo", "i.MX 93"),
)
SHARE_OF_BASELINE, ALLOWED_PERCENT = 0.8, 10
MOST_OUTSIDE_PERCENT = 20
MOST_MEAN_PERCENT = {"dpu-b4096-kv260": 7, "dpu-b4096-kv260-isa1": 6, "dpu-b1600-ultra96": 3, "edge-tpu": 3.5}


def with_groups(table: pd.DataFrame) -> pd.DataFrame:
    """Add the column `group`: the device's vendor. Well-measured vendors' language models form their own."""
    vendor = table.device.map(
        lambda name: next(key for key, start in GROUPS.items() if name.startswith(start))
    )
    return table.assign(
        group=vendor.mask(table.family.isin(LANGUAGE_FAMILIES) & vendor.isin(TARGETS), LANGUAGE_MODELS)
    )


def errors_percent(rows: pd.DataFrame, column: str = "left_out_ms") -> pd.Series:
    return (100 * (rows[column] / rows.measured_ms - 1).abs()).dropna()


def scores(table: pd.DataFrame, by: str) -> pd.DataFrame:
    def over_twice_percent(rows: pd.DataFrame, column: str) -> float:
        ratios = (rows[column] / rows.measured_ms).dropna()
        return float(100 * (~ratios.between(0.5, 2)).mean())

    def scored(rows: pd.DataFrame) -> pd.Series:
        ranged = rows.dropna(subset="low_ms")
        held = ranged.measured_ms.between(ranged.low_ms, ranged.high_ms)
        baseline = errors_percent(rows, "baseline_ms")
        return pd.Series(
            {
                "rows": len(rows),
                "networks": rows.network.nunique(),
                "median": errors_percent(rows).median(),
                "mean": errors_percent(rows).mean(),
                "over_twice": over_twice_percent(rows, "left_out_ms"),
                "baseline": baseline.median() if len(baseline) else np.nan,
                "baseline_over_twice": over_twice_percent(rows, "baseline_ms"),
                "held": 100 * held.mean(),
                "held_unwarned": 100 * held[~ranged.warned].mean(),
                "width": (ranged.high_ms / ranged.low_ms).median(),
            }
        )

    return pd.DataFrame(table.groupby(by).apply(scored))


def silicon_figures(table: pd.DataFrame) -> dict[str, tuple[float, float]]:
    """Return each figure that has a target, with its upper bound, by its label."""
    groups, devices = scores(with_groups(table), "group"), scores(table, "device")
    figures: dict[str, tuple[Any, Any]] = {
        f"{name}, mean error": (devices["mean"][name], most) for name, most in MOST_MEAN_PERCENT.items()
    }
    for name, target in TARGETS.items():
        one = groups.loc[name]
        figures |= {
            f"{name}, median error": (one["median"], target.median_percent),
            f"{name}, off by over twice": (one["over_twice"], target.over_twice_percent),
            f"{name}, width of the range": (one["width"], target.width),
            f"{name}, outside the range": (100 - one["held"], MOST_OUTSIDE_PERCENT),
            f"{name}, outside the range without a warning": (
                100 - one["held_unwarned"],
                MOST_OUTSIDE_PERCENT,
            ),
        }
        if name != LANGUAGE_MODELS:
            figures[f"{name}, median error against the baseline's"] = one["median"], one["baseline"]
    for name in THINLY_MEASURED:
        one = groups.loc[name]
        figures |= {
            f"{name}, median error": (
                one["median"],
                max(ALLOWED_PERCENT, SHARE_OF_BASELINE * one["baseline"]),
            ),
            f"{name}, outside the range": (100 - one["held"], MOST_OUTSIDE_PERCENT),
        }
    return {label: (float(figure), float(most)) for label, (figure, most) in figures.items()}
