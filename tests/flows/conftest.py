import pytest
from prefect_servers import PrefectServer


@pytest.fixture(scope="session")
def prefect_home(tmp_path_factory):
    """Shared by the dedicated and the temporary servers, so that the database is created once."""
    return tmp_path_factory.mktemp("prefect")


@pytest.fixture(scope="session")
def server(prefect_home):
    """A test that stops it must start it again."""
    with PrefectServer(prefect_home) as running:
        running.start()
        yield running


@pytest.fixture(scope="session")
def api(server):
    """A client of a real Prefect server on loopback."""
    return server.api
