"""run.json: what was run, with what, and the results as exact values."""

import hashlib
import json
import platform
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from npusweep.config.device import Device
from npusweep.errors import ConfigError
from npusweep.results.records import Run
from npusweep.results.schema import SCHEMA_VERSION, ResultRow, result_row

MANIFEST_FILE = "run.json"
_PACKAGES = ("npusweep", "onnx", "onnx-ir", "onnxruntime", "numpy", "scipy", "pandas", "prefect")


class Manifest(BaseModel):
    """Settings are kept as plain JSON, so that a run stays readable after their classes change."""

    model_config = ConfigDict(frozen=True)

    schema_version: int
    started: datetime
    versions: dict[str, str]
    configuration: dict[str, Any]
    devices: dict[str, dict[str, Any]]
    model_hashes: dict[str, str | None]
    device_hashes: dict[str, str]
    results: tuple[ResultRow, ...]


def manifest_of(run: Run) -> Manifest:
    hashes = {model.model: model.fingerprint for model in run.models if model.fingerprint}
    return Manifest(
        schema_version=SCHEMA_VERSION,
        started=run.started,
        versions={"python": platform.python_version()} | {name: version(name) for name in _PACKAGES},
        configuration=run.sweep.model_dump(mode="json") | {"verify": run.verify},
        devices={device.name: device.model_dump(mode="json") for device in run.devices},
        model_hashes={model.model: hashes.get(model.model) for model in run.models},
        device_hashes={device.name: device_hash(device) for device in run.devices},
        results=tuple(map(result_row, run.pairs)),
    )


def device_hash(device: Device) -> str:
    """Of the resolved values, so that comments and the order of keys in its file don't count."""
    return hashlib.sha256(json.dumps(device.model_dump(mode="json"), sort_keys=True).encode()).hexdigest()


def write_manifest(manifest: Manifest, folder: Path) -> None:
    (folder / MANIFEST_FILE).write_text(manifest.model_dump_json(indent=2) + "\n", encoding="utf-8")


class _Header(BaseModel):
    schema_version: int


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST_FILE
    try:
        content = path.read_bytes()
        found = _Header.model_validate_json(content).schema_version
        if found > SCHEMA_VERSION:
            raise ConfigError(
                f"{path}: the run has format version {found}, and this npusweep reads up to "
                f"{SCHEMA_VERSION}. Upgrade npusweep."
            )
        return Manifest.model_validate_json(content)
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from error
    except ValidationError as error:
        raise ConfigError(f"{path}: not a run's manifest: {error.errors()[0]['msg']}") from error
