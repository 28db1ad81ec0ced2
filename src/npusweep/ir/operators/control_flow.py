"""Shape rules for If, Loop and Scan, which infer both their subgraphs and their outputs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeAlias

from npusweep.ir.operators.sequences import any_part, sequence_like
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.facts import UNKNOWN, Call, Fact, element_type

if TYPE_CHECKING:
    import onnx_ir as ir

# A function that infers a subgraph from the facts of its inputs, and returns the facts of its outputs.
InferBody: TypeAlias = Callable[["ir.Graph", Sequence[Fact]], list[Fact]]
ControlFlowRule: TypeAlias = Callable[[Call, InferBody], list[Fact]]


def _either(first: Fact, second: Fact) -> Fact:
    if first.container is not None or second.container is not None:
        if first.container == second.container:
            return Fact(container=first.container, parts=first.parts if first.parts == second.parts else None)
        one, other = any_part(first), any_part(second)
        return sequence_like(_either(one, other)) if one.dtype and other.dtype else UNKNOWN
    return Fact(first.dtype or second.dtype, dims.either(first.shape, second.shape))


def if_shape(call: Call, infer_body: InferBody) -> list[Fact]:
    then_facts, else_facts = (infer_body(call.attribute(name), ()) for name in ("then_branch", "else_branch"))
    condition = call.fact().array
    if condition is not None:
        return then_facts if condition.item() else else_facts
    return [_either(*pair) for pair in zip(then_facts, else_facts, strict=True)]


def _settle(
    initial: Sequence[Fact], step: Callable[[list[Fact]], list[Fact]]
) -> tuple[list[Fact], list[Fact]]:
    """Widen the facts of the loop-carried values until they hold in every iteration.

    Returns those facts, and the facts of the body's outputs.
    """
    carried = [fact._replace(content=None) for fact in initial]
    # The symbols given to axes that change between iterations. Each covers any size, so it isn't widened
    # again.
    varying: set[dims.Dim] = set()
    while True:
        outputs = step(carried)
        widened = [_widen(before, after, varying) for before, after in zip(carried, outputs, strict=False)]
        if widened == carried:
            return [_renamed(fact, varying) for fact in carried], outputs
        carried = widened


def _widen(before: Fact, after: Fact, varying: set[dims.Dim]) -> Fact:
    if before.shape is None or after.shape is None or len(before.shape) != len(after.shape):
        return _either(before, after)
    shape = tuple(
        a if a == b or a in varying else dims.unknown()
        for a, b in zip(before.shape, after.shape, strict=True)
    )
    varying.update(set(shape) - set(before.shape))
    return Fact(before.dtype, shape)


def _renamed(fact: Fact, varying: set[dims.Dim]) -> Fact:
    if fact.shape is None:
        return fact
    return fact._replace(shape=tuple(dims.unknown() if dim in varying else dim for dim in fact.shape))


def stacked(fact: Fact, length: dims.Dim, axis: int = 0) -> Fact:
    if fact.shape is None:
        return Fact(fact.dtype)
    axis %= len(fact.shape) + 1
    return Fact(fact.dtype, (*fact.shape[:axis], length, *fact.shape[axis:]))


def loop_controls(body: ir.Graph) -> list[Fact]:
    """Return the facts of a Loop body's counter and condition inputs.

    Both are scalars in ONNX, but some exporters declare and use them with shape [1].
    """
    return [
        Fact(element_type(dtype), (1,) * len(body.inputs[index].shape or ()))
        for index, dtype in enumerate(("INT64", "BOOL"))
    ]


def sure_passes(call: Call, keep_going: Fact) -> int | None:
    """Return a Loop's iteration count, or None if the count is unknown or the Loop may stop early.

    `keep_going` is the fact of the condition that the body outputs.
    """
    body, limit = call.attribute("body"), call.fact(0).array
    starts = not call.has(1) or _is_true(call.fact(1))
    goes_on = _is_true(keep_going) or _origin(body.outputs[0]) is body.inputs[1]
    return max(int(limit.item()), 0) if limit is not None and starts and goes_on else None


def loop_shape(call: Call, infer_body: InferBody) -> list[Fact]:
    body: ir.Graph = call.attribute("body")
    conditions: list[Fact] = []

    def step(carried: list[Fact]) -> list[Fact]:
        keep_going, *rest = infer_body(body, [*loop_controls(body), *carried])
        conditions.append(keep_going)
        return rest

    final, outputs = _settle([call.fact(index) for index in range(2, len(call.inputs))], step)
    passes = sure_passes(call, conditions[-1])
    trips = dims.unknown() if passes is None else passes
    return final + [stacked(fact, trips) for fact in outputs[len(final) :]]


def _is_true(fact: Fact) -> bool:
    return fact.array is not None and bool(fact.array.all())


def _origin(value: ir.Value | None) -> ir.Value | None:
    while value is not None and (node := value.producer()) is not None and node.op_type == "Identity":
        value = node.inputs[0]
    return value


def scan_shape(call: Call, infer_body: InferBody) -> list[Fact]:
    if call.opset >= 9:
        return _scan_one(call, infer_body)
    # Scan in opset 8 takes the sequence lengths as its first input, and also loops over a leading batch axis.
    batched = [call.fact(index) for index in range(1, len(call.inputs))]
    batch = next((fact.shape[0] for fact in batched if fact.shape), dims.unknown())
    entries = [Fact(fact.dtype, fact.shape[1:] if fact.shape else None) for fact in batched]
    return [stacked(fact, batch) for fact in _scan_one(Call(call.node, call.opset, entries), infer_body)]


def _scan_one(call: Call, infer_body: InferBody) -> list[Fact]:
    scanned = call.attribute("num_scan_inputs")
    states = len(call.inputs) - scanned
    length: dims.Dim = dims.unknown()
    elements = []
    for index, axis in enumerate(call.attribute("scan_input_axes") or [0] * scanned, states):
        fact = call.fact(index)
        shape = None if fact.shape is None else list(fact.shape)
        if shape is not None:
            length = shape.pop(axis)
        elements.append(Fact(fact.dtype, None if shape is None else tuple(shape)))
    final, outputs = _settle(
        [call.fact(index) for index in range(states)],
        lambda carried: infer_body(call.attribute("body"), carried + elements),
    )
    axes = call.attribute("scan_output_axes") or [0] * (len(outputs) - states)
    return final + [stacked(fact, length, axis) for fact, axis in zip(outputs[states:], axes, strict=True)]
