"""Test latency ranges that are computed from errors with known distributions.

A range must contain four in five new errors, and must not be needlessly wide.
"""

from dataclasses import replace
from math import exp, log

import numpy as np
import pytest

from npusweep.analysis.calibration.evidence import HeldOutResult, evidence_from
from npusweep.analysis.ranges.traits import Traits
from npusweep.analysis.ranges.trust import trust_in
from npusweep.devices.catalogue import load_device
from npusweep.devices.evidence import Evidence
from npusweep.devices.seal import seal_of

DEVICE = load_device("systolic-32x32-ws")
TRANSFORMER = Traits(features=("attention", "transformer"))
# Each function draws samples of log(measured ÷ predicted).
DISTRIBUTIONS = {
    "normal": lambda random, size: random.normal(0, 0.12, size),
    "wide": lambda random, size: random.normal(0, 0.4, size),
    "heavy tails": lambda random, size: 0.1 * random.standard_t(2, size),
    "a tenth wild": lambda random, size: random.normal(0, 0.1, size) + 2.3 * (random.random(size) < 0.1),
    "biased": lambda random, size: random.normal(0.1, 0.12, size),
    "skewed": lambda random, size: random.exponential(0.2, size) - 0.1,
}


def checks_of(errors, *, prefix="net", family=None, traits=None, evidence="measured"):
    return [
        HeldOutResult(f"{prefix}{at}", family, 10 * exp(error), 10, evidence, traits or Traits())
        for at, error in enumerate(errors)
    ]


def factors(checks):
    record = evidence_from(checks, DEVICE)
    return record.low_factor, record.high_factor


@pytest.mark.parametrize("name", DISTRIBUTIONS)
@pytest.mark.parametrize(("networks", "most"), [(3, 0.99), (5, 0.95), (12, 0.89), (40, 0.84)])
def test_four_in_five_new_errors_lie_in_the_range(name, networks, most):
    random, draw = np.random.default_rng(networks), DISTRIBUTIONS[name]
    new = np.exp(draw(random, 4000))
    ranges = [factors(checks_of(draw(random, networks))) for _ in range(150)]
    assert 0.75 <= np.mean([np.mean((low <= new) & (new <= high)) for low, high in ranges]) <= most


def test_forty_networks_give_about_their_own_interval():
    errors = np.random.default_rng(1).normal(0, 0.12, 40)
    low, high = factors(checks_of(errors))
    assert log(high / low) == pytest.approx(np.ptp(np.quantile(errors, [0.1, 0.9])), rel=0.15)


def test_few_networks_give_a_wide_range_however_well_they_agree():
    low, high = factors(checks_of([-0.04, -0.02, 0, 0.02, 0.04]))
    assert 0.8 <= low <= 0.86
    assert 1.16 <= high <= 1.22
    assert factors(checks_of([0.01, -0.01]))[1] > 1.35
    assert factors(checks_of([0.0]))[1] > 1.6


@pytest.mark.parametrize("networks", [5, 10, 30])
def test_one_wild_error_hardly_moves_the_range(networks):
    errors = np.linspace(-0.1, 0.1, networks)
    assert factors(checks_of([*errors[:-1], log(10)])) == pytest.approx(factors(checks_of(errors)), rel=0.03)


def test_the_range_leans_towards_the_measurements_and_holds_the_figure():
    low, high = factors(checks_of(np.linspace(0.4, 0.6, 40)))
    assert 0.95 < low < 1
    assert 1.7 < high < 1.9


def test_more_rows_of_one_network_or_one_family_are_not_more_evidence():
    errors = np.linspace(-0.03, 0.03, 20)
    rows = [HeldOutResult("one", None, 10 * exp(error), 10, "measured", Traits()) for error in errors]
    assert factors(rows)[1] > 1.6
    assert factors(checks_of(errors, family="mobilenet"))[1] > 1.2
    assert factors(checks_of(errors))[1] < 1.07


def test_classes_that_clearly_differ_get_their_own_ranges():
    plain = checks_of(np.linspace(-0.06, 0.06, 25))
    hard = checks_of(np.linspace(-0.5, 0.7, 10), prefix="vit", traits=TRANSFORMER)
    record = evidence_from(plain + hard, DEVICE)
    narrow, wide = record.classes
    assert (narrow.features, narrow.networks, wide.features) == ((), 25, TRANSFORMER.features)
    assert narrow.high_factor < 1.08
    assert wide.low_factor < 0.7
    assert wide.high_factor > 1.6


def test_one_transformer_is_no_evidence_for_other_transformers_or_for_a_cnns_host_time():
    hosted = replace(TRANSFORMER, host_share=0.6)
    record = evidence_from(
        checks_of(np.linspace(-0.06, 0.06, 14)) + checks_of([0.05], prefix="vit", traits=hosted), DEVICE
    )
    transformer, cnn, hosted_cnn = (
        trust_in(1, one, record) for one in (hosted, Traits(), Traits(host_share=0.5))
    )
    assert cnn.high_ms < 1.12 < 1.6 < transformer.high_ms
    assert hosted_cnn.outside_evidence == (
        "50% of the time on the host, against at most 0% in the checked networks",
    )


@pytest.mark.parametrize(
    ("errors", "traits"),
    [(np.linspace(-0.06, 0.06, 10), TRANSFORMER), ([0.5, -0.5], Traits(features=("attention",)))],
    ids=["alike", "too few"],
)
def test_other_classes_share_one_range(errors, traits):
    checks = checks_of(np.linspace(-0.06, 0.06, 25)) + checks_of(errors, prefix="vit", traits=traits)
    assert evidence_from(checks, DEVICE).classes == ()


def test_the_record_says_what_was_checked_and_on_which_hardware():
    small = Traits("int8", ("convolution",), 0.031, macs=10, weight_bytes=500)
    large = Traits("fp16", ("attention",), 0, macs=9000, weight_bytes=70, batch=4)
    checks = [
        HeldOutResult("a", "resnet", 10, 11, "measured", small),
        HeldOutResult("a", "resnet", 10, 8, "measured", small),
        HeldOutResult("b", "vit", 10, 16, "vendor-estimate", large),
    ]
    record = evidence_from(checks, DEVICE)
    assert (record.kind, record.networks, record.families) == ("vendor-estimate", 2, 2)
    assert (record.mean_error_percent, record.median_error_percent, record.worst_error_percent) == (
        30,
        20,
        60,
    )
    assert record.checked_on.model_dump() == {
        "precisions": ("int8", "fp16"),
        "features": ("convolution", "attention"),
        "max_host_share": 0.04,
        "macs": (10, 9000),
        "weight_bytes": (70, 500),
        "batch": (1, 4),
        "throughput_only": False,
    }
    assert record.seal == seal_of(DEVICE)
    other = evidence_from(checks, DEVICE, errors_percent=[1, -2, 6])
    assert (other.mean_error_percent, other.median_error_percent, other.worst_error_percent) == (3, 2, 6)
    assert other.high_factor == record.high_factor


def test_no_checks_claim_nothing():
    assert evidence_from([], DEVICE) == Evidence()
