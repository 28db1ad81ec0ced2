"""Limit the iterations of Loops that have no usable trip count and end only on a condition.

On generated inputs, such as all zeros, the condition may never end the Loop.
"""

import numpy as np
import onnx_ir as ir

from npusweep.frontend.freezing.model_copy import copy_model
from npusweep.ir.inference.loop_limit import HUGE_PASSES
from npusweep.ir.inference.node_names import operator_name
from npusweep.ir.inference.shape_inference import Inference
from npusweep.ir.shapes.onnx_values import all_nodes

MAX_SEEDED_PASSES = 1024


def with_limited_loops(model: ir.Model) -> ir.Model | None:
    """Return a copy in which each unbounded Loop has a trip count, or None if there is no such Loop."""
    if not _loops_of(model):
        return None
    copy = copy_model(model)
    inference = Inference(copy, trust_declared=False)
    limit = ir.Value(
        name="npusweep.most_passes", const_value=ir.tensor(np.array(MAX_SEEDED_PASSES, np.int64))
    )
    for loop in _loops_of(copy):
        call = inference.call(loop)
        if not call.has(0) or ((stated := call.fact(0).array) is not None and stated.max() >= HUGE_PASSES):
            loop.resize_inputs(max(len(loop.inputs), 2))
            loop.replace_input_with(0, limit)
    if not limit.uses():
        return None
    copy.graph.register_initializer(limit)
    copy.ir_version = max(copy.ir_version, 4)
    return copy


def _loops_of(model: ir.Model) -> list[ir.Node]:
    return [node for node in all_nodes(model.graph) if operator_name(node) == "Loop"]
