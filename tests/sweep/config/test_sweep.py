import re
import subprocess
import sys
from pathlib import Path

import pytest
from repository import ROOT

from npusweep.analysis.preparation.steps import lower_model
from npusweep.cli.arguments.settings import settings_of
from npusweep.errors import ConfigError, ModelError
from npusweep.frontend.freezing.settings import GraphFreezingConfig, Level
from npusweep.frontend.loading.loader import load
from npusweep.sweep.config.resolved_sweep import Sweep, default_sweep, read_sweep, sweep_of_models


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "team [1]"
    for name in ["a.onnx", "a.onnx.data", "B.ONNX", "._a.onnx", "old/a.onnx", "old/c[2].onnx"]:
        (folder / "models" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "models" / name).touch()
    return folder


@pytest.fixture
def read(folder):
    def read(text):
        (folder / "sweep.yaml").write_text(text)
        return read_sweep(folder / "sweep.yaml")

    return read


@pytest.mark.parametrize(
    ("entry", "files"),
    [
        ("models/a.onnx", ["a.onnx"]),
        ("Path: models\\a.onnx", ["a.onnx"]),
        ("models", ["B.ONNX", "a.onnx"]),
        ("path: models/*", ["B.ONNX", "a.onnx"]),
        ("models/**/c*.onnx", ["old/c[2].onnx"]),
        ("models/old/c[2].onnx", ["old/c[2].onnx"]),
    ],
)
def test_paths_are_relative_to_the_file(read, folder, entry, files):
    models = read(f"models:\n  - {entry}").models
    assert [(m.name, m.source) for m in models] == [(Path(f).stem, str(folder / "models" / f)) for f in files]


@pytest.mark.parametrize("entry", ["builtin: resnet50", "builtin:resnet50", "path: 'Builtin:ResNet50'"])
def test_builtin_entries(read, entry):
    assert [(m.name, m.source) for m in read(f"models:\n  - {entry}").models] == [
        ("resnet50", "builtin:resnet50")
    ]


@pytest.mark.parametrize("shape", ["[1, 3, 8]", "1,3,8", "1x3x8", "(1, 3, 8)"])
def test_pins(read, shape):
    (model,) = read(f"models:\n- path: m.onnx\n  name: 7\n  dims: {{N: 2}}\n  inputs:\n    X: {shape}").models
    assert (model.name, model.dims, model.inputs) == ("7", {"N": 2}, {"X": (1, 3, 8)})


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("gone.onnx", "does not exist"),
        ("gone/*.onnx", "no .onnx file matches"),
        (".", "no .onnx file and no .tflite file in it"),
    ],
)
def test_a_missing_model_fails_only_when_loaded(read, entry, cause):
    (model,) = read(f"models: {entry}").models
    with pytest.raises(ModelError, match=cause):
        load(model.source)


def test_variants_override_only_the_keys_that_they_give(read):
    sweep = read(
        "models: m.onnx\noptimization: {level: 1, fold_constants: false}\n"
        "variants:\n  off: {level: Disabled}\n  same:\n  folded: {Fold_Constants: yes}"
    )
    assert {name: (s.optimization.resolved_level, s.freezing) for name, s in sweep.variants.items()} == {
        "off": (Level.DISABLED, GraphFreezingConfig(fold_constants=False)),
        "same": (Level.EXTENDED, GraphFreezingConfig(fold_constants=False)),
        "folded": (Level.EXTENDED, GraphFreezingConfig()),
    }
    assert Sweep.model_validate_json(sweep.model_dump_json()) == sweep


def test_level_two_warns_once(read):
    with pytest.warns(UserWarning, match="Triton") as warnings:
        stage = (
            read("models: m.onnx\noptimization: {level: 2}").variants["default"].optimization.resolved_level
        )
    assert (stage, len(warnings)) == (Level.ALL, 1)


def test_a_device_file_is_relative_to_the_sweep_file(read, folder):
    (folder / "ours.yaml").write_text("extends: eyeriss\nname: ours\n")
    devices = read("models: m.onnx\ndevices: [Ethos-U55-128, ours.yaml]").devices
    assert devices == ("ethos-u55-128", str(folder / "ours.yaml"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model: [a]", "line 1: model: unknown key. Did you mean 'models'"),
        ("devices: [eyeriss]", "models: is required"),
        ("models: []", "models: needs at least 1"),
        ("models: a\ndevices: []", "line 2: devices: needs at least 1"),
        ("models:\n- name: a", r"line 2: models\[0\]: needs exactly one of"),
        ("models:\n- a\n- pth: b", r"line 3: models\[1\].pth: unknown key. Did you mean 'path'"),
        (
            "models:\n  path: a\n  dims: {n: -1}",
            "line 3: models.dims.n: should be greater than or equal to 0",
        ),
        (
            "models:\n- path: a\n  inputs: {x: [1, true]}",
            r"line 3: models\[0\].inputs.x\[1\]: should be a num",
        ),
        ("models:\n- path: a\n  name: 1.10", "line 3: .*put quotes around it"),
        ('models: ["models\\a.onnx"]', "use single quotes"),
        ("models:\n- builtin: resnet5", "line 2: .*Did you mean 'resnet50'"),
        ("models:\n- models\n- models/old", "line 3: .*two models have the name 'a'.*`name:`"),
        ("models:\n- models\n- models/a.onnx", "line 3: .*listed twice"),
        ("models:\n- {path: models, name: x}", "matches 2 files"),
        ("models: a\ndevices:\n- eyeriss\n- eyeris", r"line 4: devices\[1\]: .*Did you mean 'eyeriss'"),
        ("models: a\ndevices: [eyeriss, eyeriss]", "two devices have the name 'eyeriss'"),
        ("models: a\ndevices: [gone.yaml]", r"line 2: devices\[0\]: .*gone.yaml"),
        ("models: a\noptimization:\n  level: -2", "line 3: optimization.level: unknown optimization level"),
        ("models: a\noptimization:\n  level: basci", "line 3: .*Did you mean 'basic'"),
        (
            "models: a\nvariants:\n  v:\n    fold_constant: no",
            "line 4: variants.v.fold_constant: unknown key",
        ),
    ],
)
def test_mistakes(read, text, message):
    with pytest.raises(ConfigError, match=rf"sweep\.yaml.*{message}"):
        read(text)


def test_the_command_lines_models_are_relative_to_the_working_directory(folder, monkeypatch):
    monkeypatch.chdir(folder / "models")
    sweep = sweep_of_models(["*.onnx", "builtin:small_vit"])
    assert [model.source for model in sweep.models] == [str(folder / "models/a.onnx"), "builtin:small_vit"]
    assert (sweep.devices, list(sweep.variants)) == (default_sweep().devices, ["default"])
    with pytest.raises(ConfigError, match="two models have the name 'a'"):
        sweep_of_models([".", "old"])


@pytest.mark.parametrize("path", sorted((ROOT / "configs").glob("*.yaml")), ids=lambda path: path.name)
def test_the_shipped_sweeps_load(path):
    for spec in read_sweep(path).models:
        model = load(spec.source, inputs=spec.inputs, dims=spec.dims)
        assert all(value.shape.is_static() for value in model.onnx.graph.inputs)


def test_the_manuals_example_is_a_sweep(read, folder):
    (folder / "boards").mkdir()
    (folder / "boards/ours.yaml").write_text("extends: eyeriss\nname: ours\n")
    page = (ROOT / "docs/reference/sweep-file.md").read_text(encoding="utf-8")
    sweep = read(re.search("```yaml\n(.*?)```", page, re.S)[1])
    assert (len(sweep.devices), list(sweep.variants)) == (3, ["baseline", "full"])


def test_reading_a_sweep_does_not_import_onnx():
    code = (
        "import sys, npusweep.sweep.config.resolved_sweep as s;"
        "s.default_sweep(); sys.exit('onnx' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    ("option", "wanted"),
    [(None, [["int16", "fp16"], ["w8a16", "fp16"]]), ("fp32", [["fp32", "fp16"], ["fp32", "fp16"]])],
)
def test_a_precision_is_the_variants_then_the_options_then_the_models_then_the_sweeps(
    option, wanted, tmp_path
):
    (tmp_path / "sweep.yaml").write_text(
        "models: [builtin:keyword_spotter, {builtin: keyword_spotter, name: own, precision: W8A16}]\n"
        "optimization: {precision: int16, level: disabled}\n"
        "variants: {plain: {}, half: {precision: fp16}}\n"
    )
    sweep = read_sweep(tmp_path / "sweep.yaml", settings_of(None, None, option))
    found = [
        [lower_model(spec, *variant, verify=False)[1].precision for variant in sweep.variants.items()]
        for spec in sweep.models
    ]
    assert found == wanted
