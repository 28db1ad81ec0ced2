"""Count the cycles of a GPU's kernel, assuming that all its data is in the shared cache."""

from npusweep.compiler.plan.work import Loops, Work
from npusweep.compiler.rounding import ceil_div, round_up
from npusweep.compiler.timing.gpu.keys import GpuHardware
from npusweep.compiler.timing.work_times import Parts, overlapped, product_kind, total, vector_kind
from npusweep.devices.work_kinds import WorkKind
from npusweep.ir.precision import WIDTHS

# Tensor cores take the input channels in steps of this many bytes. An image's few channels have a kernel of
# their own, with a shorter step.
_DEPTH_STEP_BYTES, _IMAGE_CHANNEL_STEP = 32, 4
# The instructions that a lane spends on an element, including its address, its load and its store.
_INSTRUCTIONS: dict[WorkKind, float] = {
    "output-stage": 8,
    "product-outputs": 8,
    "fused-add": 4,
    "table": 8,
    "softmax": 24,
    "normalization": 24,
    "bilinear-resize": 32,
    "transpose": 24,
    "conversion": 24,
    "pixel-shuffle": 24,
}
_PLAIN_INSTRUCTIONS = 12
# The instructions for one tap of a window that plain lanes compute: a load and an operation.
_TAP_INSTRUCTIONS = 2


class KernelTimes:
    """The arithmetic of one layer's kernel on one GPU."""

    def __init__(self, work: Work, hardware: GpuHardware) -> None:
        self._work, self._hardware = work, hardware
        self._widths = WIDTHS[work.precision]
        self._speed = hardware.rates.get(work.precision, 1)

    def parts(self) -> Parts:
        work = self._work
        parts = self._on_elements(vector_kind(work), work.elements) + self._on_elements(
            "table", work.table_elements
        )
        return sum(
            map(self._product, work.products),
            parts + self._on_lanes("pooling", work.pooled_taps * _TAP_INSTRUCTIONS),
        )

    def rated(self, kind: WorkKind, cycles: float) -> Parts:
        """Return the time of work that takes `cycles` at the rate 1, at the device's own rate."""
        return ((kind, cycles / self._hardware.work_rate(kind, self._work.precision)),) if cycles else ()

    def _on_lanes(self, kind: WorkKind, instructions: float) -> Parts:
        return self.rated(kind, instructions / (self._hardware.cores * self._hardware.lanes))

    def _on_elements(self, kind: WorkKind, elements: float) -> Parts:
        return self._on_lanes(kind, elements * _INSTRUCTIONS.get(kind, _PLAIN_INSTRUCTIONS))

    def _product(self, loops: Loops) -> Parts:
        kind, outputs = product_kind(loops, self._work), loops.pixels * loops.channels
        output_kind: WorkKind = "output-stage" if self._work.category == "convolution" else "product-outputs"
        instructions = outputs * loops.taps * loops.input_channels * _TAP_INSTRUCTIONS
        if loops.pixels == 1:
            # A single row reuses no weight, so plain lanes keep up with the memory. They take packed pairs.
            options = [self._on_lanes(kind, instructions / 4 / self._hardware.efficiency)]
        else:
            options = [self._on_lanes(kind, instructions / self._hardware.efficiency)]
        if not loops.depthwise:
            options += [self._in_tiles(loops, kind, *tile) for tile in self._hardware.tiles]
        return min(options, key=total) + self._on_elements(output_kind, outputs)

    def _in_tiles(self, loops: Loops, kind: WorkKind, rows: int, columns: int) -> Parts:
        """Return the time of a product whose tiles run in waves, with one tile on each core at a time.

        A tile multiplies all its rows and columns, even beyond the product's edge. It also reads both
        operands from the shared cache, which limits a small tile.
        """
        hardware, widths = self._hardware, self._widths
        step = _IMAGE_CHANNEL_STEP if kind == "first-layer" else _DEPTH_STEP_BYTES // widths.activation_bytes
        depth = loops.taps * round_up(loops.input_channels, step)
        tiles = loops.groups * ceil_div(loops.pixels, rows) * ceil_div(loops.output_channels, columns)
        steps = ceil_div(tiles, hardware.cores) * depth
        macs_per_cycle = hardware.macs_per_cycle * hardware.efficiency * self._speed
        read_bytes = rows * widths.activation_bytes + columns * widths.weight_bits / 8
        return overlapped(
            self.rated(kind, steps * rows * columns / macs_per_cycle),
            self.rated("sram", steps * read_bytes / hardware.sram_bytes_per_cycle),
        )
