"""The ways to run a stretch of groups: one by itself, or a chain in stripes with rolling buffers between."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from npusweep.compiler.lifetimes import Draft
from npusweep.operators import kinds
from npusweep.plan.operations import BRICK_CHANNELS, Operation
from npusweep.plan.plan import Group, Plan, Schedule
from npusweep.plan.work import ceil_div, round_up
from npusweep.timing.cost_model import CostModel
from npusweep.timing.weight_storage import stored_weight_bytes

MAX_CASCADE_GROUPS = 16
# The heights that are tried for a cascade's last group.
_STRIPE_ROWS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128)
_WORKS_ON_ROWS = (kinds.Convolution, kinds.Pooling, kinds.Elementwise)


class Step:
    """A group that takes time, with the buffers that it touches: inputs, outputs, then scratch."""

    def __init__(self, plan: Plan, position: int, owner: dict[str, Draft], costs: CostModel) -> None:
        group = plan.groups[position]
        self.position, self.group = position, group
        names = [
            *(tensor.name for tensor in (*group.inputs, *group.outputs)),
            *(name for name, _ in group.scratch),
        ]
        self.buffers = [owner[name] for name in names]
        self.prices = costs.prices(plan, position, group.reads, group.writes)
        self.operation = _striped_operation(group)
        # The buffer that it may take in stripes from the step before.
        self.link: Draft | None = None
        work = group.work
        self.weight_bytes = (
            stored_weight_bytes(work, costs.device) if work.products and group.unit == "npu" else 0
        )
        # By itself, a layer needs only two slices of its weights at a time: one in use and one on its way.
        slices = ceil_div(work.products[-1].channels, BRICK_CHANNELS) if work.products else 1
        self.slice_bytes = min(self.weight_bytes, 2 * ceil_div(self.weight_bytes, max(1, slices)))
        # Activations leave this much to its weights, whether those are staged or not.
        self.reserved_bytes = min(self.weight_bytes, int(costs.device.weight_reserve_kib * 1024))

    def cycles(self, schedule: Schedule) -> float:
        return self.prices.cost(schedule).cycles * self.group.main.repeats

    def spills(self, spilled: frozenset[Draft]) -> tuple[bool, ...]:
        flags = tuple(buffer in spilled for buffer in self.buffers) if spilled else ()
        return flags if True in flags else ()


class Stripes(NamedTuple):
    """A cascade's geometry: each step's rows at a time, and the rows of each buffer between two."""

    rows: tuple[int, ...]
    rolling_rows: tuple[int, ...]
    rolling_bytes: int


class Run(NamedTuple):
    """A stretch's schedules, with their time and the SRAM that they take beyond its whole tensors."""

    cycles: float
    extra_bytes: int
    schedules: tuple[Schedule, ...]
    rolling_rows: tuple[int, ...] = ()


def steps_of(plan: Plan, drafts: Sequence[Draft], costs: CostModel) -> list[Step]:
    owner = {name: draft for draft in drafts for name in draft.tensors}
    shapes = {tensor.name: tensor.shape for group in plan.groups for tensor in group.outputs}
    steps = [Step(plan, at, owner, costs) for at, group in enumerate(plan.groups) if group.unit is not None]
    for before, after in pairwise(steps):
        if not (before.operation and after.operation) or after.group.layout_changes or after.group.handover:
            continue
        link, box = before.buffers[-1], before.operation.write.box
        passed_on = (link.first_group, link.last_group) == (
            before.position,
            after.position,
        ) and not link.on_host
        # Rows must follow one another in memory, and mean the same to both.
        in_rows = (
            len({shapes[name] for name in link.tensors}) == 1 and not before.group.writes[0].channels_first
        )
        reads = [
            read.box
            for read in after.operation.reads
            if read.home == "tensor" and after.buffers[read.slot] is link
        ]
        if (
            passed_on
            and in_rows
            and set(reads) == {box}
            and before.group.main.repeats == after.group.main.repeats
        ):
            after.link = None if link.off_chip_reason else link
    return steps


def _striped_operation(group: Group) -> Operation | None:
    """The group's one operation, if that can run a stripe at a time. A chain of functions can't."""
    recipe = group.recipe
    if not (
        recipe
        and len(recipe.operations) == 1
        and isinstance(group.main.kind, _WORKS_ON_ROWS)
        and group.writes
    ):
        return None
    [operation] = recipe.operations
    is_chain = len(operation.functions) > (operation.engine == "elementwise")
    whole = operation.repeats > 1 or operation.upscale > 1 or operation.write.box.height == 1
    return None if is_chain or whole else operation


def rolling_bytes(step: Step, rows: int) -> int:
    assert step.link
    return ceil_div(step.link.bytes * rows, _link_rows(step))


def _link_rows(step: Step) -> int:
    assert step.operation
    reads = (read for read in step.operation.reads if read.home == "tensor")
    return next(read.box.height for read in reads if step.buffers[read.slot] is step.link)


def cascades_ending_at(
    steps: Sequence[Step], last: int, *, thinnest_only: bool = False
) -> Iterator[tuple[int, list[Stripes]]]:
    """For each first step, the nearest first, the stripes with which every rolling buffer saves room."""
    operation = steps[last].operation
    if not (operation and steps[last].link):
        return
    heights = _STRIPE_ROWS[: 1 if thinnest_only else None]
    options = [Stripes((rows,), (), 0) for rows in heights if 2 * rows <= operation.write.box.height]
    for first in range(last - 1, max(-1, last - MAX_CASCADE_GROUPS), -1):
        reader = steps[first + 1]
        if not (reader.link and reader.operation):
            return
        stride, span, height = reader.operation.stride[0], reader.operation.span[0], _link_rows(reader)
        longer = []
        for stripes in options:
            written, read = stripes.rows[0] * stride, (stripes.rows[0] - 1) * stride + span
            # One stripe is read while the next is written, and the buffer wraps at a whole read.
            if (rows := round_up(written + read, read)) < height:
                longer.append(
                    Stripes(
                        (written, *stripes.rows),
                        (rows, *stripes.rolling_rows),
                        stripes.rolling_bytes + rolling_bytes(reader, rows),
                    )
                )
        if not (options := longer):
            return
        yield first, options


def alone(step: Step, spilled: frozenset[Draft], room_bytes: float) -> Run:
    streamed = Schedule(spilled=step.spills(spilled))
    run = Run(step.cycles(streamed), 0, (streamed,))
    if 0 < step.slice_bytes <= room_bytes:
        staged = streamed._replace(staged_bytes=step.slice_bytes)
        if (cycles := step.cycles(staged)) < run.cycles:
            return Run(cycles, step.slice_bytes, (staged,))
    return run


def in_stripes(steps: Sequence[Step], stripes: Stripes, spilled: frozenset[Draft], room_bytes: float) -> Run:
    """Weights are read again for each stripe, unless held whole. The best savings for their size are."""
    schedules = [
        Schedule(rows, 0, step.spills(spilled)) for step, rows in zip(steps, stripes.rows, strict=True)
    ]
    cycles, extra_bytes, savings = 0.0, stripes.rolling_bytes, []
    for at, (step, schedule) in enumerate(zip(steps, schedules, strict=True)):
        cycles += (streamed := step.cycles(schedule))
        if step.weight_bytes and extra_bytes < room_bytes:
            staged = schedule._replace(staged_bytes=step.weight_bytes)
            if (saving := streamed - step.cycles(staged)) > 0:
                savings.append((saving / step.weight_bytes, at, saving, staged))
    # Stopping at the first that doesn't fit keeps more room from ever being slower.
    for _, at, saving, staged in sorted(savings, reverse=True):
        if extra_bytes + staged.staged_bytes > room_bytes:
            break
        cycles, extra_bytes, schedules[at] = cycles - saving, extra_bytes + staged.staged_bytes, staged
    return Run(cycles, extra_bytes, tuple(schedules), stripes.rolling_rows)
