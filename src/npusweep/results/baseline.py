"""Read a stored run back from its folder, as the baseline that another is compared with."""

import csv
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import NoneType
from typing import Any, get_args, get_origin, get_type_hints

from npusweep.config.resolved_sweep import Sweep
from npusweep.errors import ConfigError
from npusweep.formats.formula_guard import unguarded
from npusweep.results.manifest import MANIFEST_FILE, Manifest, read_manifest
from npusweep.results.records import PairKey
from npusweep.results.schema import ITEM_SEPARATOR, PAIR_COLUMNS
from npusweep.results.store import LATEST
from npusweep.timing.layer import Layer

LAYERS_FILE = "layers.csv"


@dataclass(frozen=True)
class StoredRun:
    name: str
    manifest: Manifest
    layers: Mapping[PairKey, Sequence[Layer]]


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


def _read_layers(path: Path) -> dict[PairKey, list[Layer]]:
    """A column that is newer than the run gets the default of its field."""
    layers = defaultdict(list)
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = csv.DictReader(file, restval="")
            hints = get_type_hints(Layer)
            parsers = {name: _parser(hints[name]) for name in rows.fieldnames or () if name in hints}
            for row in rows:
                model, device, variant = (unguarded(row[column]) for column in PAIR_COLUMNS)
                layer = Layer(**{name: parse(row[name]) for name, parse in parsers.items()})
                layers[model, device, variant].append(layer)
    except OSError as failure:
        raise ConfigError(f"{path}: {failure.strerror}") from None
    except (KeyError, TypeError, ValueError, csv.Error) as failure:
        raise ConfigError(f"{path}: is damaged, or was saved by another program: {failure!r}") from None
    return layers


def _parser(hint: Any) -> Callable[[str], Any]:
    """Undoes what `report.csv_tables` does to a value of this type."""
    if NoneType in get_args(hint):
        parse = _parser(get_args(hint)[0])
        return lambda text: parse(text) if text else None
    if get_origin(hint) is tuple:
        return lambda text: tuple(unguarded(text).split(ITEM_SEPARATOR)) if text else ()
    return int if hint is int else float if hint is float else unguarded
