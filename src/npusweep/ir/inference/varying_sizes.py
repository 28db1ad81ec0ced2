"""Which sizes differ from one run or pass to the next, and which contents were computed from such sizes.

Inference gives every tensor one shape, and so gives Shape and Size one result. That result is only one of
those that can occur, so it must not be mistaken for a constant.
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
    """How an inferred size stands to the sizes that can occur."""

    FIXED = 0
    # It was pinned, measured or guessed. Later sizes follow from it, but it decides no If.
    CHOSEN = 1
    # It stands for every size from 0 up to itself.
    UP_TO = 2


class VaryingSizes:
    """Tracks which inferred shapes and contents may differ at run time."""

    def __init__(
        self, model: ir.Model, inference: Inference, assumed: Callable[[ir.Value], Variability]
    ) -> None:
        self._model = model
        self._inference = inference
        self._assumed = assumed
        # The values whose inferred contents were computed from sizes that vary.
        self.counts: dict[ir.Value, Variability] = {}
        # Shape arithmetic, whose contents may vary while its own shapes don't.
        self.fixed_shapes: set[ir.Value] = set()
        # The bodies of loops, and all graphs inside them.
        self.repeated: set[ir.Graph] = set()

    @cached_property
    def symbolic(self) -> Inference:
        """What holds whatever the data is, with a symbol for each size that depends on it."""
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
        """An axis as it is in every run, or None if not even the rank is sure."""
        shape = self._sure(value).shape
        return shape[axis] if shape is not None and -len(shape) <= axis < len(shape) else None

    def is_bound(self, value: ir.Value | None, axis: int) -> bool:
        """Whether the axis may be shorter than it was inferred."""
        return self.of_shape(value) is Variability.UP_TO and not isinstance(self.symbol(value, axis), int)

    def mark(self, value: ir.Value, variability: Variability) -> None:
        """Record what the value's content was computed from."""
        if (
            variability
            and self._inference.facts[value].content is not None
            and self._sure(value).array is None
        ):
            self.counts[value] = variability

    def fact(self, value: ir.Value | None) -> Fact:
        """Without a content that was computed from a bound."""
        fact = UNKNOWN if value is None else self._inference.facts.get(value, UNKNOWN)
        return fact._replace(content=None) if self.of_contents([value]) is Variability.UP_TO else fact

    def call(self, node: ir.Node) -> Call:
        """Without the contents that were computed from bounds."""
        inputs = [None if value is None else self.fact(value) for value in node.inputs]
        return Call(node, self._inference.call(node).opset, inputs)

    def _sure(self, value: ir.Value | None) -> Fact:
        return UNKNOWN if value is None else self.symbolic.facts.get(value, UNKNOWN)
