"""Test a model entry's own `devices`, `optimization` and per-device budget."""

from dataclasses import replace

import pytest
from sample_run import GOOD, judged_alone, sample_run, with_budget, with_first_pair

from npusweep.analysis.budget import Budget, BudgetLimits
from npusweep.cli.arguments.settings import settings_of
from npusweep.errors import ConfigError
from npusweep.sweep.comparison.causes import Causes
from npusweep.sweep.config.resolved_sweep import Sweep, default_sweep, read_sweep
from npusweep.sweep.jobs.nightly_parameters import nightly_sweep

DEVICES = "devices: [rk3588, stm32n6, {device: ethos-u55-128, sram_kib: [256, 512]}, boards/ours.yaml]\n"
SMALL, LARGE = "ethos-u55-128[sram_kib=256]", "ethos-u55-128[sram_kib=512]"
RELU = "{name: replace_activation, parameter_map: {from: Gelu, to: Relu}}"
CUT = "{name: cut_outputs, parameter_map: {tensors: [a]}}"


@pytest.fixture
def read(tmp_path):
    (tmp_path / "boards").mkdir()
    (tmp_path / "boards/ours.yaml").write_text("extends: eyeriss\nname: Our board")

    def read(text, overrides=None, devices=DEVICES):
        (tmp_path / "sweep.yaml").write_text(devices + text)
        sweep = read_sweep(tmp_path / "sweep.yaml", overrides)
        # Pass the sweep through JSON, as happens on its way to a flow.
        return Sweep.model_validate_json(sweep.model_dump_json())

    return read


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("RK3588", ("rk3588",)),
        ("[stm32n6, rk3588, rk3588]", ("rk3588", "stm32n6")),
        ("Ethos_U55_128", (SMALL, LARGE)),
        (f"['{LARGE}']", (LARGE,)),
        ("[our board]", ("Our board",)),
        ("[boards/ours.yaml]", ("Our board",)),
    ],
)
def test_a_model_names_devices_as_the_sweep_or_the_results_do(read, typed, names):
    targeted, other = read(f"models: [{{path: a.onnx, devices: {typed}}}, b.onnx]").models
    assert (targeted.devices, other.devices) == (names, None)


def test_a_sweep_file_without_devices_has_those_of_the_built_in_sweep(read):
    sweep = read("models: {path: a.onnx, devices: rpi5}", devices="")
    assert (sweep.devices, sweep.models[0].devices) == (default_sweep().devices, ("rpi5",))


def test_a_sweep_file_without_devices_also_has_those_that_it_names(read):
    text = "models: [a.onnx, {path: b.onnx, devices: Eyeriss}]\n"
    text += "budget: {latency_ms: {ethos-u65-512: 5, rpi5: 9}}"
    assert read(text, devices="").devices == (*default_sweep().devices, "ethos-u65-512", "eyeriss")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("devices: [rk3588, rk358]", r"devices\[1\]: 'rk358' is not among .* Did you mean 'rk3588'"),
        ("devices: hailo-8", "Its devices are: rk3588, stm32n6, ethos-u55-128, Our board."),
        ("devices: []", "devices: needs at least 1"),
        ("budget: {latency_ms: {hailo-8: 5}}", r"budget.latency_ms.hailo-8: 'hailo-8' is not among"),
        ("budget: {latency_ms: {rk3588: -5}}", "budget.latency_ms.rk3588: should be greater than"),
        ("budget: {latency_ms: {rk3588: true}}", "budget.latency_ms.rk3588: should be a number, not true"),
        ("budget: {latency_ms: {rk3588: 5, RK3588: 6}}", "a second limit for 'rk3588'"),
        ("devices: rk3588, budget: {fits: {stm32n6: true}}", "'stm32n6' is not among the model's `devices`"),
        ("budget: {weights_kib: lots}", "budget.weights_kib: should be a number"),
        ("optimization: {levle: basic}", "optimization.levle: unknown key. Did you mean 'level'"),
        ("optimization: {custom_optimizers: cut_output}", r"custom_optimizers\[0\].name: no optimizer"),
    ],
)
def test_a_mistake_is_named_with_its_place(read, keys, message):
    with pytest.raises(ConfigError, match=rf"sweep.yaml, line 3: models\[0\].*{message}") as caught:
        read(f"models:\n  - {{path: a.onnx, {keys}}}")
    assert "\n" not in str(caught.value)


def test_a_limit_per_device_lies_over_the_sweeps_own(read):
    sweep = read(f"""
budget: {{latency_ms: 50, fits: {{stm32n6: true}}, weights_kib: {{default: 9, rk3588: null}}}}
models:
  - path: a.onnx
    budget: {{latency_ms: {{rk3588: 5, '{LARGE}': 20, ethos-u55-128: 33}}}}
  - {{path: b.onnx, budget: {{fits: false, weights_kib: {{default: 4}}}}}}
""")
    first, second = (spec.budget for spec in sweep.models)
    assert [first.on(name) for name in ("rk3588", "stm32n6", SMALL, LARGE)] == [
        BudgetLimits(latency_ms=5),
        BudgetLimits(latency_ms=50, weights_kib=9, fits=True),
        BudgetLimits(latency_ms=33, weights_kib=9),
        BudgetLimits(latency_ms=20, weights_kib=9),
    ]
    assert second.on("stm32n6") == second.on("rk3588") == BudgetLimits(latency_ms=50, weights_kib=4)


def test_gates_hold_each_pair_against_its_own_limits():
    run = with_first_pair(sample_run([replace(GOOD, model="net")], ["a", "b", "c"]), weight_bytes=20_480_000)
    budget = Budget(latency_ms={"a": 2, "b": 2.9}, weights_kib={"a": 16_384})
    manifest = judged_alone(with_budget(run, budget))
    assert manifest.broken_gates == (
        "net on a: weight size of 20,000 KiB is over the budget of 16,384 KiB",
        "net on b: latency of 3 ms is over the budget of 2.9 ms",
    )
    assert [text.partition(":")[0] for text in manifest.uncertain_gates] == ["net on b"]
    assert manifest.budget_of(manifest.results[0]) == budget


def test_settings_come_from_the_sweep_then_the_model_then_the_flags_then_the_variant(read):
    text = f"""
optimization: {{level: basic, fold_constants: false, custom_optimizers: [{RELU}], precision: fp16}}
models:
  - {{path: a.onnx, optimization: {{level: extended, custom_optimizers: [{CUT}], precision: int16}}}}
  - b.onnx
variants:
  plain: {{}}
  bare: {{level: all, custom_optimizers: [{RELU}]}}
"""

    def found(sweep):
        merged = [sweep.settings_of(spec, variant) for spec in sweep.models for variant in sweep.variants]
        assert not any(settings.fold_constants for settings in merged)
        return [(one.level, *(entry.name[:3] for entry in one.custom_optimizers)) for one in merged]

    assert found(read(text)) == [("extended", "cut"), ("all", "cut", "rep"), ("basic", "rep"), ("all", "rep")]
    assert [one[0] for one in found(read(text, settings_of("disabled", None)))] == ["disabled", "all"] * 2
    assert [spec.precision for spec in read(text).models] == ["int16", "fp16"]


def test_a_change_to_a_models_optimization_is_a_cause_for_that_model_alone(read):
    run = sample_run([replace(GOOD, model=name) for name in "ab"], ["rk3588"])
    before, after = (
        judged_alone(replace(run, sweep=read(f"models: [{{path: a.onnx, {keys}}}, b.onnx]")))
        for keys in ("devices: rk3588", "optimization: {level: basic}")
    )
    pairs = list(zip(before.results, after.results, strict=True))
    assert [list(Causes(before, after).notes(*pair)) for pair in pairs] == [
        ["setting level: all → basic"],
        [],
    ]


def test_devices_given_as_flags_keep_the_targets_that_the_sweep_has(read):
    sweep = read("models: [{path: a.onnx, devices: rk3588}, {path: b.onnx, devices: stm32n6}]")
    assert [spec.devices for spec in sweep.on_devices(["RK3588", "hailo-8"]).models] == [
        ("rk3588", "hailo-8"),
        ("hailo-8",),
    ]
    with pytest.warns(UserWarning, match="not meant for rk3588, and so left out: b"):
        assert [spec.name for spec in sweep.on_devices(["rk3588"]).models] == ["a"]
    with pytest.raises(ConfigError, match="no model of the sweep has rk3588"):
        read("models: {path: b.onnx, devices: stm32n6}").on_devices(["rk3588"])


def test_a_model_given_to_the_nightly_flow_takes_the_sweeps_limits_per_device(read, tmp_path):
    read("models: a.onnx\nbudget: {latency_ms: {Ethos-U55-128: 7}}")
    (spec,) = nightly_sweep(tmp_path / "sweep.yaml", ["builtin:small_vit"], []).models
    assert (spec.budget.on(SMALL).latency_ms, spec.budget.on("rk3588").latency_ms) == (7, None)


def test_a_flag_for_a_device_that_the_sweep_edits_keeps_its_targets_and_strictest_limits(read):
    sweep = read(f"""
models:
  - {{path: a.onnx, budget: {{latency_ms: {{'{SMALL}': 9, '{LARGE}': 4}}, fits: {{ethos-u55-128: true}}}}}}
  - {{path: b.onnx, devices: stm32n6}}
""")
    with pytest.warns(UserWarning, match="left out: b"):
        (spec,) = sweep.on_devices(["ethos-u55-128"]).models
    assert spec.budget.on("ethos-u55-128") == BudgetLimits(latency_ms=4, fits=True)
    with pytest.warns(UserWarning, match="given per device have none for hailo-8"):
        sweep.on_devices(["hailo-8"])


def test_a_devices_own_name_wins_over_the_entries_that_edit_it(read):
    devices = "devices: [rk3588, {device: rk3588, sram_kib: 768}]\n"
    assert read("models: {path: a.onnx, devices: rk3588}", devices=devices).models[0].devices == ("rk3588",)
