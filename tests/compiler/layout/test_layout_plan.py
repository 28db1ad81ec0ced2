import pytest
from graphs import device, lowered, row
from repository import ROOT

from npusweep import simulate
from npusweep.compiler.layout.layout_optimizer import LayoutOptimizer, OperationType
from npusweep.compiler.layout.layout_plan import LayoutPlan
from npusweep.devices.data_layout import DataLayout
from npusweep.errors import ConfigError

NCHW, NHWC, AUTO = DataLayout.NCHW, DataLayout.NHWC, DataLayout.Auto
CONV, RELU, POOL = OperationType.Convolution, OperationType.Activation, OperationType.Pooling


def test_a_conversion_is_shared_and_a_fixed_output_is_converted_back():
    plan = LayoutPlan.optimize(
        [(0, NCHW), (1, AUTO), (2, AUTO), (3, NCHW)],
        [(CONV, [0, 1], "cpu"), (CONV, [0, 2], "cpu"), (CONV, [1, 2, 3], "cpu")],
        LayoutOptimizer(),
    )
    assert plan.conversions() == [(0, NCHW, NHWC), (3, NHWC, NCHW)]
    assert (plan.optimal_layout(1), plan.optimal_layout(9), plan.optimal) == (NHWC, None, True)


def test_the_smaller_tensor_is_the_one_converted():
    shapes = {"big": (1, 8, 64, 64), "small": (1, 8, 2, 2), "out": (1, 8, 2, 2)}
    plan = LayoutPlan.optimize(
        [("big", NCHW), ("small", AUTO), ("out", AUTO)],
        [(OperationType.Slice, ["big", "small"], "cpu"), (CONV, ["small", "out"], "cpu")],
        LayoutOptimizer(shapes=shapes),
    )
    assert plan.conversions() == [("small", NCHW, NHWC)]
    assert plan.latency_ms < plan.greedy_latency_ms


def test_a_free_input_arrives_as_it_is_wanted_at_its_rank():
    plan = LayoutPlan.optimize([(0, AUTO), (1, DataLayout.NCL)], [(CONV, [0, 1], "gpu")])
    assert (plan.optimal_layout(0), plan.conversions()) == (DataLayout.NCL, [])


def test_preferences_and_costs_can_be_given():
    def planned(conversion_ms):
        optimizer = LayoutOptimizer(
            preferences={("gpu", CONV): [NHWC, NCHW]},
            operation_ms={("gpu", CONV, NHWC): 1, ("gpu", CONV, NCHW): 3},
            conversion_ms={(NCHW, NHWC): conversion_ms},
        )
        return LayoutPlan.optimize([(0, NCHW)], [(CONV, [0], "gpu")], optimizer)

    assert (planned(1).latency_ms, planned(1).optimal_layout(0)) == (2, NHWC)
    assert (planned(5).latency_ms, planned(5).optimal_layout(0)) == (3, NCHW)


@pytest.mark.parametrize(
    ("tensors", "operation", "message"),
    [
        ([(0, NCHW)], (CONV, [0, 7], "cpu"), "unknown tensor 7"),
        ([(0, NCHW), (0, NHWC)], (CONV, [0], "cpu"), "tensor 0 can't be both"),
        ([(0, NCHW)], (POOL, [0], "eyeriss"), r"operation 0 \(Pooling\) on eyeriss"),
        (
            [(0, NCHW), (1, DataLayout.NCL)],
            (RELU, [0, 1], "eyeriss:host"),
            r"tensors \[0, 1\] differ in rank",
        ),
        ([(0, NCHW)], (CONV, [0], "eyeris"), "Did you mean 'eyeriss'"),
    ],
)
def test_an_impossible_plan_names_its_cause(tensors, operation, message):
    with pytest.raises(ConfigError, match=message):
        LayoutPlan.optimize(tensors, [operation], LayoutOptimizer())


def test_a_negative_time_is_refused():
    with pytest.raises(ConfigError, match="should be 0 or more, not -1"):
        LayoutOptimizer(conversion_ms={(NCHW, NHWC): -1})


def test_the_manuals_example_runs():
    page = (ROOT / "docs/reference/python-api.md").read_text(encoding="utf-8").partition("## LayoutPlan")[2]
    names = {}
    exec(page.split("```python\n")[1].split("```")[0], names)
    assert names["plan"].conversions() == [("crop", NCHW, NHWC)]


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("dpu-b4096-kv260", {}),
        ("ethos-u65-256", {}),
        ("hailo-8", {"pipeline": {"fill_share": 0, "stage_bytes_per_cycle": None}}),
    ],
)
def test_an_operation_takes_what_the_devices_own_timing_model_gives_it(name, changes):
    chip = device(name, layouts=["NCHW"], **changes)
    graph = lowered(
        "g (float[1,32,16,16] x) => (float[?] y) { y = Conv<pads=[1,1,1,1]>(x, w) }", w=(64, 32, 3, 3)
    )
    # A `LayoutPlan` has no weight values, so give the graph the share of zeros that the plan assumes.
    graph = graph.with_zero_weights(0.01)
    optimizer = LayoutOptimizer(shapes={"x": (1, 32, 16, 16), "y": (1, 64, 16, 16)})
    plan = LayoutPlan.optimize([("x", NCHW), ("y", NCHW)], [(CONV, ["x", "y"], chip)], optimizer)
    uncascaded = device(chip, cascades=False)
    assert plan.latency_ms == pytest.approx(row(simulate(graph, uncascaded), "y").latency_ms)
