"""A budget passes only where the figures show that it holds."""

import pytest
from sample_run import grid_run, with_budget

from npusweep.analysis.budget import Budget
from npusweep.report.content.overview import overview_of
from npusweep.report.content.rankings import model_rankings
from npusweep.report.run_files import store_run
from npusweep.sweep.runs.manifest import read_manifest

pytestmark = pytest.mark.usefixtures("no_pages")

UNCOUNTED = {"uncounted_ops": ("my.Mystery",)}


def stored(out, figures, budget):
    run = grid_run(
        {"net": {"doubtful": {"latency_ms": 1} | figures, "sound": {"latency_ms": 2, "energy_mj": 1}}}
    )
    return read_manifest(store_run(with_budget(run, budget), out))


def best_devices(manifest):
    lines = overview_of(manifest.results, manifest).lines
    return lines[0].fastest_devices, model_rankings(lines)[0].best.device


@pytest.mark.parametrize(
    ("figures", "budget", "reason"),
    [
        (UNCOUNTED, Budget(latency_ms=9), "the work of my.Mystery is not counted"),
        (UNCOUNTED, Budget(peak_sram_kib=99), "the work of my.Mystery is not counted"),
        ({"fits": False}, Budget(latency_ms=9), "the model doesn't fit the device's memory"),
        ({"fits": None}, Budget(fits=True), "the size of a memory is not known, so the model may not fit"),
        ({}, Budget(energy_mj=9), "the device has no energy figure"),
    ],
)
def test_a_budget_that_cannot_be_shown_to_hold_is_broken_and_takes_no_star(tmp_path, figures, budget, reason):
    manifest = stored(tmp_path, figures, budget)
    (broken,) = manifest.broken_gates
    assert broken.startswith("net on doubtful: ")
    assert broken.endswith(f"budget can't be shown to hold: {reason}")
    assert manifest.unchecked_gates == ()
    assert best_devices(manifest) == (["sound"], "sound")


@pytest.mark.parametrize("figures", [UNCOUNTED, {"fits": False}])
@pytest.mark.parametrize("budget", [Budget(), Budget(latency_ms={"sound": 9})])
def test_without_a_budget_such_a_pair_fails_nothing_and_still_takes_no_star(tmp_path, figures, budget):
    manifest = stored(tmp_path, figures, budget)
    assert (manifest.broken_gates, best_devices(manifest)) == ((), (["sound"], "sound"))
