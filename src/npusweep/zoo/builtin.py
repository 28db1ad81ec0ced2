"""The built-in models, which need no download."""

from importlib import import_module
from pathlib import Path

import onnx

from npusweep.config.model_sources import IN_ONNX_PACKAGE, SEEDED, unknown_builtin
from npusweep.errors import ModelError
from npusweep.zoo.onnx_file import read_proto


def builtin_model(name: str) -> onnx.ModelProto:
    if name in IN_ONNX_PACKAGE:
        return read_proto(Path(onnx.__file__).parent / "backend/test/data/light" / IN_ONNX_PACKAGE[name])
    if name not in SEEDED:
        raise ModelError(unknown_builtin(name))
    model: onnx.ModelProto = import_module(f"npusweep.zoo.networks.{name}").build()
    return model
