"""Advice as it is stored and shown."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

Scope = Literal["model", "device"]
Caveat = Literal["needs retraining", "changes the outputs", "needs retraining, changes the outputs"]
# The single caveats that each value of `Caveat` consists of.
CAVEAT_PARTS: dict[Caveat, tuple[Caveat, ...]] = {
    "needs retraining": ("needs retraining",),
    "changes the outputs": ("changes the outputs",),
    "needs retraining, changes the outputs": ("needs retraining", "changes the outputs"),
}
# Keys of a model's or a device's entry in the sweep file, as plain JSON.
EntryKeys: TypeAlias = dict[str, Any]

# A saving below this share of the latency is not worth anyone's attention.
MIN_SAVING_SHARE = 0.001


@dataclass(frozen=True, slots=True)
class Advice:
    """A change, and what simulating again with it saved. `entry` makes it, in the entry of its `scope`."""

    action: str
    saving_ms: float
    scope: Scope = "device"
    entry: EntryKeys = field(default_factory=dict, hash=False)
    caveat: Caveat | None = None
    # Whether it makes a model fit and keep its budget that didn't. Only such a change may cost time.
    mends: bool = False


@dataclass(frozen=True, slots=True)
class Attempt:
    """A change that is not advised, and why: what it did, or why it was not tried."""

    action: str
    outcome: str
    scope: Scope = "model"


@dataclass(frozen=True, slots=True)
class Findings:
    """What trying some changes found. `remedy` says what mends a broken budget or a misfit, if any does."""

    advice: tuple[Advice, ...] = ()
    attempts: tuple[Attempt, ...] = ()
    remedy: str | None = None
    # Why the changes could not be tried at all.
    failure: str | None = None


def sorted_out(tried: Iterable[Advice], latency_ms: float) -> Findings:
    """The changes that are worthwhile as advice, and the others as attempts."""
    advice, attempts = [], []
    for one in tried:
        if one.saving_ms > MIN_SAVING_SHARE * latency_ms:
            advice.append(one)
        elif one.saving_ms < -MIN_SAVING_SHARE * latency_ms:
            attempts.append(Attempt(one.action, f"{-one.saving_ms / latency_ms:,.1%} slower", one.scope))
        else:
            attempts.append(Attempt(one.action, "saves nothing", one.scope))
    return Findings(ranked(advice), tuple(attempts))


def ranked(advice: Iterable[Advice]) -> tuple[Advice, ...]:
    """The model's before the device's. In each, remedies stay first, and the rest go by their saving."""
    return tuple(
        sorted(
            advice, key=lambda one: (one.scope != "model", not one.mends, 0 if one.mends else -one.saving_ms)
        )
    )
