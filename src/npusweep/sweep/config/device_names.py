"""Resolve the device names typed in a model's `devices`, or in a per-device budget, to a sweep's devices."""

from collections.abc import Mapping, Sequence
from enum import IntEnum, auto
from typing import Any, NamedTuple

from npusweep.analysis.budget import OTHER_DEVICES, Budget
from npusweep.devices.device_class import DeviceClass
from npusweep.devices.name_patterns import class_named, glob_suggestion, is_file_name, is_glob, matches
from npusweep.formats.section import KeyPath
from npusweep.formats.typed_names import fold_key, suggestion
from npusweep.formats.yaml_file import YamlFile

_MOST_LISTED = 12


class _Kind(IntEnum):
    """The ways in which a word can name devices, the most specific first."""

    DEVICE = auto()
    ENTRY = auto()
    CLASS_OR_GLOB = auto()


class _Match(NamedTuple):
    """A word as it was typed, with the full names of the devices that it stands for."""

    word: str
    kind: _Kind
    names: frozenset[str]


class DeviceNames:
    """The names by which a sweep file can refer to its own devices.

    `entries` maps each device's full name, such as `eyeriss[sram_kib=256]`, to the names of the entry that
    produced it, such as `eyeriss`. An entry's name refers to all the devices of that entry. A class or
    a glob selects among the sweep's devices.
    """

    def __init__(
        self, entries: Mapping[str, Sequence[str]], classes: Mapping[str, DeviceClass | None], file: YamlFile
    ) -> None:
        self._entries = entries
        self._classes = classes
        self._file = file

    def targets(self, typed: Sequence[str], place: KeyPath) -> tuple[str, ...]:
        """Return the full names of the devices that the `typed` names refer to, in the sweep's order."""
        named = {name for at, word in enumerate(typed) for name in self._match(word, (*place, at)).names}
        return tuple(name for name in self._entries if name in named)

    def resolved(self, budget: Budget, place: KeyPath, targets: Sequence[str] = ()) -> Budget:
        """Return the budget with its per-device limits keyed by the devices' full names.

        `targets` is the `devices` list of the model that the budget belongs to, if the model has such a list.
        """
        return budget.with_devices(lambda key, limits: self._by_name(limits, (*place, key), targets))

    def _by_name(self, limits: Mapping[str, Any], place: KeyPath, targets: Sequence[str]) -> dict[str, Any]:
        """Key the limits by full name. Of several limits for one device, the most specific applies."""
        rest = [word for word in limits if fold_key(word) == OTHER_DEVICES]
        if len(rest) > 1:
            raise self._file.error((*place, rest[1]), f"a second limit for '{OTHER_DEVICES}'; keep one.")
        found = [self._match(word, (*place, word)) for word in limits if word not in rest]
        for word, _, names in found:
            if targets and names.isdisjoint(targets):
                cause = f"'{word}' is not among the model's `devices`, so this limit would never be checked."
                raise self._file.error((*place, word), cause)
        by_name = {OTHER_DEVICES: limits[rest[0]]} if rest else {}
        for name in self._entries:
            if not (rivals := _most_specific([one for one in found if name in one.names])):
                continue
            first, *others = rivals
            for other in others:
                if first.kind < _Kind.CLASS_OR_GLOB:
                    raise self._file.error((*place, other.word), f"a second limit for '{name}'; keep one.")
                if limits[other.word] != limits[first.word] and (not targets or name in targets):
                    cause = f"'{first.word}' gives '{name}' another limit. Add a limit for '{name}' itself."
                    raise self._file.error((*place, other.word), cause)
            by_name[name] = limits[first.word]
        return by_name

    def _match(self, word: str, place: KeyPath) -> _Match:
        """Return the devices that a word names. It is a class or a glob only if nothing has it as a name."""
        key, entries = fold_key(word), self._entries
        names_by_kind = {
            _Kind.DEVICE: [name for name in entries if fold_key(name) == key],
            _Kind.ENTRY: [name for name, words in entries.items() if key in map(fold_key, words)],
            _Kind.CLASS_OR_GLOB: [name for name in entries if self._selects(word, name)],
        }
        for kind, names in names_by_kind.items():
            if names:
                return _Match(word, kind, frozenset(names))
        raise self._file.error(place, self._why_unmatched(word))

    def _selects(self, word: str, name: str) -> bool:
        if device_class := class_named(word):
            return self._classes[name] == device_class
        # Only a glob of files is matched against the paths, so that a folder's name can't select a device.
        words = self._entries[name] if is_file_name(word) else self._entries[name][:1]
        return is_glob(word) and any(matches(word, one) for one in (name, *words))

    def _why_unmatched(self, word: str) -> str:
        listed = list(dict.fromkeys(words[0] for words in self._entries.values()))
        more = " and others" if len(listed) > _MOST_LISTED else ""
        listing = f" Its devices are: {', '.join(listed[:_MOST_LISTED])}{more}."
        if device_class := class_named(word):
            return f"none of the sweep's `devices` has the class {device_class}.{listing}"
        if is_glob(word):
            return (
                f"none of the sweep's `devices` matches '{word}'.{glob_suggestion(word, listed) or listing}"
            )
        hint = suggestion(word, [*filter(None, self._classes.values()), *listed]) or listing
        return f"'{word}' is not among the sweep's `devices`.{hint}"


def _most_specific(found: Sequence[_Match]) -> list[_Match]:
    """Return the matches of the most specific kind, without a class or glob that contains a narrower one."""
    kind = min((one.kind for one in found), default=None)
    rivals = [one for one in found if one.kind is kind]
    if kind is not _Kind.CLASS_OR_GLOB:
        return rivals
    return [one for one in rivals if not any(other.names < one.names for other in rivals)]
