"""Read the visible content of an open report.html."""

from html import unescape

from playwright.sync_api import expect


def shown(page, selector):
    return [text.strip() for text in page.locator(f"{selector}:visible").all_inner_texts()]


def drawn(page, selector):
    """Scroll a chart into view, wait until it is drawn, and return it."""
    chart = page.locator(selector)
    chart.scroll_into_view_if_needed()
    expect(chart.locator(".xtick").first).to_be_attached()
    return chart


def front_of(page):
    """Return the devices on the Pareto front, which the energy plot marks with a diamond."""
    texts = drawn(page, "#pareto").evaluate(
        "chart => chart.data.filter(trace => trace.marker.symbol === 'diamond').flatMap(trace => trace.text)"
    )
    return [unescape(text.partition("<br>")[0]) for text in texts]


def open_pair(page, figure):
    page.locator(".matrix").get_by_role("link", name=figure, exact=True).click()
    drawn(page, "#memory")


def fact(page, name):
    return page.locator("#pair dl > div").filter(has=page.get_by_text(name, exact=True)).locator("dd")
