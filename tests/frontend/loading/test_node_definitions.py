"""A node that lacks what its operator requires is refused with a clear message.

onnxruntime refuses it too.
"""

import numpy as np
import onnx
import pytest
from graphs import parsed
from in_process import npusweep_in_process
from onnx_text import run

from npusweep import ModelError, load

BODY = "b (int64 i, bool c, float[2,4] h) => (bool d, float[2,4] o) { d = Identity(c) o = Neg(h) }"
ARM = "a () => (float[2,4] p) { p = Neg(x) }"


def model_of(body):
    return parsed(f"g (float[2,4] x) => (float[2,4] y) {{ {body} }}", n=np.int64(3), yes=np.array(True))


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (f"y = Loop<cody = {BODY}>(n, yes, x)", "Loop .* lacks its required attribute 'body'; it has 'cody'"),
        (f"y = If<then_branch = {ARM}>(yes)", "If .* lacks its required attribute 'else_branch'"),
        (f"y = Scan<body = {BODY}>(x)", "Scan .* lacks its required attribute 'num_scan_inputs'"),
        ("y = Cast(x)", "Cast .* lacks its required attribute 'to'"),
        ("y = Concat(x, x)", "Concat .* lacks its required attribute 'axis'"),
        ("y = MaxPool(x)", "MaxPool .* lacks its required attribute 'kernel_shape'"),
        ("y = Einsum(x)", "Einsum .* lacks its required attribute 'equation'"),
        ("k = Constant() y = Add(x, k)", "Constant .* lacks its attribute 'value'"),
        ('y = MatMul("", x)', "MatMul .* lacks its required input 'A'"),
        ("y = MatMul(x)", r"MatMul .* has 1 input\(s\) but needs at least 2"),
        ("y = TopK(x, n)", r"TopK .* has 1 output\(s\) but needs at least 2"),
        ("y = Loop<body = 3>(n, yes, x)", "Loop .* has INT for its attribute 'body', which must be GRAPH"),
        (f"y = Loop<body = {BODY}>(n, yes, x, x)", r"Loop .* has 3 input\(s\) in its 'body', which needs 4"),
        (
            f"y, z = If<then_branch = {ARM}, else_branch = {ARM}>(yes)",
            r"If .* has 1 output\(s\) in its 'then_branch', which needs 2",
        ),
        (
            f"y = If<then_branch = {ARM}, else_branch = e () => (q) {{ q = Cast(x) }}>(yes)",
            "Cast node that makes 'q' lacks its required attribute 'to'",
        ),
    ],
)
def test_the_node_and_what_it_lacks_are_named(body, cause):
    with pytest.raises(Exception, match="ONNXRuntimeError"):
        run(model_of(body), {"x": np.ones((2, 4), np.float32)})
    with pytest.raises(ModelError, match=cause):
        load(model_of(body))


def test_the_command_gives_the_cause_without_a_traceback(tmp_path):
    onnx.save(model_of(f"y = Loop<cody = {BODY}>(n, yes, x)"), tmp_path / "m.onnx")
    done = npusweep_in_process("inspect", "m.onnx", "-d", "rk3588", cwd=tmp_path)
    assert done.returncode == 1
    assert "m.onnx: the Loop node 'y' lacks its required attribute 'body'" in " ".join(done.stderr.split())
    assert "KeyError" not in done.stderr
