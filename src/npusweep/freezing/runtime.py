"""Run a model or one node in onnxruntime, with its optimiser off. It is imported only when needed."""

import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import onnx
import onnx_ir as ir

from npusweep.errors import ModelError
from npusweep.freezing.graph_queries import RANDOM_OPERATORS
from npusweep.freezing.model_copy import copy_model
from npusweep.freezing.model_writer import needs_external_data, save
from npusweep.graph.node_names import operator_name
from npusweep.shapes.facts import Array, Call
from npusweep.shapes.onnx_definitions import standalone_node
from npusweep.shapes.onnx_values import all_nodes
from npusweep.zoo.model import Model

Session: TypeAlias = Callable[[Mapping[str, Array]], list[Any]]


class CannotRunError(Exception):
    """onnxruntime refused a model or failed on an input."""


def open_model(model: ir.Model) -> Session:
    """Its random operators are seeded, so that every run of npusweep sees the same numbers."""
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


def open_session(model: bytes | Path) -> Session:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    # A sweep already runs a process per core.
    options.intra_op_num_threads = 1
    # Planning one block for all activations pays off over many runs, and is quadratic in parallel branches.
    options.enable_mem_pattern = False
    # onnxruntime's errors share no base class but Exception.
    try:
        session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    except Exception as error:
        raise CannotRunError(_brief(error)) from error

    def run(feed: Mapping[str, Array]) -> list[Any]:
        try:
            return list(session.run(None, dict(feed)))
        except Exception as error:
            raise CannotRunError(_brief(error)) from error

    return run


def run_node(call: Call) -> list[Array] | None:
    """The outputs of a node whose inputs are all known, or None if onnxruntime can't give them."""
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


def _brief(error: Exception) -> str:
    return " ".join(str(error).split())[:300]
