"""Build the table of the pairs that ran on dataflow chips."""

from collections.abc import Sequence

from npusweep.report.content.figures import count, number, span
from npusweep.report.content.listings import Listing
from npusweep.report.content.overview import ModelLine, marks


def dataflow_listing(lines: Sequence[ModelLine]) -> Listing:
    """Return a table of latency and throughput.

    A dataflow chip pipelines its inputs, so its throughput doesn't follow from its latency.
    """
    rows = tuple(
        (
            line.label,
            cell.device,
            marks(cell) + number(cell.latency_ms),
            span(cell.latency_low_ms, cell.latency_high_ms),
            number(cell.fps),
            count(cell.contexts),
        )
        for line in lines
        for cell in line.cells
        if cell.contexts is not None
    )
    columns = ("Model", "Device", "Latency (ms)", "Range (ms)", "Throughput (fps)", "Contexts")
    return Listing("Pipelined devices", columns, frozenset(columns[2:]), rows)
