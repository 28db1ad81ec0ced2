import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from sample_run import ASSUMPTION, BROKEN, DEVICE, ERROR, GOOD, MODEL, REASON, sample_run

from npusweep.report.run_files import write_run_files

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def open_report(browser, tmp_path):
    """Opens a run's page, and afterwards checks that it logged, asked and fetched nothing."""
    page = browser.new_page(offline=True)
    url = (tmp_path / "report.html").as_uri()
    trouble = []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda found: trouble.append(found))
    page.on("request", lambda request: request.url.startswith(url) or trouble.append(request.url))

    def open_page(run):
        write_run_files(run, tmp_path)
        page.goto(url)
        return page

    yield open_page
    page.close()
    assert trouble == []


def test_failures_come_first_and_names_appear_as_typed(open_report):
    page = open_report(sample_run())
    assert page.locator("section").first.get_attribute("id") == "failures"
    assert page.locator("#failures pre").all_inner_texts() == [ERROR]
    assert page.locator(".matrix tbody th").all_inner_texts() == [MODEL, "broken"]
    assert page.locator(".matrix thead bdi").all_inner_texts() == ["eyeriss", DEVICE]
    assert page.locator(".matrix td a").all_inner_texts() == ["1.50", "3.00", "failed", "failed"]
    assert page.locator(".matrix td.best a").all_inner_texts() == ["1.50"]
    assert page.locator("img, script").count() == 0


def test_a_figure_opens_its_pair_with_fallbacks_and_notes(open_report):
    page = open_report(sample_run())
    detail = page.locator("#pair-1-2")
    expect(detail).to_be_hidden()
    page.get_by_role("link", name="3.00").click()
    expect(detail).to_be_visible()
    for text in ("3.00 ms", REASON, ASSUMPTION, "<script>alert(2)</script>"):
        expect(detail).to_contain_text(text)


def test_a_narrow_screen_does_not_scroll_sideways(open_report):
    page = open_report(sample_run())
    page.set_viewport_size({"width": 360, "height": 700})
    page.get_by_role("link", name="1.50").click()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize(
    ("model", "headings"),
    [
        (BROKEN, ["Failures", "Latency", "Method"]),
        (GOOD, ["Latency", "Each model on each device", "Freezing", "Method"]),
    ],
)
def test_no_section_is_empty(open_report, model, headings):
    assert open_report(sample_run([model], ["eyeriss"])).locator("h2").all_inner_texts() == headings
