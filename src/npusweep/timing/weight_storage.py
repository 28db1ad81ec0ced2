"""How much room a layer's weights take on a device, which may code them."""

from math import log2

from npusweep.devices.device import Device
from npusweep.plan.work import Work

# The median of the five unpruned MLPerf Tiny reference models, for weights whose values are not known.
TYPICAL_ZERO_SHARE = 0.01


def stored_weight_bytes(work: Work, device: Device) -> int:
    """Coded, and with each output channel's bias and scale."""
    if not (work.raw_weight_bytes and work.products):
        return work.raw_weight_bytes + work.scale_bytes
    channels = sum(loops.channels for loops in work.products)
    return round(coded_weight_bytes(work, device) + channels * device.channel_parameter_bytes)


def coded_weight_bytes(work: Work, device: Device) -> float:
    """Those of a product, with the scales of their blocks."""
    share = stored_share(work.zero_share, device, work.weight_bits, work.value_bits)
    return work.raw_weight_bytes * share + work.scale_bytes


def stored_share(
    zero_share: float | None, device: Device, weight_bits: int = 8, value_bits: int | None = None
) -> float:
    """Coded size over raw size: the weights' entropy plus the coder's overhead, for each byte of a value.

    A weight is taken to be k with the chance `zeros × ratio^|k|`, where `ratio` makes the chances sum to 1.
    """
    if device.weight_coding_overhead_bits is None:
        return 1.0
    zeros = min(max(TYPICAL_ZERO_SHARE if zero_share is None else zero_share, 1e-4), 1 - 1e-4)
    ratio = (1 - zeros) / (1 + zeros)
    entropy_bits = -log2(zeros) - 2 * ratio * log2(ratio) / (1 - ratio**2)
    # Widening adds no information, so a coder wins back what it cost.
    value_bits = value_bits or weight_bits
    coded_bits = (min(entropy_bits, value_bits) + device.weight_coding_overhead_bits) * max(1, value_bits / 8)
    return min(1.0, coded_bits / weight_bits)
