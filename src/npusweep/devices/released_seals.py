"""Version 0.1.0 printed its devices without a seal. A copy of one is known by its accuracy record."""

from npusweep.devices.evidence import Accuracy

# All that a record had in that version.
RELEASED_KEYS = ("evidence", "mean_error_percent", "worst_error_percent", "networks")
_SEALS: dict[tuple[object, ...], str] = {
    ("measured", 4.1, 8.5, 5): "hw-985cd0dae1ac",  # dpu-b1600-ultra96
    ("measured", 4.6, 8.9, 12): "hw-c6398be58d18",  # dpu-b4096-kv260
    ("measured", 5.4, 10.7, 5): "hw-6f5413a3ca26",  # edge-tpu
    ("vendor-estimate", 6.4, 8.2, 4): "hw-ca0a155275de",  # ethos-u55-128
    ("vendor-estimate", 8.2, 11.0, 4): "hw-8467bd8660dd",  # ethos-u55-256
    ("vendor-estimate", 2.8, 5.2, 4): "hw-a0a5cc14e9ad",  # ethos-u65-256
    ("vendor-estimate", 4.7, 8.1, 4): "hw-0b7e66611904",  # ethos-u65-512
    ("vendor-estimate", 8.4, 14.3, 4): "hw-ace15ae56495",  # ethos-u85-2048
    ("vendor-estimate", 6.6, 8.5, 4): "hw-06c222afd4cc",  # ethos-u85-512
    ("measured", 9.4, 23.6, 2): "hw-ca0dfe1a1f32",  # eyeriss
    ("measured", 4.8, 13.6, 5): "hw-5f2ed463c084",  # stm32n6
}
# Two of its records claimed too much. The STM32N6's was later up to 16 times too fast, and the Ultra96's
# off by 21%.
_LATER_RANGES = {"hw-5f2ed463c084": (0.8, 5.0), "hw-985cd0dae1ac": (0.7, 1.4)}


def released_seal(record: Accuracy) -> str | None:
    """That of the hardware that version 0.1.0 gave this record for, if it is one of its catalogue's."""
    return _SEALS.get(tuple(getattr(record, key) for key in RELEASED_KEYS))


def with_later_findings(record: Accuracy) -> Accuracy:
    low, high = _LATER_RANGES.get(released_seal(record) or "", (None, None))
    return (
        record.model_copy(update={"low_factor": low, "high_factor": high})
        if low and not record.low_factor
        else record
    )
