import sys
from contextlib import suppress

import psutil
import pytest
from command_line import eventually, has_ended, in_background

from npusweep.errors import ModelError
from npusweep.sweep.processes.isolation import run_isolated

# Backtracking holds the interpreter's lock throughout, as a hang in native code does.
HANG = "import re; re.match('(a+)+b', 'a' * 99)"
NO_CORE_DUMP = "import resource; resource.setrlimit(resource.RLIMIT_CORE, (0, 0))"


def run(code, time_limit_s=60, wanted=lambda: True):
    run_isolated([sys.executable, "-c", code], time_limit_s=time_limit_s, wanted=wanted)


def noting(expression, path):
    """Return code that writes an expression's value to a file, which appears only when it is complete."""
    write = f"pathlib.Path('{path}.new').write_text(str({expression}))"
    return f"import os, pathlib; {write}; os.rename('{path}.new', '{path}')"


def assert_ends(pid_file):
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(int(pid_file.read_text()))
        eventually(lambda: has_ended(process), limit_s=20)


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        (f"{NO_CORE_DUMP}; import ctypes; ctypes.string_at(0)", r"signal 11 \(Segmentation fault"),
        ("import os; os.kill(os.getpid(), 9)", "killed .* memory runs out"),
        ("print('x' * 10**6, flush=True); raise MemoryError('no room')", "status 1: MemoryError: no room$"),
    ],
)
def test_a_bad_end_is_an_error_with_the_cause(code, cause):
    with pytest.raises(ModelError, match=cause):
        run(code)


def test_a_hang_is_stopped_at_the_time_limit():
    with pytest.raises(ModelError, match=r"time limit of 0\.2 s"):
        run(HANG, time_limit_s=0.2)


def test_an_unwanted_child_is_stopped_with_its_own_children(tmp_path):
    pid_file = tmp_path / "pid"
    code = (
        f"import subprocess; sleeper = subprocess.Popen(['sleep', '60']); {noting('sleeper.pid', pid_file)}"
    )
    with pytest.raises(ModelError, match="interrupted"):
        run(f"{code}; {HANG}", wanted=lambda: not pid_file.exists())
    assert_ends(pid_file)


def test_a_hung_child_dies_when_its_parent_is_killed(tmp_path):
    pid_file = tmp_path / "pid"
    child = [sys.executable, "-c", f"{noting('os.getpid()', pid_file)}; {HANG}"]
    call = f"run_isolated({child}, time_limit_s=60, wanted=lambda: True)"
    code = f"from npusweep.sweep.processes.isolation import run_isolated; {call}"
    with in_background([sys.executable, "-c", code]) as parent:
        eventually(lambda: pid_file.exists() and len(psutil.Process(parent.pid).children()) == 2)
        parent.kill()
        parent.wait()
    assert_ends(pid_file)
