import pytest
from hypothesis import given, settings
from random_networks import networks

from npusweep.compiler.compile import compile_graph
from npusweep.compiler.timing.cost_histogram import CostHistogram
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.compiler.timing.timeline import time_plan
from npusweep.devices.catalogue import load_device


@pytest.mark.parametrize(
    "name", ["dpu-b4096-kv260", "ethos-u65-256", "rk3568", "qcs8550", "stm32n6", "rzv2h", "rpi5", "orin-nano"]
)
@settings(max_examples=15)
@given(graph=networks())
def test_a_histogram_gives_the_timelines_latency_on_a_device_with_other_rates(name, graph):
    costs = CostModel(load_device(name))
    plan = compile_graph(graph, costs)
    changes = {
        "efficiency": 0.3,
        "dram_bandwidth_gb_s": 1.7,
        "inference_overhead_us": 33,
        "host.handover_us": 9,
    }
    other = CostModel(costs.device.with_values(changes))
    assert CostHistogram(plan, costs).work_ms(other) == pytest.approx(time_plan(plan, other).latency_work_ms)
