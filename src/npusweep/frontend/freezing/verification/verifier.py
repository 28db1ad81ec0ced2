"""Run the original and a frozen model on the same inputs, and judge whether they are equivalent."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import onnx_ir as ir

from npusweep.errors import ModelError
from npusweep.frontend.freezing.outcome import Verification
from npusweep.frontend.freezing.verification.endless_loops import with_limited_loops
from npusweep.frontend.freezing.verification.feeds import KINDS, feed_sets, nudged
from npusweep.frontend.freezing.verification.original_model import (
    MAX_RUN_ELEMENTS,
    interface_change,
    oversized_tensor,
    random_operator,
    runnable_original,
    stand_in_bytes,
)
from npusweep.frontend.freezing.verification.tolerances import describe_difference, excess, is_informative
from npusweep.frontend.loading.samples import Feed
from npusweep.frontend.onnx_runtime import open_model
from npusweep.garbage_collection import collector_paused
from npusweep.ir.shapes.sessions import CannotRunError

# Agreement proves nothing if the weights are uniform placeholders, though a mismatch still shows a bug. So
# such a model is run only if its placeholder weights are at most this large.
_MAX_STAND_IN_BYTES = 1 << 22
_STAND_INS = "the weights are ConstantOfShape stand-ins, so equal outputs would prove nothing"
# A mismatch is attributed to rounding if tiny noise on the inputs changes the original's output by at least
# this fraction of the mismatch.
_ROUNDING_SHARE = 0.1


class _Runner:
    """Runs a model in onnxruntime. Unbounded Loops are cut short on generated inputs, but not on samples."""

    def __init__(self, model: ir.Model) -> None:
        self._whole = open_model(model)
        limited = with_limited_loops(model)
        self._limited = self._whole if limited is None else open_model(limited)

    def __call__(self, kind: str, feed: Feed) -> list[Any]:
        return (self._limited if kind in KINDS else self._whole)(feed)


@dataclass(frozen=True)
class _Baseline:
    """The original model's onnxruntime session, with the inputs that it ran on and their outputs."""

    run: _Runner
    # The inputs and outputs for each kind of input (generated or a user's sample) that the original runs on.
    cases: dict[str, tuple[Feed, list[Any]]]
    random_operator: str | None


class Verifier:
    """Compares frozen models with one original. The original's outputs are computed once and reused."""

    def __init__(self, original: ir.Model, samples: Sequence[Feed] = ()) -> None:
        self._samples = samples
        self._original = original
        self._baselines: dict[bool, _Baseline] = {}
        self._stand_in_bytes = stand_in_bytes(original)

    @collector_paused()
    def check(self, frozen: ir.Model, *, as_inference: bool) -> Verification:
        """Compare `frozen` with the original. `as_inference` switches the original's training mode off."""
        if change := interface_change(self._original, frozen):
            return Verification("different", change)
        if self._stand_in_bytes > _MAX_STAND_IN_BYTES:
            return Verification("inconclusive", _STAND_INS)
        try:
            if as_inference not in self._baselines:
                self._baselines[as_inference] = _baseline(
                    runnable_original(self._original, as_inference=as_inference), self._samples
                )
        except CannotRunError as error:
            return Verification("inconclusive", f"onnxruntime can't run the original: {error}")
        baseline = self._baselines[as_inference]
        try:
            run = _Runner(frozen)
            results = {kind: run(kind, feed) for kind, (feed, _) in baseline.cases.items()}
        except CannotRunError as error:
            return Verification(
                "different", f"onnxruntime runs the original but not the frozen model: {error}"
            )
        if baseline.random_operator is not None:
            return Verification(
                "inconclusive", f"{baseline.random_operator} gives other numbers on every run"
            )
        verification = _compare(baseline, results, [value.name for value in frozen.graph.outputs])
        if verification.verdict != "different" and self._stand_in_bytes:
            return Verification("inconclusive", _STAND_INS)
        return verification

    def why_unopenable(self, changed: ir.Model) -> str | None:
        """Return why onnxruntime can't open `changed`, or None if it can or if it can't open the original."""
        if self._stand_in_bytes > _MAX_STAND_IN_BYTES:
            return None
        error = _opening_error(changed)
        if error is None or _opening_error(self._original):
            return None
        return f"onnxruntime opens the model before this pass but not after: {error}"

    def for_changed(self, changed: ir.Model) -> "Verifier":
        """Return a verifier that compares with `changed`. It keeps the samples if the inputs are the same."""
        same = _input_forms(changed) == _input_forms(self._original)
        return Verifier(changed, self._samples if same else ())


def _input_forms(model: ir.Model) -> set[tuple[object, ...]]:
    inputs = [value for value in model.graph.inputs if not value.is_initializer()]
    return {(value.name, value.dtype, str(value.shape)) for value in inputs}


def _opening_error(model: ir.Model) -> CannotRunError | None:
    try:
        open_model(runnable_original(model, as_inference=False))
    except CannotRunError as error:
        return error
    return None


def _baseline(model: ir.Model, samples: Sequence[Feed]) -> _Baseline:
    if name := oversized_tensor(model):
        raise CannotRunError(f"the tensor '{name}' is over the limit of {MAX_RUN_ELEMENTS:,} elements")
    run = _Runner(model)
    cases = {}
    for number, feed in enumerate(samples, 1):
        kind = f"sample {number}'s"
        try:
            cases[kind] = feed, run(kind, feed)
        except CannotRunError as error:
            raise ModelError(f"the original model does not run on sample {number}: {error}") from None
    try:
        cases |= _seeded_cases(model, run)
    except CannotRunError:
        if not cases:
            raise
    return _Baseline(run, cases, random_operator(model))


def _seeded_cases(model: ir.Model, run: _Runner) -> dict[str, tuple[Feed, list[Any]]]:
    failures = []
    for feeds in feed_sets(model):
        cases = {}
        for kind, feed in feeds.items():
            try:
                cases[kind] = feed, run(kind, feed)
            except CannotRunError as error:
                failures.append(error)
        if cases:
            return cases
    raise failures[0]


def _compare(baseline: _Baseline, results: dict[str, list[Any]], names: list[str | None]) -> Verification:
    doubt = None
    for kind, (_, expected) in baseline.cases.items():
        for index, (name, wanted, got) in enumerate(zip(names, expected, results[kind], strict=True)):
            error = excess(wanted, got)
            if error <= 1:
                continue
            if _own_excess(baseline, kind, index, wanted) >= max(error * _ROUNDING_SHARE, 1):
                doubt = (
                    f"the original amplifies rounding errors: tiny noise on {kind} inputs changes output "
                    f"{name!r} about as much as freezing does"
                )
                continue
            how = describe_difference(wanted, got)
            return Verification("different", f"output {name!r} differs {how} on {kind} inputs")
    if doubt is None and not any(
        is_informative(out) for _, outputs in baseline.cases.values() for out in outputs
    ):
        doubt = "every output of the original is uniform or not finite, so equal outputs prove nothing"
    if doubt is not None:
        return Verification("inconclusive", doubt)
    refused = [kind for kind in KINDS if kind not in baseline.cases]
    return Verification(
        "equal", f"the original does not run on {' or '.join(refused)} inputs" if refused else None
    )


def _own_excess(baseline: _Baseline, kind: str, index: int, wanted: Any) -> float:
    """Return how much the original's output changes under tiny input noise, in multiples of the tolerance."""
    try:
        return excess(wanted, baseline.run(kind, nudged(baseline.cases[kind][0]))[index])
    except CannotRunError:
        return 0.0
