"""Every output groups freezing's refusals, limits their length, and treats users' names as plain text."""

import csv
import json
from dataclasses import replace
from io import StringIO
from pathlib import Path

from rich.console import Console
from sample_run import GOOD, LAYER, SIMULATION, sample_run, write_alone

from npusweep.devices.catalogue import load_device
from npusweep.frontend.freezing.outcome import PassReport, Refusal
from npusweep.report.json_documents import freezing_json
from npusweep.report.terminal.freezing import show_freezing
from npusweep.report.terminal.pair import show_pair
from npusweep.sweep.runs.records import PairRecord

REASON = "it follows Add, which can't absorb a scale and a shift"
NORMS = [Refusal(f"bn{number}", "BatchNormalization", REASON) for number in range(50)]
ODD = Refusal(LAYER, "Mul", "it follows <b>vendor</b>.[red]Op")


def model_with(*refusals):
    return replace(
        GOOD, passes=(PassReport("fuse_scale_and_bias", 0, 0, 0, 0.5, "unchanged", None, refusals),)
    )


def printed(show, *arguments):
    console = Console(file=StringIO(), width=80)
    show(console, *arguments)
    return console.file.getvalue()


def written(model, folder):
    """Write a run, and return the `refusals` cell of passes.csv and the page's section on freezing."""
    write_alone(sample_run(models=[model]), folder)
    with (folder / "passes.csv").open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    page = (folder / "report.html").read_text(encoding="utf-8")
    return row["refusals"], page.partition('<section id="freezing">')[2].partition("</section>")[0]


def test_fifty_alike_are_one_line_of_freeze_and_of_inspect():
    model = model_with(*NORMS)
    lines = f"- 50 BatchNormalization: {REASON}\n    fuse_scale_and_bias: bn0, bn1, bn2 and 47 more\n"
    assert lines in printed(show_freezing, model)
    assert lines in printed(show_pair, PairRecord(model, "eyeriss", SIMULATION), load_device("eyeriss"))


def test_files_give_the_largest_group_first(tmp_path):
    cell, section = written(model_with(Refusal("scale", "Mul", "why"), *NORMS), tmp_path)
    assert cell == f"50 BatchNormalization: {REASON} (bn0, bn1, bn2 and 47 more) | 1 Mul: why (scale)"
    assert section.count("absorb a scale") == 1
    assert '>BatchNormalization</td><td class="n">50</td>' in section


def test_json_has_each_group_as_an_object():
    (row,) = json.loads(freezing_json(model_with(*NORMS), Path("out.onnx")))["passes"]
    assert row["refusals"] == [
        {"operator": "BatchNormalization", "reason": REASON, "count": 50, "nodes": ["bn0", "bn1", "bn2"]}
    ]


def test_nothing_is_shown_without_refusals(tmp_path):
    cell, section = written(GOOD, tmp_path)
    assert cell == ""
    assert "Left unchanged by freezing" not in section + printed(show_freezing, GOOD)


def test_names_stay_text(tmp_path):
    cell, section = written(model_with(ODD), tmp_path)
    assert cell == f"1 Mul: {ODD.reason} ({LAYER})"
    assert "&lt;script&gt;" in section
    assert "<script>" not in section
    assert "<b>" not in section
    text = printed(show_freezing, model_with(ODD))
    assert ODD.reason in text
    assert "\x1b" not in text


def test_a_huge_graph_is_counted_in_full_in_little_room(tmp_path):
    model = model_with(*(Refusal(f"{n}" * 500, "Pad", f"it feeds Op{n % 1000}") for n in range(20_000)))
    (row,) = json.loads(freezing_json(model, Path("out.onnx")))["passes"]
    assert sum(group["count"] for group in row["refusals"]) == 20_000
    assert (len(row["refusals"]), row["refusals"][-1]["reason"]) == (20, "981 other reasons")
    # A spreadsheet's cell holds at most 32,767 characters.
    assert len(written(model, tmp_path)[0]) < 32_767
