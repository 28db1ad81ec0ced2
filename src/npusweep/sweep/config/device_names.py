"""Resolve the device names typed in a model's `devices`, or in a per-device budget, to a sweep's devices."""

from collections.abc import Mapping, Sequence
from typing import Any

from npusweep.analysis.budget import OTHER_DEVICES, Budget
from npusweep.formats.section import KeyPath
from npusweep.formats.typed_names import fold_key, suggestion
from npusweep.formats.yaml_file import YamlFile

_MOST_LISTED = 12


class DeviceNames:
    """The names by which a sweep file can refer to its own devices.

    `entries` maps each device's full name, such as `eyeriss[sram_kib=256]`, to the names of the entry that
    produced it, such as `eyeriss`. An entry's name refers to all the devices of that entry.
    """

    def __init__(self, entries: Mapping[str, Sequence[str]], file: YamlFile) -> None:
        self._entries = entries
        self._file = file

    def targets(self, typed: Sequence[str], place: KeyPath) -> tuple[str, ...]:
        """Return the full names of the devices that the `typed` names refer to, in the sweep's order."""
        named = {name for at, word in enumerate(typed) for name in self._named_by(word, (*place, at))}
        return tuple(name for name in self._entries if name in named)

    def resolved(self, budget: Budget, place: KeyPath, targets: Sequence[str] = ()) -> Budget:
        """Return the budget with its per-device limits keyed by the devices' full names.

        `targets` is the `devices` list of the model that the budget belongs to, if the model has such a list.
        """
        return budget.with_devices(lambda key, limits: self._by_name(limits, (*place, key), targets))

    def _by_name(self, limits: Mapping[str, Any], place: KeyPath, targets: Sequence[str]) -> dict[str, Any]:
        """Key the limits by full name. A limit given for one device wins over a limit for its whole entry."""
        by_entry: dict[str, Any] = {}
        by_own_name: dict[str, Any] = {}
        for word, limit in limits.items():
            is_rest = fold_key(word) == OTHER_DEVICES
            names = [OTHER_DEVICES] if is_rest else self._named_by(word, (*place, word))
            if targets and not is_rest and set(names).isdisjoint(targets):
                cause = f"'{word}' is not among the model's `devices`, so this limit would never be checked."
                raise self._file.error((*place, word), cause)
            for name in names:
                found = by_own_name if fold_key(word) == fold_key(name) else by_entry
                if name in found:
                    raise self._file.error((*place, word), f"a second limit for '{name}'; keep one.")
                found[name] = limit
        return by_entry | by_own_name

    def _named_by(self, word: str, place: KeyPath) -> list[str]:
        """Return the device with this full name, or if there is none, every device of an entry so named."""
        names = [name for name in self._entries if fold_key(name) == fold_key(word)] or [
            name for name, words in self._entries.items() if fold_key(word) in map(fold_key, words)
        ]
        if not names:
            listed = list(dict.fromkeys(words[0] for words in self._entries.values()))
            more = " and others" if len(listed) > _MOST_LISTED else ""
            hint = suggestion(word, listed) or f" Its devices are: {', '.join(listed[:_MOST_LISTED])}{more}."
            raise self._file.error(place, f"'{word}' is not among the sweep's `devices`.{hint}")
        return names
