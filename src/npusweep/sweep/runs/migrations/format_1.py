"""Convert a run.json of format 1 to format 2, which adds the run's ID, its series and its device origins."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import Any

from pydantic import ValidationError

from npusweep.analysis.preparation.settings import Settings
from npusweep.sweep.config.device_entries import DeviceSource, EditedDevice
from npusweep.sweep.config.identity import NO_SWEEP_FILE, override_texts
from npusweep.sweep.config.resolved_sweep import DEFAULT_VARIANT
from npusweep.sweep.runs.device_origins import catalogue_name, origin_hash

RunJson = dict[str, Any]


def to_format_2(run: RunJson) -> RunJson:
    """Add the keys of format 2.

    Format 1 doesn't record the sweep's name, so only a run that had no sweep file can be named here. The
    others stay unnamed until a sweep adopts them; see `unnamed_runs`.
    """
    configuration = run["configuration"]
    # A sweep file gives `fixed_keys` an entry for each variant, so the key is empty only if there was no
    # file. The oldest runs lack the key, and stay unnamed.
    had_no_file = configuration.get("fixed_keys") == {}
    sources = [one if isinstance(one, str) else EditedDevice(**one) for one in configuration["devices"]]
    return run | {
        "run_id": datetime.fromisoformat(run["started"]).strftime("%Y%m%dT%H%M%S.%fZ"),
        "sweep_name": NO_SWEEP_FILE if had_no_file else None,
        "overrides": _command_line_overrides(configuration) if had_no_file else (),
        "device_origins": _catalogue_origins(sources),
    }


def _command_line_overrides(configuration: RunJson) -> tuple[str, ...]:
    """Return the overrides of a run that had no sweep file: every setting that differs from its default."""
    options: RunJson = {}
    with suppress(ValidationError):
        settings = Settings.model_validate(configuration["variants"][DEFAULT_VARIANT])
        options = settings.model_dump(mode="json", exclude_defaults=True)
    if inputs := configuration["models"][0]["inputs"]:
        options["inputs"] = inputs
    if steps := [model["llm"] for model in configuration["models"][:2] if model.get("llm")]:
        options["llm"] = steps
    return override_texts(options)


def _catalogue_origins(sources: Iterable[DeviceSource]) -> dict[str, str]:
    """Return the origin hash of each device that is based on the catalogue, by the device's name.

    A device from a file is left out, because the file may have changed since the run.
    """
    origins = {}
    for source in sources:
        if base := catalogue_name(source if isinstance(source, str) else source.base):
            origins[base if isinstance(source, str) else source.changes["name"]] = origin_hash(source)
    return origins
