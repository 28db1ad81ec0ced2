"""The builder with which every decomposition is written."""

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
# The output stage applies these activations by clamping. Any other activation needs a look-up table.
_CLAMPS = ("Relu", "Clip")


class Surroundings(NamedTuple):
    """The facts about the rest of the plan that a group's decomposition depends on."""

    # The names of the tensors that the host or the application reads.
    leaving: Set[str]
    # The names of the Sqrt results, if the device can compute a reciprocal square root in their place.
    inverted: Set[str]


class DecompositionBuilder:
    """A builder that collects one group's hardware operations and scratch buffers.

    `source` is the group's first input and `result` is its first output.
    """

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
        # The group's inputs start with those of the main node, and `own_inputs` counts them. The inputs of
        # the fused nodes follow.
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
        """Return whether the toolchain lists this name under `decompositions`."""
        return name in self.device.toolchain.decompositions

    def scratch(self, index: int, box: Box, element_bytes: int, *, plain: bool = False) -> Operand:
        """Return an operand in scratch buffer `index`.

        Operands with the same index reuse one buffer in turn.
        """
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
        """Add a copy, which runs as a 1 × 1 pooling.

        It may also widen the elements or look them up in a table.
        """
        return self.add("pooling", [source], target, repeats=repeats)

    def apply(
        self, reads: Sequence[Operand], write: Operand, *functions: OutputFunction, repeats: int = 1
    ) -> Operand:
        """Add elementwise functions as one operation if the device chains them, or else as one each."""
        for chain in [functions] if self.chains else [(function,) for function in functions]:
            self.add("elementwise", reads, write, functions=chain, repeats=repeats)
            reads = [write]
        return write

    def finish(self, description: str | None = None) -> Decomposition:
        """Return the decomposition, with the group's fused nodes merged into the last operation."""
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
