"""A node, or a group of them, reduced to the loop sizes that decide its cost."""

from typing import Literal, NamedTuple

from npusweep.compiler.rounding import ceil_div
from npusweep.ir.operators.kinds import Category
from npusweep.ir.precision import Precision

# The share of zeros that is assumed for weights whose values are not known. It is the median of the five
# unpruned MLPerf Tiny reference models.
TYPICAL_ZERO_SHARE = 0.01

Unit = Literal["npu", "host"]
VectorCase = Literal["broadcast", "interpolation"]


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
    # The width of the weights' values, which is below `weight_bits` if they are widened.
    value_bits: int | None = None
    # The scales and zero points of weights that are quantised in blocks.
    scale_bytes: int = 0
    # Those that pass through a function that is looked up, such as SiLU.
    table_elements: int = 0
    # What it is within its category, where a device may have a rate for just that.
    case: VectorCase | None = None
    # The constant operands of fused elementwise work that are too large to join a product's bias.
    operand_bytes: int = 0

    @property
    def raw_weight_bytes(self) -> int:
        """Before any coding, and without their scales."""
        return ceil_div(self.weights * self.weight_bits, 8)

    def fused_with(self, later: "Work") -> "Work":
        """The last product sets the types and the share of zeros."""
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
    """How a layer is cut to fit the buffers, and how many times over that fetches the input and weights."""

    input_reads: float = 1
    weight_reads: float = 1
    # Bands of output rows.
    stripes: int = 1
