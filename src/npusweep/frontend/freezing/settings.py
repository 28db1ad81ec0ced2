"""The settings of freezing: its switches, the optimisation level and the user's plug-ins."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from npusweep.errors import ConfigError

if TYPE_CHECKING:
    from npusweep.devices.device import Device

Function = TypeVar("Function", bound=Callable[..., object])
PluginParameter: TypeAlias = "str | int | float | bool | list[PluginParameter]"


@dataclass(frozen=True)
class GraphFreezingConfig:
    """Four switches that each enable a group of freezing passes, and the device to optimise for.

    `target_device` is a catalogue name, a YAML file or a `Device`. If it is given, operators that the device
    lacks are replaced by equivalent ones where that makes the model faster.
    """

    remove_training_ops: bool = True
    fold_constants: bool = True
    remove_dead_code: bool = True
    optimize_sequential_ops: bool = True
    target_device: "str | Path | Device | None" = None


class Level(IntEnum):
    """An optimisation level. A higher value does more, which is not true of Triton's numbers for them."""

    DISABLED = 0
    BASIC = 1
    EXTENDED = 2
    ALL = 3


_LEVEL_BY_TEXT = {level.name.lower(): level for level in Level} | {
    "-1": Level.BASIC,
    "0": Level.ALL,
    "1": Level.EXTENDED,
}


def _read_level(level: object) -> Level | None:
    """Parse a level's name or Triton number. Return None for a number above Triton's range."""
    text = "all" if level is None else str(level).strip().lower()
    if text in _LEVEL_BY_TEXT:
        return _LEVEL_BY_TEXT[text]
    if text.isdecimal() and not text.startswith("0"):
        return None
    raise ConfigError(
        f"unknown optimization level {level!r}: use disabled, basic (-1), extended (1) or all (0)"
    )


@dataclass(frozen=True)
class GraphOptimization:
    """The optimisation level, numbered as in Triton's model configuration for ONNX.

    `-1` or `basic` only removes redundant work. `1` or `extended` also fuses operators. `0`, None or `all`
    also replaces operators that the device lacks and plans tensor layouts. `disabled` does nothing.
    """

    level: int | str | None = 0

    def __post_init__(self) -> None:
        if _read_level(self.level) is None:
            warnings.warn(
                f"optimization level {self.level} is taken as 'all', but Triton's ONNX backend reads "
                "2 as disabled; write 'all' or 'disabled' to say which you mean",
                stacklevel=3,
            )

    @property
    def resolved_level(self) -> Level:
        """The `Level` that the user's name or number stands for."""
        level = _read_level(self.level)
        return Level.ALL if level is None else level

    @property
    def plans_layouts(self) -> bool:
        return self.resolved_level is Level.ALL


@dataclass(frozen=True)
class CustomGraphOptimizer:
    """A plug-in (a user's own pass) and its parameters, as in TensorFlow's rewriter configuration.

    `name` is a built-in plug-in, an entry point in the group `npusweep.optimizers`, or `module:attribute`.
    """

    name: str
    parameter_map: Mapping[str, PluginParameter] = field(default_factory=dict, hash=False)


def changes_results(optimizer: Function) -> Function:
    """Mark a plug-in as changing the model's outputs on purpose, so that verification accepts the change."""
    optimizer.changes_results = True  # type: ignore[attr-defined]
    return optimizer
