"""The timing model `blocks`."""

from collections.abc import Sequence
from functools import cached_property

from npusweep.compiler.plan.operations import Operand, Operation
from npusweep.compiler.plan.plan import Plan
from npusweep.compiler.plan.work import Work
from npusweep.compiler.timing.blocks.keys import BlockHardware
from npusweep.compiler.timing.blocks.operation_times import OperandPlace, OperationTimes, WeightRead
from npusweep.compiler.timing.cost import Access, Cost, PlacedGroup, total_cost
from npusweep.compiler.timing.mac_arrays.model import ArrayTiming
from npusweep.compiler.timing.tiled.keys import TiledHardware
from npusweep.compiler.timing.tiled.layer_times import LayerTimes

_NO_WEIGHTS = WeightRead()


class BlockTiming(ArrayTiming[BlockHardware]):
    """A timing model that times each hardware operation of a layer block by block."""

    @cached_property
    def _operations(self) -> OperationTimes:
        return OperationTimes(self.hardware)

    @cached_property
    def _whole_layers(self) -> LayerTimes:
        return LayerTimes(TiledHardware.like(self.hardware), self.weight_bytes)

    def layer_cost(
        self, work: Work, reads: tuple[Access, ...], writes: tuple[Access, ...], cached_bytes: float = 0
    ) -> Cost:
        """Time a layout conversion, or a layer that has no decomposition, as the tiled model would."""
        return self._whole_layers.cost(work, reads, writes, cached_bytes)

    def group_costs(self, group: PlacedGroup, stripe_rows: int | None) -> tuple[Cost, Cost]:
        if group.decomposition is None:
            return super().group_costs(group, stripe_rows)
        operations = group.decomposition.operations
        if len(operations) == 1 == operations[0].repeats:
            return self._run_costs(group, operations[0], self._places(group, operations[0]), stripe_rows)
        # A Sum or a Concat may have thousands of operations that differ only in which tensor they read.
        runs = [(one.without_slots(), self._places(group, one)) for one in operations]
        distinct = {run: self._run_costs(group, *run, stripe_rows) for run in set(runs)}
        streamed, staged = zip(*[distinct[run] for run in runs], strict=True)
        if any(operation.write.hidden for operation in operations):
            # Operations that overlap each other have no weights to stage.
            cost = self._operations.within_bandwidths(total_cost(streamed, operations))
            return cost, cost
        return total_cost(streamed, operations), total_cost(staged, operations)

    def could_use_more_sram(self, plan: Plan) -> bool:
        """Return whether more SRAM might help. Blocks, unlike tiles, don't grow with the SRAM."""
        return not self.device.toolchain.cascades or plan.short_of_sram or self.hardware.weight_cache_kib > 0

    def _run_costs(
        self,
        group: PlacedGroup,
        operation: Operation,
        places: Sequence[OperandPlace],
        stripe_rows: int | None,
    ) -> tuple[Cost, Cost]:
        work, share = group.work, operation.weight_share
        weights = _NO_WEIGHTS
        if share and work.products:
            weights = WeightRead(self.weight_bytes(work).coded * share, group.cached_bytes * share)
        return self._operations.costs(operation, places, weights, stripe_rows, work.precision)

    def _places(self, group: PlacedGroup, operation: Operation) -> tuple[OperandPlace, ...]:
        io_on_chip = self.hardware.io_on_chip
        return tuple(
            [
                (group.access_to(operand, io_on_chip).on_chip, _is_blocked(group, operand))
                for operand in (*operation.reads, operation.write)
            ]
        )


def _is_blocked(group: PlacedGroup, operand: Operand) -> bool:
    has_blocks = group.blocked[operand.slot] if operand.home == "tensor" else operand.home == "scratch"
    return has_blocks and not operand.plain
