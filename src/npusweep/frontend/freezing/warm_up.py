"""Do freezing's one-time setup in a parent process, so that the children it forks need not repeat it."""

from npusweep.frontend.freezing.freeze_graph import freeze_graph
from npusweep.frontend.freezing.frozen_graph import lower
from npusweep.frontend.loading.loader import load


def warm_up() -> None:
    """Load, freeze and lower a small model. This starts no thread, so forking afterwards is safe.

    The run triggers the lazy imports and registers onnx's schemas and onnxruntime's kernels. It also lets the
    interpreter specialise the bytecode, which in a forked child would copy every page that it modifies.
    """
    lower(freeze_graph(load("builtin:resnet8_training")))
