"""Test gates, Prefect artifacts and Dask in real runs."""

import json
import sys

import pandas as pd
import pytest
from command_line import npusweep, write_tiny_model
from in_process import npusweep_in_process

from npusweep.errors import ConfigError
from npusweep.sweep.config.resolved_sweep import default_sweep
from npusweep.sweep.config.run_options import Execution
from npusweep.sweep.jobs.preflight import check_sweep


def newest(api, kind):
    last = {"flows": {"name": {"any_": ["npusweep"]}}, "sort": "START_TIME_DESC", "limit": 1}
    flow_run = api.post("/flow_runs/filter", json=last).json()[0]
    query = {"flow_runs": {"id": {"any_": [flow_run["id"]]}}}
    return flow_run, api.post(f"/{kind}/filter", json=query).json()


def test_a_broken_gate_exits_3_and_fails_the_flow(api, run, tmp_path):
    write_tiny_model(tmp_path / "tiny.onnx")
    (tmp_path / "sweep.yaml").write_text("models: [{path: tiny.onnx, name: '*a*'}]\ndevices: [eyeriss]\n")
    first = run("sweep.yaml", "--out", "pinned")
    assert first.returncode == 0, first.stderr

    options = ["--input", "x=64,3,8,8", "--baseline", "pinned", "--max-slowdown", "5"]
    done = run("sweep.yaml", *options)

    assert done.returncode == 3, done.stderr
    assert "1 slower" in done.stdout
    assert "Gate failed: *a*" in done.stdout
    flow_run, artifacts = newest(api, "artifacts")
    assert flow_run["state_type"] == "FAILED"
    assert flow_run["state"]["message"].startswith("1 gate failed")
    data = {artifact["key"]: artifact["data"] for artifact in artifacts}
    assert data["npusweep-summary"] == (tmp_path / "reports/latest/summary.md").read_text()
    (row,) = json.loads(data["npusweep-changes"])
    assert (row["model"], row["verdict"], row["cause"]) == ("`*a*`", "slower", "settings")


def test_two_dask_workers_give_the_same_results_as_threads(api, prefect_home, run, tmp_path):
    write_tiny_model(tmp_path / "tiny.onnx")
    (tmp_path / "junk.onnx").write_text("not a model")
    (tmp_path / "sweep.yaml").write_text(
        "models: [{path: tiny.onnx}, {path: junk.onnx}]\ndevices: [eyeriss, ethos-u55-128]\n"
        "budget: {no_fallback: true}\nexecution: {workers: 2}\n"
    )
    settings = {"cwd": tmp_path, "PREFECT_HOME": prefect_home}
    threads = run("sweep.yaml", "--out", "threads")
    options = ["--out", "dask", "--dask", "local", "--no-cache"]
    dask = npusweep("run", "sweep.yaml", *options, PREFECT_LOGGING_LEVEL="INFO", **settings)

    # The exit status of a failed pair takes precedence over the status of a broken gate.
    assert (threads.returncode, dask.returncode) == (1, 1), threads.stderr + dask.stderr
    assert "Gate failed" in dask.stdout, dask.stderr
    assert "Creating a new Dask cluster" in dask.stderr
    for table in ("results.csv", "layers.csv"):
        expected, found = (pd.read_csv(tmp_path / out / "latest" / table) for out in ("threads", "dask"))
        pd.testing.assert_frame_equal(found, expected)
    assert {task["name"]: task["state_type"] for task in newest(api, "task_runs")[1]} == {
        "prepare tiny": "COMPLETED",
        "prepare junk": "FAILED",
        "simulate tiny on eyeriss": "COMPLETED",
        "simulate tiny on ethos-u55-128": "COMPLETED",
        "advise on tiny": "COMPLETED",
        "write report": "COMPLETED",
    }


@pytest.mark.quick
def test_dask_without_its_extra_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "prefect_dask", None)
    with pytest.raises(ConfigError, match=r"npusweep\[dask\]"):
        check_sweep(default_sweep().model_copy(update={"execution": Execution(dask="local")}), tmp_path)


@pytest.mark.quick
@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--dask=locl", "'local' or"),
        ("--baseline=absent", "baseline"),
        ("--max-slowdown=nan", "0 or more"),
        ("--memory-limit=0", "above 0"),
    ],
)
def test_a_bad_option_exits_2_before_anything_runs(tmp_path, option, cause):
    done = npusweep_in_process("run", option, cwd=tmp_path)
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
    assert cause in done.stderr
