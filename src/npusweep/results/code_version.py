"""A hash of npusweep's code, catalogue and libraries. Unlike the version, it changes between releases too."""

import hashlib
from functools import cache
from importlib import resources
from importlib.metadata import version
from pathlib import Path
from pkgutil import iter_modules

import npusweep

# These packages only pass results on. Any other is hashed, so a new one can't be forgotten.
_NOT_IN_RESULTS = {"calibration", "cli", "flows", "handwritten", "report", "results"}
LIBRARIES = ("numpy", "onnx", "onnx-ir", "onnxruntime", "scipy")


@cache
def code_hash() -> str:
    digest = hashlib.sha256(repr([version(name) for name in LIBRARIES]).encode())
    packages = {module.name for module in iter_modules(npusweep.__path__) if module.ispkg}
    for package in sorted(packages - _NOT_IN_RESULTS):
        folder = Path(str(resources.files(f"npusweep.{package}")))
        for path in sorted([*folder.rglob("*.py"), *folder.glob("devices/**/*.yaml")]):
            digest.update(f"{package}/{path.relative_to(folder).as_posix()}\0".encode() + path.read_bytes())
    return digest.hexdigest()
