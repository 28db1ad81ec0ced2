"""A fixed shape for every value, and what each rests on.

A size that depends on the data is pinned, measured on a sample or taken at its bound, in that order. Only the
result of an operator that npusweep doesn't know is guessed. Where a size stays open, or a node can't run,
inference goes on with a placeholder, so that `check` can report all that the user has to give.
"""

from collections.abc import Collection, Iterable, Iterator
from enum import IntEnum
from functools import cached_property
from math import prod
from typing import NamedTuple

import onnx_ir as ir

from npusweep.errors import ModelError
from npusweep.graph import loop_limit
from npusweep.graph.aliases import channels_to_back, has_channels_last, plain_inputs
from npusweep.graph.node_names import operator_name
from npusweep.graph.shape_inference import MISFITS, Inference, is_unknown
from npusweep.graph.size_faults import (
    CannotRunAtSizesError,
    OpenSize,
    OpenSizesError,
    misfit_text,
    named,
    shown_shape,
)
from npusweep.graph.value_limits import OperandLimits
from npusweep.operators import control_flow, loop_growth
from npusweep.operators.fitted_operands import fitted_operand
from npusweep.operators.kinds import PRODUCT_CATEGORIES, Shape
from npusweep.operators.reader_bounds import bounds_on_symbols
from npusweep.operators.size_bounds import BOUNDS, REFITS, BoundRule, largest
from npusweep.operators.table import ALIASES, entry_of
from npusweep.shapes import dims
from npusweep.shapes.facts import UNKNOWN, Call, Fact, NotKnownError
from npusweep.shapes.known_sizes import KnownSizes
from npusweep.shapes.onnx_values import subgraphs

_NO_SIZES = KnownSizes()


class Basis(IntEnum):
    """What a size rests on, if it doesn't follow from the inputs' shapes. Later ones are less sure."""

    PINNED = 1
    MEASURED = 2
    BOUND = 3
    GUESS = 4
    PLACEHOLDER = 5


class Passes(NamedTuple):
    """How often a Loop's body runs. There is no basis if the model itself fixes that."""

    number: int
    basis: Basis | None


class Dependence(NamedTuple):
    """The least sure of the sizes that a value's shape follows from."""

    basis: Basis
    origin: OpenSize


class StaticShapes(Inference):
    """Inference that goes on past unknown operators and sizes that depend on the data."""

    def __init__(
        self, model: ir.Model, sizes: KnownSizes = _NO_SIZES, spare: Collection[str | None] = ()
    ) -> None:
        """`spare` names nodes that are only on offer, whose faults are not the model's."""
        self._spare = spare
        # The values whose shapes inference could not give.
        self.bases: dict[ir.Value, Basis] = {}
        self.dependences: dict[ir.Value, Dependence] = {}
        self.passes: dict[ir.Node, Passes] = {}
        # The arms that each If can take, and why it can't take the other one at these sizes.
        self.arms: dict[ir.Node, list[ir.Graph]] = {}
        self.dropped_arms: dict[ir.Node, str] = {}
        # Products that don't take the shapes that were guessed before them, so that their MACs are unknown.
        self.unfitted: set[ir.Node] = set()
        self._sizes = sizes
        self._counters: dict[ir.Value, tuple[int, int]] = {}
        self._reader_bounds: dict[ir.Graph, dict[str, int]] = {}
        # These three hold for each node's latest visit: a Loop's body is visited for several passes.
        self._refusals: dict[ir.Node, str] = {}
        self._contradictions: dict[ir.Node, str] = {}
        self._open: dict[ir.Node, list[OpenSize]] = {}
        super().__init__(model, trust_declared=True)

    def shape_of(self, value: ir.Value) -> Shape:
        return _with_ones(self.facts.get(value, UNKNOWN).shape or ())

    @property
    def depends_on_data(self) -> bool:
        """Whether samples could settle a size that is not pinned."""
        bases = {*self.bases.values(), *(passes.basis for passes in self.passes.values())}
        return not bases.isdisjoint((Basis.BOUND, Basis.PLACEHOLDER))

    def check_runs(self) -> None:
        """Raises `ModelError` if a node can't run, or a pinned size contradicts the model."""
        for node in self._reached(self._model.graph) if self._contradictions else ():
            if node in self._contradictions:
                raise ModelError(self._contradictions[node])
        if refusal := self._refusal_in(self._model.graph):
            raise CannotRunAtSizesError(refusal)

    def open_sizes(self) -> list[OpenSize]:
        nodes = self._reached(self._model.graph) if self._open else ()
        return list({size.name: size for node in nodes for size in self._open.get(node, ())}.values())

    def check(self) -> None:
        """As `check_runs`, and raises `OpenSizesError` if any shape is only a placeholder."""
        self.check_runs()
        if sizes := self.open_sizes():
            raise OpenSizesError(sizes)

    def _reached(self, graph: ir.Graph) -> Iterator[ir.Node]:
        for node in graph:
            yield node
            for body in self._bodies_run(node):
                yield from self._reached(body)

    def _bodies_run(self, node: ir.Node) -> list[ir.Graph]:
        if node in self.passes:
            return subgraphs(node) if self.passes[node].number else []
        return self.arms.get(node, subgraphs(node) if operator_name(node) == "Scan" else [])

    def _refusal_in(self, graph: ir.Graph) -> str | None:
        return next(filter(None, map(self._refusals.get, graph)), None) if self._refusals else None

    def visit(self, node: ir.Node) -> None:
        if self.dependences or self._refusals:
            self._forget(node)
        super().visit(node)
        dependence = None
        if self.dependences:
            results = (value for body in self._bodies_run(node) for value in body.outputs)
            dependence = self._least_sure([*node.inputs, *results])
            for value in node.outputs:
                self._depend(value, dependence)
        if is_unknown(node, self._opsets.get(node.domain, 0)):
            self._guess_outputs(node)
            return
        if node in self.misfits:
            self._explain_misfit(node, dependence)
        for value in node.outputs:
            if value.name and not _is_settled(self.facts[value]):
                self._settle(node, value, dependence)
        if node.name in self._spare:
            self._forget(node)

    def _forget(self, node: ir.Node) -> None:
        for findings in (self._refusals, self._contradictions, self._open):
            findings.pop(node, None)
        for value in node.outputs:
            self.bases.pop(value, None)
            self.dependences.pop(value, None)

    def _least_sure(self, values: Iterable[ir.Value | None]) -> Dependence | None:
        found = [self.dependences[value] for value in values if value in self.dependences]
        return max(found, key=lambda one: one.basis, default=None)

    def _depend(self, value: ir.Value, dependence: Dependence | None) -> None:
        if dependence is not None and dependence.basis > self.dependences.get(value, (0,))[0]:
            self.dependences[value] = dependence

    def _take(self, node: ir.Node, value: ir.Value, fact: Fact, basis: Basis) -> None:
        origin = OpenSize(value.name or "", node, self.facts[value].shape)
        before = self.dependences.get(value)
        if basis <= Basis.MEASURED:
            self.dependences[value] = Dependence(basis, origin)
        elif basis is Basis.BOUND and before is not None and before.basis is Basis.GUESS:
            basis = Basis.GUESS  # a bound that follows from a guess is no bound
        self._depend(value, Dependence(basis, origin))
        self.facts[value], self.bases[value] = fact, basis

    def _take_known(self, node: ir.Node, value: ir.Value, possible: dims.Shape | None) -> bool:
        """Give the value its pinned or measured shape, if it has one that agrees with `possible`."""
        for sizes, basis in ((self._sizes.pinned, Basis.PINNED), (self._sizes.measured, Basis.MEASURED)):
            shape = sizes.shapes.get(value.name or "")
            if shape is not None and dims.allows(possible, shape):
                self._take(node, value, Fact(self._dtype_of(node, value), shape), basis)
                return True
        return False

    def _guess_outputs(self, node: ir.Node) -> None:
        """Of an unknown operator. Even a shape that the model declares may be from before it was pinned."""
        for value in node.outputs:
            fact = self.facts[value]
            if not value.name or (fact.container is None and self._take_known(node, value, None)):
                continue
            if _is_settled(fact) or fact.container is not None:
                self._depend(value, Dependence(Basis.GUESS, OpenSize(value.name, node, fact.shape)))
            else:
                self._take_first_input(node, value, Basis.GUESS)

    def _take_first_input(self, node: ir.Node, value: ir.Value, basis: Basis) -> None:
        shape = _like(self.facts[value].shape, _with_ones(self._first_input(node).shape or ()))
        self._take(node, value, Fact(self._dtype_of(node, value), shape), basis)

    def _first_input(self, node: ir.Node) -> Fact:
        data = next(iter(plain_inputs(node)), None)
        return UNKNOWN if data is None else self.facts.get(data, UNKNOWN)

    def _dtype_of(self, node: ir.Node, value: ir.Value) -> ir.DataType | None:
        return self.facts[value].dtype or self._first_input(node).dtype

    @cached_property
    def _symbolic(self) -> Inference:
        """What holds whatever the data is, with a symbol for each size that depends on it."""
        return Inference(self._model, trust_declared=False)

    def _explain_misfit(self, node: ir.Node, dependence: Dependence | None) -> None:
        """Blame the model or a pinned size. Any other size may give way to one that fits."""
        text = misfit_text(self.call(node), self.misfits[node])
        if dependence is None or node in self._symbolic.misfits:
            self._refusals[node] = text
        elif dependence.basis is Basis.PINNED:
            self._contradictions[node] = f"`sizes` contradicts the model: with them, {text}"
        elif entry_of(operator_name(node)).category in PRODUCT_CATEGORIES and self._is_shapeless(node):
            self._fit_an_operand(node)

    def _settle(self, node: ir.Node, value: ir.Value, dependence: Dependence | None) -> None:
        fact, op = self.facts[value], operator_name(node)
        rests_on = None if dependence is None else dependence.basis
        if node in self._refusals or node in self._contradictions:
            self._take_first_input(node, value, Basis.PLACEHOLDER)
            return
        is_misfit = node in self.misfits
        bound = self._bound(node, value, REFITS.get(op) if is_misfit and op in REFITS else BOUNDS.get(op))
        if fact.container is None and self._take_known(node, value, fact.shape):
            if self.bases[value] is Basis.PINNED and rests_on in (None, Basis.PINNED):
                self._check_pin(node, value, bound)
        elif _is_settled(bound):
            self._take(node, value, bound, Basis.BOUND)
        elif fact.container is not None:
            self.facts[value] = bound
        elif (is_misfit and rests_on is Basis.GUESS) or (node.domain and op not in ALIASES):
            # Outside the standard domain, a node whose shapes are not known is lowered as an unknown one.
            self._take_first_input(node, value, Basis.GUESS)
        elif is_misfit:
            if dependence is not None and rests_on is not Basis.PLACEHOLDER:
                self._open.setdefault(node, []).append(dependence.origin)
            self._take_first_input(node, value, Basis.PLACEHOLDER)
        elif dims.is_static(allowed := self._allowed_by_readers(node, value)):
            self._take(node, value, Fact(self._dtype_of(node, value), allowed), Basis.BOUND)
        else:
            self._open.setdefault(node, []).append(OpenSize(value.name or "", node, allowed))
            self._take_first_input(node, value, Basis.PLACEHOLDER)

    def _check_pin(self, node: ir.Node, value: ir.Value, bound: Fact) -> None:
        shape, most, count = self.shape_of(value), dims.static(bound.shape), self._first_input(node).shape
        said = (
            f"`sizes` contradicts the model: it makes '{value.name}' {shown_shape(shape)}, but {named(node)}"
        )
        if most is not None and len(most) == len(shape) and any(map(int.__gt__, shape, most)):
            self._contradictions[node] = f"{said} gives at most {shown_shape(most)}."
        elif node.op_type == "Reshape" and dims.size(count) != prod(shape):
            self._contradictions[node] = f"{said} keeps the {dims.size(count):,} elements of its input."

    def _is_shapeless(self, node: ir.Node) -> bool:
        return self.facts[node.outputs[0]].shape is None

    def _fit_an_operand(self, node: ir.Node) -> None:
        """The model runs, so it is the assumed shape that is wrong and not the product's other operand."""
        for index, value in enumerate(plain_inputs(node)[:2]):
            if value not in self.dependences or len(node.inputs) < 2:
                continue
            if (fitted := fitted_operand(self.plain_call(node), index)) is None:
                continue
            before = self.facts[value]
            self.facts[value] = Fact(
                before.dtype, channels_to_back(fitted) if has_channels_last(node) else fitted
            )
            super().visit(node)
            if not self._is_shapeless(node):
                self.bases[value] = self.dependences[value].basis
                return
            self.facts[value] = before
            super().visit(node)
        if (dependence := self._least_sure(node.inputs)) and dependence.basis is Basis.GUESS:
            self.unfitted.add(node)

    def _bound(self, node: ir.Node, value: ir.Value, rule: BoundRule | None) -> Fact:
        """The value's largest shape, or its fact as it is if nothing limits it."""
        place = value.index() or 0
        try:
            if node in self.arms:
                first, second = (self.facts[arm.outputs[place]] for arm in self.arms[node])
                return _larger_arm(first, second, self.facts[value])
            return self.facts[value] if rule is None else rule(self.call(node), self._limits(node))[place]
        except (NotKnownError, *MISFITS):
            return self.facts[value]

    def _allowed_by_readers(self, node: ir.Node, value: ir.Value) -> dims.Shape | None:
        """Only the nodes of the value's own graph are sure to run whenever it is made."""
        shape, inferred, graph = self._symbolic.facts[value].shape, self.facts[value].shape, node.graph
        if shape is None or inferred is None or graph is None or len(shape) != len(inferred):
            return inferred
        if graph not in self._reader_bounds:
            self._reader_bounds[graph] = bounds_on_symbols(map(self._symbolic.call, graph))
        allowed = dims.substituted(shape, self._reader_bounds[graph])
        return tuple(a if isinstance(a, int) else b for a, b in zip(inferred, allowed, strict=True))

    def _limits(self, node: ir.Node) -> OperandLimits:
        return OperandLimits(node, self, self._counters)

    def _from_bodies(self, call: Call, rule: control_flow.ControlFlowRule) -> list[Fact]:
        node = call.node
        inherited = self._least_sure(node.inputs)
        for value in (value for body in subgraphs(node) for value in body.inputs):
            self.bases.pop(value, None)
            self.dependences.pop(value, None)
            self._depend(value, inherited)
        if node.op_type == "Loop":
            return self._loop(call)
        outputs = super()._from_bodies(call, rule)
        if node.op_type == "If":
            return self._if(call, outputs)
        if refusal := self._refusal_in(call.attribute("body")):
            self._refusals[node] = refusal
        return outputs

    def _if(self, call: Call, outputs: list[Fact]) -> list[Fact]:
        """An arm that can't run at these sizes is for other inputs, such as another sample rate."""
        node, condition = call.node, call.fact().array
        arms = [call.attribute(name) for name in ("then_branch", "else_branch")]
        if condition is not None:
            arms = [arms[0 if condition.item() else 1]]
        refusals = {arm: refusal for arm in arms if (refusal := self._refusal_in(arm))}
        self.arms[node] = [arm for arm in arms if arm not in refusals] or arms
        self.dropped_arms.pop(node, None)
        if refusals:
            findings = self._refusals if len(refusals) == len(arms) else self.dropped_arms
            findings[node] = next(iter(refusals.values()))
        return [self.facts[value] for value in self.arms[node][0].outputs] if refusals else outputs

    def _loop(self, call: Call) -> list[Fact]:
        """The body is left with the shapes of its largest pass."""
        node, body = call.node, call.attribute("body")
        initial = [call.fact(index) for index in range(2, len(call.inputs))]
        count = OpenSize(body.inputs[0].name or "", node, None, is_count_of_passes=True)
        most = self._most_passes(call, initial)
        number, basis = self._passes_of(count.name, most)
        self._counters.pop(body.inputs[0], None)
        if basis is not Basis.PLACEHOLDER:
            self._counters[body.inputs[0]] = 0, max(number - 1, 0)
        controls, refusals = control_flow.loop_controls(body), []

        def one_pass(state: list[Fact]) -> list[Fact]:
            results = self._graph(body, [*controls, *state])[1:]
            refusals.append(self._refusal_in(body))
            return results

        growth = loop_growth.follow(initial, number, one_pass)
        outputs = growth.final + [control_flow.stacked(fact, number) for fact in growth.scanned]
        self.facts.update(zip(node.outputs, outputs, strict=False))
        sure = control_flow.sure_passes(call, self.facts[body.outputs[0]])
        if basis is Basis.PINNED and (sure not in (None, number) or (most is not None and number > most)):
            self._contradictions[node] = (
                f"`sizes` contradicts the model: it gives {named(node)} {number:,} passes, "
                f"but that makes {'at most ' * (sure is None)}{most:,}."
            )
        self.passes[node] = Passes(number, None if sure == number else basis)
        if number and (refusal := next(filter(None, refusals), None)):
            if refusals[0] or self.passes[node].basis is not Basis.BOUND:
                self._refusals[node] = refusal
            else:
                basis = Basis.PLACEHOLDER  # the Loop must stop before the pass that can't run
        if basis is Basis.PLACEHOLDER:
            self._open[node] = [count]
        for at in growth.changing:
            if initial[at].container is None:
                self.bases[body.inputs[2 + at]] = max(basis, Basis.BOUND)
        for at, value in enumerate(node.outputs):
            if sure != number and value.name and (at >= len(initial) or at in growth.changing):
                self.bases[value] = basis
                self._depend(value, Dependence(basis, count))
        return [self._as_measured(value, fact) for value, fact in zip(node.outputs, outputs, strict=False)]

    def _as_measured(self, value: ir.Value, fact: Fact) -> Fact:
        """State that grows by varying amounts ends smaller than if every pass were the largest."""
        measured = self._sizes.measured.shapes.get(value.name or "")
        is_pinned = self.bases.get(value) is Basis.PINNED
        return fact if measured is None or is_pinned else Fact(fact.dtype, measured)

    def _passes_of(self, counter: str, most: int | None) -> tuple[int, Basis]:
        if counter in self._sizes.pinned.passes:
            return self._sizes.pinned.passes[counter], Basis.PINNED
        if counter in self._sizes.measured.passes:
            return self._sizes.measured.passes[counter], Basis.MEASURED
        return (1, Basis.PLACEHOLDER) if most is None else (most, Basis.BOUND)

    def _most_passes(self, call: Call, initial: list[Fact]) -> int | None:
        limit = loop_limit.stated_limit(call, self._limits(call.node))
        comparisons = loop_limit.comparisons_of(call)
        is_huge = limit is not None and limit >= loop_limit.HUGE_PASSES
        if not comparisons and not is_huge:
            return limit
        body = call.attribute("body")
        # The first pass's values must not be taken for those of every pass.
        state = [fact._replace(content=None) for fact in initial]
        keep_going, *_ = self._graph(body, [*control_flow.loop_controls(body), *state])
        if is_huge and control_flow.sure_passes(call, keep_going) is None:
            limit = None
        counted = [loop_limit.counted_limit(call, one, self._limits) for one in comparisons]
        return min((one for one in (limit, *counted) if one is not None), default=None)


def _is_settled(fact: Fact) -> bool:
    return fact.parts is not None or dims.is_static(fact.shape)


def _larger_arm(first: Fact, second: Fact, merged: Fact) -> Fact:
    """`merged` is what holds for both arms of an If."""
    if first.parts is not None and second.parts is not None:
        return max(first, second, key=lambda fact: loop_growth.elements([fact]))
    return (
        largest([first, second]) if dims.is_static(first.shape) and dims.is_static(second.shape) else merged
    )


def _with_ones(shape: dims.Shape) -> Shape:
    return tuple(size if isinstance(size, int) else 1 for size in shape)


def _like(shape: dims.Shape | None, source: Shape) -> Shape:
    """The shape, with its open sizes taken from `source`."""
    if shape is None:
        return source
    if len(source) != len(shape):
        return _with_ones(shape)
    return tuple(size if isinstance(size, int) else like for size, like in zip(shape, source, strict=True))
