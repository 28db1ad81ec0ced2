"""Compare the catalogue's predictions with measurements.

If a test here fails after a change to the simulator or a device, run benchmarks/accuracy.py.
"""

from dataclasses import replace
from itertools import product

import pandas as pd
import pytest
from accuracy_targets import silicon_figures
from known_misses import KnownMiss, assert_at_most
from repository import ROOT
from sampling import EVERY_CASE, sample

from npusweep import freeze, load, lower, simulate
from npusweep.analysis.calibration.fit import calibrate
from npusweep.analysis.calibration.left_out import predictions_of
from npusweep.analysis.calibration.measurements import read_measurements
from npusweep.analysis.calibration.model_files import ModelFiles
from npusweep.analysis.calibration.networks import load_networks
from npusweep.analysis.calibration.rate_fit import RatedDevice
from npusweep.devices.catalogue import catalogue_names, load_device
from npusweep.devices.work_kinds import WORK_KINDS

LATENCIES, NETWORKS = ROOT / "reference/latencies.csv", ROOT / "reference/networks"
TABLE = pd.read_csv(ROOT / "docs/how-it-works/accuracy.csv")
TARGETS = silicon_figures(TABLE)
WITH_RATES = [name for name in catalogue_names() if load_device(name).hardware.work_rates]
_TOOLCHAINS = "Toolchains treat some networks in ways that a graph doesn't show; see the accuracy page."
# Each target that is missed has a ceiling, so that its figure can't get worse unnoticed.
MISSES = {
    "Qualcomm, median error": 13.9,
    "Qualcomm, off by over twice": 6.6,
    "Qualcomm, width of the range": 1.9,
    "Language models, width of the range": 1.8,
    "STM32N6, median error": 15.1,
    "STM32N6, off by over twice": 11.2,
    "STM32N6, width of the range": 3.5,
    "Hailo, median error": 19.1,
    "Hailo, off by over twice": 12.7,
    "Hailo, width of the range": 3.35,
}


def errors_percent(name, column):
    rows = TABLE[TABLE.device == name]
    return 100 * (rows[column] / rows.measured_ms - 1).abs()


def tabulated(name, column, networks=None):
    """Return a device's figures in one column of the table, by network and layer."""
    rows = TABLE[TABLE.device == name].dropna(subset=column).fillna({"layer": ""})
    chosen = rows if networks is None else rows[rows.network.isin(networks)]
    return chosen.set_index(["network", "layer"])[column].to_dict()


def by_row(predictions):
    return {(one.network, one.measurement.layer or ""): one.predicted_ms for one in predictions}


@pytest.fixture(scope="module")
def files(shared):
    return ModelFiles(NETWORKS, shared / "exports")


@pytest.mark.parametrize("label", TARGETS)
def test_the_catalogue_meets_its_target(label):
    assert_at_most(*TARGETS[label], KnownMiss(MISSES[label], _TOOLCHAINS) if label in MISSES else None)


def test_a_wrong_count_of_contexts_was_marked_as_doubtful():
    wrong = TABLE[TABLE.contexts_right.eq(False)]
    assert 0 < len(wrong) < 0.05 * TABLE.contexts_right.count()
    assert wrong.contexts_in_doubt.all()


@pytest.mark.parametrize("name", WITH_RATES)
def test_no_fitted_rate_passes_the_chips_peak(name):
    hardware = load_device(name).hardware
    for kind, precision in product(WORK_KINDS, hardware.rates):
        assert hardware.work_rate(kind, precision) <= hardware.highest_work_rate(kind)


def test_fitted_values_are_physical():
    hailo, ultra96, rockchip = (
        load_device(name).hardware for name in ("hailo-8", "dpu-b1600-ultra96", "rk3588")
    )
    # Four lanes of PCIe Gen3 carry 3.94 GB/s.
    assert hailo.weight_bytes_per_cycle * hailo.work_rate("context-weights") <= hailo.bytes_per_cycle(3.94)
    assert ultra96.layer_overhead_cycles < 2 * load_device("dpu-b4096-kv260").hardware.layer_overhead_cycles
    assert rockchip.array.activation_product_efficiency * rockchip.work_rate("attention") > 0.25


@pytest.mark.parametrize("name", TABLE.device.unique())
def test_a_device_claims_the_errors_of_its_left_out_networks(name):
    record, errors = load_device(name).evidence, errors_percent(name, "left_out_ms")
    assert record.kind == "measured"
    assert (record.median_error_percent, record.mean_error_percent) == pytest.approx(
        (errors.median(), errors.mean()), abs=0.06
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", WITH_RATES)
def test_the_table_is_what_the_simulator_gives(name, files):
    rows = TABLE[TABLE.device == name].set_index(["network", "precision", "metric"])
    measurements = [one for one in read_measurements(LATENCIES, name) if (one.batch or 1) == 1]
    measurements += [
        replace(one, latency_ms=one.rate_ms, is_rate=True) for one in measurements if one.rate_ms
    ]
    assert len(measurements) == len(rows)
    for one in sample(measurements, 3):
        graph = replace(files.graph_of(one, None), free_io_layouts=one.free_io_layouts)
        found = simulate(graph, name, precision=one.precision)
        row = rows.loc[one.network, found.precision, "fps" if one.is_rate else "latency_ms"]
        assert (one.latency_ms, 1000 / found.fps if one.is_rate else found.latency_ms) == pytest.approx(
            (row.measured_ms, row.catalogue_ms), rel=1e-3
        )
        # A measured throughput need not constrain the work that only adds to a frame's latency.
        if found.latency_ms == pytest.approx(row.catalogue_ms, rel=1e-3):
            assert not any("no measurement" in words for words in found.outside_evidence), one.network


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=() if name == "ra8p1" else pytest.mark.slow)
        for name in TABLE.device.unique()
        if name not in WITH_RATES
    ],
)
def test_the_other_devices_rows_are_what_the_simulator_gives(name, files):
    """These devices need their own test, as their measurements can be of layers, batches or free layouts."""
    chip, measurements = load_device(name), read_measurements(LATENCIES, name)
    chosen = sample(dict.fromkeys(one.network for one in measurements), 2)
    networks = load_networks([one for one in measurements if one.network in chosen], files, chip)
    predictions = [one for network in networks for one in predictions_of(network, RatedDevice(chip, {}))]
    assert by_row(predictions) == pytest.approx(tabulated(name, "catalogue_ms", chosen), rel=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["dpu-b4096-kv260", "dpu-b1600-ultra96", *["edge-tpu"] * EVERY_CASE])
def test_a_device_that_shares_no_parameter_is_what_the_command_gives(name):
    """The Edge TPU is normally left out, since its fit takes longer than the other two together."""
    shipped = load_device(name)
    result = calibrate(shipped, LATENCIES, NETWORKS)
    # The other devices are fitted in groups, which takes too long to repeat here.
    assert by_row(result.predictions) == pytest.approx(tabulated(name, "left_out_ms"), rel=1e-3)
    assert result.device.evidence.mean_error_percent == pytest.approx(
        shipped.evidence.mean_error_percent, abs=0.2
    )
    assert result.values == pytest.approx({key: shipped.value_of(key) for key in result.values}, rel=0.02)


@pytest.mark.parametrize("name", catalogue_names())
def test_each_fitted_value_is_in_its_range_and_says_that_it_is_fitted(name):
    device = load_device(name)
    for key, limits in (device.calibration or {}).items():
        assert limits.low <= device.value_of(key) <= limits.high, key
        assert device.provenance[key].startswith("fitted"), key


def test_the_reference_keeps_every_published_figure_with_its_source_and_its_graph(shared):
    published = pd.read_csv(shared / "reference/silicon_wide.csv").query("device in @WITH_RATES")
    kept = pd.read_csv(LATENCIES).fillna({"batch": 1, "precision": "int8"})
    both = published.merge(kept, on=["device", "network", "precision", "batch"], suffixes=("", "_kept"))
    assert len(both) == len(published)
    assert (both.value == both.latency_ms.where(both.metric == "latency_ms", both.fps)).all()
    assert both.source_kept.notna().all()
    graphs = {path.stem for path in NETWORKS.iterdir()} | set(
        pd.read_csv(ROOT / "reference/recipes.csv").network
    )
    assert set(kept.network) <= graphs


@pytest.mark.parametrize(("one", "several"), [("rk3588", "rk3588-3core"), ("rk3576", "rk3576-2core")])
def test_more_cores_run_a_cnn_faster(one, several):
    graph = lower(freeze(load(NETWORKS / "mobilenet_v2_100_224.onnx"), verify=False))
    assert simulate(graph, several).latency_ms < simulate(graph, one).latency_ms
