"""Build tables of a compiled plan: its fused groups, partitions, cascades, and buffers at peak memory."""

from collections.abc import Iterable

from npusweep.compiler.plan.outline import PlanOutline
from npusweep.report.content.figures import count, size
from npusweep.report.content.listings import Listing

_MOST_ROWS = 10


def plan_listings(plan: PlanOutline, processor: str) -> list[Listing]:
    """Return the tables that have rows. The partitions are omitted if nothing runs on the host."""
    uses_host = any(partition.unit == "host" for partition in plan.partitions)

    def named(unit: str) -> str:
        # A plan calls any processor but the host "npu", whereas the tables of layers name the real one.
        return processor.lower() if unit == "npu" else unit

    listings = (
        _listing(
            "Groups",
            ("Operators", "Unit", "Runs as", "Count"),
            1,
            (
                (" + ".join(kind.operators), named(kind.unit), kind.runs_as or "one layer", count(kind.count))
                for kind in plan.groups
            ),
        ),
        _listing(
            "Partitions",
            ("Unit", "From", "To", "Layers"),
            1,
            (
                (named(one.unit), one.first_layer, one.last_layer, count(one.layer_count))
                for one in plan.partitions
                if uses_host
            ),
        ),
        _listing(
            "Cascades",
            ("From", "To", "Layers", "Rows at a time", "Rolling buffers"),
            3,
            (
                (
                    one.first_layer,
                    one.last_layer,
                    count(one.layer_count),
                    count(one.stripe_rows),
                    size(one.rolling_bytes),
                )
                for one in plan.cascades
            ),
        ),
        _listing(
            f"Buffers on chip at the peak, during {plan.peak_layer}",
            ("Buffer", "Holds", "Size"),
            1,
            ((one.name, one.holds, size(one.bytes)) for one in plan.peak_buffers),
        ),
    )
    return [listing for listing in listings if listing.rows]


def _listing(
    title: str, columns: tuple[str, ...], numeric_count: int, rows: Iterable[tuple[str, ...]]
) -> Listing:
    """Return a table cut to `_MOST_ROWS` rows, whose last `numeric_count` columns are aligned right."""
    every = tuple(rows)
    if len(every) > _MOST_ROWS:
        title += f" (first {_MOST_ROWS} of {len(every):,})"
    return Listing(title, columns, frozenset(columns[-numeric_count:]), every[:_MOST_ROWS])
