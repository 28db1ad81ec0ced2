"""Download a Hub file in a child process, so that Ctrl-C can stop it. The child runs this same module."""

import math
import sys
from pathlib import Path

from npusweep.errors import ModelError
from npusweep.frontend.loading.hub import HubCopy, HubUnreachableError, fetch
from npusweep.frontend.loading.model_sources import HubFile
from npusweep.sweep.jobs.job_files import DOWNLOAD, HUB_FILE, Download
from npusweep.sweep.jobs.workspace import Workspace
from npusweep.sweep.processes.isolation import run_isolated


def download_in_child(source: HubFile, workspace: Workspace) -> HubCopy:
    """Download a Hub file. Raise `HubUnreachableError` if a retry may help, and `ModelError` otherwise."""
    folder = workspace.new_folder()
    HUB_FILE.write(folder, source)
    command = [sys.executable, "-P", "-m", "npusweep.sweep.jobs.download_process", str(folder)]
    try:
        run_isolated(command, time_limit_s=math.inf, wanted=workspace.is_open)
    except ModelError as error:
        raise ModelError(f"{source}: {error}") from None
    outcome = DOWNLOAD.read(folder)
    if outcome.copy is None:
        raise (HubUnreachableError if outcome.retryable else ModelError)(outcome.error)
    return outcome.copy


def _child_main(folder: Path) -> None:
    try:
        outcome = Download(fetch(HUB_FILE.read(folder)))
    except ModelError as error:
        outcome = Download(error=str(error), retryable=isinstance(error, HubUnreachableError))
    DOWNLOAD.write(folder, outcome)


if __name__ == "__main__":
    _child_main(Path(sys.argv[1]))
