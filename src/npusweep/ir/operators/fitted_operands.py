"""Correct an operand's assumed shape so that it fits the other operand of a convolution or product."""

import math
from typing import NamedTuple

from npusweep.ir.operators.kinds import Shape
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.facts import Call


class _Demand(NamedTuple):
    """The requirement that an operand has `rank` axes, and `size` elements along `axis`."""

    rank: int
    axis: int
    size: int


def fitted_operand(call: Call, index: int) -> Shape | None:
    """Return the shape closest to that of operand `index` that the product accepts, if there is any."""
    shape, other = (dims.static(call.fact(at).shape) for at in (index, 1 - index))
    if shape is None or not other or (demand := _demand(call, index, len(shape), other)) is None:
        return None
    rank, axis, size = demand
    count = math.prod(shape)
    if len(shape) == rank:
        return (*shape[:axis], size, *shape[axis + 1 :])
    # The remaining elements are spread over a convolution's spatial axes, or a matrix product's rows.
    is_window = call.node.op_type.startswith("Conv")
    free = range(2, rank) if is_window else [at for at in range(rank) if at != axis][-1:]
    sizes = dict(zip(free, _even_factors(max(count // max(size, 1), 1), len(free)), strict=True))
    return tuple(size if at == axis else sizes.get(at, 1) for at in range(rank))


def _demand(call: Call, index: int, rank: int, other: Shape) -> _Demand | None:
    op = call.node.op_type
    if op in ("Conv", "ConvTranspose") and index == 0 and len(other) > 2:
        return _Demand(len(other), 1, other[1] * call.attribute("group", 1) if op == "Conv" else other[0])
    if op == "Gemm" and len(other) == 2:
        inner_axes = (0 if call.attribute("transA", 0) else 1, 1 if call.attribute("transB", 0) else 0)
        return _Demand(2, inner_axes[index], other[inner_axes[1 - index]])
    if op == "MatMul":
        rank = max(rank, 1)
        return _Demand(rank, max(rank - 2, 0), other[-1]) if index else _Demand(rank, rank - 1, other[-2:][0])
    return None


def _even_factors(number: int, count: int) -> list[int]:
    """Split `number` into `count` integer factors that are as close to each other as possible."""
    factors = []
    for left in range(count, 0, -1):
        factors.append(next(one for one in range(round(number ** (1 / left)), 0, -1) if number % one == 0))
        number //= factors[-1]
    return factors
