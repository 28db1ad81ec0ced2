import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from npusweep.jobs.model_process import SERVERS
from npusweep.jobs.workspace import open_workspace

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


def pytest_configure():
    # A run started in the background ignores Ctrl-C. Its children would too, and Prefect's stop by it.
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared():
    """The folder of real models and reference data that lies beside the checkout."""
    if not (SHARED / "models").is_dir():
        reason = "needs the real models and reference data in ../shared"
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    return SHARED


@pytest.fixture(scope="module")
def servers():
    yield
    SERVERS.close()


@pytest.fixture
def workspace(tmp_path, servers):
    with open_workspace(tmp_path / "out") as opened:
        yield opened
