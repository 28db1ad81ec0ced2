"""Track the sizes that differ between runs or loop iterations, and the contents computed from them.

Inference gives every tensor one shape, and so gives Shape and Size one result. That result is only one of
many that can occur at run time, so it must not be mistaken for a constant.
"""

from collections.abc import Callable, Iterable
from enum import IntEnum
from functools import cached_property

import onnx_ir as ir

from npusweep.ir.inference.shape_inference import Inference
from npusweep.ir.operators.entry import Trait
from npusweep.ir.operators.table import operators_with
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.facts import UNKNOWN, Call, Fact

SIZE_READERS = operators_with(Trait.READS_SHAPE) | {"SequenceLength"}


class Variability(IntEnum):
    """The relation between an inferred size and the sizes that can occur at run time."""

    FIXED = 0
    # The size was pinned, measured or guessed. Later sizes follow from it, but it can't decide an If's
    # branch.
    CHOSEN = 1
    # The size is an upper bound: any size from 0 up to it can occur.
    UP_TO = 2


class VaryingSizes:
    """A record of which inferred shapes and contents may be different at run time.

    The `assumed` callback gives the variability of the sizes that a value depends on, not counting changes
    between loop iterations.
    """

    def __init__(
        self, model: ir.Model, inference: Inference, assumed: Callable[[ir.Value], Variability]
    ) -> None:
        self._model = model
        self._inference = inference
        self._assumed = assumed
        # The values whose inferred contents were computed from sizes that vary.
        self.counts: dict[ir.Value, Variability] = {}
        # The results of shape arithmetic, whose contents may vary although their own shapes don't.
        self.fixed_shapes: set[ir.Value] = set()
        # The bodies of loops, and all subgraphs nested inside them.
        self.repeated: set[ir.Graph] = set()

    @cached_property
    def symbolic(self) -> Inference:
        """Return a second inference that holds for any data, with a symbol for each data-dependent size."""
        return Inference(self._model, trust_declared=False)

    def of_shape(self, value: ir.Value | None) -> Variability:
        if value is None or value in self.fixed_shapes:
            return Variability.FIXED
        variability = Variability.UP_TO if value.graph in self.repeated else self._assumed(value)
        return (
            variability if variability and not dims.is_static(self._sure(value).shape) else Variability.FIXED
        )

    def of_contents(self, values: Iterable[ir.Value | None]) -> Variability:
        return max(
            (self.counts[value] for value in values if value in self.counts), default=Variability.FIXED
        )

    def symbol(self, value: ir.Value | None, axis: int) -> dims.Dim | None:
        """Return an axis's size as a number or symbol that holds in every run; None at an unknown rank."""
        shape = self._sure(value).shape
        return shape[axis] if shape is not None and -len(shape) <= axis < len(shape) else None

    def is_bound(self, value: ir.Value | None, axis: int) -> bool:
        """Return whether the axis may be shorter at run time than its inferred size."""
        return self.of_shape(value) is Variability.UP_TO and not isinstance(self.symbol(value, axis), int)

    def mark(self, value: ir.Value, variability: Variability) -> None:
        """Record the variability of the sizes from which the value's content was computed."""
        if (
            variability
            and self._inference.facts[value].content is not None
            and self._sure(value).array is None
        ):
            self.counts[value] = variability

    def fact(self, value: ir.Value | None) -> Fact:
        """Return the value's fact, without its content if that was computed from an upper bound."""
        fact = UNKNOWN if value is None else self._inference.facts.get(value, UNKNOWN)
        return fact._replace(content=None) if self.of_contents([value]) is Variability.UP_TO else fact

    def call(self, node: ir.Node) -> Call:
        """Return the node's call, without the input contents that were computed from upper bounds."""
        inputs = [None if value is None else self.fact(value) for value in node.inputs]
        return Call(node, self._inference.call(node).opset, inputs)

    def _sure(self, value: ir.Value | None) -> Fact:
        return UNKNOWN if value is None else self.symbolic.facts.get(value, UNKNOWN)
