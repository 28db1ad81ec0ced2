"""Test the plans that the compiler's passes produce, and the reasons that the passes give for refusals."""

import pickle
from textwrap import dedent

import numpy as np
import pytest
from graphs import lowered, parsed
from sampling import device_of_each_family, quick_sample
from toy_device import toy

from npusweep import freeze, load, lower, simulate
from npusweep.compiler.compile import PASSES, compile_graph, recompile
from npusweep.compiler.layout import solver
from npusweep.compiler.plan.plan import Plan
from npusweep.compiler.plan.precisions import Precisions
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.compiler.timing.timeline import time_plan
from npusweep.devices.catalogue import catalogue_names, load_device

EVERY_FUSION = ["activation", "scale", "add", "pool", "pad", "concat", "depthwise-pointwise"]
WEIGHTS = {
    "w": (8, 8, 1, 1),
    "u": (8, 8, 1, 1),
    "v": (8, 8, 1, 1),
    "d": (8, 1, 1, 1),
    "around": np.array([0, 0, 1, 1, 0, 0, 1, 1]),
    "deeper": np.array([0, 1, 0, 0, 0, 1, 0, 0]),
    "step": np.float32(0.1),
}


def graph_of(body):
    return lowered(f"g (float[1,8,4,4] x) => (float[?] y) {{ {body} }}", **WEIGHTS)


def rounded(source, result):
    return f"{result}_q = QuantizeLinear({source}, step) {result} = DequantizeLinear({result}_q, step)"


def plan_of(body, **changes):
    return compile_graph(graph_of(body), CostModel(toy(**changes)))


def group_of(plan, node):
    (found,) = [
        group for group in plan.groups if node in [one.name for one in group.nodes] and not group.is_model_io
    ]
    return found


def test_a_plan_prints_its_groups_buffers_and_refusals():
    body = "a = Conv(x, w) b = Relu(a) c = Sin(b) y = Add(b, c)"
    plan = plan_of(body, layouts=["NHWC"], sram_kib=0.25, weight_cache_kib=48 / 1024, flash_mib=1)
    # `b` is on chip and `y` is not, so it is cheaper to go back to the model's layout early.
    assert str(plan) == dedent("""\
        Plan of test on toy

        Groups
           1  -     x: Input, NCHW
                    convert x from NCHW to NHWC
                    hand over x
           2  npu   a: Conv + Relu, NHWC
                    convert b from NHWC to NCHW
                    hand over b
           3  host  c: Sin, NCHW
                      not on the NPU, because the NPU has no Sin
                      not fused, because 'b' has other consumers
                    hand over c
           4  npu   y: Add, NCHW
                      not fused, because the device's `fusion` list lacks `add`
                    hand over y
           5  -     y: Output, NCHW

        Partitions
          npu: a to a (1 layer)
          host: c to c (1 layer)
          npu: y to y (1 layer)

        Peak of SRAM use, during a
          x: 128 bytes, the whole tensor
          b: 128 bytes, the whole tensor

        Activations
          x: 128 bytes, 8 bits, NCHW, groups 1-2, at address 0, in SRAM
          b: 128 bytes, 8 bits, NHWC, groups 2-4, at address 128, in SRAM
          c: 128 bytes, 8 bits, NCHW, groups 3-4, at address 0, in SRAM
          y: 128 bytes, 8 bits, NCHW, groups 4-5, off chip, because the SRAM has no room for it

        Weights
          w: 64 bytes, 8 bits, group 2, 48 bytes cached, in flash""")


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("a = Conv(x, w) y = Relu(a)", None),
        ("a = Conv(x, w) y = Add(a, x)", None),
        ("a = Conv<group=8>(x, d) y = Conv(a, w)", None),
        ("a = Conv(x, w) y = MaxPool<kernel_shape=[2,2]>(a)", None),
        ("a = Conv(x, w) y = Relu(a) z = Add(a, y)", "'a' has other consumers"),
        ("a = Conv(x, w) y = Tanh(a)", "it runs on the host"),
        ("a = Conv(x, w) b = Relu(a) y = Relu(b)", "'a' already ends in an activation"),
        ("a = Conv(x, w) b = Add(a, x) y = Add(b, x)", "'a' is already fused with an addition"),
        ("a = Conv(x, w) b = GlobalMaxPool(a) y = GlobalMaxPool(b)", "'a' is already fused with pooling"),
        (
            "a = MatMul(x, x) y = Add(a, x)",
            "'a' has no weights, so its operands already take both of the NPU's inputs",
        ),
    ],
)
def test_a_node_joins_its_producer_or_says_why_not(body, reason):
    group = group_of(plan_of(body, fusion=EVERY_FUSION), "y")
    assert (group.main.name, group.unfused_reason) == ("y" if reason else "a", reason)


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("a = Relu(x) b = Conv(x, w) c = Concat<axis=1>(a, b) y = Relu(c)", None),
        (
            "a = Relu(x) c = Concat<axis=1>(a, a) y = Relu(c)",
            "one of its inputs is concatenated more than once",
        ),
        ("a = Relu(x) c = Concat<axis=1>(a, x) y = Relu(c)", "the NPU doesn't compute all of its inputs"),
        (f"a = Relu(x) {rounded('a', 'b')} d1 = Conv(b, w) c = Concat<axis=1>(b, d1) y = Relu(c)", None),
        (
            f"a = Relu(x) {rounded('a', 'b')} c = Concat<axis=1>(a, b) y = Relu(c)",
            "one of its inputs is concatenated more than once",
        ),
        ("c = Pad(x, around) y = Conv(c, w)", None),
        (f"c = Pad(x, around) {rounded('c', 'b')} y = Conv(b, w)", None),
        (
            f"c = Pad(x, around) {rounded('c', 'b')} y = Relu(b)",
            "its consumer 'y' is not a convolution or a pooling on the NPU",
        ),
        ('c = Pad<mode="edge">(x, around) y = Conv(c, w)', "it pads with the tensor's own values"),
        ("c = Pad(x, deeper) y = GlobalMaxPool(c)", "it pads the batch or the channels"),
        ("c = Pad(x, around) y = Relu(c)", "its consumer 'y' is not a convolution or a pooling on the NPU"),
        (
            "c = Pad(x, deeper) y = Transpose(c)",
            "its consumer 'y' is not a convolution or a pooling on the NPU",
        ),
    ],
)
def test_a_copy_vanishes_or_says_why_not(body, reason):
    group = group_of(plan_of(body, fusion=EVERY_FUSION), "c")
    assert (group.unit, group.unfused_reason) == ("npu" if reason else None, reason)


@pytest.mark.parametrize(
    ("body", "node", "reason"),
    [
        ("y = Pad(x, around)", "y", "its result is an output of the model"),
        ("y = Conv(x, w) z = Relu(y)", "z", "'y' is an output of the model"),
    ],
)
def test_an_output_of_the_model_is_never_fused_away(body, node, reason):
    assert group_of(plan_of(body, fusion=EVERY_FUSION), node).unfused_reason == reason


def test_a_fusion_that_the_device_lacks_is_named():
    group = group_of(plan_of("a = Conv(x, w) y = Add(a, x)"), "y")
    assert group.unfused_reason == "the device's `fusion` list lacks `add`"


def test_views_and_the_parts_of_a_concat_share_one_buffer():
    plan = plan_of("a = Relu(x) b = Conv(x, w) c = Concat<axis=1>(a, b) y = Flatten(c)", fusion=["concat"])
    buffer = plan.buffer_of["y"]
    assert (set(buffer.tensors), buffer.bytes, buffer.first_group) == ({"a", "b", "c", "y"}, 256, 1)
    assert plan.live_bytes("sram") == [128, 384, 384, 256, 256, 256]
    assert "256 bytes, 8 bits, first written as NCHW" in str(plan)


def test_buffers_have_the_width_of_their_tensors():
    text = "g (float[1,8,4,4] x) => (int64[?] y) { a = Conv(x, w) y = ArgMax(a) }"
    plan = compile_graph(lowered(text, **WEIGHTS), CostModel(toy(precision="fp16")))
    assert [buffer.bits for buffer in plan.activations] == [16, 16, 64]
    assert [(buffer.bits, buffer.bytes) for buffer in plan.weights] == [(16, 128)]


def test_the_weight_cache_goes_to_the_first_layers():
    plan = plan_of("a = Conv(x, w) b = Conv(a, u) y = Conv(b, v)", weight_cache_kib=100 / 1024)
    assert [buffer.cached_bytes for buffer in plan.weights] == [64, 36, 0]


def test_a_layer_that_outgrows_the_sram_runs_in_stripes():
    graph = lowered("g (float[1,8,32,32] x) => (float[?] y) { y = Conv(x, w) }", **WEIGHTS)
    # A row takes 256 bytes, and the input has half of the SRAM.
    plan = compile_graph(graph, CostModel(toy(sram_kib=4, weight_buffer_kib=1)))
    assert group_of(plan, "y").tiling.stripes == 4
    assert "y: Conv, NCHW, 4 stripes" in str(plan)


def frozen(body):
    return lower(freeze(load(parsed(f"g (float[1,8,4,4] x) => (float[?] y) {{ {body} }}", **WEIGHTS))))


def test_a_rewrite_is_applied_or_refused_with_its_reason():
    graph = frozen("a = Conv(x, w) b = Sub(a, x) y = Conv(b, w)")

    def outcome(**changes):
        plan = compile_graph(graph, CostModel(toy(**changes)))
        return len(plan.alternatives), [reason for _, reason in plan.refused_alternatives]

    assert outcome() == (1, [])
    assert outcome(operators=["Conv", "Sub"]) == (0, [])
    assert outcome(operators=["Conv", "Mul"]) == (0, ["the NPU has no Add"])
    assert outcome(layer_overhead_cycles=1e6) == (0, ["it does not make the inference faster"])


@pytest.mark.parametrize(("operators", "plans"), [(["Conv", "Sub"], 1), (["Conv", "Add", "Mul"], 2)])
def test_each_choice_of_rewrites_is_compiled_and_solved_once(operators, plans, monkeypatch):
    graph = frozen("a = Conv(x, w) b = Sub(a, x) y = Conv(b, w)")
    solved, tabulate = [], solver.factors_of
    monkeypatch.setattr(solver, "factors_of", lambda problem: solved.append(problem) or tabulate(problem))
    simulate(graph, toy(operators=operators))
    assert len(solved) == plans


@pytest.fixture(scope="module")
def network():
    return lower(freeze(load("builtin:small_vit"), verify=False))


@pytest.mark.parametrize("name", quick_sample(device_of_each_family(0), 2))
def test_a_plan_is_a_value_that_no_pass_changes(network, name):
    costs = CostModel(load_device(name))
    plans = [Plan(name, network, Precisions(network, costs.device))]
    copies = []
    for one in PASSES:
        copies.append(pickle.dumps(plans[-1]))
        plans.append(one(plans[-1], costs))
    assert list(map(pickle.loads, copies)) == plans[:-1]
    assert b"npusweep.compiler.timing" not in pickle.dumps(plans[-1]), "the plan holds on to prices"
    assert recompile(plans[-1], CostModel(costs.device)) == plans[-1]


@pytest.mark.parametrize("name", catalogue_names())
def test_a_plan_holds_all_that_timing_needs_and_is_consistent(network, name):
    chip = load_device(name)
    plan = compile_graph(network, CostModel(chip))
    assert time_plan(plan, CostModel(chip)).layers == simulate(network, chip).layers

    grouped = [node for group in plan.groups for node in group.nodes]
    running = [node for node in plan.graph.nodes if not any(tensor.constant for tensor in node.outputs)]
    assert sorted(map(id, grouped)) == sorted(map(id, running))
    for position, group in enumerate(plan.groups):
        for tensor in (*group.inputs, *group.outputs):
            buffer = plan.buffer_of[tensor.name]
            assert buffer.first_group <= position <= buffer.last_group
    assert max(plan.live_bytes("sram")) <= chip.hardware.sram_kib * 1024


def test_a_quantised_concat_inside_another_is_written_in_place():
    text = """g (uint8[1,8,4,4] x) => (uint8[1,24,4,4] y) {
        a = com.microsoft.QLinearSigmoid(x, s, z, s, z)
        b = com.microsoft.QLinearLeakyRelu(x, s, z, s, z)
        c = com.microsoft.QLinearAdd(x, s, z, x, s, z, s, z)
        inner = com.microsoft.QLinearConcat<axis=1>(s, z, a, s, z, b, s, z)
        y = com.microsoft.QLinearConcat<axis=1>(s, z, inner, s, z, c, s, z)
    }"""
    graph = lowered(text, s=np.float32(0.1), z=np.uint8(0))
    chip = toy(operators=["activation", "elementwise", "Concat"], fusion=["concat"])
    assert [layer.layer for layer in simulate(graph, chip).layers if layer.role == "operator"] == [
        "a",
        "b",
        "c",
    ]
