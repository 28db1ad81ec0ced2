"""The cost of converting a tensor from one layout to another."""

from itertools import pairwise
from typing import Any

from npusweep.compiler.layout.extent import Extent
from npusweep.compiler.plan.plan import Place
from npusweep.compiler.plan.work import Unit, Work
from npusweep.compiler.timing.cost import FREE, Cost
from npusweep.compiler.timing.host import handover_cost, host_cost
from npusweep.compiler.timing.model import TimingModel
from npusweep.devices.data_layout import DataLayout
from npusweep.devices.hardware import Hardware
from npusweep.ir.precision import WIDTHS, Precision


def conversion_cost(
    extent: Extent, source: DataLayout, target: DataLayout, place: Place, timing: TimingModel[Any]
) -> tuple[Unit, Cost]:
    """Return the unit that converts a tensor, and the cost. The copy is in the same memory as the original.

    The NPU converts the tensor if it uses that tensor and supports Transpose. Otherwise the host converts it.
    """
    hardware = timing.hardware
    if extent.same_bytes(source, target):
        return "npu", FREE
    work = Work("movement", _copying_precision(extent, hardware), elements=extent.elements, case="conversion")
    if not (place.on_npu and timing.device.toolchain.supports("Transpose")):
        moved_bytes = extent.bytes_in(source) + extent.bytes_in(target)
        cost = host_cost(work, moved_bytes, hardware, sram_bytes=moved_bytes if place.on_chip else 0)
        if not place.on_host:
            cost = cost.then(handover_cost(extent.bytes_in(source), hardware))
            cost = cost.then(handover_cost(extent.bytes_in(target), hardware))
        return "host", cost
    # A blocked layout converts only to and from channels-last, so channels-first needs a second pass.
    route = [source, target]
    if source.blocked != target.blocked and (source.channels_first or target.channels_first):
        route.insert(1, DataLayout.NHWC)
    cost = FREE
    for before, after in pairwise(route):
        if not extent.same_bytes(before, after):
            cost = cost.then(
                timing.copy_cost(work, extent, before, after, place.on_chip).rated(work, hardware)
            )
    return "npu", cost


def _copying_precision(extent: Extent, hardware: Hardware) -> Precision:
    """Return a precision whose activations are as wide as the tensor's elements.

    A copy depends only on that width.
    """
    as_wide = (one for one in hardware.rates if WIDTHS[one].activation_bytes == extent.element_bytes)
    return next(as_wide, hardware.precision)
