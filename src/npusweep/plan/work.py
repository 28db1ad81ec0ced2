"""A node, or a group of them, reduced to the loop sizes that decide its cost."""

from math import prod
from typing import Literal, NamedTuple

from npusweep.devices.device import PRECISION_BYTES, Device, Precision
from npusweep.graph.compute_graph import ComputeGraph, ComputeNode, Tensor
from npusweep.operators import kinds
from npusweep.operators.entry import Trait
from npusweep.operators.kinds import Category
from npusweep.operators.table import entry_of

Unit = Literal["npu", "host"]

# Elementwise operations on each gate's output: adding the two products, the activation, the state update.
_ELEMENT_STEPS_PER_GATE = 3


class Loops(NamedTuple):
    """A convolution, matrix product or pooling. Sizes are the output's; channels are one group's."""

    batch: int
    height: int
    width: int
    input_channels: int
    output_channels: int
    groups: int = 1
    kernel: tuple[int, int] = (1, 1)
    # Rows of input that neighbouring stripes of the output both need, counted in output rows.
    halo_rows: float = 0
    # The outputs are a plain list, which a compiler can fold into any block of pixels.
    flat: bool = False

    @property
    def taps(self) -> int:
        return self.kernel[0] * self.kernel[1]

    @property
    def pixels(self) -> int:
        return self.batch * self.height * self.width

    @property
    def channels(self) -> int:
        return self.groups * self.output_channels

    @property
    def depthwise(self) -> bool:
        return self.groups > 1 and self.input_channels == 1


class Work(NamedTuple):
    """What a group asks of each engine. The engines run side by side, and one engine's jobs take turns."""

    category: Category | None
    precision: Precision
    macs: int = 0
    # For the MAC array, in order. Each feeds the next without going off chip.
    products: tuple[Loops, ...] = ()
    poolings: tuple[Loops, ...] = ()
    # For the vector engine.
    elements: int = 0
    weights: int = 0
    weight_bits: int = 8
    zero_share: float | None = None
    # Runs of `products` and `elements` that wait for each other, in a recurrent layer.
    steps: int = 1

    @property
    def raw_weight_bytes(self) -> int:
        """Before any coding."""
        return ceil_div(self.weights * self.weight_bits, 8)

    def fused_with(self, later: "Work") -> "Work":
        """The last product sets the types and the share of zeros. Other constants join its bias."""
        return (later if later.products else self)._replace(
            macs=self.macs + later.macs,
            products=self.products + later.products,
            poolings=self.poolings + later.poolings,
            elements=self.elements + later.elements,
            weights=self.weights + (later.weights if later.products else 0),
        )


class Tiling(NamedTuple):
    """How a layer is cut to fit the buffers, and how many times over that fetches the input and weights."""

    input_reads: float = 1
    weight_reads: float = 1
    # Bands of output rows.
    stripes: int = 1


def ceil_div(amount: int, step: int) -> int:
    return -(-amount // step)


def round_up(amount: int, step: int) -> int:
    return ceil_div(amount, step) * step


def precision_of(tensor: Tensor, device: Device) -> Precision | None:
    """The type that the NPU would hold a tensor in; None if it has none that will do."""
    if "float" in tensor.dtype:
        return device.precision
    if tensor.dtype.endswith(("int16", "int8", "int4", "int2")):
        wanted: Precision = "int16" if tensor.dtype.endswith("16") else "int8"
        if wanted in device.precision_rates:
            return wanted
        return device.precision if PRECISION_BYTES[device.precision] >= PRECISION_BYTES[wanted] else None
    return device.precision if tensor.dtype == "bool" else None


def element_bytes(tensor: Tensor, device: Device) -> int:
    precision = precision_of(tensor, device)
    return tensor.element_bytes if precision is None else PRECISION_BYTES[precision]


def work_of(node: ComputeNode, graph: ComputeGraph, device: Device) -> Work:
    """One run of a node by itself. A kind that has no case here is one pass over its output."""
    inputs = graph.inputs_of(node)
    data = next((tensor for tensor in inputs if not tensor.constant), None)
    precision = (data and precision_of(data, device)) or device.precision
    macs = graph.macs_of(node) // max(1, node.repeats)
    work = Work(node.kind.category, precision, macs, weight_bits=8 * PRECISION_BYTES[precision])
    constants = [tensor for tensor in inputs if tensor.constant]
    produced = sum(tensor.elements for tensor in node.outputs)
    if produced == 0 and node.outputs:
        return work
    match node.kind:
        case kinds.Convolution() as kind:
            loops = _convolution(kind, inputs[0].shape, node.outputs[0].shape, device)
            weights = prod(kind.kernel_shape) * loops.input_channels * loops.channels
            return _with_weights(work._replace(products=(loops,)), weights, inputs[1:2])
        case kinds.MatMul() as kind:
            loops = _matmul(kind.output_shape, graph.depth_of(node, kind), inputs[:2])
            operand = [tensor for tensor in inputs[:2] if tensor.constant] or inputs[1:2]
            return _with_weights(
                work._replace(products=(loops,)), loops.input_channels * loops.channels, operand
            )
        case kinds.Recurrent() as kind:
            depth, columns = kind.input_size + kind.hidden_size, kind.gates * kind.hidden_size
            work = work._replace(
                products=(Loops(1, kind.batch, 1, depth, columns, flat=True),),
                elements=_ELEMENT_STEPS_PER_GATE * kind.batch * columns,
                steps=kind.steps,
            )
            return _with_weights(work, kind.directions * depth * columns, inputs[1:2])
        case kinds.Pooling() as kind if all(kind.kernel_shape):
            loops = _window(node.outputs[0].shape, kind.kernel_shape, kind.strides, ())
            return work._replace(poolings=(loops,))
        case kinds.Reduction() | kinds.Opaque():
            elements = max(produced, sum(tensor.elements for tensor in inputs if not tensor.constant))
        case kinds.Elementwise():
            elements = produced * (
                max(1, len(inputs) - 1) if Trait.VARIADIC in entry_of(node.op).traits else 1
            )
        case _:
            elements = produced
    # A table look-up reads only the rows that it gives out.
    return work._replace(
        elements=elements, weights=sum(min(tensor.elements, produced) for tensor in constants)
    )


def _with_weights(work: Work, count: int, operand: list[Tensor]) -> Work:
    """An operand that is not constant is read like any other activation."""
    if operand and not operand[0].constant:
        return work
    return work._replace(weights=count, zero_share=operand[0].zero_share if operand else None)


def _window(output: kinds.Shape, kernel: kinds.Shape, strides: kinds.Shape, dilations: kinds.Shape) -> Loops:
    """A window over each channel by itself. A third spatial axis is folded into the batch and the kernel."""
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
        if device.array.transposed_convolution == "phases":
            kernel = tuple(ceil_div(taps, factor) for taps, factor in zip(kernel, factors, strict=True))
    return _window(grid, kernel, strides, kind.dilations)._replace(
        input_channels=max(1, source[1] // kind.groups),
        output_channels=result[1] // kind.groups,
        groups=kind.groups,
    )


def _matmul(output: kinds.Shape, depth: int, operands: list[Tensor]) -> Loops:
    """The constant operand, or else the second, plays the weights; each of its matrices is a group."""
    swapped = len(operands) == 2 and operands[0].constant and not operands[1].constant
    held = operands[0 if swapped else 1].shape if len(operands) == 2 else (depth, output[-1])
    if len(held) < 2 or not output:
        columns = 1
    else:
        columns = output[-2 if swapped and len(operands[1].shape) > 1 and len(output) > 1 else -1]
    outputs = prod(output)
    groups = max(1, min(prod(held) // max(1, depth * columns), outputs // columns))
    return Loops(1, ceil_div(outputs, columns * groups), 1, max(1, depth), columns, groups, flat=True)
