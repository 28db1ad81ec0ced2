"""The sweep file's sections for unattended runs: `compare`, `cache` and `execution`."""

from typing import Annotated

from pydantic import Field

from npusweep.formats.field_types import Count, NonNegative, Positive
from npusweep.formats.section import Section

NonEmptyText = Annotated[str, Field(min_length=1)]


class Comparing(Section):
    """The `compare` section. `read_sweep` makes `baseline` an absolute path; unset, earlier runs serve."""

    baseline: NonEmptyText | None = None
    # A pair that gets slower by more than this fails the gate. Empty: no gate.
    max_slowdown_percent: NonNegative | None = None
    # Whether a slowdown gate or budget that can't be checked counts as broken.
    fail_unchecked: bool = False


class Caching(Section):
    """The `cache` section. `read_sweep` makes `folder` an absolute path; unset, it is `OUT/.cache`."""

    enabled: bool = True
    folder: NonEmptyText | None = None
    max_mib: Positive = 1024


class Execution(Section):
    """The `execution` section. `dask` is `local` or a scheduler's address; unset, tasks run in threads."""

    dask: NonEmptyText | None = None
    workers: Count | None = None
    time_limit_s: Positive = 600
    memory_limit_mib: Positive | None = None
