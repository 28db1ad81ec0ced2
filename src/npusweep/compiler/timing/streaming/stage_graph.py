"""Turn the NPU's groups into the stages of a dataflow chip, and find the streams that connect the stages.

A frame flows through the stages row by row. A stage keeps its weights on chip, but of its inputs it keeps
only the rows that it still needs.
"""

from collections.abc import Sequence
from math import ceil, prod
from typing import NamedTuple

from npusweep.compiler.plan.contexts import Stage, StageKind
from npusweep.compiler.plan.plan import Group, Plan
from npusweep.compiler.timing.mac_arrays.weight_coding import weight_bytes_of
from npusweep.compiler.timing.streaming.keys import Pipeline, StreamingHardware
from npusweep.ir.graph.compute_graph import Tensor
from npusweep.ir.operators import kinds
from npusweep.ir.operators.entry import Trait
from npusweep.ir.operators.table import entry_of, plain_operator

# A stage's input is double-buffered, because it is written while it is read.
_BUFFER_HALVES = 2
# An addition that is fused into a convolution or a matrix product shares that layer's controller, but its
# second input stream needs this much of another.
_FUSED_ADD_CONTROLLERS = 0.5
# A stage without a controller of its own still uses this share of its neighbour's controller.
_SHARED_CONTROLLERS = 0.1
# The delay of a product of two activations, in frames. Attention's two products wait for the whole of the
# keys and of the values at the same time, so each is charged half a frame.
_PRODUCT_LAG_FRAMES = 0.5


class Stream(NamedTuple):
    """A tensor that one stage produces and other stages consume. `producer` is the stage's index, from 0."""

    name: str
    producer: int
    bytes: int


class Barrier(NamedTuple):
    """A host group that a stage waits for, and the last stage that must finish before that group runs."""

    stage: int
    host_group: str


class StageGraph(NamedTuple):
    """The stages in running order, each with the streams that it reads and the host group that it awaits."""

    stages: list[Stage]
    reads: list[tuple[Stream, ...]]
    barriers: list[Barrier | None]


class _RowSource(NamedTuple):
    """The streams that deliver a tensor's rows, and their delay behind the model's input, in frames."""

    streams: tuple[Stream, ...] = ()
    lag_frames: float = 0
    barrier: Barrier | None = None


def stage_graph(plan: Plan, hardware: StreamingHardware) -> StageGraph:
    found = StageGraph([], [], [])
    origins: dict[str, _RowSource] = {}
    longest_lag_frames = 0.0
    for position, group in enumerate(plan.groups):
        sources = [origins[tensor.name] for tensor in group.inputs]
        joined = _joined(sources)
        if group.unit == "host":
            producers = [stream.producer for stream in joined.streams]
            producers += [joined.barrier.stage] if joined.barrier else []
            joined = _RowSource(
                (), joined.lag_frames, Barrier(max(producers), group.main.name) if producers else None
            )
        if group.unit != "npu":
            origins.update((tensor.name, joined) for tensor in group.outputs)
            continue
        kind = _kind_of(group, plan)
        own_lag_frames, held_shares = _window(group, kind, plan)
        lag_frames = joined.lag_frames + own_lag_frames
        buffer_bytes = (
            _buffer_bytes(_bytes(tensor, plan), held_share, joined.lag_frames - source.lag_frames)
            for tensor, source, held_share in zip(group.inputs, sources, held_shares, strict=True)
        )
        # A slice or a look-up reads no more than it writes.
        first_input = () if isinstance(group.main.kind, kinds.DataMovement) else group.inputs[:1]
        sides = (first_input, group.outputs)
        for tensor in group.outputs:
            stream = Stream(tensor.name, len(found.stages), _bytes(tensor, plan) * group.main.repeats)
            origins[tensor.name] = _RowSource((stream,), lag_frames)
        found.stages.append(
            Stage(
                position,
                kind,
                _controllers(group, kind, hardware.pipeline),
                weight_bytes_of(group.work, hardware).stored,
                tuple(buffer_bytes),
                max(sum(_bytes(tensor, plan) for tensor in side) for side in sides),
                max(sum(tensor.elements for tensor in side) for side in sides),
                max(0.0, lag_frames - longest_lag_frames) if group.main.repeats else 0,
            )
        )
        found.reads.append(joined.streams)
        found.barriers.append(joined.barrier)
        longest_lag_frames = max(longest_lag_frames, lag_frames)
    return found


def _joined(sources: Sequence[_RowSource]) -> _RowSource:
    if len(sources) == 1:
        return sources[0]
    return _RowSource(
        tuple(dict.fromkeys(stream for source in sources for stream in source.streams)),
        max((source.lag_frames for source in sources), default=0),
        max((source.barrier for source in sources if source.barrier), default=None),
    )


def _bytes(tensor: Tensor, plan: Plan) -> int:
    return plan.extents[tensor.name].bytes_in(None)


def _buffer_bytes(tensor_bytes: int, held_share: float, early_frames: float) -> int:
    """Return the size of the buffer for one input of a stage.

    An input that arrives early, as a skip connection does, must also be buffered until the other inputs
    arrive.
    """
    return _BUFFER_HALVES * ceil(tensor_bytes * min(1.0, held_share + early_frames))


def _kind_of(group: Group, plan: Plan) -> StageKind:
    kind, op = group.main.kind, plain_operator(group.main.op)
    constants = [tensor.elements for tensor in plan.graph.inputs_of(group.main)[1:] if tensor.constant]
    # Exporters also write a slice as a Gather with one constant index.
    if op in ("Split", "Slice") or (op == "Gather" and constants == [1]):
        return "split"
    if op == "Concat":
        return "passing"
    if kind.category == "movement":
        return "reordering"
    is_pointwise = kind.category in ("activation", "elementwise") or Trait.SCALES in entry_of(op).traits
    if is_pointwise and not group.work.poolings:
        # A function of a single input is only a setting of the previous layer's output stage.
        return "passing" if len(group.inputs) < 2 else "join"
    return "normalization" if kind.category in ("softmax", "normalization") else "layer"


def _controllers(group: Group, kind: StageKind, pipeline: Pipeline) -> float:
    """Return the controllers that a stage takes, not counting the further controllers for its memory.

    A softmax or a normalisation takes the device's `normalization_controllers`. A copy, a Concat or a
    function of one tensor shares its neighbour's controller. Any other stage, even a Split or a Slice, takes
    one controller, and a product takes half of another for a fused addition.
    """
    if kind == "normalization":
        return pipeline.normalization_controllers
    if kind in ("passing", "reordering"):
        return _SHARED_CONTROLLERS
    return 1 + (_FUSED_ADD_CONTROLLERS if group.work.products and group.work.elements else 0)


def _window(group: Group, stage_kind: StageKind, plan: Plan) -> tuple[float, list[float]]:
    """Return the share of a frame that the stage reads before it writes its first row.

    The second result has the share of each input that the stage holds on chip.
    """
    kind, work = group.main.kind, group.work
    held_shares = [0.0] * len(group.inputs)
    if not group.inputs:
        return 0, held_shares
    source = group.inputs[0]
    if isinstance(kind, kinds.Convolution | kinds.Pooling) and (work.products or work.poolings):
        loops = (work.products or work.poolings)[0]
        rows = loops.batch * loops.height
        if rows == 1 and not work.products:
            # A global pooling waits for the whole frame, but holds only its running sums.
            return 1, held_shares
        held_shares[0] = (2 + loops.halo_rows) / rows
        is_vector = prod(source.shape[2:]) == 1
        return 0 if is_vector else min(1.0, (1 + loops.halo_rows / 2) / rows), held_shares
    if isinstance(kind, kinds.MatMul) and not work.weights and len(group.inputs) > 1:
        held_shares[1] = 1
        return _PRODUCT_LAG_FRAMES, held_shares
    if isinstance(kind, kinds.Reduction | kinds.Softmax | kinds.Normalization):
        within_a_row = (plan.axes.axis(source), len(source.shape) - 1)
        across_rows = any(source.shape[axis] > 1 for axis in kind.axes if axis not in within_a_row)
        if across_rows and stage_kind != "passing":
            # The stage can write nothing until it has read every row.
            held_shares[0] = 0 if isinstance(kind, kinds.Reduction) else 1
            return 1, held_shares
    return 0, held_shares
