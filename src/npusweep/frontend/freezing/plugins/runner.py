"""Run a plug-in on a copy of a model, and measure what it changed."""

import sys
import time
from contextlib import redirect_stdout
from copy import deepcopy

import numpy as np
import onnx_ir as ir

from npusweep.errors import ModelError
from npusweep.frontend.freezing.graph_queries import count_nodes, graphs, walk
from npusweep.frontend.freezing.plugins.discovery import Plugin
from npusweep.frontend.freezing.plugins.validity import tidy_and_check
from npusweep.frontend.freezing.rounds import PassTotals
from npusweep.frontend.freezing.verification.original_model import interface_change
from npusweep.frontend.freezing.weights import stored_bytes, tensor_of


def run_plugin(plugin: Plugin, before: ir.Model) -> tuple[ir.Model, PassTotals]:
    """Run the plug-in on a copy of `before`, and return the resulting model and the plug-in's totals.

    Raises `ModelError` if the plug-in fails or its result is invalid, so that it must be rolled back.
    """
    model = _guarded_copy(before)
    outline, started = _outline(model), time.perf_counter()
    try:
        # Stdout is reserved for npusweep's results, so anything that the plug-in prints goes to stderr.
        with redirect_stdout(sys.stderr):
            returned = plugin.function(model, **plugin.arguments)
    except MemoryError:
        raise
    except (Exception, SystemExit) as error:
        raise ModelError(f"raised {type(error).__name__}: {error}") from error
    time_ms = (time.perf_counter() - started) * 1e3
    if isinstance(returned, ir.Model):
        model = returned
    elif returned is not None:
        raise ModelError(f"returned a {type(returned).__name__}, not None or an onnx_ir.Model")
    if _outline(model) == outline:
        return before, PassTotals(time_ms=time_ms)
    model.graph.meta.update(before.graph.meta)
    tidy_and_check(model, before)
    if not plugin.changes_results and (change := interface_change(before, model)):
        raise ModelError(change)
    return model, PassTotals(
        edits=1,
        nodes_removed=count_nodes(before.graph) - count_nodes(model.graph),
        bytes_saved=_weight_bytes(before) - _weight_bytes(model),
        time_ms=time_ms,
    )


def _guarded_copy(model: ir.Model) -> ir.Model:
    """Return a copy of the model that has read-only weights and its own type objects.

    A plain clone shares both with the original, so a plug-in's write to either could not be rolled back.
    """
    copy = model.clone()
    for graph in graphs(copy.graph):
        results = (value for node in graph for value in node.outputs)
        for value in (*graph.inputs, *graph.initializers.values(), *results):
            value.type = deepcopy(value.type)
        for value in graph.initializers.values():
            tensor = value.const_value
            if isinstance(tensor, ir.Tensor) and isinstance(tensor.raw, np.ndarray):
                view = tensor.raw.view()
                view.flags.writeable = False
                value.const_value = ir.Tensor(view, tensor.dtype, name=value.name)
    return copy


def _outline(model: ir.Model) -> list[object]:
    """Return a snapshot of the model that compares unequal after any edit.

    Values, tensors and attributes are compared by identity.
    """
    outline: list[object] = [model.ir_version, model.doc_string, {**model.opset_imports}]
    outline += [{**model.metadata_props}, [*model.functions]]
    for graph in graphs(model.graph):
        values = [*graph.inputs, *graph.initializers.values(), *graph.outputs]
        for node in graph:
            outline.append((node.name, node.domain, node.op_type, node.inputs, [*node.attributes.values()]))
            values += node.outputs
        outline += [
            (value, value.name, value.const_value, str(value.type), str(value.shape)) for value in values
        ]
    return outline


def _weight_bytes(model: ir.Model) -> int:
    values = [value for graph in graphs(model.graph) for value in graph.initializers.values()]
    values += [node.outputs[0] for node in walk(model.graph) if node.op_type == "Constant"]
    return sum(stored_bytes(tensor_of(value)) for value in values)
