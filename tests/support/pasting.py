"""Follow advice as a user does, by pasting its keys into a sweep file."""

from hashlib import sha256
from pathlib import Path
from textwrap import indent

import yaml

from npusweep.analysis.advice.adviser import Adviser
from npusweep.analysis.advice.outcome import AdviceOutcome
from npusweep.analysis.preparation.model_job import ModelJob
from npusweep.analysis.preparation.steps import lower_model
from npusweep.analysis.simulate import simulate
from npusweep.formats.yaml_text import entry_lines
from npusweep.sweep.config.device_entries import load_devices
from npusweep.sweep.config.resolved_sweep import read_sweep
from npusweep.sweep.jobs.advice_requests import advice_target, advised
from npusweep.sweep.runs.records import PairRecord

# This holds a `_freezing_key` for each frozen model that has passed verification in this process.
_VERIFIED = set()


class OnePair:
    """A sweep file of one model and one device. `rest` is any other keys, as YAML."""

    def __init__(self, folder, model, device, rest="", row=0):
        self._path, self._rest, self._row = folder / "pasted.yaml", rest, row
        self._entries = {"model": model, "device": device if isinstance(device, dict) else {"device": device}}

    def read(self, scope="model", entry=None):
        """Write and read the sweep file, and return its model job and device.

        The lines of `entry` are pasted as the user sees them, and replace any keys with the same names.
        """
        text = self._rest + "\n"
        for name, keys in self._entries.items():
            pasted = entry if name == scope and entry else {}
            kept = yaml.safe_dump({key: value for key, value in keys.items() if key not in pasted})
            text += f"{name}s:\n  -\n{indent(kept + entry_lines(pasted), '    ')}\n"
        self._path.write_text(text, encoding="utf-8")
        sweep = read_sweep(self._path)
        spec, variant = sweep.models[self._row], next(iter(sweep.variants))
        job = ModelJob(spec, variant, sweep.settings_of(spec, variant), True, (), sweep.fixed_keys[variant])
        (self._source,) = sweep.devices
        return job, *load_devices(sweep.devices)

    def simulated(self, scope="model", entry=None):
        job, device = self.read(scope, entry)
        return simulate(lowered(job)[1], device, plan_layouts=job.settings.optimization.plans_layouts)

    def advised(self):
        job, device = self.read()
        record, graph = lowered(job)
        found = simulate(graph, device, plan_layouts=job.settings.optimization.plans_layouts, advise=True)
        pair = PairRecord(record, device.name, found)
        target = advice_target(job, pair, device)
        outcome = Adviser(job, record).advise(target) if target else AdviceOutcome()
        return advised(job, pair, outcome, None if isinstance(self._source, str) else self._source).simulation


def lowered(job):
    """Freeze and lower a job's model. Verifying takes most of the time, so it is not repeated."""
    key = _freezing_key(job)
    record, graph = lower_model(job.spec, job.variant, job.settings, verify=key not in _VERIFIED)
    assert (record.error, record.rolled_back) == (None, ())
    _VERIFIED.add(key)
    return record, graph


def _freezing_key(job):
    """Return all that the frozen model depends on. Each file counts by its content, and not by its path."""
    files = [
        sha256(Path(source).read_bytes()).digest() if source and Path(source).is_file() else source
        for source in (job.spec.source, job.spec.samples)
    ]
    spec = job.spec.model_dump_json(exclude={"source", "samples", "budget", "io_layouts", "precision"})
    return *files, spec, job.settings.model_dump_json()
