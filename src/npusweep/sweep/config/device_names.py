"""Find the devices of a sweep that a model's `devices`, or a budget's keys, name."""

from collections.abc import Mapping, Sequence
from typing import Any

from npusweep.analysis.budget import OTHER_DEVICES, Budget
from npusweep.formats.section import KeyPath
from npusweep.formats.typed_names import fold_key, suggestion
from npusweep.formats.yaml_file import YamlFile

_MOST_LISTED = 12


class DeviceNames:
    """`entries` has, for each device's name in the results, the words that stand for its whole entry."""

    def __init__(self, entries: Mapping[str, Sequence[str]], file: YamlFile) -> None:
        self._entries = entries
        self._file = file

    def targets(self, typed: Sequence[str], place: KeyPath) -> tuple[str, ...]:
        """In the sweep's order."""
        named = {name for at, word in enumerate(typed) for name in self._named_by(word, (*place, at))}
        return tuple(name for name in self._entries if name in named)

    def resolved(self, budget: Budget, place: KeyPath, targets: Sequence[str] = ()) -> Budget:
        """`targets` are the `devices` of the model that it is for, if that has any."""
        return budget.with_devices(lambda key, limits: self._by_name(limits, (*place, key), targets))

    def _by_name(self, limits: Mapping[str, Any], place: KeyPath, targets: Sequence[str]) -> dict[str, Any]:
        """A device's own name wins over the word for its entry."""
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
        """A device's own name is not also the word for the entries that edit it."""
        names = [name for name in self._entries if fold_key(name) == fold_key(word)] or [
            name for name, words in self._entries.items() if fold_key(word) in map(fold_key, words)
        ]
        if not names:
            listed = list(dict.fromkeys(words[0] for words in self._entries.values()))
            more = " and others" if len(listed) > _MOST_LISTED else ""
            hint = suggestion(word, listed) or f" Its devices are: {', '.join(listed[:_MOST_LISTED])}{more}."
            raise self._file.error(place, f"'{word}' is not among the sweep's `devices`.{hint}")
        return names
