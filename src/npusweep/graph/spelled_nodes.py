"""A node's spelling, written out: its outputs for shape inference, and its parts for lowering."""

from collections.abc import Sequence
from typing import NamedTuple

import onnx_ir as ir

from npusweep.operators.spellings.speller import NotModelledError, Part, Speller, Spelling, Term
from npusweep.operators.table import entry_of
from npusweep.shapes.facts import UNKNOWN, Call, Fact, NotKnownError
from npusweep.shapes.onnx_definitions import REFUSALS, infer_from_schema


class Spelled(NamedTuple):
    parts: list[Part]
    outputs: dict[ir.Value, Term]


def spelled_outputs(call: Call, spelling: Spelling, *, may_assume: bool) -> list[Fact]:
    """A shape rule for any operator that has a spelling."""
    try:
        terms = spelling(Speller(call, _part_outputs, may_assume))
    except NotModelledError as variant:
        return list(variant.outputs)
    except NotKnownError:
        return infer_from_schema(call)
    return [UNKNOWN if term is None else term.fact for term in terms]


def spell(call: Call, spelling: Spelling) -> Spelled:
    """The parts that the node's named outputs need. `NotModelledError` says why there are none."""
    speller = Speller(call, _part_outputs, may_assume=True)
    try:
        terms = dict(enumerate(spelling(speller)))
    except NotKnownError:
        raise NotModelledError("its shapes are not known") from None
    except (ArithmeticError, IndexError, ValueError, *REFUSALS) as misfit:
        raise NotModelledError(f"its inputs or attributes don't fit it: {misfit}") from None
    outputs = {}
    for index, value in enumerate(call.node.outputs):
        if value.name:
            if (term := terms.get(index)) is None:
                raise NotModelledError(f"npusweep has no model of its output '{value.name}'")
            outputs[value] = term
    return Spelled(_needed(speller.parts, set(outputs.values())), outputs)


def _needed(parts: Sequence[Part], wanted: set[Term]) -> list[Part]:
    kept = []
    for part in reversed(parts):
        if not wanted.isdisjoint(part.outputs):
            kept.append(part)
            wanted.update(part.inputs)
    return kept[::-1]


def _part_outputs(call: Call) -> list[Fact]:
    if rule := entry_of(call.node.op_type).shape:
        return rule(call)
    # onnx's definitions refuse the integer types that quantised parts have.
    floats = [fact and Fact(ir.DataType.FLOAT, fact.shape) for fact in call.inputs]
    return infer_from_schema(Call(call.node, call.opset, floats))
