"""The passes that run once, after the built-in ones: the target device's alternatives, then the plug-ins.

Each pass works on a copy and is verified separately, so rolling a pass back means discarding its copy.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import onnx_ir as ir

from npusweep.errors import ModelError
from npusweep.frontend.freezing.alternatives.target import Target
from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.outcome import PassReport, PassStatus, Refusal, Verification
from npusweep.frontend.freezing.passes.base import FreezingPass
from npusweep.frontend.freezing.plugins.discovery import Plugin
from npusweep.frontend.freezing.rounds import PassError, PassTotals, run_rounds
from npusweep.frontend.freezing.settings import Level
from npusweep.frontend.freezing.verification.verifier import Verifier

# Only these built-in passes run after the alternatives are applied. The others would undo the alternatives.
_PASSES_AFTER_ALTERNATIVES = ("remove_unused", "fold_constants")
_ON_PURPOSE = "changes results on purpose"
_NO_MATCH = "the plug-in found nothing to change, so the figures are those of the model without it"


@dataclass(frozen=True)
class FinalPass:
    """A pass that runs once, after the built-in passes, at optimisation levels from `level` upwards."""

    name: str
    level: Level
    # Returns the new model and leaves its argument unchanged. Raises `ModelError` to be rolled back.
    run: Callable[[ir.Model], tuple[ir.Model, PassTotals]]
    changes_results: bool = False


def alternatives_pass(target: Target, built_in: Sequence[FreezingPass]) -> FinalPass:
    tidying = [step for step in built_in if step.name in _PASSES_AFTER_ALTERNATIVES]
    return FinalPass("rewrite_for_device", Level.ALL, partial(_run_alternatives, target, tidying))


def plugin_pass(plugin: Plugin) -> FinalPass:
    from npusweep.frontend.freezing.plugins.runner import run_plugin  # slow to import

    return FinalPass(plugin.name, Level.BASIC, partial(run_plugin, plugin), plugin.changes_results)


def pass_report(
    name: str, totals: PassTotals, status: PassStatus | None = None, note: str | None = None
) -> PassReport:
    status = status or ("applied" if totals.edits else "unchanged")
    return PassReport(
        name,
        totals.nodes_removed,
        totals.constants_folded,
        totals.bytes_saved,
        totals.time_ms,
        status,
        note,
        totals.refusals,
    )


class FinalPassRunner:
    """Runs the final passes on a model, and tracks the result of verification.

    If `verifier` is None, no outputs are compared.
    """

    def __init__(
        self, model: ir.Model, verification: Verification, verifier: Verifier | None, *, as_inference: bool
    ) -> None:
        self.model = model
        self._as_inference = as_inference
        # `_original` compares outputs with the original model. `_latest` compares them with the model after
        # the last pass that changed results on purpose, or with the original if there was no such pass.
        self._original = self._latest = verifier
        # The verification of the model as it was before the first pass that changed results on purpose.
        self._until_changed = verification
        self._changed_by: list[str] = []

    def run(self, step: FinalPass, level: Level) -> PassReport:
        if level < step.level:
            return pass_report(step.name, PassTotals(), "disabled")
        try:
            model, totals = step.run(self.model)
            if not totals.edits:
                return pass_report(step.name, totals, note=_NO_MATCH if step.changes_results else None)
            if step.changes_results:
                self._accept_change(step, model)
            else:
                self._insist_on_agreement(model)
        except ModelError as error:
            return pass_report(step.name, PassTotals(), "rolled_back", str(error))
        self.model = model
        return pass_report(step.name, totals, note=_ON_PURPOSE if step.changes_results else None)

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
        if self._latest is not None:
            if cause := self._latest.why_unopenable(model):
                raise ModelError(cause)
            self._latest = self._latest.for_changed(model)
        self._changed_by.append(step.name)

    def _insist_on_agreement(self, model: ir.Model) -> None:
        if self._latest is None:
            return
        found = self._latest.check(model, as_inference=self._as_inference)
        if found.verdict == "different":
            raise ModelError(found.reason)
        if not self._changed_by:
            self._until_changed = found


def _run_alternatives(
    target: Target, tidying: Sequence[FreezingPass], model: ir.Model
) -> tuple[ir.Model, PassTotals]:
    from npusweep.frontend.freezing.alternatives.offers import apply_alternatives  # slow to import

    pending = [target]
    refusals: list[Refusal] = []

    def once(editor: Editor) -> None:
        if pending:
            refusals.extend(apply_alternatives(editor, pending.pop()))

    step = FreezingPass("rewrite_for_device", lambda _: True, Level.ALL, once)
    try:
        rewritten = run_rounds(model, [step])
        totals = replace(rewritten.totals_by_pass[step], refusals=tuple(refusals))
        if not totals.edits:
            return model, totals
        tidied = run_rounds(rewritten.model, tidying)
    except PassError as error:
        raise ModelError(str(error)) from error
    for other in tidied.totals_by_pass.values():
        totals.add(other)
    return tidied.model, totals
