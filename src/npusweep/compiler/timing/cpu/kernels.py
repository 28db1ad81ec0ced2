"""Count the cycles that one core's kernels take over a layer, assuming that they never wait for memory.

The constants for vector kernels are rounded from our timings of single operators in onnxruntime 1.32, on an
x86 core with 512-bit vectors.
"""

from collections.abc import Iterator
from typing import NamedTuple

from npusweep.compiler.plan.work import Loops, Work
from npusweep.compiler.rounding import ceil_div, round_up
from npusweep.compiler.timing.work_times import Parts, main_kind, product_kind, scaled, vector_kind
from npusweep.devices.cpu import Cpu
from npusweep.devices.work_kinds import WorkKind
from npusweep.ir.precision import WIDTHS

# The simple operations for each element where it takes several, in a plain loop and in a vector kernel.
_PLAIN_OPERATIONS: dict[WorkKind, float] = {"softmax": 4, "normalization": 3}
_OPERATIONS: dict[WorkKind, float] = {"softmax": 4, "normalization": 6, "bilinear-resize": 8, "recurrent": 3}
# An activation function is a short polynomial. One that is built on Erf or a logarithm is a longer one.
_POLYNOMIAL_OPERATIONS, _LONG_POLYNOMIAL_OPERATIONS = 2, 6
# Each row of a softmax or a normalisation ends in sums across the lanes and a division.
_ROW_OPERATIONS = 12
# These kinds of work move one element at a time, at the cost of this many copies of a whole vector.
_SCATTERED_COPIES: dict[WorkKind, float] = {"transpose": 1.5, "conversion": 1, "pixel-shuffle": 6}
# A depthwise kernel needs at least this multiple of channels, however wide the vectors are.
_DEPTHWISE_PACK = 4
# It reuses fewer loads if it has a stride, and the two ends of each row take as long as this many MACs.
_STRIDE_SLOWDOWN, _ROW_END_MACS = 1.5, 90
# A kernel that keeps only one vector of output channels loads an input for each MAC, and is this much slower.
_ONE_VECTOR_SLOWDOWN = 1.3
# The sides of the output tiles that Winograd's transform may use, and its additions per transformed element.
_WINOGRAD_SIDES, _WINOGRAD_ADDITIONS = (2, 4, 6), 6


class Kernel(NamedTuple):
    """One way to run a layer, with its cycles on one core."""

    parts: Parts
    # The factor by which the kernel enlarges the weights.
    weight_growth: float = 1
    # Whether the prefetcher keeps ahead of the kernel, as it does if the kernel reads in order or is slow.
    is_prefetched: bool = False


def kernels_of(work: Work, cpu: Cpu, speed: float) -> list[Kernel]:
    """Return the ways to run a layer. `speed` is the factor by which its precision speeds up MACs."""
    return [_plain_loop(work, cpu, speed)] if cpu.lanes == 1 else list(_VectorKernels(work, cpu, speed))


def _plain_loop(work: Work, cpu: Cpu, speed: float) -> Kernel:
    """Return the kernel that takes one element at a time, and so pads and rearranges nothing."""
    kind = vector_kind(work)
    per_element = cpu.cycles_per_copied_element if work.category == "movement" else cpu.cycles_per_element
    parts: Parts = (
        (main_kind(work), work.macs / (cpu.macs_per_cycle * cpu.efficiency * speed)),
        (kind, work.elements * work.steps * _PLAIN_OPERATIONS.get(kind, 1) * per_element),
        ("pooling", work.pooled_taps * per_element),
    )
    return Kernel(parts, is_prefetched=True)


class _VectorKernels:
    def __init__(self, work: Work, cpu: Cpu, speed: float) -> None:
        self._work, self._cpu = work, cpu
        self._macs_per_cycle = cpu.macs_per_cycle * cpu.efficiency * speed
        # Arithmetic on single elements is done in 16 bits at the least.
        self._element_speed = min(2, speed)
        self._block = max(1, round(cpu.lanes * self._element_speed))

    def __iter__(self) -> Iterator[Kernel]:
        work, elements = self._work, self._element_parts()
        direct = sum(map(self._product_parts, work.products), elements)
        yield Kernel(scaled(direct, work.steps), is_prefetched=not work.products)
        if self._cpu.winograd and WIDTHS[work.precision].is_float and len(work.products) == 1:
            loops = work.products[0]
            is_plain = product_kind(loops, work) == "convolution" and loops.stride_area == 1
            for side in _WINOGRAD_SIDES if is_plain and loops.kernel == (3, 3) else ():
                yield Kernel(elements + self._winograd_parts(loops, side), (side + 2) ** 2 / 9)

    def _operations(self, count: float) -> float:
        return count * self._cpu.cycles_per_element / self._element_speed

    def _copies(self, count: float) -> float:
        """Return the cycles to copy this many whole vectors."""
        return count * self._cpu.cycles_per_copied_element * self._cpu.lanes

    def _element_parts(self) -> Parts:
        work, kind = self._work, vector_kind(self._work)
        if kind in _SCATTERED_COPIES:
            cycles = self._copies(work.elements * _SCATTERED_COPIES[kind])
        elif kind == "copy":
            cycles = self._copies(work.elements / self._block)
        else:
            row_ends = work.rows * _ROW_OPERATIONS * self._block
            cycles = self._operations(work.elements * _OPERATIONS.get(kind, 1) + row_ends)
        polynomial = _LONG_POLYNOMIAL_OPERATIONS if work.has_long_function else _POLYNOMIAL_OPERATIONS
        # Rows that don't lie along the innermost axis are transposed before the kernel, and back after it.
        transposed = 2 * work.elements * work.has_strided_rows
        return (
            (kind, cycles),
            ("table", self._operations(work.table_elements * polynomial)),
            ("pooling", self._operations(work.pooled_taps)),
            ("transpose", self._copies(transposed * _SCATTERED_COPIES["transpose"])),
        )

    def _product_parts(self, loops: Loops) -> Parts:
        kind, outputs = product_kind(loops, self._work), loops.pixels * loops.channels
        output_kind: WorkKind = "output-stage" if self._work.category == "convolution" else "product-outputs"
        # An image has a plane for each channel, and each plane is added to the outputs in a pass of its own.
        passes = loops.input_channels if kind == "first-layer" else 1
        return (
            (kind, self._padded_macs(loops, kind) / self._macs_per_cycle),
            (output_kind, self._operations(outputs * passes) / 2),
            ("gathering", self._copies(self._unrolling_copies(loops))),
        )

    def _padded_macs(self, loops: Loops, kind: WorkKind) -> float:
        """Return the MACs that would take as long as the product does, with its padding and its idle time."""
        block, depth = self._block, loops.taps * loops.input_channels
        if self._is_unrolled(loops):
            return loops.pixels * loops.channels * depth
        if loops.depthwise and self._work.category == "convolution":
            row_macs = loops.width * depth * (_STRIDE_SLOWDOWN if loops.stride_area > 1 else 1)
            return loops.batch * loops.height * round_up(loops.channels, block) * (row_macs + _ROW_END_MACS)
        channels = round_up(loops.output_channels, block)
        if self._work.category != "convolution":
            return loops.pixels * loops.groups * channels * depth
        if kind != "first-layer":
            depth = loops.taps * round_up(loops.input_channels, block)
        return (
            loops.pixels
            * loops.groups
            * channels
            * depth
            * (_ONE_VECTOR_SLOWDOWN if channels == block else 1)
        )

    def _unrolling_copies(self, loops: Loops) -> int:
        """Return the copies that turn windows into a matrix, or back. A scattered element takes two."""
        if not self._is_unrolled(loops):
            return 0
        if loops.form == "transposed":
            return 2 * loops.pixels * loops.channels * loops.taps
        return loops.pixels * loops.groups * loops.input_channels * loops.taps * min(2, loops.stride_area)

    def _is_unrolled(self, loops: Loops) -> bool:
        """Return whether no direct kernel suits the convolution, so that its windows are unrolled first."""
        if self._work.category != "convolution":
            return False
        if loops.flat or loops.frames > 1 or loops.form == "transposed":
            return loops.taps > 1 or loops.form == "transposed"
        if loops.depthwise:
            return loops.output_channels > 1 or loops.groups % _DEPTHWISE_PACK > 0
        return loops.groups > 1 and bool(
            loops.input_channels % self._block or loops.output_channels % self._block
        )

    def _winograd_parts(self, loops: Loops, side: int) -> Parts:
        points = loops.batch * ceil_div(loops.height, side) * ceil_div(loops.width, side) * (side + 2) ** 2
        inputs, outputs = (
            round_up(one, self._block) for one in (loops.input_channels, loops.output_channels)
        )
        return (
            ("convolution", points * inputs * outputs / self._macs_per_cycle),
            ("gathering", points * (inputs + outputs) * _WINOGRAD_ADDITIONS / self._macs_per_cycle),
            ("output-stage", self._operations(points * (inputs + outputs))),
        )
