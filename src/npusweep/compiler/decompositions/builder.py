"""A recipe in the making, with the group's own tensors at hand."""

from collections.abc import Sequence, Set
from math import prod
from typing import Any, NamedTuple

from npusweep.compiler.passes.fusion import chained_nodes
from npusweep.compiler.plan.operations import (
    Box,
    Decomposition,
    EngineKind,
    Operand,
    Operation,
    OutputFunction,
)
from npusweep.compiler.plan.plan import Group, Plan
from npusweep.devices.device import Device
from npusweep.ir.graph.compute_graph import ComputeNode, Tensor
from npusweep.ir.operators import kinds
from npusweep.ir.operators.table import plain_operator

WIDE_BYTES = 4
ONE = Box(1, 1, 1)
_FUNCTIONS: dict[str, OutputFunction] = {
    "Add": "add",
    "Sub": "add",
    "Sum": "add",
    "Mul": "multiply",
    "Div": "divide",
}
# The output stage does these by clamping. Any other activation is a table.
_CLAMPS = ("Relu", "Clip")


class Surroundings(NamedTuple):
    """What a recipe needs to know of the groups around it, by the names of tensors."""

    # Those that the host or the application reads.
    leaving: Set[str]
    # Square roots, where the device can give their reciprocals instead.
    inverted: Set[str]


class DecompositionBuilder:
    def __init__(self, group: Group, plan: Plan, device: Device, surroundings: Surroundings) -> None:
        self.result_leaves = group.outputs[0].name in surroundings.leaving
        self._inverted = surroundings.inverted
        self.group, self.plan, self.device = group, plan, device
        self.op, self.chains = plain_operator(group.main.op), "chain" in device.toolchain.fusion
        tensors = [
            Operand(self.box(tensor), plan.precisions.element_bytes(tensor), "tensor", index)
            for index, tensor in enumerate((*group.inputs, *group.outputs))
        ]
        self.inputs, self.outputs = tensors[: len(group.inputs)], tensors[len(group.inputs) :]
        self.source, self.result = self.inputs[0], self.outputs[0]
        # The inputs of the main node come first, then those of what is fused after it.
        own = set(group.main.inputs)
        self.own_inputs = sum([tensor.name in own for tensor in group.inputs[: len(group.main.inputs)]]) or 1
        self._operations: list[Operation] = []
        self._scratch_bytes: dict[int, int] = {}

    def box(self, tensor: Tensor) -> Box:
        shape = tensor.shape or (1,)
        axis = self.plan.axes.axis(tensor) if tensor.shape else 0
        others = (1, *shape[:axis], *shape[axis + 1 :])
        return Box(prod(others[:-1]), others[-1], shape[axis])

    def function_of(self, node: ComputeNode) -> OutputFunction:
        function = _FUNCTIONS.get(plain_operator(node.op), "plain")
        return "multiply" if function == "divide" and node.inputs[-1] in self._inverted else function

    def uses(self, name: str) -> bool:
        return name in self.device.toolchain.decompositions

    def scratch(self, index: int, box: Box, element_bytes: int, *, plain: bool = False) -> Operand:
        """Intermediate results that are given the same index take turns in one buffer."""
        stored = box if plain or not self.device.hardware.layouts[0].blocked else box.in_bricks()
        self._scratch_bytes[index] = max(self._scratch_bytes.get(index, 0), stored.elements * element_bytes)
        return Operand(box, element_bytes, "scratch", index, plain)

    @property
    def scratch_count(self) -> int:
        return len(self._scratch_bytes)

    def constant(self, box: Box, element_bytes: int | None = None) -> Operand:
        return Operand(box, element_bytes or self.source.element_bytes, "constant", plain=True)

    def add(self, engine: EngineKind, reads: Sequence[Operand], write: Operand, **details: Any) -> Operand:
        self._operations.append(Operation(engine, tuple(reads), write, **details))
        return write

    def copy(self, source: Operand, target: Operand, repeats: int = 1) -> Operand:
        """A copy, which may widen its elements or look them up, is a pooling with a window of one."""
        return self.add("pooling", [source], target, repeats=repeats)

    def apply(
        self, reads: Sequence[Operand], write: Operand, *functions: OutputFunction, repeats: int = 1
    ) -> Operand:
        """Elementwise functions in a row: one operation where the device chains them, else one each."""
        for chain in [functions] if self.chains else [(function,) for function in functions]:
            self.add("elementwise", reads, write, functions=chain, repeats=repeats)
            reads = [write]
        return write

    def finish(self, description: str | None = None) -> Decomposition:
        """What is fused after the main node joins the last operation."""
        *earlier, last = self._operations
        fused, chained = self.group.nodes[1:], chained_nodes(self.group, self.plan.graph)
        functions = tuple(map(self.function_of, chained))
        constants = (
            self.constant(Box(1, 1, tensor.elements))
            for node in chained
            for tensor in self.plan.graph.inputs_of(node)
            if tensor.constant and tensor.elements > 1
        )
        table = any(isinstance(node.kind, kinds.Activation) and node.op not in _CLAMPS for node in fused)
        last = last._replace(
            reads=(*last.reads, *self.inputs[self.own_inputs :], *constants),
            functions=last.functions + functions,
            table=last.table or table,
        )
        scratch_bytes = tuple(size for _, size in sorted(self._scratch_bytes.items()))
        return Decomposition((*earlier, last), scratch_bytes, description)
