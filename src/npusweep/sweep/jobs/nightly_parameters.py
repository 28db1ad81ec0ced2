"""Turn the nightly flow's parameters into a sweep that doesn't depend on the working directory."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from npusweep.analysis.preparation.model_spec import ModelSpec
from npusweep.errors import ConfigError
from npusweep.formats.yaml_file import read_yaml
from npusweep.frontend.loading.model_sources import absolute
from npusweep.sweep.config.device_entries import device_sources
from npusweep.sweep.config.file_schema import SweepFile
from npusweep.sweep.config.resolved_sweep import Sweep, default_sweep, read_sweep, sweep_of_models


def parameter_path(path: Path) -> Path:
    """Return a flow parameter as an absolute path. No shell has seen it, so `~` is expanded here."""
    return absolute(str(path), Path.cwd())


def nightly_sweep(file: Path | None, models: Sequence[str], devices: Sequence[str]) -> Sweep:
    """Return the sweep of `file`, or the built-in sweep if there is no file.

    Any `models` or `devices` replace the sweep's own. Its settings and gates are kept.
    """
    sweep = read_sweep(parameter_path(file)) if file else default_sweep()
    if models:
        written = read_yaml(parameter_path(file)).validate(SweepFile) if file else None
        shared = {"budget": sweep.shared_budget, "precision": written and written.optimization.precision}
        specs = [
            spec for given in sweep_of_models(models).models for spec in _entries_for(given, sweep, shared)
        ]
        name, uses = Counter(spec.name for spec in specs).most_common(1)[0]
        if uses > 1:
            raise ConfigError(
                f"models: two have the name '{name}', one of them from the sweep file. Rename one."
            )
        sweep = sweep.model_copy(update={"models": tuple(specs)}).overridden_by({"models": sorted(models)})
    return sweep.on_devices(device_sources(devices))


def _entries_for(given: ModelSpec, sweep: Sweep, shared: Mapping[str, object]) -> list[ModelSpec]:
    """Return the sweep's own entries for a model, which keep their inputs and budgets.

    A model that the sweep doesn't list gets a new entry with the `shared` keys.
    """
    entries = [spec for spec in sweep.models if spec.source == given.source]
    return entries or [given.model_copy(update=shared)]
