import json
import subprocess
import sys
from pathlib import Path

import onnx
import pytest
from graphs import device

import npusweep
from npusweep.calibration.fit import calibrate, fit_shared
from npusweep.calibration.measurements import read_measurements
from npusweep.calibration.networks import load_networks
from npusweep.calibration.parameters import ranges_of, with_values
from npusweep.devices.catalogue import catalogue_names, device_yaml, load_device
from npusweep.errors import ConfigError

REFERENCE = Path(__file__).parents[2] / "reference"
NETWORKS = REFERENCE / "networks"
SMALL = ["tiny_kws", "tiny_vww", "tiny_resnet8", "tiny_autoencoder", "mobilenet_v1_025_128", "resnet18_224"]
TARGETS = {"dpu-b4096-kv260": 5, "dpu-b1600-ultra96": 7, "stm32n6": 10, "edge-tpu": 15}
TARGETS |= {"dpu-b4096-kv260-isa1": 10}
ETHOS_U = [name for name in catalogue_names() if name.startswith("ethos")]


def measured_on(chip, folder, names=SMALL, factors=None):
    lines = ["network,latency_ms"]
    for name in names:
        graph = npusweep.lower(npusweep.freeze(npusweep.load(NETWORKS / f"{name}.onnx"), verify=False))
        lines.append(f"{name},{npusweep.simulate(graph, chip).latency_ms * (factors or {}).get(name, 1):.6f}")
    (folder / "m.csv").write_text("\n".join(lines))
    return folder / "m.csv"


def test_it_finds_the_parameters_that_made_the_figures(tmp_path):
    base = load_device("systolic-32x32-ws")
    truth = {"efficiency": 0.6, "dram_bandwidth_gb_s": 3, "layer_overhead_cycles": 2000}
    result = calibrate(base, measured_on(device(base, **truth), tmp_path), NETWORKS)
    assert result.values["efficiency"] == pytest.approx(0.6, rel=0.1)
    assert result.values["dram_bandwidth_gb_s"] == pytest.approx(3, rel=0.1)
    assert result.device.accuracy.mean_error_percent < 5
    assert result.device.provenance["efficiency"].startswith("fitted")


def test_a_network_has_no_say_in_its_own_prediction(tmp_path):
    base = load_device("systolic-32x32-ws")
    honest, skewed = (
        {
            one.network: one
            for one in calibrate(base, measured_on(base, tmp_path, SMALL[:4], skew), NETWORKS).predictions
        }
        for skew in ({}, {"tiny_kws": 2})
    )
    assert skewed["tiny_kws"].predicted_ms == honest["tiny_kws"].predicted_ms
    assert skewed["tiny_kws"].error_percent == pytest.approx(-50, abs=3)


def test_thin_data_fits_less_and_claims_nothing(tmp_path):
    base = load_device("dpu-b4096-kv260")
    result = calibrate(base, measured_on(base, tmp_path, SMALL[:2]), NETWORKS)
    assert list(result.values) == ["dram_bandwidth_gb_s"]
    assert result.device.layer_overhead_cycles == base.layer_overhead_cycles
    assert (result.device.accuracy.evidence, result.device.accuracy.mean_error_percent) == (
        "unvalidated",
        None,
    )


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("tiny_kvs,,1", "line 2: network: .*Did you mean 'tiny_kws'"),
        ("tiny_kws,conv0,1", "no layer 'conv0'"),
        ("alexnet_227,conv1/relu,1", "fused into 'conv1'"),
    ],
)
def test_an_unknown_network_or_layer_is_refused(tmp_path, row, message):
    (tmp_path / "m.csv").write_text(f"network,layer,latency_ms\n{row}\n")
    with pytest.raises(ConfigError, match=message):
        calibrate(load_device("eyeriss"), tmp_path / "m.csv", NETWORKS)


def test_a_rate_for_a_batched_model_needs_its_batch(tmp_path):
    text = '<ir_version: 8, opset_import: ["": 17]> g (float[4,8,8,8] x) => (float[4,8,8,8] y) {y = Relu(x)}'
    onnx.save(onnx.parser.parse_model(text), tmp_path / "net.onnx")
    chip, path = load_device("systolic-32x32-ws"), tmp_path / "m.csv"
    path.write_text("network,fps\nnet,100\n")
    with pytest.raises(ConfigError, match=r"line 2: fps: .*batch of 4"):
        calibrate(chip, path, tmp_path, fit=False)
    path.write_text("network,fps,batch\nnet,100,4\n")
    assert calibrate(chip, path, tmp_path, fit=False).networks[0].trials[0].measurements[0].latency_ms == 40


@pytest.mark.slow
@pytest.mark.parametrize("name", TARGETS)
def test_the_catalogue_is_what_calibration_gives_and_meets_its_target(name):
    """When this fails after a change to the simulator, run benchmarks/accuracy.py."""
    shipped = load_device(name)
    result = calibrate(shipped, REFERENCE / "latencies.csv", NETWORKS)
    assert 1 <= len(result.values) <= 8
    assert result.device.accuracy.mean_error_percent <= TARGETS[name]
    assert result.device.accuracy.mean_error_percent == pytest.approx(
        shipped.accuracy.mean_error_percent, abs=0.2
    )
    for key, value in result.values.items():
        section, _, inner = key.partition(".")
        stored = getattr(getattr(shipped, section), inner) if inner else getattr(shipped, key)
        assert value == pytest.approx(stored, rel=0.02), key


@pytest.mark.slow
def test_the_ethos_u_family_has_the_values_of_one_fit_to_all_six():
    """When this fails after a change to the simulator, run benchmarks/accuracy.py."""
    shipped = [load_device(name) for name in ETHOS_U]
    ranges = ranges_of(shipped[0])
    starts = [with_values(one, {key: limits.start for key, limits in ranges.items()}) for one in shipped]
    measured = [
        (one, load_networks(read_measurements(REFERENCE / "latencies.csv", one.name), NETWORKS, one))
        for one in starts
    ]
    values = fit_shared(measured, ranges)
    assert len(values) == 3
    for one in shipped:
        assert values == pytest.approx({key: getattr(one, key) for key in values}, rel=0.02)


@pytest.mark.slow
@pytest.mark.parametrize("name", ETHOS_U)
def test_an_ethos_u_is_within_its_target_on_the_tiny_networks(name):
    result = calibrate(load_device(name), REFERENCE / "latencies.csv", NETWORKS, fit=False)
    assert result.device.accuracy.mean_error_percent <= 10


def test_eyeriss_layers_are_within_their_target_unfitted():
    result = calibrate(load_device("eyeriss"), REFERENCE / "latencies.csv", NETWORKS, fit=False)
    errors = [abs(one.error_percent) for one in result.predictions if one.network == "alexnet_227"]
    assert len(errors) == 5
    assert sum(errors) / 5 <= 15
    shipped = load_device("eyeriss")
    assert result.device.accuracy.mean_error_percent == shipped.accuracy.mean_error_percent
    assert device_yaml(result.device.model_copy(update={"accuracy": shipped.accuracy})) == device_yaml(
        shipped
    )


def test_the_command_leaves_its_input_device_alone(tmp_path):
    (tmp_path / "ours.yaml").write_text("extends: eyeriss  # ours\n")
    arguments = ["calibrate", "ours.yaml", "m.csv", "--models", ".", "-o", "./ours.yaml"]
    done = subprocess.run(
        [sys.executable, "-m", "npusweep", *arguments], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, "give -o another file" in done.stderr) == (2, True)
    assert (tmp_path / "ours.yaml").read_text() == "extends: eyeriss  # ours\n"


@pytest.mark.slow
def test_the_command_writes_a_device_whose_error_follows_it_into_results(tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "npusweep", *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    shown = run(
        "calibrate", "ethos-u55-128", REFERENCE / "latencies.csv", "--models", NETWORKS, "-o", "ours.yaml"
    )
    result = json.loads(
        run("inspect", NETWORKS / "tiny_vww.onnx", "-d", "ours.yaml", "--zero-weights", 0.828, "--json")
    )
    assert (result["device"], result["evidence"]) == ("ours", "vendor-estimate")
    assert f"Mean error {result['device_error_percent']}%" in shown
    assert result["latency_ms"] == pytest.approx(0.44174, rel=0.1)
