import subprocess
import sys

import psutil
import pytest
from command_line import eventually, has_ended
from faulty_models import write_chain, write_plugin

from npusweep.analysis.preparation.model_job import ModelJob
from npusweep.analysis.preparation.model_spec import ModelSpec
from npusweep.analysis.preparation.settings import Settings
from npusweep.errors import ModelError
from npusweep.sweep.config.run_options import Execution
from npusweep.sweep.jobs.job_files import JOB
from npusweep.sweep.jobs.model_process import prepare_in_child
from npusweep.sweep.jobs.workspace import open_workspace


def job_with(fault, folder):
    write_plugin(folder)
    spec = ModelSpec(name=fault, source=str(write_chain(folder / f"{fault}.onnx", fault)))
    return ModelJob(spec, "default", Settings(custom_optimizers=["faults:strike"]), True, (str(folder),))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "limits", "cause"),
    [
        ("crash", {}, "signal 11"),
        ("quit", {}, "exited before the work was done"),
        ("hang", {"time_limit_s": 1}, "time limit of 1 s"),
        ("hog", {"memory_limit_mib": 400}, "memory limit of 400 MiB"),
        ("spike", {"memory_limit_mib": 520}, "memory limit of 520 MiB"),
    ],
)
def test_a_fault_fails_its_own_model_only(fault, limits, cause, tmp_path, workspace):
    with pytest.raises(ModelError, match=f"{fault}.onnx: .*{cause}"):
        prepare_in_child(job_with(fault, tmp_path), workspace, Execution(**limits))
    after = prepare_in_child(job_with("good", tmp_path), workspace, Execution(memory_limit_mib=400))
    assert after.record.verified == "equal"
    assert all(step.status != "rolled_back" for step in after.record.passes)


@pytest.mark.slow
def test_a_killed_run_leaves_no_process_and_a_later_run_removes_only_its_workspace(tmp_path, workspace):
    JOB.write(tmp_path, job_with("hang", tmp_path))
    code = """
from pathlib import Path
from npusweep.sweep.jobs.model_process import *
from npusweep.sweep.jobs.workspace import open_workspace
with open_workspace(Path("out")) as workspace:
    prepare_in_child(JOB.read(Path()), workspace, Execution())
"""
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path) as run:
        try:
            eventually((tmp_path / "hanging").exists, limit_s=60)
            started = psutil.Process(run.pid).children(recursive=True)
        finally:
            run.kill()
    eventually(lambda: all(map(has_ended, started)), limit_s=20)
    assert len(list(workspace.root.parent.glob("*/open"))) == 2

    with open_workspace(tmp_path / "out"):
        pass
    assert {path.stem for path in workspace.root.parent.iterdir()} == {workspace.root.name}
    assert workspace.is_open()
