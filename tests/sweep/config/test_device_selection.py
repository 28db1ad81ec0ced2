"""A class or a glob stands for several devices wherever a sweep names devices."""

import pytest

from npusweep import ConfigError
from npusweep.devices.catalogue import load_device
from npusweep.sweep.config.device_entries import load_devices
from npusweep.sweep.config.resolved_sweep import read_sweep
from npusweep.sweep.jobs.nightly_parameters import nightly_sweep

RESEARCH = ["eyeriss", "systolic-32x32-is", "systolic-32x32-os", "systolic-32x32-ws"]
SMALL, LARGE = "eyeriss[sram_kib=64]", "eyeriss[sram_kib=256]"
MIXED = "[rk3588, rk3568, qcs6490, hailo-8, {device: eyeriss, sram_kib: [64, 256]}, boards/a.yaml]"


@pytest.fixture
def read(tmp_path):
    (tmp_path / "boards").mkdir()
    (tmp_path / "boards/a.yaml").write_text("extends: rk3588\nclass: gpu")
    (tmp_path / "boards/b.yml").write_text("extends: rk3588")
    (tmp_path / "boards/notes.txt").write_text("")

    def read(devices, model="", rest=""):
        (tmp_path / "sweep.yaml").write_text(f"models: {{path: m.onnx, {model}}}\ndevices: {devices}\n{rest}")
        return read_sweep(tmp_path / "sweep.yaml")

    return read


def names_in(sweep):
    return [device.name for device in load_devices(sweep.devices)]


@pytest.mark.parametrize(
    ("devices", "names"),
    [
        ("Research", RESEARCH),
        ("ETHOS_U55-*", ["ethos-u55-128", "ethos-u55-256"]),
        ("['rk35?8']", ["rk3568", "rk3588"]),
        ("[eyeriss, 'systolic*', research, systolic-32x32-os]", RESEARCH),
        ("[{device: 'rk35?8', sram_kib: 512}]", ["rk3568[sram_kib=512]", "rk3588[sram_kib=512]"]),
        ("[boards/b.yml, boards/*]", ["b", "a"]),
    ],
)
def test_each_selected_device_runs_once(read, devices, names):
    sweep = read(devices)
    assert (names_in(sweep), len(sweep.devices)) == (names, len(names))


def test_each_selected_device_has_one_curve(read):
    sweep = read("[{device: 'rk35?8', sram_kib: [256, 512]}, {device: rk3588, sram_kib: [256, 512]}]")
    assert ([curve.device for curve in sweep.curves], len(sweep.devices)) == (["rk3568", "rk3588"], 4)


@pytest.mark.parametrize(
    ("devices", "model", "error"),
    [
        ("[eyeriss, 'hialo-*']", "", r"line 2: devices\[1\]: no catalogue device matches .*mean 'hailo-\*'"),
        ("[microcontrollers]", "", r"line 2: devices\[0\]: .*Did you mean 'microcontroller'"),
        ("[chips/*.yaml]", "", "line 2: .*no YAML file matches"),
        ("[{device: soc, name: x}]", "", r"devices\[0\].name: 'soc' can stand for several devices"),
        ("[{device: 'hailo*', timing: streaming, in_place: true}]", "", "\nThe device is hailo-10h, from"),
        ("[eyeriss, research, eyeriss]", "", r"devices\[2\]: two devices have the name 'eyeriss'"),
        ("[{device: rk3588, name: eyeriss}, research]", "", "two devices have the name 'eyeriss'"),
        (MIXED, "devices: cpu", "line 1: .*none of the sweep's `devices` has the class cpu"),
        (MIXED, "devices: cards", "Did you mean 'card'"),
        (MIXED, "devices: 'rk36*'", r"matches 'rk36\*'. Did you mean 'rk35\*'"),
        (MIXED, "devices: 'rk35[68]8'", "is not among the sweep's"),
        (MIXED, "budget: {latency_ms: {soc: 1, '*8': 2}}", "'soc' gives 'rk3588' another limit"),
    ],
)
def test_a_mistake_is_named_at_its_line(read, devices, model, error):
    with pytest.raises(ConfigError, match=error):
        read(devices, model)


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("SoC", ("rk3588", "rk3568", "qcs6490")),
        ("[gpu, 'RK*']", ("rk3588", "rk3568", "a")),
        ("research", (SMALL, LARGE)),
        (f"['{SMALL}']", (SMALL,)),
        ("['*[sram_kib=2*]']", (LARGE,)),
        ("['*riss']", (SMALL, LARGE)),
        ("[boards/*]", ("a",)),
    ],
)
def test_a_model_selects_among_the_sweeps_devices(read, typed, names):
    assert read(MIXED, f"devices: {typed}").models[0].devices == names


def test_the_most_specific_limit_applies(read):
    sweep = read(MIXED, rest="budget: {latency_ms: {rk3588: 1, 'rk*': 2, soc: 3, eyeriss: 4, '*': 5}}")
    assert [sweep.models[0].budget.on(name).latency_ms for name in names_in(sweep)] == [1, 2, 3, 5, 4, 4, 5]


def test_a_users_own_name_wins_over_a_class(read, tmp_path, monkeypatch):
    sweep = read("[{device: eyeriss, name: soc, sram_kib: [64]}, rk3588]", "devices: soc")
    assert sweep.models[0].devices == ("soc[sram_kib=64]",)
    (tmp_path / "card").write_text("extends: eyeriss")
    assert names_in(read("card")) == ["card"]
    monkeypatch.chdir(tmp_path)
    assert names_in(nightly_sweep(None, [], ["card"])) == ["card"]


def test_the_flow_and_the_command_line_take_them_too():
    assert nightly_sweep(None, [], ["eyeriss", "RESEARCH", "systolic*"]).devices == tuple(RESEARCH)


def test_where_one_device_is_needed_the_error_lists_them(tmp_path):
    with pytest.raises(ConfigError, match=f"'research' is a class, .* Choose from: {', '.join(RESEARCH)}"):
        load_device("research")
    (tmp_path / "mine.yaml").write_text("extends: rk35?8")
    with pytest.raises(ConfigError, match=r"line 1: extends: 'rk35\?8' is a glob, .*: rk3568, rk3588\."):
        load_device(tmp_path / "mine.yaml")
