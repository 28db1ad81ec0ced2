"""Measure how soon `npusweep run` and its child processes exit after SIGTERM, at each stage of a sweep."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
import psutil
from graph_scale import model_of

TARGET_S = 5
BRANCHES = 20_000
_POLL_S = 0.02

Stage = Callable[[psutil.Process, Path], bool]


def has_worked(module: str, cpu_s: float) -> Stage:
    """Return a check for whether a process that runs `module` has used `cpu_s` seconds of CPU time."""

    def reached(run: psutil.Process, out: Path) -> bool:
        with suppress(psutil.Error):
            processes = (run, *run.children(recursive=True))
            return any(module in one.cmdline() and one.cpu_times().user >= cpu_s for one in processes)
        return False

    return reached


SIMULATING = has_worked("npusweep.sweep.jobs.pair_child", 4)
STAGES: dict[str, tuple[Stage, list[str]]] = {
    "Importing": (has_worked("npusweep", 0.8), []),
    "Starting the server": (has_worked("npusweep.flows.temporary_server", 1), []),
    "Preparing the model": (has_worked("npusweep.sweep.jobs.model_child", 4), []),
    "Simulating": (SIMULATING, []),
    "Simulating, on a local Dask cluster": (SIMULATING, ["--dask=local"]),
    "Writing the report": (lambda _, out: (out / ".npusweep/incomplete").exists(), []),
    "Just after storing the run": (lambda _, out: (out / "latest").exists(), []),
}


def seconds_to_end(stage: Stage, options: list[str], folder: Path, out: Path) -> tuple[float, int | None]:
    environment = {key: value for key, value in os.environ.items() if not key.startswith("PREFECT_")}
    command = [sys.executable, "-m", "npusweep", "run", "sweep.yaml", "--no-verify", f"--out={out}", *options]
    with psutil.Popen(
        command,
        cwd=folder,
        env=environment | {"PREFECT_HOME": str(folder / "prefect")},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as run:
        while not stage(run, out):
            if run.poll() is not None:
                sys.exit(f"the run ended with status {run.returncode} before it reached the stage")
            time.sleep(_POLL_S)
        started = run.children(recursive=True)
        signalled_s = time.monotonic()
        run.send_signal(signal.SIGTERM)
        status = run.wait()
    while any(map(is_alive, started)):
        time.sleep(_POLL_S)
    return time.monotonic() - signalled_s, status


def is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def main() -> int:
    print("| Stage | Seconds | Exit status |\n| --- | ---: | ---: |")
    missed = False
    with TemporaryDirectory() as name:
        folder = Path(name)
        onnx.save(model_of("concat", 2 * BRANCHES), folder / "wide.onnx")
        # The stages share a cache, so that the later ones are reached sooner.
        (folder / "sweep.yaml").write_text(
            "models: [wide.onnx]\ndevices: [eyeriss]\ncache: {folder: cache}\n"
        )
        for index, (label, (stage, options)) in enumerate(STAGES.items()):
            seconds, status = seconds_to_end(stage, options, folder, folder / f"out{index}")
            print(f"| {label} | {seconds:.1f} | {status} |", flush=True)
            missed |= seconds > TARGET_S or status != 130
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
