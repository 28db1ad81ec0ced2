"""A fixed shape for every value: inferred where it can be, and otherwise assumed and reported."""

from math import prod

import onnx_ir as ir

from npusweep.errors import ModelError
from npusweep.graph.shape_inference import Inference
from npusweep.operators.table import CATEGORY_OF, QUANTIZED_FORMS
from npusweep.shapes import dims
from npusweep.shapes.facts import UNKNOWN, Call, Fact

# These have an output shape whenever their inputs fit each other.
_ALWAYS_SHAPED = {"convolution", "matmul", "pooling", "elementwise"}
# Freezing recognises these for lowering even in an opset from before they existed.
RECOGNISED_SINCE = {"HardSwish": 14, "LayerNormalization": 17, "Gelu": 20}


def operator_name(node: ir.Node) -> str:
    return f"{node.domain}.{node.op_type}" if node.domain not in ("", "ai.onnx") else node.op_type


def plain_inputs(node: ir.Node) -> list[ir.Value | None]:
    """A node's inputs, without an integer operator's scales and zero points."""
    form = QUANTIZED_FORMS.get(operator_name(node))
    return list(node.inputs) if form is None else [node.inputs[at] for at in form[1] if at < len(node.inputs)]


class StaticShapes(Inference):
    """Inference that goes on past unknown operators and sizes that depend on the data."""

    def __init__(self, model: ir.Model) -> None:
        self.assumed: dict[ir.Value, tuple[int, ...]] = {}
        self._main_graph = model.graph
        super().__init__(model, trust_declared=True)

    def shape_of(self, value: ir.Value) -> tuple[int, ...]:
        return _pinned(self.facts.get(value, UNKNOWN).shape or ())

    def plain_call(self, node: ir.Node) -> Call:
        """An integer operator as the float operator that it stands for; any other as it is."""
        form = QUANTIZED_FORMS.get(operator_name(node))
        if form is None:
            return super().call(node)
        inputs = plain_inputs(node)
        stand_in = ir.Node(
            "",
            form[0],
            [None if value is None else ir.Value(name=value.name) for value in inputs],
            list(node.attributes.values()),
            outputs=[ir.Value(name=value.name) for value in node.outputs],
        )
        facts = [None if value is None else self.facts.get(value, UNKNOWN) for value in inputs]
        return Call(stand_in, self.opset, facts)

    def call(self, node: ir.Node) -> Call:
        call = self.plain_call(node) if node.domain else super().call(node)
        call.opset = max(call.opset, RECOGNISED_SINCE.get(operator_name(node), 0))
        return call

    def visit(self, node: ir.Node) -> None:
        super().visit(node)
        for value in node.outputs:
            fact = self.facts[value]
            if dims.static(fact.shape) is not None or fact.container is not None or not value.name:
                continue
            source = self.call(node).fact() if node.inputs else UNKNOWN
            self._refuse_a_misfit(node, fact)
            self.assumed[value] = _guess(node, fact, _pinned(source.shape or ()))
            self.facts[value] = Fact(fact.dtype or source.dtype, self.assumed[value])

    def _refuse_a_misfit(self, node: ir.Node, fact: Fact) -> None:
        # After an assumption the fault may be ours, and an If may well guard an arm that doesn't fit.
        blameless = bool(self.assumed) or node.graph is not self._main_graph
        if fact.shape is None and CATEGORY_OF.get(operator_name(node)) in _ALWAYS_SHAPED and not blameless:
            shapes = ", ".join(str(list(self.shape_of(value))) for value in node.inputs if value is not None)
            name = node.name or node.outputs[0].name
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
