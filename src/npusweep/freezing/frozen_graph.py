"""Lower a frozen model to the `ComputeGraph` that is simulated.

Its level adds what standard ONNX can't hold. From `extended`, spelled-out operators become single ones
whatever the opset. At `all`, the graph also carries every device rewrite, for devices to choose from.
"""

from dataclasses import replace

from npusweep.config.optimization import Stage
from npusweep.freezing.device_rewrites.offers import lower_with_rewrites
from npusweep.freezing.editor import Editor
from npusweep.freezing.model_copy import copy_model
from npusweep.freezing.outcome import FrozenModel
from npusweep.freezing.passes.order import FUSE_PATTERNS, recognise_patterns
from npusweep.garbage_collection import collector_paused
from npusweep.graph import from_onnx
from npusweep.graph.compute_graph import ComputeGraph
from npusweep.zoo.model import Model


@collector_paused()
def lower(model: Model | FrozenModel) -> ComputeGraph:
    """Every operator of a loaded or frozen model, with its kind and shapes. Raises `ModelError`.

    A model frozen at level `all` also carries the rewrites from which each device picks those that help.
    """
    if isinstance(model, Model):
        return from_onnx.lower(model)
    if model.stage < Stage.EXTENDED:
        return from_onnx.lower(model.model)
    scratch = Editor(copy_model(model.model.onnx))
    if any(
        report.name == FUSE_PATTERNS.name and report.status in ("applied", "unchanged")
        for report in model.passes
    ):
        recognise_patterns(scratch)
    if model.stage is Stage.ALL:
        return lower_with_rewrites(model.model, scratch)
    return from_onnx.lower(replace(model.model, onnx=scratch.model))
