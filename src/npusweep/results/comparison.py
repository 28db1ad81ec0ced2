"""What changed between two runs, and why.

Pairs are matched by name. Their layers are matched by operator and MACs, since an export may rename them.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from math import isclose

from pydantic import ValidationError

from npusweep.devices.device import Device
from npusweep.devices.seal import LABEL_KEYS, hardware_of
from npusweep.results.baseline import StoredRun
from npusweep.results.manifest import Manifest
from npusweep.results.records import PairKey
from npusweep.results.schema import Cause, ChangeRow, ChangeVerdict, ResultRow
from npusweep.timing.layer import Layer

# Simulation is deterministic, so this only absorbs the rounding of a sum.
_SAME = 1e-9
_MAX_LAYERS = 10
_SHARE_TO_EXPLAIN = 0.9
_MAX_CALLOUTS = 5

Match = tuple[Layer | None, Layer | None]
# What two layers must share to be matched, strictest first. The next is tried in the gaps that one leaves.
_LIKENESSES: tuple[Callable[[Layer], Hashable], ...] = (
    lambda layer: (layer.op, layer.macs),
    lambda layer: layer.op,
)


def compare_runs(before: StoredRun | None, after: StoredRun) -> list[ChangeRow]:
    """A row for each pair of either run, those of `after` first."""
    old, new = _by_pair(before.manifest) if before else {}, _by_pair(after.manifest)
    edited = _edited_devices(before.manifest, after.manifest) if before else set()
    rows = [
        _change(before, after, old[key], row, edited)
        if before and key in old
        else _row(row, "new", None, row)
        for key, row in new.items()
    ]
    return rows + [_row(row, "removed", row, None) for key, row in old.items() if key not in new]


def incomparable(after: Manifest, reason: str) -> list[ChangeRow]:
    return [replace(_row(row, "not comparable", None, row), notes=(reason,)) for row in after.results]


def _by_pair(manifest: Manifest) -> dict[PairKey, ResultRow]:
    return {row.key: row for row in manifest.results}


def _row(pair: ResultRow, verdict: ChangeVerdict, old: ResultRow | None, new: ResultRow | None) -> ChangeRow:
    return ChangeRow(
        model=pair.model,
        device=pair.device,
        variant=pair.variant,
        verdict=verdict,
        before_ms=old.latency_ms if old else None,
        after_ms=new.latency_ms if new else None,
        notes=(new.error,) if new and new.error else (),
    )


def _change(
    before: StoredRun, after: StoredRun, old: ResultRow, new: ResultRow, edited: set[str]
) -> ChangeRow:
    cause = _causes(before.manifest, after.manifest, new, edited)
    if old.latency_ms is None or new.latency_ms is None:
        if old.status == new.status:
            return _row(new, "not comparable", old, new)
        return replace(_row(new, "fixed" if new.status == "ok" else "newly failing", old, new), cause=cause)
    if not cause and old.latency_ms == new.latency_ms:
        return replace(_row(new, "unchanged", old, new), delta_ms=0.0, delta_percent=0.0)
    matches = _match_layers(before.layers.get(new.key, ()), after.layers.get(new.key, ()))
    notes = _callouts(matches, old, new)
    if isclose(old.latency_ms, new.latency_ms, rel_tol=_SAME):
        return replace(_row(new, "unchanged", old, new), delta_ms=0.0, delta_percent=0.0, notes=notes)
    delta_ms = new.latency_ms - old.latency_ms
    movers = _largest_movers(matches, _SAME * new.latency_ms)
    return replace(
        _row(new, "slower" if delta_ms > 0 else "faster", old, new),
        cause=cause,
        delta_ms=delta_ms,
        delta_percent=100 * delta_ms / old.latency_ms if old.latency_ms else None,
        layers=tuple(name for name, _ in movers),
        layer_deltas_ms=tuple(layer_ms for _, layer_ms in movers),
        notes=notes,
    )


def _edited_devices(before: Manifest, after: Manifest) -> set[str]:
    """Those that may give other latencies than before. A new `accuracy` or description can't."""
    names = {name for name, found in after.device_hashes.items() if before.device_hashes.get(name) != found}
    return {
        name for name in names if not (old := _timing_keys(before, name)) or old != _timing_keys(after, name)
    }


def _timing_keys(run: Manifest, name: str) -> dict[str, object] | None:
    """None if the stored device can't be read, as when a later npusweep wrote it."""
    stored = {key: value for key, value in run.devices.get(name, {}).items() if key not in LABEL_KEYS}
    try:
        device = Device.model_validate(stored | {"name": name})
    except ValidationError:
        return None
    return hardware_of(device) | {"precision": device.precision}


def _causes(before: Manifest, after: Manifest, row: ResultRow, edited: set[str]) -> tuple[Cause, ...]:
    """Which of a pair's inputs have another hash than before."""

    def inputs(run: Manifest) -> dict[Cause, str | None]:
        return {
            "model": run.model_hashes.get(row.model),
            "device": run.device_hashes.get(row.device) if row.device in edited else None,
            "settings": run.settings_hashes.get(row.model, {}).get(row.variant),
            "npusweep": run.code_hash,
        }

    old, new = inputs(before), inputs(after)
    return tuple(cause for cause in new if old[cause] != new[cause])


def _largest_movers(matches: Sequence[Match], noise_ms: float) -> list[tuple[str, float]]:
    """The layers whose time changed most, by their newer names, until most of the change is explained."""
    deltas = [
        (layer.layer, (new.latency_ms if new else 0) - (old.latency_ms if old else 0))
        for old, new in matches
        if (layer := new or old)
    ]
    deltas = sorted((delta for delta in deltas if abs(delta[1]) > noise_ms), key=lambda delta: -abs(delta[1]))
    unexplained_ms = _SHARE_TO_EXPLAIN * sum(abs(delta_ms) for _, delta_ms in deltas)
    movers = []
    for delta in deltas[:_MAX_LAYERS]:
        if unexplained_ms > 0:
            movers.append(delta)
        unexplained_ms -= abs(delta[1])
    return movers


def _callouts(matches: Sequence[Match], old: ResultRow, new: ResultRow) -> tuple[str, ...]:
    found = [
        *(["no longer fits"] if old.fits is not False and new.fits is False else []),
        *_new_fallbacks_and_conversions(matches),
    ]
    more = len(found) - _MAX_CALLOUTS
    return (*found[:_MAX_CALLOUTS], *([f"and {more} more"] if more > 0 else []))


def _new_fallbacks_and_conversions(matches: Sequence[Match]) -> Iterator[str]:
    for old, new in matches:
        if new and new.fallback_reason and not (old and old.fallback_reason):
            yield f"new host fallback: {new.layer} ({new.fallback_reason})"
        elif new and new.role == "conversion" and old is None:
            yield f"new conversion: {new.layer}"


def _match_layers(before: Sequence[Layer], after: Sequence[Layer], depth: int = 0) -> list[Match]:
    """Align the two lists as a diff does. Each layer comes once, with None for a side that lacks it."""
    if [layer.op for layer in before] == [layer.op for layer in after]:
        return list(zip(before, after, strict=True))
    if depth == len(_LIKENESSES) or not (before and after):
        return [*((layer, None) for layer in before), *((None, layer) for layer in after)]
    old, new = (list(map(_LIKENESSES[depth], layers)) for layers in (before, after))
    # Networks repeat their blocks, so the matcher could align the wrong ones. Equal ends are matched first.
    head = _common_length(old, new)
    tail = _common_length(old[head:][::-1], new[head:][::-1])
    old_end, new_end = len(old) - tail, len(new) - tail
    matches: list[Match] = list(zip(before[:head], after[:head], strict=True))
    matcher = SequenceMatcher(None, old[head:old_end], new[head:new_end], autojunk=False)
    for _, old_start, old_stop, new_start, new_stop in matcher.get_opcodes():
        matches += _match_layers(
            before[head + old_start : head + old_stop], after[head + new_start : head + new_stop], depth + 1
        )
    return matches + list(zip(before[old_end:], after[new_end:], strict=True))


def _common_length(old: Sequence[Hashable], new: Sequence[Hashable]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((at for at, (one, other) in pairs if one != other), min(len(old), len(new)))
