"""Test the cache and recovery from faults, through `npusweep run` and a real Prefect server."""

import os
from contextlib import ExitStack

import pandas as pd
import psutil
import pytest
from command_line import NPUSWEEP, environment, eventually, has_ended, in_background
from faulty_models import write_chain, write_plugin

SWEEP = "models: [{path: models}]\ndevices: [eyeriss, ethos-u55-128]\n"
CUTTING_PLUGIN = """
from pathlib import Path
from npusweep import changes_results
from npusweep.frontend.freezing.plugins.cut_outputs import cut_outputs

@changes_results
def cut(model):
    return cut_outputs(model, tensors=[Path(__file__).with_name("last.txt").read_text()])
"""


@pytest.fixture
def start(api, prefect_home, tmp_path):
    settings = environment(PREFECT_HOME=prefect_home, PREFECT_API_URL=api.base_url)
    command = [*NPUSWEEP, "run", "sweep.yaml"]
    with ExitStack() as runs:
        yield lambda: runs.enter_context(in_background(command, grace_s=0, cwd=tmp_path, env=settings))


def states(api, *prefixes):
    """Return the states of the newest flow run's tasks whose names start with one of the prefixes."""
    last = {"flows": {"name": {"any_": ["npusweep"]}}, "sort": "START_TIME_DESC", "limit": 1}
    flow_runs = api.post("/flow_runs/filter", json=last).json()
    query = {"flow_runs": {"id": {"any_": [run["id"] for run in flow_runs]}}}
    runs = api.post("/task_runs/filter", json=query).json()
    return {run["name"]: run["state_name"] for run in runs if run["name"].startswith(prefixes)}


def test_a_widened_convolution_is_named_and_the_rest_is_cached(api, run, tmp_path):
    (tmp_path / "sweep.yaml").write_text(SWEEP)
    write_chain(tmp_path / "models/edited.onnx")
    touched = write_chain(tmp_path / "models/touched.onnx", seed=1)
    assert run("sweep.yaml").returncode == 0
    first = pd.read_csv(tmp_path / "reports/latest/results.csv")
    assert not first.cached.any()

    write_chain(tmp_path / "models/edited.onnx", width=128)
    os.utime(touched)
    assert run("sweep.yaml").returncode == 0

    results = pd.read_csv(tmp_path / "reports/latest/results.csv")
    assert list(zip(results.model, results.cached, strict=True)) == 2 * [("edited", False)] + 2 * [
        ("touched", True)
    ]
    pd.testing.assert_frame_equal(results[2:].drop(columns="cached"), first[2:].drop(columns="cached"))
    changes = pd.read_csv(tmp_path / "reports/latest/changes.csv").set_index("model")
    assert list(changes.verdict["touched"]) == ["unchanged"] * 2
    for change in changes.loc["edited"].itertuples():
        assert (change.verdict, change.cause) == ("slower", "model")
        assert change.layers.startswith("middle")
    expected = {
        name: state
        for model, state in [("edited", "Completed"), ("touched", "Cached")]
        for name in (f"prepare {model}", f"simulate {model} on eyeriss", f"simulate {model} on ethos-u55-128")
    }
    eventually(lambda: states(api, "prepare", "simulate") == expected, limit_s=30, pause_s=0.2)


def test_two_runs_at_once_pick_up_what_a_killed_run_finished(api, start, tmp_path):
    (tmp_path / "sweep.yaml").write_text(
        SWEEP + "optimization: {custom_optimizers: ['faults:strike']}\nexecution: {workers: 2}\n"
    )
    write_plugin(tmp_path)
    for name in ("crash", "good", "hang"):
        write_chain(tmp_path / f"models/{name}.onnx", name)
    out = tmp_path / "reports"

    killed = start()
    eventually((tmp_path / "hanging").exists)
    eventually(lambda: list(states(api, "simulate good").values()) == ["Completed"] * 2, pause_s=0.2)
    processes = psutil.Process(killed.pid).children(recursive=True)
    killed.kill()
    eventually(lambda: all(map(has_ended, processes)), limit_s=30)
    assert not (out / "latest").exists()

    (tmp_path / "mended").touch()
    assert [run.wait(300) for run in (start(), start())] == [1, 1]
    tables = {path.resolve() for path in out.glob("*/results.csv")}
    assert len(tables) == 2
    for table in tables:
        results = pd.read_csv(table).set_index("model")
        assert list(results.status) == ["failed"] * 2 + ["ok"] * 4
        assert results.error["crash"].str.contains("signal 11").all()
        assert list(results.cached[:4]) == [False, False, True, True]
    assert list((out / ".work").iterdir()) == []


def test_a_plugins_edited_data_is_redone_and_named_as_a_change_of_settings(run, tmp_path):
    write_chain(tmp_path / "models/net.onnx")
    (tmp_path / "sweep.yaml").write_text(SWEEP + "optimization: {custom_optimizers: ['cutting:cut']}\n")
    (tmp_path / "cutting.py").write_text(CUTTING_PLUGIN)

    def night(last_tensor):
        (tmp_path / "last.txt").write_text(last_tensor)
        assert run("sweep.yaml").returncode == 0
        results, changes = (
            pd.read_csv(tmp_path / "reports/latest" / table, keep_default_na=False)
            for table in ("results.csv", "changes.csv")
        )
        return set(results.cached), set(changes.verdict), set(changes.cause)

    night("b")
    assert night("b") == ({True}, {"unchanged"}, {""})
    assert night("d") == ({False}, {"slower"}, {"settings"})
