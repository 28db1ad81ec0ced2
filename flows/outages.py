"""Lets `serve` and a deployment's run outlast an outage of the Prefect server."""

import logging
import time

import httpx
from prefect.settings import get_current_settings

from npusweep.flows.server import first_line, server_fault

_CONNECTION_ERRORS = (httpx.HTTPError, ConnectionError, TimeoutError)
# The loggers of what listens to the server during a run.
_OBSERVERS = ("prefect.FlowRunCancellingObserver", "prefect.FlowRunSuspendingObserver")


def wait_for_server() -> None:
    """Ask at a steady rate. Prefect's client doubles its pauses, so it notices a server's return late."""
    while server_fault():
        time.sleep(get_current_settings().runner.poll_frequency)


def shorten_connection_errors() -> None:
    """Have Prefect's logs give the cause of a lost connection in one line, without its traceback."""
    for logger in ("", "prefect._internal"):
        for handler in logging.getLogger(logger).handlers:
            handler.addFilter(_without_traceback)


def _without_traceback(record: logging.LogRecord) -> bool:
    error = record.exc_info[1] if record.exc_info else None
    if error and (isinstance(error, _CONNECTION_ERRORS) or record.name in _OBSERVERS):
        record.msg, record.args = f"{record.getMessage()} ({first_line(error)})", None
        record.exc_info = record.exc_text = None
    return True
