"""The `Editor`, through which every pass changes a model.

Each edit keeps names unique, infers the type and shape (a `Fact`) of each value that it adds, removes the
nodes and initializers that it leaves unused, and is counted in the running pass's report.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import onnx_ir as ir

from npusweep.frontend.freezing import weights, wiring
from npusweep.frontend.freezing.annotations import Annotations
from npusweep.frontend.freezing.graph_queries import FILLS, graphs, is_used, producer, values_of, walk
from npusweep.frontend.freezing.node_order import NodeOrder
from npusweep.ir.graph.unique_names import Names
from npusweep.ir.inference.shape_inference import Inference, evaluate
from npusweep.ir.lowering.sparsity import DERIVATION
from npusweep.ir.operators.movement import permutation
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.facts import UNKNOWN, Call, Fact, NumpyArray
from npusweep.ir.shapes.onnx_definitions import takes_type
from npusweep.ir.shapes.onnx_values import declared_fact, frozen_shape, subgraphs, tensor_fact

_ARRAYS = (np.ndarray, np.generic)
# Int64 constants with at most this many elements are shared, because exporters repeat the same few shapes,
# axes and indices thousands of times.
_REUSED_ELEMENTS = 16
_CONSTANT_PRODUCERS = FILLS | {"Constant"}
_INT64 = np.dtype(np.int64)
# onnxruntime has no Identity kernel for these types, even in an opset that defines one.
_NOT_COPIED = {ir.DataType[name] for name in ("INT2", "UINT2", "INT4", "UINT4", "FLOAT4E2M1", "FLOAT8E8M0")}


class Editor:
    """Edits a model in place. Each edit also removes the nodes and initializers that it leaves unused."""

    def __init__(self, model: ir.Model) -> None:
        self.model = model
        # The shapes that the file declares are ignored, because a wrong one could justify a wrong rewrite.
        self.inference = Inference(model, trust_declared=False)
        self.opset = self.inference.opset
        # If a caller sets this to a list, `replace` appends each (old value, new value) pair to it.
        self.replacements: list[tuple[ir.Value, ir.Value]] | None = None
        self.edits = self.nodes_removed = self.constants_folded = self.bytes_saved = 0
        # The nodes that the running pass matched but did not rewrite, each with the reason.
        self.refusals: dict[ir.Node, str] = {}
        # A cache for the rules, which is cleared before each pass. Each rule uses a key of its own.
        self.findings: dict[Hashable, Any] = {}
        self.order = NodeOrder()
        self._rewiring = wiring.Rewiring()
        # A few sampled elements of each large weight, for finding duplicates. They are kept between rounds
        # because reading a weight copies it.
        self.samples: dict[ir.Value, bytes] = {}
        self._listed: tuple[int, list[ir.Node]] = (-1, [])
        # `_reused` maps contents to short int64 constants. `_handed_out` holds the constants that `constant`
        # has returned more than once.
        self._reused: dict[Hashable, ir.Value] = {}
        self._handed_out: set[ir.Value] = set()
        # New lazy tensors whose source weights are not recorded yet. The sources become known when the tensor
        # replaces another value.
        self._deferred: dict[ir.Value, ir.TensorProtocol] = {}
        every_graph = graphs(model.graph)
        # Most models have no subgraphs, and no edit adds the first one, so this is checked only once.
        self._has_bodies = len(every_graph) > 1
        values = [value for graph in every_graph for value in values_of(graph)]
        tensors = map(weights.tensor_of, values)
        self._mapped = [
            item for item in tensors if type(item) is ir.ExternalTensor and weights.is_heavy(item)
        ]
        self._value_names = Names("_", first=1)
        self._node_names = Names("_", first=1)
        self.annotations = Annotations(model.graph, values)
        self._make_names_unique(values, [node for graph in every_graph for node in graph])

    @contextmanager
    def running_pass(self) -> Iterator[None]:
        """Clear the refusals and the rules' cache, and batch the rewiring for the duration of one pass.

        Inside this block, an edit may change `node.inputs` in place. A rule that needs the earlier inputs
        after an edit must copy them first.
        """
        self.refusals.clear()
        self.findings.clear()
        with self._rewiring.batch():
            yield

    def nodes(self) -> Sequence[ir.Node]:
        """Return a snapshot of all nodes, in `walk` order. A node that is removed later has `graph` None."""
        if self._listed[0] != self.edits:
            self._listed = self.edits, list(self.walk())
        return self._listed[1]

    def walk(self) -> Iterator[ir.Node]:
        """Iterate over all nodes, with each node's subgraphs after it. The caller may edit meanwhile."""
        return walk(self.model.graph) if self._has_bodies else iter(self.model.graph)

    def graphs(self) -> list[ir.Graph]:
        return graphs(self.model.graph) if self._has_bodies else [self.model.graph]

    def fact(self, value: ir.Value | None) -> Fact:
        return UNKNOWN if value is None else self.inference.facts.get(value, UNKNOWN)

    def shape(self, value: ir.Value | None) -> dims.SymbolicShape | None:
        return None if value is None else self.inference.facts.get(value, UNKNOWN).shape

    def call(self, node: ir.Node) -> Call:
        return self.inference.call(node)

    def can_apply(self, op_type: str, value: ir.Value) -> bool:
        """Return whether the model's opset lets the data-movement operator `op_type` take `value`'s type."""
        fact = self.fact(value)
        if not fact.dtype and not fact.container:
            fact = declared_fact(value)
        return fact.dtype not in _NOT_COPIED and takes_type(op_type, self.opset, fact)

    def array(self, value: ir.Value | None) -> NumpyArray | None:
        """Return the content of a constant, or None if `value` is not constant or is too large to load.

        The output of a ConstantOfShape or an Expand is returned as a broadcast view.
        """
        if value is None:
            return None
        if (known := self.fact(value).array) is not None:
            return known
        if (source_node := value.producer()) is not None and source_node.op_type not in _CONSTANT_PRODUCERS:
            return None
        if (tensor := weights.tensor_of(value)) is not None:
            return None if weights.is_heavy(tensor) else tensor.numpy()
        fill = producer(value, *FILLS)
        return None if fill is None else self.computed(fill, self.array)

    def computed(self, node: ir.Node, read: Callable[[ir.Value], NumpyArray | None]) -> NumpyArray | None:
        """Compute a node's only output with numpy from the inputs that `read` gives, or return None."""
        call = self.call(node)
        inputs: list[Fact | None] = []
        for value in node.inputs:
            content = None if value is None else read(value)
            if content is None:
                return None
            inputs.append(self.fact(value)._replace(content=content))
        contents = evaluate(Call(node, call.opset, inputs), [self.fact(value) for value in node.outputs])
        return contents[0] if contents and len(contents) == 1 else None

    def constant(
        self, content: NumpyArray | ir.TensorProtocol, name: str | None = None, fact: Fact | None = None
    ) -> ir.Value:
        """Add an initializer to the main graph, where subgraphs can read it too, and return it.

        Equal short int64 constants share one initializer. A caller that has the tensor's `fact` can pass it,
        to save reading the tensor again.
        """
        if isinstance(content, _ARRAYS):
            content = np.asarray(content, order="C")
            array: NumpyArray | None = content
        else:
            fact = fact or tensor_fact(content)
            array = fact.array
        key = None
        if array is not None and array.size <= _REUSED_ELEMENTS and array.dtype == _INT64:
            key = array.shape, array.tobytes()
            if (known := self._reused.get(key)) is not None and known.is_initializer():
                self._handed_out.add(known)
                return known
        tensor: Any = content
        if isinstance(content, np.ndarray):
            tensor = ir.Tensor(content, shape=frozen_shape(content.shape))
            fact = tensor_fact(tensor)
        elif self._mapped and isinstance(content, ir.LazyTensor):
            tensor = weights.paging_out(content, self._mapped)
        assert fact is not None
        name, shape = self._value_names.take(name or "constant"), frozen_shape(dims.static(fact.shape) or ())
        value = ir.Value(
            name=name, type=ir.TensorType(fact.dtype or tensor.dtype), shape=shape, const_value=tensor
        )
        self.model.graph.initializers.add(value)
        self.inference.facts[value] = fact
        if type(content) is ir.LazyTensor:
            if DERIVATION in content.meta:
                tensor.meta[DERIVATION] = content.meta[DERIVATION]
            else:
                self._deferred[value] = tensor
        if key is not None:
            self._reused[key] = value
        self.bytes_saved -= self._stored_bytes(value)
        return value

    def ints(self, numbers: Iterable[int]) -> ir.Value:
        return self.constant(np.array(list(numbers), np.int64), "ints")

    def fill(self, before: ir.Node, content: NumpyArray, shape: Sequence[int]) -> ir.Value:
        """Add a node that broadcasts `content` to `shape`, so that the repeated elements are not stored."""
        if content.size and self.opset >= 9 and (content == content.flat[0]).all():
            value = ir.Tensor(content.reshape(-1)[:1].copy())
            return self.add(before, "ConstantOfShape", [self.ints(shape)], {"value": value})
        return self.add(before, "Expand", [self.constant(content), self.ints(shape)])

    def add(
        self,
        before: ir.Node,
        op_type: str,
        inputs: Sequence[ir.Value | None],
        attributes: Mapping[str, Any] | None = None,
        outputs: int = 1,
    ) -> ir.Value:
        """Insert a standard operator and return its first output."""
        self._restore(inputs)
        name = self._node_names.take(f"{before.name}_{op_type}")
        results = [ir.Value(name=self._value_names.take(name)) for _ in range(outputs)]
        node = ir.Node("", op_type, inputs, _attributes(attributes or {}), outputs=results, name=name)
        before.prepend(node)
        self.order.inserted(node, before)
        self.inference.visit(node)
        self._count_node(node, -1)
        return results[0]

    def rewrite(
        self,
        node: ir.Node,
        op_type: str,
        inputs: Sequence[ir.Value | None],
        attributes: Mapping[str, Any] | None = None,
    ) -> bool:
        """Change `node` in place into another operator that computes the same outputs."""
        node.op_type = op_type
        node.attributes.clear()
        self.set_attributes(node, attributes or {})
        return self.set_inputs(node, inputs)

    def set_attributes(self, node: ir.Node, attributes: Mapping[str, Any]) -> None:
        for attribute in _attributes(attributes):
            node.attributes[attribute.name] = attribute
        self.edits += 1

    def set_inputs(self, node: ir.Node, inputs: Sequence[ir.Value | None]) -> bool:
        self._restore(inputs)
        previous = node.inputs
        for old, new in zip(previous, inputs, strict=False) if self._deferred else ():
            if new in self._deferred:
                weights.note_sources(self._deferred.pop(new), [old])
        wiring.set_inputs(node, inputs)
        self.edits += 1
        self.release(previous)
        return True

    def replace(self, old: ir.Value, new: ir.Value) -> bool:
        """Make the consumers of `old` read `new`, which must hold the same values. Return True on success.

        A graph output keeps its name and description, which may require an Identity node. If `old` already
        comes from that Identity, or if Identity doesn't support its type, nothing changes and the result is
        False.
        """
        if new in self._handed_out:
            self._restore([new])
        if new in self._deferred and (source_node := old.producer()) is not None:
            data = source_node.inputs if source_node.op_type == "Concat" else source_node.inputs[:1]
            order = permutation(self.call(source_node)) if source_node.op_type == "Transpose" else ()
            weights.note_sources(self._deferred.pop(new), data, order)
        if old.is_graph_output() and (node := old.producer()) is not None:
            if new.producer() is None or new.graph is not node.graph or new.is_graph_output():
                is_linked = node.op_type == "Identity" and node.inputs[0] is new
                if is_linked or not self.can_apply("Identity", old):
                    return False
                new = self.add(node, "Identity", [new])
            # Renaming a value also renames its tensor, which the caller's original model shares.
            old.const_value = new.const_value = None
            old.name, new.name = new.name, old.name
            new.type, new.shape, new.doc_string = old.type, old.shape, old.doc_string
            new.metadata_props.clear()
            new.metadata_props.update(old.metadata_props)
            self.annotations.renamed(new)
        loosened = self.annotations.hand_over(old, new)
        self._rewiring.replace(old, new)
        if self.replacements is not None:
            self.replacements.append((old, new))
        self.edits += 1
        self.release([*loosened, old, new])
        return True

    def absorb(self, node: ir.Node, layer: ir.Node) -> bool:
        """Remove `node`, whose work the caller has folded into its producer `layer`.

        The layer then computes other values, so its quantisation annotation is stale and is dropped.
        """
        stale = self.annotations.drop(layer.outputs[0])
        self.replace(node.outputs[0], layer.outputs[0])
        self.release(stale)
        return True

    def release(self, values: Iterable[ir.Value | None]) -> None:
        """Remove each of `values` that is unused, and every node and initializer that only it needed."""
        pending = list(values)
        is_needed = self._is_needed if self.annotations else is_used
        while pending:
            value = pending.pop()
            if value is None or is_needed(value):
                continue
            if (node := value.producer()) is not None:
                if node.graph is not None and not any(map(is_needed, node.outputs)):
                    pending += self._remove(node)
            elif value.is_initializer() and not value.is_graph_input() and (graph := value.graph) is not None:
                del graph.initializers[value.name or ""]
                self.bytes_saved += self._stored_bytes(value)
                self.edits += 1
                pending += self.annotations.drop(value)

    def _remove(self, node: ir.Node) -> list[ir.Value | None]:
        """Remove a node with its subgraphs, and return the values that may have become unused."""
        bodies = subgraphs(node) if self._has_bodies else ()
        loosened: list[ir.Value | None] = []
        if self.annotations:
            inside = [one for body in bodies for each in graphs(body) for one in values_of(each)]
            for lost in (*node.outputs, *inside):
                loosened += self.annotations.drop(lost)
        for gone in [node, *(inner for body in bodies for inner in walk(body))] if bodies else (node,):
            loosened += gone.inputs
            self._count_node(gone, 1)
            wiring.remove_node(gone)
        return loosened

    def _stored_bytes(self, value: ir.Value) -> int:
        """Return the size of an initializer or a Constant's output.

        The size comes from the value's `Fact` if possible, which is far quicker to read than its tensor.
        """
        fact = self.fact(value)
        if fact.content is not None and fact.dtype is not None:
            return (fact.content.size * fact.dtype.bitwidth + 7) // 8
        source_node = value.producer()
        return weights.stored_bytes(value.const_value if source_node is None else weights.tensor_of(value))

    def refresh(self) -> bool:
        """Run shape inference again on each node with a dynamic shape or a subgraph, after edits.

        The edits may have made those shapes static. Returns False if there is no such node.
        """
        visited, facts = False, self.inference.facts
        for node in self.model.graph:
            is_open = self._has_bodies and bool(subgraphs(node))
            for value in node.outputs:
                is_open = is_open or not dims.is_static(facts.get(value, UNKNOWN).shape)
            if is_open:
                self.inference.visit(node)
                visited = True
        return visited

    def _is_needed(self, value: ir.Value) -> bool:
        return is_used(value) or self.annotations.is_parameter(value)

    def _restore(self, values: Iterable[ir.Value | None]) -> None:
        """Add a shared constant back to the graph if it was removed as unused before a rule connected it."""
        for value in values:
            if value is not None and value in self._handed_out and not value.is_initializer():
                self.model.graph.initializers.add(value)
                self.bytes_saved -= weights.stored_bytes(value.const_value)

    def _count_node(self, node: ir.Node, sign: int) -> None:
        self.edits += 1
        if node.op_type == "Constant":
            self.bytes_saved += sign * self._stored_bytes(node.outputs[0])
        else:
            self.nodes_removed += sign

    def _make_names_unique(self, values: Sequence[ir.Value], nodes: Sequence[ir.Node]) -> None:
        """Rename values and nodes whose names repeat.

        Sibling subgraphs may use the same name, which would clash once a pass moves a node out of its
        subgraph.
        """
        for named, taken in ((values, self._value_names), (nodes, self._node_names)):
            for place in taken.reserve([item.name for item in named]):
                item = named[place]
                _rename(item, taken.take(item.name or ""))
                if isinstance(item, ir.Value):
                    self.annotations.renamed(item)


def _rename(item: ir.Value | ir.Node, name: str) -> None:
    if isinstance(item, ir.Node):
        item.name = name
        return
    # Renaming a value also renames its tensor, which the caller's original model shares, so detach it.
    tensor, item.const_value = item.const_value, None
    item.name = name
    item.const_value = tensor


def _attributes(values: Mapping[str, Any]) -> list[ir.Attr]:
    return [_attribute(name, value) for name, value in values.items() if value is not None]


def _attribute(name: str, value: Any) -> ir.Attr:
    # onnx-ir detects an attribute's type with slow protocol checks, so common types are built directly.
    if type(value) is ir.Attr and value.name == name:
        return value
    if type(value) is ir.Tensor:
        return ir.AttrTensor(name, value)
    if type(value) is list and value and all(type(entry) is int for entry in value):
        return ir.AttrInt64s(name, value)
    return ir.convenience.convert_attribute(name, value)
