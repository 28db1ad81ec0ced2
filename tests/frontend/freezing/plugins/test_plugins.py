import json
import re
import shutil
import subprocess
import sys

import numpy as np
import onnx
import onnx_ir as ir
import pytest
from command_line import npusweep
from equivalent_forms import FAMILIES
from onnx_text import as_model, operators, parse, run
from repository import ROOT
from runtime_copies import COPIES

from npusweep import ConfigError, CustomGraphOptimizer, GraphFreezingConfig, GraphOptimization, freeze, load
from npusweep.sweep.config.resolved_sweep import read_sweep

X = np.linspace(-8, 8, 64, dtype=np.float32)
PASSES = """
import numpy as np
import onnx_ir as ir
from npusweep import changes_results

def retype(model, *, old: str, new: str):
    print("chatter")
    for node in model.graph:
        if node.op_type == old:
            node.op_type = new

@changes_results
def retype_on_purpose(model, *, old: str, new: str):
    retype(model, old=old, new=new)

def crash(model):
    retype(model, old="Tanh", new="Relu")
    model.graph.inputs[0].dtype = ir.DataType.INT8
    model.graph.inputs[0].shape = ir.Shape([3])
    raise SystemExit("gave up")

def scribble(model):
    next(iter(model.graph.initializers.values())).const_value.numpy()[...] = 0

def rename(model):
    model.graph.outputs[0].name = "z"

def orphan(model):
    model.graph[0].replace_input_with(0, ir.Value(name="nowhere"))

def swap(model):
    node = model.graph[-1]
    left, right = node.inputs
    node.replace_input_with(0, right)
    node.replace_input_with(1, left)

def typed(model: "ir.Model", count: "int", schema: list[float] = [], flag: bool = False):
    raise ValueError(repr((count, schema, flag)))
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "own_passes.py").write_text(PASSES)
    monkeypatch.chdir(tmp_path)
    yield tmp_path
    sys.modules.pop("own_passes", None)


def own(name, **parameters):
    return CustomGraphOptimizer(f"own_passes:{name}", parameters)


def swap_activation(old, new):
    return CustomGraphOptimizer("replace_activation", {"from": old, "to": new})


def graph(body="t = Tanh(x) n = Neg(w) y = Add(t, n)", opset=17):
    constants = {"w": np.ones(64, np.float32), "zero": np.float32(0), "six": np.float32(6)}
    return parse(f"(float[64] x) => (float[64] y) {{ {body} }}", opset, **constants)


def frozen_with(*optimizers, proto=None, **options):
    frozen = freeze(as_model(proto or graph()), custom_optimizers=optimizers, **options)
    result = ir.to_proto(frozen.model.onnx)
    onnx.checker.check_model(result, full_check=True)
    return frozen, result


@pytest.mark.parametrize(
    ("optimizer", "verify", "note"),
    [
        (own("retype", old="Tanh", new="Relu"), True, "output 'y' differs by up to"),
        (own("retype", old="Tanh", new="Nonsense"), False, "invalid model"),
        (own("retype_on_purpose", old="Tanh", new="Not"), False, "invalid model"),
        (own("crash"), False, "SystemExit: gave up"),
        (own("scribble"), False, "read-only"),
        (own("rename"), False, "the outputs are ['z'] instead of ['y']"),
        (own("orphan"), False, "'nowhere', which nothing produces"),
        (own("typed", count="3", schema=[1], flag=True), False, "(3, [1.0], True)"),
        (CustomGraphOptimizer("cut_outputs", {"tensors": "tt"}), False, "Did you mean 't'?"),
        (swap_activation("Tanh", "Gelu"), False, "opset, 17, has no Gelu"),
    ],
)
def test_a_faulty_pass_is_rolled_back_and_the_next_one_runs(optimizer, verify, note):
    frozen, result = frozen_with(optimizer, own("swap"), verify=verify)
    faulty, sound = frozen.passes[-2:]
    assert (faulty.status, sound.status) == ("rolled_back", "applied")
    assert note in faulty.note
    assert frozen.verification.verdict == ("equal" if verify else "skipped")
    np.testing.assert_allclose(run(result, {"x": X})[0], np.tanh(X) - 1, atol=1e-6)


def test_a_declared_change_is_measured_and_excuses_no_later_pass():
    frozen, result = frozen_with(
        own("retype_on_purpose", old="Tanh", new="Relu"),
        own("retype", old="Relu", new="Abs"),
        own("swap"),
        own("retype", old="Tanh", new="Abs"),
    )
    assert [step.status for step in frozen.passes[-4:]] == ["applied", "rolled_back", "applied", "unchanged"]
    assert operators(result) == ["Relu", "Add"]
    assert (frozen.verification.verdict, frozen.verification.intended) == ("different", True)
    assert re.search(r"differs by up to \d.*Before that: equal", frozen.verification.reason)


def test_level_disabled_turns_them_off_and_the_switches_do_not():
    frozen, result = frozen_with(swap_activation("Tanh", "Relu"), optimization=GraphOptimization("disabled"))
    assert (frozen.passes[-1].status, operators(result)) == ("disabled", ["Tanh", "Neg", "Add"])
    _, result = frozen_with(swap_activation("Tanh", "Relu"), config=GraphFreezingConfig(*[False] * 4))
    assert operators(result) == ["Relu", "Neg", "Add"]


@pytest.mark.parametrize(
    ("opset", "body", "old", "new", "expected"),
    [
        (17, "y = HardSwish(x)", "hardswish", "relu", np.maximum(X, 0)),
        (13, "g = HardSigmoid<alpha=0.16666667>(x) y = Mul(x, g)", "HardSwish", "Relu6", X.clip(0, 6)),
        (10, "g = Sigmoid(x) y = Mul(g, x)", "SiLU", "Relu6", X.clip(0, 6)),
        (13, "y = Clip(x, zero, six)", "Relu6", "HardSwish", X * (X / 6 + 0.5).clip(0, 1)),
        (13, "y = Clip(x, zero)", "Relu6", "Tanh", np.maximum(X, 0)),
        (17, "y = LeakyRelu<alpha=0.5>(x)", "LeakyRelu", "Swish", X / (1 + np.exp(-X))),
    ],
)
def test_replace_activation(opset, body, old, new, expected):
    _, result = frozen_with(swap_activation(old, new), proto=graph(body, opset))
    np.testing.assert_allclose(run(result, {"x": X})[0], expected, atol=1e-5)


@pytest.mark.parametrize(
    ("old", "node"),
    [("Gelu", "Gelu"), ("Gelu", "FastGelu"), ("QuickGelu", "QuickGelu"), ("SiLU", "QuickGelu<alpha=1.0>")],
)
def test_replace_activation_finds_the_operators_of_onnxruntime(old, node):
    proto = graph(f"y = com.microsoft.{node}(x)", 17)
    proto.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    _, result = frozen_with(swap_activation(old, "Relu"), proto=proto)
    np.testing.assert_array_equal(run(result, {"x": X})[0], np.maximum(X, 0))


@pytest.mark.parametrize(("old", "family", "at"), [("Gelu", "gelu", 4), ("HardSwish", "hard_swish", 2)])
def test_replace_activation_finds_one_written_as_basic_operators_between_quantising_steps(
    old, family, at, tmp_path
):
    onnx.save(FAMILIES[family](np.random.default_rng(0))[at], tmp_path / "float.onnx")
    COPIES["qdq"](tmp_path / "float.onnx", tmp_path / "int8.onnx")
    frozen = freeze(load(tmp_path / "int8.onnx"), custom_optimizers=[swap_activation(old, "Relu")])
    left = {node.op_type for node in frozen.model.onnx.graph} - {"QuantizeLinear", "DequantizeLinear"}
    assert left - {"Conv", "MatMul"} == {"Relu"}


def test_a_pass_that_is_meant_to_change_results_says_if_it_found_nothing():
    frozen, _ = frozen_with(swap_activation("Gelu", "Relu"))
    report = frozen.passes[-1]
    assert (report.status, frozen.verification.intended) == ("unchanged", False)
    assert report.note.startswith("the plug-in found nothing to change")


def test_cut_outputs():
    frozen, result = frozen_with(CustomGraphOptimizer("cut_outputs", {"tensors": ["t"]}))
    assert (frozen.passes[-1].nodes_removed, frozen.passes[-1].bytes_saved) == (1, 256)
    assert "the outputs are ['t'] instead of ['y']" in frozen.verification.reason
    np.testing.assert_allclose(run(result, {"x": X})[0], np.tanh(X), atol=1e-6)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (
            "name: replace_activaton",
            r"line 5: variants.a.custom_optimizers\[0\].name: .*'replace_activation'\?",
        ),
        ("name: absent_module:f", "line 5: .*No module named 'absent_module'"),
        ("name: own_passes:np", "line 5: .*is not a function"),
        ("name: own_passes:typed", "line 5: .*parameter_map.count: is required"),
        ("name: own_passes:typed\n      parameter_map: {cuont: 1}", r"line 6: .*cuont: .*'count'\?"),
        ("name: own_passes:typed\n      parameter_map: {count: many}", "line 6: .*count: .*not 'many'"),
        ("name: own_passes:swap\n      parameter_map: {a: 1}", "line 6: .*takes no parameters"),
        ("name: replace_activation\n      parameter_map: {from: Rleu, to: Elu}", r"from: .*mean '\w+'\?"),
    ],
)
def test_a_wrong_entry_is_refused_with_its_line(folder, monkeypatch, entry, message):
    monkeypatch.chdir(folder.parent)
    (folder / "s.yaml").write_text(f"models: m.onnx\nvariants:\n  a:\n    custom_optimizers:\n    - {entry}")
    with pytest.raises(ConfigError, match=message):
        read_sweep(folder / "s.yaml")


@pytest.mark.slow
def test_the_command_line_reports_a_rollback_and_refuses_a_wrong_parameter(folder):
    onnx.save(graph(), folder / "m.onnx")
    command = ("freeze", "m.onnx", "-o", "out.onnx", "--json", "--optimizer")
    done = npusweep(*command, "own_passes:retype,old=Tanh, new=Relu", cwd=folder)
    assert (done.returncode, done.stderr) == (0, "chatter\n")
    assert json.loads(done.stdout)["rolled_back"][0].startswith("own_passes:retype: output 'y' differs")
    done = npusweep(*command, "cut_outputs,tensor=[a, b]", cwd=folder)
    assert (done.returncode, "Did you mean 'tensors'?" in done.stderr) == (2, True)


@pytest.mark.slow
def test_the_documented_example_works_once_installed(folder):
    page = (ROOT / "docs/use/plug-ins.md").read_text().partition("## Writing one")[2]
    project, site = folder / "project", folder / "site"
    project.mkdir()
    for language, name in (("python", "logits.py"), ("toml", "pyproject.toml")):
        (project / name).write_text(re.search(f"```{language}\n(.*?)```", page, re.DOTALL)[1])
    installer = [shutil.which("uv")] if shutil.which("uv") else [sys.executable, "-m"]
    subprocess.run([*installer, "pip", "install", "--quiet", "--target", site, project], check=True)

    onnx.save(graph("t = Tanh(x) y = Softmax(t)"), folder / "m.onnx")
    option = "keep_logits,operators=[Softmax, Sigmoid]"
    done = npusweep(
        "freeze", "m.onnx", "-o", "o.onnx", "--json", "--optimizer", option, cwd=folder, PYTHONPATH=site
    )
    assert (done.returncode, json.loads(done.stdout)["verified"]) == (0, "different")
    np.testing.assert_allclose(run(onnx.load(folder / "o.onnx"), {"x": X})[0], np.tanh(X), atol=1e-6)


def test_an_unknown_target_device_is_refused():
    with pytest.raises(ConfigError, match="Did you mean 'eyeriss'"):
        frozen_with(config=GraphFreezingConfig(target_device="eyeris"))
