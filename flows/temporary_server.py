"""Run a Prefect server on loopback for as long as this process lives. The server's process runs this module.

Prefect's own launcher is not used, because it reports no cause when it fails, and its server keeps running
after the run is killed.
"""

import asyncio
import atexit
import os
import signal
import socket
import sqlite3
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from multiprocessing.connection import Connection, Pipe
from pathlib import Path

from filelock import FileLock
from prefect.settings import get_current_settings
from pydantic import SecretStr

from npusweep.errors import ConfigError
from npusweep.garbage_collection import collect_garbage_rarely
from npusweep.sweep.processes.isolation import exit_error, running_child

_READY = "ready"
_STOP_LIMIT_S = 2


def start_temporary_server(meanwhile: Callable[[], object]) -> str:
    """Start the server and return its URL, or raise `ConfigError`.

    Starting takes several seconds, during which `meanwhile` is called.
    """
    settings = get_current_settings()
    with ExitStack() as stack:
        try:
            # Two servers that start at once would both migrate the same database.
            with FileLock(settings.home / "npusweep-start.lock"):
                port = _start(stack, meanwhile)
        except OSError as error:
            raise ConfigError(_advice(f"{error.filename or settings.home}: {error.strerror}")) from None
        # Stop the server only at exit, after Prefect has sent its last records during the interpreter's
        # shutdown.
        atexit.register(stack.pop_all().close)
    return f"http://127.0.0.1:{port}/api"


def _start(stack: ExitStack, meanwhile: Callable[[], object]) -> int:
    settings = get_current_settings()
    ours, theirs = Pipe()
    with ours, socket.create_server(("127.0.0.1", 0)) as listener:
        with theirs:
            descriptors = [listener.fileno(), theirs.fileno()]
            command = [sys.executable, "-P", "-m", __name__, *map(str, descriptors)]
            environment = os.environ | settings.to_environment_variables(exclude_unset=True)
            server, output = stack.enter_context(running_child(command, descriptors, environment))
        meanwhile()
        limit_s = settings.server.ephemeral.startup_timeout_seconds
        try:
            answer = ours.recv() if ours.poll(limit_s) else f"it was not ready after {limit_s} s"
        except EOFError:
            answer = str(exit_error(server.wait(), output))
        if answer != _READY:
            raise ConfigError(_advice(f"{_database()}: {answer}"))
        stack.callback(_stop, server)
        return int(listener.getsockname()[1])


def _stop(server: "subprocess.Popen[bytes]") -> None:
    server.terminate()
    with suppress(subprocess.TimeoutExpired):
        server.wait(_STOP_LIMIT_S)


def _database() -> str:
    """Return the database's path for a message. Only SQLite's is shown, as other URLs may hold a password."""
    url = get_current_settings().server.database.connection_url or SecretStr("")
    scheme, _, path = url.get_secret_value().partition(":///")
    return path if scheme.startswith("sqlite") else "its database"


def failure_message(symptom: str) -> str:
    """Return the message for a server that failed after starting. It blames the database only if damaged."""
    if damage := _damage():
        return _advice(f"{_database()}: {damage}", "failed")
    return f"Prefect's temporary server failed: {symptom}."


def _damage() -> str | None:
    """Return the fault that SQLite's integrity check finds, if any. The server's replies don't show it."""
    if not Path(_database()).is_file():
        return None
    try:
        with closing(sqlite3.connect(_database())) as database:
            (finding,) = database.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.Error as error:
        return str(error)
    return None if finding == "ok" else "it is damaged"


def _advice(cause: str, what: str = "can't start") -> str:
    return (
        f"Prefect's temporary server {what}: {cause}. It needs an undamaged database and free disk space. "
        "Set PREFECT_HOME to another folder, or PREFECT_API_URL to use your own server."
    )


async def _serve(listener: socket.socket, parent: Connection) -> None:
    import uvicorn
    from prefect.server.api.server import create_app

    app = create_app(ephemeral=True, final=True)
    # The app is started here, because uvicorn would only log a startup error and not raise it.
    async with app.router.lifespan_context(app):
        # uvicorn raises SIGTERM again after shutting down. Ignore it, so that Prefect's services can stop.
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        parent.send(_READY)
        await uvicorn.Server(uvicorn.Config(app, lifespan="off", log_level="error")).serve([listener])


def _first_cause(error: BaseException) -> str:
    while cause := (error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__):
        error = cause
    return " ".join(str(error).split()).rstrip(".") or type(error).__name__


if __name__ == "__main__":
    collect_garbage_rarely()
    with Connection(int(sys.argv[2])) as connection:
        try:
            asyncio.run(_serve(socket.socket(fileno=int(sys.argv[1])), connection))
        except Exception as failure:
            connection.send(_first_cause(failure))
    os._exit(0)  # a normal exit would take a second to unload Prefect's modules
