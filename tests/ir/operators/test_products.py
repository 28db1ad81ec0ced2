"""Compare the work of Einsum and DeformConv with closed forms."""

import pytest
from onnx_text import as_model, parse

from npusweep.ir.lowering.from_onnx import lower


def lowered(node, opset=17, **shapes):
    inputs = ", ".join(f"float{list(shape)} {name}" for name, shape in shapes.items())
    graph = lower(as_model(parse(f"({inputs}) => (y) {{ y = {node}({', '.join(shapes)}) }}", opset)))
    assert graph.assumptions == ()
    return graph, [node for node in graph.nodes if node.op not in ("Input", "Output")]


@pytest.mark.parametrize(
    ("equation", "shapes", "result", "steps"),
    [
        ("bij,bjk->bik", [(1, 3, 4), (5, 4, 2)], (5, 3, 2), [("MatMul", 120)]),
        ("...ij, ...jk", [(7, 1, 3, 4), (5, 4, 2)], (7, 5, 3, 2), [("MatMul", 840)]),
        ("ii,ij->j", [(4, 4), (4, 3)], (3,), [("MatMul", 12)]),
        ("i,j", [(4,), (3,)], (4, 3), [("MatMul", 12)]),
        # The best order has two small products. The written order would make a 100 × 100 matrix.
        ("ij,jk,kl->il", [(100, 2), (2, 100), (100, 3)], (100, 3), [("MatMul", 600), ("MatMul", 600)]),
        ("bi,oij,bj->bo", [(8, 5), (3, 5, 7), (8, 7)], (8, 3), [("MatMul", 840), ("MatMul", 120)]),
        ("a,ab,bc,cd,de,ef->f", [(4,), *[(4, 4)] * 5], (4,), [("MatMul", 16)] * 5),
        ("ij->ji", [(2, 3)], (3, 2), [("Transpose", 0)]),
        ("ijk->ki", [(2, 3, 4)], (4, 2), [("ReduceSum", 0), ("Transpose", 0)]),
        ("ii", [(3, 3)], (), [("Einsum", 0), ("ReduceSum", 0)]),
        ("...ii->...i", [(2, 3, 3)], (2, 3), [("Einsum", 0)]),
        ("ij", [(2, 3)], (2, 3), [("Identity", 0)]),
    ],
)
def test_einsum(equation, shapes, result, steps):
    graph, nodes = lowered(f'Einsum<equation="{equation}">', **dict(zip("abcdef", shapes, strict=False)))
    assert [(node.op, graph.macs_of(node)) for node in nodes] == steps
    assert nodes[-1].outputs[0].shape == result


def test_a_deformable_convolution_has_a_convolutions_work_and_reads_its_offsets_and_mask():
    shapes = {"x": (1, 4, 8, 8), "w": (8, 2, 3, 3), "offsets": (1, 18, 6, 6), "b": (8,), "mask": (1, 9, 6, 6)}
    graph, (node,) = lowered("DeformConv<group=2>", 19, **shapes)
    assert graph.macs_of(node) == 8 * 6 * 6 * 2 * 3 * 3
    assert node.inputs == tuple(shapes)
