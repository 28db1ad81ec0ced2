"""What to run: a sweep file, or the command line's models, resolved to plain values."""

from collections.abc import Callable, Sequence
from importlib.resources import files
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from npusweep.config.builtin_names import NAMES, PREFIX, builtin_name, unknown_builtin
from npusweep.config.model_paths import absolute, find_models
from npusweep.config.sweep_schema import ModelEntry, Settings, SweepFile
from npusweep.config.yaml_file import YamlFile, read_yaml
from npusweep.errors import ConfigError

__all__ = ["ModelSpec", "Settings", "Sweep", "default_sweep", "read_sweep", "sweep_of_models"]

DEFAULT_VARIANT = "default"


class ModelSpec(BaseModel):
    """One model to load. `source` is an absolute path, which need not exist, or `builtin:NAME`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    source: str
    inputs: dict[str, tuple[int, ...]] = {}
    dims: dict[str, int] = {}


class Sweep(BaseModel):
    """Models × devices × variants. It means the same from any working directory."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    models: tuple[ModelSpec, ...]
    devices: tuple[str, ...]  # catalogue names or absolute paths
    variants: dict[str, Settings]


def read_sweep(path: Path) -> Sweep:
    """Read and check a sweep file and its devices. Raises `ConfigError`; models fail only when loaded."""
    file = read_yaml(path)
    written = file.validate(SweepFile)
    folder = path.absolute().parent
    variants = written.variants or {DEFAULT_VARIANT: Settings()}
    return Sweep(
        models=_models(written.models, folder, lambda index, cause: file.error(("models", index), cause)),
        devices=_devices(written.devices, folder, file) or _default_devices(),
        variants={name: written.optimization.overridden_by(variant) for name, variant in variants.items()},
    )


def default_sweep() -> Sweep:
    """The built-in zoo on the default devices."""
    return read_sweep(_default_file())


def sweep_of_models(sources: Sequence[str]) -> Sweep:
    """Files, folders, globs and `builtin:NAME`, relative to the working directory, on the default devices."""
    if not sources or not all(source.strip() for source in sources):
        raise ConfigError("a model's path is empty.")
    entries = [ModelEntry.model_construct(path=source) for source in sources]
    return Sweep(
        models=_models(entries, Path.cwd(), lambda index, cause: ConfigError(f"{sources[index]}: {cause}")),
        devices=_default_devices(),
        variants={DEFAULT_VARIANT: Settings()},
    )


def _default_file() -> Path:
    return Path(str(files("npusweep.configs") / "default.yaml"))


def _default_devices() -> tuple[str, ...]:
    return read_yaml(_default_file()).validate(SweepFile).devices


def _models(
    entries: Sequence[ModelEntry], folder: Path, error_at: Callable[[int, str], ConfigError]
) -> tuple[ModelSpec, ...]:
    models: dict[str, ModelSpec] = {}
    for index, entry in enumerate(entries):
        try:
            found = _sources(entry, folder)
        except ConfigError as failure:
            raise error_at(index, str(failure)) from None
        for name, source in found:
            if name in models:
                raise error_at(index, _name_clash(models[name], source))
            models[name] = ModelSpec(name=name, source=source, inputs=entry.inputs, dims=entry.dims)
    return tuple(models.values())


def _sources(entry: ModelEntry, folder: Path) -> list[tuple[str, str]]:
    """The name and source of each model that an entry stands for."""
    text = entry.path or f"{PREFIX}{entry.builtin}"
    if (builtin := builtin_name(text)) is not None:
        if builtin not in NAMES:
            raise ConfigError(unknown_builtin(builtin))
        return [(entry.name or builtin, PREFIX + builtin)]
    paths = find_models(text, folder)
    if not paths:  # kept, so that it shows in the results as a failure
        return [(entry.name or text, str(absolute(text, folder)))]
    if entry.name and len(paths) > 1:
        raise ConfigError(
            f"'{text}' matches {len(paths)} files, and two models can't have the one name '{entry.name}'. "
            "Remove `name`, or give each file its own entry."
        )
    return [(entry.name or path.stem, str(path)) for path in paths]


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


def _devices(entries: Sequence[str], folder: Path, file: YamlFile) -> tuple[str, ...]:
    from npusweep.config.catalogue import load_device  # those who only need the types skip its schema

    sources: dict[str, str] = {}
    for index, text in enumerate(entries):
        is_file = text.lower().endswith((".yaml", ".yml")) or "/" in text or "\\" in text
        path = absolute(text, folder) if is_file else None
        try:
            name = load_device(path or text).name
        except ConfigError as failure:
            raise file.error(("devices", index), str(failure)) from None
        if name in sources:
            cause = f"two devices have the name '{name}'. Remove one, or change `name` in its file."
            raise file.error(("devices", index), cause)
        sources[name] = str(path or name)
    return tuple(sources.values())
