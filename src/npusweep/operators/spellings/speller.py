"""What a spelling writes with. A spelling restates one node as the standard operators that a device runs.

The parts lie outside any graph and are never executed. They have the right shapes, types and work, but
leave out what costs nothing, such as a scalar factor.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from npusweep.shapes import dims
from npusweep.shapes.dims import Dim, Shape
from npusweep.shapes.facts import Call, Fact, NotKnownError, ShapeRule

if TYPE_CHECKING:
    import onnx_ir as ir

# Parts mean what they do in this opset, whichever one the model imports.
_OPSET = 23


class NotModelledError(Exception):
    """A variant that has no spelling. The node stays opaque, with this reason and any known outputs."""

    def __init__(self, reason: str, outputs: Sequence[Fact] = ()) -> None:
        super().__init__(reason)
        self.outputs = outputs


@dataclass(frozen=True, eq=False)
class Term:
    """A tensor in a spelling: one of the node's inputs, or the result of a part."""

    fact: Fact
    input_index: int | None = None
    # For a packed weight, whose `fact` is then the logical one: the inputs with its scales and zero points.
    scale_indices: tuple[int, ...] | None = None

    @property
    def shape(self) -> Shape:
        if self.fact.shape is None:
            raise NotKnownError
        return self.fact.shape

    @property
    def dtype(self) -> ir.DataType | None:
        return self.fact.dtype


class Part(NamedTuple):
    """`label` follows the node's name in layers.csv; the part that does the main work has none."""

    label: str
    call: Call
    inputs: tuple[Term, ...]
    outputs: tuple[Term, ...]


@dataclass
class Speller:
    """A node, and the parts written for it so far. Inputs that don't fit raise `ValueError`."""

    call: Call
    infer: ShapeRule
    # Whether a size may be taken at its usual value. Freezing must be sure of every size.
    may_assume: bool
    parts: list[Part] = field(default_factory=list)

    def input(self, index: int) -> Term:
        if not self.call.has(index):
            raise ValueError(f"input {index} is missing")
        fact = self.call.fact(index)
        return Term(Fact(fact.dtype, fact.shape), index)

    def optional(self, index: int) -> Term | None:
        return self.input(index) if self.call.has(index) else None

    def packed(self, index: int, shape: Sequence[Dim], dtype: ir.DataType | None, *scales: int) -> Term:
        """A weight by its logical shape and stored type. `scales` are the inputs stored along with it."""
        self.input(index)
        return Term(Fact(dtype, tuple(shape)), index, tuple(filter(self.call.has, scales)))

    def wants(self, output_index: int) -> bool:
        outputs = self.call.node.outputs
        return output_index < len(outputs) and bool(outputs[output_index].name)

    def number(self, name: str, default: int | None = None) -> int:
        """An integer attribute, which is required if it has no default."""
        found = self.call.attribute(name, default)
        if not isinstance(found, int):
            raise ValueError(f"the attribute '{name}' is missing or is no integer")
        return found

    def attributes(self, *names: str) -> dict[str, Any]:
        """Those of these attributes that the node has, to hand on to a part."""
        return {name: found for name in names if (found := self.call.attribute(name)) is not None}

    def assume(self, size: Dim) -> Dim:
        return size if self.may_assume else dims.unknown()

    def op(
        self,
        op_type: str,
        *inputs: Term | None,
        label: str = "",
        shape: Sequence[Dim] | None = None,
        dtype: ir.DataType | None = None,
        **attributes: Any,
    ) -> Term:
        """Add a part. By default it has the shape that its own rule gives, and its first input's type."""
        given = [term for term in inputs if term is not None]
        call = _call(op_type, given, 1, attributes)
        found = self.infer(call)[0].shape if shape is None else tuple(shape)
        result = Term(Fact(given[0].dtype if dtype is None else dtype, found))
        self.parts.append(Part(label, call, tuple(given), (result,)))
        return result

    def view(self, term: Term, shape: Sequence[Dim] | None = None, dtype: ir.DataType | None = None) -> Term:
        """The same data under another shape or type, which costs nothing."""
        shape = term.shape if shape is None else tuple(shape)
        if shape == term.shape and dtype in (None, term.dtype):
            return term
        op_type = "Identity" if shape == term.shape else "Reshape"
        return self.op(op_type, term, label="view", shape=shape, dtype=dtype)

    def transpose(self, term: Term, order: Sequence[int], label: str) -> Term:
        """Only a view, if no axis longer than one changes its place among the others."""
        shape = [term.shape[axis] for axis in order]
        moved = [axis for axis in order if term.shape[axis] != 1]
        if moved == sorted(moved):
            return self.view(term, shape)
        return self.op("Transpose", term, label=label, perm=list(order))

    def split(self, term: Term, axis: int, sizes: Sequence[Dim], label: str) -> list[Term]:
        axis %= len(term.shape)
        require_equal(sum(sizes[1:], sizes[0]), term.shape[axis])
        pieces = [Term(Fact(term.dtype, resized(term.shape, axis, size))) for size in sizes]
        call = _call("Split", [term], len(pieces), {"axis": axis})
        self.parts.append(Part(label, call, (term,), tuple(pieces)))
        return pieces


# Writes a node's parts, and returns a term for each of its outputs; None for one that it doesn't give.
Spelling: TypeAlias = Callable[[Speller], Sequence[Term | None]]


def resized(shape: Shape, axis: int, size: Dim) -> Shape:
    axis %= len(shape)
    return (*shape[:axis], size, *shape[axis + 1 :])


def require_equal(first: Dim, second: Dim) -> None:
    if isinstance(first, int) and isinstance(second, int) and first != second:
        raise ValueError(f"the sizes {first} and {second} should be equal")


def _call(op_type: str, inputs: Sequence[Term], outputs: int, attributes: dict[str, Any]) -> Call:
    import onnx_ir as ir

    node = ir.Node(
        "",
        op_type,
        [ir.Value(name=f"in{index}") for index in range(len(inputs))],
        ir.convenience.convert_attributes(attributes),
        outputs=[ir.Value(name=f"out{index}") for index in range(outputs)],
    )
    return Call(node, _OPSET, [term.fact for term in inputs])
