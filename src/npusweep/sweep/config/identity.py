"""What identifies a run's history: the sweep's name, and the command-line options that overrode the sweep."""

import json
from collections.abc import Mapping
from typing import NamedTuple

# The sweep name that is shared by all runs without a sweep file.
NO_SWEEP_FILE = "(no sweep file)"


class Series(NamedTuple):
    """The runs of one sweep that have the same overrides. Each series has its own slowdown references."""

    sweep_name: str
    overrides: tuple[str, ...] = ()

    @property
    def without_overrides(self) -> "Series":
        return Series(self.sweep_name)

    def __str__(self) -> str:
        return f"{self.sweep_name} with {', '.join(self.overrides)}" if self.overrides else self.sweep_name


def override_texts(options: Mapping[str, object]) -> tuple[str, ...]:
    """Return each option as the text `key: value`, sorted so that the options' order doesn't matter."""
    return tuple(
        f"{key}: {value if isinstance(value, str) else json.dumps(value, sort_keys=True, ensure_ascii=False)}"
        for key, value in sorted(options.items())
    )
