"""Test a report's links to the index and to the runs that it was compared with."""

import pytest
from playwright.sync_api import expect
from sample_run import MODEL, night, write_alone

from npusweep.report.run_files import store_run


def stored(out, *runs):
    out.mkdir(exist_ok=True)
    return [store_run(run, out) for run in runs]


@pytest.fixture
def visit(open_report, tab):
    """Return a function that opens any file, with the checks of `open_report`."""

    def go(path):
        tab.goto(path.as_uri())
        return tab

    return go


def follow(page, link, ending):
    link.click()
    page.wait_for_url(lambda url: url.partition("#")[0].endswith(ending))


def outward_links(page):
    return page.locator("a[href]:not([href^='#'])")


@pytest.mark.parametrize("through_latest", [True, False])
def test_links_lead_to_the_index_and_the_earlier_run_after_a_move(visit, tmp_path, through_latest):
    earlier, later = stored(tmp_path / "out", night(0, {MODEL: 2}), night(1, {MODEL: 3}))
    moved = (tmp_path / "out").rename(tmp_path / "moved #1")
    report = moved / ("latest" if through_latest else later.name) / "report.html"

    page = visit(report)
    follow(page, page.get_by_role("link", name="All runs"), "/index.html")
    expect(page.locator("h1")).to_have_text("npusweep runs")

    visit(report)
    follow(page, page.locator("nav").get_by_role("link", name=earlier.name), f"/{earlier.name}/report.html")
    expect(page.locator("#attention")).to_contain_text("This is the first run")

    visit(report)
    follow(page, page.get_by_role("link", name="History", exact=True), "/index.html")
    expect(page.locator("#trends ol")).to_contain_text("conv +1.00 ms")


def test_each_change_leads_to_its_pair_in_its_own_earlier_run(visit, tmp_path):
    gate = {"max_slowdown_percent": 900}
    good, _, later = stored(
        tmp_path,
        night(0, {"net_v1": 2, "a": 1, "b": 1}, **gate),
        night(1, {"net_v1": None, "a": 1, "b": 1}, **gate),
        night(2, {"net_v2": 3, "a": 1, "b": 1}, **gate),
    )
    page = visit(later / "report.html")
    assert good.name not in page.locator("nav").first.inner_text()
    follow(page, page.locator("#attention .problem a.earlier"), f"/{good.name}/report.html")
    expect(page.locator("#pair h2")).to_have_text("net_v1 on eyeriss")
    expect(page.locator("#pair dl")).to_contain_text("2.00 ms")


@pytest.mark.parametrize("place", ["elsewhere/release #1 模型", "out/release #1 模型", "out/pinned/release"])
def test_a_pinned_baseline_is_reached_after_the_output_folder_has_moved(visit, tmp_path, place):
    (first,) = stored(tmp_path / "first", night(0, {"net": 2}))
    (tmp_path / place).parent.mkdir(parents=True)
    baseline = first.rename(tmp_path / place)
    stored(tmp_path / "out", night(1, {"net": 3}, baseline=baseline))
    (tmp_path / "deeper").mkdir()
    page = visit((tmp_path / "out").rename(tmp_path / "deeper/out") / "latest/report.html")
    page.locator("#attention a.earlier").click()
    expect(page.locator("#pair dl")).to_contain_text("2.00 ms")


def test_a_link_goes_when_its_run_is_pruned(visit, tmp_path):
    first, second, third = stored(tmp_path, *(night(day, {"net": day + 1}, keep_runs=2) for day in range(3)))
    assert not first.exists()
    page = visit(second / "report.html")
    assert page.locator("a.earlier").count() == 0
    assert page.locator("body").inner_text().count(f"Compared with {first.name} (pruned)") == 2
    assert visit(third / "report.html").locator("a.earlier").count() == 2

    (alone,) = stored(tmp_path, night(3, {"net": 9}, keep_runs=1))
    assert not third.exists()
    assert visit(alone / "report.html").locator("a.earlier").count() == 0


def test_an_earlier_run_without_a_report_is_named_and_not_linked(visit, tmp_path):
    (earlier,) = stored(tmp_path, night(0, {"net": 2}))
    (earlier / "report.html").unlink()
    page = visit(store_run(night(1, {"net": 3}), tmp_path) / "report.html")
    assert page.locator("a.earlier").count() == 0
    assert f"Compared with {earlier.name}" in page.locator("#attention").inner_text()


def test_a_report_outside_an_output_folder_links_to_no_file(visit, tmp_path):
    write_alone(night(0, {"net": 2}), tmp_path)
    assert outward_links(visit(tmp_path / "report.html")).count() == 0
