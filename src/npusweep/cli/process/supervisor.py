"""Make sure that `npusweep run` exits with the run's outcome, whatever happens to Prefect's server.

Prefect keeps retrying a lost server for minutes, even after an interrupt and while the interpreter exits. Two
watchdog threads, one for signals and one for the server, therefore end the process if Prefect doesn't.
"""

import atexit
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from contextvars import copy_context
from pathlib import Path
from threading import Event, Lock, Thread
from typing import NoReturn

from npusweep.cli.process.signal_deadline import ENDING_SIGNALS, after_grace
from npusweep.cli.process.streams import ExitStatus, complain, progress_bar, report_error
from npusweep.errors import ConfigError, NpusweepError
from npusweep.sweep.jobs.progress import Ended, Progress, watching

# The time allowed for printing the outcome before a forced exit.
_FINAL_OUTPUT_S = 0.5
# The command gives up on a server that has failed for this long, which leaves time for a restart.
_SERVER_PATIENCE_S = 15
_SERVER_POLL_S = 2


class Supervisor:
    """Runs a sweep's flow, shows its progress, and decides the exit status.

    `show_run` prints the run that is stored in a folder, and returns the exit status for that run.
    """

    def __init__(self, show_run: Callable[[Path], int]) -> None:
        self._show_run = show_run
        self._bar = ExitStack()
        self._show_progress: Callable[[Progress], None] = lambda _: None
        self._is_working = False
        self._outcome: Path | Exception | None = None
        self._signalled = after_grace(self._end_after_signal)
        self._concluding = Lock()
        self._status: int | None = None

    def run(self, launch: Callable[[], object]) -> int:
        """Call `launch`, print the outcome, and return the exit status."""
        # Exit handlers run in reverse order, so this handler runs after those that Prefect registers.
        atexit.register(self._ignore_signals)
        trouble = None
        try:
            for number in ENDING_SIGNALS:
                if signal.getsignal(number) != signal.SIG_IGN:
                    signal.signal(number, self._interrupt)
            self._show_progress = self._bar.enter_context(progress_bar())
            with watching(self._on_event):
                launch()
        except KeyboardInterrupt:
            self._signalled.set()
        except NpusweepError as error:
            trouble = error
        except BaseException:
            self._bar.close()
            raise
        return self._conclude(trouble)

    def watch_server(self, server: str, fault: Callable[[], str | None]) -> None:
        """Start a thread that ends the process if the server keeps failing while the command waits for it.

        `fault` checks the server, and returns the cause of its failure or None.
        """

        def watch() -> None:
            last_healthy = time.monotonic()
            while not exiting.wait(_SERVER_POLL_S):
                # Tasks report to the server in the background, so a lost server doesn't hold up the sweep
                # while it is working.
                cause = None if self._is_working else fault()
                if cause is None or self._is_working:  # the sweep may have started during `fault()`
                    last_healthy = time.monotonic()
                elif time.monotonic() - last_healthy > _SERVER_PATIENCE_S:
                    self._end_without(ConfigError(f"{server} stopped answering: {cause}."))

        def stop() -> None:
            exiting.set()
            thread.join()  # the interpreter aborts if it exits while a thread is in native code

        exiting = Event()
        thread = Thread(target=copy_context().run, args=(watch,), daemon=True)
        thread.start()
        # Prefect sends its last records before any atexit handler runs, so the watch covers that too.
        atexit.register(stop)

    def _end_without(self, lost_server: ConfigError) -> NoReturn:
        status: int = ExitStatus.FAILED
        try:
            status = self._conclude(lost_server)
            self._flush()
        finally:
            os._exit(status)

    def _on_event(self, event: Progress | Ended) -> None:
        self._is_working = isinstance(event, Progress)
        if isinstance(event, Progress):
            self._show_progress(event)
        else:
            self._outcome = event.outcome

    def _interrupt(self, *_: object) -> None:
        self._signalled.set()
        if self._status is None and not self._concluding.locked():
            raise KeyboardInterrupt

    def _end_after_signal(self) -> NoReturn:
        # Print from another thread, because printing can block too and must not delay the exit.
        printer = Thread(target=lambda: (self._conclude(None), self._flush()), daemon=True)
        printer.start()
        printer.join(_FINAL_OUTPUT_S)
        os._exit(ExitStatus.INTERRUPTED if self._status is None else self._status)

    def _conclude(self, trouble: NpusweepError | None) -> int:
        """Print the outcome and return the exit status. Only the first thread to call this prints it."""
        with self._concluding:
            if self._status is None:
                self._bar.close()
                self._status = self._show_outcome(trouble)
            if trouble and isinstance(self._outcome, Path):
                complain(f"warning: {trouble} Prefect's record of this run is incomplete.", "yellow")
            return self._status

    def _show_outcome(self, trouble: NpusweepError | None) -> int:
        stored = self._outcome if isinstance(self._outcome, Path) else None
        if self._signalled.is_set():
            complain(f"Interrupted, after the run was stored in {stored}" if stored else "Interrupted.")
            return ExitStatus.INTERRUPTED
        if stored:
            return self._show_run(stored)
        failure = self._outcome or trouble
        assert isinstance(failure, Exception)
        return report_error(failure)

    @staticmethod
    def _ignore_signals() -> None:
        """Ignore signals at exit, so that a late signal can't change the status of a finished run."""
        for number in ENDING_SIGNALS:
            signal.signal(number, signal.SIG_IGN)

    @staticmethod
    def _flush() -> None:
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError):
                stream.flush()
