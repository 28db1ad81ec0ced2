"""A batch that the NPU refuses runs as several smaller batches, but only if its items are independent."""

import numpy as np
import pytest
from graphs import device, lowered, parsed, row
from onnx_text import run

from npusweep import GraphOptimization, freeze, load, lower, simulate
from npusweep.compiler.compile import compile_graph
from npusweep.compiler.timing.cost_histogram import CostHistogram
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.frontend.loading.builtin_models import builtin_model
from npusweep.ir.graph.batch_items import one_of_runs

BATCH = 4
RANDOM = np.random.default_rng(0)
CONSTANTS = {
    "w": RANDOM.standard_normal((4, 4, 3, 3), np.float32),
    "dense": RANDOM.standard_normal((64, 8), np.float32),
    "square": RANDOM.standard_normal((4, 4), np.float32),
    "by_channel": RANDOM.uniform(1, 2, 4).astype(np.float32),
    "by_item": RANDOM.standard_normal((BATCH, 1, 1, 1), np.float32),
    "twice": np.float32([1, 1, 2, 2]),
    "order": [1, 0, 3, 2],
    "zero": [0],
    "one": [1],
    "three": [3],
    "back": [-1],
    "far": [-99],
    "rows": [-1, 4],
    "heads": [0, 2, 2, 16],
    "across": [2, -1],
    "shift": [1, 0, 0, 0, -1, 0, 0, 0],
    "border": [0, 0, 1, 1, 0, 0, 1, 1],
}
# Each case follows a convolution whose result `c` is 4 × 4 × 4 × 4, so the batch axis can't be identified by
# its size.
INDEPENDENT = [
    "y = Relu(c)",
    "y = Add(c, x)",
    "y = Mul(c, by_channel)",
    "y = BatchNormalization(c, by_channel, by_channel, by_channel, by_channel)",
    "y = InstanceNormalization(c, by_channel, by_channel)",
    "y = LayerNormalization(c, by_channel)",
    "y = Softmax<axis=1>(c)",
    "y = ReduceMean<axes=[2,3], keepdims=0>(c)",
    "p = GlobalAveragePool(c) y = Mul(c, p)",
    "y = Resize(c, , twice)",
    "y = Concat<axis=1>(c, x)",
    "y, z = Split<axis=1>(c)",
    "y = Slice(c, one, three, one)",
    "y = Pad(c, border)",
    "y = Gather<axis=1>(c, order)",
    "y = DepthToSpace<blocksize=2>(c)",
    "f = Flatten(c) y = Gemm(f, dense)",
    "r = Reshape(c, rows) y = MatMul(r, square)",
    "y = MatMul(square, c)",
    "h = Reshape(c, heads) t = Transpose<perm=[0,1,3,2]>(h) y = MatMul(h, t)",
    "t = Transpose<perm=[1,0,2,3]>(c) y = ReduceSum<keepdims=0>(t, zero)",
    "i = ArgMax<axis=1>(c) y = Gather(square, i)",
]
DEPENDENT = [
    "y = Softmax<axis=0>(c)",
    "m = ReduceMean<axes=[0]>(c) y = Sub(c, m)",
    "y = MeanVarianceNormalization(c)",
    "y = LayerNormalization<axis=0>(c, by_channel)",
    "y, m, v = BatchNormalization<training_mode=1>(c, by_channel, by_channel, by_channel, by_channel)",
    "y = Mul(c, by_item)",
    "y = Concat<axis=0>(c, x)",
    "y, z = Split<axis=0>(c)",
    "y = Gather(c, order)",
    "y = Slice(c, back, far, zero, back)",
    "y = Pad(c, shift)",
    "y = CumSum(c, first)",
    "t = Transpose<perm=[1,0,2,3]>(c) y = Add(c, t)",
    "t = Transpose<perm=[1,0,2,3]>(c) y = Conv(t, w)",
    "y = Conv(x, c)",
    "r = Reshape(c, across) y = Softmax<axis=1>(r)",
    "f = Flatten(c) y = Gemm<transB=1>(f, f)",
    "m = ReduceMean<axes=[2,3], keepdims=0>(c) y = Gemm<transA=1>(m, square)",
    "m = ReduceMean<axes=[2,3], keepdims=0>(c) y = MatMul(square, m)",
    "m = ReduceMean<axes=[2,3], keepdims=0>(c) y = Add(c, m)",
    "q, s, z = DynamicQuantizeLinear(c) y = DequantizeLinear(q, s, z)",
]


def model_of(tail, batch):
    text = f"g (float[{batch},4,4,4] x) => (float[] y) {{ c = Conv<pads=[1,1,1,1]>(x, w) {tail} }}"
    model = parsed(text, first=np.int64(0), **CONSTANTS)
    model.graph.output[0].type.tensor_type.ClearField("shape")
    return model


def graph_of(tail, batch):
    return lower(load(model_of(tail, batch), name="test"))


@pytest.mark.parametrize("tail", INDEPENDENT)
def test_a_part_of_the_batch_is_the_graph_of_a_smaller_batch(tail):
    items = RANDOM.standard_normal((BATCH, 4, 4, 4), np.float32)
    [whole] = run(model_of(tail, BATCH), {"x": items})
    parts = [run(model_of(tail, 2), {"x": part})[0] for part in np.split(items, 2)]
    np.testing.assert_allclose(np.concatenate(parts), whole, rtol=1e-4, atol=1e-4)
    assert one_of_runs(graph_of(tail, BATCH), 2) == graph_of(tail, 2)


@pytest.mark.parametrize("tail", DEPENDENT)
def test_items_that_affect_each_other_stay_in_one_batch(tail):
    graph = graph_of(tail, BATCH)
    assert one_of_runs(graph, BATCH) is None
    assert (
        row(simulate(graph, "edge-tpu"), "c").fallback_reason == "its batch size, 4, is above the limit of 1"
    )


def mobilenet(batch, level="all"):
    proto = builtin_model("mobilenet_v2")
    for value in (*proto.graph.input, *proto.graph.output):
        value.type.tensor_type.shape.dim[0].dim_value = batch
    model = load(proto, name="test")
    return lower(freeze(model, optimization=GraphOptimization(level), verify=False))


@pytest.mark.parametrize("level", ["basic", "all"])
def test_batch_10_on_the_edge_tpu_is_ten_runs_of_batch_1(level):
    one, ten = (simulate(mobilenet(batch, level), "edge-tpu", advise=True) for batch in (1, 10))
    for name in ("latency_ms", "latency_high_ms", "greedy_latency_ms", "macs", "dram_bytes", "energy_mj"):
        assert getattr(ten, name) == pytest.approx(10 * getattr(one, name)), name
    for name in ("fallback_ops", "fits", "weight_bytes", "peak_sram_bytes", "outside_evidence"):
        assert getattr(ten, name) == getattr(one, name), name
    assert ten.fps == pytest.approx(one.fps / 10)
    assert [tip.saving_ms for tip in ten.advice] == pytest.approx([10 * tip.saving_ms for tip in one.advice])
    assert any("those of 10 runs at batch 1" in note for note in ten.notes)


def convolution(batch):
    return lowered(
        f"g (float[{batch},32,32,32] x) => (float[?,?,?,?] y) {{ y = Conv(x, w) }}", w=(32, 32, 3, 3)
    )


@pytest.mark.parametrize("name", ["rk3588", "ethos-u55-128", "hailo-8"])
@pytest.mark.parametrize(("batch", "runs"), [(4, 1), (12, 3), (10, 5), (7, 7)])
def test_runs_have_the_largest_size_that_divides_the_batch(name, batch, runs):
    chip = device(name, limits={"Conv": {"max_batch": 4}})
    whole, part = simulate(convolution(batch), chip), simulate(convolution(batch // runs), chip)
    assert (whole.latency_ms, whole.fps) == pytest.approx((part.latency_ms * runs, part.fps / runs))


def test_a_batch_stays_whole_where_that_is_faster():
    result = simulate(convolution(2), device("edge-tpu", inference_overhead_us=1e6))
    assert result.fallback_ops == 1


def test_calibration_counts_every_run():
    costs = CostModel(device("edge-tpu"))
    histogram = CostHistogram(compile_graph(convolution(3), costs), costs)
    assert sum(histogram.work_ms(costs).values()) == pytest.approx(
        simulate(convolution(3), costs.device).latency_ms
    )
