"""Refuse a sweep that would share its history with another sweep only because their files have one stem."""

import filecmp
from pathlib import Path

from npusweep.errors import ConfigError
from npusweep.sweep.config.resolved_sweep import Sweep
from npusweep.sweep.runs.output_folder import OutputFolder


def check_name(sweep: Sweep, out: Path) -> None:
    """Raise `ConfigError` if the output folder has runs of a different sweep file with the same stem.

    Two files count as the same sweep if the earlier one is gone, or they have the same text or model files.
    """
    if sweep.file is None:
        return
    folder = OutputFolder(out)
    own = ((path, run) for path, run in folder.runs() if run.series and run.series.sweep_name == sweep.name)
    if (newest := next(own, None)) is None or newest[1].sweep_file is None:
        return
    other = (out.resolve() / newest[1].sweep_file).resolve()
    if not other.is_file() or filecmp.cmp(other, sweep.file, shallow=False):
        return
    stored = folder.reader.read(newest[0])
    if stored and set(stored.manifest.model_sources.values()) != {spec.source for spec in sweep.models}:
        raise ConfigError(
            f"{sweep.file}: {out} has the runs of another sweep named '{sweep.name}', from {other}. "
            f"Give this one its own name with a line such as `name: cameras`, or write `name: {sweep.name}` "
            "if the two files are one sweep."
        )
