"""Find the least drastic change with which the toolchain accepts a model that it refuses."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from npusweep.analysis.advice.model_changes import ModelChange
from npusweep.analysis.advice.model_search import (
    Changes,
    SimulatedChanges,
    attempt_of,
    input_share,
    search_sets,
    sets_by_severity,
    shortfalls,
)
from npusweep.analysis.advice.outcome import Advice, AdviceOutcome, Attempt
from npusweep.analysis.advice.remedy import described, latency_sentence
from npusweep.analysis.budget import BudgetLimits
from npusweep.analysis.result import Estimate

_MOST_PARTS_TRIED = 3
# A cut that leaves more than this share of the MACs to the application is more drastic than any other change.
_SMALL_SHARE = 0.01


@dataclass(frozen=True)
class CompileRemedy:
    """The search for one refused pair."""

    found: Estimate
    limits: BudgetLimits
    # Each choice lists changes to the model that exclude each other.
    choices: Sequence[Changes]
    # The cuts to try, the one that keeps the most first. None if the model's settings allow no plug-in.
    parts: Iterable[ModelChange] | None
    most_sets: int
    # Returns the changed model's estimate, even if it is refused, or why the changes can't be made.
    simulate: Callable[[Changes], Estimate | str]
    advice_of: Callable[[Changes], Advice]

    def best(self) -> AdviceOutcome:
        if not self.found.refusals:
            return AdviceOutcome(
                remedy="No change can be shown to make it compile, because npusweep's rules find no cause. "
                "Follow the vendor's message."
            )
        attempts: list[Attempt] = []
        fixes = sorted([*self._by_cutting(attempts), *self._by_changing(attempts)], key=self._severity)
        if not fixes:
            return AdviceOutcome(attempts=tuple(attempts), remedy=self._about_failure())
        fixes = [*self._within_budget(*fixes[0]), *fixes]
        fixes.sort(key=lambda fix: bool(shortfalls(fix[1], self.limits)))
        changes, after = fixes[0]
        text = f"To make it compile, edit the model's entry: {described(changes)}. {latency_sentence(after)}"
        if remaining := shortfalls(after, self.limits):
            text += f" This remains: {'; '.join(remaining)}."
        advice = (
            replace(
                self.advice_of(changes), after_ms=after.latency_ms, mends=not shortfalls(after, self.limits)
            )
            for changes, after in fixes
        )
        return AdviceOutcome(tuple(advice), tuple(attempts), text)

    def _by_cutting(self, attempts: list[Attempt]) -> Iterator[SimulatedChanges]:
        return self._first_that_compiles(
            ((one,) for one in islice(self.parts or (), _MOST_PARTS_TRIED)), attempts
        )

    def _by_changing(self, attempts: list[Attempt]) -> Iterator[SimulatedChanges]:
        """Yield the smallest set of the usual changes that compiles. Each must remove a refusal by itself."""
        helpful = []
        for choice in self.choices:
            if useful := tuple(filter(self._removes_a_refusal, choice)):
                helpful.append(useful)
            elif choice:
                attempts.append(attempt_of(choice[:1], self.simulate(choice[:1]), self.found))
        return self._first_that_compiles(sets_by_severity(helpful)[: self.most_sets], attempts)

    def _removes_a_refusal(self, change: ModelChange) -> bool:
        after = self.simulate((change,))
        return not isinstance(after, str) and len(after.refusals) < len(self.found.refusals)

    def _first_that_compiles(
        self, sets: Iterable[Changes], attempts: list[Attempt]
    ) -> Iterator[SimulatedChanges]:
        for changes in sets:
            if after := self._compiled(changes):
                yield changes, after
                return
            attempts.append(attempt_of(changes, self.simulate(changes), self.found))

    def _compiled(self, changes: Changes) -> Estimate | None:
        after = self.simulate(changes)
        return None if isinstance(after, str) or after.is_refused else after

    def _within_budget(self, changes: Changes, after: Estimate) -> list[SimulatedChanges]:
        """Return `changes` with further ones that make the model fit and meet its budget, if it needs any."""
        if not shortfalls(after, self.limits):
            return []
        is_cut = any(change.removes_operators for change in changes)
        others = [
            choice
            for choice in self.choices
            if not any(
                one.keys.keys() & made.keys.keys() or one == made for one in choice for made in changes
            )
            and not (is_cut and any(one.removes_operators for one in choice))
        ]
        search = search_sets(
            after, self.limits, others, lambda more: self._compiled((*changes, *more)), self.most_sets
        )
        return [((*changes, *more), result) for more, result in search.fixes]

    def _severity(self, fix: SimulatedChanges) -> tuple[bool, bool, float]:
        changes, after = fix
        is_cut = any(change.removes_operators for change in changes)
        loses_layers = is_cut and after.macs < (1 - _SMALL_SHARE) * self.found.macs
        return loses_layers, any(one.caveat == "needs retraining" for one in changes), -input_share(changes)

    def _about_failure(self) -> str:
        cuts = (
            "level `disabled` runs no plug-in that could cut it"
            if self.parts is None
            else "no cut leaves a part that has layers and compiles"
        )
        operators = ", ".join(dict.fromkeys(refusal.op for refusal in self.found.refusals))
        return (
            f"No change that npusweep can try makes the model compile, and {cuts}. "
            f"Export it without the refused {operators}, or choose another device."
        )
