"""Lower the parts of an expanded node, which are basic operators, to compute nodes."""

from dataclasses import replace

import onnx_ir as ir

from npusweep.ir.graph.compute_graph import Tensor
from npusweep.ir.inference.expanded_nodes import ExpandedNode
from npusweep.ir.inference.node_names import node_label
from npusweep.ir.lowering.blocked_channels import FillerChannels
from npusweep.ir.lowering.graph_builder import GraphBuilder, dtype_name
from npusweep.ir.lowering.sparsity import zero_share
from npusweep.ir.lowering.stored_weights import as_stored
from npusweep.ir.operators import kinds
from npusweep.ir.operators.entry import Trait
from npusweep.ir.operators.expansions.expander import Part, Term
from npusweep.ir.operators.table import entry_of
from npusweep.ir.shapes import dims


class PartLowering:
    """The lowering of a model's expanded nodes, which share packed weights and table look-ups."""

    def __init__(self, builder: GraphBuilder) -> None:
        self._builder = builder
        self._fillers = FillerChannels(builder.shapes.shape_of)
        self._packed: dict[tuple[object, ...], Tensor] = {}
        self._looked_up: dict[tuple[object, ...], list[Tensor]] = {}

    def lower(self, node: ir.Node, expanded: ExpandedNode) -> None:
        tensors: dict[Term, Tensor] = {}
        for part in expanded.parts:
            for term in part.inputs:
                if term not in tensors:
                    tensors[term] = self._operand(node, term)
            inputs = [tensors[term] for term in part.inputs]
            tensors.update(zip(part.outputs, self._shared(node, part, inputs, expanded), strict=True))
        self._builder.tensors.update((value, tensors[term]) for term, value in expanded.outputs.items())

    def _shared(
        self, node: ir.Node, part: Part, inputs: list[Tensor], expanded: ExpandedNode
    ) -> list[Tensor]:
        """Lower a part and return its outputs, reusing those of an identical earlier table look-up.

        Every layer of a decoder looks up the same rows of the rotary tables, and that work is counted once.
        """
        builder, op = self._builder, part.call.node.op_type
        if Trait.LOOKS_UP not in entry_of(op).traits or not part.label:
            return self._part(node, part, inputs, expanded)
        key = (op, *inputs, *(term.shape for term in part.outputs), builder.repeats, builder.branches)
        if key not in self._looked_up:
            self._looked_up[key] = self._part(node, part, inputs, expanded)
        return self._looked_up[key]

    def _part(self, node: ir.Node, part: Part, inputs: list[Tensor], expanded: ExpandedNode) -> list[Tensor]:
        op = part.call.node.op_type
        name = f"{node_label(node)}/{part.label}" if part.label else node_label(node)
        stems = {term: value.name for term, value in expanded.outputs.items()}
        outputs = [self._new(stems.get(term) or f"{name}/result", term) for term in part.outputs]
        if all(tensor.constant for tensor in inputs):
            return [self._builder.constant(as_stored(tensor, op, inputs)) for tensor in outputs]
        rule = part.kind or entry_of(op).kind
        kind = rule(part.call, [tensor.shape for tensor in inputs], outputs[0].shape)
        if isinstance(kind, kinds.Convolution):
            kind = replace(kind, filler_channels=self._fillers.of(node))
        self._builder.add(name, kind, op, inputs, outputs)
        return outputs

    def _new(self, stem: str, term: Term) -> Tensor:
        return self._builder.named(stem, dims.static(term.shape) or (), term.dtype)

    def _operand(self, node: ir.Node, term: Term) -> Tensor:
        value = None if term.input_index is None else node.inputs[term.input_index]
        if value is None:
            return self._builder.constant(self._new(f"{node_label(node)}/constant", term))
        if term.scale_indices is None:
            return self._builder.tensor(value)
        scale_bytes = self._builder.bytes_of([node.inputs[index] for index in term.scale_indices])
        # An embedding that is tied to the output layer reads the same initializer through a Reshape. The cost
        # of a look-up or a product doesn't depend on its weight's shape, so the two share one tensor.
        view = value.producer()
        if view and view.op_type == "Reshape" and (blob := view.inputs[0]) and blob.is_initializer():
            value = blob
        key = (value, dims.size(term.shape), term.dtype, scale_bytes)
        if key not in self._packed:
            self._packed[key] = self._unpacked(value, term, scale_bytes)
        return self._packed[key]

    def _unpacked(self, value: ir.Value, term: Term, scale_bytes: int) -> Tensor:
        """Add a packed weight to the graph in its unpacked shape, leaving out the packed initializer."""
        builder = self._builder
        weight = replace(self._new(value.name or "weight", term), scale_bytes=scale_bytes)
        if value.const_value is not None:
            return builder.constant(replace(weight, zero_share=zero_share(value.const_value, weight.bits)))
        source = builder.tensor(value)
        if not source.constant:
            builder.add(f"{weight.name}/unpack", kinds.View(), "Reshape", [source], [weight])
            return weight
        if weight.dtype == dtype_name(builder.shapes.facts[value].dtype):
            weight = as_stored(weight, "Reshape", [source], scale_bytes)
        return builder.constant(weight)
