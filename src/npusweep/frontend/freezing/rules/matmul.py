"""Turn a product of two matrices with a bias or a transposed operand into a Gemm.

    MatMul(a, b) + c           →  Gemm(a, b, c)
    MatMul(a, Transpose(b))    →  Gemm(a, b, transB=1), and likewise for a

The rules don't match a batched product, because Gemm takes only matrices.
"""

import onnx_ir as ir

from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import (
    is_literal,
    is_private,
    operand,
    optional_operand,
    producer,
)
from npusweep.frontend.freezing.rules.rule import Refused, RuleResult, Rules, needs_opset, still_needed
from npusweep.frontend.freezing.weights import FLOATS
from npusweep.ir.operators.movement import permutation
from npusweep.ir.shapes.facts import attribute

_NOT_FLOAT = Refused("runtimes have a Gemm only for float16, float32 and float64")


def _is_matrix_product(editor: Editor, node: ir.Node) -> bool:
    return all(len(editor.shape(value) or ()) == 2 for value in node.inputs[:2])


def _add_into_gemm(editor: Editor, node: ir.Node) -> RuleResult:
    result: RuleResult = False
    for index in (0, 1):
        product = producer(node.inputs[index], "MatMul", "Gemm")
        if (
            product is None
            or optional_operand(product, 2) is not None
            or not _is_matrix_product(editor, product)
        ):
            continue
        if not is_private(product.outputs[0]):
            # The product has other consumers. Report that only for a bias, because nobody expects a residual
            # Add to be fused.
            if is_literal(operand(node, 1 - index)):
                result = still_needed(product)
        elif editor.fact(product.outputs[0]).dtype not in FLOATS:
            result = _NOT_FLOAT
        elif editor.shape(node.outputs[0]) != editor.shape(product.outputs[0]):
            result = Refused("it may broadcast the product to a larger shape, which a Gemm can't")
        else:
            attributes = {name: found for name, found in product.attributes.items() if name != "beta"}
            editor.rewrite(node, "Gemm", [*product.inputs[:2], node.inputs[1 - index]], attributes)
            node.name = product.name
            return True
    return result


def _absorb_transposes(editor: Editor, node: ir.Node) -> RuleResult:
    if not _is_matrix_product(editor, node):
        return False
    inputs, flags = list(node.inputs), {}
    shared: RuleResult = False
    for index, flag in enumerate(("transA", "transB")):
        transpose = producer(inputs[index], "Transpose")
        if transpose is None:
            continue
        if not is_private(transpose.outputs[0]):
            shared = still_needed(transpose)
        elif permutation(editor.call(transpose)) == [1, 0]:
            inputs[index], flags[flag] = operand(transpose), int(not attribute(node, flag, 0))
    if not flags:
        return shared
    if editor.fact(node.outputs[0]).dtype not in FLOATS:
        return _NOT_FLOAT
    if node.op_type == "MatMul" and editor.opset < 11:
        return needs_opset(11, "absorbing its Transpose as a Gemm without a bias")
    return editor.rewrite(node, "Gemm", inputs, {**node.attributes, **flags})


RULES: Rules = [(["Add"], _add_into_gemm), (["Gemm", "MatMul"], _absorb_transposes)]
