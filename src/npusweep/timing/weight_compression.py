"""How small a device's weight coder gets a layer's weights."""

from math import log2

from npusweep.devices.device import Device

# The median of the five unpruned MLPerf Tiny reference models, for weights whose values are not known.
TYPICAL_ZERO_SHARE = 0.01


def stored_share(zero_share: float | None, device: Device) -> float:
    """Stored size over raw size, taking the weights as two-sided geometric with this chance of zero."""
    if device.weight_coding_overhead_bits is None:
        return 1.0
    zeros = min(max(TYPICAL_ZERO_SHARE if zero_share is None else zero_share, 1e-4), 1 - 1e-4)
    ratio = (1 - zeros) / (1 + zeros)
    entropy_bits = -log2(zeros) - 2 * ratio * log2(ratio) / (1 - ratio**2)
    return min(1.0, (entropy_bits + device.weight_coding_overhead_bits) / 8)
