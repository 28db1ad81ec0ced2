"""Measure the sizes that depend on the data, by running the model on the user's samples in onnxruntime.

A copy of the model gets one more output: a vector with a slot for each dynamic shape and for each Loop's
iteration count. A subgraph outputs its part of the vector to the If, Loop or Scan that contains it. A loop
keeps the largest value of each entry over its iterations.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import onnx_ir as ir
from numpy.typing import ArrayLike

from npusweep.errors import ModelError
from npusweep.frontend.freezing.data_sizes.file_names import counter_of
from npusweep.frontend.freezing.verification.original_model import runnable_original
from npusweep.frontend.loading.samples import Feed
from npusweep.frontend.loading.tensor_limits import MAX_RANK
from npusweep.frontend.onnx_runtime import open_model
from npusweep.ir.inference.node_names import operator_name
from npusweep.ir.inference.shape_inference import Inference
from npusweep.ir.operators.table import entry_of
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.facts import NumpyArray, attribute
from npusweep.ir.shapes.known_sizes import Sizes
from npusweep.ir.shapes.sessions import CannotRunError

# The value of an entry that no node has written. The first entry of a slot becomes 1 once its node has run.
_UNSET = -1
# The output shapes of these categories of operator follow from their input shapes, so they are not measured.
# Measuring them would keep the largest tensors in memory.
_FOLLOWERS = {"activation", "convolution", "elementwise", "matmul", "normalization", "pooling", "softmax"}


class _Slot(NamedTuple):
    name: str
    length: int
    is_loop: bool = False


class _Segment(NamedTuple):
    """A segment of the measurement vector, and the slots that it consists of.

    The vector holds doubles, because Max supports doubles in every opset but integers only in later ones.
    """

    vector: ir.Value
    slots: list[_Slot]


def measure(model: ir.Model, feeds: Sequence[Feed]) -> list[Sizes]:
    """Return the measured sizes for each sample. Raise `CannotRunError` if onnxruntime can't open the model.

    A tensor that a sample doesn't reach, as in the other branch of an If, gets its largest size among the
    other samples.
    """
    instrumented = runnable_original(model, as_inference=True)
    part = _SizeRecorder(instrumented).part_of(instrumented.graph, [])
    instrumented.graph.outputs.append(part.vector)
    # Before ONNX IR version 4, the added initializers would have to be graph inputs too.
    instrumented.ir_version = max(instrumented.ir_version, 4)
    run = open_model(instrumented)
    vectors = []
    for number, feed in enumerate(feeds, 1):
        try:
            vectors.append(run(feed)[-1].astype(np.int64))
        except CannotRunError as error:
            raise ModelError(f"the model does not run on sample {number}: {error}") from None
    most = _decoded(np.max(vectors, axis=0), part.slots)
    own = [_decoded(vector, part.slots) for vector in vectors]
    return [Sizes({**most.shapes, **one.shapes}, {**most.passes, **one.passes}) for one in own]


def _decoded(vector: NumpyArray, slots: Sequence[_Slot]) -> Sizes:
    shapes, passes = {}, {}
    entries = iter(vector.tolist())
    for slot in slots:
        has_run, *numbers = (next(entries) for _ in range(slot.length + 1))
        if has_run != _UNSET and slot.is_loop:
            passes[slot.name] = numbers[0] + 1  # the slot holds the counter's last value
        elif has_run != _UNSET:
            shapes[slot.name] = tuple(size for size in numbers if size != _UNSET)
    return Sizes(shapes, passes)


class _SizeRecorder:
    """Adds the nodes that compute the measurement vector to a model, in place."""

    def __init__(self, model: ir.Model) -> None:
        inference = Inference(model, trust_declared=True)
        self._facts, self._opset = inference.facts, inference.opset
        self._main_graph = model.graph
        self._added = 0

    def part_of(self, graph: ir.Graph, first: list[_Segment]) -> _Segment:
        parts = [*first, *(part for node in list(graph) for part in self._parts_of(node, graph))]
        # A dummy last entry keeps the vector from being empty.
        vectors = [*(part.vector for part in parts), self._constant([_UNSET])]
        slots = [*(slot for part in parts for slot in part.slots), _Slot("", 0)]
        return _Segment(self._typed(self._add(graph, "Concat", vectors, axis=0), slots), slots)

    def _parts_of(self, node: ir.Node, graph: ir.Graph) -> Iterator[_Segment]:
        op = operator_name(node)
        for value in list(node.outputs) if entry_of(op).category not in _FOLLOWERS else ():
            # The measuring nodes that this class added have no inferred facts, so they are skipped.
            fact = self._facts.get(value)
            if value.name and fact and fact.container is None and not dims.is_static(fact.shape):
                yield self._shape_part(graph, value, MAX_RANK if fact.shape is None else len(fact.shape))
        if op == "If":
            yield self._if_part(node)
        elif op == "Loop":
            yield from self._loop_parts(node, graph)
        elif op == "Scan" and self._opset >= 9:
            body, states = attribute(node, "body"), len(node.inputs) - attribute(node, "num_scan_inputs")
            yield self._carried(node, self.part_of(body, []), states, body_offset=0)

    def _shape_part(self, graph: ir.Graph, value: ir.Value, rank: int) -> _Segment:
        shape = self._add(graph, "Cast", [self._add(graph, "Shape", [value])], to=int(ir.DataType.DOUBLE))
        padded = self._add(
            graph, "Concat", [self._constant([1]), shape, self._constant([_UNSET] * rank)], axis=0
        )
        vector = self._add(graph, "Gather", [padded, self._constant(range(rank + 1), np.int64)])
        return _Segment(vector, [_Slot(value.name or "", rank)])

    def _if_part(self, node: ir.Node) -> _Segment:
        branches = [attribute(node, name) for name in ("then_branch", "else_branch")]
        parts = [self.part_of(branch, []) for branch in branches]
        slots = [slot for part in parts for slot in part.slots]
        for branch, own in zip(branches, parts, strict=True):
            vectors = [part.vector if part is own else self._unset(part.slots) for part in parts]
            branch.outputs.append(self._typed(self._add(branch, "Concat", vectors, axis=0), slots))
        return _Segment(self._new_output(node, len(node.outputs)), slots)

    def _loop_parts(self, node: ir.Node, graph: ir.Graph) -> Iterator[_Segment]:
        """Yield the part of the vector that holds a Loop's iteration count and the shapes in its body.

        The entry that says that the Loop was reached is written outside the body, which may never run.
        """
        body = attribute(node, "body")
        counter = self._add(body, "Cast", [body.inputs[0]], to=int(ir.DataType.DOUBLE))
        entry = self._add(body, "Reshape", [counter, self._constant([1], np.int64)])
        part = self.part_of(body, [_Segment(entry, [])])
        node.resize_inputs(max(len(node.inputs), 2))
        carried = self._carried(node, part, len(node.inputs) - 2, body_offset=2)
        vector = self._add(graph, "Concat", [self._constant([1]), carried.vector], axis=0)
        yield _Segment(vector, [_Slot(counter_of(node), 1, is_loop=True), *part.slots])

    def _carried(self, node: ir.Node, part: _Segment, states: int, body_offset: int) -> _Segment:
        """Add a last loop-carried value to a Loop or Scan: the maximum of `part` over its iterations."""
        body, is_loop = attribute(node, "body"), bool(body_offset)
        start = self._constant([_UNSET] * (_length(part.slots) + is_loop))
        state = ir.Value(name=self._name(), type=start.type, shape=start.shape)
        part.vector.shape = start.shape
        most = self._add(body, "Max", [state, part.vector])
        most.type, most.shape = start.type, start.shape
        body.inputs.insert(states + body_offset, state)
        body.outputs.insert(states + is_loop, most)
        inputs = list(node.inputs)
        inputs.insert(states + body_offset, start)
        node.resize_inputs(len(inputs))
        for index, value in enumerate(inputs):
            node.replace_input_with(index, value)
        return _Segment(self._new_output(node, states), part.slots)

    def _new_output(self, node: ir.Node, place: int) -> ir.Value:
        """Insert a new output at position `place`, and return it.

        onnx-ir can only append an output, so each later output is shifted by one position.
        """
        node.resize_outputs(max(len(node.outputs), place) + 1)
        outputs = node.outputs
        for at in range(len(outputs) - 1, place, -1):
            old, new = outputs[at - 1], outputs[at]
            new.name, new.type, new.shape = old.name, old.type, old.shape
            old.replace_all_uses_with(new, replace_graph_outputs=True)
        added = outputs[place]
        added.name, added.type, added.shape = self._name(), None, None
        return added

    def _name(self) -> str:
        self._added += 1
        return f"npusweep.size_{self._added}"

    def _add(self, graph: ir.Graph, op: str, inputs: Sequence[ir.Value], **attributes: int) -> ir.Value:
        result = ir.Value(name=self._name())
        graph.append(ir.node(op, inputs, attributes, outputs=[result], name=result.name))
        return result

    def _constant(self, numbers: ArrayLike, dtype: type = np.float64) -> ir.Value:
        tensor = ir.tensor(np.array(numbers, dtype))
        value = ir.Value(
            name=self._name(),
            type=ir.TensorType(tensor.dtype),
            shape=ir.Shape(tensor.shape.numpy()),
            const_value=tensor,
        )
        self._main_graph.register_initializer(value)
        return value

    def _unset(self, slots: Sequence[_Slot]) -> ir.Value:
        return self._constant([_UNSET] * _length(slots))

    def _typed(self, vector: ir.Value, slots: Sequence[_Slot]) -> ir.Value:
        vector.type, vector.shape = ir.TensorType(ir.DataType.DOUBLE), ir.Shape([_length(slots)])
        return vector


def _length(slots: Sequence[_Slot]) -> int:
    return sum(slot.length + 1 for slot in slots)
