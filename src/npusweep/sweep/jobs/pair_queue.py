"""Order the pairs for the workers. A worker that stays with one model reuses much of its compiler's work."""

from collections import Counter, deque
from collections.abc import Iterator
from typing import Generic, TypeVar

Pair = TypeVar("Pair")


class PairQueue(Generic[Pair]):
    """A queue that lets `width` pairs run at a time, each of a different model while enough models wait."""

    def __init__(self, width: float) -> None:
        self._width = width
        self._waiting: dict[int, deque[Pair]] = {}
        self._running: Counter[int] = Counter()

    def add(self, model: int, pair: Pair) -> None:
        self._waiting.setdefault(model, deque()).append(pair)

    def finish(self, model: int) -> None:
        self._running -= Counter([model])

    def due(self) -> Iterator[Pair]:
        """Yield the pairs that can start, preferring the earliest model that has no pair running."""
        while self._waiting and self._running.total() < self._width:
            unattended = (model for model in self._waiting if model not in self._running)
            model = next(unattended, None)
            if model is None:
                model = max(self._waiting, key=lambda model: len(self._waiting[model]))
            pair = self._waiting[model].popleft()
            if not self._waiting[model]:
                del self._waiting[model]
            self._running[model] += 1
            yield pair
