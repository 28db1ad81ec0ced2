"""List the changes to a device that are worth trying, each as keys for its entry in the sweep file."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from npusweep.analysis.advice.outcome import EntryKeys
from npusweep.analysis.result import Estimate
from npusweep.compiler.limits.neighbours import limit_keys
from npusweep.compiler.passes.placement import refusal
from npusweep.compiler.plan.plan import Plan
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.compiler.timing.layer import Layer
from npusweep.devices.device import Device
from npusweep.devices.extension import extended
from npusweep.ir.graph.compute_graph import ComputeNode
from npusweep.ir.operators.table import CATEGORY_OF, plain_operator

MAX_OPERATORS = 3


class DeviceChange(NamedTuple):
    """A change to a device: its description, the keys that make it, and the changed device."""

    action: str
    entry: EntryKeys
    device: Device


def device_changes(plan: Plan, costs: CostModel, found: Estimate) -> Iterator[DeviceChange]:
    device, layers = costs.device, found.layers
    if found.is_refused:
        yield from _changes_to_compile(plan, device)
        return
    yield from islice(_operator_changes(plan, device, layers), MAX_OPERATORS)
    if device.toolchain.max_partitions and any(group.fallback_reason for group in plan.groups):
        yield _change(f"Let the model return to the {device.processor}", device, {"max_partitions": None})
    for resource in costs.timing.resources(plan, [layer for layer in layers if layer.unit != "host"]):
        yield _doubled(resource.name, device, *resource.keys)


def _changes_to_compile(plan: Plan, device: Device) -> Iterator[DeviceChange]:
    """Yield one change that makes the NPU accept as many of the refused nodes as a device file can."""
    refused = {refusal.node for refusal in plan.refusals}
    nodes: dict[str, list[ComputeNode]] = defaultdict(list)
    for group in plan.groups:
        if group.unit == "host" and group.main.name in refused:
            nodes[plain_operator(group.main.op)].append(group.main)
    entry: EntryKeys = {}
    accepted = []
    for op in nodes:
        if op in CATEGORY_OF and (change := _accepting(op, nodes[op], plan, _edited(device, entry))):
            limits = entry.get("limits", {}) | change.entry.get("limits", {})
            entry |= change.entry | ({"limits": limits} if limits else {})
            accepted.append(op)
    if accepted:
        yield _change(f"Run {', '.join(accepted)} on the {device.processor}", device, entry)


def _change(action: str, device: Device, entry: EntryKeys) -> DeviceChange:
    return DeviceChange(action, entry, _edited(device, entry))


def _edited(device: Device, entry: EntryKeys) -> Device:
    """Return the device with the entry's keys applied, unvalidated. Only `limits` needs a full merge."""
    values: dict[str, object] = {}
    for key, value in entry.items():
        if key == "limits":
            values[key] = extended(device, {key: value}).toolchain.limits
        elif isinstance(value, dict):
            values |= {f"{key}.{inner}": item for inner, item in value.items()}
        else:
            values[key] = tuple(value) if isinstance(value, list) else value
    return device.with_values(values)


def _doubled(what: str, device: Device, *dotted_keys: str) -> DeviceChange:
    entry: EntryKeys = {}
    for dotted in dotted_keys:
        if value := device.value_of(dotted):
            section, _, key = dotted.rpartition(".")
            doubled = int(2 * value) if value % 0.5 == 0 else 2 * value
            (entry.setdefault(section, {}) if section else entry)[key] = doubled
    return _change(f"Double the {what}", device, entry)


def _operator_changes(plan: Plan, device: Device, layers: Sequence[Layer]) -> Iterator[DeviceChange]:
    """Yield a change for each type of operator that a device file could move from the host to the NPU.

    The type that loses the most time on the host comes first.
    """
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
    """Return the fewest edits that make the NPU accept as many of `nodes` as it can, or None if none help."""
    graph = plan.graph

    def refused(entry: EntryKeys) -> int:
        other = _edited(device, entry)
        return sum(refusal(node, graph.inputs_of(node), other, plan) is not None for node in nodes)

    entry: EntryKeys = {}
    if not device.toolchain.supports(op):
        entry["extra_operators"] = [*device.toolchain.extra_operators, op]
    keys = dict.fromkeys(key for node in nodes for key in limit_keys(node, graph.inputs_of(node)))
    if owners := [key for key in keys if key in device.toolchain.limits]:
        entry["limits"] = dict.fromkeys(owners)
    rank = max((len(t.shape) for node in nodes for t in (*graph.inputs_of(node), *node.outputs)), default=0)
    if rank > device.toolchain.max_rank:
        entry["max_rank"] = rank

    fewest = refused(entry)
    if fewest == len(nodes):
        return None
    for key in list(entry):
        fewer = {other: value for other, value in entry.items() if other != key}
        if refused(fewer) == fewest:
            entry = fewer
    return _change(f"Run {op} on the {device.processor}", device, entry)
