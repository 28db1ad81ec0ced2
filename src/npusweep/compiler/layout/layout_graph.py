"""The structure of a layout problem: its operators, their layout choices, and the tensors between them."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import is_not
from typing import NamedTuple, TypeVar

from npusweep.compiler.layout.elimination import EliminationOrder, FactorScope, order_of
from npusweep.devices.data_layout import DataLayout

Layouts = tuple[DataLayout, ...]
_Answer = TypeVar("_Answer")

_MOST_ANSWERS = 16


class LayoutChoice(NamedTuple):
    """One way to run an operator: a layout for each of its inputs and outputs."""

    reads: tuple[DataLayout, ...]
    writes: tuple[DataLayout, ...]
    cost: float = 0
    # Whether the operator might take this choice if no layouts were planned.
    preferred: bool = True


class LayoutOperator(NamedTuple):
    """One operator of a layout problem, with those of its tensors that have a layout.

    If two choices cost the same, the earlier choice is taken.
    """

    inputs: tuple[Hashable, ...]
    outputs: tuple[Hashable, ...]
    choices: tuple[LayoutChoice, ...]


class Conversion(NamedTuple):
    """A conversion of a tensor to another layout.

    It runs once, just before the first operator that needs it.
    """

    tensor: Hashable
    source: DataLayout
    target: DataLayout
    before_operator: int


class Endpoint(NamedTuple):
    """The producer or a consumer of a tensor, with the tensor's layout under each of its choices."""

    operator: int
    layouts: Layouts


class TensorEdge(NamedTuple):
    """A tensor whose conversions depend on the choices of its producer and its consumers."""

    tensor: Hashable
    producer: Endpoint
    consumers: list[Endpoint]
    # Every layout that some consumer may need.
    wanted: Layouts
    # Every conversion that the tensor may need, as (source layout, target layout).
    changes: tuple[tuple[DataLayout, DataLayout], ...]


@dataclass(frozen=True)
class LayoutGraph:
    """The operators of a layout problem, with memos of everything that follows from their structure alone.

    Nothing here reads a cost, so the memos stay valid when a plan is priced again.
    """

    operators: tuple[LayoutOperator, ...] = ()
    _conversions: dict[Hashable, list[Conversion]] = field(default_factory=dict, compare=False)
    _orders: dict[Hashable, EliminationOrder] = field(default_factory=dict, compare=False)

    @cached_property
    def edges(self) -> list[TensorEdge]:
        producers: dict[Hashable, Endpoint] = {}
        consumers: dict[Hashable, list[Endpoint]] = defaultdict(list)
        for index, (inputs, outputs, choices) in enumerate(self.operators):
            reads, writes, _, _ = zip(*choices, strict=True)
            for tensor, layouts in zip(inputs, zip(*reads, strict=True), strict=True):
                consumers[tensor].append(Endpoint(index, layouts))
            for tensor, layouts in zip(outputs, zip(*writes, strict=True), strict=True):
                producers[tensor] = Endpoint(index, layouts)
        edges = []
        for tensor, ends in consumers.items():
            producer, needs = producers[tensor], [layout for end in ends for layout in end.layouts]
            if len(producer.layouts) > 1 or len(needs) > len(ends):
                wanted, sources = tuple(dict.fromkeys(needs)), dict.fromkeys(producer.layouts)
                changes = tuple([(source, to) for source in sources for to in wanted if to is not source])
                edges.append(TensorEdge(tensor, producer, ends, wanted, changes))
        return edges

    @cached_property
    def greedy_picks(self) -> tuple[int, ...]:
        written: dict[Hashable, DataLayout] = {}
        picks = []
        for inputs, outputs, choices in self.operators:
            pick = 0
            if len(choices) > 1:
                arriving = [written[tensor] for tensor in inputs]
                ranks = [(not one.preferred, sum(map(is_not, one.reads, arriving))) for one in choices]
                pick = ranks.index(min(ranks))
            picks.append(pick)
            written.update(zip(outputs, choices[pick].writes, strict=True))
        return tuple(picks)

    def conversions(self, picks: Sequence[int]) -> Sequence[Conversion]:
        if (conversions := self._conversions.get(key := tuple(picks))) is None:
            written: dict[Hashable, DataLayout] = {}
            needed: dict[tuple[Hashable, DataLayout], Conversion] = {}
            for index, ((inputs, outputs, choices), pick) in enumerate(
                zip(self.operators, picks, strict=True)
            ):
                for tensor, layout in zip(inputs, choices[pick].reads, strict=True):
                    if layout is not written[tensor] and (tensor, layout) not in needed:
                        needed[tensor, layout] = Conversion(tensor, written[tensor], layout, index)
                written.update(zip(outputs, choices[pick].writes, strict=True))
            conversions = _kept(self._conversions, key, list(needed.values()))
        return conversions

    def order(
        self, sizes: tuple[int, ...], scopes: tuple[FactorScope, ...], max_entries: int
    ) -> EliminationOrder:
        if (order := self._orders.get(key := (sizes, scopes, max_entries))) is None:
            order = _kept(self._orders, key, order_of(*key))
        return order


def _kept(answers: dict[Hashable, _Answer], key: Hashable, answer: _Answer) -> _Answer:
    if len(answers) >= _MOST_ANSWERS:
        answers.clear()
    answers[key] = answer
    return answer
