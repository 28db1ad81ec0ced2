"""A real Prefect server on loopback, which a test may kill and start again."""

import sys
from contextlib import ExitStack

import httpx
from command_line import environment, eventually, in_background
from real_runs import free_port

# This limit is far below Prefect's default, so that a few models are enough to exceed it.
MAX_PARAMETER_BYTES = 1000


class PatientClient(httpx.Client):
    """A client that retries while the server's database is busy, as Prefect's own client does."""

    def send(self, request, **options):
        def answer():
            response = httpx.Client.send(self, request, **options)
            return response.status_code != 503 and response

        return eventually(answer, pause_s=0.2)


class PrefectServer(ExitStack):
    def __init__(self, home):
        super().__init__()
        self._home, self._port = home, free_port()
        url = f"http://127.0.0.1:{self._port}/api"
        self.api = self.enter_context(PatientClient(base_url=url, timeout=60, trust_env=False))
        self._process = None

    def start(self):
        """Start the server, unless it is running."""
        if self._process and self._process.poll() is None:
            return
        settings = environment(
            PREFECT_HOME=self._home,
            DO_NOT_TRACK=1,
            PREFECT_SERVER_ANALYTICS_ENABLED=False,
            PREFECT_SERVER_API_MAX_PARAMETER_SIZE=MAX_PARAMETER_BYTES,
            PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS=2,
            PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL=1,
            PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE=100,
            PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_READ_BATCH_SIZE=100,
            PREFECT_SERVER_SERVICES_EVENT_PERSISTER_BATCH_SIZE=500,
            PREFECT_SERVER_SERVICES_EVENT_PERSISTER_READ_BATCH_SIZE=100,
            PREFECT_SERVER_EVENTS_PROACTIVE_GRANULARITY="PT2S",
            # These services poll every five seconds for work that npusweep never creates.
            PREFECT_SERVER_SERVICES_PAUSE_EXPIRATIONS_ENABLED=False,
            PREFECT_SERVER_SERVICES_CLEANUP_RECONCILER_ENABLED=False,
            # A restarted server finds its database ready.
            PREFECT_SERVER_DATABASE_MIGRATE_ON_START=self._process is None,
        )
        command = [sys.executable, "-m", "prefect", "server", "start", "--no-ui", "--host", "127.0.0.1"]
        self._process = self.enter_context(
            in_background([*command, "--port", str(self._port)], env=settings, cwd=self._home)
        )
        eventually(self._is_up, pause_s=0.1)

    def kill(self):
        if self._process:
            self._process.kill()
            self._process.wait()

    def _is_up(self):
        assert self._process.poll() is None, "the Prefect server exited"
        try:
            return self.api.get("/health").is_success
        except httpx.TransportError:
            return False
