"""Decompositions of convolutions, poolings and resizes."""

from math import log2, prod

from npusweep.compiler.decompositions.builder import ONE, WIDE_BYTES, DecompositionBuilder
from npusweep.compiler.decompositions.rows import mean
from npusweep.compiler.passes.limit_checks import limits_of
from npusweep.compiler.plan.operations import Box, Decomposition, EngineKind, Operand, Operation
from npusweep.compiler.rounding import ceil_div
from npusweep.ir.operators import kinds
from npusweep.ir.operators.table import plain_operator

_Pair = tuple[int, int]


def convolution(builder: DecompositionBuilder, kind: kinds.Convolution) -> Decomposition | None:
    source, result = builder.source, builder.result
    kernel, stride, dilation = _kernel(kind.kernel_shape), _pair(kind.strides), _pair(kind.dilations)
    engine: EngineKind = "depthwise" if 1 < kind.groups == source.box.channels else "product"
    runs, upscale, description = 1, 1, None
    if engine == "product" and kind.groups > 1:
        runs, description = kind.groups, "one convolution for each group"
        source = source.viewed(source.box._replace(channels=source.box.channels // runs))
        result = result._replace(box=result.box._replace(channels=result.box.channels // runs))
    if kind.transposed and builder.device.hardware.inserts_zeros:
        upscale, stride = max(stride), (1, 1)
    elif kind.transposed:
        # The phases write interleaved pixels, so each phase passes over the whole output.
        runs, result, description = (
            runs * prod(stride),
            result._replace(plain=True),
            "one convolution for each phase",
        )
        kernel, stride = (ceil_div(kernel[0], stride[0]), ceil_div(kernel[1], stride[1])), (1, 1)
    if (rules := builder.device.hardware.operation_rules) and max(dilation) > rules.max_dilation:
        # The engine lacks this dilation, so the kernel is enlarged and its gaps are filled with zeros.
        (rows, down), (columns, across) = (
            _filled(*axis, rules.max_dilation) for axis in zip(kernel, dilation, strict=True)
        )
        kernel, dilation, description = (rows, columns), (down, across), "a larger kernel"
    source, result, stride, positions = _by_position(builder, source, result, kernel, stride)
    if len(builder.inputs) > 1 and not builder.group.work.weights:
        reads, share = [source, builder.inputs[1]], 0.0
    else:
        reads, share = [source], 1 / runs
    if not kind.transposed and (most := _exceeded_kernel(builder, kernel, stride[1])):
        return _smaller_kernels(
            builder,
            Operation(
                engine,
                tuple(reads),
                result,
                kernel,
                stride,
                dilation,
                weight_share=share,
                repeats=runs * positions,
            ),
            most,
        )
    builder.add(
        engine,
        reads,
        result,
        kernel=kernel,
        stride=stride,
        dilation=dilation,
        upscale=upscale,
        weight_share=share,
        repeats=runs * positions,
    )
    if runs * positions > 1 and any(isinstance(node.kind, kinds.Activation) for node in builder.group.nodes):
        builder.copy(builder.result, builder.result)
    description = "one convolution for each position" if positions > 1 else description
    # If the device times layers as a whole, its formula for the MAC array already covers groups and phases.
    return (
        None if description and not builder.device.hardware.operation_rules else builder.finish(description)
    )


def pooling(builder: DecompositionBuilder, kind: kinds.Pooling) -> Decomposition:
    if builder.op == "GlobalAveragePool" and builder.uses("mean"):
        # Model converters turn a GlobalAveragePool into a mean.
        mean(builder, builder.source, builder.result, _kernel(kind.kernel_shape))
        return builder.finish("a depthwise convolution")
    kernel, stride = _kernel(kind.kernel_shape), _pair(kind.strides)
    if most := _exceeded_kernel(builder, kernel):
        return _smaller_windows(builder, kernel, stride, most)
    source, result, stride, positions = _by_position(builder, builder.source, builder.result, kernel, stride)
    builder.add("pooling", [source], result, kernel=kernel, stride=stride, repeats=positions)
    return builder.finish("one pooling for each position" if positions > 1 else None)


def resize(builder: DecompositionBuilder, kind: kinds.Resize) -> Decomposition:
    source, result = builder.source, builder.result
    if not builder.uses("resize"):
        builder.add("resize", [source], result)
        return builder.finish()
    if source.box.pixels == 1:
        builder.apply([source, builder.constant(result.box)], result, "add")
        return builder.finish("an addition to zeros")
    if kind.mode == "linear" and "half_pixel" in kind.coordinates:
        framed = Box(source.box.height + 2, source.box.width + 2, source.box.channels)
        padded = builder.copy(source, builder.scratch(0, framed, source.element_bytes, plain=True))
        # The four phases write interleaved pixels, so each passes over the whole output. If the output is
        # part of a Concat, each phase passes over all of the Concat.
        swept = result.viewed(result.box._replace(channels=_joined_channels(builder) or result.box.channels))
        builder.add("depthwise", [padded], swept, kernel=(2, 2), repeats=4)
        return builder.finish("four depthwise convolutions")
    doublings = max(
        1, round(log2(max(result.box.height / source.box.height, result.box.width / source.box.width)))
    )
    for at in range(doublings - 1):
        box = Box(2 * source.box.height, 2 * source.box.width, source.box.channels)
        source = builder.add(
            "pooling", [source], builder.scratch(at % 2, box, source.element_bytes), upscale=2
        )
    side = 2**doublings if kind.mode == "linear" else 1
    builder.add("pooling", [source], result, kernel=(side, side), upscale=2)
    return builder.finish("poolings that double the size")


def _joined_channels(builder: DecompositionBuilder) -> int | None:
    """Return the channel count of the Concat that the group writes straight into, or None if it has none."""
    plan = builder.plan
    for consumer in reversed(plan.index.consumers(builder.group.outputs[0].name)):
        if consumer.unit is None and plain_operator(consumer.main.op) == "Concat":
            return plan.axes.sizes(consumer.outputs[0])[1]
    return None


def _pair(sizes: kinds.Shape) -> _Pair:
    """Return the last two sizes as (height, width). A one-dimensional window has height 1."""
    *_, height, width = (1, 1, *sizes)
    return height, width


def _kernel(shape: kinds.Shape) -> _Pair:
    """Return a kernel's (height, width). A third axis is folded into the width."""
    height, _ = _pair(shape)
    return height, prod(shape) // height


def _filled(taps: int, dilation: int, most: int) -> _Pair:
    """Return the size and dilation of an equivalent zero-filled kernel whose dilation is at most `most`."""
    kept = max(gap for gap in range(1, min(most, dilation) + 1) if dilation % gap == 0)
    return (taps - 1) * dilation // kept + 1, kept


def _by_position(
    builder: DecompositionBuilder, source: Operand, result: Operand, kernel: _Pair, stride: _Pair
) -> tuple[Operand, Operand, _Pair, int]:
    """Split a window into one operation per output position, along each axis whose stride is too large.

    The result is one operation's source, result and stride, and the number of operations.
    """
    rules, positions = builder.device.hardware.operation_rules, 1
    for axis, name in enumerate(("height", "width")):
        if rules and stride[axis] > rules.max_stride and result.box[axis] > 1:
            positions *= result.box[axis]
            source = source.viewed(source.box._replace(**{name: kernel[axis]}))
            result = result._replace(box=result.box._replace(**{name: 1}))
            stride = (1, stride[1]) if axis == 0 else (stride[0], 1)
    return source, result, stride, positions


def _exceeded_kernel(builder: DecompositionBuilder, kernel: _Pair, phases: int = 1) -> _Pair | None:
    """Return the engine's largest kernel, if `kernel` exceeds it and the toolchain splits such kernels.

    A strided convolution distributes its columns over `phases` that run in turn, so its kernel may be that
    many times wider.
    """
    node = builder.group.main
    limits = (
        limits_of(node, builder.plan.graph.inputs_of(node), builder.device)
        if builder.uses("windows")
        else None
    )
    if not (limits and limits.max_kernel):
        return None
    most = (limits.max_kernel[0], limits.max_kernel[1] * phases)
    return most if kernel[0] > most[0] or kernel[1] > most[1] else None


def _smaller_kernels(builder: DecompositionBuilder, whole: Operation, most: _Pair) -> Decomposition:
    """Split a large kernel into pieces, each of which adds to partial sums.

    The partial sums alternate between two scratch buffers. They have 32 bits, or 16 in a depthwise layer,
    which adds up the taps of only one channel.
    """
    down, across = map(ceil_div, whole.kernel, most)
    pieces = down * across
    details = {
        "kernel": (ceil_div(whole.kernel[0], down), ceil_div(whole.kernel[1], across)),
        "stride": whole.stride,
        "dilation": whole.dilation,
        "weight_share": whole.weight_share / pieces,
    }
    sum_bytes = WIDE_BYTES // 2 if whole.engine == "depthwise" else WIDE_BYTES
    sums = builder.add(
        whole.engine,
        whole.reads,
        builder.scratch(0, whole.write.box, sum_bytes),
        repeats=whole.repeats,
        **details,
    )
    if pieces > 2:
        more = builder.scratch(1, whole.write.box, sum_bytes)
        sums = builder.add(
            whole.engine, [*whole.reads, sums], more, repeats=whole.repeats * (pieces - 2), **details
        )
    builder.add(whole.engine, [*whole.reads, sums], whole.write, repeats=whole.repeats, **details)
    return builder.finish("smaller kernels")


def _smaller_windows(
    builder: DecompositionBuilder, kernel: _Pair, stride: _Pair, most: _Pair
) -> Decomposition:
    """Split a large pooling window into several passes with smaller windows.

    Overlapping windows are pooled again with stride 1. Windows that don't overlap are reduced as a tree.
    """
    source, result = builder.source, builder.result
    apart = [result.box[axis] == 1 or stride[axis] >= kernel[axis] for axis in (0, 1)]
    most, passes = (max(2, most[0]), max(2, most[1])), 0
    while kernel[0] > most[0] or kernel[1] > most[1]:
        window = _pair(tuple(map(min, kernel, most)))
        step = _pair(tuple(size if alone else 1 for size, alone in zip(window, apart, strict=True)))
        box = Box(*map(ceil_div, source.box, (*step, ONE.channels)))
        source = builder.add(
            "pooling",
            [source],
            builder.scratch(passes % 2, box, source.element_bytes),
            kernel=window,
            stride=step,
        )
        kernel = _pair(
            tuple(
                ceil_div(whole, size) if alone else whole - size + 1
                for whole, size, alone in zip(kernel, window, apart, strict=True)
            )
        )
        passes += 1
    builder.add("pooling", [source], result, kernel=kernel)
    return builder.finish("smaller windows")
