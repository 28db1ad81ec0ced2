"""Read a stored run, to compare another with."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from npusweep.config.resolved_sweep import Sweep
from npusweep.errors import ConfigError
from npusweep.formats.formula_guard import unguarded
from npusweep.results.layer_pairs import StoredLayer
from npusweep.results.manifest import MANIFEST_FILE, Manifest, read_manifest
from npusweep.results.schema import LayerRow
from npusweep.results.store import LATEST

LAYERS_FILE = "layers.csv"
PairKey = tuple[str, str, str]


@dataclass(frozen=True)
class StoredRun:
    name: str
    manifest: Manifest
    # By model, device and variant.
    layers: Mapping[PairKey, Sequence[StoredLayer]]


def run_folder(path: Path) -> Path:
    """`path` is a run's folder, its run.json, or an output folder, which stands for its newest run."""
    if path.name == MANIFEST_FILE:
        return path.parent.resolve()
    return (path / LATEST if (path / LATEST).is_dir() else path).resolve()


def read_run(path: Path) -> StoredRun:
    """Raises `ConfigError`."""
    folder = run_folder(path)
    return StoredRun(folder.name, read_manifest(folder), _read_layers(folder / LAYERS_FILE))


def check_baseline(sweep: Sweep) -> None:
    """Refuse a pinned baseline that can't be read, before any work is done."""
    if sweep.compare.baseline is not None:
        try:
            read_run(Path(sweep.compare.baseline))
        except ConfigError as failure:
            raise ConfigError(f"the baseline can't be used: {failure}") from None


def layers_by_pair(rows: Iterable[LayerRow]) -> dict[PairKey, list[StoredLayer]]:
    layers = defaultdict(list)
    for row in rows:
        layer = StoredLayer(
            row.layer, row.op, row.unit, row.role, row.macs, row.latency_ms, row.fallback_reason or ""
        )
        layers[row.model, row.device, row.variant].append(layer)
    return layers


def _read_layers(path: Path) -> dict[PairKey, list[StoredLayer]]:
    layers = defaultdict(list)
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            for row in csv.DictReader(file, restval=""):
                model, device, variant, name, op, reason = (
                    unguarded(row[column])
                    for column in ("model", "device", "variant", "layer", "op", "fallback_reason")
                )
                layer = StoredLayer(
                    name, op, row["unit"], row["role"], int(row["macs"]), float(row["latency_ms"]), reason
                )
                layers[model, device, variant].append(layer)
    except OSError as failure:
        raise ConfigError(f"{path}: {failure.strerror}") from None
    except (KeyError, ValueError, csv.Error) as failure:
        raise ConfigError(f"{path}: is damaged, or was saved by another program: {failure!r}") from None
    return layers
