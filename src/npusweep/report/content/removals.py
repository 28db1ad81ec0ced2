"""Group the pairs that were removed from a sweep by the model, device or variant that was removed."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

from npusweep.sweep.gates.checks import model_label
from npusweep.sweep.runs.schema import ChangeRow

RemovalKind = Literal["model", "device", "variant", "pair"]


class Removal(NamedTuple):
    kind: RemovalKind
    name: str
    changes: tuple[ChangeRow, ...]

    @property
    def subject(self) -> str:
        if self.kind != "pair":
            return self.name
        return f"{self.name} on {', '.join(one.device for one in self.changes)}"

    @property
    def text(self) -> str:
        if self.kind == "pair" and len(self.changes) > 1:
            return "these pairs are no longer run"
        return f"this {self.kind} is no longer run"


def removals_in(changes: Sequence[ChangeRow]) -> list[Removal]:
    """Return the removed models, devices, variants and single pairs, in that order.

    A removed pair whose model, device and variant are all still in the sweep is listed under its model's
    name.
    """
    kept = [one for one in changes if one.verdict != "removed"]
    models, devices, variants = ({one.key[part] for one in kept} for part in range(3))
    gone: dict[RemovalKind, dict[str, list[ChangeRow]]] = {
        kind: defaultdict(list) for kind in get_args(RemovalKind)
    }
    for change in changes:
        if change.verdict != "removed":
            continue
        # If both a pair's model and its device were removed, list the pair under both, so that each removal
        # is reported.
        groups = [
            *([gone["model"][change.model]] if change.model not in models else []),
            *([gone["device"][change.device]] if change.device not in devices else []),
            *([gone["variant"][change.variant]] if change.variant not in variants else []),
        ]
        for group in groups or [gone["pair"][model_label(change.model, change.variant)]]:
            group.append(change)
    return [Removal(kind, name, tuple(rows)) for kind, named in gone.items() for name, rows in named.items()]
