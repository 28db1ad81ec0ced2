"""What a sweep keeps between runs, and under which keys.

Only the flow's own process uses the cache, so workers elsewhere need not share it.
"""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from npusweep.cache.database import Store, cache_folder
from npusweep.config.model_sources import builtin_name
from npusweep.config.resolved_sweep import ModelSpec
from npusweep.config.sweep_operation import Caching
from npusweep.devices.device import Device
from npusweep.errors import ModelError
from npusweep.jobs.job_files import GRAPH, RECORD, WEIGHT_FILES, JsonFile, ModelJob, PreparedModel
from npusweep.jobs.workspace import Workspace
from npusweep.results.code_version import code_hash
from npusweep.results.records import ModelRecord
from npusweep.simulation.result import Simulation
from npusweep.zoo.fingerprint import file_digest, hash_files

Content = TypeVar("Content")

# Any other field of a model's entry is part of its key, so a new one can't be forgotten.
_NOT_IN_KEY = {"name", "source", "samples", "hub", "budget"}
_FILE_FAULTS = (ModelError, OSError, ValueError)


@dataclass(frozen=True)
class _KeptModel:
    record: ModelRecord
    # As they were then. A note in the record may quote one.
    file_names: tuple[str, ...]


_MODEL = JsonFile("model", _KeptModel)
_PAIR = JsonFile("pair", Simulation)


@dataclass(frozen=True)
class Row:
    """What the cache holds of one job. With a `record`, `folder` has the graph if a pair needs it."""

    # Of all but the model's content. None if nothing may be kept.
    recipe: str | None = None
    key: str | None = None
    record: ModelRecord | None = None
    folder: Path | None = None
    simulations: dict[str, Simulation] = field(default_factory=dict)


class ResultCache:
    """Without a store, it finds and keeps nothing."""

    def __init__(self, store: Store | None) -> None:
        self._store = store

    def look_up(self, job: ModelJob, devices: Sequence[Device], workspace: Workspace) -> Row:
        if self._store is None:
            return Row()
        try:
            recipe = _recipe(job)
            content = self._content(job.spec)
        except _FILE_FAULTS:  # the child says what is wrong with the files
            return Row()
        if content is None:
            return Row(recipe)
        key = _digest(recipe, content)
        found = {device.name: self._get(_PAIR, _pair_key(key, device)) for device in devices}
        row = Row(recipe, key, simulations={name: kept for name, kept in found.items() if kept is not None})
        model = self._get(_MODEL, key)
        if model is None or _quotes_old_file(model, job.spec):
            return row
        record = replace(model.record, model=job.spec.name, variant=job.variant)
        if len(row.simulations) == len(devices):
            return replace(row, record=record)
        with suppress(OSError):
            if (graph := self._store.get(f"{GRAPH.name}/{key}")) is not None:
                folder = workspace.new_folder()
                (folder / GRAPH.name).write_bytes(graph)
                return replace(row, record=record, folder=folder)
        return row

    def keep_model(self, job: ModelJob, row: Row, prepared: PreparedModel) -> Row:
        """The row from now on. It has no key if a file changed while the child was working."""
        if self._store is None or row.recipe is None:
            return Row()
        with suppress(*_FILE_FAULTS):
            content = job.spec.source
            if builtin_name(content) is None:
                now = hash_files(Path(job.spec.source), WEIGHT_FILES.read(prepared.folder))
                content = now.sha256
                if content != prepared.record.fingerprint:
                    return Row()
                self._put(WEIGHT_FILES, _digest(code_hash(), now.model_file_sha256), now.weight_files)
            if _recipe(job) == row.recipe:
                key = _digest(row.recipe, content)
                self._store.put(f"{GRAPH.name}/{key}", (prepared.folder / GRAPH.name).read_bytes())
                self._put(_MODEL, key, _KeptModel(prepared.record, _file_names(job.spec)))
                return row if key == row.key else Row(row.recipe, key)
        return Row()

    def keep_pair(self, row: Row, device: Device, simulation: Simulation) -> None:
        if row.key is not None:
            self._put(_PAIR, _pair_key(row.key, device), simulation)

    def _content(self, spec: ModelSpec) -> str | None:
        """Only a child may parse a model, so which weight files it names is itself looked up."""
        if builtin_name(spec.source) is not None:
            return spec.source  # the code's hash covers what it stands for
        file_sha256 = file_digest(Path(spec.source)).hexdigest()
        weight_files = self._get(WEIGHT_FILES, _digest(code_hash(), file_sha256))
        if weight_files is None:
            return None
        return hash_files(Path(spec.source), weight_files).sha256 if weight_files else file_sha256

    def _get(self, kind: JsonFile[Content], key: str) -> Content | None:
        if self._store is not None and (content := self._store.get(f"{kind.name}/{key}")) is not None:
            with suppress(ValidationError):
                return kind.decode(content)
        return None

    def _put(self, kind: JsonFile[Content], key: str, content: Content) -> None:
        if self._store is not None:
            self._store.put(f"{kind.name}/{key}", kind.encode(content))


@contextmanager
def open_cache(caching: Caching, out: Path) -> Iterator[ResultCache]:
    if not caching.enabled:
        yield ResultCache(None)
        return
    with closing(Store(cache_folder(caching, out), caching.max_mib)) as store:
        yield ResultCache(store)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _recipe(job: ModelJob) -> str:
    return _digest(
        code_hash(),
        job.spec.model_dump(exclude=_NOT_IN_KEY),
        job.spec.samples and file_digest(Path(job.spec.samples)).hexdigest(),
        job.settings.model_dump_json(),
        job.verify,
        job.plugin_hash(),
    )


def _pair_key(model_key: str, device: Device) -> str:
    return _digest(model_key, device.model_dump_json())


def _file_names(spec: ModelSpec) -> tuple[str, ...]:
    source = Path(spec.source)
    return (f"{source.parent}/", source.name, spec.samples or "")


def _quotes_old_file(model: _KeptModel, spec: ModelSpec) -> bool:
    text = RECORD.encode(replace(model.record, model="", variant="")).decode()
    return any(
        old != new and old in text for old, new in zip(model.file_names, _file_names(spec), strict=True)
    )
