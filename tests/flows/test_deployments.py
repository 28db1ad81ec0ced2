"""The nightly deployment, through a real server, a worker and `npusweep serve`, on loopback."""

import json
import shutil
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path

import pandas as pd
import psutil
import pytest
from command_line import (
    NPUSWEEP,
    TINY_MACS,
    environment,
    eventually,
    has_ended,
    in_background,
    npusweep,
    write_tiny_model,
)
from real_runs import Link

from npusweep.jobs.nightly_parameters import nightly_sweep

PREFECT = [sys.executable, "-m", "prefect"]
ENDED = ("COMPLETED", "FAILED", "CRASHED")


@pytest.fixture
def settings(api, prefect_home, tmp_path):
    write_tiny_model(tmp_path / "tiny.onnx")
    (tmp_path / "sweep.yaml").write_text("models: [{path: tiny.onnx}]\ndevices: [eyeriss]\n")
    yield environment(
        PREFECT_HOME=prefect_home,
        PREFECT_API_URL=api.base_url,
        PREFECT_WORKER_QUERY_SECONDS=1,
        PREFECT_RUNNER_POLL_FREQUENCY=1,
        DO_NOT_TRACK=1,
    )
    # Or the scheduler would keep writing to the database during the other tests.
    for deployment in api.post("/deployments/filter").json():
        api.delete(f"/deployments/{deployment['id']}").raise_for_status()
    for automation in api.post("/automations/filter").json():
        api.delete(f"/automations/{automation['id']}").raise_for_status()


def ended_runs(api, deployment):
    return runs_in(api, deployment, *ENDED)


def runs_in(api, deployment, *states):
    query = {
        "deployments": {"id": {"any_": [deployment["id"]]}},
        "flow_runs": {"state": {"type": {"any_": states}}},
        "sort": "START_TIME_ASC",
    }
    time.sleep(0.2)  # asked without pause, the server has no time to schedule
    return api.post("/flow_runs/filter", json=query).raise_for_status().json()


def test_a_worker_reports_on_schedule_and_on_request(api, settings, tmp_path):
    def prefect(*arguments):
        subprocess.run([*PREFECT, *arguments], cwd=tmp_path, env=settings, check=True, timeout=300)

    shutil.copy(Path(__file__).parents[2] / "prefect.yaml", tmp_path)
    (tmp_path / "configs").mkdir()
    (tmp_path / "configs/default.yaml").write_text("models: [{path: ../tiny.onnx}]\ndevices: [eyeriss]\n")
    (tmp_path / "elsewhere").mkdir()
    worker = [*PREFECT, "worker", "start", "--pool", "npusweep", "--type", "process"]
    with in_background(worker, cwd=tmp_path / "elsewhere", env=settings):
        eventually(lambda: api.get("/work_pools/npusweep").is_success, pause_s=0.2)
        prefect("--no-prompt", "deploy", "--all")
        deployment = api.get("/deployments/name/npusweep-nightly/nightly").json()
        (schedule,) = deployment["schedules"]
        assert schedule["schedule"]["cron"] == "0 2 * * *"
        assert deployment["global_concurrency_limit"]["limit"] == 1
        typed = deployment["parameter_openapi_schema"]["properties"]
        assert set(typed) == {"sweep", "models", "devices", "out"}

        # Every minute, from a few seconds on, since a single moment may pass before the scheduler looks.
        address = f"/deployments/{deployment['id']}/schedules/{schedule['id']}"
        soon = datetime.now(UTC) + timedelta(seconds=4)
        often = {"schedule": {"cron": f"* * * * * {soon.second}", "timezone": "UTC"}}
        api.patch(address, json=often).raise_for_status()
        eventually(lambda: runs_in(api, deployment, "RUNNING", *ENDED), limit_s=600)
        api.patch(address, json={"active": False}).raise_for_status()
        parameters = json.dumps({"devices": ["ethos-u55-128"], "out": "asked"})
        prefect("deployment", "run", "npusweep-nightly/nightly", "--params", parameters, "--watch")
        eventually(lambda: not runs_in(api, deployment, "PENDING", "RUNNING"))

    runs = ended_runs(api, deployment)
    assert {(run["auto_scheduled"], run["state_type"]) for run in runs} == {
        (True, "COMPLETED"),
        (False, "COMPLETED"),
    }
    for first, second in pairwise(runs):
        assert datetime.fromisoformat(first["end_time"]) <= datetime.fromisoformat(second["start_time"])
    for out, device in (("reports", "eyeriss"), ("asked", "ethos-u55-128")):
        row = pd.read_csv(tmp_path / out / "latest/results.csv").iloc[0]
        assert (row.device, row.macs) == (device, TINY_MACS)
        assert (tmp_path / out / "latest/report.html").is_file()


def test_serve_reads_the_sweep_afresh_and_fails_with_the_plain_cause(api, settings, tmp_path):
    command = [*NPUSWEEP, "serve", "sweep.yaml", "--name", "served", "--cron", "0 3 1 1 *"]
    log = tmp_path / "serve.log"
    with log.open("w") as output, in_background(command, cwd=tmp_path, env=settings, stderr=output) as served:
        address = "/deployments/name/npusweep-nightly/served"
        eventually(lambda: served.poll() is not None or api.get(address).is_success, pause_s=0.2)
        deployment = api.get(address).raise_for_status().json()
        assert deployment["global_concurrency_limit"]["limit"] == 1

        def run():
            earlier = len(ended_runs(api, deployment))
            create = f"/deployments/{deployment['id']}/create_flow_run"
            api.post(create, json={}).raise_for_status()
            return eventually(lambda: ended_runs(api, deployment)[earlier:])[0]

        assert run()["state_type"] == "COMPLETED"
        assert (tmp_path / "reports/latest/report.html").is_file()

        larger = "models: [{path: tiny.onnx, dims: {N: 64}}]\ndevices: [eyeriss]\n"
        (tmp_path / "sweep.yaml").write_text(larger + "compare: {max_slowdown_percent: 2}\n")
        assert run()["state"]["message"].startswith("1 gate failed")

        (tmp_path / "sweep.yaml").write_text("models: [{path: tiny.onnx}]\ndevices: [eyeris]\n")
        run()

    state = ended_runs(api, deployment)[-1]["state"]
    assert state["type"] == "FAILED"
    assert state["message"].startswith(str(tmp_path / "sweep.yaml"))
    assert "'eyeriss'" in state["message"]
    assert [one["active"] for one in api.get(address).json()["schedules"]] == [True]
    assert "1 gate failed" in log.read_text()
    assert "Traceback" not in log.read_text()
    assert [one["name"] for one in api.post("/automations/filter").json()] == ["npusweep-crash-silent-runs"]


def test_serve_ends_on_sigterm_though_the_server_has_stalled(api, settings, tmp_path):
    with (
        Link(api, stall_at=b"POST /api/artifacts") as link,
        in_background(
            [*NPUSWEEP, "serve", "sweep.yaml"], cwd=tmp_path, env=settings | {"PREFECT_API_URL": link.url}
        ) as served,
    ):
        address = "/deployments/name/npusweep-nightly/nightly"
        eventually(lambda: api.get(address).is_success, pause_s=0.2)
        api.post(f"/deployments/{api.get(address).json()['id']}/create_flow_run", json={}).raise_for_status()
        assert link.stalled.wait(180)
        started = psutil.Process(served.pid).children(recursive=True)
        served.terminate()
        assert served.wait(30) == 130
    eventually(lambda: all(map(has_ended, started)), limit_s=30)


@pytest.mark.parametrize(
    ("options", "cause"),
    [([], "no Prefect server"), (["--cron", "0 25 * * *"], "--cron"), (["--timezone", "Mars"], "--timezone")],
)
def test_serve_refuses_what_it_cannot_schedule(tmp_path, options, cause):
    done = npusweep("serve", *options, cwd=tmp_path, PREFECT_HOME=tmp_path / "home")
    assert done.returncode == 2, done.stderr
    assert cause in done.stderr
    assert not (tmp_path / "reports").exists()


@pytest.mark.quick
def test_models_given_as_a_parameter_keep_the_files_gates(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "abc":
        write_tiny_model(tmp_path / f"{name}.onnx")
    Path("sweep.yaml").write_text(
        "models: [{path: a.onnx, budget: {latency_ms: 1}}, {path: b.onnx}]\nbudget: {latency_ms: 5}\n"
    )
    sweep = nightly_sweep(Path("sweep.yaml"), ["a.onnx", "c.onnx"], ["eyeriss"])
    assert [(spec.name, spec.budget.latency_ms) for spec in sweep.models] == [("a", 1), ("c", 5)]
    assert sweep.devices == ("eyeriss",)
