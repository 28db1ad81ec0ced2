import re
import time
from pathlib import Path

import psutil
import pytest
from simulated_board import script

from npusweep import ConfigError, ModelError
from npusweep.analysis.probes.timers import as_one_thread_here, timer_for
from npusweep.devices.catalogue import load_device


def timed(folder, text, model=Path("m.onnx"), time_limit_s=60):
    return timer_for(f"'{script(folder / 'run', text)}' {{model}}", time_limit_s).time_ms(model)


@pytest.mark.parametrize(
    ("printed", "time_ms"),
    [
        (r"3.5", 3.5),
        (r"run 1: 9\nmean: 3.5 ms\r\n\r\n", 3.5),
        (r"10 runs, latency=3.5ms", 3.5),
        (r"It took 3 milliseconds.", 3),
        (r"\377\n2.5e-2", 0.025),
    ],
)
def test_the_last_number_is_the_latency(printed, time_ms, tmp_path):
    assert timed(tmp_path, f"printf '{printed}'; echo 77 >&2") == time_ms


@pytest.mark.parametrize(
    "printed",
    [
        "",
        "3,5",
        "1,234.5",
        "350 us",
        "0.2 s",
        "30 fps",
        "0",
        "-3",
        "nan",
        "v1.2",
        "FPS: 312.5",
        "Avg time (us): 3200",
        "mean 3.2 ms, std 0.1 ms",
        "3.2 ms +- 0.1 ms",
        "1 234.5 ms",
        "17:06:15",
        "exit code 1",
    ],
)
def test_anything_else_is_a_failure_and_never_a_figure(printed, tmp_path):
    with pytest.raises(
        ModelError, match=re.escape(f"should end in one time in milliseconds, not in '{printed}'")
    ):
        timed(tmp_path, f"echo '{printed}'")


def test_a_failing_command_is_quoted_even_if_it_printed_a_number(tmp_path):
    with pytest.raises(ModelError, match="status 3: no such layer"):
        timed(tmp_path, "echo 5; echo 'no such layer' >&2; exit 3")


def test_the_path_is_one_argument_whatever_it_holds(tmp_path):
    model = tmp_path / "a b; touch x '$(touch y)' {model}.onnx"
    assert timed(tmp_path, f'printf %s "$1" > "{tmp_path}/seen"; echo $#', model) == 1
    assert (tmp_path / "seen").read_text() == str(model)


def test_a_hanging_command_is_stopped_with_its_children(tmp_path):
    with pytest.raises(ModelError, match=r"time limit of 0\.5 s"):
        timed(tmp_path, f'sleep 600 & echo $! > "{tmp_path}/child"; wait', time_limit_s=0.5)
    child = int((tmp_path / "child").read_text())
    while psutil.pid_exists(child) and psutil.Process(child).status() != psutil.STATUS_ZOMBIE:
        time.sleep(0.01)


def test_a_helper_that_stays_running_does_not_hold_up_the_timing(tmp_path):
    assert timed(tmp_path, f'sleep 600 & echo $! > "{tmp_path}/child"; echo 4') == 4
    psutil.Process(int((tmp_path / "child").read_text())).kill()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("echo 3", "with the argument {model}"),
        ("", "with the argument {model}"),
        ("echo '{model}", "No closing quotation"),
        ("cp {model} x && echo 3", "has `&&`. No shell"),
        ("sh -c 'echo {model}'", "an argument of its own"),
        ("no-such-program {model}", "'no-such-program' is not a program"),
    ],
)
def test_a_command_that_could_never_work_is_refused_at_once(command, message):
    with pytest.raises(ConfigError, match=message):
        timer_for(command, 60)


def test_onnxruntime_stands_for_one_thread_of_a_cpu_in_float32():
    hardware = as_one_thread_here(load_device("rpi5"), None).hardware
    assert (hardware.cores, hardware.precision) == (1, "fp32")
    with pytest.raises(ConfigError, match="rk3588 is not a CPU"):
        as_one_thread_here(load_device("rk3588"), None)
    with pytest.raises(ConfigError, match="not in int8"):
        as_one_thread_here(load_device("rpi5"), "int8")
