"""Which pairs need the advice of `advice_steps`, and how that joins their simulations. It loads no ONNX."""

from dataclasses import replace

from npusweep.analysis.advice.model_search import shortfalls
from npusweep.analysis.advice.rows import Advice, Attempt, Findings
from npusweep.devices.device import Device
from npusweep.formats.numbers import rounded
from npusweep.sweep.config.device_entries import EditedDevice
from npusweep.sweep.jobs.job_requests import AdviceTarget, ModelJob
from npusweep.sweep.runs.records import PairRecord


def advice_target(job: ModelJob, pair: PairRecord, device: Device) -> AdviceTarget | None:
    """None if the pair failed, or there is nothing more to try."""
    limits = job.spec.budget.on(device.name)
    if pair.simulation is None or not (pair.model.levers.groups or shortfalls(pair.simulation, limits)):
        return None
    return AdviceTarget(device, pair.simulation.latency_ms, limits)


def advised(
    job: ModelJob, pair: PairRecord, findings: Findings, edited: EditedDevice | None = None
) -> PairRecord:
    """The pair with all its advice, but for what its variant would override when pasted.

    `edited` is the device's entry in the sweep file, if that has keys of its own.
    """
    if (simulation := pair.simulation) is None:
        return pair
    attempts = [*findings.attempts, *pair.model.levers.untried]
    if findings.failure:
        attempts += [
            Attempt(change.action, "not tried, for a failure") for change, *_ in pair.model.levers.groups
        ]
        note = f"Part of the advice is missing, since trying changes failed: {findings.failure}"
        simulation = replace(simulation, notes=(*simulation.notes, note))
    if "precision" in job.fixed_keys:
        overridden = [one for one in simulation.advice if "precision" in one.entry]
        why = "saves {} ms, but the variant or `--precision` would override it"
        attempts += [Attempt(one.action, why.format(rounded(one.saving_ms))) for one in overridden]
        simulation = replace(
            simulation, advice=tuple(one for one in simulation.advice if one not in overridden)
        )
    simulation = simulation.with_findings(replace(findings, attempts=tuple(attempts)))
    if edited is not None:
        respelled = (_respelled(one, edited) if one.scope == "device" else one for one in simulation.advice)
        simulation = replace(simulation, advice=tuple(respelled))
    return replace(pair, simulation=simulation)


def _respelled(advice: Advice, edited: EditedDevice) -> Advice:
    """An entry with keys of its own has a `name` already, or is named after its values."""
    keys = {key: value for key, value in advice.entry.items() if key != "name"}
    return replace(advice, entry=edited.as_typed(keys))
