"""Find and check a model's external weight files, without reading them."""

import os
from collections.abc import Iterable
from pathlib import Path

import onnx_ir as ir

from npusweep.errors import ModelError
from npusweep.zoo.files import may_hold_weights, real_folder_of
from npusweep.zoo.stored_tensors import Stored, stored_tensors

_LFS_POINTER_BYTES = range(120, 140)


def locate_weights(tensors: Iterable[Stored], model_file: Path | None) -> list[Path]:
    """Point external tensors at the model's folder (None keeps their own), and return their checked files."""
    users: dict[tuple[str, str], list[tuple[ir.ExternalTensor, object]]] = {}
    for tensor, owner in tensors:
        if not isinstance(tensor, ir.ExternalTensor):
            continue
        if model_file is not None:
            tensor.base_dir = model_file.parent
        if not tensor.base_dir:
            raise ModelError(
                f"its weights are in '{tensor.location}', in an unknown folder; load the model by its path."
            )
        users.setdefault((str(tensor.base_dir), str(tensor.location)), []).append((tensor, owner))
    real_folder = real_folder_of(model_file) if model_file else None
    files = []
    for (base, location), group in sorted(users.items()):
        end = max((tensor.offset or 0) + max(tensor.length or 0, tensor.nbytes) for tensor, _ in group)
        movable = [(tensor, owner) for tensor, owner in group if isinstance(owner, ir.Value)]
        file = _checked(Path(base), location, end, real_folder if len(movable) == len(group) else None)
        if file.parent == real_folder:
            for tensor, weight in movable:
                weight.const_value = _moved(tensor, file)
        files.append(file)
    return files


def weight_locations(model: ir.Model) -> list[str]:
    """The external files, as the model names them."""
    tensors = (tensor for tensor, _ in stored_tensors(model))
    return sorted({str(tensor.location) for tensor in tensors if isinstance(tensor, ir.ExternalTensor)})


def _moved(tensor: ir.ExternalTensor, file: Path) -> ir.ExternalTensor:
    """onnx-ir won't follow a link out of a tensor's folder, so the tensor names the link's target."""
    return ir.ExternalTensor(
        file.name,
        tensor.offset,
        tensor.length,
        tensor.dtype,
        shape=tensor.shape,
        name=tensor.name or "",
        base_dir=file.parent,
    )


def _checked(folder: Path, location: str, needed_bytes: int, real_folder: Path | None) -> Path:
    subject = f"the external weights file '{location}'"
    try:
        path = (folder / location).resolve()
        if (
            not may_hold_weights(path, folder, real_folder)
            or Path(location).is_absolute()
            or Path(os.path.normpath(location)).parts[:1] == ("..",)
        ):
            raise ModelError(
                f"{subject} is outside the model's folder or has an absolute path, which is not allowed."
            )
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
