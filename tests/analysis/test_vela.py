"""Compare the Ethos-U devices with Arm's Vela 5.2.0, on full-size networks that they weren't fitted to."""

import csv
from dataclasses import replace
from functools import cache
from statistics import fmean, median

import pytest
from graphs import device
from known_misses import KnownMiss, assert_at_most

from npusweep import freeze, load, lower, simulate
from npusweep.devices.catalogue import catalogue_names

pytestmark = pytest.mark.slow

# The devices were fitted to these networks, or to networks with the same topology.
FITTED = ("tiny_", "kws_int8", "vww_int8", "autoencoder_int8")
SETTINGS = [
    *((name, "2048") for name in catalogue_names() if name.startswith("ethos-u")),
    *((f"ethos-{name}", "384") for name in ("u55-128", "u65-256", "u85-512")),
]
KNOWN_MISSES = {
    ("ethos-u65-256", "384"): KnownMiss(
        0.0634, "For two networks, Vela's plan for 384 KiB is slower than its own plan for less SRAM."
    )
}


@pytest.fixture(scope="module")
def runs(shared):
    """Return each row of Vela's results, paired with npusweep's simulation of the same case."""

    @cache
    def graph_of(model):
        [path] = [
            path
            for folder in ("topologies", "exports", "tflite")
            if (path := shared / folder / model).exists()
        ]
        graph = lower(freeze(load(path), verify=False))
        # Vela compiled the ONNX topologies with Gaussian weights and with channels-last inputs and outputs.
        return (
            replace(graph.with_zero_weights(0.013), free_io_layouts=True) if path.suffix == ".onnx" else graph
        )

    with (shared / "reference/vela_full_networks.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if not row["model"].startswith(FITTED)]
    sizes_kib = ({"least": 2048}.get(row["sram_limit_kib"], row["sram_limit_kib"]) for row in rows)
    return [
        (row, simulate(graph_of(row["model"]), device(row["device"], sram_kib=float(kib))))
        for row, kib in zip(rows, sizes_kib, strict=True)
    ]


def latency_errors(runs, name, limit):
    # Vela's latency leaves out the operators that run on the CPU.
    return [
        abs((ours.latency_ms - ours.fallback_ms) / float(row["latency_ms"]) - 1)
        for row, ours in runs
        if (row["device"], row["sram_limit_kib"]) == (name, limit)
    ]


@pytest.mark.parametrize(("name", "limit"), SETTINGS)
def test_the_mean_error_of_latency(runs, name, limit):
    assert_at_most(fmean(latency_errors(runs, name, limit)), 0.06, KNOWN_MISSES.get((name, limit)))


@pytest.mark.parametrize(("name", "limit"), SETTINGS)
def test_the_worst_error_of_latency(runs, name, limit):
    assert max(latency_errors(runs, name, limit)) <= 0.25


def test_the_least_sram(runs):
    least = [(ours, float(row["sram_kib"])) for row, ours in runs if row["sram_limit_kib"] == "least"]
    assert median(abs(ours.min_sram_bytes / 1024 / kib - 1) for ours, kib in least) <= 0.1


def test_fit_and_placement(runs):
    limited = [(row, ours) for row, ours in runs if row["sram_limit_kib"] != "least"]
    fits = (ours.fits == (float(row["sram_kib"]) <= float(row["sram_limit_kib"])) for row, ours in limited)
    assert fmean(fits) >= 0.95
    assert fmean(bool(ours.fallback_ops) == (row["cpu_ops"] != "0") for row, ours in limited) >= 0.95
    assert all(ours.layout_optimal for _, ours in limited)
