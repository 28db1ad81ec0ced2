"""Test index.html, which shows when and why each pair changed, and links to the run that changed it."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect
from sample_grid import MISFIT, grid
from sample_run import ERROR, MODEL, night

from npusweep.report.html import index_trends
from npusweep.report.html.index_page import render_index
from npusweep.report.run_files import store_run

RELEASED_RUNS = Path(__file__).parents[2] / "released/v1/runs"


@pytest.fixture
def open_index(open_report, tab, tmp_path):
    """Return a function that stores runs and opens the index page, with the checks of `open_report`."""

    def open_page(*runs):
        for run in runs:
            store_run(run, tmp_path)
        (tmp_path / "index.html").write_text(render_index(tmp_path), encoding="utf-8")
        tab.goto((tmp_path / "index.html").as_uri())
        tab.wait_for_selector(".history")
        return tab

    return open_page


def nights(*latencies_ms, **keys):
    return [night(day, {MODEL: latency_ms}, **keys) for day, latency_ms in enumerate(latencies_ms)]


def when(day):
    return f"2026-01-{2 + day:02} 03:04:05"


def row_of(page, *names):
    rows = page.locator("#trends tbody tr")
    for name in names:
        rows = rows.filter(has=page.locator("th").get_by_text(name, exact=True))
    return rows


def points(row):
    """Return the label of each run's point in the chart, or None where the chart has a gap."""
    labels = row.locator(".history > :is(a, span)").evaluate_all("all => all.map(one => one.ariaLabel)")
    return [label and label.partition(": ")[2] for label in labels]


def runs_under_the_line(row):
    """Return the indices of the runs that the chart's line passes over, as the browser has drawn it."""
    return row.locator("path").evaluate(
        """path => {
            const length = path.getTotalLength();
            const xs = Array.from({length: 4000}, (_, at) => path.getPointAtLength(length * at / 3999).x);
            return [...new Set(xs.filter(x => Math.abs(x % 1 - 0.5) < 0.2).map(Math.floor))];
        }"""
    )


def unfolded(row):
    row.locator("summary").click()
    expect(row.locator("ol")).to_be_visible()
    return [text.strip().splitlines() for text in row.locator("ol > li").all_inner_texts()]


@pytest.mark.firefox
def test_a_failed_run_breaks_the_line_and_each_point_has_its_value(open_index):
    page = open_index(*nights(2, 2, None, 3, 3))
    row = row_of(page, MODEL)
    assert runs_under_the_line(row) == [0, 1, 3, 4]
    slower = "slower, 2.00 → 3.00 ms (+50%); cause: model"
    assert points(row) == ["first result, 2.00 ms", "2.00 ms", "failed; cause: model", slower, "3.00 ms"]
    assert row.locator("td.n").all_inner_texts() == ["2.00", "3.00", "+50%"]
    assert row.locator("summary").inner_text().splitlines() == [slower, when(3)]
    newest, failure, _ = unfolded(row)
    assert (newest[0], newest[-1]) == (f"{when(3)}: {slower}", "conv +1.00 ms")
    assert failure == [f"{when(2)}: failed; cause: model", ERROR]
    assert page.locator("#runs td:nth-child(3)").all_inner_texts()[1:4] == [
        "passed, but 1 pair slower",
        "1 pair failed; 1 newly failing",
        "passed",
    ]
    assert page.locator("img").count() == 0


@pytest.mark.firefox
def test_a_point_shows_its_value_and_opens_its_run_by_mouse(open_index):
    page = open_index(*nights(2, None, 3))
    point = page.locator(".history a").first
    point.hover()
    tip = point.evaluate("point => getComputedStyle(point, '::after').content")
    assert "2.00 ms" in tip or tip == "attr(aria-label)"
    point.click()
    expect(page.locator("#pair h2")).to_have_text(f"{MODEL} on eyeriss")
    expect(page.locator("#pair dl")).to_contain_text("2.00 ms")
    open_index().locator(".history a").nth(1).click()
    expect(page.locator("#attention .problem:has(> :target) pre")).to_have_text(ERROR)


def test_back_returns_to_the_pair_from_which_a_run_was_opened(open_index, tab):
    if tab.context.browser.browser_type.name == "firefox":
        pytest.skip("Playwright waits for ever on a page that Firefox restores from its cache")
    page = open_index(night(0, {"a": 1, "b": 2}))
    row_of(page, "b").locator(".history a").click()
    expect(page.locator("#pair h2")).to_have_text("b on eyeriss")
    page.go_back()
    expect(row_of(page, "b").locator("summary")).to_be_focused()


@pytest.mark.firefox
def test_the_keyboard_reaches_every_point_through_one_stop(open_index):
    page = open_index(*nights(2, 5, 3))
    page.get_by_label("Filter").focus()
    page.keyboard.press("Tab")
    expect(page.locator(".history a").last).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.locator("#trends td.n a")).to_be_focused()
    for key in ("Shift+Tab", "Home", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#pair dl")).to_contain_text("5.00 ms")


@pytest.mark.firefox
def test_a_phone_shows_all_of_a_pair_without_scrolling_sideways(open_index, tab):
    tab.set_viewport_size({"width": 390, "height": 800})
    name = "long_" * 30
    page = open_index(night(0, {name: 2}), night(1, {name: 3}))
    row = row_of(page, name)
    assert "conv +1.00 ms" in unfolded(row)[0]
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert row.locator(".history").bounding_box()["width"] > 300
    row.locator("ol").get_by_role("link", name=when(0)).click()
    expect(page.locator("#pair dl")).to_contain_text("2.00 ms")


def test_a_pair_that_was_not_run_is_a_gap_with_its_reason(open_index):
    both = {"a": 2, "b": 2}
    page = open_index(
        grid(0, {"net": both, "old": both}),
        grid(1, {"net": {"a": 2}, "old": both}),
        grid(2, {"net": both, "late": {"a": 1}}),
    )
    back = row_of(page, "net", "b")
    assert points(back) == ["first result, 2.00 ms", None, "run again, 2.00 ms as before"]
    assert runs_under_the_line(back) == [0, 2]
    assert back.locator("summary").inner_text() == "none"
    assert unfolded(back)[1] == [f"{when(1)}: not run: the model is run on other devices"]
    gone = row_of(page, "old", "a")
    assert gone.locator("td.n").all_inner_texts() == ["2.00", "not run", "–"]
    assert "the sweep has no such model" in gone.locator("summary").inner_text()
    assert points(row_of(page, "late")) == [None, None, "new, 1.00 ms"]
    assert row_of(page, "late", "b").count() == 0


def test_a_pair_that_gets_faster_and_stops_fitting_is_marked_and_comes_first(open_index):
    cells = [(4, 4), (3, (2, MISFIT)), (3, (2, MISFIT))]
    page = open_index(
        *(grid(day, {"fine": {"a": one}, "net": {"a": two}}) for day, (one, two) in enumerate(cells))
    )
    row = page.locator("#trends tbody tr").first
    assert points(row)[1:] == [
        "faster, 4.00 → 2.00 ms (-50%), but no longer fits; cause: model",
        "2.00 ms, doesn't fit",
    ]
    assert row.locator(".mark.misfit").count() == 2


def test_under_a_pinned_baseline_a_change_is_shown_when_the_line_moves(open_index, tmp_path):
    baseline = store_run(night(0, {MODEL: 2}), tmp_path).rename(tmp_path / "release #1")
    page = open_index(*nights(2, 3, 3, 2, baseline=baseline)[1:])
    row = row_of(page, MODEL)
    assert points(row)[1:] == [
        "slower, 2.00 → 3.00 ms (+50%); cause: model",
        "3.00 ms",
        "faster, 3.00 → 2.00 ms (-33.3%)",
    ]
    assert unfolded(row)[0][1] == "against release #1: unchanged at 2.00 ms"
    row.locator("ol").get_by_role("link", name="release #1").click()
    expect(page.locator("#pair dl")).to_contain_text("2.00 ms")


def test_only_reports_that_exist_are_linked(open_index, tmp_path):
    pruned, unreported, unreadable, newest = (
        store_run(run, tmp_path) for run in nights(1, 2, 3, 4, keep_runs=3)
    )
    (unreported / "report.html").unlink()
    (unreadable / "run.json").write_text('{"schema_version": 99}')
    page = open_index()
    row = row_of(page, MODEL)
    assert runs_under_the_line(row) == [0, 2]
    assert f"against {pruned.name}: slower" in unfolded(row)[-1][1]
    linked = page.locator("a[href]").evaluate_all(
        "all => all.map(one => one.getAttribute('href').split('/')[0])"
    )
    assert set(linked) == {unreadable.name, newest.name}
    assert "format version 99" in page.locator("#runs").inner_text()


def test_runs_of_the_first_release_show_with_their_causes(open_index, tmp_path):
    for folder in RELEASED_RUNS.iterdir():
        shutil.copytree(folder, tmp_path / folder.name)
    page = open_index()
    assert page.locator("#trends tbody tr:visible").count() == 42
    row = page.locator("#trends tbody tr", has_text="faster").first
    assert "; cause: " in points(row)[1]
    assert any(line.startswith("hand-over for y -") for line in unfolded(row)[0])


def test_a_large_sweep_is_drawn_in_parts_and_can_be_filtered(open_index, tmp_path):
    page = open_index(grid(0, {f"net{at}": {"chip-a": 1, "chip-b": 2} for at in range(60)}))
    shown = page.locator("#trends tbody tr:visible")
    assert (shown.count(), page.locator(".history").count()) == (100, 100)
    page.get_by_label("Filter").fill("NET59 chip-b")
    expect(shown.locator("td.n a")).to_have_text(["2.00"])
    expect(shown.locator(".history")).to_be_visible()
    page.get_by_label("Filter").fill("")
    page.evaluate("location.hash = 'pair/net58/chip-a/default'")
    expect(row_of(page, "net58", "chip-a").locator("ol")).to_be_visible()
    page.get_by_role("button", name="Show more").click()
    expect(shown).to_have_count(120)


@pytest.mark.firefox
@pytest.mark.parametrize("device", ["chip[sram_kib=32]", "a+b & 模型 50%"])
def test_a_pair_opens_by_an_address_that_is_not_percent_encoded(open_index, device):
    page = open_index(grid(0, {"net": {"other": 1, device: 2}}))
    page.evaluate("hash => { location.hash = hash }", f"pair/net/{device}/default")
    expect(row_of(page, device).locator("ol")).to_contain_text("2.00 ms")


def test_the_oldest_notes_make_way_when_there_are_too_many(open_index, monkeypatch):
    monkeypatch.setattr(index_trends, "_MAX_STEPS_WITH_DETAILS", 1)
    newest, older, _ = unfolded(row_of(open_index(*nights(1, 2, 4)), MODEL))
    assert newest[1:] == ["conv +2.00 ms"]
    assert older == [
        f"{when(1)}: slower, 1.00 → 2.00 ms (+100%); cause: model",
        "The notes on this change are in that run's report.",
    ]


def test_a_change_in_the_oldest_run_that_is_kept_is_the_last_change(open_index, tmp_path):
    for run in nights(1, 2):
        folder = store_run(run, tmp_path)
    shutil.rmtree(next(one for one in tmp_path.glob("2*") if one != folder))
    page = open_index()
    expect(page.locator("#trends summary")).to_contain_text("slower, 1.00 → 2.00 ms")


@pytest.mark.firefox
def test_the_filter_takes_alternatives_and_survives_a_reload(open_index):
    page = open_index(night(0, {"alpha": 1, "beta": 2, "gamma": 3}))
    page.get_by_label("Filter").fill("alpha, gamma eyeriss")
    page.reload()
    expect(page.locator("#trends tbody tr:visible")).to_have_count(2)


def test_each_sweep_in_a_shared_folder_has_its_own_history(open_index, tmp_path):
    page = open_index(
        night(0, {"net": 1}),
        night(1, {"net": 50}, name="<b>by hand</b>"),
        night(2, {"net": 1}),
        night(3, {"net": 60}, name="<b>by hand</b>"),
        night(4, {"net": 0.5}, overrides=("level: basic",)),
    )
    rows = page.locator("#trends tbody tr")
    histories = {row.locator(".series").inner_text(): row.locator(".history a").count() for row in rows.all()}
    assert histories == {"nightly": 2, "<b>by hand</b>": 2, "nightly with level: basic": 1}
    assert "none" in rows.filter(has=page.get_by_text("nightly", exact=True)).locator("summary").inner_text()

    page.goto((tmp_path / "20260105T030405Z/report.html").as_uri())
    page.get_by_role("link", name="History", exact=True).click()
    expect(page.locator("#trends ol")).to_contain_text("50.0 → 60.0 ms")
    page.locator("#trends ol a").first.click()
    expect(page.locator("#pair dl")).to_contain_text("60.0 ms")
