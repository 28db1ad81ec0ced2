"""index.html: the runs of an output folder, and each pair's trend."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from npusweep.errors import ConfigError
from npusweep.report.changes import tally
from npusweep.report.page import render
from npusweep.results.manifest import read_manifest
from npusweep.results.records import PairKey
from npusweep.results.store import stored_runs

RUNS_IN_TREND = 30
_WIDTH, _HEIGHT = 120, 24


@dataclass(frozen=True)
class Trend:
    """A pair's latency in each run, oldest first; None where it failed or was absent."""

    key: PairKey
    latencies_ms: list[float | None]

    @property
    def known_ms(self) -> list[float]:
        return [latency for latency in self.latencies_ms if latency is not None]

    @property
    def change(self) -> float | None:
        known, newest = self.known_ms, self.latencies_ms[-1]
        return newest / known[0] - 1 if newest is not None and len(known) > 1 and known[0] else None

    @property
    def points(self) -> str:
        """For an SVG polyline. Its axis spans at least 10% of the latency, so small changes look small."""
        known = self.known_ms
        middle, span = (max(known) + min(known)) / 2, max(max(known) - min(known), max(known) / 10) or 1
        step = _WIDTH / max(1, len(self.latencies_ms) - 1)
        return " ".join(
            f"{at * step:.1f},{_HEIGHT * (0.5 - (latency - middle) / span):.1f}"
            for at, latency in enumerate(self.latencies_ms)
            if latency is not None
        )


@dataclass(frozen=True)
class RunLine:
    """What the page says of a run. A large sweep's manifests are too big to hold all at once."""

    pairs: int
    failed: int
    failed_gates: int
    unchecked_gates: int
    changes: str


def render_index(out: Path) -> str:
    folders = stored_runs(out)
    lines: dict[str, RunLine] = {}
    unreadable: dict[str, str] = {}
    latencies_ms: dict[PairKey, dict[str, float | None]] = defaultdict(dict)
    for folder in reversed(folders[-RUNS_IN_TREND:]):
        try:
            manifest = read_manifest(folder)
        except ConfigError as failure:
            unreadable[folder.name] = str(failure)
            continue
        lines[folder.name] = RunLine(
            pairs=len(manifest.results),
            failed=manifest.failed_pairs,
            failed_gates=len(manifest.broken_gates),
            unchecked_gates=len(manifest.unchecked_gates),
            changes=tally(manifest.changes),
        )
        for row in manifest.results:
            latencies_ms[row.key][folder.name] = row.latency_ms
    return render(
        "index.html",
        names=[folder.name for folder in reversed(folders)],
        lines=lines,
        unreadable=unreadable,
        trends=[Trend(key, list(map(by_run.get, reversed(lines)))) for key, by_run in latencies_ms.items()],
        width=_WIDTH,
        height=_HEIGHT,
    )
