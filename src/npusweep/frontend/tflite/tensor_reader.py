"""Read a subgraph's tensors: their types, constant values and quantisation."""

from dataclasses import replace
from itertools import pairwise
from math import prod

import numpy as np
import onnx_ir as ir

from npusweep.errors import ModelError
from npusweep.frontend.tflite.block_quantisation import (
    BLOCKWISE,
    MULTI_AXIS,
    UnreadableError,
    block_quantisation,
)
from npusweep.frontend.tflite.contents import Quantisation, Shape, TfliteTensor
from npusweep.frontend.tflite.flatbuffer import Flatbuffer, FlatbufferTable, damaged, integer_field
from npusweep.frontend.tflite.size_limits import FileLimits
from npusweep.frontend.tflite.sparse import densified
from npusweep.ir.shapes.facts import NumpyArray

# The ONNX type for each TFLite TensorType, in the schema's order. RESOURCE (13) and VARIANT (14) are handles,
# which are represented as INT32.
_TYPE_NAMES = (
    "FLOAT FLOAT16 INT32 UINT8 INT64 STRING BOOL INT16 COMPLEX64 INT8 DOUBLE COMPLEX128 UINT64 INT32 INT32 "
    "UINT32 UINT16 INT4 BFLOAT16 INT2 UINT4 FLOAT8E4M3FN FLOAT8E5M2"
)
_TYPES = {number: ir.DataType[name] for number, name in enumerate(_TYPE_NAMES.split())}
_HANDLE_TYPES = (13, 14)

# The position of the field Tensor.external_buffer, which is too new for the `tflite` package to have an
# accessor.
_EXTERNAL_BUFFER_FIELD = 10


class TensorReader:
    def __init__(self, file: Flatbuffer, model: FlatbufferTable, limits: FileLimits) -> None:
        self._file, self._model, self._limits = file, model, limits
        self._buffer_count = file.length(model, "Buffers")
        self._buffers: dict[int, NumpyArray] = {}
        # A cache of unpacked sub-byte weights. Signatures share a weight's buffer but each has its own tensor
        # for it, so the weight would otherwise be unpacked once per signature.
        self._unpacked: dict[tuple[int, ir.DataType, Shape], NumpyArray] = {}

    def tensors(self, subgraph: FlatbufferTable, place: str) -> tuple[TfliteTensor, ...]:
        tables = list(self._file.tables(subgraph, "Tensors"))
        plain = []
        for index, table in enumerate(tables):
            with self._file.reading(f"tensor {index} of {place}"):
                plain.append(self._tensor(table, index))
        # Read the quantisation in a second pass, because block quantisation refers to other tensors for its
        # scales.
        quantised = []
        for tensor, table in zip(plain, tables, strict=True):
            with self._file.reading(f"the quantisation of '{tensor.name}'"):
                quantised.append(self._quantised(tensor, table.Quantization(), plain))
        return tuple(quantised)

    def _tensor(self, table: FlatbufferTable, index: int) -> TfliteTensor:
        name = self._file.text(table.Name()) or f"tensor_{index}"
        shape = self._file.integers(table, "Shape")
        signature = self._file.integers(table, "ShapeSignature")
        signature = signature if len(signature) == len(shape) else shape
        dynamic_axes = tuple(axis for axis, size in enumerate(signature) if size == -1)
        shape = tuple(1 if size == -1 else size for size in shape)
        self._limits.check_shape(shape, f"the tensor '{name}'")
        if integer_field(table._tab, _EXTERNAL_BUFFER_FIELD):
            raise ModelError(f"the weight '{name}' is in another file, which is not supported for TFLite.")
        raw = self._buffer(table.Buffer(), name)
        if table.Type() not in _TYPES:
            reason = f"'{name}' has the unknown element type {table.Type()}"
            content = raw if raw.size else None
            return TfliteTensor(
                name, ir.DataType.UINT8, raw.shape if raw.size else shape, content=content, unreadable=reason
            )
        tensor = TfliteTensor(name, _TYPES[table.Type()], shape, dynamic_axes, is_variable=table.IsVariable())
        if table.Type() in _HANDLE_TYPES:
            return replace(tensor, content=np.zeros((), np.int32) if raw.size else None)
        if (sparsity := table.Sparsity()) is not None:
            dtype = tensor.dtype.numpy()
            self._limits.count_expansion(prod(shape) * dtype.itemsize, f"the sparse weight '{name}'")
            values = self._values(raw, tensor, (raw.size * 8 // tensor.dtype.bitwidth,))
            return replace(tensor, content=densified(self._file, sparsity, values, shape))
        return replace(tensor, content=self._values(raw, tensor, shape)) if raw.size else tensor

    def _buffer(self, index: int, name: str) -> NumpyArray:
        # Buffer 0 is empty by convention.
        if index == 0:
            return np.empty(0, np.uint8)
        if index >= self._buffer_count:
            raise damaged(f"the tensor '{name}' refers to buffer {index:,} of {self._buffer_count:,}")
        if index not in self._buffers:
            buffer = self._model.Buffers(index)
            # Large models keep their weights after the flatbuffer. An offset of 1 is a placeholder.
            self._buffers[index] = (
                np.frombuffer(self._file.content, np.uint8, buffer.Size(), buffer.Offset())
                if buffer.Offset() > 1
                else self._file.array(buffer, "Data")
            )
        return self._buffers[index]

    def _values(self, raw: NumpyArray, tensor: TfliteTensor, shape: Shape) -> NumpyArray:
        if tensor.dtype == ir.DataType.STRING:
            return _strings(raw, prod(shape)).reshape(shape)
        needed_bytes = -(-prod(shape) * tensor.dtype.bitwidth // 8)
        if raw.size < needed_bytes:
            raise damaged(
                f"the weight '{tensor.name}' is {list(shape)}, which takes {needed_bytes:,} bytes, "
                f"but it holds {raw.size:,}"
            )
        # Count each tensor and not each buffer: many tensors may share a buffer, and each may be copied to be
        # transposed.
        self._limits.count_expansion(max(needed_bytes, prod(shape)), f"the weight '{tensor.name}'")
        if tensor.dtype.bitwidth < 8:
            key = (raw.ctypes.data, tensor.dtype, shape)
            if key not in self._unpacked:
                packed = ir.PackedTensor(raw[:needed_bytes], tensor.dtype, shape=ir.Shape(shape))
                self._unpacked[key] = packed.numpy()
            return self._unpacked[key]
        return raw[:needed_bytes].view(tensor.dtype.numpy()).reshape(shape)

    def _quantised(
        self, tensor: TfliteTensor, table: FlatbufferTable, tensors: list[TfliteTensor]
    ) -> TfliteTensor:
        # Ignore the quantisation of a float tensor. It often holds calibration ranges, which have no effect
        # at run time.
        is_narrow_float = tensor.dtype.is_floating_point() and tensor.dtype.bitwidth == 8
        if table is None or not (tensor.dtype.is_integer() or is_narrow_float):
            return tensor
        kind = table.DetailsType()
        if not kind:
            scale, zero_point = self._file.array(table, "Scale"), self._file.array(table, "ZeroPoint")
            if not scale.any():
                return tensor
            return replace(
                tensor, quantisation=_per_axis(tensor, scale, zero_point, table.QuantizedDimension())
            )
        if kind not in (BLOCKWISE, MULTI_AXIS) or table.Details() is None:
            return replace(tensor, unreadable=f"'{tensor.name}' has a kind of quantisation that is not known")
        try:
            quantisation = block_quantisation(tensor, kind, table.Details(), tensors)
        except UnreadableError as reason:
            return replace(tensor, unreadable=f"'{tensor.name}' {reason}")
        self._limits.count_expansion(quantisation.scale.nbytes, f"the scales of '{tensor.name}'")
        return replace(tensor, quantisation=quantisation)


def _strings(raw: NumpyArray, count: int) -> NumpyArray:
    """Decode a TFLite string buffer: a count, the offset of each string and of the end, and then the text."""
    header = np.frombuffer(raw, "<i4", count + 2).tolist()
    if header[0] != count or header[1:] != sorted(header[1:]) or header[1] < 0:
        raise ValueError
    return np.array([raw[start:end].tobytes() for start, end in pairwise(header[1:])], object)


def _per_axis(tensor: TfliteTensor, scale: NumpyArray, zero_point: NumpyArray, axis: int) -> Quantisation:
    if not np.isfinite(scale).all() or scale.min() < 0:
        raise damaged(f"the tensor '{tensor.name}' has a scale that is negative or not finite")
    zero_point = np.broadcast_to(zero_point if zero_point.size else 0, scale.shape)
    if scale.size == 1:
        return Quantisation(scale.reshape(()), zero_point.reshape(()))
    # A bias often has the quantised axis of its weights, which is wrong for the bias. So accept any axis
    # whose size equals the number of scales.
    fitting = [at for at, size in enumerate(tensor.shape) if size == scale.size]
    if not fitting:
        raise damaged(f"the tensor '{tensor.name}' is {list(tensor.shape)} but has {scale.size:,} scales")
    return Quantisation(scale, zero_point, axis if axis in fitting else fitting[0])
