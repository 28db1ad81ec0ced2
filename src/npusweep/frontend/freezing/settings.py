"""What freezing may do to a model: the switches, the level and the user's own passes."""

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
    """The four freeze switches, and the device (catalogue name or YAML file) to rewrite for."""

    remove_training_ops: bool = True
    fold_constants: bool = True
    remove_dead_code: bool = True
    optimize_sequential_ops: bool = True
    target_device: "str | Path | Device | None" = None


class Level(IntEnum):
    """The optimisation levels, ordered by how much they do. Triton's numbers for them are not in order."""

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
    """The level that `level` names, or None for a number above Triton's range."""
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
    """How far to optimise, numbered as in Triton's model configuration for ONNX.

    `-1` or `basic` only removes work, `1` or `extended` fuses too, `0`, None or `all` also rewrites
    for the device and plans layouts, and `disabled` does nothing.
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
        level = _read_level(self.level)
        return Level.ALL if level is None else level

    @property
    def plans_layouts(self) -> bool:
        return self.resolved_level is Level.ALL


@dataclass(frozen=True)
class CustomGraphOptimizer:
    """A named pass with parameters, as in TensorFlow's rewriter configuration.

    `name` is built in, an entry point in the group `npusweep.optimizers`, or `module:attribute`.
    """

    name: str
    parameter_map: Mapping[str, PluginParameter] = field(default_factory=dict, hash=False)


def changes_results(optimizer: Function) -> Function:
    """Declare that a custom optimiser changes results on purpose. The difference is then no failure."""
    optimizer.changes_results = True  # type: ignore[attr-defined]
    return optimizer
