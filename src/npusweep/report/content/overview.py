"""Arrange a run's results as a table of models against devices, with a list of the failures."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from npusweep.analysis.budget import Budget
from npusweep.devices.device_class import is_research_design
from npusweep.report.content.eligibility import Eligibility, contenders, eligibility_of
from npusweep.sweep.runs.manifest import Manifest
from npusweep.sweep.runs.records import PairRecord
from npusweep.sweep.runs.schema import ResultRow

MARK_MEANINGS = {
    "*": "some operators run on the host",
    "!": "does not fit the device's memory",
    "?": "some operators' work is not counted, so the real latency may be far higher",
    "^": "the device lacks the precision, so another precision or the host is used",
    "~": "the model is unlike those the device was checked on, so its range is wider",
}


@dataclass(frozen=True)
class ModelLine:
    """One row of the table: a model in one variant, with a result for each device that it targets.

    A model may target only some of the run's devices.
    """

    label: str
    cells: tuple[ResultRow, ...]
    judge: Callable[[ResultRow], Eligibility]

    @cached_property
    def eligibility(self) -> dict[str, Eligibility]:
        """Return each result's eligibility, by device name.

        This is computed lazily, because the index page reads many runs and never needs it.
        """
        return {cell.device: self.judge(cell) for cell in self.cells}

    def cell_on(self, device: str) -> ResultRow | None:
        """Return the model's result on the device, or None if the model does not target that device."""
        return next((cell for cell in self.cells if cell.device == device), None)

    @cached_property
    def fastest_devices(self) -> list[str]:
        """Return the fastest eligible device, or several if they tie.

        The list is empty if fewer than two devices have a latency, since there is then nothing to compare.
        """
        latencies_ms = {cell.device: cell.latency_ms for cell in self.cells if cell.latency_ms is not None}
        rivals = contenders(
            (cell.device for cell in self.cells if cell.status == "ok"),
            lambda device: self.eligibility[device].research_design,
        )
        devices = [device for device in rivals if self.eligibility[device].qualifies]
        least_ms = min((latencies_ms[device] for device in devices), default=None)
        return [device for device in devices if latencies_ms[device] == least_ms and len(latencies_ms) > 1]

    @property
    def refusing_devices(self) -> list[str]:
        return [cell.device for cell in self.cells if cell.is_refused]

    @property
    def cautions(self) -> list[str]:
        """Return warnings that a pass was rolled back, or that the frozen model differs from the original."""
        return [*self.rollbacks, *self.deliberate_changes]

    @property
    def rollbacks(self) -> list[str]:
        return [f"rolled back {step}" for step in self.cells[0].rolled_back]

    @property
    def deliberate_changes(self) -> list[str]:
        """Return a note if the frozen model's outputs differ from the original's.

        Such a model is simulated only if a plug-in changed the outputs on purpose.
        """
        first = self.cells[0]
        differs = first.verified == "different" and any(cell.status == "ok" for cell in self.cells)
        return [first.verification_note or "differs from the original"] if differs else []


@dataclass(frozen=True)
class ModelFailure:
    """One error of a model, with all the devices on which it occurred."""

    label: str
    where: str
    error: str


@dataclass(frozen=True)
class Overview:
    devices: tuple[str, ...]
    lines: tuple[ModelLine, ...]
    failures: tuple[ModelFailure, ...]
    legend: dict[str, str]
    research_designs: tuple[str, ...]

    @property
    def is_ragged(self) -> bool:
        """Return whether some model targets only some of the devices, which leaves gaps in the table."""
        return any(len(line.cells) < len(self.devices) for line in self.lines)

    @property
    def devices_without_verdict(self) -> list[str]:
        """Return the devices on which it is unknown whether some model compiles."""
        found = {cell.device for line in self.lines for cell in line.cells if cell.is_verdict_unknown}
        return [device for device in self.devices if device in found]


def overview_of(
    rows: Sequence[ResultRow], manifest: Manifest | None = None, pairs: Sequence[PairRecord] = ()
) -> Overview:
    """Arrange the result rows by model and device.

    `manifest` supplies the budgets, the order of the devices, and which devices are research designs. `pairs`
    supplies the layers, which show whether the host did all of a model's work.
    """
    described = manifest.devices if manifest else {}
    devices = tuple(dict.fromkeys([*described, *(row.device for row in rows)]))
    research = tuple(name for name, keys in described.items() if is_research_design(keys))
    layers = {pair.key: pair.layers for pair in pairs}

    def eligibility(row: ResultRow) -> Eligibility:
        budget = manifest.budget_of(row) if manifest else Budget()
        return eligibility_of(row, budget, layers.get(row.key, ()), research_design=row.device in research)

    several_variants = len({row.variant for row in rows}) > 1
    cells: dict[tuple[str, str], list[ResultRow]] = defaultdict(list)
    for row in rows:
        cells[row.model, row.variant].append(row)
    lines = tuple(
        ModelLine(
            f"{model} ({variant})" if several_variants else model,
            tuple(sorted(found, key=lambda row: devices.index(row.device))),
            eligibility,
        )
        for (model, variant), found in cells.items()
    )
    used = {mark for row in rows for mark in marks(row)}
    return Overview(
        devices=devices,
        lines=lines,
        failures=tuple(failure for line in lines for failure in _failures(line, len(devices))),
        legend={mark: meaning for mark, meaning in MARK_MEANINGS.items() if mark in used},
        research_designs=research,
    )


def marks(row: ResultRow) -> str:
    """Return the one-character marks of the caveats on a result's latency. `MARK_MEANINGS` explains each."""
    if row.is_refused:
        return ""
    applies = (
        row.fallback_ops,
        row.fits is False,
        row.uncounted_ops,
        row.missing_precisions,
        row.outside_evidence,
    )
    return "".join(mark for mark, found in zip(MARK_MEANINGS, applies, strict=True) if found)


def _failures(line: ModelLine, device_count: int) -> list[ModelFailure]:
    devices: dict[str, list[str]] = defaultdict(list)
    for cell in line.cells:
        if cell.error is not None:
            devices[cell.error].append(cell.device)
    return [
        ModelFailure(
            line.label, "every device" if len(names) == device_count > 1 else ", ".join(names), error
        )
        for error, names in devices.items()
    ]
