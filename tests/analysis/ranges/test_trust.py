"""Test a pair's traits, its latency range, and the traits that its device's evidence doesn't cover."""

from dataclasses import replace

import numpy as np
import pytest
from graphs import lowered
from toy_device import toy

from npusweep.analysis.calibration.evidence import HeldOutResult, evidence_from
from npusweep.analysis.ranges.traits import Traits
from npusweep.analysis.ranges.trust import trust_in
from npusweep.analysis.simulate import simulate
from npusweep.devices.evidence import CheckedOn, ClassRange, Evidence

CNN = Traits("int8", ("convolution",), 0.02, macs=10**8, weight_bytes=10**6)
RECORD = Evidence(
    evidence="measured",
    low_factor=0.9,
    high_factor=1.2,
    checked_on=CheckedOn(
        precisions=("int8",),
        features=("convolution",),
        max_host_share=0.05,
        macs=(10**7, 10**9),
        weight_bytes=(10**5, 10**7),
        batch=(1, 1),
    ),
)


def convolutions(shape=(1, 8, 8, 8), group=1):
    sizes, kernel = ",".join(map(str, shape)), (8, 8 // group) + (1,) * (len(shape) - 2)
    body = f"a = Conv<group={group}>(x, w)\n y = Conv<group={group}>(a, w)"
    return lowered(f"g (float[{sizes}] x) => (float[{sizes}] y) {{ {body} }}", w=kernel)


def attention(tokens):
    return lowered(
        f"""g (float[1,{tokens},32] x, float[1,32,16] k, float[1,16,32] v) => (float[1,{tokens},32] y) {{
            q = MatMul(x, w)
            s = MatMul(q, k)
            p = Softmax(s)
            y = MatMul(p, v)
        }}""",
        w=(32, 32),
    )


def detector():
    return lowered(
        """g (float[1,64,4,4] x) => (float[1,8,4,4] y) {
            a = Conv<pads=[1,1,1,1]>(x, w)
            s = MatMul(a, a)
            y = MatMul(s, a)
        }""",
        w=(8, 64, 3, 3),
    )


def neck():
    return lowered(
        """g (float[1,8,4,4] x) => (float[1,16,8,8] y) {
            s = Sigmoid(x)
            g = Mul(x, s)
            c = Concat<axis=1>(g, x)
            y = Resize(c, , scales)
        }""",
        scales=np.array([1, 1, 2, 2], np.float32),
    )


def recurrent():
    text = "g (float[5,2,4] x) => (float[5,1,2,3] y) { y = LSTM<hidden_size=3>(x, w, r) }"
    return lowered(text, w=(1, 12, 4), r=(1, 12, 3))


@pytest.mark.parametrize(
    ("graph", "features", "batch"),
    [
        (convolutions, ("convolution",), 1),
        (lambda: convolutions((3, 8, 8, 8), group=8), ("convolution", "depthwise"), 3),
        (lambda: convolutions((1, 8, 4, 4, 4)), ("convolution", "convolution-3d"), 1),
        (lambda: convolutions((1, 8, 128, 128)), ("convolution", "activations-off-chip"), 1),
        (detector, ("convolution", "attention"), 1),
        (lambda: attention(16), ("attention", "transformer"), 1),
        (lambda: attention(1), ("attention", "transformer", "token-step"), 1),
        (neck, ("gating", "concat", "resize"), 1),
        (lambda: lowered("g (float[1,4] x) => (float[1,4] y) { y = Mul(x, w) }", w=(4,)), (), 1),
        (recurrent, ("recurrent",), 2),
        (lambda: lowered("g (float[1,4] x) => (float[1,4] y) { y = acme.Magic(x) }"), ("uncounted-work",), 1),
    ],
)
def test_traits_follow_from_the_graph_and_the_plan(graph, features, batch):
    traits = simulate(graph(), toy()).traits
    assert (traits.features, traits.batch) == (features, batch)


def test_a_device_checked_on_convolutions_is_unsure_of_attention():
    plain = simulate(convolutions(), toy())
    checks = [HeldOutResult(name, None, 1, 1.02, "measured", plain.traits) for name in "abcdef"]
    record = evidence_from(checks, toy())
    chip = toy().model_copy(update={"evidence": record})
    like, unlike = simulate(convolutions(), chip), simulate(attention(16), chip)
    assert like.outside_evidence == ()
    assert like.latency_low_ms == pytest.approx(like.latency_ms * record.low_factor)
    assert like.latency_high_ms == pytest.approx(like.latency_ms * record.high_factor)
    assert "attention" in unlike.outside_evidence[0]
    assert "of the time on the host" in unlike.outside_evidence[1]
    assert unlike.latency_high_ms > 2 * unlike.latency_ms

    edited = simulate(convolutions(), chip.with_values({"clock_mhz": 900}))
    assert (edited.evidence, edited.device_error_percent, edited.latency_high_ms) == (
        "unvalidated",
        None,
        None,
    )
    assert "no range: the device lost its evidence, because its hardware was edited" in edited.notes[-1]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"features": ("convolution", "attention")}, "attention, which no checked network had"),
        ({"features": ("gating", "attention", "transformer")}, "a transformer's attention"),
        ({"features": ("activations-off-chip",)}, "activations off chip"),
        ({"features": ("several-contexts",)}, "several contexts"),
        ({"host_share": 0.6}, "60% of the time on the host, against at most 5%"),
        ({"precision": "fp16"}, "precision fp16, against int8"),
        ({"batch": 8}, "a batch of 8, against 1"),
        ({"macs": 2 * 10**10, "weight_bytes": 10**8}, "20 times the MACs of the largest"),
        ({"weight_bytes": 2000}, "1/50 of the weights of the smallest"),
        ({"macs": 0}, "no MACs"),
    ],
)
def test_each_trait_outside_the_evidence_is_named_and_widens_the_range(changes, words):
    trust = trust_in(10, replace(CNN, **changes), RECORD)
    (reason,) = trust.outside_evidence
    assert reason.startswith(words)
    assert 0 < trust.low_ms < 8.9
    assert trust.high_ms > 12.5


@pytest.mark.parametrize("changes", [{}, {"features": ()}, {"host_share": 0.15}, {"macs": 2 * 10**9}])
def test_a_pair_like_the_checks_has_their_range(changes):
    assert trust_in(10, replace(CNN, **changes), RECORD) == (pytest.approx(9), pytest.approx(12), (), ())


def test_uncounted_work_only_adds_time_even_if_a_check_had_some():
    record = RECORD.model_copy(update={"checked_on": CheckedOn(features=("uncounted-work",))})
    trust = trust_in(10, Traits(features=("uncounted-work",)), record)
    assert trust.low_ms == pytest.approx(9)
    assert trust.high_ms > 40


def test_a_class_has_its_own_range_and_the_rest_the_common_one():
    record = RECORD.model_copy(
        update={
            "classes": (ClassRange(features=("several-contexts",), low_factor=0.5, high_factor=2),),
            "checked_on": CheckedOn(features=("convolution", "several-contexts")),
        }
    )
    cut = replace(CNN, features=("convolution", "several-contexts"))
    assert trust_in(10, cut, record)[:2] == pytest.approx((5, 20))
    assert trust_in(10, CNN, record)[:2] == pytest.approx((9, 12))


def test_a_vendors_estimate_is_further_from_silicon_than_from_the_figure():
    trust = trust_in(10, CNN, RECORD.model_copy(update={"kind": "vendor-estimate"}))
    assert trust.low_ms < 8.9
    assert trust.high_ms > 12.5
    assert trust.outside_evidence == ()


def test_a_record_of_the_first_release_gives_a_cautious_range():
    record = Evidence(evidence="measured", mean_error_percent=4.1, worst_error_percent=8.5, networks=12)
    trust = trust_in(10, CNN, record)
    assert 7.5 < trust.low_ms < 8.3
    assert 12.1 < trust.high_ms < 13
    (reason,) = trust_in(10, replace(CNN, features=("recurrent",)), record).outside_evidence
    assert reason == "recurrent layers, which no checked network is known to have had"


@pytest.mark.parametrize(
    ("record", "why"), [(Evidence(), "never checked"), (Evidence(evidence="measured"), "gives no error")]
)
def test_without_evidence_the_range_is_empty_with_a_reason(record, why):
    trust = trust_in(10, replace(CNN, batch=4), record)
    assert trust[:3] == (None, None, ())
    assert why in str(trust.notes[0])


def test_latency_beyond_a_checked_throughput_widens_the_range_and_says_so():
    keys = {"evidence": "measured", "low_factor": 1, "high_factor": 1}
    record = Evidence.model_validate(keys | {"checked_on": {"throughput_only": True}})
    piped, serial = (trust_in(10, Traits(), record, fps) for fps in (500, 100))
    assert (piped.low_ms, piped.high_ms) == pytest.approx((2 + 8 / 1.25, 2 + 8 * 1.25))
    assert "80% of the latency" in str(piped.notes[0])
    assert (serial.high_ms, serial.notes) == (10, ())
    assert trust_in(10, Traits(), Evidence.model_validate(keys), 500).high_ms == 10
