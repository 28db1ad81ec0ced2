import re
from dataclasses import replace

import pytest
from graphs import device, lowered

from npusweep.config.resolved_sweep import read_sweep
from npusweep.devices.catalogue import load_device
from npusweep.jobs.model_steps import lower_model
from npusweep.simulation.simulate import simulate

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
        ("systolic-32x32-ws", "c = Conv(a, wide)\n b = Conv(c, narrow)", "MAC array"),
        ("dpu-b4096-kv260", "b = Conv(a, big)", "Run Conv"),
        ("eyeriss", "b = Conv(a, big)", "Run Conv"),
    ],
)
def test_a_device_file_with_the_settings_named_saves_what_was_predicted(tmp_path, base, middle, words):
    graph = network(middle)
    before = simulate(graph, base, advise=True)
    advice = advised(before, words)
    path = tmp_path / "changed.yaml"
    path.write_text("\n".join([f"extends: {base}", *re.findall("`(.*?)`", advice.action)]))
    assert before.latency_ms - simulate(graph, path).latency_ms == pytest.approx(advice.saving_ms)


def test_more_memory_saves_what_was_predicted():
    graph, small = network("b = Softmax<axis=1>(a)"), device("ethos-u65-256", sram_kib=200)
    before = simulate(graph, small, advise=True)
    advice = advised(before, "`sram_kib: 400`")
    settings = {key: float(value) for key, value in re.findall(r"`(\w+): (.*?)`", advice.action)}
    after = simulate(graph, device(small, **settings))
    assert before.latency_ms - after.latency_ms == pytest.approx(advice.saving_ms)


def test_adding_an_operator_saves_what_was_predicted(tmp_path):
    before = simulate(network(), ETHOS, advise=True)
    advice = advised(before, "Run Atan on the NPU: add Atan to `operators` for the device.")
    path = tmp_path / "changed.yaml"
    path.write_text(f"extends: {ETHOS}\noperators: {[*load_device(ETHOS).operators, 'Atan']}")
    after = simulate(network(), path)
    assert after.fallback_ops == 0
    assert before.latency_ms - after.latency_ms == pytest.approx(advice.saving_ms)


def test_free_io_layouts_save_what_was_predicted(tmp_path):
    results = []
    for setting in ("model", "free"):
        path = tmp_path / "sweep.yaml"
        path.write_text(f"models: {{builtin: mobilenet_v2, io_layouts: {setting}}}")
        sweep = read_sweep(path)
        _, graph = lower_model(sweep.models[0], "default", sweep.variants["default"], verify=False)
        results.append(simulate(graph, ETHOS, advise=True))
    before, after = results
    saving_ms = advised(before, "`io_layouts: free`").saving_ms
    assert before.latency_ms - after.latency_ms == pytest.approx(saving_ms)
    assert not any("io_layouts" in item.action for item in after.advice)


def test_advice_is_ranked_capped_and_changes_no_figure():
    graph = network("c = Atan(a)\n d = Sin(c)\n e = Cos(d)\n b = Tan(e)")
    result = simulate(graph, ETHOS, advise=True)
    savings = [item.saving_ms for item in result.advice]
    assert savings == sorted(savings, reverse=True)
    assert savings[-1] > 0
    assert 1 <= sum(item.action.startswith("Run ") for item in result.advice) <= 3
    assert replace(result, advice=()) == simulate(graph, ETHOS)
