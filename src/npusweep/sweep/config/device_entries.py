"""Expand the entries of a sweep's `devices` into single devices, and load them.

An entry may override keys of a base device. If it lists several values for a key, it stands for one device
per value; with several such lists, for every combination. Devices that differ in one number form a `Curve`.
An entry that gives a class or a glob stands for one such entry per device that it selects.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, NamedTuple, get_args, get_origin

from pydantic import BaseModel, ConfigDict

from npusweep.devices.catalogue import device_from, load_device, selected_by
from npusweep.devices.device import Device
from npusweep.devices.device_class import ClassKeys, DeviceClass
from npusweep.devices.extension import extended
from npusweep.devices.file_keys import fields_of, hardware_schemas, plain_type
from npusweep.devices.name_patterns import class_named, is_file_name
from npusweep.devices.toolchain import Toolchain
from npusweep.errors import ConfigError
from npusweep.formats.section import KeyPath
from npusweep.formats.typed_names import fold_key
from npusweep.formats.yaml_file import YamlFile
from npusweep.frontend.loading.model_sources import absolute
from npusweep.sweep.config.device_names import DeviceNames
from npusweep.sweep.config.file_schema import DeviceEntry

MAX_DEVICES_PER_ENTRY = 64


class EditedDevice(BaseModel):
    """A device that a sweep file defines by overriding keys of `base`, a catalogue name or absolute path.

    `changes` holds the same keys as a device file that extends `base` would, including the new `name`.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    base: str
    changes: dict[str, Any]
    # The keys that the entry writes in dotted form, such as `array.columns`.
    dotted_keys: tuple[str, ...] = ()

    def as_typed(self, keys: Mapping[str, Any]) -> dict[str, Any]:
        """Rewrite nested device `keys` in the entry's own style, so that the user can paste them into it.

        A key that the entry writes in dotted form stays dotted, so that it is not given twice. A nested
        section repeats the entry's other keys in that section, so that pasting it loses none of them.
        """
        pasted: dict[str, Any] = {}
        for name, value in keys.items():
            if not isinstance(value, Mapping):
                pasted[name] = value
                continue
            section = {**(self.changes.get(name) or {}), **value}
            dotted = {key.split(".")[1] for key in self.dotted_keys if key.split(".")[0] == name}
            if nested := {key: inner for key, inner in section.items() if key not in dotted}:
                pasted[name] = nested
            pasted |= {f"{name}.{key}": inner for key, inner in value.items() if key in dotted}
        return pasted


# A string is a catalogue name or an absolute path.
DeviceSource = str | EditedDevice


class Curve(BaseModel):
    """A set of devices that differ only in one numeric key, which the report plots against that key.

    `points` has the key's value and the device's name for each device, in rising order of value.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    device: str
    key: str
    points: tuple[tuple[float, str], ...]


class _Override(NamedTuple):
    """One device key that an entry overrides, and the values that the key takes.

    `path` is the key as the device's schema names it, and `typed` is the key as the sweep file writes it.
    `swept` is true if the entry gives a list of values to try.
    """

    path: tuple[str, ...]
    typed: tuple[str, ...]
    values: Sequence[Any]
    swept: bool

    @property
    def dotted(self) -> str:
        return ".".join(self.path)


class _Listed(NamedTuple):
    """One device of a sweep file. `words` are the names of the entries that produced it."""

    source: DeviceSource
    words: tuple[str, ...]
    device_class: DeviceClass | None

    @property
    def definition(self) -> object:
        """Return what defines the device, however its entry spelt the keys."""
        return self.source if isinstance(self.source, str) else (self.source.base, self.source.changes)


def device_sources(given: Iterable[str]) -> tuple[str, ...]:
    """Return the command line's devices, with classes and globs expanded and file paths made absolute."""
    named = (device for text in given for device in selected_by(text) or [text])
    return tuple(dict.fromkeys(str(Path(one).absolute()) if Path(one).is_file() else one for one in named))


def load_devices(sources: Iterable[DeviceSource]) -> tuple[Device, ...]:
    """Load the devices, dropping duplicates.

    Raises `ConfigError` if a device can't be loaded, or if two different devices have the same name.
    """
    loaded: dict[str, tuple[DeviceSource, Device]] = {}
    for source in sources:
        device = _load_source(source)
        first_source, first = loaded.setdefault(device.name, (source, device))
        if first != device:
            raise ConfigError(
                f"{first_source} and {source} are different devices, both named {device.name!r}. "
                "Give each its own `name`."
            )
    return tuple(device for _, device in loaded.values())


def _load_source(source: DeviceSource) -> Device:
    if isinstance(source, str):
        return load_device(source)
    return extended(load_device(source.base), source.changes)


def expand_devices(
    entries: Sequence[DeviceEntry], folder: Path, file: YamlFile
) -> tuple[tuple[DeviceSource, ...], tuple[Curve, ...], DeviceNames]:
    """Return the validated devices of the entries, their curves and their names, or raise `ConfigError`."""
    listed: dict[str, _Listed] = {}
    named_outright: set[str] = set()
    curves: list[Curve] = []
    for index, entry in enumerate(entries):
        place = ("devices", index)
        selected = _selected(entry, folder, place, file)
        for text in selected or [entry.device]:
            try:
                devices, own_curves = _expanded(
                    entry.model_copy(update={"device": text}), folder, place, file
                )
            except ConfigError as failure:
                if not selected:
                    raise
                raise ConfigError(f"{failure}\nThe device is {text}, from '{entry.device}'.") from None
            for name, device in devices:
                first = listed.get(name, device)
                if first.definition != device.definition or (name in named_outright and not selected):
                    cause = f"two devices have the name '{name}'. Remove one, or give it another `name`."
                    raise file.error(place, cause)
                listed[name] = first._replace(words=tuple(dict.fromkeys(first.words + device.words)))
                if not selected:
                    named_outright.add(name)
            curves += own_curves
    names = DeviceNames(
        {name: one.words for name, one in listed.items()},
        {name: one.device_class for name, one in listed.items()},
        file,
    )
    return tuple(one.source for one in listed.values()), tuple(dict.fromkeys(curves)), names


def _selected(entry: DeviceEntry, folder: Path, place: KeyPath, file: YamlFile) -> list[str]:
    """Return the devices of an entry that gives a class or a glob, or [] for any other entry."""
    try:
        selected = selected_by(entry.device, folder)
    except ConfigError as failure:
        raise file.error(place, str(failure)) from None
    if selected and entry.name:
        cause = f"'{entry.device}' can stand for several devices, which can't share one name. Remove `name`."
        raise file.error((*place, "name"), cause)
    return selected


def _expanded(
    entry: DeviceEntry, folder: Path, place: KeyPath, file: YamlFile
) -> tuple[list[tuple[str, _Listed]], list[Curve]]:
    """Return the devices of an entry that has one base device, each with its name, and their curves."""
    text = entry.device
    path = absolute(text, folder) if is_file_name(text) or class_named(text) else None
    try:
        base = load_device(path or text)
    except ConfigError as failure:
        raise file.error(place, str(failure)) from None
    source = str(path or base.name)
    keys = _overrides(entry, place, file)
    dotted_keys = tuple(key.dotted for key in keys if "." in key.typed[0])
    words = (entry.name,) if entry.name else (base.name, text)
    devices, points = [], []
    for values in product(*(key.values for key in keys)):
        name = _device_name(entry, base, list(zip(keys, values, strict=True)))
        changes = _nested_changes(keys, values) | {"name": name}
        device = device_from(file, changes, base, _key_locator(keys, place)) if keys else base
        edited = EditedDevice(base=source, changes=changes, dotted_keys=dotted_keys)
        devices.append((name, _Listed(edited if keys or entry.name else source, words, device.device_class)))
        points.append((values, name))
    return devices, list(_curves(entry, base, keys, points))


def _overrides(entry: DeviceEntry, place: KeyPath, file: YamlFile) -> list[_Override]:
    keys: list[_Override] = []
    for typed, value in _leaves(entry.changes):
        path = (*map(str.strip, typed[0].split(".")), *typed[1:])
        path, list_depth = _look_up_key(path)
        swept = _list_depth(value) > list_depth
        if swept and not value:
            raise file.error((*place, *typed), "needs at least one value.")
        for other in keys:
            if all(fold_key(a) == fold_key(b) for a, b in zip(path, other.path, strict=False)):
                raise file.error((*place, *typed), f"duplicate of the key '{other.dotted}'; keep one.")
        keys.append(_Override(path, typed, value if swept else [value], swept))
    if (count := prod(len(key.values) for key in keys)) > MAX_DEVICES_PER_ENTRY:
        raise file.error(
            place, f"its lists combine to {count:,} devices; the limit is {MAX_DEVICES_PER_ENTRY}."
        )
    return keys


def _leaves(changes: Mapping[str, Any]) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, value in changes.items():
        if isinstance(value, Mapping) and value:
            yield from (((key, *inner), leaf) for inner, leaf in _leaves(value))
        else:
            yield (key,), value


def _list_depth(value: Any) -> int:
    return 1 + max(map(_list_depth, value), default=0) if isinstance(value, list) else 0


def _look_up_key(path: tuple[str, ...]) -> tuple[tuple[str, ...], int]:
    """Return a key's path as the device schema names it, and how deeply lists nest in one value of the key.

    The depth is 1 for `operators`, which is a list. A value that nests deeper is a list of values to sweep.
    """
    # A key may belong to any timing model, since the entry may itself change the device's.
    types: list[Any] = [Device, ClassKeys, Toolchain, *hardware_schemas()]
    names = []
    for step in path:
        fields = [field for schema in types if (field := fields_of(schema).get(fold_key(step)))]
        names.append(fold_key(step) if fields else step)
        items = [get_args(one)[1] for one in types if get_origin(one) is dict]
        types = [plain_type(one) for one in [field.annotation for field in fields] or items]
    annotation, depth = next(iter(types), None), 0
    while get_origin(annotation) is tuple:
        annotation, depth = plain_type(get_args(annotation)[0]), depth + 1
    return tuple(names), depth


def _nested_changes(keys: Sequence[_Override], values: Sequence[Any]) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    for key, value in zip(keys, values, strict=True):
        section = changes
        for step in key.path[:-1]:
            section = section.setdefault(step, {})
        section[key.path[-1]] = value
    return changes


def _key_locator(keys: Sequence[_Override], place: KeyPath) -> Callable[[KeyPath], KeyPath]:
    """Return a function that maps a device key to its place in the sweep file, for an error's line number."""

    def placed(key_path: KeyPath) -> KeyPath:
        typed = (key.typed for key in keys if key_path and key.path[: len(key_path)] == key_path)
        return (*place, *next(typed, key_path))

    return placed


def _device_name(entry: DeviceEntry, base: Device, settings: Sequence[tuple[_Override, Any]]) -> str:
    """Return a device's full name, such as `eyeriss[sram_kib=256]`.

    The brackets list every overridden key, or only the swept keys if the entry has its own `name`.
    """
    shown = [f"{key.dotted}={_value_text(value)}" for key, value in settings if key.swept or not entry.name]
    return (entry.name or base.name) + (f"[{','.join(shown)}]" if shown else "")


def _value_text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.12g}"
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False).replace('"', "")


def _curves(
    entry: DeviceEntry, base: Device, keys: Sequence[_Override], points: Sequence[tuple[Sequence[Any], str]]
) -> Iterator[Curve]:
    """Yield a curve for each key that is swept over numbers, at each combination of the other keys."""
    for at, key in enumerate(keys):
        if len(key.values) < 2 or not all(type(value) in (int, float) for value in key.values):
            continue
        lines: dict[str, list[tuple[float, str]]] = defaultdict(list)
        for values, name in points:
            others = [setting for setting in zip(keys, values, strict=True) if setting[0] is not key]
            lines[_device_name(entry, base, others)].append((values[at], name))
        for device, line in lines.items():
            yield Curve(device=device, key=key.dotted, points=tuple(sorted(line)))
