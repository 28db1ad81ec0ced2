"""Build, write and read run.json, which records a run's configuration, versions and exact results."""

import os
import platform
from contextlib import suppress
from datetime import datetime
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError, WrapSerializer

from npusweep.analysis.budget import Budget
from npusweep.errors import ConfigError
from npusweep.frontend.loading.fingerprint import file_digest
from npusweep.ir.graph.model_facts import ModelFacts
from npusweep.sweep.config.identity import Series
from npusweep.sweep.runs.code_version import code_hash
from npusweep.sweep.runs.device_origins import device_origins
from npusweep.sweep.runs.identity_keys import identity_keys_in
from npusweep.sweep.runs.json_hash import json_hash
from npusweep.sweep.runs.migrations.name_file import adopted_identity
from npusweep.sweep.runs.migrations.steps import migrated
from npusweep.sweep.runs.records import PairKey, Run
from npusweep.sweep.runs.schema import SCHEMA_VERSION, ChangeRow, ResultRow, in_column_order, result_row

MANIFEST_FILE = "run.json"
# The keys of a model's entry that can change its results even though the model file stays the same.
SHAPING_KEYS = {"inputs", "dims", "sizes", "zero_weights", "io_layouts", "precision", "llm"}
_PACKAGES = ("npusweep", "onnx", "onnx-ir", "onnxruntime", "numpy", "scipy", "pandas", "prefect")

GateOutcome = Literal["broken", "uncertain"]
_StoredRow = Annotated[ResultRow, WrapSerializer(lambda row, serialize: in_column_order(serialize(row)))]


class PairFinding(BaseModel):
    """One reason why a pair broke a gate, or may break its budget on the real chip."""

    model_config = ConfigDict(frozen=True)

    pair: PairKey
    outcome: GateOutcome
    text: str


class Manifest(BaseModel):
    """The content of run.json.

    Settings are kept as plain JSON, so that a run stays readable after their classes change.
    """

    model_config = ConfigDict(frozen=True)

    schema_version: int
    started: datetime
    # The original name of the run's folder, which still identifies the run if the folder is renamed.
    run_id: str
    # None if run.json is lost, or if the run is of format 1 and no sweep has adopted it.
    sweep_name: str | None
    overrides: tuple[str, ...] = ()
    # The sweep file's path, or None if that file sets `name`. The path is relative to the output folder, so
    # that the two can be moved together.
    sweep_file: str | None = None
    versions: dict[str, str]
    configuration: dict[str, Any]
    devices: dict[str, dict[str, Any]]
    model_hashes: dict[str, str | None]
    device_hashes: dict[str, str]
    # A hash of the settings, by model name and then by variant.
    settings_hashes: dict[str, dict[str, str]]
    code_hash: str
    results: tuple[_StoredRow, ...]
    compared_with: str | None = None
    changes: tuple[ChangeRow, ...] = ()
    broken_gates: tuple[str, ...] = ()
    unchecked_gates: tuple[str, ...] = ()
    # A message for each latency budget that lies inside its pair's uncertainty range, whether or not it is
    # met.
    uncertain_gates: tuple[str, ...] = ()
    # The broken and uncertain gates again, each with its pair's key, by which reports group and link them.
    pair_findings: tuple[PairFinding, ...] = ()
    # Notes about earlier runs that were damaged or gone when this run was compared with them.
    comparison_notes: tuple[str, ...] = ()
    # The facts that explain a change to a model, by model name and then by variant.
    model_facts: dict[str, dict[str, ModelFacts]] = {}
    hub_commits: dict[str, str] = {}
    hub_notes: dict[str, str] = {}
    device_origins: dict[str, str] = {}
    # A hash of each model's samples file, by model name; None for a model without samples.
    samples_hashes: dict[str, str | None] = {}
    # The instruction for accepting a slowdown. Set only if the slowdown gate broke.
    how_to_accept: str | None = None

    @property
    def series(self) -> Series:
        return Series(self.sweep_name or "", self.overrides)

    @property
    def max_slowdown_percent(self) -> float | None:
        return self._comparing.get("max_slowdown_percent")

    @property
    def baseline(self) -> str | None:
        return self._comparing.get("baseline")

    @property
    def _comparing(self) -> dict[str, Any]:
        return self.configuration.get("compare") or {}

    @cached_property
    def model_entries(self) -> dict[str, dict[str, Any]]:
        return {entry.get("name"): entry for entry in self.configuration.get("models", ())}

    @cached_property
    def model_sources(self) -> dict[str, str]:
        return {name: entry.get("source", "") for name, entry in self.model_entries.items()}

    def inputs_of(self, row: ResultRow) -> str:
        """Return a hash of the model and the settings that produced a result."""
        return json_hash(
            [self.model_hashes.get(row.model), self.settings_hashes.get(row.model, {}).get(row.variant)]
        )

    @property
    def failed_pairs(self) -> int:
        return sum(row.status == "failed" for row in self.results)

    @property
    def is_bare(self) -> bool:
        """Return whether the manifest was rebuilt from results alone, and so lacks the configuration."""
        return not self.code_hash

    @property
    def baselines(self) -> tuple[str, ...]:
        """Return the paths of the run's pinned baseline and of any sweep-file baseline that it replaced."""
        return tuple(filter(None, (self.baseline, self.configuration.get("replaced_baseline"))))

    def budget_of(self, row: ResultRow) -> Budget:
        return self._budgets.get(row.model, Budget())

    @cached_property
    def _budgets(self) -> dict[str, Budget]:
        budgets = {}
        for name, entry in self.model_entries.items():
            with suppress(ValidationError):  # a newer npusweep may have written unknown limits
                budgets[name] = Budget.model_validate(entry.get("budget", {}))
        return budgets

    def facts_of(self, row: ResultRow) -> ModelFacts | None:
        return self.model_facts.get(row.model, {}).get(row.variant)


class NewerFormatError(ConfigError):
    """The run was written by a newer npusweep, in a format whose columns may mean something else."""


@cache
def _installed_versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in _PACKAGES}


def manifest_of(run: Run, folder: Path) -> Manifest:
    """Return the manifest of a finished run that will be stored in `folder`, without changes or gates."""
    hashes = {model.model: model.fingerprint for model in run.models if model.fingerprint}
    facts: dict[str, dict[str, ModelFacts]] = {}
    for model in run.models:
        if model.facts:
            facts.setdefault(model.model, {})[model.variant] = model.facts
    return Manifest(
        schema_version=SCHEMA_VERSION,
        started=run.started,
        run_id=folder.name,
        sweep_name=run.sweep.name,
        overrides=run.sweep.overrides,
        sweep_file=run.sweep.file and os.path.relpath(run.sweep.file, folder.parent.resolve()),
        versions=_installed_versions(),
        configuration=run.sweep.model_dump(mode="json", exclude={"name", "file", "overrides"})
        | {"verify": run.verify},
        devices={device.name: device.model_dump(mode="json") for device in run.devices},
        model_hashes={model.model: hashes.get(model.model) for model in run.models},
        device_hashes={
            device.name: json_hash(device.file_keys(exclude_defaults=True)) for device in run.devices
        },
        settings_hashes=_settings_hashes(run),
        code_hash=code_hash(),
        results=tuple(map(result_row, run.pairs)),
        model_facts=facts,
        hub_commits={model.model: model.hub_commit for model in run.models if model.hub_commit},
        hub_notes={model.model: model.hub_note for model in run.models if model.hub_note},
        device_origins=device_origins(run.sweep.devices),
        samples_hashes=_samples_hashes(run),
    )


def bare_manifest(run_id: str, started: datetime, results: tuple[ResultRow, ...]) -> Manifest:
    """Return a manifest that holds only results, for a run whose run.json is lost."""
    return Manifest(
        schema_version=SCHEMA_VERSION,
        started=started,
        run_id=run_id,
        sweep_name=None,
        versions={},
        configuration={},
        devices={},
        model_hashes={},
        device_hashes={},
        settings_hashes={},
        code_hash="",
        results=results,
    )


def _settings_hashes(run: Run) -> dict[str, dict[str, str]]:
    """Return a hash of the settings of each model under each variant.

    Default values are left out, so that a key that a newer npusweep adds doesn't count as a change.
    """
    plugins = {(model.model, model.variant): model.plugin_hash for model in run.models}
    return {
        spec.name: {
            variant: json_hash(
                [
                    spec.model_dump(mode="json", include=SHAPING_KEYS, exclude_defaults=True),
                    run.sweep.settings_of(spec, variant).model_dump(mode="json", exclude_defaults=True),
                    plugins.get((spec.name, variant)),
                ]
            )
            for variant in run.sweep.variants
        }
        for spec in run.sweep.models
    }


def _samples_hashes(run: Run) -> dict[str, str | None]:
    """Return a hash of each model's samples file. Samples can set a model's sizes, and so its latency."""
    hashes = {}
    for path in {spec.samples for spec in run.sweep.models if spec.samples}:
        with suppress(OSError):
            hashes[path] = file_digest(Path(path)).hexdigest()
    return {spec.name: hashes.get(spec.samples or "") for spec in run.sweep.models}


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
            raise NewerFormatError(
                f"{path}: the run has format version {found}, and this npusweep reads up to "
                f"{SCHEMA_VERSION}. Upgrade npusweep."
            )
        if found == SCHEMA_VERSION:
            return Manifest.model_validate_json(content)
        return Manifest.model_validate(migrated(content, path))
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from error
    except ValidationError as error:
        raise ConfigError(f"{path}: not a run's manifest: {error.errors()[0]['msg']}") from error


def readable_identity(folder: Path) -> dict[str, Any]:
    """Return whichever of `run_id`, `sweep_name` and `overrides` a damaged or too new run still shows."""
    return identity_keys_in(folder / MANIFEST_FILE) | adopted_identity(folder)
