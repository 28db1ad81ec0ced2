"""Nightly runs of several models on several devices, with made-up figures."""

from dataclasses import replace
from datetime import timedelta

from sample_run import ERROR, GOOD, LAYERS, sample_run, taking

from npusweep.analysis.notes.memory import DoesNotFit, DramMissing
from npusweep.sweep.runs.records import PairRecord

MISFIT = {"fits": False, "typed_notes": (DoesNotFit((DramMissing("x", "the host uses it"),)),)}


def grid(day, cells):
    """Return one night's run, in which `cells[model][device]` gives each pair's result.

    A cell is a latency, a tuple of a latency and other figures, or None for a failure. A model's cells also
    serve as its fingerprint, so changing a cell looks like a change to the model.
    """
    models = [replace(GOOD, model=name, fingerprint=repr(row)) for name, row in cells.items()]
    devices = list(dict.fromkeys(device for row in cells.values() for device in row))
    run = sample_run(models, devices)
    specs = tuple(spec.model_copy(update={"devices": tuple(cells[spec.name])}) for spec in run.sweep.models)
    return replace(
        run,
        started=run.started + timedelta(days=day),
        sweep=run.sweep.model_copy(update={"models": specs}),
        pairs=tuple(_pair(model, *cell) for model in models for cell in cells[model.model].items()),
    )


def _pair(model, device, cell):
    if cell is None:
        return PairRecord(model, device, error=ERROR)
    latency_ms, figures = cell if isinstance(cell, tuple) else (cell, {})
    layer = replace(LAYERS[0], layer="conv", latency_ms=latency_ms)
    usual = {"layers": (layer,), "fps": 1000 / latency_ms, "energy_mj": 1.0, "weight_bytes": 1024}
    return PairRecord(model, device, taking(latency_ms, device=device, **usual | figures))
