"""The type of a rewrite rule, and common reasons for refusing a rewrite.

A rule is a function that is called with one node, and works in three steps:

    match     If the node is not the rule's pattern, return False.
    check     If the rewrite would be wrong or would enlarge the model, return `Refused` with the reason.
    rewrite   Edit the graph through the `Editor`, and return True.

Users see every refusal, so a rule must not match nodes that nobody expects to be rewritten. For example, the
rule that folds a bias does not match a residual Add after a Conv. It does match a BatchNormalization after a
Conv that has two consumers, and refuses it.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import onnx_ir as ir

from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.wiring import use_count


@dataclass(frozen=True, slots=True)
class Refused:
    """A rule's result when its pattern matched but the node can't be rewritten.

    An instance is falsy, like every result that leaves the graph unchanged. Reports show `reason` beside the
    node, which the text calls "it". A reason names operators but not nodes, so that equal reasons can be
    grouped.
    """

    reason: str

    def __bool__(self) -> Literal[False]:
        return False


RuleResult: TypeAlias = bool | Refused
Rule: TypeAlias = Callable[[Editor, ir.Node], RuleResult]
# A list of rules in the order in which they are tried, each with the operator types that it is called for.
Rules: TypeAlias = Sequence[tuple[Iterable[str], Rule]]


def needs_opset(opset: int, what: str) -> Refused:
    return Refused(f"{what} needs opset {opset}; export the model with that or a later one")


def still_needed(earlier: ir.Node) -> Refused:
    """Return the refusal for a rewrite that would change the node `earlier`, whose output has other uses."""
    result = earlier.outputs[0]
    if result.is_graph_output():
        return Refused(f"the result of the {earlier.op_type} before it is also an output of the graph")
    if use_count(result) > 1:
        return Refused(f"the result of the {earlier.op_type} before it has a second consumer")
    return Refused(f"it is in an If, Loop or Scan body, and the {earlier.op_type} before it is outside")
