"""What one group costs on the NPU under each schedule, given its layouts and where its tensors could lie."""

from math import fsum
from typing import NamedTuple

from npusweep.plan.operations import Operand, Operation, Recipe
from npusweep.plan.plan import Schedule
from npusweep.plan.work import Loops, Tiling, Work, ceil_div
from npusweep.timing.block_npu import BlockNpu, Place, Weights
from npusweep.timing.cost import Access, Cost
from npusweep.timing.host import host_cost
from npusweep.timing.npu import Npu
from npusweep.timing.weight_storage import coded_weight_bytes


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


class GroupPrices:
    def __init__(self, setting: Setting, npu: Npu, block_npu: BlockNpu | None) -> None:
        self._setting, self._npu, self._block_npu = setting, npu, block_npu
        self._weight_bytes = coded_weight_bytes(setting.work, npu.device) if setting.work.products else 0
        self._costs: dict[tuple[int | None, bool, tuple[bool, ...]], Cost] = {}
        self._ample: Cost | None = None

    def cost(self, schedule: Schedule | None) -> Cost:
        """Without a schedule, it has all the SRAM that it can use. No schedule is faster than that."""
        if self._ample is None:
            self._ample = self._priced(None, False, ())
            if self._weight_bytes and self._block_npu:
                self._ample = min(self._ample, self._priced(None, True, ()))
        if schedule is None:
            return self._ample
        cost = self._priced(schedule.stripe_rows, schedule.staged_bytes > 0, schedule.spilled)
        return cost if cost.cycles >= self._ample.cycles else cost._replace(cycles=self._ample.cycles)

    def _priced(self, stripe_rows: int | None, staged: bool, spilled: tuple[bool, ...]) -> Cost:
        if (cost := self._costs.get(key := (stripe_rows, staged, spilled))) is None:
            accesses = self._setting.accesses
            if spilled:
                accesses = tuple(
                    access._replace(on_chip=False) if off else access
                    for access, off in zip(accesses, spilled, strict=True)
                )
            cost = self._costs[key] = self._cost(accesses, stripe_rows, staged)
        return cost

    def _cost(self, accesses: tuple[Access, ...], stripe_rows: int | None, staged: bool) -> Cost:
        work, recipe, on_host, _, _, input_count, tensor_count, cached_bytes = self._setting
        if on_host:
            return host_cost(work, sum(access.bytes for access in accesses), self._npu.device)
        if recipe and (self._block_npu or recipe.decomposition):
            costs = [
                self._operation_cost(operation, accesses, stripe_rows, staged)
                for operation in recipe.operations
            ]
            return _total(costs, [operation.repeats for operation in recipe.operations])
        tiling = None
        if recipe and stripe_rows and work.products:
            stripes = ceil_div(recipe.operations[0].write.box.height, stripe_rows)
            tiling = Tiling(1 + work.products[0].halo_rows / stripe_rows, 1 if staged else stripes, stripes)
        return self._npu.cost(
            work, accesses[:input_count], accesses[input_count:tensor_count], cached_bytes, tiling
        )

    def _operation_cost(
        self, operation: Operation, accesses: tuple[Access, ...], stripe_rows: int | None, staged: bool
    ) -> Cost:
        work, device = self._setting.work, self._npu.device
        operands = (*operation.reads, operation.write)
        places = tuple(self._place(operand, accesses) for operand in operands)
        if self._block_npu is None:
            *reads, write = (
                Access(one.box.elements * one.element_bytes, place.on_chip)
                for one, place in zip(operands, places, strict=True)
            )
            return self._npu.cost(_as_work(operation, work), tuple(reads), (write,))
        share = operation.weight_share
        weights = Weights(
            self._weight_bytes * share, staged and share > 0, self._setting.cached_bytes * share
        )
        return self._block_npu.cost(
            operation, places, weights, stripe_rows, device.rates[work.precision] * device.efficiency
        )

    def _place(self, operand: Operand, accesses: tuple[Access, ...]) -> Place:
        if operand.home == "tensor":
            return Place(
                accesses[operand.slot].on_chip, self._setting.blocked[operand.slot] and not operand.plain
            )
        if operand.home == "scratch":
            return Place(accesses[self._setting.tensor_count + operand.slot].on_chip, not operand.plain)
        return Place(operand.home == "state" and self._npu.device.io_on_chip, False)


def _total(costs: list[Cost], repeats: list[int]) -> Cost:
    """With the bound of the operation that takes longest."""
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
