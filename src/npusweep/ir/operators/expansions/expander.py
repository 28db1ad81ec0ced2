"""The `Expander`, with which an expansion writes one composite node out as basic operators.

The basic operators are called parts. They belong to no graph and are never executed. They have the right
shapes, types and amount of work, but leave out anything that costs nothing, such as a scalar factor.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from npusweep.ir.operators import kinds
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.dims import Dim, SymbolicShape
from npusweep.ir.shapes.facts import Call, Fact, NotKnownError, ShapeRule

if TYPE_CHECKING:
    import onnx_ir as ir

# Parts follow the operator definitions of this opset, whichever opset the model imports.
_OPSET = 23
# The prefixes of the attributes that onnxruntime's fused operators add to those of a standard operator.
_FUSED_ATTRIBUTES = ("activation", "channels_last")


class NotModelledError(Exception):
    """A variant of an operator can't be expanded.

    The node is lowered as an opaque operator with this reason. `outputs` has any output facts that are known
    regardless.
    """

    def __init__(self, reason: str, outputs: Sequence[Fact] = ()) -> None:
        super().__init__(reason)
        self.outputs = outputs


@dataclass(frozen=True, eq=False)
class Term:
    """A tensor in an expansion: one of the node's inputs, the result of a part, or a constant."""

    fact: Fact
    input_index: int | None = None
    # The indices of the inputs that hold a packed weight's scales and zero points. It is set only for a
    # packed weight, whose `fact` then has the unpacked shape.
    scale_indices: tuple[int, ...] | None = None

    @property
    def shape(self) -> SymbolicShape:
        if self.fact.shape is None:
            raise NotKnownError
        return self.fact.shape

    @property
    def dtype(self) -> ir.DataType | None:
        return self.fact.dtype


class Part(NamedTuple):
    """A basic operator in an expansion.

    In layers.csv a part is named after the node, followed by `label`. The part that does the main work has an
    empty label.
    """

    label: str
    call: Call
    inputs: tuple[Term, ...]
    outputs: tuple[Term, ...]
    # A rule for the part's kind, which overrides the rule in the operator table.
    kind: kinds.KindRule | None = None


@dataclass
class Expander:
    """A node that is being expanded, and the parts written for it so far.

    The methods raise `ValueError` if the node's inputs or attributes don't fit its operator.
    """

    call: Call
    infer: ShapeRule
    # Whether an uncertain size may be set to its usual value. It is False in freezing, which needs certain
    # sizes.
    may_assume: bool
    parts: list[Part] = field(default_factory=list)

    def input(self, index: int) -> Term:
        if not self.call.has(index):
            raise ValueError(f"input {index} is missing")
        return Term(self.call.fact(index), index)

    def optional(self, index: int | None) -> Term | None:
        return self.input(index) if index is not None and self.call.has(index) else None

    def packed(self, index: int, shape: Sequence[Dim], dtype: ir.DataType | None, *scales: int) -> Term:
        """Return input `index` as a packed weight, with its unpacked shape and its stored element type.

        `scales` are the indices of the inputs that hold its scales and zero points.
        """
        self.input(index)
        return Term(Fact(dtype, tuple(shape)), index, tuple(filter(self.call.has, scales)))

    def wants(self, output_index: int) -> bool:
        outputs = self.call.node.outputs
        return output_index < len(outputs) and bool(outputs[output_index].name)

    def number(self, name: str, default: int | None = None) -> int:
        """Return an integer attribute of the node. The attribute is required unless a default is given."""
        found = self.call.attribute(name, default)
        if not isinstance(found, int):
            raise ValueError(f"the attribute '{name}' is missing or is not an integer")
        return found

    def numbers(self, name: str) -> list[Dim]:
        found = self.call.attribute(name, ())
        if not (isinstance(found, tuple | list) and all(isinstance(entry, int) for entry in found)):
            raise ValueError(f"the attribute '{name}' is not a list of integers")
        return list(found)

    def text(self, name: str, default: str = "") -> str:
        return str(self.call.attribute(name, default))

    def attributes(self) -> dict[str, Any]:
        """Return the node's attributes, without the ones that onnxruntime adds to the standard operator."""
        given = self.call.node.attributes
        return {name: given[name] for name in given if not name.startswith(_FUSED_ATTRIBUTES)}

    def assume(self, size: Dim) -> Dim:
        return size if self.may_assume else dims.unknown()

    def emit(
        self,
        op_type: str,
        inputs: Sequence[Term | None],
        outputs: Sequence[Fact],
        label: str = "",
        kind: kinds.KindRule | None = None,
        **attributes: Any,
    ) -> list[Term]:
        """Add a part with the given output facts, and return its outputs.

        Lowering later drops the parts and outputs that nothing needs.
        """
        call = _call(op_type, inputs, len(outputs), attributes)
        results = [Term(fact) for fact in outputs]
        self.parts.append(Part(label, call, tuple(filter(None, inputs)), tuple(results), kind))
        return results

    def shape_by(self, op_type: str, *inputs: Term | None, **attributes: Any) -> SymbolicShape:
        """Return the output shape that an operator would have on these inputs, without adding a part."""
        return Term(self.infer(_call(op_type, inputs, 1, attributes))[0]).shape

    def op(
        self,
        op_type: str,
        first: Term,
        *others: Term | None,
        label: str = "",
        shape: Sequence[Dim] | None = None,
        dtype: ir.DataType | None = None,
        **attributes: Any,
    ) -> Term:
        """Add a part with one output, and return that output.

        By default the shape comes from the operator's shape rule, and the type from the first input.
        """
        found = self.shape_by(op_type, first, *others, **attributes) if shape is None else tuple(shape)
        result = Fact(first.dtype if dtype is None else dtype, found)
        return self.emit(op_type, [first, *others], [result], label, **attributes)[0]

    def product(
        self,
        left: Term,
        right: Term,
        grid: SymbolicShape,
        depth: Dim,
        label: str = "",
        result: Fact | None = None,
        *,
        read_share: float = 1.0,
    ) -> Term:
        """Add a MatMul that computes a `grid` of dot products, each of length `depth`.

        The operands are read in place with strides, so they need no Transpose.
        """

        def kind(*_: object) -> kinds.MatMul:
            *sizes, length = dims.static((*grid, depth)) or (0,)
            return kinds.MatMul(tuple(sizes), length, read_share=read_share)

        return self.emit("MatMul", [left, right], [result or Fact(left.dtype, grid)], label, kind)[0]

    def view(self, term: Term, shape: Sequence[Dim] | None = None, dtype: ir.DataType | None = None) -> Term:
        """Return the same tensor with another shape or element type, which takes no time on any device.

        A shape with fewer elements stands for a slice of the tensor that is read in place.
        """
        shape = term.shape if shape is None else tuple(shape)
        if shape == term.shape and dtype in (None, term.dtype):
            return term
        op_type = "Identity" if shape == term.shape else "Reshape"
        return self.op(op_type, term, label="view", shape=shape, dtype=dtype)

    def split(self, term: Term, axis: int, sizes: Sequence[Dim], label: str) -> list[Term]:
        require_equal(sum(sizes[1:], sizes[0]), term.shape[axis])
        pieces = [Fact(term.dtype, resized(term.shape, axis, size)) for size in sizes]
        return self.emit("Split", [term], pieces, label, axis=axis)


# A function that writes a node's parts. It returns a term for each output, or None for one it doesn't model.
Expansion: TypeAlias = Callable[[Expander], Sequence[Term | None]]


def resized(shape: SymbolicShape, axis: int, size: Dim) -> SymbolicShape:
    axis %= len(shape)
    return (*shape[:axis], size, *shape[axis + 1 :])


def require_equal(first: Dim, second: Dim) -> None:
    if isinstance(first, int) and isinstance(second, int) and first != second:
        raise ValueError(f"the sizes {first} and {second} should be equal")


def share_of(size: Dim, parts: Dim) -> Dim:
    """Return `size / parts`, or a new symbol if that is unknown.

    Raises `ValueError` if it leaves a remainder.
    """
    if isinstance(size, int) and isinstance(parts, int) and (parts <= 0 or size % parts):
        raise ValueError(f"{size} can't be divided into {parts} equal parts")
    share = dims.quotient(size, parts)
    return dims.unknown() if share is None else share


def _call(op_type: str, inputs: Sequence[Term | None], outputs: int, attributes: dict[str, Any]) -> Call:
    import onnx_ir as ir

    while inputs and inputs[-1] is None:
        inputs = inputs[:-1]
    node = ir.Node(
        "",
        op_type,
        [None if term is None else ir.Value(name=f"in{index}") for index, term in enumerate(inputs)],
        ir.convenience.convert_attributes(attributes),
        outputs=[ir.Value(name=f"out{index}") for index in range(outputs)],
    )
    return Call(node, _OPSET, [None if term is None else term.fact for term in inputs])
