"""The order in which the canonical rules run."""

from collections.abc import Callable, Sequence

from npusweep.frontend.freezing.canonical import (
    activations,
    arithmetic,
    attention,
    movement,
    normalisations,
    products,
    softmax,
)
from npusweep.frontend.freezing.canonical.blocked_layout import undo_blocked_layout
from npusweep.frontend.freezing.canonical.fused_layers import unfuse_layers
from npusweep.frontend.freezing.canonical.integer_operators import unfuse_integer_operators
from npusweep.frontend.freezing.canonical.quantising import without_quantising_steps
from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.passes.base import FreezingPass, rule_runner
from npusweep.frontend.freezing.rules.rule import Rule, Rules

# The limit on rounds of the clean-up passes. Few are needed, because each round enables few further edits.
_MOST_ROUNDS = 8


def _runner_for_shaped_nodes(rules: Rules) -> Callable[[Editor], None]:
    """Return a function that applies the rules, but skips each node whose output shape is unknown.

    Such a node may have invalid inputs, so it is left unchanged for lowering to report.
    """

    def if_shaped(rule: Rule) -> Rule:
        return lambda editor, node: editor.shape(node.outputs[0]) is not None and rule(editor, node)

    return rule_runner([(op_types, if_shaped(rule)) for op_types, rule in rules])


_fuse_single_operators = _runner_for_shaped_nodes([*normalisations.RULES, *activations.SINGLE_OPERATOR_RULES])
# Patterns are matched first, while their nodes are still as the exporter wrote them.
_find_patterns = _runner_for_shaped_nodes([*normalisations.RULES, *softmax.RULES, *activations.RULES])
_rewrite_scatters = _runner_for_shaped_nodes(movement.SCATTER_RULES)
_rewrite_operators = _runner_for_shaped_nodes([*arithmetic.RULES, *products.RULES, *movement.RULES])
_rewrite_attention = (
    attention.unfuse_attention,
    _runner_for_shaped_nodes(attention.SCALING_RULES),
    _runner_for_shaped_nodes(attention.RULES),
)


def to_canonical_form(scratch: Editor, tidying: Sequence[FreezingPass]) -> None:
    """Rewrite `scratch` into the canonical form.

    `tidying` lists the built-in passes to run again afterwards, because the rewrites may give them more to
    do.
    """
    start = scratch.edits
    for undo in (undo_blocked_layout, unfuse_layers, _rewrite_scatters):
        _run(scratch, undo)
    # The forms that were just undone blocked the built-in passes, so run those before matching any pattern.
    _tidy(scratch, tidying, start)
    start = scratch.edits
    _run(scratch, unfuse_integer_operators)
    _run(scratch, products.unfuse_products)
    with without_quantising_steps(scratch):
        for rules in (_find_patterns, _rewrite_operators, *_rewrite_attention):
            _run(scratch, rules)
        _tidy(scratch, tidying, start)


def _tidy(scratch: Editor, tidying: Sequence[FreezingPass], edits_when_tidy: int) -> None:
    seen = dict.fromkeys(tidying, edits_when_tidy)
    for step in list(tidying) * _MOST_ROUNDS:
        if seen[step] != scratch.edits:
            seen[step] = scratch.edits
            _run(scratch, step.run)


def fuse_operator_patterns(scratch: Editor) -> None:
    """Fuse each unfused normalisation, GELU and HardSwish into one node, whatever the opset and type.

    The fused node has the name and the output of the pattern's last node. No other operator changes.
    """
    with without_quantising_steps(scratch):
        _run(scratch, _fuse_single_operators)


def _run(scratch: Editor, step: Callable[[Editor], None]) -> None:
    with scratch.running_pass():
        step(scratch)
