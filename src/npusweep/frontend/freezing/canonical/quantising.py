"""Let rules see a quantised model as the float model that it was made from.

A quantiser puts a QuantizeLinear and a DequantizeLinear (a QDQ pair) between any two operators, even inside
an unfused GELU. These pairs are taken out of the graph while the rules run. Afterwards each tensor that still
exists gets its pair back, and so keeps its bit width.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import onnx_ir as ir

from npusweep.frontend.freezing import wiring
from npusweep.frontend.freezing.canonical.operands import clip_operands
from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import is_private, operand, optional_operand, producer
from npusweep.frontend.freezing.narrow_types import dequantised, is_dequantiser, is_quantiser
from npusweep.frontend.freezing.rules.expressions import both_ways, scalar
from npusweep.ir.shapes.facts import Fact

# The largest quantisation range that is taken for ReLU6's 0 to 6. Rounding can put its end just above 6.
_RELU6_TOP = 6.05


class _QdqPair(NamedTuple):
    quantiser: ir.Node
    dequantiser: ir.Node


@contextmanager
def without_quantising_steps(editor: Editor) -> Iterator[None]:
    dequantisers = _one_dequantiser_each(editor, [node for node in editor.nodes() if is_dequantiser(node)])
    pairs: dict[ir.Value, _QdqPair] = {}
    for dequantiser in dequantisers:
        _lift(editor, dequantiser, pairs)
    editor.replacements = []
    yield
    for old, new in editor.replacements:
        if old in pairs:
            pairs.setdefault(new, pairs.pop(old))
    editor.replacements = None
    for value, pair in pairs.items():
        _put_back(editor, value, pair)


def _one_dequantiser_each(editor: Editor, dequantisers: list[ir.Node]) -> list[ir.Node]:
    """Make all consumers of a quantised tensor share one DequantizeLinear, and return the nodes that remain.

    A dequantised scalar constant is replaced by a float constant, so that rules can read it.
    """
    first: dict[tuple[object, ...], ir.Node] = {}
    for node in dequantisers:
        source, result = operand(node), node.outputs[0]
        if result.is_graph_output():
            continue
        if scalar(editor, source) is not None and (number := dequantised(editor, result)) is not None:
            editor.replace(result, editor.constant(number, result.name))
        elif (earlier := first.setdefault((source, node.graph, editor.fact(result).dtype), node)) is not node:
            editor.replace(result, earlier.outputs[0])
    return list(first.values())


def _lift(editor: Editor, dequantiser: ir.Node, pairs: dict[ir.Value, _QdqPair]) -> None:
    """Take the QDQ pair that ends in `dequantiser` out of the graph if possible, and record it in `pairs`."""
    integers = operand(dequantiser)
    quantiser = integers.producer()
    if quantiser is None or not is_quantiser(quantiser) or not is_private(integers):
        return
    source = operand(quantiser)
    if editor.fact(source).dtype != editor.fact(dequantiser.outputs[0]).dtype:
        return
    source_node = source.producer()
    if source_node is None or source_node.graph is not quantiser.graph:
        return
    if _stands_for_relu6(editor, quantiser, dequantiser):
        source = editor.add(quantiser, "Clip", *clip_operands(editor, source, 0, 6))
    kept = pairs.setdefault(source, _QdqPair(quantiser, dequantiser))
    # A second QDQ pair on the same tensor stays in the graph if it converts to another integer type.
    if editor.fact(kept.quantiser.outputs[0]).dtype != editor.fact(integers).dtype:
        return
    _move_readers(dequantiser.outputs[0], source)
    for node in (dequantiser, quantiser):
        wiring.set_inputs(node, [None, *node.inputs[1:]])
        if node.graph is not None:
            node.graph.remove(node)
    editor.edits += 1


def _stands_for_relu6(editor: Editor, quantiser: ir.Node, dequantiser: ir.Node) -> bool:
    """Return whether a QDQ pair after `x + 3` clips to the range 0 to 6, in place of a removed operator.

    onnxruntime's quantiser removes the Clip of `Clip(x + 3, 0, 6)`, because the integer range clips anyway.
    From `Min(Relu(x + 3), 6)` it removes only the Relu, and the range may then end above 6.
    """
    if not any(scalar(editor, addend) == 3 for _, addend in both_ways(producer(quantiser.inputs[0], "Add"))):
        return False
    step, zero_point = scalar(editor, quantiser.inputs[1]), editor.array(optional_operand(quantiser, 2))
    if step is None or zero_point is None or zero_point.size != 1 or zero_point.dtype.kind not in "iu":
        return False
    limits = np.iinfo(zero_point.dtype)
    is_capped = all(
        reader.op_type == "Min" and any(scalar(editor, bound) == 6 for bound in reader.inputs)
        for reader in dequantiser.outputs[0].consumers()
    )
    return zero_point.item() == limits.min and (is_capped or step * (limits.max - limits.min) <= _RELU6_TOP)


def _put_back(editor: Editor, value: ir.Value, pair: _QdqPair) -> None:
    source_node = value.producer()
    if source_node is None or source_node.graph is None or not value.uses():
        return
    _move_readers(value, pair.dequantiser.outputs[0])
    for node in pair:
        wiring.set_inputs(node, [value, *node.inputs[1:]])
        result = node.outputs[0]
        editor.inference.facts[result] = Fact(editor.fact(result).dtype, editor.shape(value))
        value = result
    source_node.append(pair)
    editor.edits += 1


def _move_readers(old: ir.Value, new: ir.Value) -> None:
    for reader, index in old.uses():
        reader.replace_input_with(index, new)
