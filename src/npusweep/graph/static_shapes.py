"""A fixed shape for every value: inferred where it can be, and otherwise assumed and reported.

A size that depends on the data is taken at its bound. Only one that has no bound is guessed.
"""

from math import prod

import onnx_ir as ir

from npusweep.errors import ModelError
from npusweep.graph import loop_limit
from npusweep.graph.aliases import channels_to_back, has_channels_last, plain_inputs
from npusweep.graph.node_names import node_label, operator_name
from npusweep.graph.shape_inference import MISFITS, Inference
from npusweep.graph.value_limits import OperandLimits
from npusweep.operators import control_flow, loop_growth
from npusweep.operators.fitted_operands import fitted_operand
from npusweep.operators.kinds import PRODUCT_CATEGORIES
from npusweep.operators.size_bounds import BOUNDS, REFITS, largest
from npusweep.operators.table import CATEGORY_OF, entry_of
from npusweep.shapes import dims
from npusweep.shapes.facts import UNKNOWN, Call, Fact, NotKnownError
from npusweep.shapes.onnx_values import subgraphs

# For these, an unknown output shape can only mean that the model's tensors don't fit each other.
_ALWAYS_SHAPED = {"convolution", "matmul", "pooling", "elementwise"}


class StaticShapes(Inference):
    """Inference that goes on past unknown operators and sizes that depend on the data."""

    def __init__(self, model: ir.Model) -> None:
        self.assumed: dict[ir.Value, tuple[int, ...]] = {}
        # Those of the assumed shapes that are the largest possible.
        self.bounded: set[ir.Value] = set()
        # The most passes of each Loop; None if nothing limits them.
        self.most_passes: dict[ir.Node, int | None] = {}
        # Products that don't take the shapes that were assumed before them, so that their MACs are unknown.
        self.unfitted: set[ir.Node] = set()
        # What is, or was computed from, an assumed shape; and whether its number of elements is still sure.
        self._unsure: dict[ir.Value, bool] = {}
        self._counters: dict[ir.Value, tuple[int, int]] = {}
        self._main_graph = model.graph
        super().__init__(model, trust_declared=True)

    def shape_of(self, value: ir.Value) -> tuple[int, ...]:
        return _pinned(self.facts.get(value, UNKNOWN).shape or ())

    def visit(self, node: ir.Node) -> None:
        super().visit(node)
        if doubts := [self._unsure[value] for value in node.inputs if value in self._unsure]:
            self._unsure.update(dict.fromkeys(node.outputs, all(doubts)))
            if entry_of(operator_name(node)).category in PRODUCT_CATEGORIES and self._is_shapeless(node):
                self._fit_an_operand(node)
        unsettled = [value for value in node.outputs if value.name and not _is_settled(self.facts[value])]
        bounds = dict(zip(node.outputs, self._bounds(node), strict=False)) if unsettled else {}
        for value in unsettled:
            fact = self.facts[value] = bounds.get(value, self.facts[value])
            if _is_settled(fact):
                self._assume(value, is_bound=True)
            elif fact.container is None:
                data = next(iter(plain_inputs(node)), None)
                source = UNKNOWN if data is None else self.facts.get(data, UNKNOWN)
                self._refuse_a_misfit(node, fact)
                guess = _guess(node, fact, _pinned(source.shape or ()))
                self.facts[value] = Fact(fact.dtype or source.dtype, guess)
                self._assume(value, is_bound=False)

    def _is_shapeless(self, node: ir.Node) -> bool:
        return self.facts[node.outputs[0]].shape is None

    def _fit_an_operand(self, node: ir.Node) -> None:
        """The model runs, so it is the assumed shape that is wrong and not the product's other operand."""
        for index, value in enumerate(plain_inputs(node)[:2]):
            if value not in self._unsure or len(node.inputs) < 2:
                continue
            fitted = fitted_operand(self.plain_call(node), index, keeps_count=self._unsure[value])
            if fitted is None:
                continue
            before = self.facts[value]
            self.facts[value] = Fact(
                before.dtype, channels_to_back(fitted) if has_channels_last(node) else fitted
            )
            super().visit(node)
            if not self._is_shapeless(node):
                self._assume(value, is_bound=value in self.bounded)
                return
            self.facts[value] = before
        self.unfitted.add(node)

    def _assume(self, value: ir.Value, *, is_bound: bool) -> None:
        """A sequence has no shape to report, so its largest part stands for it."""
        fact = self.facts[value]
        shapes = [_pinned(part.shape or ()) for part in fact.parts or [fact]]
        # What follows a guess may rest on it, and is then no bound either.
        is_sound = is_bound and len(self.bounded) == len(self.assumed)
        self.assumed[value] = max(shapes, key=prod)
        maker = value.producer()
        keeps_count = maker is not None and maker.op_type == "Reshape"
        self._unsure[value] = self._unsure.get(value, keeps_count)
        (self.bounded.add if is_sound else self.bounded.discard)(value)

    def _bounds(self, node: ir.Node) -> list[Fact]:
        op = operator_name(node)
        try:
            if op == "If":
                arms = [[self.facts[value] for value in arm.outputs] for arm in subgraphs(node)]
                return [_larger_arm(*pair) for pair in zip(*arms, self._facts_of(node), strict=True)]
            rule = BOUNDS.get(op) or (REFITS.get(op) if self.assumed else None)
            return [] if rule is None else rule(self.call(node), self._limits(node))
        except (NotKnownError, *MISFITS):
            return []

    def _facts_of(self, node: ir.Node) -> list[Fact]:
        return [self.facts[value] for value in node.outputs]

    def _limits(self, node: ir.Node) -> OperandLimits:
        return OperandLimits(node, self, self._counters)

    def _from_bodies(self, call: Call, rule: control_flow.ControlFlowRule) -> list[Fact]:
        return self._loop(call) if call.node.op_type == "Loop" else super()._from_bodies(call, rule)

    def _loop(self, call: Call) -> list[Fact]:
        """The body is left with the shapes of its largest pass. A Loop without a limit makes one pass."""
        node, body = call.node, call.attribute("body")
        initial = [call.fact(index) for index in range(2, len(call.inputs))]
        most = self.most_passes[node] = self._most_passes(call, initial)
        passes = 1 if most is None else most
        if most is not None:
            self._counters[body.inputs[0]] = 0, max(most - 1, 0)
        controls = control_flow.loop_controls(body)
        growth = loop_growth.follow(initial, passes, lambda state: self._graph(body, [*controls, *state])[1:])
        outputs = growth.final + [control_flow.stacked(fact, passes) for fact in growth.scanned]
        self.facts.update(zip(node.outputs, outputs, strict=False))
        unsure = [body.inputs[2 + at] for at in growth.changing if initial[at].container is None]
        if control_flow.sure_passes(call, self.facts[body.outputs[0]]) != passes:
            unsure += [node.outputs[at] for at in growth.changing] + list(node.outputs[len(initial) :])
        for value in unsure:
            if value.name:
                self._assume(value, is_bound=most is not None)
        return outputs

    def _most_passes(self, call: Call, initial: list[Fact]) -> int | None:
        limit = loop_limit.stated_limit(call, self._limits(call.node))
        if limit is not None or (comparison := loop_limit.comparison_of(call)) is None:
            return limit
        body = call.attribute("body")
        # The first pass's values must not be taken for those of every pass.
        state = [fact._replace(content=None) for fact in initial]
        self._graph(body, [*control_flow.loop_controls(body), *state])
        return loop_limit.counted_limit(call, comparison, self._limits)

    def _refuse_a_misfit(self, node: ir.Node, fact: Fact) -> None:
        # The model may be right if we guessed an earlier shape, or if an If keeps this arm from running.
        blameless = bool(self.assumed) or node.graph is not self._main_graph
        if fact.shape is None and CATEGORY_OF.get(operator_name(node)) in _ALWAYS_SHAPED and not blameless:
            shapes = ", ".join(str(list(self.shape_of(value))) for value in node.inputs if value is not None)
            name = node_label(node)
            raise ModelError(f"node '{name}' ({node.op_type}) can't take inputs of shapes {shapes}.")


def _is_settled(fact: Fact) -> bool:
    return fact.parts is not None or dims.is_static(fact.shape)


def _larger_arm(first: Fact, second: Fact, merged: Fact) -> Fact:
    """`merged` is what holds for both arms of an If."""
    if first.parts is not None and second.parts is not None:
        return max(first, second, key=lambda fact: loop_growth.elements([fact]))
    return (
        largest([first, second]) if dims.is_static(first.shape) and dims.is_static(second.shape) else merged
    )


def _pinned(shape: dims.Shape) -> tuple[int, ...]:
    return tuple(size if isinstance(size, int) else 1 for size in shape)


def _guess(node: ir.Node, fact: Fact, source: tuple[int, ...]) -> tuple[int, ...]:
    """As large as the first input."""
    if fact.shape is None:
        return source
    if node.op_type == "Reshape":
        shape = list(_pinned(fact.shape))
        free = next(axis for axis, size in enumerate(fact.shape) if not isinstance(size, int))
        shape[free] = prod(source) // max(1, prod(shape))
        return tuple(shape)
    if len(source) != len(fact.shape):
        return _pinned(fact.shape)
    return tuple(
        size if isinstance(size, int) else like for size, like in zip(fact.shape, source, strict=True)
    )
