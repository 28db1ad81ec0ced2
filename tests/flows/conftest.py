import sys

import httpx
import pytest
from command_line import environment, eventually, in_background
from real_runs import free_port


class PatientClient(httpx.Client):
    """Asks again while the server's database is busy, as Prefect's own client does."""

    def send(self, request, **options):
        def answer():
            response = httpx.Client.send(self, request, **options)
            return response.status_code != 503 and response

        return eventually(answer, pause_s=0.2)


@pytest.fixture(scope="session")
def prefect_home(tmp_path_factory):
    """Shared by the dedicated and the temporary servers, so that the database is created once."""
    return tmp_path_factory.mktemp("prefect")


@pytest.fixture(scope="session")
def api(prefect_home):
    """A client of a real Prefect server on loopback."""
    port = free_port()
    settings = environment(
        PREFECT_HOME=prefect_home,
        DO_NOT_TRACK=1,
        PREFECT_SERVER_ANALYTICS_ENABLED=False,
        PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS=2,
        PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL=1,
        PREFECT_SERVER_EVENTS_PROACTIVE_GRANULARITY="PT1S",
        PREFECT_SERVER_DEPLOYMENTS_CONCURRENCY_SLOT_WAIT_SECONDS=1,
    )
    command = [sys.executable, "-m", "prefect", "server", "start", "--no-ui", "--host", "127.0.0.1"]
    with (
        in_background([*command, "--port", str(port)], env=settings, cwd=prefect_home) as server,
        PatientClient(base_url=f"http://127.0.0.1:{port}/api", timeout=60, trust_env=False) as client,
    ):

        def is_up():
            assert server.poll() is None, "the Prefect server exited"
            try:
                return client.get("/health").is_success
            except httpx.TransportError:
                return False

        eventually(is_up, pause_s=0.1)
        yield client
