"""Notes on how layouts were chosen, and on the layouts of the model's inputs and outputs."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from npusweep.compiler.plan.plan import Plan
from npusweep.formats.numbers import rounded


@dataclass(frozen=True, slots=True)
class LayoutsNotPlanned:
    kind: Literal["layouts-not-planned"] = "layouts-not-planned"

    def __str__(self) -> str:
        return "Layouts are planned only at level `all`, so each operator takes its preferred layout."


@dataclass(frozen=True, slots=True)
class FreeIoLayoutsWouldSave:
    saving_ms: float
    kind: Literal["free-io-layouts-would-save"] = "free-io-layouts-would-save"

    def __str__(self) -> str:
        saving = f"{rounded(self.saving_ms)} ms"
        return f"Letting inputs and outputs change layout (`io_layouts: free`) would save {saving}."


@dataclass(frozen=True, slots=True)
class IoLayoutsChanged:
    # The name and the new layout of each input or output that changed.
    layouts: tuple[tuple[str, str], ...]
    kind: Literal["io-layouts-changed"] = "io-layouts-changed"

    def __str__(self) -> str:
        changed = ", ".join(f"{name} {layout}" for name, layout in self.layouts)
        return f"The application must supply or read these tensors in a changed layout: {changed}."


LayoutNote: TypeAlias = LayoutsNotPlanned | FreeIoLayoutsWouldSave | IoLayoutsChanged


def layout_notes(plan: Plan, io_saving_ms: float | None) -> Iterator[LayoutNote]:
    """Yield the notes on a plan's layouts. `io_saving_ms` is None if layouts were not planned."""
    if io_saving_ms is None:
        yield LayoutsNotPlanned()
        return
    if io_saving_ms > 0:
        yield FreeIoLayoutsWouldSave(io_saving_ms)
    changed = tuple(
        (group.main.name, f"{group.layout}")
        for group in plan.groups
        if group.is_model_io
        and group.layout
        and group.layout is not plan.axes.model_layout((group.outputs or group.inputs)[0])
    )
    if changed:
        yield IoLayoutsChanged(changed)
