"""Test the limit on how often a model may return to the NPU after an operator on the host."""

import pytest
from graphs import device, lowered, rows

from npusweep import simulate

TWO_GAPS = "a = Conv(x, w) b = LRN<size=3>(a) c = Conv(b, w) d = LRN<size=3>(c) y = Conv(d, w)"
RETURN = "Let the model return to the NPU"


def simulated(body, *, source="float", advise=False, **changes):
    graph = lowered(f"g ({source}[1,32,32,32] x) => (float[?] y) {{ {body} }}", w=(32, 32, 3, 3))
    return simulate(graph, device("edge-tpu", **changes), advise=advise)


def on_npu(simulation):
    return [layer.layer for layer in rows(simulation) if layer.unit == "npu"]


def after(cause, most):
    return f"it comes after '{cause}', which is on the host, and `max_partitions` is {most}"


@pytest.mark.parametrize(
    ("changes", "reasons"),
    [
        ({}, [after("b", 1), after("b", 1)]),
        ({"max_partitions": 2}, [None, after("d", 2)]),
        ({"max_partitions": 3}, [None, None]),
        ({"max_partitions": None}, [None, None]),
    ],
)
def test_what_follows_the_last_partition_is_on_the_host_and_says_why(changes, reasons):
    found, lacking = simulated(TWO_GAPS, **changes), "the NPU has no LRN"
    expected = [None, lacking, reasons[0], lacking, reasons[1]]
    assert [layer.fallback_reason for layer in rows(found)] == expected
    assert [layer.unit for layer in rows(found)] == ["host" if reason else "npu" for reason in expected]
    assert found.fallback_ops == sum(map(bool, expected))


def test_a_model_that_starts_on_the_host_stays_there():
    assert on_npu(simulated("a = LRN<size=3>(x) y = Conv(a, w)")) == []


def test_a_cast_of_the_input_ends_no_partition():
    assert on_npu(simulated("a = Cast<to=1>(x) y = Conv(a, w)", source="uint8")) == ["y"]


def test_a_branch_that_needs_nothing_from_the_host_joins_the_first_partition():
    found = simulated("a = Relu(x) b = LRN<size=3>(a) c = Tanh(a) y = Add(b, c)")
    placed = [(layer.layer, layer.unit) for layer in rows(found)]
    assert placed == [("a", "npu"), ("c", "npu"), ("b", "host"), ("y", "host")]


def test_unmapped_operators_side_by_side_end_one_partition():
    body = "a = Relu(x) b = Sin(a) c = Tanh(a) d = Cos(c) y = Add(b, d)"
    assert on_npu(simulated(body, max_partitions=2)) == ["a", "c", "y"]


@pytest.mark.parametrize("most", [1, 2])
def test_the_advice_to_return_saves_what_it_says(most):
    found = simulated(TWO_GAPS, advise=True, max_partitions=most)
    [saving_ms] = [advice.saving_ms for advice in found.advice if advice.action == RETURN]
    assert saving_ms == pytest.approx(found.latency_ms - simulated(TWO_GAPS, max_partitions=None).latency_ms)


def test_only_the_operator_that_ends_the_partition_is_advised_onto_the_npu():
    actions = [advice.action for advice in simulated(TWO_GAPS, advise=True).advice]
    assert [action for action in actions if action.startswith("Run")] == ["Run LRN on the NPU"]


def test_there_is_no_advice_to_return_where_nothing_is_left_to_run():
    found = simulated("a = Conv(x, w) y = LRN<size=3>(a)", advise=True)
    assert RETURN not in [advice.action for advice in found.advice]
