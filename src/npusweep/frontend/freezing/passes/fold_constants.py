"""Constant folding: compute ahead of time whatever does not depend on the model's inputs.

    op(constants)           →  a constant
    Shape(x)                →  a constant, if shape inference knows it; likewise for arithmetic on shapes
    If(constant, a, b)      →  the nodes of the branch that is taken
    Transpose(Cast(w))      →  Cast(the transposed w), for a half-precision weight, whose Cast stays

numpy computes the operators that it can, and onnxruntime computes the rest. An operator that only rearranges
a large weight becomes a lazy tensor, which is computed when it is first read.
"""

import functools
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import onnx_ir as ir

from npusweep.frontend import onnx_runtime as runtime
from npusweep.frontend.freezing import weights
from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import (
    FILLS,
    RANDOM_OPERATORS,
    is_deterministic,
    is_stand_in,
    is_used,
    operand,
    producer,
)
from npusweep.frontend.freezing.narrow_types import (
    REARRANGING_ONE,
    is_half_precision_weight,
    reads_as_weights,
)
from npusweep.frontend.freezing.rules.expressions import GROWTH_BYTES
from npusweep.frontend.freezing.rules.rule import Refused, needs_opset
from npusweep.frontend.freezing.weights import FLOATS
from npusweep.frontend.freezing.wiring import use_count
from npusweep.ir.inference.shape_inference import evaluate
from npusweep.ir.operators.entry import Trait
from npusweep.ir.operators.table import operators_with
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.facts import Call, Fact, NumpyArray, attribute

_REARRANGING = operators_with(Trait.REARRANGES)
_FILTERS = operators_with(Trait.FILTERS)
_CASTS = operators_with(Trait.CASTS)
_MAY_PRODUCE_A_CONSTANT = FILLS | {"Cast", "Constant"}
_MANY_USES = 256
_TOO_LARGE = Refused(f"storing its result would enlarge the model by over {GROWTH_BYTES // 1024} KiB")
_CANNOT_COMPUTE = Refused("its inputs are constant, but neither numpy nor onnxruntime can compute it here")


def fold_constants(editor: Editor) -> None:
    fold_nodes(editor, editor.walk())


def fold_nodes(editor: Editor, nodes: Iterable[ir.Node]) -> None:
    # The float32 value of each folded float16 constant, before it was rounded.
    unrounded: dict[ir.Value, NumpyArray] = {}
    for node in nodes:
        op = node.op_type
        if (op != "If" and _is_variable(editor, node)) or node.domain != "":
            continue
        if not any(map(is_used, node.outputs)):
            continue
        if op == "Constant":
            _lift(editor, node.outputs[0])
        elif op == "If":
            _inline_branch(editor, node)
        elif op in REARRANGING_ONE and is_half_precision_weight(node.inputs[0]):
            _rearrange_before_cast(editor, node)
        elif _is_foldable(editor, node):
            contents = _contents(editor, node)
            if isinstance(contents, Refused):
                # An unfolded ConstantOfShape or Expand is a compact way to store a constant, so it is not
                # reported as a refusal.
                if node.op_type not in FILLS:
                    editor.refusals[node] = contents.reason
                continue
            wide = _in_single_precision(editor, node, unrounded)
            if wide is not None:
                with np.errstate(over="ignore"):
                    contents = [wide.astype(np.float16)]
            for value, content in zip(node.outputs, contents, strict=True):
                if is_used(value):
                    literal = _literal(editor, node, value, content)
                    editor.replace(value, literal)
                    if wide is not None:
                        unrounded[literal] = wide
            editor.constants_folded += 1


def _is_variable(editor: Editor, node: ir.Node) -> bool:
    """Return whether the node's first input is computed at run time and its first output is unknown.

    This is a quick test that rules out folding for most nodes.
    """
    inputs, outputs = node.inputs, node.outputs
    source = inputs[0].producer() if inputs and inputs[0] is not None else None
    if source is None or source.op_type in _MAY_PRODUCE_A_CONSTANT:
        return False
    return bool(outputs) and editor.fact(outputs[0]).content is None


def _rearrange_before_cast(editor: Editor, node: ir.Node) -> None:
    """Move a rearranging operator before a weight's Cast, so that the next round folds it in 16 bits."""
    cast = producer(node.inputs[0], "Cast")
    if cast is None or node.op_type == "Identity" or not editor.can_apply(node.op_type, operand(cast)):
        return
    if all(value is None or _is_constant(value) for value in node.inputs[1:]):
        narrow = editor.add(node, node.op_type, [operand(cast), *node.inputs[1:]], dict(node.attributes))
        editor.rewrite(node, "Cast", [narrow], dict(cast.attributes))


def _in_single_precision(
    editor: Editor, node: ir.Node, unrounded: Mapping[ir.Value, NumpyArray]
) -> NumpyArray | None:
    """Compute a float16 node's output in float32, or return None if that doesn't apply.

    onnxruntime rounds a chain of float16 operators only at its end, so folding must not round at each step.
    """
    result = editor.fact(node.outputs[0])
    if result.dtype != ir.DataType.FLOAT16 or len(node.outputs) > 1 or node.op_type in _CASTS:
        return None
    if node.op_type in _REARRANGING and not any(value in unrounded for value in node.inputs):
        return None
    inputs: list[Fact | None] = []
    for value in node.inputs:
        fact, array = editor.fact(value), editor.array(value)
        if value is not None and array is None:
            return None
        if value is not None and array is not None and fact.dtype == ir.DataType.FLOAT16:
            wide = unrounded.get(value, weights.compact(array).astype(np.float32))
            fact, array = fact._replace(dtype=ir.DataType.FLOAT), np.broadcast_to(wide, array.shape)
        inputs.append(None if value is None else fact._replace(content=array))
    call = Call(node, editor.opset, inputs)
    contents = evaluate(call, [result._replace(dtype=ir.DataType.FLOAT)]) or runtime.run_node(call)
    return contents[0] if contents and contents[0].dtype == np.float32 else None


def _lift(editor: Editor, value: ir.Value) -> None:
    """Turn a Constant node into an initializer."""
    tensor = weights.tensor_of(value)
    if tensor is not None and not value.is_graph_output():
        fact = editor.fact(value)
        editor.replace(value, editor.constant(tensor, value.name, None if fact.content is None else fact))


def _literal(
    editor: Editor, node: ir.Node, value: ir.Value, content: NumpyArray | ir.TensorProtocol
) -> ir.Value:
    if value.is_graph_output() and isinstance(content, np.ndarray) and _fits_constant_node(editor, value):
        # A subgraph's output must be produced by one of its nodes, so an initializer can't be used here.
        return editor.add(node, "Constant", [], {"value": ir.Tensor(np.asarray(content, order="C"))})
    return editor.constant(content, value.name)


def _fits_constant_node(editor: Editor, value: ir.Value) -> bool:
    return editor.opset >= 9 or editor.fact(value).dtype in FLOATS


def _is_foldable(editor: Editor, node: ir.Node) -> bool:
    """Return whether the node's inputs are constant or its outputs are known, and it should be folded.

    A node that only expresses a weight in a compact form, such as a DequantizeLinear, is not folded.
    """
    is_known = all(editor.fact(value).array is not None for value in node.outputs)
    if not is_known and not all(value is None or _is_constant(value) for value in node.inputs):
        return False
    # A device reads a weight in the narrow type in which it is stored, and needs a quantised weight's scale.
    if node.op_type == "DequantizeLinear" or is_stand_in(node) or is_half_precision_weight(node.outputs[0]):
        return False
    return (is_deterministic(node) or node.op_type in RANDOM_OPERATORS) and not _transposes_a_tied_weight(
        node
    )


def _transposes_a_tied_weight(node: ir.Node) -> bool:
    """Return whether two layers share a weight, and one of them reads it through this Transpose.

    Folding the Transpose would store the weight twice.
    """
    if node.op_type != "Transpose":
        return False
    direct, transposed = (
        {use.node for use in value.uses() if reads_as_weights(*use)}
        for value in (operand(node), node.outputs[0])
    )
    return bool(transposed and direct - transposed)


def _contents(editor: Editor, node: ir.Node) -> Sequence[NumpyArray | ir.TensorProtocol] | Refused:
    """Return the values of a foldable node's outputs, or the reason why the node should not be folded."""
    outputs = [editor.fact(value) for value in node.outputs]
    inputs = [value for value in node.inputs if value is not None]
    if node.op_type in RANDOM_OPERATORS:
        return Refused("it gives other numbers on every run")
    if node.op_type == "Attention" or (node.op_type == "AveragePool" and attribute(node, "ceil_mode", 0)):
        return Refused("onnxruntime computes it differently from the ONNX standard, so it is not folded")
    disputed = editor.inference.disputed
    for reader in [reader for value in node.outputs for reader in value.consumers()] if disputed else ():
        if reader in disputed and node.op_type != "Identity":
            return Refused(
                f"if it were folded, onnx and onnxruntime would disagree on the output shape of the "
                f"{reader.op_type} after it"
            )
    known = [fact.array for fact in outputs if fact.array is not None]
    needed = node.outputs if len(known) == len(outputs) else (*inputs, *node.outputs)
    if any(editor.fact(value).dtype in (None, ir.DataType.STRING) for value in needed):
        return Refused("its inputs are constant, but only tensors of numbers are folded")
    if node.op_type == "Identity" and not _fits_constant_node(editor, node.outputs[0]):
        return needs_opset(9, "a Constant node of its type")
    sizes = [_bytes(fact) for fact in outputs]
    if len(known) == len(outputs) and None not in sizes and sum(filter(None, sizes)) <= GROWTH_BYTES:
        return known
    allowed_bytes = _allowed_bytes(editor, node, inputs)
    if None in sizes and node.op_type not in _FILTERS:
        return Refused("its inputs are constant, but the size of its result is not known in advance")
    if sum(size or 0 for size in sizes) > allowed_bytes:
        return _TOO_LARGE
    if len(known) == len(outputs):
        return known
    tensors = [weights.tensor_of(value) for value in inputs]
    if any(tensor is not None and weights.is_heavy(tensor) for tensor in tensors):
        if node.op_type in _REARRANGING or node.op_type == "Gather" or _is_float_cast(editor, node):
            return _deferred(editor, node, outputs)
        if any(tensor is not None and weights.is_unread(tensor) for tensor in tensors):
            return Refused("its inputs are constant, but too large to read while freezing")
    call = _loaded(editor.call(node), [_source(editor, value) for value in node.inputs])
    contents = None if call is None else evaluate(call, outputs) or runtime.run_node(call)
    if not contents:
        return _CANNOT_COMPUTE
    if sum(part.nbytes for part in contents) > allowed_bytes:
        return _TOO_LARGE
    # onnxruntime returns 8-bit floats as plain bytes, so a result of the wrong type is rejected.
    typed = all(f.dtype and f.dtype.numpy() == part.dtype for f, part in zip(outputs, contents, strict=True))
    return contents if typed else _CANNOT_COMPUTE


def _is_constant(value: ir.Value) -> bool:
    fill = producer(value, *FILLS)
    sources = [value] if fill is None else fill.inputs
    return all(weights.tensor_of(source) is not None for source in sources)


def _bytes(fact: Fact) -> int | None:
    size = dims.size(fact.shape)
    if size is None or fact.dtype is None:
        return None
    return size * fact.dtype.bitwidth // 8


def _allowed_bytes(editor: Editor, node: ir.Node, inputs: Sequence[ir.Value]) -> int:
    """Return the largest size that the folded result may have: the bytes that folding frees, and a margin."""
    # A constant with several consumers is counted as freed in equal parts, one part for each consumer.
    freed = sum(
        weights.stored_bytes(weights.tensor_of(value)) // _reader_count(value) for value in set(inputs)
    )
    # A Cast may double the size of 16-bit weights, but not of 8-bit weights, which must stay quantised.
    return freed * (2 if node.op_type == "Cast" and _bits(editor, inputs[0]) > 8 else 1) + GROWTH_BYTES


def _reader_count(value: ir.Value) -> int:
    """Return the number of nodes that read the value.

    For speed, a value with very many uses counts its uses instead. A node that reads it twice then counts
    twice, which can only underestimate the bytes that folding frees.
    """
    return use_count(value) if use_count(value) > _MANY_USES else len(value.consumers())


def _bits(editor: Editor, value: ir.Value) -> int:
    dtype = editor.fact(value).dtype
    return 0 if dtype is None else dtype.bitwidth


def _is_float_cast(editor: Editor, node: ir.Node) -> bool:
    return node.op_type == "Cast" and all(
        editor.fact(v).dtype in FLOATS for v in (*node.inputs, *node.outputs)
    )


def _source(editor: Editor, value: ir.Value | None) -> NumpyArray | ir.TensorProtocol | None:
    tensor = weights.tensor_of(value)
    return editor.array(value) if tensor is None else tensor


def _loaded(call: Call, sources: Sequence[NumpyArray | ir.TensorProtocol | None]) -> Call | None:
    inputs: list[Fact | None] = []
    for fact, source in zip(call.inputs, sources, strict=True):
        if fact is None:
            inputs.append(None)
        elif source is None:
            return None
        else:
            inputs.append(fact._replace(content=source if isinstance(source, np.ndarray) else source.numpy()))
    return Call(call.node, call.opset, inputs)


def _deferred(editor: Editor, node: ir.Node, outputs: list[Fact]) -> list[ir.TensorProtocol] | Refused:
    """Return the node's outputs as lazy tensors, which are computed when they are first read."""
    call, sources = editor.call(node), [_source(editor, value) for value in node.inputs]
    if node.op_type == "Identity" and (tensor := weights.tensor_of(node.inputs[0])) is not None:
        is_output = node.outputs[0].is_graph_output()
        return Refused("it makes a large weight an output of the graph") if is_output else [tensor]

    def part(index: int) -> ir.TensorProtocol:
        loaded = _loaded(call, sources)
        contents = None if loaded is None else evaluate(loaded, outputs)
        if contents is None:
            raise ValueError(f"{node.op_type} node {node.name!r} can't be applied to its constant inputs")
        return ir.Tensor(np.asarray(contents[index], order="C"))

    return [
        ir.LazyTensor(functools.partial(part, index), fact.dtype, ir.Shape(dims.static(fact.shape) or ()))
        for index, fact in enumerate(outputs)
        if fact.dtype is not None
    ]


def _inline_branch(editor: Editor, node: ir.Node) -> None:
    """Replace an If on a constant with the nodes of the branch that it takes."""
    condition = editor.array(node.inputs[0])
    if condition is None:
        return
    branch = node.attributes["then_branch" if condition.item() else "else_branch"].as_graph()
    results, moved = list(branch.outputs), list(branch)
    public = [(old, new) for old, new in zip(node.outputs, results, strict=True) if old.is_graph_output()]
    for old, new in public:
        takes_the_name = new.producer() in moved and sum(new is other for _, other in public) == 1
        if not takes_the_name and not editor.can_apply("Identity", old):
            editor.refusals[node] = "inlining it needs an Identity, which doesn't support its output's type"
            return
    branch.outputs.clear()
    for name in list(branch.initializers):
        editor.model.graph.initializers.add(branch.initializers.pop(name))
    branch.remove(moved)
    node.prepend(moved)
    # Each result first gets a temporary Identity as a consumer. Otherwise a result that the branch lists
    # twice could be removed as unused between the two replacements.
    pairs = [
        (old, editor.add(node, "Identity", [new])) for old, new in zip(node.outputs, results, strict=True)
    ]
    for old, link in pairs:
        editor.replace(old, link)
    for _, link in pairs:
        if (identity := link.producer()) is not None and identity.graph is not None:
            editor.replace(link, operand(identity))
    editor.constants_folded += 1
