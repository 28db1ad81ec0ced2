"""Time `npusweep run` on 5 and on 50 models × 12 devices, and the unchanged rerun of the 50."""

import argparse
import csv
import os
import sqlite3
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from npusweep.config.model_sources import BUILTIN_NAMES, BUILTIN_PREFIX
from npusweep.devices.catalogue import catalogue_names

MODELS = 50
# Named, so that the figures stay comparable as the catalogue grows.
DEVICE_NAMES = [name for name in catalogue_names() if name.startswith(("dpu", "edge", "ethos", "eyeriss"))]
DEVICE_NAMES.append("rk3588")
DEVICES = len(DEVICE_NAMES)
TARGET_S = 120
TARGET_RERUN_SHARE = 0.25
TARGET_GROWTH = 11
TARGET_MEMORY_GB = 2
_SAMPLE_S = 0.5
_NEWEST_FLOW_RUN = """
    SELECT (julianday(end_time) - julianday(start_time)) * 86400,
        (SELECT count(*) FROM task_run WHERE flow_run_id = flow_run.id AND state_type = 'COMPLETED')
    FROM flow_run ORDER BY start_time DESC LIMIT 1
"""


@dataclass(frozen=True)
class Measurement:
    command_s: float
    flow_s: float
    peak_gb: float
    recorded: int
    task_runs: int
    cached: int


def memory_gb(root: psutil.Process) -> float:
    """Of all the processes, counting the pages that they share once where the system can tell."""
    total_bytes = 0
    with suppress(psutil.Error):
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):
                memory = process.memory_full_info()
                total_bytes += getattr(memory, "pss", memory.rss)
    return total_bytes / 1e9


def measure(label: str, models: Sequence[str], out: Path, options: Sequence[str]) -> Measurement:
    home = out.parent / "prefect"
    environment = {key: value for key, value in os.environ.items() if not key.startswith("PREFECT_")}
    devices = [f"--device={name}" for name in DEVICE_NAMES]
    command = [sys.executable, "-m", "npusweep", "run", *models, *devices, f"--out={out}", *options]
    started_s, peak_gb = time.monotonic(), 0.0
    with psutil.Popen(
        command, env=environment | {"PREFECT_HOME": str(home)}, stdout=subprocess.DEVNULL
    ) as run:
        while run.poll() is None:
            peak_gb = max(peak_gb, memory_gb(run))
            time.sleep(_SAMPLE_S)
    command_s = time.monotonic() - started_s
    if run.returncode != 0:
        sys.exit(f"{label}: npusweep run exited with status {run.returncode}")
    with closing(sqlite3.connect(home / "prefect.db")) as database:
        flow_s, recorded = database.execute(_NEWEST_FLOW_RUN).fetchone()
    with (out / "latest/results.csv").open(encoding="utf-8-sig") as table:
        cached = sum(row["cached"].lower() == "true" for row in csv.DictReader(table))
    result = Measurement(command_s, flow_s, peak_gb, recorded, len(models) * (1 + DEVICES) + 1, cached)
    print(
        f"| {label} | {command_s:.0f} s | {flow_s:.1f} s | {peak_gb:.2f} GB "
        f"| {recorded} of {result.task_runs} | {cached} |",
        flush=True,
    )
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-verify", action="store_true", help="pass it on to each run")
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared")
    arguments = parser.parse_args()
    options = ["--no-verify"] if arguments.no_verify else []
    topologies = sorted(arguments.data.glob("topologies/*.onnx"))
    models = [*map(str, topologies), *(BUILTIN_PREFIX + name for name in BUILTIN_NAMES)][:MODELS]
    if len(models) < MODELS:
        parser.error(f"{arguments.data}/topologies holds too few models")
    print("| Run | Command | Flow | Peak memory | Task runs recorded | Pairs cached |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    with TemporaryDirectory() as name:
        folder = Path(name)
        small = measure("5 × 12", models[5::10], folder / "small", options)
        full = measure("50 × 12", models, folder / "full", options)
        rerun = measure("50 × 12, unchanged", models, folder / "full", options)
    checks = [
        ("Seconds for 50 × 12", full.command_s, TARGET_S),
        ("The rerun's share, start-up aside", rerun.flow_s / full.flow_s, TARGET_RERUN_SHARE),
        ("Ten times the pairs, start-up aside", full.flow_s / small.flow_s, TARGET_GROWTH),
        ("Peak memory in GB", full.peak_gb, TARGET_MEMORY_GB),
        ("Task runs not recorded", sum(run.task_runs - run.recorded for run in (small, full, rerun)), 0),
        ("Pairs that the rerun redid", MODELS * DEVICES - rerun.cached, 0),
    ]
    for subject, value, target in checks:
        print(f"{subject}: {value:.2f}, at most {target}: {'met' if value <= target else 'MISSED'}")
    sys.exit(any(value > target for _, value, target in checks))


if __name__ == "__main__":
    main()
