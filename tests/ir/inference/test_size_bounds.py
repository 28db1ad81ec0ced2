"""A data-dependent size is taken at its upper bound, which onnxruntime reaches on the worst-case input."""

import numpy as np
import onnx_ir as ir
import pytest
from onnx_text import as_model, parse, run

from npusweep import freeze
from npusweep.frontend.freezing.frozen_graph import lower
from npusweep.ir.inference.settled_sizes import SizeBasis
from npusweep.ir.inference.static_shapes import StaticShapes

SCALARS = {f"c{number}": np.int64(number) for number in (0, 1, 2, 3, 4, 7, 50)}
VECTORS = {f"v{number}": np.int64([number]) for number in (0, 1, 2, 3, 4, 7, 50)}
# The values are distinct and positive, so every filtering operator keeps all of them.
X = np.arange(1, 121, dtype=np.float32).reshape(20, 6)


def parsed(text, **weights):
    return parse(text, **SCALARS, **VECTORS, yes=np.array(True), **weights)


def planned(proto):
    model = ir.from_proto(proto)
    shapes = StaticShapes(model)
    return [shapes.shape_of(value) for value in model.graph.outputs], shapes


def macs(proto):
    graph = lower(freeze(as_model(proto), verify=False))
    return sum(map(graph.macs_of, graph.nodes)), graph.assumptions


MASK = "column = ReduceMax<axes=[1], keepdims=0>(x) mask = Cast<to=9>(column)"
COUNT = f"{MASK} ones = Cast<to=7>(mask) count = ReduceSum(ones)"
FEW = "few = Min(n, v4)"
ARMS = "then_branch = a () => (p) { p = Slice(x, v0, v2) }, else_branch = b () => (q) { q = Neg(x) }"


@pytest.mark.parametrize(
    "body",
    [
        "i = NonZero(x) t = Transpose(i) y = GatherND(x, t)",
        f"{MASK} y = Compress<axis=0>(x, mask)",
        f"{MASK} y = Compress(x, mask)",
        "y = Unique(x)",
        "u, y = Unique<axis=1>(x)",
        "u, i, y = Unique<axis=0>(x)",
        "y, i = TopK<axis=0>(x, n)",
        f"{FEW} t, y = TopK(x, few)",
        "both = Concat<axis=0>(n, v7) k = ReduceMin(both) y, i = TopK<axis=0>(x, k)",
        "k = Clip(n, c1, c3) y, i = TopK(x, k)",
        "all = Shape<end=1>(x) rest = Sub(all, n) lengths = Concat<axis=0>(n, rest) y, z = Split(x, lengths)",
        "y = Slice(x, v3, n)",
        "y = Slice(x, v0, n, v0, v3)",
        "y = Slice(x, n, v7)",
        "few = Clip(n, c0, c4) y = Slice(x, v1, few, v1)",
        "few = Clip(n, c1, c4) back = Neg(few) y = Slice(x, back, v50)",
        "down = Neg(v2) first = Neg(v50) y = Slice(x, n, first, v0, down)",
        "end = Add(n, v3) y = Slice(x, n, end)",
        "end = Add(v3, n) s = Concat<axis=0>(v1, n) e = Concat<axis=0>(v7, end) y = Slice(x, s, e)",
        f"{COUNT} limit = Squeeze(count) y = Range(c0, limit, c3)",
        "start = Squeeze(n) limit = Add(start, c7) y = Range(start, limit, c1)",
        f"{FEW} start = Squeeze(few) down = Neg(c1) y = Range(start, c0, down)",
        "last = ArgMax<keepdims=0>(x) most = ReduceMax<keepdims=0>(last) y = Range(c0, most, c1)",
        f"{COUNT} twice = Mul(count, v2) s = Concat<axis=0>(twice, v3) y = ConstantOfShape(s)",
        f"{COUNT} part = Div(count, v3) s = Concat<axis=0>(part, v1, v1) y = Expand(x, s)",
        f"{FEW} s = Concat<axis=0>(few, v1) y = Tile(x, s)",
        f"{FEW} s = Concat<axis=0>(few, v0, v0, v1) y = Pad(x, s)",
        'few = Clip(n, c1, c4) s = Concat<axis=0>(v7, few) y = Resize(x, "", "", s)',
        "i = NonZero(x) s = Shape(i) y = ConstantOfShape(s)",
        f"small = Less(n, v3) y = If<{ARMS}>(small)",
        """lengths = Concat<axis=0>(v2, v4) q = SplitToSequence<axis=1>(x, lengths)
        at = Mod(n, v2) p = Squeeze(at) y = SequenceAt(q, p)""",
    ],
)
def test_a_bound_is_the_most_that_any_input_gives(body):
    model = parsed(f"(float[20,6] x, int64[1] n) => (y) {{ {body} }}")
    reached = [run(model, {"x": X, "n": np.int64([n])})[0].shape for n in (0, 1, 20)]
    (bound,), shapes = planned(model)
    assert bound == tuple(np.max(reached, axis=0))
    assert set(shapes.bases.values()) == {SizeBasis.BOUND}


@pytest.mark.parametrize(
    ("body", "n"),
    [
        ("few = Slice(x, v0, v4) y = Less(rows, few)", 4),
        ("few = Slice(x, v0, v4) y = Concat<axis=1>(rows, few)", 4),
        ("s = Concat<axis=0>(v3, v4) y = Reshape(rows, s)", 2),
        ("open = Neg(v1) s = Concat<axis=0>(open, v7) y = Reshape(rows, s)", None),
        ("y = Squeeze(rows, v0)", 1),
    ],
)
def test_a_bound_is_replaced_by_the_size_that_its_consumer_needs(body, n):
    model = parsed(f"(float[20,6] x, int64[1] n) => (y) {{ rows = Slice(x, v0, n) {body} }}")
    wanted = (120 // 7, 7) if n is None else run(model, {"x": X, "n": np.int64([n])})[0].shape
    assert planned(model)[0] == [wanted]


@pytest.mark.parametrize(
    ("batch", "classes", "limit"), [(1, 1, ", v50"), (2, 3, ", v7"), (1, 2, ", n"), (1, 2, "")]
)
def test_suppression_keeps_its_limit_for_each_class_and_image(batch, classes, limit):
    text = f"""(float[{batch},60,4] b, float[{batch},{classes},60] s, int64[1] n) => (y) {{
        y = NonMaxSuppression(b, s{limit}) }}"""
    apart = np.float32(2 * np.arange(60)[:, None] + [0, 0, 1, 1])
    feed = {
        "b": np.stack([apart] * batch),
        "s": np.ones((batch, classes, 60), np.float32),
        "n": np.int64([99]),
    }
    assert planned(parsed(text))[0] == [run(parsed(text), feed)[0].shape]


@pytest.mark.parametrize(
    "body",
    ["y = Range(n, c7, c1)", "k = Neg(n) y = Range(c0, k, c1)", "k = Sub(c50, n) y = Range(c0, k, c1)"],
)
def test_a_size_that_grows_as_an_integer_falls_has_no_bound(body):
    model = parsed(f"(int64 n) => (y) {{ {body} }}")
    assert run(model, {"n": np.array(-1000)})[0].size >= 1000
    assert [size.name for size in planned(model)[1].open_sizes()] == ["y"]


def test_a_head_after_suppression_is_counted_at_the_limit_and_says_so():
    text = """(float[1,200,4] b, float[1,1,200] s, float[200,64] f) => (float[?,32] y) {
        kept = NonMaxSuppression(b, s, v50) i = Gather<axis=1>(kept, c2)
        p = Gather(f, i) y = MatMul(p, w) }"""
    count, (note,) = macs(parsed(text, w=(64, 32)))
    assert count == 50 * 64 * 32
    assert "'kept' [50, 3]" in note


def test_the_parts_of_an_uneven_split_need_no_assumption():
    text = """(float[1,40,16] x) => (float[1,?,8] y) {
        q = SplitToSequence<axis=1>(x, lengths) a = SequenceAt(q, c1) y = MatMul(a, w) }"""
    assert macs(parsed(text, lengths=np.int64([10, 30]), w=(16, 8))) == (30 * 16 * 8, ())


def looping(step, passes, ending="y = Identity(final)", start="Identity(x)", condition="Identity(c)"):
    text = f"""(float[20,6] x) => (y) {{ first = {start} final = Loop(passes, yes, first) <
        body = b (int64 i, bool c, h) => (bool d, o) {{ d = {condition} {step} }}> {ending} }}"""
    return parsed(
        text, passes=np.int64(passes), row=(1, 6), w=(6, 4), back=np.int64([-30]), end=np.int64([999])
    )


APPEND = "o = Concat<axis=0>(h, row)"


@pytest.mark.parametrize("passes", [0, 1, 3, 4, 5, 9, 400])
@pytest.mark.parametrize(
    "step",
    [
        APPEND,
        "o = Slice(h, v2, end)",
        "all = Concat<axis=0>(h, row) o = Slice(all, back, end)",
        "twice = Concat<axis=0>(h, h) o = Slice(twice, v0, end)",
    ],
    ids=["grows", "shrinks", "slides", "doubles"],
)
def test_a_loops_state_has_the_size_that_its_iterations_give_it(step, passes):
    model = looping(step, passes)
    assert planned(model)[0] == [run(model, {"x": X})[0].shape]


@pytest.mark.parametrize("passes", [1, 4, 300])
def test_a_sequence_that_a_loop_fills_has_a_part_for_each_iteration(passes):
    model = looping(
        "o = SequenceInsert(h, x)", passes, "y = ConcatFromSequence<axis=1>(final)", "SequenceEmpty()"
    )
    assert planned(model)[0] == [run(model, {"x": X})[0].shape]


def test_a_sequence_that_a_loop_fills_keeps_its_size_through_freezing():
    ending = "all = ConcatFromSequence<axis=0>(final) y = MatMul(all, w)"
    model = looping("r = Relu(x) o = SequenceInsert(h, r)", 7, ending, "SequenceEmpty()")
    assert macs(model) == (7 * 20 * 6 * 4, ())


def test_a_growing_loop_is_counted_at_its_largest_iteration():
    step = "p = MatMul(h, w) r = ReduceMax(p) g = Mul(h, r) o = Concat<axis=0>(g, row)"
    count, (note,) = macs(looping(step, 4, "y = MatMul(final, w)"))
    assert count == (4 * 23 + 24) * 6 * 4
    assert "'h' [23, 6]" in note


def test_a_loop_that_may_stop_early_is_bounded_by_its_limit():
    bounds, shapes = planned(looping(APPEND, 9, condition="Less(i, c50)"))
    assert bounds == [(29, 6)]
    assert {value.name: basis for value, basis in shapes.bases.items()} == dict.fromkeys(
        ("h", "final"), SizeBasis.BOUND
    )


@pytest.mark.parametrize(
    "condition",
    [
        "Less(i, c7)",
        "LessOrEqual(i, c7)",
        "Less(next, c50)",
        "Less(k, c50)",
        "GreaterOrEqual(c50, next)",
        "Greater(c1, next)",
    ],
)
def test_a_while_loop_with_a_counter_has_the_counters_trip_count(condition):
    text = f"""(float[20,6] x) => (y) {{ last, y = Loop("", yes, c2) <
        body = b (int64 i, bool c, int64 k) => (bool d, next, o) {{
            next = Add(k, c3) d = {condition} o = MatMul(x, w) }}> }}"""
    model = parsed(text, w=(6, 4))
    assert macs(model)[0] == run(model, {"x": X})[0].size * 6


def test_a_loops_counter_bounds_what_it_selects():
    _, shapes = planned(looping("n = Unsqueeze(i, v0) part = Slice(x, v0, n) o = Neg(h)", 9))
    assert list(map(shapes.shape_of, shapes.bases)) == [(8, 6)]


def test_a_loop_is_counted_at_the_bound_of_its_limit():
    text = """(float[20,6] x, int64 n) => (y) { most = Min(n, c7) y = Loop(most, yes, x) <
        body = b (int64 i, bool c, h) => (bool d, o) { d = Identity(c) o = MatMul(h, w) }> }"""
    count, (note,) = macs(parsed(text, w=(6, 6)))
    assert count == 7 * 20 * 6 * 6
    assert "all 7 passes" in note


def test_a_count_that_is_one_of_several_conditions_still_bounds_a_loop():
    step = "top = ReduceMax<keepdims=0>(h) on = Cast<to=9>(top) few = Less(i, c7) both = And(on, few)"
    text = f"""(float[20,6] x) => (y) {{ last, y = Loop("", yes, x) <
        body = b (int64 i, bool c, h) => (bool d, next, o) {{
            {step} d = Identity(both) next = Identity(h) o = MatMul(x, w) }}> }}"""
    model = parsed(text, w=(6, 4))
    assert macs(model)[0] == run(model, {"x": X})[0].size * 6


def test_a_scan_of_opset_8_runs_for_each_step_of_each_batch_entry():
    text = """(float[2,6] s, float[2,5,6] x) => (y) { last, y = Scan<num_scan_inputs=1,
        body = b (float[6] h, float[6] row) => (float[6] o, float[4] p) { o = Neg(h) p = MatMul(row, w) }>
        ("", s, x) }"""
    model = parse(text, opset=8, w=(6, 4))
    (result,) = run(model, {"s": np.ones((2, 6), np.float32), "x": np.ones((2, 5, 6), np.float32)})
    assert macs(model)[0] == result.size * 6
