"""What an entry of the operator table can say."""

from collections.abc import Mapping, Set
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from npusweep.ir.operators import kinds
from npusweep.ir.operators.control_flow import ControlFlowRule
from npusweep.ir.operators.expansions.expander import Expansion
from npusweep.ir.operators.kernels import Kernel
from npusweep.ir.operators.kinds import Category, KindRule, NodeKind
from npusweep.ir.shapes.facts import ShapeRule


class Trait(Enum):
    """A fact about an operator that passes ask for, so that none keeps a list of operators of its own."""

    # Each output element depends on the same element of the first input; any other input is a scalar.
    UNARY = auto()
    # It is two or three straight pieces, which an output stage applies without a table.
    RECTIFIES = auto()
    # It works element by element, on inputs that broadcast as numpy's do.
    BROADCASTS = auto()
    # Its two inputs may be swapped.
    COMMUTES = auto()
    # It combines any number of inputs, at one operation for each after the first.
    VARIADIC = auto()
    # It sums its inputs, as a residual connection does.
    ADDS = auto()
    # With constants for its other inputs, it is a scale and a shift.
    SCALES = auto()
    # It changes the element type.
    CASTS = auto()
    # It rounds real numbers to a grid of integers.
    QUANTISES = auto()
    # It reduces over a list of `axes`, and has `keepdims`.
    REDUCES = auto()
    # Its second input holds weights, and its third or fourth may hold a bias.
    HAS_WEIGHTS = auto()
    # Applied to constants, it is how a file spells a weight, and not work that freezing left undone.
    DEFINES_WEIGHTS = auto()
    # It repeats a small value to a given shape.
    FILLS = auto()
    # It changes only the shape: the elements stay in their order.
    RESHAPES = auto()
    # It only copies elements, in a way that numpy can on every element type.
    REARRANGES = auto()
    # Its second input is indices into its first.
    LOOKS_UP = auto()
    # The size of its output depends on the data, and is bounded by that of its input.
    FILTERS = auto()
    # Constant inputs don't make its output constant.
    RANDOM = auto()
    # ONNX defines it on channels-first tensors.
    CHANNELS_FIRST = auto()
    # It reads its input's shape, and none of the elements.
    READS_SHAPE = auto()
    # It has no category, but one pass of the host over its tensors is all of its work.
    ONE_PASS = auto()
    # It runs a body many times.
    LOOPS = auto()
    # onnx and the runtimes round its sizes differently at times, and the checker insists on onnx's.
    DISPUTED_SIZES = auto()


class Alias(NamedTuple):
    """Another name that stands for an operator, such as its quantised form."""

    # Where the plain operator's inputs are, among the scales and zero points.
    inputs: tuple[int, ...]
    # The input whose element type the result has; without that input, the result is float. Needed only
    # outside the standard domain, where onnx has no definition to ask.
    typed_like: int | None = None
    # It gives raw integer sums, which the model goes on to cast and scale.
    unscaled: bool = False


def always(kind: NodeKind) -> KindRule:
    """For an operator whose attributes don't affect its cost."""
    return lambda *_: kind


@dataclass(frozen=True)
class Operator:
    """An operator without a category has no cost model, so it runs on the host."""

    category: Category | None = None
    kind: KindRule = field(default=always(kinds.Opaque("npusweep has no model of this operator")))
    # None leaves the outputs' types and shapes to onnx's own definition, which is slower and knows less.
    shape: ShapeRule | None = None
    _: KW_ONLY
    # In place of `shape`, for an operator whose outputs come from its bodies.
    bodies: ControlFlowRule | None = None
    # In place of all the above, for an operator that stands for others: writes it as those.
    expansion: Expansion | None = None
    # Computes the result in numpy, for shape arithmetic and constant folding.
    value: Kernel | None = None
    traits: Set[Trait] = frozenset()
    aliases: Mapping[str, Alias] = field(default_factory=dict)
    # The opset that brought it, if freezing recognises it in older models too.
    since_opset: int = 0
