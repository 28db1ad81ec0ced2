"""Build tables of text about a pair, a model or the devices, which the page and the terminal lay out."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from npusweep.analysis.ranges.trust import typical_spread
from npusweep.analysis.result import Simulation
from npusweep.compiler.plan.refusal import Refusal
from npusweep.compiler.timing.layer import Layer
from npusweep.devices.device import Device
from npusweep.report.content.figures import MISSING, count, number, percent, size
from npusweep.sweep.runs.schema import PassRow, first_names

SLOWEST_LAYERS = 10
# These columns hold names chosen by users, so the page must not read their backticks as marking code.
_NAME_COLUMNS = {
    "Model",
    "Device",
    "Name",
    "Layer",
    "Layers",
    "Nodes",
    "Tensor",
    "Buffer",
    "From",
    "To",
    "Forced by",
}
_MAX_NARROW_CHARACTERS = 15


@dataclass(frozen=True)
class Listing:
    """A titled table of text. `numeric` names the columns that are aligned right."""

    title: str
    columns: tuple[str, ...]
    numeric: frozenset[str]
    rows: tuple[tuple[str, ...], ...]

    @property
    def styles(self) -> list[str]:
        """Return each column's CSS classes: `n` for numbers, `wide` for long text, `name` for names."""
        styles = []
        for at, column in enumerate(self.columns):
            is_long = any(len(row[at]) > _MAX_NARROW_CHARACTERS for row in self.rows)
            is_text = column not in self.numeric
            applies = {
                "n": not is_text,
                "wide": is_text and (is_long or at == 0 or column == "Device"),
                "name": is_text and column in _NAME_COLUMNS,
            }
            styles.append(" ".join(style for style, found in applies.items() if found))
        return styles


def pair_listings(simulation: Simulation) -> list[Listing]:
    if simulation.is_refused:
        return [_refused_nodes(simulation.refusals)] if simulation.refusals else []
    ranked = sorted(simulation.layers, key=lambda layer: -layer.latency_ms)
    return [
        listing for listing in (_slowest(ranked), _fallbacks(ranked), _conversions(ranked)) if listing.rows
    ]


def pass_listing(passes: Sequence[PassRow]) -> Listing:
    numeric = ("Nodes removed", "Constants folded", "Bytes saved", "Time (ms)")
    rows = tuple(
        (
            row.pass_name,
            row.status.replace("_", " "),
            count(row.nodes_removed),
            count(row.constants_folded),
            size(row.bytes_saved),
            number(row.time_ms),
            row.note or "",
        )
        for row in passes
    )
    return Listing("Freeze passes", ("Pass", "Status", *numeric, "Note"), frozenset(numeric), rows)


def refusal_listing(passes: Sequence[PassRow]) -> Listing:
    """Return a table, possibly empty, of the nodes that a pass matched but did not rewrite, and why."""
    groups = [(row.pass_name, group) for row in passes for group in row.refusals]
    rows = tuple(
        (group.operator, count(group.count), name, group.reason, group.examples) for name, group in groups
    )
    columns = ("Operator", "Count", "Pass", "Reason", "Nodes")
    return Listing("Left unchanged by freezing", columns, frozenset({"Count"}), rows)


def device_listing(devices: Sequence[Device]) -> Listing:
    rows = tuple(
        (
            device.name,
            ", ".join(device.hardware.rates),
            f"{device.hardware.clock_mhz:g}",
            f"{device.hardware.peak_macs_per_cycle:,.0f}",
            device.evidence.kind,
            typical_range(device),
            device_description(device),
        )
        for device in devices
    )
    columns = ("Name", "Precisions", "MHz", "MACs/cycle", "Evidence", "Typical range", "Description")
    return Listing("Devices", columns, frozenset({"MHz", "MACs/cycle", "Typical range"}), rows)


def device_description(device: Device) -> str:
    release = device.toolchain.release
    text = f"{device.description} ({release})" if release else device.description
    return f"Research design. {text}".strip() if device.research_design else text


def typical_range(device: Device) -> str:
    """Return the device's range as factors on the latency, for a model like those it was checked on."""
    spread = typical_spread(device.evidence)
    return MISSING if spread is None else "×{:.2f}–{:.2f}".format(*spread.factors())


def _refused_nodes(refusals: Sequence[Refusal]) -> Listing:
    nodes: dict[tuple[str, str], list[str]] = defaultdict(list)
    for refusal in refusals:
        nodes[refusal.op, refusal.reason].append(refusal.node)
    rows = tuple((*key, count(len(names)), first_names(names, len(names))) for key, names in nodes.items())
    return Listing("Refused nodes", ("Operator", "Reason", "Count", "Nodes"), frozenset({"Count"}), rows)


def _slowest(ranked: Sequence[Layer]) -> Listing:
    total_ms = sum(layer.latency_ms for layer in ranked)
    rows = tuple(
        (
            layer.layer,
            layer.op,
            layer.unit,
            layer.bound,
            number(layer.latency_ms),
            percent(layer.latency_ms / total_ms if total_ms else None),
        )
        for layer in ranked[:SLOWEST_LAYERS]
    )
    columns = ("Layer", "Operator", "Unit", "Bound by", "ms", "Share")
    return Listing(f"Slowest layers ({len(rows)} of {len(ranked):,})", columns, frozenset(columns[4:]), rows)


def _fallbacks(ranked: Sequence[Layer]) -> Listing:
    groups: dict[tuple[str, str], list[Layer]] = defaultdict(list)
    for layer in ranked:
        if layer.fallback_reason is not None:
            groups[layer.op, layer.fallback_reason].append(layer)
    time_ms = {key: sum(layer.latency_ms for layer in layers) for key, layers in groups.items()}
    rows = tuple(
        (*key, count(len(groups[key])), number(time_ms[key]), _names(groups[key]))
        for key in sorted(groups, key=lambda key: -time_ms[key])
    )
    total_ms = sum(time_ms.values())
    # Add the hand-overs between the NPU and the host, because the pair's `fallback_ms` includes them.
    if rows and (handovers := [layer for layer in ranked if layer.role == "handover"]):
        handovers_ms = sum(layer.latency_ms for layer in handovers)
        total_ms += handovers_ms
        reason = "tensors pass to and from the host"
        rows += (("Hand-overs", reason, count(len(handovers)), number(handovers_ms), ""),)
    if len(rows) > 1:
        rows += (("Total", "", "", number(total_ms), ""),)
    columns = ("Operator", "Reason", "Count", "ms", "Layers")
    return Listing("Host fallbacks", columns, frozenset({"Count", "ms"}), rows)


def _names(layers: Sequence[Layer]) -> str:
    return first_names([layer.layer for layer in layers], len(layers))


def _conversions(ranked: Sequence[Layer]) -> Listing:
    conversions = [layer for layer in ranked if layer.role == "conversion"]
    rows = tuple(
        (
            layer.tensor or layer.layer,
            layer.from_layout or MISSING,
            layer.layout or MISSING,
            size(layer.tensor_bytes),
            number(layer.latency_ms),
            layer.forced_by or MISSING,
        )
        for layer in conversions[:SLOWEST_LAYERS]
    )
    title = "Layout conversions"
    if len(rows) < len(conversions):
        title += f" (slowest {len(rows)} of {len(conversions):,})"
    columns = ("Tensor", "From", "To", "Size", "ms", "Forced by")
    return Listing(title, columns, frozenset({"Size", "ms"}), rows)
