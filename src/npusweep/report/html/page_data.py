"""Collect the data that report.html's scripts draw: each pair's details, and the points of each chart."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple
from urllib.parse import quote

from npusweep.analysis.result import Simulation
from npusweep.report.content import figures
from npusweep.report.content.advice import advice_sections
from npusweep.report.content.eligibility import Eligibility
from npusweep.report.content.listings import pair_listings
from npusweep.report.content.overview import Overview
from npusweep.report.content.plan_listings import plan_listings
from npusweep.report.content.rankings import Ranking
from npusweep.report.content.timeline_lanes import lane_of
from npusweep.report.html.curves import Plot
from npusweep.sweep.gates.checks import pair_label
from npusweep.sweep.runs.records import Run
from npusweep.sweep.runs.schema import ResultRow


class Metric(NamedTuple):
    """A figure that the reader can choose to show in the table of models and devices."""

    title: str
    unit: str
    higher_is_better: bool
    of: Callable[[ResultRow], float | None]
    # True if the metric describes only the NPU, so that a device which leaves the work to the host would look
    # better than it is.
    npu_only: bool = True
    # True if the metric can't exceed the SRAM's size, so that a device with a small, full SRAM would look
    # better than it is.
    capped_by_sram: bool = False


METRICS = (
    Metric("Latency", "ms", False, lambda row: row.latency_ms, npu_only=False),
    Metric("Throughput", "inferences per second", True, lambda row: row.fps, npu_only=False),
    Metric("Energy", "mJ", False, lambda row: row.energy_mj),
    Metric(
        "Utilisation", "% of the peak MAC rate", True, lambda row: row.utilization and 100 * row.utilization
    ),
    Metric(
        "Memory",
        "KiB on chip at the peak",
        False,
        lambda row: row.peak_sram_bytes and row.peak_sram_bytes / 1024,
        capped_by_sram=True,
    ),
)


def pair_anchor(model: str, device: str, variant: str) -> str:
    """Return a pair's HTML anchor.

    The anchor is made of names, so that a link finds the same pair in later reports.
    """
    return "/".join(["pair", *(quote(name, safe="") for name in (model, device, variant))])


def page_data(
    run: Run, overview: Overview, rankings: Sequence[Ranking], plots: Sequence[Plot]
) -> dict[str, Any]:
    rows = {cell.key: cell for line in overview.lines for cell in line.cells}
    eligibility = {cell.key: line.eligibility[cell.device] for line in overview.lines for cell in line.cells}
    processors = {device.name: device.processor for device in run.devices}
    pairs = {}
    for pair in run.pairs:
        if pair.simulation is not None:
            key = pair.key
            listings = [
                *pair_listings(pair.simulation),
                *plan_listings(pair.simulation.plan, processors[pair.device]),
            ]
            pairs[pair_anchor(*key)] = {
                "title": pair_label(rows[key]),
                "device": pair.device,
                "isRefused": pair.simulation.is_refused,
                "facts": _facts(rows[key], pair.simulation, eligibility[key]),
                "listings": [
                    {
                        "title": listing.title,
                        "columns": listing.columns,
                        "styles": listing.styles,
                        "rows": listing.rows,
                    }
                    for listing in listings
                ],
                "remedy": pair.simulation.remedy,
                "advice": list(map(asdict, advice_sections(pair.simulation))),
                "outside": rows[key].outside_evidence,
                "notes": rows[key].notes,
                "layers": _layers(pair.simulation),
            }
    return {
        "pairs": pairs,
        "devices": {
            device.name: {
                "peakGmacs": device.hardware.peak_macs_per_cycle * device.hardware.clock_mhz / 1e3,
                "bandwidthGbS": max(
                    device.hardware.dram_bandwidth_gb_s, device.hardware.weight_bandwidth_gb_s or 0
                ),
                "processor": device.processor,
                "sramKib": device.hardware.sram_kib,
            }
            for device in run.devices
        },
        "rankings": [[asdict(one) for one in ranking.standings] for ranking in rankings],
        "curves": [asdict(plot) for plot in plots],
    }


def _facts(row: ResultRow, simulation: Simulation, found: Eligibility) -> list[tuple[str, str]]:
    facts = figures.headline(row, simulation, research_design=found.research_design)
    findings = [*found.over_budget, *found.unproven_budget, *filter(None, [found.budget_doubt])]
    return [*facts, ("Budget", "; ".join(findings))] if findings else facts


def _layers(simulation: Simulation) -> list[tuple[object, ...]]:
    """Return each layer as a tuple, in the order that pair_charts.js unpacks.

    The fields are name, operator, unit, timeline lane, latency in ms, MACs, DRAM bytes and SRAM use in KiB.
    """
    return [
        (
            layer.layer,
            layer.op,
            layer.unit,
            lane_of(layer),
            float(f"{layer.latency_ms:.4g}"),
            layer.macs,
            layer.dram_bytes,
            round(layer.sram_bytes / 1024, 1),
        )
        for layer in simulation.layers
    ]
