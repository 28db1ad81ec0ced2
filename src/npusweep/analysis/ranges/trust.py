"""Compute a latency's range from its device's evidence, and say where that evidence doesn't reach."""

from collections.abc import Iterator, Mapping, Sequence
from math import log, log1p
from typing import NamedTuple

from npusweep.analysis.notes.evidence import (
    EvidenceLost,
    EvidenceNote,
    EvidenceWithoutError,
    NeverChecked,
    OnlyThroughputChecked,
)
from npusweep.analysis.ranges.gaps import board_gaps, setting_gaps, work_gaps
from npusweep.analysis.ranges.spread import NETWORKS_PER_FAMILY, Spread, thin_evidence_spread, work_spread
from npusweep.analysis.ranges.traits import Traits
from npusweep.devices.boards import BoardChange
from npusweep.devices.evidence import CheckedOn, CheckedWork, Evidence
from npusweep.devices.work_kinds import FOUR_IN_FIVE_DEVIATIONS, PLAIN_WORK, WorkKind

# Five measurements of Ethos-U boards took 0.9 to 1.6 times what our model of Arm's estimates gives.
VENDOR_ESTIMATE = Spread.between(1 / 1.15, 1.4)
# Four in five normally distributed errors are smaller than this multiple of the mean absolute error.
_REACH_PER_MEAN = 1.6
_PLAIN_CHECKS = dict.fromkeys(PLAIN_WORK, CheckedWork())
# A note says that only throughput was checked, if this share of the latency lies beyond the frame interval.
_WORTH_A_NOTE = 0.1


class Trust(NamedTuple):
    """The range of a latency, and the reasons why it is wider than usual or missing."""

    low_ms: float | None = None
    high_ms: float | None = None
    outside_evidence: tuple[str, ...] = ()
    notes: tuple[EvidenceNote, ...] = ()


def trust_in(
    latency_ms: float,
    traits: Traits,
    evidence: Evidence,
    fps: float | None = None,
    changes: Sequence[BoardChange] = (),
) -> Trust:
    """Return the range of a latency. `changes` are the ways in which its board is not the checked board."""
    if (common := _common_spread(evidence)) is None:
        return Trust(notes=(_why_no_range(evidence),))
    checked, work = evidence.checked_on or CheckedOn(), evidence.work or _PLAIN_CHECKS
    gaps = [*setting_gaps(traits, checked), *board_gaps(traits, changes)]
    for gap in gaps:
        common = common.widened(gap.spread)
    scale = FOUR_IN_FIVE_DEVIATIONS if evidence.work_scale is None else evidence.work_scale
    low, high = pair_spread(traits, common, work, scale).factors()
    words = (*warnings_on_work(traits, work), *(gap.words for gap in gaps))
    notes: tuple[EvidenceNote, ...] = ()
    if checked.throughput_only and fps and (share := 1 - 1000 / fps / latency_ms) > _WORTH_A_NOTE:
        notes = (OnlyThroughputChecked(share),)
    return Trust(latency_ms * low, latency_ms * high, words, notes)


def pair_spread(traits: Traits, common: Spread, work: Mapping[WorkKind, CheckedWork], scale: float) -> Spread:
    """Return the spread of a pair's latency, which is no narrower than that of its time between frames."""
    spread = work_spread(traits.shares, work, scale)
    if traits.interval_shares != traits.shares:
        spread = spread.covering(work_spread(traits.interval_shares, work, scale))
    spread = spread.widened(common)
    return spread.covering(spread.shifted(log(traits.rival.latency_factor))) if traits.rival else spread


def warnings_on_work(traits: Traits, work: Mapping[WorkKind, CheckedWork]) -> Iterator[str]:
    if traits.rival:
        yield traits.rival.words
    yield from work_gaps(traits, work)


def typical_spread(evidence: Evidence) -> Spread | None:
    """Return the spread on a real chip for a pair that resembles the checked networks, or None if unknown."""
    if evidence.kind != "unvalidated" and evidence.typical_range:
        return _on_silicon(Spread.between(*evidence.typical_range), evidence)
    return _common_spread(evidence)


def _common_spread(evidence: Evidence) -> Spread | None:
    """Return the part of the spread that all of a device's latencies have, or None if they have no range."""
    if evidence.kind == "unvalidated":
        return None
    if evidence.low_factor and evidence.high_factor:
        return _on_silicon(Spread.between(evidence.low_factor, evidence.high_factor), evidence)
    errors = (evidence.mean_error_percent, evidence.median_error_percent, evidence.worst_error_percent)
    error_percent = next((one for one in errors if one is not None), None)
    if error_percent is None:
        return None
    # The evidence doesn't say which families its networks are from, so they count as one family.
    thin = thin_evidence_spread(min(evidence.networks or 1, NETWORKS_PER_FAMILY))
    return _on_silicon(Spread.even(_REACH_PER_MEAN * log1p(error_percent / 100)).widened(thin), evidence)


def _on_silicon(spread: Spread, evidence: Evidence) -> Spread:
    return spread.widened(VENDOR_ESTIMATE) if evidence.kind == "vendor-estimate" else spread


def _why_no_range(evidence: Evidence) -> EvidenceNote:
    if evidence.kind != "unvalidated":
        return EvidenceWithoutError()
    return EvidenceLost(evidence.lost_because) if evidence.lost_because else NeverChecked()
