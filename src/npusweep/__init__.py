"""Which ONNX and TFLite models run on which NPU, how fast, and why.

The steps chain: `simulate(lower(freeze(load("model.onnx"))), "eyeriss")`.
Names are imported on first use, so that a command pays only for the steps that it runs.

Importing this turns onnxruntime's telemetry off, unless `ORT_DISABLE_TELEMETRY` already has another value.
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
    """It is done here so that it precedes every import of onnxruntime: ours, a custom pass's, a child's."""
    variable = "ORT_DISABLE_TELEMETRY"
    if not os.environ.get(variable):
        os.environ[variable] = "1"
    # onnxruntime reads the variable once, as it starts. After that, only its events can be stopped.
    disable_events = getattr(sys.modules.get("onnxruntime"), "disable_telemetry_events", None)
    if disable_events is not None and os.environ[variable] == "1":
        disable_events()


_turn_off_onnxruntime_telemetry()

# Hidden from type checkers, which would otherwise accept any misspelt name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return list(__all__)
