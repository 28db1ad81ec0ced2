"""Run npusweep as a user does, in a process of its own."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import onnx
import psutil

NPUSWEEP = [sys.executable, "-m", "npusweep"]
_FAST_START = str(Path(__file__).with_name("fast_start"))

# The tiny model applies 4×3×3×3 weights at 6×6 positions. No device in the catalogue runs its Atan.
TINY_MACS = 4 * 3 * 3 * 3 * 6 * 6
_TINY = """
<ir_version: 8, opset_import: ["" : 17]>
tiny (float[N, 3, 8, 8] x) => (float[N, 4, 6, 6] y) <float[4, 3, 3, 3] w = {%s}> {
    [conv] c = Conv(x, w)
    [spare] i = Identity(c)
    [angle] y = Atan(i)
}
"""


def write_tiny_model(path):
    weights = ", ".join(str((index % 7 - 3) / 10) for index in range(108))
    onnx.save(onnx.parser.parse_model(_TINY % weights), path)
    return path


def environment(**extra):
    """Return the environment for a child process. Only `extra` can give it a Prefect home or server."""
    kept = {
        key: value
        for key, value in os.environ.items()
        if not key.startswith("PREFECT_") or key == "PREFECT_API_SSL_CERT_FILE"
    }
    # Without cached bytecode, each process would compile npusweep again.
    kept.pop("PYTHONDONTWRITEBYTECODE", None)
    kept["PYTHONPATH"] = os.pathsep.join(filter(None, [kept.get("PYTHONPATH"), _FAST_START]))
    return kept | {key: str(value) for key, value in extra.items()}


def npusweep(*arguments, cwd, **extra_environment):
    return subprocess.run(
        [*NPUSWEEP, *map(str, arguments)],
        cwd=cwd,
        env=environment(**extra_environment),
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )


@contextmanager
def in_background(command, *, grace_s=30, **options):
    """Run a process during the `with` block.

    Afterwards ask the process to stop, and then kill it and all of its descendants.
    """
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            started = []
            try:
                if process.poll() is None:
                    with suppress(psutil.NoSuchProcess):
                        started = psutil.Process(process.pid).children(recursive=True)
                    process.terminate()
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(grace_s)
            finally:
                for one in (process, *started):
                    with suppress(psutil.NoSuchProcess):
                        one.kill()


def eventually(condition, limit_s=180, pause_s=0.02):
    deadline = time.monotonic() + limit_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(pause_s)
    return result


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
