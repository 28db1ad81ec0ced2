"""Matrix products with a bias or a transposed operand, as Gemm."""

import onnx_ir as ir

from npusweep.freezing.editor import Editor
from npusweep.freezing.graph_queries import operand, optional_operand, private_producer
from npusweep.freezing.passes.base import Rules
from npusweep.freezing.weights import FLOATS
from npusweep.operators.movement import permutation
from npusweep.shapes.facts import attribute


def _is_matrix_product(editor: Editor, node: ir.Node) -> bool:
    matrices = all(len(editor.shape(value) or ()) == 2 for value in node.inputs[:2])
    # Runtimes have no integer Gemm.
    return matrices and editor.fact(node.outputs[0]).dtype in FLOATS


def _add_into_gemm(editor: Editor, node: ir.Node) -> bool:
    for index in (0, 1):
        product = private_producer(node.inputs[index], "MatMul", "Gemm")
        if (
            product is None
            or optional_operand(product, 2) is not None
            or not _is_matrix_product(editor, product)
        ):
            continue
        # Gemm broadcasts its addend to the product, never the other way.
        if editor.shape(node.outputs[0]) != editor.shape(product.outputs[0]):
            continue
        attributes = {name: found for name, found in product.attributes.items() if name != "beta"}
        editor.rewrite(node, "Gemm", [*product.inputs[:2], node.inputs[1 - index]], attributes)
        node.name = product.name
        return True
    return False


def _absorb_transposes(editor: Editor, node: ir.Node) -> bool:
    # Before opset 11 Gemm needs its third input.
    if not _is_matrix_product(editor, node) or (node.op_type == "MatMul" and editor.opset < 11):
        return False
    inputs, flags = list(node.inputs), {}
    for index, flag in enumerate(("transA", "transB")):
        transpose = private_producer(inputs[index], "Transpose")
        if transpose is not None and permutation(editor.call(transpose)) == [1, 0]:
            inputs[index], flags[flag] = operand(transpose), int(not attribute(node, flag, 0))
    return bool(flags) and editor.rewrite(node, "Gemm", inputs, {**node.attributes, **flags})


RULES: Rules = [(["Add"], _add_into_gemm), (["Gemm", "MatMul"], _absorb_transposes)]
