"""Find and check a model's external weight files, without reading them."""

from collections.abc import Iterator
from pathlib import Path

import onnx_ir as ir

from npusweep.errors import ModelError

_LFS_POINTER_BYTES = range(120, 140)


def locate_weights(model: ir.Model, folder: Path | None) -> list[Path]:
    """Point external tensors at `folder` (None keeps their own), and return their checked files."""
    needed_bytes: dict[tuple[str, str], int] = {}
    for tensor in _tensors(model):
        if not isinstance(tensor, ir.ExternalTensor):
            continue
        if folder is not None:
            tensor.base_dir = folder
        if not tensor.base_dir:
            raise ModelError(
                f"its weights are in '{tensor.location}', in an unknown folder; load the model by its path."
            )
        place = (str(tensor.base_dir), str(tensor.location))
        end = (tensor.offset or 0) + max(tensor.length or 0, tensor.nbytes)
        needed_bytes[place] = max(needed_bytes.get(place, 0), end)
    return [_checked(Path(base), location, end) for (base, location), end in sorted(needed_bytes.items())]


def weight_locations(model: ir.Model) -> list[str]:
    """The external files, as the model names them."""
    return sorted({str(item.location) for item in _tensors(model) if isinstance(item, ir.ExternalTensor)})


def _tensors(model: ir.Model) -> Iterator[object]:
    for root in (model.graph, *(function.graph for function in model.functions.values())):
        for graph in (root, *root.subgraphs()):
            yield from (value.const_value for value in graph.initializers.values())
            for node in graph:
                for attribute in node.attributes.values():
                    if attribute.type is ir.AttributeType.TENSOR:
                        yield attribute.value
                    elif attribute.type is ir.AttributeType.TENSORS:
                        yield from attribute.value or ()


def _checked(folder: Path, location: str, needed_bytes: int) -> Path:
    subject = f"the external weights file '{location}'"
    try:
        path = (folder / location).resolve()
        if not path.is_relative_to(folder.resolve()):
            raise ModelError(f"{subject} is outside the model's folder, which is not allowed.")
        if not path.is_file():
            raise ModelError(f"{subject} is missing; it belongs in {folder}.")
        status = path.stat()
    except (OSError, ValueError, RuntimeError) as failure:  # a name too long, a NUL, a loop of links
        raise ModelError(f"{subject} can't be reached: {failure}.") from None
    if status.st_size < needed_bytes:
        cause = "truncated or a Git LFS pointer" if status.st_size in _LFS_POINTER_BYTES else "truncated"
        raise ModelError(f"{subject} is {cause}: it has {status.st_size:,} of {needed_bytes:,} bytes.")
    if status.st_nlink > 1:
        raise ModelError(f"{subject} has several hard links, which onnx refuses to read; use a copy.")
    return path
