"""Test how the terminal and a run's files show ranges, uncertain budgets and contexts."""

import csv
from dataclasses import replace

import pytest
from printed_text import words
from sample_run import (
    GOOD,
    judged_alone,
    sample_run,
    with_budget,
    with_first_pair,
    write_alone,
)

from npusweep.analysis.budget import Budget
from npusweep.devices.evidence import Evidence
from npusweep.report.content.listings import device_listing
from npusweep.report.content.overview import overview_of
from npusweep.report.terminal.changes import show_changes
from npusweep.report.terminal.pair import show_pair
from npusweep.report.terminal.run import show_overview
from npusweep.sweep.runs.manifest import read_manifest

# The run's only pair takes 1.5 ms, with a range of 1.2 to 1.8 ms.
RUN = sample_run([replace(GOOD, model="net")], ["chip"])
UNUSUAL = with_first_pair(RUN, fps=2000, contexts=2, outside_evidence=("attention", "a batch of 8"))


def test_the_table_has_ranges_marks_and_pipelines():
    text = words(show_overview, overview_of(judged_alone(UNUSUAL).results))
    assert "net *~1.50 1.20–1.80" in text
    assert "~ the model is unlike those the device was checked on" in text
    assert "net chip *~1.50 1.20–1.80 2,000 2" in text
    assert "Pipelined" not in words(show_overview, overview_of(judged_alone(RUN).results))


def test_a_pair_shows_its_range_and_no_narrower_error():
    text = words(show_pair, UNUSUAL.pairs[0], UNUSUAL.devices[0])
    assert (
        "Latency 1.50 ms Range 1.20–1.80 ms, expected to contain the real latency 4 times in 5 "
        "Throughput 2,000 fps Contexts 2"
    ) in text
    assert "wider - attention - a batch of 8" in text
    assert "4.5%" not in text


def test_the_columns_are_in_the_files(tmp_path):
    write_alone(UNUSUAL, tmp_path)
    with (tmp_path / "results.csv").open(newline="") as file:
        (row,) = csv.DictReader(file)
    assert (float(row["latency_low_ms"]), float(row["latency_high_ms"])) == pytest.approx((1.2, 1.8))
    assert (row["outside_evidence"], row["contexts"]) == ("attention | a batch of 8", "2")
    assert read_manifest(tmp_path).results[0].outside_evidence == ("attention", "a batch of 8")


@pytest.mark.parametrize(
    ("limit_ms", "broken", "uncertain"), [(1.1, 1, 0), (1.3, 1, 1), (1.7, 0, 1), (1.9, 0, 0)]
)
def test_a_budget_in_the_range_is_uncertain_and_the_gate_goes_by_the_figure(
    tmp_path, limit_ms, broken, uncertain
):
    write_alone(with_budget(RUN, Budget(latency_ms=limit_ms)), tmp_path)
    manifest = read_manifest(tmp_path)
    assert (len(manifest.broken_gates), len(manifest.uncertain_gates)) == (broken, uncertain)
    assert words(show_changes, manifest).count("Budget uncertain: net on chip") == uncertain
    assert (tmp_path / "summary.md").read_text(encoding="utf-8").count("**Uncertain budgets**") == uncertain


def test_the_list_of_devices_has_the_range_on_a_real_chip():
    measured = Evidence(evidence="measured", low_factor=0.9, high_factor=1.2)
    records = (measured, measured.model_copy(update={"kind": "vendor-estimate"}), Evidence())
    listing = device_listing([RUN.devices[0].model_copy(update={"evidence": one}) for one in records])
    exact, estimated, none = (row[listing.columns.index("Typical range")] for row in listing.rows)
    assert (exact, none) == ("×0.90–1.20", "–")
    assert float(estimated.split("–")[1]) > 1.25
