"""Run passes over a copy of a model, round after round, until none of them changes anything."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import onnx_ir as ir

from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.model_copy import copy_model
from npusweep.frontend.freezing.model_writer import remember_weight_files
from npusweep.frontend.freezing.outcome import Refusal
from npusweep.frontend.freezing.passes.base import FreezingPass
from npusweep.garbage_collection import collector_paused
from npusweep.ir.inference.node_names import node_label

# Real models reach a fixed point in a few rounds. The limit only stops two rules that undo each other.
_MAX_ROUNDS = 100


@dataclass
class PassTotals:
    """The work that one pass has done so far, summed over all rounds."""

    edits: int = 0
    nodes_removed: int = 0
    constants_folded: int = 0
    bytes_saved: int = 0
    time_ms: float = 0.0
    # The nodes that the pass refused to rewrite in its latest run. The last run changes nothing and sees the
    # final graph, so all of its refusals apply to that graph.
    refusals: tuple[Refusal, ...] = ()

    def add(self, other: "PassTotals") -> None:
        """Add the counts and the time of `other` to these totals. The refusals of `other` are not copied."""
        self.edits += other.edits
        self.nodes_removed += other.nodes_removed
        self.constants_folded += other.constants_folded
        self.bytes_saved += other.bytes_saved
        self.time_ms += other.time_ms


@dataclass(frozen=True)
class FixedPoint:
    """A model that the passes no longer change, with the totals of each pass. It is not verified yet."""

    model: ir.Model
    totals_by_pass: Mapping[FreezingPass, PassTotals]
    # Whether any node of the original model had inputs whose shapes or types it can't accept.
    had_misfits: bool


class PassError(Exception):
    """A pass raised an exception or never reached a fixed point. The caller starts again without it."""

    def __init__(self, culprit: FreezingPass, reason: str) -> None:
        super().__init__(reason)
        self.culprit = culprit


@collector_paused()
def run_rounds(original: ir.Model, passes: Sequence[FreezingPass]) -> FixedPoint:
    """Run the passes on a copy of `original` until none changes it. Raise `PassError` if a pass fails."""
    model = copy_model(original)
    remember_weight_files(model)
    if passes:
        _make_weights_constant(model)
    editor = Editor(model)
    had_misfits = bool(editor.inference.mismatches)
    totals_by_pass = {step: PassTotals() for step in passes}
    # The editor's edit count when each pass last started. If the count is unchanged, the pass is skipped.
    seen: dict[FreezingPass, int] = {}
    for _ in range(_MAX_ROUNDS):
        busy = []
        for step in passes:
            if seen.get(step) != editor.edits:
                seen[step] = editor.edits
                _run(step, editor, totals_by_pass[step])
                busy += [step] * (editor.edits != seen[step])
        if not busy:
            editor.inference.annotate()
            return FixedPoint(model, totals_by_pass, had_misfits)
        if editor.refresh():
            seen.clear()
    raise PassError(busy[-1], f"still changed the graph after {_MAX_ROUNDS} rounds")


def _make_weights_constant(model: ir.Model) -> None:
    """Remove the initializers from the graph's inputs.

    ONNX IR version 3 required them to be listed there, and some exporters still list them.
    """
    inputs = [value for value in model.graph.inputs if not value.is_initializer()]
    model.graph.inputs.clear()
    model.graph.inputs.extend(inputs)
    model.ir_version = max(model.ir_version, 4)


def _run(step: FreezingPass, editor: Editor, totals: PassTotals) -> None:
    edits, started = editor.edits, time.perf_counter()
    editor.nodes_removed = editor.constants_folded = editor.bytes_saved = 0
    try:
        with editor.running_pass():
            step.run(editor)
    except MemoryError:
        raise
    except Exception as error:
        raise PassError(step, f"raised {type(error).__name__}: {error}") from error
    totals.time_ms += (time.perf_counter() - started) * 1e3
    totals.edits += editor.edits - edits
    totals.nodes_removed += editor.nodes_removed
    totals.constants_folded += editor.constants_folded
    totals.bytes_saved += editor.bytes_saved
    # A run that made edits is followed by another run, so only a run without edits records its refusals.
    if editor.edits == edits:
        totals.refusals = tuple(
            Refusal(node_label(node), node.op_type, reason) for node, reason in editor.refusals.items()
        )
