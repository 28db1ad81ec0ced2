"""Merge Transposes, and move them through other operators until they cancel.

    Transpose(Transpose(x, p), q)       →  Transpose(x, p∘q), or x if that is the identity
    Transpose(f(Transpose(x, p)), p⁻¹)  →  f(x)
    Reduce(Transpose(x), axes)          →  Reduce(x, other axes)

Here f is a region: connected operators that can work in any order of axes, such as elementwise ones, Concat
and Pad. A region matches only if computing it before the Transpose leaves fewer Transposes in all.
"""

from collections.abc import Sequence, Set
from typing import Any, NamedTuple

import numpy as np
import onnx_ir as ir

from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import (
    is_private,
    is_used,
    operand,
    optional_operand,
    producer,
)
from npusweep.frontend.freezing.rules.expressions import is_affordable
from npusweep.frontend.freezing.rules.pad_fusion import pad_operands
from npusweep.frontend.freezing.rules.rule import RuleResult, Rules, still_needed
from npusweep.frontend.freezing.weights import tensor_of
from npusweep.frontend.freezing.wiring import use_count
from npusweep.ir.operators.arithmetic import reduced_axes
from npusweep.ir.operators.entry import Trait
from npusweep.ir.operators.movement import paddings, permutation
from npusweep.ir.operators.table import operators_with
from npusweep.ir.shapes.facts import attribute

_BROADCASTING = operators_with(Trait.BROADCASTS)
# The operators that a Transpose can move through. The value is how many leading inputs have the same axis
# order as the output, or None if all inputs do.
_MOVABLE: dict[str, int | None] = {
    **dict.fromkeys([*operators_with(Trait.UNARY), "Cast", "LogSoftmax", "Pad", "Softmax", "Split"], 1),
    **dict.fromkeys([*_BROADCASTING, "Concat"], None),
}
# The default of each operator's `axis`.
_ALONG_AXIS = {"Concat": 0, "LogSoftmax": -1, "Softmax": -1, "Split": 0}
# Every Transpose next to a large region would search the whole region, which takes quadratic time. So a
# region is remembered if it has more than `_LARGE_SEARCH` connections and moving it saves no Transpose. A
# later search that enters such a region gives up after `_REPEATED_SEARCH` connections.
_LARGE_SEARCH, _REPEATED_SEARCH = 2048, 16


class _Search(NamedTuple):
    """The result of searching for the region of operators that a Transpose could move through."""

    region: dict[ir.Node, None]
    # The values whose consumers the search visited, and the number of connections that it followed.
    values: set[ir.Value]
    connections: int


def _order(editor: Editor, value: ir.Value) -> list[int] | None:
    node = producer(value, "Transpose")
    return None if node is None else permutation(editor.call(node))


def _inverse(order: Sequence[int]) -> list[int]:
    return [order.index(axis) for axis in range(len(order))]


def _merge(editor: Editor, node: ir.Node) -> bool:
    inner = producer(node.inputs[0], "Transpose")
    if inner is None:
        return False
    first = permutation(editor.call(inner))
    order = [first[axis] for axis in permutation(editor.call(node))]
    if order == sorted(order):
        return editor.replace(node.outputs[0], operand(inner))
    return editor.rewrite(node, "Transpose", inner.inputs, {"perm": order})


def _permuted_inputs(editor: Editor, node: ir.Node) -> list[ir.Value]:
    """Return the inputs that must be transposed if the node is to compute in another order of axes."""
    values = [value for value in node.inputs[: _MOVABLE[node.op_type]] if value is not None]
    if node.op_type not in _BROADCASTING:
        return values
    return [value for value in values if set(editor.shape(value) or ()) - {1}]


def _can_move(editor: Editor, node: ir.Node, start: ir.Node, rank: int) -> bool:
    if node.op_type not in _MOVABLE or node.domain != "" or node.graph is not start.graph:
        return False
    # Before opset 13, Softmax and LogSoftmax flatten their input around the axis, so axis order matters.
    if node.op_type in ("LogSoftmax", "Softmax") and editor.opset < 13:
        return False
    if node.op_type == "Pad" and any(
        (value := optional_operand(node, index)) is not None and editor.fact(value).array is None
        for index in (1, 3)
    ):
        return False
    if any(editor.shape(value) is None for value in (*node.outputs, *node.inputs[: _MOVABLE[node.op_type]])):
        return False
    # Some opsets allow 8-bit floats in a Cast but not in a Transpose.
    if node.op_type == "Cast" and not all(
        editor.can_apply("Transpose", v) for v in (operand(node), *node.outputs)
    ):
        return False
    return len(editor.shape(node.outputs[0]) or ()) == rank and all(
        len(editor.shape(value) or ()) == rank or _is_free_to_permute(editor, value)
        for value in _permuted_inputs(editor, node)
    )


def _is_free_to_permute(editor: Editor, value: ir.Value) -> bool:
    """Return whether `value` is a constant that can be transposed in advance without enlarging the model."""
    array = None if tensor_of(value) is None else editor.array(value)
    return array is not None and is_affordable(array.nbytes, value)


def _search(
    editor: Editor, start: ir.Node, rank: int, fruitless: Set[ir.Node | ir.Value], *, upstream: bool
) -> _Search | None:
    """Find the region of operators, connected to the Transpose `start`, that can work in any axis order.

    `fruitless` holds large regions that were already searched without gain. Returns None if the search enters
    one of them and gives up. `upstream` also extends the region through its nodes' other inputs.
    """
    region: dict[ir.Node, None] = {}
    values: set[ir.Value] = set()
    pending: list[ir.Node | ir.Value] = [start.outputs[0]]
    connections, is_repeat = 0, False
    while pending:
        item = pending.pop()
        if item in region or item in values:
            continue
        connections += use_count(item) if isinstance(item, ir.Value) else len(item.inputs)
        is_repeat = is_repeat or item in fruitless
        if is_repeat and connections > _REPEATED_SEARCH:
            return None
        if isinstance(item, ir.Value):
            values.add(item)
            pending += item.consumers()
        elif _can_move(editor, item, start, rank):
            region[item] = None
            pending += item.outputs
            for value in _permuted_inputs(editor, item) if upstream else ():
                if (source := value.producer()) is not None and not _is_free_to_permute(editor, value):
                    pending += [source, value]
    return _Search(region, values, connections)


def _saving(editor: Editor, region: dict[ir.Node, None], order: list[int]) -> int:
    """Return how many Transposes are saved by computing the region before the permutation `order`."""
    saving, undo = 0, _inverse(order)
    for value in {value for node in region for value in _permuted_inputs(editor, node)}:
        if value.producer() in region or _is_free_to_permute(editor, value):
            continue
        incoming = _order(editor, value)
        freed = (
            incoming is not None and not value.is_graph_output() and set(value.consumers()) <= region.keys()
        )
        transpose = producer(value, "Transpose")
        if transpose is not None and operand(transpose).producer() in region:
            # This Transpose leads from the region back into it, so a Transpose is still needed here. The loop
            # below counts it again, among the consumers of the region's outputs.
            saving += freed - 1 - (freed and incoming == undo)
        else:
            saving += freed - (incoming != order)
    for value in (value for node in region for value in node.outputs):
        needed_as_is = value.is_graph_output()
        for reader in value.consumers():
            if reader.op_type == "Transpose" and reader.domain == "":
                saving += permutation(editor.call(reader)) == undo
            elif reader not in region:
                needed_as_is = True
        saving -= needed_as_is
    return saving


def _permuted(editor: Editor, value: ir.Value, order: list[int], before: ir.Node) -> ir.Value:
    array = editor.array(value) if _is_free_to_permute(editor, value) else None
    if array is not None:
        return editor.constant(
            np.expand_dims(array, tuple(range(len(order) - array.ndim))).transpose(order), value.name
        )
    if (inner := producer(value, "Transpose")) is not None:
        first = permutation(editor.call(inner))
        value, order = operand(inner), [first[axis] for axis in order]
    return value if order == sorted(order) else editor.add(before, "Transpose", [value], {"perm": order})


def _move(editor: Editor, node: ir.Node, order: list[int], made: dict[ir.Value, ir.Value]) -> None:
    """Compute `node` on permuted inputs, and transpose its outputs back."""
    undo, inputs, permuted = _inverse(order), list(node.inputs), set(_permuted_inputs(editor, node))
    attributes: dict[str, Any] = dict(node.attributes)
    if node.op_type in _ALONG_AXIS:
        attributes["axis"] = order[attribute(node, "axis", _ALONG_AXIS[node.op_type])]
    if node.op_type == "Pad":
        pairs = paddings(editor.call(node))
        inputs, attributes = pad_operands(editor, node, inputs[0], [pairs[axis] for axis in undo])
    for index, value in enumerate(inputs[: _MOVABLE[node.op_type]]):
        if value is not None and value in permuted:
            if value not in made:
                made[value] = _permuted(editor, value, undo, node)
            inputs[index] = made[value]
    moved = editor.add(node, node.op_type, inputs, attributes, len(node.outputs)).producer()
    assert moved is not None
    moved.name, node.name = node.name, moved.name
    results = [
        (old, editor.add(node, "Transpose", [new], {"perm": order}))
        for old, new in zip(node.outputs, moved.outputs, strict=True)
        if is_used(old)
    ]
    for old, new in results:
        editor.replace(old, new)
        for reader in new.consumers():
            if reader.op_type == "Transpose" and reader.domain == "" and reader.graph is not None:
                _merge(editor, reader)


def _cancel_across(editor: Editor, node: ir.Node) -> bool:
    order = permutation(editor.call(node))
    for upstream in (True, False):
        fruitless = editor.findings.setdefault((_search, upstream, *order), set())
        if (search := _search(editor, node, len(order), fruitless, upstream=upstream)) is None:
            continue
        if not (region := search.region) or node.graph is None:
            return False
        if _saving(editor, region, order) > 0:
            made: dict[ir.Value, ir.Value] = {}
            for member in editor.order.sort(region, node.graph):
                if member.graph is not None and any(map(is_used, member.outputs)):
                    _move(editor, member, order, made)
            return True
        if search.connections > _LARGE_SEARCH:
            fruitless.update(region, search.values)
    return False


def _absorb_into_reduction(editor: Editor, node: ir.Node) -> RuleResult:
    """Remove a Transpose before a reduction, if the axes that remain are in their original order."""
    inner = producer(node.inputs[0], "Transpose")
    if inner is None or attribute(node, "keepdims", 1):
        return False
    order, reduced = permutation(editor.call(inner)), reduced_axes(editor.call(node))
    kept = [source for axis, source in enumerate(order) if axis not in reduced]
    if not reduced or kept != sorted(kept):
        return False
    if not is_private(inner.outputs[0]):
        return still_needed(inner)
    axes = sorted(order[axis] for axis in reduced)
    if editor.opset >= (13 if node.op_type == "ReduceSum" else 18):
        return editor.set_inputs(node, [inner.inputs[0], editor.ints(axes)])
    editor.set_attributes(node, {"axes": axes})
    return editor.set_inputs(node, inner.inputs)


RULES: Rules = [
    (["Transpose"], _merge),
    (["Transpose"], _cancel_across),
    (operators_with(Trait.REDUCES), _absorb_into_reduction),
]
