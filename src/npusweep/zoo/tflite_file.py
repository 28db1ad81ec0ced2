"""Turn a TFLite file into an ONNX model, at the input shapes that the user pins or else the file's own."""

import shlex
from collections.abc import Mapping, Sequence

import onnx_ir as ir

from npusweep.errors import ModelError
from npusweep.tflite.contents import Shape, Tensor
from npusweep.tflite.conversion import convert
from npusweep.tflite.limits import Limits
from npusweep.tflite.reader import read_contents
from npusweep.tflite.subgraphs import MisfitError
from npusweep.zoo.graph_limits import MAX_BODY_NESTING, MAX_NODES
from npusweep.zoo.input_shapes import DECLARED_SHAPES, pin_inputs
from npusweep.zoo.tensor_limits import MAX_ELEMENTS, MAX_RANK


def convert_tflite(
    content: bytes, inputs: Mapping[str, Sequence[int]], *, keep_dynamic: bool
) -> tuple[ir.Model, tuple[str, ...]]:
    """The model, and what had to be assumed. Raises `ModelError`."""
    limits = Limits(MAX_NODES, MAX_BODY_NESTING, MAX_RANK, MAX_ELEMENTS, file_bytes=len(content))
    contents = read_contents(content, limits)
    main = contents.subgraphs[0]
    tensors = [main.tensors[index] for index in main.inputs]
    _check_pins(tensors, inputs)
    shapes: list[Shape] = [tuple(map(int, inputs.get(tensor.name, tensor.shape))) for tensor in tensors]
    unpinned = [tensor for tensor in tensors if tensor.dynamic_axes and tensor.name not in inputs]
    try:
        model, notes = convert(contents, shapes, limits)
    except MisfitError as failure:
        if not unpinned and shapes == [tensor.shape for tensor in tensors]:
            raise
        if not unpinned:
            own = ", ".join(f"'{tensor.name}' is {list(tensor.shape)}" for tensor in tensors)
            raise ModelError(f"{failure} The pinned sizes may be the cause: in the file, {own}.") from None
        flags = " ".join(f"--input {shlex.quote(_pin_to_fill_in(tensor))}" for tensor in unpinned)
        raise ModelError(
            f"{failure} The file's own sizes for its dynamic inputs may be too small; pin them with `inputs` "
            f"in the sweep file or with `{flags}`."
        ) from None
    why = "can't stay dynamic in a TFLite model" if keep_dynamic else "are not pinned"
    sizes = [
        f"The dynamic sizes of input '{tensor.name}' {why}: taken as the file's {list(tensor.shape)}."
        for tensor in unpinned
    ]
    model.meta[DECLARED_SHAPES] = {tensor.name: _declared_shape(tensor) for tensor in tensors}
    return model, (*sizes, *notes)


def _declared_shape(tensor: Tensor) -> list[int | None]:
    return [None if at in tensor.dynamic_axes else size for at, size in enumerate(tensor.shape)]


def _pin_to_fill_in(tensor: Tensor) -> str:
    sizes = ("SIZE" if axis in tensor.dynamic_axes else str(size) for axis, size in enumerate(tensor.shape))
    return f"{tensor.name}={','.join(sizes)}"


def _check_pins(tensors: Sequence[Tensor], inputs: Mapping[str, Sequence[int]]) -> None:
    """By the rules for ONNX, on a model that has nothing but these inputs."""
    values = [
        ir.Value(name=tensor.name, type=ir.TensorType(tensor.dtype), shape=ir.Shape(_declared_shape(tensor)))
        for tensor in tensors
    ]
    pin_inputs(ir.Model(ir.Graph(values, [], nodes=[]), ir_version=10), inputs, {}, keep_dynamic=True)
