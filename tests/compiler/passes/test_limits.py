"""Test nodes just inside and just outside the operator limits that each vendor documents."""

from typing import NamedTuple

import numpy as np
import pytest
from graphs import device, lowered, row
from toy_device import toy

from npusweep import simulate

U55, U65, U85 = "ethos-u55-128", "ethos-u65-256", "ethos-u85-512"
ISA0, ISA1 = "dpu-b4096-kv260", "dpu-b4096-kv260-isa1"
TPU, STM, RK = "edge-tpu", "stm32n6", "rk3588"


class Case(NamedTuple):
    """A graph in which the node `y` is the node under test."""

    inputs: str
    body: str
    weights: dict
    precision: str | None = None

    def simulated(self, device):
        graph = lowered(f"g ({self.inputs}) => (float[?] y) {{ {self.body} }}", 23, **self.weights)
        return simulate(graph, device, precision=self.precision)

    def refusal(self, device):
        layer = row(self.simulated(device), "y")
        assert layer.unit == ("host" if layer.fallback_reason else "npu")
        return layer.fallback_reason


def node(call, shape=(1, 8, 16, 16), *, precision=None, **weights):
    return Case(f"float{list(shape)} x", f"y = {call}", weights, precision)


def in_one_batch(case):
    """Add a softmax over the batch axis, so that the case can't be run one batch item at a time."""
    return case._replace(body=f"{case.body} z = Softmax<axis=0>(y)")


def on_image(call, shape=(1, 8, 16, 16), **weights):
    """Return a case whose node follows a pooling, which identifies axis 1 as the channel axis."""
    return Case(f"float{list(shape)} image", f"x = MaxPool<kernel_shape=[1,1]>(image) y = {call}", weights)


def window(op, operands, kernel, channels, *, stride=1, pad=0, dilation=1, extra="", **weights):
    """Return a windowed operator whose input is just large enough for two window positions per axis."""
    kernel, stride, dilation = (np.broadcast_to(one, 2) for one in (kernel, stride, dilation))
    sizes = (kernel - 1) * dilation + 1 + stride - 2 * pad
    attributes = f"kernel_shape={kernel.tolist()}, strides={stride.tolist()}, dilations={dilation.tolist()}"
    call = f"{op}<{attributes}, pads={[pad] * 4}{extra}>({operands})"
    return node(call, (1, channels, *sizes.tolist()), **weights)


def conv(kernel=3, *, channels=2, filters=2, **options):
    return window("Conv", "x, w", kernel, channels, w=(filters, channels, kernel, kernel), **options)


def depthwise(kernel=3, **options):
    return window("Conv", "x, w", kernel, 2, extra=", group=2", w=(2, 1, kernel, kernel), **options)


def transposed(kernel=4, *, stride=1):
    return node(f"ConvTranspose<strides={[stride] * 2}>(x, w)", (1, 2, 4, 4), w=(2, 2, kernel, kernel))


def pool(kernel=3, op="MaxPool", **options):
    return window(op, "x", kernel, 2, **options)


def global_pool(side):
    return node("GlobalAveragePool(x)", (1, 2, side, side))


def resize(mode, scale, coordinates="asymmetric", *, rounding="floor", side=4):
    attributes = f'mode="{mode}", coordinate_transformation_mode="{coordinates}", nearest_mode="{rounding}"'
    sizes = np.array([1, 2, *np.rint(side * np.broadcast_to(scale, 2))], np.int64)
    return node(f'Resize<{attributes}>(x, "", "", sizes)', (1, 2, side, side), sizes=sizes)


def clip(low, high):
    return node("Clip(x, low, high)", low=np.float32(low), high=np.float32(high))


def product(rows=1, depth=8, columns=8):
    return node("MatMul(x, w)", (rows, depth), w=(depth, columns))


def of_activations(op, first, second, precision=None):
    return Case(f"float{list(first)} x, float{list(second)} z", f"y = {op}(x, z)", {}, precision)


def activation_product(depth=8, columns=8, precision=None):
    return of_activations("MatMul", (1, depth), (depth, columns), precision)


def reduced(op, axes, shape=(1, 8, 16, 16)):
    return on_image(f"{op}(x, axes)", shape, axes=np.array(axes))


def stepped(step):
    start, end = (0, 15) if step > 0 else (15, 0)
    operands = {"start": [start], "end": [end], "axis": [2], "step": [step]}
    return node("Slice(x, start, end, axis, step)", **operands)


def split(axis):
    return Case("float[2,8,4] x", f"y, z = Split<axis={axis}, num_outputs=2>(x)", {})


def reversed_axes(rank):
    return node(f"Transpose<perm={list(range(rank))[::-1]}>(x)", (2,) * rank)


def lstm(direction, count):
    call = f'LSTM<hidden_size=4, direction="{direction}">(x, w, r)'
    return node(call, (5, 1, 8), w=(count, 16, 8), r=(count, 16, 4))


def gather(axis=0, indices=(3, 1)):
    return node(f"Gather<axis={axis}>(x, indices)", (4, 8), indices=np.array(indices))


def power(exponent):
    return node("Pow(x, exponent)", exponent=np.float32(exponent))


def above(what, limit):
    return f"{what} is above the limit of {limit}"


def no_resize(mode, factors, coordinates="asymmetric"):
    return f"the toolchain has no {mode} Resize by {factors} with {coordinates} coordinates"


# Each row has a node that the NPU accepts, a node that it refuses, and the reason for the refusal.
EVERY_ETHOS_U = [
    (pool((256, 1)), pool((257, 1)), above("kernel 257×1", "256×65536")),
    (pool((256, 256)), pool((256, 257)), above("its kernel's area, 65792,", 65536)),
    (pool(8, "AveragePool", pad=1), pool(9, "AveragePool", pad=1), above("padded kernel 9×9", "8×8")),
    (pool(9, "AveragePool"), pool((257, 1), "AveragePool"), above("kernel 257×1", "256×65536")),
    (pool(), pool(dilation=2), above("dilation 2×2", 1)),
    (pool(3, "AveragePool"), pool(3, "AveragePool", dilation=2), above("dilation 2×2", 1)),
    (
        reduced("ReduceMean", [2, 3]),
        in_one_batch(reduced("ReduceMean", [2, 3], (2, 8, 4, 4))),
        above("its batch size, 2,", 1),
    ),
    (
        reduced("ReduceMean", [3], (1, 2, 2, 4096)),
        reduced("ReduceMean", [3], (1, 2, 2, 4097)),
        above("the length of its axis, 4097,", 4096),
    ),
    (
        node("Softmax(x)", (1, 256, 256, 2)),
        node("Softmax(x)", (1, 1, 65537, 2)),
        above("its number of rows, 65537,", 65536),
    ),
    (reversed_axes(8), reversed_axes(9), above("rank 9", 8)),
    (
        of_activations("Add", (2,) * 6, (2,) * 6),
        node("Conv(x, w)", (1, 2, 4, 4, 4), w=(2, 2, 2, 2, 2)),
        above("rank 5", 4),
    ),
    (
        of_activations("MatMul", (2,) * 5, (2,) * 5),
        node("MaxPool<kernel_shape=[2,2,2]>(x)", (1, 2, 4, 4, 4)),
        above("rank 5", 4),
    ),
    (
        global_pool(300),
        in_one_batch(node("GlobalAveragePool(x)", (2, 2, 4, 4))),
        above("its batch size, 2,", 1),
    ),
    (
        reduced("ReduceMean", [1], (1, 8, 1, 16)),
        reduced("ReduceMean", [1]),
        "it works along the channels, and neither the height nor the width is 1",
    ),
    (
        on_image('Resize(x, "", "", sizes)', sizes=[1, 8, 32, 32]),
        on_image('Resize(x, "", "", sizes)', sizes=[1, 16, 16, 16]),
        "it resizes the batch or the channels",
    ),
    (lstm("forward", 1), lstm("bidirectional", 2), above("its number of directions, 2,", 1)),
    (node("Gelu(x)"), node("Gelu(x)", precision="int16"), above("its element width in bits, 16,", 8)),
    (node("Elu(x)"), node("Elu(x)", precision="int16"), above("its element width in bits, 16,", 8)),
    (resize("linear", 2), resize("cubic", 2), no_resize("cubic", "2×2")),
    (resize("linear", 4), resize("linear", 3), no_resize("linear", "3×3")),
]
ETHOS_U55_AND_U65 = [
    (conv(stride=3, pad=1), conv(stride=4, pad=1), above("stride 4×4", "3×3")),
    (conv(stride=4), conv(stride=4, dilation=2), above("stride 4×4", "3×3")),
    (depthwise(stride=3), depthwise(stride=4), above("stride 4×4", "3×3")),
    (transposed(stride=2), transposed(stride=3), "stride 3×3 is not one of 1, 2"),
    (pool(stride=4), pool(stride=4, pad=1), above("stride 4×4", "3×3")),
    (pool(3, "AveragePool", stride=4), pool(3, "AveragePool", stride=4, pad=1), above("stride 4×4", "3×3")),
    (
        activation_product(),
        activation_product(precision="int16"),
        above("its element width in bits, 16,", 8),
    ),
    (
        activation_product(65536),
        activation_product(65537),
        above("the length of its dot products, 65537,", 65536),
    ),
    (
        activation_product(columns=65536),
        activation_product(columns=65537),
        "65537 output channels are above the limit of 65536",
    ),
    (
        on_image("ArgMax<axis=1>(x)", (1, 127, 2, 2)),
        on_image("ArgMax<axis=1>(x)", (1, 128, 2, 2)),
        above("the length of its axis, 128,", 127),
    ),
    (
        on_image("ArgMax<axis=1>(x)"),
        on_image("ArgMax<axis=3>(x)"),
        "it works along the width, and the NPU only along the channels",
    ),
    (resize("nearest", 8), resize("nearest", 16), no_resize("nearest", "16×16")),
    (resize("nearest", 3, side=1), resize("nearest", 3), no_resize("nearest", "3×3")),
    (resize("linear", 8), resize("linear", 16), no_resize("linear", "16×16")),
    (resize("linear", 7, side=1), resize("linear", (2, 4)), no_resize("linear", "2×4")),
    (resize("nearest", 2), resize("nearest", (1, 2)), no_resize("nearest", "2")),
    (
        resize("linear", 2, "half_pixel"),
        resize("linear", 4, "half_pixel"),
        no_resize("linear", "4×4", "half_pixel"),
    ),
    # With aligned corners, upscaling by two turns 4 pixels into 7.
    (
        resize("linear", 7 / 4, "align_corners"),
        resize("linear", 2, "align_corners"),
        no_resize("linear", "2.333×2.333", "align_corners"),
    ),
]
ETHOS_U85 = [
    (resize("nearest", 1024, side=2), resize("nearest", 1025, side=2), no_resize("nearest", "1025×1025")),
    (resize("linear", 16, "half_pixel"), resize("linear", 12), no_resize("linear", "12×12")),
    (gather(0), gather(1), "it works along the channels, and the NPU only along the batch"),
    (
        node("ScatterND(x, indices, new)", (4, 8), indices=[[1]], new=(1, 8)),
        Case("float[4,8] x, int64[1,1] indices", "y = ScatterND(x, indices, new)", {"new": (1, 8)}),
        "its second operand is not constant",
    ),
]
EVERY_DPU = [
    (conv(16), conv(17), above("kernel 17×17", "16×16")),
    (conv(stride=8), conv(stride=9), above("stride 9×9", "8×8")),
    (product(), activation_product(), "neither operand is constant"),
    (clip(0, 6), clip(0, 5), "its range, 0 to 5, is not 0 to 6 or 0 to inf"),
    (node("Clip(x, low)", low=np.float32(0)), clip(-1, 6), "its range, -1 to 6, is not 0 to 6 or 0 to inf"),
    (
        clip(0, 6),
        of_activations("Clip", (1, 8), (1,)),
        "its range, known only at run time, is not 0 to 6 or 0 to inf",
    ),
]
DPU_ISA0 = [
    (depthwise(16), depthwise(17), above("kernel 17×17", "16×16")),
    (depthwise(stride=8), depthwise(stride=9), above("stride 9×9", "8×8")),
    (pool(8), pool(9), above("kernel 9×9", "8×8")),
    (pool(stride=8), pool(stride=9), above("stride 9×9", "8×8")),
    (global_pool(8), global_pool(9), above("kernel 9×9", "8×8")),
]
DPU_ISA1 = [
    (depthwise(256), depthwise(257), above("kernel 257×257", "256×256")),
    (depthwise(stride=256), depthwise(stride=257), above("stride 257×257", "256×256")),
    (global_pool(256), global_pool(257), above("kernel 257×257", "256×256")),
    (conv(1, filters=4096), conv(1, filters=4097), "4097 output channels are above the limit of 4096"),
    (product(columns=4096), product(columns=4097), "4097 output channels are above the limit of 4096"),
    (product(depth=32768), product(depth=32769), above("the length of its dot products, 32769,", 32768)),
    (
        conv(channels=1024, dilation=4),
        conv(channels=1025, dilation=4),
        above("its dilation × input channels, 4100,", 4096),
    ),
    # A weight bank holds 2048 words of 16 channels: 16 × 16 taps of 8 words each.
    (conv(16, channels=128), conv(16, channels=129), above("the length of its dot products, 36864,", 32768)),
]
EDGE_TPU = [
    (node("Relu(x)", (1, 2, 2, 2)), node("Relu(x)", (2, 2, 2, 2)), above("rank 4", 3)),
    (conv(dilation=2), conv(dilation=(1, 2)), "dilation 1×2 differs between the axes"),
    (conv(), node("Conv(x, w)", (2, 2, 4, 4), w=(2, 2, 1, 1)), above("its batch size, 2,", 1)),
    (product(), activation_product(), "neither operand is constant"),
    (product(1), product(2), above("its number of rows, 2,", 1)),
    (node("Softmax(x)", (1, 8)), node("Softmax(x)", (2, 8)), above("its number of rows, 2,", 1)),
    (
        node("Softmax(x)", (1, 16000)),
        node("Softmax(x)", (1, 16001)),
        above("the length of its axis, 16001,", 16000),
    ),
    (stepped(1), stepped(2), above("its step, 2,", 1)),
    (stepped(1), stepped(-1), "its step is negative"),
    (split(1), split(0), "it works along the batch, and the NPU only along the channels or height or width"),
]
STM32N6 = [
    (product(), product()._replace(precision="int16"), "the NPU has no int16 type"),
    (product(), node("MatMul(w, x)", (8, 8), w=(1, 8)), "its second operand is not constant"),
    (conv(), of_activations("Conv", (1, 2, 4, 4), (2, 2, 3, 3)), "its second operand is not constant"),
    (node("Div(x, c)", c=(1,)), node("Div(c, x)", c=(1,)), "its second operand is not constant"),
    (power(2), of_activations("Pow", (1, 8), (1, 8)), "its second operand is not constant"),
    (resize("nearest", 2), resize("linear", 2), no_resize("linear", "2×2")),
    (resize("nearest", 3), resize("nearest", 3, "half_pixel"), no_resize("nearest", "3×3", "half_pixel")),
    (resize("nearest", 2), resize("nearest", 2, rounding="ceil"), no_resize("nearest", "2×2")),
    (
        reduced("ReduceMax", [2, 3]),
        reduced("ReduceMax", [1], (2, 8, 4, 4)),
        "it works along the channels, and the NPU only along the height or width",
    ),
]
RK3588 = [
    (pool(8, stride=2), pool(9, stride=2), above("kernel 9×9", "8×8")),
    (
        pool(3, "AveragePool", pad=1, extra=", count_include_pad=1"),
        pool(3, "AveragePool", pad=1),
        "it leaves the padding out of its average (`count_include_pad` is 0)",
    ),
    (resize("linear", 16), resize("linear", 1.5), no_resize("linear", "1.5×1.5")),
    (resize("linear", 0.25, side=16), resize("linear", 0.625, side=32), no_resize("linear", "0.625×0.625")),
    (resize("nearest", 2.5), resize("nearest", 7.8125, side=64), no_resize("nearest", "7.812×7.812")),
    (stepped(1), stepped(2), above("its step, 2,", 1)),
    (power(3), power(1.5), "its exponent is not one of 2, 3"),
    (node("Sqrt(x)", precision="fp16"), node("Sqrt(x)"), "the NPU runs it only on float values"),
    (
        node("Transpose<perm=[0,2,1,3]>(x)", (1, 16, 128, 128)),
        node("Transpose<perm=[0,2,1,3]>(x)", (1, 16, 160, 128)),
        above("its height × width, 20480,", 16384),
    ),
    (
        node("Pad(x, pads)", (1, 16, 8, 8), pads=[0, 0, 1, 1] * 2),
        node("Pad(x, pads)", (1, 24, 8, 8), pads=[0, 0, 1, 1] * 2),
        "24 channels are not a multiple of 16",
    ),
]
EDGES = {
    U55: EVERY_ETHOS_U + ETHOS_U55_AND_U65,
    U85: EVERY_ETHOS_U + ETHOS_U85,
    ISA0: EVERY_DPU + DPU_ISA0,
    ISA1: EVERY_DPU + DPU_ISA1,
    TPU: EDGE_TPU,
    STM: STM32N6,
    RK: RK3588,
}


@pytest.mark.parametrize(
    ("device", "inside", "outside", "reason"),
    [
        pytest.param(device, *edge, id=f"{device}: {edge[-1]}")
        for device, edges in EDGES.items()
        for edge in edges
    ],
)
def test_a_limit_lies_where_the_vendor_puts_it(device, inside, outside, reason):
    assert (inside.refusal(device), outside.refusal(device)) == (None, reason)


@pytest.mark.parametrize(
    "case",
    [
        conv(stride=4, pad=1),
        conv(stride=16, dilation=2),
        depthwise(stride=4),
        transposed(stride=4),
        pool(stride=4, pad=1),
        pool(3, "AveragePool", stride=4, pad=1),
        activation_product(precision="int16"),
        on_image("ArgMax<axis=2>(x)", (1, 2, 128, 2)),
        of_activations("Div", (1, 8), (1, 8)),
        gather(),
    ],
    ids=lambda case: case.body,
)
def test_the_u85_has_no_stride_limit_and_runs_more_than_its_forerunners(case):
    assert [case.refusal(device) is None for device in (U55, U65, U85)] == [False, False, True]


@pytest.mark.parametrize("device", [U55, U85])
def test_ethos_u_has_no_limit_on_a_convolutions_kernel(device):
    assert conv(65).refusal(device) is None


@pytest.mark.parametrize(
    "case",
    [
        node("MaxPool<kernel_shape=[3,3], dilations=[8,8]>(x)", (1, 16, 32, 32)),
        node('Resize<mode="cubic">(x, "", "", sizes)', sizes=[1, 8, 37, 37]),
    ],
    ids=["dilated pooling", "cubic resize"],
)
def test_what_ethos_u_has_only_in_another_form_counts_as_a_fallback(case):
    assert case.simulated(U55).fallback_ops == 1


@pytest.mark.parametrize(
    ("device", "runs", "lacks"),
    [
        (U55, "Abs Neg Exp Log HardSwish LeakyRelu ReduceSum ReduceMin", "Erf Sqrt Softplus"),
        (ISA0, "Relu LeakyRelu", "HardSigmoid HardSwish Sigmoid Gelu"),
        (ISA1, "HardSigmoid HardSwish", "Sigmoid Gelu"),
        (TPU, "Sigmoid Tanh ReduceMax ReduceMin Transpose", "LeakyRelu Gelu Exp ArgMax"),
        (STM, "Gelu Exp Sqrt Erf Abs", "Softmax ReduceSum Softplus"),
        (RK, "Gelu Elu Softplus Abs ReduceMean", "Mish ReduceMax Exp Erf ArgMax"),
    ],
)
def test_a_device_lists_the_vendors_operators(device, runs, lacks):
    expected = dict.fromkeys(runs.split()) | {op: f"the NPU has no {op}" for op in lacks.split()}
    assert {op: node(f"{op}(x)", (2, 4, 8)).refusal(device) for op in expected} == expected


@pytest.mark.parametrize(
    ("limits", "case", "reason"),
    [
        ({"Conv": {"max_channels": 8}}, conv(channels=8, filters=8), None),
        ({"Conv": {"max_channels": 8}}, conv(channels=9), "9 channels are above the limit of 8"),
        ({"Conv": {"max_channels": 8}}, conv(filters=9), "9 channels are above the limit of 8"),
        ({"matmul": {"constant_weights": True}}, node("MatMul(w, x)", (8, 8), w=(1, 8)), None),
        # Only the most specific entry that matches the node applies.
        ({"convolution": {"max_taps": 1}, "Conv": {"max_taps": 9}}, conv(), None),
        ({"Conv": {"max_taps": 1}, "depthwise": {"max_taps": 9}}, depthwise(), None),
        ({"depthwise": {"max_taps": 1}, "activation_product": {"max_depth": 1}}, conv(), None),
        ({"activation_product": {"max_depth": 1}}, product(), None),
        # A window with only one position never moves, so its stride doesn't matter.
        ({"Conv": {"max_stride": [1, 1]}}, node("Conv<strides=[16,16]>(x, w)", w=(2, 8, 3, 3)), None),
    ],
)
def test_the_limits_of_a_users_device(limits, case, reason):
    assert case.refusal(toy(limits=limits)) == reason


def test_a_limits_precision_sets_the_rate_whatever_the_models():
    def cycles(**limits):
        return row(conv().simulated(toy(precision_rates={"fp16": 0.5}, limits=limits)), "y").compute_cycles

    assert cycles(Conv={"precision": "fp16"}) == 2 * cycles()


def test_an_operator_is_left_to_the_host_when_its_own_precision_is_removed():
    graph = lowered("g (float[1,8,4,4] x) => (float[?] y) { y = LpNormalization<axis=1>(x) }")
    found = simulate(graph, device("rk3588", precision_rates={"fp16": None}))
    assert row(found, "y").fallback_reason == "the NPU has no fp16 type"
