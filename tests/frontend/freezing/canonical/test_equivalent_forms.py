"""Equivalent forms of a computation cost the same on every device. onnxruntime checks the equivalence."""

from dataclasses import replace

import ml_dtypes
import numpy as np
import onnx
import pytest
from equivalent_forms import FAMILIES, model, size
from onnx_text import feeds, run
from random_graphs import random_graph
from runtime_copies import COPIES
from sampling import examples, quick_sample, sample
from tflite_files import Net

from npusweep import GraphOptimization, freeze, load, lower
from npusweep.analysis.simulate import estimate
from npusweep.devices.catalogue import catalogue_names, load_device

DEVICES = [load_device(name) for name in catalogue_names()]
# This list has one device for each toolchain.
FEW_DEVICES = [
    load_device(name)
    for name in ("dpu-b4096-kv260", "edge-tpu", "ethos-u85-512", "hailo-8", "qcs8550", "rk3588", "stm32n6")
]


def really_differ(family, device):
    """Return whether a family's forms really do differ in cost on this device.

    Vela runs an AVERAGE_POOL_2D on the pooling engine, but decomposes global pooling like a MEAN.
    """
    return family == "average_pool_of_full_size" and "mean" in device.toolchain.decompositions


def graph_of(source, level="all"):
    return lower(freeze(load(source, name="test"), optimization=GraphOptimization(level), verify=False))


def costs_as_int8(source, devices=FEW_DEVICES, **options):
    """Return the model's costs with a fixed share of zero weights.

    Quantising changes that share, which would change the cost on a device that compresses its weights.
    """
    return costs(graph_of(source).with_zero_weights(0.01), devices, **options)


def costs(graph, devices, precision=None):
    """Return the figures on each device. A refused model is timed too, with its refused nodes on the host."""
    results = [estimate(replace(graph, precision=precision), device) for device in devices]
    return {
        (one.device, figure): getattr(one, figure)
        for one in results
        for figure in ("is_refused", "latency_ms", "macs", "fallback_ops")
    }


def assert_equal_in_value(first, others, tolerance=1e-3):
    feed = next(feeds(first))
    wanted = run(first, feed)[0].astype(float)
    assert np.abs(wanted).max() > 0
    for other in others:
        np.testing.assert_allclose(run(other, feed)[0], wanted, atol=tolerance * np.abs(wanted).max())


@pytest.mark.parametrize("seed", range(examples(2)))
@pytest.mark.parametrize("family", FAMILIES)
def test_equivalent_forms_cost_the_same(family, seed):
    first, *others = FAMILIES[family](np.random.default_rng([seed, *family.encode()]))
    assert_equal_in_value(first, others, 5e-3 if "half" in family else 1e-3)
    devices = sample([one for one in DEVICES if not really_differ(family, one)], 6, f"{family} {seed}")
    wanted = costs(graph_of(first), devices)
    for at, other in enumerate(others, 1):
        assert costs(graph_of(other), devices) == pytest.approx(wanted, rel=1e-9), f"spelling {at}"


@pytest.mark.parametrize("family", FAMILIES)
def test_the_frozen_file_keeps_the_values_of_every_form(family):
    for spelling in FAMILIES[family](np.random.default_rng(0)):
        frozen = freeze(load(spelling, name="test"))
        assert not [report.note for report in frozen.passes if report.status == "rolled_back"]


QUANTISED_FAMILIES = (
    *("rms_normalization", "layer_normalization", "gelu", "hard_swish", "silu", "quick_gelu", "mish"),
    *("softmax", "scaling", "padded_convolution", "attention"),
)


@pytest.mark.parametrize("form", quick_sample(["qdq", "operators", "qdq_optimised"], 1, seed=1))
@pytest.mark.parametrize("family", QUANTISED_FAMILIES)
def test_patterns_are_found_in_a_quantised_copy(family, form, tmp_path):
    spellings = FAMILIES[family](np.random.default_rng(2))
    devices = sample(FEW_DEVICES, 3, f"{family} {form}")
    wanted = costs_as_int8(spellings[0], devices, precision="int8")
    for at, spelling in enumerate(spellings):
        # onnxruntime's quantiser needs opset 13 or later, and operators whose result types onnx can infer.
        is_standard = all(onnx.defs.has(node.op_type, node.domain) for node in spelling.graph.node)
        if spelling.opset_import[0].version < 13 or not is_standard:
            continue
        onnx.save(spelling, tmp_path / "float.onnx")
        COPIES[form](tmp_path / "float.onnx", tmp_path / "int8.onnx")
        found = costs_as_int8(tmp_path / "int8.onnx", devices)
        assert found == pytest.approx(wanted, rel=1e-9), f"spelling {at}"


@pytest.mark.parametrize("precision", ["float32", "int8"])
@pytest.mark.parametrize("op", ["RMSNormalization", "LayerNormalization"])
def test_a_normalisation_is_found_in_a_tflite_file(op, precision, tmp_path):
    net = Net(precision)
    x = net.data(1, 8, 32)

    def mean(tensor):
        return net.op("MEAN", tensor, [-1], table="Reducer", keepDims=True)

    centre = mean(x) if op == "LayerNormalization" else None
    squares = net.op("MUL", x, x) if centre is None else net.op("SQUARED_DIFFERENCE", x, centre)
    root = net.op("RSQRT", net.op("ADD", mean(squares), net.fixed(1, low=0.1)))
    factor = net.op("MUL", root, net.fixed(32))
    result = net.op("MUL", x, factor)
    if centre is not None:
        result = net.op("ADD", result, net.op("SUB", net.fixed(32), net.op("MUL", centre, factor)))
    graph = graph_of(net.returns(result).declare_shapes().save(tmp_path))
    assert [node.op for node in graph.nodes if node.kind.category not in (None, "view")] == [op]


def random_einsum(random):
    """Return an Einsum of two operands with shuffled axes, and its equivalent in Transposes and a MatMul."""
    batch = list("ab"[: random.integers(3)])
    sizes = {letter: size(random, 2, 9) for letter in "abmkn"}
    orders = [[*batch, *letters] for letters in ("mk", "kn", "mn")]
    left, right, result = ("".join(random.permutation(order)) for order in orders)
    steps = [
        f"l = Transpose<perm={[left.index(one) for one in orders[0]]}>(x)",
        f"r = Transpose<perm={[right.index(one) for one in orders[1]]}>(z)",
        f"p = MatMul(l, r); y = Transpose<perm={[orders[2].index(one) for one in result]}>(p)",
    ]
    shapes = [tuple(sizes[letter] for letter in one) for one in (left, right)]
    second = {"z": shapes[1]} if random.integers(2) else {"inputs": {"z": shapes[1]}}
    bodies = f'y = Einsum<equation="{left},{right}->{result}">(x, z)', "; ".join(steps)
    return [model(shapes[0], body, **second) for body in bodies]


@pytest.mark.parametrize("seed", range(40))
def test_any_einsum_of_two_operands_is_a_matmul_with_no_more_transposes_than_it_needs(seed):
    einsum, matmul = random_einsum(np.random.default_rng(seed))
    assert_equal_in_value(einsum, [matmul])
    graphs = graph_of(einsum), graph_of(matmul)
    found, wanted = ([node.op for node in graph.nodes] for graph in graphs)
    assert graphs[0].macs == graphs[1].macs
    assert graphs[0].nodes[-1].kind == graphs[1].nodes[-1].kind
    assert "Einsum" not in found
    assert found.count("Transpose") <= wanted.count("Transpose")


def test_an_einsum_runs_on_the_npu_at_every_level():
    einsum = model((64, 128), 'y = Einsum<equation="ij,jk->ik">(x, w)', w=(128, 128))
    matmul = model((64, 128), "y = MatMul(x, w)", w=(128, 128))
    assert costs(graph_of(einsum, "disabled"), FEW_DEVICES) == costs(
        graph_of(matmul, "disabled"), FEW_DEVICES
    )


@pytest.mark.parametrize(
    ("body", "single"),
    [
        ("p = Mul(x, x); m = ReduceMean<axes=[-1]>(p); s = Sqrt(m); y = Mul(x, s)", "RMSNormalization"),
        ("p = Mul(z, z); m = ReduceMean<axes=[-1]>(p); s = Sqrt(m); y = Div(x, s)", "RMSNormalization"),
        ("p = Mul(x, x); m = ReduceMean<axes=[0]>(p); s = Sqrt(m); y = Div(x, s)", "RMSNormalization"),
        *(
            (f"{root}; y = Div(x, s)", "RMSNormalization")
            for root in (
                "s = ReduceL2<axes=[-1]>(x)",
                "s = ReduceSumSquare<axes=[-1]>(x)",
                "l = ReduceL1<axes=[-1]>(x); s = Div(l, 4)",
                "l = ReduceL2<axes=[-1]>(x); r = Div(l, 4); s = Add(r, 0.1)",
                "l = ReduceL2<axes=[-1]>(x); r = Div(l, 4); s = Sqrt(r)",
                "p = Mul(x, x); m = ReduceMean<axes=[-1]>(p); c = Clip(m, 0, 0.5); s = Sqrt(c)",
                "p = Mul(x, x); m = ReduceMean<axes=[-1]>(p); c = Max(m, 0.5); s = Sqrt(c)",
                "l = ReduceL2<axes=[-1], keepdims=0>(x); r = Div(l, 4); s = Reshape(r, [1, 1, 16])",
            )
        ),
        ("e = Exp(x); s = ReduceSum(z, [-1]); y = Div(e, s)", "Softmax"),
        ("e = Erf(x); g = Add(e, 1); p = Mul(x, g); y = Mul(p, 0.5)", "Gelu"),
        ("s = Add(x, 2); c = Clip(s, 0, 6); p = Mul(x, c); y = Div(p, 6)", "HardSwish"),
        ("r = Relu(x); y = Min(r, 100)", "Relu"),
    ],
)
def test_what_only_resembles_a_pattern_is_left(body, single):
    graph = graph_of(model((2, 8, 16), body, inputs={"z": (2, 8, 16)}))
    assert single not in {node.op for node in graph.nodes}


def in_bfloat16(proto):
    for value in (*proto.graph.input, *proto.graph.output):
        value.type.tensor_type.elem_type = onnx.TensorProto.BFLOAT16
    for tensor in proto.graph.initializer:
        if tensor.data_type == onnx.TensorProto.FLOAT:
            narrow = onnx.numpy_helper.to_array(tensor).astype(ml_dtypes.bfloat16)
            tensor.CopyFrom(onnx.numpy_helper.from_array(narrow, tensor.name))
    return proto


@pytest.mark.slow
@pytest.mark.parametrize(
    "family",
    [
        *("rms_normalization", "rms_normalization_by_other_reductions", "layer_normalization"),
        *("gelu", "hard_swish", "silu", "mish", "relu6", "leaky_relu", "softmax", "square"),
    ],
)
def test_patterns_are_found_with_bfloat16_constants(family):
    """onnxruntime can't run bfloat16 models, so the test rounds forms that it found equivalent."""
    spellings = FAMILIES[family](np.random.default_rng(2))
    graphs = [graph_of(in_bfloat16(one)) for one in spellings if one.opset_import[0].version >= 13]
    first, *others = (costs(graph, FEW_DEVICES) for graph in graphs)
    for at, other in enumerate(others, 1):
        assert other == pytest.approx(first, rel=1e-9), f"spelling {at}"


@pytest.mark.parametrize("seed", range(60))
def test_the_canonical_form_of_a_random_graph_keeps_its_macs_and_its_outputs_shapes(seed):
    frozen = freeze(load(random_graph(seed), name="test"), verify=False)
    canonical, plain = lower(frozen), lower(frozen.model)
    outputs = [[node.kind for node in graph.nodes if node.op == "Output"] for graph in (canonical, plain)]
    assert (canonical.macs, outputs[0]) == (plain.macs, outputs[1])


def test_a_guard_against_nan_stays_unless_it_follows_a_softmax():
    graph = graph_of(model((1, 8, 16), "p = Log(x); n = IsNaN(p); y = Where(n, 0, p)"))
    assert {"IsNaN", "Where"} <= {node.op for node in graph.nodes}


@pytest.mark.slow
@pytest.mark.parametrize("form", ["qdq", "operators"])
def test_a_quantised_vision_transformer_costs_what_the_float_one_does_as_int8(form, shared, tmp_path):
    pinned = onnx.load(shared / "models/vit_dynamic.onnx")
    pinned.graph.input[0].type.tensor_type.shape.dim[0].dim_value = 1
    onnx.save(pinned, tmp_path / "float.onnx")
    COPIES[form](tmp_path / "float.onnx", tmp_path / "int8.onnx")
    wanted = costs_as_int8(tmp_path / "float.onnx", precision="int8")
    assert costs_as_int8(tmp_path / "int8.onnx") == pytest.approx(wanted, rel=1e-9)
