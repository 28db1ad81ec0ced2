"""The charts and a pair's figures show what the simulation found, and are legible."""

from dataclasses import replace
from itertools import combinations

import pytest
from graphs import device, lowered
from playwright.sync_api import expect
from report_page import drawn, fact, open_pair, shown
from sample_run import LAYERS, grid_run, simulated_run

from npusweep.report.content.figures import number
from npusweep.sweep.config.device_entries import Curve

CONV = LAYERS[0]
WITH_ATAN = "g (float[1,8,32,32] x) => (float[1,8,32,32] y) { a = Relu(x) b = Atan(a) y = Relu(b) }"


def test_the_table_of_fallbacks_adds_up_to_the_headline(open_report):
    run = simulated_run({"net": lowered(WITH_ATAN)}, [device("dpu-b4096-kv260")])
    result = run.pairs[0].simulation
    page = open_report(run)
    open_pair(page, number(result.latency_ms))
    table = page.locator("table", has=page.locator("caption", has_text="Host fallbacks"))
    names, (*parts, total) = (shown(table, f"td:nth-child({column})") for column in (1, 4))
    assert names[-2:] == ["Hand-overs", "Total"]
    assert sum(map(float, parts)) == pytest.approx(result.fallback_ms, rel=0.01)
    expect(fact(page, "Host fallbacks")).to_have_text(f"{len(parts) - 1} operator in {total} ms")


def test_without_fallbacks_no_time_is_the_hosts(open_report):
    fixed = replace(CONV, unit="host", macs=0, bound="overhead", role="overhead", latency_ms=0.6)
    layers = (CONV, replace(fixed, role="handover", latency_ms=0.4), fixed)
    page = open_report(grid_run({"net": {"chip": {"latency_ms": 2, "layers": layers, "fallback_ops": 0}}}))
    open_pair(page, "2.00")
    expect(page.locator("#timeline .ytick")).to_have_text(["hand-over 20%", "overhead 30%", "compute 50%"])
    expect(fact(page, "Host fallbacks")).to_have_text("none")


def test_the_roofline_invents_no_intensity_and_has_no_host_layer(open_report):
    moving = replace(CONV, macs=2_000_000, dram_bytes=10_000)
    on_host = replace(moving, unit="host", macs=10**12)
    layers = (moving, replace(moving, macs=2_018_400, dram_bytes=0), on_host)
    targets = {"chip": {"latency_ms": 3, "layers": layers}, "idle": {"latency_ms": 1, "layers": (on_host,)}}
    page = open_report(grid_run({"net": targets}))
    open_pair(page, "3.00")
    points = drawn(page, "#roofline").evaluate(
        """chart => chart.data.filter(one => one.mode === "markers")
        .map(one => [one.xaxis ?? "x", one.x, one.y])"""
    )
    assert points == [["x", [200], [2]], ["x2", [0], [pytest.approx(2.0184)]]]
    expect(page.locator("#roofline .x2tick")).to_have_text("all onchip")
    expect(page.locator("#roofline-note")).to_contain_text("1 layer on the host")
    open_pair(page, "1.00")
    expect(page.locator("#roofline-note")).to_contain_text("The NPU does no MACs")
    expect(page.locator("#roofline")).to_be_hidden()


def test_whether_it_fits_stands_beside_its_reason(open_report):
    devices = [device("ethos-u55-128", name="small", sram_kib=1), device("eyeriss")]
    page = open_report(simulated_run({"net": lowered(WITH_ATAN)}, devices))
    page.locator(".matrix td a").first.click()
    expect(fact(page, "Fits")).to_contain_text("no: activations take")
    page.locator(".matrix td a").last.click()
    expect(fact(page, "Fits")).to_have_text("not known: the device has no dram_mib.")


def overlaps(chart, selector):
    """Return the pairs of labels that overlap, and the labels that extend beyond the chart."""
    frame = chart.bounding_box()
    boxes = chart.locator(selector).evaluate_all(
        "found => found.map(one => ({ ...one.getBoundingClientRect().toJSON(), text: one.textContent }))"
    )
    covered = [
        (a["text"], b["text"])
        for a, b in combinations(boxes, 2)
        if a["left"] < b["right"]
        and b["left"] < a["right"]
        and a["top"] < b["bottom"]
        and b["top"] < a["bottom"]
    ]
    right = frame["x"] + frame["width"]
    return covered + [one["text"] for one in boxes if one["left"] < frame["x"] or one["right"] > right]


def on_a_phone(page, chart):
    page.set_viewport_size({"width": 390, "height": 800})
    expect(chart.locator(".main-svg").first).to_have_attribute(
        "width", str(round(chart.bounding_box()["width"]))
    )


def test_a_curve_marks_where_the_model_stops_fitting_and_has_numbers(open_report):
    sizes = [2**power for power in range(4, 14)]
    # These latencies lie far from a logarithmic axis's usual ticks at 1, 2 and 5 times a power of ten.
    targets = {f"u55[{size}]": {"latency_ms": 3.3 - size / 1e5, "fits": size > 64} for size in sizes}
    run = grid_run({"net": targets})
    curves = (Curve(device="u55", key="sram_kib", points=list(zip(sizes, targets, strict=True))),)
    page = open_report(replace(run, sweep=run.sweep.model_copy(update={"curves": curves})))
    chart = drawn(page, ".curve")
    assert chart.evaluate("chart => chart.data.find(one => one.name === `doesn't fit`)?.x") == [16, 32, 64]
    assert shown(page, ".misfit") == ["✕ net doesn't fit at 16 to 64, unlike at 128 to 8,192."]
    assert chart.locator(".ytick").count() >= 2
    expect(chart.locator(".xtick")).to_have_text([f"{size:,}" for size in sizes])
    assert overlaps(chart, ".xtick text") == []
    on_a_phone(page, chart)
    assert chart.locator(".xtick").count() >= 3
    assert overlaps(chart, ".xtick text") == []


@pytest.mark.firefox
@pytest.mark.parametrize("step", [0, 0.03], ids=["equal", "close"])
def test_nine_names_on_the_energy_plot_can_all_be_read(open_report, step):
    names = ["rk3588", "hailo-8l", "qcs6490", "stm32n6", "ethos-u55-128", "ethos-u65-512", "dpu-b4096-kv260"]
    names += ["eyeriss", "systolic-32x32-ws"]
    targets = {
        name: {"latency_ms": 1 + step * at, "energy_mj": 1 - step * at} for at, name in enumerate(names)
    }
    page = open_report(grid_run({"net": targets}, research=names[-2:]))
    chart = drawn(page, "#pareto")
    for _ in ("wide", "narrow"):
        expect(chart.locator(".annotation-text")).to_contain_text(names)
        assert overlaps(chart, ".annotation-text") == []
        on_a_phone(page, chart)
