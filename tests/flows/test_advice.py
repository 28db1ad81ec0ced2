"""Test advice and a model's target devices through `npusweep run`."""

import json
from functools import cache
from importlib.resources import files

import pandas as pd
import pytest
import yaml
from command_line import eventually
from pasting import OnePair, lowered
from real_runs import newest_flow_run, task_states
from sampling import EVERY_CASE

from npusweep.analysis.simulate import simulate
from npusweep.sweep.jobs.job_files import JOB


def table(folder, name):
    return pd.read_csv(folder / f"reports/latest/{name}.csv")


def test_advice_on_the_default_sweep_saves_what_it_says_when_pasted(run, tmp_path):
    devices = [] if EVERY_CASE else ["dpu-b4096-kv260", "ethos-u55-128", "rk3588"]
    done = run(*(f"--device={name}" for name in devices))
    assert done.returncode == 0, done.stderr
    # A file that isn't ASCII would start with a byte-order mark, which confuses simple CSV readers.
    assert all(
        (tmp_path / f"reports/latest/{name}.csv").read_bytes().isascii() for name in ("results", "advice")
    )
    before_ms = table(tmp_path, "results").set_index(["model", "device"]).latency_ms
    written = yaml.safe_load((files("npusweep.configs") / "default.yaml").read_text())
    entries = {entry["builtin"]: entry for entry in written["models"]}
    graph_of = cache(lambda encoded_job: lowered(JOB.decode(encoded_job))[1])

    advice = table(tmp_path, "advice")
    verbs = advice.action.str.split().str[0]
    # Draw two rows for each kind of advice, since pasting every row takes as long as the sweep.
    for row in advice.sample(frac=1, random_state=0).groupby(verbs).head(2).itertuples():
        name, _, phase = row.model.partition("/")
        pair = OnePair(tmp_path, entries[name], row.device, row=int(phase == "decode"))
        job, device = pair.read(row.scope, json.loads(row.entry))
        after_ms = simulate(graph_of(JOB.encode(job)), device).latency_ms
        assert before_ms[row.model, row.device] - after_ms == pytest.approx(row.saving_ms, rel=1e-6), row
        assert after_ms == pytest.approx(row.after_ms)

    assert set(verbs) >= {"Replace", "Leave", "Shrink", "Supply", "Run", "Double"}
    top = advice[(advice.model == "yolo_detector") & (advice.device == "dpu-b4096-kv260")].iloc[0]
    assert (top.action, top.caveat) == ("Replace SiLU with Relu", "needs retraining")


TARGETS = """
devices: [ethos-u55-128, rk3588]
models:
  - {builtin: keyword_spotter, devices: ethos-u55-128, optimization: {level: disabled}}
  - {builtin: small_vit, budget: {latency_ms: {ethos-u55-128: %s, rk3588: 100}}}
"""


def test_a_new_budget_is_fixed_without_simulating_the_pairs_again(api, run, tmp_path):
    def advice_tasks():
        eventually(lambda: "write report" in task_states(api, newest_flow_run(api)), limit_s=30, pause_s=0.2)
        return [name for name in task_states(api, newest_flow_run(api)) if name.startswith("advise")]

    (tmp_path / "sweep.yaml").write_text(TARGETS % 1000)
    assert run("sweep.yaml").returncode == 0
    results = table(tmp_path, "results")
    assert list(
        zip(results.model, results.device, results.nodes_after < results.nodes_before, strict=True)
    ) == [
        ("keyword_spotter", "ethos-u55-128", False),
        ("small_vit", "ethos-u55-128", True),
        ("small_vit", "rk3588", True),
    ]
    assert results.remedy.isna().all()

    (tmp_path / "sweep.yaml").write_text(TARGETS % round(0.99 * results.latency_ms[1], 2))
    found = []
    for tasks in (["advise on small_vit"], []):
        done = run("sweep.yaml")
        assert (done.returncode, advice_tasks()) == (3, tasks)
        assert table(tmp_path, "results").cached.all()
        assert table(tmp_path, "results").remedy[1] in done.stdout
        found.append((tmp_path / "reports/latest/advice.csv").read_bytes())
    assert found[0] == found[1]


CRASHES_WHEN_SMALLER = """
import os

def strike(model):
    if model.graph.inputs[0].shape[2] < 64:
        os.abort()
"""


def test_a_crash_while_advising_loses_no_figure_and_is_reported(run, tmp_path):
    (tmp_path / "faults.py").write_text(CRASHES_WHEN_SMALLER)
    (tmp_path / "sweep.yaml").write_text(
        "models: {builtin: yolo_detector, dims: {height: 64, width: 64}}\ndevices: eyeriss\n"
        "optimization: {custom_optimizers: 'faults:strike'}"
    )
    done = run("sweep.yaml")
    assert done.returncode == 0, done.stderr
    (row,) = table(tmp_path, "results").itertuples()
    assert row.latency_ms > 0
    assert "Part of the advice is missing" in row.notes
