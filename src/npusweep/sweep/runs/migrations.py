"""Bring the run.json of an earlier format up to today's, in memory. The file itself is never rewritten.

Each step takes the content of one format and returns that of the next.
"""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import Any

from pydantic import ValidationError

from npusweep.sweep.config.device_entries import EditedDevice
from npusweep.sweep.config.identity import NO_SWEEP_FILE, override_texts
from npusweep.sweep.config.resolved_sweep import DEFAULT_VARIANT, Settings
from npusweep.sweep.runs.device_origins import catalogue_origins

RunJson = dict[str, Any]


def _from_version_1(run: RunJson) -> RunJson:
    """Version 1 has no names. Only a run without a sweep file shows whose it is; see `unnamed_runs`."""
    configuration = run["configuration"]
    # A sweep file gives `fixed_keys` an entry for each variant. The oldest runs lack the key.
    had_no_file = configuration.get("fixed_keys") == {}
    sources = [one if isinstance(one, str) else EditedDevice(**one) for one in configuration["devices"]]
    return run | {
        "run_id": datetime.fromisoformat(run["started"]).strftime("%Y%m%dT%H%M%S.%fZ"),
        "sweep_name": NO_SWEEP_FILE if had_no_file else None,
        "overrides": _options_of(configuration) if had_no_file else (),
        "device_origins": catalogue_origins(sources),
    }


def _options_of(configuration: RunJson) -> tuple[str, ...]:
    """Without a sweep file, every setting that is not the default came from the command line."""
    options: RunJson = {}
    with suppress(ValidationError):
        settings = Settings.model_validate(configuration["variants"][DEFAULT_VARIANT])
        options = settings.model_dump(mode="json", exclude_defaults=True)
    if inputs := configuration["models"][0]["inputs"]:
        options["inputs"] = inputs
    if steps := [model["llm"] for model in configuration["models"][:2] if model.get("llm")]:
        options["llm"] = steps
    return override_texts(options)


# By the version that a step starts from.
_STEPS: dict[int, Callable[[RunJson], RunJson]] = {1: _from_version_1}


def migrated(run: RunJson) -> RunJson:
    """`schema_version` keeps its value, which says in which format the run was written."""
    for version, step in _STEPS.items():
        if run["schema_version"] <= version:
            run = step(run)
    return run
