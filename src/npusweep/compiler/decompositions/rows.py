"""Recipes for operators that work along an axis: reductions, softmax and normalisation."""

from math import prod

from npusweep.compiler.decompositions.steps import ONE, WIDE_BYTES, Steps
from npusweep.compiler.plan.operations import Box, Operand, Recipe
from npusweep.compiler.plan.work import ceil_div
from npusweep.ir.operators import kinds

# The 32-bit operations on one number for each row that give a softmax the reciprocal of its sum.
_RECIPROCAL_STEPS = 21
# A taller tensor than an operation can address is searched this many rows at a time.
_MOST_ROWS, _ROWS_AT_A_TIME = 1 << 16, 4


def mean(steps: Steps, source: Operand, result: Operand, kernel: tuple[int, int]) -> Operand:
    """A depthwise convolution with weights of one, and a multiplication by the count's reciprocal."""
    steps.add("depthwise", [source], result, kernel=kernel)
    return result if steps.chains else steps.apply([result], result, "wide")


def reduction(steps: Steps, kind: kinds.Reduction) -> Recipe:
    source, result = steps.source, steps.result
    rows, length = _rows(steps, kind.axes)
    along_channels = steps.plan.axes.axis(steps.group.inputs[0]) in kind.axes
    if steps.op == "ReduceSum" and along_channels:
        steps.add("sum", [source], result)
        return steps.recipe()
    if steps.op == "ArgMax" and steps.uses("arg-max"):
        return _arg_max(steps, rows, length)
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
    if steps.op == "ReduceMean" and steps.uses("mean"):
        mean(steps, source, result, kernel)
        return steps.recipe("a depthwise convolution")
    steps.add("pooling", [source], result, kernel=kernel)
    return steps.recipe()


def softmax(steps: Steps, kind: kinds.Softmax) -> Recipe:
    """In 32-bit integers: subtract each row's largest, look up the exponent, sum, and scale."""
    rows, length = _rows(steps, kind.axes)
    source, result = _as_rows(steps, kind.axes)
    each_row = source.box._replace(channels=1)
    largest = steps.scratch(0, each_row, WIDE_BYTES, plain=True)
    powers = steps.scratch(1, source.box, WIDE_BYTES)
    shifted = steps.scratch(2, source.box, WIDE_BYTES, plain=True)
    if (rules := steps.device.hardware.operation_rules) and not rules.transposes_by_dma:
        # With the rows along the channels, the pooling engine is full. The output's buffer is free for it.
        turned = result._replace(box=Box(length, each_row.height, each_row.width))
        steps.copy(source, result._replace(scattered=True))
        steps.add(
            "pooling", [turned], largest.viewed(Box(1, each_row.height, each_row.width)), kernel=(length, 1)
        )
    else:
        steps.add(
            "pooling",
            [source.viewed(Box(rows, length, 1))],
            largest.viewed(Box(rows, 1, 1)),
            kernel=(1, length),
        )
    steps.add(
        "elementwise",
        [source, largest._replace(element_bytes=source.element_bytes)],
        powers,
        functions=("add",),
        table=True,
    )
    steps.add("sum", [steps.apply([powers], shifted, "wide")], largest)
    sums = largest.viewed(Box(1, 1, rows))
    steps.apply([sums, sums], sums, "wide", repeats=_RECIPROCAL_STEPS)
    if steps.chains:
        steps.apply([powers, largest], result, "wide", "wide")
    else:
        _rounded(steps, steps.apply([powers, largest], powers, "wide"))
        steps.apply([powers, largest], result, "wide")
    return steps.recipe("integer arithmetic")._replace(ends_in_cascade=not steps.chains)


def normalization(steps: Steps, kind: kinds.Normalization) -> Recipe:
    """RMSNormalization is LayerNormalization without the mean and the bias."""
    rows, length = _rows(steps, kind.axes)
    source, result = _as_rows(steps, kind.axes)
    centres = steps.op == "LayerNormalization"
    statistic = steps.scratch(0, source.box._replace(channels=1), source.element_bytes, plain=True)

    def row_mean(values: Operand) -> None:
        if steps.uses("mean"):
            mean(steps, values.viewed(Box(rows, length, 1)), statistic.viewed(Box(rows, 1, 1)), (1, length))
        else:
            steps.add("sum", [values], statistic)

    if centres:
        row_mean(source)
    # The output's buffer holds what comes before it, unless that buffer must lie off chip.
    spare = result
    if steps.result_leaves and not steps.device.hardware.io_on_chip:
        spare = steps.scratch(1, result.box, result.element_bytes)
    squares = spare._replace(plain=True)
    if centres and steps.uses("wide-arithmetic"):
        _wide_squared_difference(steps, source, statistic, squares)
    elif centres:
        steps.apply([source, statistic], squares, "add", "multiply")
    else:
        steps.apply([source, source], squares, "multiply")
    row_mean(squares)
    spread = statistic.viewed(Box(1, 1, rows))
    steps.add("elementwise", [spread], spread, functions=("add",), table=True)
    centred = steps.apply([source, statistic], spare, "add") if centres else source
    steps.apply([centred, statistic], spare, "multiply")
    weights, has_bias = steps.constant(Box(1, 1, length)), len(steps.group.main.inputs) > 2
    steps.apply([spare, weights], spare if has_bias else result, "multiply")
    if has_bias:
        steps.apply([spare, weights], result, "add")
    return steps.recipe("means and elementwise operations")


def _rows(steps: Steps, axes: kinds.Shape) -> tuple[int, int]:
    """How many there are, and the length of each."""
    tensor = steps.group.inputs[0]
    length = prod(tensor.shape[axis] for axis in axes if axis < len(tensor.shape))
    return tensor.elements // length, length


def _as_rows(steps: Steps, axes: kinds.Shape) -> tuple[Operand, Operand]:
    """The input and the output, with the axes as their channels."""
    rows, length = _rows(steps, axes)
    if axes == (steps.plan.axes.axis(steps.group.inputs[0]),):
        return steps.source, steps.result
    return steps.source.viewed(Box(1, rows, length)), steps.result.viewed(Box(1, rows, length))


def _wide_squared_difference(steps: Steps, source: Operand, centre: Operand, squares: Operand) -> None:
    """Both operands are widened and brought to one scale first."""
    at = steps.scratch_count
    widened, difference = (steps.scratch(index, source.box, WIDE_BYTES) for index in (at, at + 1))
    if steps.chains:
        steps.add("pooling", [source], widened, functions=("wide", "wide"))
        steps.apply([widened, widened], squares, "wide", "wide")
        return
    steps.apply([steps.copy(source, widened._replace(plain=True))], difference, "wide")
    steps.apply([difference, centre._replace(element_bytes=WIDE_BYTES)], difference, "wide")
    _rounded(steps, steps.apply([difference, difference], widened, "wide"))
    steps.apply([widened], squares, "wide")


def _rounded(steps: Steps, values: Operand) -> None:
    """Rounding adds a constant that is as large as the tensor, and lies with the weights."""
    steps.apply([steps.constant(values.box, WIDE_BYTES), values], values, "wide")


def _arg_max(steps: Steps, rows: int, length: int) -> Recipe:
    """Each value takes its index as its low bits, so that the largest carries it along."""
    tagged = steps.scratch(0, steps.source.box, 2, plain=True)
    steps.add("depthwise", [steps.source], tagged)
    height = _ROWS_AT_A_TIME if rows > _MOST_ROWS else rows
    largest = steps.scratch(1, Box(rows, 1, 1), 2, plain=True)
    steps.add(
        "pooling",
        [tagged.viewed(Box(height, length, 1))],
        largest.viewed(Box(height, 1, 1)),
        kernel=(1, length),
        repeats=ceil_div(rows, height),
        passes=2,
    )
    steps.apply(
        [largest.viewed(Box(1, 1, rows)), steps.constant(ONE)], steps.result.viewed(Box(1, 1, rows)), "wide"
    )
    return steps.recipe("a pooling of tagged values")
