"""Run a model or one node in onnxruntime."""

import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnx_ir as ir

from npusweep.errors import ModelError
from npusweep.frontend.freezing.graph_queries import RANDOM_OPERATORS
from npusweep.frontend.freezing.model_copy import copy_model
from npusweep.frontend.freezing.model_writer import needs_external_data, save
from npusweep.ir.inference.node_names import operator_name
from npusweep.ir.model import Model
from npusweep.ir.shapes.facts import Call, NumpyArray
from npusweep.ir.shapes.onnx_definitions import standalone_node
from npusweep.ir.shapes.onnx_values import all_nodes
from npusweep.ir.shapes.sessions import CannotRunError, Session, open_session


def open_model(model: ir.Model) -> Session:
    """Open the model in onnxruntime. Random operators are seeded, so that results are reproducible."""
    if _unseeded(model):
        model = copy_model(model)
        for number, node in enumerate(_unseeded(model), 1):
            node.attributes["seed"] = ir.AttrFloat32("seed", float(number))
    try:
        if not needs_external_data(model):
            return open_session(ir.to_proto(model).SerializeToString())
        with tempfile.TemporaryDirectory(prefix="npusweep-", ignore_cleanup_errors=True) as folder:
            path = Path(folder, "model.onnx")
            save(Model("the model", model), path)
            return open_session(path)
    except (ModelError, ir.serde.SerdeError) as error:
        raise CannotRunError(str(error.__cause__ or error)) from error


def _unseeded(model: ir.Model) -> list[ir.Node]:
    nodes = all_nodes(model.graph)
    return [
        node for node in nodes if operator_name(node) in RANDOM_OPERATORS and "seed" not in node.attributes
    ]


def run_node(call: Call) -> list[NumpyArray] | None:
    """Run one node whose inputs are all constant, and return its outputs, or None if onnxruntime can't."""
    node = standalone_node(call.node)
    if not all(node.output):
        return None
    constants = [
        onnx.numpy_helper.from_array(call.array(index), name) for index, name in enumerate(node.input) if name
    ]
    outputs = [onnx.ValueInfoProto(name=name) for name in node.output]
    graph = onnx.helper.make_graph([node], "node", [], outputs, constants)
    model = onnx.helper.make_model_gen_version(
        graph, opset_imports=[onnx.helper.make_opsetid("", call.opset)]
    )
    model.ir_version = max(model.ir_version, 4)
    try:
        results = open_session(model.SerializeToString())({})
    except CannotRunError:
        return None
    return results if all(isinstance(result, np.ndarray) for result in results) else None
