"""Defaults that Prefect reads from the environment while it is imported, so they are set before that."""

import os


def set_prefect_environment() -> None:
    os.environ.setdefault("DO_NOT_TRACK", "1")
    # Logs still go to the server. Whoever sets a level wants to see them here too.
    if "PREFECT_LOGGING_LEVEL" not in os.environ:
        os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
