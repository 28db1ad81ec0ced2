"""Operators that read or write at indices which are data."""

from math import prod

import numpy as np
import onnx_ir as ir

from npusweep.tflite.converters.elementwise import where
from npusweep.tflite.onnx_graph import Value
from npusweep.tflite.step import Converter, Step, axis_of


def _indices(step: Step, at: int, *, as_int64: bool = False) -> Value:
    value = step.operand(at).stored()
    return value if value.dtype == ir.DataType.INT32 and not as_int64 else step.cast(value, ir.DataType.INT64)


def _gather(step: Step) -> None:
    source, positions = step.operand(), step.operand(1).shape
    axis, batch_rank = axis_of(step.option("Axis"), source.rank), step.option("BatchDims")
    if batch_rank < 0:
        batch_rank += len(positions)
    if not batch_rank:
        step.write(step.add("Gather", source.real(), _indices(step, 1), axis=axis))
        return
    # Seen as [batch, outer, axis, inner], each batch has its own indices for all of outer and inner.
    shape = source.shape
    batch, outer, inner = prod(shape[:batch_rank]), prod(shape[batch_rank:axis]), prod(shape[axis + 1 :])
    count = prod(positions[batch_rank:])
    indices = step.add(
        "Expand", step.reshape(_indices(step, 1), (batch, 1, count, 1)), [batch, outer, count, inner]
    )
    result = step.add(
        "GatherElements", source.reshaped((batch, outer, shape[axis], inner)).real(), indices, axis=2
    )
    step.write(step.reshape(result, (*shape[:axis], *positions[batch_rank:], *shape[axis + 1 :])))


def _embedding_lookup(step: Step) -> None:
    table = step.operand(1) if step.output().quantisation else step.operand(1).beside_floats()
    step.write(step.add("Gather", table.real(), _indices(step, 0), axis=0))


def _gather_nd(step: Step) -> None:
    step.write(step.add("GatherND", step.operand().real(), _indices(step, 1, as_int64=True)))


def _scatter_nd(step: Step) -> None:
    updates = step.operand(1).real()
    zeros = step.add("Expand", np.zeros((), updates.dtype.numpy()), step.integers(2))
    step.write(step.add("ScatterND", zeros, _indices(step, 0, as_int64=True), updates, reduction="add"))


def _dynamic_update_slice(step: Step) -> None:
    target, update = step.operand().real(), step.operand(1).real()
    room = [whole - size for whole, size in zip(target.shape, update.shape, strict=True)]
    if not any(room):
        step.write(update)
        return
    # ScatterND copies whole blocks, so only the axes up to the last partial one need indices.
    depth = max(axis for axis, spare in enumerate(room) if spare) + 1
    step.graph.limits.count_expansion(8 * depth * prod(update.shape[:depth]), f"the indices of '{step.name}'")
    grid = np.moveaxis(np.indices(update.shape[:depth], np.int64), 0, -1)
    starts = step.add("Slice", _indices(step, 2, as_int64=True), [0], [depth])
    # A start is moved so that the update fits.
    starts = step.add("Min", step.add("Max", starts, 0), room[:depth])
    step.write(step.add("ScatterND", target, step.add("Add", starts, grid), update))


def _one_hot(step: Step) -> None:
    """Spelt as a comparison, because ONNX's OneHot wraps a negative index where TFLite gives no hit."""
    indices, depth = _indices(step, 0), step.integers(1)[0]
    shape = indices.shape
    axis = axis_of(step.option("Axis"), len(shape) + 1)
    classes = step.add("Range", np.zeros((), indices.dtype.numpy()), depth, 1)
    classes = step.reshape(classes, (depth, *[1] * (len(shape) - axis)))
    hits = step.add("Equal", step.reshape(indices, (*shape[:axis], 1, *shape[axis:])), classes)
    step.write(where(step, hits, step.operand(2).real(), step.operand(3).real()))


CONVERTERS: dict[str, Converter] = {
    "DYNAMIC_UPDATE_SLICE": _dynamic_update_slice,
    "EMBEDDING_LOOKUP": _embedding_lookup,
    "GATHER": _gather,
    "GATHER_ND": _gather_nd,
    "ONE_HOT": _one_hot,
    "SCATTER_ND": _scatter_nd,
}
