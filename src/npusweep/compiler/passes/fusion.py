"""Fuse groups, as far as the device's `fusion` list allows.

A node is fused into the group that produces its input. A Concat, a Slice or a Pad may instead stop being a
layer: producers write straight into their part of a Concat, consumers read only their part of a sliced
tensor, and consumers apply the padding as they read.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from operator import sub

from npusweep.compiler.passes.base import reusable
from npusweep.compiler.plan.plan import Group, Plan
from npusweep.devices.device import Device
from npusweep.devices.toolchain import Fusion
from npusweep.ir.graph.compute_graph import ComputeGraph, ComputeNode, Tensor
from npusweep.ir.operators import kinds
from npusweep.ir.operators.entry import Trait
from npusweep.ir.operators.table import entry_of, plain_operator

# Every CPU runtime performs these fusions, so they always apply on the host.
_HOST_FUSIONS = ("activation", "scale")
_HAVE_AN_OUTPUT_STAGE = (*kinds.PRODUCT_CATEGORIES, "pooling", "elementwise")
_MAY_FOLLOW = ("activation", "elementwise", "pooling", "convolution")
# These fusions become settings of the output stage, and add no work.
_FREE_FUSIONS = ("activation", "scale")
# The most operators in one elementwise chain, and the most tensors that a chain reads from memory.
_MOST_CHAINED, _MOST_CHAINED_INPUTS = 4, 3


@reusable
def fuse_groups(plan: Plan, device: Device) -> Plan:
    return replace(plan, groups=_Fuser(plan, device).groups())


def chained_nodes(group: Group, graph: ComputeGraph) -> list[ComputeNode]:
    """Return a group's fused elementwise nodes, except those that fold into the layer's bias and scale."""
    later = [node for node in group.nodes[1:] if isinstance(node.kind, kinds.Elementwise)]
    if not later:
        return later
    work = group.work
    channels = work.products[-1].channels if work.products and work.weights else 0

    def only_scales(node: ComputeNode) -> bool:
        sizes = [tensor.elements for tensor in graph.inputs_of(node) if tensor.constant]
        return bool(sizes) and max(sizes) <= channels

    return [node for node in later if not only_scales(node)]


class _Fuser:
    def __init__(self, plan: Plan, device: Device) -> None:
        self._plan, self._device = plan, device
        self._index = plan.index
        # The fused groups so far, each keyed by the position of its last node, which is when the group runs.
        self._groups: dict[int, Group] = {}
        # The tensors that are already written straight into a Concat.
        self._joined: set[str] = set()
        # The tensors that are the result of an activation function.
        self._activated: set[str] = set()

    def groups(self) -> tuple[Group, ...]:
        for position, group in enumerate(self._plan.groups):
            op = plain_operator(group.main.op)
            if op in ("Concat", "Pad") and group.unit is not None:
                group = self._without_copy(group, op)
            elif op in ("Slice", "Split") and self._is_read_in_place(group):
                group = group._replace(unit=None)
            if isinstance(group.main.kind, kinds.Activation):
                self._activated.add(group.outputs[0].name)
            self._groups[position] = group = self._fused_into_producer(group)
        return tuple(self._groups.values())

    def _without_copy(self, group: Group, op: str) -> Group:
        reason = self._concat_refusal(group) if op == "Concat" else self._pad_refusal(group)
        if reason:
            return group._replace(unfused_reason=group.unfused_reason or reason)
        if op == "Concat":
            self._joined.update(map(self._source_of, group.main.inputs))
        return group._replace(unit=None, fallback_reason=None)

    def _concat_refusal(self, concat: Group) -> str | None:
        parts = list(map(self._source_of, concat.main.inputs))
        if "concat" not in self._device.toolchain.fusion:
            if "unshared-concat" not in self._device.toolchain.fusion:
                return _not_listed("concat")
            if any(len(self._index.consumers_past_quantising(part)) > 1 for part in parts):
                return "one of its inputs has other consumers"
        if len(set(parts)) < len(parts) or not self._joined.isdisjoint(parts):
            return "one of its inputs is concatenated more than once"
        if not all(map(self._npu_writes, parts)):
            return "the NPU doesn't compute all of its inputs"
        return None

    def _is_read_in_place(self, cut: Group) -> bool:
        """Return whether the consumers of a Slice or a Split can read their part straight from its input."""
        kind = cut.main.kind
        if "slice" not in self._device.toolchain.fusion or cut.unit != "npu" or len(cut.inputs) != 1:
            return False
        consumers = [
            consumer
            for tensor in cut.outputs
            for consumer in self._index.consumers_past_quantising(tensor.name)
        ]
        is_dense = isinstance(kind, kinds.DataMovement) and kind.step == 1
        return (
            is_dense
            and cut.inputs[0].name == cut.main.inputs[0]
            and all(consumer.unit == "npu" for consumer in consumers)
        )

    def _npu_writes(self, name: str) -> bool:
        group = self._groups.get(self._index.producer_at.get(name, -1))
        if group is None:
            return False
        return group.unit == "npu" or (group.unit is None and plain_operator(group.main.op) == "Concat")

    def _source_of(self, name: str) -> str:
        """Return the name of the tensor from which this one comes through quantising nodes alone."""
        while (group := self._groups.get(self._index.producer_at.get(name, -1))) and group.is_quantising_step:
            name = group.inputs[0].name
        return name

    def _pad_refusal(self, pad: Group) -> str | None:
        node = pad.main
        data, *amounts = self._plan.graph.inputs_of(node)
        if "pad" not in self._device.toolchain.fusion:
            return _not_listed("pad")
        if data.constant or not all(tensor.constant for tensor in amounts):
            return "its pad amounts or its pad value are known only at run time"
        if isinstance(node.kind, kinds.DataMovement) and node.kind.pad_mode != "constant":
            return "it pads with the tensor's own values"
        for consumer in self._index.consumers_past_quantising(node.outputs[0].name):
            if consumer.is_model_io:
                return "its result is an output of the model"
            if consumer.unit != "npu" or not isinstance(
                consumer.main.kind, kinds.Convolution | kinds.Pooling
            ):
                return f"its consumer '{consumer.main.name}' is not a convolution or a pooling on the NPU"
        rewrites, growth = self._device.toolchain.rewrites, map(sub, node.outputs[0].shape, data.shape)
        if rewrites and rewrites.max_padding is not None and max(growth) > 2 * rewrites.max_padding:
            return f"a layer can apply a padding of {rewrites.max_padding} at most"
        if data.shape[:2] != node.outputs[0].shape[:2]:
            return "it pads the batch or the channels"
        return None

    def _fused_into_producer(self, tail: Group) -> Group:
        """Return a producer's group with `tail` fused into it.

        If no fusion applies, return `tail` itself, with the reason if a matching fusion was refused.
        """
        if len(tail.outputs) != 1:
            return tail
        # The latest producer is tried first, because only then is the other operand sure to be ready.
        for position in sorted(
            {self._index.producer_at[tensor.name] for tensor in tail.inputs}, reverse=True
        ):
            head = self._groups[position]
            if head.unit is None or len(head.outputs) != 1:
                continue
            link = head.outputs[0]
            # Only a few other inputs are listed: more than that rule out every fusion, and a Sum may have
            # thousands.
            others = tuple(islice(_inputs_beside(tail, link), _MOST_CHAINED_INPUTS + 1))
            work = head.work
            if isinstance(tail.main.kind, kinds.View):
                # A quantising node or another view between two fused operators is absorbed into the group.
                if tail.outputs[0].shape != link.shape or self._link_refusal(head, tail):
                    continue
            elif _is_relabelling(tail):
                if (
                    work.category != "convolution"
                    or self._link_refusal(head, tail)
                    or not self._has_fusable_consumer(tail)
                ):
                    continue
            elif (fusion := self._match(head, tail, others)) is None:
                continue
            elif reason := self._refusal(fusion, head, tail, others):
                tail = tail._replace(unfused_reason=tail.unfused_reason or reason)
                continue
            elif fusion not in _FREE_FUSIONS:
                work = work.fused_with(tail.work)
            elif tail.work.table_elements:
                work = work._replace(
                    table_elements=work.table_elements + tail.work.table_elements,
                    has_long_function=tail.work.has_long_function,
                )
            del self._groups[position]
            inputs = (*head.inputs, *_inputs_beside(tail, link))
            return head._replace(
                nodes=head.nodes + tail.nodes, work=work, inputs=inputs, outputs=tail.outputs
            )
        return tail

    def _has_fusable_consumer(self, relabel: Group) -> bool:
        """Return whether a relabelling Transpose leads to a single consumer that could be fused too."""
        consumers = [relabel]
        while len(consumers) == 1 and _is_relabelling(consumers[0]):
            consumers = self._index.consumers_past_quantising(consumers[0].outputs[0].name)
        return len(consumers) == 1 and consumers[0].main.kind.category in _MAY_FOLLOW

    def _match(self, head: Group, tail: Group, others: tuple[Tensor, ...]) -> Fusion | None:
        """Return the fusion whose pattern `head` and `tail` match, if any.

        `others` are the inputs of `tail` that don't come from `head`.
        """
        node, work, link = tail.main, head.work, head.outputs[0]
        product = work.products[-1] if work.products and work.category in kinds.PRODUCT_CATEGORIES else None
        traits, same_shape = entry_of(node.op).traits, tail.outputs[0].shape == link.shape
        if product and same_shape and Trait.SCALES in traits and self._scales_channels(node, link):
            return "scale"
        if isinstance(node.kind, kinds.Activation) and not others:
            applies_one = product if head.unit == "host" else work.category in _HAVE_AN_OUTPUT_STAGE
            return "activation" if applies_one else None
        if (
            head.unit == "npu"
            and same_shape
            and "chain" in self._device.toolchain.fusion
            and _may_chain(head, tail)
        ):
            return "chain"
        if head.unit == "host" or not product:
            return None
        if Trait.ADDS in traits and same_shape and [tensor.shape for tensor in others] == [link.shape]:
            return "add"
        if isinstance(node.kind, kinds.Pooling) and work.category == "convolution":
            return "pool"
        if product.depthwise and isinstance(node.kind, kinds.Convolution) and not others:
            pointwise = any(loops.taps == 1 and loops.groups == 1 for loops in tail.work.products)
            return "depthwise-pointwise" if pointwise else None
        return None

    def _refusal(self, fusion: Fusion, head: Group, tail: Group, others: tuple[Tensor, ...]) -> str | None:
        listed = self._device.toolchain.fusion if head.unit == "npu" else _HOST_FUSIONS
        is_rectifier = fusion == "activation" and Trait.RECTIFIES in entry_of(tail.main.op).traits
        if fusion not in listed and not (is_rectifier and "rectifier" in listed):
            return _not_listed(fusion)
        if reason := self._link_refusal(head, tail):
            return reason
        if fusion == "scale" or head.unit == "host":
            return None
        if tail.unit != "npu":
            return "it runs on the host"
        name, work = head.main.name, head.work
        if fusion == "activation":
            # The output stage can apply only one activation function.
            spent = head.outputs[0].name in self._activated
            return f"'{name}' already ends in an activation" if spent else None
        if fusion == "chain":
            functions = sum(isinstance(node.kind, kinds.Elementwise) for node in head.nodes[1:])
            is_full = functions + 2 > _MOST_CHAINED or len(head.inputs + others) > _MOST_CHAINED_INPUTS
            return f"'{name}' already chains as many operators or inputs as it can" if is_full else None
        if work.poolings:
            return f"'{name}' is already fused with pooling"
        if fusion != "pool" and work.elements:
            return f"'{name}' is already fused with an addition"
        if fusion == "add" and not work.weights:
            return f"'{name}' has no weights, so its operands already take both of the NPU's inputs"
        if fusion == "add" and self._plan.axes.sizes(others[0]) != self._plan.axes.sizes(head.outputs[0]):
            return "its operands have their channels on different axes"
        return None

    def _link_refusal(self, head: Group, tail: Group) -> str | None:
        """Return why the tensor between `head` and `tail` can't be fused away, or None if it can."""
        link = head.outputs[0]
        if len(consumers := self._index.consumers(link.name)) != 1:
            is_output = any(group.is_model_io for group in consumers)
            return f"'{link.name}' {'is an output of the model' if is_output else 'has other consumers'}"
        if tail.main.repeats != head.main.repeats:
            return f"it runs a different number of times from '{head.main.name}'"
        return None

    def _scales_channels(self, node: ComputeNode, link: Tensor) -> bool:
        """Return whether the node only applies constants that fold into its producer's bias and scale.

        Each such constant is a scalar, or has one value per channel.
        """
        operands = [tensor for tensor in self._plan.graph.inputs_of(node) if tensor.name != link.name]
        if len(operands) != len(node.inputs) - 1 or (node.op == "Div" and node.inputs[0] != link.name):
            return False
        if node.op == "BatchNormalization":
            return all(tensor.constant for tensor in operands)
        from_end = len(link.shape) - self._plan.axes.axis(link)
        return all(
            tensor.constant
            and (
                tensor.elements == 1
                or (len(tensor.shape) >= from_end and tensor.elements == tensor.shape[-from_end])
            )
            for tensor in operands
        )


def _inputs_beside(group: Group, link: Tensor) -> Iterator[Tensor]:
    return (tensor for tensor in group.inputs if tensor.name != link.name)


def _may_chain(head: Group, tail: Group) -> bool:
    heads = (*_HAVE_AN_OUTPUT_STAGE, "activation")
    return isinstance(tail.main.kind, kinds.Elementwise) and head.work.category in heads


def _is_relabelling(group: Group) -> bool:
    """Return whether the group is a Transpose that moves no data.

    onnxruntime puts such Transposes between its channels-last operators.
    """
    return group.unit is None and isinstance(group.main.kind, kinds.Transpose)


def _not_listed(fusion: Fusion) -> str:
    return f"the device's `fusion` list lacks `{fusion}`"
