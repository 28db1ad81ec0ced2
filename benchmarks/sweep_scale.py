"""Time `npusweep run` on 504 and on 6,000 pairs, beside a Prefect flow of 504 empty tasks."""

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
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
import psutil

from npusweep.devices.catalogue import catalogue_names

TOPOLOGIES, MANY_MODELS = 42, 500
# The devices are chosen by name, so that the figures stay comparable as the catalogue grows.
DEVICE_NAMES = [name for name in catalogue_names() if name.startswith(("dpu", "edge", "ethos", "eyeriss"))]
DEVICE_NAMES.append("rk3588")
DEVICES = len(DEVICE_NAMES)
TARGET_TIMES_EMPTY = 3
TARGET_RERUN_SHARE = 0.25
TARGET_MANY_S = 600
TARGET_MEMORY_GB = 2
_SAMPLE_S = 0.5
# This query returns the newest flow run's duration in seconds and its number of completed task runs. It omits
# advice tasks, because only some models have one, so counting them could hide a lost task run.
_NEWEST_FLOW_RUN = """
    SELECT (julianday(end_time) - julianday(start_time)) * 86400,
        (SELECT count(*) FROM task_run WHERE flow_run_id = flow_run.id AND state_type = 'COMPLETED'
            AND name NOT LIKE 'advise on %')
    FROM flow_run ORDER BY start_time DESC LIMIT 1
"""


@dataclass(frozen=True)
class SweepCost:
    command_s: float
    flow_s: float
    peak_gb: float
    unrecorded: int


def memory_gb(root: psutil.Process) -> float:
    """Return the memory of a process and its descendants.

    Shared pages count once if the system reports PSS.
    """
    total_bytes = 0
    with suppress(psutil.Error):
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):
                memory = process.memory_full_info()
                total_bytes += getattr(memory, "pss", memory.rss)
    return total_bytes / 1e9


def measure(label: str, arguments: Sequence[object], task_runs: int, folder: Path) -> SweepCost:
    home = folder / "prefect"
    environment = {key: value for key, value in os.environ.items() if not key.startswith("PREFECT_")}
    environment |= {
        "PREFECT_HOME": str(home),
        "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "DO_NOT_TRACK": "1",
    }
    started_s, peak_gb = time.monotonic(), 0.0
    with psutil.Popen(
        [sys.executable, *map(str, arguments)], env=environment, stdout=subprocess.DEVNULL
    ) as run:
        while run.poll() is None:
            peak_gb = max(peak_gb, memory_gb(run))
            with suppress(psutil.TimeoutExpired):
                run.wait(_SAMPLE_S)
    command_s = time.monotonic() - started_s
    if run.returncode != 0:
        sys.exit(f"{label}: exited with status {run.returncode}")
    with closing(sqlite3.connect(home / "prefect.db")) as database:
        flow_s, recorded = database.execute(_NEWEST_FLOW_RUN).fetchone()
    print(
        f"| {label} | {command_s:.1f} | {flow_s:.1f} | {peak_gb:.2f} | {recorded} of {task_runs} |",
        flush=True,
    )
    return SweepCost(command_s, flow_s, peak_gb, task_runs - recorded)


def empty_flow(label: str, tasks: int, folder: Path, *options: str) -> SweepCost:
    return measure(label, [Path(__file__).with_name("empty_flow.py"), tasks, *options], tasks, folder)


def sweep(label: str, models: Sequence[Path], out: Path) -> SweepCost:
    devices = [f"--device={name}" for name in DEVICE_NAMES]
    arguments = ["-m", "npusweep", "run", *models, *devices, f"--out={out}"]
    return measure(label, arguments, len(models) * (1 + DEVICES) + 1, out.parent)


def pairs_redone(out: Path) -> int:
    with (out / "latest/results.csv").open(encoding="utf-8-sig") as table:
        return sum(row["cached"].lower() != "true" for row in csv.DictReader(table))


def distinct_copies(topologies: Sequence[Path], folder: Path) -> list[Path]:
    """Write `MANY_MODELS` copies of the models, each with different bytes so that none is a cache hit."""
    copies = []
    for index, path in enumerate(islice(cycle(topologies), MANY_MODELS)):
        model = onnx.load(path)
        model.doc_string = f"copy {index}"
        copies.append(folder / f"{path.stem}_{index}.onnx")
        onnx.save(model, copies[-1])
    return copies


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="leave out the 6,000 pairs")
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared")
    arguments = parser.parse_args()
    topologies = sorted(arguments.data.glob("topologies/*.onnx"))
    if len(topologies) != TOPOLOGIES:
        parser.error(f"{arguments.data}/topologies should hold {TOPOLOGIES} models")
    print("| Run | Command s | Flow s | Peak GB | Task runs recorded |")
    print("| --- | ---: | ---: | ---: | ---: |")
    with TemporaryDirectory() as name:
        folder = Path(name)
        # Create Prefect's database in a separate run, so that it doesn't inflate the empty flow's time.
        empty_flow("One empty task, creating Prefect's database", 1, folder, "--our-server")
        empty = empty_flow(f"{TOPOLOGIES * DEVICES} empty tasks", TOPOLOGIES * DEVICES, folder)
        lean = empty_flow("The same on npusweep's server", TOPOLOGIES * DEVICES, folder, "--our-server")
        cold = sweep(f"{TOPOLOGIES} models × {DEVICES} devices", topologies, folder / "some")
        rerun = sweep("The same again, all cached", topologies, folder / "some")
        runs = [lean, cold, rerun]
        checks = [
            ("Sweep's time ÷ empty flow's time", cold.command_s / empty.command_s, TARGET_TIMES_EMPTY),
            (
                "Rerun's time ÷ first run's time, without start-up",
                rerun.flow_s / cold.flow_s,
                TARGET_RERUN_SHARE,
            ),
            ("Pairs that the rerun redid", pairs_redone(folder / "some"), 0),
        ]
        if not arguments.quick:
            models = distinct_copies(topologies, folder)
            runs.append(sweep(f"{MANY_MODELS} models × {DEVICES} devices", models, folder / "many"))
            checks.append((f"Seconds for {MANY_MODELS * DEVICES:,} pairs", runs[-1].command_s, TARGET_MANY_S))
    checks += [
        ("Peak memory in GB", max(run.peak_gb for run in runs), TARGET_MEMORY_GB),
        ("Task runs not recorded", sum(run.unrecorded for run in runs), 0),
    ]
    print(f"Sweep's time ÷ empty flow's time on npusweep's server: {cold.command_s / lean.command_s:.2f}")
    for subject, value, target in checks:
        print(f"{subject}: {value:.2f}, at most {target}: {'met' if value <= target else 'MISSED'}")
    sys.exit(any(value > target for _, value, target in checks))


if __name__ == "__main__":
    main()
