"""Test latency ranges that are computed from errors with known distributions.

A range must contain four in five new errors, and must not be needlessly wide.
"""

from math import log

import numpy as np
import pytest
from checks import CONVOLUTIONS, WORK, check, evidence_of, traits_with
from scipy.stats import norm

from npusweep.analysis.ranges.trust import trust_in
from npusweep.devices.catalogue import load_device
from npusweep.devices.evidence import Evidence
from npusweep.devices.seal import seal_of

DEVICE = load_device("systolic-32x32-ws")
SOFTMAXES = traits_with({"softmax": 1})
# Each function draws samples of log(measured ÷ predicted).
DISTRIBUTIONS = {
    "normal": lambda random, size: random.normal(0, 0.12, size),
    "wide": lambda random, size: random.normal(0, 0.4, size),
    "heavy tails": lambda random, size: 0.1 * random.standard_t(2, size),
    "a tenth wild": lambda random, size: random.normal(0, 0.1, size) + 2.3 * (random.random(size) < 0.1),
    "biased": lambda random, size: random.normal(0.1, 0.12, size),
    "skewed": lambda random, size: random.exponential(0.2, size) - 0.1,
}


def checks_of(errors, traits=CONVOLUTIONS, *, prefix="net", family=None):
    return [check(f"{prefix}{at}", error, traits, family=family) for at, error in enumerate(errors)]


def factors(checks, traits=CONVOLUTIONS):
    return trust_in(1, traits, evidence_of(checks, DEVICE))[:2]


@pytest.mark.parametrize("name", DISTRIBUTIONS)
@pytest.mark.parametrize(("networks", "most"), [(3, 0.99), (5, 0.96), (12, 0.9), (40, 0.84)])
def test_four_in_five_new_errors_lie_in_the_range(name, networks, most):
    random, draw = np.random.default_rng(networks), DISTRIBUTIONS[name]
    new = np.exp(draw(random, 4000))
    ranges = [factors(checks_of(draw(random, networks))) for _ in range(150)]
    assert 0.75 <= np.mean([np.mean((low <= new) & (new <= high)) for low, high in ranges]) <= most


def test_many_networks_give_about_their_own_interval():
    errors = 0.12 * norm.ppf(np.linspace(0.005, 0.995, 200))
    low, high = factors(checks_of(errors))
    assert log(high / low) == pytest.approx(np.ptp(np.quantile(errors, [0.1, 0.9])), rel=0.1)


def test_few_networks_give_a_wide_range_however_well_they_agree():
    low, high = factors(checks_of([-0.04, -0.02, 0, 0.02, 0.04]))
    assert 0.8 <= low <= 0.86
    assert 1.16 <= high <= 1.22
    assert factors(checks_of([0.01, -0.01]))[1] > 1.35
    assert factors(checks_of([0.0]))[1] > 1.6


@pytest.mark.parametrize("networks", [10, 30])
def test_one_wild_error_hardly_moves_the_range(networks):
    errors = np.linspace(-0.1, 0.1, networks)
    assert factors(checks_of([*errors[:-1], log(10)])) == pytest.approx(factors(checks_of(errors)), rel=0.03)


def test_more_rows_of_one_network_or_one_family_are_not_more_evidence():
    errors = np.linspace(-0.03, 0.03, 20)
    assert factors([check("one", error) for error in errors])[1] > 1.6
    assert factors(checks_of(errors, family="mobilenet"))[1] > 1.2
    assert factors(checks_of(errors))[1] < 1.08


def test_each_kind_of_network_gets_the_range_that_its_own_errors_need():
    random = np.random.default_rng(2)
    # These deviations are in the proportion that the evidence gives the two kinds of work.
    deviations = ((CONVOLUTIONS, 0.25), (SOFTMAXES, 0.8))
    checks = [
        one
        for traits, deviation in deviations
        for one in checks_of(random.normal(0, deviation, 150), traits, prefix=str(deviation))
    ]
    for traits, deviation in deviations:
        low, high = factors(checks, traits)
        new = np.exp(random.normal(0, deviation, 4000))
        assert np.mean((low <= new) & (new <= high)) == pytest.approx(0.8, abs=0.06)


def test_ranges_hold_among_the_pairs_without_a_warning_too():
    warned = checks_of([0] * 80, traits_with({"recurrent": 1}), prefix="lstm")
    errors = np.linspace(-0.3, 0.3, 20)
    low, high = factors(warned + checks_of(errors))
    assert np.mean((low <= np.exp(errors)) & (np.exp(errors) <= high)) >= 0.8


def test_tiny_errors_on_other_work_leave_unchecked_work_its_prior():
    low, high = factors(checks_of([0] * 40), traits_with({"bilinear-resize": 1}))
    assert high / low > 20


def test_the_record_says_what_was_checked_and_on_which_hardware():
    small = traits_with({"convolution": 1}, macs=10, weight_bytes=500)
    large = traits_with({"softmax": 1}, precision="fp16", macs=9000, weight_bytes=70, batch=4)
    checks = [
        check("a", -log(1.1), small, family="resnet"),
        check("a", -log(0.8), small, family="resnet"),
        check("b", -log(1.6), large, family="vit", evidence="vendor-estimate"),
    ]
    record = evidence_of(checks, DEVICE)
    assert (record.kind, record.networks, record.families) == ("vendor-estimate", 2, 2)
    errors_percent = record.mean_error_percent, record.median_error_percent, record.worst_error_percent
    assert errors_percent == (30, 20, 60)
    assert record.checked_on.model_dump() == {
        "precisions": ("int8", "fp16"),
        "macs": (10, 9000),
        "weight_bytes": (70, 500),
        "batch": (1, 4),
        "throughput_only": False,
    }
    assert (record.seal, record.work) == (seal_of(DEVICE), WORK)
    assert record.board["clock_mhz"] == DEVICE.hardware.clock_mhz


def test_no_checks_claim_nothing():
    assert evidence_of([], DEVICE) == Evidence()
