import csv
import errno
import json
import shutil
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from graphs import device, lowered
from in_process import npusweep_in_process
from markdown_it import MarkdownIt
from sample_run import MODEL, sample_run, stored_runs

from npusweep.analysis.budget import Budget
from npusweep.analysis.preparation.model_record import ModelRecord
from npusweep.analysis.preparation.model_spec import ModelSpec
from npusweep.analysis.preparation.settings import Settings
from npusweep.analysis.simulate import simulate
from npusweep.errors import NpusweepError
from npusweep.report.run_files import store_run
from npusweep.sweep.config.resolved_sweep import Sweep
from npusweep.sweep.config.run_options import Comparing
from npusweep.sweep.runs.manifest import read_manifest
from npusweep.sweep.runs.records import PairRecord, Run
from npusweep.sweep.runs.stored_run import read_run

DPU = device("dpu-b4096-kv260")


def network(first_number=0, wide=None, extra=""):
    """Return the text and graph of six equal convolutions, which are numbered as an exporter would.

    The convolution at index `wide` gets a larger kernel.
    """
    lines, source = [], "x"
    for at in range(6):
        name = f"n{first_number + at}"
        lines.append(f'{name} = Conv<auto_pad="SAME_UPPER">({source}, {"big" if at == wide else "w"})')
        source = name
        if at == 1 and extra:
            lines.append(f"added = {extra}({source})")
            source = "added"
    text = "g (float[1,32,28,28] x) => (float[?] y) { " + "\n".join(lines) + f"\n y = Identity({source}) }}"
    return text, lowered(text, w=(32, 32, 3, 3), big=(32, 32, 5, 5))


def run_of(models, chip=DPU, budget=None, level="all", **keys):
    """Return a simulated run. `models` maps each name to a network, or to None for a model that fails."""
    records = {
        name: ModelRecord(name, "default", None if net else "truncated", net and net[0])
        for name, net in models.items()
    }
    pairs = [
        PairRecord(records[name], chip.name, net and simulate(net[1], chip), records[name].error)
        for name, net in models.items()
    ]
    specs = tuple(ModelSpec(name=name, source=f"/{name}.onnx", budget=budget or Budget()) for name in models)
    sweep = Sweep(models=specs, devices=(chip.name,), variants={"default": Settings(level=level)}, **keys)
    return Run(datetime(2026, 1, 2, tzinfo=UTC), sweep, True, (chip,), tuple(records.values()), tuple(pairs))


def changes_after(out, *runs):
    for run in runs:
        folder = store_run(run, out)
    return {change.model: change for change in read_manifest(folder).changes}


def test_every_verdict(tmp_path):
    plain, wide = network(), network(wide=3)
    before = {"slower": plain, "faster": wide, "unchanged": plain, "newly failing": plain, "fixed": None}
    after = {"slower": wide, "faster": plain, "unchanged": plain, "newly failing": None, "fixed": plain}
    changes = changes_after(
        tmp_path,
        run_of(before | {"removed": plain, "not comparable": None}),
        run_of(after | {"new": plain, "not comparable": None}),
    )
    assert len(changes) == 8
    assert all(change.verdict == name for name, change in changes.items())
    assert (
        changes["slower"].delta_ms
        == -changes["faster"].delta_ms
        == pytest.approx(sum(changes["slower"].layer_deltas_ms))
    )
    with (tmp_path / "latest/changes.csv").open() as file:
        first = next(csv.DictReader(file))
    assert list(first)[:7] == ["model", "device", "variant", "verdict", "cause", "delta_ms", "layers"]
    assert (first["cause"], first["layers"]) == ("model", "n3")


def test_layers_are_matched_through_renumbering_and_a_new_fallback_is_called_out(tmp_path):
    chip = device(DPU, host={"handover_us": 0, "cycles_per_element": 0.1})
    runs = (run_of({"m": one}, chip) for one in (network(), network(1, wide=4, extra="Sin")))
    change = changes_after(tmp_path, *runs)["m"]
    assert change.layers[:2] == ("n5", "added")
    assert not {"n1", "n4", "n6"} & set(change.layers)
    assert change.notes == ("new host fallback: added (the NPU has no Sin)",)


def test_each_cause_is_told_apart(tmp_path, monkeypatch):
    models, slow = {"m": network()}, device(DPU, clock_mhz=100)
    assert changes_after(tmp_path, run_of(models), run_of(models, slow))["m"].cause == ("device",)
    assert changes_after(tmp_path, run_of(models, level="basic"))["m"].cause == ("device", "settings")
    monkeypatch.setattr("npusweep.sweep.runs.manifest.code_hash", lambda: "later")
    assert changes_after(tmp_path, run_of({"m": network(wide=0)}, level="basic"))["m"].cause == (
        "model",
        "npusweep",
    )


def test_a_new_accuracy_record_is_not_blamed_on_the_device(tmp_path):
    checked = device(DPU, description="refitted", accuracy={"evidence": "measured", "mean_error_percent": 30})
    runs = run_of({"m": network()}), run_of({"m": network(wide=0)}, checked)
    assert changes_after(tmp_path, *runs)["m"].cause == ("model",)


def test_gates_break_only_past_their_limits(tmp_path):
    models = {"m": network(extra="Sin")}
    result = run_of(models).pairs[0].simulation
    limits = {"latency_ms": result.latency_ms, "peak_sram_kib": result.peak_sram_bytes / 1024}
    met = read_manifest(store_run(run_of(models, budget=Budget(**limits, fits=True)), tmp_path))
    assert (met.broken_gates, met.unchecked_gates) == ((), ())
    tight = Budget(**{key: limit * 0.99 for key, limit in limits.items()}, no_fallback=True)
    assert len(read_manifest(store_run(run_of(models, budget=tight), tmp_path)).broken_gates) == 3


def test_a_pinned_baseline_keeps_a_regression_in_view_and_is_never_pruned(tmp_path):
    baseline = store_run(run_of({"m": network()}), tmp_path)
    for allowed_percent, broken in ((5, 1), (5, 1), (500, 0)):
        compare = Comparing(baseline=str(baseline), max_slowdown_percent=allowed_percent)
        folder = store_run(run_of({"m": network(wide=0)}, compare=compare, keep_runs=1), tmp_path)
        assert len(read_manifest(folder).broken_gates) == broken
    assert stored_runs(tmp_path) == [baseline, folder]


def test_a_disk_that_fills_while_the_report_is_written_leaves_the_earlier_run(tmp_path, monkeypatch):
    first = store_run(sample_run(), tmp_path)

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("npusweep.report.run_files.summary_markdown", full)
    with pytest.raises(NpusweepError, match="No space left"):
        store_run(sample_run(), tmp_path)
    assert (stored_runs(tmp_path), read_run(tmp_path).name) == ([first], first.name)


def test_names_stay_text_in_the_summary_and_survive_the_store(tmp_path):
    run = sample_run()
    store_run(run, tmp_path)
    slower = tuple(
        replace(pair, simulation=pair.simulation and replace(pair.simulation, latency_ms=9))
        for pair in run.pairs
    )
    folder = store_run(replace(run, pairs=slower), tmp_path)
    tokens = [
        child
        for token in MarkdownIt().parse((folder / "summary.md").read_text("utf-8"))
        for child in token.children or ()
    ]
    assert not [token for token in tokens if token.type in ("html_inline", "link_open", "image")]
    assert f"{MODEL} on eyeriss" in [token.content for token in tokens if token.type == "code_inline"]
    assert (
        read_run(folder).layers[MODEL, "eyeriss", "default"][0].layer
        == run.pairs[0].simulation.layers[0].layer
    )


def test_the_command_compares_any_two_runs_and_refuses_a_newer_format(tmp_path):
    def compare(*arguments):
        return npusweep_in_process("compare", *arguments, cwd=tmp_path)

    store_run(run_of({"m": network()}), tmp_path)
    (tmp_path / "other").mkdir()
    slower = store_run(run_of({"m": network(wide=2)}), tmp_path / "other")
    shown = compare(tmp_path, slower, "--max-slowdown", 1)
    assert (shown.returncode, "m on dpu-b4096-kv260: slower" in shown.stdout, "n2 +" in shown.stdout) == (
        3,
        True,
        True,
    )
    newer = shutil.copytree(slower, tmp_path / "newer")
    (newer / "run.json").write_text(json.dumps({"schema_version": 99}))
    refused = compare(slower, newer)
    assert (refused.returncode, "format version 99" in refused.stderr) == (2, True)
