"""Uses every public name of npusweep as the manual shows it. Run it in this folder."""

import math
from pathlib import Path

import numpy as np
import onnx
import onnx_ir as ir

from npusweep import (
    Activation,
    Branch,
    ComputeGraph,
    ComputeNode,
    ConfigError,
    Constant,
    Convolution,
    CustomGraphOptimizer,
    DataLayout,
    DataMovement,
    Elementwise,
    GraphFreezingConfig,
    GraphOptimization,
    Input,
    LayoutOptimizer,
    LayoutPlan,
    MatMul,
    ModelError,
    Normalization,
    NpusweepError,
    Opaque,
    OperationType,
    Output,
    Pooling,
    Recurrent,
    Reduction,
    Resize,
    Softmax,
    Tensor,
    Transpose,
    View,
    changes_results,
    freeze,
    load,
    lower,
    simulate,
)

VISION = "models/vision.onnx"
DIMS = {"batch": 1, "side": 32}
BOARD = "devices/complete/weight_stationary.yaml"
FIGURES = """
    latency_ms fps cycles macs utilization dram_bytes peak_sram_bytes energy_mj conversions conversion_ms
    greedy_latency_ms fallback_ops fallback_ms io_layout_saving_ms weight_bytes min_sram_bytes
    latency_low_ms latency_high_ms
"""
LAYER_COLUMNS = """
    layer op unit layout macs cycles latency_ms dram_bytes energy_mj compute_cycles bound role sram_bytes
    fused fallback_reason tensor from_layout tensor_bytes forced_by
"""


def error_of(kind, function, *arguments, **options):
    """Return the message of the error that the call must raise."""
    try:
        function(*arguments, **options)
    except kind as error:
        return str(error)
    raise AssertionError(f"{function.__name__} raised no {kind.__name__}")


def operators_of(frozen):
    return [node.op_type for node in frozen.model.onnx.graph]


def load_models():
    model = load(VISION, dims=DIMS)
    assert (model.name, Path(model.path).name) == ("vision", "vision.onnx")
    assert isinstance(model.onnx, ir.Model)
    macs = simulate(lower(model), BOARD).macs

    for source in (Path(VISION), onnx.load(VISION), ir.load(VISION)):
        named = load(source, name="ours", inputs={"image": [1, 3, 32, 32]})
        assert named.name == "ours"
        assert simulate(lower(named), BOARD).macs == macs

    assert "batch" in " ".join(load(VISION, dims={"side": 32}).assumptions)
    assert not load(VISION, keep_dynamic=True).onnx.graph.inputs[0].shape.is_static()


def freeze_models():
    model = load("builtin:resnet8_training")
    frozen = freeze(model, GraphFreezingConfig(), GraphOptimization("all"), verify=True)
    print(frozen.nodes_before, frozen.nodes_after, frozen.verification)
    assert frozen.nodes_after < frozen.nodes_before
    assert (frozen.verification.verdict, frozen.verification.intended) == ("equal", False)
    for report in frozen.passes:
        print(report.name, report.status, report.nodes_removed, report.bytes_saved, report.note)
    statuses = {report.name: report.status for report in frozen.passes}
    assert statuses["remove_training_ops"] == statuses["fuse_scale_and_bias"] == "applied"

    switches_off = GraphFreezingConfig(
        remove_training_ops=False, fold_constants=False, remove_dead_code=False, optimize_sequential_ops=False
    )
    untouched = freeze(model, switches_off, verify=False)
    assert {report.status for report in untouched.passes} == {"disabled"}
    assert untouched.verification.verdict == "skipped"

    vision = load(VISION, dims=DIMS)
    for level, status in [
        ("disabled", "disabled"),
        ("basic", "disabled"),
        (-1, "disabled"),
        (1, "unchanged"),
    ]:
        passes = freeze(vision, GraphFreezingConfig(), GraphOptimization(level), verify=False).passes
        assert {report.name: report.status for report in passes}["fuse_padding"] == status

    frozen = freeze(vision, samples={"image": np.ones((1, 3, 32, 32))})
    (refusal,) = [refusal for report in frozen.passes for refusal in report.refusals]
    assert (refusal.node, refusal.operator) == ("padded", "Pad")
    assert "MaxPool" in refusal.reason

    target = GraphFreezingConfig(target_device="devices/printed/edge-tpu.yaml")
    frozen = freeze(load("models/sequence.onnx"), target, samples="samples.npz")
    assert "rewrite_for_device" in [report.name for report in frozen.passes]
    assert frozen.verification.verdict == "equal"


def run_custom_passes():
    model = load(VISION, dims=DIMS)
    swap = CustomGraphOptimizer("replace_activation", {"from": "Tanh", "to": "Relu"})
    frozen = freeze(model, custom_optimizers=[swap])
    assert "Tanh" not in operators_of(frozen)
    assert (frozen.verification.verdict, frozen.verification.intended) == ("different", True)

    cut = CustomGraphOptimizer("cut_outputs", {"tensors": ["residual"]})
    frozen = freeze(model, custom_optimizers=[cut], verify=False)
    assert [output.name for output in frozen.model.onnx.graph.outputs] == ["residual"]

    own = CustomGraphOptimizer("final_softmax:keep_logits", {"operators": ["Softmax"]})
    assert "Softmax" not in operators_of(freeze(model, custom_optimizers=[own]))
    assert "Softmax" in [node.op_type for node in model.onnx.graph]

    @changes_results
    def do_nothing(model: ir.Model) -> None:
        pass

    assert do_nothing(model.onnx) is None


def read_results():
    graph = lower(freeze(load(VISION, dims=DIMS), verify=False))
    for device in ("ethos-u55-128", BOARD):
        result = simulate(graph, device)
        slowest = max(result.layers, key=lambda layer: layer.latency_ms)
        print(result.device, result.latency_ms, result.evidence, slowest.layer, slowest.bound)
        print(result.latency_low_ms, result.latency_high_ms, result.outside_evidence)
        assert result.latency_low_ms <= result.latency_ms <= result.latency_high_ms

    assert (result.device, result.evidence, result.precision) == ("weight-stationary", "measured", "int8")
    assert all(getattr(result, name) >= 0 for name in FIGURES.split())
    assert (result.fits, result.layout_optimal) == (True, True)
    assert (result.contexts, result.llm_phase, result.tokens_per_s) == (None, None, None)
    assert not result.missing_precisions
    assert not result.uncounted_ops
    assert isinstance(result.outside_evidence, tuple)
    assert result.outside_evidence
    assert all(isinstance(text, str) for text in (*result.notes, *result.outside_evidence))
    assert any("int8" in note for note in result.notes)

    assert math.isclose(sum(layer.latency_ms for layer in result.layers), result.latency_ms)
    for layer in result.layers:
        print({column: getattr(layer, column) for column in LAYER_COLUMNS.split()})
        assert layer.unit in ("npu", "host")
        assert layer.bound in ("compute", "weights", "activations", "overhead")
        assert layer.role in ("operator", "conversion", "handover", "overhead", "context")
    stem = next(layer for layer in result.layers if layer.layer == "stem")
    assert (stem.op, stem.unit, list(stem.fused)) == ("Conv", "npu", ["a"])

    plan = result.plan
    assert plan.groups
    assert plan.partitions
    assert plan.peak_buffers
    assert not plan.cascades
    assert plan.peak_layer in [layer.layer for layer in result.layers]

    assert not result.advice
    advised = simulate(graph, BOARD, advise=True)
    for advice in advised.advice:
        print(advice.action, advice.saving_ms, advice.scope, advice.entry, advice.caveat, advice.mends)
        assert isinstance(advice.action, str)
        assert 0 < advice.saving_ms < advised.latency_ms
    entries = [advice.entry for advice in advised.advice if advice.scope == "device"]
    assert {"dram_bandwidth_gb_s": 3.2, "weight_bandwidth_gb_s": 0.8} in entries
    assert advised.attempts
    for attempt in advised.attempts:
        assert all(isinstance(text, str) for text in (attempt.action, attempt.outcome, attempt.scope))

    assert math.isclose(simulate(graph, BOARD, plan_layouts=False).latency_ms, result.greedy_latency_ms)
    assert simulate(graph, Path(BOARD), precision="fp16").precision == "fp16"
    unvalidated = simulate(graph, "devices/complete/required_keys.yaml", precision="fp16")
    assert (unvalidated.latency_low_ms, unvalidated.latency_high_ms, unvalidated.energy_mj) == (None,) * 3
    assert list(unvalidated.missing_precisions) == ["fp16"]


def build_graphs():
    nodes = [
        ComputeNode("image", Input((1, 3, 32, 32))),
        ComputeNode("w", Constant(), outputs=[Tensor("w", (16, 3, 3, 3), constant=True)]),
        ComputeNode("conv", Convolution((3, 3)), ["image", "w"], [Tensor("features", (1, 16, 30, 30))]),
        ComputeNode("relu", Activation("Relu"), ["features"]),
    ]
    graph = ComputeGraph([*nodes, ComputeNode("result", Output((1, 16, 30, 30)), ["relu"])])
    conv_macs = 16 * 30 * 30 * 3 * 3 * 3
    assert simulate(graph, "eyeriss").macs == conv_macs

    # The manual only names the other kinds. Their arguments are those that `help` shows.
    nodes += [
        ComputeNode("sum", Elementwise("Add"), ["relu", "features"]),
        ComputeNode("norm", Normalization((1,)), ["sum"]),
        ComputeNode("pool", Pooling((3, 3), (3, 3)), ["norm"], [Tensor("pool", (1, 16, 10, 10))]),
        ComputeNode("resize", Resize(), ["pool"], [Tensor("resize", (1, 16, 20, 20))]),
        ComputeNode("copy", DataMovement(), ["resize"], [Tensor("copy", (1, 16, 20, 8))]),
        ComputeNode("mean", Reduction((3,)), ["copy"], [Tensor("mean", (1, 16, 20, 1))]),
        ComputeNode("view", View(), ["mean"], [Tensor("view", (1, 16, 20))]),
        ComputeNode("steps", Transpose((2, 0, 1)), ["view"], [Tensor("steps", (20, 1, 16))]),
        ComputeNode("lstm", Recurrent(16, 8, 4, 20, 1), ["steps"], [Tensor("lstm", (1, 8))]),
        ComputeNode("v", Constant(), outputs=[Tensor("v", (8, 10), constant=True)]),
        ComputeNode("logits", MatMul((1, 10)), ["lstm", "v"], [Tensor("logits", (1, 10))]),
        ComputeNode("scores", Softmax((1,)), ["logits"]),
        ComputeNode("custom", Opaque("our own operator"), ["scores"], [Tensor("custom", (1, 10))]),
        ComputeNode("choice", Branch((("custom",), ("custom",))), ["custom"], [Tensor("choice", (1, 10))]),
        ComputeNode("result", Output((1, 10)), ["choice"]),
    ]
    assert simulate(ComputeGraph(nodes), BOARD).macs == conv_macs + 20 * 4 * 8 * (16 + 8) + 8 * 10


def plan_layouts():
    tensors = [("image", DataLayout.NCHW), ("crop", DataLayout.Auto), ("features", DataLayout.Auto)]
    shapes = {"image": (1, 3, 720, 1280), "crop": (1, 3, 96, 96), "features": (1, 32, 96, 96)}

    def operations_on(device):
        return [
            (OperationType.Slice, ["image", "crop"], device),
            (OperationType.Convolution, ["crop", "features"], device),
        ]

    plan = LayoutPlan.optimize(tensors, operations_on("cpu"), LayoutOptimizer(shapes=shapes))
    assert plan.conversions() == [("crop", DataLayout.NCHW, DataLayout.NHWC)]
    assert plan.optimal_layout("features") is DataLayout.NHWC
    assert plan.latency_ms < plan.greedy_latency_ms

    for device, layout in [
        ("gpu", DataLayout.NCHW),
        ("edge-tpu", DataLayout.NHWC),
        ("ethos-u55-128:host", DataLayout.NHWC),
        ("devices/complete/pipeline.yaml", DataLayout.NHWC),
        (f"{BOARD}:host", DataLayout.NCHW),
    ]:
        plan = LayoutPlan.optimize(tensors, operations_on(device), LayoutOptimizer(shapes=shapes))
        assert plan.optimal_layout("features") is layout, device

    convolution = ("cpu", OperationType.Convolution)
    own_times = LayoutOptimizer(
        preferences={convolution: [DataLayout.NCHW, DataLayout.NHWC]},
        operation_ms={(*convolution, DataLayout.NCHW): 5, (*convolution, DataLayout.NHWC): 1},
        conversion_ms={(DataLayout.NCHW, DataLayout.NHWC): 2},
        time_limit_s=5,
    )
    ends = [("image", DataLayout.NCHW), ("features", DataLayout.Auto)]
    plan = LayoutPlan.optimize(ends, [(OperationType.Convolution, ["image", "features"], "cpu")], own_times)
    assert math.isclose(plan.latency_ms, 3)
    assert math.isclose(plan.greedy_latency_ms, 5)

    kinds = OperationType.Softmax, OperationType.FullyConnected, OperationType.Normalization
    for kind in (*kinds, OperationType.Reshape):
        operation = (kind, ["image", "features"], "devices/complete/blocks.yaml")
        assert LayoutPlan.optimize(ends, [operation], LayoutOptimizer()).latency_ms >= 0

    for name in ("NCL", "NLC", "NCDHW", "NDHWC", "NHCWB16", "NC1HWC0", "NC1HWC2"):
        assert isinstance(getattr(DataLayout, name), DataLayout)
    assert "crop" in error_of(ValueError, LayoutPlan.optimize, ends, operations_on("cpu"), LayoutOptimizer())


def catch_errors():
    assert issubclass(ModelError, NpusweepError)
    assert issubclass(ConfigError, NpusweepError)
    assert "missing.onnx" in error_of(ModelError, load, "missing.onnx")
    model = load(VISION, dims=DIMS)
    assert "no-such-chip" in error_of(ConfigError, simulate, lower(model), "no-such-chip")
    unknown = CustomGraphOptimizer("no_such_pass", {})
    assert "no_such_pass" in error_of(ConfigError, freeze, model, custom_optimizers=[unknown])
    assert "fastest" in error_of(ConfigError, GraphOptimization, "fastest")


if __name__ == "__main__":
    load_models()
    freeze_models()
    run_custom_passes()
    read_results()
    build_graphs()
    plan_layouts()
    catch_errors()
