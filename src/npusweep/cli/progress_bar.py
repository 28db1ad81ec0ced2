"""The progress bar of `npusweep run`."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console

from npusweep.jobs.progress import Progress, Watcher


@contextmanager
def progress_bar(console: Console) -> Iterator[Watcher]:
    """A live bar in a terminal. In a log, its last state as one line."""
    with progress.Progress(
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=console,
        refresh_per_second=4,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("Starting Prefect", total=None)

        def show(now: Progress) -> None:
            bar.update(task, description="Sweeping", completed=now.done, total=now.total)

        yield show
