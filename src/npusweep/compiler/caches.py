"""Update a key-value cache in place.

A file spells the update as a Concat or a scatter that copies the whole cache for each token. A runtime keeps
one buffer with room to grow, and the new rows are written straight into it.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from npusweep.compiler.passes import reusable
from npusweep.devices.device import Device
from npusweep.graph.compute_graph import Tensor
from npusweep.operators import kinds
from npusweep.plan.plan import Group, Plan

# Which input of each operator brings the new rows. The first is the cache, and any other is their position.
_ROWS_INPUT = {"Concat": 1, "TensorScatter": 1, "ScatterND": 2, "ScatterElements": 2}
_INDEX_TYPES = ("int32", "int64")


@reusable
def append_in_place(plan: Plan, device: Device) -> Plan:
    if not any(map(_updates, plan.groups)):
        return plan
    flow = _DataFlow(plan.groups)
    groups = []
    positions: set[str] = set()
    placed_rows: set[str] = set()
    # By a cache that nothing reads again, the rows that are all that the application has to take back.
    returned_rows: dict[str, tuple[Tensor, ...]] = {}
    for group in plan.groups:
        if isinstance(group.main.kind, kinds.Output) and group.inputs:
            groups.append(group._replace(inputs=returned_rows.get(flow.source_of(group), group.inputs)))
            continue
        if not (_updates(group) and flow.can_overwrite(group)):
            groups.append(group)
            continue
        rows = group.main.inputs[_ROWS_INPUT[group.main.op]]
        positions.update(tensor.name for tensor in group.inputs[1:] if tensor.name != rows)
        # Rows that go to two caches can be part of only one buffer.
        parts = [
            one for one in group.inputs[1:] if one.name == rows and flow.sources[rows] not in placed_rows
        ]
        placed_rows.update(flow.sources[one.name] for one in parts)
        if parts and not flow.is_read_again(group):
            returned_rows[group.outputs[0].name] = tuple(parts)
        groups.append(group._replace(unit=None, fallback_reason=None, inputs=(group.inputs[0], *parts)))
    return replace(plan, groups=_without_address_arithmetic(groups, positions))


def _updates(group: Group) -> bool:
    """Whether it has the form of an update. A group's inputs leave out the constants."""
    node = group.main
    if node.op == "Concat":
        return len(group.inputs) == len(node.inputs) == 2
    return node.op in _ROWS_INPUT and bool(group.inputs) and group.inputs[0].name == node.inputs[0]


class _DataFlow:
    """Who reads each tensor. A step that moves no data, such as a needless Cast, hands on its source."""

    def __init__(self, groups: Sequence[Group]) -> None:
        self.sources: dict[str, str] = {}
        self._readers: Counter[str] = Counter()
        for group in groups:
            names = [self.sources[tensor.name] for tensor in group.inputs]
            hands_on = group.unit is None and len(names) == 1 and not group.is_end
            self.sources.update((one.name, names[0] if hands_on else one.name) for one in group.outputs)
            if not hands_on:
                self._readers.update(names)
        self._given = {group.outputs[0].name for group in groups if isinstance(group.main.kind, kinds.Input)}
        self._returned = {self.sources[one.name] for group in groups if group.is_end for one in group.inputs}

    def source_of(self, group: Group) -> str:
        return self.sources[group.inputs[0].name]

    def is_read_again(self, update: Group) -> bool:
        """By anything but one output of the model."""
        present = update.outputs[0].name
        return self._readers[present] > (present in self._returned)

    def can_overwrite(self, update: Group) -> bool:
        """A cache is an input that only its update reads, and whose new value is an output."""
        past, present = self.source_of(update), update.outputs[0].name
        if self._readers[past] > 1:
            return False
        is_cache = past in self._given and present in self._returned
        if update.main.op == "Concat":
            # Most are no update, so the model must also make the rows and read the result.
            rows = self.sources[update.inputs[1].name]
            return is_cache and self.is_read_again(update) and rows not in self._given
        # A loop's body may not overwrite a tensor from outside, which its next pass reads again.
        is_intermediate = past not in self._given and update.main.repeats == 1
        return is_cache or (update.main.op == "TensorScatter" and is_intermediate)


def _without_address_arithmetic(groups: Sequence[Group], positions: set[str]) -> tuple[Group, ...]:
    """Integer steps that only work out where the rows go become an address, and are no layers."""
    if not positions:
        return tuple(groups)
    kept, needed, addresses = [], set[str](), set(positions)
    for group in reversed(groups):
        results = [tensor.name for tensor in group.outputs]
        is_address = (
            needed.isdisjoint(results)
            and not addresses.isdisjoint(results)
            and all(tensor.dtype in _INDEX_TYPES for tensor in (*group.inputs, *group.outputs))
            and not isinstance(group.main.kind, kinds.Input | kinds.Opaque | kinds.Branch | kinds.MatMul)
        )
        (addresses if is_address else needed).update(tensor.name for tensor in group.inputs)
        if not is_address:
            kept.append(group)
    return tuple(reversed(kept))
