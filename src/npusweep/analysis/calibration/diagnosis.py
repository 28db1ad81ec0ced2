"""Explain a poor fit: which networks are off, what they have in common, and which parameters hit a bound."""

from collections.abc import Iterator, Sequence
from statistics import fmean, median

from npusweep.analysis.calibration.fit import Calibration
from npusweep.analysis.calibration.left_out import Prediction
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.devices.work_kinds import WORK_KINDS

# A fit is poor if its median or its mean error exceeds the first two limits. A single network is far off if
# its error exceeds the third.
POOR_MEDIAN_PERCENT, POOR_MEAN_PERCENT, FAR_OFF_PERCENT = 10, 15, 20
# A feature of the far-off networks explains nothing if more than this share of the others has it too.
_RARE_SHARE = 0.25
_MUCH_ON_HOST, _MUCH_WORK = 0.25, 0.15
_MOST_NAMED = 6
_SUSPECT_RATIO, _ODD_PROBE_RATIO = 20, 3


def diagnose(result: Calibration) -> list[str]:
    """Return a verdict on the fit, followed by a sentence for each clue. The list is empty for a good fit."""
    if not (predictions := result.predictions):
        return []
    errors = [abs(one.error_percent) for one in predictions]
    is_poor = median(errors) > POOR_MEDIAN_PERCENT or fmean(errors) > POOR_MEAN_PERCENT
    far_off = sum(error > FAR_OFF_PERCENT for error in errors)
    if not (is_poor or far_off):
        return []
    verdict = (
        f"the fit is poor: its median error is {median(errors):.0f}%, and its mean {fmean(errors):.0f}%."
        if is_poor
        else f"{far_off} of {len(errors)} measurements are predicted poorly."
    )
    # A poor fit may have no single network that is far off, so a lower threshold is used then.
    threshold = FAR_OFF_PERCENT if far_off else POOR_MEDIAN_PERCENT
    findings = [
        finding
        for words, sign in (("too fast", -1), ("too slow", 1))
        for finding in _about_side(predictions, words, sign, threshold)
    ]
    if all(one.traits.host_share > _MUCH_ON_HOST for one in predictions):
        findings.append(
            "Every network spends much time on the host: check the device's `operators` and `limits`."
        )
    return [verdict, *findings, *_about_bounds(result)]


def unit_warnings(result: Calibration) -> Iterator[str]:
    """Yield a warning if the measurements are so far from the device file that a fit would hide a mistake."""
    ratio = result.start_ratio
    if not 1 / _SUSPECT_RATIO < ratio < _SUSPECT_RATIO:
        distance = f"{ratio:,.0f} times" if ratio > 1 else f"1/{1 / ratio:,.0f} of"
        yield (
            f"the measurements are about {distance} what the device gave before the fit. "
            "Check that they are in milliseconds, and check the device's clock and cores."
        )


def probe_warnings(result: Calibration) -> Iterator[str]:
    """Yield a warning if the fitted device is far from some probes, which the fit has then mostly ignored."""
    costs = CostModel(result.device)
    far_off = [
        f"{probe.name} ({one.latency_ms:.3g} ms against {predicted_ms:.3g})"
        for probe in result.networks
        if probe.is_probe
        for graph in probe.graphs
        for one, predicted_ms in zip(graph.measurements, graph.quick_predictions_ms(costs), strict=True)
        if not 1 / _ODD_PROBE_RATIO < predicted_ms / one.latency_ms < _ODD_PROBE_RATIO
    ]
    if far_off:
        yield (
            f"the fitted device doesn't explain these probes: {_listed(far_off)}. Check their times, and "
            "whether the toolchain treats their layers as the device file says."
        )


def refusal_warnings(result: Calibration) -> Iterator[str]:
    """Yield a warning for each measured network that the device's own rules refuse."""
    for network in result.networks:
        if error := next(filter(None, (graph.compile_error for graph in network.graphs)), None):
            yield (
                f"{network.name} was measured, but by the device's rules {error}. The fit times such nodes "
                "on the host. Sweeps will refuse the network until you correct the device's `operators`, "
                "`limits` or `fallback`."
            )


def _about_side(predictions: Sequence[Prediction], words: str, sign: int, threshold: float) -> Iterator[str]:
    """Describe the networks whose error exceeds `threshold` in the direction of `sign`."""
    off = [one for one in predictions if sign * one.error_percent > threshold]
    if not off:
        return
    off.sort(key=lambda one: -abs(one.error_percent))
    yield f"Predicted {words}: {_listed([f'{one.label} ({one.error_percent:+.0f}%)' for one in off])}."
    others = [one for one in predictions if sign * one.error_percent <= threshold]
    who = "That network" if len(off) == 1 else "Those networks"
    if not others:
        yield (
            "All networks are off in one direction: check the device's clock and cores, "
            "and the unit of the measurements."
        )
    elif shared := _in_common(off, others):
        yield f"{who} {'has' if len(off) == 1 else 'have'} what the others mostly lack: {_listed(shared)}."
    else:
        yield (
            f"{who} can't be told from the others by operators, family, precision or size. "
            "Check the measurements."
        )


def _in_common(off: Sequence[Prediction], others: Sequence[Prediction]) -> list[str]:
    """Return the features that all the networks in `off` have, and that few of the others have."""
    theirs = [set(_features(one)) for one in others]
    everywhere = set.intersection(*(set(_features(one)) for one in off))
    shared = [
        feature
        for feature in _features(off[0])
        if feature in everywhere
        and sum(feature in features for features in theirs) <= _RARE_SHARE * len(theirs)
    ]
    macs, other_macs = ([one.traits.macs for one in group] for group in (off, others))
    if min(macs) > max(other_macs):
        shared.append("the most MACs")
    if max(macs) < min(other_macs):
        shared.append("the fewest MACs")
    return shared


def _features(prediction: Prediction) -> Iterator[str]:
    """Yield the features that may set a network apart from the others, the most informative first."""
    traits = prediction.traits
    if traits.host_share > _MUCH_ON_HOST:
        yield "much time on the host"
    yield f"precision {traits.precision}"
    for kind, share in sorted(traits.shares.items(), key=lambda item: -item[1]):
        if share > _MUCH_WORK and WORK_KINDS[kind].engine != "host":
            yield f"much time in {WORK_KINDS[kind].words}"
    if prediction.family:
        yield f"the family {prediction.family}"
    yield from sorted(prediction.operators)


def _about_bounds(result: Calibration) -> Iterator[str]:
    for key, side in result.at_bounds.items():
        yield (
            f"`{key}` ended at its {side} bound, {result.values[key]:g}. If the board could really be "
            "beyond that bound, widen the key's range under `calibration`. Otherwise the fit is making up "
            "for something that the device file gets wrong or leaves out."
        )


def _listed(items: Sequence[str]) -> str:
    more = f" and {len(items) - _MOST_NAMED} more" if len(items) > _MOST_NAMED else ""
    return ", ".join(items[:_MOST_NAMED]) + more
