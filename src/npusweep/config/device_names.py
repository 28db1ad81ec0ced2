"""Find the devices of a sweep that a model's `devices`, or a budget's keys, name."""

from collections.abc import Mapping, Sequence
from typing import Any

from npusweep.config.budget import OTHER_DEVICES, Budget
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

    def resolved(self, budget: Budget, place: KeyPath) -> Budget:
        return budget.with_devices(lambda key, limits: self._by_name(limits, (*place, key)))

    def _by_name(self, limits: Mapping[str, Any], place: KeyPath) -> dict[str, Any]:
        """A device's own name wins over the word for its entry."""
        by_entry: dict[str, Any] = {}
        by_own_name: dict[str, Any] = {}
        for word, limit in limits.items():
            is_rest = fold_key(word) == OTHER_DEVICES
            for name in [OTHER_DEVICES] if is_rest else self._named_by(word, (*place, word)):
                found = by_own_name if fold_key(word) == fold_key(name) else by_entry
                if name in found:
                    raise self._file.error((*place, word), f"a second limit for '{name}'; keep one.")
                found[name] = limit
        return by_entry | by_own_name

    def _named_by(self, word: str, place: KeyPath) -> list[str]:
        names = [
            name for name, words in self._entries.items() if fold_key(word) in map(fold_key, (name, *words))
        ]
        if not names:
            listed = list(dict.fromkeys(words[0] for words in self._entries.values()))
            more = " and others" if len(listed) > _MOST_LISTED else ""
            hint = suggestion(word, listed) or f" Its devices are: {', '.join(listed[:_MOST_LISTED])}{more}."
            raise self._file.error(place, f"'{word}' is not among the sweep's `devices`.{hint}")
        return names
