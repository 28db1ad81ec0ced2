"""onnxruntime's telemetry is off however it comes to be imported.

Each case is a fresh process. The real onnxruntime is never started with its telemetry on: a stand-in takes
its place, and notes what it would have read.
"""

import os
import subprocess
import sys

import pytest

VARIABLE = "ORT_DISABLE_TELEMETRY"
STAND_IN = f"""
import os

print("imported with", os.environ.get("{VARIABLE}"), flush=True)
if os.environ.get("STOP_AT_IMPORT"):
    os._exit(0)


def disable_telemetry_events():
    print("events disabled")
"""
FREEZE = (
    "from npusweep import freeze, load; print(freeze(load('builtin:keyword_spotter')).verification.verdict)"
)


def run(folder, arguments, **variables):
    inherited = {
        name: value for name, value in os.environ.items() if name not in (VARIABLE, "XDG_CACHE_HOME")
    }
    environment = {**inherited, "HOME": str(folder), **variables}
    finished = subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True, check=True
    )
    return finished.stdout.splitlines()


@pytest.fixture
def with_stand_in(tmp_path):
    (tmp_path / "onnxruntime.py").write_text(STAND_IN)
    return lambda *arguments, **variables: run(tmp_path, arguments, PYTHONPATH=str(tmp_path), **variables)


@pytest.mark.slow
@pytest.mark.parametrize(
    "arguments",
    [
        pytest.param(["-c", FREEZE], id="library"),
        pytest.param(["-m", "npusweep", "freeze", "builtin:keyword_spotter", "-o", "out.onnx"], id="command"),
        pytest.param(["-m", "npusweep.sweep.jobs.model_child", "0"], id="fork server"),
        pytest.param(["-c", "from npusweep import changes_results; import onnxruntime"], id="custom pass"),
    ],
)
def test_it_is_off_when_onnxruntime_starts(with_stand_in, arguments):
    assert with_stand_in(*arguments, STOP_AT_IMPORT="1")[-1] == "imported with 1"


@pytest.mark.parametrize(("given", "read"), [("0", "0"), ("true", "true"), ("", "1")])
def test_a_value_of_the_users_own_is_kept(with_stand_in, given, read):
    assert with_stand_in("-c", "import npusweep, onnxruntime", **{VARIABLE: given}) == [
        f"imported with {read}"
    ]


def test_events_are_stopped_if_onnxruntime_came_first(with_stand_in):
    assert with_stand_in("-c", "import onnxruntime, npusweep") == ["imported with None", "events disabled"]
    assert with_stand_in("-c", "import onnxruntime, npusweep", **{VARIABLE: "0"}) == ["imported with 0"]


def test_onnxruntime_has_that_switch():
    import onnxruntime

    assert callable(onnxruntime.disable_telemetry_events)


@pytest.mark.slow
def test_verifying_leaves_no_identifier_or_queue_of_events(tmp_path):
    guarded = f"import os, npusweep; assert os.environ['{VARIABLE}'] == '1'; {FREEZE}"
    assert run(tmp_path, ["-c", guarded]) == ["equal"]
    assert list(tmp_path.iterdir()) == []
