"""A TFLite file is accepted wherever an ONNX file is."""

import json
import subprocess
import sys

import onnx
import pytest
from command_line import npusweep
from in_process import npusweep_in_process
from local_hub import local_hub
from tflite_files import SMALL_CNN_MACS, assert_agree, run_litert, run_onnx, small_cnn

from npusweep import ConfigError, ModelError, load
from npusweep.analysis.calibration.measurements import read_measurements
from npusweep.analysis.calibration.model_files import ModelFiles
from npusweep.analysis.calibration.networks import load_networks
from npusweep.devices.catalogue import load_device
from npusweep.frontend.loading.fingerprint import fingerprint
from npusweep.frontend.loading.model_sources import find_models


def test_a_folder_means_its_tflite_files_and_its_onnx_files(tmp_path):
    def found(text):
        return [path.name for path in find_models(text, tmp_path)]

    for name in ("b.tflite", "a.TFLITE", "labels.txt"):
        (tmp_path / name).touch()
    assert found(".") == found("*") == ["a.TFLITE", "b.tflite"]
    with pytest.raises(ModelError, match=r"name one of the \.tflite files"):
        load(tmp_path)
    (tmp_path / "c.onnx").touch()
    assert found(".") == found("*") == ["a.TFLITE", "b.tflite", "c.onnx"]
    assert found("*.tflite") == found("b*") == ["b.tflite"]
    with pytest.raises(ModelError, match=r"Did you mean 'b\.tflite'"):
        load(tmp_path / "bb.tflite")
    with pytest.raises(ModelError, match=r"no \.tflite file matches"):
        load(tmp_path / "z*.tflite")


def test_text_in_a_file_is_not_taken_for_external_weights(tmp_path):
    net = small_cnn()
    net.model.description = "\x08location"
    assert fingerprint(str(net.save(tmp_path))).weight_files == ()


def test_freeze_is_a_converter(tmp_path):
    net = small_cnn()
    done = npusweep_in_process("freeze", net.save(tmp_path), "-o", "model.onnx", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    onnx.checker.check_model(tmp_path / "model.onnx", full_check=True)
    expected = run_litert(net.content(), net.feeds)
    assert_agree(run_onnx(load(tmp_path / "model.onnx"), net.feeds), expected, steps=1)


@pytest.mark.slow
def test_a_file_on_the_hub(tmp_path):
    (tmp_path / "files").mkdir()
    small_cnn().save(tmp_path / "files")
    with local_hub(tmp_path) as (hub, _):
        done = npusweep(
            "inspect", "hub:acme/net/model.tflite", "--device", "edge-tpu", "--json", cwd=tmp_path, **hub
        )
    row = json.loads(done.stdout)
    assert (row["error"], row["macs"], row["verified"]) == (None, SMALL_CNN_MACS, "equal")


def test_measurements_name_tflite_files_at_any_batch(tmp_path):
    def networks(rows):
        (tmp_path / "m.csv").write_text(f"network,batch,latency_ms\n{rows}")
        device = load_device("edge-tpu")
        return load_networks(read_measurements(tmp_path / "m.csv", device.name), ModelFiles(tmp_path), device)

    small_cnn().save(tmp_path, "net.tflite")
    (network,) = networks("net,1,2\nNet.tflite,3,5")
    assert [measured.graph.macs for measured in network.graphs] == [SMALL_CNN_MACS, 3 * SMALL_CNN_MACS]
    with pytest.raises(ConfigError, match=r"has no nett\.tflite\. Did you mean 'net'"):
        networks("nett,1,2")


@pytest.mark.slow
def test_loading_onnx_does_not_import_the_tflite_reader():
    code = (
        "import sys, npusweep.frontend.loading.loader;"
        "sys.exit(any('frontend.tflite' in name or name == 'tflite' for name in sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
