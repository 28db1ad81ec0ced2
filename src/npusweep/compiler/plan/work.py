"""The loop sizes and element counts that decide the cost of a node, or of a group of nodes."""

from typing import Literal, NamedTuple

from npusweep.compiler.rounding import ceil_div
from npusweep.ir.operators.kinds import Category
from npusweep.ir.precision import Precision

# The share of zeros that is assumed for weights whose values are not known. It is the median of the five
# unpruned MLPerf Tiny reference models.
TYPICAL_ZERO_SHARE = 0.01

Unit = Literal["npu", "host"]
VectorCase = Literal["broadcast", "interpolation", "transpose", "pixel_shuffle", "conversion"]


class Loops(NamedTuple):
    """The loop nest of a convolution, a matrix product or a pooling.

    `batch`, `height` and `width` are the output's. The channel counts are those of one of the `groups`.
    """

    batch: int
    height: int
    width: int
    input_channels: int
    output_channels: int
    groups: int = 1
    kernel: tuple[int, int] = (1, 1)
    # The input rows that two neighbouring stripes of the output both need, measured in output rows.
    halo_rows: float = 0
    # Whether the outputs form a list and not an image, so that a toolchain can fold them into any block of
    # pixels.
    flat: bool = False
    # The input pixels for each output pixel, and the kernel's size along a third spatial axis.
    stride_area: int = 1
    frames: int = 1
    form: Literal["dilated", "transposed"] | None = None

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
    """The work that a group gives to each of the NPU's engines.

    Different engines run in parallel, and the jobs of one engine run in sequence.
    """

    category: Category | None
    precision: Precision
    macs: int = 0
    # The convolutions and matrix products for the MAC array, in order. Each feeds the next on chip.
    products: tuple[Loops, ...] = ()
    poolings: tuple[Loops, ...] = ()
    # The number of elements that the vector engine processes.
    elements: int = 0
    weights: int = 0
    weight_bits: int = 8
    zero_share: float | None = None
    # The number of time steps of a recurrent layer. `products` and `elements` run once per step, in sequence.
    steps: int = 1
    # The width of the weights' values, which is below `weight_bits` if the weights are widened for storage.
    value_bits: int | None = None
    # The size of the scales and zero points of weights that are quantised in blocks.
    scale_bytes: int = 0
    # The number of elements that pass through a look-up table, as they do for SiLU.
    table_elements: int = 0
    # A special case within `category`, for which a device may give a separate rate.
    case: VectorCase | None = None
    # The size of the constant operands of fused elementwise nodes that are too large to fold into the bias.
    operand_bytes: int = 0
    # Whether one core does all the work, because the chip can't share this operator among its cores.
    on_one_core: bool = False
    # The height, width and channels of the feature map that `elements` counts, if it counts one.
    image: tuple[int, int, int] | None = None
    # The number of separate rows that a softmax or a normalisation reduces.
    rows: int = 0
    # For a Concat along the channels, the largest number that divides the channels of every input.
    joined_channels: int = 0
    # Whether the elements of each of the `rows` lie apart in memory, because the axis is not the innermost.
    has_strided_rows: bool = False
    # Whether the function of `table_elements` is built on Erf or a logarithm, which a CPU takes long over.
    has_long_function: bool = False
    # Whether a GPU does the work inside another layer's kernel.
    is_inside_kernel: bool = False

    @property
    def raw_weight_bytes(self) -> int:
        """The size of the weights before any compression, not counting their scales."""
        return ceil_div(self.weights * self.weight_bits, 8)

    @property
    def pooled_taps(self) -> int:
        """The number of elements that the poolings' windows take in, over all their positions."""
        return sum([loops.pixels * loops.channels * loops.taps for loops in self.poolings])

    def fused_with(self, later: "Work") -> "Work":
        """Return the work of this group with `later` fused after it.

        The precision and the share of zero weights are taken from the last convolution or matrix product.
        """
        bias_size = self.products[-1].channels if self.products and self.weights else 0
        has_operands = not later.products and later.weights > bias_size
        return (later if later.products else self)._replace(
            macs=self.macs + later.macs,
            products=self.products + later.products,
            poolings=self.poolings + later.poolings,
            elements=self.elements + later.elements,
            table_elements=self.table_elements + later.table_elements,
            weights=self.weights + (later.weights if later.products else 0),
            operand_bytes=self.operand_bytes + (later.raw_weight_bytes if has_operands else 0),
            scale_bytes=self.scale_bytes + (later.scale_bytes if later.products else 0),
        )


class Tiling(NamedTuple):
    """A split of a layer into tiles that fit the buffers, and how often it fetches the input and weights."""

    input_reads: float = 1
    weight_reads: float = 1
    # The number of horizontal stripes into which the output is split.
    stripes: int = 1
