import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from npusweep.sweep.jobs.model_process import SERVERS
from npusweep.sweep.jobs.pair_process import SIMULATORS
from npusweep.sweep.jobs.workspace import open_workspace

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"
FLOWS = Path(__file__).resolve().parent / "flows"
SLOW_FIXTURES = {"prefect_home", "browser"}


def pytest_configure():
    # A run started in the background ignores Ctrl-C. Its children would too, and Prefect's stop by it.
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    """Marks the slow tests, and groups tests for the workers, with the groups that have slow tests first."""
    groups = {}
    for item in items:
        is_costly = FLOWS in item.path.resolve().parents or SLOW_FIXTURES.intersection(item.fixturenames)
        if is_costly and not item.get_closest_marker("quick"):
            item.add_marker("slow")
        # One worker has the Prefect server to itself, so the newest flow run is always the test's own.
        # Other tests go by file, so that a module's fixtures are made once.
        name = "prefect" if "prefect_home" in item.fixturenames else item.nodeid.partition("::")[0]
        item.add_marker(pytest.mark.xdist_group(name))
        groups.setdefault(name, []).append(item)

    def lateness(name):
        return name != "prefect", not any(item.get_closest_marker("slow") for item in groups[name])

    items[:] = [item for name in sorted(groups, key=lateness) for item in groups[name]]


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
    SIMULATORS.close()


@pytest.fixture
def workspace(tmp_path, servers):
    with open_workspace(tmp_path / "out") as opened:
        yield opened
