"""A run at a glance: models against devices, and what failed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from npusweep.results.schema import ResultRow

MARK_MEANINGS = {
    "*": "some operators run on the host",
    "!": "does not fit the device's memory",
    "?": "some operators' work went uncounted, so it may be far slower",
    "^": "the device lacks the precision, so it is costed in another or on the host",
    "~": "unlike all that the device was checked on, so its range is wider",
}


@dataclass(frozen=True)
class Line:
    """One model and variant, with a cell for each device."""

    label: str
    cells: tuple[ResultRow, ...]

    @property
    def best_latency_ms(self) -> float | None:
        """Among the devices that the model fits, or may; None if there is nothing to compare."""
        latencies = [
            cell.latency_ms for cell in self.cells if cell.fits is not False and cell.latency_ms is not None
        ]
        return min(latencies) if latencies and len(self.cells) > 1 else None

    @property
    def cautions(self) -> list[str]:
        """Warnings that a pass was rolled back, or that the simulated model differs from the original."""
        first = self.cells[0]
        cautions = [f"rolled back {step}" for step in first.rolled_back]
        if first.verified == "different" and any(cell.status == "ok" for cell in self.cells):
            cautions.append(first.verification_note or "differs from the original")
        return cautions


@dataclass(frozen=True)
class Failure:
    """One error of a model, with all the devices on which it occurred."""

    label: str
    where: str
    error: str


@dataclass(frozen=True)
class Overview:
    devices: tuple[str, ...]
    lines: tuple[Line, ...]
    failures: tuple[Failure, ...]
    legend: dict[str, str]


def overview_of(rows: Sequence[ResultRow]) -> Overview:
    several_variants = len({row.variant for row in rows}) > 1
    cells: dict[tuple[str, str], list[ResultRow]] = defaultdict(list)
    for row in rows:
        cells[row.model, row.variant].append(row)
    lines = tuple(
        Line(f"{model} ({variant})" if several_variants else model, tuple(found))
        for (model, variant), found in cells.items()
    )
    used = {mark for row in rows for mark in marks(row)}
    return Overview(
        devices=tuple(dict.fromkeys(row.device for row in rows)),
        lines=lines,
        failures=tuple(failure for line in lines for failure in _failures(line)),
        legend={mark: meaning for mark, meaning in MARK_MEANINGS.items() if mark in used},
    )


def marks(row: ResultRow) -> str:
    """The caveats that go with a latency, as keys of `MARK_MEANINGS`."""
    applies = (
        row.fallback_ops,
        row.fits is False,
        row.uncounted_ops,
        row.missing_precisions,
        row.outside_evidence,
    )
    return "".join(mark for mark, found in zip(MARK_MEANINGS, applies, strict=True) if found)


def _failures(line: Line) -> list[Failure]:
    devices: dict[str, list[str]] = defaultdict(list)
    for cell in line.cells:
        if cell.error is not None:
            devices[cell.error].append(cell.device)
    return [
        Failure(line.label, "every device" if len(names) == len(line.cells) > 1 else ", ".join(names), error)
        for error, names in devices.items()
    ]
