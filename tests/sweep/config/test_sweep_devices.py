import pytest

from npusweep.devices.catalogue import load_device
from npusweep.errors import ConfigError
from npusweep.sweep.config.device_entries import load_devices
from npusweep.sweep.config.resolved_sweep import Sweep, read_sweep
from npusweep.sweep.jobs.nightly_parameters import nightly_sweep


@pytest.fixture
def read(tmp_path):
    def read(entry):
        (tmp_path / "sweep.yaml").write_text(f"models: m.onnx\ndevices:\n- {entry}")
        return read_sweep(tmp_path / "sweep.yaml")

    return read


@pytest.mark.parametrize("key", ["device", "name", "Extends", "path"])
def test_a_list_makes_a_device_per_value_and_a_curve(read, key):
    sweep = read(f"{{{key}: ethos-u55-128, SRAM-KiB: [512, 256]}}")
    assert Sweep.model_validate_json(sweep.model_dump_json()) == sweep
    devices = load_devices(sweep.devices)
    names = ["ethos-u55-128[sram_kib=512]", "ethos-u55-128[sram_kib=256]"]
    assert [(device.name, device.hardware.sram_kib) for device in devices] == [
        (names[0], 512),
        (names[1], 256),
    ]
    assert (devices[1].evidence.kind, devices[1].evidence.board["sram_kib"]) == ("vendor-estimate", 2048)
    (curve,) = sweep.curves
    assert (curve.device, curve.key) == ("ethos-u55-128", "sram_kib")
    assert curve.points == ((256, names[1]), (512, names[0]))


def test_lists_multiply_and_only_numbers_make_curves(read):
    sweep = read("{device: eyeriss, array: {rows: [8, 16]}, host.clock_mhz: 99, io_on_chip: [true, false]}")
    devices = load_devices(sweep.devices)
    assert [
        (d.hardware.array.rows, d.hardware.array.columns, d.hardware.host.clock_mhz, d.hardware.io_on_chip)
        for d in devices
    ] == [(rows, 14, 99, on_chip) for rows in (8, 16) for on_chip in (True, False)]
    assert [(curve.device, curve.key) for curve in sweep.curves] == [
        (f"eyeriss[host.clock_mhz=99,io_on_chip={value}]", "array.rows") for value in ("true", "false")
    ]


def test_a_key_that_holds_a_list_is_swept_by_a_list_of_lists(read):
    entry = "{device: ethos-u55-128, name: ours, operators: [Conv, Relu], array.pixels: [[1, 2], [2, 2]]}"
    assert [
        (d.name, d.toolchain.operators, d.hardware.array.pixels) for d in load_devices(read(entry).devices)
    ] == [(f"ours[array.pixels=[{height},2]]", ("Conv", "Relu"), (height, 2)) for height in (1, 2)]


def test_the_nightly_flow_keeps_curves_until_the_devices_are_replaced(read, tmp_path):
    curves = read("{device: eyeriss, cores: [1, 2]}").curves
    assert nightly_sweep(tmp_path / "sweep.yaml", ["builtin:mobilenet_v2"], ()).curves == curves != ()
    replaced = nightly_sweep(tmp_path / "sweep.yaml", (), ["eyeriss"])
    assert (load_devices(replaced.devices), replaced.curves) == ((load_device("eyeriss"),), ())


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("sram_kb: [1, 2]", r"line 4: devices\[0\].sram_kb: unknown key. Did you mean 'sram_kib'"),
        ("sram_kib: [1, -2]", r"line 4: devices\[0\].sram_kib: .*not -2"),
        ("array.rows: [1, big]", r"line 4: devices\[0\].array.rows: should be a whole number"),
        ("sram_kib: []", "line 4: .*needs at least one value"),
        ("sram_kib: [1, 1.0]", r"two devices have the name 'eyeriss\[sram_kib=1\]'"),
        ("array.rows: 2\n  array: {rows: 3}", "line 5: .*duplicate of the key 'array.rows'"),
        ("path: other.yaml", "has both `device` and `path`"),
        ("name: a\n  Name: b", "has both `name` and `Name`"),
        (f"cores: {list(range(1, 10))}\n  sram_kib: {list(range(1, 9))}", "72 devices; the limit is 64"),
    ],
)
def test_mistakes_name_their_place(read, lines, message):
    with pytest.raises(ConfigError, match=message):
        read(f"device: eyeriss\n  {lines}")


def test_a_misspelt_device_key_is_not_taken_for_an_unknown_device(read):
    with pytest.raises(ConfigError, match="needs the key `device`"):
        read("{devce: rk3588, name: mine}")
