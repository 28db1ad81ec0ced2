"""Test runs on a Dask scheduler and its workers, each of which is started as a separate command."""

import sys
from contextlib import ExitStack
from types import SimpleNamespace

import pandas as pd
import psutil
import pytest
from command_line import environment, eventually, in_background
from distributed import Client
from faulty_models import write_chain
from real_runs import Link, free_port, newest_flow_run, paused_worker, started, task_states

from npusweep.flows import dask_cluster

DASK = [sys.executable, "-m", "dask"]
SWEEP = ("models", "--device", "eyeriss", "--device", "ethos-u55-128", "--no-cache")


@pytest.fixture
def cluster(request, prefect_home, tmp_path):
    """Start a scheduler with one worker, or with as many as the test's parameter says."""
    count = getattr(request, "param", 1)
    for index in range(3):
        write_chain(tmp_path / f"models/m{index}.onnx", width=8 << index)
    address = f"tcp://127.0.0.1:{free_port()}"
    options = {"cwd": tmp_path, "env": environment(PREFECT_HOME=prefect_home, DO_NOT_TRACK=1), "grace_s": 0}
    local = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--host"]
    with ExitStack() as stack:
        scheduler = stack.enter_context(in_background([*DASK, "scheduler", *local, address], **options))
        worker = [*DASK, "worker", address, "--nthreads", "1", "--no-nanny", *local, "127.0.0.1"]
        workers = [stack.enter_context(in_background(worker, **options)) for _ in range(count)]
        with Client(address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(count, timeout=120)
        yield SimpleNamespace(address=address, scheduler=scheduler, workers=workers)


@pytest.mark.parametrize("cluster", [2], indirect=True)
def test_losing_one_of_two_workers_changes_no_result(api, prefect_home, run, tmp_path, cluster):
    settings = {"cwd": tmp_path, "PREFECT_HOME": prefect_home, "PREFECT_API_URL": api.base_url}
    assert run(*SWEEP, "--out", "threads").returncode == 0

    with started(*SWEEP, "--out", "dask", "--dask", cluster.address, **settings) as sweep:
        paused_worker(cluster.workers[0], "pair_child")
        cluster.workers[0].kill()
        _, errors = sweep.communicate(timeout=300)

    assert sweep.returncode == 0, errors
    for table in ("results.csv", "layers.csv"):
        expected, found = (pd.read_csv(tmp_path / out / "latest" / table) for out in ("threads", "dask"))
        pd.testing.assert_frame_equal(found, expected)
    flow_run = newest_flow_run(api)
    all_done = ["COMPLETED"] * (3 + 6 + 1)
    eventually(lambda: list(task_states(api, flow_run).values()) == all_done, limit_s=60, pause_s=0.2)


def test_losing_the_scheduler_fails_the_unfinished_pairs_with_the_cause(api, prefect_home, tmp_path, cluster):
    settings = {"cwd": tmp_path, "PREFECT_HOME": prefect_home, "PREFECT_API_URL": api.base_url}
    with started(*SWEEP, "--dask", cluster.address, **settings) as sweep:
        paused_worker(cluster.workers[0], "model_child")
        cluster.scheduler.kill()
        _, errors = sweep.communicate(timeout=100)

    assert sweep.returncode == 1, errors
    assert "Traceback" not in errors
    results = pd.read_csv(tmp_path / "reports/latest/results.csv")
    assert len(results) == 6
    assert set(results.error.dropna()) == {f"The Dask scheduler at {cluster.address} stopped answering."}


def test_workers_need_no_prefect_server_to_do_their_tasks(api, prefect_home, tmp_path, cluster):
    worker = psutil.Process(cluster.workers[0].pid)
    worker.suspend()
    with (
        Link(api) as link,
        started(
            *SWEEP,
            "--dask",
            cluster.address,
            cwd=tmp_path,
            PREFECT_HOME=prefect_home,
            PREFECT_API_URL=link.url,
        ) as sweep,
    ):
        eventually(lambda: any(tmp_path.glob("reports/.work/*/open")))
        link.cut()
        worker.resume()
        _, errors = sweep.communicate(timeout=100)
    assert sweep.returncode == 0, errors


def test_a_cluster_without_workers_is_given_up(cluster, monkeypatch):
    monkeypatch.setattr(dask_cluster, "NO_WORKER_LIMIT_S", 2)
    with Client(cluster.address, set_as_default=False) as client:
        watch = dask_cluster.ClusterWatch(client, "It")
        assert watch.why_lost() is None
        for worker in cluster.workers:
            worker.kill()
        assert eventually(watch.why_lost) == "It has had no worker for 2 s."
