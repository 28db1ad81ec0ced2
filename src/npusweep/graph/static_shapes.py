"""A fixed shape for every value: inferred where it can be, and otherwise assumed and reported."""

from math import prod

import onnx_ir as ir

from npusweep.errors import ModelError
from npusweep.graph.aliases import plain_inputs
from npusweep.graph.node_names import node_label, operator_name
from npusweep.graph.shape_inference import Inference
from npusweep.operators.table import CATEGORY_OF
from npusweep.shapes import dims
from npusweep.shapes.facts import UNKNOWN, Fact

# For these, an unknown output shape can only mean that the model's tensors don't fit each other.
_ALWAYS_SHAPED = {"convolution", "matmul", "pooling", "elementwise"}


class StaticShapes(Inference):
    """Inference that goes on past unknown operators and sizes that depend on the data."""

    def __init__(self, model: ir.Model) -> None:
        self.assumed: dict[ir.Value, tuple[int, ...]] = {}
        self._main_graph = model.graph
        super().__init__(model, trust_declared=True)

    def shape_of(self, value: ir.Value) -> tuple[int, ...]:
        return _pinned(self.facts.get(value, UNKNOWN).shape or ())

    def visit(self, node: ir.Node) -> None:
        super().visit(node)
        for value in node.outputs:
            fact = self.facts[value]
            if dims.static(fact.shape) is not None or fact.container is not None or not value.name:
                continue
            data = next(iter(plain_inputs(node)), None)
            source = UNKNOWN if data is None else self.facts.get(data, UNKNOWN)
            self._refuse_a_misfit(node, fact)
            self.assumed[value] = _guess(node, fact, _pinned(source.shape or ()))
            self.facts[value] = Fact(fact.dtype or source.dtype, self.assumed[value])

    def _refuse_a_misfit(self, node: ir.Node, fact: Fact) -> None:
        # The model may be right if we guessed an earlier shape, or if an If keeps this arm from running.
        blameless = bool(self.assumed) or node.graph is not self._main_graph
        if fact.shape is None and CATEGORY_OF.get(operator_name(node)) in _ALWAYS_SHAPED and not blameless:
            shapes = ", ".join(str(list(self.shape_of(value))) for value in node.inputs if value is not None)
            name = node_label(node)
            raise ModelError(f"node '{name}' ({node.op_type}) can't take inputs of shapes {shapes}.")


def _pinned(shape: dims.Shape) -> tuple[int, ...]:
    return tuple(size if isinstance(size, int) else 1 for size in shape)


def _guess(node: ir.Node, fact: Fact, source: tuple[int, ...]) -> tuple[int, ...]:
    """As large as the first input, which bounds what filters such as NonZero and Compress can give."""
    if fact.shape is None:
        return source
    if node.op_type in ("NonZero", "Compress", "Unique", "Reshape"):
        shape = list(_pinned(fact.shape))
        free = next(axis for axis, size in enumerate(fact.shape) if not isinstance(size, int))
        shape[free] = prod(source) // (1 if node.op_type == "NonZero" else max(1, prod(shape)))
        return tuple(shape)
    if len(source) != len(fact.shape):
        return _pinned(fact.shape)
    return tuple(
        size if isinstance(size, int) else like for size, like in zip(fact.shape, source, strict=True)
    )
