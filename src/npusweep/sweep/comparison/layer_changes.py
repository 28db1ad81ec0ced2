"""Match a pair's layers with those of an earlier result, and find the layers whose latency changed.

No single way of matching always works: an export may renumber the names, another input size changes all the
MAC counts, and operators repeat. So several ways are tried. A wrong match shows changes that didn't happen,
so the way with the smallest total change is taken.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence

from npusweep.compiler.timing.layer import Layer
from npusweep.sweep.comparison.alignment import aligned

LayerMatch = tuple[Layer | None, Layer | None]
_LayerMatchKey = Callable[[Layer], Hashable]

# The relative tolerance for comparing latencies. Simulation is deterministic, so the tolerance only has to
# absorb floating-point rounding in a sum.
ROUNDING = 1e-9
_MAX_LAYERS_LISTED = 10
_SHARE_TO_EXPLAIN = 0.9


def match_layers(before: Sequence[Layer], after: Sequence[Layer]) -> list[LayerMatch]:
    """Return (old, new) matches that cover each layer once, with None for an added or removed layer."""
    if list(map(_name_and_operator, before)) == list(map(_name_and_operator, after)):
        return list(zip(before, after, strict=True))
    noise_ms = ROUNDING * sum(layer.latency_ms for layer in (*before, *after)) or ROUNDING

    def movement(matches: Sequence[LayerMatch]) -> tuple[int, int]:
        deltas_ms = [abs(delta_ms) for _, delta_ms in _deltas(matches, noise_ms)]
        return round(sum(deltas_ms) / noise_ms), sum(old is None or new is None for old, new in matches)

    ways = (
        _by_name(before, after),
        _in_order(before, after, (_operator_and_macs, _operator)),
        _in_order(before, after, (_operator,)),
    )
    return min(ways, key=movement)


def largest_layer_changes(matches: Sequence[LayerMatch], noise_ms: float) -> list[tuple[str, float]]:
    """Return the name and latency change of the layers that changed most, enough to cover most of the change.

    A layer that is in both results is given its newer name.
    """
    deltas = sorted(_deltas(matches, noise_ms), key=lambda delta: -abs(delta[1]))
    unexplained_ms = _SHARE_TO_EXPLAIN * sum(abs(delta_ms) for _, delta_ms in deltas)
    largest = []
    for delta in deltas[:_MAX_LAYERS_LISTED]:
        if unexplained_ms > 0:
            largest.append(delta)
        unexplained_ms -= abs(delta[1])
    return largest


def new_fallbacks_and_conversions(matches: Sequence[LayerMatch]) -> Iterator[str]:
    for old, new in matches:
        if new and new.fallback_reason and not (old and old.fallback_reason):
            yield f"new host fallback: {new.layer} ({new.fallback_reason})"
        elif new and new.role == "conversion" and old is None:
            yield f"new conversion: {new.layer}"


def _deltas(matches: Sequence[LayerMatch], noise_ms: float) -> Iterator[tuple[str, float]]:
    for old, new in matches:
        delta_ms = (new.latency_ms if new else 0) - (old.latency_ms if old else 0)
        if (layer := new or old) and abs(delta_ms) > noise_ms:
            yield layer.layer, delta_ms


def _name_and_operator(layer: Layer) -> Hashable:
    return layer.layer, layer.op


def _operator_and_macs(layer: Layer) -> Hashable:
    return layer.op, layer.macs


def _operator(layer: Layer) -> Hashable:
    return layer.op


def _operator_or_own_name(layer: Layer) -> Hashable:
    """Return the operator as the match key, plus the name for a layer that the compiler inserted.

    If names are stable, two layout conversions of different tensors must not be matched with each other.
    """
    return layer.op if layer.role == "operator" else _name_and_operator(layer)


def _by_name(before: Sequence[Layer], after: Sequence[Layer]) -> list[LayerMatch]:
    """Match layers by name and operator, and then the remaining layers by operator in sequence.

    Matching by name ignores the order, because parallel branches may be scheduled differently.
    """
    namesakes: dict[Hashable, deque[int]] = defaultdict(deque)
    for at, layer in enumerate(before):
        namesakes[_name_and_operator(layer)].append(at)
    unmatched = dict(enumerate(before))
    matches: list[LayerMatch] = []
    added = []
    for layer in after:
        if places := namesakes[_name_and_operator(layer)]:
            matches.append((unmatched.pop(places.popleft()), layer))
        else:
            added.append(layer)
    return matches + _in_order(list(unmatched.values()), added, (_operator_or_own_name,))


def _in_order(
    before: Sequence[Layer], after: Sequence[Layer], match_keys: Sequence[_LayerMatchKey]
) -> list[LayerMatch]:
    """Align the layers by the first match key, and the unmatched gaps by the following, looser keys."""
    if not (match_keys and before and after):
        return [*((layer, None) for layer in before), *((None, layer) for layer in after)]
    match_key, *looser = match_keys
    matches: list[LayerMatch] = []
    old_start = new_start = 0
    for in_old, in_new in aligned(list(map(match_key, before)), list(map(match_key, after))):
        if (in_old, in_new) != (old_start, new_start):
            matches += _in_order(before[old_start:in_old], after[new_start:in_new], looser)
        matches.append((before[in_old], after[in_new]))
        old_start, new_start = in_old + 1, in_new + 1
    return matches + _in_order(before[old_start:], after[new_start:], looser)
