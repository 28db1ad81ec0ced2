"""A graph as one device would run it, before layouts are chosen and anything is timed."""

from dataclasses import dataclass

from npusweep.compiler.placement import refusal
from npusweep.devices.device import Device
from npusweep.graph.compute_graph import ComputeGraph, ComputeNode
from npusweep.layout.channel_axes import ChannelAxes
from npusweep.plan.work import element_bytes, work_of
from npusweep.simulation.branches import with_dearer_arms
from npusweep.simulation.memory import Memory, plan_memory
from npusweep.simulation.steps import Step, steps_of
from npusweep.timing.conversions import Extent
from npusweep.timing.cost import Access
from npusweep.timing.host import host_cost
from npusweep.timing.npu import Npu


@dataclass(frozen=True)
class Schedule:
    graph: ComputeGraph
    axes: ChannelAxes
    steps: list[Step]
    extents: dict[str, Extent]
    memory: Memory


def schedule_of(graph: ComputeGraph, device: Device) -> Schedule:
    npu = Npu(device)
    graph = with_dearer_arms(graph, lambda node: _cycles_alone(node, graph, npu))
    axes = ChannelAxes(graph)
    steps = steps_of(graph, axes, device)
    extents = {
        tensor.name: Extent(*axes.sizes(tensor), element_bytes(tensor, device))
        for step in steps
        for tensor in step.outputs
    }
    return Schedule(graph, axes, steps, extents, plan_memory(steps, device))


def _cycles_alone(node: ComputeNode, graph: ComputeGraph, npu: Npu) -> float:
    """Unfused, and with its tensors off chip."""
    if node.kind.category == "view":
        return 0
    device, operands = npu.device, graph.inputs_of(node)
    reads, writes = (
        tuple(
            Access(tensor.elements * element_bytes(tensor, device)) for tensor in side if not tensor.constant
        )
        for side in (operands, node.outputs)
    )
    work = work_of(node, graph, device)
    if refusal(node, operands, device):
        return node.repeats * host_cost(work, sum(access.bytes for access in reads + writes), device).cycles
    return node.repeats * npu.cost(work, reads, writes).cycles
