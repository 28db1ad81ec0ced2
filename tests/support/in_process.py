"""Run the command line inside the test's own process, which saves seconds of imports for each command.

Use `command_line.npusweep` where the process itself is the subject: its signals, its imports, its environment
or what libraries print to its streams.
"""

import io
import os
import signal
import sys
import warnings
from contextlib import ExitStack, chdir, redirect_stderr, redirect_stdout
from subprocess import CompletedProcess
from threading import Event
from unittest.mock import patch

from npusweep.cli.app import main
from npusweep.cli.process import signal_deadline, streams, supervisor


def npusweep_in_process(*arguments, cwd, **extra_environment):
    """Run a command and return its status and output. For `run`, use the fixture `run` of tests/flows."""
    command = ["npusweep", *map(str, arguments)]
    stdout, stderr = io.StringIO(), io.StringIO()
    with ExitStack() as stack:
        stack.enter_context(chdir(cwd))
        stack.enter_context(patch.object(sys, "argv", command))
        stack.enter_context(patch.dict(os.environ, {key: str(one) for key, one in extra_environment.items()}))
        stack.enter_context(redirect_stdout(stdout))
        stack.enter_context(redirect_stderr(stderr))
        _protect_process(stack, cwd)
        status = 0
        try:
            main()
        except SystemExit as ending:
            status = ending.code
    return CompletedProcess(command, status, stdout.getvalue(), stderr.getvalue())


def _protect_process(stack, folder):
    """Keep a command from ending this process, and undo its changes to the process when the stack closes."""
    for module in (signal_deadline, supervisor):
        stack.enter_context(patch.object(module, "after_grace", lambda _: Event()))
    stack.enter_context(patch.object(supervisor, "atexit"))
    stack.enter_context(patch.object(supervisor.Supervisor, "watch_server"))
    for number in signal_deadline.ENDING_SIGNALS:
        stack.callback(signal.signal, number, signal.getsignal(number))
    stack.enter_context(warnings.catch_warnings())
    # Python hides these warnings by default, but pytest would show them.
    for category in (DeprecationWarning, PendingDeprecationWarning, ResourceWarning):
        warnings.simplefilter("ignore", category)
    stack.callback(streams._warn_once.cache_clear)
    stack.callback(_forget_modules_in, folder, set(sys.modules))


def _forget_modules_in(folder, earlier_modules):
    """Forget the plug-ins that a command imported, since another test may use the same module name."""
    for name in sys.modules.keys() - earlier_modules:
        if (getattr(sys.modules[name], "__file__", None) or "").startswith(str(folder)):
            del sys.modules[name]
