"""The planning problem: operators choose among layouts, and each mismatch costs a conversion."""

from collections.abc import Callable, Hashable, Sequence

from npusweep.compiler.layout.layout_graph import Conversion, LayoutGraph, LayoutOperator
from npusweep.devices.data_layout import DataLayout


class Problem:
    """Operators are in running order. A solution picks the index of a choice for each."""

    def __init__(
        self,
        operators: Sequence[LayoutOperator],
        conversion_cost: Callable[[Hashable, DataLayout, DataLayout], float],
        graph: LayoutGraph | None = None,
    ) -> None:
        """Problems whose operators differ only in their costs may share a `wiring`."""
        self.operators, self.conversion_cost = operators, conversion_cost
        self.graph = graph or LayoutGraph(tuple(operators))

    def conversions(self, picks: Sequence[int]) -> Sequence[Conversion]:
        return self.graph.conversions(picks)

    def cost(self, picks: Sequence[int]) -> float:
        running = sum([operator.choices[at].cost for operator, at in zip(self.operators, picks, strict=True)])
        changes = self.conversions(picks)
        return running + sum([self.conversion_cost(one.tensor, one.source, one.target) for one in changes])

    def greedy_picks(self) -> list[int]:
        """Each operator takes a layout that it prefers; where it has several, the one that is arriving."""
        return list(self.graph.greedy_picks)
