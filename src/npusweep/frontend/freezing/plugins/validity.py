"""Check that a plug-in left a valid model, without reading the model's large weights."""

import onnx
import onnx_ir as ir
from onnx_ir.passes.common import NameFixPass

from npusweep.errors import ModelError
from npusweep.frontend.freezing.annotations import drop_dangling
from npusweep.frontend.freezing.graph_queries import graphs
from npusweep.frontend.freezing.weights import is_heavy, is_unread
from npusweep.frontend.loading.onnx_file import root_cause
from npusweep.frontend.loading.well_formed import check_operands, inline_functions, put_in_order
from npusweep.ir.inference.shape_inference import infer_shapes

# External tensors up to this size are loaded for the ONNX checker, whose shape inference needs the constants
# that hold shapes and axes.
_UNREAD_FROM_BYTES = 1024


def tidy_and_check(model: ir.Model, before: ir.Model) -> None:
    """Sort the nodes, make names unique and infer shapes again. Raise `ModelError` for an invalid model."""
    try:
        put_in_order(model.graph)
        inline_functions(model)
        check_operands(model, list(model.graph.all_nodes()))
        NameFixPass()(model)
        drop_dangling(model.graph)
        infer_shapes(model, only_sure=True)
    except MemoryError:
        raise
    except Exception as error:  # a plug-in's broken model can cause any kind of exception
        raise ModelError(f"left an invalid model: {root_cause(error)}") from error
    # The ONNX checker rejects some exports that run well, so its error counts only if the plug-in caused it.
    if (objection := _objection(model)) and not _objection(before):
        raise ModelError(f"left an invalid model: {objection}")


def _objection(model: ir.Model) -> str | None:
    try:
        onnx.checker.check_model(ir.to_proto(_without_weights(model)), full_check=True)
    except MemoryError:
        raise
    except Exception as error:  # the checker's and the serialiser's errors share no base class
        return " ".join(root_cause(error).split())
    return None


def _without_weights(model: ir.Model) -> ir.Model:
    """Return a copy of the model in which the large weights are graph inputs, so that they are not read."""
    copy = model.clone()
    for graph in graphs(copy.graph):
        for name, value in list(graph.initializers.items()):
            tensor = value.const_value
            if tensor is None:
                raise ValueError(f"the weight '{name}' has no content")
            if is_heavy(tensor) or (is_unread(tensor) and tensor.nbytes > _UNREAD_FROM_BYTES):
                del graph.initializers[name]
                value.const_value, value.type, value.shape = (
                    None,
                    ir.TensorType(tensor.dtype),
                    ir.Shape(tensor.shape.numpy()),
                )
                if not value.is_graph_input():
                    copy.graph.inputs.append(value)
            elif isinstance(tensor, ir.ExternalTensor):
                value.const_value = ir.Tensor(tensor.numpy().copy(), tensor.dtype)
    return copy
