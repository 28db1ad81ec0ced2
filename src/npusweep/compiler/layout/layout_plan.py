"""Plan the layouts for a hand-written list of operations."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from numbers import Integral

from npusweep.compiler.layout.layout_graph import LayoutChoice, LayoutOperator
from npusweep.compiler.layout.layout_optimizer import (
    DeviceName,
    GivenShape,
    LayoutOptimizer,
    OperationType,
    Processor,
)
from npusweep.compiler.layout.problem import Problem
from npusweep.compiler.layout.solver import solve
from npusweep.devices.data_layout import LAYOUT_RANKS, DataLayout
from npusweep.errors import ConfigError

OperationEntry = tuple[OperationType, Sequence[Hashable], DeviceName]

_DEFAULT_SHAPES = {3: (1, 64, 3136), 4: (1, 64, 56, 56), 5: (1, 64, 4, 28, 28)}


@dataclass(frozen=True)
class LayoutPlan:
    """The fastest layouts for a list of operations.

    `optimal` is false if the time limit ran out before the layouts were proven to be the fastest.
    """

    latency_ms: float
    greedy_latency_ms: float
    optimal: bool
    _layouts: dict[Hashable, DataLayout] = field(repr=False)
    _conversions: tuple[tuple[Hashable, DataLayout, DataLayout], ...] = field(repr=False)

    @classmethod
    def optimize(
        cls,
        tensor_layouts: Iterable[tuple[Hashable, DataLayout]],
        operations: Iterable[OperationEntry],
        optimizer: LayoutOptimizer | None = None,
    ) -> "LayoutPlan":
        """Find the fastest layouts, or raise `ConfigError` if the operations or tensors are not valid.

        Each operation lists its inputs and then its output, and runs in one layout. A tensor whose layout is
        not `Auto` arrives in that layout or, if an operation produces it, must end up in that layout.
        """
        optimizer = optimizer or LayoutOptimizer()
        given = _given_layouts(tensor_layouts)
        problem = _ProblemBuilder(given, list(operations), optimizer).problem()
        solution = solve(problem, optimizer.time_limit_s)
        layouts: dict[Hashable, DataLayout] = {}
        for operator, chosen in zip(problem.operators, solution.picks, strict=True):
            if operator.inputs:
                choice = operator.choices[chosen]
                for tensor, layout in zip(
                    operator.inputs + operator.outputs, choice.reads + choice.writes, strict=True
                ):
                    layouts.setdefault(tensor, layout)
        return cls(
            solution.cost,
            solution.greedy_cost,
            solution.proven,
            {tensor: layout for tensor, layout in given.items() if layout is not DataLayout.Auto} | layouts,
            tuple((one.tensor, one.source, one.target) for one in problem.conversions(solution.picks)),
        )

    def conversions(self) -> list[tuple[Hashable, DataLayout, DataLayout]]:
        """Return each conversion as (tensor, source layout, target layout), in running order."""
        return list(self._conversions)

    def optimal_layout(self, tensor: Hashable) -> DataLayout | None:
        """Return the layout in which the tensor is first written or read, or None if it has no layout."""
        return self._layouts.get(tensor)


def _layout(name: str, place: str) -> DataLayout:
    if name not in list(DataLayout):
        raise ConfigError(f"{place}: {name!r} is none of {', '.join(DataLayout)}.")
    return DataLayout(name)


def _given_layouts(pairs: Iterable[tuple[Hashable, DataLayout]]) -> dict[Hashable, DataLayout]:
    given: dict[Hashable, DataLayout] = {}
    for tensor, layout in pairs:
        if given.setdefault(tensor, _layout(layout, f"tensor {tensor!r}")) != layout:
            raise ConfigError(f"tensor {tensor!r} can't be both {given[tensor]} and {layout}.")
    return given


class _ProblemBuilder:
    """A builder that checks the operations and turns them into a `Problem` with costs in milliseconds."""

    def __init__(
        self, given: dict[Hashable, DataLayout], operations: list[OperationEntry], optimizer: LayoutOptimizer
    ) -> None:
        self._given, self._operations, self._optimizer = given, operations, optimizer
        for index, (kind, tensors, _) in enumerate(operations):
            if not isinstance(kind, OperationType) or not tensors:
                raise ConfigError(f"operation {index} needs an OperationType and at least one tensor.")
            for tensor in tensors:
                if tensor not in given:
                    raise ConfigError(f"operation {index} ({kind.name}) uses the unknown tensor {tensor!r}.")
        self._shapes = self._all_shapes()
        # The processor that first uses each tensor. That processor also performs the tensor's conversions.
        self._owners: dict[Hashable, Processor] = {}

    def problem(self) -> Problem:
        processors: dict[str, Processor] = {}
        operators = []
        for index, (_, tensors, device) in enumerate(self._operations):
            processor = processors.get(str(device)) or processors.setdefault(
                str(device), Processor.named(device)
            )
            produces = (
                len(tensors) > 1 and tensors[-1] not in self._owners and tensors[-1] not in tensors[:-1]
            )
            inputs, outputs = (tuple(tensors[:-1]), (tensors[-1],)) if produces else (tuple(tensors), ())
            for tensor in dict.fromkeys(inputs):
                if tensor not in self._owners:
                    arrivals = tuple(LayoutChoice((), (layout,)) for layout in self._stored(tensor))
                    operators.append(LayoutOperator((), (tensor,), arrivals))
            self._owners.update({tensor: processor for tensor in tensors if tensor not in self._owners})
            operators.append(LayoutOperator(inputs, outputs, self._choices(index, processor, len(inputs))))
            if outputs and self._given[outputs[0]] is not DataLayout.Auto:
                operators.append(LayoutOperator(outputs, (), (LayoutChoice((self._given[outputs[0]],), ()),)))
        return Problem(
            operators,
            lambda tensor, source, target: self._optimizer.conversion_time_ms(
                self._owners[tensor], self._shapes[tensor], source, target
            ),
        )

    def _stored(self, tensor: Hashable) -> list[DataLayout]:
        if self._given[tensor] is not DataLayout.Auto:
            return [self._given[tensor]]
        rank = len(self._shapes[tensor])
        return [layout for layout in DataLayout if layout.blocked or layout.rank == rank]

    def _choices(self, index: int, processor: Processor, input_count: int) -> tuple[LayoutChoice, ...]:
        kind, tensors, _ = self._operations[index]
        shapes = [self._shapes[tensor] for tensor in tensors]
        accepted = self._optimizer.accepted(kind, processor, shapes)
        place = f"operation {index} ({kind.name}) on {processor.name}"
        named = [_layout(one, place) for one in accepted]
        layouts = dict.fromkeys(one.at_rank(len(shapes[0])) for one in named if one is not DataLayout.Auto)
        if not layouts:
            raise ConfigError(f"{place}: the device has no layout in which it can run this operation.")
        if kind is not OperationType.Reshape and len({len(shape) for shape in shapes}) > 1:
            raise ConfigError(f"{place}: tensors {list(tensors)} differ in rank, so no one layout fits them.")
        choices = []
        for at, layout in enumerate(layouts):
            each = tuple(layout.at_rank(len(shape)) for shape in shapes)
            cost = self._optimizer.operation_time_ms(kind, processor, shapes, layout)
            choices.append(LayoutChoice(each[:input_count], each[input_count:], cost, preferred=at == 0))
        return tuple(choices)

    def _all_shapes(self) -> dict[Hashable, GivenShape]:
        """Check the given shapes, and return a shape for every tensor.

        A tensor without a given shape takes the first known shape in its operation, or else a default shape.
        """
        shapes = dict(self._optimizer.shapes)
        for tensor, shape in shapes.items():
            if tensor not in self._given:
                raise ConfigError(f"a shape is given for the unknown tensor {tensor!r}.")
            if (
                len(shape) not in LAYOUT_RANKS
                or not all(isinstance(size, Integral) and int(size) > 0 for size in shape)
                or self._given[tensor].rank not in (None, len(shape))
            ):
                raise ConfigError(
                    f"tensor {tensor!r}: the shape {list(shape)} has no {self._given[tensor]} layout."
                )
        for _, tensors, _ in self._operations:
            ranks = [rank for tensor in tensors if (rank := self._given[tensor].rank)]
            like = next(
                (shapes[one] for one in tensors if one in shapes), _DEFAULT_SHAPES[ranks[0] if ranks else 4]
            )
            for tensor in tensors:
                rank = self._given[tensor].rank or len(like)
                shapes.setdefault(tensor, like if rank == len(like) else _DEFAULT_SHAPES[rank])
        return shapes
