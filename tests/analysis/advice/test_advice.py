"""Test the advice that `simulate` gives without freezing the model again: device, precision and layouts."""

from dataclasses import replace

import pytest
import yaml
from graphs import device, lowered

from npusweep.analysis.simulate import simulate
from npusweep.devices.catalogue import load_device
from npusweep.formats import yaml_tree
from npusweep.formats.yaml_text import entry_lines

ETHOS = "ethos-u55-128"


def network(middle="b = Atan(a)"):
    text = f"g (float[1,32,96,96] x) => (float[?] y) {{ a = Conv(x, w)\n {middle}\n y = Conv(b, w) }}"
    return lowered(text, w=(32, 32, 3, 3), big=(32, 32, 17, 17), wide=(128, 32, 3, 3), narrow=(32, 128, 1, 1))


def advised(simulation, words):
    (found,) = [item for item in simulation.advice if words in item.action]
    return found


@pytest.mark.parametrize(
    ("base", "middle", "words"),
    [
        ("systolic-32x32-ws", "b = Relu(a)", "bandwidth"),
        (ETHOS, "b = Relu(a)", "MAC array"),
        (ETHOS, "b = Atan(a)", "Run Atan"),
        ("systolic-32x32-ws", "c = Conv(a, wide)\n b = Conv(c, narrow)", "MAC array"),
        ("dpu-b4096-kv260", "b = Conv(a, big)", "Run Conv"),
        ("eyeriss", "b = Conv(a, big)", "Run Conv"),
    ],
)
def test_a_device_file_with_the_entry_saves_what_was_predicted(tmp_path, base, middle, words):
    graph = network(middle)
    before = simulate(graph, base, advise=True)
    advice = advised(before, words)
    path = tmp_path / "changed.yaml"
    path.write_text(f"extends: {base}\n{entry_lines(advice.entry)}")
    assert (advice.scope, advice.caveat) == ("device", None)
    assert before.latency_ms - simulate(graph, path).latency_ms == pytest.approx(advice.saving_ms)


def test_more_memory_saves_what_was_predicted():
    graph, small = network("b = Softmax<axis=1>(a)"), device("ethos-u65-256", sram_kib=200)
    before = simulate(graph, small, advise=True)
    advice = advised(before, "on-chip memory")
    assert advice.entry == {"sram_kib": 400}
    after = simulate(graph, device(small, sram_kib=400))
    assert before.latency_ms - after.latency_ms == pytest.approx(advice.saving_ms)


def test_an_added_operator_joins_those_that_the_device_has():
    graph = network("c = Atan(a)\n b = Sin(c)")
    advice = advised(simulate(graph, device(ETHOS, extra_operators=["Sin"]), advise=True), "Run Atan")
    assert advice.entry == {"extra_operators": ["Sin", "Atan"]}
    listed = device(ETHOS, operators=[*load_device(ETHOS).toolchain.operators, "Sin", "Atan"])
    assert simulate(graph, device(ETHOS, **advice.entry)).layers == simulate(graph, listed).layers
    assert simulate(graph, listed).fallback_ops == 0


def test_free_io_layouts_save_what_was_predicted():
    graph = network("b = Relu(a)")
    before, after = (
        simulate(replace(graph, free_io_layouts=free), ETHOS, advise=True) for free in (False, True)
    )
    advice = advised(before, "channels-last")
    assert (advice.scope, advice.entry, advice.caveat) == ("model", {"io_layouts": "free"}, None)
    assert before.latency_ms - after.latency_ms == pytest.approx(advice.saving_ms)
    assert [one.outcome for one in after.attempts if one.action == advice.action] == [
        "not tried: `io_layouts` is already `free`"
    ]


@pytest.mark.parametrize(("chip", "asked"), [("rk3588", "fp16"), (ETHOS, "int16"), (ETHOS, "fp32")])
def test_a_narrower_precision_saves_what_was_predicted(chip, asked):
    graph = network("b = Relu(a)")
    before = simulate(graph, chip, advise=True, precision=asked)
    advice = advised(before, "to int8")
    assert (advice.entry, advice.caveat) == ({"precision": "int8"}, "changes the outputs")
    assert before.latency_ms - simulate(graph, chip).latency_ms == pytest.approx(advice.saving_ms)


def test_the_models_advice_comes_first_is_ranked_and_changes_no_figure():
    graph = network("c = Atan(a)\n d = Sin(c)\n e = Cos(d)\n b = Tan(e)")
    result = simulate(graph, ETHOS, advise=True, precision="int16")
    order = [(item.scope == "device", -item.saving_ms) for item in result.advice]
    assert order == sorted(order)
    assert {item.scope for item in result.advice} == {"model", "device"}
    assert all(item.saving_ms > 0 for item in result.advice)
    assert 1 <= sum(item.action.startswith("Run ") for item in result.advice) <= 3
    assert replace(result, advice=(), attempts=()) == simulate(graph, ETHOS, precision="int16")


@pytest.mark.parametrize(
    "name", ["1e3", "09", "tRue", "a: b", "x;y/z", "[0]", "#1", "é\n", "no", "a" * 300, "*"]
)
def test_an_entry_reads_back_whatever_its_names(name):
    entry = {"inputs": {name: [1, 3]}, "samples": None, "other": {"tensors": [name], "rate": 1e-5}}
    lines = entry_lines(entry)
    assert len(lines.splitlines()) == len(entry)
    assert yaml_tree.parse(lines)[0] == yaml.safe_load(lines) == entry
