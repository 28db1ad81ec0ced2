"""Sees that `npusweep run` ends, with the run's verdict, whatever becomes of Prefect's server.

Prefect retries a lost server for minutes, also while it is being interrupted and as the interpreter exits.
So two threads stand by, one for signals and one for the server, to end the process in its place.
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

_LAST_WORDS_S = 0.5
# Long enough for a server to restart.
_SERVER_PATIENCE_S = 15
_SERVER_POLL_S = 2


class Supervisor:
    """`show_run` prints a stored run, and returns its exit status."""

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
        """Call `launch`, print how it went, and return the exit status."""
        atexit.register(self._ignore_signals)  # before Prefect's own, so it is called after them
        trouble = None
        try:
            for number in ENDING_SIGNALS:
                if signal.getsignal(number) != signal.SIG_IGN:
                    signal.signal(number, self._interrupt)
            self._show_progress = self._bar.enter_context(progress_bar())
            with watching(self._hear):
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
        """From now on, give up on the server if it keeps failing while the command waits for it."""

        def watch() -> None:
            last_sound = time.monotonic()
            while not exiting.wait(_SERVER_POLL_S):
                # Tasks report in the background, so the work itself needs no server.
                cause = None if self._is_working else fault()
                if cause is None or self._is_working:  # it may have begun while the server was asked
                    last_sound = time.monotonic()
                elif time.monotonic() - last_sound > _SERVER_PATIENCE_S:
                    self._end_without(ConfigError(f"{server} stopped answering: {cause}."))

        def stop() -> None:
            exiting.set()
            thread.join()  # the interpreter aborts if it ends while a thread is in native code

        exiting = Event()
        thread = Thread(target=copy_context().run, args=(watch,), daemon=True)
        thread.start()
        atexit.register(stop)  # Prefect sends its last records before any of these is called

    def _end_without(self, lost_server: ConfigError) -> NoReturn:
        status: int = ExitStatus.FAILED
        try:
            status = self._conclude(lost_server)
            self._flush()
        finally:
            os._exit(status)

    def _hear(self, news: Progress | Ended) -> None:
        self._is_working = isinstance(news, Progress)
        if isinstance(news, Progress):
            self._show_progress(news)
        else:
            self._outcome = news.outcome

    def _interrupt(self, *_: object) -> None:
        self._signalled.set()
        if self._status is None and not self._concluding.locked():
            raise KeyboardInterrupt

    def _end_after_signal(self) -> NoReturn:
        # In a thread, since printing can block too.
        last_words = Thread(target=lambda: (self._conclude(None), self._flush()), daemon=True)
        last_words.start()
        last_words.join(_LAST_WORDS_S)
        os._exit(ExitStatus.INTERRUPTED if self._status is None else self._status)

    def _conclude(self, trouble: NpusweepError | None) -> int:
        """Print the outcome, once, whichever thread comes first."""
        with self._concluding:
            if self._status is None:
                self._bar.close()
                self._status = self._show_outcome(trouble)
            if trouble and isinstance(self._outcome, Path):
                complain(f"warning: {trouble} Its record of this run is incomplete.", "yellow")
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
        """The last step, so that a late signal can't replace the exit status of the printed verdict."""
        for number in ENDING_SIGNALS:
            signal.signal(number, signal.SIG_IGN)

    @staticmethod
    def _flush() -> None:
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError):
                stream.flush()
