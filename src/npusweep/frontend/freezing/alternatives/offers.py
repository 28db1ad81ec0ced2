"""Offer alternatives for the operators that a device may lack, and apply the alternatives that it chooses.

A sweep lowers each model once for all devices. So `lower_with_alternatives` attaches every applicable
alternative to the graph, and each device's compiler picks the alternatives that make the model faster.
`apply_alternatives` writes one device's choices into the ONNX model.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import onnx_ir as ir

from npusweep.frontend.freezing.alternatives import elementwise_rules, spatial_rules
from npusweep.frontend.freezing.alternatives.site import AlternativeRule, Site
from npusweep.frontend.freezing.alternatives.target import Target
from npusweep.frontend.freezing.canonical.form import fuse_operator_patterns
from npusweep.frontend.freezing.canonical.operands import is_real
from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import is_literal, is_stand_in, walk
from npusweep.frontend.freezing.model_copy import copy_model
from npusweep.frontend.freezing.narrow_types import is_dequantised_before, is_quantised_after
from npusweep.frontend.freezing.outcome import Refusal
from npusweep.frontend.freezing.rules.rule import Refused
from npusweep.ir.graph.compute_graph import Alternative, ComputeGraph
from npusweep.ir.inference.node_names import node_label
from npusweep.ir.lowering.from_onnx import lower
from npusweep.ir.model import Model
from npusweep.ir.operators.entry import Trait
from npusweep.ir.operators.table import entry_of, operators_with
from npusweep.ir.shapes.facts import NotKnownError

# If several rules apply to one node, a device takes the first alternative that it can run.
RULES = (*elementwise_rules.RULES, *spatial_rules.RULES)
# Choosing alternatives needs timings, and so fixed sizes. A dynamic batch is assumed to be 1, and any other
# dynamic dimension is assumed to have this size.
_TRIAL_SIZE = 64
_RESHAPES = operators_with(Trait.RESHAPES)
_NOT_KNOWN = "its alternative needs a constant operand or a fixed size"
_NO_FASTER = "no alternative would both run on the NPU and save time"

_BREAKS_A_GROUP = (
    "its alternative would put unquantised values between its DequantizeLinear and QuantizeLinear"
)


class _Offer(NamedTuple):
    rule: AlternativeRule
    site: Site
    results: Sequence[ir.Value]


def lower_with_alternatives(model: Model, editor: Editor) -> ComputeGraph:
    """Lower the scratch copy of the model in `editor`, and attach every applicable alternative to the graph.

    Each alternative's nodes are first added to the copy beside the node that they could replace, with no
    consumers, so that they are lowered too.
    """
    _name_nodes(editor)
    offers = [offer for node in list(walk(editor.model.graph)) for offer in _offers(editor, node, RULES)]
    added = {node.name for offer in offers for node in offer.site.added}
    graph = lower(replace(model, onnx=editor.model), spare=added)
    by_name = {node.name: node for node in graph.nodes if node.op != "Constant"}
    alternatives = tuple(
        Alternative(
            offer.rule.name,
            offer.site.node.name or "",
            tuple(by_name[node.name] for node in offer.site.added if node.name in by_name),
            tuple(value.name or "" for value in offer.results),
        )
        for offer in offers
        # Skip an alternative in a subgraph that was not lowered. Skip one that reads only constants too,
        # because constant folding handles its node.
        if (result := graph.tensors.get(offer.results[0].name or "")) and not result.constant
    )
    nodes = [node for node in graph.nodes if node.op == "Constant" or node.name not in added]
    return replace(graph, nodes=nodes, alternatives=alternatives)


def apply_alternatives(editor: Editor, target: Target) -> list[Refusal]:
    """Apply the alternatives that make the model faster on the device.

    Returns a refusal for each node that the device lacks and whose alternative was not applied.
    """
    _name_nodes(editor)
    trial = copy_model(editor.model)
    for value in trial.graph.inputs:
        if value.shape is not None:
            guesses = (1, *[_TRIAL_SIZE] * len(value.shape))
            value.shape = ir.Shape(
                [
                    size if isinstance(size, int) and size >= 0 else guesses[axis]
                    for axis, size in enumerate(value.shape)
                ]
            )
    scratch = Editor(trial)
    fuse_operator_patterns(scratch)
    scratch.refusals.clear()
    graph = lower_with_alternatives(Model("the model", trial), scratch)
    chosen = {alternative.node: alternative.rule for alternative in target.chosen_alternatives(graph)}
    breaking = {
        alternative.node
        for alternative in graph.alternatives
        if chosen.get(alternative.node) == alternative.rule and not _is_one_for_one(alternative)
    } & {node.name for node in editor.nodes() if is_dequantised_before(node) and is_quantised_after(node)}
    for node in [node for node in editor.nodes() if node.name not in breaking]:
        rules = [rule for rule in RULES if rule.name == chosen.get(node.name or "")]
        for offer in _offers(editor, node, rules):
            for old, new in zip(node.outputs, offer.results, strict=True):
                editor.replace(old, new)
            # The last new node that is not a reshape takes the old name, so that users recognise the layer.
            working = [added for added in offer.site.added if added.op_type not in _RESHAPES]
            working[-1].name = node.name
    reasons = {node.name: reason for node, reason in scratch.refusals.items()}
    reasons |= {
        alternative.node: _NO_FASTER for alternative in graph.alternatives if alternative.node not in chosen
    }
    # A chosen node remains in the model if its alternative depended on a size that the trial only assumed.
    reasons |= dict.fromkeys(chosen, _NOT_KNOWN)
    reasons |= dict.fromkeys(breaking, _BREAKS_A_GROUP)
    # An unfused GELU is one operator in `graph`, named after its last node, so match by operator as well.
    lacking = {(node.name, node.op) for node in graph.nodes if not target.supports(node.op)}
    return [
        Refusal(node_label(node), node.op_type, f"the device lacks it, and {reasons[node.name]}")
        for node in walk(editor.model.graph)
        if node.name in reasons and (node.name, node.op_type) in lacking
    ]


def _is_one_for_one(alternative: Alternative) -> bool:
    """Return whether the alternative is one operator without weights.

    Only such an alternative can replace a node between a DequantizeLinear and a QuantizeLinear.
    """
    return len(alternative.nodes) == 1 and alternative.nodes[0].op not in operators_with(
        Trait.HAS_WEIGHTS, Trait.SCALES
    )


def _offers(editor: Editor, node: ir.Node, rules: Sequence[AlternativeRule]) -> Iterator[_Offer]:
    fitting = [rule for rule in rules if node.op_type in rule.op_types and node.domain == ""]
    if not fitting or is_stand_in(node) or all(value is None or is_literal(value) for value in node.inputs):
        return
    if not is_real(editor, node.outputs[0]) and entry_of(node.op_type).category != "movement":
        editor.refusals[node] = "on integers its alternative would round or overflow differently"
        return
    for rule in fitting:
        site = Site(editor, node)
        try:
            built = rule.build(site)
        except NotKnownError:
            built = Refused(_NOT_KNOWN)
        if isinstance(built, Refused):
            editor.refusals.setdefault(node, built.reason)
        elif built:
            yield _Offer(rule, site, built)


def _name_nodes(editor: Editor) -> None:
    """Give every unnamed node a unique name, because an alternative refers to its node by name."""
    nodes = list(walk(editor.model.graph))
    taken = {node.name for node in nodes}
    for node in nodes:
        if not node.name:
            node.name = node.outputs[0].name or node.op_type
            while node.name in taken:
                node.name += "_"
            taken.add(node.name)
