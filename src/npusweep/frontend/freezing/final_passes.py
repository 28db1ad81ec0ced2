"""The passes that run once, after the built-in rounds have settled: the device's, then the user's own.

Each works on a copy and is checked by itself, so rolling one back is keeping the model from before it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import onnx_ir as ir

from npusweep.errors import ModelError
from npusweep.frontend.freezing.alternatives.target import Target
from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.outcome import PassReport, PassStatus, Refusal, Verification
from npusweep.frontend.freezing.passes.base import Pass
from npusweep.frontend.freezing.plugins.discovery import Optimizer
from npusweep.frontend.freezing.rounds import PassError, Tally, run_rounds
from npusweep.frontend.freezing.settings import Level
from npusweep.frontend.freezing.verification.verifier import Verifier

# Any other built-in pass would undo the device's rewrites.
_AFTER_REWRITING = ("remove_unused", "fold_constants")
_ON_PURPOSE = "changes results on purpose"
_NO_MATCH = "it found nothing to change, so the figures are those of the model without it"


@dataclass(frozen=True)
class FinalPass:
    name: str
    stage: Level
    # Leaves its argument as it is. Raises `ModelError` if the result can't be kept.
    run: Callable[[ir.Model], tuple[ir.Model, Tally]]
    changes_results: bool = False


def device_pass(target: Target, built_in: Sequence[Pass]) -> FinalPass:
    tidying = [step for step in built_in if step.name in _AFTER_REWRITING]
    return FinalPass("rewrite_for_device", Level.ALL, partial(_rewrite, target, tidying))


def custom_pass(optimizer: Optimizer) -> FinalPass:
    from npusweep.frontend.freezing.plugins.runner import run_optimizer  # slow to import

    return FinalPass(
        optimizer.name, Level.BASIC, partial(run_optimizer, optimizer), optimizer.changes_results
    )


def pass_report(
    name: str, tally: Tally, status: PassStatus | None = None, note: str | None = None
) -> PassReport:
    status = status or ("applied" if tally.edits else "unchanged")
    return PassReport(
        name,
        tally.nodes_removed,
        tally.constants_folded,
        tally.bytes_saved,
        tally.time_ms,
        status,
        note,
        tally.refusals,
    )


class FinalPassRunner:
    """Takes a model through the final passes, and keeps the verdict. Only a verifier compares outputs."""

    def __init__(
        self, model: ir.Model, verification: Verification, verifier: Verifier | None, *, as_inference: bool
    ) -> None:
        self.model = model
        self._as_inference = as_inference
        # What an undeclared change is measured against: the original, or the last deliberate change.
        self._original = self._reference = verifier
        # The verdict on the model as it was before the first deliberate change.
        self._until_changed = verification
        self._changed_by: list[str] = []

    def run(self, step: FinalPass, stage: Level) -> PassReport:
        if stage < step.stage:
            return pass_report(step.name, Tally(), "disabled")
        try:
            model, tally = step.run(self.model)
            if not tally.edits:
                return pass_report(step.name, tally, note=_NO_MATCH if step.changes_results else None)
            if step.changes_results:
                self._accept_change(step, model)
            else:
                self._insist_on_agreement(model)
        except ModelError as error:
            return pass_report(step.name, Tally(), "rolled_back", str(error))
        self.model = model
        return pass_report(step.name, tally, note=_ON_PURPOSE if step.changes_results else None)

    def verification(self) -> Verification:
        earlier = self._until_changed
        if self._original is None or not self._changed_by or earlier.verdict == "different":
            return earlier
        found = self._original.check(self.model, as_inference=self._as_inference)
        reason = (
            f"changed on purpose by {', '.join(dict.fromkeys(self._changed_by))}: "
            f"{found.reason or 'the outputs still agree'}. Before that: {earlier.verdict}"
        )
        return replace(found, reason=reason, intended=True)

    def _accept_change(self, step: FinalPass, model: ir.Model) -> None:
        if self._reference is not None:
            if cause := self._reference.why_unopenable(model):
                raise ModelError(cause)
            self._reference = self._reference.for_changed(model)
        self._changed_by.append(step.name)

    def _insist_on_agreement(self, model: ir.Model) -> None:
        if self._reference is None:
            return
        found = self._reference.check(model, as_inference=self._as_inference)
        if found.verdict == "different":
            raise ModelError(found.reason)
        if not self._changed_by:
            self._until_changed = found


def _rewrite(target: Target, tidying: Sequence[Pass], model: ir.Model) -> tuple[ir.Model, Tally]:
    from npusweep.frontend.freezing.alternatives.offers import rewrite_for_device  # slow to import

    pending = [target]
    refusals: list[Refusal] = []

    def once(editor: Editor) -> None:
        if pending:
            refusals.extend(rewrite_for_device(editor, pending.pop()))

    step = Pass("rewrite_for_device", lambda _: True, Level.ALL, once)
    try:
        rewritten = run_rounds(model, [step])
        tally = replace(rewritten.tallies[step], refusals=tuple(refusals))
        if not tally.edits:
            return model, tally
        tidied = run_rounds(rewritten.model, tidying)
    except PassError as error:
        raise ModelError(str(error)) from error
    for other in tidied.tallies.values():
        tally.add(other)
    return tidied.model, tally
