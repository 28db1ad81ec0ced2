"""Reuse what was worked out for one device on another that agrees in every key that the work looked at.

The keys are not declared. They are noted as the work reads them, so a new key can't be forgotten.
"""

from collections.abc import Callable
from copy import deepcopy
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar, TypeVarTuple, cast

from npusweep.devices.device import Device
from npusweep.formats.section import Section

Inputs = TypeVarTuple("Inputs")
Result = TypeVar("Result")

# For each function. A graph is compiled once for each choice of rewrites, and any of them may win.
_MOST_RESULTS = 8


class _Known(NamedTuple):
    inputs: tuple[object, ...]
    # By their dotted paths. A section comes before its keys, so one that is absent ends a comparison.
    reads: dict[str, object]
    result: Any


class Reuse:
    """It starts with the results of `earlier`, and adds none to them."""

    def __init__(self, device: Device, earlier: "Reuse | None" = None) -> None:
        self._device = device
        self._subject: object = earlier._subject if earlier else None
        self._known: dict[object, tuple[_Known, ...]] = dict(earlier._known) if earlier else {}

    def switch_to(self, subject: object) -> None:
        """Forget the results for any other, since `==` overlooks details in which two graphs may differ."""
        if subject is not self._subject:
            self._subject, self._known = subject, {}

    def __call__(self, function: Callable[[Device, *Inputs], Result], *inputs: *Inputs) -> Result:
        """`function` must depend on its arguments alone, and its result must not hold on to the device."""
        device, results = self._device, self._known.get(function, ())
        for known in results:
            if known.inputs == inputs and all(
                attrgetter(key)(device) == known.reads[key] for key in known.reads
            ):
                return cast(Result, known.result)
        reads: dict[str, object] = {}
        result = function(cast(Device, _Watched(device, "", reads)), *inputs)
        self._known[function] = (_Known(inputs, reads, result), *results[: _MOST_RESULTS - 1])
        return result


class _Watched:
    """Stands in for a device or one of its sections. Only the first look at a key comes through here."""

    def __init__(self, section: Section, prefix: str, reads: dict[str, object]) -> None:
        self._section, self._prefix, self._reads = section, prefix, reads

    def __getattr__(self, name: str) -> object:
        section, prefix = self._section, self._prefix
        value: object
        if name in vars(section):
            value = getattr(section, name)
            if isinstance(value, Section):
                self._reads[f"{prefix}{name}.__class__"] = type(value)
                value = _Watched(value, f"{prefix}{name}.", self._reads)
            else:
                # A copy, since a mapping can be edited even in a frozen section.
                self._reads[prefix + name] = dict(value) if isinstance(value, dict) else value
        elif hasattr(Section, name):
            # One of pydantic's own methods, which may look at every key.
            self._reads[f"{prefix}__dict__"] = deepcopy(vars(section))
            value = getattr(section, name)
        else:
            # A property or a method runs on the stand-in, so that what it reads is noted too.
            value = getattr(type(section), name).__get__(self)
        setattr(self, name, value)
        return value

    def __eq__(self, other: object) -> bool:
        raise TypeError("Compare a watched device's keys, and not its sections.")
