"""The base class of a device file's sections, and reading and setting a key that is nested in them."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from pydantic import BaseModel

from npusweep.formats.section import Section

# The names that lead to a key from the top of a device file, such as ("array", "rows").
NestedKey = tuple[str, ...]


class DeviceSection(Section):
    """A mapping in a device file. A key that is set to `null` has its default."""

    NULL_IS_DEFAULT = True

    def with_values(self, values: Mapping[str, Any]) -> Self:
        """Return a copy in which dotted keys, such as `host.link_gb_s`, have new values.

        The values are not validated, which makes this fast enough to call in each step of a fit.
        """
        section = self
        for key, value in values.items():
            section = section.with_value(tuple(key.split(".")), value)
        return section

    def with_value(self, key: NestedKey, value: Any) -> Self:
        """Return an unvalidated copy in which one key has a new value."""
        copy: Self = _with_value(self, key, value)
        return copy


class IdleKey(NamedTuple):
    """A key that a device file sets, but that can't change any figure on this device."""

    key: NestedKey
    # The value as a file would hold it.
    value: Any
    # Why the key has no effect, as a clause such as "`cascades` is off".
    reason: str

    @property
    def dotted(self) -> str:
        return ".".join(self.key)


def value_at(section: Any, key: NestedKey) -> Any:
    """Return the value of a nested key, or None if the key or a section on the way to it is absent."""
    for name in key:
        section = section.get(name) if isinstance(section, Mapping) else getattr(section, name, None)
    return section


def _with_value(target: BaseModel | dict[str, Any], key: NestedKey, value: Any) -> Any:
    name, *inner = key
    if inner:
        value = _with_value(value_at(target, (name,)), tuple(inner), value)
    return target | {name: value} if isinstance(target, dict) else target.model_copy(update={name: value})
