"""Decompositions of operators that work along an axis: reductions, softmax and normalisation."""

from math import prod

from npusweep.compiler.decompositions.builder import ONE, WIDE_BYTES, DecompositionBuilder
from npusweep.compiler.plan.operations import Box, Decomposition, Operand
from npusweep.compiler.rounding import ceil_div
from npusweep.ir.operators import kinds

# The number of 32-bit operations with which a softmax computes the reciprocal of each row's sum.
_RECIPROCAL_STEPS = 21
# An operation can address at most `_MOST_ROWS` rows. ArgMax searches a taller tensor `_ROWS_AT_A_TIME` rows
# at a time.
_MOST_ROWS, _ROWS_AT_A_TIME = 1 << 16, 4


def mean(builder: DecompositionBuilder, source: Operand, result: Operand, kernel: tuple[int, int]) -> Operand:
    """Add a mean as a depthwise convolution with all weights 1, followed by a scaling by 1 / count."""
    builder.add("depthwise", [source], result, kernel=kernel)
    return result if builder.chains else builder.apply([result], result, "wide")


def reduction(builder: DecompositionBuilder, kind: kinds.Reduction) -> Decomposition:
    source, result = builder.source, builder.result
    rows, length = _rows(builder, kind.axes)
    along_channels = builder.plan.axes.axis(builder.group.inputs[0]) in kind.axes
    if builder.op == "ReduceSum" and along_channels:
        builder.add("sum", [source], result)
        return builder.finish()
    if builder.op == "ArgMax" and builder.uses("arg-max"):
        return _arg_max(builder, rows, length)
    if along_channels:
        source, result, kernel = (
            source.viewed(Box(rows, length, 1)),
            result.viewed(Box(rows, 1, 1)),
            (1, length),
        )
    else:
        kernel = (
            ceil_div(source.box.height, result.box.height),
            ceil_div(source.box.width, result.box.width),
        )
    if builder.op == "ReduceMean" and builder.uses("mean"):
        mean(builder, source, result, kernel)
        return builder.finish("a depthwise convolution")
    builder.add("pooling", [source], result, kernel=kernel)
    return builder.finish()


def softmax(builder: DecompositionBuilder, kind: kinds.Softmax) -> Decomposition:
    """Decompose a softmax into 32-bit integer arithmetic.

    The operations subtract each row's maximum, look up the exponential, sum each row, and scale by that sum.
    """
    rows, length = _rows(builder, kind.axes)
    source, result = _as_rows(builder, kind.axes)
    each_row = source.box._replace(channels=1)
    largest = builder.scratch(0, each_row, WIDE_BYTES, plain=True)
    powers = builder.scratch(1, source.box, WIDE_BYTES)
    shifted = builder.scratch(2, source.box, WIDE_BYTES, plain=True)
    if (rules := builder.device.hardware.operation_rules) and not rules.transposes_by_dma:
        # The input is transposed so that its rows lie along the channels, which fills the pooling engine. The
        # output's buffer is still free, and holds the transposed copy.
        turned = result._replace(box=Box(length, each_row.height, each_row.width))
        builder.copy(source, result._replace(scattered=True))
        builder.add(
            "pooling", [turned], largest.viewed(Box(1, each_row.height, each_row.width)), kernel=(length, 1)
        )
    else:
        builder.add(
            "pooling",
            [source.viewed(Box(rows, length, 1))],
            largest.viewed(Box(rows, 1, 1)),
            kernel=(1, length),
        )
    builder.add(
        "elementwise",
        [source, largest._replace(element_bytes=source.element_bytes)],
        powers,
        functions=("add",),
        table=True,
    )
    builder.add("sum", [builder.apply([powers], shifted, "wide")], largest)
    sums = largest.viewed(Box(1, 1, rows))
    builder.apply([sums, sums], sums, "wide", repeats=_RECIPROCAL_STEPS)
    if builder.chains:
        builder.apply([powers, largest], result, "wide", "wide")
    else:
        _rounded(builder, builder.apply([powers, largest], powers, "wide"))
        builder.apply([powers, largest], result, "wide")
    return builder.finish("integer arithmetic")._replace(ends_in_cascade=not builder.chains)


def normalization(builder: DecompositionBuilder, kind: kinds.Normalization) -> Decomposition:
    """Decompose a LayerNormalization or an RMSNormalization (the same without the mean and the bias)."""
    rows, length = _rows(builder, kind.axes)
    source, result = _as_rows(builder, kind.axes)
    centres = builder.op == "LayerNormalization"
    statistic = builder.scratch(0, source.box._replace(channels=1), source.element_bytes, plain=True)

    def row_mean(values: Operand) -> None:
        if builder.uses("mean"):
            mean(builder, values.viewed(Box(rows, length, 1)), statistic.viewed(Box(rows, 1, 1)), (1, length))
        else:
            builder.add("sum", [values], statistic)

    if centres:
        row_mean(source)
    # The output's buffer also holds the intermediate results, unless that buffer must be off chip.
    spare = result
    if builder.result_leaves and not builder.device.hardware.io_on_chip:
        spare = builder.scratch(1, result.box, result.element_bytes)
    squares = spare._replace(plain=True)
    if centres and builder.uses("wide-arithmetic"):
        _wide_squared_difference(builder, source, statistic, squares)
    elif centres:
        builder.apply([source, statistic], squares, "add", "multiply")
    else:
        builder.apply([source, source], squares, "multiply")
    row_mean(squares)
    spread = statistic.viewed(Box(1, 1, rows))
    builder.add("elementwise", [spread], spread, functions=("add",), table=True)
    centred = builder.apply([source, statistic], spare, "add") if centres else source
    builder.apply([centred, statistic], spare, "multiply")
    weights, has_bias = builder.constant(Box(1, 1, length)), len(builder.group.main.inputs) > 2
    builder.apply([spare, weights], spare if has_bias else result, "multiply")
    if has_bias:
        builder.apply([spare, weights], result, "add")
    return builder.finish("means and elementwise operations")


def _rows(builder: DecompositionBuilder, axes: kinds.Shape) -> tuple[int, int]:
    """Return the number and the length of the rows that run along `axes` of the group's input."""
    tensor = builder.group.inputs[0]
    length = prod(tensor.shape[axis] for axis in axes if axis < len(tensor.shape))
    return tensor.elements // length, length


def _as_rows(builder: DecompositionBuilder, axes: kinds.Shape) -> tuple[Operand, Operand]:
    """Return the group's input and output, reshaped so that `axes` become their channels."""
    rows, length = _rows(builder, axes)
    if axes == (builder.plan.axes.axis(builder.group.inputs[0]),):
        return builder.source, builder.result
    return builder.source.viewed(Box(1, rows, length)), builder.result.viewed(Box(1, rows, length))


def _wide_squared_difference(
    builder: DecompositionBuilder, source: Operand, centre: Operand, squares: Operand
) -> None:
    """Add the operations of (source − centre)² in 32 bits.

    Both operands are first widened and rescaled alike.
    """
    at = builder.scratch_count
    widened, difference = (builder.scratch(index, source.box, WIDE_BYTES) for index in (at, at + 1))
    if builder.chains:
        builder.add("pooling", [source], widened, functions=("wide", "wide"))
        builder.apply([widened, widened], squares, "wide", "wide")
        return
    builder.apply([builder.copy(source, widened._replace(plain=True))], difference, "wide")
    builder.apply([difference, centre._replace(element_bytes=WIDE_BYTES)], difference, "wide")
    _rounded(builder, builder.apply([difference, difference], widened, "wide"))
    builder.apply([widened], squares, "wide")


def _rounded(builder: DecompositionBuilder, values: Operand) -> None:
    """Add a rounding step, which adds a constant as large as the tensor.

    That constant is stored with the weights.
    """
    builder.apply([builder.constant(values.box, WIDE_BYTES), values], values, "wide")


def _arg_max(builder: DecompositionBuilder, rows: int, length: int) -> Decomposition:
    """Decompose an ArgMax.

    Each value gets its index as its low bits, so that a max pooling also finds the index.
    """
    tagged = builder.scratch(0, builder.source.box, 2, plain=True)
    builder.add("depthwise", [builder.source], tagged)
    height = _ROWS_AT_A_TIME if rows > _MOST_ROWS else rows
    largest = builder.scratch(1, Box(rows, 1, 1), 2, plain=True)
    builder.add(
        "pooling",
        [tagged.viewed(Box(height, length, 1))],
        largest.viewed(Box(height, 1, 1)),
        kernel=(1, length),
        repeats=ceil_div(rows, height),
        passes=2,
    )
    builder.apply(
        [largest.viewed(Box(1, 1, rows)), builder.constant(ONE)],
        builder.result.viewed(Box(1, 1, rows)),
        "wide",
    )
    return builder.finish("a pooling of tagged values")
