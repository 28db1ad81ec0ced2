"""The `budget` section: what a model must keep within, on every device or on each."""

from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, Discriminator, Tag

from npusweep.formats.field_types import Positive
from npusweep.formats.section import Section

# In a limit that is given per device, the key for the devices that it doesn't name.
OTHER_DEVICES = "default"

Limit = TypeVar("Limit")
# Discriminated, so that a mistake is reported for the form that was written.
PerDevice = Annotated[
    Annotated[Limit, Tag("(one)")] | Annotated[dict[str, Limit], Tag("(each)")],
    Discriminator(lambda value: "(each)" if isinstance(value, Mapping) else "(one)"),
]
# `null` switches any limit off.
Switch = Annotated[bool, BeforeValidator(lambda value: False if value is None else value)]


class BudgetLimits(Section):
    """A budget on one device."""

    latency_ms: float | None = None
    peak_sram_kib: float | None = None
    energy_mj: float | None = None
    weights_kib: float | None = None
    no_fallback: bool = False
    fits: bool = False


class Budget(Section):
    """Each limit is one value, or a mapping from devices' names to values."""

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
        """The shared budget with this one's limits in place of its own, on the devices that they are for."""
        own = {key: getattr(self, key) for key in self.model_fields_set}
        for key, limit in own.items():
            if isinstance(limit, dict) and OTHER_DEVICES not in limit and getattr(shared, key):
                own[key] = _by_device(getattr(shared, key)) | limit
        return shared.model_copy(update=own)

    def taken_over(self, device: str, from_devices: Sequence[str]) -> "Budget":
        """With the strictest of the other devices' limits for this one."""

        def strictest(key: str, by_device: dict[str, Any]) -> dict[str, Any]:
            limits = [limit for name in from_devices if (limit := getattr(self.on(name), key))]
            return by_device | {device: min(limits, default=getattr(BudgetLimits(), key))}

        return self.with_devices(strictest)

    def lacks_limit_on(self, device: str) -> bool:
        """Whether a limit that is given per device says nothing of this one."""
        return any(isinstance(one, dict) and not one.keys() & {device, OTHER_DEVICES} for _, one in self)

    def with_devices(self, resolve: Callable[[str, dict[str, Any]], dict[str, Any]]) -> "Budget":
        """With `resolve(key, mapping)` in place of each limit that is given per device."""
        return self.model_copy(
            update={key: resolve(key, limit) for key, limit in self if isinstance(limit, dict)}
        )


def _by_device(limit: object) -> dict[str, Any]:
    return limit if isinstance(limit, dict) else {OTHER_DEVICES: limit}
