"""Run a node's expansion, to get its output shapes for inference or its basic operators for lowering."""

from collections.abc import Sequence
from typing import NamedTuple

import onnx_ir as ir

from npusweep.ir.operators.expansions.expander import Expander, Expansion, NotModelledError, Part, Term
from npusweep.ir.operators.table import entry_of
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.facts import UNKNOWN, Call, Fact, NotKnownError
from npusweep.ir.shapes.onnx_definitions import REFUSALS, infer_from_schema, is_malformed

_WIDE_TYPES = (ir.DataType.FLOAT, ir.DataType.INT64)


class ExpandedNode(NamedTuple):
    """The basic operators (`parts`) that replace a node, and the term that replaces each of its outputs.

    Every term has a static shape, and each output is the result of a part.
    """

    parts: list[Part]
    outputs: dict[Term, ir.Value]


def expanded_outputs(call: Call, expansion: Expansion, *, may_assume: bool) -> list[Fact]:
    """Infer a node's outputs by running its expansion. This is the shape rule of expanded operators."""
    try:
        terms = expansion(Expander(call, _part_outputs, may_assume))
    except NotModelledError as variant:
        return list(variant.outputs)
    except NotKnownError:
        return infer_from_schema(call)
    return [UNKNOWN if term is None else Fact(term.dtype, term.fact.shape) for term in terms]


def expand(call: Call, expansion: Expansion) -> ExpandedNode:
    """Expand the node, keeping only the parts that its named outputs need.

    Raises `NotModelledError`, with the reason, if the node can't be expanded.
    """
    expander = Expander(call, _part_outputs, may_assume=True)
    try:
        outputs = _outputs(expander, expansion(expander))
        parts = _needed(expander.parts, set(outputs))
        if not all(dims.is_static(term.shape) for part in parts for term in (*part.inputs, *part.outputs)):
            raise NotKnownError
    except NotKnownError:
        raise NotModelledError("its shapes are not known") from None
    except (ArithmeticError, IndexError, ValueError, *REFUSALS) as mismatch:
        raise NotModelledError(f"its inputs or attributes don't fit its operator: {mismatch}") from None
    return ExpandedNode(parts, outputs)


def _outputs(expander: Expander, terms: Sequence[Term | None]) -> dict[Term, ir.Value]:
    made = {term for part in expander.parts for term in part.outputs}
    outputs = {}
    for index, value in enumerate(expander.call.node.outputs):
        if not value.name:
            continue
        if index >= len(terms) or (term := terms[index]) is None:
            raise NotModelledError(f"npusweep has no model of its output '{value.name}'")
        if term not in made or term in outputs:
            term = expander.op("Identity", term, label="view" if made else "")
        outputs[term] = value
    return outputs


def _needed(parts: Sequence[Part], wanted: set[Term]) -> list[Part]:
    kept = []
    for part in reversed(parts):
        if outputs := tuple(term for term in part.outputs if term in wanted):
            kept.append(part._replace(outputs=outputs))
            wanted.update(part.inputs)
    return kept[::-1]


def _part_outputs(call: Call) -> list[Fact]:
    rule = entry_of(call.node.op_type).shape
    try:
        return rule(call) if rule else infer_from_schema(_on_floats(call))
    except NotKnownError:
        return infer_from_schema(_on_floats(call))
    except (AttributeError, TypeError):
        # The part inherits the node's attributes, so the error may come from a malformed model and not from a
        # bug.
        if is_malformed(_on_floats(call)):
            raise ValueError("an attribute is missing or has the wrong type") from None
        raise


def _on_floats(call: Call) -> Call:
    """Return the call with narrow input types replaced by float, because onnx's schemas refuse them."""
    facts = [
        fact if fact is None or fact.dtype in _WIDE_TYPES else Fact(ir.DataType.FLOAT, fact.shape)
        for fact in call.inputs
    ]
    return Call(call.node, call.opset, facts)
