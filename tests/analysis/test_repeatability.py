"""Reusing a result, within one simulation or from an earlier simulation, must change no figure."""

import random
from dataclasses import replace

import pytest
from graphs import device
from hypothesis import given, settings
from hypothesis import strategies as st
from random_networks import networks
from sampling import examples
from toy_device import toy

from npusweep import freeze, load, lower, simulate
from npusweep.analysis.simulate import _latest
from npusweep.compiler.compile import compile_graph
from npusweep.compiler.passes import cost_keys
from npusweep.compiler.timing.blocks import block_search
from npusweep.compiler.timing.blocks import traffic as block_traffic
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.compiler.timing.timeline import latency_ms_of, time_plan
from npusweep.devices.catalogue import catalogue_names, load_device


def forget_everything():
    _latest[0] = None
    for remembering in (block_traffic.traffic_of, block_search.best_block, cost_keys._interned):
        remembering.cache_clear()


@pytest.fixture(scope="module")
def graphs():
    return [lower(freeze(load(f"builtin:{name}"), verify=False)) for name in ("keyword_spotter", "small_vit")]


@pytest.mark.slow
@settings(max_examples=examples(120))
@given(networks(), st.sampled_from(catalogue_names()), st.sampled_from([1, 1 / 16]), st.booleans())
def test_advice_saves_what_compiling_afresh_does(graph, name, sram_share, plan_layouts):
    chip = device(name, sram_kib=load_device(name).hardware.sram_kib * sram_share)
    found = simulate(graph, chip, advise=True, plan_layouts=plan_layouts)
    for advice in found.advice:
        costs = CostModel(device(chip, **advice.entry) if advice.scope == "device" else chip)
        keys = {"free_io_layouts": "io_layouts" in advice.entry, "precision": advice.entry.get("precision")}
        plan = compile_graph(replace(graph, **keys), costs, plan_layouts=plan_layouts)
        latency_ms = time_plan(plan, costs).latency_ms
        assert latency_ms_of(plan, costs) == latency_ms
        assert found.latency_ms - advice.saving_ms == pytest.approx(latency_ms, rel=1e-9), advice.action


@pytest.mark.slow
def test_a_result_does_not_depend_on_what_was_simulated_before(graphs):
    # These devices share their names, but differ in bandwidth, cores, SRAM or fusion rules.
    changes = ({}, {"weight_bandwidth_gb_s": 0.1}, {"cores": 2}, {"sram_kib": 16}, {"fusion": []})
    chips = [device(name, **one) for name in ("ethos-u65-256", "dpu-b4096-kv260") for one in changes]
    pairs = [(graph, chip) for graph in graphs for chip in chips]
    alone = []
    for pair in pairs:
        forget_everything()
        alone.append(simulate(*pair, advise=True))
    in_order = range(len(pairs))
    for at in (*in_order, *random.Random(0).sample(in_order, len(pairs))):
        assert simulate(*pairs[at], advise=True) == alone[at]


def test_editing_a_devices_mapping_in_place_changes_no_other_devices_prices(graphs):
    forget_everything()
    edited, kept = (toy(precision_rates={"int8": 1}) for _ in range(2))
    expected = simulate(graphs[1], kept)
    forget_everything()
    simulate(graphs[0], edited)
    edited.hardware.precision_rates["int8"] = 0.01
    assert simulate(graphs[1], edited).latency_ms > expected.latency_ms
    assert simulate(graphs[1], kept) == expected
