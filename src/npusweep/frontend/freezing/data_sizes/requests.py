"""Write the message that tells the user which sizes are unknown, and what to put in `sizes` for them."""

from collections.abc import Sequence

import onnx_ir as ir

from npusweep.frontend.freezing.data_sizes.file_names import FileNames, passes_key
from npusweep.frontend.loading.size_requests import request_text
from npusweep.ir.inference.size_faults import OpenSize, named, shown_shape
from npusweep.ir.inference.size_notes import some
from npusweep.ir.inference.static_shapes import StaticShapes
from npusweep.ir.shapes.known_sizes import KnownSizes

UNREACHED = "No sample runs that part of the model, so add one that does."


def request_for(
    sizes: Sequence[OpenSize], source: ir.Model, known: KnownSizes, about_samples: str | None
) -> str:
    """Return the message that asks for `sizes`. `about_samples` says why any samples didn't measure them."""
    names = FileNames(source)
    if not all(size.name in names.keys for size in sizes):
        # Freezing created one of these tensors. Ask instead for the tensors that the user can find in the
        # file.
        sizes = StaticShapes(names.model, KnownSizes(known.pinned)).open_sizes() or sizes
    keyed = {names.keys.get(size.name) or _own_key(size): size for size in sizes}
    subjects = some([_subject(key, size) for key, size in keyed.items()])
    return request_text(subjects, {key: _to_fill_in(size) for key, size in keyed.items()}, about_samples)


def _own_key(size: OpenSize) -> str:
    return passes_key(size.producer) if size.is_count_of_passes else size.name


def _subject(key: str, size: OpenSize) -> str:
    if size.is_count_of_passes:
        return f"the number of passes of Loop '{key.removesuffix('/passes')}'"
    return f"the shape of '{key}' from {named(size.producer)}"


def _to_fill_in(size: OpenSize) -> str:
    if size.is_count_of_passes:
        return "[PASSES]"
    return "[SIZE, ...]" if size.shape is None else shown_shape(size.shape).replace("?", "SIZE")
