"""Align two sequences as a diff does, by their longest common subsequence (LCS).

`difflib` takes minutes on a network's long and repetitive list of layers. This is the bit-parallel form of
the dynamic-programming table: each row is one integer, with a 0 bit wherever the LCS length increases.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence

# This many bits make a table of 32 MiB. Longer sequences are split in halves that are aligned separately, so
# that time and memory stay linear.
_MAX_CELLS = 2**28


def aligned(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """Return the index in `old` and the index in `new` of each item of the common subsequence, in order."""
    # Networks repeat their blocks, so many alignments are equally long. The most likely one matches the
    # common prefix and suffix, so those are matched first.
    head = _common_length(old, new)
    tail = _common_length(old[head:][::-1], new[head:][::-1])
    old_end, new_end = len(old) - tail, len(new) - tail
    middle = _common_subsequence(old[head:old_end], new[head:new_end])
    return [
        *((at, at) for at in range(head)),
        *((head + in_old, head + in_new) for in_old, in_new in middle),
        *((old_end + at, new_end + at) for at in range(tail)),
    ]


def _common_length(old: Sequence[Hashable], new: Sequence[Hashable]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((at for at, (one, other) in pairs if one != other), min(len(old), len(new)))


def _common_subsequence(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    if len(old) * len(new) > _MAX_CELLS:
        old_half, new_half = len(old) // 2, len(new) // 2
        second = aligned(old[old_half:], new[new_half:])
        return [
            *aligned(old[:old_half], new[:new_half]),
            *((old_half + in_old, new_half + in_new) for in_old, in_new in second),
        ]
    wanted = set(new)
    places: dict[Hashable, int] = defaultdict(int)
    for at, item in enumerate(old):
        if item in wanted:
            places[item] |= 1 << at
    ones = (1 << len(old)) - 1
    rows = [ones]
    for item in new:
        row = rows[-1]
        hits = row & places[item]
        rows.append(((row + hits) | (row - hits)) & ones)
    found = []
    in_old, in_new = len(old) - 1, len(new) - 1
    while in_old >= 0 and in_new >= 0:
        if old[in_old] == new[in_new]:
            found.append((in_old, in_new))
            in_old, in_new = in_old - 1, in_new - 1
        elif rows[in_new + 1] >> in_old & 1:
            in_old -= 1
        else:
            in_new -= 1
    return found[::-1]
