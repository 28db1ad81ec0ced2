import pytest

from npusweep.tasks.model_process import SERVERS
from npusweep.tasks.workspace import open_workspace


@pytest.fixture(scope="module")
def servers():
    yield
    SERVERS.close()


@pytest.fixture
def workspace(tmp_path, servers):
    with open_workspace(tmp_path / "out") as opened:
        yield opened
