"""Reuse a result from one device on another device, if the two agree in every key that the result needed.

A function doesn't declare the device keys that it depends on. They are recorded as it reads them, so a new
key can't be forgotten.
"""

from collections.abc import Callable
from copy import deepcopy
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar, TypeVarTuple, cast

from npusweep.devices.device import Device
from npusweep.formats.section import Section

Inputs = TypeVarTuple("Inputs")
Result = TypeVar("Result")

# The number of results that are kept for each function. A graph is compiled once for each set of
# alternatives, and the results for any of those sets may be needed again.
_MOST_RESULTS = 8


class _Known(NamedTuple):
    """The result of one call, with the call's arguments and the device keys that it read."""

    inputs: tuple[object, ...]
    # The value of each key that was read, by its dotted path. A section is listed before its keys, so a
    # comparison stops at a section that the other device lacks.
    reads: dict[str, object]
    result: Any


class Reuse:
    """A memo of function calls on one device.

    The memo starts with a copy of the results in `earlier`, and never changes `earlier` itself.
    """

    def __init__(self, device: Device, earlier: "Reuse | None" = None) -> None:
        self._device = device
        self._subject: object = earlier._subject if earlier else None
        self._known: dict[object, tuple[_Known, ...]] = dict(earlier._known) if earlier else {}

    def switch_to(self, subject: object) -> None:
        """Forget all results, unless they were computed for this very object (usually a graph).

        The test is for identity, because `==` overlooks some details in which two graphs may differ.
        """
        if subject is not self._subject:
            self._subject, self._known = subject, {}

    def __call__(self, function: Callable[[Device, *Inputs], Result], *inputs: *Inputs) -> Result:
        """Return `function(device, *inputs)`, from the memo if an earlier call read the same key values.

        `function` must depend on its arguments alone, and its result must not keep a reference to the device.
        """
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
    """A proxy for a device or one of its sections, which records the keys that are read.

    Each value is then stored on the proxy, so only the first read of a key goes through `__getattr__`.
    """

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
                # A mapping is copied, because it can be edited even in a frozen section.
                self._reads[prefix + name] = dict(value) if isinstance(value, dict) else value
        elif hasattr(Section, name):
            # This is one of pydantic's own methods, which may read every key of the section.
            self._reads[f"{prefix}__dict__"] = deepcopy(vars(section))
            value = getattr(section, name)
        else:
            # A property or a method is bound to the proxy, so that the keys which it reads are recorded too.
            value = getattr(type(section), name).__get__(self)
        setattr(self, name, value)
        return value

    def __eq__(self, other: object) -> bool:
        raise TypeError("Compare a watched device's keys, and not its sections.")
