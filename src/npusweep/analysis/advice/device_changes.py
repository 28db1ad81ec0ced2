"""The changes to a device that advice tries, each as keys of the device's entry in the sweep file."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from npusweep.analysis.advice.rows import EntryKeys
from npusweep.compiler.passes.limit_checks import limit_keys
from npusweep.compiler.passes.placement import refusal
from npusweep.compiler.plan.plan import Plan
from npusweep.compiler.timing.layer import Layer
from npusweep.devices.catalogue import overridden
from npusweep.devices.device import Device
from npusweep.ir.graph.compute_graph import ComputeNode
from npusweep.ir.operators.table import CATEGORY_OF, plain_operator

MAX_OPERATORS = 3


class DeviceChange(NamedTuple):
    action: str
    entry: EntryKeys
    device: Device


def device_changes(plan: Plan, device: Device, layers: Sequence[Layer]) -> Iterator[DeviceChange]:
    yield from islice(_operator_changes(plan, device, layers), MAX_OPERATORS)
    if device.max_partitions and any(group.fallback_reason for group in plan.groups):
        yield _change("Let the model return to the NPU", device, {"max_partitions": None})
    yield from _pipeline_doublings(plan, device) if device.pipeline else _doublings(plan, device, layers)


def _change(action: str, device: Device, entry: EntryKeys) -> DeviceChange:
    return DeviceChange(action, entry, _edited(device, entry))


def _edited(device: Device, entry: EntryKeys) -> Device:
    """As a sweep file would have it. Only limits need the slow way: one's removal may imply another's."""
    update = {
        key: getattr(device, key).model_copy(update=value) if isinstance(value, dict) else value
        for key, value in entry.items()
        if key != "limits"
    }
    if "extra_operators" in entry:
        update["extra_operators"] = tuple(entry["extra_operators"])
    if "limits" in entry:
        update["limits"] = Device.model_validate(overridden(device, {"limits": entry["limits"]})).limits
    return device.model_copy(update=update)


def _doublings(plan: Plan, device: Device, layers: Sequence[Layer]) -> Iterator[DeviceChange]:
    on_npu = [layer for layer in layers if layer.unit == "npu"]
    if any(layer.dram_bytes for layer in on_npu):
        yield _doubled("off-chip bandwidth", device, "dram_bandwidth_gb_s", "weight_bandwidth_gb_s")
        if not _has_ample_memory(plan, device):
            yield _doubled("on-chip memory", device, "sram_kib", "weight_buffer_kib", "weight_cache_kib")
    if any(layer.macs for layer in on_npu):
        yield _doubled(
            "MAC array", device, "array.columns" if device.array.columns else "array.output_channels"
        )


def _pipeline_doublings(plan: Plan, device: Device) -> Iterator[DeviceChange]:
    if not plan.contexts:
        return
    yield _doubled("cores", device, "cores")
    if device.host.link_gb_s:
        yield _doubled("host's link", device, "host.link_gb_s")
    if plan.context_count > 1:
        yield _doubled("off-chip bandwidth", device, "dram_bandwidth_gb_s", "weight_bandwidth_gb_s")
        # More of only one would mostly leave the other in the way.
        yield _doubled("room in a context", device, "sram_kib", "pipeline.controllers")


def _has_ample_memory(plan: Plan, device: Device) -> bool:
    """Whether more can't help. Blocks, unlike tiles, don't grow with the SRAM."""
    return device.works_in_blocks and device.cascades and not (plan.short_of_sram or device.weight_cache_kib)


def _doubled(what: str, device: Device, *dotted_keys: str) -> DeviceChange:
    entry: EntryKeys = {}
    for dotted in dotted_keys:
        if value := attrgetter(dotted)(device):
            section, _, key = dotted.rpartition(".")
            doubled = int(2 * value) if value % 0.5 == 0 else 2 * value
            (entry.setdefault(section, {}) if section else entry)[key] = doubled
    return _change(f"Double the {what}", device, entry)


def _operator_changes(plan: Plan, device: Device, layers: Sequence[Layer]) -> Iterator[DeviceChange]:
    """For each type of operator that a device file could move to the NPU, the dearest first."""
    nodes: dict[str, list[ComputeNode]] = defaultdict(list)
    for group in plan.groups:
        if group.fallback_reason and refusal(group.main, plan.graph.inputs_of(group.main), device, plan):
            nodes[plain_operator(group.main.op)].append(group.main)
    fallbacks = [layer for layer in layers if layer.fallback_reason]
    handovers_ms = sum(layer.latency_ms for layer in layers if layer.role == "handover")
    lost_ms: dict[str, float] = defaultdict(float)
    for layer in fallbacks:
        lost_ms[plain_operator(layer.op)] += layer.latency_ms + handovers_ms / len(fallbacks)
    for op in sorted(lost_ms, key=lambda op: -lost_ms[op]):
        if op in CATEGORY_OF and op in nodes and (change := _accepting(op, nodes[op], plan, device)):
            yield change


def _accepting(op: str, nodes: Sequence[ComputeNode], plan: Plan, device: Device) -> DeviceChange | None:
    """The edits that it takes for the NPU to accept as many of the nodes as it can."""
    graph = plan.graph

    def refused(entry: EntryKeys) -> int:
        other = _edited(device, entry)
        return sum(refusal(node, graph.inputs_of(node), other, plan) is not None for node in nodes)

    entry: EntryKeys = {}
    if not device.supports(op):
        entry["extra_operators"] = [*device.extra_operators, op]
    keys = dict.fromkeys(key for node in nodes for key in limit_keys(node, graph.inputs_of(node)))
    if owners := [key for key in keys if key in device.limits]:
        entry["limits"] = dict.fromkeys(owners)
    rank = max((len(t.shape) for node in nodes for t in (*graph.inputs_of(node), *node.outputs)), default=0)
    if rank > device.max_rank:
        entry["max_rank"] = rank

    fewest = refused(entry)
    if fewest == len(nodes):
        return None
    for key in list(entry):
        fewer = {other: value for other, value in entry.items() if other != key}
        if refused(fewer) == fewest:
            entry = fewer
    return _change(f"Run {op} on the NPU", device, entry)
