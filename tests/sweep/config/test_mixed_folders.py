"""A folder or glob in a sweep selects both ONNX files and TFLite files."""

from pathlib import Path

import pytest

from npusweep.sweep.config.resolved_sweep import sweep_of_models


def named_files(source):
    return {spec.name: Path(spec.source).name for spec in sweep_of_models([str(source)]).models}


@pytest.mark.parametrize("pattern", ["", "*", "*.*", "**/*", "[a-z]*"])
def test_tflite_models_keep_their_names_when_a_folder_gains_an_onnx_file(tmp_path, pattern):
    for name in ("kws.tflite", "vww.TFLITE", "labels.txt"):
        (tmp_path / name).touch()
    before = named_files(tmp_path / pattern)
    (tmp_path / "new.onnx").touch()

    assert before == {"kws": "kws.tflite", "vww": "vww.TFLITE"}
    assert named_files(tmp_path / pattern) == before | {"new": "new.onnx"}


def test_of_two_files_with_one_stem_the_onnx_file_has_the_stem_as_its_name(tmp_path):
    for name in ("model.onnx", "model.tflite"):
        (tmp_path / name).touch()

    assert named_files(tmp_path) == {"model": "model.onnx", "model.tflite": "model.tflite"}
    assert named_files(tmp_path / "*.tflite") == {"model": "model.tflite"}
    assert named_files(tmp_path / "*.onnx") == {"model": "model.onnx"}


@pytest.mark.parametrize(
    "patterns", [["model.onnx", "model.tflite"], ["", "*.tflite"], ["*.onnx", "*.tflite"]]
)
def test_both_kinds_are_run_once_however_they_are_listed(tmp_path, patterns):
    for name in ("model.onnx", "model.tflite"):
        (tmp_path / name).touch()

    models = sweep_of_models([str(tmp_path / pattern) for pattern in patterns]).models
    assert [spec.name for spec in models] == ["model", "model.tflite"]
