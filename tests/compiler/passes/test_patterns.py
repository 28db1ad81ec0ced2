"""Test the patterns in a device's `fusion` list, which run as one layer or need no layer at all."""

import re

import numpy as np
import pytest
from graphs import lowered, rows
from toy_device import toy

from npusweep import simulate
from npusweep.compiler.compile import compile_graph
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.devices.catalogue import load_device

OPERATORS = ["Conv", "Relu", "Sigmoid", "Tanh", "Softplus", "Add", "Mul", "Concat", "Slice", "Split"]
WEIGHTS = {"w": (8, 8, 1, 1), "k": (1, 8, 4, 4), "unit": np.float32(1), "one": [1], "two": [2], "five": [5]}
SILU = "a = Conv(x, w) s = Sigmoid(a) y = Mul(a, s)"
MISH = "a = Conv(x, w) p = Softplus(a) t = Tanh(p) y = Mul(a, t)"


def graph_of(body, outputs="y"):
    results = ", ".join(f"float[?] {name}" for name in outputs.split())
    return lowered(f"g (float[1,8,4,4] x) => ({results}) {{ {body} }}", **WEIGHTS)


def fusing(*fusion):
    return toy(operators=OPERATORS, fusion=fusion)


def plan_of(body, device, outputs="y"):
    """Compile the graph, and check that each node is in one group and that the groups are in valid order."""
    plan = compile_graph(graph_of(body, outputs), CostModel(device))
    planned = [node.name for group in plan.groups if not group.is_model_io for node in group.nodes]
    written = re.findall(r"(\w+)(?:, \w+)* = ", body)
    assert sorted(name for name in planned if "/" not in name) == sorted(written)
    made = set()
    for group in plan.groups:
        assert {tensor.name for tensor in group.inputs} <= made
        made.update(tensor.name for tensor in group.outputs)
    return plan


def layers_of(plan):
    """Return the groups that take time as text, with a star after each group that runs on the host."""
    return " ".join(
        "+".join(node.name for node in group.nodes) + "*" * (group.unit == "host")
        for group in plan.groups
        if group.unit
    )


@pytest.mark.parametrize(
    ("body", "fusion", "layers"),
    [
        (SILU, ["activation", "silu"], "a+s+y"),
        (SILU, ["silu"], "a s+y"),
        (SILU, ["activation", "mish"], "a s y"),
        (MISH, ["activation", "mish"], "a+p+t+y"),
        (MISH, ["mish"], "a p+t+y"),
        (MISH, ["activation", "silu"], "a p t y"),
        ("a = Conv(x, w) s = Sigmoid(a) y = Mul(s, a)", ["activation", "silu"], "a+s+y"),
        (f"{SILU} z = Add(y, x)", ["activation", "silu", "add"], "a+s+y+z"),
        (f"{SILU} z = Relu(y)", ["activation", "silu"], "a+s+y z"),
        # These graphs resemble the patterns, but must not match.
        ("a = Conv(x, w) s = Sigmoid(x) y = Mul(a, s)", ["silu"], "a s y"),
        ("a = Conv(x, w) s = Sigmoid(a) y = Add(a, s)", ["silu"], "a s y"),
        ("t = Tanh(x) p = Softplus(t) y = Mul(x, p)", ["mish"], "t p y"),
    ],
)
def test_a_gated_activation_fuses_where_the_device_lists_it(body, fusion, layers):
    assert layers_of(plan_of(body, fusing(*fusion), outputs=layers[-1])) == layers


@pytest.mark.parametrize(
    ("body", "shared", "layers"),
    [
        (SILU, "a", "a s+y"),
        (SILU, "s", "a s y"),
        (MISH, "a", "a p+t+y"),
        (MISH, "p", "a p t y"),
        (MISH, "t", "a p t y"),
    ],
)
def test_a_tensor_that_is_needed_elsewhere_is_not_fused_away(body, shared, layers):
    device = fusing("activation", "silu", "mish")
    assert layers_of(plan_of(body, device, f"y {shared}")) == layers
    assert layers_of(plan_of(f"{body} z = Add({shared}, y)", device, "z")) == f"{layers} z"


def test_silu_fuses_across_quantising_steps():
    def rounded(name):
        return f"{name}q = QuantizeLinear({name}, unit) {name}d = DequantizeLinear({name}q, unit)"

    body = f"a = Conv(x, w) {rounded('a')} s = Sigmoid(ad) {rounded('s')} y = Mul(ad, sd)"
    assert layers_of(plan_of(body, fusing("activation", "silu"))) == "a+aq+ad+s+sq+sd+y"


def test_a_gate_that_the_npu_lacks_stays_on_the_host():
    assert layers_of(plan_of(SILU, toy(fusion=["activation", "silu"]))) == "a s* y"


@pytest.mark.parametrize("body", [SILU, MISH])
def test_a_gated_activation_costs_one_table_after_a_convolution_on_the_rk3588(body):
    bodies = (body, "a = Conv(x, w) y = Tanh(a)", "y = Conv(x, w)")
    [fused], [table], [alone] = (rows(simulate(graph_of(one), "rk3588")) for one in bodies)
    assert fused.cycles == table.cycles > alone.cycles


@pytest.mark.parametrize(
    ("body", "outputs", "layers"),
    [
        ("r = Sqrt(x) y = Reciprocal(r)", "y", "r+y"),
        ("r = Sqrt(x) y = Div(unit, r)", "y", "r+y"),
        ("a = Conv(x, w) r = Sqrt(a) y = Reciprocal(r)", "y", "a+r+y"),
        # The Div runs as a Mul by the reciprocal square root.
        ("r = Sqrt(x) y = Div(x, r)", "y", "r y"),
        ("r = Sqrt(x) y = Div(r, x)", "y", "r* y*"),
        ("r = Sqrt(x) y = Div(r, unit)", "y", "r* y*"),
        ("r = Sqrt(x) y = Reciprocal(r)", "y r", "r* y*"),
        ("r = Sqrt(x) b = Reciprocal(r) y = Add(b, r)", "y", "r* b* y"),
    ],
)
def test_a_reciprocal_root_runs_on_an_npu_that_has_neither_part(body, outputs, layers):
    assert layers_of(plan_of(body, fusing("activation", "rsqrt"), outputs)) == layers


@pytest.mark.parametrize(
    ("device", "layers"),
    [("ethos-u55-128", "r+y"), ("ethos-u85-512", "r+y"), ("edge-tpu", "r+y"), ("dpu-b4096-kv260", "r* y*")],
)
def test_the_vendors_that_list_a_reciprocal_root(device, layers):
    assert layers_of(plan_of("r = Sqrt(x) y = Reciprocal(r)", load_device(device))) == layers


@pytest.mark.parametrize(
    ("body", "fusion", "layers"),
    [
        ("c = Slice(x, one, five, one) y = Relu(c)", ["slice"], "y"),
        ("c = Slice(x, one, five, one) y = Relu(c)", [], "c y"),
        ("c = Slice(x, one, five, one, two) y = Relu(c)", ["slice"], "c y"),
        ("c = Slice(x, one, five, one) y = Sin(c)", ["slice"], "c y*"),
        ("y = Slice(x, one, five, one)", ["slice"], "y"),
        ("c, d = Split<axis=1>(x) y = Add(c, d)", ["slice"], "y"),
        ("c, d = Split<axis=1>(x) e = Sin(d) y = Add(c, e)", ["slice"], "c e* y"),
    ],
)
def test_the_npu_reads_a_dense_slice_in_place(body, fusion, layers):
    assert layers_of(plan_of(body, fusing(*fusion))) == layers


@pytest.mark.parametrize(
    ("body", "layers", "reason"),
    [
        ("a = Add(x, k) b = Mul(a, k) c = Add(b, k) y = Mul(c, k)", "a+b+c+y", None),
        ("a = Conv(x, w) y = Mul(a, x)", "a+y", None),
        (
            "a = Add(x, k) b = Mul(a, k) c = Add(b, k) d = Mul(c, k) y = Add(d, k)",
            "a+b+c+d y",
            "'a' already chains as many operators or inputs as it can",
        ),
        (
            "p = Relu(x) q = Tanh(x) r = Sin(x) a = Conv(x, w) b = Mul(a, p) c = Mul(b, q) y = Mul(c, r)",
            "p q r* a+b+c y",
            "'a' already chains as many operators or inputs as it can",
        ),
        ("a = Add(x, k) y = Mul(a, k) z = Relu(a)", "a y z", "'a' has other consumers"),
    ],
)
def test_a_chain_has_four_operators_and_three_inputs_at_most(body, layers, reason):
    plan = plan_of(body, fusing("chain"))
    [last] = [group for group in plan.groups if group.unit and group.nodes[-1].name == "y"]
    assert (layers_of(plan), last.unfused_reason) == (layers, reason)


def test_elementwise_operators_stay_apart_without_chains():
    assert layers_of(plan_of("a = Add(x, k) y = Mul(a, k)", fusing("activation", "add"))) == "a y"


@pytest.mark.parametrize(
    ("parts", "fusion", "layers"),
    [
        ("a = Relu(x) b = Tanh(x)", "unshared-concat", "a b y"),
        ("a = Relu(x) b = Tanh(a)", "unshared-concat", "a b c/part 1 y"),
        ("a = Relu(x) b = Tanh(a)", "concat", "a b y"),
        ("a = Relu(x) b = Sin(x)", "unshared-concat", "a b* c/part 2 y"),
        ("a = Relu(x) b = Slice(x, one, five, one)", "unshared-concat slice", "a c/part 2 y"),
        ("a = Relu(x) b = Tanh(a) z = Relu(b)", "unshared-concat", "a b z c y"),
    ],
)
def test_a_concat_copies_only_the_parts_that_are_not_made_for_it_alone(parts, fusion, layers):
    body = f"{parts} c = Concat<axis=1>(a, b) y = Relu(c)"
    assert layers_of(plan_of(body, fusing(*fusion.split()))) == layers


def test_a_copied_part_lands_in_the_concats_buffer():
    body = "a = Relu(x) b = Tanh(a) c = Concat<axis=1>(a, b) y = Relu(c)"
    plan = plan_of(body, fusing("unshared-concat"))
    assert set(plan.buffer_of["c"].tensors) == {"c/part 1", "b", "c"}


@pytest.mark.parametrize(("body", "operator"), [(SILU, "Swish"), (MISH, "Mish")])
def test_a_device_that_has_a_composite_operator_runs_its_expanded_form_without_the_parts(body, operator):
    for listed, on_the_host in (([operator], 0), ([], body.count("=") - 1)):
        plan = plan_of(body, toy(operators=["Conv", *listed], fusion=[]))
        assert sum(len(group.nodes) for group in plan.groups if group.unit == "host") == on_the_host
