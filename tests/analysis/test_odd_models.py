import numpy as np
import pytest
from graphs import device, lowered, row, rows

from npusweep.analysis.simulate import simulate
from npusweep.devices.catalogue import catalogue_names

SYSTOLIC, DPU, ETHOS = "systolic-32x32-ws", "dpu-b4096-kv260", "ethos-u55-128"


@pytest.mark.parametrize("name", catalogue_names())
def test_pooling_over_no_positions_has_a_row(name):
    graph = lowered("g (float[1,3,0,8] x) => (float[?] y) { y = GlobalAveragePool(x) }")
    assert row(simulate(graph, name), "y").macs == 0


@pytest.mark.parametrize(("mode", "ops"), [("constant", ["Conv"]), ("reflect", ["Pad", "Conv"])])
def test_only_constant_padding_is_part_of_a_convolution(mode, ops):
    graph = lowered(
        f'g (float[1,8,9,9] x) => (float[?] y) {{ p = Pad<mode="{mode}">(x, pads)\n y = Conv(p, w) }}',
        w=(8, 8, 3, 3),
        pads=np.array([0, 0, 1, 1, 0, 0, 1, 1]),
    )
    assert [layer.op for layer in rows(simulate(graph, ETHOS))] == ops


@pytest.mark.parametrize(
    ("start", "end", "step", "blocked"),
    [(16, 32, 1, True), (-16, 32, 1, True), (3, 19, 1, False), (0, 32, 2, False)],
)
def test_a_slice_stays_blocked_only_if_it_takes_whole_blocks(start, end, step, blocked):
    graph = lowered(
        "g (float[1,32,8,8] x) => (float[?] y){ a = Conv(x, w)\n b = Slice(a, s, e, c, t)\n y = Conv(b, v) }",
        w=(32, 32, 1, 1),
        v=(16, 16, 1, 1),
        **{name: np.array([value]) for name, value in zip("sect", (start, end, 1, step), strict=True)},
    )
    target = device(ETHOS, layouts=["NHCWB16"], mixes_layouts=False, fusion=[])
    assert (row(simulate(graph, target), "b").layout == "NHCWB16") == blocked


def test_utilisation_is_measured_against_the_fastest_type():
    graph = lowered(
        "g (int8[4096,512] x) => (int32[?] y) { y = MatMulInteger(x, w) }", w=np.ones((512, 512), np.int8)
    )
    target = device(SYSTOLIC, precision="fp16", precision_rates={"int8": 2}, dram_bandwidth_gb_s=1000)
    assert 0.9 < simulate(graph, target).utilization <= 1


def test_utilisation_counts_a_depthwise_engine_that_is_larger_than_the_array():
    graph = lowered(
        "g (float[1,256,64,64] x) => (float[?] y) { y = Conv<group=256>(x, w) }", w=(256, 1, 3, 3)
    )
    target = device(DPU, array={"input_channels": 1, "output_channels": 1})
    assert 0 < simulate(graph, target).utilization <= 1


def test_uncounted_macs_are_among_the_notes():
    graph = lowered("g (float[3,8,8] x) => (float[?] y) { y = Det(x) }")
    assert any(note.endswith("no MACs counted: Det.") for note in simulate(graph, ETHOS).notes)


def test_the_result_of_an_if_in_a_loop_is_converted_in_every_iteration():
    text = """g (float[1,8,9,9] x, bool e) => (float[?] y) {
        y = Loop(n, , x) <body = b (int64 i, bool c, float[1,8,9,9] h) => (bool d, float[1,8,9,9] k) {
            d = Identity(c)
            r = If(e) <
                then_branch = t () => (float[1,8,9,9] p) { p = Conv(h, w) },
                else_branch = f () => (float[1,8,9,9] q) { q = Identity(h) }
            >
            k = Identity(r)
        }>
    }"""
    once, often = (simulate(lowered(text, w=(8, 8, 1, 1), n=np.int64(n)), SYSTOLIC) for n in (1, 5))
    assert often.conversion_ms == pytest.approx(5 * once.conversion_ms)
    assert once.conversions == 2


def test_a_deformable_convolution_runs_on_the_host_unless_a_device_names_it():
    text = "g (float[1,4,8,8] x, float[1,18,6,6] o) => (float[?] y) { y = DeformConv(x, w, o) }"
    graph = lowered(text, 19, w=(8, 4, 3, 3))
    for listed, fallbacks in ((("convolution",), 1), (("DeformConv",), 0)):
        result = simulate(graph, device(SYSTOLIC, operators=listed))
        assert (result.macs, result.fallback_ops) == (10368, fallbacks)
