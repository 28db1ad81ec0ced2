import numpy as np
import pytest
from graphs import device, lowered, row, rows

from npusweep.analysis.simulate import simulate

SYSTOLIC = "systolic-32x32-ws"


def converted(graph, target=SYSTOLIC, **options):
    result = simulate(graph, target, **options)
    return [(layer.tensor, layer.from_layout, layer.layout) for layer in rows(result, "conversion")]


def test_a_channels_first_model_pays_at_both_ends_and_shares_the_first():
    graph = lowered(
        "g (float[1,8,9,9] x) => (float[1,8,9,9] y) { a = Conv(x, w)\n b = Conv(x, w)\n y = Mul(a, b) }",
        w=(8, 8, 1, 1),
    )
    result = simulate(graph, SYSTOLIC)
    assert converted(graph) == [("x", "NCHW", "NHWC"), ("y", "NHWC", "NCHW")]
    first = rows(result, "conversion")[0]
    assert (first.forced_by, first.tensor_bytes) == ("a", 8 * 81)
    assert result.conversion_ms == sum(layer.latency_ms for layer in rows(result, "conversion")) > 0
    assert converted(graph, "eyeriss") == []


def test_a_channels_last_export_pays_only_on_a_channels_first_device():
    graph = lowered(
        """g (float[1,9,9,8] x) => (float[1,9,9,8] y) {
            a = Transpose<perm=[0,3,1,2]>(x)
            b = Conv(a, w)
            c = Transpose<perm=[0,2,3,1]>(b)
            d = Relu(c)
            e = Transpose<perm=[0,3,1,2]>(d)
            f = Conv(e, w)
            y = Transpose<perm=[0,2,3,1]>(f)
        }""",
        w=(8, 8, 1, 1),
    )
    assert {layer.op for layer in simulate(graph, "ethos-u55-128").layers} == {"Conv"}
    assert [pair[1:] for pair in converted(graph, "eyeriss")] == [("NHWC", "NCHW"), ("NCHW", "NHWC")]


@pytest.mark.parametrize(("shape", "weights"), [("1,1,9,9", (1, 1, 3, 3)), ("1,8,1,1", (8, 8, 1, 1))])
def test_a_conversion_that_moves_nothing_is_free(shape, weights):
    assert converted(lowered(f"g (float[{shape}] x) => (float[?] y) {{ y = Conv(x, w) }}", w=weights)) == []


def test_the_planner_converts_before_a_tensor_grows_and_greedy_after():
    graph = lowered(
        "g (float[1,8,4,4] x) => (float[?] y) { big = Tile(x, n)\n c = Conv(big, w)\n y = GlobalMaxPool(c) }",
        n=np.array([1, 1, 16, 16]),
        w=(8, 8, 1, 1),
    )
    assert converted(graph) == [("x", "NCHW", "NHWC")]
    assert converted(graph, plan_layouts=False) == [("big", "NCHW", "NHWC")]
    planned, greedy = simulate(graph, SYSTOLIC), simulate(graph, SYSTOLIC, plan_layouts=False)
    assert planned.latency_ms < greedy.latency_ms == pytest.approx(planned.greedy_latency_ms)
    assert (planned.layout_optimal, greedy.layout_optimal) == (True, False)


@pytest.mark.parametrize(
    ("middle", "extra_conversions"),
    [
        ("m = Softmax<axis=1>(a)", 0),
        ("m = Softmax<axis=3>(a)", 2),
        ("m = Reshape(a, same_channels)", 0),
        ("m = Reshape(a, other_channels)", 2),
        ("m = ReduceMean<axes=[2]>(a)", 0),
        ("m = Transpose<perm=[0,1,3,2]>(a)", 2),
    ],
)
def test_operators_with_axes_constrain_the_layout(middle, extra_conversions):
    graph = lowered(
        f"""g (float[1,1,6,6] x) => (float[?] y) {{
            a = Conv(x, w)
            {middle}
            y = GlobalMaxPool(m)
        }}""",
        w=(8, 1, 1, 1),
        same_channels=np.array([1, 8, 4, 9]),
        other_channels=np.array([1, 4, 12, 6]),
    )
    assert len(converted(graph)) == extra_conversions


def test_weights_absorb_the_order_of_a_flattening():
    text = "g (float[1,1,6,6] x) => (float[?] y) {{ a = Conv(x, w)\n f = Flatten(a)\n y = {} }}"
    assert converted(lowered(text.format("MatMul(f, v)"), w=(8, 1, 1, 1), v=(288, 4))) == []
    assert converted(lowered(text.format("Relu(f)"), w=(8, 1, 1, 1))) == [("a", "NHWC", "NCHW")]


@pytest.mark.parametrize(("channels", "conversions"), [(16, 0), (24, 3)])
def test_blocked_channels_are_joined_only_between_blocks(channels, conversions):
    graph = lowered(
        """g (float[1,1,6,6] x) => (float[?] y) {
            a = Conv(x, w)
            b = Conv(x, w)
            c = Concat<axis=1>(a, b)
            y = GlobalMaxPool(c)
        }""",
        w=(channels, 1, 1, 1),
    )
    blocked = device(SYSTOLIC, layouts=["NC1HWC2"])
    assert row(simulate(graph, blocked), "x to NC1HWC2").tensor_bytes == 16 * 36
    assert len(converted(graph, blocked)) == 1 + conversions
