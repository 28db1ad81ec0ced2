"""Undo onnxruntime's NCHWc layout, which suits an x86 processor and which no NPU would run.

The layout stores channels in blocks, and pads the channel count to a whole number of blocks. Each NCHWc
operator becomes the standard operator, without the padding channels. Each weight loses its padding and
returns to the standard order. The ReorderInput and ReorderOutput nodes are removed, and so are the Reshapes
that the layout uses for broadcasting.
"""

from collections.abc import Sequence
from math import prod

import numpy as np
import onnx_ir as ir

from npusweep.frontend.freezing.canonical.fused_layers import (
    has_a_standard_activation,
    layer_attributes,
    replace_with_steps,
)
from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import operand, optional_operand
from npusweep.ir.inference.aliases import channels_to_back, channels_to_front
from npusweep.ir.lowering.blocked_channels import FillerChannels, block_size, by_filter, stored_values
from npusweep.ir.operators.entry import Trait
from npusweep.ir.operators.expansions.convolutions import (
    BLOCK_SIZES,
    BLOCKED_DOMAIN,
    BLOCKED_MUL,
    BLOCKED_NORMALIZATION,
)
from npusweep.ir.operators.table import entry_of
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.facts import NumpyArray, attribute

_AXES = (0, 1, 2, 3)
_RESIZE_FROM_OPSET, _RESIZE_TAKES_A_REGION_FROM_OPSET = 10, 11


def undo_blocked_layout(editor: Editor) -> None:
    """Replace all NCHWc operators by standard ones.

    If any NCHWc node has an unexpected form, the model is left unchanged, and lowering handles or reports it.
    """
    own = [node for node in editor.nodes() if node.domain == BLOCKED_DOMAIN]
    if not own or not all(_fits(editor, node) for node in own):
        return
    nodes = _nodes_in_the_layout(editor)
    convolutions = _Convolutions(editor, [node for node in own if node.op_type == "Conv"])
    for node in nodes:
        if node.domain != BLOCKED_DOMAIN:
            node.outputs[0].shape = None
            editor.inference.visit(node)
        elif node.op_type == "Conv":
            replace_with_steps(editor, node, convolutions.plain(node))
        elif node.op_type.startswith("Reorder"):
            editor.replace(node.outputs[0], _reordered(editor, node))
        elif node.op_type == "Upsample":
            replace_with_steps(editor, node, _resized(editor, node))
        else:
            replace_with_steps(editor, node, editor.add(node, node.op_type, node.inputs, node.attributes))


def _fits(editor: Editor, node: ir.Node) -> bool:
    if len(editor.shape(node.outputs[0]) or ()) != len(_AXES) or not has_a_standard_activation(node):
        return False
    if node.op_type == "ReorderOutput":
        blocked = dims.static(editor.shape(node.inputs[0]))
        is_filled_up = blocked is None or 0 <= blocked[1] - attribute(node, "channels") < max(BLOCK_SIZES)
        return is_filled_up and operand(node).producer() is not None
    if node.op_type != "Conv":
        return True
    weight, bias = operand(node, 1), optional_operand(node, 2)
    has_a_bias_each = bias is None or editor.shape(bias) == (editor.shape(weight) or ())[:1]
    return has_a_bias_each and all(one.is_initializer() for one in filter(None, (weight, bias)))


def _nodes_in_the_layout(editor: Editor) -> list[ir.Node]:
    """Return the NCHWc nodes and the standard nodes that read blocked tensors, in execution order.

    Reshapes of blocked tensors are removed from the graph, and are not returned.
    """
    nodes, blocked = [], set[ir.Value]()
    for node in editor.nodes():
        if node.graph is None or (node.domain != BLOCKED_DOMAIN and blocked.isdisjoint(node.inputs)):
            continue
        if node.domain != BLOCKED_DOMAIN:
            if Trait.RESHAPES in entry_of(node.op_type).traits:
                editor.replace(node.outputs[0], operand(node))
                continue
            editor.inference.visit(node)
        nodes.append(node)
        if node.op_type != "ReorderOutput":
            blocked.update(node.outputs)
    return nodes


def _reordered(editor: Editor, node: ir.Node) -> ir.Value:
    if not attribute(node, "channels_last", 0):
        return operand(node)
    order = channels_to_front(_AXES) if node.op_type == "ReorderInput" else channels_to_back(_AXES)
    return editor.add(node, "Transpose", node.inputs, {"perm": list(order)})


def _resized(editor: Editor, node: ir.Node) -> ir.Value:
    x, mode = operand(node), {"mode": attribute(node, "mode", "nearest")}
    scales = np.array(attribute(node, "scales"), np.float32)
    if editor.opset < _RESIZE_FROM_OPSET - 1:
        return editor.add(node, "Upsample", [x], {**mode, "scales": scales.tolist()})
    if editor.opset < _RESIZE_TAKES_A_REGION_FROM_OPSET:
        op_type = "Resize" if editor.opset == _RESIZE_FROM_OPSET else "Upsample"
        return editor.add(node, op_type, [x, editor.constant(scales)], mode)
    sampling = {
        "coordinate_transformation_mode": attribute(node, "coordinate_transformation_mode", "asymmetric"),
        "nearest_mode": "floor",
    }
    region = editor.constant(np.empty(0, np.float32))
    return editor.add(node, "Resize", [x, region, editor.constant(scales)], mode | sampling)


class _Convolutions:
    """Converts NCHWc convolutions to standard operators.

    The block size and the padding channels are deduced up front, because that needs the unchanged graph.
    """

    def __init__(self, editor: Editor, nodes: Sequence[ir.Node]) -> None:
        self._editor = editor
        fillers = FillerChannels(lambda value: editor.shape(value) or ())
        self._fillers = {node: fillers.of(node) for node in nodes}
        self._block_size = block_size([operand(node, 1) for node in nodes])
        self._weights: dict[tuple[ir.Value, tuple[int, ...]], ir.Value] = {}

    def plain(self, node: ir.Node) -> ir.Value:
        editor, x, name = self._editor, operand(node), node.name or ""
        filters, depth, *kernel = dims.static(editor.shape(node.inputs[1])) or ()
        input_fillers, output_fillers = self._fillers[node]
        filters -= output_fillers
        bias = optional_operand(node, 2)
        bias = bias and self._weight(node, bias, (filters,))
        if name.endswith(BLOCKED_MUL):
            return editor.add(node, "Mul", [x, self._weight(node, operand(node, 1), (filters, 1, 1))])
        if name.endswith(BLOCKED_NORMALIZATION):
            scale = self._weight(node, operand(node, 1), (filters,))
            zeros, ones = (editor.constant(np.full(filters, number, np.float32)) for number in (0, 1))
            return editor.add(
                node, "BatchNormalization", [x, scale, bias or zeros, zeros, ones], {"epsilon": 0.0}
            )
        attributes = layer_attributes(node)
        if depth == 1 and attribute(node, "group", 1) > 1:
            attributes["group"] = filters
        weight = self._weight(node, operand(node, 1), (filters, depth - input_fillers, *kernel))
        return editor.add(node, "Conv", [x, weight, *filter(None, [bias])], attributes)

    def _weight(self, reader: ir.Node, stored: ir.Value, shape: tuple[int, ...]) -> ir.Value:
        """Return the weight `stored` in the standard order and without padding, with the given shape.

        If the model's external weights file is missing, a placeholder of ones is returned.
        """
        if (stored, shape) not in self._weights:
            if (values := stored_values(stored)) is None:
                return self._editor.fill(reader, np.ones(1, np.float32), shape)
            if prod(values.shape[1:]) > 1:
                values = self._in_plain_order(values)[:, : shape[1]]
            self._weights[stored, shape] = self._editor.constant(
                values[: shape[0]].reshape(shape), stored.name
            )
        return self._weights[stored, shape]

    def _in_plain_order(self, values: NumpyArray) -> NumpyArray:
        size, (count, depth, *_) = self._block_size, values.shape
        if size is None:
            return values
        filters = by_filter(values, size)
        if depth % size == 0:
            # The input channels are blocked too, and the channels of one block are adjacent in memory.
            filters = filters.reshape(count, depth // size, -1, size).swapaxes(2, 3)
        return filters.reshape(values.shape)
