"""Closed forms of the timing model `cpu`, on a core whose cycle is a nanosecond."""

import pytest
from graphs import device, lowered, row, rows

from npusweep import simulate
from npusweep.compiler.plan.work import Loops, Work
from npusweep.compiler.timing.cost import Access
from npusweep.compiler.timing.host import host_cost
from npusweep.compiler.timing.model import timing_model
from npusweep.compiler.timing.work_times import work_times

# It has 8 lanes and does 16 MACs a cycle. It reaches 16 bytes a cycle in the shared cache, and 4 off chip.
KEYS = {
    "clock_mhz": 1000,
    "vector_bits": 256,
    "macs_per_cycle": 16,
    "efficiency": 1,
    "operator_overhead_us": 0,
}
KEYS |= {"cycles_per_element": 0.5, "cycles_per_copied_element": 0.125, "core_cache_kib": 1}
CPU = device("generic-cpu", **KEYS, sram_bytes_per_cycle=32, dram_bandwidth_gb_s=8)


def convolution(inputs, outputs, groups=1, side=12, kernel=3, precision="fp32"):
    loops = Loops(1, side, side, inputs // groups, outputs // groups, groups, (kernel, kernel))
    weights = kernel**2 * inputs * outputs // groups
    return Work("convolution", precision, weights * side**2, (loops,), weights=weights, weight_bits=32)


def cycles(work, chip=CPU, reads=()):
    return work_times([(timing_model(chip).layer_cost(work, reads, ()).parts, 1)])


def test_channels_are_padded_to_whole_vectors():
    assert cycles(convolution(16, 16))["convolution"] == 144 * 9 * 16 * 16 / 16
    assert cycles(convolution(12, 20))["convolution"] == 144 * 9 * 16 * 24 / 16


def test_cores_share_the_arithmetic_but_not_the_memory():
    one, four = (cycles(convolution(16, 16), device(CPU, cores=cores)) for cores in (1, 4))
    assert four["convolution"] == one["convolution"] / 4
    assert four["weights"] == one["weights"] == 9 * 16 * 16 * 4 / 4


def test_groups_narrower_than_a_vector_are_unrolled():
    assert "gathering" not in cycles(convolution(32, 32, groups=4))
    assert cycles(convolution(32, 32, groups=8))["gathering"] == 144 * 9 * 32


def test_winograd_saves_macs_and_enlarges_the_weights():
    chip = device(CPU, winograd=True, precision_rates={"int8": 1})
    large = cycles(convolution(64, 64, side=48), chip)
    # Tiles of 6 × 6 outputs take 8 × 8 products, in place of 9 for each output.
    assert (large["convolution"], large["weights"]) == pytest.approx(
        (48**2 * 64 / 36 * 64**2 / 16, 64 * 64**2)
    )
    for work in (
        convolution(256, 256, side=1),
        convolution(64, 64, kernel=5),
        convolution(64, 64, precision="int8"),
    ):
        assert cycles(work, chip) == cycles(work, device(chip, winograd=False))


@pytest.mark.parametrize(
    ("access", "expected"),
    [
        (Access(1024, on_chip=True), {}),
        (Access(5120, on_chip=True), {"sram": 256}),
        (Access(5120, spilled=True), {"spills": 1024}),
    ],
)
def test_only_what_misses_a_cores_cache_takes_time(access, expected):
    assert cycles(Work("movement", "fp32"), reads=(access,)) == pytest.approx(expected)


def test_weights_stay_in_the_shared_cache_only_if_all_fit():
    graph = lowered(
        "g (float[1,256] x) => (float[?] y) { a = MatMul(x, v) y = MatMul(a, w) }", v=(256, 256), w=(256, 256)
    )
    assert [simulate(graph, device(CPU, sram_kib=size)).dram_bytes for size in (600, 400)] == [
        0,
        2 * 4 * 256**2,
    ]


def test_a_host_takes_as_long_as_the_same_cpu_on_its_own():
    hosted = device("eyeriss", host=KEYS | {"bandwidth_gb_s": 4}).hardware
    work = convolution(12, 20)
    own_cycles = timing_model(CPU).layer_cost(work, (Access(9000),), ()).cycles
    assert hosted.milliseconds(host_cost(work, 9000, hosted).cycles) == pytest.approx(own_cycles / 1e6)


@pytest.mark.parametrize("name", ["generic-cpu", "rpi5"])
def test_nothing_falls_back_on_a_cpu(name):
    graph = lowered(
        """g (float[1,2,3,4,5,6] x, int64[4] i, bool[4] b)
            => (float[?] y, int64[?] j, int64[?] k, float[?] z) {
            y = Sin(x) j = Add(i, i) k = NonZero(b) z = CumSum(x, axis) }""",
        axis=1,
    )
    found = simulate(graph, name)
    assert (found.compiles, found.fallback_ops, found.fallback_ms) == (True, 0, 0)
    assert {layer.unit for layer in rows(found)} == {"cpu"}
    assert row(found, "y").latency_ms > 0
