"""Turn `--level`, `--optimizer` and `--precision` into a sweep's `optimization` settings."""

import re
from collections.abc import Sequence
from typing import Any

import yaml

from npusweep.analysis.preparation.settings import OptimizerEntry, Settings
from npusweep.errors import ConfigError
from npusweep.formats import yaml_tree
from npusweep.frontend.freezing.plugins.discovery import find_plugin
from npusweep.frontend.freezing.settings import GraphOptimization
from npusweep.ir.precision import precision_named

_BEFORE_A_PARAMETER = re.compile(r"[,\s]+(?=[\w-]+=)")


def settings_of(
    level: str | None, optimizers: Sequence[str] | None, precision: str | None = None
) -> Settings:
    """Return the settings that the options give.

    Only the options that were given are marked as set, so the others don't override a sweep file's values.
    """
    given: dict[str, Any] = {}
    if level is not None:
        given["level"] = GraphOptimization(level).resolved_level.name
    if optimizers:
        given["custom_optimizers"] = tuple(map(_optimizer, optimizers))
    if precision is not None:
        given["precision"] = precision_named(precision)
    return Settings(**given)


def _optimizer(option: str) -> OptimizerEntry:
    """Read `NAME,KEY=VALUE,...`, where each value is YAML."""
    name, *parameters = _BEFORE_A_PARAMETER.split(option.strip())
    parameter_map = {}
    for key, _, value in (parameter.partition("=") for parameter in parameters):
        if key in parameter_map:
            raise ConfigError(f"--optimizer {option}: '{key}' is given twice")
        try:
            parameter_map[key] = yaml_tree.parse(value)[0]
        except yaml.YAMLError:
            raise ConfigError(f"--optimizer {option}: '{value}' is not a YAML value") from None
    if not name or "=" in name:
        raise ConfigError(f"--optimizer {option}: expected NAME,KEY=VALUE,...")
    entry = OptimizerEntry.model_construct(name=name, parameter_map=parameter_map)
    find_plugin(entry.optimizer)
    return entry
