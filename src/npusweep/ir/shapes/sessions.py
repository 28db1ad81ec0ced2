"""Open a model in onnxruntime, with its optimiser off. onnxruntime is imported only when needed."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from npusweep.ir.shapes.facts import NumpyArray

Session: TypeAlias = Callable[[Mapping[str, NumpyArray]], list[Any]]


class CannotRunError(Exception):
    """onnxruntime refused a model or failed on an input."""


def open_session(model: bytes | Path) -> Session:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    # A sweep already runs one process per core, so more threads would not help.
    options.intra_op_num_threads = 1
    # Planning one block for all activations pays off only over many runs, and its time is quadratic in the
    # number of parallel branches.
    options.enable_mem_pattern = False
    # onnxruntime's errors share no base class but Exception.
    try:
        session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    except Exception as error:
        raise CannotRunError(_brief(error)) from error

    def run(feed: Mapping[str, NumpyArray]) -> list[Any]:
        try:
            return list(session.run(None, dict(feed)))
        except Exception as error:
            raise CannotRunError(_brief(error)) from error

    return run


def _brief(error: Exception) -> str:
    return " ".join(str(error).split())[:300]
