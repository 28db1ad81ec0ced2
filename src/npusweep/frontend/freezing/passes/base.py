"""The type of a built-in freezing pass, and the function that builds a pass from a list of rules."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.rules.rule import Refused, Rule, Rules
from npusweep.frontend.freezing.settings import GraphFreezingConfig, GraphOptimization, Level
from npusweep.ir.shapes.facts import NotKnownError


@dataclass(frozen=True)
class FreezingPass:
    """A built-in pass. It runs if its `switch` is on and the optimisation level is at least `level`."""

    name: str
    switch: Callable[[GraphFreezingConfig], bool]
    level: Level
    run: Callable[[Editor], None]
    # An operator that users expect this pass to remove. Each such node that remains is reported with a
    # reason.
    expected_to_remove: str | None = None

    def is_allowed(self, config: GraphFreezingConfig, optimization: GraphOptimization) -> bool:
        return self.switch(config) and optimization.resolved_level >= self.level


def rule_runner(rules: Rules) -> Callable[[Editor], None]:
    """Return a function that visits every node once and applies the first rule that accepts the node.

    If a rule refuses a node, the first such reason is recorded in `Editor.refusals`.
    """
    by_operator: dict[str, list[Rule]] = {}
    for op_types, rule in rules:
        for op_type in op_types:
            by_operator.setdefault(op_type, []).append(rule)
    return lambda editor: _apply(by_operator, editor)


def _apply(rules: Mapping[str, Sequence[Rule]], editor: Editor) -> None:
    for node in editor.nodes():
        if (fitting := rules.get(node.op_type)) is None or node.graph is None or node.domain != "":
            continue
        for rule in fitting:
            try:
                result = rule(editor, node)
            except NotKnownError:
                # The rule needs a shape or constant that is unknown, so it can't tell whether the node
                # matches. Rules read everything before they edit, so no edit is half done. A rule that has
                # already matched catches this error itself and returns `Refused`.
                continue
            if result:
                break
            if isinstance(result, Refused):
                editor.refusals.setdefault(node, result.reason)
