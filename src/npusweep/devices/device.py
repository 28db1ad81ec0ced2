"""`Device`: hardware, a toolchain and evidence, with the labels that describe them."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Self

from pydantic import (
    Field,
    ModelWrapValidatorHandler,
    PlainValidator,
    SerializeAsAny,
    model_serializer,
    model_validator,
)
from pydantic_core import to_jsonable_python

from npusweep.devices.device_class import CLASS_KEYS, DeviceClass, class_in
from npusweep.devices.device_section import DeviceSection, IdleKey, NestedKey, value_at
from npusweep.devices.evidence import Evidence
from npusweep.devices.file_keys import sorted_into_parts
from npusweep.devices.fit_ranges import MAX_PARAMETERS, Range
from npusweep.devices.hardware import Hardware
from npusweep.devices.timing_models import TIMING_MODELS
from npusweep.devices.toolchain import Toolchain
from npusweep.devices.work_kinds import WorkKind, WorkRates
from npusweep.formats.field_types import NonNegative
from npusweep.formats.section import key_error
from npusweep.formats.typed_names import fold_key

# The keys of a device file that change no latency. A change to any other key makes it a different chip.
_TOOLCHAIN_LABELS = frozenset(("toolchain", "vendor_compiler", "limits_known"))
LABEL_KEYS = _TOOLCHAIN_LABELS.union(
    (
        "name",
        "description",
        *CLASS_KEYS,
        "vendor",
        "energy",
        "accuracy",
        "calibration",
        "start_work_rates",
        "known_work",
        "provenance",
    )
)


class Energy(DeviceSection):
    """The energy of each kind of work. A figure that is left empty is not counted, and results say so."""

    mac_pj: NonNegative | None = None
    sram_pj_per_byte: NonNegative | None = None
    dram_pj_per_byte: NonNegative | None = None
    static_mw: NonNegative | None = None


def _as_its_timing_model_has_it(keys: Mapping[str, Any]) -> Hardware:
    return TIMING_MODELS[keys["timing"]].hardware.model_validate(keys)


class Device(DeviceSection):
    """One chip under one toolchain. It is read from, and written as, the flat keys of a device file."""

    name: str = Field(min_length=1)
    description: str = ""
    device_class: DeviceClass | None = Field(None, alias="class")
    vendor: str | None = None
    hardware: Annotated[SerializeAsAny[Hardware], PlainValidator(_as_its_timing_model_has_it)]
    # The alias keeps errors in these rules apart from the file's key `toolchain`, which is only their label.
    toolchain: Toolchain = Field(alias="toolchain_rules")
    energy: Energy | None = None
    evidence: Evidence = Field(default_factory=Evidence, alias="accuracy")
    # The range of each hardware key that calibration fits, the most important first.
    calibration: dict[str, Range] | None = None
    # The kinds of work whose times were matched to the vendor's compiler, so that no fit changes their rates.
    known_work: tuple[WorkKind, ...] = ()
    # The work rates that a calibration of this device started from. Another calibration starts there again.
    start_work_rates: WorkRates | None = None
    provenance: dict[str, str] = Field(default_factory=dict)
    # The keys of the file that were set aside because they can't change a figure on this device.
    idle_keys: tuple[IdleKey, ...] = ()

    @model_validator(mode="wrap")
    @classmethod
    def _from_file_keys(cls, content: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        if not isinstance(content, Mapping):
            return validate(content)
        parts = sorted_into_parts(content, LABEL_KEYS - _TOOLCHAIN_LABELS)
        others = {key: value for key, value in parts.items() if fold_key(key) not in CLASS_KEYS}
        device = validate(others | {"class": class_in(parts)})
        device._check_provenance()
        device._check_calibration()
        return device._with_idle_keys_set_aside()

    @model_serializer
    def _as_file_keys(self) -> dict[str, Any]:
        return with_idle_keys(self.file_keys(), self.idle_keys)

    @property
    def research_design(self) -> bool:
        """Whether the chip can't be bought, so that a report never prefers it to a chip that can."""
        return self.device_class == "research"

    @property
    def processor(self) -> str:
        """The word for the part of the device that is not its host: NPU, GPU or CPU."""
        return self.hardware.processor.upper()

    def file_keys(self, *, exclude_defaults: bool = False) -> dict[str, Any]:
        """Return the content of a complete device file for this device, without its idle keys."""
        keys: dict[str, Any] = {}
        for name, field in type(self).model_fields.items():
            value = getattr(self, name)
            is_default = value == field.get_default(call_default_factory=True)
            if name != "idle_keys" and not (exclude_defaults and is_default):
                plain = _as_plain(value, exclude_defaults)
                keys |= plain if name in ("hardware", "toolchain") else {field.alias or name: plain}
        return keys

    def value_of(self, dotted_key: str) -> Any:
        """Return the value of a key such as `array.rows`, or None if this device doesn't have the key."""
        return value_at(self, self._in_its_part(tuple(dotted_key.split("."))))

    def with_value(self, key: NestedKey, value: Any) -> Self:
        return super().with_value(self._in_its_part(key), value)

    def _in_its_part(self, key: NestedKey) -> NestedKey:
        """Put `hardware` or `toolchain` in front of a key of the file that belongs to that part."""
        for part in ("hardware", "toolchain"):
            if key[0] in type(getattr(self, part)).model_fields:
                return (part, *key)
        return key

    def _check_provenance(self) -> None:
        for key, origin in self.provenance.items():
            if not origin.casefold().startswith(("published", "fitted", "assumed")):
                raise key_error(("provenance", key), "should start with published, fitted or assumed.")

    def _check_calibration(self) -> None:
        ranges = self.calibration or {}
        if len(ranges) > MAX_PARAMETERS:
            raise key_error(("calibration",), f"may list {MAX_PARAMETERS} parameters at most.")
        for key, bounds in ranges.items():
            section_name, _, name = key.rpartition(".")
            section = self.value_of(section_name) if section_name else self.hardware
            if section is None:
                raise key_error(("calibration", key), f"the device has no `{section_name}`.")
            for end in (bounds.low, bounds.high):
                if isinstance(section, DeviceSection) and not _accepts(section, name, end):
                    raise key_error(
                        ("calibration", key), f"the range reaches {end:g}, which `{key}` can't be."
                    )

    def _with_idle_keys_set_aside(self) -> Self:
        """Return the device with each idle key at its default, and with the file's value in `idle_keys`."""
        device, idle = self, list(self.idle_keys)
        for key, reason in self._idle_candidates():
            section = value_at(device, device._in_its_part(key)[:-1])
            default = type(section).model_fields[key[-1]].get_default(call_default_factory=True)
            if (value := getattr(section, key[-1])) != default:
                idle.append(IdleKey(key, _as_plain(value, exclude_defaults=True), reason))
                device = device.with_value(key, default)
        return device.model_copy(update={"idle_keys": tuple(idle)}) if device is not self else self

    def _idle_candidates(self) -> Iterator[tuple[NestedKey, str]]:
        for dotted, reason in (*self.hardware.idle_key_candidates(), *self.toolchain.idle_key_candidates()):
            # An operator's name under `limits` may itself have dots, as in `com.microsoft.Gelu`.
            head, _, rest = dotted.partition(".")
            yield tuple(filter(None, (head, *rest.rsplit(".", 1)))), reason


def with_idle_keys(content: dict[str, Any], idle_keys: tuple[IdleKey, ...]) -> dict[str, Any]:
    """Put idle keys back into the content of a device file, in place, and return that content."""
    for (*sections, name), value, _ in idle_keys:
        target = content
        for section in sections:
            target[section] = target = dict(target.get(section) or {})
        target[name] = value
    return content


def _accepts(section: DeviceSection, name: str, value: float) -> bool:
    """Return whether the value lies within the bounds that the section's schema gives this key."""
    bounds = type(section).model_fields[name].metadata
    return all(getattr(bound, "ge", value) <= value <= getattr(bound, "le", value) for bound in bounds)


def _as_plain(value: Any, exclude_defaults: bool) -> Any:
    """Convert a value to the plain types of JSON."""
    if isinstance(value, DeviceSection):
        return value.model_dump(mode="json", by_alias=True, exclude_defaults=exclude_defaults, warnings=False)
    if isinstance(value, Mapping):
        return {key: _as_plain(item, exclude_defaults) for key, item in value.items()}
    return to_jsonable_python(value)
