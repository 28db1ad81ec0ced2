"""Estimate the stored size of a layer's weights on a device, which may compress (code) them."""

from math import e, log2, sqrt

from npusweep.compiler.plan.work import TYPICAL_ZERO_SHARE, Work
from npusweep.compiler.rounding import round_up
from npusweep.compiler.timing.cost import WeightBytes
from npusweep.compiler.timing.mac_arrays.array_cycles import padded_depth, reduction_step
from npusweep.compiler.timing.mac_arrays.keys import ArrayHardware

# The entropy of Gaussian weights whose largest values just reach the ends of the int8 range.
_UNPRUNED_BITS = 6.95


def weight_bytes_of(work: Work, hardware: ArrayHardware, *, coded: bool = True) -> WeightBytes:
    """Return the stored size of a layer's weights.

    Only convolutions and matrix products have compressed weights. `coded` is false for a layer on the host,
    whose weights are never compressed.
    """
    plain_bytes = work.raw_weight_bytes + work.scale_bytes
    if not (work.raw_weight_bytes and work.products):
        return WeightBytes(plain_bytes, plain_bytes)
    channels = sum([loops.channels for loops in work.products])
    size_bytes = _coded_weight_bytes(work, hardware) if coded else plain_bytes
    return WeightBytes(size_bytes, round(size_bytes + channels * hardware.channel_parameter_bytes))


def _coded_weight_bytes(work: Work, hardware: ArrayHardware) -> float:
    """Return the compressed size of a layer's weights, including their block scales and any padding."""
    share = stored_share(work.zero_share, hardware, work.weight_bits, work.value_bits)
    size_bytes = work.raw_weight_bytes * share + work.scale_bytes
    if hardware.weight_padding_bits and work.weights:
        size_bytes += _padding_weights(work, hardware) * hardware.weight_padding_bits / 8
    return size_bytes


def stored_share(
    zero_share: float | None, hardware: ArrayHardware, weight_bits: int = 8, value_bits: int | None = None
) -> float:
    """Return the ratio of compressed size to raw size.

    Each byte of a weight's value is stored in as many bits as the weights' entropy plus the coder's overhead.
    """
    if hardware.weight_coding_overhead_bits is None:
        return 1.0
    zeros = min(max(TYPICAL_ZERO_SHARE if zero_share is None else zero_share, 1e-4), 1 - 1e-4)
    entropy_bits = (_laplace_bits if hardware.weight_spread == "laplace" else _mixture_bits)(zeros)
    # Widening weights adds no information, so compression removes the added bits again.
    value_bits = value_bits or weight_bits
    coded_bits = (min(entropy_bits, value_bits) + hardware.weight_coding_overhead_bits) * max(
        1, value_bits / 8
    )
    return min(1.0, coded_bits / weight_bits)


def _laplace_bits(zeros: float) -> float:
    """Return the entropy of weights with a discrete Laplace distribution and this share of zeros.

    A weight equals k with probability `zeros × ratio^|k|`, where `ratio` makes the probabilities sum to 1.
    """
    ratio = (1 - zeros) / (1 + zeros)
    return -log2(zeros) - 2 * ratio * log2(ratio) / (1 - ratio**2)


def _mixture_bits(zeros: float) -> float:
    """Return the mean of two entropies: that of a narrow Gaussian, and that of a pruned wide Gaussian.

    Either distribution could have caused this share of zeros, and the share alone can't tell them apart.
    """
    narrow_bits = log2(sqrt(e) / zeros)
    pruned_bits = -zeros * log2(zeros) + (1 - zeros) * (_UNPRUNED_BITS - log2(1 - zeros))
    return (narrow_bits + pruned_bits) / 2


def _padding_weights(work: Work, hardware: ArrayHardware) -> int:
    """Count the zero weights that pad the kernel taps and the channels to whole steps of the engine."""
    count = 0
    for loops in work.products:
        if loops.depthwise and (engine := hardware.depthwise):
            padded = round_up(loops.taps, engine.taps) * round_up(loops.channels, engine.channels)
        else:
            depth = padded_depth(loops, reduction_step(loops, hardware.array))
            padded = (
                depth * loops.groups * round_up(loops.output_channels, hardware.array.output_channels or 1)
            )
        count += padded - loops.taps * loops.input_channels * loops.channels
    return count
