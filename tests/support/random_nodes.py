"""Seeded single-node models, for the operators whose output sizes are not trivial to infer."""

import numpy as np
import onnx


def ints(*numbers):
    return np.array(numbers, np.int64)


class Draw:
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)

    def number(self, low, high):
        return int(self.random.integers(low, high + 1))

    def numbers(self, count, low, high):
        return [self.number(low, high) for _ in range(count)]

    def one_of(self, *choices):
        return choices[self.number(0, len(choices) - 1)]

    def maybe(self, value):
        return self.one_of(value, None)

    def axes(self, rank):
        """Draw some distinct axes, in any order and counted from either end."""
        chosen = self.random.permutation(rank)[: self.number(1, rank)]
        return [int(axis) - self.one_of(0, rank) for axis in chosen]

    def window(self, kernel):
        rank, auto_pad = len(kernel), self.one_of(None, None, "SAME_UPPER", "SAME_LOWER", "VALID")
        pads = [self.number(0, size - 1) for size in kernel * 2]
        return {
            "strides": self.maybe(self.numbers(rank, 1, 4)),
            "dilations": self.maybe(self.numbers(rank, 1, 2)),
            "auto_pad": auto_pad,
            "pads": None if auto_pad else self.maybe(pads),
        }


def data(*shape, dtype=np.float32):
    return np.ones(shape, dtype)


def model(op, opset, inputs, outputs=1, **attributes):
    """Return a single-node model and its feed.

    The first of `inputs` is the model's input `x`, and the others become initializers.
    """
    # Drop trailing absent inputs, because onnxruntime's DFT crashes if its last input has an empty name.
    while inputs[-1] is None:
        inputs = inputs[:-1]
    names = ["x", *("" if one is None else f"in{index}" for index, one in enumerate(inputs[1:], 1))]
    node = onnx.helper.make_node(op, names, [f"y{index}" for index in range(outputs)], **attributes)
    dtype = onnx.helper.np_dtype_to_tensor_dtype(inputs[0].dtype)
    graph = onnx.helper.make_graph(
        [node],
        op,
        [onnx.helper.make_tensor_value_info("x", dtype, inputs[0].shape)],
        [onnx.ValueInfoProto(name=name) for name in node.output],
        [
            onnx.numpy_helper.from_array(one, name)
            for name, one in zip(names[1:], inputs[1:], strict=True)
            if name
        ],
    )
    proto = onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", opset)], ir_version=10)
    return proto, {"x": inputs[0]}


def convolution(draw):
    rank = draw.number(1, 2)
    sizes, kernel = draw.numbers(rank, 1, 9), draw.numbers(rank, 1, 4)
    op = draw.one_of("Conv", "ConvInteger", "QLinearConv")
    dtype = np.float32 if op == "Conv" else np.uint8
    x, w, grid = (
        data(1, 2, *sizes, dtype=dtype),
        data(3, 2, *kernel, dtype=dtype),
        [data(), data(dtype=dtype)],
    )
    return model(
        op, 17, [x, *grid, w, *grid, *grid] if op == "QLinearConv" else [x, w], **draw.window(kernel)
    )


def transposed_convolution(draw):
    rank, group = draw.number(1, 2), draw.number(1, 2)
    sizes, kernel = draw.numbers(rank, 1, 6), draw.numbers(rank, 1, 4)
    window = draw.window(kernel)
    strides = window["strides"] or [1] * rank
    target = [size * stride + draw.number(-1, 1) for size, stride in zip(sizes, strides, strict=True)]
    return model(
        "ConvTranspose",
        draw.one_of(10, 17, 22),
        [data(1, 2, *sizes), data(2, 3, *kernel)],
        group=group,
        output_padding=draw.maybe([draw.number(0, stride - 1) for stride in strides]),
        output_shape=draw.one_of(None, None, None, target, [1, 3 * group, *target]),
        **window,
    )


def deformable_convolution(draw):
    sizes, kernel = draw.numbers(2, 5, 9), draw.numbers(2, 1, 3)
    strides, dilations, pads = draw.numbers(2, 1, 3), draw.numbers(2, 1, 2), draw.numbers(4, 0, 2)
    reach = np.add(sizes, pads[:2]) + pads[2:] - (np.subtract(kernel, 1) * dilations + 1)
    offsets = data(1, 2 * kernel[0] * kernel[1], *(reach // strides + 1))
    inputs = [data(1, 2, *sizes), data(3, 2, *kernel), offsets]
    return model("DeformConv", 19, inputs, strides=strides, dilations=dilations, pads=pads)


def pool(draw):
    rank, opset = draw.number(1, 2), draw.one_of(19, 22)
    kernel, op = draw.numbers(rank, 1, 4), draw.one_of("MaxPool", "AveragePool", "LpPool")
    x = data(1, 2, *draw.numbers(rank, 1, 9))
    return model(op, opset, [x], kernel_shape=kernel, ceil_mode=draw.number(0, 1), **draw.window(kernel))


def unpool(draw):
    sizes, kernel = draw.numbers(2, 2, 5), draw.numbers(2, 2, 3)
    inputs = [
        data(1, 1, *sizes),
        0 * data(1, 1, *sizes, dtype=np.int64),
        *draw.one_of([], [ints(1, 1, 20, 21)]),
    ]
    window = {"strides": draw.maybe(draw.numbers(2, 1, 3)), "pads": draw.maybe(draw.numbers(4, 0, 1))}
    return model("MaxUnpool", 17, inputs, kernel_shape=kernel, **window)


def resize(draw):
    x, axes = data(*draw.numbers(3, 1, 4), draw.one_of(5, 10, 30)), draw.maybe(draw.axes(4))
    count, crops = len(axes or x.shape), draw.number(0, 3) == 0
    inputs = [x, np.float32([0.2] * count + [0.7] * count) if crops else None]
    settings = {"axes": axes, "coordinate_transformation_mode": "tf_crop_and_resize" if crops else None}
    if draw.number(0, 1):
        scales = np.float32([draw.one_of(1, 1, 2, 0.7, 0.9, 1.3, 1.5) for _ in range(count)])
        return model("Resize", draw.one_of(18, 19), [*inputs, scales], **settings)
    policy = draw.one_of(None, "not_larger", "not_smaller")
    inputs += [None, ints(*draw.numbers(count, 1, 13))]
    return model("Resize", 19, inputs, keep_aspect_ratio_policy=policy, **settings)


def early_resize(draw):
    x, scales = (
        data(1, 1, 10, draw.number(1, 30)),
        [1.0, 1.0, *(draw.one_of(1.3, 1.7, 2.0, 2.1) for _ in "hw")],
    )
    given, nothing = np.float32(scales), data(0)
    return draw.one_of(
        model("Upsample", 7, [x], scales=scales),
        model("Upsample", 9, [x, given]),
        model("Resize", 10, [x, given]),
        model("Resize", 11, [x, nothing, given]),
        model("Resize", 11, [x, nothing, nothing, ints(1, 1, 7, 9)]),
    )


def columns_to_image(draw):
    image, block, strides = draw.numbers(2, 4, 8), draw.numbers(2, 1, 3), draw.numbers(2, 1, 2)
    x = data(1, 2 * block[0] * block[1], np.prod(np.subtract(image, block) // strides + 1))
    return model("Col2Im", 18, [x, ints(*image), ints(*block)], strides=strides)


def short_time_fourier(draw):
    frame, parts = draw.number(2, 9), draw.number(1, 2)
    window, length = draw.one_of((data(frame), None), (None, np.int64(frame)), (data(frame), np.int64(frame)))
    inputs = [data(2, draw.number(9, 40), parts), np.int64(draw.number(1, 7)), window, length]
    return model("STFT", 17, inputs, onesided=draw.one_of(None, 0, 1))


def fourier(draw):
    settings = {"onesided": draw.number(0, 1), "inverse": draw.number(0, 1)}
    # A one-sided transform goes from real to complex, or back.
    parts = 1 + settings["inverse"] if settings["onesided"] else draw.number(1, 2)
    x, axis = data(2, *draw.numbers(2, 2, 7), parts), draw.one_of(None, 1, 2, -2, -3)
    length = draw.maybe(np.int64(draw.number(2, 9)))
    if draw.number(0, 1):
        return model("DFT", 17, [x, length], axis=axis, **settings)
    return model("DFT", 20, [x, length, None if axis is None else np.int64(axis)], **settings)


def stored_throughout(proto, feed):
    proto.graph.initializer.append(onnx.numpy_helper.from_array(feed["x"], "x"))
    del proto.graph.input[:]
    return proto, {}


def arange(draw):
    dtype = draw.one_of(np.float32, np.float32, np.float64, np.int64, np.int16)
    unit = 0.1 if np.issubdtype(dtype, np.floating) else draw.one_of(1, 1000)
    numbers = *draw.numbers(2, -30, 30), draw.one_of(1, 3, 7, -1, -3)
    return stored_throughout(*model("Range", 17, [np.array(number * unit, dtype) for number in numbers]))


def one_hot(draw):
    depth = draw.one_of(np.int64(4), ints(5), np.float32(3.7), np.float32([2.2]))
    return model("OneHot", 17, [data(2, 3, dtype=np.int64), depth, data(2)], axis=draw.number(-3, 2))


def split(draw):
    x, parts = data(2, draw.number(1, 12)), draw.number(1, 5)
    return draw.one_of(
        model("Split", 18, [x], parts, axis=-1, num_outputs=parts), model("Split", 13, [x], parts, axis=1)
    )


def crop_or_pad(draw):
    axes = draw.maybe(draw.axes(3))
    target = ints(*draw.numbers(len(axes or "chw"), 1, 9))
    return model("CenterCropPad", 18, [data(*draw.numbers(3, 1, 9)), target], axes=axes)


def einsum(draw):
    sizes, batch = (
        dict(zip("ijkB", draw.numbers(4, 2, 5), strict=True)),
        draw.numbers(draw.number(0, 2), 2, 3),
    )
    terms, operands = [], []
    for _ in range(draw.number(1, 3)):
        labels = [draw.one_of(*sizes) for _ in range(draw.number(1, 3))]
        own = {label: draw.one_of(size, size, size, 1) for label, size in sizes.items()}
        shape, at = [own[label] for label in labels], draw.number(0, len(labels))
        if batch:
            labels.insert(at, "...")
            shape[at:at] = [draw.one_of(size, size, 1) for size in batch]
        terms.append("".join(labels))
        operands.append(data(*shape))
    kept = [
        label for label in draw.random.permutation([*sizes]) if label in "".join(terms) and draw.number(0, 1)
    ]
    if batch:
        kept.insert(draw.number(0, len(kept)), "...")
    return model("Einsum", 17, operands, equation=", ".join(terms) + draw.one_of("", "->" + "".join(kept)))


def sequence(draw):
    """Draw a model that splits a tensor into a sequence, edits the sequence, and reads it in every way."""
    extent, axis = draw.number(3, 9), draw.one_of(1, -1)
    first = draw.number(1, extent - 1)
    lengths = draw.one_of(None, np.int64(first), ints(first, extent - first))
    proto, feed = model(
        "SplitToSequence", 17, [data(2, extent), lengths], axis=axis, keepdims=draw.number(0, 1)
    )
    for name in ("at", "where"):
        proto.graph.initializer.append(onnx.numpy_helper.from_array(np.int64(draw.number(-2, 1)), name))
    edit = draw.one_of(
        "Identity(y0)",
        "SequenceInsert(y0, x)",
        "SequenceInsert(y0, x, where)",
        "SequenceErase(y0)",
        "SequenceErase(y0, where)",
        "SequenceConstruct(x, piece, x)",
    )
    stacks = draw.one_of(0, 0, 1)
    text = f"""g () => () {{ piece = SequenceAt(y0, where) q = {edit} y1 = SequenceAt(q, at)
        y2 = SequenceLength(q) y3 = ConcatFromSequence<axis={axis}, new_axis={stacks}>(q) }}"""
    proto.graph.node.extend(onnx.parser.parse_graph(text).node)
    del proto.graph.output[:]
    proto.graph.output.extend(onnx.ValueInfoProto(name=name) for name in ("y1", "y2", "y3"))
    return proto, feed


def others(draw):
    """Draw a model of one of the remaining operators, which have few attributes to vary."""
    x, axis, block = data(2, 8, 6, 12), draw.number(-4, 3), draw.number(1, 2)
    layout, directions = draw.number(0, 1), draw.number(1, 2)
    cell = [data(5, 2, 3), data(directions, 12, 3), data(directions, 12, 4)]
    direction = "bidirectional" if directions == 2 else "reverse"
    boxes = [x, data(3, 4), 0 * data(3, dtype=np.int64)]
    return draw.one_of(
        model("TopK", 17, [x, ints(draw.number(1, 2))], 2, axis=axis),
        model("ArgMax", 17, [x], axis=axis, keepdims=draw.number(0, 1)),
        model("DepthToSpace", 17, [x], blocksize=block),
        model("SpaceToDepth", 17, [x], blocksize=block),
        model("GatherND", 17, [x, data(2, 8, block, dtype=np.int64)], batch_dims=draw.number(0, 2)),
        model("GRU", 17, cell, 2, hidden_size=4, direction=direction, layout=layout),
        model("GridSample", 17, [x, data(2, 3, 5, 2)]),
        model("AffineGrid", 20, [data(2, 2, 3), ints(2, 3, 4, 5)]),
        model("RoiAlign", 17, boxes, output_height=draw.maybe(3), output_width=draw.maybe(2)),
        model("MaxRoiPool", 17, [x, 0 * data(3, 5)], pooled_shape=[2, 3]),
        model("LayerNormalization", 17, [x, data(*x.shape[axis:])], 3, axis=axis),
        model("Multinomial", 17, [data(2, 5)], sample_size=draw.maybe(3)),
        model("Det", 17, [data(3, 2, 2)]),
        model("NonZero", 17, [data(*x.shape[: draw.number(0, 2)])]),
        model("Compress", 17, [x, np.array([True, False])], axis=draw.maybe(axis)),
        stored_throughout(*model("HannWindow", 17, [np.int64(7)], periodic=draw.number(0, 1))),
        stored_throughout(
            *model("MelWeightMatrix", 17, [*ints(4, draw.number(15, 16), 8000), *np.float32([0, 3000])])
        ),
    )


FAMILIES = [
    convolution,
    transposed_convolution,
    deformable_convolution,
    pool,
    unpool,
    resize,
    early_resize,
    columns_to_image,
    short_time_fourier,
    fourier,
    arange,
    one_hot,
    split,
    crop_or_pad,
    einsum,
    sequence,
    others,
]
