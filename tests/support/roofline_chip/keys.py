from npusweep.devices.hardware import Hardware
from npusweep.formats.field_types import Count, NonNegative


class RooflineHardware(Hardware):
    FITTABLE_KEYS = (*Hardware.FITTABLE_KEYS, "launch_cycles")

    lanes: Count
    launch_cycles: NonNegative = 0

    @property
    def peak_macs_per_cycle(self):
        return self.lanes
