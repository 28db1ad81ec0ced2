"""Refuse a sweep that would share its history with another, only because their files have one stem."""

from pathlib import Path

from npusweep.config.resolved_sweep import Sweep
from npusweep.errors import ConfigError
from npusweep.results.output_folder import OutputFolder


def check_name(sweep: Sweep, out: Path) -> None:
    """A file that has moved is the same sweep, and so is a copy in another checkout that has its models."""
    if sweep.file is None:
        return
    folder = OutputFolder(out)
    own = (pair for pair in folder.runs() if pair[1].series and pair[1].series.sweep_name == sweep.name)
    if (newest := next(own, None)) is None:
        return
    other = newest[1].sweep_file
    if other is None or not Path(other).is_file() or Path(other).samefile(sweep.file):
        return
    models = {model for model, _, _ in folder.reader.index.pairs(newest[1])}
    if models.isdisjoint(spec.name for spec in sweep.models):
        raise ConfigError(
            f"{sweep.file}: {out} has the runs of another sweep named '{sweep.name}', from {other}. "
            "Give this one its own name with a line such as `name: cameras`, or use another output folder."
        )
