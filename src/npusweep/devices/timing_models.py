"""The registry of timing models. Each one lies in a folder of its own under `compiler/timing`.

A timing model is named here as text and imported when a device first needs it. That way this room does not
depend on the compiler, and reading a device file imports only the model's keys.
"""

from pkgutil import resolve_name
from typing import NamedTuple

from npusweep.devices.hardware import Hardware


class TimingModelEntry(NamedTuple):
    """Where to import a timing model from: a package with the modules `keys` and `model`."""

    package: str
    # The subclass of `Hardware` in `keys`, and the subclass of `TimingModel` in `model`.
    hardware_class: str
    model_class: str

    @property
    def hardware(self) -> type[Hardware]:
        schema: type[Hardware] = resolve_name(f"{self.package}.keys:{self.hardware_class}")
        return schema


# The key of each entry is the value of `timing` in a device file.
TIMING_MODELS = {
    "tiled": TimingModelEntry("npusweep.compiler.timing.tiled", "TiledHardware", "TiledTiming"),
    "blocks": TimingModelEntry("npusweep.compiler.timing.blocks", "BlockHardware", "BlockTiming"),
    "streaming": TimingModelEntry(
        "npusweep.compiler.timing.streaming", "StreamingHardware", "StreamingTiming"
    ),
    "cpu": TimingModelEntry("npusweep.compiler.timing.cpu", "CpuHardware", "CpuTiming"),
    "gpu": TimingModelEntry("npusweep.compiler.timing.gpu", "GpuHardware", "GpuTiming"),
}
