"""Sort the flat keys of a device file into the device's labels, its hardware and its toolchain."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import create_model
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from npusweep.devices.device_section import DeviceSection, IdleKey, NestedKey
from npusweep.devices.fit_ranges import Range
from npusweep.devices.hardware import Hardware
from npusweep.devices.timing_models import TIMING_MODELS
from npusweep.devices.toolchain import Toolchain
from npusweep.formats.section import key_error
from npusweep.formats.typed_names import fold_key, suggestion


def implied_timing(content: Mapping[str, Any]) -> str:
    """Return the timing model of a file without the key `timing`, which follows from its sections."""
    keys = folded(content)
    if keys.get("pipeline") is not None:
        return "streaming"
    dataflow = folded(keys.get("array")).get("dataflow")
    is_channel_parallel = fold_key(dataflow) == fold_key("channel-parallel")
    return "blocks" if keys.get("blocks") is not None and is_channel_parallel else "tiled"


def folded(section: object) -> dict[str, Any]:
    """Return a mapping with its keys folded for comparison. Any other value counts as empty."""
    return {fold_key(key): value for key, value in section.items()} if isinstance(section, Mapping) else {}


def sorted_into_parts(content: Mapping[str, Any], label_keys: Set[str]) -> dict[str, Any]:
    """Return the fields of a `Device`. Keys that only other timing models have become its idle keys."""
    _refuse_duplicates(content, ())
    timing = _timing_of(content)
    schema, toolchain_keys = TIMING_MODELS[timing].hardware, fields_of(Toolchain)
    labels: dict[str, Any] = {}
    toolchain: dict[str, Any] = {}
    hardware: dict[str, Any] = {}
    for key, value in content.items():
        name = fold_key(key)
        if name != "timing":
            (labels if name in label_keys else toolchain if name in toolchain_keys else hardware)[key] = value

    foreign: list[tuple[NestedKey, Any]] = []
    hardware = _without_foreign_keys(hardware, schema, (), foreign)
    for key in hardware:
        if fold_key(key) not in schema.model_fields:
            known = sorted([*label_keys, *schema.model_fields, *toolchain_keys])
            raise key_error((str(key),), f"unknown key.{_hint(str(key), known)}")
    for key, ranges in labels.items():
        if fold_key(key) == "calibration" and isinstance(ranges, Mapping):
            labels[key] = _fittable_ranges(ranges, schema, foreign)
    reason = f"the timing model `{timing}` has no use for such a key"
    return labels | {
        "hardware": hardware | {"timing": timing},
        "toolchain": toolchain,
        "idle_keys": tuple(IdleKey(key, value, reason) for key, value in foreign),
    }


def fields_of(schema: Any) -> dict[str, FieldInfo]:
    """Return a section's fields by their keys in a file. Any other type has none."""
    return {field.alias or name: field for name, field in getattr(schema, "model_fields", {}).items()}


def plain_type(annotation: Any) -> Any:
    """Return a type without its constraints, or the first member of a union such as `X | None`."""
    while get_origin(annotation) in (Annotated, Union, UnionType):
        annotation = get_args(annotation)[0]
    return annotation


def hardware_schemas() -> Iterator[type[Hardware]]:
    return (entry.hardware for entry in TIMING_MODELS.values())


def field_at(key: NestedKey, schemas: Iterable[Any]) -> FieldInfo | None:
    """Return the field of a nested key in the first of the schemas that has it."""
    name, *inner = map(fold_key, key)
    fields = (fields[name] for fields in map(fields_of, schemas) if name in fields)
    if not inner:
        return next(fields, None)
    return field_at(tuple(inner), (plain_type(field.annotation) for field in fields))


def _timing_of(content: Mapping[str, Any]) -> str:
    if (stated := folded(content).get("timing")) is None:
        return implied_timing(content)
    for name in TIMING_MODELS:
        if fold_key(name) == fold_key(stated):
            return name
    hint = suggestion(str(stated), TIMING_MODELS)
    raise key_error(("timing",), f"should be one of {', '.join(TIMING_MODELS)}, not {stated!r}.{hint}")


def _without_foreign_keys(
    content: Mapping[str, Any], schema: Any, section: NestedKey, foreign: list[tuple[NestedKey, Any]]
) -> dict[str, Any]:
    """Remove the keys that only other timing models have. Those that are set are added to `foreign`."""
    _refuse_duplicates(content, section)
    fields, kept = fields_of(schema), {}
    for key, value in content.items():
        nested = (*section, fold_key(key))
        if field := fields.get(nested[-1]):
            inner = plain_type(field.annotation)
            is_section = isinstance(value, Mapping) and fields_of(inner)
            kept[key] = _without_foreign_keys(value, inner, nested, foreign) if is_section else value
        elif (field := field_at(nested, hardware_schemas())) is None:
            # Validation refuses this key.
            kept[key] = value
        elif value is not None and not _is_default(value, field):
            _validate_at(nested, Annotated[field.annotation, field], value)
            foreign.append((nested, value))
    return kept


def _refuse_duplicates(content: Mapping[str, Any], section: NestedKey) -> None:
    seen = set()
    for key in content:
        if (name := fold_key(key)) in seen:
            raise key_error((*section, str(key)), f"duplicate of the key '{name}'; keep one.")
        seen.add(name)


def _validate_at(key: NestedKey, annotation: Any, value: Any) -> None:
    """Validate a value that the device's own schema will never see, so that an error points at its key."""
    for name in reversed(key):
        field: dict[str, Any] = {name: (annotation, ...)}
        annotation, value = create_model("ForeignKey", __base__=DeviceSection, **field), {name: value}
    annotation.model_validate(value)


def _is_default(value: Any, field: FieldInfo) -> bool:
    if field.is_required():
        return False
    return bool(to_jsonable_python(value) == to_jsonable_python(field.get_default(call_default_factory=True)))


def _fittable_ranges(
    ranges: Mapping[str, Any], schema: type[Hardware], foreign: list[tuple[NestedKey, Any]]
) -> dict[str, Any]:
    """Return the entries of `calibration` that this timing model can fit, and add the others to `foreign`."""
    _refuse_duplicates(ranges, ("calibration",))
    fittable: dict[str, Any] = {}
    for key, bounds in ranges.items():
        name, place = fold_key(key), ("calibration", str(key))
        if bounds is None:
            continue
        if name in schema.FITTABLE_KEYS:
            fittable[name] = bounds
        elif any(name in other.FITTABLE_KEYS for other in hardware_schemas()):
            _validate_at(("calibration",), dict[str, Range], {key: bounds})
            foreign.append((("calibration", name), bounds))
        else:
            raise key_error(place, f"calibration can't fit this key.{_hint(name, schema.FITTABLE_KEYS)}")
    return fittable


def _hint(typed: str, known: Sequence[str]) -> str:
    return suggestion(typed, known) or f" The keys here are: {', '.join(known)}."
