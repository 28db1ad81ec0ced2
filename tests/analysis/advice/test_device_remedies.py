"""Test remedies that edit a device's sweep entry, and the cases in which no remedy may be claimed.

Each remedy is checked by pasting its keys into a sweep file and simulating again.
"""

import re

import numpy as np
import onnx
import pytest
import yaml
from graphs import parsed
from pasting import OnePair
from tflite_files import Net

from npusweep.analysis.advice.adviser import Adviser
from npusweep.analysis.budget_check import limit_violations

U55 = "ethos-u55-128"
# The intermediate tensor takes 128 KiB if it is stored whole, and far less in a cascade.
BODY = "a = Conv<pads=[1,1,1,1]>(x, w0) y = Conv<pads=[1,1,1,1]>(a, w1)"


def pair_of(folder, device, budget=None, side=64, dims=None):
    random = np.random.default_rng(0)
    shapes = {"w0": (32, 3, 3, 3), "w1": (4, 32, 3, 3)}
    weights = {name: random.normal(0, 0.1, shape).astype(np.float32) for name, shape in shapes.items()}
    proto = parsed(f"g (float[1,3,{side},{side}] x) => (float[1,4,{side},{side}] y) {{ {BODY} }}", **weights)
    onnx.save(proto, folder / "net.onnx")
    return OnePair(folder, {"path": "net.onnx", "budget": budget or {}, "dims": dims or {}}, device)


def passes(pair, scope, entry):
    job, device = pair.read(scope, entry)
    after = pair.simulated(scope, entry)
    return after.fits is not False and not list(limit_violations(after, job.spec.budget.on(device.name)))


def the_remedy(pair):
    found = pair.advised()
    (remedy,) = (one for one in found.advice if one.mends)
    assert (passes(pair, "device", {}), passes(pair, remedy.scope, remedy.entry)) == (False, True)
    return found, remedy


def test_an_sram_budget_is_met_by_compiling_for_less_sram_under_the_same_device_name(tmp_path):
    pair = pair_of(tmp_path, U55, {"peak_sram_kib": {U55: 96}})
    found, remedy = the_remedy(pair)
    assert (remedy.scope, remedy.entry) == ("device", {"name": U55, "sram_kib": 96})
    assert found.remedy.startswith("To fix it, edit the device's entry: compile for 96 KiB of SRAM.")
    after = pair.simulated("device", remedy.entry)
    assert (after.device, found.latency_ms - after.latency_ms) == (U55, pytest.approx(remedy.saving_ms))


def test_an_entry_that_is_named_after_its_values_is_given_no_name(tmp_path):
    _, remedy = the_remedy(pair_of(tmp_path, {"device": U55, "sram_kib": 512}, {"peak_sram_kib": 96}))
    assert remedy.entry == {"sram_kib": 96}


@pytest.mark.parametrize(
    ("device", "keys"),
    [
        ({"device": U55, "sram_kib": 16}, ["sram_kib"]),
        ({"device": U55, "flash_mib": 0.001}, ["flash_mib"]),
        ({"device": U55, "sram_kib": 16, "flash_mib": 0.001}, ["sram_kib", "flash_mib"]),
        ({"device": "rk3588", "dram_mib": 0.05}, ["dram_mib"]),
        ({"device": "rk3588", "dram_mib": 0}, ["dram_mib"]),
        ({"device": "stm32n6", "dram_mib": 0, "sram_kib": 16}, ["sram_kib"]),
    ],
    ids=str,
)
def test_a_model_that_does_not_fit_is_given_the_least_memory_that_it_needs(tmp_path, device, keys):
    pair = pair_of(tmp_path, device)
    found, remedy = the_remedy(pair)
    assert (list(remedy.entry), "Nothing" in found.remedy) == (keys, False)
    for key, size in remedy.entry.items():
        assert f"{size:,} {'KiB' if key == 'sram_kib' else 'MiB'}" in found.remedy
        less = max(size - (1 if key == "sram_kib" else 0.01), 0.001)
        assert pair.simulated("device", remedy.entry | {key: less}).fits is False


def test_memory_that_leaves_the_budget_broken_is_given_but_is_no_remedy(tmp_path):
    needed_kib = the_remedy(pair_of(tmp_path, {"device": U55, "sram_kib": 16}))[1].entry["sram_kib"]
    found = pair_of(tmp_path, {"device": U55, "sram_kib": 16}, {"latency_ms": 1e-3}).advised()
    assert not any(one.mends for one in found.advice)
    assert f"If you give the device {needed_kib} KiB of SRAM, this remains: latency of" in found.remedy


def test_a_listed_change_to_the_device_that_keeps_the_budget_is_the_remedy(tmp_path):
    unlimited = pair_of(tmp_path, U55).advised()
    best = max(unlimited.advice, key=lambda one: one.saving_ms)
    limit_ms = (unlimited.latency_ms - best.saving_ms) * 1.001
    found, remedy = the_remedy(pair_of(tmp_path, U55, {"latency_ms": limit_ms}))
    assert (remedy.scope, remedy.action, remedy.entry) == ("device", best.action, best.entry)
    assert "Nothing" not in found.remedy


def test_a_remedy_that_needs_both_entries_gives_the_keys_of_each(tmp_path):
    def pair(device, dims):
        return pair_of(tmp_path, device, {"peak_sram_kib": 24}, side="side", dims=dims)

    found = pair(U55, {"side": 64}).advised()
    assert found.remedy.startswith("To fix it, change both: ")
    assert not any(one.mends for one in found.advice)
    model_keys, device_keys = map(yaml.safe_load, re.findall("`(.*?)`", found.remedy))
    assert passes(pair(U55, model_keys["dims"]), "device", device_keys)


def test_nothing_is_searched_where_the_device_lacks_the_figure(tmp_path, monkeypatch):
    simulated, simulate = [], Adviser._simulate
    monkeypatch.setattr(Adviser, "_simulate", lambda *given: simulated.append(given[1]) or simulate(*given))
    found = pair_of(tmp_path, U55, {"energy_mj": 1, "latency_ms": 1e-3}).advised()
    assert (simulated, [one for one in found.advice if one.mends]) == ([()], [])
    assert "Give the device `energy` figures" in found.remedy


def test_a_faster_model_is_no_remedy_while_its_work_is_uncounted(tmp_path):
    net = Net()
    odd = net.op("Odd", net.data(1, 256), to=[net.tensor((1, 256))])
    net.returns(net.op("FULLY_CONNECTED", odd, *net.weights(256, 256), table="FullyConnected")).save(tmp_path)
    model = {"path": "model.tflite", "precision": "fp16", "budget": {"weights_kib": 100}}
    pair = OnePair(tmp_path, model, "rk3588")
    assert (
        pair.simulated("model", {"precision": "int8"}).weight_bytes
        < 100 * 1024
        < pair.simulated().weight_bytes
    )
    found = pair.advised()
    assert not any(one.mends for one in found.advice)
    assert found.remedy == "Nothing fixes it: no change removes tflite.Odd, whose work is not counted."


@pytest.mark.slow
def test_the_visual_wake_words_model_runs_as_fast_in_less_sram(shared, tmp_path):
    model = {"path": str(shared / "tflite/vww_int8.tflite"), "budget": {"peak_sram_kib": 64}}
    found, remedy = the_remedy(OnePair(tmp_path, model, U55))
    assert remedy.action == "Compile for 64 KiB of SRAM"
    assert abs(remedy.saving_ms) < 0.01 * found.latency_ms
