"""Removing nodes, weights, functions and opset imports that nothing needs."""

from npusweep.freezing.editor import Editor
from npusweep.freezing.structure import graphs, walk


def remove_unused(editor: Editor) -> None:
    model = editor.model
    for graph in reversed(graphs(model.graph)):
        editor.release([*graph.initializers.values(), *(value for node in graph for value in node.outputs)])
    if not model.functions and len(model.opset_imports) == 1:
        return
    needed = {node.op_identifier() for node in walk(model.graph)}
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
