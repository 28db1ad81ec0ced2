"""Print what became of a device's probes: which were left out or failed, and what to do next."""

import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path

from rich.console import Console

from npusweep.analysis.probes.timing_rounds import AGREEMENT, Timings
from npusweep.report.terminal.plain_text import say


def unsuitable_lines(unsuitable: Mapping[str, str]) -> Iterator[str]:
    for reason in dict.fromkeys(unsuitable.values()):
        names = ", ".join(name for name, why in unsuitable.items() if why == reason)
        yield f"These probes are left out, because {reason}: {names}."


def timing_warnings(timings: Timings) -> Iterator[str]:
    for path, cause in timings.failed.items():
        yield f"{path.name} could not be timed{' again' * (path in timings.latency_ms)}: {cause}."
    if timings.noisy:
        yield (
            f"the timings of {len(timings.noisy)} of {len(timings.latency_ms)} probes never agreed within "
            f"{AGREEMENT:.0%}, so their medians are used: {', '.join(one.stem for one in timings.noisy)}."
        )


def show_form(console: Console, device: str, form: Path, count: int) -> None:
    say(console, f"Wrote {count} models to {form.parent}. Time each on the board, and fill in {form}.")
    say(console, "Leave a row's latency_ms empty if its model doesn't run. Then run:")
    console.print(
        f"  {shlex.join(['npusweep', 'calibrate', device, str(form)])}", markup=False, soft_wrap=True
    )
