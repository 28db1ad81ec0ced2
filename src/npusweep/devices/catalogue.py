"""Load a device by its catalogue name or from its file, and find the devices of a class or a glob."""

import glob
import os
from collections.abc import Callable, Mapping
from functools import cache, partial
from importlib import resources
from pathlib import Path
from typing import Any

from npusweep.devices.device import Device
from npusweep.devices.device_section import NestedKey
from npusweep.devices.evidence_lookup import catalogue_evidence, with_checked_evidence
from npusweep.devices.extension import extended, merged
from npusweep.devices.file_keys import folded
from npusweep.devices.name_patterns import (
    CLASSES,
    class_named,
    glob_suggestion,
    is_file_name,
    is_glob,
    matches,
    with_literal_brackets,
)
from npusweep.errors import ConfigError
from npusweep.formats.section import KeyPath
from npusweep.formats.typed_names import fold_key, suggestion
from npusweep.formats.yaml_file import YamlFile, read_yaml

_CATALOGUE = Path(str(resources.files("npusweep.configs.devices")))
_LISTING_HINT = " `npusweep devices` lists the catalogue."


def catalogue_names() -> list[str]:
    return sorted(path.stem for path in _CATALOGUE.glob("*.yaml"))


def load_device(source: str | Path | Device) -> Device:
    """Return the device with this catalogue name, or the one in this YAML file. Raises `ConfigError`.

    A `Device` is returned as it is, unless it was edited since its evidence was recorded.
    """
    return with_checked_evidence(source) if isinstance(source, Device) else _load(_locate(source, Path()), ())


def selected_by(text: str, folder: Path = Path()) -> list[str]:
    """Return the catalogue names that a class or a glob stands for, or a glob's files relative to `folder`.

    The list is empty if `text` is neither, or is the name of a file. Raises `ConfigError` if nothing matches.
    """
    device_class = class_named(text)
    if not (device_class or is_glob(text)) or os.path.isfile(folder / text):  # noqa: PTH113 (Path's may raise)
        return []
    if device_class:
        found = [name for name in catalogue_names() if load_device(name).device_class == device_class]
        cause = f"no catalogue device has the class {device_class}.{_LISTING_HINT}"
    elif is_file_name(text):
        pattern = with_literal_brackets(os.path.expanduser(text.replace("\\", "/")))  # noqa: PTH111
        paths = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207 (it may be absolute)
        found = sorted(path for path in paths if path.lower().endswith((".yaml", ".yml")))
        cause = f"no YAML file matches '{folder / text}'."
    else:
        found = [name for name in catalogue_names() if matches(text, name)]
        hint = glob_suggestion(text, catalogue_names()) or _LISTING_HINT
        cause = f"no catalogue device matches '{text}'.{hint}"
    if not found:
        raise ConfigError(cause)
    return found


def device_files(source: str | Path, folder: Path = Path()) -> list[Path]:
    """Return the path of a valid device's file, followed by those of the files that it extends."""
    path = _locate(source, folder)
    base = _base_in(read_yaml(path).data)
    return [path, *([] if base is None else device_files(base, path.parent))]


def device_from(
    file: YamlFile,
    keys: Mapping[str, Any],
    base: Device | None = None,
    placed: Callable[[KeyPath], KeyPath] = tuple,
) -> Device:
    """Validate the keys that a file gives a device, as changes to `base` if there is one.

    `placed` maps a key of the device to its place in the file, for errors. Keys that include `timing` may not
    include an idle one. Without `timing` they may be from a release that allowed it, so it is only set aside.
    """
    validate = partial(file.validate, Device, placed=placed)
    if base is not None:
        device = extended(base, keys, validate)
    else:
        device = with_checked_evidence(validate(keys))
        if "accuracy" not in folded(keys) and (evidence := catalogue_evidence(device)):
            device = device.model_copy(update={"evidence": evidence})
    if folded(keys).get("timing") is not None:
        for idle in device.idle_keys:
            if _is_among(idle.key, keys):
                raise file.error(placed(idle.key), f"has no effect, because {idle.reason}. Remove it.")
    return device


def _is_among(key: NestedKey, keys: object) -> bool:
    for name in key:
        keys = folded(keys).get(fold_key(name))
    return keys is not None


def _locate(source: str | Path, folder: Path) -> Path:
    name = str(source).strip().casefold()
    if name in catalogue_names():
        return _CATALOGUE / f"{name}.yaml"
    if isinstance(source, str) and (found := selected_by(source, folder)):
        kind = "class" if class_named(source) else "glob"
        raise ConfigError(
            f"'{source}' is a {kind}, which can name several devices, but exactly one is needed here. "
            f"Choose from: {', '.join(found)}."
        )
    path = folder / Path(source).expanduser()
    if path.suffix.casefold() in (".yaml", ".yml") or path.is_file():
        return path
    hint = suggestion(name, [*catalogue_names(), *CLASSES]) or _LISTING_HINT
    raise ConfigError(f"'{source}' is neither a catalogue device nor a YAML file.{hint}")


def _load(path: Path, extended_by: tuple[Path, ...]) -> Device:
    return _catalogue_device(path) if path.parent == _CATALOGUE else _read(path, extended_by)


@cache
def _catalogue_device(path: Path) -> Device:
    return _read(path, ())


def _read(path: Path, extended_by: tuple[Path, ...]) -> Device:
    file = read_yaml(path)
    keys = {key: value for key, value in file.data.items() if fold_key(key) != "extends"}
    if path.parent == _CATALOGUE:
        keys = _with_toolchain(_with_family(keys, _CATALOGUE / "families"))
    if "name" not in folded(keys):
        keys["name"] = path.stem
    if (base := _base_in(file.data)) is None:
        return device_from(file, keys)
    try:
        base_path = _locate(base, path.parent)
    except ConfigError as failure:
        raise file.error(("extends",), str(failure)) from None
    chain = (*extended_by, path.resolve())
    if base_path.resolve() in chain:
        raise file.error(("extends",), f"'{base}' leads back to this file.")
    if not base_path.is_file():
        raise file.error(("extends",), f"there is no file {base_path}.")
    return device_from(file, keys, _load(base_path, chain))


def _base_in(data: Mapping[str, Any]) -> str | None:
    """Return the name or path of the device that a file extends."""
    base = folded(data).get("extends")
    return None if base is None else str(base)


def _with_family(keys: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Add the keys that a catalogue file shares with its siblings, from the file that its `family` names."""
    if "family" not in keys:
        return keys
    shared = _with_family(dict(_shared_keys(folder / f"{keys.pop('family')}.yaml")), folder)
    result = merged(shared, keys)
    if "calibration" in keys:
        # A small data set fits only the first few parameters, so a board's own come before its family's.
        result["calibration"] = keys["calibration"] | result["calibration"]
    return result


@cache
def _shared_keys(path: Path) -> Mapping[str, Any]:
    return read_yaml(path).data


def _with_toolchain(keys: dict[str, Any]) -> dict[str, Any]:
    """Add the keys of the file in `toolchains` that a catalogue device names under `compiled_by`."""
    if "compiled_by" not in keys:
        return keys
    toolchain = _with_family({"family": keys.pop("compiled_by")}, _CATALOGUE / "toolchains")
    return merged(toolchain, keys)
