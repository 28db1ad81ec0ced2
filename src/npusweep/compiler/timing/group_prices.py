"""What one group costs on the NPU under each schedule, given its layouts and where its tensors could lie."""

from collections.abc import Sequence
from math import fsum
from typing import NamedTuple

from npusweep.compiler.plan.operations import Operand, Operation, Recipe
from npusweep.compiler.plan.plan import Schedule
from npusweep.compiler.plan.work import Loops, Tiling, Work, ceil_div
from npusweep.compiler.timing.blocks.operation_times import BlockNpu, Place, Weights
from npusweep.compiler.timing.cost import Access, Cost
from npusweep.compiler.timing.host import host_cost
from npusweep.compiler.timing.tiled.layer_times import Npu
from npusweep.devices.device import Device

_NO_WEIGHTS = Weights()


class Setting(NamedTuple):
    """All that a group's cost depends on, but for its schedule."""

    work: Work
    recipe: Recipe | None
    on_host: bool
    # Its inputs, its outputs and its scratch buffers, as they lie when the SRAM is ample.
    accesses: tuple[Access, ...]
    blocked: tuple[bool, ...]
    input_count: int
    tensor_count: int
    cached_bytes: float


class Processors:
    """A device's cost functions, and how many prices they have given."""

    def __init__(self, device: Device) -> None:
        self.npu = Npu(device)
        self.block_npu = BlockNpu(device, device.blocks) if device.works_in_blocks and device.blocks else None
        self.price_count = 0


class GroupPrices:
    """`ample` is its cost with all the SRAM that it can use. No schedule is faster than that."""

    __slots__ = ("_costs", "_processors", "ample", "setting")

    def __init__(self, setting: Setting, processors: Processors) -> None:
        self.setting, self._processors = setting, processors
        whole = self._priced(None, ())
        self.ample = min(whole)
        self._costs: dict[tuple[int | None, tuple[bool, ...]], tuple[Cost, Cost]] = {(None, ()): whole}

    def cost(self, schedule: Schedule | None) -> Cost:
        if schedule is None:
            return self.ample
        return self.costs(schedule.stripe_rows, schedule.spilled)[schedule.staged_bytes > 0]

    def costs(self, stripe_rows: int | None, spilled: tuple[bool, ...]) -> tuple[Cost, Cost]:
        """With its weights fetched for each block, and with them staged."""
        if (costs := self._costs.get((stripe_rows, spilled))) is None:
            least = self.ample.cycles
            streamed, staged = (
                cost if cost.cycles >= least else cost._replace(cycles=least)
                for cost in self._priced(stripe_rows, spilled)
            )
            costs = self._costs[stripe_rows, spilled] = streamed, staged
        return costs

    def _priced(self, stripe_rows: int | None, spilled: tuple[bool, ...]) -> tuple[Cost, Cost]:
        work, recipe, on_host, accesses, _, input_count, tensor_count, cached_bytes = self.setting
        npu, block_npu = self._processors.npu, self._processors.block_npu
        self._processors.price_count += 1
        if spilled:
            accesses = tuple(
                Access(access.bytes, False, access.bursts) if off else access
                for access, off in zip(accesses, spilled, strict=True)
            )
        reads, writes = accesses[:input_count], accesses[input_count:tensor_count]
        if on_host:
            sram_bytes = sum([access.bytes for access in accesses if access.on_chip])
            moved_bytes = sum([access.bytes for access in accesses])
            cost = host_cost(work, moved_bytes, npu.device, sram_bytes=sram_bytes)
        elif recipe and block_npu:
            return self._in_blocks(block_npu, recipe.operations, accesses, stripe_rows)
        elif recipe and recipe.decomposition:
            costs = [self._as_layer(operation, accesses) for operation in recipe.operations]
            cost = _total(costs, recipe.operations)
        elif recipe and stripe_rows and work.products:
            stripes = ceil_div(recipe.operations[0].write.box.height, stripe_rows)
            input_reads = 1 + work.products[0].halo_rows / stripe_rows
            return (
                npu.cost(work, reads, writes, cached_bytes, Tiling(input_reads, stripes, stripes)),
                npu.cost(work, reads, writes, cached_bytes, Tiling(input_reads, 1, stripes)),
            )
        else:
            cost = npu.cost(work, reads, writes, cached_bytes)
        return cost, cost

    def _in_blocks(
        self,
        block_npu: BlockNpu,
        operations: Sequence[Operation],
        accesses: tuple[Access, ...],
        stripe_rows: int | None,
    ) -> tuple[Cost, Cost]:
        if len(operations) == 1 == operations[0].repeats:
            return self._in_blocks_once(
                block_npu, operations[0], self._places(operations[0], accesses), stripe_rows
            )
        # A Sum or a Concat may have thousands of operations that differ only in which tensor they read.
        runs = [(one.without_slots(), self._places(one, accesses)) for one in operations]
        distinct = {run: self._in_blocks_once(block_npu, *run, stripe_rows) for run in set(runs)}
        pairs = [distinct[run] for run in runs]
        streamed, staged = zip(*pairs, strict=True)
        if any(operation.write.hidden for operation in operations):
            # Such operations have no weights to stage.
            cost = block_npu.within_bandwidths(_total(streamed, operations))
            return cost, cost
        return _total(streamed, operations), _total(staged, operations)

    def _in_blocks_once(
        self, block_npu: BlockNpu, operation: Operation, places: Sequence[Place], stripe_rows: int | None
    ) -> tuple[Cost, Cost]:
        work, share = self.setting.work, operation.weight_share
        weights = _NO_WEIGHTS
        if share and work.products:
            coded_bytes = self._processors.npu.weight_bytes(work).coded
            weights = Weights(coded_bytes * share, self.setting.cached_bytes * share)
        return block_npu.costs(operation, places, weights, stripe_rows, work.precision)

    def _places(self, operation: Operation, accesses: tuple[Access, ...]) -> tuple[Place, ...]:
        return tuple([self._place(operand, accesses) for operand in (*operation.reads, operation.write)])

    def _as_layer(self, operation: Operation, accesses: tuple[Access, ...]) -> Cost:
        *reads, write = (
            Access(one.box.elements * one.element_bytes, self._place(one, accesses)[0])
            for one in (*operation.reads, operation.write)
        )
        return self._processors.npu.cost(_as_work(operation, self.setting.work), tuple(reads), (write,))

    def _place(self, operand: Operand, accesses: tuple[Access, ...]) -> Place:
        if operand.home == "tensor":
            return accesses[operand.slot].on_chip, self.setting.blocked[operand.slot] and not operand.plain
        if operand.home == "scratch":
            return accesses[self.setting.tensor_count + operand.slot].on_chip, not operand.plain
        return operand.home == "state" and self._processors.npu.device.io_on_chip, False


def _total(costs: Sequence[Cost], operations: Sequence[Operation]) -> Cost:
    """With the bound of the operation that takes longest."""
    repeats = [operation.repeats for operation in operations]
    if repeats == [1]:
        return costs[0]
    runs = list(zip(costs, repeats, strict=True))
    longest, _ = max(runs, key=lambda run: run[0].cycles * run[1])
    return Cost(
        fsum(cost.cycles * count for cost, count in runs),
        fsum(cost.compute_cycles * count for cost, count in runs),
        fsum(cost.dram_bytes * count for cost, count in runs),
        fsum(cost.sram_traffic_bytes * count for cost, count in runs),
        max(cost.buffer_bytes for cost in costs),
        longest.bound,
    )


def _as_work(operation: Operation, whole: Work) -> Work:
    """For an NPU that is not timed in blocks."""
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
