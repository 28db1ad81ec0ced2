"""The planning problem: operators choose among layouts, and each mismatch costs a conversion."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from npusweep.devices.data_layout import DataLayout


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


@dataclass(frozen=True)
class Problem:
    """Operators are in running order. A solution picks the index of a choice for each."""

    operators: Sequence[Operator]
    conversion_cost: Callable[[Hashable, DataLayout, DataLayout], float]

    def conversions(self, picks: Sequence[int]) -> list[Conversion]:
        written: dict[Hashable, DataLayout] = {}
        needed: dict[tuple[Hashable, DataLayout], Conversion] = {}
        for index, (operator, chosen) in enumerate(zip(self.operators, picks, strict=True)):
            choice = operator.choices[chosen]
            for tensor, layout in zip(operator.inputs, choice.reads, strict=True):
                if layout is not written[tensor] and (tensor, layout) not in needed:
                    needed[tensor, layout] = Conversion(tensor, written[tensor], layout, index)
            written.update(zip(operator.outputs, choice.writes, strict=True))
        return list(needed.values())

    def cost(self, picks: Sequence[int]) -> float:
        running = sum(operator.choices[at].cost for operator, at in zip(self.operators, picks, strict=True))
        return running + sum(self.conversion_cost(*conversion[:3]) for conversion in self.conversions(picks))

    def greedy_picks(self) -> list[int]:
        """Each operator takes a layout that it prefers; where it has several, the one that is arriving."""
        written: dict[Hashable, DataLayout] = {}
        picks = []
        for operator in self.operators:
            arriving = [written[tensor] for tensor in operator.inputs]
            ranks = [
                (
                    not choice.preferred,
                    sum(read is not come for read, come in zip(choice.reads, arriving, strict=True)),
                )
                for choice in operator.choices
            ]
            picks.append(ranks.index(min(ranks)))
            written.update(zip(operator.outputs, operator.choices[picks[-1]].writes, strict=True))
        return picks
