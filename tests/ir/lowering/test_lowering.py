import csv

import numpy as np
import pytest
from graphs import lowered
from pydantic import TypeAdapter

from npusweep import Tensor
from npusweep.analysis.simulate import simulate
from npusweep.errors import ModelError
from npusweep.frontend.loading.loader import load
from npusweep.ir.graph.compute_graph import ComputeGraph, ComputeNode
from npusweep.ir.lowering.from_onnx import lower
from npusweep.ir.operators import kinds


@pytest.mark.slow
def test_every_topology_has_its_published_macs(shared):
    with (shared / "topologies/index.csv").open() as file:
        expected = {row["network"]: int(row["macs"]) for row in csv.DictReader(file)}
    assert expected["resnet18_224"] == 1_814_073_344
    assert {name: lower(load(shared / f"topologies/{name}.onnx")).macs for name in expected} == expected


@pytest.mark.parametrize(
    ("shape", "node", "weights", "macs"),
    [
        (
            "1,4,8,8",
            "Conv<group=2, strides=[2,2], pads=[1,1,1,1]>(x, w)",
            {"w": (6, 2, 3, 3)},
            16 * 6 * 2 * 9,
        ),
        ("2,3,10", "Conv<dilations=[2]>(x, w)", {"w": (5, 3, 3)}, 2 * 6 * 5 * 3 * 3),
        ("1,2,4,4,4", "Conv(x, w)", {"w": (3, 2, 3, 3, 3)}, 8 * 3 * 2 * 27),
        ("1,4,5,5", "ConvTranspose<group=2, strides=[2,2]>(x, w)", {"w": (4, 3, 2, 2)}, 25 * 4 * 3 * 4),
        ("7,3", "Gemm<transA=1, transB=1>(x, w)", {"w": (5, 7)}, 3 * 7 * 5),
        ("2,4,6,8", "MatMul(x, w)", {"w": (4, 8, 3)}, 2 * 4 * 6 * 8 * 3),
        ("8,5", "MatMul(w, x)", {"w": (3, 8)}, 3 * 8 * 5),
        ("8", "MatMul(x, w)", {"w": (8,)}, 8),
        ("2,5,8", 'Einsum<equation="...ik,jk->...ij">(x, w)', {"w": (3, 8)}, 2 * 5 * 8 * 3),
        ("3,8", 'Einsum<equation="ik,kj->ij">(x, w)', {"w": (1, 5)}, 3 * 8 * 5),
        ("2,3,8", 'Einsum<equation="...ik,...kj->ij">(x, w)', {"w": (2, 8, 5)}, 2 * 3 * 8 * 5),
        ("5,2,3", "LSTM<hidden_size=4>(x, w, r)", {"w": (1, 16, 3), "r": (1, 16, 4)}, 5 * 2 * 16 * 7),
        (
            "5,1,3",
            'GRU<hidden_size=4, direction="bidirectional">(x, w, r)',
            {"w": (2, 12, 3), "r": (2, 12, 4)},
            2 * 5 * 12 * 7,
        ),
        ("1,2,6,8", "Attention(x, x, x)", {}, 2 * 2 * 6 * 6 * 8),
    ],
)
def test_macs_follow_the_closed_form_and_reach_the_simulation(shape, node, weights, macs):
    graph = lowered(f"g (float[{shape}] x) => (float[?] y) {{ y = {node} }}", opset=23, **weights)
    assert graph.macs == macs
    for name in ("systolic-32x32-ws", "ethos-u65-512", "eyeriss"):
        result = simulate(graph, name)
        assert result.macs == macs
        assert 0 <= result.utilization <= 1


def test_bytes_count_inputs_weights_and_outputs():
    graph = lowered("g (float[2,8] x) => (float[2,3] y) { y = MatMul(x, w) }", w=(8, 3))
    (node,) = [node for node in graph.nodes if node.op == "MatMul"]
    assert graph.bytes_of(node) == 4 * (16 + 24 + 6)


def test_an_unknown_operator_is_kept_and_its_shape_is_a_stated_assumption():
    graph = lowered(
        "g (float[1,4,8,8] x) => (float[?,?,?,?] y) { m = acme.Magic(x)\n y = Conv(m, w) }", w=(2, 4, 1, 1)
    )
    assert [node.op for node in graph.nodes if isinstance(node.kind, kinds.Opaque)] == ["acme.Magic"]
    assert graph.macs == 64 * 8
    assert "'m' [1, 4, 8, 8]" in graph.assumptions[0]


def test_a_data_dependent_size_is_taken_at_its_largest():
    graph = lowered("g (float[3,5] x) => (int64[2,?] y) { y = NonZero(x) }")
    assert graph.tensors["y"].shape == (2, 15)


def test_inputs_that_do_not_fit_are_an_error_naming_the_node():
    with pytest.raises(ModelError, match=r"'y' \(Add\).*\[2, 3\], \[4, 5\]"):
        lowered("g (float[2,3] x) => (float[2,3] y) { y = Add(x, w) }", w=(4, 5))


LOOP = """g (float[1,8] x {extra}) => (float[1,8] y) {{
    y = Loop(n, , x) <body = b (int64 i, bool c, float[1,8] h) => (bool d, float[1,8] k) {{
        d = Identity(c)
        k = MatMul(h, w)
    }}>
}}"""


def test_a_loop_counts_each_iteration_or_says_that_it_cannot():
    known = lowered(LOOP.format(extra=""), w=(8, 8), n=np.int64(5))
    assert (simulate(known, "ethos-u55-128").macs, known.assumptions) == (5 * 64, ())
    with pytest.raises(ModelError, match="the number of passes of Loop 'y' depends on the data"):
        lowered(LOOP.format(extra=", int64 n"), w=(8, 8))


def test_a_loop_that_is_never_entered_counts_nothing():
    text = LOOP.format(extra="").replace("n, , x", "n, enters, x")
    macs = [lowered(text, w=(8, 8), n=np.int64(5), enters=np.bool_(enters)).macs for enters in (False, True)]
    assert macs == [0, 5 * 64]


def test_zero_weights_are_counted():
    weights = np.random.default_rng(0).uniform(0.5, 1, (32, 32)).astype(np.float32)
    weights[:, :24] = 0
    graph = lowered("g (float[1,32] x) => (float[1,32] y) { y = MatMul(x, w) }", w=weights)
    assert graph.tensors["w"].zero_share == 0.75


def test_a_graph_survives_json():
    graph, adapter = lower(load("builtin:small_vit")), TypeAdapter(ComputeGraph)
    assert adapter.validate_json(adapter.dump_json(graph)) == graph


def test_a_graph_built_by_hand_simulates_like_its_onnx_twin():
    by_hand = ComputeGraph(
        [
            ComputeNode("x", kinds.Input((1, 8, 16, 16))),
            ComputeNode("w", kinds.Constant(np.ones((16, 8, 3, 3)))),
            ComputeNode("c", kinds.Convolution((3, 3)), ["x", "w"]),
            ComputeNode("y", kinds.Activation("relu"), ["c"]),
            ComputeNode("out", kinds.Output((1, 16, 16, 16)), ["y"]),
        ]
    )
    twin = lowered(
        "g (float[1,8,16,16] x) => (float[1,16,16,16] y) { c = Conv<pads=[1,1,1,1]>(x, w)\n y = Relu(c) }",
        w=(16, 8, 3, 3),
    )
    assert simulate(by_hand, "ethos-u55-128").latency_ms == simulate(twin, "ethos-u55-128").latency_ms


def test_a_hand_built_graph_names_a_missing_tensor():
    with pytest.raises(ModelError, match="'y' reads 'nowhere'"):
        ComputeGraph([ComputeNode("y", kinds.Activation("Relu"), ["nowhere"])])


def test_a_tensor_keeps_no_hold_on_the_list_that_gave_its_shape():
    shape = [1, 16]
    tensor = Tensor("t", shape)
    shape[1] = 64
    assert tensor.shape == (1, 16)
