"""Convert a TFLite file whose tensors may have data-dependent sizes, and report the sizes left unknown.

Such a size is taken from the user's `sizes`, measured on sample inputs, or set to its upper bound.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import onnx_ir as ir

from npusweep.errors import ModelError
from npusweep.frontend.loading.input_shapes import checked_size, shown
from npusweep.frontend.loading.samples import Feed
from npusweep.frontend.loading.size_requests import request_text
from npusweep.frontend.tflite.contents import Contents, Shape
from npusweep.frontend.tflite.conversion import Converted, convert
from npusweep.frontend.tflite.data_sizes import DataSize, GivenSizes, ShapeBasis
from npusweep.frontend.tflite.sampled_sizes import SampledSizes, measure
from npusweep.frontend.tflite.size_limits import FileLimits
from npusweep.frontend.tflite.subgraphs import OperatorMismatchError


class SizedModel(NamedTuple):
    """A converted TFLite model, with notes on how its data-dependent sizes were chosen."""

    model: ir.Model
    notes: list[str]
    # Whether `sizes` or sample inputs could change the converted model.
    takes_sizes: bool
    # The keys of `sizes` that name tensors of the TFLite file, and so have been applied by the conversion.
    pinned: frozenset[str]
    # The message that asks the user for the sizes that are still unknown, or None if all are known.
    request: str | None


def convert_at_sizes(
    contents: Contents,
    input_shapes: Sequence[Shape],
    limits: FileLimits,
    sizes: Mapping[str, Sequence[int]],
    read_feeds: Callable[[], Sequence[Feed]],
) -> SizedModel:
    """Convert the file, and convert it again if `sizes` or the samples give data-dependent sizes.

    Each conversion gets its own copy of `limits`, so that their node and byte counts don't add up. Raise
    `ModelError` if the sizes or the samples don't fit the model.
    """
    names = {tensor.name for subgraph in contents.subgraphs for tensor in subgraph.tensors}
    pins = {
        name: tuple(checked_size(size, f"in `sizes`, '{name}'") for size in shape)
        for name, shape in sizes.items()
        if name in names
    }
    converted = convert(contents, input_shapes, replace(limits), GivenSizes())
    takes_sizes, given = converted.has_kept_operators, GivenSizes(pins)
    sample, obstacles = "the sample", {}
    feeds = read_feeds() if converted.data_sizes else ()
    if feeds:
        found = [_measured(contents, input_shapes, limits, *one) for one in enumerate(feeds, 1)]
        at = max(range(len(found)), key=lambda at: found[at].elements)
        given, obstacles = GivenSizes(pins, found[at].shapes), found[at].obstacles
        if len(found) > 1:
            sample = f"sample {at + 1}, the largest of {len(found)}"
    if given.pinned or given.measured:
        try:
            converted = convert(contents, input_shapes, replace(limits), given)
        except OperatorMismatchError as failure:
            if not pins:
                raise
            raise ModelError(f"`sizes` contradicts the model: with those sizes, {failure}") from None
    unmeasured = [size for size in converted.data_sizes if size.basis in (ShapeBasis.BOUND, ShapeBasis.OPEN)]
    about_samples = _about_samples(unmeasured, obstacles) if feeds and unmeasured else None
    request = _request([size for size in unmeasured if size.basis is ShapeBasis.OPEN], about_samples)
    if request is None:
        _check_pins(pins, converted)
    notes = [*converted.notes, *_size_notes(converted.data_sizes, sample), *filter(None, [about_samples])]
    return SizedModel(converted.model, notes, takes_sizes, frozenset(pins), request)


def _measured(
    contents: Contents, input_shapes: Sequence[Shape], limits: FileLimits, number: int, feed: Feed
) -> SampledSizes:
    try:
        return measure(contents, input_shapes, replace(limits), feed)
    except OperatorMismatchError as failure:
        raise ModelError(f"the model does not run on sample {number}: {failure}") from None


def _about_samples(unmeasured: Sequence[DataSize], obstacles: Mapping[str, str]) -> str:
    """Return a sentence that says why running the samples did not reveal the first unmeasured shape."""
    first = max(unmeasured, key=lambda size: size.basis is ShapeBasis.OPEN)
    obstacle = obstacles.get(first.name, f"onnxruntime can't run its {first.producer_kind}")
    return f"The samples can't show the shape of '{first.name}', because {obstacle.rstrip('.')}."


def _request(sizes: Sequence[DataSize], about_samples: str | None) -> str | None:
    by_name = {size.name: size for size in sizes}
    subjects = [f"the shape of '{name}' from {size.producer_kind}" for name, size in by_name.items()]
    entries = {
        name: "[SIZE, ...]" if size.shape is None else shown(size.shape).replace("?", "SIZE")
        for name, size in by_name.items()
    }
    return request_text(", ".join(subjects), entries, about_samples) if entries else None


def _check_pins(pins: Mapping[str, Shape], converted: Converted) -> None:
    """Raise `ModelError` if a shape in `sizes` differs from the converted tensor's, or names no such tensor.

    Pinning has no effect on a tensor whose shape follows from earlier tensors, so the two shapes can differ.
    """
    origins = dict.fromkeys(f"'{size.name}'" for size in converted.data_sizes if size.name not in pins)
    hint = f" Pin the size where it arises: {', '.join(origins)}." if origins else ""
    for name, pin in pins.items():
        if name not in converted.shapes:
            raise ModelError(f"`sizes` pins '{name}', which no operator of the converted model makes.{hint}")
        if pin not in converted.shapes[name]:
            made = list(converted.shapes[name][0])
            raise ModelError(f"`sizes` pins '{name}' to {list(pin)}, but the model makes it {made}.{hint}")


def _size_notes(sizes: Sequence[DataSize], sample: str) -> list[str]:
    sources = {
        ShapeBasis.PINNED: "pinned by `sizes`",
        ShapeBasis.MEASURED: f"measured on {sample}",
        ShapeBasis.BOUND: "taken at the largest that the model allows",
        ShapeBasis.OPEN: "not known, so the converted model has a placeholder of 1",
    }
    notes = []
    for basis, source in sources.items():
        shapes = {size.name: size.shape for size in sizes if size.basis is basis and size.shape != ()}
        if shapes:
            listed = ", ".join(f"'{name}' {shown(shape or [None])}" for name, shape in shapes.items())
            notes.append(f"Sizes that depend on the data are {source}: {listed}.")
    return notes
