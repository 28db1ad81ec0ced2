"""The kinds of work that a chip's time consists of. Each kind has a rate, which calibration fits.

A timing model works out how long each kind of work in a layer takes at the speed that the hardware keys give.
A device's `work_rates` then say what share of that speed the chip really reaches.
"""

from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from npusweep.ir.precision import Precision

WorkKind = Literal[
    "convolution",
    "pointwise",
    "first-layer",
    "depthwise",
    "grouped",
    "dilated",
    "transposed",
    "convolution-3d",
    "matrix-product",
    "matrix-vector",
    "attention",
    "recurrent",
    "output-stage",
    "product-outputs",
    "gathering",
    "fused-add",
    "table",
    "elementwise",
    "broadcast",
    "thin",
    "softmax",
    "normalization",
    "reduction",
    "pooling",
    "nearest-resize",
    "bilinear-resize",
    "transpose",
    "pixel-shuffle",
    "copy",
    "conversion",
    "stream",
    "weights",
    "activations",
    "spills",
    "sram",
    "link",
    "context-weights",
    "context-tensors",
    "context-setup",
    "layer-overhead",
    "product-overhead",
    "inference-overhead",
    "host-products",
    "host-elements",
    "handover",
]
# The part of a chip that does a kind of work. The rates of one engine's kinds tend to be off together.
Engine = Literal["array", "vector", "memory", "control", "host"]

_Rate = Annotated[float, Field(ge=1e-6, le=1e6)]
# Each kind has one rate, or a rate for each precision.
WorkRates = dict[WorkKind, _Rate | Annotated[dict[Precision, _Rate], Field(min_length=1)]]


class KindOfWork(NamedTuple):
    engine: Engine
    # The standard deviation of the rate's natural logarithm before anything is measured. It is small for
    # work that a chip is built for, and large for work whose speed depends on how well a toolchain handles
    # it.
    prior_deviation: float
    # The words that complete the sentence "61% of the time is ...".
    words: str


WORK_KINDS: dict[WorkKind, KindOfWork] = {
    "convolution": KindOfWork("array", 0.3, "convolution"),
    "pointwise": KindOfWork("array", 0.3, "1 × 1 convolution"),
    "first-layer": KindOfWork("array", 0.5, "convolution of at most four channels"),
    "depthwise": KindOfWork("array", 0.6, "depthwise convolution"),
    "grouped": KindOfWork("array", 0.6, "grouped convolution"),
    "dilated": KindOfWork("array", 0.7, "dilated convolution"),
    "transposed": KindOfWork("array", 0.6, "transposed convolution"),
    "convolution-3d": KindOfWork("array", 0.6, "3-D convolution"),
    "matrix-product": KindOfWork("array", 0.5, "matrix multiplication by weights"),
    "matrix-vector": KindOfWork("array", 0.6, "multiplying a single row by weights"),
    "attention": KindOfWork("array", 0.8, "multiplying two activations as matrices, as in attention"),
    "recurrent": KindOfWork("control", 1.0, "the stepping of recurrent layers"),
    "output-stage": KindOfWork("vector", 0.6, "writing the results of convolutions"),
    "product-outputs": KindOfWork("vector", 0.7, "writing the results of matrix products"),
    "gathering": KindOfWork("vector", 0.7, "rearranging the input of strided and 3-D convolutions"),
    "fused-add": KindOfWork("vector", 0.7, "elementwise work fused into a convolution or a matrix product"),
    "table": KindOfWork("vector", 0.7, "looking up activation functions in a table"),
    "elementwise": KindOfWork("vector", 0.7, "elementwise work"),
    "broadcast": KindOfWork("vector", 0.8, "elementwise work on tensors of different sizes"),
    "thin": KindOfWork("vector", 0.7, "elementwise work on at most four channels"),
    "softmax": KindOfWork("vector", 0.8, "Softmax"),
    "normalization": KindOfWork("vector", 0.8, "normalisation"),
    "reduction": KindOfWork("vector", 1.0, "reduction along an axis"),
    "pooling": KindOfWork("vector", 0.7, "pooling"),
    "nearest-resize": KindOfWork("vector", 0.8, "nearest-neighbour Resize"),
    "bilinear-resize": KindOfWork("vector", 1.0, "bilinear Resize"),
    "transpose": KindOfWork("vector", 1.0, "Transpose"),
    "pixel-shuffle": KindOfWork("vector", 1.0, "DepthToSpace or SpaceToDepth"),
    "copy": KindOfWork("vector", 0.8, "copying, as in Concat, Slice and Gather"),
    "conversion": KindOfWork("vector", 0.8, "conversion between layouts"),
    "stream": KindOfWork("vector", 0.4, "waiting for a pipeline's widest stream"),
    "weights": KindOfWork("memory", 0.3, "loading weights"),
    "activations": KindOfWork("memory", 0.5, "moving activations to and from off-chip memory"),
    "spills": KindOfWork("memory", 0.6, "moving activations that don't fit in the SRAM"),
    "sram": KindOfWork("memory", 0.5, "waiting for the SRAM's port"),
    "link": KindOfWork("memory", 0.5, "copying over the host's link"),
    "context-weights": KindOfWork("memory", 0.4, "loading the weights of contexts"),
    "context-tensors": KindOfWork("memory", 0.6, "moving tensors between contexts"),
    "context-setup": KindOfWork("control", 0.5, "setting up contexts"),
    "layer-overhead": KindOfWork("control", 0.7, "the fixed cost of layers"),
    "product-overhead": KindOfWork("control", 0.7, "the fixed cost of matrix products"),
    "inference-overhead": KindOfWork("control", 0.5, "the fixed cost of an inference"),
    "host-products": KindOfWork("host", 1.0, "convolution and matrix multiplication on the host"),
    "host-elements": KindOfWork("host", 0.9, "elementwise work and copying on the host"),
    "handover": KindOfWork("host", 0.8, "switching between the host and the NPU"),
}
# These kinds have one rate for all precisions, because they don't depend on the type of a layer's numbers.
ANY_PRECISION: frozenset[WorkKind] = frozenset(
    (
        *("conversion", "link", "context-tensors", "context-setup", "layer-overhead", "inference-overhead"),
        *("host-products", "host-elements", "handover"),
    )
)
# The work of a plain convolutional classifier that fits on its chip.
PLAIN_WORK: frozenset[WorkKind] = frozenset(
    (
        *("convolution", "pointwise", "first-layer", "depthwise", "grouped", "gathering", "matrix-vector"),
        *("output-stage", "fused-add", "elementwise", "thin", "pooling", "copy", "conversion", "stream"),
        *("weights", "activations", "sram", "link", "layer-overhead", "inference-overhead"),
    )
)

# The standard deviation of the log factor by which all rates of one engine are off together, before anything
# is measured. The same figure applies to an engine on one chip among its siblings, and in one precision.
ENGINE_DEVIATION = 0.3
# One kind of work is faster in some networks than in others, by this share of its prior deviation. No number
# of measurements reduces that.
SCATTER_SHARE = 0.75
# Four in five normally distributed values lie within this many standard deviations of their mean.
FOUR_IN_FIVE_DEVIATIONS = 1.28
# A larger deviation would give a range that says nothing more.
MOST_DEVIATION = 25
