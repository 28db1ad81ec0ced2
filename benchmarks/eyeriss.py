"""Compare the simulated layers of Eyeriss with the latency, DRAM traffic and power that its papers report."""

import csv
from fnmatch import fnmatchcase
from math import fsum

from silicon import LATENCIES, REFERENCE

from npusweep.analysis.calibration.fit import calibrate
from npusweep.analysis.simulate import simulate
from npusweep.devices.catalogue import load_device
from npusweep.report.content.figures import number


def layer_rows() -> list[dict[str, str]]:
    """Return a table row for each measurement, whose cells read "simulated / published (error)"."""
    result = calibrate(load_device("eyeriss"), LATENCIES, REFERENCE / "networks", fit=False)
    with (REFERENCE / "eyeriss_traffic_and_power.csv").open(encoding="utf-8") as file:
        published = {
            (row["network"], row["layer"], row["metric"]): float(row["value"]) for row in csv.DictReader(file)
        }
    layers = {
        network.name: simulate(network.graphs[0].graph, result.device).layers for network in result.networks
    }
    rows = []
    for one in result.predictions:
        pattern = one.measurement.layer or "*"
        own = [layer for layer in layers[one.network] if fnmatchcase(layer.layer, pattern)]
        pairs = {
            "latency": (one.predicted_ms, one.measurement.latency_ms),
            "dram": (
                sum(layer.dram_bytes for layer in own) / 1e6,
                published[one.network, pattern, "dram_mb"],
            ),
            "power": (
                1e3 * fsum(layer.energy_mj or 0 for layer in own) / one.predicted_ms,
                published[one.network, pattern, "power_mw"],
            ),
        }
        cells = {
            key: f"{number(got)} / {number(wanted)} ({got / wanted - 1:+.0%})"
            for key, (got, wanted) in pairs.items()
        }
        rows.append({"label": one.label, **cells})
    return rows
