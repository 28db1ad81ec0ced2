"""Work out one node's loop sizes and weights, from which its cost follows."""

from collections.abc import Container
from functools import partial
from math import gcd, prod

from npusweep.compiler.plan.precisions import Precisions
from npusweep.compiler.plan.work import Loops, VectorCase, Work
from npusweep.compiler.rounding import ceil_div
from npusweep.devices.device import Device
from npusweep.ir.graph.compute_graph import ComputeGraph, ComputeNode, Tensor
from npusweep.ir.graph.number_types import is_quantised, weights_among
from npusweep.ir.operators import kinds
from npusweep.ir.operators.entry import Trait
from npusweep.ir.operators.table import entry_of, plain_operator
from npusweep.ir.precision import WIDTHS

# The elementwise operations on each recurrent gate's output: adding the two products, applying the
# activation, and updating the state.
_ELEMENT_STEPS_PER_GATE = 3
# For these operators, every input after the first is a setting and not data.
_TAKE_SETTINGS = ("Clip", "Pad", "Slice", "Split", "Tile", "Expand", "Trilu")
_LONG_FUNCTIONS = ("Gelu", "Erf", "Mish", "Softplus", "Log")


def work_of(
    node: ComputeNode,
    graph: ComputeGraph,
    device: Device,
    precisions: Precisions,
    channels_first: Container[str] = (),
) -> Work:
    """Return the work of one run of an unfused node.

    A kind of node that has no case below counts as one pass of the vector engine over its output.
    `channels_first` has the names of the tensors that are feature maps.
    """
    inputs = graph.inputs_of(node)
    choice = precisions.of_node(node, inputs)
    macs = graph.macs_of(node) // max(1, node.repeats)
    work = partial(
        Work,
        node.kind.category,
        choice.precision,
        macs,
        weight_bits=choice.widths.weight_bits,
        on_one_core=not device.hardware.shares_among_cores(plain_operator(node.op)),
    )
    produced = sum([tensor.elements for tensor in node.outputs])
    if produced == 0 and node.outputs:
        return work()
    match node.kind:
        case kinds.Convolution() as kind:
            loops = _convolution(kind, inputs[0].shape, node.outputs[0].shape, device)
            work = partial(work, products=(loops,))
            weights = prod(kind.kernel_shape) * loops.input_channels * loops.channels
        case kinds.MatMul() as kind:
            loops = _matmul(kind.output_shape, graph.depth_of(node, kind), inputs[:2])
            work, weights = partial(work, products=(loops,)), loops.input_channels * loops.channels
        case kinds.Recurrent() as kind:
            depth, columns = kind.input_size + kind.hidden_size, kind.gates * kind.hidden_size
            work = partial(
                work,
                products=(Loops(1, kind.batch, 1, depth, columns, flat=True),),
                elements=_ELEMENT_STEPS_PER_GATE * kind.batch * columns,
                steps=kind.steps,
            )
            weights = kind.directions * depth * columns
        case kinds.Pooling() as kind if all(kind.kernel_shape):
            loops = _window(node.outputs[0].shape, kind.kernel_shape, kind.strides, ())
            return work(poolings=(loops,))
        case _:
            one_pass = work(
                elements=_elements(node, inputs, produced),
                table_elements=produced if _needs_table(node) else 0,
                case=_vector_case(node, inputs),
                image=_image(node, inputs, channels_first),
                rows=_rows(node, produced),
                joined_channels=_joined_channels(node, inputs),
                has_strided_rows=_has_strided_rows(node),
                has_long_function=node.op in _LONG_FUNCTIONS,
            )
            return _with_constants(one_pass, node, inputs, produced, precisions)
    if (held := weights_among(node, inputs)) is None:
        # A second operand that is not constant is read like any other activation. A node that was written by
        # hand may have only one input, and then its weights are implied.
        return work(weights=0 if len(inputs) > 1 else weights)
    value_bits = precisions.value_bits(held, choice)
    return work(
        weights=weights,
        value_bits=value_bits,
        scale_bytes=held.scale_bytes if value_bits == held.bits else 0,
        zero_share=held.zero_share,
    )


def _elements(node: ComputeNode, inputs: list[Tensor], produced: int) -> int:
    if isinstance(node.kind, kinds.Reduction | kinds.Opaque):
        return max(produced, sum(tensor.elements for tensor in inputs if not tensor.constant))
    return produced * (max(1, len(inputs) - 1) if Trait.VARIADIC in entry_of(node.op).traits else 1)


def _needs_table(node: ComputeNode) -> bool:
    return isinstance(node.kind, kinds.Activation) and Trait.RECTIFIES not in entry_of(node.op).traits


def _vector_case(node: ComputeNode, inputs: list[Tensor]) -> VectorCase | None:
    if isinstance(node.kind, kinds.Resize) and node.kind.mode != "nearest":
        return "interpolation"
    if isinstance(node.kind, kinds.Transpose):
        # If the innermost axis stays, whole rows are copied.
        order = [axis for axis in node.kind.permutation if inputs[0].shape[axis] > 1] if inputs else []
        return "transpose" if order and order[-1] != max(order) else None
    if node.op in ("DepthToSpace", "SpaceToDepth"):
        return "pixel_shuffle"
    if isinstance(node.kind, kinds.Elementwise) and len(inputs) > 1:
        # An activation is broadcast, as in a squeeze-and-excitation gate. A constant operand doesn't count,
        # because it is prepared at compile time.
        return "broadcast" if len({one.elements for one in inputs if not one.constant}) > 1 else None
    return None


def _image(
    node: ComputeNode, inputs: list[Tensor], channels_first: Container[str]
) -> tuple[int, int, int] | None:
    counted = inputs[:1] if isinstance(node.kind, kinds.Reduction) else node.outputs[:1]
    if not counted or counted[0].name not in channels_first or len(counted[0].shape) < 4:
        return None
    _, channels, *_, height, width = counted[0].shape
    return height, width, channels


def _joined_channels(node: ComputeNode, inputs: list[Tensor]) -> int:
    if plain_operator(node.op) != "Concat" or len(shape := node.outputs[0].shape) < 2:
        return 0
    channels = [tensor.shape[1] for tensor in inputs if len(tensor.shape) == len(shape)]
    return gcd(*channels) if sum(channels) == shape[1] else 0


def _rows(node: ComputeNode, produced: int) -> int:
    if not (produced and isinstance(node.kind, kinds.Softmax | kinds.Normalization) and node.kind.axes):
        return 0
    return produced // prod(node.outputs[0].shape[axis] for axis in node.kind.axes)


def _has_strided_rows(node: ComputeNode) -> bool:
    if not (isinstance(node.kind, kinds.Softmax) and node.kind.axes):
        return False
    shape = node.outputs[0].shape
    return prod(shape[max(axis % len(shape) for axis in node.kind.axes) + 1 :]) > 1


def constants_read(node: ComputeNode, inputs: list[Tensor]) -> list[Tensor]:
    """Return a node's constant operands, leaving out settings such as pad amounts, scales, axes and sizes."""
    takes_settings = isinstance(node.kind, kinds.Resize | kinds.Reduction) or node.op in _TAKE_SETTINGS
    return [tensor for tensor in (inputs[:1] if takes_settings else inputs) if tensor.constant]


def _with_constants(
    work: Work, node: ComputeNode, inputs: list[Tensor], produced: int, precisions: Precisions
) -> Work:
    """Add to `work` the constants that are read by a node which is not a convolution or a matrix product."""
    constants = constants_read(node, inputs)
    widths = WIDTHS[work.precision]
    if isinstance(node.kind, kinds.Opaque):
        # An unknown operator is assumed to read all of its constants. Integers may be packed in any way, so
        # they count with their stored size.
        stored_bytes = (
            ceil_div(one.elements * widths.weight_bits, 8) if "float" in one.dtype else one.bytes
            for one in constants
        )
        return work._replace(weights=sum(stored_bytes), weight_bits=8)
    if not constants and work.weight_bits == widths.activation_bits:
        return work
    # A node reads no more of a constant than it outputs. A look-up, for example, reads only some rows of its
    # table.
    work = work._replace(weights=sum(min(tensor.elements, produced) for tensor in constants))
    if not (constants and inputs[0].constant and Trait.LOOKS_UP in entry_of(node.op).traits):
        return work._replace(weight_bits=widths.activation_bits)
    table = inputs[0]
    if precisions.asked:
        return work
    if not is_quantised(table.dtype):
        return work._replace(weight_bits=widths.activation_bits)
    scale_bytes = table.scale_bytes * work.weights // max(1, table.elements)
    return work._replace(weight_bits=table.bits, scale_bytes=scale_bytes)


def _window(output: kinds.Shape, kernel: kinds.Shape, strides: kinds.Shape, dilations: kinds.Shape) -> Loops:
    """Return the loops of a window that slides over each channel separately.

    A third spatial axis is folded into the batch and into the kernel's width.
    """
    batch, channels, *sizes = output
    if len(sizes) == 1:
        return Loops(batch, sizes[0], 1, 1, 1, channels, (1, kernel[0]), flat=True)
    stride, dilation = (strides[-2] if strides else 1), (dilations[-2] if dilations else 1)
    halo_rows = max(0, (kernel[-2] - 1) * dilation + 1 - stride) / stride
    taps = (kernel[-2], prod(kernel) // kernel[-2])
    return Loops(batch * prod(sizes[:-2]), sizes[-2], sizes[-1], 1, 1, channels, taps, halo_rows)


def _convolution(kind: kinds.Convolution, source: kinds.Shape, result: kinds.Shape, device: Device) -> Loops:
    kernel, strides, grid = kind.kernel_shape, kind.strides, result
    if kind.transposed:
        factors = strides or (1,) * len(kernel)
        grid = (*result[:2], *(size * factor for size, factor in zip(source[2:], factors, strict=True)))
        strides = ()
        if not device.hardware.inserts_zeros:
            kernel = tuple(ceil_div(taps, factor) for taps, factor in zip(kernel, factors, strict=True))
    window = _window(grid, kernel, strides, kind.dilations)
    inputs, outputs = max(1, source[1] // kind.groups), result[1] // kind.groups
    return window._replace(
        input_channels=inputs,
        output_channels=outputs,
        groups=kind.groups,
        stride_area=prod(strides[-2:]),
        frames=prod(kernel[:-2]),
        form="transposed" if kind.transposed else "dilated" if prod(kind.dilations) > 1 else None,
    )


def _matmul(output: kinds.Shape, depth: int, operands: list[Tensor]) -> Loops:
    """Return the loops of a matrix product. The constant operand, or else the second, acts as the weights.

    With G groups of M × K by K × N, the operands have GMK and GKN elements and the result has GMN. These
    counts give G and N whatever the order of the axes, so an Einsum needs no special case.
    """
    depth, outputs = max(1, depth), prod(output)
    if len(operands) < 2:
        columns = output[-1] if output else 1
        return Loops(1, ceil_div(outputs, columns), 1, depth, columns, flat=True)
    streamed, held = operands[::-1] if operands[0].constant and not operands[1].constant else operands
    groups = min(max(1, streamed.elements * held.elements // (depth * depth * outputs)), outputs)
    columns = min(max(1, held.elements // (depth * groups)), outputs // groups)
    return Loops(1, ceil_div(outputs, columns * groups), 1, depth, columns, groups, flat=True)
