"""Choose a shape for each output of a TFLite operator that could not be converted to ONNX.

A data-dependent size comes from the user's `sizes`, a sample input or an upper bound, in that order of
preference. Otherwise it is recorded as open (unknown), and conversion continues with a placeholder, so that
all missing sizes can be reported at once.
"""

from math import prod

from npusweep.errors import ModelError
from npusweep.frontend.tflite.contents import Shape, TfliteTensor
from npusweep.frontend.tflite.data_sizes import DataSize, PartialShape, ShapeBasis
from npusweep.frontend.tflite.size_bounds import BOUNDS
from npusweep.frontend.tflite.step import ConversionStep


def result_shape(step: ConversionStep, at: int, *, depends_on_data: bool) -> tuple[Shape, DataSize | None]:
    """Return the shape of the operator's output `at`, and a record of where that shape came from.

    The record is None if the shape is simply the one that the file declares and no data can change it.
    """
    result, given, kind = step.output(at), step.scope.conversion.given_sizes, step.operator.kind
    largest = _largest(step, at) if depends_on_data else None
    # Treat an empty shape as undeclared: without a `shape_signature`, TensorFlow's converter writes a scalar
    # and a tensor of unknown rank alike.
    declared = None if not result.shape else _declared(step, result, depends_on_data)

    def settled(shape: PartialShape, basis: ShapeBasis) -> tuple[Shape, DataSize]:
        taken = tuple(1 if size is None else size for size in shape)
        return taken, DataSize(result.name, kind, basis, shape)

    if (pin := given.pinned.get(result.name)) is not None:
        _check_pin(step, result, pin, largest)
        return settled(pin, ShapeBasis.PINNED)
    if result in given.measured:
        return settled(given.measured[result], ShapeBasis.MEASURED)
    if not depends_on_data:
        if declared is not None and None in declared and _is_read(step, at):
            return settled(declared, ShapeBasis.OPEN)
        sizes = zip(declared or (), result.shape, strict=True)
        return tuple(stored if size is None else size for size, stored in sizes), None
    if declared is not None and None not in declared:
        return settled(declared, ShapeBasis.DECLARED)
    if declared is not None and largest is not None and len(declared) == len(largest):
        largest = [most if size is None else size for size, most in zip(declared, largest, strict=True)]
    elif declared is not None:
        largest = declared
    if largest is None:
        return (), DataSize(result.name, kind, ShapeBasis.OPEN, None)
    return settled(
        largest, ShapeBasis.OPEN if None in largest else ShapeBasis.BOUND if largest else ShapeBasis.DECLARED
    )


def _largest(step: ConversionStep, at: int) -> PartialShape | None:
    bounds = BOUNDS[step.operator.kind](step) if step.operator.kind in BOUNDS else ()
    return bounds[at] if at < len(bounds) else None


def _declared(step: ConversionStep, result: TfliteTensor, depends_on_data: bool) -> PartialShape:
    """Return the output shape that the file declares, with None for each size that is still unknown.

    The file stores only a placeholder for a dynamic size. Unless the size depends on the data, the
    placeholder is scaled by the factor by which the same axis of an input differs from its own placeholder.
    """
    shape = [None if axis in result.dynamic_axes else size for axis, size in enumerate(result.shape)]
    if depends_on_data:
        # Early files have no `shape_signature`, and write a data-dependent size as 0.
        return [size or None for size in shape]
    for at in reversed([at for at in range(len(step.operator.inputs)) if step.has(at)]):
        source, actual = step.scope.subgraph.tensors[step.operator.inputs[at]], step.operand(at).shape
        for axis in set(source.dynamic_axes) & set(result.dynamic_axes):
            is_same_axis = axis == 0 or len(source.shape) == len(shape)
            if is_same_axis and len(actual) == len(source.shape) and source.shape[axis]:
                shape[axis] = result.shape[axis] * actual[axis] // source.shape[axis]
    return shape


def _is_read(step: ConversionStep, at: int) -> bool:
    """Return whether output `at` has a consumer. An output of a called subgraph is assumed to have one."""
    subgraph, index = step.scope.subgraph, step.operator.outputs[at]
    is_main = subgraph.outputs is step.scope.conversion.contents.main.outputs
    return any(index in one.inputs for one in subgraph.operators) or (
        not is_main and index in subgraph.outputs
    )


def _check_pin(step: ConversionStep, result: TfliteTensor, pin: Shape, largest: PartialShape | None) -> None:
    subject = f"`sizes` pins '{result.name}' to {list(pin)}, but"
    step.graph.limits.check_shape(pin, f"in `sizes`, '{result.name}'")
    ranked = result.shape or largest
    if ranked is not None and len(ranked) != len(pin):
        raise ModelError(f"{subject} it has {len(ranked)} dimension(s), not {len(pin)}.")
    for axis, size in enumerate(result.shape if result.dynamic_axes else ()):
        if axis not in result.dynamic_axes and size != pin[axis]:
            raise ModelError(f"{subject} the file fixes dimension {axis} at {size:,}.")
    for axis, (size, most) in enumerate(zip(pin, largest or (), strict=False)):
        if most is not None and size > most:
            raise ModelError(
                f"{subject} its {step.operator.kind} gives at most {most:,} in dimension {axis}."
            )
    if step.operator.kind == "RESHAPE" and prod(pin) != (count := prod(step.operand().shape)):
        raise ModelError(f"{subject} its RESHAPE keeps the {count:,} elements of its input.")
