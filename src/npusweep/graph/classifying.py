"""Which kind of compute node an ONNX operator becomes."""

from collections.abc import Callable
from math import prod

from npusweep.operators import kinds
from npusweep.operators.kinds import NodeKind, Shape
from npusweep.operators.table import CATEGORY_OF, Category
from npusweep.shapes.facts import Call, NotKnownError

_GATES = {"LSTM": 4, "GRU": 3, "RNN": 1}
_PER_AXIS_MOVES = {"Concat", "Split", "Slice", "Pad", "Tile", "DepthToSpace", "SpaceToDepth"}


def classify(call: Call, inputs: list[Shape], output: Shape) -> NodeKind:
    """`inputs` and `output` are the shapes of the inputs that are given and of the first output."""
    category = CATEGORY_OF.get(call.node.op_type) if call.node.domain in ("", "ai.onnx") else None
    if category is None:
        return kinds.Opaque("npusweep has no model of this operator")
    return _BUILDERS[category](call, inputs, output)


def _convolution(call: Call, inputs: list[Shape], output: Shape) -> NodeKind:
    data, weights = inputs[:2]
    if not 3 <= len(data) == len(weights) == len(output):
        return kinds.Opaque("its shapes are not known")
    return kinds.Convolution(
        weights[2:],
        tuple(call.attribute("strides", ())),
        tuple(call.attribute("dilations", ())),
        call.attribute("group", 1),
        transposed=call.node.op_type == "ConvTranspose",
    )


def _matmul(call: Call, inputs: list[Shape], output: Shape) -> NodeKind:
    if call.node.op_type == "Einsum":
        return _einsum(call.attribute("equation"), inputs, output)
    if not inputs[0]:
        return kinds.Opaque("its shapes are not known")
    return kinds.MatMul(output, inputs[0][-2:][0 if call.attribute("transA", 0) else -1])


def _einsum(equation: str, inputs: list[Shape], output: Shape) -> NodeKind:
    if len(inputs) != 2:
        return kinds.Opaque("only an Einsum of two operands is costed as a matrix product")
    operands, arrow, kept = equation.replace(" ", "").partition("->")
    # An ellipsis stands for axes that are labelled by their distance from its end.
    sizes: dict[str | int, int] = {}
    for term, shape in zip(operands.split(","), inputs, strict=True):
        head, _, tail = term.partition("...")
        labels: list[str | int] = [*head, *range(len(shape) - len(head) - len(tail), 0, -1), *tail]
        for label, size in zip(labels, shape, strict=False):
            # An axis of length one is broadcast.
            if sizes.get(label, 1) == 1:
                sizes[label] = size

    def is_summed(label: str | int) -> bool:
        if isinstance(label, int):
            return bool(arrow) and "..." not in kept
        return label not in kept if arrow else operands.count(label) > 1

    return kinds.MatMul(output, prod(size for label, size in sizes.items() if is_summed(label)))


def _recurrent(call: Call, inputs: list[Shape], output: Shape) -> NodeKind:
    if [len(shape) for shape in inputs[:3]] != [3, 3, 3]:
        return kinds.Opaque("its shapes are not known")
    (steps, batch, input_size), (directions, _, hidden_size) = inputs[0], inputs[2]
    if call.attribute("layout", 0):
        steps, batch = batch, steps
    gates = _GATES[call.node.op_type]
    return kinds.Recurrent(input_size, hidden_size, gates, steps * directions, batch, directions)


def _pooling(call: Call, inputs: list[Shape], output: Shape) -> NodeKind:
    if len(inputs[0]) < 3:
        return kinds.Opaque("its shapes are not known")
    return kinds.Pooling(
        tuple(call.attribute("kernel_shape", inputs[0][2:])), tuple(call.attribute("strides", ()))
    )


def _normalization(call: Call, inputs: list[Shape], output: Shape) -> NodeKind:
    rank = len(inputs[0])
    axis = call.attribute("axis", -1) % max(rank, 1)
    axes = {
        "LRN": [1],
        "LpNormalization": [axis],
        "InstanceNormalization": range(2, rank),
        "GroupNormalization": range(1, rank),
        "MeanVarianceNormalization": call.attribute("axes", (0, 2, 3)),
    }.get(call.node.op_type, range(axis, rank))
    return kinds.Normalization(tuple(axes))


def _softmax(call: Call, inputs: list[Shape], output: Shape) -> NodeKind:
    rank = max(len(inputs[0]), 1)
    if call.opset < 13:
        return kinds.Softmax(tuple(range(call.attribute("axis", 1) % rank, rank)))
    return kinds.Softmax((call.attribute("axis", -1) % rank,))


def _reduction(call: Call, inputs: list[Shape], output: Shape) -> NodeKind:
    rank = len(inputs[0])
    try:
        axes = [call.attribute("axis", 0)] if call.node.op_type.startswith("Arg") else call.ints(1, "axes")
    except NotKnownError:
        return kinds.Opaque("its axes are known only at run time")
    if not axes and call.attribute("noop_with_empty_axes", 0):
        return kinds.View()
    return kinds.Reduction(tuple(sorted(axis % max(rank, 1) for axis in axes or range(rank))))


def _movement(call: Call, inputs: list[Shape], output: Shape) -> NodeKind:
    if call.node.op_type == "Transpose":
        return kinds.Transpose(tuple(call.attribute("perm", range(len(inputs[0]))[::-1])))
    op, shape = call.node.op_type, inputs[0]
    try:
        offsets = _OFFSETS[op](call, shape) if op in _OFFSETS and shape else {}
    except NotKnownError:
        offsets = dict.fromkeys(range(len(shape)), 1)
    return kinds.DataMovement(
        per_axis=op in _PER_AXIS_MOVES,
        offsets=tuple(offsets.get(axis, 0) for axis in range(len(shape))) if offsets else (),
        pads_with_data=op == "Pad" and call.attribute("mode", "constant") != "constant",
    )


def _slice_offsets(call: Call, shape: Shape) -> dict[int, int]:
    starts = call.ints(1, "starts") or []
    axes, steps = call.ints(3, "axes") or range(len(starts)), call.ints(4, "steps") or [1] * len(starts)
    return {
        axis % len(shape): slice(start, None).indices(shape[axis % len(shape)])[0] if step == 1 else 1
        for axis, start, step in zip(axes, starts, steps, strict=False)
    }


def _pad_offsets(call: Call, shape: Shape) -> dict[int, int]:
    axes, pads = call.ints(3, "axes") or range(len(shape)), call.ints(1, "pads") or []
    return {axis % len(shape): before for axis, before in zip(axes, pads, strict=False)}


_OFFSETS = {"Slice": _slice_offsets, "Pad": _pad_offsets}


_BUILDERS: dict[Category, Callable[[Call, list[Shape], Shape], NodeKind]] = {
    "convolution": _convolution,
    "matmul": _matmul,
    "recurrent": _recurrent,
    "pooling": _pooling,
    "activation": lambda call, *_: kinds.Activation(call.node.op_type),
    "elementwise": lambda call, *_: kinds.Elementwise(call.node.op_type),
    "normalization": _normalization,
    "softmax": _softmax,
    "reduction": _reduction,
    "resize": lambda *_: kinds.Resize(),
    "movement": _movement,
    "view": lambda *_: kinds.View(),
}
