"""The program in a download's own process. It never imports Prefect."""

import sys
from pathlib import Path

from npusweep.errors import ModelError
from npusweep.jobs.job_files import DOWNLOAD, HUB_FILE, Download
from npusweep.zoo.hub import HubUnreachableError, download


def work(folder: Path) -> Download:
    try:
        return Download(path=str(download(HUB_FILE.read(folder))))
    except ModelError as error:
        return Download(error=str(error), may_pass_later=isinstance(error, HubUnreachableError))


if __name__ == "__main__":
    job_folder = Path(sys.argv[1])
    DOWNLOAD.write(job_folder, work(job_folder))
