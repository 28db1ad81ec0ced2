"""Find out which ONNX and TFLite models run on which NPU, how fast, and why.

Each step takes the result of the step before: `simulate(lower(freeze(load("model.onnx"))), "eyeriss")`. The
public names are imported on first use, so that a command imports only the steps that it runs.

Importing this package turns onnxruntime's telemetry off, unless `ORT_DISABLE_TELEMETRY` already has another
value.
"""

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from npusweep.analysis.freeze import freeze
    from npusweep.analysis.simulate import simulate
    from npusweep.compiler.layout.layout_optimizer import LayoutOptimizer, OperationType
    from npusweep.compiler.layout.layout_plan import LayoutPlan
    from npusweep.devices.data_layout import DataLayout
    from npusweep.errors import ConfigError, ModelError, NpusweepError
    from npusweep.frontend.freezing.frozen_graph import lower
    from npusweep.frontend.freezing.settings import (
        CustomGraphOptimizer,
        GraphFreezingConfig,
        GraphOptimization,
        changes_results,
    )
    from npusweep.frontend.loading.loader import load
    from npusweep.ir.graph.compute_graph import ComputeGraph, ComputeNode, Tensor
    from npusweep.ir.operators.kinds import (
        Activation,
        Branch,
        Constant,
        Convolution,
        DataMovement,
        Elementwise,
        Input,
        MatMul,
        Normalization,
        Opaque,
        Output,
        Pooling,
        Recurrent,
        Reduction,
        Resize,
        Softmax,
        Transpose,
        View,
    )

__all__ = [
    "Activation",
    "Branch",
    "ComputeGraph",
    "ComputeNode",
    "ConfigError",
    "Constant",
    "Convolution",
    "CustomGraphOptimizer",
    "DataLayout",
    "DataMovement",
    "Elementwise",
    "GraphFreezingConfig",
    "GraphOptimization",
    "Input",
    "LayoutOptimizer",
    "LayoutPlan",
    "MatMul",
    "ModelError",
    "Normalization",
    "NpusweepError",
    "Opaque",
    "OperationType",
    "Output",
    "Pooling",
    "Recurrent",
    "Reduction",
    "Resize",
    "Softmax",
    "Tensor",
    "Transpose",
    "View",
    "changes_results",
    "freeze",
    "load",
    "lower",
    "simulate",
]

_NAMES_BY_MODULE = {
    "devices.data_layout": ("DataLayout",),
    "frontend.freezing.settings": (
        "CustomGraphOptimizer",
        "GraphFreezingConfig",
        "GraphOptimization",
        "changes_results",
    ),
    "errors": ("ConfigError", "ModelError", "NpusweepError"),
    "analysis.freeze": ("freeze",),
    "ir.graph.compute_graph": ("ComputeGraph", "ComputeNode", "Tensor"),
    "ir.operators.kinds": (
        "Activation",
        "Branch",
        "Constant",
        "Convolution",
        "DataMovement",
        "Elementwise",
        "Input",
        "MatMul",
        "Normalization",
        "Opaque",
        "Output",
        "Pooling",
        "Recurrent",
        "Reduction",
        "Resize",
        "Softmax",
        "Transpose",
        "View",
    ),
    "frontend.freezing.frozen_graph": ("lower",),
    "compiler.layout.layout_optimizer": ("LayoutOptimizer", "OperationType"),
    "compiler.layout.layout_plan": ("LayoutPlan",),
    "analysis.simulate": ("simulate",),
    "frontend.loading.loader": ("load",),
}


def _turn_off_onnxruntime_telemetry() -> None:
    """Turn onnxruntime's telemetry off, unless the user's environment says otherwise.

    This runs when the package is imported, so that it precedes the import of onnxruntime by npusweep, by a
    plug-in or by a child process.
    """
    variable = "ORT_DISABLE_TELEMETRY"
    if not os.environ.get(variable):
        os.environ[variable] = "1"
    # onnxruntime reads the variable only once, when it starts. If it has already been imported, all that we
    # can still do is to disable its telemetry events.
    disable_events = getattr(sys.modules.get("onnxruntime"), "disable_telemetry_events", None)
    if disable_events is not None and os.environ[variable] == "1":
        disable_events()


_turn_off_onnxruntime_telemetry()

# Type checkers must not see `__getattr__`, or they would accept any misspelt name imported from the package.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return list(__all__)
