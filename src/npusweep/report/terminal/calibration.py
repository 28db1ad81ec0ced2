"""Print the result of `npusweep calibrate`: the fitted parameters, and the error on each network."""

from collections.abc import Iterator
from math import isclose
from pathlib import Path

from rich.console import Console

from npusweep.analysis.calibration.diagnosis import probe_warnings, refusal_warnings, unit_warnings
from npusweep.analysis.calibration.fit import Calibration
from npusweep.analysis.ranges.trust import typical_spread
from npusweep.report.content.figures import number
from npusweep.report.content.listings import Listing
from npusweep.report.terminal.plain_text import say
from npusweep.report.terminal.tables import show_listing

_NOTABLE_CHANGE = 0.05


def show_calibration(console: Console, result: Calibration, path: Path) -> None:
    ranges = {str(key): limits for key, limits in (result.device.calibration or {}).items()}
    if result.values:
        rows = tuple(
            (key, f"{ranges[key].start:g}", f"{value:g}", _about_bound(result, key))
            for key, value in result.values.items()
        )
        show_listing(
            console,
            Listing("Fitted", ("Parameter", "Start", "Value", ""), frozenset({"Start", "Value"}), rows),
        )
        console.print()
    if result.adjusted:
        keys = ", ".join(
            f"{key} from {result.start.value_of(key)} to {to}" for key, to in result.adjusted.items()
        )
        say(console, f"Changed, because no work rate could explain the probes otherwise: {keys}.\n")
    for harness, time_ms in result.harness_ms.items():
        say(console, f"The harness {harness} adds {number(time_ms)} ms, which is no part of the device.\n")
    if result.untimed:
        say(console, f"Left out, because they have no time: {', '.join(result.untimed)}.\n")
    if changes := tuple(_changed_rates(result)):
        title = f"Fitted work rates that the measurements moved by over {_NOTABLE_CHANGE:.0%}"
        show_listing(
            console, Listing(title, ("Work", "Start", "Value"), frozenset({"Start", "Value"}), changes)
        )
        console.print()
    for reason in dict.fromkeys(result.unfitted.values()):
        keys = ", ".join(key for key, why in result.unfitted.items() if why == reason)
        say(console, f"Not fitted ({reason}): {keys}.\n")
    if result.predictions:
        numeric = ("Measured (ms)", "Predicted (ms)", "Error")
        checks = tuple(
            (
                one.label,
                number(one.measurement.latency_ms),
                number(one.predicted_ms),
                f"{one.error_percent:+.1f}%",
            )
            for one in result.predictions
        )
        show_listing(
            console,
            Listing(
                "Each network, predicted by a fit that left it out",
                ("Network", *numeric),
                frozenset(numeric),
                checks,
            ),
        )
        accuracy = result.device.evidence
        say(
            console,
            f"\nMean error {accuracy.mean_error_percent}%, median {accuracy.median_error_percent}%, "
            f"worst {accuracy.worst_error_percent}%.",
        )
        if spread := typical_spread(accuracy):
            low, high = spread.factors()
            left_out = "whole families" if result.leaves_out_families else "single networks"
            say(
                console,
                f"A typical latency gets a range of ×{low:.2f}–{high:.2f}, from the errors when "
                f"{left_out} are left out.",
            )
    for warning in (*unit_warnings(result), *probe_warnings(result), *refusal_warnings(result)):
        say(console, f"Warning: {warning}", "yellow")
    say(console, f"Wrote {path}")


def _changed_rates(result: Calibration) -> Iterator[tuple[str, str, str]]:
    for kind in result.device.evidence.work or ():
        before, after = (one.hardware.work_rate(kind) for one in (result.start, result.device))
        if not isclose(before, after, rel_tol=_NOTABLE_CHANGE):
            yield kind, f"{before:.3g}", f"{after:.3g}"


def _about_bound(result: Calibration, key: str) -> str:
    return f"at a bound ({result.at_bounds[key]})" if key in result.at_bounds else ""
