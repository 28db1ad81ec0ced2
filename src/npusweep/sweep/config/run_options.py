"""The sections of a sweep file that control how it is run: `compare`, `cache` and `execution`."""

from typing import Annotated

from pydantic import Field

from npusweep.formats.field_types import Count, NonNegative, Positive
from npusweep.formats.section import Section

NonEmptyText = Annotated[str, Field(min_length=1)]


class Comparing(Section):
    """The `compare` section, which configures the comparison with earlier runs and the slowdown gate."""

    # The run to compare with, which `read_sweep` makes an absolute path. None: the sweep's earlier runs.
    baseline: NonEmptyText | None = None
    # A pair that gets slower by more than this percentage breaks the gate. None switches the gate off.
    max_slowdown_percent: NonNegative | None = None
    # Whether a slowdown gate or budget that can't be checked fails the run.
    fail_unchecked: bool = False


class Caching(Section):
    """The `cache` section. `read_sweep` makes `folder` an absolute path; its default is `OUT/.cache`."""

    enabled: bool = True
    folder: NonEmptyText | None = None
    max_mib: Positive = 1024


class Execution(Section):
    """The `execution` section. `dask` is `local` or a scheduler's address; if unset, tasks run in threads."""

    dask: NonEmptyText | None = None
    workers: Count | None = None
    time_limit_s: Positive = 600
    memory_limit_mib: Positive | None = None
