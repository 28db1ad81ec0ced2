"""Test the cases in which LiteRT computes something other than an operator's obvious meaning."""

import numpy as np
import pytest
from tflite_examples import EXAMPLES, add, initialise_variable, lstm_weights, scalar, variable
from tflite_files import TANH, Net, assert_agree, run_litert, run_onnx

from npusweep import freeze, load, lower, simulate


def assert_as_litert(net, folder, **allowed):
    """Assert that the model agrees with LiteRT, both as it is loaded and after it is frozen."""
    model, expected = load(net.save(folder)), run_litert(net.content(), net.feeds)
    for one in (model, freeze(model, verify=False).model):
        assert_agree(run_onnx(one, net.feeds), expected, **allowed)


def simulated(net, folder):
    return simulate(lower(freeze(load(net.save(folder)), verify=False)), "ethos-u55-128")


@pytest.mark.parametrize("name", ["conv", "depthwise", "transposed", "MAX_POOL_2D same", "ADD", "DIV"])
def test_a_kernel_that_only_clamps_ignores_a_fused_tanh(tmp_path, name):
    net = Net()
    net.returns(EXAMPLES[name][0](net))
    net.graph.operators[-1].builtinOptions.fusedActivationFunction = TANH
    assert_as_litert(net, tmp_path)


@pytest.mark.parametrize(
    "name",
    [
        *("RESHAPE", "SQUEEZE", "TRANSPOSE [0, 3, 1, 2]", "SPLIT", "SLICE", "STRIDED_SLICE", "PAD", "GATHER"),
        *("MAX_POOL_2D same", "AVERAGE_POOL_2D same", "MAXIMUM", "SELECT", "DYNAMIC_UPDATE_SLICE", "conv"),
    ],
)
def test_only_a_kernel_that_rescales_heeds_another_scale(tmp_path, name):
    net = Net("int8")
    net.returns(EXAMPLES[name][0](net))
    for at, index in enumerate(net.graph.outputs):
        quantisation = net.graph.tensors[index].quantization
        quantisation.scale, quantisation.zeroPoint = (
            quantisation.scale * (1.7 + at),
            quantisation.zeroPoint + 5,
        )
    net.returns([net.op("DEQUANTIZE", index, to="float32") for index in net.graph.outputs])
    assert_as_litert(net, tmp_path, tolerance=0.06)


def test_a_tiny_vector_is_divided_by_the_floor_of_its_norm(tmp_path):
    net = Net()
    rows = np.float32([[3e-8, 4e-8], [0, 0], [3, 4]])
    assert_as_litert(net.returns(net.op("L2_NORMALIZATION", net.given(rows), table="L2Norm")), tmp_path)


def test_fake_quantisation_rounds_halves_up(tmp_path):
    net = Net()
    halves = net.given(np.arange(-9, 9, 0.5, dtype=np.float32))
    net.returns(net.op("FAKE_QUANT", halves, table="FakeQuant", min=-7, max=8, numBits=4))
    assert_as_litert(net, tmp_path)


@pytest.mark.parametrize("peepholes", [False, True])
def test_a_cell_state_that_is_clipped_and_falls_again_is_right_and_is_timed_as_one_lstm(tmp_path, peepholes):
    def counter(cell_clip):
        """Return an LSTM whose gates stay open, so that its cell state is the running sum of its inputs."""
        net = Net()
        shut, wide_open = np.zeros((1, 1), np.float32), np.float32([30])
        peeps = [np.float32([0.01]) if peepholes else None] * 3
        biases = wide_open, wide_open, np.float32([0]), wide_open
        weights = shut, shut, shut + 30, shut, *[shut] * 4, *peeps, *biases, None, None
        steps = net.given(np.float32([1] * 15 + [-1] * 12).reshape(1, -1, 1))
        options = {
            "table": "UnidirectionalSequenceLSTM",
            "fusedActivationFunction": TANH,
            "cellClip": cell_clip,
        }
        state = net.state(1, 1), net.state(1, 1)
        return net.returns(net.op("UNIDIRECTIONAL_SEQUENCE_LSTM", steps, *weights, *state, **options))

    assert_as_litert(counter(10), tmp_path)
    clipped, plain = (simulated(counter(cell_clip), tmp_path) for cell_clip in (10, 0))
    assert [layer.op for layer in clipped.layers] == [layer.op for layer in plain.layers]
    assert (clipped.macs, clipped.latency_ms) == (plain.macs, plain.latency_ms)


def with_state(graph, kind, row):
    """Add one step of a recurrent operator. Both `row` and the result have a width of four."""
    if kind == "SVDF":
        weights = graph.floats(4, 4), graph.floats(4, 3), graph.floats(4), graph.state(1, 12)
        return graph.op(kind, row, *weights, table=kind, rank=1)
    if kind == "RNN":
        weights = graph.floats(4, 4), graph.floats(4, 4), graph.floats(4), graph.state(1, 4)
    else:
        weights = *lstm_weights(graph, width=4), graph.state(1, 4), graph.state(1, 5)
    return graph.op(kind, row, *weights, table=kind, fusedActivationFunction=TANH)


def three_passes(net, advance, bound):
    """Add a WHILE loop whose body computes its next row as `advance(body, row)`, and return the last row."""
    test, body = net.subgraph(), net.subgraph()
    counter, limit, _ = test.given(0), test.given(0), test.data(1, 4)
    test.returns(test.op("LESS", counter, limit, to="bool"))
    counter, limit, row = body.given(0), body.given(0), body.data(1, 4)
    body.returns([add(body, counter, scalar(1), to="int32"), limit, advance(body, row)])
    results = [net.tensor((), "int32"), net.tensor((), "int32"), net.tensor((1, 4))]
    numbers = {"condSubgraphIndex": test.number, "bodySubgraphIndex": body.number}
    return net.op("WHILE", scalar(0), bound, net.data(1, 4), table="While", to=results, **numbers)[2]


@pytest.mark.parametrize("kind", ["LSTM", "RNN", "SVDF"])
@pytest.mark.parametrize("is_counted", [True, False])
def test_state_lasts_from_one_iteration_of_a_loop_to_the_next(tmp_path, kind, is_counted):
    net = Net()
    bound = scalar(3) if is_counted else net.given(3)
    net.returns(three_passes(net, lambda body, row: with_state(body, kind, row), bound))
    assert_as_litert(net, tmp_path)


def test_state_in_a_branch_starts_at_zero_in_each_call(tmp_path):
    net = Net()
    remembering, plain = net.subgraph(), net.subgraph()
    remembering.returns(with_state(remembering, "RNN", remembering.data(1, 4)))
    plain.returns(plain.op("NEG", plain.data(1, 4)))
    row, numbers = net.data(1, 4), {"thenSubgraphIndex": 1, "elseSubgraphIndex": 2}
    for condition in (True, False, True):
        row = net.op("IF", net.given(np.array([condition])), row, table="If", **numbers)
    assert_as_litert(net.returns(row), tmp_path)


def test_an_operator_without_outputs_is_still_uncounted_after_freezing(tmp_path):
    net = Net()
    data = net.data(1, 4)
    net.op("Record", data, count=0)
    assert simulated(net.returns(net.op("ABS", data)), tmp_path).uncounted_ops == ("tflite.Record",)


def test_a_loop_that_assigns_a_variable_does_not_lose_the_assignment(tmp_path):
    def advance(body, row):
        total = add(body, row, body.op("READ_VARIABLE", variable(body), to=[body.tensor((1, 4))]))
        body.op("ASSIGN_VARIABLE", variable(body), total, count=0)
        return total

    net = Net()
    initialise_variable(net, np.ones((1, 4), np.float32))
    net.returns(three_passes(net, advance, net.given(3)))
    assert simulated(net, tmp_path).uncounted_ops == ("tflite.WHILE",)
