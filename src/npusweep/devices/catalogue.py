"""Find a device by its catalogue name or its file, and resolve what it extends."""

from collections.abc import Mapping, Sequence, Set
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any
from uuid import uuid4

import yaml
from pydantic import ValidationError

from npusweep.devices.device import Device
from npusweep.devices.evidence import Accuracy
from npusweep.devices.fit_ranges import EARLIER_ETHOS_U_RANGES, MAX_PARAMETERS
from npusweep.devices.limits import WIDER_ENTRIES
from npusweep.devices.released_seals import RELEASED_KEYS, released_seal, with_later_findings
from npusweep.devices.seal import LABEL_KEYS, precision_when_sealed, standing_accuracy
from npusweep.errors import ConfigError
from npusweep.formats.typed_names import fold_key, suggestion
from npusweep.formats.yaml_file import read_yaml

_CATALOGUE = Path(str(resources.files("npusweep.configs.devices")))
_FREE_KEYS = {"limits", "precision_rates", "calibration", "provenance"}
_KEYS_NAMED = 3
_ERROR_KEYS = ("mean_error_percent", "median_error_percent", "worst_error_percent")


def catalogue_names() -> list[str]:
    return sorted(path.stem for path in _CATALOGUE.glob("*.yaml"))


def load_device(source: "str | Path | Device") -> Device:
    """The device with this catalogue name, or in this YAML file. Raises `ConfigError`.

    It has evidence only if its hardware is what that was recorded for, also when it is given as a `Device`.
    """
    if not isinstance(source, Device):
        return _load(_locate(source, Path()), ())
    record = standing_accuracy(source)
    return source if record is source.accuracy else source.model_copy(update={"accuracy": record})


def device_files(source: str | Path, folder: Path = Path()) -> list[Path]:
    """The file of a device that loads, and then those that it extends."""
    path = _locate(source, folder)
    base = _base_in(read_yaml(path).data)
    return [path, *([] if base is None else device_files(base, path.parent))]


def device_yaml(source: "str | Path | Device") -> str:
    """A device as one complete file, to start another from."""
    return as_device_file(load_device(source).model_dump(mode="json", exclude_defaults=True))


def as_device_file(content: Mapping[str, Any]) -> str:
    data = dict(content)
    # One source to a line, where other short mappings fit on one line whole.
    origins = data.pop("provenance", None)
    # PyYAML would put a file of nothing but plain values on one line too.
    style = None if any(isinstance(value, dict | list) for value in data.values()) else False
    text = yaml.safe_dump(data, sort_keys=False, default_flow_style=style, width=110, allow_unicode=True)
    return text + yaml.safe_dump({"provenance": origins}, width=200, allow_unicode=True) if origins else text


def save_device(device: Device, path: Path) -> None:
    """Written aside and then moved, so that a failure leaves an earlier file whole."""
    draft = path.with_name(f".{path.name}.{uuid4().hex[:8]}")
    try:
        draft.write_text(device_yaml(device), encoding="utf-8")
        draft.replace(path)
    except OSError as failure:
        draft.unlink(missing_ok=True)
        raise ConfigError(f"{path}: can't be written: {failure.strerror}.") from None


def overridden(base: Device, changes: Mapping[str, Any]) -> dict[str, Any]:
    """The content of a file that extends `base` with `changes`, still to be validated."""
    base = load_device(base)
    before = base.model_dump(mode="json", exclude_none=True)
    changes = {key: _completed(fold_key(key), value, base) for key, value in changes.items()}
    after = _merged(before, changes)
    changed = [key for key in _differences(before, after) if key.split(".")[0] not in LABEL_KEYS]
    stated = {fold_key(key): value for key, value in changes.items()}
    if "precision" in changed and fold_key(after.get("precision", "int8")) != base.precision:
        _keep_rates(after, base, stated.get("precision_rates"))
    if hardware := _hardware_in(after):
        # A word or a number that is only typed in another way is no change.
        real = _differences(before, hardware.model_dump(mode="json", exclude_none=True))
        changed = [key for key in changed if fold_key(key) in map(fold_key, real)]
        if isinstance(record := stated.get("accuracy", {}), Mapping):
            after["accuracy"] = _accuracy_after(base, hardware, record, changed)
    if isinstance(after.get("calibration"), dict):
        after["calibration"] = _own_ranges_first(after, stated.get("calibration"))
    if "calibration" not in stated and "calibration" in after:
        for key in set(changed) & set(after["calibration"]):
            _restart_fit(after, key)
    if isinstance(after.get("provenance"), dict):
        for key in changed:
            if after["provenance"].get(key) == base.provenance.get(key):
                after["provenance"][key] = f"assumed: differs from {base.name}"
    return after


def _hardware_in(content: Mapping[str, Any]) -> Device | None:
    """None if the content is wrong, which its own validation then reports with the place."""
    keys = {key: value for key, value in content.items() if fold_key(key) not in LABEL_KEYS}
    try:
        return Device.model_validate(keys | {"name": "hardware"})
    except ValidationError:
        return None


def _accuracy_after(
    base: Device, hardware: Device, stated: Mapping[str, Any], changed: Sequence[str]
) -> Mapping[str, Any]:
    """The record of a file that extends `base`. One that only repeats the base's is not its own."""
    try:
        given = Accuracy.model_validate({key: value for key, value in stated.items() if value is not None})
    except ValidationError:
        return stated
    inherited, own = base.accuracy.model_dump(exclude_defaults=True), given.model_dump(exclude_unset=True)
    same_chip = not base.accuracy.seal or precision_when_sealed(hardware, base.accuracy.seal)
    removed = {fold_key(key) for key, value in stated.items() if value is None}
    if removed or any(getattr(given, key) != getattr(base.accuracy, key) for key in own):
        states_errors = not own.keys().isdisjoint(_ERROR_KEYS)
        if same_chip and not (states_errors or given.seal):
            return _adjusted(inherited, own, removed)
        if not (states_errors or own.keys() & {"evidence", "low_factor"}):
            return _lost(base, changed)
        # The base's range and checks don't go with other errors, nor its errors with other hardware.
        kept = () if given.seal else RELEASED_KEYS if same_chip else ("evidence",)
        seal = given.seal or _known_seal(given)
        return (
            {key: inherited[key] for key in kept if key in inherited.keys() - removed} | own | {"seal": seal}
        )
    return inherited if same_chip else _lost(base, changed)


def _adjusted(inherited: Mapping[str, Any], own: Mapping[str, Any], removed: Set[str]) -> dict[str, Any]:
    """The base's record, key by key. A range of the file's own is for every class."""
    dropped = removed | ({"classes"} if "low_factor" in own else set())
    return _merged({key: value for key, value in inherited.items() if key not in dropped}, own)


def _lost(base: Device, changed: Sequence[str]) -> dict[str, Any]:
    more = f" and {len(changed) - _KEYS_NAMED} more" if len(changed) > _KEYS_NAMED else ""
    keys = ", ".join(changed[:_KEYS_NAMED]) + more
    return {"lost_because": f"its hardware differs from that of {base.name} in {keys}"}


def _completed(key: str, stated: object, base: Device) -> object:
    """A key's changes, with what they leave unsaid."""
    if not isinstance(stated, Mapping):
        return stated
    completed, spelling = dict(stated), {fold_key(name): name for name in stated}
    if key == "limits":
        # What is said of Conv holds for a depthwise one too, unless the file names that.
        for narrow, (op, category) in WIDER_ENTRIES.items():
            wide = fold_key(op) if op in base.limits or fold_key(op) in spelling else category
            if narrow in base.limits and narrow not in spelling and wide in spelling:
                completed[narrow] = stated[spelling[wide]]
    if key == "calibration" and base.blocks:
        for name in spelling.keys() & EARLIER_ETHOS_U_RANGES.keys() - set(base.calibration or ()):
            if isinstance(part := stated[spelling[name]], Mapping):
                completed[spelling[name]] = _merged(EARLIER_ETHOS_U_RANGES[name], part)
    return completed


def _keep_rates(data: dict[str, Any], base: Device, stated_rates: object) -> None:
    """Another default precision is the same chip, which still runs the earlier default at its rate."""
    rates, precision = data.setdefault("precision_rates", {}), fold_key(data.get("precision", "int8"))
    if not isinstance(rates, dict):
        return
    stated = set(map(fold_key, stated_rates)) if isinstance(stated_rates, Mapping) else set()
    if base.precision not in stated:
        kept = {name: rate for name, rate in base.rates.items() if name in (base.precision, precision)}
        rates |= {name: rate for name, rate in kept.items() if name not in stated}
    elif precision not in stated and rates.get(base.precision) != base.rates[base.precision]:
        # A new rate for the earlier default says that the file counts from the new one.
        rates.pop(precision, None)


def _own_ranges_first(content: Mapping[str, Any], stated: object) -> dict[str, Any]:
    """Thin data fits only the first few. Inherited ones give way to the limit, and go with their section."""
    ranges, sections = content["calibration"], set(map(fold_key, content))
    names = list(map(fold_key, stated)) if isinstance(stated, Mapping) else []
    own = sorted(
        (key for key in ranges if fold_key(key) in names), key=lambda key: names.index(fold_key(key))
    )
    inherited = [
        key for key in ranges if key not in own and ("." not in key or key.split(".")[0] in sections)
    ]
    return {key: ranges[key] for key in own + inherited[: max(0, MAX_PARAMETERS - len(own))]}


def _restart_fit(data: dict[str, Any], key: str) -> None:
    """A later calibration starts from the value that the user gave, and may reach it."""
    section, _, inner = key.partition(".")
    value = data[section].get(inner) if inner else data.get(key)
    if isinstance(value, int | float) and value > 0:
        limits = data["calibration"][key]
        data["calibration"][key] = {
            "start": value,
            "low": min(limits["low"], value),
            "high": max(limits["high"], value),
        }


def _locate(source: str | Path, folder: Path) -> Path:
    name = str(source).strip().casefold()
    if name in catalogue_names():
        return _CATALOGUE / f"{name}.yaml"
    path = folder / Path(source).expanduser()
    if path.suffix.casefold() in (".yaml", ".yml") or path.is_file():
        return path
    hint = suggestion(name, catalogue_names()) or " `npusweep devices` lists the catalogue."
    raise ConfigError(f"'{source}' is neither a catalogue device nor a YAML file.{hint}")


def _load(path: Path, extended_by: tuple[Path, ...]) -> Device:
    return _catalogue_device(path) if path.parent == _CATALOGUE else _read(path, extended_by)


@cache
def _catalogue_device(path: Path) -> Device:
    return _read(path, ())


def _read(path: Path, extended_by: tuple[Path, ...]) -> Device:
    file = read_yaml(path)
    data = {key: value for key, value in file.data.items() if fold_key(key) != "extends"}
    if path.parent == _CATALOGUE:
        data = _with_family(data)
    if "name" not in map(fold_key, data):
        data["name"] = path.stem
    if (base := _base_in(file.data)) is None:
        device = file.validate(Device, data)
        return load_device(device if path.parent == _CATALOGUE else _with_known_seal(device))
    try:
        base_path = _locate(base, path.parent)
    except ConfigError as failure:
        raise file.error(("extends",), str(failure)) from None
    chain = (*extended_by, path.resolve())
    if base_path.resolve() in chain:
        raise file.error(("extends",), f"'{base}' leads back to this file.")
    if not base_path.is_file():
        raise file.error(("extends",), f"there is no file {base_path}.")
    return load_device(file.validate(Device, overridden(_load(base_path, chain), data)))


def _base_in(data: Mapping[str, Any]) -> str | None:
    """The name or path of the device that a file extends."""
    bases = (value for key, value in data.items() if fold_key(key) == "extends" and value is not None)
    return next(map(str, bases), None)


def _with_known_seal(device: Device) -> Device:
    """A record that was copied from a catalogue holds only for the hardware that it had there."""
    record = with_later_findings(device.accuracy)
    sealed = record.model_copy(update={"seal": record.seal or _known_seal(record)})
    return device.model_copy(update={"accuracy": sealed})


def _known_seal(record: Accuracy) -> str | None:
    """A record without a seal is known by its errors, if it is the first release's or today's catalogue's."""
    errors = [getattr(record, key) for key in _ERROR_KEYS]
    if None in errors:
        return released_seal(record)
    known = (load_device(name).accuracy for name in catalogue_names())
    return next((one.seal for one in known if [getattr(one, key) for key in _ERROR_KEYS] == errors), None)


def _with_family(data: Mapping[str, Any]) -> dict[str, Any]:
    """A catalogue file may leave what it shares with its siblings to a file in `families`."""
    if "family" not in data:
        return dict(data)
    shared = _with_family(read_yaml(_CATALOGUE / "families" / f"{data['family']}.yaml").data)
    merged = _merged(shared, {key: value for key, value in data.items() if key != "family"})
    if "calibration" in data:
        # Thin data fits only the first few, and a board differs from its siblings in its own most.
        merged["calibration"] = data["calibration"] | merged["calibration"]
    return merged


def _merged(
    base: Mapping[str, Any], changes: Mapping[str, Any], *, free_keys: bool = False
) -> dict[str, Any]:
    """Mappings merge key by key; null removes a key; any other value replaces.

    Where the user names the keys, one may be removed that a later catalogue no longer has.
    """
    merged = {key: dict(value) if isinstance(value, Mapping) else value for key, value in base.items()}
    spelling = {fold_key(key): key for key in base}
    for typed_key, value in changes.items():
        # Popping leaves a second spelling of one key as it was typed, for validation to refuse.
        key = spelling.pop(fold_key(typed_key), typed_key)
        if isinstance(value, Mapping) and isinstance(base.get(key), Mapping):
            merged[key] = _merged(base[key], value, free_keys=key in _FREE_KEYS)
        elif isinstance(value, Mapping) and free_keys:
            merged[key] = _merged({}, value, free_keys=True)
        else:
            merged[key] = value
        if value is None and (key in base or free_keys):
            del merged[key]
    return merged


def _differences(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[str]:
    keys = []
    for key in {**before, **after}:
        value = after.get(key)
        if isinstance(value, Mapping) and isinstance(before.get(key), Mapping):
            keys += [f"{key}.{inner}" for inner in _differences(before[key], value)]
        elif value != before.get(key):
            keys.append(fold_key(key))
    return keys
