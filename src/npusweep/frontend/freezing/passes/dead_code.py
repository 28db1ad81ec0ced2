"""Dead code elimination: remove the nodes, weights, functions and opset imports that no output needs."""

from collections.abc import Callable
from typing import Any

import onnx_ir as ir

from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import is_used
from npusweep.ir.shapes.facts import attribute
from npusweep.ir.shapes.onnx_values import subgraphs

# How many leading outputs of each operator are loop-carried. The loop's body needs those values even if no
# node outside the loop reads them.
_CARRIED: dict[str, Callable[[ir.Node], int]] = {
    "If": lambda node: 0,
    "Loop": lambda node: len(node.inputs) - 2,
    "Scan": lambda node: len(node.inputs) - attribute(node, "num_scan_inputs"),
}


def remove_unused(editor: Editor) -> None:
    model = editor.model
    for graph in reversed(editor.graphs()):
        editor.release([*graph.initializers.values(), *(value for node in graph for value in node.outputs)])
    for node in editor.walk() if len(editor.graphs()) > 1 else ():
        # Scan's inputs were laid out differently before opset 9.
        if node.op_type in _CARRIED and node.domain == "" and (node.op_type != "Scan" or editor.opset >= 9):
            _drop_unread_outputs(editor, node)
    if not model.functions and len(model.opset_imports) == 1:
        return
    needed = {node.op_identifier() for node in editor.nodes()}
    pending = list(needed)
    while pending:
        if (function := model.functions.get(pending.pop())) is not None:
            called = {node.op_identifier() for node in function.all_nodes()} - needed
            needed |= called
            pending += called
    for identifier in model.functions.keys() - needed:
        del model.functions[identifier]
        editor.edits += 1
    for domain in model.opset_imports.keys() - {"", "ai.onnx", *(identifier[0] for identifier in needed)}:
        del model.opset_imports[domain]
        editor.edits += 1


def _drop_unread_outputs(editor: Editor, node: ir.Node) -> None:
    """Remove the unused outputs of an If, Loop or Scan, so that its subgraphs stop computing them."""
    carried, count = max(_CARRIED[node.op_type](node), 0), len(node.outputs)
    kept = [index for index, value in enumerate(node.outputs) if index < carried or is_used(value)]
    if len(kept) == count or not any(map(is_used, node.outputs)):
        return
    for body in subgraphs(node):
        results = list(body.outputs)
        # A Loop's body has one more output than the Loop: the condition, which comes first.
        offset = len(results) - count
        body.outputs.clear()
        body.outputs.extend([*results[:offset], *(results[offset + index] for index in kept)])
        editor.release(results)
    attributes: dict[str, Any] = dict(node.attributes)
    for name in attributes.keys() & {"scan_output_axes", "scan_output_directions"}:
        listed = [attribute(node, name)[index - carried] for index in kept[carried:]]
        attributes[name] = ir.AttrInt64s(name, listed) if listed else None
    # The subgraphs move to the new node. Detach them, so that they aren't removed along with the old node.
    node.attributes.clear()
    successor = editor.add(node, node.op_type, node.inputs, attributes, len(kept)).producer()
    assert successor is not None
    successor.name, node.name = node.name, successor.name
    for index, new in zip(kept, successor.outputs, strict=True):
        if is_used(node.outputs[index]):
            editor.replace(node.outputs[index], new)
