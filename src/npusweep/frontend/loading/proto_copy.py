"""Copy a caller's ModelProto in such a way that each large weight's bytes are copied only once.

protobuf copies a tensor's bytes every time that they are read, even just to get their length. So each large
weight is read once, kept as a `bytes` object, and left out of the copied proto.
"""

import math
from typing import Any

import numpy as np
import onnx
import onnx_ir as ir
from google.protobuf.message import Message

_LARGE_ELEMENTS = 4096
_PLAIN_TYPES = {
    int(dtype): dtype
    for dtype in (
        ir.DataType[name] for name in ("DOUBLE", "FLOAT", "FLOAT16", "INT8", "UINT8", "INT32", "INT64")
    )
}


class _BytesTensor(ir.Tensor[Any]):
    """A tensor that is a read-only view of a `bytes` object, and serialises to that object without a copy."""

    def __init__(self, content: bytes, dtype: ir.DataType, proto: onnx.TensorProto) -> None:
        array = np.frombuffer(content, dtype.numpy().newbyteorder("<")).reshape(proto.dims[:])
        super().__init__(array, dtype, name=proto.name, doc_string=proto.doc_string or None)
        self.metadata_props.update({entry.key: entry.value for entry in proto.metadata_props})
        self._content = content

    def tobytes(self) -> bytes:
        return self._content


def copy_without_large_weights(
    model: onnx.ModelProto,
) -> tuple[onnx.ModelProto, dict[str, ir.TensorProtocol]]:
    """Return a copy of the model whose main graph's large weights are empty, and those weights by name."""
    copy = onnx.ModelProto()
    try:
        _copy_fields(model, copy, without="graph")
        _copy_fields(model.graph, copy.graph, without="initializer")
    except ValueError:  # protobuf can copy a string that isn't UTF-8, but refuses to assign it
        copy.CopyFrom(model)
        return copy, {}
    weights: dict[str, ir.TensorProtocol] = {}
    for proto in model.graph.initializer:
        if (tensor := _as_bytes_tensor(proto)) is None:
            weights.pop(proto.name, None)  # if two initializers share a name, the later one wins
            copy.graph.initializer.add().CopyFrom(proto)
        else:
            weights[proto.name] = tensor
            copy.graph.initializer.add(name=proto.name, data_type=proto.data_type, dims=proto.dims[:])
    return copy, weights


def _as_bytes_tensor(proto: onnx.TensorProto) -> _BytesTensor | None:
    """Return a large weight as a `_BytesTensor`, or None if it should be copied with the proto.

    Small and external tensors and those of unusual types stay in the proto. So do malformed tensors, which
    the loader's checks then report.
    """
    sizes = proto.dims[:]
    if math.prod(sizes) < _LARGE_ELEMENTS or min(sizes) < 0 or proto.data_location:
        return None
    if (dtype := _PLAIN_TYPES.get(proto.data_type)) is None or not proto.name or type(proto.name) is not str:
        return None
    try:
        return _BytesTensor(proto.raw_data, dtype, proto)
    except ValueError:
        return None


def _copy_fields(source: Message, target: Message, *, without: str) -> None:
    for field, value in source.ListFields():
        if field.name == without:
            continue
        if field.message_type is None:
            setattr(target, field.name, value)
        else:
            add = getattr(target, field.name).add
            for item in value:
                add().CopyFrom(item)
