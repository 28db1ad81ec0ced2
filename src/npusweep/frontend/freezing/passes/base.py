"""What a pass is, and how a list of rules becomes one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.rules.rule import Refused, Rule, Rules
from npusweep.frontend.freezing.settings import GraphFreezingConfig, GraphOptimization, Level
from npusweep.ir.shapes.facts import NotKnownError


@dataclass(frozen=True)
class FreezingPass:
    """One sweep over a model, allowed by a switch of `GraphFreezingConfig` and from a level upwards."""

    name: str
    switch: Callable[[GraphFreezingConfig], bool]
    level: Level
    run: Callable[[Editor], None]
    # An operator that users expect this pass to remove. Every such node that stays is given a reason.
    expected_to_remove: str | None = None

    def is_allowed(self, config: GraphFreezingConfig, optimization: GraphOptimization) -> bool:
        return self.switch(config) and optimization.resolved_level >= self.level


def rule_runner(rules: Rules) -> Callable[[Editor], None]:
    """Visit every node once, applying the first rule that accepts it, and noting the first refusal."""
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
                # The rule can't tell whether this is its pattern. Rules ask before they edit, so nothing
                # is half done. One that has already matched catches this itself, and refuses.
                continue
            if result:
                break
            if isinstance(result, Refused):
                editor.refusals.setdefault(node, result.reason)
