"""Read a stored run back from its folder, so that another run can be compared with it."""

from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from npusweep.compiler.timing.layer import Layer
from npusweep.errors import ConfigError
from npusweep.sweep.config.resolved_sweep import Sweep
from npusweep.sweep.runs.manifest import (
    MANIFEST_FILE,
    Manifest,
    NewerFormatError,
    bare_manifest,
    read_manifest,
    readable_identity,
)
from npusweep.sweep.runs.records import PairKey
from npusweep.sweep.runs.run_listing import is_run, runs_newest_first, start_of
from npusweep.sweep.runs.store import LATEST
from npusweep.sweep.runs.stored_tables import RESULTS_FILE, read_layers, read_results


@dataclass(frozen=True)
class StoredRun:
    """A run that was read from its folder. Its layers stay on disk until they are asked for."""

    folder: Path
    manifest: Manifest
    # A message that is set if run.json can't be read. The manifest then has only what results.csv holds.
    damage: str | None = None

    @property
    def name(self) -> str:
        return self.folder.name

    @cached_property
    def layers(self) -> Mapping[PairKey, Sequence[Layer]]:
        """Return the layers of every pair. Raises `ConfigError` if layers.csv is lost or damaged."""
        return dict(read_layers(self.folder, [row.key for row in self.manifest.results]))

    def with_only(self, keys: Container[PairKey]) -> Self:
        """Return the run with only these pairs' results, so that many runs can be held in memory."""
        rows = tuple(row for row in self.manifest.results if row.key in keys)
        return replace(self, manifest=self.manifest.model_copy(update={"results": rows, "changes": ()}))

    def layers_of(self, keys: Collection[PairKey]) -> Iterator[tuple[PairKey, Sequence[Layer]]]:
        """Yield the layers of these pairs, leaving out any pair that a lost or damaged layers.csv lacks."""
        with suppress(ConfigError):
            yield from read_layers(self.folder, keys)


def run_folder(path: Path) -> Path:
    """Return the run's folder, given that folder, its run.json, or an output folder for its newest run."""
    if path.name == MANIFEST_FILE:
        return path.parent.resolve()
    if (path / LATEST).is_dir():
        return (path / LATEST).resolve()
    runs = [] if is_run(path) else runs_newest_first(path)
    return (runs[0] if runs else path).resolve()


def read_run(path: Path) -> StoredRun:
    """Read a run from its run.json, or else its results.csv. Raise `ConfigError` if neither can be read."""
    folder = run_folder(path)
    try:
        return StoredRun(folder, read_manifest(folder))
    except NewerFormatError:
        raise
    except ConfigError as failure:
        try:
            results = read_results(folder)
        except ConfigError:
            raise failure from None
        damage = f"{failure}. Its latencies are read from {RESULTS_FILE}, and causes are not known"
        bare = bare_manifest(folder.name, start_of(folder), results)
        return StoredRun(folder, bare.model_copy(update=readable_identity(folder)), damage)


def check_baseline(sweep: Sweep) -> None:
    """Raise `ConfigError` if the sweep's pinned baseline can't be read. Call it before any work is done."""
    if sweep.compare.baseline is not None:
        try:
            read_run(Path(sweep.compare.baseline))
        except ConfigError as failure:
            raise ConfigError(f"the baseline can't be used: {failure}") from None
