"""What `freeze` returns. Importing this loads no ONNX library, so reports can use it cheaply."""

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
    """How the frozen model compares with the original, and why when it is not simply `equal`."""

    verdict: Verdict
    reason: str | None = None
    # A custom pass declared that it changes results, so `different` is no failure.
    intended: bool = False


@dataclass(frozen=True, slots=True)
class Refusal:
    """A node of the frozen model that a pass matched but left as it is."""

    # The node's name or, if it has none, that of its first output.
    node: str
    operator: str
    reason: str


@dataclass(frozen=True)
class PassReport:
    """What one pass did, summed over all rounds. A pass that adds nodes or bytes shows a negative count."""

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
    """A frozen model and its record. Node counts include subgraphs and leave out Constant nodes."""

    model: Model
    nodes_before: int
    nodes_after: int
    passes: tuple[PassReport, ...]
    verification: Verification
    # The level that it was frozen at, which also bounds what lowering and simulation may do.
    level: Level
    # The model before it was frozen, whose names `sizes` goes by.
    source: Model | None = field(default=None, repr=False, compare=False)
    # Whether a node of the source didn't fit its inputs, which freezing may have merged away.
    may_hide_misfits: bool = False
    # Freezes another conversion of the same TFLite file in the same way, without verifying it.
    freeze_again: Callable[[Model], FrozenModel] | None = field(default=None, repr=False, compare=False)
