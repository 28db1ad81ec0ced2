"""A run must end and give the cause, whatever happens to the Prefect server.

Each wait here is much shorter than Prefect's own timeouts.
"""

import json
import re
import resource
import sqlite3
import subprocess
import sys
from contextlib import closing
from importlib import resources

import pytest
import yaml
from command_line import NPUSWEEP, environment, eventually, npusweep, write_tiny_model
from real_runs import Link, newest_flow_run, running, started

# These tests spend much of their time waiting, so they run beside the others, on a server of their own.
pytestmark = pytest.mark.xdist_group("deployments")

PAIR = ("tiny.onnx", "--device", "eyeriss")


@pytest.fixture(autouse=True)
def tiny(tmp_path):
    write_tiny_model(tmp_path / "tiny.onnx")


@pytest.mark.parametrize(("fault", "cause"), [("junk", "file is not a database"), ("full", "disk")])
def test_a_temporary_server_that_cannot_start_names_the_cause(tmp_path, fault, cause):
    database = tmp_path / "home/prefect.db"
    database.parent.mkdir()
    database.write_bytes(b"junk" * 999 if fault == "junk" else b"")

    done = subprocess.run(
        [*NPUSWEEP, "run", *PAIR],
        cwd=tmp_path,
        env=environment(PREFECT_HOME=database.parent, PYTHONDONTWRITEBYTECODE=1),
        preexec_fn=lambda: fault == "full" and resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192)),
        capture_output=True,
        text=True,
        timeout=100,
    )

    assert done.returncode == 2
    assert f"error: Prefect's temporary server can't start: {database}: {cause}" in done.stderr
    assert "Traceback" not in done.stderr
    assert fault == "full" or database.read_bytes() == b"junk" * 999


def test_a_database_that_is_damaged_within_is_named(api, prefect_home, tmp_path):
    database = tmp_path / "prefect.db"
    with closing(sqlite3.connect(prefect_home / "prefect.db")) as sound:
        sound.execute("VACUUM INTO ?", (str(database),))
    with closing(sqlite3.connect(database)) as copy:
        query = "SELECT (rootpage - 1) * page_size FROM sqlite_master, pragma_page_size WHERE name = 'flow'"
        (offset,) = copy.execute(query).fetchone()
    with database.open("rb+") as file:
        file.seek(offset)
        file.write(b"junk" * 100)
    done = npusweep("run", *PAIR, cwd=tmp_path, PREFECT_HOME=tmp_path, PREFECT_CLIENT_MAX_RETRIES=0)
    assert done.returncode == 2
    assert re.search(f"server failed: {database}: .*(damaged|malformed)", done.stderr), done.stderr


def test_a_proxy_of_an_unknown_kind_is_named(tmp_path):
    done = npusweep("run", *PAIR, cwd=tmp_path, PREFECT_HOME=tmp_path, all_proxy="socks://127.0.0.1:1")
    assert (done.returncode, "error: all_proxy: expected one of" in done.stderr) == (2, True)


def test_the_status_stands_though_nobody_reads_the_results(api, prefect_home, tmp_path):
    with started(*PAIR, cwd=tmp_path, PREFECT_HOME=prefect_home, PREFECT_API_URL=api.base_url) as sweep:
        sweep.stdout.close()
        assert sweep.wait(100) == 0, sweep.stderr.read()


def test_a_wrong_prefect_setting_is_named(tmp_path):
    done = npusweep("run", *PAIR, cwd=tmp_path, PREFECT_HOME=tmp_path, PREFECT_FLOWS_HEARTBEAT_FREQUENCY=5)
    assert done.returncode == 2
    assert "heartbeat_frequency is '5': Input should be greater than or equal to 30" in done.stderr


def test_the_verdict_is_given_though_the_server_is_lost(api, prefect_home, tmp_path):
    (tmp_path / "sweep.yaml").write_text(
        "models: [{path: tiny.onnx}]\ndevices: [eyeriss]\nbudget: {no_fallback: true}\n"
    )
    with (
        Link(api) as link,
        running("sweep.yaml", cwd=tmp_path, PREFECT_HOME=prefect_home, PREFECT_API_URL=link.url) as (
            sweep,
            child,
        ),
    ):
        link.cut()
        child.resume()
        output, errors = sweep.communicate(timeout=100)

    assert sweep.returncode == 3, errors
    assert output.endswith(f"Report: reports/{(tmp_path / 'reports/latest').resolve().name}/report.html\n")
    (warning,) = errors.splitlines()[1:]
    assert warning.startswith(f"warning: The Prefect server at {link.url} stopped answering")


def test_a_slowdown_is_reported_again_if_sigterm_came_before_its_verdict(api, prefect_home, run, tmp_path):
    settings = {"cwd": tmp_path, "PREFECT_HOME": prefect_home}
    slower = (*PAIR, "--input", "x=64,3,8,8", "--max-slowdown", "2")
    assert run(*PAIR).returncode == 0

    # Artifacts are sent just after the run is stored, so the link stalls at that point. The server then never
    # learns of the crash either.
    with (
        Link(api, stall_at=b"POST /api/artifacts") as link,
        started(*slower, PREFECT_API_URL=link.url, **settings) as sweep,
    ):
        assert link.stalled.wait(180)
        sweep.terminate()
        _, errors = sweep.communicate(timeout=30)
    stored = (tmp_path / "reports/latest").resolve()
    assert (sweep.returncode, errors.splitlines()[1:]) == (
        130,
        [f"Interrupted, after the run was stored in {stored}"],
    )

    retry = run(*slower)
    assert retry.returncode == 3, retry.stdout
    assert "Gate failed: tiny on eyeriss" in retry.stdout


def test_the_shipped_automation_crashes_a_killed_run_and_no_other(api, prefect_home, tmp_path):
    settings = {"PREFECT_HOME": prefect_home, "PREFECT_API_URL": api.base_url}
    automation = yaml.safe_load(
        resources.files("npusweep.configs").joinpath("automations/killed-runs.yaml").read_text()
    )
    automation["trigger"]["within"] = 20
    (tmp_path / "automation.json").write_text(json.dumps(automation))
    create = [sys.executable, "-m", "prefect", "automation", "create", "--from-file", "automation.json"]
    subprocess.run(create, cwd=tmp_path, env=environment(DO_NOT_TRACK=1, **settings), check=True, timeout=100)
    try:
        assert npusweep("run", *PAIR, cwd=tmp_path, **settings).returncode == 0
        finished = newest_flow_run(api)
        with running(*PAIR, "--no-cache", cwd=tmp_path, **settings) as (sweep, _):
            sweep.kill()
        eventually(lambda: newest_flow_run(api)["state_type"] == "CRASHED", pause_s=0.5)
    finally:
        for one in api.post("/automations/filter").json():
            api.delete(f"/automations/{one['id']}").raise_for_status()

    killed = newest_flow_run(api)
    assert "heartbeats stopped" in killed["state"]["message"]
    assert api.get(f"/flow_runs/{finished['id']}").json()["state_type"] == "COMPLETED"
    # Prefect sometimes acts twice on the same silent run, so the number of actions is not checked.
    actions = {"event": {"prefix": ["prefect.automation.action.triggered"]}}
    events = eventually(lambda: api.post("/events/filter", json={"filter": actions}).json()["events"])
    related = {resource["prefect.resource.id"] for event in events for resource in event["related"]}
    acted_on = {one for one in related if one.startswith("prefect.flow-run.")}
    assert acted_on == {f"prefect.flow-run.{killed['id']}"}
