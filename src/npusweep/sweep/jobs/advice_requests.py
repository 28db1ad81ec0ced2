"""Build a pair's request for advice, and add the answer to the pair's record."""

from dataclasses import replace

from npusweep.analysis.advice.outcome import Advice, AdviceOutcome
from npusweep.analysis.advice.targets import AdviceTarget, target_for, with_all_advice
from npusweep.analysis.preparation.model_job import ModelJob
from npusweep.devices.device import Device
from npusweep.sweep.config.device_entries import EditedDevice
from npusweep.sweep.runs.records import PairRecord


def advice_target(job: ModelJob, pair: PairRecord, device: Device) -> AdviceTarget | None:
    """Return the request for a pair's advice, or None if the pair failed or there is nothing more to try."""
    if pair.simulation is None:
        return None
    return target_for(job, pair.model.options, pair.simulation, device)


def advised(
    job: ModelJob, pair: PairRecord, outcome: AdviceOutcome, edited: EditedDevice | None = None
) -> PairRecord:
    """Return the pair with all of its advice.

    `edited` is the device's entry in the sweep file, if that entry changes any of the device's keys.
    """
    if pair.simulation is None:
        return pair
    simulation = with_all_advice(job, pair.model.options, pair.simulation, outcome)
    if edited is not None:
        advice = (_for_entry(one, edited) if one.scope == "device" else one for one in simulation.advice)
        simulation = replace(simulation, advice=tuple(advice))
    return replace(pair, simulation=simulation)


def _for_entry(advice: Advice, edited: EditedDevice) -> Advice:
    """Return advice about a device with its keys written as the device's entry in the sweep file has them.

    `name` is dropped, because an edited device either has a name already or is named after its values.
    """
    keys = {key: value for key, value in advice.entry.items() if key != "name"}
    return replace(advice, entry=edited.as_typed(keys))
