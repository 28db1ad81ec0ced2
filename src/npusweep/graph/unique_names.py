"""Unique names for nodes and tensors. ONNX lets bodies reuse a name, and nodes need none."""


class Names:
    """Hands out each name once. A repeat gets `separator` and a number, counted from `first`."""

    def __init__(self, separator: str, first: int) -> None:
        self._separator = separator
        self._first = first
        self._next_number: dict[str, int] = {}

    def __contains__(self, name: object) -> bool:
        return name in self._next_number

    def take(self, stem: str) -> str:
        name = stem
        while name in self._next_number:
            name = f"{stem}{self._separator}{self._next_number[stem]}"
            self._next_number[stem] += 1
        self._next_number[name] = self._first
        return name
