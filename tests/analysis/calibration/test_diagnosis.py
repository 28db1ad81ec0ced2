"""Test what calibration reports about a board that differs from its device file in a known way."""

import pytest
from graphs import device
from in_process import npusweep_in_process as run
from repository import ROOT

import npusweep
from npusweep.analysis.calibration.diagnosis import diagnose, refusal_warnings
from npusweep.analysis.calibration.fit import calibrate
from npusweep.devices.catalogue import load_device
from npusweep.devices.device_text import device_yaml

NETWORKS = ROOT / "reference/networks"
CNNS = ["tiny_kws", "tiny_vww", "tiny_resnet8", "mobilenet_v1_025_128", "resnet18_224"]
ENCODERS = ["encoder_2x256_128", "encoder_3x96_50"]
CHIP = device("systolic-32x32-ws", calibration={"efficiency": {"start": 0.9, "low": 0.5, "high": 1}})


@pytest.fixture(scope="module")
def latencies_ms():
    graphs = {
        name: npusweep.lower(npusweep.freeze(npusweep.load(NETWORKS / f"{name}.onnx"), verify=False))
        for name in CNNS + ENCODERS
    }
    board = device(CHIP, efficiency=0.8)
    return {name: npusweep.simulate(graph, board).latency_ms for name, graph in graphs.items()}


def written(folder, latencies_ms, factors):
    rows = (f"{name},{time_ms * factors.get(name, 1):.6f}" for name, time_ms in latencies_ms.items())
    (folder / "m.csv").write_text("\n".join(["network,latency_ms", *rows]))
    return folder / "m.csv"


@pytest.mark.slow
def test_a_good_fit_has_no_diagnosis(tmp_path, latencies_ms):
    assert diagnose(calibrate(CHIP, written(tmp_path, latencies_ms, {}), NETWORKS)) == []


def test_it_names_the_far_off_networks_and_what_they_share(tmp_path, latencies_ms):
    path = written(tmp_path, latencies_ms, {"encoder_2x256_128": 5, "encoder_3x96_50": 4})
    verdict, which, shared = diagnose(calibrate(CHIP, path, NETWORKS))
    assert verdict.startswith("the fit is poor")
    assert which == "Predicted too fast: encoder_2x256_128 (-80%), encoder_3x96_50 (-75%)."
    assert "LayerNormalization" in shared
    assert "Add" not in shared


def test_one_odd_network_is_named_though_the_fit_is_good(tmp_path, latencies_ms):
    verdict, which, shared = diagnose(
        calibrate(CHIP, written(tmp_path, latencies_ms, {"tiny_vww": 0.7}), NETWORKS)
    )
    assert verdict == "1 of 7 measurements are predicted poorly."
    assert which.startswith("Predicted too slow: tiny_vww (+4")
    assert "can't be told from the others" in shared


def test_a_wrong_unit_is_diagnosed_by_its_direction_and_the_bound(tmp_path, latencies_ms):
    path = written(tmp_path, latencies_ms, dict.fromkeys(latencies_ms, 10))
    *_, direction, bound = diagnose(calibrate(CHIP, path, NETWORKS))
    assert "All networks are off in one direction" in direction
    assert bound.startswith("`efficiency` ended at its lower bound, 0.5.")


@pytest.mark.slow
def test_the_command_shows_progress_warns_and_writes_a_wide_range(tmp_path, latencies_ms):
    written(tmp_path, latencies_ms, dict.fromkeys(ENCODERS, 4))
    (tmp_path / "chip.yaml").write_text(device_yaml(CHIP))
    arguments = ("chip.yaml", "m.csv", "--models", NETWORKS, "-o", "ours.yaml", "--precision", "INT8")
    done = run("calibrate", *arguments, cwd=tmp_path)
    assert done.returncode == 0
    assert done.stderr.splitlines()[:3] == ["Loading models (7)", "Fitting", "Leaving out networks (7)"]
    assert "warning: the fit is poor" in done.stderr
    assert load_device(tmp_path / "ours.yaml").evidence.typical_range[1] > 3


def test_a_measured_network_that_the_rules_refuse_is_timed_with_a_warning(tmp_path, latencies_ms):
    lenient = device(CHIP, operators=["convolution", "matmul", "activation", "elementwise", "pooling"])
    path = written(tmp_path, latencies_ms, {})
    results = [
        calibrate(chip, path, NETWORKS, fit=False)
        for chip in (lenient, device(lenient, refused_operators=["LayerNormalization"]))
    ]
    usual, refused = ([one.predicted_ms for one in result.predictions] for result in results)
    assert refused == usual
    assert [[text.split()[0] for text in refusal_warnings(result)] for result in results] == [[], ENCODERS]
