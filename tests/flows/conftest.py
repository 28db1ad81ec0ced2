from unittest.mock import patch

import pytest
from in_process import npusweep_in_process
from prefect_servers import PrefectServer

from npusweep.sweep.processes.worker_pool import WorkerPool

SERVER = pytest.StashKey[PrefectServer]()


@pytest.fixture(scope="session")
def prefect_home(tmp_path_factory):
    """Return the Prefect home that all servers share, so that their database is created only once."""
    return tmp_path_factory.mktemp("prefect")


@pytest.fixture(scope="session")
def server(prefect_home, pytestconfig):
    """Each xdist worker has its own server, so the newest flow run is always the current test's."""
    with PrefectServer(prefect_home) as pytestconfig.stash[SERVER]:
        yield pytestconfig.stash[SERVER]


@pytest.fixture
def api(server):
    """Start the real Prefect server on loopback if it isn't running, and return a client of it."""
    server.start()
    return server.api


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item, nextitem):
    """Stop the server when the worker leaves a group of tests, since an idle server still uses the CPU."""
    try:
        return (yield)
    finally:
        groups = [one and one.get_closest_marker("xdist_group").args for one in (item, nextitem)]
        if groups[0] != groups[1] and SERVER in item.config.stash:
            item.config.stash[SERVER].kill()


@pytest.fixture
def run(api, prefect_home, tmp_path, servers):
    """Return a function that calls `npusweep run` in this process, in `tmp_path`, on the shared server."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker
    from prefect.settings import temporary_settings

    def run_sweep(*arguments, **extra_environment):
        with (
            temporary_settings({"api.url": str(api.base_url), "home": prefect_home}),
            # The worker processes are kept for the next run, which then skips their imports.
            patch.object(WorkerPool, "close"),
        ):
            try:
                return npusweep_in_process("run", *arguments, cwd=tmp_path, **extra_environment)
            finally:
                # Prefect sends its last events and logs only at exit, so flush them here.
                EventsWorker.drain_all()
                APILogWorker.drain_all()

    return run_sweep
