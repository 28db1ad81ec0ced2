"""Check the user's sample inputs against the names, types and shapes of the model's inputs."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypeAlias

import numpy as np
import onnx_ir as ir

from npusweep.errors import ModelError
from npusweep.formats.typed_names import suggestion
from npusweep.frontend.loading.sample_files import read_samples
from npusweep.ir.model import Samples
from npusweep.ir.shapes.facts import NumpyArray

# The data for one inference: an array for each input of the model, by the input's name.
Feed: TypeAlias = dict[str, NumpyArray]


def sample_feeds(samples: Samples, model: ir.Model, *, may_have_others: bool = False) -> list[Feed]:
    """Return one feed per sample. An array holds several samples if it has an extra first axis.

    If `may_have_others` is set, arrays that match no input are ignored. A TFLite model needs this, because
    its conversion can add inputs.
    """
    if isinstance(samples, Mapping):
        origin, arrays = "samples", {name: np.asarray(array) for name, array in samples.items()}
    else:
        origin, arrays = str(samples), read_samples(Path(samples))
    inputs = {value.name or "": value for value in model.graph.inputs if not value.is_initializer()}
    if len(inputs) == 1 and list(arrays) == ["arr_0"]:  # numpy's name for an array saved without one
        arrays = dict(zip(inputs, arrays.values(), strict=True))
    if may_have_others and inputs.keys() <= arrays.keys():
        arrays = {name: arrays[name] for name in inputs}
    try:
        _check_names(arrays, inputs)
        stacks = {name: _stack(_typed(arrays[name], value), value) for name, value in inputs.items()}
        count = max(map(len, stacks.values()), default=0)
        for name, stack in stacks.items():
            if len(stack) not in (1, count) or not len(stack):
                raise ModelError(
                    f"'{name}' holds {len(stack)} samples; give each input either one sample or the same "
                    "number as the other inputs."
                )
    except ModelError as error:
        raise ModelError(f"{origin}: {error}") from None
    return [
        {name: np.asarray(stack[index % len(stack), ...], order="C") for name, stack in stacks.items()}
        for index in range(count)
    ]


def _check_names(arrays: Mapping[str, NumpyArray], inputs: Mapping[str, ir.Value]) -> None:
    known = f"The inputs are: {', '.join(inputs)}."
    for name in arrays:
        if name not in inputs:
            raise ModelError(f"the model has no input called '{name}'.{suggestion(name, inputs)} {known}")
    for name in inputs:
        if name not in arrays:
            raise ModelError(f"there is no array for the input '{name}'. {known}")


def _typed(array: NumpyArray, value: ir.Value) -> NumpyArray:
    """Cast a sample array to the input's type. Floats may be rounded, but integers must keep their values."""
    if not isinstance(value.type, ir.TensorType):
        raise ModelError(f"the input '{value.name}' is not a tensor, so it can't be given.")
    dtype = value.type.dtype
    if dtype == ir.DataType.STRING and array.dtype.kind == "U":
        return array.astype(object)
    if dtype != ir.DataType.STRING and array.dtype.kind in "biuf":
        with np.errstate(invalid="ignore", over="ignore"):
            typed = array.astype(dtype.numpy())
        if dtype.is_floating_point() or np.array_equal(typed, array):
            return typed
    raise ModelError(
        f"'{value.name}' holds {array.dtype} values that its type, {dtype.name.lower()}, can't represent."
    )


def _stack(array: NumpyArray, value: ir.Value) -> NumpyArray:
    """Return the array with a first axis that counts its samples, after checking the input's shape."""
    if value.shape is None:
        return array[None]
    stack = array if array.ndim == len(value.shape) + 1 else array[None]
    if stack.ndim != len(value.shape) + 1 or any(
        isinstance(dim, int) and 0 <= dim != size
        for dim, size in zip(value.shape, stack.shape[1:], strict=True)
    ):
        wanted = ", ".join(str(dim) if isinstance(dim, int) else "?" for dim in value.shape)
        raise ModelError(
            f"'{value.name}' is {list(array.shape)}, but the input is [{wanted}]. "
            "To give several samples, stack them along a new first axis."
        )
    return stack
