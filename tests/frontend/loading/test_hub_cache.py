"""Test snapshots in the Hugging Face cache, whose files may be links to blobs that repositories share."""

import hashlib
import json
import os

import numpy as np
import onnx
import pytest
from command_line import npusweep
from huggingface_hub.utils._shared_blobs import publish_blob_to_shared_store
from onnx_text import parse

from npusweep import ModelError, freeze, load
from npusweep.frontend.freezing.model_writer import save
from npusweep.frontend.loading.fingerprint import fingerprint

COMMIT = "a" * 40
WEIGHTS = {name: np.eye(32, dtype=np.float32) * value for name, value in (("w", 2), ("v", 3))}


def snapshot(folder, shared):
    """Write a cached model with two weight files, one of which holds a node's attribute.

    `shared` names the files whose blobs the Hub client shares between repositories.
    """
    proto = parse(
        "(float[1, 32] x) => (float[1, 32] y) { m = MatMul(x, w) y = MatMul(m, v) }", w=WEIGHTS["w"]
    )
    value = onnx.numpy_helper.from_array(WEIGHTS["v"], "v")
    proto.graph.node.insert(0, onnx.helper.make_node("Constant", [], ["v"], value=value))
    (folder / "export").mkdir()
    apart = {"save_as_external_data": True, "all_tensors_to_one_file": False, "convert_attribute": True}
    onnx.save(proto, folder / "export" / "model.onnx", **apart)

    repository = folder / "hub" / "models--acme--net"
    files = repository / "snapshots" / COMMIT / "onnx"
    for made in (files, repository / "blobs", repository / "refs"):
        made.mkdir(parents=True)
    (repository / "refs" / "main").write_text(COMMIT)
    for file in sorted((folder / "export").iterdir()):
        digest = hashlib.sha256(file.read_bytes()).hexdigest()
        blob = file.rename(repository / "blobs" / digest)
        (files / file.name).symlink_to(os.path.relpath(blob, files))
        if file.name in shared:
            publish_blob_to_shared_store(
                blob_path=str(blob),
                xet_hash=digest,
                cache_dir=folder / "hub",
                expected_size=blob.stat().st_size,
            )
            assert (files / file.name).resolve() == folder / "hub" / "blobs" / digest[:2] / digest
    return files / "model.onnx"


@pytest.mark.parametrize("shared", [[], ["w", "v"], ["model.onnx"], ["model.onnx", "w", "v"]], ids=str)
def test_a_snapshot_loads_by_its_path_whichever_blobs_are_shared(tmp_path, shared):
    path = snapshot(tmp_path, shared)
    frozen = freeze(load(path))
    assert frozen.verification.verdict == "equal"
    assert [file.location for file in fingerprint(str(path)).weight_files] == ["v", "w"]
    save(frozen.model, tmp_path / "frozen.onnx")
    stored = map(onnx.numpy_helper.to_array, onnx.load(tmp_path / "frozen.onnx").graph.initializer)
    assert sorted(one.max() for one in stored) == [2, 3]


@pytest.mark.slow
def test_a_snapshot_with_shared_blobs_loads_by_its_name_offline(tmp_path):
    snapshot(tmp_path, ["model.onnx", "w", "v"])
    command = ("inspect", "hub:acme/net", "--device", "eyeriss", "--json")
    row = json.loads(npusweep(*command, cwd=tmp_path, HF_HOME=tmp_path, HF_HUB_OFFLINE=1).stdout)
    assert (row["error"], row["macs"], row["verified"]) == (None, 2 * 32 * 32, "equal")


@pytest.mark.parametrize(
    "elsewhere", ["secret", "hub/secret", "hub/blobs/secret", "hub/models--other--net/blobs/a", "blobs/ab/ab"]
)
def test_a_blob_that_leads_out_of_the_store_is_refused(tmp_path, elsewhere):
    path = snapshot(tmp_path, ["model.onnx", "w"])
    blob = (path.parent / "w").resolve()
    (tmp_path / elsewhere).parent.mkdir(parents=True, exist_ok=True)
    blob.symlink_to(blob.rename(tmp_path / elsewhere))
    for read in (load, fingerprint):
        with pytest.raises(ModelError, match="'w' is outside the model's folder"):
            read(str(path))
