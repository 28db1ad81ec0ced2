"""What a rewrite rule is.

A rule is shown one node, and works in three steps:

    match     Is this my pattern? If not, it returns False.
    check     Is the rewrite right, and worth its size? If not, it returns `Refused` with the reason.
    rewrite   It edits the graph through the `Editor`, and returns True.

Users see every refusal, so a pattern leaves out what is ordinary. A residual Add after a Conv is no match for
the rule that folds a bias, and a BatchNormalization after a Conv with two readers is a refusal.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import onnx_ir as ir

from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.wiring import use_count


@dataclass(frozen=True, slots=True)
class Refused:
    """The pattern matched, and the node stays. It is false, like any result that left the graph unchanged.

    In `reason`, "it" is the node. A reason names operators but no nodes, so that equal ones can be grouped.
    """

    reason: str

    def __bool__(self) -> Literal[False]:
        return False


RuleResult: TypeAlias = bool | Refused
Rule: TypeAlias = Callable[[Editor, ir.Node], RuleResult]
# Each rule with the operators that it is shown, in the order in which the rules are tried.
Rules: TypeAlias = Sequence[tuple[Iterable[str], Rule]]


def needs_opset(opset: int, what: str) -> Refused:
    return Refused(f"{what} needs opset {opset}; export the model with that or a later one")


def still_needed(earlier: ir.Node) -> Refused:
    """For a rewrite that would change or remove `earlier`, whose output is not private to the node."""
    result = earlier.outputs[0]
    if result.is_graph_output():
        return Refused(f"the result of the {earlier.op_type} before it is also an output of the graph")
    if use_count(result) > 1:
        return Refused(f"the result of the {earlier.op_type} before it has a second reader")
    return Refused(f"it is in an If, Loop or Scan body, and the {earlier.op_type} before it is outside")
