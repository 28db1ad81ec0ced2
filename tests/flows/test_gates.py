"""Test the slowdown gate's exit statuses and messages through `npusweep run`."""

import re
import shlex
import time

import pandas as pd
from faulty_models import write_chain
from in_process import npusweep_in_process

SWEEP = "models: [models/*.onnx]\ndevices: [eyeriss]\ncompare: {max_slowdown_percent: 2}\n"


def test_a_slowdown_is_caught_after_a_failure_a_renamed_run_and_a_renamed_model(run, tmp_path):
    (tmp_path / "sweep.yaml").write_text(SWEEP)
    model = write_chain(tmp_path / "models/net_v1.onnx")
    first = run("sweep.yaml")
    assert (first.returncode, first.stdout.startswith("Warning: the slowdown is not checked")) == (0, True)
    (tmp_path / "reports/latest").resolve().rename(tmp_path / "reports/release-1")
    time.sleep(1)  # runs are named by the second, and the next run must not reuse the renamed run's name

    model.write_bytes(model.read_bytes()[:100])
    assert run("sweep.yaml").returncode == 1

    model.unlink()
    write_chain(tmp_path / "models/net_v2.onnx", width=256)
    slow = run("sweep.yaml")
    assert slow.returncode == 3
    for text in (
        "Against release-1: 1 slower",
        "weights: 7,040 → 78,080",
        "ms slower than net_v1, over the 2%",
    ):
        assert text in slow.stdout

    write_chain(tmp_path / "models/added.onnx", seed=1)
    assert npusweep_in_process("accept", cwd=tmp_path).returncode == 0
    unchecked = run("sweep.yaml", "--fail-unchecked", "--baseline", "reports/latest")
    assert unchecked.returncode == 3
    assert "1 gate not checked, which fails the run" in unchecked.stdout
    assert unchecked.stdout.startswith("Gate failed: the slowdown is not checked")


def test_a_slowdown_fails_through_runs_by_hand_and_retries_until_it_is_accepted(api, run, tmp_path):
    (tmp_path / "sweep.yaml").write_text(SWEEP)
    write_chain(tmp_path / "models/net.onnx")
    assert run("sweep.yaml").returncode == 0
    write_chain(tmp_path / "models/net.onnx", width=256)
    assert run("models/net.onnx", "-d", "eyeriss").returncode == 0
    for _ in range(2):
        slow = run("sweep.yaml")
        assert (slow.returncode, "over the 2% allowed" in slow.stdout) == (3, True)

    newest = api.post("/flow_runs/filter", json={"sort": "START_TIME_DESC", "limit": 1}).json()[0]
    assert "To accept the slowdown, run `npusweep accept reports/" in newest["state"]["message"]
    command = re.search(r"To accept the slowdown, run `npusweep (.+)`", slow.stdout)[1]
    assert npusweep_in_process(*shlex.split(command), cwd=tmp_path).returncode == 0
    assert run("sweep.yaml").returncode == 0

    (tmp_path / "sweep.yaml").write_text(
        "models: [models/*.onnx]\ndevices: [rk3588]\nbudget: {energy_mj: 99}"
    )
    unproven = run("sweep.yaml")
    assert unproven.returncode == 3
    assert "Gate failed: net on rk3588: the energy budget can't be shown to hold" in unproven.stdout


def test_no_budget_passes_for_work_that_was_not_counted(run, shared, tmp_path):
    def run_models(*entries, latency="100"):
        models = "".join(f"  - {{path: {shared / 'faults'}/{entry}}}\n" for entry in entries)
        text = f"models:\n{models}devices: [rk3588, ethos-u55-128]\nbudget:\n  latency_ms: {latency}\n"
        (tmp_path / "sweep.yaml").write_text(text)
        return run("sweep.yaml")

    unproven = run_models(
        "unknown_operator.onnx", f"range_len.onnx, samples: {shared / 'faults/range_len.npz'}"
    )
    assert unproven.returncode == 3
    assert "on rk3588: the budget can't be shown to hold: the work of acme.MyConv is not" in unproven.stdout
    assert "on ethos-u55-128: the budget can't be shown to hold: the model doesn't fit" in unproven.stdout
    assert pd.read_csv(tmp_path / "reports/latest/results.csv").macs.iloc[-1] == 577_280_000

    causes = {
        "range_len.onnx": "add `sizes: {t: [SIZE]}`",
        "loop_open_count.onnx": "the number of passes of Loop 'y' depends on the data",
        "open_size.tflite": "'x' is [1, ?, ?, 3]",
        "bad_concat.onnx, inputs: {x: 1x8x45x80}": "(Concat) can't take inputs of shapes [1, 8, 46, 80]",
        "loop_without_body.onnx": "lacks its required attribute 'body'",
    }
    failed = run_models(*causes)
    assert (failed.returncode, [cause for cause in causes.values() if cause not in failed.stderr]) == (1, [])
    assert pd.read_csv(tmp_path / "reports/latest/results.csv").latency_ms.isna().all()

    left_empty = run_models("range_len.onnx", latency="")
    assert (left_empty.returncode, "budget.latency_ms: is left empty" in left_empty.stderr) == (2, True)
