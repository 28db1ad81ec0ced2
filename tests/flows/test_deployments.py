"""Test the nightly deployment with a real server, a worker and `npusweep serve`, all on loopback."""

import json
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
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
    write_tiny_model,
)
from in_process import npusweep_in_process
from real_runs import Link

from npusweep.sweep.jobs.nightly_parameters import nightly_sweep

# These tests spend much of their time waiting, so they run beside the others, on a server of their own.
pytestmark = pytest.mark.xdist_group("deployments")

PREFECT = [sys.executable, "-m", "prefect"]
ENDED = ("COMPLETED", "FAILED", "CRASHED", "CANCELLED")
NIGHTLY = "/deployments/name/npusweep-nightly/nightly"
# This plug-in logs whether a run has been stored yet, and then blocks until the file `go` exists.
HELD_PLUGIN = """
import os, time

def hold(model):
    with open("passes.log", "a") as log:
        print(os.path.exists("reports/latest"), file=log)
    while not os.path.exists("go"):
        time.sleep(0.1)
"""
HELD_SWEEP = "models: [tiny.onnx]\ndevices: [eyeriss]\noptimization: {custom_optimizers: ['held:hold']}\n"


@pytest.fixture
def settings(api, prefect_home, tmp_path):
    write_tiny_model(tmp_path / "tiny.onnx")
    (tmp_path / "sweep.yaml").write_text("models: [{path: tiny.onnx}]\ndevices: [eyeriss]\n")
    yield environment(
        PREFECT_HOME=prefect_home,
        PREFECT_API_URL=api.base_url,
        PREFECT_WORKER_QUERY_SECONDS=2,
        PREFECT_RUNNER_POLL_FREQUENCY=2,
        DO_NOT_TRACK=1,
    )
    # Delete the deployments, or the scheduler would keep writing to the database during other tests.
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
    time.sleep(0.5)  # polling without a pause leaves the server no time to schedule
    return api.post("/flow_runs/filter", json=query).raise_for_status().json()


def test_a_worker_reports_on_schedule_and_on_request(api, settings, tmp_path):
    def prefect(*arguments):
        subprocess.run([*PREFECT, *arguments], cwd=tmp_path, env=settings, check=True, timeout=300)

    shutil.copy(Path(__file__).parents[2] / "prefect.yaml", tmp_path)
    (tmp_path / "configs").mkdir()
    (tmp_path / "configs/default.yaml").write_text("models: [{path: ../tiny.onnx}]\ndevices: [eyeriss]\n")
    (tmp_path / "elsewhere").mkdir()
    worker = [*PREFECT, "worker", "start", "--pool", "npusweep", "--type", "process", "--limit", "1"]
    with in_background(worker, cwd=tmp_path / "elsewhere", env=settings):
        eventually(lambda: api.get("/work_pools/npusweep").is_success, pause_s=0.2)
        prefect("--no-prompt", "deploy", "--all")
        deployment = api.get("/deployments/name/npusweep-nightly/nightly").json()
        (schedule,) = deployment["schedules"]
        assert schedule["schedule"]["cron"] == "0 2 * * *"
        assert deployment["global_concurrency_limit"] is None
        typed = deployment["parameter_openapi_schema"]["properties"]
        assert set(typed) == {"sweep", "models", "devices", "out"}

        # Schedule a run every minute, starting in a few seconds. A one-off time could pass before the
        # scheduler next polls.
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


def test_serve_reads_the_sweep_afresh_and_fails_with_the_plain_cause(api, run, settings, tmp_path):
    assert run("sweep.yaml").returncode == 0  # the reference for the slowdown gate
    command = [*NPUSWEEP, "serve", "sweep.yaml", "--name", "served", "--cron", "0 3 1 1 *"]
    log = tmp_path / "serve.log"
    with log.open("w") as output, in_background(command, cwd=tmp_path, env=settings, stderr=output) as served:
        address = "/deployments/name/npusweep-nightly/served"
        eventually(lambda: served.poll() is not None or api.get(address).is_success, pause_s=0.2)
        deployment = api.get(address).raise_for_status().json()
        assert deployment["global_concurrency_limit"] is None

        def served_run():
            earlier = len(ended_runs(api, deployment))
            ask_for_run(api, deployment)
            return eventually(lambda: ended_runs(api, deployment)[earlier:])[0]

        larger = "models: [{path: tiny.onnx, dims: {N: 64}}]\ndevices: [eyeriss]\n"
        (tmp_path / "sweep.yaml").write_text(larger + "compare: {max_slowdown_percent: 2}\n")
        assert served_run()["state"]["message"].startswith("1 gate failed")

        (tmp_path / "sweep.yaml").write_text("models: [{path: tiny.onnx}]\ndevices: [eyeris]\n")
        served_run()

    state = ended_runs(api, deployment)[-1]["state"]
    assert state["type"] == "FAILED"
    assert state["message"].startswith(str(tmp_path / "sweep.yaml"))
    assert "'eyeriss'" in state["message"]
    assert [one["active"] for one in api.get(address).json()["schedules"]] == [True]
    assert "1 gate failed" in log.read_text()
    assert "Traceback" not in log.read_text()
    assert [one["name"] for one in api.post("/automations/filter").json()] == ["npusweep-crash-silent-runs"]


@contextmanager
def serving(log, settings, *arguments):
    """Run `npusweep serve` in the log's folder, and yield its process once it is serving or has exited."""
    command = [*NPUSWEEP, "serve", *arguments]
    with (
        log.open("w") as output,
        in_background(command, cwd=log.parent, env=settings, stdout=output, stderr=output) as process,
    ):
        eventually(lambda: process.poll() is not None or "Serving" in log.read_text())
        yield process


def nightly_deployment(api):
    return eventually(lambda: (found := api.get(NIGHTLY)).is_success and found.json(), pause_s=0.2)


def ask_for_run(api, deployment):
    api.post(f"/deployments/{deployment['id']}/create_flow_run", json={}).raise_for_status()


def test_serve_takes_over_its_own_sweeps_deployment_and_no_other(api, settings, tmp_path):
    # Create the deployment with the concurrency limit that an earlier version of npusweep set.
    flow = api.post("/flows/", json={"name": "npusweep-nightly"}).json()
    own = {"sweep": str(tmp_path / "sweep.yaml")}
    earlier = {"name": "nightly", "flow_id": flow["id"], "parameters": own, "concurrency_limit": 1}
    deployment = api.post("/deployments/", json=earlier).raise_for_status().json()
    shutil.copy(tmp_path / "sweep.yaml", tmp_path / "other.yaml")
    (tmp_path / "link.yaml").symlink_to("sweep.yaml")
    log = tmp_path / "serve.log"

    with serving(log, settings, "other.yaml") as other:
        assert other.wait(60) == 2
    assert f"npusweep-nightly/nightly already runs {own['sweep']}" in log.read_text()
    assert "--name NAME" in log.read_text()
    assert "prefect deployment delete npusweep-nightly/nightly" in log.read_text()
    assert nightly_deployment(api)["parameters"] == own

    with serving(log, settings, "link.yaml", "--cron", "0 3 1 1 *") as same:
        (schedule,) = eventually(lambda: nightly_deployment(api)["schedules"], pause_s=0.2)
        assert schedule["schedule"]["cron"] == "0 3 1 1 *"
        assert nightly_deployment(api)["global_concurrency_limit"] is None
        api.delete(f"/deployments/{deployment['id']}").raise_for_status()
        assert same.wait(60) == 2
    assert "no longer has the deployment npusweep-nightly/nightly" in log.read_text()


def test_serve_outlives_its_server_while_idle_and_during_a_run(server, api, settings, tmp_path):
    (tmp_path / "held.py").write_text(HELD_PLUGIN)
    (tmp_path / "sweep.yaml").write_text(HELD_SWEEP)
    log = tmp_path / "serve.log"
    try:
        with serving(log, settings, "sweep.yaml", "--cron", "0 3 1 1 *") as served:
            deployment = nightly_deployment(api)
            # The deployment exists before `serve` has finished registering it. It becomes ready when `serve`
            # first polls for it.
            eventually(lambda: api.get(NIGHTLY).json()["status"] == "READY", pause_s=0.2)
            server.kill()
            eventually(lambda: "The Prefect server doesn't answer" in log.read_text())
            server.start()

            ask_for_run(api, deployment)
            eventually((tmp_path / "passes.log").exists)
            server.kill()
            eventually(lambda: "Cancellation polling task failed" in log.read_text())
            (tmp_path / "go").touch()
            eventually((tmp_path / "reports/latest/report.html").exists)
            server.start()

            ask_for_run(api, deployment)
            eventually(lambda: len(ended_runs(api, deployment)) == 2)
            assert served.poll() is None
    finally:
        server.start()

    assert [run["state_type"] for run in ended_runs(api, deployment)] == ["COMPLETED"] * 2
    assert len({path.resolve() for path in tmp_path.glob("reports/*/report.html")}) == 2
    assert "Traceback" not in log.read_text()


def test_runs_do_not_overlap_though_two_processes_serve_them(api, settings, tmp_path):
    (tmp_path / "held.py").write_text(HELD_PLUGIN)
    (tmp_path / "sweep.yaml").write_text(HELD_SWEEP)
    arguments = (settings, "sweep.yaml", "--cron", "0 3 1 1 *")
    with serving(tmp_path / "a.log", *arguments), serving(tmp_path / "b.log", *arguments):
        deployment = nightly_deployment(api)
        for _ in range(2):
            ask_for_run(api, deployment)
        logs = [tmp_path / "a.log", tmp_path / "b.log"]
        eventually(lambda: any("Waiting for another run" in log.read_text() for log in logs))
        (tmp_path / "go").touch()
        eventually(lambda: len(runs_in(api, deployment, "COMPLETED")) == 2)

    # The second run began its work only after the first run was stored.
    assert set((tmp_path / "passes.log").read_text().split()) == {"False", "True"}


def test_serve_ends_on_sigterm_though_the_server_has_stalled(api, settings, tmp_path):
    with (
        Link(api, stall_at=b"POST /api/artifacts") as link,
        in_background(
            [*NPUSWEEP, "serve", "sweep.yaml"], cwd=tmp_path, env=settings | {"PREFECT_API_URL": link.url}
        ) as served,
    ):
        ask_for_run(api, nightly_deployment(api))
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
    done = npusweep_in_process("serve", *options, cwd=tmp_path)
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
