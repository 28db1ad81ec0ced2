"""A deadline after Ctrl-C or SIGTERM, for commands whose orderly end waits on a server that may be gone."""

import signal
import socket
import time
from collections.abc import Callable
from threading import Event, Thread

ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM)
# For the orderly end, in which Prefect records what became of the run.
_GRACE_S = 4


def after_grace(end_process: Callable[[], object]) -> Event:
    """Call this in another thread if the process outlives a signal by the grace. The event tells of a signal.

    Prefect puts in handlers of its own, but the wake-up descriptor hears of a signal whoever handles it.
    """
    signalled = Event()
    heard, told = socket.socketpair()

    def watch() -> None:
        while heard.recv(1)[0] not in ENDING_SIGNALS:
            pass
        signalled.set()
        time.sleep(_GRACE_S)
        end_process()

    told.setblocking(False)
    signal.set_wakeup_fd(told.detach())
    Thread(target=watch, daemon=True).start()
    return signalled
