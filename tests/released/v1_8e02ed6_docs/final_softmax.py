import onnx_ir as ir

from npusweep import changes_results


@changes_results
def keep_logits(model: ir.Model, *, operators: tuple[str, ...] = ("Softmax",)) -> None:
    """Drop a final Softmax, which doesn't change the winning class."""
    for index, output in enumerate(model.graph.outputs):
        node = output.producer()
        if node is not None and node.op_type in operators and not output.uses():
            model.graph.outputs[index] = node.inputs[0]
            model.graph.remove(node, safe=True)
