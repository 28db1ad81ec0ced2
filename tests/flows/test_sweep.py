"""Test `npusweep run` against real Prefect servers.

Each run takes seconds, so each test checks several things.
"""

import hashlib
import json
import os
import signal

import pandas as pd
import psutil
import pytest
from command_line import (
    TINY_MACS,
    eventually,
    has_ended,
    npusweep,
    write_tiny_model,
)
from real_runs import closed_port, newest_flow_run, running, task_states

SWEEP = """
models:
  - path: tiny.onnx
  - path: junk.onnx
  - path: absent.onnx
devices: [eyeriss, ethos-u55-128]
variants:
  raw: {level: disabled}
  full: {}
"""


@pytest.mark.quick
def test_bad_models_fail_alone_and_the_flow_ends_failed(api, prefect_home, tmp_path):
    tiny = write_tiny_model(tmp_path / "tiny.onnx")
    (tmp_path / "junk.onnx").write_text("not a model")
    (tmp_path / "sweep.yaml").write_text(SWEEP)

    done = npusweep(
        "run", "sweep.yaml", cwd=tmp_path, PREFECT_HOME=prefect_home, PREFECT_API_URL=api.base_url
    )

    assert done.returncode == 1, done.stderr
    assert "junk (raw) failed on every device" in done.stderr
    assert "Traceback" not in done.stderr
    latest = tmp_path / "reports/latest"
    assert done.stdout.endswith(f"Report: reports/{latest.resolve().name}/report.html\n")

    results = pd.read_csv(latest / "results.csv")
    assert list(zip(results.model, results.variant, results.device, results.status, strict=True)) == [
        (model, variant, device, "ok" if model == "tiny" else "failed")
        for model in ("tiny", "junk", "absent")
        for variant in ("raw", "full")
        for device in ("eyeriss", "ethos-u55-128")
    ]
    good = results[results.status == "ok"].set_index(["variant", "device"])
    assert set(good.macs) == {TINY_MACS}
    assert list(good.nodes_after) == [3, 3, 2, 2]
    summed = pd.read_csv(latest / "layers.csv").groupby(["variant", "device"]).latency_ms.sum()
    assert summed.to_dict() == pytest.approx(good.latency_ms.to_dict())
    assert pd.read_csv(latest / "passes.csv").nodes_removed.sum() == 1
    manifest = json.loads((latest / "run.json").read_bytes())
    assert manifest["model_hashes"]["tiny"] == hashlib.sha256(tiny.read_bytes()).hexdigest()

    flow_run = newest_flow_run(api)
    assert flow_run["state_type"] == "FAILED"
    assert flow_run["state"]["message"].startswith("8 of 12 pairs failed")
    expected = {
        "prepare tiny (full)": "COMPLETED",
        "prepare junk (full)": "FAILED",
        "simulate tiny (raw) on eyeriss": "COMPLETED",
    }
    eventually(lambda: expected.items() <= task_states(api, flow_run).items(), limit_s=30, pause_s=0.2)


@pytest.mark.parametrize("worker", ["model_child", "pair_child"])
def test_a_killed_process_fails_only_its_own_work(api, prefect_home, tmp_path, worker):
    for name in "ab":
        write_tiny_model(tmp_path / f"{name}.onnx")
    settings = {"PREFECT_HOME": prefect_home, "PREFECT_API_URL": api.base_url}
    with running("a.onnx", "b.onnx", "--device", "eyeriss", cwd=tmp_path, paused=worker, **settings) as (
        sweep,
        child,
    ):
        child.kill()
        assert sweep.wait(300) == 1
    results = pd.read_csv(tmp_path / "reports/latest/results.csv")
    assert sorted(results.status) == ["failed", "ok"]
    assert "was killed" in results.error.dropna().item()


def test_the_temporary_server_records_a_completed_run_despite_a_proxy(api, prefect_home, tmp_path):
    write_tiny_model(tmp_path / "tiny.onnx")
    options = ["--device", "eyeriss", "--input", "x=2,3,8,8", "--no-verify", "--out", "runs"]

    # The proxy's port is closed, so any request that is sent through the proxy fails.
    with closed_port() as port:
        proxy = dict.fromkeys(["http_proxy", "HTTPS_PROXY"], f"http://127.0.0.1:{port}")
        proxy["all_proxy"] = f"socks5://127.0.0.1:{port}"
        exempt = dict.fromkeys(["no_proxy", "NO_PROXY"], "")
        done = npusweep(
            "run", "tiny.onnx", *options, cwd=tmp_path, PREFECT_HOME=prefect_home, **proxy, **exempt
        )

    assert done.returncode == 0, done.stderr
    assert len(done.stderr.splitlines()) == 1, done.stderr
    row = pd.read_csv(tmp_path / "runs/latest/results.csv").iloc[0]
    assert (row.macs, row.verified) == (2 * TINY_MACS, "skipped")
    flow_run = newest_flow_run(api)
    assert flow_run["state_type"] == "COMPLETED"
    names = ["prepare tiny", "simulate tiny on eyeriss", "write report"]
    assert task_states(api, flow_run) == dict.fromkeys(names, "COMPLETED")


@pytest.mark.parametrize(
    ("ending", "worker"),
    [(signal.SIGINT, "model_child"), (signal.SIGTERM, "pair_child"), (signal.SIGKILL, "pair_child")],
    ids=["ctrl-c", "terminate", "kill"],
)
def test_an_ended_run_leaves_no_process_and_no_report(api, prefect_home, tmp_path, ending, worker):
    write_tiny_model(tmp_path / "tiny.onnx")
    with running("tiny.onnx", cwd=tmp_path, paused=worker, PREFECT_HOME=prefect_home) as (sweep, _):
        started = psutil.Process(sweep.pid).children(recursive=True)
        # A terminal sends Ctrl-C to the whole process group.
        (os.killpg if ending == signal.SIGINT else os.kill)(sweep.pid, ending)
        output, errors = sweep.communicate(timeout=120)
    eventually(lambda: all(map(has_ended, started)), limit_s=30)
    assert list((tmp_path / "reports").glob("[!.]*")) == []
    if ending != signal.SIGKILL:
        assert (sweep.returncode, output, errors.splitlines()[1:]) == (130, "", ["Interrupted."])
        assert newest_flow_run(api)["state_type"] == "CRASHED"
        assert list(tmp_path.glob("reports/.work/*")) == []


@pytest.mark.parametrize("command", ["run", "serve"])
def test_a_server_that_does_not_answer_is_a_configuration_error(tmp_path, command):
    with closed_port() as port:
        url = f"http://127.0.0.1:{port}/api"
        done = npusweep(command, cwd=tmp_path, PREFECT_HOME=tmp_path, PREFECT_API_URL=url)
    assert done.returncode == 2
    assert f"server at {url} doesn't answer" in done.stderr
