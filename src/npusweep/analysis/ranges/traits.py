"""Find the properties of a pair that decide how far its figures can be trusted. Names are ignored."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import fsum
from typing import get_args

from npusweep.compiler.plan.off_chip_reason import OffChipReason
from npusweep.compiler.plan.plan import Plan
from npusweep.compiler.timing.layer import Layer
from npusweep.compiler.timing.timeline import Timeline
from npusweep.devices.evidence import ClassFeature, Feature
from npusweep.ir.graph.compute_graph import ComputeGraph
from npusweep.ir.operators import kinds
from npusweep.ir.operators.table import plain_operator
from npusweep.ir.precision import Precision

# A network with attention is a transformer if at least this share of its MACs is in matrix products. A
# detector with one attention block has only a few percent.
_TRANSFORMER_SHARE = 0.2


@dataclass(frozen=True, slots=True)
class Traits:
    """The properties by which a pair is compared with the networks that its device was checked on."""

    precision: Precision = "int8"
    # The features that the pair has, in the order in which `Feature` lists them.
    features: tuple[Feature, ...] = ()
    # The share of the latency that is spent on the host, not counting the fixed overhead of an inference.
    host_share: float = 0
    macs: int = 0
    weight_bytes: int = 0
    batch: int = 1

    @property
    def class_features(self) -> tuple[ClassFeature, ...]:
        return tuple(one for one in get_args(ClassFeature) if one in self.features)


def traits_of(plan: Plan, timeline: Timeline, *, weight_bytes: int, uncounted: bool) -> Traits:
    found = {*_graph_features(plan.graph), *_plan_features(plan, timeline)}
    if uncounted:
        found.add("uncounted-work")
    return Traits(
        precision=plan.precisions.main.precision,
        features=tuple(one for one in get_args(Feature) if one in found),
        host_share=_host_share(timeline.layers),
        macs=sum(layer.macs for layer in timeline.layers),
        weight_bytes=weight_bytes,
        batch=_batch(plan.graph) * plan.runs,
    )


def _graph_features(graph: ComputeGraph) -> Iterator[Feature]:
    matmul_macs, single_row_macs, activation_products = 0, 0, 0
    batch = _batch(graph)
    for node in graph.nodes:
        match node.kind:
            # A convolution that only stands in for a pooling layer counts no MACs, and is not the model's
            # own.
            case kinds.Convolution() as kind if node.counts_macs:
                yield "convolution"
                if len(kind.kernel_shape) > 2:
                    yield "convolution-3d"
                if kind.groups > 1 and graph.inputs_of(node)[0].shape[1] == kind.groups:
                    yield "depthwise"
            case kinds.Elementwise(operation="Mul") if not any(one.constant for one in graph.inputs_of(node)):
                yield "gating"
            case kinds.DataMovement() if plain_operator(node.op) == "Concat":
                yield "concat"
            case kinds.Resize():
                yield "resize"
            case kinds.Recurrent():
                yield "recurrent"
            case kinds.MatMul():
                macs, operands = graph.macs_of(node), graph.inputs_of(node)[:2]
                matmul_macs += macs
                if any(macs <= one.elements * batch * node.repeats for one in operands):
                    single_row_macs += macs
                activation_products += len(operands) == 2 and not any(one.constant for one in operands)
    # Attention multiplies activations twice, with or without a softmax in between.
    if activation_products >= 2:
        yield "attention"
        if matmul_macs >= _TRANSFORMER_SHARE * graph.macs:
            yield "transformer"
            # When a language model decodes, each weight is multiplied by a single token's row.
            if 2 * single_row_macs > matmul_macs:
                yield "token-step"


def _plan_features(plan: Plan, timeline: Timeline) -> Iterator[Feature]:
    if any(buffer.off_chip_reason == OffChipReason.NO_ROOM for buffer in plan.activations) or any(
        group.schedule and any(group.schedule.spilled) for group in plan.groups
    ):
        yield "activations-off-chip"
    if (timeline.contexts or 1) > 1:
        yield "several-contexts"


def _host_share(layers: Sequence[Layer]) -> float:
    total_ms = fsum(layer.latency_ms for layer in layers)
    host_ms = fsum(layer.latency_ms for layer in layers if layer.unit == "host" and layer.role != "overhead")
    return host_ms / total_ms if total_ms else 0


def _batch(graph: ComputeGraph) -> int:
    """Return the graph's batch size.

    Recurrent layers state their batch size. Without any, it is the smallest first dimension among the inputs.
    """
    stated = [node.kind.batch for node in graph.nodes if isinstance(node.kind, kinds.Recurrent)]
    shapes = [node.kind.shape for node in graph.nodes if isinstance(node.kind, kinds.Input)]
    return max(1, min(stated or [shape[0] for shape in shapes if len(shape) > 1], default=1))
