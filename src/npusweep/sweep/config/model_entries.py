"""Expand the entries of a sweep's `models` into single models, and give each model a name."""

from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from npusweep.errors import ConfigError
from npusweep.frontend.loading.model_sources import (
    BUILTIN_NAMES,
    BUILTIN_PREFIX,
    DEFAULT_HUB_FILE,
    TFLITE_SUFFIX,
    HubFile,
    absolute,
    builtin_name,
    find_models,
    hub_file,
    model_names,
    unknown_builtin,
)
from npusweep.sweep.config.file_schema import ModelEntry

ErrorAt = Callable[[int, str], ConfigError]


class FoundModel(NamedTuple):
    # The index in `models` of the entry that the model came from.
    entry: int
    # None if the model is named after its file. That name is chosen later, so that it differs from those of
    # the other files.
    name: str | None
    source: str
    hub: HubFile | None = None


def models_of(entries: Sequence[ModelEntry], folder: Path, error_at: ErrorAt) -> list[tuple[str, FoundModel]]:
    """Return the name and source of every model that the entries stand for, in the entries' order."""
    found: list[FoundModel] = []
    for index, entry in enumerate(entries):
        try:
            found += _models_of(index, entry, folder)
        except ConfigError as failure:
            raise error_at(index, str(failure)) from None
    found = _without_repeated_tflite_files(found)
    file_names = iter(model_names([Path(one.source) for one in found if one.name is None]))
    return [(one.name or next(file_names), one) for one in found]


def _models_of(index: int, entry: ModelEntry, folder: Path) -> list[FoundModel]:
    if hub := _hub_file(entry):
        return [FoundModel(index, entry.name or PurePosixPath(hub.file).stem, str(hub), hub)]
    text = entry.path or f"{BUILTIN_PREFIX}{entry.builtin}"
    if (builtin := builtin_name(text)) is not None:
        if builtin not in BUILTIN_NAMES:
            raise ConfigError(unknown_builtin(builtin))
        return [FoundModel(index, entry.name or builtin, BUILTIN_PREFIX + builtin)]
    paths = find_models(text, folder)
    if not paths:  # a missing model is kept, so that the results show it as a failure
        return [FoundModel(index, entry.name or text, str(absolute(text, folder)))]
    if entry.name and len(paths) > 1:
        raise ConfigError(
            f"'{text}' matches {len(paths)} files, but only one model can have the name '{entry.name}'. "
            "Remove `name`, or give each file its own entry."
        )
    return [FoundModel(index, entry.name, str(path)) for path in paths]


def _hub_file(entry: ModelEntry) -> HubFile | None:
    if entry.hub is None:
        return hub_file(entry.path or "")
    return HubFile(repository=entry.hub, file=entry.file or DEFAULT_HUB_FILE, revision=entry.revision)


def _without_repeated_tflite_files(found: Sequence[FoundModel]) -> list[FoundModel]:
    """Drop a TFLite file from an entry of mixed ONNX and TFLite files if a TFLite-only entry lists it too."""
    with_others = {one.entry for one in found if not one.source.lower().endswith(TFLITE_SUFFIX)}
    asked_for = {one.source for one in found if one.entry not in with_others}
    return [one for one in found if one.entry not in with_others or one.source not in asked_for]
