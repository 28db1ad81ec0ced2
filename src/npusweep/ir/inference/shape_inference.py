"""Forward inference of every value's type, shape and, where it is small and fixed, content.

Freezing and lowering both use this, with the rules of the operator table.
"""

import re
from collections.abc import Hashable, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import numpy as np
import onnx
import onnx_ir as ir

from npusweep.ir.inference.aliases import alias_outputs, plain_call
from npusweep.ir.inference.expanded_nodes import expanded_outputs
from npusweep.ir.inference.node_names import node_label, operator_name
from npusweep.ir.operators.control_flow import ControlFlowRule
from npusweep.ir.operators.entry import Operator, Trait
from npusweep.ir.operators.sequences import any_part, sequence_like
from npusweep.ir.operators.size_checks import check_sizes
from npusweep.ir.operators.table import ALIASES, OPERATORS
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.facts import (
    SMALL_ELEMENTS,
    UNKNOWN,
    Call,
    Fact,
    InputMismatchError,
    NotKnownError,
    NumpyArray,
)
from npusweep.ir.shapes.onnx_definitions import REFUSALS, infer_from_schema, is_malformed
from npusweep.ir.shapes.onnx_values import declared_fact, frozen_shape, subgraphs, tensor_fact
from npusweep.ir.shapes.signatures import are_reusable, signature

# The errors that a rule raises when a node's inputs don't fit it: too few axes, unequal sizes, a zero stride.
MISMATCH_ERRORS = (ArithmeticError, IndexError, ValueError, *REFUSALS)
# The errors that a rule raises when it has a bug, or when the node violates its operator's schema.
_BUGS = (AttributeError, KeyError, TypeError)
# The operators whose inferred outputs are cached by signature. Three groups are left out: an expansion may
# read neighbouring nodes, a Constant's signature costs as much as inferring it, and the parameters of a
# BatchNormalization seldom repeat.
_REMEMBERED = frozenset(
    name
    for name, entry in {**dict.fromkeys(ALIASES, Operator()), **OPERATORS}.items()
    if entry.expansion is None and name not in ("BatchNormalization", "Constant")
)


class RuleError(Exception):
    """A rule in the operator table has a bug.

    It is raised so that the bug isn't mistaken for an unknown shape.
    """


class _Outcome(NamedTuple):
    facts: list[Fact]
    # The reason why the node's inputs don't fit it, or None if they do. It is empty if the shapes explain it.
    mismatch: str | None = None


def is_unknown(node: ir.Node, opset: int) -> bool:
    """Return whether the node's operator is missing from both the operator table and the onnx package."""
    op = operator_name(node)
    return op not in OPERATORS and op not in ALIASES and not _is_defined(node.op_type, opset, node.domain)


@cache
def _is_defined(op_type: str, opset: int, domain: str) -> bool:
    return bool(onnx.defs.has(op_type, opset, domain))


def infer_shapes(model: ir.Model, *, only_sure: bool = False) -> dict[ir.Value, NumpyArray]:
    """Set every value's type and shape in place, and return the small values known ahead of time.

    The graph's structure is not changed. Declared shapes are used only for the model's inputs, and at and
    after an unknown operator, where inference has nothing else. With `only_sure`, a size on which onnx and
    onnxruntime disagree stays unknown, because onnx's checker would otherwise reject the model.
    """
    inference = Inference(model, trust_declared=True, only_sure=only_sure)
    inference.annotate()
    return {value: fact.array for value, fact in inference.facts.items() if fact.array is not None}


class Inference:
    """The facts of all of a model's values. `visit` keeps them up to date as nodes are added.

    Freezing turns `trust_declared` off. Inference then ignores the shapes that the model declares, and the
    sizes on which onnx and onnxruntime disagree, because a wrong shape would justify a wrong rewrite.
    """

    def __init__(self, model: ir.Model, *, trust_declared: bool, only_sure: bool = False) -> None:
        self.facts: dict[ir.Value, Fact] = {}
        self._model = model
        self._opsets = {("" if name == "ai.onnx" else name): n for name, n in model.opset_imports.items()}
        self._trust_declared = trust_declared
        self._only_sure = only_sure or not trust_declared
        # The nodes with a size that was left unknown because onnx and onnxruntime disagree on it.
        self.disputed: set[ir.Node] = set()
        # The values that inference knows nothing about, apart from what the model declares for them.
        self._opaque: set[ir.Value] = set()
        self._by_signature: dict[Hashable, _Outcome] = {}
        # The nodes whose inputs did not fit them at their latest visit, each with the cause.
        self.mismatches: dict[ir.Node, str] = {}
        self._graph(model.graph, ())

    @property
    def opset(self) -> int:
        return self._opsets.get("", 0)

    def call(self, node: ir.Node) -> Call:
        facts = self.facts
        inputs = [None if value is None else facts.get(value, UNKNOWN) for value in node.inputs]
        return Call(node, self._opsets.get(node.domain, 0), inputs)

    def plain_call(self, node: ir.Node) -> Call:
        """Return the node's call, with an alias such as QLinearAdd replaced by its plain operator."""
        call = self.call(node)
        return plain_call(call, self.opset) if operator_name(node) in ALIASES else call

    def visit(self, node: ir.Node) -> None:
        call = self.call(node)
        if not node.domain and node.op_type in _REMEMBERED and (key := signature(call)) is not None:
            if (outcome := self._by_signature.get(key)) is None:
                outcome = self._outcome(call)
                if outcome.mismatch is None and are_reusable(outcome.facts):
                    self._by_signature[key] = outcome
            found, mismatch = outcome
        elif node.domain and operator_name(node) in ALIASES:
            # onnx has no schema for an alias outside the standard domain, so the plain operator's rule is
            # used.
            plain, mismatch = self._outcome(plain_call(call, self.opset))
            found = alias_outputs(call, plain)
        else:
            found, mismatch = self._outcome(call)
        if mismatch is not None:
            self.mismatches[node] = mismatch
        elif self.mismatches:
            self.mismatches.pop(node, None)
        for index, value in enumerate(node.outputs):
            fact = found[index] if index < len(found) else UNKNOWN
            if fact.shape is None and fact.container is None:
                fact = self._declared(value, fact, call)
            self.facts[value] = fact

    def annotate(self) -> None:
        """Write the inferred types and shapes onto the model's values."""
        for value, fact in self.facts.items():
            if fact.container is not None:
                if value.type is None:
                    # onnx-ir has no type for a map, and only a graph's outputs need to declare theirs.
                    with suppress(ir.serde.SerdeError):
                        value.type = ir.serde.deserialize_type_proto_for_type(fact.container)
                continue
            if fact.dtype is not None and fact.dtype != value.dtype:
                # A copy of the model shares its type objects, so they are replaced and never edited.
                value.type = ir.TensorType(fact.dtype)
            if value.is_graph_input() and value.graph is self._model.graph and not value.is_initializer():
                continue
            if fact.shape is not None:
                value.shape = _written(fact.shape, value.shape)
            elif value.shape is not None and value not in self._opaque:
                # onnx's checker requires a rank on the model's outputs, so those keep their declared rank.
                public = value.is_graph_output() and value.graph is self._model.graph
                value.shape = _written([dims.unknown() for _ in value.shape], value.shape) if public else None

    def _graph(self, graph: ir.Graph, inputs: Sequence[Fact]) -> list[Fact]:
        for value in graph.initializers.values():
            if value.const_value is not None:
                self.facts[value] = tensor_fact(value.const_value)
        for index, value in enumerate(graph.inputs):
            if index < len(inputs):
                given = inputs[index]
                self.facts[value] = given if given.dtype or given.container else self._bare(value)
            elif not value.is_initializer():
                self.facts[value] = declared_fact(value)
        for node in graph:
            self.visit(node)
        return [self.facts.get(value, UNKNOWN) for value in graph.outputs]

    def _outcome(self, call: Call) -> _Outcome:
        """Infer and check the node's outputs.

        If its shape rule refuses the node, the outcome has no facts.
        """
        node, found = call.node, []
        try:
            found = self._by_rule(call, OPERATORS.get(operator_name(node)))
            if not node.domain and node.op_type in ALIASES:
                # onnx infers the shapes of standard aliases, but the plain operator's rules find more
                # mismatches.
                return _Outcome(found, self._outcome(plain_call(call, self.opset)).mismatch)
            if not node.domain:
                check_sizes(call, found)
        except MISMATCH_ERRORS as error:
            is_typed = all(fact is None or fact.dtype or fact.container for fact in call.inputs)
            return _Outcome(
                found, _cause(error, node) if is_typed and not is_unknown(node, call.opset) else None
            )
        except _BUGS as error:
            _raise_unless_malformed(call, error)
            return _Outcome(found, "its attributes or the types of its inputs violate its operator's schema")
        return _Outcome(found)

    def _by_rule(self, call: Call, entry: Operator | None) -> list[Fact]:
        if entry is not None:
            call.opset = max(call.opset, entry.since_opset)
            if entry.bodies is not None:
                return self._from_bodies(call, entry.bodies)
            if entry.expansion is not None and entry.shape is None:
                return expanded_outputs(call, entry.expansion, may_assume=not self._only_sure)
        if entry is None or entry.shape is None:
            bodies = subgraphs(call.node)
            for body in bodies:
                self._graph(body, ())
            return [] if bodies else infer_from_schema(call)
        try:
            found = entry.shape(call)
        except NotKnownError:
            # onnx is stricter than onnxruntime, so an error from its schema doesn't prove a mismatch.
            with suppress(*MISMATCH_ERRORS):
                return infer_from_schema(call)
            return []
        if self._only_sure and Trait.DISPUTED_SIZES in entry.traits and not call.node.domain:
            found = self._undisputed(call, found)
        if entry.value and _worth_evaluating(call, found) and (contents := evaluate(call, found)):
            return [Fact(f.dtype, f.shape, content) for f, content in zip(found, contents, strict=True)]
        return found

    def _from_bodies(self, call: Call, rule: ControlFlowRule) -> list[Fact]:
        return rule(call, self._graph)

    def _undisputed(self, call: Call, found: list[Fact]) -> list[Fact]:
        try:
            theirs = infer_from_schema(call)
        except REFUSALS:
            # onnx refuses some nodes that onnxruntime runs, such as a Range of one-element vectors. It then
            # gives no size to disagree with.
            return found
        agreed = [_agreed(*pair) for pair in zip(found, theirs, strict=False)]
        if agreed != found[: len(agreed)]:
            self.disputed.add(call.node)
        return agreed

    def _bare(self, value: ir.Value) -> Fact:
        """Mark a value as unknown to inference, and return only its declared element type."""
        self._opaque.add(value)
        return Fact(value.dtype) if isinstance(value.type, ir.TensorType) else UNKNOWN

    def _declared(self, value: ir.Value, inferred: Fact, call: Call) -> Fact:
        """Return the fact of a value that has no inferred shape.

        The model's declaration is used only at or after an unknown operator.
        """
        node = call.node
        known = onnx.defs.has(node.op_type, node.domain)
        if known and not any(source in self._opaque for source in node.inputs):
            return inferred
        bare = self._bare(value)
        declared = declared_fact(value) if self._trust_declared else bare
        return declared._replace(dtype=inferred.dtype or declared.dtype)


def evaluate(call: Call, outputs: list[Fact]) -> list[NumpyArray] | None:
    """Compute the contents of outputs whose types and shapes are known, or return None if numpy can't."""
    entry, shape = OPERATORS.get(operator_name(call.node)), dims.static(outputs[0].shape)
    if entry is None or entry.value is None or shape is None:
        return None
    try:
        with np.errstate(all="ignore"):
            result = entry.value(call, shape)
            parts = result if isinstance(result, list) else [result]
            return [_typed(np.asarray(part), fact) for part, fact in zip(parts, outputs, strict=True)]
    except (NotKnownError, *MISMATCH_ERRORS):
        return None
    except _BUGS as error:
        _raise_unless_malformed(call, error)
        return None


def _cause(error: Exception, node: ir.Node) -> str:
    """Return the error's text if npusweep or onnx wrote it, without onnx's bracketed prefixes.

    The text of Python's own errors would tell the user nothing, so an empty string is returned for those.
    """
    text = re.sub(r"^(\[\w+\] *)+", "", " ".join(str(error).split())).rstrip(".")
    # Expansions raise plain ValueErrors with readable text, unlike a failed unpacking or `zip`.
    is_worded = node.domain and type(error) is ValueError and not re.search(r"unpack|zip\(", text)
    return text if is_worded or isinstance(error, (InputMismatchError, *REFUSALS)) else ""


def _typed(content: NumpyArray, fact: Fact) -> NumpyArray:
    """Convert the content to the fact's element type, unless some of its elements are still unknown."""
    if fact.dtype is None or content.shape != fact.shape:
        raise NotKnownError
    if content.dtype == object and any(
        entry is None or isinstance(entry, dims.Symbol) for entry in content.flat
    ):
        return content
    return content.astype(fact.dtype.numpy(), copy=False)


def _raise_unless_malformed(call: Call, error: Exception) -> None:
    if not is_malformed(call):
        node = call.node
        raise RuleError(
            f"npusweep's rule for {node.op_type} has a bug, met at node "
            f"'{node_label(node)}': {type(error).__name__}: {error}"
        ) from error


def _agreed(ours: Fact, theirs: Fact) -> Fact:
    """Return our fact, with each size on which onnx's inference disagrees replaced by a new symbol."""
    if ours.container is not None:
        part = any_part(ours)
        agreed = _agreed(part, any_part(theirs))
        return ours if agreed == part else sequence_like(agreed)
    if ours.shape is None or theirs.shape is None:
        return ours
    if len(ours.shape) != len(theirs.shape):
        return Fact(ours.dtype)
    pairs = zip(ours.shape, theirs.shape, strict=True)
    return ours._replace(
        shape=tuple(dims.unknown() if isinstance(b, int) and a != b else a for a, b in pairs)
    )


def _worth_evaluating(call: Call, outputs: list[Fact]) -> bool:
    for fact in call.inputs:
        if fact is not None and fact.content is not None:
            sizes = [dims.size(output.shape) for output in outputs]
            return all(size is not None and size <= SMALL_ELEMENTS for size in sizes)
    return False


def _written(shape: Sequence[dims.Dim], declared: ir.Shape | None) -> ir.Shape:
    """Convert an inferred shape to an `ir.Shape`.

    The declared shape supplies the denotations, and the names of unknown sizes that inference has no name
    for.
    """
    if declared is None and (sizes := dims.static(shape)) is not None:
        return frozen_shape(sizes)
    if declared is None or len(declared) != len(shape):
        return ir.Shape([dim if isinstance(dim, int) else dim.label for dim in shape])
    if declared.dims == dims.static(shape):
        return declared
    written: list[int | str | ir.SymbolicDim | None] = []
    for dim, before in zip(shape, declared, strict=True):
        if isinstance(dim, int):
            written.append(dim)
        else:
            written.append(dim.label or (None if isinstance(before, int) else before))
    return ir.Shape(written, denotations=map(declared.get_denotation, range(len(shape))))
