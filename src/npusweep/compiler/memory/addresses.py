"""Give buffers addresses in one memory, so that no two buffers overlap while both are live."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from typing import NamedTuple

from npusweep.compiler.memory.lifetimes import LiveRange, live_bytes

_TRIES = 16
# If more pairs of buffers than this are live together, a quick packing is used instead of a tight one.
_MOST_PAIRS = 200_000


class Arena(NamedTuple):
    """The address of each buffer in one memory, and the size of memory that the buffers span."""

    offsets: dict[LiveRange, int]
    bytes: int


def packed(live_ranges: Sequence[LiveRange]) -> Arena:
    """Return the tightest of several first-fit packings, which nearly always leaves no gap at the peak."""
    neighbours = _neighbours(live_ranges)
    if neighbours is None:
        return _reusing_holes(live_ranges)
    least_bytes = max(
        live_bytes(live_ranges, 1 + max((live_range.last_group for live_range in live_ranges), default=0))
    )
    return min(_tries(live_ranges, neighbours, least_bytes), key=lambda arena: arena.bytes)


def _tries(
    live_ranges: Sequence[LiveRange], neighbours: dict[LiveRange, list[LiveRange]], least_bytes: int
) -> Iterator[Arena]:
    """Yield first-fit packings, until one needs no more than the lower bound `least_bytes`.

    The buffers are ordered first by size and then by start. After each try, the buffers that ended above the
    lower bound move to the front.
    """
    by_size = sorted(live_ranges, key=lambda live_range: -live_range.bytes)
    for order in (by_size, sorted(by_size, key=lambda live_range: live_range.first_group)):
        for _ in range(_TRIES):
            yield (arena := _first_fit(order, neighbours))
            if arena.bytes <= least_bytes:
                return
            late = {
                live_range
                for live_range in order
                if arena.offsets[live_range] + live_range.bytes > least_bytes
            }
            order = sorted(order, key=late.__contains__, reverse=True)


def in_gaps(live_ranges: Sequence[LiveRange], arena: Arena) -> Arena:
    """Place buffers that can be split into pieces at the lowest addresses which `arena` leaves free.

    The buffers must be in running order. Two of them may be live together only if they have the same
    lifetime.
    """
    waiting = sorted(arena.offsets, key=lambda live_range: -live_range.first_group)
    # A heap with the last group, the start address and the end address of each live buffer.
    live: list[tuple[int, int, int]] = []
    # The addresses at which a gap starts or ends, in rising order. The last gap has no end.
    edges = [0]
    pieces: dict[LiveRange, int] = {}

    def flip(start: int, end: int) -> None:
        """Mark a range of addresses as taken if it was free, and as free if it was taken."""
        for address in (start, end):
            at = bisect_left(edges, address)
            if edges[at : at + 1] == [address]:
                del edges[at]
            else:
                edges.insert(at, address)

    def occupy(live_range: LiveRange, offset: int) -> None:
        heappush(live, (live_range.last_group, offset, offset + live_range.bytes))
        flip(offset, offset + live_range.bytes)

    for live_range in live_ranges:
        while waiting and waiting[-1].first_group <= live_range.last_group:
            born = waiting.pop()
            if born.last_group >= live_range.first_group:
                occupy(born, arena.offsets[born])
        while live and live[0][0] < live_range.first_group:
            flip(*heappop(live)[1:])
        left_bytes = live_range.bytes
        while left_bytes:
            piece = live_range.copy()
            piece.bytes = min(left_bytes, edges[1] - edges[0]) if len(edges) > 1 else left_bytes
            pieces[piece] = edges[0]
            occupy(piece, edges[0])
            left_bytes -= piece.bytes
    return Arena(pieces, max([arena.bytes, *(offset + piece.bytes for piece, offset in pieces.items())]))


def _neighbours(live_ranges: Sequence[LiveRange]) -> dict[LiveRange, list[LiveRange]] | None:
    """Map each buffer to those that are live together with it, or return None if there are too many."""
    neighbours: dict[LiveRange, list[LiveRange]] = {}
    live: list[LiveRange] = []
    pairs = 0
    for live_range in sorted(live_ranges, key=lambda live_range: live_range.first_group):
        live = [other for other in live if other.last_group >= live_range.first_group]
        if (pairs := pairs + len(live)) > _MOST_PAIRS:
            return None
        for other in live:
            neighbours[other].append(live_range)
        neighbours[live_range] = list(live)
        live.append(live_range)
    return neighbours


def _first_fit(order: Sequence[LiveRange], neighbours: dict[LiveRange, list[LiveRange]]) -> Arena:
    offsets: dict[LiveRange, int] = {}
    for live_range in order:
        offset = 0
        for start, size_bytes in sorted(
            (offsets[other], other.bytes) for other in neighbours[live_range] if other in offsets
        ):
            if start >= offset + live_range.bytes:
                break
            offset = max(offset, start + size_bytes)
        offsets[live_range] = offset
    return Arena(
        offsets, max((offset + live_range.bytes for live_range, offset in offsets.items()), default=0)
    )


def _reusing_holes(live_ranges: Sequence[LiveRange]) -> Arena:
    """Pack buffers in running order, each into a freed hole of exactly its size, or else at the end."""
    ending = sorted(live_ranges, key=lambda live_range: -live_range.last_group)
    holes: dict[int, list[int]] = defaultdict(list)
    offsets: dict[LiveRange, int] = {}
    end = 0
    for live_range in sorted(live_ranges, key=lambda live_range: live_range.first_group):
        while ending[-1].last_group < live_range.first_group:
            dead = ending.pop()
            holes[dead.bytes].append(offsets[dead])
        offsets[live_range] = holes[live_range.bytes].pop() if holes[live_range.bytes] else end
        end = max(end, offsets[live_range] + live_range.bytes)
    return Arena(offsets, end)
