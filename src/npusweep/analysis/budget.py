"""The `budget` section of a sweep file: the limits that a model must meet, on all devices or on each."""

from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, Discriminator, Tag

from npusweep.formats.field_types import Positive
from npusweep.formats.section import Section

# In a limit that is given per device, this key holds the value for the devices that are not named.
OTHER_DEVICES = "default"

Limit = TypeVar("Limit")
# The union is discriminated so that pydantic reports a mistake only for the form that the user wrote.
PerDevice = Annotated[
    Annotated[Limit, Tag("(one)")] | Annotated[dict[str, Limit], Tag("(each)")],
    Discriminator(lambda value: "(each)" if isinstance(value, Mapping) else "(one)"),
]
# A true-or-false limit. As with any other limit, `null` switches it off.
Switch = Annotated[bool, BeforeValidator(lambda value: False if value is None else value)]


class BudgetLimits(Section):
    """The limits that apply to a model on one device."""

    latency_ms: float | None = None
    peak_sram_kib: float | None = None
    energy_mj: float | None = None
    weights_kib: float | None = None
    no_fallback: bool = False
    fits: bool = False


class Budget(Section):
    """A model's limits. Each limit is either one value, or a mapping from device names to values."""

    latency_ms: PerDevice[Positive | None] = None
    peak_sram_kib: PerDevice[Positive | None] = None
    energy_mj: PerDevice[Positive | None] = None
    weights_kib: PerDevice[Positive | None] = None
    no_fallback: PerDevice[Switch] = False
    fits: PerDevice[Switch] = False

    def on(self, device: str) -> BudgetLimits:
        limits = {}
        for key, limit in self:
            by_device = _by_device(limit)
            if name := next((name for name in (device, OTHER_DEVICES) if name in by_device), None):
                limits[key] = by_device[name]
        return BudgetLimits.model_construct(**limits)

    def over(self, shared: "Budget") -> "Budget":
        """Return the `shared` budget overridden by this budget's limits.

        A limit that is given per device overrides the shared limit only on the devices that it names.
        """
        own = {key: getattr(self, key) for key in self.model_fields_set}
        for key, limit in own.items():
            if isinstance(limit, dict) and OTHER_DEVICES not in limit and getattr(shared, key):
                own[key] = _by_device(getattr(shared, key)) | limit
        return shared.model_copy(update=own)

    def taken_over(self, device: str, from_devices: Sequence[str]) -> "Budget":
        """Return the budget with the strictest per-device limits of `from_devices` set for `device`."""

        def strictest(key: str, by_device: dict[str, Any]) -> dict[str, Any]:
            limits = [limit for name in from_devices if (limit := getattr(self.on(name), key))]
            return by_device | {device: min(limits, default=getattr(BudgetLimits(), key))}

        return self.with_devices(strictest)

    def lacks_limit_on(self, device: str) -> bool:
        """Return whether any per-device limit has neither a value for `device` nor a default."""
        return any(isinstance(one, dict) and not one.keys() & {device, OTHER_DEVICES} for _, one in self)

    def with_devices(self, resolve: Callable[[str, dict[str, Any]], dict[str, Any]]) -> "Budget":
        """Return the budget with each per-device limit replaced by `resolve(key, values_by_device)`."""
        return self.model_copy(
            update={key: resolve(key, limit) for key, limit in self if isinstance(limit, dict)}
        )


def _by_device(limit: object) -> dict[str, Any]:
    return limit if isinstance(limit, dict) else {OTHER_DEVICES: limit}
