"""Generate reproducible random inputs for verification. A feed maps each input's name to an array."""

from collections.abc import Iterator

import numpy as np
import onnx_ir as ir

from npusweep.frontend.loading.samples import Feed
from npusweep.ir.inference.shape_inference import Inference
from npusweep.ir.operators.entry import Trait
from npusweep.ir.operators.table import operators_with
from npusweep.ir.shapes.facts import NumpyArray, attribute
from npusweep.ir.shapes.sessions import CannotRunError

KINDS = ("normal", "all-negative", "all-zero")
# The sizes to try for dynamic axes, as (first axis, any other axis), until the original model runs.
_DYNAMIC_SIZES = ((2, 32), (1, 64), (1, 224), (1, 512), (2, 2), (1, 1))
# An integer input is traced through these operators to find how it is used, for example as Gather indices.
_CARRYING = operators_with(Trait.RESHAPES) | {"Cast", "Expand", "Identity", "Slice", "Transpose"}


def feed_sets(model: ir.Model) -> Iterator[dict[str, Feed]]:
    """Yield, for each choice of the dynamic sizes in turn, a feed for each of the `KINDS` of input."""
    inputs = [value for value in model.graph.inputs if not value.is_initializer()]
    for value in inputs:
        if not isinstance(value.type, ir.TensorType) or value.dtype == ir.DataType.STRING:
            raise CannotRunError(f"input {value.name!r} is not a tensor of numbers")
    integers = [value for value in inputs if value.dtype is not None and value.dtype.is_integer()]
    inference = Inference(model, trust_declared=True) if integers else None
    choices = {value: _valid_integers(value, inference) for value in integers if inference is not None}
    tried = []
    for leading, other in _DYNAMIC_SIZES:
        named: dict[str, int] = {}
        shapes = [_shape(value, leading, other, named) for value in inputs]
        if shapes not in tried:
            tried.append(shapes)
            random = np.random.default_rng(0)
            yield {
                kind: {
                    value.name or "": _sample(random, kind, value, shape, choices.get(value))
                    for value, shape in zip(inputs, shapes, strict=True)
                }
                for kind in KINDS
            }


def nudged(feed: Feed) -> Feed:
    """Return the inputs with noise of a few units in the last place, to test for amplified rounding."""
    random = np.random.default_rng(1)

    def nudge(array: NumpyArray) -> NumpyArray:
        noise = random.standard_normal(array.shape) * 4 * np.finfo(array.dtype).eps
        return np.asarray(array * (1 + noise), array.dtype)

    return {name: nudge(array) if array.dtype.kind == "f" else array for name, array in feed.items()}


def _shape(value: ir.Value, leading: int, other: int, named: dict[str, int]) -> tuple[int, ...]:
    sizes = []
    for axis, dim in enumerate(value.shape if value.shape is not None else [ir.SymbolicDim(None)]):
        size = other if axis else leading
        if isinstance(dim, int):
            sizes.append(dim if dim >= 0 else size)
        else:
            sizes.append(named.setdefault(dim.value, size) if dim.value else size)
    return tuple(sizes)


def _sample(
    random: np.random.Generator,
    kind: str,
    value: ir.Value,
    shape: tuple[int, ...],
    choices: NumpyArray | None,
) -> NumpyArray:
    dtype = (value.dtype or ir.DataType.FLOAT).numpy()
    if choices is not None:
        # A negative integer may be an invalid index, so the "all-negative" and "all-zero" feeds use the
        # highest and the lowest valid value instead.
        drawn = {
            "normal": random.choice(choices, shape),
            "all-negative": choices[-1],
            "all-zero": choices[0],
        }[kind]
    elif value.dtype == ir.DataType.BOOL:
        drawn = {"normal": random.random(shape) < 0.5, "all-negative": True, "all-zero": False}[kind]
    else:
        normal = random.standard_normal(shape)
        drawn = {"normal": normal, "all-negative": -np.abs(normal) - 0.1, "all-zero": 0}[kind]
    return np.broadcast_to(drawn, shape).astype(dtype, order="C")


def _valid_integers(value: ir.Value, inference: Inference) -> NumpyArray:
    """Return valid values for an integer input in ascending order, judging by the nodes that consume it."""
    tables: list[int] = []
    compared: list[int] = []
    divides = False
    pending = [value]
    while pending:
        for node, index in pending.pop().uses():
            call = inference.call(node)
            if node.op_type in _CARRYING and index == 0:
                pending += node.outputs
            elif node.op_type in ("Gather", "GatherElements") and index == 1 and (shape := call.fact().shape):
                rows = shape[attribute(node, "axis", 0)]
                tables.append(rows if isinstance(rows, int) else 1)
            elif node.op_type == "Equal" and (constant := call.fact(1 - index).array) is not None:
                compared += constant.astype(np.int64).reshape(-1).tolist()
            elif node.op_type in ("Div", "Mod") and index == 1:
                divides = True
    if tables:
        return np.arange(max(min(tables), 1))
    if compared:
        # If the input is compared with only one constant, add another value, so that both outcomes occur.
        matching = sorted(set(compared))
        return np.array(matching + [matching[0] + 1] * (len(matching) == 1))
    is_pixel = value.dtype is not None and value.dtype.bitwidth == 8
    return np.arange(divides, 128 if is_pixel else 2 + divides)
