"""A hash of npusweep's code, catalogue and library versions, which also changes between two releases."""

import hashlib
from functools import cache
from importlib import resources
from importlib.metadata import version
from pathlib import Path
from pkgutil import iter_modules

import npusweep

# The code under these paths can't change a result, so it is left out of the hash. Listing the exceptions
# means that a new package can't be forgotten.
_NOT_IN_RESULTS = (
    "analysis/calibration/",
    "cli/",
    "flows/",
    "report/",
    "sweep/comparison/",
    "sweep/gates/",
    "sweep/runs/",
)
LIBRARIES = ("numpy", "onnx", "onnx-ir", "onnxruntime", "scipy")


@cache
def code_hash() -> str:
    digest = hashlib.sha256(repr([version(name) for name in LIBRARIES]).encode())
    for package in sorted(module.name for module in iter_modules(npusweep.__path__) if module.ispkg):
        folder = Path(str(resources.files(f"npusweep.{package}")))
        for path in sorted([*folder.rglob("*.py"), *folder.glob("devices/**/*.yaml")]):
            name = f"{package}/{path.relative_to(folder).as_posix()}"
            if not name.startswith(_NOT_IN_RESULTS):
                digest.update(f"{name}\0".encode() + path.read_bytes())
    return digest.hexdigest()
