"""A model's child process and the cache compute the same hash, and refuse the same weight files."""

import os
import subprocess
import sys
from hashlib import sha256

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from npusweep.errors import ModelError
from npusweep.frontend.loading.fingerprint import fingerprint, hash_files
from npusweep.frontend.loading.loader import load


@pytest.fixture
def model(tmp_path):
    """Write a model that adds the initializer `b` and the Constant `a`, each from a file of that name."""
    b, a = (numpy_helper.from_array(np.full(4, ord(name), np.float32), name) for name in "ba")
    x, y = (helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [4]) for name in "xy")
    nodes = [
        helper.make_node("Constant", [], ["a"], value=a),
        helper.make_node("Sum", ["x", "b", "a"], ["y"]),
    ]
    (tmp_path / "model").mkdir()
    onnx.save(
        helper.make_model(helper.make_graph(nodes, "g", [x], [y], [b])),
        tmp_path / "model/m.onnx",
        save_as_external_data=True,
        all_tensors_to_one_file=False,
        size_threshold=0,
        convert_attribute=True,
    )
    return tmp_path / "model/m.onnx"


def test_the_hash_that_runs_store_is_of_the_file_and_then_its_weight_files_by_name(model):
    weights = b"".join(sha256(model.with_name(name).read_bytes()).digest() for name in "ab")
    found = fingerprint(str(model))
    assert found.sha256 == sha256(model.read_bytes() + weights).hexdigest()
    assert hash_files(model, found.weight_files) == found


def link_out(model):
    model.with_name("b").symlink_to(model.with_name("b").rename(model.parent.parent / "outside"))


def link_twice(model):
    os.link(model.with_name("b"), model.with_name("other"))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (link_out, "'b' is outside"),
        (link_twice, "'b' has several hard links"),
    ],
)
def test_unchanged_weights_are_refused_where_loading_refuses_them(model, change, cause):
    known = fingerprint(str(model)).weight_files
    change(model)
    with pytest.raises(ModelError, match=cause):
        load(model)
    with pytest.raises(ModelError, match=cause):
        hash_files(model, known)


def test_the_cache_hashes_a_model_without_onnx(model):
    known = fingerprint(str(model))
    code = f"""
import pathlib, sys
from npusweep.sweep.cache.result_cache import hash_files
from npusweep.frontend.loading.files import WeightFile
print(hash_files(pathlib.Path(sys.argv[1]), {known.weight_files!r}).sha256, "onnx" in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", code, model], text=True)
    assert printed.split() == [known.sha256, "False"]
