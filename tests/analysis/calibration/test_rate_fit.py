"""Test the fit of work rates on boards whose true rates are known, because the simulator made the figures."""

import pandas as pd
import pytest
from graphs import device
from in_process import npusweep_in_process
from repository import ROOT

from npusweep.analysis.calibration.fit import calibrate
from npusweep.analysis.calibration.measurements import read_measurements
from npusweep.analysis.calibration.model_files import ModelFiles
from npusweep.analysis.calibration.networks import load_networks
from npusweep.analysis.calibration.rate_fit import MeasuredDevice, fit_rates
from npusweep.analysis.ranges.spread import unchecked_deviation
from npusweep.analysis.simulate import estimate
from npusweep.devices.catalogue import load_device
from npusweep.devices.device_text import save_device

NETWORKS = ROOT / "reference/networks"
FILES = ModelFiles(NETWORKS)
PLAIN = ["tiny_resnet8", "resnet18_224", "squeezenet11_224", "alexnet_227", "audio_resnet_96x64"]
DEPTHWISE = ["mobilenet_v1_025_128", "mobilenet_v1_100_224", "mobilenet_v2_035_224", "tiny_kws", "tiny_vww"]
CHIP = device("qcs8550", work_rates=None)


def measured(folder, names, rates, chip=CHIP, factors=None):
    """Write the latencies of a board that has these rates, and return the chip with those measurements."""
    path, board = folder / "m.csv", device(chip, work_rates=rates)
    path.write_text("network,latency_ms\n" + "".join(f"{name},1\n" for name in names))
    rows = [
        (
            one.network,
            estimate(FILES.graph_of(one, None), board).latency_ms * (factors or {}).get(one.network, 1),
        )
        for one in read_measurements(path, "")
    ]
    path.write_text("network,latency_ms\n" + "".join(f"{name},{time_ms}\n" for name, time_ms in rows))
    return MeasuredDevice(chip, load_networks(read_measurements(path, ""), FILES, chip))


def rate(rated, kind):
    return rated.device.hardware.work_rate(kind, "int8")


def test_a_slow_kind_of_work_is_blamed_and_the_others_are_not(tmp_path):
    [rated] = fit_rates([measured(tmp_path, PLAIN + DEPTHWISE, {"depthwise": 0.15})])
    # The prior holds the rate back, because five networks might all be unusual.
    assert 0.15 < rate(rated, "depthwise") < 0.4
    assert rate(rated, "convolution") == pytest.approx(1, rel=0.25)
    assert rated.work["depthwise"].deviation < 0.9 * unchecked_deviation("depthwise")


def test_work_that_no_measurement_has_absorbs_no_error_and_stays_unchecked(tmp_path):
    [rated] = fit_rates([measured(tmp_path, PLAIN, {}, factors={"resnet18_224": 3})])
    assert rate(rated, "bilinear-resize") == pytest.approx(1, rel=0.1)
    assert "bilinear-resize" not in rated.work


def test_one_wild_network_hardly_moves_the_rates(tmp_path):
    [rated] = fit_rates([measured(tmp_path, PLAIN + DEPTHWISE, {}, factors={"resnet18_224": 10})])
    assert rate(rated, "convolution") == pytest.approx(1, rel=0.15)


def test_a_sibling_learns_the_rate_of_work_that_only_the_other_chip_ran(tmp_path):
    members = [measured(tmp_path, names, {"depthwise": 0.15}) for names in (PLAIN + DEPTHWISE, PLAIN)]
    [alone], (_, shared) = fit_rates(members[1:]), fit_rates(members)
    assert rate(alone, "depthwise") == pytest.approx(1, rel=0.05)
    assert rate(shared, "depthwise") < 0.5
    assert "depthwise" in shared.work


def test_no_rate_passes_the_chips_peak(tmp_path):
    [rated] = fit_rates([measured(tmp_path, PLAIN, {}, factors=dict.fromkeys(PLAIN, 0.3))])
    assert 1 < rate(rated, "convolution") <= 1 / CHIP.hardware.efficiency
    assert rate(rated, "weights") <= 1 < rate(rated, "inference-overhead")


def test_work_that_matches_the_vendors_compiler_keeps_its_rate(tmp_path):
    chip = device(CHIP, known_work=["convolution"])
    [rated] = fit_rates([measured(tmp_path, PLAIN, {}, chip, dict.fromkeys(PLAIN, 2))])
    assert rate(rated, "pointwise") < 0.8 < rate(rated, "convolution") == 1


@pytest.mark.slow
def test_calibrating_a_calibrated_file_starts_where_the_first_calibration_did(tmp_path):
    measured(tmp_path, PLAIN[:2] + DEPTHWISE[:2], {"depthwise": 0.2})
    first = calibrate(load_device("qcs8550"), tmp_path / "m.csv", NETWORKS)
    save_device(first.device, tmp_path / "ours.yaml")
    again = calibrate(load_device(tmp_path / "ours.yaml"), tmp_path / "m.csv", NETWORKS)
    assert first.device.hardware.work_rates != load_device("qcs8550").hardware.work_rates
    assert again.device.hardware == first.device.hardware
    assert again.device.evidence == first.device.evidence


def test_a_file_that_lists_its_parameters_and_has_no_rates_gets_none(tmp_path):
    chip = device(CHIP, calibration={"efficiency": {"start": 0.8, "low": 0.1, "high": 1}})
    measured(tmp_path, DEPTHWISE[:3], {"depthwise": 0.2})
    assert calibrate(chip, tmp_path / "m.csv", NETWORKS).device.hardware.work_rates == {}


@pytest.mark.slow
@pytest.mark.parametrize("factor", [0.5, 1000])
def test_the_command_shows_the_rates_keeps_the_peak_and_suspects_a_wrong_unit(factor, tmp_path):
    measured(tmp_path, DEPTHWISE[:3], {}, factors=dict.fromkeys(DEPTHWISE, factor))
    done = npusweep_in_process(
        "calibrate", "qcs8550", "m.csv", "--models", NETWORKS, "-o", "o.yaml", cwd=tmp_path
    )
    shown = " ".join(done.stdout.split())
    assert "Fitted work rates" in shown
    assert ("Check that they are in milliseconds" in shown) == (factor == 1000)
    assert load_device(tmp_path / "o.yaml").hardware.dram_bandwidth_gb_s <= CHIP.hardware.dram_bandwidth_gb_s


def test_a_harnesss_fixed_cost_is_fitted_and_is_no_part_of_the_device(tmp_path):
    measured(tmp_path, PLAIN + DEPTHWISE, {})
    table = pd.read_csv(tmp_path / "m.csv").assign(harness=["Python", None] * 5)
    true_ms = dict(zip(table.network, table.latency_ms, strict=True))
    table.assign(latency_ms=table.latency_ms + table.harness.notna() * 2).to_csv(
        tmp_path / "m.csv", index=False
    )
    result = calibrate(CHIP, tmp_path / "m.csv", NETWORKS)
    for one in result.predictions:
        assert one.harness_ms == pytest.approx(2 if one.measurement.harness else 0, rel=0.1)
        assert one.predicted_ms - one.harness_ms == pytest.approx(true_ms[one.network], rel=0.1)


def test_devices_that_are_alike_differ_by_one_factor(tmp_path):
    members = [measured(tmp_path, PLAIN + DEPTHWISE, rates) for rates in ({"depthwise": 0.2}, {})]
    slow, fast = fit_rates(members, alike=True)
    factors = [rate(slow, kind) / rate(fast, kind) for kind in ("depthwise", "pooling", "layer-overhead")]
    assert factors == pytest.approx([factors[0]] * 3, rel=0.02)
    assert factors[0] < 0.95
