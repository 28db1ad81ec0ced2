"""Compare every expansion with onnxruntime's output shapes and with the closed form of its MACs."""

import onnx_ir as ir
import pytest
from expansion_examples import EXAMPLES
from onnx_text import run

from npusweep import load, lower, simulate
from npusweep.devices.catalogue import load_device
from npusweep.ir.inference.shape_inference import Inference
from npusweep.ir.operators import kinds
from npusweep.ir.operators.table import OPERATORS

each_example = pytest.mark.parametrize(
    "example", EXAMPLES, ids=lambda example: example.op.rpartition("soft.")[2]
)
DEVICES = [load_device(name) for name in ("ethos-u65-256", "rk3588")]
OPAQUE = {"com.microsoft.PagedAttention"}


def expected_outputs(example):
    """Return the shape and type of each output.

    If onnxruntime can't run the example, use the example's own shapes and the first input's type.
    """
    if example.shapes is None:
        return [(array.shape, array.dtype) for array in run(example.model(), example.feed)]
    first = example.operands[0]
    return [(shape, getattr(first, "array", first).dtype) for shape in example.shapes]


def inferred(proto):
    model = ir.from_proto(proto)
    facts = Inference(model, trust_declared=False).facts
    return [facts[value] for value in model.graph.outputs]


def test_every_expansion_has_an_example():
    expanded = {op for op, entry in OPERATORS.items() if entry.expansion}
    assert {example.op for example in EXAMPLES} == expanded


@each_example
def test_shapes_and_types_are_the_runtimes(example):
    expected = expected_outputs(example)
    assert [(fact.shape, fact.dtype.numpy()) for fact in inferred(example.model())] == expected
    for symbolic_axes in (slice(1), slice(-1)):
        for fact, (shape, dtype) in zip(inferred(example.model(symbolic_axes)), expected, strict=True):
            assert fact.dtype.numpy() == dtype
            for dim, size in zip(fact.shape, shape, strict=True):
                assert dim == size if isinstance(dim, int) else dim.label in (None, f"size_{size}")
    graph = lower(load(example.model()))
    tensors = [graph.tensors[name] for name in example.outputs if name]
    assert [tensor.shape for tensor in tensors] == [shape for shape, _ in expected]


@each_example
def test_macs_follow_the_closed_form_and_reach_the_simulation(example):
    graph = lower(load(example.model()))
    assert graph.macs == example.macs
    assert any(isinstance(node.kind, kinds.Opaque) for node in graph.nodes) == (example.op in OPAQUE)
    assert "node" in [node.name for node in graph.nodes] or not example.macs
    assert not [note for note in graph.assumptions if "assumed" in note]
    for device in DEVICES:
        result = simulate(graph, device)
        assert result.macs == example.macs
        assert result.utilization is None or 0 <= result.utilization <= 1
