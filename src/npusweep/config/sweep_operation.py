"""The sweep file's keys for unattended runs: gates, the cache, old runs and where the work is done."""

from typing import Annotated

from pydantic import Field

from npusweep.devices.engines import Count, NonNegative, Positive
from npusweep.formats.section import Section

Words = Annotated[str, Field(min_length=1)]


class Budget(Section):
    """What a model must keep within, on every device."""

    latency_ms: Positive | None = None
    peak_sram_kib: Positive | None = None
    energy_mj: Positive | None = None
    no_fallback: bool = False
    fits: bool = False

    def over(self, shared: "Budget") -> "Budget":
        """The shared budget, with the keys that this one spells out replaced."""
        return shared.model_copy(update={key: getattr(self, key) for key in self.model_fields_set})


class Comparing(Section):
    """Once read, `baseline` is an absolute path."""

    baseline: Words | None = None
    # A pair that gets slower by more than this fails the gate. Empty: no gate.
    max_slowdown_percent: NonNegative | None = None


class Caching(Section):
    """Once read, `folder` is an absolute path. Empty: `.cache` in the output folder."""

    enabled: bool = True
    folder: Words | None = None
    max_mib: Positive = 1024


class Execution(Section):
    """`dask` is `local` or a scheduler's address; empty, threads do the work."""

    dask: Words | None = None
    workers: Count | None = None
    time_limit_s: Positive = 600
    memory_limit_mib: Positive | None = None
