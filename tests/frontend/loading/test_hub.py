import json
import os

import pytest
from command_line import npusweep
from local_hub import local_hub, write_split_model

from npusweep import ConfigError, ModelError, freeze, load, lower, simulate
from npusweep.frontend.loading.hub import HubUnreachableError
from npusweep.frontend.loading.model_sources import HubFile
from npusweep.sweep.config.resolved_sweep import read_sweep
from npusweep.sweep.jobs.download_process import download_in_child

# MiniLM has six layers of width 384, here on 16 tokens. Each layer has four projections, two feed-forward
# products and two attention products.
MINILM_MACS = 6 * 16 * (4 * 384 * 384 + 2 * 384 * 1536 + 2 * 16 * 384)


@pytest.mark.slow
@pytest.mark.parametrize("file", ["model.onnx", "model_quantized.onnx"])
def test_a_real_model_from_the_hub(file):
    try:
        model = load(f"hub:Xenova/all-MiniLM-L6-v2/onnx/{file}", dims={"sequence_length": 16})
    except HubUnreachableError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))
    frozen = freeze(model)
    assert frozen.verification.verdict == "equal"
    assert simulate(lower(frozen), "eyeriss").macs == MINILM_MACS


@pytest.mark.slow
def test_external_weights_come_along_and_are_found_offline(tmp_path):
    write_split_model(tmp_path / "files" / "onnx" / "model.onnx")
    command = ("inspect", "hub:acme/net", "--device", "eyeriss", "--json")
    with local_hub(tmp_path) as (hub, _):
        online = npusweep(*command, cwd=tmp_path, **hub)
    offline = npusweep(*command, cwd=tmp_path, HF_HUB_OFFLINE=1, **hub)
    for done in (online, offline):
        row = json.loads(done.stdout)
        assert (row["error"], row["macs"], row["verified"]) == (None, 32 * 32, "equal")
    assert "cached copy" not in online.stderr
    assert "the cached copy of commit aaaaaaaaaaaa was used, because HF_HUB_OFFLINE is set" in offline.stderr


@pytest.mark.slow
def test_a_copy_has_its_commit_and_says_when_the_hub_did_not_confirm_it(tmp_path, workspace, monkeypatch):
    (tmp_path / "files").mkdir()

    def downloaded(content, revision="main", **hub_options):
        (tmp_path / "files/m.onnx").write_text(content)
        with local_hub(tmp_path, **hub_options) as (hub, asked):
            for name, value in hub.items():
                monkeypatch.setenv(name, str(value))
            copy = download_in_child(
                HubFile(repository="acme/net", file="m.onnx", revision=revision), workspace
            )
        return copy.path.read_text(), copy.commit[0], copy.note, asked["m.onnx"]

    assert downloaded("old")[:3] == ("old", "a", None)
    for status in (503, 403):
        note = (
            f"the cached copy of commit aaaaaaaaaaaa was used, because the Hub answered with status {status}."
        )
        failing = {"outage": lambda *_: True, "outage_status": status, "commit": "b" * 40}
        assert downloaded("new", **failing)[:3] == ("old", "a", note)
    assert downloaded("new", commit="b" * 40)[:3] == ("new", "b", None)
    # A commit's content can't change, so no request is sent to the Hub.
    assert downloaded("new", revision="a" * 40) == ("old", "a", None, 0)
    with pytest.raises(ModelError, match=r"has no file 'm\.onnx'"):
        downloaded("", commit="c" * 40)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("{hub: a/b, path: c}", "exactly one of"),
        ("{path: c, revision: main}", "revision: goes only with `hub`"),
        ("{hub: a/b/model.onnx}", "goes in `file`"),
        ("hub:a", "expected hub:OWNER/NAME/FILE"),
    ],
)
def test_a_wrong_entry_is_refused(tmp_path, entry, message):
    (tmp_path / "s.yaml").write_text(f"models:\n- {entry}")
    with pytest.raises(ConfigError, match=f"line 2: .*{message}"):
        read_sweep(tmp_path / "s.yaml")
