"""Test the operations that a toolchain issues for an operator that its engines lack, and their cost."""

import numpy as np
import pytest
from graphs import device, lowered, row, rows

from npusweep import simulate
from npusweep.compiler.compile import compile_graph
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.devices.catalogue import load_device

U55, U65, U85 = "ethos-u55-128", "ethos-u65-256", "ethos-u85-512"
TOKENS = (1, 197, 192)


def graph_of(call, shape, **weights):
    return lowered(f"g (float{list(shape)} x) => (float[?] y) {{ y = {call} }}", 23, **weights)


def decomposition_of(graph, target):
    plan = compile_graph(graph, CostModel(load_device(target)))
    [group] = [group for group in plan.groups if group.unit]
    assert group.unit == "npu"
    return group.decomposition


def cycles(graph, target):
    return row(simulate(graph, target), "y").cycles


def layer_norm():
    return graph_of("LayerNormalization(x, w, w)", TOKENS, w=(192,))


def rms_norm():
    return graph_of("RMSNormalization(x, w)", TOKENS, w=(192,))


def rotary_embedding():
    return graph_of("RotaryEmbedding(x, table, table)", (1, 4, 16, 32), table=(1, 16, 16))


def stem(patch, channels):
    weights = np.random.default_rng(0).standard_normal((channels, 3, patch, patch), np.float32)
    return graph_of(f"Conv<strides={[patch] * 2}>(x, w)", (1, 3, 224, 224), w=weights)


def unsplit_stm32n6():
    return device("stm32n6", decompositions=[], limits={"convolution": None, "pooling": None})


@pytest.mark.parametrize("target", [U55, U65, U85])
@pytest.mark.parametrize("graph", [layer_norm, rms_norm, rotary_embedding])
def test_a_transformers_operators_stay_on_ethos_u(graph, target):
    found = simulate(graph(), target)
    assert (found.fallback_ops, {layer.unit for layer in rows(found)}) == (0, {"npu"})


@pytest.mark.parametrize(
    "changes",
    [{"decompositions": []}, {"fusion": ["activation"]}, {"operators": ["Add", "Sub", "Mul"]}],
    ids=["not listed", "no reciprocal root", "no mean"],
)
def test_a_normalisation_is_decomposed_only_into_operations_that_the_npu_has(changes):
    found = simulate(layer_norm(), device(U55, **changes))
    assert row(found, "y").fallback_reason == "the NPU has no LayerNormalization"


@pytest.mark.parametrize("target", [U55, U85])
def test_rms_normalisation_takes_one_mean_fewer_and_costs_less(target):
    engines = [
        [one.engine for one in decomposition_of(graph(), target).operations]
        for graph in (rms_norm, layer_norm)
    ]
    assert [one.count("depthwise") for one in engines] == [1, 2]
    assert cycles(rms_norm(), target) < cycles(layer_norm(), target)


# The times are Vela 5.2.0's estimates.
@pytest.mark.parametrize(
    ("graph", "target", "vela_ms"),
    [
        (lambda: stem(16, 192), U55, 65.8),
        (lambda: stem(16, 192), U85, 6.8),
        (lambda: stem(4, 96), U55, 38.9),
        (lambda: stem(4, 96), U85, 8.4),
        (
            lambda: graph_of("ConvTranspose<strides=[4,4]>(x, w)", (1, 16, 16, 16), w=(16, 16, 4, 4)),
            U85,
            0.15,
        ),
        (layer_norm, U55, 1.73),
    ],
)
def test_a_decomposed_layer_takes_about_as_long_as_vela_says(graph, target, vela_ms):
    found = simulate(graph(), target)
    assert found.fallback_ops == 0
    assert found.latency_ms == pytest.approx(vela_ms, rel=0.25)


@pytest.mark.parametrize(
    ("permutation", "passes"), [([0, 1, 2, 4, 3], 1), ([1, 0, 2, 3, 4], 1), ([0, 2, 1, 3, 4], 5)]
)
def test_a_transposition_of_many_axes_takes_passes_of_three(permutation, passes):
    decomposition = decomposition_of(graph_of(f"Transpose<perm={permutation}>(x)", (2, 3, 4, 5, 6)), U55)
    assert sum(one.repeats for one in decomposition.operations) == passes


def test_dividing_by_a_root_costs_a_multiplication_on_the_u85():
    def last_cycles(body):
        graph = lowered(f"g (float{list(TOKENS)} x, float{list(TOKENS)} z) => (float[?] y) {{ {body} }}")
        return sum(layer.cycles for layer in rows(simulate(graph, U85)))

    by_root, product = last_cycles("r = Sqrt(z) y = Div(x, r)"), last_cycles("r = Tanh(z) y = Mul(x, r)")
    assert by_root == pytest.approx(product, rel=0.05)
    assert last_cycles("r = Tanh(z) y = Div(x, r)") > 10 * product


@pytest.mark.parametrize("target", [U55, U85])
@pytest.mark.parametrize(
    ("call", "runs", "description"),
    [
        ("Conv<strides=[3,3]>(x, w)", 1, None),
        ("Conv<strides=[4,4]>(x, w)", 6 * 6, "one convolution for each position"),
        ("Conv<strides=[4,1]>(x, w)", 6, "one convolution for each position"),
        ("MaxPool<kernel_shape=[3,3], strides=[3,3]>(x)", 1, None),
        ("AveragePool<kernel_shape=[4,4], strides=[4,4]>(x)", 6 * 6, "one pooling for each position"),
    ],
)
def test_a_stride_above_three_takes_an_operation_for_each_position(call, runs, description, target):
    decomposition = decomposition_of(graph_of(call, (1, 8, 24, 24), w=(8, 8, 3, 3)), target)
    assert (sum(one.repeats for one in decomposition.operations), decomposition.description) == (
        runs,
        description,
    )


@pytest.mark.parametrize(
    ("call", "weights", "description"),
    [
        ("Conv(x, w)", (16, 16, 5, 5), "smaller kernels"),
        ("Conv<strides=[2,2]>(x, w)", (16, 16, 7, 7), "smaller kernels"),
        ("Conv<group=16>(x, w)", (16, 1, 7, 7), "smaller kernels"),
        ("MaxPool<kernel_shape=[4,4], strides=[4,4]>(x)", (), "smaller windows"),
        ("MaxPool<kernel_shape=[5,5], strides=[2,2]>(x)", (), "smaller windows"),
        ("GlobalAveragePool(x)", (), "smaller windows"),
    ],
)
def test_the_stm32n6_splits_a_large_window_and_pays_for_it(call, weights, description):
    graph = graph_of(call, (1, 16, 32, 32), w=weights)
    decomposition = decomposition_of(graph, "stm32n6")
    assert decomposition.description == description
    assert max(one.kernel[0] for one in decomposition.operations) <= 3
    split, whole = (row(simulate(graph, one), "y") for one in ("stm32n6", unsplit_stm32n6()))
    assert split.macs == whole.macs
    assert split.cycles > whole.cycles


@pytest.mark.parametrize(("stride", "pieces"), [(1, 6), (2, 3)])
def test_a_strided_kernel_is_split_into_fewer_pieces(stride, pieces):
    graph = graph_of(f"Conv<strides=[{stride},{stride}]>(x, w)", (1, 3, 32, 32), w=(16, 3, 7, 7))
    assert sum(one.repeats for one in decomposition_of(graph, "stm32n6").operations) == pieces


@pytest.mark.parametrize("call", ["Conv(x, w)", "MaxPool<kernel_shape=[3,3]>(x)"])
def test_the_stm32n6_leaves_a_window_of_three_whole(call):
    graph = graph_of(call, (1, 16, 32, 32), w=(16, 16, 3, 3))
    assert cycles(graph, "stm32n6") == cycles(graph, unsplit_stm32n6())


@pytest.mark.parametrize("side", [4, 7, 11])
def test_the_pieces_of_a_kernel_read_each_weight_once(side):
    decomposition = decomposition_of(graph_of("Conv(x, w)", (1, 4, 16, 16), w=(4, 4, side, side)), "stm32n6")
    assert sum(one.weight_share * one.repeats for one in decomposition.operations) == pytest.approx(1)
    assert sum(one.taps * one.repeats for one in decomposition.operations) >= side * side


def test_a_large_window_falls_back_where_the_compiler_splits_none():
    graph = graph_of("MaxPool<kernel_shape=[4,4]>(x)", (1, 16, 32, 32))
    found = simulate(graph, device("stm32n6", decompositions=[]))
    assert row(found, "y").fallback_reason == "kernel 4×4 is above the limit of 3×3"


@pytest.mark.parametrize(
    ("target", "operations"),
    [
        (U55, [("elementwise", 64), ("sum", 64)]),
        (U65, [("elementwise", 64), ("sum", 64)]),
        (U85, [("product", 4)]),
    ],
)
def test_only_the_u85_multiplies_two_activations_on_its_array(target, operations):
    decomposition = decomposition_of(graph_of("MatMul(x, x)", (1, 4, 64, 64)), target)
    assert [(one.engine, one.repeats) for one in decomposition.operations] == operations


@pytest.mark.parametrize(("target", "least", "most"), [(U55, 20, 200), (U85, 0.5, 4)])
def test_the_cost_of_a_product_of_activations_beside_one_with_weights(target, least, most):
    dynamic, constant = (graph_of(f"MatMul(x, {second})", (1, 4, 64, 64), w=(64, 64)) for second in "xw")
    assert least < cycles(dynamic, target) / cycles(constant, target) < most
