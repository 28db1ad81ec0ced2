"""The shape of an Einsum, and its expansion into products of two operands, sums and copies."""

import string
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from npusweep.ir.operators import kinds
from npusweep.ir.operators.expansions.expander import Expander, Term
from npusweep.ir.operators.kinds import NodeKind
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.dims import Dim
from npusweep.ir.shapes.facts import Call, Fact, NotKnownError

# The search for the cheapest order takes factorial time, so more operands than this are ordered greedily.
_MOST_SEARCHED_OPERANDS = 5
# The memory limit for `np.einsum_path`, whose default forbids any intermediate larger than every operand.
_ANY_SIZE = 2**62


class Equation(NamedTuple):
    """A parsed Einsum equation, with a letter for every axis, including the axes of an ellipsis."""

    operands: list[str]
    result: str
    sizes: dict[str, Dim]


def equation_of(call: Call, shapes: Sequence[dims.SymbolicShape]) -> Equation:
    return _parse(call.attribute("equation").replace(" ", ""), shapes)


def _parse(text: str, shapes: Sequence[dims.SymbolicShape]) -> Equation:
    left, arrow, result = text.partition("->")
    terms = left.split(",")
    spare = "".join(letter for letter in string.ascii_letters if letter not in text)
    hidden = [len(shape) - len(term.replace("...", "")) for term, shape in zip(terms, shapes, strict=True)]
    # The axes of the operands' ellipses broadcast together, so they get their letters from the last axis.
    operands = [term.replace("...", spare[:count][::-1]) for term, count in zip(terms, hidden, strict=True)]
    if not arrow:
        result = "..." + "".join(sorted(one for one in left if one.isalpha() and left.count(one) == 1))
    result = result.replace("...", spare[: max(hidden)][::-1])
    sizes: dict[str, Dim] = {}
    for letters, shape in zip(operands, shapes, strict=True):
        for letter, size in zip(letters, shape, strict=True):
            (sizes[letter],) = dims.broadcast((sizes.get(letter, 1),), (size,))
    if not set(result) <= sizes.keys() <= set(string.ascii_letters) or result != _once(result):
        raise ValueError(f"'{text}' is not a valid equation")
    return Equation(operands, result, sizes)


def _once(letters: Iterable[str]) -> str:
    return "".join(dict.fromkeys(letters))


def einsum_shape(call: Call) -> list[Fact]:
    equation = equation_of(call, call.shapes())
    return call.like_input([equation.sizes[letter] for letter in equation.result])


def einsum_kind(call: Call, inputs: list[kinds.Shape], output: kinds.Shape) -> NodeKind:
    """Return a copy, because the only Einsum that remains after expansion is one that takes a diagonal."""
    return kinds.DataMovement()


def einsum_expansion(e: Expander) -> list[Term]:
    terms = [e.input(index) for index in range(len(e.call.inputs))]
    equation = equation_of(e.call, [term.shape for term in terms])
    if len(terms) == 1:
        return [_of_one(e, terms[0], equation.operands[0], equation.result)]
    pending = list(zip(equation.operands, terms, strict=True))
    for step in _order(equation, terms):
        (letters, term), *others = [pending[index] for index in sorted(step)]
        pending = [one for index, one in enumerate(pending) if index not in step]
        while others:
            other_letters, other = others.pop(0)
            later = "".join(one for one, _ in (*others, *pending))
            kept = _once(one for one in letters + other_letters if one in later + equation.result)
            is_last = not others and not pending
            kept = equation.result if is_last else kept
            text = f"{letters},{other_letters}->{kept}"
            letters, term = kept, _of_two(e, term, other, text, label="" if is_last else "pair")
        pending.append((letters, term))
    return [pending[0][1]]


def _order(equation: Equation, terms: Sequence[Term]) -> list[tuple[int, ...]]:
    """Return the indices of the operands that each step multiplies, in the format of `np.einsum_path`.

    Each step removes its operands from the list, and appends their product.
    """
    if len(terms) == 2:
        return [(0, 1)]
    search = "optimal" if len(terms) <= _MOST_SEARCHED_OPERANDS else "greedy"
    blanks = [np.broadcast_to(False, _fixed(term.shape)) for term in terms]
    text = f"{','.join(equation.operands)}->{equation.result}"
    (_, *steps), _ = np.einsum_path(text, *blanks, optimize=(search, _ANY_SIZE))
    return [tuple(map(int, step)) for step in steps]


def _of_two(e: Expander, left: Term, right: Term, text: str, label: str) -> Term:
    """Emit an Einsum of two operands as a MatMul, which is the name that devices know such a product by."""
    equation = _parse(text, [left.shape, right.shape])
    depth = dims.product([size for letter, size in equation.sizes.items() if letter not in equation.result])
    return e.product(left, right, tuple(equation.sizes[letter] for letter in equation.result), depth, label)


def _of_one(e: Expander, source: Term, letters: str, result: str) -> Term:
    term, distinct = source, _once(letters)
    if distinct != letters:
        term = e.op("Einsum", term, label="diagonal", equation=f"{letters}->{distinct}")
    if summed := [axis for axis, letter in enumerate(distinct) if letter not in result]:
        term = e.op("ReduceSum", term, axes=summed, keepdims=0)
    left = [letter for letter in distinct if letter in result]
    if left != list(result):
        order = [left.index(letter) for letter in result]
        term = e.op("Transpose", term, label="transpose" if summed else "", perm=order)
    return e.op("Identity", term) if term is source else term


def _fixed(sizes: Sequence[Dim]) -> tuple[int, ...]:
    if (numbers := dims.static(sizes)) is None:
        raise NotKnownError
    return numbers
