"""Freezing a model: run the allowed passes, check the result, and leave out any pass that spoils it."""

import dataclasses
from collections.abc import Sequence

import onnx_ir as ir

from npusweep.config.optimization import GraphFreezingConfig, GraphOptimization
from npusweep.freezing.outcome import FrozenModel, PassReport, PassStatus, Verification
from npusweep.freezing.passes.base import Pass
from npusweep.freezing.passes.catalogue import PASSES, REMOVE_TRAINING
from npusweep.freezing.rounds import Attempt, PassError, Tally, run_rounds
from npusweep.freezing.structure import count_nodes
from npusweep.freezing.verification.verifier import Verifier
from npusweep.zoo.model import Model

_EVERY_SWITCH = GraphFreezingConfig()
_EVERY_LEVEL = GraphOptimization()


def freeze(
    model: Model,
    config: GraphFreezingConfig = _EVERY_SWITCH,
    optimization: GraphOptimization = _EVERY_LEVEL,
    *,
    verify: bool = True,
) -> FrozenModel:
    """Return the inference graph of `model`, which is left as it is, with a record of each pass."""
    allowed = [step for step in PASSES if step.is_allowed(config, optimization)]
    rolled_back: dict[Pass, str] = {}
    attempt = _attempt(model.onnx, allowed, rolled_back)
    verification = Verification("skipped", "verification was turned off")
    if verify:
        verifier = Verifier(model.onnx)
        verification = _check(verifier, attempt)
        if verification.verdict == "different":
            attempt, verification = _without_guilty_passes(model.onnx, allowed, verifier, rolled_back)
    return FrozenModel(
        model=dataclasses.replace(model, onnx=attempt.model),
        nodes_before=count_nodes(model.onnx.graph),
        nodes_after=count_nodes(attempt.model.graph),
        passes=tuple(_report(step, attempt, rolled_back) for step in PASSES),
        verification=verification,
        stage=optimization.stage,
    )


def _attempt(original: ir.Model, passes: Sequence[Pass], rolled_back: dict[Pass, str]) -> Attempt:
    """Starting again costs nothing until a pass fails, unlike a snapshot before each one."""
    while True:
        try:
            return run_rounds(original, [step for step in passes if step not in rolled_back])
        except PassError as error:
            rolled_back[error.culprit] = str(error)


def _check(verifier: Verifier, attempt: Attempt) -> Verification:
    return verifier.check(attempt.model, as_inference=REMOVE_TRAINING in attempt.tallies)


def _without_guilty_passes(
    original: ir.Model, passes: Sequence[Pass], verifier: Verifier, rolled_back: dict[Pass, str]
) -> tuple[Attempt, Verification]:
    """Admit the passes one at a time, refusing each with which the outputs differ."""
    best = None
    for count, step in enumerate(passes, 1):
        attempt = _attempt(original, passes[:count], rolled_back)
        verification = _check(verifier, attempt)
        if verification.verdict == "different":
            rolled_back[step] = verification.reason or "changed the outputs"
        else:
            best = attempt, verification
    if best is None:
        attempt = _attempt(original, [], rolled_back)
        best = attempt, _check(verifier, attempt)
    return best


def _report(step: Pass, attempt: Attempt, rolled_back: dict[Pass, str]) -> PassReport:
    tally = attempt.tallies.get(step, Tally())
    status: PassStatus = "applied" if tally.edits else "unchanged"
    if step not in attempt.tallies:
        status = "rolled_back" if step in rolled_back else "disabled"
    note = rolled_back.get(step) if status == "rolled_back" else None
    return PassReport(
        step.name, tally.nodes_removed, tally.constants_folded, tally.bytes_saved, tally.time_ms, status, note
    )
