"""Update a key-value cache in place.

A model file expresses the update as a Concat or a scatter that copies the whole cache for each token. A
runtime instead keeps one buffer with room to grow, and the new rows are written straight into it. Rows that
no layer can write there directly are copied, at a cost that depends on the rows and not on the cache's size.
"""

from collections.abc import Sequence
from dataclasses import replace

from npusweep.compiler.passes.base import reusable
from npusweep.compiler.plan.plan import Group, Plan
from npusweep.devices.device import Device
from npusweep.ir.graph.compute_graph import ComputeGraph, Tensor
from npusweep.ir.operators import kinds

# The index of the input that holds the new rows, for each operator that can update a cache. Input 0 is the
# cache, and any remaining input gives the rows' position.
_ROWS_INPUT = {"Concat": 1, "TensorScatter": 1, "ScatterND": 2, "ScatterElements": 2}
# These operators take an index for each row or element, so their updates may land anywhere in the cache.
_INDEXED = ("ScatterND", "ScatterElements")
_INDEX_TYPES = ("int32", "int64")


@reusable
def append_in_place(plan: Plan, device: Device) -> Plan:
    if not any(_updates(group, plan.graph) for group in plan.groups):
        return plan
    flow = _DataFlow(plan)
    groups = []
    positions: set[str] = set()
    placed_rows: set[str] = set()
    # Maps an updated cache that the model doesn't read again to its new rows. The application has to read
    # back only those rows.
    returned_rows: dict[str, tuple[Tensor, ...]] = {}
    for group in plan.groups:
        if isinstance(group.main.kind, kinds.Output) and group.inputs:
            groups.append(group._replace(inputs=returned_rows.get(flow.source_of(group), group.inputs)))
            continue
        if not (_updates(group, plan.graph) and flow.can_overwrite(group)):
            groups.append(group)
            continue
        operands = plan.graph.inputs_of(group.main)
        has_address = group.main.op not in _INDEXED or flow.is_address(operands[1], operands[0])
        if not (has_address or flow.is_read_again(group)):
            # Only being both an input and an output suggests that this tensor is a cache, which is not
            # enough.
            groups.append(group)
            continue
        rows = operands[_ROWS_INPUT[group.main.op]]
        indices = [tensor for tensor in group.inputs[1:] if tensor.name != rows.name]
        if has_address:
            positions.update(tensor.name for tensor in indices)
        # Rows that are appended to two caches can be written in place into only one of them.
        if has_address and flow.is_made_for(group, rows) and flow.sources[rows.name] not in placed_rows:
            placed_rows.add(flow.sources[rows.name])
        else:
            groups.append(_copy_of_rows(group, rows, () if has_address else indices))
            [rows] = groups[-1].outputs
            group = group._replace(nodes=(replace(group.main, name=f"{group.main.name}/cache"),))
        if not flow.is_read_again(group) and not flow.was_updated_before(group):
            returned_rows[group.outputs[0].name] = (rows,)
        # Any constant operands are read by the copy of the rows, if there is one, and not by the update.
        work = group.work._replace(weights=0)
        groups.append(
            group._replace(unit=None, work=work, fallback_reason=None, inputs=(group.inputs[0], rows))
        )
    return replace(plan, groups=_without_address_arithmetic(groups, positions))


def _updates(group: Group, graph: ComputeGraph) -> bool:
    """Return whether the group replaces a part of its first input, or appends to it."""
    node = group.main
    if node.op not in _ROWS_INPUT or not isinstance(node.kind, kinds.DataMovement) or node.kind.reduces:
        return False
    if node.op == "Concat":
        # A group's inputs leave out constants, so this also checks that neither operand is constant.
        return len(group.inputs) == len(node.inputs) == 2
    operands = graph.inputs_of(node)
    has_room = operands[_ROWS_INPUT[node.op]].elements <= operands[0].elements
    return has_room and not operands[0].constant


def _copy_of_rows(update: Group, rows: Tensor, indices: Sequence[Tensor]) -> Group:
    """Return a group that writes only the new rows, on the unit where the update was placed."""
    written = Tensor(f"{update.outputs[0].name}/rows", rows.shape, rows.dtype)
    return update._replace(
        nodes=(replace(update.main, outputs=(written,)),),
        work=update.work._replace(elements=rows.elements),
        inputs=(*(() if rows.constant else (rows,)), *indices),
        outputs=(written,),
    )


def _is_alias(group: Group) -> bool:
    """Return whether the group only gives its input another name, as a view or a needless Cast does."""
    return group.unit is None and len(group.inputs) == 1 and not group.is_model_io


class _DataFlow:
    """The data flow around possible caches.

    A group that moves no data, such as a needless Cast, is seen through: `sources` maps its output to the
    tensor that really holds the data.
    """

    def __init__(self, plan: Plan) -> None:
        groups, graph, self._index = plan.groups, plan.graph, plan.index
        self.sources: dict[str, str] = {}
        # For each tensor, an upper bound on the number of run-time values that determine all of its elements.
        self._deciding_numbers: dict[str, int] = {}
        for group in groups:
            deciding = sum(self._deciding_numbers[name] for name in {one.name for one in group.inputs})
            for tensor in group.outputs:
                self._deciding_numbers[tensor.name] = min(tensor.elements, deciding or tensor.elements)
            for tensor in group.outputs:
                self.sources[tensor.name] = self.source_of(group) if _is_alias(group) else tensor.name
        self._given = {group.outputs[0].name for group in groups if isinstance(group.main.kind, kinds.Input)}
        self._returned = {
            self.sources[one.name] for group in groups if group.is_model_io for one in group.inputs
        }
        # The tensors that hold a cache between two of its updates, as between a prefill and a decode step.
        self._between_updates: set[str] = set()
        scatters = [group for group in groups if group.main.op != "Concat" and _updates(group, graph)]
        updated = {group.outputs[0].name for group in scatters}
        for update in reversed(scatters):
            past = self.source_of(update)
            is_last_use = (
                self._consumers(past)[-1].main.name == update.main.name and past not in self._returned
            )
            if (
                past in updated
                and is_last_use
                and self._reaches_an_output(update)
                and update.main.repeats == 1
            ):
                self._between_updates.add(past)

    def _consumers(self, name: str) -> list[Group]:
        """Return the groups that read a tensor or a view of it, once for each operand, in running order."""
        index, positions, names = self._index, [], [name]
        while names:
            for at in index.uses_at[names.pop()]:
                if _is_alias(index.groups[at]):
                    names += [tensor.name for tensor in index.groups[at].outputs]
                else:
                    positions.append(at)
        return [index.groups[at] for at in sorted(positions)]

    def _reaches_an_output(self, update: Group) -> bool:
        """Return whether the update's result is an output of the model, directly or after further updates."""
        present = update.outputs[0].name
        return present in self._returned or present in self._between_updates

    def source_of(self, group: Group) -> str:
        return self.sources[group.inputs[0].name]

    def is_address(self, indices: Tensor, cache: Tensor) -> bool:
        """Return whether the indices all follow from one position in the cache, as for a block of rows."""
        return self._deciding_numbers.get(indices.name, indices.elements) <= len(cache.shape)

    def is_made_for(self, update: Group, rows: Tensor) -> bool:
        """Return whether a layer computes the rows on every run of the update, and can write in place."""
        if rows.constant or (source := self.sources[rows.name]) in self._given:
            return False
        return update.main.op == "Concat" or self._index.producer(source).main.repeats == update.main.repeats

    def was_updated_before(self, update: Group) -> bool:
        return self.source_of(update) in self._between_updates

    def is_read_again(self, update: Group) -> bool:
        """Return whether the updated cache has any consumer other than one output of the model."""
        present = update.outputs[0].name
        return len(self._consumers(present)) > (present in self._returned)

    def can_overwrite(self, update: Group) -> bool:
        """Return whether the update may overwrite its first input.

        A cache is a model input that only its update reads, and whose new value is a model output.
        """
        past = self.source_of(update)
        if past in self._between_updates:
            return self._consumers(past)[-1].main.name == update.main.name
        if len(self._consumers(past)) > 1:
            return False
        is_cache = past in self._given and self._reaches_an_output(update)
        if update.main.op == "Concat":
            # Most Concats are not cache updates, so the model must also compute the rows and read the result.
            rows = self.sources[update.inputs[1].name]
            return is_cache and self.is_read_again(update) and rows not in self._given
        # A loop's body may not overwrite a tensor from outside the loop, because its next iteration reads
        # that tensor again.
        is_intermediate = past not in self._given and update.main.repeats == 1
        return is_cache or (update.main.op == "TensorScatter" and is_intermediate)


def _without_address_arithmetic(groups: Sequence[Group], positions: set[str]) -> tuple[Group, ...]:
    """Drop the integer operators that only compute the new rows' position.

    A runtime turns that position into an address, which takes no layer.
    """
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
