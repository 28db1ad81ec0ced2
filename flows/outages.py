"""Let `npusweep serve` and a deployment's runs survive an outage of the Prefect server."""

import logging
import time

import httpx
from prefect.settings import get_current_settings

from npusweep.flows.server import first_line, server_fault

_CONNECTION_ERRORS = (httpx.HTTPError, ConnectionError, TimeoutError)
# The loggers of Prefect's observers, which watch the server for a cancellation or suspension during a run.
_OBSERVERS = ("prefect.FlowRunCancellingObserver", "prefect.FlowRunSuspendingObserver")


def wait_for_server() -> None:
    """Poll at a fixed rate until the server answers. Prefect's own backoff would notice its return late."""
    while server_fault():
        time.sleep(get_current_settings().runner.poll_frequency)


def shorten_connection_errors() -> None:
    """Make Prefect log a lost connection as one line with its cause, instead of a traceback."""
    for logger in ("", "prefect._internal"):
        for handler in logging.getLogger(logger).handlers:
            handler.addFilter(_without_traceback)


def _without_traceback(record: logging.LogRecord) -> bool:
    error = record.exc_info[1] if record.exc_info else None
    if error and (isinstance(error, _CONNECTION_ERRORS) or record.name in _OBSERVERS):
        record.msg, record.args = f"{record.getMessage()} ({first_line(error)})", None
        record.exc_info = record.exc_text = None
    return True
