"""Compute a latency's range, and list how the pair differs from the networks that its device was checked on.

Each difference widens the range by two factors, one below and one above. The factors are judgements, because
they stand for cases that were not measured. They are larger above, because the effects that a simulator
leaves out mostly add time.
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
    """Return the spread for a real latency that may be `faster` times shorter or `slower` times longer."""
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
    "token-step": ("a language model's decoding of a single token", _by(1.5, 2)),
    "activations-off-chip": ("activations off chip for lack of room", _by(1.25, 2.5)),
    "several-contexts": ("several contexts", _by(1.5, 2)),
}
UNCOUNTED_WORK = _by(1, 4)
NEW_PRECISION = _by(1.3, 1.6)
NEW_BATCH = _by(1.3, 1.3)
# If a model is more than `SIZE_MARGIN` times larger or smaller than every checked network, the range widens
# by `NEW_SIZE` for each factor of ten.
NEW_SIZE, SIZE_MARGIN = _by(1.2, 1.4), 3
# If the host's share of the latency exceeds that of every checked network by `HOST_MARGIN`, these factors
# apply to the host's part of the latency.
HOST_FASTER, HOST_SLOWER, HOST_MARGIN = 2, 3, 0.15
# If only a dataflow chip's throughput was checked, this factor applies to the part of the latency that
# exceeds the time between frames, provided that this part is more than `_WORTH_A_NOTE` of the latency.
BEYOND_THROUGHPUT, _WORTH_A_NOTE = 1.25, 0.1

# Evidence that lists no features is assumed to come from plain convolutional networks that ran on the NPU.
_USUAL_FEATURES: tuple[Feature, ...] = ("convolution", "depthwise", "concat")
# Four in five normally distributed errors are smaller than this multiple of the mean absolute error.
_REACH_PER_MEAN = 1.6


class Trust(NamedTuple):
    """The range of a latency, and the reasons why it is wider than usual or missing."""

    low_ms: float | None = None
    high_ms: float | None = None
    outside_evidence: tuple[str, ...] = ()
    notes: tuple[EvidenceNote, ...] = ()


class _Novelty(NamedTuple):
    """One way in which a pair differs from the checked networks, and how much that widens its range."""

    words: str
    spread: Spread


def trust_in(latency_ms: float, traits: Traits, evidence: Evidence, fps: float | None = None) -> Trust:
    """Return the range of a latency, from the device's evidence and the pair's traits."""
    spread = checked_spread(evidence, traits)
    if spread is None:
        return Trust(notes=(_why_no_range(evidence),))
    checked = evidence.checked_on or CheckedOn()
    if (own := _class_of(traits, evidence)) and own.max_host_share is not None:
        checked = checked.model_copy(update={"max_host_share": own.max_host_share})
    novelties = list(_novelties(traits, checked))
    notes: tuple[EvidenceNote, ...] = ()
    if checked.throughput_only and fps and (share := 1 - 1000 / fps / latency_ms) > _WORTH_A_NOTE:
        spread = spread.widened(_on_share(share, BEYOND_THROUGHPUT, BEYOND_THROUGHPUT))
        notes = (OnlyThroughputChecked(share),)
    low, high = reduce(Spread.widened, (one.spread for one in novelties), spread).factors()
    return Trust(latency_ms * low, latency_ms * high, tuple(one.words for one in novelties), notes)


def _on_share(share: float, faster: float, slower: float) -> Spread:
    """Return the spread of the whole latency, given factors that apply only to `share` of it."""
    return _by(1 / (1 - share + share / faster), 1 - share + share * slower)


def checked_spread(evidence: Evidence, traits: Traits | None = None) -> Spread | None:
    """Return the spread on a real chip for a pair that resembles the checked networks, or None if unknown.

    If the evidence has a range for the pair's class of network, that range is used instead of the overall
    one.
    """
    spread = None if evidence.kind == "unvalidated" else _recorded_spread(evidence, traits)
    return spread.widened(VENDOR_ESTIMATE) if spread and evidence.kind == "vendor-estimate" else spread


def _class_of(traits: Traits, evidence: Evidence) -> ClassRange | None:
    return next((one for one in evidence.classes if set(one.features) == set(traits.class_features)), None)


def _recorded_spread(evidence: Evidence, traits: Traits | None) -> Spread | None:
    if traits and (own := _class_of(traits, evidence)):
        return Spread.between(own.low_factor, own.high_factor)
    if evidence.low_factor and evidence.high_factor:
        return Spread.between(evidence.low_factor, evidence.high_factor)
    errors = (evidence.mean_error_percent, evidence.median_error_percent, evidence.worst_error_percent)
    error_percent = next((one for one in errors if one is not None), None)
    if error_percent is None:
        return None
    # The evidence doesn't say which families its networks are from, so they count as one family.
    networks = min(evidence.networks or 1, NETWORKS_PER_FAMILY)
    return Spread.around(0, _REACH_PER_MEAN * log1p(error_percent / 100), networks=networks)


def _why_no_range(evidence: Evidence) -> EvidenceNote:
    if evidence.kind != "unvalidated":
        return EvidenceWithoutError()
    return EvidenceLost(evidence.lost_because) if evidence.lost_because else NeverChecked()


def _novelties(traits: Traits, checked: CheckedOn) -> Iterator[_Novelty]:
    yield from _new_features(traits, checked)
    # Uncounted work always widens the range. Even if a checked network had some, it was different work.
    if "uncounted-work" in traits.features:
        yield _Novelty("operators without a cost model, so the real latency may be higher", UNCOUNTED_WORK)
    if (share := traits.host_share) > (checked.max_host_share or 0) + HOST_MARGIN:
        words = f"{share:.0%} of the time on the host"
        if checked.max_host_share is not None:
            words += f", against at most {checked.max_host_share:.0%} in the checked networks"
        yield _Novelty(words, _on_share(share, HOST_FASTER, HOST_SLOWER))
    if checked.precisions and traits.precision not in checked.precisions:
        known = " and ".join(checked.precisions)
        words = f"precision {traits.precision}, against {known} in the checked networks"
        yield _Novelty(words, NEW_PRECISION)
    least, most = checked.batch or (1, 1)
    if not least <= traits.batch <= most:
        known = f", against {least if least == most else f'{least} to {most}'} in the checked networks"
        yield _Novelty(f"a batch of {traits.batch}{known if checked.batch else ''}", NEW_BATCH)
    yield from _new_size(traits, checked)


def _new_features(traits: Traits, checked: CheckedOn) -> Iterator[_Novelty]:
    new = set(traits.features) - set(_USUAL_FEATURES if checked.features is None else checked.features)
    # A transformer's factors already cover the features that most transformers have.
    if "transformer" in new:
        new -= {"attention", "gating", "concat"}
    lack = "no checked network is known to have had" if checked.features is None else "no checked network had"
    for feature, (words, spread) in NEW_FEATURES.items():
        if feature in new:
            yield _Novelty(f"{words}, which {lack}", spread)


def _new_size(traits: Traits, checked: CheckedOn) -> Iterator[_Novelty]:
    """Yield a novelty if the model is much larger or smaller than all the checked networks.

    MACs and weights mostly grow together, so only the one that lies further outside the checked span counts.
    """
    beyond: list[tuple[float, str]] = []
    for what, amount, span in (
        ("MACs", traits.macs, checked.macs),
        ("weights", traits.weight_bytes, checked.weight_bytes),
    ):
        if span and not amount and span[0]:
            beyond.append((10, f"no {what}, unlike every checked network"))
        elif span:
            over, under = amount / max(1, span[1]), span[0] / max(1, amount)
            beyond.append((over, f"{over:,.0f} times the {what} of the largest checked network"))
            beyond.append((under, f"1/{under:,.0f} of the {what} of the smallest checked network"))
    ratio, words = max(beyond, default=(1, ""))
    if ratio > SIZE_MARGIN:
        yield _Novelty(words, Spread(NEW_SIZE.down * log10(ratio), NEW_SIZE.up * log10(ratio)))
