"""Find the ways in which a pair lies outside its device's evidence, and put them into words."""

from collections.abc import Iterator, Mapping, Sequence
from math import log, log10
from typing import NamedTuple

from npusweep.analysis.ranges.spread import Spread
from npusweep.analysis.ranges.traits import Traits
from npusweep.devices.boards import BOARD_KEYS, BoardChange
from npusweep.devices.evidence import CheckedOn, CheckedWork
from npusweep.devices.work_kinds import ENGINE_DEVIATION, FOUR_IN_FIVE_DEVIATIONS, WORK_KINDS, WorkKind

# A kind of work is named if its share of the time is more than this many times its largest share in a check.
_BEYOND_CHECKS = 2
# Such work is named only if it takes this share of the time in all, and each kind only from the second share.
_WORTH_A_WARNING, _WORTH_NAMING = 0.1, 0.05
# A measurement says next to nothing about work that takes less than this share of its time.
_UNCONSTRAINED_SHARE = 0.02
# In a precision, at a batch or at a size that no check had, the rates may all be off together. They are then
# given the prior uncertainty that the fit gives to a new precision.
_UNCHECKED_SETTING = ENGINE_DEVIATION * FOUR_IN_FIVE_DEVIATIONS
# A model's size is unchecked if it is this many times larger or smaller than every checked network.
_SIZE_MARGIN = 3
# Work without a cost model has no time to which a rate could apply, so a judgement has to stand in.
_UNCOUNTED_WORK = Spread.between(1, 4)
# A board's key is taken to affect at least this share of the time, because it can also change the plan.
_LEAST_AFFECTED_SHARE = 0.25


class Gap(NamedTuple):
    """One way in which a pair differs from its device's checks, and the spread that this adds."""

    words: str
    spread: Spread


def work_gaps(traits: Traits, checked: Mapping[WorkKind, CheckedWork]) -> Iterator[str]:
    """Describe each kind of work on which the time rests far more than in any check, the largest first."""
    checked_shares = {kind: checked[kind].max_share if kind in checked else 0 for kind in traits.shares}
    beyond = {
        kind: share for kind, share in traits.shares.items() if share > _BEYOND_CHECKS * checked_shares[kind]
    }
    if sum(beyond.values()) < _WORTH_A_WARNING:
        return
    for at, (kind, share) in enumerate(sorted(beyond.items(), key=lambda item: -item[1])):
        if at == 0 or share >= _WORTH_NAMING:
            most = checked_shares[kind]
            known = (
                "which no measurement constrains"
                if most < _UNCONSTRAINED_SHARE
                else f"against at most {most:.0%} in the checked networks"
            )
            yield f"{share:.0%} of the time is {WORK_KINDS[kind].words}, {known}"


def setting_gaps(traits: Traits, checked: CheckedOn) -> Iterator[Gap]:
    unchecked = Spread.even(_UNCHECKED_SETTING)
    if traits.has_uncounted_work:
        yield Gap("operators without a cost model, so the real latency may be higher", _UNCOUNTED_WORK)
    if checked.precisions and traits.precision not in checked.precisions:
        known = ", ".join(checked.precisions)
        yield Gap(f"precision {traits.precision}, against {known} in the checked networks", unchecked)
    least, most = checked.batch or (1, 1)
    if not least <= traits.batch <= most:
        known = f", against {least if least == most else f'{least} to {most}'} in the checked networks"
        yield Gap(f"a batch of {traits.batch}{known if checked.batch else ''}", unchecked)
    ratio, words = max(_size_ratios(traits, checked), default=(1, ""))
    if ratio > _SIZE_MARGIN:
        yield Gap(words, Spread.even(_UNCHECKED_SETTING * min(1, log10(ratio) / 2)))


def _size_ratios(traits: Traits, checked: CheckedOn) -> Iterator[tuple[float, str]]:
    """Yield how many times the model's MACs and weights lie beyond each end of the checked networks' span."""
    for what, amount, span in (
        ("MACs", traits.macs, checked.macs),
        ("weights", traits.weight_bytes, checked.weight_bytes),
    ):
        if span and not amount and span[0]:
            yield 10, f"no {what}, unlike every checked network"
        elif span:
            over, under = amount / max(1, span[1]), span[0] / max(1, amount)
            yield over, f"{over:,.0f} times the {what} of the largest checked network"
            yield under, f"1/{under:,.0f} of the {what} of the smallest checked network"


def board_gaps(traits: Traits, changes: Sequence[BoardChange]) -> Iterator[Gap]:
    """Yield a gap for each key that differs from the checked board's and can change a time.

    The checks of one board can't tell how much of a time follows such a key. So the effect that the simulator
    gives the change is as uncertain as the rates of an engine that was never measured.
    """
    for key, value, checked_value, ratio in changes:
        if engines := BOARD_KEYS[key]:
            share = traits.share_on(engines)
            ours, theirs = ("none" if one is None else f"{one:,g}" for one in (value, checked_value))
            yield Gap(
                f"{key} is {ours}, against {theirs} on the checked board",
                Spread.even(_UNCHECKED_SETTING * abs(log(ratio)) * max(_LEAST_AFFECTED_SHARE, share)),
            )
