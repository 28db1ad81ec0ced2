import json
import os

import pytest
from command_line import npusweep
from local_hub import local_hub, write_split_model

from npusweep import ConfigError, freeze, load, lower, simulate
from npusweep.config.resolved_sweep import read_sweep
from npusweep.zoo.hub import HubUnreachableError

# Six layers of width 384 on 16 tokens: four projections, the feed-forward pair, and attention's two products.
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
