"""The index through which every pass finds the producer and the consumers of an activation."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from npusweep.compiler.plan.plan import Group
    from npusweep.ir.graph.compute_graph import Tensor


class TensorIndex:
    """The producer and the consumers of each activation among a plan's groups, by the activation's name."""

    def __init__(self, groups: Sequence[Group]) -> None:
        self.groups = groups
        # The position of the group that writes each activation.
        self.producer_at = {tensor.name: at for at, group in enumerate(groups) for tensor in group.outputs}
        # The positions of the groups that read each activation, in running order. A group that reads the
        # activation as two operands is listed twice.
        self.uses_at: dict[str, list[int]] = {name: [] for name in self.producer_at}
        for at, group in enumerate(groups):
            for tensor in group.inputs:
                self.uses_at[tensor.name].append(at)

    def producer(self, name: str) -> Group:
        return self.groups[self.producer_at[name]]

    def tensor(self, name: str) -> Tensor:
        return next(tensor for tensor in self.producer(name).outputs if tensor.name == name)

    def consumers(self, name: str) -> list[Group]:
        """Return each group that reads the activation once, in running order. A constant has none."""
        return [self.groups[at] for at in dict.fromkeys(self.uses_at.get(name, ()))]

    def use_count(self, name: str) -> int:
        """Return the number of operands that read the activation. An output of the model counts as one."""
        return len(self.uses_at[name])

    def consumers_past_quantising(self, name: str) -> list[Group]:
        """Return the groups that read the activation, directly or after quantising steps."""
        consumers, names = [], [name]
        while names:
            for group in self.consumers(names.pop()):
                if group.is_quantising_step:
                    names.append(group.outputs[0].name)
                else:
                    consumers.append(group)
        return consumers
