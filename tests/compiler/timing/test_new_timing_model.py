"""A new timing model needs only one folder, here tests/support/roofline_chip, and one registry line."""

import onnx
import pytest
from graphs import lowered, parsed, row

from npusweep import ConfigError, DataLayout, LayoutOptimizer, LayoutPlan, OperationType, simulate
from npusweep.analysis.calibration.fit import calibrate
from npusweep.devices.catalogue import load_device
from npusweep.devices.device_text import device_yaml
from npusweep.devices.timing_models import TIMING_MODELS, TimingModelEntry
from npusweep.sweep.config.device_entries import load_devices
from npusweep.sweep.config.resolved_sweep import read_sweep

CHIP = """
timing: roofline
clock_mhz: 1000
lanes: 16
launch_cycles: 100
sram_kib: 64
dram_bandwidth_gb_s: 4
layouts: [NCHW]
operators: [Conv, Gemm, Relu]
"""
NETWORK = "g (float[1,8,10,10] x) => (float[?] y) { a = Conv(x, w) b = Relu(a) y = Softmax(b) }"
# The convolution has 100 pixels × 8 × 32 MACs, on 16 lanes.
CONVOLUTION_CYCLES = 1600


@pytest.fixture(autouse=True)
def registry_line(monkeypatch):
    entry = TimingModelEntry("roofline_chip", "RooflineHardware", "RooflineTiming")
    monkeypatch.setitem(TIMING_MODELS, "roofline", entry)


@pytest.fixture
def written(tmp_path):
    def write(text, name="chip.yaml"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def test_it_times_layers_and_gets_fusion_fallback_and_advice_from_the_shared_passes(written):
    found = simulate(lowered(NETWORK, w=(32, 8, 1, 1)), written(CHIP), advise=True)
    assert (row(found, "a").cycles, row(found, "a").fused) == (CONVOLUTION_CYCLES + 100, ("b",))
    assert (row(found, "y").unit, found.weight_bytes) == ("host", 256)
    [doubled] = [one for one in found.advice if one.entry == {"lanes": 32}]
    assert doubled.saving_ms == pytest.approx((CONVOLUTION_CYCLES - (800 + 3200 + 256) / 4) / 1e6)


def test_its_file_can_be_printed_extended_and_swept(written):
    chip = load_device(written(CHIP))
    assert load_device(written(device_yaml(chip), "copy.yaml")) == chip
    assert load_device(written("extends: chip.yaml\nlanes: 4", "narrow.yaml")).hardware.lanes == 4
    sweep = written(
        "models: builtin:keyword_spotter\ndevices: [{device: chip.yaml, lanes: [2, 8]}]", "s.yaml"
    )
    assert [one.hardware.peak_macs_per_cycle for one in load_devices(read_sweep(sweep).devices)] == [2, 8]


def test_its_keys_and_those_of_other_models_do_not_mix(written):
    with pytest.raises(ConfigError, match="cores: has no effect, because the timing model `roofline`"):
        load_device(written(CHIP + "cores: 2"))
    with pytest.raises(ConfigError, match="lanes: has no effect, because the timing model `tiled`"):
        load_device(written("extends: rk3588\ntiming: tiled\nlanes: 2"))


def test_its_own_key_can_be_fitted(written, tmp_path):
    text = "g (float[1,8,10,10] x) => (float[?] y) { y = Conv(x, w) }"
    onnx.save(parsed(text, w=(32, 8, 1, 1)), tmp_path / "conv.onnx")
    chip = load_device(written(CHIP + "calibration: {launch_cycles: {start: 100, low: 1, high: 10000}}"))
    measured = written(f"network,latency_ms\nconv,{(CONVOLUTION_CYCLES + 900) / 1e6}\n", "measured.csv")
    assert calibrate(chip, measured, tmp_path).values["launch_cycles"] == pytest.approx(900, rel=0.05)


def test_a_plan_written_by_hand_asks_it(written):
    plan = LayoutPlan.optimize(
        [("x", DataLayout.NCHW), ("y", DataLayout.Auto)],
        [(OperationType.FullyConnected, ["x", "y"], str(written(CHIP)))],
        LayoutOptimizer(shapes={"x": (1, 8, 10, 10), "y": (1, 32, 10, 10)}),
    )
    assert plan.latency_ms == pytest.approx((CONVOLUTION_CYCLES + 100) / 1e6)
