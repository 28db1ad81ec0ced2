import json
from functools import cache

import onnx
import pytest
from graphs import device
from in_process import npusweep_in_process
from repository import ROOT

import npusweep
from npusweep.analysis.calibration.fit import calibrate
from npusweep.analysis.calibration.key_fit import FitMember, fit_keys
from npusweep.analysis.calibration.measurements import read_measurements
from npusweep.analysis.calibration.model_files import ModelFiles
from npusweep.analysis.calibration.networks import load_networks
from npusweep.analysis.calibration.parameters import ranges_of
from npusweep.devices.catalogue import catalogue_names, load_device
from npusweep.devices.device_text import device_yaml
from npusweep.devices.fit_ranges import Range
from npusweep.errors import ConfigError

REFERENCE = ROOT / "reference"
NETWORKS = REFERENCE / "networks"
SMALL = ["tiny_kws", "tiny_vww", "tiny_resnet8", "tiny_autoencoder", "mobilenet_v1_025_128", "resnet18_224"]
ETHOS_U = [name for name in catalogue_names() if name.startswith("ethos")]


@cache
def graph_of(name):
    return npusweep.lower(npusweep.freeze(npusweep.load(NETWORKS / f"{name}.onnx"), verify=False))


def measured_on(chip, folder, names=SMALL, factors=None):
    lines = ["network,latency_ms"]
    for name in names:
        latency_ms = npusweep.simulate(graph_of(name), chip).latency_ms
        lines.append(f"{name},{latency_ms * (factors or {}).get(name, 1):.6f}")
    (folder / "m.csv").write_text("\n".join(lines))
    return folder / "m.csv"


@pytest.mark.slow
def test_it_finds_the_parameters_that_made_the_figures(tmp_path):
    base = load_device("systolic-32x32-ws")
    truth = {"efficiency": 0.6, "dram_bandwidth_gb_s": 3, "layer_overhead_cycles": 2000}
    result = calibrate(base, measured_on(device(base, **truth), tmp_path), NETWORKS)
    assert result.values["efficiency"] == pytest.approx(0.6, rel=0.1)
    assert result.values["dram_bandwidth_gb_s"] == pytest.approx(3, rel=0.1)
    assert result.device.evidence.mean_error_percent < 5
    assert result.device.provenance["efficiency"].startswith("fitted")


@pytest.mark.slow
def test_a_network_is_left_out_of_the_fit_that_predicts_it(tmp_path):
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


def test_a_small_data_set_fits_fewer_parameters_and_claims_no_accuracy(tmp_path):
    base = load_device("dpu-b4096-kv260")
    result = calibrate(base, measured_on(base, tmp_path, SMALL[:2]), NETWORKS)
    assert list(result.values) == ["dram_bandwidth_gb_s"]
    assert result.device.hardware.layer_overhead_cycles == base.hardware.layer_overhead_cycles
    assert (result.device.evidence.kind, result.device.evidence.mean_error_percent) == (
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


def test_a_network_belongs_to_one_family(tmp_path):
    (tmp_path / "m.csv").write_text(
        "network,family,latency_ms\ntiny_kws,Audio,1\ntiny_kws,,1\ntiny_kws,cnn,1\n"
    )
    with pytest.raises(ConfigError, match="line 4: family: tiny_kws is 'audio' on line 2"):
        calibrate(load_device("eyeriss"), tmp_path / "m.csv", NETWORKS)


def test_a_rate_for_a_batched_model_needs_its_batch(tmp_path):
    text = '<ir_version: 8, opset_import: ["": 17]> g (float[4,8,8,8] x) => (float[4,8,8,8] y) {y = Relu(x)}'
    onnx.save(onnx.parser.parse_model(text), tmp_path / "net.onnx")
    chip, path = load_device("systolic-32x32-ws"), tmp_path / "m.csv"
    path.write_text("network,fps\nnet,100\n")
    with pytest.raises(ConfigError, match=r"line 2: fps: .*batch of 4"):
        calibrate(chip, path, tmp_path, fit=False)
    path.write_text("network,fps,batch\nnet,100,4\n")
    assert calibrate(chip, path, tmp_path, fit=False).networks[0].graphs[0].measurements[0].latency_ms == 40


@pytest.mark.slow
def test_a_parameter_that_no_measurement_depends_on_keeps_its_value_and_its_origin(tmp_path):
    key = "array.activation_product_efficiency"
    ranges = {name: {"start": 0.5, "low": 0.1, "high": 1} for name in (key, "efficiency")}
    base = device("systolic-32x32-ws", calibration=ranges)
    result = calibrate(base, measured_on(base, tmp_path), NETWORKS)
    assert result.unfitted == {key: "no measurement depends on it"}
    assert result.device.value_of(key) == base.value_of(key) != base.calibration[key].start
    assert result.device.provenance.get(key) == base.provenance.get(key)


def test_a_small_data_set_fits_the_parameters_that_its_measurements_depend_on(tmp_path):
    base = load_device("hailo-8")
    names = ["mobilenet_v1_100_224", "resnet18_224", "resnet34_224"]
    result = calibrate(base, measured_on(device(base, efficiency=0.3), tmp_path, names), NETWORKS)
    assert result.values["efficiency"] == pytest.approx(0.3, rel=0.15)
    assert "dram_bandwidth_gb_s" in result.unfitted


def test_a_files_own_ranges_come_before_those_that_it_inherits(tmp_path):
    own = {key: {"start": 5, "low": 1, "high": 50} for key in ("host.handover_us", "dram_burst_cycles")}
    assert list(device("edge-tpu", calibration=own).calibration) == [
        *own,
        *load_device("edge-tpu").calibration,
    ]
    fills = device("hailo-8", calibration={"pipeline.fill_share": {"start": 0.5, "low": 0.1, "high": 1}})
    assert device(fills, pipeline=None).calibration == {}


def test_a_precision_that_the_device_lacks_is_refused(tmp_path):
    (tmp_path / "m.csv").write_text("network,latency_ms\ntiny_kws,1\n")
    with pytest.raises(ConfigError, match="line 2: precision: qcs6490 has no fp16"):
        calibrate(load_device("qcs6490"), tmp_path / "m.csv", NETWORKS, precision="fp16")


def test_a_batch_on_a_dataflow_chip_takes_one_latency_and_then_an_interval_for_each_frame(tmp_path):
    (tmp_path / "m.csv").write_text("network,latency_ms,fps,batch\ntiny_kws,1,4000,8\ntiny_vww,1,,1\n")
    result = calibrate(load_device("hailo-8"), tmp_path / "m.csv", NETWORKS, fit=False)
    found = npusweep.simulate(graph_of("tiny_kws"), "hailo-8")
    assert [(one.measurement.latency_ms, one.predicted_ms) for one in result.predictions[:2]] == [
        (1, pytest.approx(found.latency_ms + 7000 / found.fps)),
        (2, pytest.approx(8000 / found.fps)),
    ]


def test_each_row_is_simulated_in_its_own_precision_or_else_the_default(tmp_path):
    chip = load_device("systolic-32x32-ws")
    (tmp_path / "m.csv").write_text(
        "network,Precision,latency_ms\ntiny_kws,FP16,1\ntiny_kws,int8,1\ntiny_vww,,1\n"
    )
    result = calibrate(chip, tmp_path / "m.csv", NETWORKS, fit=False, precision="w8a16")
    assert {one.label: one.predicted_ms for one in result.predictions} == {
        f"{name} {precision}": pytest.approx(
            npusweep.simulate(graph_of(name), chip, precision=precision).latency_ms
        )
        for name, precision in [("tiny_kws", "fp16"), ("tiny_kws", "int8"), ("tiny_vww", "w8a16")]
    }
    assert result.device.evidence.checked_on.precisions == ("int8", "w8a16", "fp16")
    assert result.device.evidence.networks == 2


def test_a_dataflow_chips_rate_is_its_throughput_and_its_batch_is_frames(tmp_path):
    chip = device("hailo-8", pipeline={"controllers": 20})
    (tmp_path / "m.csv").write_text(
        "network,latency_ms,fps,batch\ntiny_kws,1,,\ntiny_kws,,1,\ntiny_vww,,1,1\ntiny_vww,,1,8\n"
    )
    result = calibrate(chip, tmp_path / "m.csv", NETWORKS, fit=False)
    latency_ms, interval_ms, alone_ms, batch_ms = (one.predicted_ms for one in result.predictions)
    whole, cut = (npusweep.simulate(graph_of(name), chip) for name in ("tiny_kws", "tiny_vww"))
    assert (whole.contexts, cut.contexts > 1) == (1, True)
    assert (latency_ms, interval_ms, alone_ms) == pytest.approx(
        (whole.latency_ms, 1000 / whole.fps, 1000 / cut.fps)
    )
    assert interval_ms < latency_ms
    assert alone_ms < batch_ms < 4 * alone_ms


@pytest.mark.slow
def test_a_whole_family_is_left_out_of_the_fit_that_predicts_it(tmp_path):
    base = device("systolic-32x32-ws", calibration={"efficiency": {"start": 1, "low": 0.1, "high": 1}})
    families = dict(zip(SMALL, "aaabcc", strict=True))

    def of_family_a(factor):
        path = measured_on(base, tmp_path, factors=dict.fromkeys(SMALL[:3], factor))
        header, *rows = path.read_text().splitlines()
        path.write_text("\n".join([f"{header},family", *(f"{r},{families[r.split(',')[0]]}" for r in rows)]))
        result = calibrate(base, path, NETWORKS)
        return [one.predicted_ms for one in result.predictions if one.family == "a"], result.device

    (honest_ms, honest), (skewed_ms, skewed) = of_family_a(1), of_family_a(1.5)
    assert len(honest_ms) == 3
    assert skewed_ms == honest_ms
    assert honest.evidence.families == 3
    assert honest.evidence.typical_range[1] < 1.4 < 1.5 < skewed.evidence.typical_range[1]


def test_siblings_share_what_has_an_owner_and_keep_the_rest(tmp_path):
    ranges = {
        "efficiency": Range(start=0.9, low=0.1, high=1),
        "inference_overhead_us": Range(start=10, low=1, high=1000),
    }
    members = []
    for name, overhead_us in (("a", 50), ("b", 400)):
        chip = device("systolic-32x32-ws", name=name)
        path = measured_on(device(chip, efficiency=0.5, inference_overhead_us=overhead_us), tmp_path)
        networks = load_networks(read_measurements(path, name), ModelFiles(NETWORKS), chip)
        members.append(FitMember(chip, networks, ranges, {"efficiency": "family"}))
    first, second = fit_keys(members)
    assert first["efficiency"] == second["efficiency"] == pytest.approx(0.5, rel=0.05)
    assert [one["inference_overhead_us"] for one in (first, second)] == pytest.approx([50, 400], rel=0.1)


@pytest.mark.slow
def test_the_ethos_u_family_has_the_values_of_one_fit_to_all_six():
    """If this test fails after a change to the simulator, run benchmarks/accuracy.py."""
    shipped = [load_device(name) for name in ETHOS_U]
    ranges = ranges_of(shipped[0])
    starts = [one.with_values({key: limits.start for key, limits in ranges.items()}) for one in shipped]
    files, owners = ModelFiles(NETWORKS), dict.fromkeys(ranges, "family")
    networks = (
        load_networks(read_measurements(REFERENCE / "latencies.csv", one.name), files, one) for one in starts
    )
    values, *_ = fit_keys([FitMember(*pair, ranges, owners) for pair in zip(starts, networks, strict=True)])
    assert len(values) == 3
    for one in shipped:
        assert values == pytest.approx({key: one.value_of(key) for key in values}, rel=0.02)


@pytest.mark.slow
@pytest.mark.parametrize("name", ETHOS_U)
def test_an_ethos_u_is_within_its_target_on_the_tiny_networks(name):
    result = calibrate(load_device(name), REFERENCE / "latencies.csv", NETWORKS, fit=False)
    assert result.device.evidence.mean_error_percent <= 10


def test_eyeriss_layers_are_within_their_target_unfitted():
    result = calibrate(load_device("eyeriss"), REFERENCE / "latencies.csv", NETWORKS, fit=False)
    errors = [abs(one.error_percent) for one in result.predictions if one.network == "alexnet_227"]
    assert len(errors) == 5
    assert sum(errors) / 5 <= 15
    shipped = load_device("eyeriss")
    assert result.device.evidence.mean_error_percent == shipped.evidence.mean_error_percent
    assert device_yaml(result.device.model_copy(update={"evidence": shipped.evidence})) == device_yaml(
        shipped
    )


def test_the_command_leaves_its_input_device_alone(tmp_path):
    (tmp_path / "ours.yaml").write_text("extends: eyeriss  # ours\n")
    arguments = ["calibrate", "ours.yaml", "m.csv", "--models", ".", "-o", "./ours.yaml"]
    done = npusweep_in_process(*arguments, cwd=tmp_path)
    assert (done.returncode, "would be lost; choose another name" in done.stderr) == (2, True)
    assert (tmp_path / "ours.yaml").read_text() == "extends: eyeriss  # ours\n"


@pytest.mark.slow
def test_the_command_writes_a_device_whose_error_follows_it_into_results(tmp_path):
    def run(*arguments):
        done = npusweep_in_process(*arguments, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return done.stdout

    shown = run(
        "calibrate", "ethos-u55-128", REFERENCE / "latencies.csv", "--models", NETWORKS, "-o", "ours.yaml"
    )
    result = json.loads(
        run("inspect", NETWORKS / "tiny_vww.onnx", "-d", "ours.yaml", "--zero-weights", 0.828, "--json")
    )
    assert (result["device"], result["evidence"]) == ("ours", "vendor-estimate")
    assert f"Mean error {result['device_error_percent']}%" in shown
    assert result["latency_ms"] == pytest.approx(0.44174, rel=0.1)
    assert result["latency_low_ms"] < result["latency_ms"] < result["latency_high_ms"]
