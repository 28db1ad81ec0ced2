"""index.html: the runs of an output folder, and each pair's trend."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from npusweep.errors import ConfigError
from npusweep.report.changes import tally
from npusweep.report.page import render
from npusweep.results.manifest import Manifest, read_manifest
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


def render_index(out: Path) -> str:
    folders = stored_runs(out)
    manifests: dict[str, Manifest] = {}
    unreadable: dict[str, str] = {}
    for folder in folders[-RUNS_IN_TREND:]:
        try:
            manifests[folder.name] = read_manifest(folder)
        except ConfigError as failure:
            unreadable[folder.name] = str(failure)
    history: dict[PairKey, list[float | None]] = defaultdict(lambda: [None] * len(manifests))
    for at, manifest in reversed(list(enumerate(manifests.values()))):
        for row in manifest.results:
            history[row.key][at] = row.latency_ms
    return render(
        "index.html",
        names=[folder.name for folder in reversed(folders)],
        manifests=manifests,
        unreadable=unreadable,
        trends=[Trend(key, latencies) for key, latencies in history.items()],
        tally=tally,
        width=_WIDTH,
        height=_HEIGHT,
    )
