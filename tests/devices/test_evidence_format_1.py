"""Test that a record of evidence in format 1, which lists features and classes, keeps its meaning."""

from math import log

import pytest
from checks import traits_with
from graphs import device

from npusweep.analysis.ranges.trust import trust_in
from npusweep.devices.evidence import Evidence

RANGE = {"evidence": "measured", "low_factor": 0.8, "high_factor": 1.25}


def trust(record, kind):
    return trust_in(1, traits_with({kind: 1}), Evidence.model_validate(RANGE | record))


def test_the_listed_features_are_checked_work_and_the_others_are_not():
    record = {"Checked-On": {"Features": ["convolution", "recurrent"], "macs": [0, 9]}}
    for kind in ("convolution", "recurrent", "weights"):
        assert trust(record, kind)[:3] == (pytest.approx(0.8), pytest.approx(1.25), ())
    for kind in ("depthwise", "attention", "host-elements"):
        assert "no measurement constrains" in trust(record, kind).outside_evidence[0]
    assert Evidence.model_validate(record).checked_on.macs == (0, 9)


def test_the_hosts_share_is_kept():
    (warning,) = trust({"checked_on": {"max_host_share": 0.3}}, "host-elements").outside_evidence
    assert warning.endswith("against at most 30% in the checked networks")


def test_the_range_of_a_class_goes_to_the_work_that_sets_it_apart():
    record = {"classes": [{"features": ["several-contexts"], "low_factor": 0.25, "high_factor": 4}]}
    shares = {"context-weights": 0.4, "convolution": 0.6}
    low, high, warnings, _ = trust_in(1, traits_with(shares), Evidence.model_validate(RANGE | record))
    assert (log(high / low), warnings) == (pytest.approx(log(16), rel=0.03), ())
    assert trust(record, "convolution").high_ms == pytest.approx(1.25)


def test_a_migrated_record_is_written_in_the_present_format():
    record = Evidence.model_validate(RANGE | {"checked_on": {"features": ["attention"]}, "classes": []})
    written = record.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    assert "softmax" in written["work"]
    assert Evidence.model_validate(written) == record


def test_a_typed_class_overrides_the_inherited_record():
    record = {"classes": [{"features": ["attention"], "low_factor": 0.1, "high_factor": 10}]}
    inherited, typed = (
        chip.evidence.work for chip in (device("qcs8550"), device("qcs8550", accuracy=record))
    )
    assert typed["softmax"].deviation > 2 * inherited["softmax"].deviation
    assert typed["convolution"] == inherited["convolution"]
