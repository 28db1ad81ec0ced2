"""A tensor of the file as it exists in the ONNX graph, and the other forms that operators ask for.

A tensor is held in its stored type, in some order of axes. Reading it adds a Transpose and a DequantizeLinear
as needed, once for each form. Constants are rearranged ahead of time instead, and stay in their stored type.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import onnx_ir as ir

from npusweep.frontend.tflite.axis_order import AxisOrder, file_order, inverse, moves_data, permuted
from npusweep.frontend.tflite.contents import Quantisation, Shape
from npusweep.frontend.tflite.failures import InexpressibleError, InvalidError
from npusweep.frontend.tflite.onnx_graph import DraftGraph, DraftValue, constant
from npusweep.ir.shapes.facts import NumpyArray

_INT32 = np.iinfo(np.int32)


@dataclass(frozen=True, eq=False)
class ConvertedOperand:
    # Where its other forms are made, so that every later reader can see them.
    graph: DraftGraph
    value: DraftValue
    order: AxisOrder
    # With its axis in the file's order.
    quantisation: Quantisation | None = None
    # The type that it is read as, for float weights that are stored in a narrower one.
    widened_to: ir.DataType | None = None
    # ONNX computes on complex numbers as floats with a last axis of two, which `shape` includes.
    is_complex: bool = False
    _stored: dict[AxisOrder, DraftValue] = field(default_factory=dict, init=False)
    _real: dict[AxisOrder, DraftValue] = field(default_factory=dict, init=False)

    @property
    def shape(self) -> Shape:
        """In the file's order."""
        return permuted(self.value.shape, inverse(self.order))

    @property
    def rank(self) -> int:
        return len(self.order)

    @property
    def content(self) -> NumpyArray | None:
        """A constant's stored values, in the file's order."""
        return None if self.value.content is None else self.value.content.transpose(inverse(self.order))

    @property
    def real_dtype(self) -> ir.DataType:
        return ir.DataType.FLOAT if self.quantisation else self.widened_to or self.value.dtype

    def stored(self, order: AxisOrder | None = None) -> DraftValue:
        """In its own type, with its axes in the given order or else the file's."""
        order = file_order(self.rank) if order is None else order
        if len(order) != self.rank:
            raise InvalidError(f"'{self.value.name}' has {self.rank} dimensions, not {len(order)}")
        if order == self.order:
            return self.value
        if self._is_missing(self._stored.get(order)):
            moves = permuted(inverse(self.order), order)
            suffix = "channels_last" if order == file_order(self.rank) else "channels_first"
            self._stored[order] = (
                self.graph.add("Transpose", f"{self.value.name}/{suffix}", self.value, perm=moves)
                if self.value.content is None
                else constant(self.value.content.transpose(moves), self.value.name)
            )
        return self._stored[order]

    def real(self, order: AxisOrder | None = None) -> DraftValue:
        """The numbers that it stands for."""
        order = file_order(self.rank) if order is None else order
        if self._is_missing(self._real.get(order)):
            value = self.stored(order)
            if self.quantisation:
                value = dequantised(self.graph, value, self.quantisation.permuted(order))
            elif self.widened_to not in (None, value.dtype):
                value = self.graph.add("Cast", f"{value.name}/widened", value, to=self.widened_to, fold=False)
            self._real[order] = value
        return self._real[order]

    def _is_missing(self, form: DraftValue | None) -> bool:
        return form is None or form in self.graph.dropped

    def as_in_file(self) -> DraftValue:
        """In the type and the order that the file declares, for where it leaves the converters' hands."""
        return self.real() if self.widened_to else self.stored()

    def beside_floats(self) -> "ConvertedOperand":
        """Quantised weights as a float kernel reads them: early files call symmetric int8 ones uint8."""
        content, quantisation = self.value.content, self.quantisation
        is_symmetric = quantisation and not quantisation.block_size and not quantisation.zero_point.any()
        if not is_symmetric or self.widened_to or content is None or content.dtype != np.uint8:
            return self
        return replace(self, value=constant(content.view(np.int8), self.value.name))

    def flat_order(self) -> AxisOrder:
        """The order to reshape it from: the one that it is held in, if its elements lie as in the file."""
        return file_order(self.rank) if moves_data(self.shape, self.order) else self.order

    def reshaped(self, shape: Shape) -> "ConvertedOperand":
        """Reshaped in its stored type, so that DequantizeLinear stays next to the operator that reads it."""
        if shape == self.shape:
            return self
        quantisation = self.quantisation
        if quantisation and quantisation.scale.ndim:
            quantisation = _reshaped_quantisation(quantisation, self.shape, shape)
            if quantisation is None:
                return ConvertedOperand(self.graph, self.real(), file_order(self.rank)).reshaped(shape)
        source = self.stored(self.flat_order())
        value = (
            reshape(self.graph, f"{source.name}/reshaped", source, shape)
            if source.content is None
            else constant(source.content.reshape(shape), source.name)
        )
        return replace(self, value=value, order=file_order(len(shape)), quantisation=quantisation)

    def transposed(self, moves: AxisOrder) -> "ConvertedOperand":
        """With its axes renumbered as by numpy's transpose. Data moves later, and only if it has to."""
        if not moves_data(self.shape, moves):
            return self.reshaped(permuted(self.shape, moves))
        quantisation = self.quantisation and self.quantisation.permuted(moves)
        return replace(self, order=permuted(inverse(moves), self.order), quantisation=quantisation)

    def broadcast_to_rank(self, rank: int) -> "ConvertedOperand":
        return self.reshaped((1,) * (rank - self.rank) + self.shape)


def reshape(graph: DraftGraph, name: str, value: DraftValue, shape: Shape) -> DraftValue:
    if min(shape, default=0) < 0 or np.prod(shape, dtype=object) != np.prod(value.shape, dtype=object):
        raise InvalidError(f"{list(value.shape)} can't be reshaped to {list(shape)}")
    return graph.add("Reshape", name, value, shape, allowzero=1 if 0 in shape else None)


def quantised(
    graph: DraftGraph, name: str, value: DraftValue, dtype: ir.DataType, quantisation: Quantisation
) -> DraftValue:
    if value.dtype != ir.DataType.FLOAT:
        value = graph.add("Cast", f"{name}/float", value, to=ir.DataType.FLOAT)
    if dtype.bitwidth <= 16:
        inputs, attributes = _parameters(name, dtype, quantisation)
        return graph.add("QuantizeLinear", f"{name}/quantised", value, *inputs, fold=False, **attributes)
    # QuantizeLinear makes nothing wider than 16 bits.
    if quantisation.scale.ndim:
        raise InexpressibleError(f"its {dtype.name.lower()} result is quantised per channel")
    value = graph.add("Div", f"{name}/in_steps", value, quantisation.scale)
    value = graph.add("Cast", f"{name}/quantised", graph.add("Round", f"{name}/rounded", value), to=dtype)
    offset = int(quantisation.zero_point)
    return graph.add("Add", f"{name}/offset", value, offset) if offset else value


def dequantised(graph: DraftGraph, value: DraftValue, quantisation: Quantisation) -> DraftValue:
    name = f"{value.name}/real"
    if value.dtype.bitwidth <= 16:
        inputs, attributes = _parameters(value.name, value.dtype, quantisation)
        if quantisation.block_size and not quantisation.zero_point.any():
            inputs.pop()  # zero points would be counted among the weights, and the file stores none
        if inputs[0].dtype != ir.DataType.FLOAT:
            attributes["output_dtype"] = ir.DataType.FLOAT
        return graph.add("DequantizeLinear", name, value, *inputs, fold=False, **attributes)
    # DequantizeLinear reads nothing wider than int32, and that only without a zero point.
    if quantisation.zero_point.any():
        value = graph.add("Sub", f"{name}/offset", value, quantisation.zero_point.astype(value.dtype.numpy()))
    content = value.content
    if content is not None and ((content < _INT32.min) | (content > _INT32.max)).any():
        return constant(np.asarray(content * quantisation.scale, np.float32), value.name)
    if value.dtype != ir.DataType.INT32:
        value = (
            graph.add("Cast", f"{name}/narrowed", value, to=ir.DataType.INT32)
            if content is None
            else constant(content.astype(np.int32), value.name)
        )
    inputs, attributes = _parameters(value.name, value.dtype, quantisation)
    return graph.add("DequantizeLinear", name, value, inputs[0], fold=False, **attributes)


def _parameters(
    name: str, dtype: ir.DataType, quantisation: Quantisation
) -> tuple[list[DraftValue], dict[str, Any]]:
    """The further inputs and the attributes of QuantizeLinear and DequantizeLinear."""
    inputs = [
        constant(quantisation.scale, f"{name}/scale"),
        constant(quantisation.zero_point.astype(dtype.numpy()), f"{name}/zero_point"),
    ]
    axis = quantisation.axis if quantisation.scale.ndim else None
    return inputs, {"axis": axis, "block_size": quantisation.block_size or None}


def _reshaped_quantisation(quantisation: Quantisation, old: Shape, new: Shape) -> Quantisation | None:
    """None if the axis of the scales does not survive whole."""
    before, size = np.prod(old[: quantisation.axis]), old[quantisation.axis]
    for axis in () if quantisation.block_size else range(len(new)):
        if new[axis] == size and np.prod(new[:axis]) == before:
            return replace(quantisation, axis=axis)
    return None
