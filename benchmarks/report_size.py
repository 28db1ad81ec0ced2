"""Measure the size of a report of 600 pairs, and how soon it becomes usable in Chromium."""

import shutil
import sys
import time
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from npusweep.analysis.preparation.model_spec import ModelSpec
from npusweep.analysis.preparation.settings import Settings
from npusweep.analysis.preparation.steps import lower_model
from npusweep.analysis.simulate import simulate
from npusweep.devices.catalogue import catalogue_names, load_device
from npusweep.report.run_files import store_run
from npusweep.sweep.config.resolved_sweep import Sweep
from npusweep.sweep.runs.records import PairRecord, Run

MODELS, DEVICES = 50, 12
TARGET_MB, TARGET_S = 10, 2
NETWORKS = sorted((Path(__file__).parents[1] / "reference/networks").glob("*.onnx"))


def large_run() -> Run:
    """Build a run of `MODELS` models, by repeating the reference networks under new names."""
    devices = tuple(map(load_device, catalogue_names()[:DEVICES]))
    distinct = []
    for path in NETWORKS:
        record, graph = lower_model(
            ModelSpec(name=path.stem, source=str(path)), "default", Settings(), verify=False
        )
        assert graph is not None, record.error
        distinct.append((record, [simulate(graph, device) for device in devices]))
    models, pairs = [], []
    for index in range(MODELS):
        record, simulations = distinct[index % len(distinct)]
        models.append(replace(record, model=f"{record.model}_{index}"))
        pairs += [PairRecord(models[-1], simulation.device, simulation) for simulation in simulations]
    specs = tuple(ModelSpec(name=model.model, source="") for model in models)
    sweep = Sweep(
        models=specs, devices=tuple(device.name for device in devices), variants={"default": Settings()}
    )
    return Run(datetime.now(UTC), sweep, False, devices, tuple(models), tuple(pairs))


def main() -> int:
    with TemporaryDirectory() as out, sync_playwright() as playwright:
        report = store_run(large_run(), Path(out)) / "report.html"
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        started_s = time.perf_counter()
        page.goto(report.as_uri())
        page.wait_for_selector(".matrix .best")
        usable_s = time.perf_counter() - started_s
        page.locator(".matrix td a").last.click()
        page.wait_for_selector("#memory .legend")
        pair_s, size_mb = time.perf_counter() - started_s, report.stat().st_size / 1e6
    print(f"{size_mb:.1f} MB; the table works after {usable_s:.1f} s; a pair is drawn after {pair_s:.1f} s")
    return int(size_mb > TARGET_MB or usable_s > TARGET_S)


if __name__ == "__main__":
    sys.exit(main())
