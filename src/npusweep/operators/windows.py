"""Shapes and node kinds of convolutions, pooling and resizing."""

from collections.abc import Sequence

import numpy as np

from npusweep.operators import kinds
from npusweep.operators.kinds import NodeKind
from npusweep.shapes import dims
from npusweep.shapes.dims import Dim
from npusweep.shapes.facts import Call, Fact, NotKnownError, element_type


def _kernel(call: Call) -> Sequence[int]:
    kernel = call.attribute("kernel_shape") or dims.static(call.shape(1)[2:])
    if kernel is None:
        raise NotKnownError
    return kernel


def _positions(call: Call) -> list[Dim]:
    """How many places the window takes along each spatial axis."""
    kernel = _kernel(call)
    rank = len(kernel)
    strides, dilations = call.attribute("strides") or [1] * rank, call.attribute("dilations") or [1] * rank
    auto_pad = call.attribute("auto_pad", "NOTSET")
    pads = (auto_pad != "VALID" and call.attribute("pads")) or [0] * (2 * rank)
    counts: list[Dim] = []
    for axis, (extent, stride) in enumerate(zip(call.shape()[2:], strides, strict=True)):
        slack = pads[axis] + pads[axis + rank] - (kernel[axis] - 1) * dilations[axis] - 1
        if auto_pad.startswith("SAME"):
            # onnxruntime pads a dilated pool as if it were dense, so it disagrees with the standard.
            disputed = call.node.op_type != "Conv" and dilations[axis] > 1 and kernel[axis] > 1
            count = dims.unknown() if disputed else (extent + (stride - 1)) // stride
        elif call.attribute("ceil_mode", 0):
            count = (extent + (slack + 2 * stride - 1)) // stride
            # A window may not start in the trailing padding.
            if isinstance(count, int) and isinstance(extent, int):
                count -= (count - 1) * stride >= extent + pads[axis]
        elif isinstance(extent, int) and extent + slack < 0:
            raise ValueError("the window is larger than its input")
        else:
            count = (extent + (slack + stride)) // stride
        counts.append(count)
    return counts


def conv_shape(call: Call) -> list[Fact]:
    channels, expected = call.shape()[1], call.shape(1)[1] * call.attribute("group", 1)
    if isinstance(channels, int) and isinstance(expected, int) and channels != expected:
        raise ValueError(f"the weights take {expected} channels, not {channels}")
    return call.like_input([call.shape()[0], call.shape(1)[0], *_positions(call)])


def pool_shape(call: Call) -> list[Fact]:
    shape = (*call.shape()[:2], *_positions(call))
    return [Fact(call.fact().dtype, shape), Fact(element_type("INT64"), shape)]


def global_pool_shape(call: Call) -> list[Fact]:
    return call.like_input(call.shape()[:2] + (1,) * (len(call.shape()) - 2))


def resize_shape(call: Call) -> list[Fact]:
    if call.attribute("axes") or call.attribute("keep_aspect_ratio_policy", "stretch") != "stretch":
        raise NotKnownError
    if call.has(3) and call.shape(3) != (0,):
        return call.like_input(call.target(3))
    scales = call.attribute("scales") or call.array(1 if len(call.inputs) == 2 else 2).tolist()
    return call.like_input([_scaled(dim, scale) for dim, scale in zip(call.shape(), scales, strict=True)])


def _scaled(extent: Dim, scale: float) -> Dim:
    if isinstance(extent, int):
        # Runtimes multiply in single precision, which decides where 10 × 0.7 lands.
        return int(np.float32(extent) * np.float32(scale))
    return extent * int(scale) if scale == int(scale) else dims.unknown()


def conv_kind(
    call: Call, inputs: list[kinds.Shape], output: kinds.Shape, *, transposed: bool = False
) -> NodeKind:
    data, weights = inputs[:2]
    if not 3 <= len(data) == len(weights) == len(output):
        return kinds.Opaque("its shapes are not known")
    return kinds.Convolution(
        weights[2:],
        tuple(call.attribute("strides", ())),
        tuple(call.attribute("dilations", ())),
        call.attribute("group", 1),
        transposed,
    )


def pool_kind(call: Call, inputs: list[kinds.Shape], output: kinds.Shape) -> NodeKind:
    if len(inputs[0]) < 3:
        return kinds.Opaque("its shapes are not known")
    return kinds.Pooling(
        tuple(call.attribute("kernel_shape", inputs[0][2:])), tuple(call.attribute("strides", ()))
    )
