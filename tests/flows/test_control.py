"""Test variants, plug-ins, samples and the Hub together, in one real run."""

import json

import numpy as np
import pandas as pd
from local_hub import local_hub, write_split_model

SWEEP = """
models:
  - {hub: acme/net, revision: v1, name: net, samples: real.npz}
  - {hub: acme/net, file: absent.onnx}
devices: [eyeriss]
optimization:
  level: disabled
  custom_optimizers: [beside:crash]
variants:
  baseline: {level: disabled}
  full: {}
  relu:
    custom_optimizers:
      - {name: replace_activation, parameter_map: {from: HardSwish, to: Relu}}
"""


def test_variants_of_a_hub_model_stand_side_by_side(run, tmp_path):
    write_split_model(tmp_path / "files" / "onnx" / "model.onnx")
    folder = tmp_path / "sweeps"
    folder.mkdir()
    (folder / "sweep.yaml").write_text(SWEEP)
    (folder / "beside.py").write_text("def crash(model):\n    raise KeyError('lost')\n")
    np.savez(folder / "real.npz", x=np.full((1, 32), -1.5))
    # The outage outlasts the Hub client's own attempts, which are one request and six retries.
    with local_hub(tmp_path, lambda file, asked: file == "onnx/model.onnx" and asked <= 7) as (hub, asked):
        done = run("sweeps/sweep.yaml", "--level", "all", **hub)
    assert done.returncode == 1, done.stderr
    assert asked["absent.onnx"] == 1

    latest = tmp_path / "reports" / "latest"
    results = pd.read_csv(latest / "results.csv", keep_default_na=False).set_index(["model", "variant"])
    assert results.loc["absent", "error"].str.contains("has no file 'absent.onnx'").all()
    assert json.loads((latest / "run.json").read_bytes())["hub_commits"] == {"net": "a" * 40}
    net = results.loc["net"]
    assert list(net.status) == ["ok"] * 3, list(net.error)
    assert list(map(int, net.nodes_after)) == [3, 2, 2]
    assert list(net.verified) == ["equal", "equal", "different"]
    assert list(net.rolled_back) == ["", "beside:crash: raised KeyError: 'lost'", ""]
    passes = pd.read_csv(latest / "passes.csv").groupby("variant").last()
    assert list(passes.status) == ["disabled", "rolled_back", "applied"]
    for text in (done.stderr, (latest / "report.html").read_text()):
        assert "rolled back beside:crash: raised KeyError" in text
        # HardSwish(-1.5) is -0.375, where Relu gives 0.
        assert "differs by up to 0.375" in text
