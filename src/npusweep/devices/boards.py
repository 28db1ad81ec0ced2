"""The keys in which one board may differ from another that has the same chip and toolchain.

Evidence for one board still holds for another, but with a wider range.
"""

from collections.abc import Mapping
from typing import NamedTuple

from npusweep.devices.device import Device
from npusweep.devices.evidence import BoardKey
from npusweep.devices.work_kinds import Engine

# Each key, with the engines whose time it changes. A capacity changes no time.
BOARD_KEYS: dict[BoardKey, tuple[Engine, ...]] = {
    "clock_mhz": ("array", "vector", "control"),
    "sram_kib": ("memory",),
    "weight_cache_kib": ("memory",),
    "weight_buffer_kib": ("memory",),
    "sram_bytes_per_cycle": ("memory",),
    "dram_bandwidth_gb_s": ("memory",),
    "weight_bandwidth_gb_s": ("memory",),
    "host.link_gb_s": ("memory",),
    "host.clock_mhz": ("host",),
    "host.bandwidth_gb_s": ("host",),
    "dram_mib": (),
    "flash_mib": (),
}


class BoardChange(NamedTuple):
    """A key in which a device differs from the board that its evidence was recorded on."""

    key: BoardKey
    value: float | None
    checked_value: float | None
    ratio: float


def board_of(device: Device) -> dict[BoardKey, float]:
    return {key: value for key in BOARD_KEYS if (value := device.value_of(key)) is not None}


def board_changes(device: Device, board: Mapping[BoardKey, float] | None) -> list[BoardChange]:
    """Return the keys in which the device differs from `board`. Without a board, there are none."""
    if not board:
        return []
    ours = board_of(device)
    differing = (key for key in BOARD_KEYS if ours.get(key) != board.get(key))
    return [BoardChange(key, ours.get(key), board.get(key), _ratio(key, ours, board)) for key in differing]


def _ratio(key: BoardKey, ours: Mapping[BoardKey, float], theirs: Mapping[BoardKey, float]) -> float:
    """Return the factor by which a key has changed. One that only one of the boards has counts as doubled."""
    default: BoardKey = "dram_bandwidth_gb_s" if key == "weight_bandwidth_gb_s" else key
    value, checked_value = (board.get(key, board.get(default)) for board in (ours, theirs))
    return value / checked_value if value and checked_value else 2


def on_board(device: Device, board: Mapping[BoardKey, float] | None) -> Device:
    """Return the device as it would be with the clocks, memories and bandwidths of `board`."""
    return device.with_values({one.key: one.checked_value for one in board_changes(device, board)})
