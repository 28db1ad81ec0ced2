from pathlib import Path

import numpy as np
import onnx
import onnx_ir as ir
import pytest
from onnx_text import as_model, feeds, frozen_soundly, operators, parse, published_models, run

from npusweep.analysis.freeze import freeze
from npusweep.errors import ConfigError
from npusweep.frontend.freezing import freeze_graph
from npusweep.frontend.freezing.passes.base import FreezingPass, rule_runner
from npusweep.frontend.freezing.settings import GraphFreezingConfig, GraphOptimization, Level
from npusweep.frontend.freezing.verification.tolerances import excess
from npusweep.ir.model import Model

LIGHT = Path(onnx.__file__).parent / "backend" / "test" / "data" / "light"
EVERY_JOB = """(float[3,4] x) => (float[3,2] y) {
    d = Dropout(x) w = Sqrt(k) i = Identity(d) t = MatMul(i, w) y = Add(t, c) }"""


@pytest.mark.parametrize(
    ("config", "level", "left"),
    [
        (GraphFreezingConfig(), 0, "Gemm"),
        (GraphFreezingConfig(), "extended", "Gemm"),
        (GraphFreezingConfig(), -1, "MatMul Add"),
        (GraphFreezingConfig(), "disabled", "Dropout Sqrt Identity MatMul Add"),
        (GraphFreezingConfig(remove_training_ops=False), 0, "Dropout Gemm"),
        (GraphFreezingConfig(fold_constants=False), 0, "Sqrt Gemm"),
        (GraphFreezingConfig(remove_dead_code=False), 0, "Identity Gemm"),
        (GraphFreezingConfig(optimize_sequential_ops=False), 0, "MatMul Add"),
    ],
)
def test_a_pass_needs_its_switch_and_its_level(config, level, left):
    graph = parse(EVERY_JOB, k=(4, 2), c=(2,))
    assert operators(frozen_soundly(graph, config, GraphOptimization(level))) == left.split()


@pytest.mark.parametrize("level", [-2, "fast", 0.5, True, ""])
def test_a_bad_level_is_refused(level):
    with pytest.raises(ConfigError, match="unknown optimization level"):
        GraphOptimization(level)


def test_only_all_plans_layouts_and_two_means_all_with_a_warning():
    levels = [0, None, "ALL", 1, -1, "disabled"]
    assert [GraphOptimization(level).plans_layouts for level in levels] == [True] * 3 + [False] * 3
    with pytest.warns(UserWarning, match="Triton"):
        assert GraphOptimization(2).plans_layouts


def test_the_report_counts_what_each_pass_did():
    frozen = freeze(as_model(parse(EVERY_JOB, k=(4, 2), c=(2,), unread=(100,))))
    reports = {report.name: report for report in frozen.passes}
    assert (frozen.nodes_before, frozen.nodes_after, frozen.verification.verdict) == (5, 1, "equal")
    assert (reports["fold_constants"].constants_folded, reports["remove_unused"].bytes_saved) == (1, 400)
    assert reports["fuse_padding"].status == "unchanged"
    assert set(frozen.model.onnx.opset_imports) == {""}


def drop(editor, node):
    return editor.replace(node.outputs[0], node.inputs[0])


def drop_and_crash(editor, node):
    drop(editor, node)
    raise KeyError("lost")


@pytest.mark.parametrize(
    ("rule", "victim", "note"),
    [
        (drop, "Relu", "on normal inputs"),
        (drop, "Add", "on all-zero inputs"),
        (drop_and_crash, "Relu", "KeyError"),
    ],
)
def test_a_faulty_pass_is_rolled_back_and_the_rest_go_on(monkeypatch, rule, victim, note):
    faulty = FreezingPass("faulty", lambda config: True, Level.BASIC, rule_runner([([victim], rule)]))
    monkeypatch.setattr(freeze_graph, "PASSES", (faulty, *freeze_graph.PASSES))
    text = "(float[64] x) => (float[64] y) { i = Identity(x) r = Relu(i) e = Add(x, k) y = Div(r, e) }"
    frozen = freeze(as_model(parse(text, k=np.array(1e-10, np.float32))))
    assert [(report.name, note in report.note) for report in frozen.passes if report.note] == [
        ("faulty", True)
    ]
    assert frozen.verification.verdict == "equal"
    assert operators(ir.to_proto(frozen.model.onnx)) == ["Relu", "Add", "Div"]


@pytest.mark.parametrize(
    ("body", "reason", "nodes"),
    [
        ("a = RandomNormal<shape=[8]>() b = RandomNormal<shape=[8]>() y = Sub(a, b)", "RandomNormal", 3),
        ("a = vendor.Mystery(x) y = Identity(a)", "can't run the original", 1),
        ("y = Sub(x, x)", "uniform", 1),
    ],
)
def test_a_check_that_proves_nothing_says_so(body, reason, nodes):
    frozen = freeze(as_model(parse(f"(float[8] x) => (float[8] y) {{ {body} }}")))
    assert (frozen.verification.verdict, frozen.nodes_after) == ("inconclusive", nodes)
    assert reason in frozen.verification.reason


def test_amplified_rounding_is_not_blamed_on_a_pass():
    text = "(float[8,8] x) => (float[8,8] y) { t = MatMul(x, w) u = Mul(t, k) y = Sin(u) }"
    frozen = freeze(as_model(parse(text, w=(8, 8), k=np.array(1.234e5, np.float32))))
    assert (frozen.verification.verdict, frozen.nodes_after) == ("inconclusive", 2)
    assert "amplifies rounding" in frozen.verification.reason


def test_token_inputs_stay_inside_their_table():
    frozen = freeze(as_model(parse("(int64[n,t] x) => (float[n,t,4] y) { y = Gather(w, x) }", w=(7, 4))))
    assert (frozen.verification.verdict, frozen.verification.reason) == ("equal", None)


@pytest.mark.parametrize(
    ("expected", "actual", "agree"),
    [
        ([1, np.nan, np.inf], [1.00001, np.nan, np.inf], True),
        ([1, 2], [1, np.nan], False),
        ([1, np.nan], [1, 2], False),
        ([1, np.inf], [1, -np.inf], False),
        ([1e-9, 2e-9], [1e-9, 3e-9], False),
        ([1, 1], [1], False),
    ],
)
def test_comparison_takes_account_of_nan_scale_and_shape(expected, actual, agree):
    assert (excess(np.float32(expected), np.float32(actual)) <= 1) == agree


def test_a_light_model_is_fused_but_not_expanded():
    frozen = freeze(Model("light", ir.load(LIGHT / "light_resnet50.onnx")))
    result = ir.to_proto(frozen.model.onnx)
    assert "BatchNormalization" not in operators(result)
    assert result.ByteSize() < 500_000
    assert "ConstantOfShape" in frozen.verification.reason


@pytest.mark.slow
def test_no_peer_leaves_fewer_nodes(shared):
    for model, row in published_models(shared):
        frozen = freeze(model)
        onnx.checker.check_model(ir.to_proto(frozen.model.onnx), full_check=True)
        best = min(int(row[peer]) for peer in ("onnxsim", "onnxslim", "onnxscript", "ort_basic"))
        assert frozen.nodes_before == int(row["nodes"]), model.name
        assert frozen.nodes_after <= best, model.name
        assert frozen.verification.verdict == "equal", model.name
        assert not any(report.status == "rolled_back" for report in frozen.passes), model.name


def test_a_training_export_freezes_to_the_inference_export(shared):
    training, inference = (onnx.load(shared / "models" / f"resnet_{mode}.onnx") for mode in ("train", "eval"))
    frozen = frozen_soundly(training, meaning=inference)
    assert operators(frozen) == operators(frozen_soundly(inference))
    assert np.ptp(run(frozen, next(feeds(frozen)))[0]) > 0


def test_no_trap_is_sprung(shared):
    traps = [onnx.load(path) for path in sorted((shared / "traps").glob("*.onnx"))]
    steady = [trap for trap in traps if "RandomNormal" not in operators(trap)]
    assert steady
    for trap in steady:
        assert frozen_soundly(trap).ByteSize() < trap.ByteSize() + 1000


def test_a_shape_of_the_result_can_be_edited_and_is_shared_with_nothing():
    text = "(float[1, 8] x) => (float[1, 8] y) { a = Relu(x) b = Sigmoid(a) y = Tanh(b) }"
    for proto in (parse(text), onnx.shape_inference.infer_shapes(parse(text))):
        model = as_model(proto)
        edited = freeze(model, verify=False).model.onnx
        edited.graph[0].outputs[0].shape.set_denotation(0, "DATA_BATCH")
        edited.graph[0].outputs[0].shape[1] = "N"
        others = (model.onnx, freeze(model, verify=False).model.onnx)
        assert [str(ir.to_proto(one)).count("DATA_BATCH") for one in (edited, *others)] == [1, 0, 0]


def test_a_chain_of_concats_becomes_one_in_the_same_order():
    links = " ".join(
        f"c{at + 1} = Concat<axis = 1>(" + (f"c{at}, b" if at % 2 else f"a, c{at}") + ")" for at in range(9)
    )
    text = f"(float[1, 2] a, float[1, 3] b, float[1, 1] c0) => (float[1, 23] c9) {{ {links} }}"
    frozen = freeze(as_model(parse(text)))
    assert (
        frozen.nodes_after,
        frozen.verification.verdict,
        [one.note for one in frozen.passes if one.status == "rolled_back"],
    ) == (1, "equal", [])
