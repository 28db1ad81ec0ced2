"""Test a latency's range, and the words on what its device's evidence doesn't cover."""

from dataclasses import replace
from math import hypot, log

import numpy as np
import pytest
from checks import traits_with
from graphs import device, lowered

from npusweep.analysis.ranges.trust import trust_in
from npusweep.analysis.simulate import simulate
from npusweep.devices.boards import board_changes
from npusweep.devices.catalogue import load_device
from npusweep.devices.evidence import Evidence

CNN = traits_with({"convolution": 0.75, "weights": 0.25}, macs=10**8, weight_bytes=10**6)
RECORD = Evidence.model_validate(
    {
        "evidence": "measured",
        "low_factor": 0.9,
        "high_factor": 1.2,
        "work": {"convolution": {}, "weights": {}, "softmax": {"deviation": 0.5, "max_share": 0.2}},
        "checked_on": {"precisions": ["int8"], "macs": [10**7, 10**9], "weight_bytes": [10**5, 10**7]},
    }
)


def with_shares(**shares):
    shares = {kind.replace("_", "-"): share for kind, share in shares.items()}
    return replace(CNN, shares=shares, interval_shares=shares)


def log_width(result):
    return log(result.latency_high_ms / result.latency_low_ms)


def chain(layers, side=56):
    body = " ".join(f"t{at + 1} = Conv<pads=[1,1,1,1]>(t{at}, w)" for at in range(layers))
    return lowered(f"g (float[1,64,{side},{side}] t0) => (float[?] t{layers}) {{ {body} }}", w=(64, 64, 3, 3))


@pytest.mark.parametrize("changes", [{}, {"macs": 2 * 10**9}])
def test_a_pair_that_rests_on_exactly_known_rates_has_only_the_common_range(changes):
    assert trust_in(10, replace(CNN, **changes), RECORD) == (pytest.approx(9), pytest.approx(12), (), ())


@pytest.mark.parametrize("share", [0.1, 0.3])
def test_a_rates_deviation_widens_the_range_by_its_share_of_the_time(share):
    record = RECORD.model_copy(update={"low_factor": 1, "high_factor": 1, "work_scale": 2})
    low, high, warnings, _ = trust_in(1, with_shares(convolution=1 - share, softmax=share), record)
    assert log(high / low) == pytest.approx(2 * share * 0.5 * 2)
    assert low * high > 1
    assert warnings == ()


def test_the_errors_of_two_rates_add_up_in_squares():
    record = RECORD.model_copy(update={"low_factor": 1, "high_factor": 1})

    def reach(**shares):
        return log(trust_in(1, with_shares(convolution=1 - sum(shares.values()), **shares), record).high_ms)

    assert reach(softmax=0.2, transpose=0.3) == pytest.approx(hypot(reach(softmax=0.2), reach(transpose=0.3)))


@pytest.mark.parametrize(
    ("shares", "warnings"),
    [
        (
            {"convolution": 0.39, "bilinear_resize": 0.61},
            ["61% of the time is bilinear Resize, which no measurement constrains"],
        ),
        (
            {"convolution": 0.38, "softmax": 0.5, "transpose": 0.1, "copy": 0.02},
            [
                "50% of the time is Softmax, against at most 20% in the checked networks",
                "10% of the time is Transpose, which no measurement constrains",
            ],
        ),
        ({"convolution": 0.92, "transpose": 0.08}, []),
    ],
)
def test_work_beyond_the_checks_is_named_with_its_share(shares, warnings):
    assert list(trust_in(10, with_shares(**shares), RECORD).outside_evidence) == warnings


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"precision": "fp16"}, "precision fp16, against int8"),
        ({"batch": 8}, "a batch of 8"),
        ({"macs": 2 * 10**10, "weight_bytes": 10**8}, "20 times the MACs of the largest"),
        ({"weight_bytes": 2000}, "1/50 of the weights of the smallest"),
        ({"macs": 0}, "no MACs"),
    ],
)
def test_a_setting_outside_the_evidence_is_named_and_widens_the_range(changes, words):
    trust = trust_in(10, replace(CNN, **changes), RECORD)
    (reason,) = trust.outside_evidence
    assert reason.startswith(words)
    assert 0 < trust.low_ms < 8.9
    assert trust.high_ms > 12.5


def test_uncounted_work_only_adds_time():
    trust = trust_in(10, replace(CNN, has_uncounted_work=True), RECORD)
    assert trust.low_ms == pytest.approx(9)
    assert trust.high_ms > 40


def test_a_vendors_estimate_is_further_from_silicon_than_from_the_figure():
    trust = trust_in(10, CNN, RECORD.model_copy(update={"kind": "vendor-estimate"}))
    assert trust.low_ms < 8.9
    assert trust.high_ms > 12.5
    assert trust.outside_evidence == ()


def test_a_record_with_only_an_error_covers_plain_convolutional_networks():
    record = Evidence(evidence="measured", mean_error_percent=4.1, worst_error_percent=8.5, networks=12)
    trust = trust_in(10, CNN, record)
    assert 7.5 < trust.low_ms < 8.3
    assert 12.1 < trust.high_ms < 13
    (reason,) = trust_in(10, with_shares(recurrent=1), record).outside_evidence
    assert reason == "100% of the time is the stepping of recurrent layers, which no measurement constrains"


@pytest.mark.parametrize(
    ("record", "why"), [(Evidence(), "never checked"), (Evidence(evidence="measured"), "gives no error")]
)
def test_without_evidence_the_range_is_empty_with_a_reason(record, why):
    trust = trust_in(10, replace(CNN, batch=4), record)
    assert trust[:3] == (None, None, ())
    assert why in str(trust.notes[0])


def test_latency_beyond_a_checked_throughput_has_a_note():
    record = RECORD.with_values({"checked_on.throughput_only": True})
    piped, serial = (trust_in(10, CNN, record, fps) for fps in (500, 100))
    assert "80% of the latency" in str(piped.notes[0])
    assert serial.notes == trust_in(10, CNN, RECORD, 500).notes == ()


def test_a_network_that_mostly_resizes_is_outside_a_real_chips_evidence():
    text = 'g (float[1,32,64,64] x) => (float[?] y) { a = Conv(x, w) y = Resize<mode="linear">(a, , scales) }'
    graph = lowered(text, w=(32, 32, 1, 1), scales=np.array([1, 1, 8, 8], np.float32))
    resizing, plain = simulate(graph, "qcs8550"), simulate(chain(20), "qcs8550")
    assert "of the time is bilinear Resize" in resizing.outside_evidence[0]
    assert plain.outside_evidence == ()
    assert log_width(resizing) > 1.3 * log_width(plain)


@pytest.mark.parametrize("name", ["rk3588", "hailo-8", "ethos-u55-128"])
@pytest.mark.parametrize("key", ["clock_mhz", "sram_kib", "dram_bandwidth_gb_s"])
def test_another_board_keeps_the_evidence_with_a_range_that_widens_with_the_change(name, key):
    chip, graph = load_device(name), chain(8, side=28)
    results = [simulate(graph, device(name, **{key: chip.value_of(key) * factor})) for factor in (1, 1.25, 4)]
    assert {one.evidence for one in results} == {chip.evidence.kind}
    assert [any(key in words for words in one.outside_evidence) for one in results] == [False, True, True]
    # The pair's shares change too, so each range is compared with that of the same pair on the checked board.
    widening = [
        log_width(one) / log(np.divide(*trust_in(1, one.traits, chip.evidence)[1::-1])) for one in results
    ]
    assert widening[0] == pytest.approx(1)
    assert 1 < widening[1] < widening[2]


def test_a_bandwidth_for_weights_is_compared_with_the_one_that_they_had():
    chip = device("rk3588", weight_bandwidth_gb_s=load_device("rk3588").hardware.dram_bandwidth_gb_s / 30)
    (change,) = board_changes(chip, chip.evidence.board)
    assert change.ratio == pytest.approx(1 / 30)


def test_another_capacity_of_dram_changes_no_range():
    usual, larger = (simulate(chain(8), chip) for chip in ("rk3588", device("rk3588", dram_mib=16384)))
    assert (larger.latency_high_ms, larger.outside_evidence) == (
        usual.latency_high_ms,
        usual.outside_evidence,
    )


@pytest.mark.parametrize("is_one", [True, False])
def test_a_count_of_contexts_in_doubt_is_named_and_the_range_covers_both(is_one):
    chip = load_device("hailo-8l")
    room = chip.hardware.pipeline.controllers
    found = simulate(graph := chain(int(room * (0.85 if is_one else 1.05))), chip)
    other = simulate(graph, device(chip, pipeline={"controllers": room * (0.75 if is_one else 1.3)}))
    assert (found.contexts == 1, other.contexts == 1) == (is_one, not is_one)
    assert "of a context, so it may take" in found.outside_evidence[0]
    low, high = (end / found.latency_ms for end in (found.latency_low_ms, found.latency_high_ms))
    assert low < other.latency_ms / found.latency_ms < high
    assert high / low < 3 * max(other.latency_ms / found.latency_ms, found.latency_ms / other.latency_ms)
    assert f"times {'lower' if is_one else 'higher'}" in found.outside_evidence[0]


@pytest.mark.parametrize("layers", [30, 150])
def test_a_clear_count_of_contexts_has_no_warning(layers):
    assert simulate(chain(layers), "hailo-8l").outside_evidence == ()
