"""Find and check a model's external weight files, without reading them."""

from collections.abc import Iterable
from pathlib import Path

import onnx_ir as ir

from npusweep.errors import ModelError
from npusweep.frontend.loading.files import WeightFile
from npusweep.frontend.loading.stored_tensors import StoredTensor, stored_tensors
from npusweep.ir.shapes.onnx_values import is_unread

# What holds a stored tensor: an initializer, or a node or function that has the tensor as an attribute.
Owner = ir.Value | ir.Node | ir.Function


def locate_weights(tensors: Iterable[StoredTensor], model_file: Path | None) -> list[WeightFile]:
    """Point external tensors at the model's folder, check their files, and return the files sorted by name.

    If `model_file` is None, as it is for a model in memory, each tensor keeps the folder that it already has.
    """
    tensors_by_file: dict[tuple[str, str], list[tuple[ir.ExternalTensor, Owner]]] = {}
    for tensor, owner in tensors:
        if not is_unread(tensor) or not isinstance(tensor, ir.ExternalTensor):
            continue
        if model_file is not None:
            tensor.base_dir = model_file.parent
        if not tensor.base_dir:
            raise ModelError(
                f"its weights are in '{tensor.location}', in an unknown folder; load the model by its path."
            )
        tensors_by_file.setdefault((str(tensor.base_dir), str(tensor.location)), []).append((tensor, owner))
    files = []
    for (base, location), group in sorted(tensors_by_file.items()):
        end = max((tensor.offset or 0) + max(tensor.length or 0, tensor.nbytes) for tensor, _ in group)
        file = WeightFile(location, end)
        path = file.checked_path(Path(base), model_file)
        if not path.is_relative_to(Path(base).resolve()):
            for tensor, owner in group:
                _substitute(owner, tensor, _retargeted(tensor, path))
        files.append(file)
    return files


def weight_locations(model: ir.Model) -> list[str]:
    """Return the relative paths of the model's external weight files, as the model stores them."""
    tensors = (tensor for tensor, _ in stored_tensors(model))
    return sorted({str(tensor.location) for tensor in tensors if isinstance(tensor, ir.ExternalTensor)})


def _substitute(owner: Owner, old: ir.TensorProtocol, new: ir.TensorProtocol) -> None:
    if isinstance(owner, ir.Value):
        owner.const_value = new
        return
    for name, attribute in list(owner.attributes.items()):
        if attribute.value is old:
            owner.attributes[name] = ir.AttrTensor(name, new)
        elif attribute.type is ir.AttributeType.TENSORS and attribute.value is not None:
            tensors = [new if tensor is old else tensor for tensor in attribute.value]
            owner.attributes[name] = ir.AttrTensors(name, tensors)


def _retargeted(tensor: ir.ExternalTensor, file: Path) -> ir.ExternalTensor:
    """Return a copy of an external tensor that points directly at `file`, the target of its symbolic link.

    onnx-ir refuses to follow a link that leads out of a tensor's folder.
    """
    return ir.ExternalTensor(
        file.name,
        tensor.offset,
        tensor.length,
        tensor.dtype,
        shape=tensor.shape,
        name=tensor.name or "",
        base_dir=file.parent,
    )
