"""Provide the built-in models, which need no download.

A model with seeded random weights is a module of `npusweep.frontend.builtin` with a `build()` function. If
the model has dynamic dimensions besides the batch, the module also has `default_sizes(pinned)`, so that the
model runs without the user pinning any size.
"""

from importlib import import_module
from pathlib import Path
from types import ModuleType

import onnx

from npusweep.errors import ModelError
from npusweep.frontend.loading.input_shapes import DefaultSizes
from npusweep.frontend.loading.model_sources import IN_ONNX_PACKAGE, SEEDED, unknown_builtin
from npusweep.frontend.loading.onnx_file import read_proto


def builtin_model(name: str) -> onnx.ModelProto:
    if name in IN_ONNX_PACKAGE:
        return read_proto(Path(onnx.__file__).parent / "backend/test/data/light" / IN_ONNX_PACKAGE[name])
    if name not in SEEDED:
        raise ModelError(unknown_builtin(name))
    model: onnx.ModelProto = _network(name).build()
    return model


def default_sizes_of(name: str | None) -> DefaultSizes | None:
    """Return a built-in model's `default_sizes` function, or None if it has none or is not built in."""
    return getattr(_network(name), "default_sizes", None) if name in SEEDED else None


def _network(name: str) -> ModuleType:
    return import_module(f"npusweep.frontend.builtin.{name}")
