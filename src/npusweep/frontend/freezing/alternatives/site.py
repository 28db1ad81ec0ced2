"""What a device rule is, and the `Site` through which it reads its node and builds another spelling of it."""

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
    """A node, and the nodes that a rule has added beside it. Nothing reads those until the rewrite is chosen.

    Asking for what is not known raises `NotKnownError`, so a rule asks before it adds anything.
    """

    def __init__(self, editor: Editor, node: ir.Node) -> None:
        self.editor, self.node, self.call = editor, node, editor.call(node)
        self.added: list[ir.Node] = []

    def input(self, index: int = 0) -> ir.Value:
        return operand(self.node, index)

    def is_weight(self, index: int) -> bool:
        return is_constant(self.input(index))

    def array(self, index: int) -> NumpyArray:
        """A constant operand, in at least single precision if it is of floats."""
        array = self.editor.array(value := self.input(index))
        if array is None and (array := dequantised(self.editor, value)) is None:
            raise NotKnownError
        return array.astype(np.float32) if is_real(self.editor, value) and array.itemsize < 4 else array

    def can_hold(self, *contents: NumpyArray) -> bool:
        """Whether the result's type holds these numbers, with none infinite or subnormal."""
        sizes = np.abs(np.concatenate([np.ravel(content) for content in contents]))
        return bool(
            ((sizes == 0) | ((sizes >= float(self._dtype.tiny)) & (sizes <= float(self._dtype.max)))).all()
        )

    def fixed(self, shape: Sequence[dims.Dim] | None) -> tuple[int, ...]:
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
        """A constant of the result's type."""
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
        # An absent bound would stand for the largest finite number.
        bounds = -np.inf if low is None else low, np.inf if high is None else high
        inputs, attributes = clip_operands(self.editor, value, *bounds)
        return self.add("Clip", *inputs, **attributes)

    def sliced(self, value: ir.Value, axis: int, start: int, stop: int) -> ir.Value:
        if self.editor.opset < 10:
            return self.add("Slice", value, starts=[start], ends=[stop], axes=[axis])
        return self.add("Slice", value, *(self.editor.ints([number]) for number in (start, stop, axis)))


# A value for each of the node's outputs; empty if the node is not the rule's pattern.
BuildResult: TypeAlias = list[ir.Value] | Refused


class AlternativeRule(NamedTuple):
    name: str
    op_types: tuple[str, ...]
    build: Callable[[Site], BuildResult]
