"""Test what needs attention. The page, summary.md, the terminal and the flow's state must agree."""

import io
import shutil

import pytest
from rich.console import Console
from sample_grid import MISFIT, grid
from sample_run import ERROR, MODEL, night, with_budget
from typer.testing import CliRunner

from npusweep.analysis.budget import Budget
from npusweep.cli.app import app
from npusweep.report.content.changes import signed_percent, state_message
from npusweep.report.content.needs_attention import topics_of
from npusweep.report.run_files import store_run
from npusweep.report.terminal.run import show_run
from npusweep.sweep.runs.manifest import read_manifest

NOT_COMPARED = "no pair could be compared"


def findings(page):
    """Return the first line of each item that needs attention."""
    items = page.locator("#attention > :is(.problem, .doubt)")
    return [text.strip().splitlines()[0] for text in items.all_inner_texts()]


def attention(page):
    return page.locator("#attention").inner_text()


def told(out):
    """Return the newest run's summary, terminal output and flow state message."""
    manifest, console = read_manifest(out / "latest"), Console(file=io.StringIO(), width=300)
    show_run(console, console, manifest)
    return (out / "latest/summary.md").read_text("utf-8"), console.file.getvalue(), state_message(manifest)


def test_a_model_that_gets_faster_and_stops_fitting_every_device_leads(open_report, tmp_path):
    page = open_report(
        grid(0, {"net": {"a": 4, "b": 8}, "other": {"a": 1, "b": 1}}),
        grid(1, {"net": {"a": (2, MISFIT), "b": (6, MISFIT)}, "other": {"a": 2, "b": 1}}),
    )
    assert findings(page) == [
        "net: no longer fits any device",
        "net on a: faster, 4.00 → 2.00 ms (-50%), but no longer fits; cause: model",
        "net on b: faster, 8.00 → 6.00 ms (-25%), but no longer fits; cause: model",
        "other on a: slower, 1.00 → 2.00 ms (+100%); cause: model",
    ]
    assert page.locator("#attention .problem li code").all_inner_texts() == ["dram_mib"] * 2
    assert "`" not in attention(page)
    summary, terminal, state = told(tmp_path)
    assert summary.startswith("## npusweep: passed, but 1 model no longer fits any device, 1 pair slower\n")
    assert state == "All 4 pairs simulated; 1 model no longer fits any device, 1 pair slower"
    for text in (summary, terminal):
        assert text.index("net: no longer fits any device") < text.index("other on a")
    assert read_manifest(tmp_path / "latest").broken_gates == ()

    page = open_report(grid(2, {"net": {"a": (2, MISFIT), "b": (6, MISFIT)}, "other": {"a": 2, "b": 1}}))
    assert findings(page) == ["net: fits none of its 2 devices"]


@pytest.mark.parametrize(
    ("worse", "words"),
    [
        (MISFIT, "no longer fits"),
        ({"fits": None}, "no longer known to fit"),
        ({"fallback_ops": 2}, "has more host fallbacks"),
        ({"uncounted_ops": ("Foo",)}, "has uncounted work"),
        ({"missing_precisions": ("fp16",)}, "has a missing precision"),
        ({"fps": 10}, "has lower throughput"),
        ({"energy_mj": 3}, "has more energy use"),
    ],
)
def test_a_pair_that_is_no_slower_but_worse_needs_attention(open_report, tmp_path, worse, words):
    page = open_report(
        grid(0, {"net": {"a": 4, "b": 4, "c": 4}}),
        grid(1, {"net": {"a": (2, worse), "b": (4, worse), "c": 3}}),
    )
    expected = [f"faster, 4.00 → 2.00 ms (-50%), but {words}", f"unchanged at 4.00 ms, but {words}"]
    assert findings(page) == [
        f"net on {device}: {text}; cause: model" for device, text in zip("ab", expected, strict=True)
    ]
    summary, terminal, state = told(tmp_path)
    assert all(text in summary and text in terminal for text in expected)
    assert state.startswith("All 3 pairs simulated; 2 pairs ")


def test_what_was_as_bad_before_or_only_got_better_needs_none(open_report, tmp_path):
    lame = {"uncounted_ops": ("Foo",), **MISFIT}
    page = open_report(
        grid(0, {"net": {"a": (4, lame), "b": 4, "c": (4, MISFIT)}}),
        grid(1, {"net": {"a": (4, lame), "b": 3, "c": 4}}),
    )
    assert findings(page) == []
    assert "Nothing: no failure" in attention(page)
    page.get_by_text("Other changes: 2").click()
    page.get_by_text("Pairs that don't fit: 1").click()
    assert "net on c: unchanged at 4.00 ms, and now fits; cause: model" in attention(page)
    assert "net on a: doesn't fit" in attention(page)
    assert told(tmp_path)[0].startswith("## npusweep: passed\n")


def test_a_first_run_says_so_without_alarm(open_report, tmp_path):
    page = open_report(grid(0, {"net": {"a": 4, "b": (4, MISFIT)}}))
    assert findings(page) == []
    assert "regression" not in attention(page)
    summary, terminal, state = told(tmp_path)
    assert all("This is the first run" in text for text in (attention(page), summary, terminal))
    assert (summary.splitlines()[0], state) == ("## npusweep: passed", "All 2 pairs simulated")


def ruin(folder):
    (folder / "run.json").write_text('{"schema_version": 99}')


@pytest.mark.parametrize(
    ("model", "harm", "reason"),
    [
        ("renamed", lambda _: None, "there is no earlier result for any pair"),
        ("net", ruin, "the earlier run can't be read"),
        ("net", shutil.rmtree, "there is no earlier result for any pair"),
    ],
    ids=["other-models", "unreadable", "deleted"],
)
def test_a_run_in_which_nothing_could_be_compared_says_so_first(open_report, tmp_path, model, harm, reason):
    harm(store_run(night(0, {"net": 1}), tmp_path))
    page = open_report(night(1, {model: 9}))
    assert findings(page)[0].startswith(f"Warning: {NOT_COMPARED}")
    assert reason in findings(page)[0]
    summary, terminal, state = told(tmp_path)
    assert summary.startswith("## npusweep: passed, but no pair compared")
    assert state.startswith("All 1 pairs simulated; no pair compared")
    for text in (attention(page), summary, terminal):
        assert NOT_COMPARED in text
        assert "Nothing" not in text
        assert "first run" not in text


def test_a_pinned_baseline_that_was_lost_during_the_run_is_reported(open_report, tmp_path):
    page = open_report(night(0, {"net": 1}, baseline=tmp_path / "gone"))
    assert findings(page)[0].endswith("the earlier run can't be read")
    assert page.locator("a.earlier").count() == 0


def test_new_failures_come_before_old_ones(open_report, tmp_path):
    old = {f"old{at}": None for at in range(6)}
    page = open_report(
        night(0, old | {MODEL: 1, "slow": 1}), night(1, old | {"added": None, MODEL: None, "slow": 2})
    )
    assert findings(page)[:4] == [
        f"New failure: {MODEL} on eyeriss: worked before; cause: model",
        "New failure: added on eyeriss",
        "slow on eyeriss: slower, 1.00 → 2.00 ms (+100%); cause: model",
        "Still failing: old0 on eyeriss",
    ]
    assert attention(page).count(ERROR) == 7
    summary, terminal, state = told(tmp_path)
    assert state == "8 of 9 pairs failed; 2 newly failing, 1 pair slower"
    for text in (summary, terminal):
        assert text.index("added on eyeriss") < text.index("old0 ", text.index("Against"))


def test_what_was_removed_is_named(open_report, tmp_path):
    three = {"a": 1, "b": 1, "c": 1}
    page = open_report(
        grid(0, {"kept": three, "narrowed": three, MODEL: three}),
        grid(1, {"kept": {"a": 1, "b": 1}, "narrowed": {"a": 1}}),
    )
    expected = [
        f"{MODEL}: this model is no longer run",
        "c: this device is no longer run",
        "narrowed on b: this pair is no longer run",
    ]
    assert findings(page) == [f"Removed: {text}" for text in expected]
    summary, terminal, state = told(tmp_path)
    compared = CliRunner().invoke(app, ["compare", *map(str, sorted(tmp_path.glob("2026*")))]).stdout
    assert all(text in output for text in expected for output in (summary, terminal, compared))
    assert state == "All 3 pairs simulated; 1 model, 1 device and 1 pair removed"


def test_an_unchecked_gate_leads_the_page(open_report):
    page = open_report(night(0, {MODEL: 2, "broken": None}, max_slowdown_percent=2))
    assert findings(page)[0] == (
        f"Warning: the slowdown is not checked: no earlier result to compare with ({MODEL} on eyeriss)"
    )


def test_a_regression_shows_its_layers_and_no_exponent(open_report):
    page = open_report(night(0, {MODEL: 2, "tiny": 1}), night(1, {MODEL: 86.6, "tiny": 1.0000002}))
    assert findings(page) == [
        f"{MODEL} on eyeriss: slower, 2.00 → 86.6 ms (+4,230%); cause: model",
        "tiny on eyeriss: slower, 1.00 → 1.00 ms (+0.00002%); cause: model",
    ]
    assert page.locator("#attention .problem li").first.inner_text() == "conv +84.6 ms"


@pytest.mark.parametrize(("percent", "text"), [(50, "+50%"), (-0.125, "-0.125%"), (99.96, "+100%")])
def test_percentages_have_no_needless_zeros(percent, text):
    assert signed_percent(percent) == text


def test_a_pair_has_one_item_for_all_its_broken_limits_whatever_its_name(tmp_path):
    run = with_budget(grid(0, {"x": {"a": 4}, "x on a: y": {"a": 4}}), Budget(latency_ms=1, no_fallback=True))
    (topic,) = topics_of(read_manifest(store_run(run, tmp_path)))
    assert [item.pair for item in topic.items] == [pair.key for pair in run.pairs]
    assert all(item.text.startswith("latency of 4 ms") and "host" in item.text for item in topic.items)


def test_columns_that_the_earlier_run_lacked_are_no_regression(tmp_path):
    store_run(grid(0, {"net": {"a": (4, {"weight_bytes": None})}}), tmp_path)
    later = store_run(grid(1, {"net": {"a": (4, {"uncounted_ops": ("Foo",)})}}), tmp_path)
    assert read_manifest(later).changes[0].setbacks == ()


def test_a_slower_pair_is_not_blamed_for_its_throughput_too(tmp_path):
    store_run(grid(0, {"net": {"a": 4}}), tmp_path)
    later = store_run(grid(1, {"net": {"a": (8, {"energy_mj": 9, "fallback_ops": 5})}}), tmp_path)
    assert read_manifest(later).changes[0].setbacks == ("more host fallbacks",)
