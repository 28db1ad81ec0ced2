"""Read a CSV file of measured latencies."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, get_args

from npusweep.analysis.calibration.summary_rows import without_summaries
from npusweep.devices.evidence import EvidenceKind
from npusweep.errors import ConfigError
from npusweep.formats.csv_table import CsvRow, read_table
from npusweep.formats.typed_names import fold_key, suggestion
from npusweep.ir.precision import Precision, precision_named

# The measured graph is the network's file, or is only near to it. Or it is one of npusweep's own models: a
# probe of a few kinds of work, or a network that checks the fit.
GraphKind = Literal["same", "near", "probe", "check"]

_GRAPHS: dict[str, GraphKind] = {"near": "near", "probe": "probe", "check": "check"}
_EVIDENCE: dict[str, EvidenceKind] = {"measured": "measured", "vendor_estimate": "vendor-estimate"}
_OPTIONAL_COLUMNS = (
    "layer",
    "batch",
    "precision",
    "family",
    "zero_weights",
    "io_layouts",
    "device",
    "evidence",
    "harness",
)
LATENCY_RANGE_MS = (1e-9, 1e9)


@dataclass(frozen=True)
class Measurement:
    """The measured time of one batch in a whole network, or in the layers whose names match `layer`."""

    network: str
    latency_ms: float
    layer: str | None
    batch: int | None
    zero_weights: float | None
    free_io_layouts: bool
    evidence: EvidenceKind
    row: CsvRow
    precision: Precision | None = None
    family: str | None = None
    # Whether `latency_ms` was derived from `fps`. On a dataflow chip, that says little about the real
    # latency.
    is_rate: bool = False
    # For a row that gives both a latency and `fps`, the time per batch that its `fps` implies.
    rate_ms: float | None = None
    graph: GraphKind = "same"
    # The program that took the time, if it adds a fixed cost of its own.
    harness: str | None = None


def read_measurements(
    path: Path,
    device_name: str,
    precision: Precision | None = None,
    is_network: Callable[[str], bool] = lambda _: False,
    on_untimed: Callable[[str], None] = lambda _: None,
) -> list[Measurement]:
    """Read the measurements in a CSV file, or raise `ConfigError`.

    If the file's `device` column names several devices, rows for other devices than `device_name` are
    dropped. `precision` is the default for rows that give none. A summary row such as `Total` is skipped,
    unless `is_network` says that a network has that name. A probe without a time is skipped too, and its
    name is passed to `on_untimed`.
    """
    table = read_table(path, "network")
    table = replace(table, rows=without_summaries(table.rows, is_network))
    if not {"latency_ms", "fps"} & set(table.columns):
        raise ConfigError(
            f"{path}: needs a `latency_ms` or an `fps` column, but has {', '.join(table.columns)}."
        )
    for column in set(table.columns) - {"network", "latency_ms", "fps", *_OPTIONAL_COLUMNS}:
        # Unknown columns are allowed, but not one that looks like a misspelling of an optional column, since
        # ignoring that would silently change what the rows mean.
        if hint := suggestion(column, set(_OPTIONAL_COLUMNS) - set(table.columns)):
            raise ConfigError(f"{path}: unknown column `{column}`.{hint}")
    table = replace(table, rows=[row for row in table.rows if not _is_untimed_probe(row, on_untimed)])
    numbers = zip(*map(table.numbers, ("latency_ms", "fps", "batch", "zero_weights")), strict=True)
    measurements = [_measurement(row, *values) for row, values in zip(table.rows, numbers, strict=True)]
    devices = {fold_key(row.cells.get("device", "")) for row in table.rows}
    if len(devices) > 1:
        wanted = ("", fold_key(device_name))
        measurements = [one for one in measurements if fold_key(one.row.cells.get("device", "")) in wanted]
    if not measurements:
        raise ConfigError(f"{path}: has no measurements{f' for {device_name}' if table.rows else ''}.")
    return [replace(one, precision=one.precision or precision) for one in measurements]


def _is_untimed_probe(row: CsvRow, on_untimed: Callable[[str], None]) -> bool:
    is_probe = fold_key(row.cells.get("graph", "")) in ("probe", "check")
    if is_untimed := is_probe and not row.cells.keys() & {"latency_ms", "fps"}:
        on_untimed(row.cells.get("network", ""))
    return is_untimed


def _measurement(
    row: CsvRow, latency_ms: float | None, fps: float | None, batch: float | None, zero_weights: float | None
) -> Measurement:
    if "network" not in row.cells:
        raise row.error("network: is empty.")
    if batch is not None and not (batch.is_integer() and 1 <= batch <= 1e6):
        raise row.error(f"batch: should be a whole number from 1 to 1,000,000, not {batch:g}.")
    if zero_weights is not None and not 0 <= zero_weights <= 1:
        raise row.error(f"zero_weights: should be a share from 0 to 1, not {zero_weights:g}.")
    if fps is not None and fps <= 0:
        raise row.error(f"fps: should be above 0, not {fps:g}.")
    is_rate, rate_ms = latency_ms is None, 1000 * (batch or 1) / fps if fps else None
    if latency_ms is None:
        latency_ms, rate_ms = rate_ms, None
    if latency_ms is None:
        raise row.error("has neither latency_ms nor fps.")
    if not LATENCY_RANGE_MS[0] <= latency_ms <= LATENCY_RANGE_MS[1]:
        raise row.error(f"latency_ms: should be above 0 and at most 1e9, not {latency_ms:g}.")
    evidence = _EVIDENCE.get(fold_key(row.cells.get("evidence", "measured")))
    if evidence is None:
        raise row.error(f"evidence: should be measured or vendor-estimate, not '{row.cells['evidence']}'.")
    io_layouts = fold_key(row.cells.get("io_layouts", "model"))
    if io_layouts not in ("model", "free"):
        raise row.error(f"io_layouts: should be model or free, not '{row.cells['io_layouts']}'.")
    try:
        precision = precision_named(row.cells["precision"]) if "precision" in row.cells else None
    except ConfigError as failure:
        raise row.error(f"precision: {failure}") from None
    graph = fold_key(row.cells.get("graph", "same"))
    # Any other text is allowed, such as a file's name, but not a misspelling of these words.
    if graph not in get_args(GraphKind) and (hint := suggestion(graph, _GRAPHS)):
        raise row.error(f"graph: '{row.cells['graph']}' has no meaning.{hint}")
    size = None if batch is None else int(batch)
    return Measurement(
        row.cells["network"],
        latency_ms,
        row.cells.get("layer"),
        size,
        zero_weights,
        io_layouts == "free",
        evidence,
        row,
        precision,
        row.cells.get("family", "").casefold() or None,
        is_rate,
        rate_ms,
        _GRAPHS.get(graph, "same"),
        row.cells.get("harness", "").casefold() or None,
    )
