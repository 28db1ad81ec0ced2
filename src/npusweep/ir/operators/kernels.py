"""numpy implementations of the operators that occur in shape arithmetic and in the preparation of weights."""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from npusweep.ir.operators.arithmetic import reduced_axes
from npusweep.ir.operators.movement import fill_value, permutation, slices, split_sizes
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.facts import Call, NotKnownError, NumpyArray, element_type

# A kernel takes a node and its first output's shape. It returns an array, or a list for several outputs.
Kernel: TypeAlias = Callable[[Call, tuple[int, ...]], Any]


def _contents(call: Call) -> list[NumpyArray]:
    return [call.content(index) for index in range(len(call.inputs))]


def _is_plain(dtype: np.dtype[Any]) -> bool:
    """Return whether numpy's arithmetic on this type matches ONNX's.

    It doesn't on the 4- and 8-bit floats.
    """
    return issubclass(dtype.type, np.integer | np.floating | np.bool_)


def _plain(call: Call, index: int = 0) -> NumpyArray:
    array = call.array(index)
    if not _is_plain(array.dtype):
        raise NotKnownError
    return array


def elementwise(function: Callable[..., Any], on_sizes: Callable[[Any, Any], Any] | None = None) -> Kernel:
    """Return a kernel that applies `function` to the node's inputs.

    If the inputs are shapes that are only partly known, the kernel applies `on_sizes` to each pair of
    elements instead.
    """

    def on_entries(left: Any, right: Any) -> Any:
        return None if left is None or right is None or on_sizes is None else on_sizes(left, right)

    def kernel(call: Call, shape: tuple[int, ...]) -> Any:
        if on_sizes is not None and any(content.dtype == object for content in _contents(call)):
            return np.asarray(np.frompyfunc(on_entries, 2, 1)(*_contents(call)), object)
        return function(*(_plain(call, index) for index in range(len(call.inputs))))

    return kernel


def variadic(function: Callable[[Any, Any], Any]) -> Kernel:
    return elementwise(lambda *arrays: functools.reduce(function, arrays))


def reduction(function: Callable[..., Any]) -> Kernel:
    def kernel(call: Call, shape: tuple[int, ...]) -> Any:
        array = _plain(call)
        # A float16 sum of ones stops growing at 2048, so the reduction is done in float32.
        wide = array.astype(np.float32) if array.dtype == np.float16 else array
        return np.reshape(function(wide, axis=tuple(reduced_axes(call))), shape)

    return kernel


def _divide(left: NumpyArray, right: NumpyArray) -> Any:
    if left.dtype.kind == "f":
        return left / right
    if not right.all():
        raise ZeroDivisionError
    # ONNX rounds an integer quotient towards zero, whereas numpy rounds it down.
    return (left - np.fmod(left, right)) // right


def _size_sum(left: Any, right: Any) -> Any:
    # A symbol stands for a size, which is never negative. A symbol plus a number might be, so it is left
    # unknown.
    kinds = {type(left), type(right)}
    return left + right if len(kinds) == 1 or 0 in (left, right) else None


def _size_product(left: Any, right: Any) -> Any:
    numbers = [entry for entry in (left, right) if isinstance(entry, int)]
    return None if len(numbers) == 1 and numbers[0] < 0 else left * right


def _size_difference(left: Any, right: Any) -> Any:
    if isinstance(left, int) and isinstance(right, int):
        return left - right
    return 0 if left == right else left if right == 0 else None


def _sizes_equal(left: Any, right: Any) -> bool | None:
    numbers = [entry for entry in (left, right) if isinstance(entry, int)]
    decided = left == right or len(numbers) == 2 or any(number < 0 for number in numbers)
    return bool(left == right) if decided else None


def cast(call: Call, shape: tuple[int, ...]) -> Any:
    target = element_type(call.attribute("to") or call.fact(1).dtype or 0).numpy()
    if call.content().dtype == object and target in (np.int32, np.int64):
        return call.content()
    if not _is_plain(target):
        raise NotKnownError
    return _plain(call).astype(target)


def concat(call: Call, shape: tuple[int, ...]) -> Any:
    if call.fact().dtype not in (element_type("INT64"), element_type("INT32")) or len(shape) != 1:
        return np.concatenate(_contents(call), call.axis())
    # An integer vector is likely to be a shape, so its known elements are kept even if others are unknown.
    parts = [
        np.full(dims.static(call.shape(index)) or (), None)
        if fact is None or fact.content is None
        else fact.content
        for index, fact in enumerate(call.inputs)
    ]
    return np.concatenate(parts)


def sliced(call: Call, shape: tuple[int, ...]) -> Any:
    selection = slices(call)
    return call.content()[tuple(selection.get(axis, slice(None)) for axis in range(len(shape)))]


def split(call: Call, shape: tuple[int, ...]) -> Any:
    return np.split(call.content(), np.cumsum(split_sizes(call))[:-1], call.axis())


def arange(call: Call, shape: tuple[int, ...]) -> Any:
    start, delta = _plain(call, 0).reshape(()), _plain(call, 2).reshape(())
    # ONNX defines Range by repeated addition, which rounds differently from start + i × delta.
    steps = np.full(shape, delta)
    steps[:1] = start
    return np.cumsum(steps, dtype=start.dtype)


def reshape(call: Call, shape: tuple[int, ...]) -> Any:
    return call.content().reshape(shape)


def fill(call: Call, shape: tuple[int, ...]) -> Any:
    from npusweep.ir.shapes.onnx_values import tensor_array

    return np.broadcast_to(tensor_array(fill_value(call)).reshape(()), shape)


def expand(call: Call, shape: tuple[int, ...]) -> Any:
    return np.broadcast_to(call.content(), shape)


def gather(call: Call, shape: tuple[int, ...]) -> Any:
    return np.take(call.content(), call.array(1), call.axis())


def modulo(call: Call, shape: tuple[int, ...]) -> Any:
    return (np.fmod if call.attribute("fmod", 0) else np.mod)(_plain(call), _plain(call, 1))


def tile(call: Call, shape: tuple[int, ...]) -> Any:
    return np.tile(call.content(), call.array(1))


def transpose(call: Call, shape: tuple[int, ...]) -> Any:
    return call.content().transpose(permutation(call))


def where(call: Call, shape: tuple[int, ...]) -> Any:
    return np.where(call.array(0), call.content(1), call.content(2))


add = elementwise(np.add, _size_sum)
subtract = elementwise(np.subtract, _size_difference)
multiply = elementwise(np.multiply, _size_product)
divide = elementwise(_divide, dims.quotient)
equal = elementwise(np.equal, _sizes_equal)
