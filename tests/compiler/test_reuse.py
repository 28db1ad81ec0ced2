import pytest
from toy_device import toy

from npusweep.compiler.reuse import Reuse


def runs_again(function, first, second):
    """Return whether the function runs again for the second device, and check its result on both devices."""
    calls = []

    def counted(device):
        calls.append(None)
        return function(device)

    earlier = Reuse(first)
    assert earlier(counted) == function(first)
    assert Reuse(second, earlier)(counted) == function(second)
    return len(calls) == 2


@pytest.mark.parametrize(
    ("function", "matters", "does_not"),
    [
        (lambda device: device.hardware.cores, {"cores": 2}, {"sram_kib": 1}),
        (lambda device: device.hardware.sram_bytes, {"sram_kib": 1}, {"cores": 2}),
        (lambda device: device.toolchain.supports("Tanh"), {"operators": ["Tanh"]}, {"cores": 2}),
        (
            lambda device: device.hardware.array.pixels,
            {"array": {"pixels": [1, 1]}},
            {"array": {"input_channels": 4}},
        ),
        (lambda device: device.hardware.array.macs_per_cycle, {"array": {"input_channels": 4}}, {"cores": 2}),
        (
            lambda device: device.hardware.pooling and device.hardware.pooling.channels,
            {"pooling": {"channels": 4}},
            {"cores": 2},
        ),
        (lambda device: device.hardware.host.model_dump(), {"host": {"clock_mhz": 1}}, {"cores": 2}),
    ],
)
def test_a_result_is_reused_unless_a_key_that_was_read_differs(function, matters, does_not):
    assert runs_again(function, toy(), toy(**matters))
    assert runs_again(function, toy(**matters), toy())
    assert not runs_again(function, toy(), toy(**does_not))


def test_other_inputs_or_another_subject_get_a_result_of_their_own():
    def listed(device, item):
        return [item]

    reused = Reuse(toy())
    first = reused(listed, 1)
    assert reused(listed, 2) == [2]
    assert reused(listed, 1) is first
    reused.switch_to(object())
    assert reused(listed, 1) is not first


def test_a_mapping_that_was_edited_since_is_another_value():
    def rate(device):
        return device.hardware.rates["int8"]

    chip = toy(precision_rates={"int8": 1})
    earlier = Reuse(chip)
    assert earlier(rate) == 1
    chip.hardware.precision_rates["int8"] = 2
    assert Reuse(chip, earlier)(rate) == 2


def test_comparing_whole_sections_is_refused_and_not_answered_wrongly():
    with pytest.raises(TypeError, match="keys"):
        Reuse(toy())(lambda device: device.hardware.array == toy().hardware.array)
