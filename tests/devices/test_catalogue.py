import pytest

from npusweep.devices.catalogue import catalogue_names, load_device
from npusweep.devices.device_text import device_yaml
from npusweep.errors import ConfigError


def written(tmp_path, text, name="board.yaml"):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path / name


@pytest.mark.parametrize("name", catalogue_names())
def test_a_printed_device_reads_back_the_same(name, tmp_path):
    assert load_device(written(tmp_path, device_yaml(name))) == load_device(name)
    assert load_device(name).name == name


@pytest.mark.parametrize(
    ("name", "macs"),
    [("ethos-u55-128", 128), ("ethos-u65-512", 512), ("dpu-b4096-kv260", 2048), ("eyeriss", 168)],
)
def test_peak_rates_are_the_published_ones(name, macs):
    assert load_device(name).hardware.peak_macs_per_cycle == macs


def test_a_file_overrides_a_few_keys_however_they_are_written(tmp_path):
    board = load_device(written(tmp_path, "Extends: Systolic-32x32-WS\nSRAM_KiB: 64\narray: {Rows: 8}\n"))
    assert (board.name, board.hardware.sram_kib, board.hardware.array.rows, board.hardware.array.columns) == (
        "board",
        64,
        8,
        32,
    )
    assert board.provenance["array.rows"].startswith("assumed")


def test_changed_hardware_loses_the_recorded_accuracy(tmp_path):
    written(
        tmp_path, "extends: eyeriss\naccuracy: {evidence: measured, mean_error_percent: 4}\n", "base.yaml"
    )
    renamed = load_device(written(tmp_path, "extends: base.yaml\ndescription: ours\n"))
    faster = load_device(written(tmp_path, "extends: base.yaml\ncores: 2\n"))
    assert (renamed.evidence.kind, renamed.evidence.mean_error_percent) == ("measured", 4)
    assert (faster.evidence.kind, faster.evidence.mean_error_percent) == ("unvalidated", None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "extends: eyeriss\nsram_kb: 3\n",
            r"board.yaml, line 2: sram_kb: unknown key. Did you mean 'sram_kib'",
        ),
        ("extends: eyeriss\nclock_mhz: -5\n", r"line 2: clock_mhz: should be greater"),
        ("extends: eyeris\n", r"line 1: extends: .*Did you mean 'eyeriss'"),
        (
            "extends: eyeriss\nlimits: {Resize: {resizes: [{coordinates: [Asymetric]}]}}\n",
            r"line 2: .*coordinates\[0\]: .*Did you mean 'asymmetric'",
        ),
        ("extends: board.yaml\n", "leads back to this file"),
        ("extends: gone.yaml\n", "line 1: extends: there is no file"),
        ("extends: eyeriss\noperators: [Conv, Rleu]\n", r"operators\[1\]: .*Did you mean 'Relu'"),
        (
            "extends: ethos-u55-128\narray: {rows: 4}\n",
            "array.rows: a channel-parallel array has input_channels",
        ),
        ("extends: eyeriss\ncores: 2\nCores: 3\n", "duplicate"),
        ("extends: eyeriss\nsram_kb: null\n", "line 2: sram_kb: unknown key"),
        ("extends: eyeriss\ntiming: tiles\n", "line 2: timing: should be one of .*Did you mean 'tiled'"),
        ("extends: rk3588\ntoolchain: ours\nmax_rank: 0\n", "line 3: max_rank: should be greater"),
        (
            "extends: rk3588\ncalibration: {cores: {start: 2, low: 1, high: 3}}",
            "cores: calibration can't fit",
        ),
        ("extends: edge-tpu\ncalibration: {efficiency: {high: 2}}", "efficiency: the range reaches 2"),
        ("clock_mhz: 100\n", "array: is required"),
    ],
)
def test_a_wrong_file_names_the_place_and_the_cause(tmp_path, text, message):
    with pytest.raises(ConfigError, match=message):
        load_device(written(tmp_path, text))


@pytest.mark.parametrize("name", catalogue_names())
def test_every_catalogue_value_says_where_it_comes_from(name):
    chip = load_device(name)
    assert chip.provenance["device"].startswith("assumed")
    assert {key.split(".")[0] for key in chip.provenance} <= {"device", *chip.file_keys()}
    fitted = {key for key, origin in chip.provenance.items() if origin.startswith("fitted")}
    rates = {"work_rates"} if chip.hardware.work_rates else set()
    capacity = {"sram_kib", "pipeline.controllers"} if chip.hardware.timing == "streaming" else set()
    assert fitted == {*(chip.calibration or ()), *rates, *capacity}


def test_null_removes_an_inherited_key(tmp_path):
    board = load_device(
        written(tmp_path, "extends: ethos-u55-128\nprecision_rates: {int16: null}\ndram_mib: null\n")
    )
    assert (board.hardware.precision_rates, board.hardware.dram_mib, board.evidence.kind) == (
        {},
        None,
        "unvalidated",
    )


def test_null_may_stand_for_a_key_that_the_base_does_not_set(tmp_path):
    text = "extends: ethos-u85-512\nlimits: {Conv: {constant_weights: null, max_padding: 0}, Hardmax: null}\n"
    limits = load_device(written(tmp_path, text)).toolchain.limits
    assert (limits["Conv"].constant_weights, limits["Conv"].max_padding) == (False, 0)
    assert "Hardmax" not in limits


def test_a_change_to_an_operators_limits_reaches_its_narrower_entry(tmp_path):
    def limits(text):
        return load_device(written(tmp_path, f"extends: ethos-u55-128\nlimits: {text}\n")).toolchain.limits

    assert limits("{conv: {max_kernel: [1, 1]}}")["depthwise"].max_kernel == (1, 1)
    assert limits("{matmul: {constant_weights: true}}")["activation_product"].constant_weights
    assert "depthwise" not in limits("{Conv: null}")
    assert limits("{Conv: {max_kernel: [1, 1]}, depthwise: {max_taps: 9}}")["depthwise"].max_kernel is None


def test_a_later_calibration_starts_from_an_overridden_value(tmp_path):
    board = load_device(written(tmp_path, "extends: dpu-b4096-kv260\ndram_bandwidth_gb_s: 25\n"))
    assert (
        board.calibration["dram_bandwidth_gb_s"].start == board.calibration["dram_bandwidth_gb_s"].high == 25
    )


def test_the_ethos_devices_share_all_that_is_fitted():
    chips = [load_device(name) for name in catalogue_names() if name.startswith("ethos-u")]
    fitted = {tuple((key, chip.value_of(key)) for key in chip.calibration) for chip in chips}
    assert (len(chips), len(fitted)) == (6, 1)
