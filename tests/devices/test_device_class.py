"""The labels `class`, `vendor` and `limits_known` are inherited, and cost a device no evidence."""

import pytest

from npusweep import ConfigError
from npusweep.devices.catalogue import catalogue_names, load_device
from npusweep.devices.device_text import device_yaml
from npusweep.devices.seal import seal_of


@pytest.fixture
def loaded(tmp_path):
    def load(text):
        (tmp_path / "mine.yaml").write_text(text, encoding="utf-8")
        return load_device(tmp_path / "mine.yaml")

    return load


def test_every_catalogue_device_has_a_class():
    labels = {one.name: (one.device_class, one.vendor) for one in map(load_device, catalogue_names())}
    assert [name for name, (device_class, _) in labels.items() if device_class is None] == []
    assert labels["ra8p1"] == ("microcontroller", "Renesas")
    assert labels["imx93"] == ("soc", "NXP")
    assert labels["hailo-8l"] == ("card", "Hailo")


@pytest.mark.parametrize(
    ("keys", "device_class"),
    [
        ("extends: rk3588", "soc"),
        ("extends: rk3588\nClass: GPU", "gpu"),
        ("extends: rk3588\nclass: null", None),
        ("extends: rk3588\nresearch_design: true", "research"),
        ("extends: rk3588\nresearch_design: false", "soc"),
        ("extends: eyeriss\nResearch-Design: false", None),
        ("extends: eyeriss\nclass: card", "card"),
        ("extends: eyeriss\nclass: card\nresearch_design: false", "card"),
    ],
)
def test_both_keys_set_the_one_class(loaded, keys, device_class):
    device = loaded(keys)
    assert (device.device_class, device.research_design) == (device_class, device_class == "research")
    assert loaded(device_yaml(device)).device_class == device_class


@pytest.mark.parametrize(
    ("keys", "error"),
    [
        ("class: sco", "line 2: class: .*Did you mean 'soc'"),
        ("class: soc\nresearch_design: true", "line 3: research_design: contradicts `class: soc`"),
        ("class: research\nresearch_design: false", "line 3: research_design: contradicts"),
        ("research_design: perhaps", "line 2: research_design: should be true or false"),
    ],
)
def test_a_wrong_class_is_an_error_at_its_line(loaded, keys, error):
    with pytest.raises(ConfigError, match=error):
        loaded(f"extends: rk3588\n{keys}")


def test_the_labels_leave_the_seal_and_the_evidence(loaded):
    base, device = (
        load_device("rk3588"),
        loaded("{extends: rk3588, class: card, vendor: Us, limits_known: no}"),
    )
    assert (device.vendor, device.toolchain.limits_known) == ("Us", False)
    assert (seal_of(device), device.evidence) == (seal_of(base), base.evidence)
    assert device.evidence.kind == "measured"
