"""Test transfers, their overlap with computation, and the host, with figures worked out on paper."""

from math import log2

import pytest
from graphs import lowered, row
from toy_device import toy

from npusweep import DataLayout, simulate
from npusweep.compiler.layout.extent import Extent
from npusweep.compiler.plan.plan import Place
from npusweep.compiler.plan.work import Loops, Tiling, Work
from npusweep.compiler.timing.conversions import conversion_cost
from npusweep.compiler.timing.cost import Access
from npusweep.compiler.timing.host import handover_cost, host_cost
from npusweep.compiler.timing.mac_arrays.weight_coding import stored_share, weight_bytes_of
from npusweep.compiler.timing.model import timing_model
from npusweep.compiler.timing.tiled.bursts import window_read
from npusweep.compiler.timing.tiled.layer_times import LayerTimes
from npusweep.compiler.timing.tiled.tiles import tilings

# This layer computes for 100 cycles. Its weights take 32 cycles to fetch, and its input and output take 1,600
# cycles each.
LAYER = Work("convolution", "int8", products=(Loops(1, 20, 20, 8, 8),), weights=64)
ON_CHIP, OFF_CHIP = Access(3200, on_chip=True), Access(3200)


def cost(read=ON_CHIP, write=ON_CHIP, cached_bytes=0, **changes):
    return timing_model(toy(**changes)).layer_cost(LAYER, (read,), (write,), cached_bytes)


@pytest.mark.parametrize(("overlap", "cycles"), [(1, 100), (0.25, 100 + 0.75 * 32), (0, 100 + 32)])
def test_weight_overlap_hides_a_share_of_a_short_fetch(overlap, cycles):
    found = cost(weight_overlap=overlap)
    assert (found.cycles, found.dram_bytes, found.bound) == (cycles, 64, "compute")


@pytest.mark.parametrize(("overlap", "cycles"), [(1, 256), (0.25, 256 + 0.75 * 100), (0, 256 + 100)])
def test_behind_a_long_fetch_it_is_the_computing_that_hides(overlap, cycles):
    found = cost(weight_overlap=overlap, weight_bandwidth_gb_s=0.25)
    assert (found.cycles, found.bound) == (cycles, "weights")


def test_the_two_overlaps_are_weighted_by_their_times():
    chip = {"dram_bandwidth_gb_s": 200, "weight_bandwidth_gb_s": 8}
    # Weights take 8 cycles and activations 32.
    found = cost(OFF_CHIP, OFF_CHIP, weight_overlap=0.5, activation_overlap=0.75, **chip)
    assert found.cycles == 100 + 0.5 * 8 + 0.25 * 32


def test_cached_weights_are_not_fetched():
    found = cost(cached_bytes=48, weight_overlap=0)
    assert (found.cycles, found.dram_bytes) == (100 + 8, 16)


@pytest.mark.parametrize(("factor", "moved_bytes"), [(1, 64 + 6400), (4, 64 + 1600)])
def test_activation_compression_shrinks_traffic_but_not_weights_or_tiles(factor, moved_bytes):
    found = cost(OFF_CHIP, OFF_CHIP, activation_compression=factor)
    assert (found.dram_bytes, found.cycles, found.bound) == (moved_bytes, moved_bytes / 2, "activations")
    assert found.buffer_bytes == 64 + 6400


def test_activations_on_chip_are_not_compressed():
    assert cost(activation_compression=4, sram_bytes_per_cycle=16).cycles == 6400 / 16


@pytest.mark.parametrize(("burst_cycles", "read_cycles"), [(0, 200), (0.25, 200), (3, 1200)])
def test_sram_bursts_count_when_they_take_longer_than_the_bytes(burst_cycles, read_cycles):
    found = cost(ON_CHIP._replace(bursts=400), sram_bytes_per_cycle=16, sram_burst_cycles=burst_cycles)
    assert (found.cycles, found.bound) == (read_cycles + 200, "activations")


def test_dram_bursts_count_only_off_chip():
    assert cost(OFF_CHIP._replace(bursts=400), dram_burst_cycles=10).cycles == 4000 + 32
    assert cost(ON_CHIP._replace(bursts=400), dram_burst_cycles=10).cycles == 100


@pytest.mark.parametrize(
    ("channels", "layout", "size_bytes", "bursts"),
    [
        # Each of the 100 positions takes three bursts of 8 channels. The rows that neighbouring blocks share
        # are fetched again, which adds a fifth.
        (20, DataLayout.NHWC, 2000, 360),
        (3, DataLayout.NHWC, 300, 120),
        (8, DataLayout.NHWC, 800, 0),
        (20, DataLayout.NCHW, 2000, 0),
        (20, DataLayout.NHCWB16, 3200, 0),
    ],
)
def test_only_channels_last_input_is_read_in_short_bursts(channels, layout, size_bytes, bursts):
    loops = Loops(1, 10, 10, channels, 8, kernel=(3, 3), halo_rows=2)
    assert window_read(Extent(1, channels, 100, 1), layout, True, loops, toy().hardware) == (
        size_bytes,
        True,
        False,
        bursts,
    )


def test_sram_bursts_reach_a_whole_simulation():
    graph = lowered("g (float[1,3,10,10] x) => (float[?] y) { y = Conv(x, w) }", w=(8, 3, 1, 1))
    cycles = [row(simulate(graph, toy(layouts=["NHWC"], sram_burst_cycles=n)), "y").cycles for n in (0, 3)]
    assert cycles == [25, 100 * 3]


def test_overheads_come_on_top():
    chip = toy(layer_overhead_cycles=30, softmax_overhead_cycles=500)
    softmax = timing_model(chip).layer_cost(Work("softmax", "int8", elements=40), (ON_CHIP,), (ON_CHIP,))
    assert (softmax.cycles, softmax.bound) == (10 + 30 + 500, "overhead")
    assert timing_model(chip).layer_cost(LAYER, (ON_CHIP,), (ON_CHIP,)).cycles == 100 + 30


def test_coded_weights_take_their_entropy_and_the_overhead():
    # If a third of the weights are zero, the probability of a value halves with each step away from zero.
    chances = [0.5 ** abs(value) / 3 for value in range(-60, 61)]
    bits = -sum(chance * log2(chance) for chance in chances) + 0.5
    chip = toy(weight_coding_overhead_bits=0.5, channel_parameter_bytes=10)
    assert stored_share(1 / 3, chip.hardware) == pytest.approx(bits / 8)
    assert (
        weight_bytes_of(LAYER._replace(weights=8000, zero_share=1 / 3), chip.hardware).stored
        == round(1000 * bits) + 80
    )
    assert stored_share(0, chip.hardware) == stored_share(1 / 3, toy().hardware) == 1


@pytest.mark.parametrize(("bits", "size_bytes"), [(4, 32), (8, 64), (16, 128)])
def test_weights_have_a_width_of_their_own(bits, size_bytes):
    assert (
        timing_model(toy()).layer_cost(LAYER._replace(weight_bits=bits), (ON_CHIP,), (ON_CHIP,)).dram_bytes
        == size_bytes
    )


TILED = Loops(1, 16, 16, 8, 8, kernel=(3, 3), halo_rows=2)


def test_tilings_trade_reading_the_input_again_for_reading_the_weights_again():
    # A row of partial sums takes 256 bytes, so 6 rows fit. With half of the channels 12 rows fit, and with a
    # third of the channels all rows fit.
    # Each boundary between stripes makes the layer read 2 of the 16 rows again.
    assert tilings(TILED, 2048, 576, 1536, 200) == (
        Tiling(1 + 4 / 16, weight_reads=3, stripes=3),
        Tiling(2 * (1 + 2 / 16), weight_reads=2, stripes=2),
        Tiling(3, weight_reads=1, stripes=1),
    )
    assert tilings(TILED, 2048, 576, 4096, 576) == (Tiling(1, 1, 1),)


def test_the_fastest_tiling_is_taken_unless_one_is_given():
    timing = timing_model(toy(sram_kib=1.5, weight_buffer_kib=200 / 1024))
    npu = LayerTimes(timing.hardware, timing.weight_bytes)
    layer = Work("convolution", "int8", products=(TILED,), weights=576), (Access(2048),), (Access(2048),)
    fastest = npu.cost(*layer)
    assert (fastest.tiling.stripes, fastest.dram_bytes) == (3, 1.25 * 2048 + 3 * 576 + 2048)
    assert npu.cost(*layer, tiling=Tiling(3, 1, 1)).dram_bytes == 3 * 2048 + 576 + 2048


@pytest.mark.parametrize(
    ("work", "activation_bytes", "cycles", "bound"),
    [
        # One host cycle lasts two NPU cycles, and each operator has an overhead of 2,000 NPU cycles.
        (Work("matmul", "int8", macs=5000), 100, 5000 + 2000, "compute"),
        (Work("matmul", "int8", macs=5000, weights=9000), 100, 9100 + 2000, "weights"),
        (Work("activation", "int8", elements=100), 200, 800 + 2000, "overhead"),
        (Work("softmax", "int8", elements=100), 200, 4 * 800 + 2000, "compute"),
        (Work("movement", "int8", elements=2000), 8000, 8000 + 2000, "activations"),
        (Work("pooling", "int8", poolings=(Loops(1, 5, 5, 1, 1, 4, (2, 2)),)), 500, 3200 + 2000, "compute"),
    ],
)
def test_the_host_is_a_roofline(work, activation_bytes, cycles, bound):
    found = host_cost(work, activation_bytes, toy().hardware)
    assert (found.cycles, found.bound) == (pytest.approx(cycles), bound)


def test_a_handover_waits_and_copies_only_over_a_link():
    linked = toy(host={"link_gb_s": 0.5})
    assert handover_cost(1000, toy().hardware).cycles == 50_000
    assert handover_cost(1000, linked.hardware).cycles == 50_000 + 2000
    assert handover_cost(1000, linked.hardware, waits=False).cycles == 2000


def test_conversions_on_the_npu_go_through_channels_last():
    def cycles(source, target):
        unit, found = conversion_cost(
            Extent(1, 20, 100, 1), source, target, Place(on_chip=True), timing_model(toy())
        )
        assert unit == "npu"
        return found.cycles

    assert cycles(DataLayout.NCHW, DataLayout.NHWC) == cycles(DataLayout.NHWC, DataLayout.NHCWB16) == 500
    assert cycles(DataLayout.NCHW, DataLayout.NHCWB16) == 1000


@pytest.mark.parametrize(("on_host", "handovers"), [(True, 0), (False, 2)])
def test_without_transpose_the_host_converts_and_may_need_the_tensor_handed_over(on_host, handovers):
    extent, npu = Extent(1, 20, 100, 1), timing_model(toy(operators=["Conv"]))
    unit, found = conversion_cost(extent, DataLayout.NCHW, DataLayout.NHCWB16, Place(on_host=on_host), npu)
    assert (unit, found.cycles) == ("host", (2000 + 3200) + 2000 + handovers * 50_000)


@pytest.mark.parametrize(
    ("memories", "shortfall"),
    [
        ({"flash_mib": 2}, None),
        ({"flash_mib": 1.9}, "Doesn't fit: weights take 2.0 MiB of a 1.9 MiB flash."),
        ({"dram_mib": 1}, "Doesn't fit: the model takes 2.0 MiB of a 1 MiB DRAM."),
        ({"dram_mib": 1, "flash_mib": 2}, None),
        # Each of the 1,024 output channels has a bias and a scale.
        (
            {"flash_mib": 2, "channel_parameter_bytes": 128},
            "Doesn't fit: weights take 2.1 MiB of a 2 MiB flash.",
        ),
    ],
)
def test_weights_must_fit_the_flash_or_else_the_dram(memories, shortfall):
    graph = lowered("g (float[1,2048] x) => (float[?] y) { y = MatMul(x, w) }", w=(2048, 1024))
    result = simulate(graph, toy(**memories))
    assert result.fits == (shortfall is None)
    assert [note for note in result.notes if note.startswith("Doesn't fit")] == [shortfall] * bool(shortfall)
