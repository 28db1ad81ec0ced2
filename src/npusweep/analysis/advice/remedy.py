"""Find what makes a model fit its device and keep its budget: a change to the model, the device, or both."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from npusweep.analysis.advice.device_changes import DeviceChange
from npusweep.analysis.advice.device_remedies import as_pasted, less_sram, more_memory
from npusweep.analysis.advice.model_changes import action_of, caveat_of, lowered
from npusweep.analysis.advice.model_search import (
    Changes,
    Search,
    input_share,
    search_sets,
    shortfalls,
    uncounted_work_fails,
)
from npusweep.analysis.advice.rows import Advice, EntryKeys, Findings
from npusweep.analysis.budget import BudgetLimits
from npusweep.analysis.result import Simulation
from npusweep.devices.device import Device
from npusweep.formats.numbers import rounded
from npusweep.formats.yaml_text import entry_lines


@dataclass(frozen=True)
class Trials:
    """What can be tried on one pair, and how."""

    # A set takes at most one change of each group.
    groups: Sequence[Changes]
    most_sets: int
    # It gives None for changes that can't be made.
    simulate: Callable[[Changes, Device], Simulation | None]
    # The changes to the device that the pair's advice lists.
    device_changes: Callable[[], Iterable[DeviceChange]]
    advice_of: Callable[[Changes, float], Advice]


class _DeviceTrial(NamedTuple):
    change: DeviceChange
    after: Simulation


def find_remedy(found: Simulation, limits: BudgetLimits, device: Device, trials: Trials) -> Findings:
    """Compiling for less SRAM comes first, as it changes neither the model nor the chip."""
    if lacking := _lacking_figures(found, limits):
        return Findings(remedy=f"No change to the model can show that it keeps its budget. {lacking}")
    return _Remedies(found, limits, device, trials).best()


def _lacking_figures(found: Simulation, limits: BudgetLimits) -> str:
    sentences = []
    if limits.energy_mj is not None and found.energy_mj is None:
        sentences.append("Give the device `energy` figures, or set no `energy_mj` limit for it.")
    if limits.fits and found.fits is None:
        sentences.append("Give the device the sizes of its memories, or don't require `fits` of it.")
    return " ".join(sentences)


@dataclass(frozen=True)
class _Remedies:
    found: Simulation
    limits: BudgetLimits
    device: Device
    trials: Trials

    def best(self) -> Findings:
        smaller = self._tried(less_sram(self.found, self.limits, self.device))
        if smaller and self._mends(smaller):
            return self._by_device([smaller], " That applies to every model on the device.")
        search = self._search(self.device)
        larger = self._tried(more_memory(self.found, self.device, self._fits_on))
        if search.mending:
            return self._by_model(search, larger if larger and self._mends(larger) else None)
        if larger and self._mends(larger):
            return self._by_device([larger])
        for trial in filter(None, (smaller, larger)):
            if (both := self._search(trial.change.device)).mending:
                return Findings(remedy=self._about_both(trial.change, *both.mending[0]))
        if listed := self._listed_changes_that_mend():
            return self._by_device(listed)
        return Findings(remedy=self._about_failure(search, larger or smaller))

    def _search(self, device: Device) -> Search:
        trials = self.trials
        return search_sets(
            self.found, self.limits, trials.groups, lambda one: trials.simulate(one, device), trials.most_sets
        )

    def _tried(self, change: DeviceChange | None) -> _DeviceTrial | None:
        after = change and self.trials.simulate((), change.device)
        return _DeviceTrial(change, after) if change and after else None

    def _fits_on(self, device: Device) -> bool:
        after = self.trials.simulate((), device)
        return after is not None and after.fits is not False

    def _mends(self, trial: _DeviceTrial) -> bool:
        return not shortfalls(trial.after, self.limits)

    def _listed_changes_that_mend(self) -> list[_DeviceTrial]:
        """The fastest first."""
        changes = (as_pasted(one.action, self.device, one.entry) for one in self.trials.device_changes())
        mending = filter(self._mends, filter(None, map(self._tried, changes)))
        return sorted(mending, key=lambda trial: trial.after.latency_ms)

    def _device_advice(self, trial: _DeviceTrial) -> Advice:
        saving_ms = self.found.latency_ms - trial.after.latency_ms
        return Advice(trial.change.action, saving_ms, "device", trial.change.entry, mends=True)

    def _by_device(self, mending: Sequence[_DeviceTrial], remark: str = "") -> Findings:
        change, after = mending[0]
        text = f"To fix it, edit the device's entry: {lowered(change.action)}. {_latency(after)}{remark}"
        return Findings(tuple(map(self._device_advice, mending)), remedy=text)

    def _by_model(self, search: Search, larger: _DeviceTrial | None) -> Findings:
        changes, after = search.mending[0]
        text = f"To fix it, edit the model's entry: {_described(changes)}. {_latency(after)}"
        if len(search.mending) > 1:
            text += " The pair's advice also has a way at the full size."
        elif input_share(changes) < 1:
            text += " No change to the model that was tried does it at the full size."
        advice = [
            replace(self.trials.advice_of(changes, self.found.latency_ms - after.latency_ms), mends=True)
            for changes, after in search.mending
        ]
        if larger:
            text += f" Or keep the model, and {lowered(larger.change.action)}."
            advice.append(self._device_advice(larger))
        return Findings(tuple(advice), remedy=text)

    def _about_both(self, change: DeviceChange, changes: Changes, after: Simulation) -> str:
        """A row of advice has one entry, and neither mends the pair alone, so the text gives the keys."""
        model_keys = _inline(self.trials.advice_of(changes, 0).entry)
        device_keys = _inline({key: value for key, value in change.entry.items() if key != "name"})
        return (
            f"To fix it, change both: {_described(changes)}, and {lowered(change.action)}. "
            f"{_latency(after)} Add {model_keys} to the model's entry, and {device_keys} to the device's."
        )

    def _about_failure(self, search: Search, trial: _DeviceTrial | None) -> str:
        if search.tried_count:
            count = f"{search.tried_count} combination{'s' * (search.tried_count > 1)} of changes"
            of_all = "" if search.tried_count == search.set_count else f", out of {search.set_count}"
            text = f"Nothing mends it: {count} tried{of_all}."
        elif uncounted_work_fails(self.found, self.limits):
            operators = ", ".join(self.found.uncounted_ops)
            text = f"Nothing mends it: no change removes {operators}, whose work is not counted."
        else:
            text = "No change that npusweep can try applies to this model, and none to the device mends it."
        if search.closest:
            changes, after = search.closest
            text += f" The closest: {lowered(action_of(changes))}. Then {self._what_is_left(after)}."
        if trial:
            text += f" What is left if you {lowered(trial.change.action)}: {self._what_is_left(trial.after)}."
        return text

    def _what_is_left(self, after: Simulation) -> str:
        return "; ".join(shortfalls(after, self.limits))


def _described(changes: Changes) -> str:
    return lowered(action_of(changes)) + (f" ({caveat})" if (caveat := caveat_of(changes)) else "")


def _latency(after: Simulation) -> str:
    low_ms, high_ms = after.latency_low_ms, after.latency_high_ms
    span = f", in a range of {rounded(low_ms)} to {rounded(high_ms)}" if low_ms and high_ms else ""
    return f"It then takes {rounded(after.latency_ms)} ms{span}."


def _inline(entry: EntryKeys) -> str:
    return " and ".join(f"`{line}`" for line in entry_lines(entry).splitlines())
