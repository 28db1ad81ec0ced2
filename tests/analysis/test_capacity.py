"""Test whether a model fits the device's memories, and how much slower it runs if it barely fits."""

from pathlib import Path

import numpy as np
import pytest
from graphs import device, lowered, parsed
from toy_device import toy

from npusweep import freeze, load, lower, simulate
from npusweep.devices.catalogue import catalogue_names, load_device

NETWORKS = Path(__file__).parents[2] / "reference/networks"
RESEARCH_DESIGNS = ("eyeriss", "systolic")


def network(name):
    return lower(freeze(load(NETWORKS / f"{name}.onnx"), verify=False))


def test_a_weight_that_layers_share_is_stored_once():
    body = " ".join(f"t{at + 1} = MatMul(t{at}, w)" for at in range(12))
    graph = lowered(f"g (float[1,1024] t0) => (float[?] t12) {{ {body} }}", w=(1024, 1024))
    found = simulate(graph, toy(flash_mib=8, dram_mib=0))
    assert (found.fits, found.weight_bytes) == (True, 1 << 20)
    assert found.dram_bytes == 12 << 20


def test_an_embedding_table_is_stored_whole_though_one_row_is_read():
    text = "g (int64[1] token) => (float[?] y) { y = Gather(table, token) }"
    found = simulate(lowered(text, table=np.ones((4096, 512), np.float32)), toy(flash_mib=1, dram_mib=0))
    assert (found.fits, found.weight_bytes) == (False, 2 << 20)
    assert found.dram_bytes < 4096


@pytest.mark.parametrize("first", ["Mul(x, x)", "MatMul(x, w)"])
def test_the_constant_of_a_chained_operator_is_stored_and_read(first):
    def on_the_u85(last):
        text = f"g (float[1,1000,64] x) => (float[?] y) {{ a = {first} y = {last} }}"
        return simulate(lowered(text, w=(64, 64), positions=(1, 1000, 64)), "ethos-u85-512")

    added, alone = on_the_u85("Add(a, positions)"), on_the_u85("Identity(a)")
    assert [kind.count for kind in added.plan.groups] == [1]
    assert added.weight_bytes - alone.weight_bytes == 64_000
    assert added.dram_bytes - alone.dram_bytes == pytest.approx(64_000)


def test_both_branches_of_an_if_are_stored():
    text = """g (float[1,1024] x, bool c) => (float[1,1024] y) {
        y = If(c) <
            then_branch = t () => (float[1,1024] a) { h = MatMul(x, v) a = MatMul(h, shared) },
            else_branch = e () => (float[1,1024] b) { k = MatMul(x, w) b = MatMul(k, shared) }
        >
    }"""
    graph = lowered(text, **dict.fromkeys(("v", "w", "shared"), (1024, 1024)))
    found = simulate(graph, toy(flash_mib=2.5, dram_mib=1))
    assert (found.fits, found.weight_bytes) == (False, 3 << 20)


def test_a_tensor_that_no_sram_could_hold_is_named():
    found = simulate(network("tiny_kws"), device("ethos-u65-256", dram_mib=0))
    assert found.fits is False
    assert any("must lie off chip, because the host uses it" in note for note in found.notes)


def test_the_least_sram_has_no_gaps_where_the_largest_first_would_leave_some(shared):
    graph = lower(freeze(load(shared / "exports/dla46_c_224.onnx"), verify=False))
    least_kib = simulate(graph, "ethos-u55-128").min_sram_bytes / 1024
    tight = simulate(graph, device("ethos-u55-128", sram_kib=least_kib))
    assert sum(buffer.bytes for buffer in tight.plan.peak_buffers) == least_kib * 1024
    assert simulate(graph, device("ethos-u55-128", sram_kib=0.95 * least_kib)).fits is False


def test_room_for_larger_blocks_than_a_layer_has_changes_nothing():
    chips = (device("ethos-u55-128", blocks={"largest": [side] * 3}) for side in (128, 4096))
    assert len({simulate(network("tiny_kws"), chip).latency_ms for chip in chips}) == 1


def test_a_key_that_blocks_ignore_is_named():
    found = simulate(network("tiny_kws"), device("ethos-u55-128", softmax_overhead_cycles=500))
    assert any("no effect" in note and "softmax_overhead_cycles" in note for note in found.notes)


def test_vgg_19_is_too_large_for_the_flash_of_the_stm32n6():
    found = simulate(network("vgg19_224"), "stm32n6")
    assert found.fits is False
    assert found.weight_bytes == pytest.approx(143.7e6, rel=0.01)
    assert any("of a 128 MiB flash" in note for note in found.notes)


@pytest.mark.parametrize("name", catalogue_names())
def test_a_chip_can_be_too_small_and_a_design_without_a_board_does_not_say(name):
    text = """g (float[1,131072] x) => (float[?] y) { w = ConstantOfShape(sizes) y = MatMul(x, w) }"""
    graph = lower(freeze(load(parsed(text, sizes=np.array([1 << 17, 1 << 20]))), verify=False))
    found = simulate(graph, load_device(name))
    assert found.fits is (None if name.startswith(RESEARCH_DESIGNS) else False)
    assert any("Doesn't fit" in note or "is not known" in note for note in found.notes)


def test_external_ram_slows_a_small_network_as_measured_on_the_stm32n6(shared):
    graph = lower(freeze(load(shared / "exports/squeezenet1_0_224.onnx"), verify=False))
    on_board, with_room = (simulate(graph, device("stm32n6", sram_kib=kib)) for kib in (2816, 1 << 15))
    # ST measured 121.2 ms, with 6.5 MiB in external RAM.
    assert on_board.latency_ms == pytest.approx(121.2, rel=0.25)
    assert on_board.latency_ms > 5 * with_room.latency_ms
