"""Without known limits, a device says that `compiles` is unknown, and nothing takes that as refused."""

import csv
import json

import pytest
from printed_text import words
from refusing import NO_FALLBACK, chain, graph_of
from sample_run import REFUSED, grid_run, judged_alone, simulated_run, write_alone

from npusweep import simulate
from npusweep.analysis.budget import BudgetLimits
from npusweep.analysis.budget_check import limit_violations
from npusweep.analysis.notes.compiling import LimitsUnknown, VendorCheckFailed
from npusweep.analysis.vendors.verdict import VendorVerdict
from npusweep.report.content.changes import movement_of
from npusweep.report.content.overview import overview_of
from npusweep.report.json_documents import pair_json
from npusweep.report.markdown_summary import summary_markdown
from npusweep.report.terminal.pair import show_pair
from npusweep.report.terminal.run import show_run
from npusweep.sweep.comparison.verdicts import change_between
from npusweep.sweep.gates.checks import failure_findings
from npusweep.sweep.gates.slowdowns import slowdowns
from npusweep.sweep.runs.stored_tables import read_results

GRAPH = graph_of(chain("Conv", "Relu", "Conv"))
OPEN = NO_FALLBACK.with_values({"name": "open"})
SECRET = NO_FALLBACK.with_values({"name": "secret", "limits_known": False})
RUN = simulated_run({"net": GRAPH}, [OPEN, SECRET])


def test_only_the_verdict_is_missing():
    known, unknown = (simulate(GRAPH, device, advise=True) for device in (OPEN, SECRET))
    assert (known.compiles, unknown.compiles, unknown.compile_error) == (True, None, None)
    assert (unknown.latency_ms, unknown.layers, unknown.advice) == (
        known.latency_ms,
        known.layers,
        known.advice,
    )
    assert LimitsUnknown(is_refused=False) in unknown.typed_notes
    assert list(limit_violations(unknown, BudgetLimits(latency_ms=1000))) == []


def test_a_known_rule_still_refuses():
    found = simulate(graph_of(chain("Conv", "Erf", "Conv")), SECRET)
    assert (found.compiles, found.latency_ms) == (False, None)
    assert LimitsUnknown(is_refused=True) in found.typed_notes


@pytest.mark.parametrize(
    ("verdict", "error", "notes"),
    [
        (True, None, []),
        (False, "cc 1 refuses the model: why", []),
        (None, None, [VendorCheckFailed("cc 1", "why"), LimitsUnknown(is_refused=False)]),
    ],
)
def test_the_vendors_verdict_decides(verdict, error, notes):
    found = simulate(GRAPH, SECRET, vendor=VendorVerdict("cc 1", compiles=verdict, message="why"))
    assert (found.compiles, found.compile_error) == (verdict, error)
    assert [note for note in found.typed_notes if "cc 1" in str(note) or "fully known" in str(note)] == notes


def test_the_terminal_and_the_summary_say_it_in_words():
    manifest = judged_alone(RUN)
    assert "Compiles unknown, because the toolchain's" in words(show_pair, RUN.pairs[1], SECRET)
    text = words(lambda console: show_run(console, console, manifest))
    assert "Whether a model compiles is unknown on secret: " in text
    assert "refused" not in text.casefold()
    assert "2 of 2 pairs simulated. Whether the model compiles is unknown for 1 pair." in summary_markdown(
        manifest
    )


def test_the_files_leave_it_empty_and_the_page_says_it(tmp_path):
    write_alone(RUN, tmp_path)
    with (tmp_path / "results.csv").open() as file:
        assert [(row["status"], row["compiles"].lower()) for row in csv.DictReader(file)] == [
            ("ok", "true"),
            ("ok", ""),
        ]
    assert [row.is_verdict_unknown for row in read_results(tmp_path)] == [False, True]
    assert json.loads(pair_json(RUN.pairs[1]))["compiles"] is None
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count('<small class="caveat">not known to compile</small>') == 1
    assert "Not known to compile on secret" in page


def test_it_can_be_the_best_device():
    manifest = judged_alone(grid_run({"net": {"open": 2, "secret": {"latency_ms": 1, "compiles": None}}}))
    assert overview_of(manifest.results, manifest).lines[0].fastest_devices == ["secret"]


@pytest.mark.parametrize(
    ("before", "after", "movement", "breaks_gate"),
    [
        ("known", "unknown", "unchanged at 1.00 ms", False),
        ("unknown", "known", "unchanged at 1.00 ms", False),
        ("refused", "unknown", "no longer refused, at 1.00 ms", False),
        ("unknown", "refused", "newly refused, after 1.00 ms before", True),
    ],
)
def test_only_a_refusal_is_a_change(before, after, movement, breaks_gate):
    cells = {"known": 1, "unknown": {"latency_ms": 1, "compiles": None}, "refused": REFUSED}
    rows = {row.device: row for row in judged_alone(grid_run({"net": cells})).results}
    change = change_between(rows[before], rows[after], failed_since=False)
    assert movement_of(change) == movement
    assert any(slowdowns(rows[before], rows[after], 5, is_edited=False)) == breaks_gate
    assert list(failure_findings(change, None, later_is_damaged=False)) == []
