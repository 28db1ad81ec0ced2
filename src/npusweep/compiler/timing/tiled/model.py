"""The timing model `tiled`."""

from functools import cached_property

from npusweep.compiler.layout.extent import Extent
from npusweep.compiler.plan.operations import Operand, Operation
from npusweep.compiler.plan.work import Loops, Tiling, Work
from npusweep.compiler.rounding import ceil_div
from npusweep.compiler.timing.cost import Access, Cost, PlacedGroup, total_cost
from npusweep.compiler.timing.mac_arrays.model import ArrayTiming
from npusweep.compiler.timing.tiled.bursts import read_in_runs, window_read
from npusweep.compiler.timing.tiled.keys import TiledHardware
from npusweep.compiler.timing.tiled.layer_times import LayerTimes
from npusweep.devices.data_layout import DataLayout


class TiledTiming(ArrayTiming[TiledHardware]):
    """A timing model that times each layer as a whole, with its fastest tiling."""

    @cached_property
    def _layers(self) -> LayerTimes:
        return LayerTimes(self.hardware, self.weight_bytes)

    def layer_cost(
        self, work: Work, reads: tuple[Access, ...], writes: tuple[Access, ...], cached_bytes: float = 0
    ) -> Cost:
        return self._layers.cost(work, reads, writes, cached_bytes)

    def group_costs(self, group: PlacedGroup, stripe_rows: int | None) -> tuple[Cost, Cost]:
        work, decomposition = group.work, group.decomposition
        if decomposition and decomposition.description:
            cost = total_cost(
                [self._operation_cost(one, group) for one in decomposition.operations],
                decomposition.operations,
            )
            return cost, cost
        if not (decomposition and stripe_rows and work.products):
            return super().group_costs(group, stripe_rows)
        stripes = ceil_div(decomposition.operations[0].write.box.height, stripe_rows)
        input_reads = 1 + work.products[0].halo_rows / stripe_rows
        streamed, staged = (
            self._layers.cost(
                work,
                group.reads,
                group.writes,
                group.cached_bytes,
                Tiling(input_reads, weight_reads, stripes),
            )
            for weight_reads in (stripes, 1)
        )
        return streamed, staged

    def copy_cost(
        self, work: Work, extent: Extent, source: DataLayout, target: DataLayout, on_chip: bool
    ) -> Cost:
        if not target.blocked:
            return super().copy_cost(work, extent, source, target, on_chip)
        read = read_in_runs(
            extent, source, on_chip, target.block_channels(extent.element_bytes), self.hardware
        )
        return self.layer_cost(work, (read,), (Access(extent.bytes_in(target), on_chip),))

    def window_read(self, extent: Extent, layout: DataLayout, on_chip: bool, loops: Loops) -> Access | None:
        hardware = self.hardware
        has_bursts = hardware.dram_burst_cycles or hardware.sram_burst_cycles
        return window_read(extent, layout, on_chip, loops, hardware) if has_bursts else None

    def _operation_cost(self, operation: Operation, group: PlacedGroup) -> Cost:
        """Time one operation of a decomposed group as if it were a layer of its own."""
        *reads, write = (self._access(one, group) for one in (*operation.reads, operation.write))
        return self.layer_cost(_as_work(operation, group.work), tuple(reads), (write,))

    def _access(self, operand: Operand, group: PlacedGroup) -> Access:
        whole = group.access_to(operand, self.hardware.io_on_chip)
        # Scratch data is read back in the order in which it was written, unlike a spilled tensor.
        is_spilled = whole.spilled and operand.home == "tensor"
        return Access(operand.box.elements * operand.element_bytes, whole.on_chip, is_spilled)


def _as_work(operation: Operation, whole: Work) -> Work:
    """Describe one operation of a group as the work of a layer. `whole` is the group's work."""
    source, result = operation.reads[0].box, operation.write.box
    loops = Loops(1, result.height, result.width, 1, 1, result.channels, operation.kernel)
    if operation.engine == "product":
        loops = loops._replace(input_channels=source.channels, output_channels=result.channels, groups=1)
    if operation.engine in ("product", "depthwise"):
        weights = round(whole.weights * operation.weight_share)
        return whole._replace(
            category="convolution", products=(loops,), poolings=(), elements=0, steps=1, weights=weights
        )
    if operation.engine == "pooling":
        return Work("pooling", whole.precision, poolings=(loops,))
    if operation.engine == "sum":
        return Work("reduction", whole.precision, elements=source.elements)
    return Work("elementwise", whole.precision, elements=result.elements * max(1, len(operation.functions)))
