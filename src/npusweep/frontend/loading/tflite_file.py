"""Convert a TFLite file to an ONNX model with fixed input shapes."""

from collections.abc import Mapping, Sequence
from functools import partial

import onnx_ir as ir

from npusweep.errors import ModelError
from npusweep.frontend.loading.graph_limits import MAX_BODY_NESTING, MAX_NODES
from npusweep.frontend.loading.input_shapes import DECLARED_SHAPES, pin_inputs
from npusweep.frontend.loading.samples import Feed, sample_feeds
from npusweep.frontend.loading.tensor_limits import MAX_ELEMENTS, MAX_RANK
from npusweep.frontend.loading.tflite_sizes import convert_at_sizes
from npusweep.frontend.tflite.contents import Shape, TfliteTensor
from npusweep.frontend.tflite.reader import read_contents
from npusweep.frontend.tflite.signatures import choose_signature
from npusweep.frontend.tflite.size_limits import FileLimits
from npusweep.frontend.tflite.subgraphs import OperatorMismatchError
from npusweep.ir.llm import LlmStep
from npusweep.ir.model import CONVERTED_SIZES, UNREAD_SIGNATURES, ConvertedSizes, Samples


def convert_tflite(
    content: bytes,
    inputs: Mapping[str, Sequence[int]],
    samples: Samples | None,
    *,
    keep_dynamic: bool,
    llm: LlmStep | None,
    sizes: Mapping[str, Sequence[int]],
) -> tuple[ir.Model, tuple[str, ...]]:
    """Return the ONNX model and a sentence for each assumption made. Raise `ModelError` for a bad file."""
    limits = FileLimits(MAX_NODES, MAX_BODY_NESTING, MAX_RANK, MAX_ELEMENTS, file_bytes=len(content))
    contents, about_signature, unread = choose_signature(read_contents(content, limits), llm)
    main = contents.main
    tensors = [main.tensors[index] for index in main.inputs]
    unpinned = [one for one in tensors if one.dynamic_axes and one.name not in inputs and samples is None]
    sized = {tensor.name: tensor.shape for tensor in unpinned if _has_sizes(tensor, tensors)}
    shapes, assumptions = _pinned_shapes(tensors, {**inputs, **sized}, samples)
    feeds = partial(_feeds, tensors, shapes, samples)
    try:
        model, notes, takes_sizes, pinned, request = convert_at_sizes(contents, shapes, limits, sizes, feeds)
    except OperatorMismatchError as failure:
        if shapes == [tensor.shape for tensor in tensors]:
            raise
        own = ", ".join(f"'{tensor.name}' is {list(tensor.shape)}" for tensor in tensors)
        raise ModelError(f"{failure} The pinned sizes may be the cause: in the file, {own}.") from None
    why = "can't stay dynamic in a TFLite model" if keep_dynamic else "are not pinned"
    assumptions += tuple(
        f"The dynamic sizes of input '{name}' {why}: taken as the file's {list(shape)}."
        for name, shape in sized.items()
    )
    model.meta[DECLARED_SHAPES] = {tensor.name: _declared_shape(tensor) for tensor in tensors}
    model.meta[UNREAD_SIGNATURES] = unread
    if takes_sizes:
        model.meta[CONVERTED_SIZES] = ConvertedSizes(dict(sizes), samples, pinned, request)
    return model, (*about_signature, *assumptions, *notes)


def _declared_shape(tensor: TfliteTensor) -> list[int | None]:
    return [None if at in tensor.dynamic_axes else size for at, size in enumerate(tensor.shape)]


def _is_open_length(tensor: TfliteTensor, inputs: Sequence[TfliteTensor]) -> bool:
    """Return whether the input is a vector whose dynamic size is a length, as a waveform's is.

    The size is taken as a batch instead if another input, of higher rank, has a dynamic batch.
    """
    has_open_batch = any(len(other.shape) > 1 and 0 in other.dynamic_axes for other in inputs)
    return len(tensor.shape) == 1 and bool(tensor.dynamic_axes) and not has_open_batch


def _has_sizes(tensor: TfliteTensor, inputs: Sequence[TfliteTensor]) -> bool:
    """Return whether the shape that the file stores for an input can be used for its dynamic axes.

    TensorFlow's converter stores 1 as a placeholder for a dynamic size, which is realistic only for a batch.
    """
    is_length = _is_open_length(tensor, inputs)
    return all(tensor.shape[axis] > 1 for axis in tensor.dynamic_axes if axis or is_length)


def _pinned_shapes(
    tensors: Sequence[TfliteTensor], inputs: Mapping[str, Sequence[int]], samples: Samples | None
) -> tuple[list[Shape], tuple[str, ...]]:
    """Pin the inputs by the same rules as an ONNX model's. Return their shapes and the assumptions made."""
    values = [_input(tensor, _declared_shape(tensor)) for tensor in tensors]
    lengths = [value for value, one in zip(values, tensors, strict=True) if _is_open_length(one, tensors)]
    for number, value in enumerate(lengths, 1):
        # Name the dimension "length", so that `pin_inputs` never assumes that it is a batch of 1.
        value.shape = ir.Shape(["length" if len(lengths) == 1 else f"length_{number}"])
    assumptions = pin_inputs(_only_inputs(values), inputs, {}, keep_dynamic=False, samples=samples)
    return [tuple((value.shape or ir.Shape(())).numpy()) for value in values], assumptions


def _feeds(tensors: Sequence[TfliteTensor], shapes: Sequence[Shape], samples: Samples | None) -> list[Feed]:
    if samples is None:
        return []
    return sample_feeds(samples, _only_inputs(list(map(_input, tensors, shapes))), may_have_others=True)


def _input(tensor: TfliteTensor, shape: Sequence[int | None]) -> ir.Value:
    return ir.Value(name=tensor.name, type=ir.TensorType(tensor.dtype), shape=ir.Shape(shape))


def _only_inputs(values: Sequence[ir.Value]) -> ir.Model:
    return ir.Model(ir.Graph(values, [], nodes=[]), ir_version=10)
