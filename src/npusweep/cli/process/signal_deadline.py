"""Set a deadline for exiting after Ctrl-C or SIGTERM.

A clean shutdown waits for Prefect's server, which may no longer be there.
"""

import signal
import socket
import time
from collections.abc import Callable
from threading import Event, Thread

ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM)
# The time allowed for a clean shutdown, during which Prefect records the flow run's final state.
_GRACE_S = 4


def after_grace(end_process: Callable[[], object]) -> Event:
    """Call `end_process` from another thread if the process still runs `_GRACE_S` seconds after a signal.

    Return an event that is set when a signal arrives. Prefect installs its own signal handlers, so signals
    are detected through the wake-up file descriptor, which works whichever handler is installed.
    """
    signalled = Event()
    reader, writer = socket.socketpair()

    def watch() -> None:
        while reader.recv(1)[0] not in ENDING_SIGNALS:
            pass
        signalled.set()
        time.sleep(_GRACE_S)
        end_process()

    writer.setblocking(False)
    signal.set_wakeup_fd(writer.detach())
    Thread(target=watch, daemon=True).start()
    return signalled
