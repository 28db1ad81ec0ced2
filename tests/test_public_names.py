import subprocess
import sys
from typing import get_args

import onnx
import pytest
from command_line import TINY_MACS, write_tiny_model

import npusweep
from npusweep.ir.operators.kinds import Kind, NodeKind

RELEASED_NAMES = """
    load freeze lower simulate ConfigError ModelError NpusweepError
    CustomGraphOptimizer GraphFreezingConfig GraphOptimization changes_results
    DataLayout LayoutOptimizer LayoutPlan OperationType ComputeGraph ComputeNode Tensor
    Activation Branch Constant Convolution DataMovement Elementwise Input MatMul Normalization Opaque Output
    Pooling Recurrent Reduction Resize Softmax Transpose View
"""


def test_every_exported_name_resolves_and_no_other():
    assert [getattr(npusweep, name).__name__ for name in npusweep.__all__] == npusweep.__all__
    with pytest.raises(AttributeError):
        _ = npusweep.simulat


def test_importing_the_package_loads_no_step():
    code = "import sys, npusweep; print(*sorted(name for name in sys.modules if name.startswith('npusweep')))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "npusweep\n"


def test_the_steps_chain(tmp_path):
    model = npusweep.load(write_tiny_model(tmp_path / "tiny.onnx"))
    assert npusweep.simulate(npusweep.lower(npusweep.freeze(model)), "eyeriss").macs == TINY_MACS


def test_every_released_name_is_still_exported():
    assert set(RELEASED_NAMES.split()) <= set(npusweep.__all__)


def test_every_node_kind_is_one_that_a_stored_graph_can_hold():
    assert set(Kind.__subclasses__()) == set(get_args(NodeKind))


def test_a_classical_model_needs_no_standard_opset():
    model = onnx.parser.parse_model("""
        <ir_version: 8, opset_import: ["ai.onnx.ml": 1]>
        g (float[1, 2] x) => (float[1, 2] y) { y = ai.onnx.ml.Scaler<offset=[1.0], scale=[2.0]>(x) }""")
    frozen = npusweep.freeze(npusweep.load(model))
    assert frozen.verification.verdict == "equal"
    assert npusweep.simulate(npusweep.lower(frozen), "eyeriss").fallback_ops == 1


def test_an_empty_cache_can_be_pinned():
    model = onnx.parser.parse_model("""
        <ir_version: 8, opset_import: ["": 17]>
        g (float[past, 8] cache, float[1, 8] key, float[8, 1] query) => (float[all, 1] y) {
            keys = Concat<axis=0>(cache, key)
            y = MatMul(keys, query)
        }""")
    frozen = npusweep.freeze(npusweep.load(model, dims={"past": 0}))
    assert frozen.verification.verdict == "equal"
    assert npusweep.simulate(npusweep.lower(frozen), "eyeriss").macs == 8
