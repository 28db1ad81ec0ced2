"""Seeded random graphs with features that break careless rewrites.

These include shared values, broadcasting, negative axes and subgraphs.
"""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper


class Builder:
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.opset = self.pick([7, 9, 10, 11, 13, 17, 18, 21])
        self.nodes, self.weights, self.count = [], [], 0
        self.shapes = {"x": tuple(self.pick([1, 2, 3, 4]) for _ in range(self.pick([2, 3, 4, 4])))}

    def pick(self, options):
        return options[self.random.integers(len(options))]

    def name(self):
        self.count += 1
        return f"v{self.count}"

    def constant(self, array, dtype=np.float32):
        self.weights.append(numpy_helper.from_array(np.asarray(array, dtype), self.name()))
        return self.weights[-1].name

    def weight(self, *shape):
        return self.constant(self.random.uniform(0.5, 1.5, shape) * self.random.choice([-1, 1], shape))

    def axis(self, axis, rank):
        return int(axis - rank * (self.opset >= 11 and self.pick([0, 1])))

    def emit(self, op_type, inputs, shape, as_inputs_since=None, **attributes):
        if as_inputs_since is not None and self.opset >= as_inputs_since[0]:
            inputs = inputs + [self.constant(attributes.pop(key), np.int64) for key in as_inputs_since[1:]]
        name = self.name()
        self.nodes.append(helper.make_node(op_type, inputs, [name], **attributes))
        if shape is not None:
            self.shapes[name] = tuple(int(dim) for dim in shape)
        return name

    def grow(self, steps):
        for _ in range(steps):
            names = list(self.shapes)
            x = names[-1] if self.random.random() < 0.75 else self.pick(names)
            if self.shapes[x] and np.prod(self.shapes[x]) < 2000:
                self.pick(STEPS)(self, x, self.shapes[x])


def unary(b, x, shape):
    b.emit(b.pick(["Relu", "Neg", "Tanh", "Identity", "Abs", "Dropout"]), [x], shape)


def clip(b, x, shape):
    low, high = b.pick([(-1.0, 2.0), (0.0, 6.0), (-3.0, -1.0), (1.0, 4.0)])
    if b.opset < 11:
        b.emit("Clip", [x], shape, min=low, max=high)
    else:
        b.emit("Clip", [x, b.constant(low), b.constant(high)], shape)


def with_constant(b, x, shape):
    own = [b.pick([1, 1, dim if dim > 1 else 2]) for dim in (1, *shape)][b.random.integers(len(shape) + 2) :][
        -5:
    ]
    op_type, filler = b.pick(["Add", "Mul", "Sub", "Div"]), b.pick([None, None, 0, 1])
    constant = b.weight(*own) if filler is None or op_type == "Div" else b.constant(np.full(own, filler))
    inputs = [x, constant][:: 1 if op_type == "Div" else b.pick([1, -1])]
    b.emit(op_type, inputs, np.broadcast_shapes(shape, tuple(own)))


def with_other(b, x, shape):
    fitting = [
        name
        for name, other in b.shapes.items()
        if all(p == q or 1 in (p, q) for p, q in zip(shape[::-1], other[::-1], strict=False))
    ]
    other = b.pick(fitting)
    b.emit(
        b.pick(["Add", "Mul", "Max" if b.opset >= 8 else "Sub"]),
        [x, other],
        np.broadcast_shapes(shape, b.shapes[other]),
    )


def transpose(b, x, shape):
    order = b.random.permutation(len(shape)).tolist()
    b.emit("Transpose", [x], [shape[axis] for axis in order], perm=order)


def sandwich(b, x, shape):
    order = b.random.permutation(len(shape)).tolist()
    x = b.emit("Transpose", [x], [shape[axis] for axis in order], perm=order)
    for _ in range(b.pick([1, 2, 3])):
        b.pick([unary, with_constant, with_other, pad, concat, softmax])(b, x, b.shapes[x])
        x = list(b.shapes)[-1]
    if len(b.shapes[x]) == len(order):
        undo = np.argsort(order).tolist()
        b.emit("Transpose", [x], [b.shapes[x][axis] for axis in undo], perm=undo)


def reshape(b, x, shape):
    result = b.pick(
        [(shape[0], np.prod(shape[1:], dtype=int)), shape[::-1], (1, *shape[-4:]), (np.prod(shape),)]
    )
    if np.prod(result) == np.prod(shape):
        target = [
            0 if shape[axis : axis + 1] == (dim,) and b.pick([0, 1]) else dim
            for axis, dim in enumerate(result)
        ]
        target[-1] = b.pick([-1, target[-1]])
        b.emit("Reshape", [x, b.constant(target, np.int64)], result)


def reshape_like(b, x, shape):
    flat = b.emit("Flatten", [x], None, axis=0)
    b.emit("Reshape", [flat, b.emit("Shape", [x], None)], shape)


def squeeze(b, x, shape):
    if 1 in shape:
        axis = b.pick([axis for axis, dim in enumerate(shape) if dim == 1])
        b.emit("Squeeze", [x], np.delete(shape, axis), (13, "axes"), axes=[b.axis(axis, len(shape))])
    elif len(shape) < 5:
        axis = b.random.integers(len(shape) + 1)
        b.emit("Unsqueeze", [x], np.insert(shape, axis, 1), (13, "axes"), axes=[b.axis(axis, len(shape) + 1)])


def take_slice(b, x, shape):
    axis, step = b.random.integers(len(shape)), b.pick([1, 1, 2, -1]) if b.opset >= 10 else 1
    start, stop = b.pick(
        [(0, 99), (1, 99), (0, -1), (-2, 99)] if step > 0 else [(-1, -99), (99, 0), (-2, -99)]
    )
    result = np.empty(shape)[(slice(None),) * axis + (slice(start, stop, step),)].shape
    steps = {"steps": [step]} if b.opset >= 10 else {}
    if 0 not in result:
        lists = {"starts": [start], "ends": [stop], "axes": [b.axis(axis, len(shape))], **steps}
        b.emit("Slice", [x], result, (10, *lists), **lists)


def gather(b, x, shape):
    axis = b.random.integers(len(shape))
    indices = b.pick([0, [0], [-1], list(range(shape[axis])), [[0], [0]]])
    result = np.take(np.empty(shape), indices, axis).shape
    b.emit("Gather", [x, b.constant(indices, np.int64)], result, axis=b.axis(axis, len(shape)))


def concat(b, x, shape):
    axis, other = b.random.integers(len(shape)), b.pick([n for n, s in b.shapes.items() if s == shape])
    result = np.concatenate([np.empty(shape)] * 2, axis).shape
    b.emit("Concat", [x, other], result, axis=b.axis(axis, len(shape)))


def pad(b, x, shape):
    first = b.pick([0, 2, 2])
    pads = [b.pick([0, 0, 1]) * (axis >= first) for _ in range(2) for axis in range(len(shape))]
    result = np.add(shape, pads[: len(shape)]) + pads[len(shape) :]
    b.emit("Pad", [x], result, (11, "pads"), pads=pads, mode=b.pick(["constant", "constant", "edge"]))


def softmax(b, x, shape):
    b.emit("Softmax", [x], shape, axis=b.axis(b.random.integers(len(shape)), len(shape)))


def reduce(b, x, shape):
    axis, keep, op_type = b.random.integers(len(shape)), b.pick([0, 1]), b.pick(["ReduceSum", "ReduceMean"])
    result = np.zeros(shape).sum(axis, keepdims=bool(keep)).shape
    since = (13 if op_type == "ReduceSum" else 18, "axes")
    b.emit(op_type, [x], result, since, axes=[b.axis(axis, len(shape))], keepdims=keep)


def cast(b, x, shape):
    b.emit("Cast", [b.emit("Cast", [x], None, to=TensorProto.DOUBLE)], shape, to=TensorProto.FLOAT)


def convolve(b, x, shape):
    if len(shape) in (3, 4):
        groups, spatial = b.pick([1, shape[1]]), len(shape) - 2
        bias = [b.weight(2 * groups)] * b.pick([0, 1])
        if b.pick([0, 1]):
            weight = b.weight(2 * groups, shape[1] // groups, *[3] * spatial)
            b.emit(
                "Conv",
                [x, weight, *bias],
                (shape[0], 2 * groups, *shape[2:]),
                group=groups,
                pads=[1, 1] * spatial,
            )
        else:
            weight = b.weight(shape[1], 2, *[1] * spatial)
            b.emit("ConvTranspose", [x, weight, *bias], (shape[0], 2 * groups, *shape[2:]), group=groups)


def normalize(b, x, shape):
    if len(shape) > 1:
        variance = b.constant(b.random.uniform(0.5, 2, shape[1]))
        b.emit("BatchNormalization", [x, *(b.weight(shape[1]) for _ in range(3)), variance], shape)


def multiply(b, x, shape):
    if len(shape) == 2 and b.pick([0, 1]):
        flip = b.pick([0, 1])
        inputs = [
            x,
            b.weight(*(shape[1], 3)[:: 1 - 2 * flip]),
            b.weight(*b.pick([(3,), (1,), (shape[0], 1)])),
        ]
        b.emit("Gemm", inputs, (shape[0], 3), transB=flip, alpha=0.5, beta=2.0)
    else:
        b.emit("MatMul", [x, b.weight(shape[-1], 3)], (*shape[:-1], 3))


def branch(b, x, shape):
    outer, visible, bodies = b.nodes, dict(b.shapes), {}
    for key in ("then_branch", "else_branch"):
        b.nodes = []
        b.pick([unary, clip, normalize, cast])(b, x, shape)
        result = b.emit("Identity", [b.nodes[-1].output[0] if b.nodes else x], None)
        bodies[key] = helper.make_graph(b.nodes, key, [], [onnx.ValueInfoProto(name=result)])
    b.nodes, b.shapes = outer, visible
    if b.pick([0, 1]):
        condition = b.constant(b.pick([True, False]), bool)
    else:
        condition = b.emit("Less", [b.emit("ReduceMax", ["x"], None, keepdims=0), b.constant(0)], None)
    b.emit("If", [condition], shape, **bodies)


def loop(b, x, shape):
    """Add a Loop whose body reads its carried value and the outer graph, and has one unused result."""
    outer, visible = b.nodes, dict(b.shapes)
    counter, condition, carried = b.name(), b.name(), b.name()
    b.nodes = []
    b.pick([unary, clip, normalize, cast])(b, carried, shape)
    result = b.emit("Add", [b.nodes[-1].output[0] if b.nodes else carried, x], None)
    outputs = [b.emit("Identity", [condition], None), result, b.emit("Abs", [result], None)]
    inputs = [
        helper.make_tensor_value_info(counter, TensorProto.INT64, ()),
        helper.make_tensor_value_info(condition, TensorProto.BOOL, ()),
        helper.make_tensor_value_info(carried, TensorProto.FLOAT, None),
    ]
    body = helper.make_graph(b.nodes, "body", inputs, [onnx.ValueInfoProto(name=name) for name in outputs])
    b.nodes, b.shapes = outer, visible
    b.emit("Loop", [b.constant(2, np.int64), b.constant(True, bool), x], shape, body=body)
    b.nodes[-1].output.append(b.name())


STEPS = [
    *(
        unary,
        clip,
        with_constant,
        with_constant,
        with_other,
        transpose,
        sandwich,
        reshape,
        reshape_like,
        squeeze,
    ),
    *(
        take_slice,
        take_slice,
        gather,
        concat,
        pad,
        softmax,
        reduce,
        cast,
        convolve,
        convolve,
        normalize,
        multiply,
    ),
    branch,
    loop,
]


def random_graph(seed):
    builder = Builder(seed)
    builder.emit("Tanh", ["x"], builder.shapes["x"])
    builder.grow(12)
    names = list(builder.shapes)[1:]
    outputs = dict.fromkeys([names[-1], builder.pick(names), builder.pick(names)])
    graph = helper.make_graph(
        builder.nodes,
        "random",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, builder.shapes["x"])],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, builder.shapes[name]) for name in outputs],
        builder.weights,
    )
    return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", builder.opset)])
