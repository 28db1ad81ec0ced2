"""A device with round numbers and nothing optional, whose costs can be worked out on paper.

In a cycle, which is a nanosecond, it does 2 × 2 pixels × 8 × 8 channels, finishes 4 elements, and moves
2 bytes off chip.
"""

from graphs import device

from npusweep.devices.device import Device

_TOY = Device.model_validate(
    {
        "name": "toy",
        "clock_mhz": 1000,
        "array": {
            "dataflow": "channel-parallel",
            "pixels": [2, 2],
            "input_channels": 8,
            "output_channels": 8,
        },
        "elements_per_cycle": {"elementwise": 4},
        "sram_kib": 64,
        "io_on_chip": True,
        "dram_bandwidth_gb_s": 2,
        "channel_parameter_bytes": 0,
        "layouts": ["NCHW"],
        "operators": ["convolution", "matmul", "pooling", "Relu", "Add", "Mul", "Concat", "Pad", "Transpose"],
        "host": {
            "clock_mhz": 500,
            "macs_per_cycle": 2,
            "cycles_per_element": 4,
            "cycles_per_copied_element": 1,
            "bandwidth_gb_s": 1,
            "operator_overhead_us": 2,
            "handover_us": 50,
        },
    }
)


def toy(**changes):
    return device(_TOY, **changes)
