"""Load a model from any source into the one form that the other steps take."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import onnx
import onnx_ir as ir

from npusweep.config.model_sources import builtin_name, hub_file
from npusweep.errors import ModelError
from npusweep.garbage_collection import collector_paused
from npusweep.shapes.onnx_values import all_nodes
from npusweep.zoo.builtin import builtin_model, default_sizes_of
from npusweep.zoo.external_weights import locate_weights
from npusweep.zoo.files import is_tflite, read_bytes
from npusweep.zoo.graph_limits import check_graph_size
from npusweep.zoo.hub import download
from npusweep.zoo.input_shapes import declared_shapes, pin_inputs
from npusweep.zoo.model import Model
from npusweep.zoo.onnx_file import check_ir_version, check_opset, deserialize, parse_proto
from npusweep.zoo.stored_tensors import stored_tensors
from npusweep.zoo.tensor_limits import check_generated, check_inputs, check_stored
from npusweep.zoo.well_formed import check_names, check_operands, inline_functions, is_in_order, put_in_order


@collector_paused()
def load(
    source: str | Path | onnx.ModelProto | ir.Model,
    *,
    name: str | None = None,
    inputs: Mapping[str, Sequence[int]] | None = None,
    dims: Mapping[str, int] | None = None,
    keep_dynamic: bool = False,
) -> Model:
    """Load an ONNX or TFLite file, `builtin:NAME`, `hub:OWNER/NAME/FILE` or a model in memory.

    A model in memory is left unchanged. A TFLite file is converted, with its own sizes where none are pinned.
    Functions are inlined and nodes are in order; external weights are checked but not read.
    `inputs` pins whole shapes and `dims` named dimensions. Unless `keep_dynamic`, a dimension that neither
    pins takes a built-in model's default size, or 1 if it is the leading one; any other is an error.
    Raises `ModelError`.
    """
    if isinstance(source, str) and (remote := hub_file(source)):
        source = download(remote)
    in_memory = isinstance(source, onnx.ModelProto | ir.Model)
    try:
        model, default_name, path, notes = _open(source, inputs or {}, keep_dynamic=keep_dynamic)
        check_ir_version(model)
        if "ai.onnx" in model.opset_imports:  # the standard domain's other spelling
            model.opset_imports.setdefault("", model.opset_imports.pop("ai.onnx"))
        put_in_order(model.graph)
        inline_functions(model)
        nodes = all_nodes(model.graph)
        check_names(model, nodes)
        check_opset(model)
        check_operands(model, nodes)
        tensors = stored_tensors(model)
        check_stored(tensors)
        declared = declared_shapes(model)
        locate_weights(tensors, path)
        default_sizes = None if in_memory else default_sizes_of(builtin_name(str(source)))
        assumptions = pin_inputs(
            model, inputs or {}, dims or {}, keep_dynamic=keep_dynamic, default_sizes=default_sizes
        )
        check_inputs(model.graph)
        check_generated(nodes)
    except ModelError as failure:
        raise ModelError(f"{(name or 'model') if in_memory else source}: {failure}") from None
    return Model(name or default_name, model, path, (*notes, *assumptions), declared)


def _open(
    source: str | Path | onnx.ModelProto | ir.Model,
    inputs: Mapping[str, Sequence[int]],
    *,
    keep_dynamic: bool,
) -> tuple[ir.Model, str, Path | None, tuple[str, ...]]:
    """A model that is ours to edit, its default name, its file, and what converting it assumed."""
    if isinstance(source, ir.Model):
        check_graph_size(source)
        # Only a sorted graph can be cloned.
        copy = source.clone() if is_in_order(source.graph) else deserialize(ir.to_proto(source))
        return copy, source.graph.name or "model", None, ()
    if isinstance(source, onnx.ModelProto):
        # Tensors write through to their proto, so a later renaming would reach the caller's.
        return deserialize(source, copy=True), source.graph.name or "model", None, ()
    if (builtin := builtin_name(str(source))) is not None:
        return deserialize(builtin_model(builtin)), builtin, None, ()
    path = Path(source).absolute()
    content = read_bytes(path)
    if is_tflite(content):
        from npusweep.zoo.tflite_file import convert_tflite  # slow to import

        model, notes = convert_tflite(content, inputs, keep_dynamic=keep_dynamic)
        return model, path.stem, path, notes
    proto = parse_proto(content, path)
    del content  # as large as the weights
    return deserialize(proto), path.stem, path, ()
