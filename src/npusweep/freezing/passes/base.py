"""What a pass is, and how a table of rules becomes one."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from npusweep.config.optimization import GraphFreezingConfig, GraphOptimization, Stage
from npusweep.freezing.editor import Editor, Rule
from npusweep.shapes.facts import NotKnownError

# Each rule with the operators that it looks at, in the order of trial.
Rules: TypeAlias = Sequence[tuple[Iterable[str], Rule]]


@dataclass(frozen=True)
class Pass:
    """One sweep over a model, allowed by a switch of `GraphFreezingConfig` and from a level upwards."""

    name: str
    switch: Callable[[GraphFreezingConfig], bool]
    stage: Stage
    run: Callable[[Editor], None]

    def is_allowed(self, config: GraphFreezingConfig, optimization: GraphOptimization) -> bool:
        return self.switch(config) and optimization.stage >= self.stage


def sweep(rules: Rules) -> Callable[[Editor], None]:
    """Visit every node once, applying the first rule that fits it."""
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
                if rule(editor, node):
                    break
            except NotKnownError:
                # Rules ask before they edit, so this one simply does not apply.
                continue
