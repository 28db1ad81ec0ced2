"""Dimensions that are either integers or symbols, and arithmetic on them."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

_serial = itertools.count()
_PLAIN = frozenset({int, bool})


@dataclass(frozen=True, slots=True)
class Symbol:
    """A symbolic size: a positive integer factor times named sizes. Equal symbols are equal at run time.

    Arithmetic whose result can't be written in this form gives a new symbol, which equals no other.
    """

    names: tuple[str, ...]
    factor: int = 1

    def __add__(self, other: "Dim") -> "Dim":
        if isinstance(other, Symbol) and other.names == self.names:
            return Symbol(self.names, self.factor + other.factor)
        return self if other == 0 else unknown()

    def __mul__(self, other: "Dim") -> "Dim":
        if isinstance(other, Symbol):
            return Symbol(tuple(sorted(self.names + other.names)), self.factor * other.factor)
        if other == 0:
            return 0
        return Symbol(self.names, self.factor * other) if other > 0 else unknown()

    __radd__ = __add__
    __rmul__ = __mul__

    def __floordiv__(self, other: "Dim") -> "Dim":
        exact = quotient(self, other)
        return unknown() if exact is None else exact

    @property
    def label(self) -> str | None:
        """Return the name that the model gave this size, or None if the size is unnamed or computed."""
        plain = self.factor == 1 and len(self.names) == 1 and not self.names[0].startswith("?")
        return self.names[0] if plain else None


Dim: TypeAlias = int | Symbol
SymbolicShape: TypeAlias = tuple[Dim, ...]


def unknown() -> Symbol:
    return Symbol((f"?{next(_serial)}",))


def named(name: str | None) -> Symbol:
    # Exporters reuse the names "?", "-1" and "None" for unrelated sizes, so each use gets a new symbol.
    meaningful = name and name != "None" and any(character.isalpha() for character in name)
    return Symbol((name,)) if name and meaningful else unknown()


def product(dims: Iterable[Dim]) -> Dim:
    result: Dim = 1
    for dim in dims:
        result = result * dim
    return result


def quotient(whole: Dim, part: Dim) -> Dim | None:
    """Return `whole / part`, or None unless it divides evenly for every value of the symbols."""
    whole_factor, whole_names = (whole, ()) if isinstance(whole, int) else (whole.factor, whole.names)
    part_factor, part_names = (part, ()) if isinstance(part, int) else (part.factor, part.names)
    if part_factor <= 0 or whole_factor % part_factor or Counter(part_names) - Counter(whole_names):
        return None
    names = tuple(sorted((Counter(whole_names) - Counter(part_names)).elements()))
    return Symbol(names, whole_factor // part_factor) if names else whole_factor // part_factor


def static(shape: Sequence[Dim] | None) -> tuple[int, ...] | None:
    """Return the shape as plain integers, or None if any dimension is unknown."""
    return tuple(shape) if is_static(shape) else None  # type: ignore[arg-type]


def is_static(shape: Sequence[Dim] | None) -> bool:
    return shape is not None and _PLAIN.issuperset(map(type, shape))


def size(shape: SymbolicShape | None) -> int | None:
    numbers = static(shape)
    return None if numbers is None else math.prod(numbers)


def broadcast(*shapes: SymbolicShape) -> SymbolicShape:
    if shapes and all(not shape or shape == shapes[0] for shape in shapes):
        return tuple(shapes[0])
    result: list[Dim] = []
    for dims in itertools.zip_longest(*map(reversed, shapes), fillvalue=1):
        distinct = {dim for dim in dims if dim != 1} or {1}
        if len(distinct) > 1:
            # A symbol that broadcasts with an integer must be 1 or that integer, so the integer wins.
            distinct = {dim for dim in distinct if isinstance(dim, int)} or {unknown()}
        if len(distinct) > 1:
            raise ValueError(f"shapes {shapes} do not broadcast")
        result.append(distinct.pop())
    return tuple(reversed(result))


def allows(shape: SymbolicShape | None, sizes: Sequence[int]) -> bool:
    """Return whether a tensor with the partly known `shape` could have these `sizes` at run time."""
    return shape is None or (
        len(shape) == len(sizes)
        and all(not isinstance(dim, int) or dim == size for dim, size in zip(shape, sizes, strict=True))
    )


def substituted(shape: SymbolicShape, sizes: Mapping[str, int]) -> SymbolicShape:
    """Return the shape with each symbol replaced by a number, where `sizes` has all of the symbol's names."""
    return tuple(
        dim.factor * math.prod(sizes[name] for name in dim.names)
        if isinstance(dim, Symbol) and sizes.keys() >= set(dim.names)
        else dim
        for dim in shape
    )


def either(first: SymbolicShape | None, second: SymbolicShape | None) -> SymbolicShape | None:
    """Return a shape that covers both shapes: a new symbol where they differ, or None if their ranks do."""
    if first is None or second is None or len(first) != len(second):
        return None
    return tuple(a if a == b else unknown() for a, b in zip(first, second, strict=True))
