"""Pair up the layers of two runs by what they do, since an export may renumber every node."""

from collections.abc import Callable, Hashable, Sequence
from difflib import SequenceMatcher

from npusweep.timing.layer import Layer

Match = tuple[Layer | None, Layer | None]
# The strictest likeness first; what one leaves unmatched, the next tries within each gap.
_LIKENESSES: tuple[Callable[[Layer], Hashable], ...] = (
    lambda layer: (layer.op, layer.macs),
    lambda layer: layer.op,
)


def match_layers(before: Sequence[Layer], after: Sequence[Layer], depth: int = 0) -> list[Match]:
    """Every layer once, in running order, with None for the side that lacks it."""
    if [layer.op for layer in before] == [layer.op for layer in after]:
        return list(zip(before, after, strict=True))
    if depth == len(_LIKENESSES) or not (before and after):
        return [*((layer, None) for layer in before), *((None, layer) for layer in after)]
    old, new = (list(map(_LIKENESSES[depth], layers)) for layers in (before, after))
    # Networks repeat their blocks, and the matcher would slide one along the other; equal ends pin it.
    head = _common_length(old, new)
    tail = _common_length(old[head:][::-1], new[head:][::-1])
    old_end, new_end = len(old) - tail, len(new) - tail
    matches: list[Match] = list(zip(before[:head], after[:head], strict=True))
    matcher = SequenceMatcher(None, old[head:old_end], new[head:new_end], autojunk=False)
    for _, old_start, old_stop, new_start, new_stop in matcher.get_opcodes():
        matches += match_layers(
            before[head + old_start : head + old_stop], after[head + new_start : head + new_stop], depth + 1
        )
    return matches + list(zip(before[old_end:], after[new_end:], strict=True))


def _common_length(old: Sequence[Hashable], new: Sequence[Hashable]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((at for at, (one, other) in pairs if one != other), min(len(old), len(new)))
