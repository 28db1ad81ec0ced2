"""Give buffers addresses in one memory, so that no two overlap while both are live."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from typing import NamedTuple

from npusweep.compiler.memory.lifetimes import Draft, live_bytes

_TRIES = 16
# Past this many pairs of buffers that are live together, a quick packing takes the place of a tight one.
_MOST_PAIRS = 200_000


class Arena(NamedTuple):
    offsets: dict[Draft, int]
    bytes: int


def packed(drafts: Sequence[Draft]) -> Arena:
    """The tightest of a few tries, which nearly always leaves no gap at the peak."""
    neighbours = _neighbours(drafts)
    if neighbours is None:
        return _reusing_holes(drafts)
    least_bytes = max(live_bytes(drafts, 1 + max((draft.last_group for draft in drafts), default=0)))
    return min(_tries(drafts, neighbours, least_bytes), key=lambda arena: arena.bytes)


def _tries(
    drafts: Sequence[Draft], neighbours: dict[Draft, list[Draft]], least_bytes: int
) -> Iterator[Arena]:
    """The largest first, then the earliest first. Those that stick out go first in the next try."""
    by_size = sorted(drafts, key=lambda draft: -draft.bytes)
    for order in (by_size, sorted(by_size, key=lambda draft: draft.first_group)):
        for _ in range(_TRIES):
            yield (arena := _first_fit(order, neighbours))
            if arena.bytes <= least_bytes:
                return
            late = {draft for draft in order if arena.offsets[draft] + draft.bytes > least_bytes}
            order = sorted(order, key=late.__contains__, reverse=True)


def in_gaps(drafts: Sequence[Draft], arena: Arena) -> Arena:
    """Buffers that can be cut into pieces fill the lowest free addresses. They are in running order.

    Two of them are live at the same time only if they have the same lifetime.
    """
    waiting = sorted(arena.offsets, key=lambda draft: -draft.first_group)
    # A heap of the live ones' last group, start and end.
    live: list[tuple[int, int, int]] = []
    # The addresses at which a gap starts or ends, in rising order. The last gap has no end.
    edges = [0]
    pieces: dict[Draft, int] = {}

    def flip(start: int, end: int) -> None:
        """From free to taken, or back."""
        for address in (start, end):
            at = bisect_left(edges, address)
            if edges[at : at + 1] == [address]:
                del edges[at]
            else:
                edges.insert(at, address)

    def occupy(draft: Draft, offset: int) -> None:
        heappush(live, (draft.last_group, offset, offset + draft.bytes))
        flip(offset, offset + draft.bytes)

    for draft in drafts:
        while waiting and waiting[-1].first_group <= draft.last_group:
            born = waiting.pop()
            if born.last_group >= draft.first_group:
                occupy(born, arena.offsets[born])
        while live and live[0][0] < draft.first_group:
            flip(*heappop(live)[1:])
        left_bytes = draft.bytes
        while left_bytes:
            piece = draft.copy()
            piece.bytes = min(left_bytes, edges[1] - edges[0]) if len(edges) > 1 else left_bytes
            pieces[piece] = edges[0]
            occupy(piece, edges[0])
            left_bytes -= piece.bytes
    return Arena(pieces, max([arena.bytes, *(offset + piece.bytes for piece, offset in pieces.items())]))


def _neighbours(drafts: Sequence[Draft]) -> dict[Draft, list[Draft]] | None:
    neighbours: dict[Draft, list[Draft]] = {}
    live: list[Draft] = []
    pairs = 0
    for draft in sorted(drafts, key=lambda draft: draft.first_group):
        live = [other for other in live if other.last_group >= draft.first_group]
        if (pairs := pairs + len(live)) > _MOST_PAIRS:
            return None
        for other in live:
            neighbours[other].append(draft)
        neighbours[draft] = list(live)
        live.append(draft)
    return neighbours


def _first_fit(order: Sequence[Draft], neighbours: dict[Draft, list[Draft]]) -> Arena:
    offsets: dict[Draft, int] = {}
    for draft in order:
        offset = 0
        for start, size_bytes in sorted(
            (offsets[other], other.bytes) for other in neighbours[draft] if other in offsets
        ):
            if start >= offset + draft.bytes:
                break
            offset = max(offset, start + size_bytes)
        offsets[draft] = offset
    return Arena(offsets, max((offset + draft.bytes for draft, offset in offsets.items()), default=0))


def _reusing_holes(drafts: Sequence[Draft]) -> Arena:
    """In running order, each in a hole of exactly its size, or else at the end."""
    ending = sorted(drafts, key=lambda draft: -draft.last_group)
    holes: dict[int, list[int]] = defaultdict(list)
    offsets: dict[Draft, int] = {}
    end = 0
    for draft in sorted(drafts, key=lambda draft: draft.first_group):
        while ending[-1].last_group < draft.first_group:
            dead = ending.pop()
            holes[dead.bytes].append(offsets[dead])
        offsets[draft] = holes[draft.bytes].pop() if holes[draft.bytes] else end
        end = max(end, offsets[draft] + draft.bytes)
    return Arena(offsets, end)
