"""Write a model to disk. Files are written to a temporary folder and then moved, so none is left partial."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import onnx_ir as ir

from npusweep.errors import ModelError
from npusweep.frontend.freezing.graph_queries import graphs
from npusweep.frontend.freezing.side_file import STAMP_KEY, side_file_for, stamp
from npusweep.ir.model import Model

# Protobuf limits a file to 2 GiB. Weights may take all but 64 MiB of that, which is left for the graph.
_INLINE_LIMIT_BYTES = 2**31 - 2**26
# Smaller tensors, such as shapes and axes, stay in the model file, where other tools' shape inference looks
# for them.
_EXTERNAL_FROM_BYTES = 1024
_TENSOR = ir.AttributeType.TENSOR
_SOURCE_FILES = "npusweep.source_weight_files"


def save(model: Model, path: Path, *, stamped: bool = False) -> Path | None:
    """Write `model` to `path`, and return the path of its external weights file, or None if it has none.

    The weights go to `<path>.data` if the source model had external weights, or if they exceed 2 GB. If that
    name is taken, they go to `<path>.1.data` and so on. `stamped` records a hash of the weights file in the
    model, which takes time but allows a later save to overwrite that file.
    """
    path, in_use = Path(path), weight_files(model.onnx)
    if path.resolve() in in_use:
        raise ModelError(f"{path}: holds the weights of {model.name}, so the model can't be written there")
    if stamped:
        model.onnx.metadata_props.pop(STAMP_KEY, None)  # the hash of the source model's weights file
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        data = side_file_for(path, in_use) if needs_external_data(model.onnx) else None
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".npusweep-") as folder:
            draft = Path(folder, path.name)
            ir.save(
                model.onnx,
                draft,
                format="protobuf",
                external_data=data and data.name,
                size_threshold_bytes=_EXTERNAL_FROM_BYTES,
                convert_attributes=True,
            )
            if data and (data_draft := Path(folder, data.name)).exists():
                if stamped:
                    stamp(draft, data_draft)
                data_draft.replace(data)
            else:
                data = None
            draft.replace(path)
    except (OSError, ValueError, ir.serde.SerdeError) as error:
        raise ModelError(f"{path}: can't write {model.name}: {error.__cause__ or error}") from error
    return data


def needs_external_data(model: ir.Model) -> bool:
    return bool(weight_files(model)) or sum(tensor.nbytes for tensor in _tensors(model)) > _INLINE_LIMIT_BYTES


def weight_files(model: ir.Model) -> set[Path]:
    """Return the external weights files of the model, and of the model that it was frozen from."""
    paths = {tensor.path for tensor in _tensors(model) if type(tensor) is ir.ExternalTensor}
    return {Path(path).resolve() for path in paths} | set(model.graph.meta.get(_SOURCE_FILES, ()))


def remember_weight_files(model: ir.Model) -> None:
    """Record the model's external weights files in its metadata, before freezing edits the model.

    Freezing creates lazy tensors, which read those files without exposing their paths.
    """
    model.graph.meta[_SOURCE_FILES] = frozenset(weight_files(model))


def _tensors(model: ir.Model) -> Iterator[ir.TensorProtocol]:
    for graph in graphs(model.graph):
        yield from (
            value.const_value for value in graph.initializers.values() if value.const_value is not None
        )
        attributes = [found for node in graph for found in node.attributes.data.values()]
        yield from (found.value for found in attributes if found.type is _TENSOR)
