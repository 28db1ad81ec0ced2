"""A run removes the scratch folders of killed runs, and nothing else in `.work`."""

import os
import shutil
import subprocess
import sys

from npusweep.sweep.jobs.workspace import open_workspace

KILLED_RUN = """
import os, sys
from pathlib import Path
from npusweep.sweep.jobs.workspace import open_workspace

with open_workspace(Path(sys.argv[1])) as workspace:
    (workspace.new_folder() / "graph.json").touch()
    os._exit(0)
"""


def test_only_a_killed_runs_own_folder_is_removed(tmp_path):
    subprocess.run([sys.executable, "-c", KILLED_RUN, tmp_path], check=True)
    work = tmp_path / ".work"
    (abandoned,) = work.glob("*/")
    shutil.copytree(abandoned, work / "copy")
    for name in ("mine", "0123456789abcdef" * 2, "v1.2"):
        (work / name).mkdir()
        for file in (work / name / "open", (work / name).with_suffix(".lock")):
            file.write_text("the user's")

    def contents():
        return {path: path.is_file() and path.read_text() for path in work.rglob("*")}

    users = {path: text for path, text in contents().items() if abandoned.name not in os.fspath(path)}
    with open_workspace(tmp_path):
        pass
    assert contents() == users


def test_a_live_runs_folder_stays(tmp_path):
    with open_workspace(tmp_path) as first, open_workspace(tmp_path):
        assert first.is_open()
