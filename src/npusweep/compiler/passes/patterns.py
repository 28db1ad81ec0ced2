"""Treat a few operators as the one function that they spell, as the device's `fusion` list allows.

SiLU and Mish read their input twice, which is why fusing one reader at a time can't find them. A device that
names Swish or Mish among its operators merges that function too.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from npusweep.compiler.passes.base import reusable
from npusweep.compiler.passes.placement import refusal
from npusweep.compiler.plan.plan import Group, Plan
from npusweep.compiler.plan.work import work_of
from npusweep.devices.device import Device, Fusion
from npusweep.ir.graph.compute_graph import Tensor
from npusweep.ir.operators import kinds
from npusweep.ir.operators.gated_activations import GATES, gated_products
from npusweep.ir.operators.table import plain_operator

_SINGLE_OPERATORS: dict[Fusion, str] = {"silu": "Swish", "mish": "Mish"}
_GLOBAL_POOLS = {"AveragePool": "GlobalAveragePool", "MaxPool": "GlobalMaxPool"}


@reusable
def merge_patterns(plan: Plan, device: Device) -> Plan:
    fusions, listed = device.fusion, device.operators + device.extra_operators
    gates = {
        GATES[op]: op in listed
        for fusion, op in _SINGLE_OPERATORS.items()
        if fusion in fusions or op in listed
    }
    graph = _Links(plan.groups)
    changed: dict[int, Group | None] = {}
    for position, group in enumerate(plan.groups):
        op = plain_operator(group.main.op)
        if op == "Mul" and len(group.inputs) == 2:
            changed |= next(
                filter(None, (_gated(graph, position, *gate, plan) for gate in gates.items())), {}
            )
        elif op in ("Reciprocal", "Div") and "rsqrt" in fusions and group.inputs:
            changed |= _reciprocal_root(graph, position, plan)
        elif op in _GLOBAL_POOLS and (pool := _global_pool(group, plan, device)):
            changed[position] = pool
    if not changed:
        return plan
    groups = (changed.get(position, group) for position, group in enumerate(plan.groups))
    return replace(plan, groups=tuple(filter(None, groups)))


class _Links:
    """Who makes and who reads each tensor, by position."""

    def __init__(self, groups: Sequence[Group]) -> None:
        self.groups = groups
        self.makers = {tensor.name: at for at, group in enumerate(groups) for tensor in group.outputs}
        self.readers: dict[str, list[int]] = defaultdict(list)
        for at, group in enumerate(groups):
            for tensor in group.inputs:
                self.readers[tensor.name].append(at)

    def chain(self, tensor: Tensor, ops: Sequence[str]) -> list[int] | None:
        """The groups that make the tensor by these operators, last first, if nothing else reads from them."""
        found, wanted = [], list(ops)
        while wanted:
            at = self.makers[tensor.name]
            group = self.groups[at]
            if len(self.readers[tensor.name]) != 1 or len(group.inputs) != 1:
                return None
            if not group.is_quantising_step and plain_operator(group.main.op) != wanted.pop(0):
                return None
            found.append(at)
            tensor = group.inputs[0]
        return found

    def input_of(self, tensor: Tensor, op: str) -> Tensor | None:
        """Return the input of the `op` that produces the tensor, or None if `chain` finds no such group."""
        chain = self.chain(tensor, [op])
        return None if chain is None else self.groups[chain[-1]].inputs[0]

    def steps_before(self, tensor: Tensor) -> tuple[Tensor, list[int]]:
        """The tensor as it was before the quantising steps that only this reader needs, and those steps."""
        steps = []
        while (group := self.groups[self.makers[tensor.name]]).is_quantising_step and len(
            self.readers[tensor.name]
        ) == 1:
            steps.append(self.makers[tensor.name])
            tensor = group.inputs[0]
        return tensor, steps


def _global_pool(group: Group, plan: Plan, device: Device) -> Group | None:
    """A window as large as its input is global pooling, unless the compiler builds that another way."""
    node, operands = group.main, plan.graph.inputs_of(group.main)
    op = _GLOBAL_POOLS[plain_operator(node.op)]
    if not isinstance(node.kind, kinds.Pooling) or node.kind.kernel_shape != operands[0].shape[2:]:
        return None
    if len(node.outputs) > 1 or set(node.outputs[0].shape[2:]) != {1}:
        return None
    if op == "GlobalAveragePool" and "mean" in device.decompositions:
        return None
    node = replace(node, op=op, kind=kinds.Pooling(node.kind.kernel_shape))
    if refusal(node, operands, device, plan):
        return None
    work = work_of(node, plan.graph, device, plan.precisions)
    return group._replace(nodes=(node,), unit="npu", work=work, fallback_reason=None)


def _gated(
    graph: _Links, position: int, ops: Sequence[str], is_an_operator: bool, plan: Plan
) -> dict[int, Group | None]:
    """If the function `is_an_operator` of the device, the NPU need not have its parts."""
    factors = graph.groups[position].inputs
    for plain, gate in gated_products(ops, factors, graph.input_of, lambda x: graph.steps_before(x)[0].name):
        chain = graph.chain(gate, ops[::-1])
        assert chain is not None
        first = graph.groups[chain[-1]]
        (source, steps), (_, other_steps) = map(graph.steps_before, (first.inputs[0], plain))
        runs = all(graph.groups[at].unit != "host" for at in (*chain, position)) or (
            is_an_operator and plan.precisions.of_node(first.main, first.inputs).on_npu
        )
        if runs:
            return _merged(graph, [*chain[::-1], *steps, *other_steps, position], source)
    return {}


def _reciprocal_root(graph: _Links, position: int, plan: Plan) -> dict[int, Group | None]:
    """To divide by a root is to multiply by its reciprocal, so there the two stay apart."""
    last = graph.groups[position]
    root = last.inputs[-1]
    if root.name != last.main.inputs[-1] or (chain := graph.chain(root, ["Sqrt"])) is None:
        return {}
    first = graph.groups[chain[-1]]
    if not plan.precisions.of_node(first.main, first.inputs).on_npu:
        return {}
    if len(last.inputs) == 1 and last.outputs[0].shape == root.shape:
        return _merged(graph, [*chain[::-1], position], first.inputs[0])
    return {at: graph.groups[at]._replace(unit="npu", fallback_reason=None) for at in (chain[-1], position)}


def _merged(graph: _Links, positions: Sequence[int], source: Tensor) -> dict[int, Group | None]:
    """One group in the last one's place, which costs what the first does."""
    groups = [graph.groups[at] for at in positions]
    merged = groups[0]._replace(
        nodes=tuple(node for group in groups for node in group.nodes),
        unit="npu",
        fallback_reason=None,
        inputs=(source,),
        outputs=groups[-1].outputs,
    )
    return dict.fromkeys(positions) | {positions[-1]: merged}
