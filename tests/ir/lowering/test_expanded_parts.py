"""Test how lowering and freezing treat composite operators, which are expanded into basic operators."""

import numpy as np
import onnx_ir as ir
import pytest
from expansion_examples.attention import ANGLES, SLIDING, grouped
from expansion_examples.convolutions import FILTERS
from expansion_examples.operands import ROWS, SZ, Fed, ids, ms, u8, w, x
from expansion_examples.products import BLOCKS
from graphs import lowered, parsed, row
from onnx_text import run

from npusweep import ModelError, freeze, load, lower, simulate
from npusweep.ir.inference.shape_inference import Inference
from npusweep.ir.operators import kinds

SCALES = {"s": np.float32(0.1), "z": np.uint8(128)}


def nodes_of(example):
    graph = lower(load(example.model()))
    return graph, {node.name: node for node in graph.nodes}


def test_a_fused_convolution_costs_what_its_parts_do():
    text = "g (float[1,3,32,32] x) => (float[?,?,?,?] y) {{ {} y = Conv(a, v) }}"
    settings, weights = "pads=[1,1,1,1], strides=[2,2]", {"w": (16, 3, 3, 3), "v": (8, 16, 3, 3)}
    fused = lowered(
        text.format(f'a = com.microsoft.FusedConv<activation="Relu", {settings}>(x, w)'), **weights
    )
    plain = lowered(text.format(f"c = Conv<{settings}>(x, w) a = Relu(c)"), **weights)
    result = simulate(fused, "ethos-u65-256")
    assert result.macs == 336_384
    assert row(result, "a").macs == 16 * 16 * 16 * 27
    assert result.latency_ms == simulate(plain, "ethos-u65-256").latency_ms


def test_a_channels_last_convolution_and_pool_need_no_conversion_on_a_channels_last_device():
    graph = lowered(
        """g (uint8[1,8,8,4] x) => (uint8[?,?,?,?] y) {
            c = com.microsoft.QLinearConv<channels_last=1>(x, s, z, w, s, z, s, z)
            y = com.microsoft.QLinearAveragePool<channels_last=1, kernel_shape=[2,2], strides=[2,2]>(
                c, s, z, s, z
            )
        }""",
        w=u8(8, 4, 3, 3),
        **SCALES,
    )
    assert (graph.tensors["c"].shape, graph.tensors["y"].shape) == ((1, 6, 6, 8), (1, 3, 3, 8))
    result = simulate(graph, "ethos-u65-256")
    assert (result.macs, result.conversions, result.fallback_ops) == (10_368, 0, 0)


@pytest.mark.parametrize(
    "node",
    [
        "com.microsoft.QLinearAdd(x, s, z, x, s, z, s, z)",
        "com.microsoft.QLinearConv<channels_last=1>(x, s, z, k, s, z, s, z)",
        "com.microsoft.NhwcMaxPool<kernel_shape=[1,1]>(x)",
    ],
)
def test_shape_arithmetic_after_them_is_frozen_away(node):
    proto = parsed(
        f"""g (uint8[1,8,4,4] x) => (uint8[?,?] y) {{
            a = {node}
            size = Shape(a)
            batch = Gather(size, first)
            target = Concat<axis=0>(batch, rest)
            flat = Reshape(a, target)
            y = QLinearMatMul(flat, s, z, w, s, z, s, z)
        }}""",
        first=np.array([0]),
        rest=np.array([-1]),
        k=u8(4, 4, 1, 1),
        w=u8(128, 10),
        **SCALES,
    )
    frozen = freeze(load(proto))
    assert (frozen.nodes_after, frozen.verification.verdict) == (3, "equal")
    assert simulate(lower(frozen.model), "ethos-u65-256").fallback_ops == 0


@pytest.mark.parametrize("op", ["LayerNormalization", "SimplifiedLayerNormalization"])
def test_normalisations_that_the_opset_lacks_are_known(op):
    proto = parsed(
        f"g (float[2,3,8] x) => (int64[?] y, float[?,?,?] n) {{ n = {op}(x, k) y = Shape(n) }}", 12, k=(8,)
    )
    frozen = freeze(load(proto))
    assert (frozen.nodes_after, frozen.verification.verdict) == (1, "equal")
    assert kinds.Normalization((2,)) in [node.kind for node in lower(frozen.model).nodes]


def test_grouped_attention_without_a_past_is_two_products_and_no_copy():
    graph, _ = nodes_of(grouped(None, 4, tokens=4))
    working = [node.op for node in graph.nodes if node.kind.category not in (None, "view")]
    assert (working, simulate(graph, "ethos-u65-256").macs) == (["MatMul", "Softmax", "MatMul"], 2048)


def test_the_products_read_the_present_cache_at_its_true_size():
    graph, nodes = nodes_of(grouped(5, 6, tokens=1))
    for product, append, past, present in (
        ("node", "node/keys", "in3", "out1"),
        ("node/values", "node/cached_values", "in4", "out2"),
    ):
        assert (nodes[append].op, nodes[append].inputs[0]) == ("Concat", past)
        assert nodes[append].outputs[0].name == nodes[product].inputs[1] == present
        assert graph.tensors[present].shape == (1, 2, 6, 16)
    assert "Transpose" not in [node.op for node in graph.nodes]


@pytest.mark.parametrize(("before", "present"), [(5, 6), (20, 20)])
def test_freezing_does_not_guess_whether_a_cache_has_room_to_spare(before, present):
    example = grouped(before, 6, tokens=1)
    example = example._replace(operands=(*example.operands[:6], Fed(np.array(6, np.int32))))
    model = load(example.model())
    assert not isinstance(
        Inference(model.onnx, trust_declared=False).facts[model.onnx.graph.outputs[1]].shape[2], int
    )
    frozen = ir.to_proto(freeze(model, verify=False).model.onnx)
    assert run(frozen, example.feed)[1].shape[2] == present
    assert frozen.graph.output[1].type.tensor_type.shape.dim[2].dim_value in (0, present)


@pytest.mark.parametrize(("before", "tokens"), [(0, 4), (5, 1)])
def test_a_sliding_cache_that_is_pinned_shorter_than_its_window_grows(before, tokens):
    example = grouped(before, before + tokens, tokens, **SLIDING)
    graph, _ = nodes_of(example)
    assert (graph.tensors["out1"].shape[2], graph.macs) == (before + tokens, example.macs)


def test_layers_share_one_look_up_of_the_rotary_tables():
    graph = lowered(
        """g (float[1,3,16] x, int64[1,3] at) => (float[1,3,16] y) {
            a = com.microsoft.RotaryEmbedding(x, at, cos, sin)
            y = com.microsoft.RotaryEmbedding(a, at, cos, sin)
        }""",
        cos=ANGLES[0],
        sin=ANGLES[1],
    )
    assert [node.inputs for node in graph.nodes if node.op == "Gather"] == [("cos", "at"), ("sin", "at")]


def test_a_product_that_quantises_on_the_fly_reads_bytes():
    graph, nodes = nodes_of(ms("DynamicQuantizeMatMul", ROWS, u8(64, 24), *SZ))
    assert [tensor.dtype for tensor in graph.inputs_of(nodes["node"])] == ["uint8", "uint8"]
    assert graph.tensors["out0"].dtype == "float32"


IMAGE = x(1, 4, 9, 7)


@pytest.mark.parametrize(
    ("example", "reason"),
    [
        (ms("MatMulNBits", ROWS, u8(24, 2, 16), w(24, 2), **BLOCKS), "'N' is missing"),
        (ms("MatMulNBits", x(3, 60), u8(24, 2, 16), w(24, 2), N=24, **BLOCKS), "60 and 64 differ"),
        (ms("FusedConv", IMAGE, w(5, 3, 3, 3)), "take 3 channels, not 4"),
        (ms("FusedConv", IMAGE), "input 1 is missing"),
        (ms("FusedConv", IMAGE, w(*FILTERS), strides=2), "has the wrong type"),
        (ms("MultiHeadAttention", ROWS, ROWS, ROWS, num_heads=5), "64 can't be divided into 5"),
        (ms("MultiHeadAttention", ROWS, ROWS, ROWS, num_heads="four"), "is not an integer"),
        (ms("EmbedLayerNormalization", ids(2, 3, 4), None, *[w(9, 8)] * 5), "can't take inputs of shapes"),
    ],
)
def test_a_node_that_its_inputs_or_attributes_do_not_fit_fails(example, reason):
    with pytest.raises(ModelError, match=reason):
        nodes_of(example)


@pytest.mark.parametrize(
    ("example", "reason"),
    [
        (
            ms("MatMulNBits", ROWS, u8(24, 2, 12), w(24, 2), bits=3, N=24, **BLOCKS),
            "no type for weights of 3 bits",
        ),
        (ms("Gelu", ROWS, outputs=2), "no model of its output 'out1'"),
    ],
)
def test_a_variant_without_a_model_stays_whole_and_says_why(example, reason):
    graph, nodes = nodes_of(example)
    assert reason in nodes["node"].kind.reason
    assert len(nodes["node"].inputs) == sum(operand is not None for operand in example.operands)
    assert reason in row(simulate(graph, "ethos-u65-256"), "node").fallback_reason


def test_an_unknown_activation_leaves_its_convolution_counted():
    graph, nodes = nodes_of(ms("FusedConv", IMAGE, w(*FILTERS), activation="Wobble"))
    assert graph.macs == 7 * 5 * 5 * 4 * 9
    assert "activation 'Wobble'" in nodes["node/activation"].kind.reason
