"""Unique names for nodes and tensors. ONNX lets subgraphs reuse a name, and lets nodes be unnamed."""

from collections.abc import Sequence


class Names:
    """A source of unique names. A name that is taken gets `separator` and a number, counted from `first`."""

    def __init__(self, separator: str, first: int) -> None:
        self._separator = separator
        self._first = first
        self._next_number: dict[str, int] = {}

    def __contains__(self, name: object) -> bool:
        return name in self._next_number

    def reserve(self, names: Sequence[str | None]) -> list[int]:
        """Mark the names as taken, and return the indices of the names that were taken already."""
        clashes = []
        for place, name in enumerate(names):
            if name in self._next_number:
                clashes.append(place)
            elif name:
                self._next_number[name] = self._first
        return clashes

    def take(self, stem: str) -> str:
        name = stem
        while name in self._next_number:
            name = f"{stem}{self._separator}{self._next_number[stem]}"
            self._next_number[stem] += 1
        self._next_number[name] = self._first
        return name
