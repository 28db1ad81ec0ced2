"""Notes on what the energy figure leaves out."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from npusweep.compiler.plan.plan import Plan
from npusweep.devices.device import Device


@dataclass(frozen=True, slots=True)
class NoEnergyFigures:
    kind: Literal["no-energy-figures"] = "no-energy-figures"

    def __str__(self) -> str:
        return "No energy is given, because the device has no `energy` figures."


@dataclass(frozen=True, slots=True)
class EnergyTermsMissing:
    keys: tuple[str, ...]
    kind: Literal["energy-terms-missing"] = "energy-terms-missing"

    def __str__(self) -> str:
        return f"The energy leaves out the terms that the device has no figure for: {', '.join(self.keys)}."


@dataclass(frozen=True, slots=True)
class OneMacEnergy:
    """The device gives the energy of a MAC for one precision, and the model also uses another."""

    precision: str
    kind: Literal["one-mac-energy"] = "one-mac-energy"

    def __str__(self) -> str:
        return f"Every MAC is given the device's energy for {self.precision}, even in another precision."


@dataclass(frozen=True, slots=True)
class HostEnergyMissing:
    kind: Literal["host-energy-missing"] = "host-energy-missing"

    def __str__(self) -> str:
        return "The energy leaves out the operators that run on the host CPU."


EnergyNote: TypeAlias = NoEnergyFigures | EnergyTermsMissing | OneMacEnergy | HostEnergyMissing


def energy_notes(plan: Plan, device: Device) -> Iterator[EnergyNote]:
    if device.energy is None:
        yield NoEnergyFigures()
        return
    if missing := tuple(key for key, value in device.energy if value is None):
        yield EnergyTermsMissing(missing)
    usual = device.hardware.precision
    if device.energy.mac_pj and any(
        group.work.precision != usual for group in plan.groups if group.work.macs
    ):
        yield OneMacEnergy(usual)
    if any(group.fallback_reason for group in plan.groups):
        yield HostEnergyMissing()
