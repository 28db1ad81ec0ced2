"""A model fails if and only if onnxruntime refuses its shapes, at every level and without verification."""

import numpy as np
import onnx
import pytest
from graphs import parsed
from in_process import npusweep_in_process
from onnx_text import run
from random_nodes import Draw, data, ints, model

from npusweep import GraphOptimization, ModelError, freeze, load, lower

TRIALS = 40
LEVELS = ("disabled", "basic", "extended", "all")


def near(draw, *sizes):
    """Return the sizes. In half of the draws, one size is changed by one."""
    sizes = list(sizes)
    if draw.number(0, 1):
        at = draw.number(0, len(sizes) - 1)
        sizes[at] = max(sizes[at] + draw.one_of(-1, 1), 1)
    return sizes


def broadcast(draw):
    shape = draw.numbers(3, 1, 4)
    other = data(*near(draw, *shape[draw.number(0, 2) :]))
    return model(draw.one_of("Add", "Mul", "Max", "PRelu", "Pow"), 17, [data(*shape), other])


def concat(draw):
    shape = draw.numbers(3, 1, 4)
    return model("Concat", 17, [data(*shape), data(*near(draw, *shape))], axis=draw.number(-4, 3))


def reshape(draw):
    a, b, c = draw.numbers(3, 1, 4)
    target = draw.one_of(near(draw, a * b, c), [-1, *near(draw, c + 1)], [0, *near(draw, b * c)], [-1, -1])
    return model("Reshape", 17, [data(a, b, c), ints(*target)])


def expand_or_tile(draw):
    shape = draw.numbers(2, 1, 4)
    return model(
        draw.one_of("Expand", "Tile"), 17, [data(*shape), ints(*draw.one_of([], [2]), *near(draw, *shape))]
    )


def product(draw):
    batch, rows, depth, columns = draw.numbers(4, 2, 4)
    return draw.one_of(
        model("MatMul", 17, [data(batch, rows, depth), data(*near(draw, batch, depth), columns)]),
        model(
            "Gemm",
            17,
            [data(rows, depth), data(*near(draw, depth, columns)), data(*near(draw, rows, columns))],
        ),
        model(
            "Einsum", 17, [data(rows, depth + 1), data(*near(draw, depth + 1, columns))], equation="ab,bc->ac"
        ),
    )


def convolution(draw):
    group, side, kernel = draw.number(1, 2), draw.number(1, 5), draw.number(1, 3)
    channels, filters, biases = near(draw, 4, 4, 4)
    op = draw.one_of("Conv", "ConvTranspose")
    weights = data(filters, 4 // group, kernel, kernel)
    inputs = [data(1, channels, side, side), weights, data(biases)]
    return model(op, 17, inputs, group=group, strides=draw.numbers(2, 1, 2), pads=[draw.number(0, 1)] * 4)


def quantised_convolution(draw):
    x, w = data(1, *near(draw, 4, 3, 3), dtype=np.uint8), data(2, 4, 3, 3, dtype=np.uint8)
    grid = [data(), data(dtype=np.uint8)]
    return model("QLinearConv", 17, [x, *grid, w, *grid, *grid], strides=draw.numbers(2, 1, 2))


def pool(draw):
    op, kernel = draw.one_of("MaxPool", "AveragePool"), draw.numbers(2, 1, 5)
    return model(
        op,
        17,
        [data(1, 2, *draw.numbers(2, 2, 6))],
        kernel_shape=kernel,
        ceil_mode=draw.number(0, 1),
        strides=draw.numbers(2, 1, 2),
    )


def split(draw):
    x, parts = data(2, draw.number(2, 8)), draw.number(2, 3)
    lengths = near(draw, 1, x.shape[1] - 1)
    return draw.one_of(
        model("Split", 17, [x], parts, axis=1),
        model("Split", 18, [x], parts, axis=1, num_outputs=parts),
        model("Split", 17, [x, ints(*lengths)], 2, axis=1),
    )


def look_up(draw):
    x, indices = data(3, 4), ints(*draw.numbers(2, -4, 4))
    return draw.one_of(
        model("Gather", 17, [x, indices], axis=draw.number(0, 1)),
        model("Gather", 17, [x, np.resize(indices, 2000)]),
        model("GatherElements", 17, [x, np.resize(indices, near(draw, 3, 4))], axis=1),
        model("GatherND", 17, [x, indices[None]]),
        model("ScatterND", 17, [x, indices[:1, None], data(*near(draw, 1, 4))]),
        model("ScatterElements", 17, [x, indices[None], data(*near(draw, 1, 2))], axis=1),
    )


def normalization(draw):
    x, (first, second) = data(2, 4, 3), (data(size) for size in near(draw, 4, 4))
    return draw.one_of(
        model("BatchNormalization", 17, [x, first, second, first, second]),
        model("InstanceNormalization", 17, [x, first, second]),
        model("LayerNormalization", 17, [data(2, 3, 4), first, second]),
        model("GroupNormalization", 21, [x, data(4), data(4)], num_groups=draw.number(1, 4)),
        model("Softmax", 17, [x], axis=draw.number(-4, 3)),
        model("QuantizeLinear", 17, [x, first]),
    )


def recurrent(draw):
    features, batch = near(draw, 3, 2)
    op, gates = draw.one_of(("RNN", 1), ("GRU", 3), ("LSTM", 4))
    inputs = [
        data(5, 2, 3),
        data(1, 4 * gates, features),
        data(1, 4 * gates, 4),
        None,
        None,
        data(1, batch, 4),
    ]
    return model(op, 17, inputs, hidden_size=4)


def rearrangement(draw):
    x = data(1, *near(draw, 4, 4, 4))
    return draw.one_of(
        model(draw.one_of("DepthToSpace", "SpaceToDepth"), 17, [x], blocksize=2),
        model("Transpose", 17, [x], perm=draw.one_of([0, 2, 3, 1], [0, 2, 1], [0, 1, 1, 2])),
        model("Squeeze", 17, [x, ints(draw.number(0, 1))]),
        model("Unsqueeze", 17, [x, ints(*draw.numbers(2, 3, 6))]),
        model("Flatten", 17, [x], axis=draw.number(3, 5)),
        model("TopK", 17, [x, ints(draw.number(3, 6))], 2),
        model("Pad", 17, [x, ints(0, 0, 0, draw.number(1, 5), 0, 0, 0, 0)], mode="reflect"),
        model("Pad", 17, [x, ints(0, 0, 0, -draw.one_of(1, 9), 0, 0, 0, 0)]),
        model("Resize", 17, [x, None, None, ints(*draw.one_of([], [1]), 4, 8, 8)]),
        model("ReduceSum", 17, [x, ints(draw.number(2, 5))]),
    )


def runs(proto, feed):
    """Return whether onnxruntime runs the model.

    If a pool's window exceeds its input, onnxruntime returns an empty tensor. That counts as a failure here,
    as it does in npusweep.
    """
    try:
        return run(proto, feed)[0].size > 0 or "Pool" not in proto.graph.name
    except Exception:  # onnxruntime's errors share no other base class
        return False


def failure_of(proto, level):
    try:
        lower(freeze(load(proto), optimization=GraphOptimization(level), verify=False))
    except ModelError as error:
        return str(error)
    return None


@pytest.mark.parametrize(
    "family",
    [
        broadcast,
        concat,
        reshape,
        expand_or_tile,
        product,
        convolution,
        quantised_convolution,
        pool,
        split,
        look_up,
        normalization,
        recurrent,
        rearrangement,
    ],
)
def test_a_model_fails_if_and_only_if_onnxruntime_refuses_it(family):
    verdicts = set()
    for seed in range(TRIALS):
        proto, feed = family(Draw(seed))
        failure, text = failure_of(proto, LEVELS[seed % len(LEVELS)]), onnx.printer.to_text(proto)[:600]
        assert (failure is None) == runs(proto, feed), f"{failure}\n{text}"
        assert (
            failure is None
            or f"({proto.graph.name}) can't take inputs of shapes {list(feed['x'].shape)}" in failure
        )
        verdicts.add(failure is None)
    assert verdicts == {True, False}


SKIP_CONNECTION = """g (float[1,8,H,W] x) => (y) {
    d = Conv<pads=[1,1,1,1], strides=[2,2]>(x, down) u = Resize(d, "", twice)
    k = Concat<axis=1>(u, x) y = Conv(k, mix) }"""


def skip_connection():
    return parsed(SKIP_CONNECTION, down=(8, 8, 3, 3), mix=(8, 16, 1, 1), twice=np.float32([1, 1, 2, 2]))


@pytest.mark.parametrize("flags", [(), ("--no-verify", "--level", "disabled")])
def test_the_command_names_the_concat_and_the_sizes(tmp_path, flags):
    onnx.save(skip_connection(), tmp_path / "m.onnx")
    done = npusweep_in_process(
        "inspect", "m.onnx", "-d", "rk3588", "--input", "x=1,8,45,80", *flags, cwd=tmp_path
    )
    message = " ".join(done.stderr.split())
    assert done.returncode == 1
    assert "node 'k' (Concat) can't take inputs of shapes [1, 8, 46, 80], [1, 8, 45, 80]." in message
    assert "can't run with 'x' [1, 8, 45, 80]" in message


def test_the_built_in_detector_fails_at_a_size_that_its_stride_does_not_divide():
    with pytest.raises(ModelError, match="360"):
        lower(freeze(load("builtin:yolo_detector", inputs={"images": [1, 3, 360, 640]}), verify=False))


CONSTANTS = {"odd": ints(5, 7), "flat": ints(-1), "zero": ints(0), "far": ints(9), "yes": np.array(True)}
BAD = "r = Reshape(x, odd)"
BODY = "body = b (int64 i, bool c, h) => (bool d, o)"


def small(body):
    inputs = "float[4,6] x, int64[1] n, bool flag"
    return parsed(f"g ({inputs}) => (y) {{ {body} }}", **CONSTANTS, three=np.int64(3), w=(6, 2), table=(5,))


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize(
    ("body", "op"),
    [
        (f"{BAD} y = Reshape(r, flat)", "Reshape"),
        (f"{BAD} y = Neg(x)", "Reshape"),
        ("g = Gather(table, far) y = Mul(x, g)", "Gather"),
        ("rows = Slice(x, zero, n) y = Concat<axis=0>(rows, w)", "Concat"),
        (f"y = Loop<{BODY} {{ d = Identity(c) o = Add(h, w) }}>(three, yes, x)", "Add"),
        (f"y = Loop<{BODY} {{ d = Identity(c) o = MatMul(h, w) }}>(three, yes, x)", "MatMul"),
        (
            f"y = If<then_branch = a () => (r) {{ {BAD} }}, else_branch = b () => (q) {{ q = Neg(x) }}>(yes)",
            "Reshape",
        ),
        (
            f"""y = If<then_branch = a () => (r) {{ {BAD} }},
            else_branch = b () => (q) {{ q = Add(x, w) }}>(flag)""",
            "Reshape",
        ),
    ],
)
def test_nothing_hides_a_node_that_cannot_run(body, op, level):
    assert not runs(small(body), {"x": data(4, 6), "n": ints(2), "flag": np.array(True)})
    assert f"({op}) can't take inputs" in failure_of(small(body), level)


def test_a_branch_for_inputs_of_another_size_is_left_out():
    arms = (
        f"then_branch = a () => (p) {{ {BAD} p = Neg(r) }}, else_branch = b () => (q) {{ q = MatMul(x, w) }}"
    )
    graph = lower(freeze(load(small(f"y = If<{arms}>(flag)"))))
    assert (graph.macs, graph.tensors["y"].shape) == (4 * 6 * 2, (4, 2))
    assert "In the other branch, node 'r' (Reshape) can't take" in graph.assumptions[0]


def test_an_empty_part_of_a_concat_may_have_any_sizes():
    proto = parsed("g (float[A,B] x) => (y) { y = Concat<axis=0>(x, w) }", w=(2, 3))
    (result,) = run(proto, {"x": data(0, 5)})
    assert lower(freeze(load(proto, inputs={"x": [0, 5]}))).tensors["y"].shape == result.shape
