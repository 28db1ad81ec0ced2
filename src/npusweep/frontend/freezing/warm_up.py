"""Do once, in a process that forks for each model, what each child would otherwise do on first use."""

from npusweep.frontend.freezing.freeze_graph import freeze_graph
from npusweep.frontend.freezing.frozen_graph import lower
from npusweep.frontend.loading.loader import load


def warm_up() -> None:
    """Take a small model through every step. It starts no thread, so forking afterwards is safe.

    That imports what is imported late, registers onnx's schemas and onnxruntime's kernels, and lets the
    interpreter specialise the code, which in a child would copy each page that it lies on.
    """
    lower(freeze_graph(load("builtin:resnet8_training")))
