import os
from pathlib import Path

import pytest
from hypothesis import settings

from npusweep.jobs.model_process import SERVERS
from npusweep.jobs.workspace import open_workspace

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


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
