"""The changes to a model that advice tries, each as keys of the model's entry in the sweep file."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from npusweep.analysis.advice.rows import Advice, Attempt, Caveat, EntryKeys
from npusweep.devices.device import Device
from npusweep.ir.graph.compute_graph import ComputeGraph
from npusweep.ir.precision import WIDTHS, Precision


@dataclass(frozen=True, slots=True)
class ModelChange:
    """It sets `keys` of the entry, or adds `optimizer` to the entry's custom optimisers."""

    action: str
    keys: EntryKeys = field(default_factory=dict, hash=False)
    optimizer: EntryKeys | None = field(default=None, hash=False)
    caveat: Caveat | None = None
    # The share of the input's elements that is left.
    input_share: float = 1.0
    # The larger inputs, the nearest first. They are tried if this one mends a pair, or can't be made.
    milder: "tuple[ModelChange, ...]" = field(default=(), compare=False)

    @property
    def needs_freezing(self) -> bool:
        """Whether the model must be loaded and frozen again. The others only relabel its graph."""
        return bool(self.optimizer) or self.input_share < 1

    @property
    def removes_operators(self) -> bool:
        return self.optimizer is not None and self.optimizer["name"] == "cut_outputs"


@dataclass(frozen=True, slots=True)
class ModelOptions:
    """The changes for which a model would be frozen again.

    The changes of a group exclude each other. Of smaller inputs, the largest is first.
    """

    groups: tuple[tuple[ModelChange, ...], ...] = ()
    untried: tuple[Attempt, ...] = ()


FREE_ENDS = ModelChange("Supply inputs and read outputs channels-last", {"io_layouts": "free"})


def other_precisions(device: Device, now: Precision, *, lacks_one: bool) -> tuple[ModelChange, ...]:
    """Those of the device that are narrower or faster than `now`; all, if it lacks one of the model's."""
    rates = device.hardware.rates
    return tuple(
        ModelChange(f"Convert the model to {one}", {"precision": one}, caveat="changes the outputs")
        for one, rate in rates.items()
        if lacks_one or rate > rates.get(now, 0) or not WIDTHS[one].holds(WIDTHS[now])
    )


def relu_in_place_of(activation: str) -> ModelChange:
    optimizer = {"name": "replace_activation", "parameter_map": {"from": activation, "to": "Relu"}}
    return ModelChange(f"Replace {activation} with Relu", optimizer=optimizer, caveat="needs retraining")


def relabelled(graph: ComputeGraph, changes: Iterable[ModelChange]) -> ComputeGraph:
    """The graph with those of the changes that need no freezing."""
    keys = _keys_of(changes)
    if not keys.keys() & {"io_layouts", "precision"}:
        return graph
    free_io_layouts = graph.free_io_layouts or "io_layouts" in keys
    return replace(graph, free_io_layouts=free_io_layouts, precision=keys.get("precision", graph.precision))


def keys_to_paste(changes: Sequence[ModelChange], optimization: Mapping[str, Any]) -> EntryKeys:
    """`optimization` is the model's now. The entry repeats it, since a pasted key replaces the old one."""
    entry = _keys_of(changes)
    if added := [change.optimizer for change in changes if change.optimizer]:
        optimizers = [*optimization.get("custom_optimizers", ()), *added]
        entry["optimization"] = {**optimization, "custom_optimizers": optimizers}
    return entry


def advice_of(changes: Sequence[ModelChange], saving_ms: float, optimization: Mapping[str, Any]) -> Advice:
    keys = keys_to_paste(changes, optimization)
    return Advice(action_of(changes), saving_ms, "model", keys, caveat_of(changes))


def caveat_of(changes: Sequence[ModelChange]) -> Caveat | None:
    caveats = {change.caveat for change in changes} - {None}
    return "needs retraining, changes the outputs" if len(caveats) > 1 else next(iter(caveats), None)


def action_of(changes: Sequence[ModelChange]) -> str:
    first, *rest = (change.action for change in changes)
    return "; ".join([first, *map(lowered, rest)])


def lowered(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:]


def _keys_of(changes: Iterable[ModelChange]) -> EntryKeys:
    return {key: value for change in changes for key, value in change.keys.items()}
