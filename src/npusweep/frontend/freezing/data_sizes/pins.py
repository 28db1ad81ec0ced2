"""Check the user's `sizes` against the model's file, and derive every shape that follows from them."""

from collections.abc import Mapping, Sequence

import onnx_ir as ir

from npusweep.errors import ModelError
from npusweep.formats.typed_names import suggestion
from npusweep.frontend.freezing.data_sizes.file_names import FileNames, counter_of
from npusweep.frontend.loading.input_shapes import checked_size
from npusweep.ir.inference.settled_sizes import SizeBasis
from npusweep.ir.inference.shape_inference import Inference
from npusweep.ir.inference.size_faults import shown_shape
from npusweep.ir.inference.static_shapes import StaticShapes
from npusweep.ir.operators.kinds import Shape
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.known_sizes import KnownSizes, Sizes


def pinned_sizes(sizes: Mapping[str, Sequence[int]], source: ir.Model, frozen: ir.Model) -> Sizes:
    """Return the shapes and Loop iteration counts that `sizes` pins, and all shapes that follow from them.

    The derived shapes are needed because freezing may have removed the tensor that the user named.
    """
    names = FileNames(source)
    shapes: dict[ir.Value, Shape] = {}
    passes: dict[str, int] = {}
    # The sizes of tensors and Loops that are not in the user's file, because a plug-in added them.
    added = Sizes({}, {})
    for key, given in sizes.items():
        shape = tuple(checked_size(size, f"in `sizes`, '{key}'") for size in given)
        if key in names.loops:
            passes |= dict.fromkeys(map(counter_of, names.loops[key]), _passes(key, shape))
        elif key in names.tensors:
            shapes |= dict.fromkeys(names.tensors[key], shape)
        else:
            added = _with_added(added, key, shape, FileNames(frozen), names)
    solved = _solved(shapes, names)
    for loops in names.loops.values():
        for loop in loops:
            # A Loop's scan outputs have one entry for each iteration, so their length gives the count.
            for value in loop.outputs[max(len(loop.inputs) - 2, 0) :]:
                if stacked := solved.get(value.name or ""):
                    passes.setdefault(counter_of(loop), stacked[0])
    found = StaticShapes(names.model, KnownSizes(Sizes(solved, passes)))
    found.check_runs()
    _check_taken(shapes, found, names)
    following = {
        value.name: found.shape_of(value)
        for value, dependence in found.dependences.items()
        if value.name and dependence.basis is SizeBasis.PINNED
    }
    return Sizes({**following, **solved, **added.shapes}, {**passes, **added.passes})


def _passes(key: str, shape: Shape) -> int:
    if len(shape) != 1:
        raise ModelError(
            f"in `sizes`, '{key}' is {list(shape)}; give a Loop's passes as one number, as in [8]."
        )
    return shape[0]


def _with_added(added: Sizes, key: str, shape: Shape, frozen: FileNames, source: FileNames) -> Sizes:
    if key in frozen.loops:
        return Sizes(added.shapes, {**added.passes, counter_of(frozen.loops[key][0]): _passes(key, shape)})
    if key in frozen.tensors:
        return Sizes({**added.shapes, key: shape}, added.passes)
    hint = suggestion(key, [*source.tensors, *source.loops])
    raise ModelError(f"`sizes` names '{key}', and the model has no tensor of that name.{hint}")


def _solved(shapes: Mapping[ir.Value, Shape], names: FileNames) -> dict[str, Shape]:
    """Return the pinned shapes, and the shapes of all tensors that share their symbolic dimensions.

    That includes tensors which come before a pinned tensor in the graph.
    """
    facts = Inference(names.model, trust_declared=False).facts
    symbols: dict[str, int] = {}
    for value, shape in shapes.items():
        inferred = facts[value].shape
        for dim, size in zip(inferred or (), shape, strict=False):
            if isinstance(dim, dims.Symbol) and len(dim.names) == 1:
                symbols.setdefault(dim.names[0], size // dim.factor)
        subject = f"`sizes` pins '{names.keys[value.name or '']}' to {list(shape)}"
        if facts[value].container is not None:
            raise ModelError(f"{subject}, but that is a sequence or a map, and not a tensor.")
        if inferred is not None and len(inferred) != len(shape):
            raise ModelError(
                f"{subject}, but it is {shown_shape(inferred)}: it has {len(inferred)} dimension(s), "
                f"not {len(shape)}."
            )
        if inferred is not None and not dims.allows(expected := dims.substituted(inferred, symbols), shape):
            hint = " Use `inputs` to pin the shape of an input." if value in names.model.graph.inputs else ""
            raise ModelError(f"{subject}, but the model makes it {shown_shape(expected)}.{hint}")
    solved = {
        value.name: fixed
        for value, fact in facts.items()
        if value.name and fact.shape is not None and not dims.is_static(fact.shape)
        if (fixed := dims.static(dims.substituted(fact.shape, symbols))) is not None
    }
    return solved | {value.name or "": shape for value, shape in shapes.items()}


def _check_taken(shapes: Mapping[ir.Value, Shape], found: StaticShapes, names: FileNames) -> None:
    """Raise `ModelError` if a pinned shape differs from the shape that inference gives the tensor.

    That happens when the shape follows from an earlier tensor's, in which case the pin has no effect.
    """
    for value, shape in shapes.items():
        dependence = found.dependences.get(value)
        if (actual := found.shape_of(value)) == shape:
            continue
        subject = f"`sizes` pins '{names.keys[value.name or '']}' to {list(shape)}"
        if dependence is None or dependence.basis is SizeBasis.PINNED:
            raise ModelError(f"{subject}, but the model makes it {list(actual)}.")
        if dependence.basis is not SizeBasis.PLACEHOLDER:
            origin = names.keys[dependence.origin.name]
            raise ModelError(f"{subject}, but its shape follows from '{origin}'; pin that instead.")
