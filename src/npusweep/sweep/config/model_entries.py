"""Find the models that a sweep's entries stand for, and name them."""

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
    # The index of its entry.
    entry: int
    # None for a file that is named after itself, until the other files are known.
    name: str | None
    source: str
    hub: HubFile | None = None


def models_of(entries: Sequence[ModelEntry], folder: Path, error_at: ErrorAt) -> list[tuple[str, FoundModel]]:
    """Each model with its name, in the entries' order."""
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
    if not paths:  # kept, so that it shows in the results as a failure
        return [FoundModel(index, entry.name or text, str(absolute(text, folder)))]
    if entry.name and len(paths) > 1:
        raise ConfigError(
            f"'{text}' matches {len(paths)} files, and two models can't have the one name '{entry.name}'. "
            "Remove `name`, or give each file its own entry."
        )
    return [FoundModel(index, entry.name, str(path)) for path in paths]


def _hub_file(entry: ModelEntry) -> HubFile | None:
    if entry.hub is None:
        return hub_file(entry.path or "")
    return HubFile(repository=entry.hub, file=entry.file or DEFAULT_HUB_FILE, revision=entry.revision)


def _without_repeated_tflite_files(found: Sequence[FoundModel]) -> list[FoundModel]:
    """A folder of both kinds leaves a TFLite file to any entry that asks for TFLite files alone."""
    with_others = {one.entry for one in found if not one.source.lower().endswith(TFLITE_SUFFIX)}
    asked_for = {one.source for one in found if one.entry not in with_others}
    return [one for one in found if one.entry not in with_others or one.source not in asked_for]
