"""Checks that a runtime makes on an operator's sizes, beyond what the shape rule needs to give a result.

A failed check raises `InputMismatchError`. Checks run only if all of the node's inputs have static shapes.
"""

import math
from collections.abc import Callable
from typing import TypeAlias

from npusweep.ir.operators import movement
from npusweep.ir.operators.kinds import Shape
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.facts import Call, Fact, InputMismatchError, NotKnownError, NumpyArray, positive_axes

# A check takes the node and the shape of its first output.
_SizeCheck: TypeAlias = Callable[[Call, Shape], None]


def check_sizes(call: Call, outputs: list[Fact]) -> None:
    """Raise `InputMismatchError` if a runtime would refuse the node's sizes.

    A check that needs something known only at run time is skipped.
    """
    if not outputs or (result := dims.static(outputs[0].shape)) is None:
        return
    _require(min(result, default=0) >= 0, "its result would have a negative size")
    check = _CHECKS.get(call.node.op_type)
    if check is None or not all(fact is None or dims.is_static(fact.shape) for fact in call.inputs):
        return
    try:
        check(call, result)
    except NotKnownError:
        return


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise InputMismatchError(otherwise)


def _shape(call: Call, index: int = 0) -> Shape:
    return dims.static(call.shape(index)) or ()


def _one_for_each(call: Call, indices: range, channels: int) -> None:
    for index in filter(call.has, indices):
        _require(
            _shape(call, index) == (channels,),
            f"its parameters must have one value for each of {channels} channels",
        )


def _broadcasts_to(call: Call, indices: range, shape: Shape) -> None:
    for index in filter(call.has, indices):
        given = _shape(call, index)
        pairs = zip(reversed(given), reversed(shape), strict=False)
        fits = len(given) <= len(shape) and all(size in (1, wanted) for size, wanted in pairs)
        _require(fits, f"{list(given)} does not broadcast to {list(shape)}")


def _convolution(call: Call, result: Shape) -> None:
    weights, groups = _shape(call, 1), call.attribute("group", 1)
    kernel = tuple(call.attribute("kernel_shape") or weights[2:])
    _require(
        kernel == weights[2:], f"its kernel_shape is {list(kernel)}, but its weights have {list(weights[2:])}"
    )
    _require(weights[0] % groups == 0, f"{weights[0]} channels don't divide into {groups} groups")
    _require(0 not in result[2:], "its result would be empty")
    _one_for_each(call, range(2, 3), result[1])


def _pool(call: Call, result: Shape) -> None:
    _require(0 not in result[2:] or 0 in _shape(call), "the window is larger than its input")


def _gemm(call: Call, result: Shape) -> None:
    _broadcasts_to(call, range(2, 3), result)


def _recurrent(call: Call, result: Shape) -> None:
    (steps, batch, features), (directions, _, wanted) = _shape(call), _shape(call, 1)
    _require(features == wanted, f"its weights take {wanted} features, not {features}")
    hidden = _shape(call, 2)[-1]
    state = (steps, directions, hidden) if call.attribute("layout", 0) else (directions, batch, hidden)
    for index in filter(call.has, (5, 6)):
        _require(_shape(call, index) == state, f"its initial state must have the shape {list(state)}")


def _channel_normalization(call: Call, result: Shape) -> None:
    # Before opset 9, BatchNormalization may have a parameter for each position too.
    if call.attribute("spatial", 1):
        _one_for_each(call, range(1, 5), result[1] if len(result) > 1 else 1)


def _layer_normalization(call: Call, result: Shape) -> None:
    _has_its_axis(call, result)
    _broadcasts_to(call, range(1, 3), result)


def _group_normalization(call: Call, result: Shape) -> None:
    groups = call.attribute("num_groups")
    _require(result[1] % groups == 0, f"{result[1]} channels don't divide into {groups} groups")


def _has_its_axis(call: Call, result: Shape) -> None:
    rank, axis = len(call.shape()), call.attribute("axis")
    # Flatten's axis may equal the rank, which splits the shape after its last axis.
    last = rank if call.node.op_type == "Flatten" else rank - 1
    _require(axis is None or -rank <= axis <= last, f"its input has no axis {axis}")


def _quantisation(call: Call, result: Shape) -> None:
    scales = _shape(call, 1)
    if len(scales) == 1 and scales != (1,) and not call.attribute("block_size", 0):
        channels = result[call.axis(1)]
        _require(scales == (channels,), f"it has {scales[0]} scales for {channels} channels")


def _split(call: Call, result: Shape) -> None:
    sizes, extent = movement.split_sizes(call), _shape(call)[call.axis()]
    count = len(call.node.outputs)
    if call.ints(1, "split"):
        fits = len(sizes) == count and sum(sizes) == extent and min(sizes) >= 0
        _require(fits, f"an axis of {extent} can't be cut into {count} parts of sizes {sizes}")
    else:
        fits = sizes[-1] >= 0 if call.attribute("num_outputs") else extent % count == 0
        _require(fits, f"an axis of {extent} can't be cut into {count} equal parts")


def _stored_indices(call: Call) -> NumpyArray:
    """Return the node's constant indices.

    They are read from the initializer if necessary, because a fact holds the content of small tensors only.
    """
    from npusweep.ir.shapes.onnx_values import is_unread

    value = call.node.inputs[1]
    if call.fact(1).array is not None or value is None or value.const_value is None:
        return call.array(1)
    if is_unread(value.const_value):
        raise NotKnownError
    return value.const_value.numpy()


def _within(indices: NumpyArray, extent: int) -> None:
    for index in (indices.min(), indices.max()) if indices.size else ():
        _require(-extent <= index < extent, f"the index {index} is outside an axis of {extent}")


def _gather(call: Call, result: Shape) -> None:
    _within(_stored_indices(call), _shape(call)[call.axis()])


def _elements(call: Call, result: Shape) -> None:
    data, indices, axis = _shape(call), _shape(call, 1), call.axis()
    fits = len(data) == len(indices) and all(indices[at] <= data[at] for at in range(len(data)) if at != axis)
    _require(fits, "the shape of its indices doesn't fit within that of its data")
    _require(not call.has(2) or _shape(call, 2) == indices, "its updates and indices differ in shape")
    _gather(call, result)


def _gather_nd(call: Call, result: Shape) -> None:
    indices = _stored_indices(call)
    for at, extent in enumerate(_shape(call)[call.attribute("batch_dims", 0) :][: indices.shape[-1]]):
        _within(indices[..., at], extent)


def _scatter_nd(call: Call, result: Shape) -> None:
    *places, depth = _shape(call, 1)
    wanted = (*places, *result[depth:])
    _require(
        depth <= len(result) and _shape(call, 2) == wanted, f"its updates must have the shape {list(wanted)}"
    )
    _gather_nd(call, result)


def _transpose(call: Call, result: Shape) -> None:
    order = movement.permutation(call)
    _require(
        sorted(order) == list(range(len(call.shape()))), f"{order} is not a permutation of its input's axes"
    )


def _unsqueeze(call: Call, result: Shape) -> None:
    axes = positive_axes(call.ints(1, "axes") or [], len(result))
    _require(len(set(axes)) == len(axes), "it names an axis twice")


def _pad(call: Call, result: Shape) -> None:
    if call.attribute("mode") == "reflect":
        for extent, amounts in zip(_shape(call), movement.paddings(call), strict=True):
            most = max(amounts)
            _require(most < max(extent, 1), f"an axis of {extent} is too short to reflect by {most}")


def _resize(call: Call, result: Shape) -> None:
    _require(len(result) == len(call.shape()), "its `sizes` must have one entry for each axis of its input")


def _rearranges_blocks(call: Call, result: Shape) -> None:
    fits = math.prod(result) == math.prod(_shape(call))
    _require(fits, f"its input doesn't divide into blocks of {call.attribute('blocksize')}")


def _grid_sample(call: Call, result: Shape) -> None:
    _require(_shape(call)[0] == _shape(call, 1)[0], "its input and its grid have different batch sizes")


_CHECKS: dict[str, _SizeCheck] = {
    **dict.fromkeys(("Conv", "ConvTranspose"), _convolution),
    **dict.fromkeys(("AveragePool", "LpPool", "MaxPool"), _pool),
    **dict.fromkeys(("GRU", "LSTM", "RNN"), _recurrent),
    **dict.fromkeys(("BatchNormalization", "InstanceNormalization"), _channel_normalization),
    **dict.fromkeys(("LayerNormalization", "RMSNormalization"), _layer_normalization),
    **dict.fromkeys(("Flatten", "Hardmax", "LogSoftmax", "LpNormalization", "Softmax"), _has_its_axis),
    **dict.fromkeys(("DequantizeLinear", "QuantizeLinear"), _quantisation),
    **dict.fromkeys(("GatherElements", "ScatterElements"), _elements),
    **dict.fromkeys(("DepthToSpace", "SpaceToDepth"), _rearranges_blocks),
    "Gather": _gather,
    "GatherND": _gather_nd,
    "Gemm": _gemm,
    "GridSample": _grid_sample,
    "GroupNormalization": _group_normalization,
    "Pad": _pad,
    "Resize": _resize,
    "ScatterND": _scatter_nd,
    "Split": _split,
    "Transpose": _transpose,
    "Unsqueeze": _unsqueeze,
}
