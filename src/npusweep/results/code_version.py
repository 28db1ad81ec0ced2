"""Tells one state of npusweep's code from another, which its version number doesn't between releases."""

import hashlib
from functools import cache
from importlib import resources
from importlib.metadata import version
from pathlib import Path

# The code and libraries that results depend on. Reports, flows and the command line only pass them on.
_PACKAGES = ("config", "zoo", "shapes", "freezing", "graph", "costs", "layout", "simulation", "tasks")
_LIBRARIES = ("numpy", "onnx", "onnx-ir", "onnxruntime", "scipy")


@cache
def code_hash() -> str:
    digest = hashlib.sha256(repr([version(name) for name in _LIBRARIES]).encode())
    for package in _PACKAGES:
        folder = Path(str(resources.files(f"npusweep.{package}")))
        for path in sorted(folder.rglob("*.py")):
            digest.update(f"{package}/{path.relative_to(folder).as_posix()}\0".encode() + path.read_bytes())
    return digest.hexdigest()
