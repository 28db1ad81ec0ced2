"""Merge patterns of operators into the one function that they compute, as the device's `fusion` list allows.

SiLU and Mish read their input twice, so the fusion pass, which fuses one consumer at a time, can't find them.
They are also merged on a device that lists Swish or Mish among its operators.
"""

from collections.abc import Sequence
from dataclasses import replace

from npusweep.compiler.passes.base import reusable
from npusweep.compiler.passes.placement import refusal
from npusweep.compiler.plan.node_work import work_of
from npusweep.compiler.plan.plan import Group, Plan
from npusweep.compiler.plan.tensor_index import TensorIndex
from npusweep.devices.device import Device
from npusweep.devices.toolchain import Fusion
from npusweep.ir.graph.compute_graph import Tensor
from npusweep.ir.operators import kinds
from npusweep.ir.operators.gated_activations import GATES, gated_products
from npusweep.ir.operators.table import plain_operator

_SINGLE_OPERATORS: dict[Fusion, str] = {"silu": "Swish", "mish": "Mish"}
_GLOBAL_POOLS = {"AveragePool": "GlobalAveragePool", "MaxPool": "GlobalMaxPool"}


@reusable
def merge_patterns(plan: Plan, device: Device) -> Plan:
    fusions, listed = device.toolchain.fusion, device.toolchain.operators + device.toolchain.extra_operators
    gates = {
        GATES[op]: op in listed
        for fusion, op in _SINGLE_OPERATORS.items()
        if fusion in fusions or op in listed
    }
    index = plan.index
    changed: dict[int, Group | None] = {}
    for position, group in enumerate(plan.groups):
        op = plain_operator(group.main.op)
        if op == "Mul" and len(group.inputs) == 2:
            changed |= next(
                filter(None, (_gated(index, position, *gate, plan) for gate in gates.items())), {}
            )
        elif op in ("Reciprocal", "Div") and "rsqrt" in fusions and group.inputs:
            changed |= _reciprocal_root(index, position, plan)
        elif op in _GLOBAL_POOLS and (pool := _global_pool(group, plan, device)):
            changed[position] = pool
    if not changed:
        return plan
    groups = (changed.get(position, group) for position, group in enumerate(plan.groups))
    return replace(plan, groups=tuple(filter(None, groups)))


def _chain(index: TensorIndex, tensor: Tensor, ops: Sequence[str]) -> list[int] | None:
    """Return the positions of the groups that produce the tensor through `ops`, both listed last to first.

    Quantising nodes between them are included. The result is None if the operators differ, or if any tensor
    in the chain has another consumer.
    """
    found, wanted = [], list(ops)
    while wanted:
        at = index.producer_at[tensor.name]
        group = index.groups[at]
        if index.use_count(tensor.name) != 1 or len(group.inputs) != 1:
            return None
        if not group.is_quantising_step and plain_operator(group.main.op) != wanted.pop(0):
            return None
        found.append(at)
        tensor = group.inputs[0]
    return found


def _steps_before(index: TensorIndex, tensor: Tensor) -> tuple[Tensor, list[int]]:
    """Walk back through single-consumer quantising nodes, and return their source and their positions."""
    steps = []
    while (group := index.producer(tensor.name)).is_quantising_step and index.use_count(tensor.name) == 1:
        steps.append(index.producer_at[tensor.name])
        tensor = group.inputs[0]
    return tensor, steps


def _global_pool(group: Group, plan: Plan, device: Device) -> Group | None:
    """Return the group as a global pooling on the NPU, if its window covers its whole input.

    The result is None if the NPU refuses the global pooling, or if the toolchain decomposes it into a mean.
    """
    node, operands = group.main, plan.graph.inputs_of(group.main)
    op = _GLOBAL_POOLS[plain_operator(node.op)]
    if not isinstance(node.kind, kinds.Pooling) or node.kind.kernel_shape != operands[0].shape[2:]:
        return None
    if len(node.outputs) > 1 or set(node.outputs[0].shape[2:]) != {1}:
        return None
    if op == "GlobalAveragePool" and "mean" in device.toolchain.decompositions:
        return None
    node = replace(node, op=op, kind=kinds.Pooling(node.kind.kernel_shape))
    if refusal(node, operands, device, plan):
        return None
    work = work_of(node, plan.graph, device, plan.precisions, plan.axes.channels_first)
    return group._replace(nodes=(node,), unit="npu", work=work, fallback_reason=None)


def _gated(
    index: TensorIndex, position: int, ops: Sequence[str], is_an_operator: bool, plan: Plan
) -> dict[int, Group | None]:
    """Merge a gated activation such as SiLU that ends at `position`, and return the changed groups.

    If the function `is_an_operator` of the device, the NPU doesn't need to support the separate operators.
    """

    def input_of(tensor: Tensor, op: str) -> Tensor | None:
        found = _chain(index, tensor, [op])
        return None if found is None else index.groups[found[-1]].inputs[0]

    factors = index.groups[position].inputs
    for plain, gate in gated_products(ops, factors, input_of, lambda x: _steps_before(index, x)[0].name):
        chain = _chain(index, gate, ops[::-1])
        assert chain is not None
        first = index.groups[chain[-1]]
        (source, steps), (_, other_steps) = (_steps_before(index, one) for one in (first.inputs[0], plain))
        runs = all(index.groups[at].unit != "host" for at in (*chain, position)) or (
            is_an_operator and plan.precisions.of_node(first.main, first.inputs).on_npu
        )
        if runs:
            return _merged(index, [*chain[::-1], *steps, *other_steps, position], source)
    return {}


def _reciprocal_root(index: TensorIndex, position: int, plan: Plan) -> dict[int, Group | None]:
    """Put a Sqrt and the Reciprocal or Div after it on the NPU, and return the changed groups by position.

    A plain reciprocal is merged with the Sqrt. A division of another tensor by the root becomes a
    multiplication by the reciprocal root, so those two groups stay separate.
    """
    last = index.groups[position]
    root = last.inputs[-1]
    if root.name != last.main.inputs[-1] or (chain := _chain(index, root, ["Sqrt"])) is None:
        return {}
    first = index.groups[chain[-1]]
    if not plan.precisions.of_node(first.main, first.inputs).on_npu:
        return {}
    if len(last.inputs) == 1 and last.outputs[0].shape == root.shape:
        return _merged(index, [*chain[::-1], position], first.inputs[0])
    return {at: index.groups[at]._replace(unit="npu", fallback_reason=None) for at in (chain[-1], position)}


def _merged(index: TensorIndex, positions: Sequence[int], source: Tensor) -> dict[int, Group | None]:
    """Merge the groups at `positions` into one, with the last group's place and the first group's cost.

    The other positions map to None, which removes their groups.
    """
    groups = [index.groups[at] for at in positions]
    merged = groups[0]._replace(
        nodes=tuple(node for group in groups for node in group.nodes),
        unit="npu",
        fallback_reason=None,
        inputs=(source,),
        outputs=groups[-1].outputs,
    )
    return dict.fromkeys(positions) | {positions[-1]: merged}
