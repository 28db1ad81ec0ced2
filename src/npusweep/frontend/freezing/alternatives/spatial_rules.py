"""Alternatives for reductions, pooling, matrix products and data movement.

ReduceMean or ReduceMax over all positions  →  global pooling
average pooling                             →  a depthwise Conv whose weights are 1 / the window's size
x·W + b                                     →  Reshape, a 1 × 1 Conv, Reshape
Gather of a range, Split  →  Slice          Expand  →  Tile
"""

from itertools import accumulate, pairwise
from math import prod

import numpy as np

from npusweep.frontend.freezing.alternatives.site import AlternativeRule, BuildResult, Site
from npusweep.frontend.freezing.rules.rule import Refused
from npusweep.ir.operators.arithmetic import reduced_axes

_GLOBAL_POOLS = {"ReduceMean": "GlobalAveragePool", "ReduceMax": "GlobalMaxPool"}


def _reduce_by_pooling(site: Site) -> BuildResult:
    rank = len(site.call.shape())
    if rank < 3 or sorted(reduced_axes(site.call)) != list(range(2, rank)):
        return Refused("it doesn't reduce exactly the spatial axes, as global pooling does")
    pooled = site.add(_GLOBAL_POOLS[site.node.op_type], site.input())
    return [pooled if site.call.attribute("keepdims", 1) else site.add("Flatten", pooled)]


def _average_by_convolving(site: Site) -> BuildResult:
    call = site.call
    (channels,) = site.fixed(call.shape()[1:2])
    kernel = call.attribute("kernel_shape") or site.fixed(call.shape()[2:])
    padded = any(call.attribute("pads", ())) or call.attribute("auto_pad", "NOTSET").startswith("SAME")
    if call.attribute("ceil_mode", 0):
        return Refused("it has ceil_mode, and a Conv has no partial window at the far edge")
    if padded and not call.attribute("count_include_pad", 0):
        return Refused("it leaves its padding out of the average, which a Conv can't")
    if not site.can_hold(np.array(1 / prod(kernel))):
        return Refused("its window is so large that a Conv's weights would lose precision")
    window = {
        name: value
        for name in ("auto_pad", "dilations", "pads", "strides")
        if (value := call.attribute(name))
    }
    weights = site.numbers(np.full((channels, 1, *kernel), 1 / prod(kernel)))
    return [site.add("Conv", site.input(), weights, group=channels, **window)]


def _multiply_by_convolving(site: Site) -> BuildResult:
    """Build a matrix product as a 1 × 1 Conv, by reshaping each row of the input into a one-pixel image."""
    call = site.call
    if not site.is_weight(1) or len(call.shape(1)) != 2:
        return Refused("its second operand is not a matrix of weights, which a Conv needs")
    if call.attribute("transA", 0) or call.attribute("alpha", 1) != 1 or call.attribute("beta", 1) != 1:
        return Refused("it has transA, alpha or beta, which a Conv lacks")
    result, (depth,) = site.fixed(site.result_shape), site.fixed(call.shape()[-1:])
    columns = prod(site.fixed(call.shape(1))) // depth
    if call.has(2) and not (site.is_weight(2) and site.fixed(call.shape(2)) in ((columns,), (1, columns))):
        return Refused("its addend is not one constant for each column, as a Conv's bias is")
    weights = (
        site.input(1) if call.attribute("transB", 0) else site.add("Transpose", site.input(1), perm=[1, 0])
    )
    operands = [
        site.reshaped(site.input(), [-1, depth, 1, 1]),
        site.reshaped(weights, [columns, depth, 1, 1]),
    ]
    if call.has(2):
        operands.append(site.reshaped(site.input(2), [columns]))
    return [site.reshaped(site.add("Conv", *operands), result)]


def _gather_by_slicing(site: Site) -> BuildResult:
    axis, result = site.call.axis(), site.fixed(site.result_shape)
    indices = site.array(1).reshape(-1) % site.fixed(site.call.shape())[axis]
    if (np.diff(indices) != 1).any():
        return Refused("its indices are not consecutive, as those of a Slice are")
    return [site.reshaped(site.sliced(site.input(), axis, int(indices[0]), int(indices[-1]) + 1), result)]


def _split_by_slicing(site: Site) -> BuildResult:
    axis = site.call.axis()
    sizes = [site.fixed(site.editor.shape(part))[axis] for part in site.node.outputs]
    return [site.sliced(site.input(), axis, *span) for span in pairwise(accumulate(sizes, initial=0))]


def _expand_by_tiling(site: Site) -> BuildResult:
    result, source = site.fixed(site.result_shape), site.fixed(site.call.shape())
    source = (1,) * (len(result) - len(source)) + source
    repeats = site.editor.ints(whole // part for whole, part in zip(result, source, strict=True))
    return [site.add("Tile", site.reshaped(site.input(), source), repeats)]


RULES = [
    AlternativeRule("reduction as global pooling", tuple(_GLOBAL_POOLS), _reduce_by_pooling),
    AlternativeRule(
        "average pooling as depthwise Conv", ("AveragePool", "GlobalAveragePool"), _average_by_convolving
    ),
    AlternativeRule("matrix product as 1x1 Conv", ("Gemm", "MatMul"), _multiply_by_convolving),
    AlternativeRule("Gather as Slice", ("Gather",), _gather_by_slicing),
    AlternativeRule("Split as Slice", ("Split",), _split_by_slicing),
    AlternativeRule("Expand as Tile", ("Expand",), _expand_by_tiling),
]
