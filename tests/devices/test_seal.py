"""A device loses its evidence if its chip is edited by any means, and keeps it through other edits."""

from math import log
from pathlib import Path

import pytest
import yaml
from checks import check, evidence_of

from npusweep.compiler.timing.tiled.keys import TiledHardware
from npusweep.devices.boards import board_changes
from npusweep.devices.catalogue import load_device
from npusweep.devices.device import Device
from npusweep.devices.device_text import device_yaml
from npusweep.devices.evidence_lookup import EVIDENCE_FOLDER
from npusweep.devices.seal import seal_of
from npusweep.errors import ConfigError
from npusweep.sweep.config.device_entries import load_devices
from npusweep.sweep.config.resolved_sweep import read_sweep

ROOT = Path(__file__).resolve().parents[2]
RELEASED = ROOT / "tests/released/v1/devices"
HARDWARE = """
name: board
clock_mhz: 500
precision_rates: {fp16: 0.5}
array: {dataflow: weight-stationary, rows: 16, columns: 16}
elements_per_cycle: {elementwise: 32}
sram_kib: 1024
dram_bandwidth_gb_s: 4
layouts: [NHWC, NCHW]
operators: [convolution, Relu]
limits: {Conv: {max_kernel: [7, 7]}}
"""
EDITS = [
    {"cores": 2},
    {"work_rates": {"softmax": 0.5}},
    {"array": {"dataflow": "weight-stationary", "rows": 8, "columns": 16}},
    {"host": {"macs_per_cycle": 1}},
    {"operators": ["convolution"]},
    {"layouts": ["NCHW", "NHWC"]},
    {"limits": {"Conv": {"max_kernel": [3, 3]}}},
    {"precision_rates": {"fp16": 1}},
    {"precision": "int16"},
]
OTHER_BOARDS = [
    {"clock_mhz": 400},
    {"sram_kib": 512},
    {"dram_bandwidth_gb_s": 2},
    {"weight_bandwidth_gb_s": 1},
    {"host": {"clock_mhz": 600}},
    {"flash_mib": 8},
]
HARMLESS = [
    {},
    {"name": "ours", "description": "Ours", "toolchain": "2.0"},
    {"energy": {"mac_pj": 1}, "provenance": {"clock_mhz": "published: a data sheet"}},
    {"array": {"DataFlow": "Weight-Stationary", "rows": 16.0, "columns": 16}},
    {"clock_mhz": "5e2", "layouts": ["nhwc", "nchw"], "precision": "INT8"},
    {"operators": ["relu", "Convolution"]},
    {"cores": 1, "host": {"clock_mhz": 1200}},
    {"precision": "fp16"},
]


def written(folder, content, name="edited.yaml"):
    (folder / name).write_text(yaml.safe_dump(content), encoding="utf-8")
    return folder / name


@pytest.fixture
def board(tmp_path):
    """Return the path of a device file with evidence, as `calibrate` writes it."""
    device = Device.model_validate(yaml.safe_load(HARDWARE))
    checks = [check(name, -log(1.1)) for name in "abc"]
    path = tmp_path / "board.yaml"
    path.write_text(device_yaml(device.model_copy(update={"evidence": evidence_of(checks, device)})))
    return path


def as_copy(board, changes):
    return load_device(written(board.parent, yaml.safe_load(device_yaml(board)) | changes))


def by_extending(board, changes):
    return load_device(written(board.parent, {"extends": board.name} | changes))


def with_copied_accuracy(board, changes):
    return by_extending(board, changes | {"accuracy": yaml.safe_load(device_yaml(board))["accuracy"]})


def with_copied_errors(board, changes):
    return by_extending(board, changes | {"accuracy": {"evidence": "Measured", "mean_error_percent": 10}})


def in_a_sweep(board, changes):
    sweep = {"models": ["builtin:mobilenet_v2"], "devices": [{"device": board.name} | changes]}
    return load_devices(read_sweep(written(board.parent, sweep)).devices)[0]


def in_python(board, changes):
    other = Device.model_validate(yaml.safe_load(HARDWARE) | changes)
    return load_device(
        load_device(board).model_copy(update={"hardware": other.hardware, "toolchain": other.toolchain})
    )


each_way = pytest.mark.parametrize(
    "edited", [as_copy, by_extending, with_copied_accuracy, with_copied_errors, in_a_sweep, in_python]
)


@each_way
@pytest.mark.parametrize("changes", EDITS, ids=lambda changes: next(iter(changes)))
def test_edited_hardware_loses_its_evidence(board, edited, changes):
    record = edited(board, changes).evidence
    assert record.model_dump(exclude_defaults=True).keys() == {"lost_because"}


@each_way
@pytest.mark.parametrize("changes", HARMLESS, ids=" ".join)
def test_unchanged_hardware_keeps_its_evidence(board, edited, changes):
    assert load_device(board).evidence.kind == "measured"
    found, before = edited(board, changes).evidence, load_device(board).evidence
    assert found.model_dump(exclude={"seal"}) == before.model_dump(exclude={"seal"})


@each_way
@pytest.mark.parametrize("changes", OTHER_BOARDS, ids=" ".join)
def test_another_board_keeps_the_record_of_the_checked_board(board, edited, changes):
    other = edited(board, changes)
    assert other.evidence == load_device(board).evidence
    assert len(board_changes(other, other.evidence.board)) == 1
    assert load_device(written(board.parent, yaml.safe_load(device_yaml(other)))).evidence == other.evidence


@pytest.mark.parametrize("edited", [as_copy, by_extending])
def test_a_typed_board_need_only_give_the_keys_that_differ(board, edited):
    chip = edited(
        board, {"accuracy": {"evidence": "measured", "mean_error_percent": 5, "board": {"clock_mhz": 250}}}
    )
    assert chip.evidence.kind == "measured"
    assert board_changes(chip, chip.evidence.board) == [("clock_mhz", 500, 250, 2)]


def test_the_reason_names_the_keys_and_outlives_a_copy(board):
    edited = by_extending(board, {"clock_mhz": 400, "layouts": ["nhwc", "nchw"], "array": {"Rows": 8}})
    assert edited.evidence.lost_because.endswith("differs from that of board in clock_mhz, array.rows")
    assert set(edited.provenance) == {"clock_mhz", "array.rows"}
    assert as_copy(board.with_name("edited.yaml"), {}).evidence == edited.evidence


def test_only_the_swept_value_that_the_chip_has_keeps_the_evidence(board):
    sweep = {"models": ["builtin:mobilenet_v2"], "devices": [{"device": board.name, "cores": [2, 1]}]}
    devices = load_devices(read_sweep(written(board.parent, sweep)).devices)
    assert [one.evidence.kind for one in devices] == ["unvalidated", "measured"]


def test_a_users_own_evidence_applies_only_to_the_edited_hardware(board):
    ours = by_extending(board, {"clock_mhz": 400, "accuracy": {"mean_error_percent": 7}})
    record = ours.evidence
    assert (record.kind, record.mean_error_percent) == ("measured", 7)
    assert (record.networks, record.low_factor, record.checked_on.macs) == (None, None, None)
    assert record.board["clock_mhz"] == 400
    assert load_device(ours.with_values({"cores": 3})).evidence.kind == "unvalidated"


@pytest.mark.parametrize("path", sorted(RELEASED.glob("[de]*.yaml")), ids=lambda path: path.stem)
def test_a_record_without_a_seal_is_taken_at_its_word(path):
    content = yaml.safe_load(path.read_text(encoding="utf-8"))
    device = load_device(path)
    assert (device.evidence.kind, device.evidence.seal) == (content["accuracy"]["evidence"], seal_of(device))


def test_a_key_that_a_later_release_adds_breaks_no_seal(board):
    class LaterHardware(TiledHardware):
        lanes: int = 4

    device = load_device(board)

    def with_keys(**keys):
        return device.model_copy(update={"hardware": LaterHardware(**dict(device.hardware), **keys)})

    assert load_device(with_keys()).evidence.kind == "measured"
    assert load_device(with_keys(lanes=2)).evidence.kind == "unvalidated"


def test_a_key_without_effect_costs_no_evidence(board):
    idle = by_extending(board, {"elements_per_cycle": {"divide": 3}, "weight_spread": "mixture"})
    assert len(idle.idle_keys) == 2
    assert idle.evidence == load_device(board).evidence


@pytest.mark.parametrize("name", ["hailo-8", "hailo-10h", "ethos-u55-128"])
def test_another_timing_model_costs_the_evidence(name, tmp_path):
    (tmp_path / "chip.yaml").write_text(f"extends: {name}\ntiming: tiled")
    evidence = load_device(tmp_path / "chip.yaml").evidence
    assert (evidence.kind, evidence.lost_because) == (
        "unvalidated",
        f"its hardware differs from that of {name} in timing",
    )


@pytest.mark.parametrize(
    ("name", "key", "value"), [("eyeriss", "pipeline", {}), ("ethos-u65-512", "cascades", False)]
)
def test_only_the_edited_key_is_said_to_differ(name, key, value, tmp_path):
    (tmp_path / "chip.yaml").write_text(yaml.safe_dump({"extends": name, key: value}))
    device = load_device(tmp_path / "chip.yaml")
    assert [one for one, origin in device.provenance.items() if "differs from" in origin] == [key]
    assert device.evidence.lost_because.endswith(f" in {key}")


def test_the_seal_of_a_file_never_changes():
    assert seal_of(load_device(RELEASED / "eyeriss.yaml")) == "hw-ca0dfe1a1f32"


@pytest.mark.parametrize("path", sorted(EVIDENCE_FOLDER.glob("*.yaml")), ids=lambda path: path.stem)
def test_each_record_of_the_catalogue_is_found_by_its_device(path):
    """If this test fails after a change to a device, run benchmarks/accuracy.py."""
    name, _, seal = path.stem.partition(".")
    assert load_device(name).evidence.seal == seal


@pytest.mark.parametrize("edited", [as_copy, by_extending])
@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"low_factor": 0.9}, r"accuracy\.high_factor: a range needs both"),
        ({"low_factor": 1.1, "high_factor": 1.2}, r"line \d+: accuracy\.low_factor: should be less"),
        ({"checked_on": {"macs": [9, 1]}}, r"checked_on\.macs: should give the least first"),
        ({"checked_on": {"features": ["atention"]}}, "Did you mean 'attention'"),
        ({"classes": [{"features": [], "low_factor": 2, "high_factor": 2}]}, r"classes\[0\]\.low_factor"),
        ({"work": 3, "checked_on": {"features": ["attention"]}}, r"accuracy\.work: "),
        ({"work": {"sofmax": {}}}, "Did you mean 'softmax'"),
    ],
)
def test_a_wrong_record_names_the_place_and_the_cause(board, edited, record, message):
    with pytest.raises(ConfigError, match=message):
        edited(board, {"accuracy": record})


@pytest.mark.parametrize("record", [{"networks": 3}, {"seal": None}, {"classes": None}], ids=" ".join)
def test_a_stray_key_of_the_record_does_not_keep_it_for_edited_hardware(board, record):
    assert by_extending(board, {"cores": 2, "accuracy": record}).evidence.kind == "unvalidated"


def test_the_catalogues_evidence_is_found_by_the_hardware_whatever_the_file_is_called(tmp_path):
    content = yaml.safe_load(device_yaml("rk3588")) | {"name": "ours"}
    del content["accuracy"]
    assert load_device(written(tmp_path, content)).evidence == load_device("rk3588").evidence
    slower = written(tmp_path, content | {"max_rank": 2}, "slower.yaml")
    assert load_device(slower).evidence.kind == "unvalidated"
    restored = written(tmp_path, {"extends": "slower.yaml", "max_rank": content.get("max_rank")})
    assert load_device(restored).evidence == load_device("rk3588").evidence


def test_the_record_of_the_same_chip_merges_key_by_key(board):
    before = load_device(board).evidence
    wider = by_extending(board, {"accuracy": {"low_factor": 0.5, "high_factor": 2}}).evidence
    assert (wider.high_factor, wider.checked_on) == (2, before.checked_on)
    hosted = by_extending(board, {"accuracy": {"checked_on": {"max_host_share": 0.5}}}).evidence
    assert (hosted.high_factor, hosted.checked_on.macs) == (before.high_factor, before.checked_on.macs)
    assert (hosted.work["handover"].max_share, hosted.work["softmax"]) == (0.5, before.work["softmax"])
