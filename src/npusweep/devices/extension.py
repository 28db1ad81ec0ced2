"""Make a device from another one and some changed keys, as `extends` and a sweep's overrides do."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from pydantic import ValidationError

from npusweep.devices.boards import board_changes
from npusweep.devices.device import LABEL_KEYS, Device
from npusweep.devices.evidence import Evidence
from npusweep.devices.evidence_lookup import catalogue_evidence, holding_evidence, with_checked_evidence
from npusweep.devices.file_keys import folded, implied_timing
from npusweep.devices.fit_ranges import MAX_PARAMETERS, Range
from npusweep.devices.hardware import Hardware
from npusweep.devices.operator_names import WIDER_ENTRIES
from npusweep.formats.typed_names import fold_key

# Turns the content of a device file into a device. A file's own validator names the line of each error.
Validator = Callable[[Mapping[str, Any]], Device]

_MOST_KEYS_NAMED = 3
_ERROR_KEYS = {"mean_error_percent", "median_error_percent", "worst_error_percent"}
_RANGE_KEYS = {"low_factor", "high_factor", "typical_range", "work_scale", "work"}


def extended(base: Device, changes: Mapping[str, Any], validate: Validator = Device.model_validate) -> Device:
    """Return the device that a file gives if it extends `base` and holds `changes`."""
    stated = folded(changes)
    content = _merged_content(base, {k: v for k, v in changes.items() if fold_key(k) != "accuracy"})
    device = validate(content)
    # An edit can reset other keys, by making them idle or choosing another timing model. Only edits count.
    differing = _changed_keys(base.file_keys(), device.file_keys())
    changed = [key for key in differing if key.partition(".")[0] in stated]
    evidence = holding_evidence(device, [base.evidence])
    if evidence is None or board_changes(device, evidence.board):
        evidence = catalogue_evidence(device) or evidence
    if "accuracy" in stated and not _only_repeats(stated["accuracy"], base.evidence):
        record = _own_record(stated["accuracy"], evidence, base.evidence, device)
        evidence = with_checked_evidence(validate(content | {"accuracy": record})).evidence
    if evidence is None or (changed and evidence.kind == "unvalidated"):
        evidence = _lost_evidence(base, changed)
    return device.model_copy(
        update={
            "evidence": evidence,
            "calibration": device.calibration if "calibration" in stated else _restarted(device, changed),
            "provenance": device.provenance
            | {
                key: f"assumed: differs from {base.name}"
                for key in changed
                if device.provenance.get(key) == base.provenance.get(key)
            },
        }
    )


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Merge mappings key by key. Any other value replaces the base's, and so does null."""
    result = dict(base)
    base_keys = {fold_key(key): key for key in base}
    for typed_key, value in changes.items():
        # If a key is typed twice, the second stays as it was typed, and validation refuses it.
        key = base_keys.pop(fold_key(typed_key), typed_key)
        is_section = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        result[key] = merged(base[key], value) if is_section else value
    return result


def _merged_content(base: Device, changes: Mapping[str, Any]) -> dict[str, Any]:
    before = base.model_dump(mode="json")
    del before["accuracy"]
    if before["timing"] == implied_timing(before):
        # The changes may then pick another timing model, by adding or removing its section.
        del before["timing"]
    stated = folded(changes)
    if "research_design" in stated and (stated["research_design"] or base.research_design):
        # That key then replaces the inherited class, which it might contradict.
        del before["class"]
    content = merged(before, changes)
    if before["start_work_rates"] is not None and "start_work_rates" not in stated:
        # A later fit starts from each rate that the user gives.
        content = merged(content, {"start_work_rates": stated.get("work_rates") or {}})
    content = merged(content, _narrow_limits(base, folded(stated.get("limits"))))
    if "precision" in stated and isinstance(rates := content["precision_rates"] or {}, Mapping):
        precision = fold_key(stated["precision"] or Hardware.model_fields["precision"].default)
        own_rates = folded(stated.get("precision_rates"))
        content["precision_rates"] = _rates_for(precision, rates, own_rates, base.hardware)
    if isinstance(content["calibration"], Mapping):
        content["calibration"] = _own_ranges_first(content, folded(stated.get("calibration")))
    return content


def _narrow_limits(base: Device, stated: Mapping[str, Any]) -> dict[str, Any]:
    """Return changes that apply the file's limits on Conv and MatMul to their narrower entries too."""
    limits, changes = base.toolchain.limits, {}
    for narrow, (op, category) in WIDER_ENTRIES.items():
        wide = fold_key(op) if op in limits or fold_key(op) in stated else category
        if narrow in limits and narrow not in stated and wide in stated:
            changes[narrow] = stated[wide]
    return {"limits": changes} if changes else {}


def _rates_for(
    precision: str, rates: Mapping[str, Any], stated: Mapping[str, Any], base: Hardware
) -> dict[str, Any]:
    """Return `precision_rates` under a new default precision. The chip still runs its earlier default."""
    if precision == base.precision:
        return dict(rates)
    if base.precision not in stated:
        kept = {name: rate for name, rate in base.rates.items() if name in (base.precision, precision)}
        return {**rates, **{name: rate for name, rate in kept.items() if name not in stated}}
    if precision not in stated and stated[base.precision] != base.rates[base.precision]:
        # A new rate for the earlier default means that the file's rates are relative to the new default.
        return {**rates, precision: None}
    return dict(rates)


def _own_ranges_first(content: Mapping[str, Any], stated: Mapping[str, Any]) -> dict[str, Any]:
    """Order the parameters: this file's first, then inherited ones. A small data set fits only the first few.

    Inherited parameters are dropped if their section was removed, or if the list would pass its limit.
    """
    ranges = {key: bounds for key, bounds in content["calibration"].items() if bounds is not None}
    own = [key for name in stated for key in ranges if fold_key(key) == name]
    sections = {name for name, section in folded(content).items() if section is not None}
    inherited = [
        key for key in ranges if key not in own and ("." not in key or key.split(".")[0] in sections)
    ]
    return {key: ranges[key] for key in own + inherited[: max(0, MAX_PARAMETERS - len(own))]}


def _restarted(device: Device, changed: list[str]) -> dict[str, Range] | None:
    """Return the calibration ranges, moved so that a fit starts from each value that the user gave."""
    if device.calibration is None:
        return None
    return device.calibration | {
        key: Range(start=value, low=min(bounds.low, value), high=max(bounds.high, value))
        for key, bounds in device.calibration.items()
        if key in changed and (value := device.value_of(key))
    }


def _only_repeats(stated: Any, record: Evidence) -> bool:
    """Return whether the file's `accuracy` was only copied from the base's record."""
    try:
        own = Evidence.model_validate(stated)
    except ValidationError:
        return False
    given = own.model_fields_set
    return len(given) == len(stated) and all(getattr(own, key) == getattr(record, key) for key in given)


def _own_record(stated: Any, found: Evidence | None, of_base: Evidence, device: Device) -> Any:
    """Merge the file's `accuracy` over the record that was found for its hardware, if there is one."""
    own = folded(stated)
    if not isinstance(stated, Mapping) or own.get("seal"):
        return stated
    gives_errors = any(own.get(key) is not None for key in _ERROR_KEYS)
    gives_range = any(own.get(key) is not None for key in ("low_factor", "high_factor"))
    if found is None or ((gives_errors or gives_range) and board_changes(device, found.board)):
        return merged({"evidence": of_base.kind} if gives_errors or gives_range else {}, stated)
    # A range and a list of checks belong to the errors that they came with.
    outdated = {*_RANGE_KEYS, "checked_on"} if gives_errors else _RANGE_KEYS if gives_range else set()
    outdated = outdated | ({"seal"} if own.get("board") else set())
    return merged(found.model_dump(by_alias=True, exclude_defaults=True, exclude=outdated), stated)


def _lost_evidence(base: Device, changed: list[str]) -> Evidence:
    if base.evidence.kind == "unvalidated":
        return base.evidence
    more = f" and {len(changed) - _MOST_KEYS_NAMED} more" if len(changed) > _MOST_KEYS_NAMED else ""
    keys = ", ".join(changed[:_MOST_KEYS_NAMED]) + more
    return Evidence(lost_because=f"its hardware differs from that of {base.name} in {keys}")


def _changed_keys(before: Mapping[str, Any], after: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    """Yield the dotted keys of the hardware and the toolchain whose values differ."""
    for key in {**before, **after}:
        old, new = before.get(key), after.get(key)
        if old == new or (not prefix and key in LABEL_KEYS):
            continue
        if isinstance(old, Mapping) and isinstance(new, Mapping):
            yield from _changed_keys(old, new, f"{prefix}{key}.")
        else:
            yield prefix + fold_key(key)
