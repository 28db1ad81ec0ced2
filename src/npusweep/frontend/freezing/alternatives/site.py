"""The type of a rule that offers an alternative, and the `Site` through which such a rule builds it."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import onnx_ir as ir
from numpy.typing import ArrayLike

from npusweep.frontend.freezing.canonical.operands import clip_operands, is_constant, is_real
from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import operand
from npusweep.frontend.freezing.narrow_types import dequantised
from npusweep.frontend.freezing.rules.rule import Refused
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.facts import NotKnownError, NumpyArray


class Site:
    """The node that an alternative is offered for, and the new nodes that a rule has added beside it.

    The new nodes have no consumers until the alternative is chosen. Reading an unknown shape or constant
    raises `NotKnownError`, so a rule must read everything that it needs before it adds a node.
    """

    def __init__(self, editor: Editor, node: ir.Node) -> None:
        self.editor, self.node, self.call = editor, node, editor.call(node)
        self.added: list[ir.Node] = []

    def input(self, index: int = 0) -> ir.Value:
        return operand(self.node, index)

    def is_weight(self, index: int) -> bool:
        return is_constant(self.input(index))

    def array(self, index: int) -> NumpyArray:
        """Return a constant input's values, dequantised if needed. Narrow floats are widened to float32."""
        array = self.editor.array(value := self.input(index))
        if array is None and (array := dequantised(self.editor, value)) is None:
            raise NotKnownError
        return array.astype(np.float32) if is_real(self.editor, value) and array.itemsize < 4 else array

    def can_hold(self, *contents: NumpyArray) -> bool:
        """Return whether the node's output type can hold these numbers without overflow or subnormals."""
        sizes = np.abs(np.concatenate([np.ravel(content) for content in contents]))
        return bool(
            ((sizes == 0) | ((sizes >= float(self._dtype.tiny)) & (sizes <= float(self._dtype.max)))).all()
        )

    def fixed(self, shape: Sequence[dims.Dim] | None) -> tuple[int, ...]:
        """Return the shape as integers. Raise `NotKnownError` if it is dynamic or has a dimension of 0."""
        sizes = dims.static(shape)
        if sizes is None or 0 in sizes:
            raise NotKnownError
        return sizes

    @property
    def result_shape(self) -> dims.SymbolicShape:
        shape = self.editor.shape(self.node.outputs[0])
        if shape is None:
            raise NotKnownError
        return shape

    def numbers(self, content: ArrayLike) -> ir.Value:
        """Add a constant that has the element type of the node's output."""
        return self.editor.constant(np.asarray(content, self._dtype.numpy()))

    @property
    def _dtype(self) -> ir.DataType:
        return self.editor.fact(self.node.outputs[0]).dtype or ir.DataType.FLOAT

    def add(self, op_type: str, *inputs: ir.Value | None, **attributes: Any) -> ir.Value:
        result = self.editor.add(self.node, op_type, inputs, attributes)
        self.added += filter(None, [result.producer()])
        return result

    def reshaped(self, value: ir.Value, shape: Iterable[int]) -> ir.Value:
        return self.add("Reshape", value, self.editor.ints(shape))

    def clipped(self, value: ir.Value, low: float | None, high: float | None) -> ir.Value:
        # Use infinities, because Clip treats an omitted bound as the largest finite number.
        bounds = -np.inf if low is None else low, np.inf if high is None else high
        inputs, attributes = clip_operands(self.editor, value, *bounds)
        return self.add("Clip", *inputs, **attributes)

    def sliced(self, value: ir.Value, axis: int, start: int, stop: int) -> ir.Value:
        if self.editor.opset < 10:
            return self.add("Slice", value, starts=[start], ends=[stop], axes=[axis])
        return self.add("Slice", value, *(self.editor.ints([number]) for number in (start, stop, axis)))


# A rule returns a replacement for each of the node's outputs, an empty list if the node does not match its
# pattern, or `Refused` if the node matches but has no valid alternative.
BuildResult: TypeAlias = list[ir.Value] | Refused


class AlternativeRule(NamedTuple):
    """A named rule that builds an equivalent of a node of one of `op_types` from other operators."""

    name: str
    op_types: tuple[str, ...]
    build: Callable[[Site], BuildResult]
