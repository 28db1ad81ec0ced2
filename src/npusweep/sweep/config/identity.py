"""Whose run this is: the sweep's name, and the options with which a run departs from the sweep."""

import json
from collections.abc import Mapping
from typing import NamedTuple

# The name that all runs without a sweep file share.
NO_SWEEP_FILE = "(no sweep file)"


class Series(NamedTuple):
    """The runs of one sweep with the same overrides. Each series has its own references for the gate."""

    sweep_name: str
    overrides: tuple[str, ...] = ()

    @property
    def without_overrides(self) -> "Series":
        return Series(self.sweep_name)

    def __str__(self) -> str:
        return f"{self.sweep_name} with {', '.join(self.overrides)}" if self.overrides else self.sweep_name


def override_texts(options: Mapping[str, object]) -> tuple[str, ...]:
    """Each option as `key: value`, in a form that is the same however the options were ordered."""
    return tuple(
        f"{key}: {value if isinstance(value, str) else json.dumps(value, sort_keys=True, ensure_ascii=False)}"
        for key, value in sorted(options.items())
    )
