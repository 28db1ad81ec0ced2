"""Test a sweep's name and overrides, and gate keys that are written without a value."""

import pytest

from npusweep.cli.arguments.settings import settings_of
from npusweep.cli.run import chosen_sweep
from npusweep.errors import ConfigError
from npusweep.sweep.config.identity import NO_SWEEP_FILE
from npusweep.sweep.config.resolved_sweep import read_sweep
from npusweep.sweep.jobs.nightly_parameters import nightly_sweep


@pytest.fixture
def file_with(tmp_path):
    def write(text):
        (tmp_path / "cameras.yaml").write_text(
            f"devices: [rk3588, eyeriss]\nmodels:\n  - path: m.onnx\n{text}\n"
        )
        return tmp_path / "cameras.yaml"

    return write


def chosen(*sources, devices=(), inputs=(), level=None, precision=None):
    return chosen_sweep(list(map(str, sources)), devices, inputs, settings_of(level, None, precision), None)


def test_the_name_is_the_files_stem_unless_it_is_given(file_with):
    assert read_sweep(file_with("")).name == "cameras"
    assert read_sweep(file_with("Name: 2027")).name == "2027"
    assert {chosen().name, chosen("m.onnx").name, nightly_sweep(None, (), ()).name} == {NO_SWEEP_FILE}


def test_a_name_that_is_left_empty_is_an_error(file_with):
    with pytest.raises(ConfigError, match="line 4: name: is left empty"):
        read_sweep(file_with("name:"))


def test_only_options_that_change_results_are_overrides(file_with, tmp_path):
    file = file_with("")
    assert chosen(file, devices=["rk3588", "hailo-8"]).overrides == ()
    what_if = chosen(file, inputs=["x=1,3"], level="basic", precision="int8")
    assert what_if.overrides == ('inputs: {"x": [1, 3]}', "level: basic", "precision: int8")
    assert nightly_sweep(file, ["new/m.onnx"], ()).overrides == ('models: ["new/m.onnx"]',)
    (tmp_path / "faster.yaml").write_text("extends: hailo-8\nname: hailo-8\nclock_mhz: 9000")
    for source in (file, "m.onnx"):
        assert chosen(source, devices=[str(tmp_path / "faster.yaml")]).overrides == (
            'edited devices: ["hailo-8"]',
        )


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("compare:\n  max_slowdown_percent:", "line 5: compare.max_slowdown_percent"),
        ("Compare: {Max-Slowdown-Percent: }", "line 4: Compare.Max-Slowdown-Percent"),
        ("compare:\n  baseline:  # the release", "line 5: compare.baseline"),
        ("budget:\n  fits:", "line 5: budget.fits"),
        ("budget:\n  latency_ms:", "line 5: budget.latency_ms"),
        ("budget: {energy_mj}", "line 4: budget.energy_mj"),
        ("budget: {latency_ms: {}}", "line 4: budget.latency_ms"),
        ("budget:\n  latency_ms:\n    eyeriss: 5\n    rk3588:", "line 7: budget.latency_ms.rk3588"),
        ("    budget:\n      weights_kib:", "line 5: models[0].budget.weights_kib"),
    ],
)
def test_a_gate_that_is_left_empty_is_an_error(file_with, text, place):
    with pytest.raises(ConfigError) as refusal:
        read_sweep(file_with(text))
    assert f"cameras.yaml, {place}: is left empty. Give it a value, or write `null`" in str(refusal.value)


def test_an_empty_gate_of_a_model_that_is_not_in_a_list_is_an_error(tmp_path):
    (tmp_path / "one.yaml").write_text("models:\n  path: m.onnx\n  budget:\n    latency_ms:\n")
    with pytest.raises(ConfigError, match=r"line 4: models\.budget\.latency_ms: is left empty"):
        read_sweep(tmp_path / "one.yaml")


@pytest.mark.parametrize("null", ["null", "~", "NULL"])
def test_a_null_that_is_written_out_switches_the_gate_off(file_with, null):
    sweep = read_sweep(
        file_with(f"compare: {{max_slowdown_percent: {null}}}\nbudget:\n  latency_ms: {null}\n  fits: {null}")
    )
    assert sweep.models[0].budget.fits is False
    assert (sweep.compare.max_slowdown_percent, sweep.models[0].budget.latency_ms) == (None, None)
