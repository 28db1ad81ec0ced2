from dataclasses import replace

from graphs import device, lowered

from npusweep.analysis.simulate import simulate
from npusweep.compiler.timing.layer import Layer
from npusweep.report.terminal.pair_charts import memory_chart, roofline_chart, timeline_chart

DEVICE = device("systolic-32x32-ws", clock_mhz=1000, dram_bandwidth_gb_s=8)
SIMULATION = replace(
    simulate(lowered("g (float[1,8] x) => (float[?] y) { y = Relu(x) }"), DEVICE),
    latency_ms=4.0,
    peak_sram_bytes=400,
    layers=(
        Layer("a", "Conv", "npu", None, 3_000_000, 0, 0, 3.0, 1_000_000, "weights", sram_bytes=100),
        Layer("b", "Atan", "host", None, 0, 0, 0, 1.0, 0, "compute", sram_bytes=400),
    ),
)


def test_the_timeline_gives_each_cause_its_share_of_the_width():
    strip, _, first, _ = timeline_chart(SIMULATION, 8)
    assert (strip, first.split()) == ("WWWWWWHH", ["W", "weights", "3.00", "ms", "75.0%"])


def test_memory_is_drawn_against_its_peak():
    assert memory_chart(SIMULATION, DEVICE, 8)[:4] == ["      ##"] * 3 + ["########"]


def test_the_roofline_places_the_npu_s_layers():
    assert roofline_chart(SIMULATION, DEVICE, 40)[2:] == [
        "3.00 MACs per off-chip byte, with the ridge at 128: under the memory roof.",
        "The NPU reaches 1.00 GMAC/s; the roof there is 24.0 GMAC/s.",
    ]


def test_without_fallbacks_no_time_is_the_hosts():
    fixed = Layer("fixed", "Overhead", "host", None, 0, 0, 0, 0.5, 0, "overhead", role="overhead")
    layers = (SIMULATION.layers[0], replace(fixed, role="handover"), fixed)
    strip, _, *legend = timeline_chart(replace(SIMULATION, layers=layers), 8)
    assert strip == "WWWWWWTO"
    assert [line.split()[1] for line in legend] == ["weights", "hand-overs", "overhead"]


def test_a_model_without_off_chip_traffic_has_no_place_on_the_roofline():
    layers = (replace(SIMULATION.layers[0], dram_bytes=0), replace(SIMULATION.layers[1], macs=10**12))
    assert roofline_chart(replace(SIMULATION, layers=layers), DEVICE, 40) == [
        "No off-chip traffic, so only the compute roof applies.",
        "The NPU reaches 1.00 GMAC/s; that roof is 1,020 GMAC/s.",
    ]


def test_the_roofline_counts_and_names_a_gpu():
    layers = tuple(replace(one, unit="gpu") if one.unit == "npu" else one for one in SIMULATION.layers)
    chart = roofline_chart(replace(SIMULATION, layers=layers), DEVICE.with_values({"timing": "gpu"}), 40)
    assert chart[-1] == "The GPU reaches 1.00 GMAC/s; the roof there is 24.0 GMAC/s."
