"""Build a `Sweep`, the full description of a run, from a sweep file or from a list of models.

Unlike the file as written (see `file_schema`), a `Sweep` has absolute paths, expanded globs and merged
variants.
"""

import warnings
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from npusweep.analysis.budget import Budget
from npusweep.analysis.preparation.model_spec import ModelSpec
from npusweep.analysis.preparation.settings import Settings
from npusweep.devices.catalogue import catalogue_names
from npusweep.errors import ConfigError
from npusweep.formats.section import KeyPath
from npusweep.formats.typed_names import fold_key
from npusweep.formats.yaml_file import YamlFile, read_yaml
from npusweep.frontend.freezing.plugins.discovery import PluginError, find_plugin, importing_from
from npusweep.frontend.loading.model_sources import (
    absolute,
)
from npusweep.sweep.config.device_entries import Curve, DeviceSource, expand_devices, load_devices
from npusweep.sweep.config.device_names import DeviceNames
from npusweep.sweep.config.file_schema import DeviceEntry, ModelEntry, SweepFile
from npusweep.sweep.config.identity import NO_SWEEP_FILE, override_texts
from npusweep.sweep.config.model_entries import ErrorAt, models_of
from npusweep.sweep.config.run_options import Caching, Comparing, Execution

DEFAULT_VARIANT = "default"


class Sweep(BaseModel):
    """The models, devices and variants to run, with absolute paths that hold in any working directory."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = NO_SWEEP_FILE
    # The sweep file's path, if the sweep is named after the file's stem. It is kept to detect another file
    # with the same stem.
    file: str | None = None
    # The command-line options that make the results differ from the sweep file's, each as `key: value`.
    overrides: tuple[str, ...] = ()
    models: tuple[ModelSpec, ...]
    devices: tuple[DeviceSource, ...]
    variants: dict[str, Settings]
    import_folders: tuple[str, ...] = ()  # extra folders to import plug-ins from
    compare: Comparing = Comparing()
    cache: Caching = Caching()
    execution: Execution = Execution()
    # Whether each pair whose device names a `vendor_compiler` is also given to that compiler.
    vendor_check: bool = False
    keep_runs: int | None = None
    curves: tuple[Curve, ...] = ()
    # The sweep file's own baseline, if another was given for this run. `keep_runs` deletes neither.
    replaced_baseline: str | None = None
    # For each variant, the settings that the variant or the command line sets explicitly. A model's entry
    # can't override them.
    fixed_keys: dict[str, tuple[str, ...]] = {}
    # The sweep file's top-level budget. Each model's budget already includes it.
    shared_budget: Budget = Budget()

    def settings_of(self, spec: ModelSpec, variant: str) -> Settings:
        return self.variants[variant].under_model(spec.optimization, self.fixed_keys.get(variant, ()))

    def overridden_by(self, options: Mapping[str, object]) -> "Sweep":
        """Return the sweep with `options` added to its `overrides`. The caller has already applied them."""
        return self.model_copy(
            update={"overrides": tuple(sorted({*self.overrides, *override_texts(options)}))}
        )

    def against(self, baseline: Path | None) -> "Sweep":
        """Return the sweep with `baseline` in place of its own baseline, or unchanged if that is None."""
        if baseline is None:
            return self
        compare = self.compare.model_copy(update={"baseline": str(baseline.absolute())})
        return self.model_copy(update={"compare": compare, "replaced_baseline": self.compare.baseline})

    def on_devices(self, devices: Sequence[str]) -> "Sweep":
        """Return the sweep with `devices` in place of its own devices and curves, or unchanged if empty."""
        if not devices:
            return self
        given = load_devices(devices)
        models = self._models_for([device.name for device in given])
        moved = self.model_copy(update={"devices": tuple(devices), "curves": (), "models": models})
        # An edited copy of a device file often keeps the original's name. It is recorded as an override, so
        # that its results are not mistaken for the original's.
        namesakes = [device.name for device in given if device.name in catalogue_names()]
        usual = {one.name: one for sources in (namesakes, self.devices) for one in load_devices(sources)}
        edited = sorted(device.name for device in given if usual.get(device.name, device) != device)
        return moved.overridden_by({"edited devices": edited} if edited else {})

    def _models_for(self, given: Sequence[str]) -> tuple[ModelSpec, ...]:
        """Return the models to run on the `given` devices, and warn of models and limits that are lost."""
        own = [device.name for device in load_devices(self.devices)]
        # `rk3588` replaces an edited `rk3588[sram_kib=512]`, unless the sweep also has the plain `rk3588`.
        replaced = {
            name: [name] if name in own else [one for one in own if one.startswith(f"{name}[")]
            for name in given
        }
        specs = {spec.name: spec.moved_to(replaced) for spec in self.models}
        if not (models := tuple(spec for spec in specs.values() if spec.devices != ())):
            raise ConfigError(f"no model of the sweep has {' or '.join(given)} among its `devices`.")
        if left_out := [name for name, spec in specs.items() if spec.devices == ()]:
            cause = f"not meant for {' or '.join(given)}, and so left out: {', '.join(left_out)}"
            warnings.warn(cause, stacklevel=1)
        if free := [
            name
            for name in given
            if any(spec.budget.lacks_limit_on(name) and not replaced[name] for spec in models)
        ]:
            warnings.warn(
                f"the budget's limits that are given per device have none for {', '.join(free)}", stacklevel=1
            )
        return models


def read_sweep(path: Path, overrides: Settings | None = None) -> Sweep:
    """Read and validate a sweep file and its devices, or raise `ConfigError`. Models are not loaded yet.

    `overrides` replace keys of the top-level `optimization`, so a key that a variant sets still wins.
    """
    file = read_yaml(path)
    written = file.validate(SweepFile)
    _check_gates_have_values(file)
    folder = path.absolute().parent
    variants = written.variants or {DEFAULT_VARIANT: Settings()}
    overrides = overrides or Settings()
    # The top-level precision is left out of the variants, where it would override a model's own.
    # `_resolved_entries` merges it into each model instead.
    shared = written.optimization.model_copy(update={"precision": None}).overridden_by(overrides)
    import_folders = tuple(dict.fromkeys(map(str, (folder, Path.cwd()))))
    with importing_from(import_folders):
        _check_optimizers(written, file)
    _check_samples(written.models, folder, file)
    devices, curves, names = expand_devices(written.devices or _implied_devices(written), folder, file)
    budget = names.resolved(written.budget, ("budget",))
    models = _model_specs(
        _resolved_entries(written, names, budget),
        folder,
        lambda index, cause: file.error(("models", index), cause),
    )
    merged = {name: shared.overridden_by(variant) for name, variant in variants.items()}
    sections = (*merged.values(), *(entry.optimization for entry in written.models))
    return Sweep(
        name=written.name or path.stem,
        file=None if written.name else str(path.absolute()),
        overrides=override_texts(overrides.model_dump(mode="json", exclude_unset=True)),
        models=models,
        curves=curves,
        devices=devices,
        variants=merged,
        fixed_keys={
            name: tuple(sorted(overrides.model_fields_set | variant.model_fields_set))
            for name, variant in variants.items()
        },
        shared_budget=budget,
        import_folders=import_folders if any(item.custom_optimizers for item in sections) else (),
        compare=written.compare.model_copy(
            update={"baseline": _optional_absolute(written.compare.baseline, folder)}
        ),
        cache=written.cache.model_copy(update={"folder": _optional_absolute(written.cache.folder, folder)}),
        execution=written.execution,
        vendor_check=written.vendor_check,
        keep_runs=written.keep_runs,
    )


def default_sweep(overrides: Settings | None = None) -> Sweep:
    """Return the built-in sweep, which runs the built-in models on the default devices."""
    return read_sweep(_default_file(), overrides).model_copy(update={"name": NO_SWEEP_FILE, "file": None})


def sweep_of_models(sources: Sequence[str], settings: Settings | None = None) -> Sweep:
    """Return a sweep of these models on the default devices.

    A source is `builtin:NAME`, `hub:...`, or a file, folder or glob relative to the working directory.
    """
    if not sources or not all(source.strip() for source in sources):
        raise ConfigError("a model's path is empty.")
    entries = [ModelEntry.model_construct(path=source) for source in sources]
    return Sweep(
        overrides=override_texts((settings or Settings()).model_dump(mode="json", exclude_defaults=True)),
        models=_model_specs(
            entries, Path.cwd(), lambda index, cause: ConfigError(f"{sources[index]}: {cause}")
        ),
        devices=tuple(entry.device for entry in _default_devices()),
        variants={DEFAULT_VARIANT: settings or Settings()},
        import_folders=(str(Path.cwd()),) if settings and settings.custom_optimizers else (),
    )


def _optional_absolute(path: str | None, folder: Path) -> str | None:
    return path and str(absolute(path, folder))


def _default_file() -> Path:
    return Path(str(files("npusweep.configs") / "default.yaml"))


def _default_devices() -> Sequence[DeviceEntry]:
    """Return the built-in sweep's devices, which are the default wherever no device is named."""
    return read_yaml(_default_file()).validate(SweepFile).devices


def _implied_devices(written: SweepFile) -> list[DeviceEntry]:
    """Return the default devices, and any other catalogue device that a model or a budget names."""
    budgets = (written.budget, *(entry.budget for entry in written.models))
    words = [word for entry in written.models for word in entry.devices]
    words += [word for budget in budgets for _, limit in budget if isinstance(limit, dict) for word in limit]
    defaults, named = _default_devices(), set(map(fold_key, words))
    named -= {fold_key(entry.device) for entry in defaults}
    return [*defaults, *(DeviceEntry(device=name) for name in catalogue_names() if fold_key(name) in named)]


def _resolved_entries(written: SweepFile, names: DeviceNames, shared: Budget) -> list[ModelEntry]:
    """Return the model entries with the sweep's precision and budget as defaults, and full device names."""
    entries = []
    for index, entry in enumerate(written.models):
        targets = names.targets(entry.devices, ("models", index, "devices"))
        budget = names.resolved(entry.budget, ("models", index, "budget"), targets).over(shared)
        precision = entry.precision or written.optimization.overridden_by(entry.optimization).precision
        entries.append(
            entry.model_copy(update={"precision": precision, "budget": budget, "devices": targets})
        )
    return entries


def _check_gates_have_values(file: YamlFile) -> None:
    """Raise `ConfigError` if `name`, or a key of `budget` or `compare`, is written without a value.

    A value that a template or an edit left out would otherwise switch its gate off unnoticed.
    """
    for key_path in file.empty_values():
        keys = [fold_key(step) for step in key_path if isinstance(step, str)]
        section = keys[1:] if keys[0] == "models" else keys
        if keys == ["name"]:
            raise file.error(key_path, "is left empty. Give it a value, or remove it to use the file's stem.")
        if len(section) > 1 and section[0] in ("budget", "compare"):
            raise file.error(key_path, "is left empty. Give it a value, or write `null` to switch it off.")


def _check_optimizers(written: SweepFile, file: YamlFile) -> None:
    sections: dict[KeyPath, Settings] = {("optimization",): written.optimization}
    sections |= {("variants", name): variant for name, variant in written.variants.items()}
    sections |= {("models", at, "optimization"): one.optimization for at, one in enumerate(written.models)}
    for place, settings in sections.items():
        for index, entry in enumerate(settings.custom_optimizers):
            try:
                find_plugin(entry.optimizer)
            except PluginError as failure:
                key_path = (*place, "custom_optimizers", index, *failure.key_path)
                raise file.error(key_path, failure.cause) from None


def _check_samples(entries: Sequence[ModelEntry], folder: Path, file: YamlFile) -> None:
    for index, entry in enumerate(entries):
        if entry.samples is not None:
            # Imported late, as it needs numpy.
            from npusweep.frontend.loading.sample_files import read_samples

            try:
                read_samples(absolute(entry.samples, folder))
            except ConfigError as failure:
                raise file.error(("models", index, "samples"), str(failure)) from None


def _model_specs(entries: Sequence[ModelEntry], folder: Path, error_at: ErrorAt) -> tuple[ModelSpec, ...]:
    models: dict[str, ModelSpec] = {}
    for name, found in models_of(entries, folder, error_at):
        entry = entries[found.entry]
        whole = ModelSpec(
            name=name,
            source=found.source,
            inputs=entry.inputs,
            dims=entry.dims,
            sizes=entry.sizes,
            samples=_optional_absolute(entry.samples, folder),
            zero_weights=entry.zero_weights,
            io_layouts=entry.io_layouts,
            precision=entry.precision,
            budget=entry.budget,
            devices=entry.devices or None,
            optimization=entry.optimization.model_dump(mode="json", exclude_unset=True),
            hub=found.hub,
        )
        for spec in whole.as_llm(entry.llm):
            if models.setdefault(spec.name, spec) is not spec:
                raise error_at(found.entry, _name_clash(models[spec.name], found.source))
    return tuple(models.values())


def _name_clash(first: ModelSpec, source: str) -> str:
    if first.source == source:
        return (
            f"two models have the name '{first.name}': {source} is listed twice. "
            "Remove one, or give one its own `name:` in a sweep file."
        )
    return (
        f"two models have the name '{first.name}': {first.source} and {source}. "
        "Rename a file, or give each its own entry and `name:` in a sweep file."
    )
