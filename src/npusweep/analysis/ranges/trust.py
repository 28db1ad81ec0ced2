"""A pair's range, and the ways in which it is unlike all that its device was checked on.

Each way widens the range by a pair of factors, below and above. No measurement can set them, since they stand
for what was not measured. They reach further up, because what a model of a chip leaves out mostly costs time.
"""

from collections.abc import Iterator
from functools import reduce
from math import log, log1p, log10
from typing import NamedTuple

from npusweep.analysis.notes.evidence import (
    EvidenceLost,
    EvidenceNote,
    EvidenceWithoutError,
    NeverChecked,
    OnlyThroughputChecked,
)
from npusweep.analysis.ranges.spread import NETWORKS_PER_FAMILY, Spread
from npusweep.analysis.ranges.traits import Traits
from npusweep.devices.evidence import CheckedOn, ClassRange, Evidence, Feature


def _by(faster: float, slower: float) -> Spread:
    return Spread(log(faster), log(slower))


# How far a real chip may be from its vendor's own estimate.
VENDOR_ESTIMATE = _by(1.15, 1.4)
NEW_FEATURES: dict[Feature, tuple[str, Spread]] = {
    "convolution": ("convolutions", _by(1.5, 2)),
    "depthwise": ("depthwise convolutions", _by(1.2, 1.6)),
    "convolution-3d": ("3-D convolutions", _by(1.5, 3)),
    "gating": ("activations multiplied together, as in SiLU or squeeze-and-excite", _by(1.15, 1.8)),
    "concat": ("concatenation", _by(1.1, 1.4)),
    "resize": ("resizing", _by(1.1, 1.4)),
    "recurrent": ("recurrent layers", _by(1.5, 3)),
    "attention": ("attention", _by(1.15, 1.4)),
    "transformer": ("a transformer's attention and matrix products", _by(1.5, 2.5)),
    "token-step": ("a language model's step of one token", _by(1.5, 2)),
    "activations-off-chip": ("activations off chip for lack of room", _by(1.25, 2.5)),
    "several-contexts": ("several contexts", _by(1.5, 2)),
}
UNCOUNTED_WORK = _by(1, 4)
NEW_PRECISION = _by(1.3, 1.6)
NEW_BATCH = _by(1.3, 1.3)
# For each factor of ten beyond the sizes that were checked, once that is more than the margin.
NEW_SIZE, SIZE_MARGIN = _by(1.2, 1.4), 3
# For the host's part of the latency alone, once its share passes that of the checks by the margin.
HOST_FASTER, HOST_SLOWER, HOST_MARGIN = 2, 3, 0.15
# For the part of a pipeline's latency beyond the time between its frames, where only that was checked.
BEYOND_THROUGHPUT, _WORTH_A_NOTE = 1.25, 0.1

# What is taken of a record that doesn't say: plain convolutional networks that ran on the NPU.
_USUAL_FEATURES: tuple[Feature, ...] = ("convolution", "depthwise", "concat")
# Four in five normal errors lie within this many times their mean size.
_REACH_PER_MEAN = 1.6


class Trust(NamedTuple):
    low_ms: float | None = None
    high_ms: float | None = None
    outside_evidence: tuple[str, ...] = ()
    notes: tuple[EvidenceNote, ...] = ()


class _Novelty(NamedTuple):
    words: str
    spread: Spread


def trust_in(latency_ms: float, traits: Traits, accuracy: Evidence, fps: float | None = None) -> Trust:
    spread = checked_spread(accuracy, traits)
    if spread is None:
        return Trust(notes=(_why_no_range(accuracy),))
    checked = accuracy.checked_on or CheckedOn()
    if (own := _class_of(traits, accuracy)) and own.max_host_share is not None:
        checked = checked.model_copy(update={"max_host_share": own.max_host_share})
    novelties = list(_novelties(traits, checked))
    notes: tuple[EvidenceNote, ...] = ()
    if checked.throughput_only and fps and (share := 1 - 1000 / fps / latency_ms) > _WORTH_A_NOTE:
        spread = spread.widened(_on_share(share, BEYOND_THROUGHPUT, BEYOND_THROUGHPUT))
        notes = (OnlyThroughputChecked(share),)
    low, high = reduce(Spread.widened, (one.spread for one in novelties), spread).factors()
    return Trust(latency_ms * low, latency_ms * high, tuple(one.words for one in novelties), notes)


def _on_share(share: float, faster: float, slower: float) -> Spread:
    """Factors that apply to a share of the latency alone."""
    return _by(1 / (1 - share + share / faster), 1 - share + share * slower)


def checked_spread(accuracy: Evidence, traits: Traits | None = None) -> Spread | None:
    """The range on a real chip for a pair that is like the checks: of its class, or else of them all."""
    spread = None if accuracy.kind == "unvalidated" else _recorded_spread(accuracy, traits)
    return spread.widened(VENDOR_ESTIMATE) if spread and accuracy.kind == "vendor-estimate" else spread


def _class_of(traits: Traits, accuracy: Evidence) -> ClassRange | None:
    return next((one for one in accuracy.classes if set(one.features) == set(traits.class_features)), None)


def _recorded_spread(accuracy: Evidence, traits: Traits | None) -> Spread | None:
    if traits and (own := _class_of(traits, accuracy)):
        return Spread.between(own.low_factor, own.high_factor)
    if accuracy.low_factor and accuracy.high_factor:
        return Spread.between(accuracy.low_factor, accuracy.high_factor)
    errors = (accuracy.mean_error_percent, accuracy.median_error_percent, accuracy.worst_error_percent)
    error_percent = next((one for one in errors if one is not None), None)
    if error_percent is None:
        return None
    # Nothing says that its networks were of more than one family.
    networks = min(accuracy.networks or 1, NETWORKS_PER_FAMILY)
    return Spread.around(0, _REACH_PER_MEAN * log1p(error_percent / 100), networks=networks)


def _why_no_range(accuracy: Evidence) -> EvidenceNote:
    if accuracy.kind != "unvalidated":
        return EvidenceWithoutError()
    return EvidenceLost(accuracy.lost_because) if accuracy.lost_because else NeverChecked()


def _novelties(traits: Traits, checked: CheckedOn) -> Iterator[_Novelty]:
    yield from _new_features(traits, checked)
    # No check vouches for it, since another network's uncounted work is other work.
    if "uncounted-work" in traits.features:
        yield _Novelty("uncounted work, which can only add time", UNCOUNTED_WORK)
    if (share := traits.host_share) > (checked.max_host_share or 0) + HOST_MARGIN:
        words = f"{share:.0%} of the time on the host"
        if checked.max_host_share is not None:
            words += f", against at most {checked.max_host_share:.0%} in the checks"
        yield _Novelty(words, _on_share(share, HOST_FASTER, HOST_SLOWER))
    if checked.precisions and traits.precision not in checked.precisions:
        words = f"precision {traits.precision}, against {' and '.join(checked.precisions)} in the checks"
        yield _Novelty(words, NEW_PRECISION)
    least, most = checked.batch or (1, 1)
    if not least <= traits.batch <= most:
        known = f", against {least if least == most else f'{least} to {most}'} in the checks"
        yield _Novelty(f"a batch of {traits.batch}{known if checked.batch else ''}", NEW_BATCH)
    yield from _new_size(traits, checked)


def _new_features(traits: Traits, checked: CheckedOn) -> Iterator[_Novelty]:
    new = set(traits.features) - set(_USUAL_FEATURES if checked.features is None else checked.features)
    # A transformer's factors cover its usual parts.
    if "transformer" in new:
        new -= {"attention", "gating", "concat"}
    lack = "no check is known to have had" if checked.features is None else "no check had"
    for feature, (words, spread) in NEW_FEATURES.items():
        if feature in new:
            yield _Novelty(f"{words}, which {lack}", spread)


def _new_size(traits: Traits, checked: CheckedOn) -> Iterator[_Novelty]:
    """MACs and weights mostly grow together, so only the one that lies further out counts."""
    beyond: list[tuple[float, str]] = []
    for what, amount, span in (
        ("MACs", traits.macs, checked.macs),
        ("weights", traits.weight_bytes, checked.weight_bytes),
    ):
        if span and not amount and span[0]:
            beyond.append((10, f"no {what}, unlike every check"))
        elif span:
            over, under = amount / max(1, span[1]), span[0] / max(1, amount)
            beyond.append((over, f"{over:,.0f} times the {what} of the largest check"))
            beyond.append((under, f"1/{under:,.0f} of the {what} of the smallest check"))
    ratio, words = max(beyond, default=(1, ""))
    if ratio > SIZE_MARGIN:
        yield _Novelty(words, Spread(NEW_SIZE.down * log10(ratio), NEW_SIZE.up * log10(ratio)))
