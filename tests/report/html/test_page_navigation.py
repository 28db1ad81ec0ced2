"""Test navigation within the page: links, the filter, Back, reloading and narrow screens."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect
from report_page import drawn, fact, open_pair, shown
from sample_run import GOOD, LAYERS, SIMULATION, grid_run, sample_run

from npusweep.analysis.notes.counted_work import Assumption
from npusweep.analysis.preparation.settings import Settings
from npusweep.compiler.plan.outline import Partition

PHONE = {"width": 390, "height": 800}
SMALL = grid_run({"slow": {"one": 8, "two": 9}, "quick": {"one": 2, "two": 3}, "other": {"one": 5, "two": 6}})


@pytest.mark.firefox
def test_a_link_works_as_typed_and_encoded(open_report):
    swept = "u55[sram_kib=32,cores=2]"
    page = open_report(grid_run({"llm/decode": {swept: 1, "b": 2}, "50% 模型": {swept: 3, "b": 4}}))
    address = page.url
    links = {
        f"llm/decode/{swept}": f"llm/decode on {swept}",
        "50% 模型/b": "50% 模型 on b",
        "llm%2fdecode/u55%5Bsram_kib=32,cores=2%5D": f"llm/decode on {swept}",
        "%ff%/b": "This run has no result for that pair",
    }
    for names, title in links.items():
        page.goto(f"{address}#pair/{names}/default")
        expect(page.locator("#pair h2")).to_have_text(title)


def test_the_filter_wants_every_word_and_commas_give_alternatives(open_report):
    variants = ("raw", "full")
    models = [replace(GOOD, model=name, variant=one) for name in ("mobilenet", "vit") for one in variants]
    run = sample_run(models, ["ethos-u55", "ethos-u65[a=1,b=2]", "board[b=2]"])
    settings = dict.fromkeys(variants, Settings())
    page = open_report(replace(run, sweep=run.sweep.model_copy(update={"variants": settings})))
    expected = {
        "mobilenet full": (["mobilenet (full)"], 3),
        "raw ethos u55": (["mobilenet (raw)", "vit (raw)"], 1),
        "vit raw, mobilenet full": (["mobilenet (full)", "vit (raw)"], 3),
        "vit full u55, board": (["vit (full)"], 2),
        "vit full ethos-u65[a=1,b=2]": (["vit (full)"], 1),
        "mobilenet vit": ([], 3),
    }
    for words, (rows, device_count) in expected.items():
        page.get_by_label("Filter").fill(words)
        assert shown(page, ".matrix tbody th") == rows
        assert len(shown(page, ".matrix thead bdi")) == device_count
        assert page.locator("#no-match").is_visible() == (not rows)


@pytest.mark.firefox
def test_the_metric_filter_and_order_survive_a_reload(open_report):
    page = open_report(SMALL)
    page.get_by_label("Throughput").check()
    page.get_by_label("Filter").fill("slow, quick")
    for _ in range(2):
        page.get_by_role("button", name="one").click()

    def check():
        page.reload()
        expect(page.locator(".matrix td a:visible")).to_have_text(["500", "333", "125", "111"])
        expect(page.get_by_label("Throughput")).to_be_checked()
        expect(page.get_by_label("Filter")).to_have_value("slow, quick")

    check()
    open_pair(page, "333")
    check()


@pytest.mark.firefox
def test_back_gives_the_focus_to_the_figure_that_was_opened(open_report):
    page = open_report(SMALL)
    first, second = (page.get_by_role("link", name=figure) for figure in ("3.00", "5.00"))
    for link, title in ((first, "quick on two"), (second, "other on one")):
        link.press("Enter")
        expect(page.locator("#pair h2")).to_have_text(title)
        expect(page.locator("#pair h2")).to_be_focused()
    for link in (second, first):
        page.evaluate("history.back()")
        expect(link).to_be_focused()
        expect(link).to_be_in_viewport()
    second.press("Enter")
    page.get_by_role("link", name="Back to the table").press("Enter")
    expect(second).to_be_focused()


def test_backticks_are_code_in_messages_and_stay_in_names(open_report):
    layers = (replace(LAYERS[1], layer="a`b`c", fallback_reason="not in `operators`"),)
    run = grid_run(
        {"net": {"chip": {"latency_ms": 1, "layers": layers, "typed_notes": (Assumption("Set `<b>dims`."),)}}}
    )
    page = open_report(replace(run, models=(replace(run.models[0], assumptions=("Pin `inputs`.",)),)))
    page.locator("#freezing summary").click()
    open_pair(page, "1.00")
    assert shown(page, "main code") == ["operators", "<b>dims", "inputs"]
    assert "`" not in page.locator("main").inner_text().replace("a`b`c", "")
    assert "a`b`c" in shown(page, "#listings td")


def sideways(page):
    """Return the text of each element that needs horizontal scrolling, except the table of all pairs."""
    return page.evaluate(
        """[document.documentElement, ...document.querySelectorAll(".scroll:not(:has(.matrix))")]
        .filter(box => box.scrollWidth > box.clientWidth).map(box => box.innerText.slice(0, 40))"""
    )


@pytest.mark.firefox
def test_long_names_push_no_figure_off_the_screen(open_report):
    layer, model = "model_1/conv2d_4/BiasAdd;".replace("/", "_") * 16, "exported_" + "x" * 90
    layers = tuple(replace(one, layer=layer, tensor=layer, forced_by=layer) for one in LAYERS)
    plan = replace(SIMULATION.plan, peak_layer=layer, partitions=(Partition("host", layer, layer, 1),))
    fields = {
        "layers": layers,
        "plan": plan,
        "contexts": 2,
        "typed_notes": (Assumption(layer),),
        "outside_evidence": ("a",),
    }
    targets = {"hailo-8l": {"latency_ms": 0.0695, "fps": 20_000} | fields, "ethos-u55-128[sram_kib=2048]": 2}
    page = open_report(
        grid_run({f"{model}/prefill": targets | {"third": {"latency_ms": 7, "llm_phase": "prefill"}}})
    )
    assert shown(page, "#pipelines td")[2] == "*≈0.0695"
    page.locator("#freezing summary").click()
    open_pair(page, "0.0695")
    for size in ({"width": 1280, "height": 800}, PHONE):
        page.set_viewport_size(size)
        assert sideways(page) == []
        figure = page.get_by_role("link", name="0.0695").bounding_box()
        assert figure["x"] + figure["width"] <= size["width"]
    expect(page.locator("#listings td.name").first).to_have_attribute("title", layer)
    expect(fact(page, "Latency")).to_have_text("0.0695 ms")


@pytest.mark.firefox
def test_a_swipe_over_a_chart_is_left_to_the_browser(open_report):
    targets = {name: {"latency_ms": at, "energy_mj": at} for at, name in enumerate("ab", start=1)}
    page = open_report(grid_run({"net": targets}))
    page.set_viewport_size(PHONE)
    open_pair(page, "1.00")
    swipe = """area => {
        const { x, y } = area.getBoundingClientRect();
        const steps = [["touchstart", 90], ["touchmove", 50], ["touchmove", 10], ["touchend", 10]];
        return steps.filter(([type, down]) => {
            const touches = [{ clientX: x + down, clientY: y + down }];
            const event = new Event(type, { bubbles: true, cancelable: true });
            Object.assign(event, { touches, changedTouches: touches });
            return !area.dispatchEvent(event);
        }).map(([type]) => type);
    }"""
    for selector in ("#pareto", "#timeline", "#roofline", "#memory"):
        cancelled = drawn(page, selector).locator(".nsewdrag").first.evaluate(swipe)
        assert cancelled == [], selector
