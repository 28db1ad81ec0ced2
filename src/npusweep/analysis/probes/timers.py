"""The two ways to time a model: by a user's command, and in onnxruntime on this machine."""

import re
import shlex
import shutil
import subprocess
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile
from time import perf_counter
from typing import NamedTuple

import numpy as np
import psutil

from npusweep.analysis.calibration.measurements import LATENCY_RANGE_MS
from npusweep.analysis.vendors.driver_process import last_line
from npusweep.devices.device import Device
from npusweep.devices.extension import extended
from npusweep.errors import ConfigError, ModelError
from npusweep.ir.precision import Precision

ONNXRUNTIME, PLACEHOLDER = "onnxruntime", "{model}"
_SHELL_OPERATORS = {"&&", "||", "|", ";", "&", "<", ">", ">>", "2>", "2>&1"}
_SHELL_ADVICE = (
    "No shell reads the command, so put such steps in a script that takes the path as an argument."
)
_LAST_NUMBER = re.compile(
    r"(?:^|[\s:=])(?P<ms>(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?) ?(?:ms|milliseconds)?\.?$", re.I
)
# A line with any of these leaves open whether its last number is the milliseconds of one inference.
_DOUBT = re.compile(
    r"(?<![a-z])(?:fps|hz|[nuµμ]s|s|secs?|(?:micro|nano)?seconds?|cycles|std|stdd?ev|code|signal)(?![a-z])"
    r"|±|\+/?-|\d ?ms\b.*\d|\d \d{3}(?!\d)|\d:\d",
    re.I,
)
_MOST_QUOTED = 200
# One timing in onnxruntime is the median of at least this many runs, which last at least this long in all.
_FEWEST_RUNS, _LEAST_RUNNING_S = 5, 0.15


class Timer(NamedTuple):
    """A way to time models. `time_ms` raises `ModelError` if it can't time a model."""

    method: str
    time_ms: Callable[[Path], float]
    fewest_timings: int


def timer_for(method: str, time_limit_s: float) -> Timer:
    """Return the timer that `--measure` names, or raise `ConfigError`."""
    if method.strip().casefold() == ONNXRUNTIME:
        # This machine's speed drifts with its other work, and its timings are cheap, so they span more time.
        return Timer(ONNXRUNTIME, _time_in_onnxruntime, fewest_timings=7)
    return Timer(method, _Command(method, time_limit_s), fewest_timings=2)


class _Command:
    """A command that takes a model's path, and prints the milliseconds of one inference last."""

    def __init__(self, command: str, time_limit_s: float) -> None:
        """Raise `ConfigError` if the command could never work."""
        try:
            self._words = shlex.split(command)
        except ValueError as failure:
            raise ConfigError(f"--measure: the command can't be split into words: {failure}.") from None
        self._time_limit_s = time_limit_s
        with_path = [word for word in self._words[1:] if PLACEHOLDER in word]
        if not with_path:
            raise ConfigError(
                f"--measure: should be {ONNXRUNTIME}, or a command with the argument {PLACEHOLDER}."
            )
        if operators := _SHELL_OPERATORS.intersection(self._words):
            raise ConfigError(f"--measure: the command has `{min(operators)}`. {_SHELL_ADVICE}")
        if any(len(word.split()) > 1 for word in with_path):
            raise ConfigError(f"--measure: {PLACEHOLDER} should be an argument of its own. {_SHELL_ADVICE}")
        if shutil.which(self._words[0]) is None:
            raise ConfigError(f"--measure: '{self._words[0]}' is not a program that can be run.")

    def __call__(self, model: Path) -> float:
        """Return the model's latency in milliseconds, or raise `ModelError`."""
        status, printed, complaints = self._run([one.replace(PLACEHOLDER, str(model)) for one in self._words])
        line = last_line(printed)[-_MOST_QUOTED:]
        if status:
            said = (last_line(complaints) or line)[:_MOST_QUOTED]
            raise ModelError(f"the command ended with status {status}{f': {said}' if said else ''}")
        if (
            not (match := _LAST_NUMBER.search(line))
            or _DOUBT.search(line)
            or not LATENCY_RANGE_MS[0] <= float(match["ms"]) <= LATENCY_RANGE_MS[1]
        ):
            raise ModelError(f"the command's output should end in one time in milliseconds, not in '{line}'")
        return float(match["ms"])

    def _run(self, words: list[str]) -> tuple[int, str, str]:
        # A pipe would stay open for as long as any helper that the command leaves running, as adb does.
        with TemporaryFile("w+", errors="replace") as output, TemporaryFile("w+", errors="replace") as errors:
            try:
                process = psutil.Popen(words, stdin=subprocess.DEVNULL, stdout=output, stderr=errors)
            except OSError as failure:
                raise ModelError(f"the command could not be started: {failure.strerror}") from None
            try:
                status = process.wait(self._time_limit_s)
            except psutil.TimeoutExpired:
                raise ModelError(
                    f"the command was stopped at the time limit of {self._time_limit_s:g} s"
                ) from None
            finally:
                with suppress(psutil.Error):
                    for one in [*process.children(recursive=True), process]:
                        one.kill()
                    process.wait()
            output.seek(0)
            errors.seek(0)
            return int(status or 0), output.read(), errors.read()


def as_one_thread_here(device: Device, precision: Precision | None) -> Device:
    """Return the device as onnxruntime is timed on it, or raise `ConfigError` if it is not a CPU."""
    if device.hardware.processor != "cpu":
        raise ConfigError(
            f"--measure {ONNXRUNTIME}: times this machine's CPU, but {device.name} is not a CPU. "
            "Calibrate generic-cpu instead."
        )
    if precision not in (None, "fp32"):
        raise ConfigError(f"--precision: {ONNXRUNTIME} times the probes in fp32, not in {precision}.")
    labels = {"description": "One thread of a CPU under onnxruntime", "toolchain": None, "vendor": None}
    return extended(device, {"cores": 1, "precision": "fp32"} | labels)


def _time_in_onnxruntime(model: Path) -> float:
    """Return the model's latency in milliseconds on one thread, with onnxruntime's default optimisations."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    try:
        session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        random = np.random.default_rng(0)
        feed = {one.name: random.random(one.shape, np.float32) for one in session.get_inputs()}
        for _ in range(2):
            session.run(None, feed)
    # onnxruntime's errors share no base class but Exception.
    except Exception as failure:
        raise ModelError(f"onnxruntime failed: {last_line(str(failure))[:_MOST_QUOTED]}") from None
    times_s: list[float] = []
    end = perf_counter() + _LEAST_RUNNING_S
    while len(times_s) < _FEWEST_RUNS or perf_counter() < end:
        start = perf_counter()
        session.run(None, feed)
        times_s.append(perf_counter() - start)
    return 1000 * median(times_s)
