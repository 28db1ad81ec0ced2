"""The prior of a group of sibling devices' work rates: which rates tend to be off together, and how far.

The logarithm of a rate is its starting value plus a sum of *effects*. Each effect is normally distributed
around zero, and applies to some kinds of work on some devices in some precisions. So siblings share what is
learned about a kind of work, and yet each may differ a little where its own measurements say so.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from npusweep.devices.device import Device
from npusweep.devices.work_kinds import ANY_PRECISION, ENGINE_DEVIATION, SCATTER_SHARE, WORK_KINDS, WorkKind
from npusweep.ir.precision import Precision

# The standard deviations of the effects that `WORK_KINDS` and `ENGINE_DEVIATION` don't give.
_WHOLE_DEVICE, _KIND_ON_DEVICE, _KIND_IN_PRECISION = 0.4, 0.15, 0.35
# The cores of one design differ this much between boards, by a power mode or by how well threads scale.
_WHOLE_BOARD = 0.2
# Work whose times were matched to the vendor's compiler keeps its rate, and this share of its scatter.
_KNOWN_SHARE = 0.15
# The prior of a harness's fixed cost, such as that of a call from Python: its median, the standard deviation
# of its logarithm, and its scatter between networks.
HARNESS_MS, _HARNESS_DEVIATION, _HARNESS_SCATTER = 0.5, 1.0, 0.2

Numbers: TypeAlias = NDArray[np.float64]


class Setting(NamedTuple):
    """One device of the group, by its position, in one of its precisions."""

    device: int
    precision: Precision


class RatePriors:
    """The priors of some sibling devices.

    Each array has a row per setting. It has a column for each kind of work, and then one for each harness,
    whose fixed cost is fitted like one more kind of work that takes `HARNESS_MS` at the rate 1.
    """

    def __init__(
        self, devices: Sequence[Device], harnesses: Sequence[str] = (), *, alike: bool = False
    ) -> None:
        """If the devices are `alike`, only their cores' speed may differ, by one factor each."""
        self._harnesses, self._alike = harnesses, alike
        self.settings = [
            Setting(at, one) for at, device in enumerate(devices) for one in device.hardware.rates
        ]
        chips = [(devices[one.device], one.precision) for one in self.settings]
        # The logarithms of the rates that a fit starts from, and of those that it may not exceed.
        rates = [[one.hardware.work_rate(kind, at) for kind in WORK_KINDS] for one, at in chips]
        ceilings = [list(map(one.hardware.highest_work_rate, WORK_KINDS)) for one, _ in chips]
        self.start = self._with_harnesses(np.log(rates), 0)
        self.ceilings = self._with_harnesses(np.log(ceilings), np.inf)
        self._is_known = np.array([[kind in one.known_work for kind in WORK_KINDS] for one, _ in chips])
        # The standard deviation of each rate's logarithm between one network and another.
        priors = [one.prior_deviation for one in WORK_KINDS.values()]
        scatter = SCATTER_SHARE * np.where(self._is_known, _KNOWN_SHARE, 1) * priors
        self.scatter = self._with_harnesses(scatter, _HARNESS_SCATTER)

    def _with_harnesses(self, of_work: Numbers, value: float) -> Numbers:
        return np.pad(of_work, ((0, 0), (0, len(self._harnesses))), constant_values=value)

    def effects(self, measured: Sequence[Setting]) -> csr_array:
        """Return the matrix that turns standard normal effects into changes of the rates' logarithms.

        It has a row for each setting and each of the columns, which vary fastest. Devices and
        precisions get effects of their own only if the measurements cover several of them.
        """
        several_devices = len({one.device for one in measured}) > 1
        several_precisions = len({one.precision for one in measured}) > 1
        columns: dict[tuple[object, ...], int] = {}
        width = self.start.shape[1]
        entries = [
            (deviation, at * width + row, columns.setdefault(effect, len(columns)))
            for at, setting in enumerate(self.settings)
            for row, kind in enumerate(WORK_KINDS)
            if not self._is_known[at, row]
            for effect, deviation in _effects(setting, kind, several_devices, several_precisions, self._alike)
        ]
        entries += [
            (_HARNESS_DEVIATION, at * width + row, columns.setdefault(("harness", name), len(columns)))
            for at in range(len(self.settings))
            for row, name in enumerate(self._harnesses, len(WORK_KINDS))
        ]
        deviations, rows, places = np.array(entries).reshape(-1, 3).T
        return csr_array(
            (deviations, (rows.astype(int), places.astype(int))), (self.start.size, max(1, len(columns)))
        )


def _effects(
    setting: Setting, kind: WorkKind, several_devices: bool, several_precisions: bool, alike: bool
) -> Iterator[tuple[tuple[object, ...], float]]:
    """Yield the name and the standard deviation of each effect that applies to one rate."""
    (device, precision), (engine, prior_deviation, _) = setting, WORK_KINDS[kind]
    if alike:
        if engine != "memory":
            yield ("board", device), _WHOLE_BOARD
        device, several_devices = 0, False
    yield (kind,), prior_deviation
    yield (device,), _WHOLE_DEVICE
    yield (device, engine), ENGINE_DEVIATION
    if several_devices:
        yield (device, kind), _KIND_ON_DEVICE
    if several_precisions and kind not in ANY_PRECISION:
        yield (precision, engine), ENGINE_DEVIATION
        yield (precision, kind), _KIND_IN_PRECISION
        if several_devices and engine == "array":
            # Siblings may have more or fewer of the array's units for one type of number.
            yield (device, precision), ENGINE_DEVIATION
