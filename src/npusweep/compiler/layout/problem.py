"""The layout problem: each operator chooses its layouts, and each mismatch costs a conversion."""

from collections.abc import Callable, Hashable, Sequence

from npusweep.compiler.layout.layout_graph import Conversion, LayoutGraph, LayoutOperator
from npusweep.devices.data_layout import DataLayout


class Problem:
    """A list of operators in running order, with the cost of converting each tensor between layouts.

    A solution picks the index of one choice for each operator.
    """

    def __init__(
        self,
        operators: Sequence[LayoutOperator],
        conversion_cost: Callable[[Hashable, DataLayout, DataLayout], float],
        graph: LayoutGraph | None = None,
    ) -> None:
        """Create a problem. Problems whose operators differ only in their costs may share one `graph`."""
        self.operators, self.conversion_cost = operators, conversion_cost
        self.graph = graph or LayoutGraph(tuple(operators))

    def conversions(self, picks: Sequence[int]) -> Sequence[Conversion]:
        return self.graph.conversions(picks)

    def cost(self, picks: Sequence[int]) -> float:
        running = sum([operator.choices[at].cost for operator, at in zip(self.operators, picks, strict=True)])
        changes = self.conversions(picks)
        return running + sum([self.conversion_cost(one.tensor, one.source, one.target) for one in changes])

    def greedy_picks(self) -> list[int]:
        """Give each operator a layout that it prefers, if possible the one in which its inputs arrive."""
        return list(self.graph.greedy_picks)
