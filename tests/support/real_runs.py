"""Start real sweeps, stop them at a chosen step, and ask the Prefect server about them."""

import select
import socket
import subprocess
import threading
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

import psutil
from command_line import NPUSWEEP, environment, eventually, in_background


@contextmanager
def closed_port():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield closed.getsockname()[1]


def free_port():
    with closed_port() as port:
        return port


def newest_flow_run(api):
    last = {"flows": {"name": {"any_": ["npusweep"]}}, "sort": "START_TIME_DESC", "limit": 1}
    return api.post("/flow_runs/filter", json=last).json()[0]


def task_states(api, flow_run):
    runs = api.post("/task_runs/filter", json={"flow_runs": {"id": {"any_": [flow_run["id"]]}}}).json()
    return {run["name"]: run["state_type"] for run in runs}


def started(*arguments, cwd, **settings):
    """Start a sweep in its own process group, as a shell does."""
    return in_background(
        [*NPUSWEEP, "run", *arguments],
        grace_s=0,
        cwd=cwd,
        env=environment(**settings),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def paused_worker(parent, module):
    """Wait for the parent to start a worker process that runs `module`, and suspend that worker."""

    def worker():
        assert parent.poll() is None, parent.stderr and parent.stderr.read()
        with suppress(psutil.Error):
            children = psutil.Process(parent.pid).children()
            watched = {child.cmdline()[-1] for child in children if child.cmdline()}
            for child in children:
                if f"npusweep.sweep.jobs.{module}" in child.cmdline() and str(child.pid) in watched:
                    return child
        return None

    child = eventually(worker, pause_s=0.1)  # each look reads the whole process table
    child.suspend()
    return child


@contextmanager
def running(*arguments, cwd, paused="model_child", **settings):
    """Start a sweep, suspend its first worker of the kind `paused`, and yield both processes."""
    with started(*arguments, cwd=cwd, **settings) as sweep:
        yield sweep, paused_worker(sweep, paused)


class Link(ThreadingTCPServer):
    """A TCP relay to the real server, which works until it is cut or a request contains `stall_at`."""

    daemon_threads = True
    block_on_close = False

    def __init__(self, api, stall_at=None):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.url = f"http://127.0.0.1:{self.server_address[1]}/api"
        self.server_port, self.stall_at = api.base_url.port, stall_at
        self.stalled, self.is_cut = threading.Event(), threading.Event()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def cut(self):
        self.is_cut.set()
        self.shutdown()
        self.server_close()

    def __exit__(self, *_):
        self.cut()


class _Relay(BaseRequestHandler):
    def handle(self):
        link = self.server
        with suppress(OSError), socket.create_connection(("127.0.0.1", link.server_port)) as server:
            other = {self.request: server, server: self.request}
            while not link.is_cut.is_set():
                for end in select.select(list(other), [], [], 0.05)[0]:
                    if not (data := end.recv(2**16)):
                        return
                    if link.stall_at and link.stall_at in data:
                        link.stalled.set()
                    if not link.stalled.is_set():
                        other[end].sendall(data)
