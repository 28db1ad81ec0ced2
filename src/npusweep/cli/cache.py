"""`npusweep cache`: show the cache's size, or clear it."""

from pathlib import Path
from typing import Annotated

import typer

from npusweep.errors import ConfigError


def cache(
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The output folder that holds the cache. Default: reports."),
    ] = None,
    folder: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The cache's own folder, if a sweep file sets `cache.folder`."),
    ] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Empty the cache. Stored runs are kept.")] = False,
) -> None:
    """Show the cache's size, or clear it."""
    from npusweep.sweep.cache.database import cache_folder
    from npusweep.sweep.cache.database_files import (
        DATABASE,
        MARKER,
        database_files,
        has_foreign_database,
        remove_database,
    )
    from npusweep.sweep.config.run_options import Caching
    from npusweep.sweep.processes.machine import MIB

    if out and folder:
        raise ConfigError("give --out or --folder, not both.")
    place = folder or cache_folder(Caching(), out or Path("reports"))
    try:
        if not (place / DATABASE).exists():
            print(f"No cache in {place}")
            return
        if has_foreign_database(place):
            print(f"No cache in {place}. npusweep did not write its {DATABASE}, and leaves that file alone.")
            return
        size_mib = sum(path.stat().st_size for path in database_files(place)) / MIB
        if clear:
            remove_database(place)
            (place / MARKER).unlink(missing_ok=True)
    except OSError as error:
        raise ConfigError(
            f"{place}: can't {'clear' if clear else 'read'} the cache: {error.strerror}."
        ) from None
    print(f"Cleared {size_mib:.1f} MiB from {place}" if clear else f"{size_mib:.1f} MiB in {place}")
