"""Compute a sweep's real results in this process, without Prefect."""

from dataclasses import replace
from datetime import UTC, datetime

from npusweep.analysis.preparation.steps import lower_model
from npusweep.analysis.simulate import simulate
from npusweep.frontend.loading.fingerprint import fingerprint
from npusweep.sweep.config.device_entries import load_devices
from npusweep.sweep.runs.records import PairRecord, Run


def run_locally(sweep):
    """Simulate a sweep in which every model must succeed.

    The run is dated after all fixtures, whatever the system clock says.
    """
    devices = load_devices(sweep.devices)
    models, pairs = [], []
    for spec in sweep.models:
        for variant, settings in sweep.variants.items():
            record, graph = lower_model(spec, variant, settings, verify=False)
            record = replace(record, fingerprint=fingerprint(spec.source).sha256)
            models.append(record)
            pairs += [PairRecord(record, device.name, simulate(graph, device)) for device in devices]
    return Run(datetime(2030, 1, 1, tzinfo=UTC), sweep, False, devices, tuple(models), tuple(pairs))
