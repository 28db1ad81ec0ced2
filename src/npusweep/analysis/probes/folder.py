"""A folder of probes, with the CSV file that lists them and the journal of their timings."""

import csv
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from npusweep.analysis.probes.selection import write_probes
from npusweep.analysis.probes.timers import Timer
from npusweep.analysis.probes.timing_rounds import Journal, Timings, time_probes
from npusweep.devices.device import Device
from npusweep.errors import ConfigError
from npusweep.ir.precision import Precision

# The user fills in the first file, and `--measure` writes the second, so that neither replaces the other.
FORM_NAME, TIMED_NAME, _JOURNAL_NAME = "measurements.csv", "timed.csv", "unfinished.json"


class ProbeFolder:
    """A device's probes, which are written as the instance is created."""

    def __init__(
        self, path: Path, device: Device, precision: Precision, on_progress: Callable[[str, int, int], None]
    ) -> None:
        if precision not in device.hardware.rates:
            raise ConfigError(
                f"--precision: {device.name} has no {precision}; add it to its `precision_rates`."
            )
        self.path, self._precision, self._on_progress = path, precision, on_progress
        path.mkdir(parents=True, exist_ok=True)
        self.probes, self.unsuitable = write_probes(
            device, precision, path.absolute(), self._save, partial(on_progress, "Writing probes")
        )
        if not self.probes:
            raise ConfigError(
                f"{device.name} can run none of the probes, by its `operators` and its memory sizes."
            )

    def _save(self, model: Path, content: bytes) -> None:
        form = self.path / FORM_NAME
        if form.exists() and model.exists() and model.read_bytes() != content:
            raise ConfigError(f"{form}: is for other probes, which would be lost; choose another folder.")
        model.write_bytes(content)

    def write_form(self) -> Path:
        return self._write_table(FORM_NAME, {one.path: "" for one in self.probes})

    def measure(self, timer: Timer) -> Timings:
        """Time the probes, and write their table. Only timings by the same method are resumed."""
        models = [one.path for one in self.probes]
        journal = Journal(self.path / _JOURNAL_NAME, f"{timer.method} {self._precision}", models)
        timings = time_probes(models, timer, journal, self._on_progress)
        self._write_table(
            TIMED_NAME, {path: f"{time_ms:.6g}" for path, time_ms in timings.latency_ms.items()}
        )
        return timings

    def finish(self) -> None:
        """Forget the timings' journal, so that the next run measures the board afresh."""
        (self.path / _JOURNAL_NAME).unlink(missing_ok=True)

    def _write_table(self, name: str, latency_ms: Mapping[Path, str]) -> Path:
        with (self.path / name).open("w", newline="", encoding="utf-8") as file:
            table = csv.writer(file, lineterminator="\n")
            table.writerow(("network", "latency_ms", "precision", "graph"))
            table.writerows(
                (path.stem, latency_ms.get(path, ""), self._precision, graph) for path, graph in self.probes
            )
        return self.path / name
