"""Operators, their choices of layouts, and what follows from those whatever they cost."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import is_not
from typing import NamedTuple, TypeVar

from npusweep.compiler.layout.elimination import Order, Scope, order_of
from npusweep.devices.data_layout import DataLayout

Layouts = tuple[DataLayout, ...]
_Answer = TypeVar("_Answer")

_MOST_ANSWERS = 16


class Choice(NamedTuple):
    """One way to run an operator: a layout for each of its inputs and outputs."""

    reads: tuple[DataLayout, ...]
    writes: tuple[DataLayout, ...]
    cost: float = 0
    # Whether the operator would take it of its own accord.
    preferred: bool = True


class Operator(NamedTuple):
    """One step, with those of its tensors that have a layout. Among equal choices, the earlier is taken."""

    inputs: tuple[Hashable, ...]
    outputs: tuple[Hashable, ...]
    choices: tuple[Choice, ...]


class Conversion(NamedTuple):
    """Made once, just before the first operator that needs it."""

    tensor: Hashable
    source: DataLayout
    target: DataLayout
    before_operator: int


class End(NamedTuple):
    """An operator at one end of a tensor, and the layout that each of its choices has there."""

    operator: int
    layouts: Layouts


class Crossing(NamedTuple):
    """A tensor whose conversions depend on what is chosen."""

    tensor: Hashable
    writer: End
    readers: list[End]
    # The layouts that any reader may want, and each conversion that they could take.
    wanted: Layouts
    changes: tuple[tuple[DataLayout, DataLayout], ...]


@dataclass(frozen=True)
class Wiring:
    """It never looks at a cost, so what it remembers holds each time that a plan is priced again."""

    operators: tuple[Operator, ...] = ()
    _conversions: dict[Hashable, list[Conversion]] = field(default_factory=dict, compare=False)
    _orders: dict[Hashable, Order] = field(default_factory=dict, compare=False)

    @cached_property
    def crossings(self) -> list[Crossing]:
        writers: dict[Hashable, End] = {}
        readers: dict[Hashable, list[End]] = defaultdict(list)
        for index, (inputs, outputs, choices) in enumerate(self.operators):
            reads, writes, _, _ = zip(*choices, strict=True)
            for tensor, layouts in zip(inputs, zip(*reads, strict=True), strict=True):
                readers[tensor].append(End(index, layouts))
            for tensor, layouts in zip(outputs, zip(*writes, strict=True), strict=True):
                writers[tensor] = End(index, layouts)
        crossings = []
        for tensor, ends in readers.items():
            writer, needs = writers[tensor], [layout for end in ends for layout in end.layouts]
            if len(writer.layouts) > 1 or len(needs) > len(ends):
                wanted, sources = tuple(dict.fromkeys(needs)), dict.fromkeys(writer.layouts)
                changes = tuple([(source, to) for source in sources for to in wanted if to is not source])
                crossings.append(Crossing(tensor, writer, ends, wanted, changes))
        return crossings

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

    def order(self, sizes: tuple[int, ...], scopes: tuple[Scope, ...], max_entries: int) -> Order:
        if (order := self._orders.get(key := (sizes, scopes, max_entries))) is None:
            order = _kept(self._orders, key, order_of(*key))
        return order


def _kept(answers: dict[Hashable, _Answer], key: Hashable, answer: _Answer) -> _Answer:
    if len(answers) >= _MOST_ANSWERS:
        answers.clear()
    answers[key] = answer
    return answer
