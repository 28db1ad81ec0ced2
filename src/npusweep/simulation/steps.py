"""Turn nodes into the steps that a device runs: placed on a unit, and fused as that device fuses."""

from collections import defaultdict
from dataclasses import dataclass, replace

from npusweep.compiler.placement import refusal
from npusweep.devices.device import Device, Fusion
from npusweep.graph.compute_graph import ComputeGraph, ComputeNode, Tensor
from npusweep.layout.channel_axes import ChannelAxes
from npusweep.operators import kinds
from npusweep.operators.table import plain_operator
from npusweep.plan.work import Work, work_of
from npusweep.timing.cost import Unit

_SCALINGS = {"BatchNormalization", "Add", "Sub", "Mul", "Div"}


@dataclass(frozen=True, slots=True)
class Step:
    """A main node and those fused after it. Without a unit, it only renames memory and takes no time."""

    nodes: tuple[ComputeNode, ...]
    unit: Unit | None
    work: Work
    inputs: tuple[Tensor, ...]
    outputs: tuple[Tensor, ...]
    fallback_reason: str | None = None

    @property
    def main(self) -> ComputeNode:
        return self.nodes[0]


def steps_of(graph: ComputeGraph, axes: ChannelAxes, device: Device) -> list[Step]:
    return _Builder(graph, axes, device).steps()


class _Builder:
    def __init__(self, graph: ComputeGraph, axes: ChannelAxes, device: Device) -> None:
        self._graph, self._axes, self._device = graph, axes, device
        self._readers: dict[str, list[ComputeNode]] = defaultdict(list)
        for node in graph.nodes:
            for name in dict.fromkeys(node.inputs):
                self._readers[name].append(node)
        # Keyed by the position of a step's last node, which is when it runs.
        self._steps: dict[int, Step] = {}
        self._made_at: dict[str, int] = {}
        self._joined: set[str] = set()

    def steps(self) -> list[Step]:
        for position, node in enumerate(self._graph.nodes):
            if isinstance(node.kind, kinds.Constant) or (node.outputs and node.outputs[0].constant):
                continue
            step = self._step(node)
            # The latest producer first: only it is sure to find the other operand ready.
            for before in sorted({self._made_at[tensor.name] for tensor in step.inputs}, reverse=True):
                if fused := self._fused(self._steps[before], step):
                    del self._steps[before]
                    step = fused
                    break
            self._steps[position] = step
            self._made_at.update((tensor.name, position) for tensor in step.outputs)
        return list(self._steps.values())

    def _step(self, node: ComputeNode) -> Step:
        operands = self._graph.inputs_of(node)
        inputs = tuple(tensor for tensor in operands if not tensor.constant)
        work = work_of(node, self._graph, self._device)
        if isinstance(node.kind, kinds.Input | kinds.Output | kinds.View) or (
            inputs and self._axes.only_relabels(node, inputs[0])
        ):
            return Step((node,), None, work, inputs, tuple(node.outputs))
        if self._happens_in_passing(node, operands):
            return Step((node,), None, work, inputs, tuple(node.outputs))
        reason = refusal(node, operands, self._device)
        return Step((node,), "host" if reason else "npu", work, inputs, tuple(node.outputs), reason)

    def _happens_in_passing(self, node: ComputeNode, operands: list[Tensor]) -> bool:
        """Layers write straight into their part of a Concat, and pad as they read."""
        op, fusion = plain_operator(node.op), self._device.fusion
        if op == "Concat" and "concat" in fusion:
            names = {tensor.name for tensor in operands}
            if (
                len(names) == len(operands)
                and names.isdisjoint(self._joined)
                and all(map(self._npu_writes, names))
            ):
                self._joined |= names
                return True
        if op == "Pad" and "pad" in fusion and all(tensor.constant for tensor in operands[1:]):
            return (
                not operands[0].constant
                and not (isinstance(node.kind, kinds.DataMovement) and node.kind.pads_with_data)
                and operands[0].shape[:2] == node.outputs[0].shape[:2]
                and all(
                    isinstance(reader.kind, kinds.Convolution | kinds.Pooling)
                    and not refusal(reader, self._graph.inputs_of(reader), self._device)
                    for reader in self._readers[node.outputs[0].name]
                )
            )
        return False

    def _npu_writes(self, name: str) -> bool:
        step = self._steps.get(self._made_at.get(name, -1))
        return step is not None and (step.unit == "npu" or (step.unit is None and step.main.op == "Concat"))

    def _fused(self, head: Step, tail: Step) -> Step | None:
        if head.unit is None or len(head.outputs) != 1 or len(tail.outputs) != 1:
            return None
        link, node = head.outputs[0], tail.main
        if len(self._readers[link.name]) != 1 or node.repeats != head.main.repeats:
            return None
        others = tuple(tensor for tensor in tail.inputs if tensor.name != link.name)
        work = head.work
        if isinstance(node.kind, kinds.View):
            # Quantising steps between fused operators vanish with them.
            if tail.outputs[0].shape != link.shape:
                return None
        else:
            fusion = self._fusion(head, tail, link, others)
            if fusion not in (self._device.fusion if head.unit == "npu" else ("activation", "scale")):
                return None
            if fusion == "add":
                work = work._replace(elements=work.elements + tail.work.elements)
            elif fusion == "pool":
                work = work._replace(pooling=tail.work.pooling)
            elif fusion == "depthwise-pointwise":
                weights, macs = work.weights + tail.work.weights, work.macs + tail.work.macs
                work = tail.work._replace(feeder=work.product, weights=weights, macs=macs)
        return replace(
            head, nodes=(*head.nodes, node), work=work, inputs=head.inputs + others, outputs=tail.outputs
        )

    def _fusion(self, head: Step, tail: Step, link: Tensor, others: tuple[Tensor, ...]) -> Fusion | None:
        node, work, op = tail.main, head.work, plain_operator(tail.main.op)
        product = work.product if work.category in ("convolution", "matmul") else None
        same_shape = tail.outputs[0].shape == link.shape
        if op in _SCALINGS and product and same_shape and self._scales_channels(node, link):
            return "scale"
        if head.unit == "host":
            return (
                "activation" if product and isinstance(node.kind, kinds.Activation) and not others else None
            )
        if tail.unit != "npu":
            return None
        if isinstance(node.kind, kinds.Activation) and not others:
            # The output stage applies one function.
            spent = isinstance(head.nodes[-1].kind, kinds.Activation)
            fits = work.category in ("convolution", "matmul", "pooling", "elementwise")
            return "activation" if fits and not spent else None
        if not product or work.pooling:
            return None
        if op in ("Add", "Sum") and same_shape and [tensor.shape for tensor in others] == [link.shape]:
            same_axes = self._axes.sizes(others[0]) == self._axes.sizes(link)
            return "add" if same_axes and not work.elements and work.weights else None
        if isinstance(node.kind, kinds.Pooling) and work.category == "convolution":
            return "pool"
        after = tail.work.product if isinstance(node.kind, kinds.Convolution) and not others else None
        if product.depthwise and not work.elements and after and after.taps == 1 and after.groups == 1:
            return "depthwise-pointwise"
        return None

    def _scales_channels(self, node: ComputeNode, link: Tensor) -> bool:
        """Whether the node only applies constants, one per channel at most, which join the bias and scale."""
        operands = [tensor for tensor in self._graph.inputs_of(node) if tensor.name != link.name]
        if len(operands) != len(node.inputs) - 1 or (node.op == "Div" and node.inputs[0] != link.name):
            return False
        if node.op == "BatchNormalization":
            return all(tensor.constant for tensor in operands)
        from_end = len(link.shape) - self._axes.axis(link)
        return all(
            tensor.constant
            and tensor.elements in (1, *tensor.shape[-from_end:][: len(tensor.shape) >= from_end])
            for tensor in operands
        )
