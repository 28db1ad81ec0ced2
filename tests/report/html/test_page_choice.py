"""Test the page's choice of the best device, given budgets, research designs, idle NPUs and targets."""

from dataclasses import replace

from playwright.sync_api import expect
from report_page import fact, front_of, open_pair, shown
from sample_run import LAYERS, grid_run, with_budget

from npusweep.analysis.budget import Budget
from npusweep.sweep.config.device_entries import Curve


def cell(latency_ms, energy_mj=None, **more):
    return {"latency_ms": latency_ms, "energy_mj": energy_mj} | more


def test_a_budget_that_is_unchecked_or_broken_wins_nothing(open_report):
    devices = {"blind": cell(1), "hungry": cell(2, 9), "frugal": cell(4, 0.5), "slow": cell(9, 0.8)}
    run = grid_run({"a": devices, "b": devices})
    page = open_report(with_budget(run, Budget(energy_mj=1)))
    assert shown(page, ".matrix .best a") == ["4.00", "4.00"]
    assert shown(page, ".matrix td .caveat") == ["budget not shown to hold", "over budget"] * 2
    assert shown(page, ".per-model td:nth-child(2)") == ["frugal, 4.00 ms (3.20–4.80)"] * 2
    assert "Budget not shown to hold on blind" in shown(page, ".per-model tbody tr")[0]
    assert shown(page, ".zoo td:last-child") == [
        "Budget not shown to hold on 2 models.",
        "Over budget on 2 models.",
        "★ Fastest that qualifies.",
        "",
    ]
    assert front_of(page) == ["frugal"]
    page.locator(".matrix").get_by_role("link", name="2.00").first.click()
    expect(fact(page, "Budget")).to_have_text("energy of 9 mJ is over the budget of 1 mJ")

    page = open_report(with_budget(run, Budget(energy_mj=0.01)))
    assert shown(page, ".matrix .best") == []
    assert shown(page, ".per-model td:nth-child(2)") == ["None is known to meet the model's budget"] * 2


def test_the_front_leaves_out_a_device_with_another_unchecked_limit(open_report):
    run = grid_run({"net": {"unknown": cell(1, 1, fits=None), "known": cell(2, 2)}})
    page = open_report(with_budget(run, Budget(fits=True)))
    assert front_of(page) == ["known"]
    expect(page.locator("#pareto .annotation")).to_have_text(["known", "unknownbudget not shown to hold"])


def test_a_budget_for_one_device_bars_only_that_one(open_report):
    page = open_report(with_budget(grid_run({"net": {"a": 2, "b": 4}}), Budget(latency_ms={"a": 1})))
    assert shown(page, ".matrix [data-over-budget] a") == ["2.00"]
    assert shown(page, ".matrix .best a") == ["4.00"]


def test_a_research_design_never_wins_beside_a_real_chip(open_report):
    both = {"idea": cell(1, 1), "chip": cell(1.1, 4), "old chip": cell(8, 8)}
    too_large = both | {name: cell(5, 5, fits=False) for name in ("chip", "old chip")}
    page = open_report(grid_run({"a": both, "b": both, "large": too_large}, research=["idea"]))
    assert shown(page, ".matrix thead .caveat") == ["research design"]
    assert shown(page, ".matrix .best a") == ["1.10", "1.10"]
    assert shown(page, ".matrix .close") == []
    assert [text.split()[0] for text in shown(page, ".per-model td:nth-child(2)")] == [
        "chip,",
        "chip,",
        "None",
    ]
    assert front_of(page) == []
    page.get_by_label("Energy", exact=True).check()
    assert shown(page, ".matrix .best a") == ["4.00", "4.00"]

    page = open_report(grid_run({"a": both, "b": both}, research=["idea"]))
    assert shown(page, ".zoo tbody th") == ["chip", "old chip", "idea research design"]
    assert shown(page, ".zoo b") == ["★ Fastest that can be bought."]
    assert front_of(page) == ["chip"]


def test_a_research_design_does_not_win_by_having_the_only_energy_figure(open_report):
    run = grid_run({"net": {"idea": cell(1, 1), "paper": cell(2, 2), "chip": 3}}, research=["idea", "paper"])
    page = open_report(with_budget(run, Budget(energy_mj=100)))
    for metric in ("Latency", "Energy"):
        page.get_by_label(metric, exact=True).check()
        assert shown(page, ".matrix .best") == []
    assert shown(page, ".per-model td:nth-child(2)")[0].startswith("None")
    assert front_of(page) == ["idea"]
    expect(page.locator("#pareto-note")).to_contain_text("The diamonds are research designs")


def test_a_full_sram_takes_no_star_for_memory(open_report):
    run = grid_run(
        {"net": {"full": cell(1, 1, peak_sram_bytes=4096), "roomy": cell(2, 2, peak_sram_bytes=8192)}}
    )
    small = run.devices[0].with_values({"sram_kib": 4})
    page = open_report(replace(run, devices=(small, run.devices[1])))
    page.get_by_label("Memory", exact=True).check()
    assert shown(page, ".matrix .best a") == ["8.00"]


def test_a_device_that_leaves_the_work_to_its_host_wins_only_on_time(open_report):
    on_host = tuple(replace(layer, unit="host") for layer in LAYERS)
    idle = cell(1, 0.001, layers=on_host, peak_sram_bytes=0, utilization=0)
    page = open_report(grid_run({"net": {"idle": idle, "busy": cell(2, 3)}}))
    assert shown(page, ".matrix td .caveat") == ["host does the work"]
    for metric, best in {
        "Latency": "1.00",
        "Throughput": "1,000",
        "Energy": "3.00",
        "Memory": "4.00",
    }.items():
        page.get_by_label(metric, exact=True).check()
        assert shown(page, ".matrix .best a") == [best]
    assert front_of(page) == ["busy"]


RAGGED = grid_run(
    {
        "detector": {"board": 400, "phone": 100},
        "wake": {"mcu": 2, "board": 1, "phone": 4},
        "gesture": {"mcu": 8, "board": 4, "phone": 16},
        "tiny": {"mcu": 3},
    },
    devices=["mcu", "board", "phone", "unused"],
)


def test_a_pair_that_is_no_target_keeps_its_column_and_sorts_last(open_report):
    page = open_report(RAGGED)
    assert shown(page, ".matrix thead bdi") == ["mcu", "board", "phone", "unused"]
    first_row = shown(page, ".matrix tbody:first-of-type :is(td > a, .absent)")
    assert first_row == ["not a target", "400", "100", "not a target"]
    assert shown(page, ".matrix .best a") == ["100", "1.00", "4.00"]
    for order in (["wake", "tiny", "gesture", "detector"], ["gesture", "tiny", "wake", "detector"]):
        page.get_by_role("button", name="mcu").click()
        assert shown(page, ".matrix tbody th") == order
    page.get_by_label("Filter").fill("detector phone")
    assert shown(page, ".matrix td a") == ["100"]
    open_pair(page, "100")
    expect(page.locator("#pair h2")).to_have_text("detector on phone")


def test_the_zoo_compares_devices_only_on_the_same_models(open_report):
    curves = (Curve(device="chip", key="sram_kib", points=[(1, "board"), (2, "phone")]),)
    page = open_report(replace(RAGGED, sweep=RAGGED.sweep.model_copy(update={"curves": curves})))
    assert [text.partition(", by")[0] for text in shown(page, ".zoo caption")] == [
        "The zoo: 2 of 4 models",
        "The zoo on board, phone: 3 of 4 models",
    ]
    # These are geometric means: the square roots of 1·4, 2·8 and 4·16, and then the cube roots of 400·1·4 and
    # 100·4·16.
    assert shown(page, ".zoo td:nth-child(2)") == ["2.00", "4.00", "8.00", "11.7", "18.6"]
    assert shown(page, ".per-model td:nth-child(2)")[-1].startswith("mcu, 3.00 ms")
    page.locator(".curve").scroll_into_view_if_needed()
    expect(page.locator(".curve .legendtext")).to_have_text(["detector", "wake", "gesture"])
