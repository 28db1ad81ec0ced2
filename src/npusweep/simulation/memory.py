"""Which activations stay on chip, by their lifetimes, and how much memory the model needs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from npusweep.devices.device import Device
from npusweep.operators import kinds
from npusweep.plan.work import element_bytes
from npusweep.simulation.steps import Step
from npusweep.timing.conversions import Place
from npusweep.timing.cost import Unit


@dataclass(frozen=True)
class Memory:
    places: dict[str, Place]
    # The unit that wrote each tensor's bytes; None for the model's inputs.
    writers: dict[str, Unit | None]
    # Live activations during each step.
    on_chip_bytes: list[int]
    off_chip_bytes: list[int]


@dataclass
class _Buffer:
    """The memory of a tensor, of its views, and of the parts that are written into it."""

    names: list[str]
    bytes: int
    first_step: int
    last_step: int
    on_npu: bool = False
    on_host: bool = False


def plan_memory(steps: Sequence[Step], device: Device) -> Memory:
    """A buffer stays on chip if it always fits beside all smaller ones.

    That leaves some room unused, but unlike first-fit it never evicts a buffer because the SRAM grew.
    """
    buffers, writers = _buffers(steps, device)
    rivals, on_chip, off_chip = (np.zeros(len(steps), object) for _ in range(3))
    places = {}
    for buffer in sorted(buffers, key=lambda buffer: buffer.bytes):
        life = slice(buffer.first_step, buffer.last_step + 1)
        stays = device.activations_stay_on_chip and (device.io_on_chip or not buffer.on_host)
        if stays:
            rivals[life] += buffer.bytes
            stays = rivals[life].max() <= device.sram_kib * 1024
        (on_chip if stays else off_chip)[life] += buffer.bytes
        places.update(dict.fromkeys(buffer.names, Place(stays, buffer.on_npu, buffer.on_host)))
    return Memory(places, writers, on_chip.tolist(), off_chip.tolist())


def _buffers(steps: Sequence[Step], device: Device) -> tuple[list[_Buffer], dict[str, Unit | None]]:
    owner: dict[str, _Buffer] = {}
    writers: dict[str, Unit | None] = {}
    for index, step in enumerate(steps):
        for tensor in step.outputs:
            size = tensor.elements * element_bytes(tensor, device)
            renames = step.unit is None and step.inputs
            writers[tensor.name] = writers[step.inputs[0].name] if renames else step.unit
            buffer = owner[step.inputs[0].name] if renames else _Buffer([], size, index, index)
            buffer.names.append(tensor.name)
            buffer.bytes = max(buffer.bytes, size)
            owner[tensor.name] = buffer
            for part in step.inputs[1:] if renames else ():
                _merge(owner[part.name], buffer, owner)
        at_boundary = isinstance(step.main.kind, kinds.Input | kinds.Output)
        for tensor in (*step.inputs, *step.outputs):
            buffer = owner[tensor.name]
            buffer.last_step = (
                len(steps) - 1 if isinstance(step.main.kind, kinds.Output) else max(buffer.last_step, index)
            )
            buffer.on_npu |= step.unit == "npu"
            buffer.on_host |= step.unit == "host" or at_boundary
    return list({id(buffer): buffer for buffer in owner.values()}.values()), writers


def _merge(part: _Buffer, whole: _Buffer, owner: dict[str, _Buffer]) -> None:
    if part is not whole:
        whole.names += part.names
        whole.first_step = min(whole.first_step, part.first_step)
        whole.on_npu |= part.on_npu
        whole.on_host |= part.on_host
        owner.update(dict.fromkeys(part.names, whole))
