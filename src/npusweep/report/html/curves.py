"""Each model's latency against a device key that the sweep varies, and where the model stops fitting."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from npusweep.report.content.overview import ModelLine
from npusweep.sweep.config.device_entries import Curve


@dataclass(frozen=True)
class ModelCurve:
    """One entry for each of the curve's values. A pair that failed, or is no target, has no latency."""

    name: str
    latencies_ms: tuple[float | None, ...]
    misfits: tuple[bool, ...]


@dataclass(frozen=True)
class Plot:
    device: str
    key: str
    values: tuple[float, ...]
    series: tuple[ModelCurve, ...]

    def misfit_text(self, series: ModelCurve) -> str | None:
        """Such as "doesn't fit at 32 to 128, unlike at 256"; None if there is no such value."""
        if not any(series.misfits):
            return None
        simulated = [
            (value, misfit)
            for value, latency_ms, misfit in zip(
                self.values, series.latencies_ms, series.misfits, strict=True
            )
            if latency_ms is not None
        ]
        spans: dict[bool, list[str]] = {True: [], False: []}
        for misfit, points in groupby(simulated, key=lambda point: point[1]):
            first, *rest = (f"{value:,.12g}" for value, _ in points)
            spans[misfit].append(f"{first} to {rest[-1]}" if rest else first)
        text = f"doesn't fit at {' or '.join(spans[True])}"
        return f"{text}, unlike at {' or '.join(spans[False])}" if spans[False] else text


def curve_plots(curves: Sequence[Curve], lines: Sequence[ModelLine]) -> list[Plot]:
    """Those on which some model has a latency."""
    plots = (
        Plot(
            curve.device,
            curve.key,
            tuple(value for value, _ in curve.points),
            tuple(one for line in lines if any((one := _series(curve, line)).latencies_ms)),
        )
        for curve in curves
    )
    return [plot for plot in plots if plot.series]


def _series(curve: Curve, line: ModelLine) -> ModelCurve:
    cells = [line.cell_on(device) for _, device in curve.points]
    return ModelCurve(
        line.label,
        tuple(cell.latency_ms if cell else None for cell in cells),
        tuple(cell is not None and cell.fits is False for cell in cells),
    )
