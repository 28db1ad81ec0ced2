"""The types that `freeze` returns. This module imports no ONNX library, so reports can import it quickly."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from npusweep.frontend.freezing.settings import Level
    from npusweep.ir.model import Model

Verdict = Literal["equal", "different", "inconclusive", "skipped"]
PassStatus = Literal["applied", "unchanged", "disabled", "rolled_back"]


@dataclass(frozen=True)
class Verification:
    """The result of comparing the frozen model's outputs with the original's. `reason` adds any details."""

    verdict: Verdict
    reason: str | None = None
    # Whether a plug-in declared that it changes results, in which case `different` is not a failure.
    intended: bool = False


@dataclass(frozen=True, slots=True)
class Refusal:
    """A node of the frozen model that matched a pass's pattern but was not rewritten, with the reason."""

    # The node's name or, if the node is unnamed, the name of its first output.
    node: str
    operator: str
    reason: str


@dataclass(frozen=True)
class PassReport:
    """A pass's work, summed over all rounds. A pass that adds nodes or bytes shows a negative count."""

    name: str
    nodes_removed: int
    constants_folded: int
    bytes_saved: int
    time_ms: float
    status: PassStatus
    note: str | None = None
    refusals: tuple[Refusal, ...] = ()


@dataclass(frozen=True)
class FrozenModel:
    """A frozen model, with the report of each pass and the result of verification.

    The node counts include subgraphs and leave out Constant nodes.
    """

    model: Model
    nodes_before: int
    nodes_after: int
    passes: tuple[PassReport, ...]
    verification: Verification
    # The optimisation level that the model was frozen at. It also limits what lowering and simulation do.
    level: Level
    # The model before it was frozen. The user's `sizes` refer to tensors by their names in this model.
    source: Model | None = field(default=None, repr=False, compare=False)
    # Whether `source` has a node that can't accept its inputs' shapes or types. Freezing may have removed
    # that node, so lowering must check `source` too.
    may_hide_misfits: bool = False
    # A function that freezes another conversion of the same TFLite file, made at other tensor sizes. It uses
    # the same settings, but skips verification.
    freeze_again: Callable[[Model], FrozenModel] | None = field(default=None, repr=False, compare=False)
