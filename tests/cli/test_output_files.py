"""`freeze` and `calibrate` replace only the file that `-o` names, and never one of their own inputs."""

import shutil

import numpy as np
import onnx
import pytest
from faulty_models import write_chain

from npusweep import ConfigError
from npusweep.cli.calibrate import calibrate
from npusweep.cli.freeze import freeze


def weights_of(path):
    return [tensor.raw_data for tensor in onnx.load(path).graph.initializer]


@pytest.fixture
def sources(tmp_path):
    return [write_chain(tmp_path / f"source{seed}/m.onnx", seed=seed, external=True) for seed in range(2)]


@pytest.mark.parametrize("owner", ["other.onnx", "out.onnx"])
def test_another_models_weights_are_not_overwritten(tmp_path, sources, capsys, owner):
    onnx.save(onnx.load(sources[0]), tmp_path / owner, save_as_external_data=True, location="out.onnx.data")
    before = (tmp_path / "out.onnx.data").read_bytes()

    freeze(str(sources[1]), tmp_path / "out.onnx")

    assert (tmp_path / "out.onnx.data").read_bytes() == before
    assert weights_of(tmp_path / "out.onnx") == weights_of(sources[1])
    assert f"with its weights in {tmp_path}/out.onnx.1.data" in " ".join(capsys.readouterr().out.split())


def test_freezing_again_replaces_its_own_side_file(tmp_path, sources):
    for source in sources:
        freeze(str(source), tmp_path / "out.onnx")
    assert [path.name for path in tmp_path.glob("*.data")] == ["out.onnx.data"]
    assert weights_of(tmp_path / "out.onnx") == weights_of(sources[1])

    freeze(str(tmp_path / "out.onnx"), tmp_path / "again.onnx")
    onnx.checker.check_model(tmp_path / "again.onnx", full_check=True)


@pytest.mark.parametrize("keep", [shutil.copy, shutil.move])
def test_a_kept_copy_of_an_earlier_output_keeps_its_weights(tmp_path, sources, keep):
    freeze(str(sources[0]), tmp_path / "out.onnx")
    keep(tmp_path / "out.onnx", tmp_path / "best.onnx")
    freeze(str(sources[1]), tmp_path / "out.onnx")
    assert [weights_of(tmp_path / name) for name in ("best.onnx", "out.onnx")] == list(
        map(weights_of, sources)
    )


def test_a_side_file_that_someone_else_has_rewritten_stays(tmp_path, sources):
    freeze(str(sources[0]), tmp_path / "out.onnx")
    (tmp_path / "out.onnx.data").write_text("the user's")
    freeze(str(sources[1]), tmp_path / "out.onnx")
    assert (tmp_path / "out.onnx.data").read_text() == "the user's"


@pytest.fixture
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "base.yaml").write_text("extends: eyeriss\n")
    (tmp_path / "board.yaml").write_text("extends: base.yaml\n")
    (tmp_path / "measured.csv").write_text("network,latency_ms\nm,1\n")
    (tmp_path / "link.yaml").symlink_to("measured.csv")
    (tmp_path / "idle_pass.py").write_text("def go(model): pass\n")
    np.savez(tmp_path / "samples.npz", x=np.ones((1, 8, 32, 32), np.float32))
    write_chain(tmp_path / "m.onnx")
    return tmp_path


@pytest.mark.parametrize("output", ["m.onnx", "samples.npz", "board.yaml", "base.yaml", "idle_pass.py"])
def test_freeze_does_not_write_over_an_input(inputs, output):
    with pytest.raises(ConfigError, match="which would be lost"):
        freeze(
            "m.onnx",
            inputs / output,
            "board.yaml",
            optimizers=["idle_pass:go"],
            samples=inputs / "samples.npz",
        )


@pytest.mark.parametrize("output", ["board.yaml", "base.yaml", "link.yaml"])
def test_calibrate_does_not_write_over_an_input(inputs, output):
    with pytest.raises(ConfigError, match="which would be lost"):
        calibrate("board.yaml", inputs / "measured.csv", output=inputs / output)
