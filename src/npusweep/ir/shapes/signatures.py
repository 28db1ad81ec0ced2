"""Detect nodes that must have the same inferred outputs, so that a repeated block is inferred only once."""

from collections.abc import Hashable, Sequence

import onnx_ir as ir

from npusweep.ir.shapes import dims
from npusweep.ir.shapes.facts import Call, Fact
from npusweep.ir.shapes.onnx_values import tensor_fact

_EXACT = frozenset(ir.AttributeType[name] for name in ("INT", "INTS", "STRING"))
_FLOATS = frozenset(ir.AttributeType[name] for name in ("FLOAT", "FLOATS"))
_TENSOR = ir.AttributeType.TENSOR


def signature(call: Call) -> Hashable | None:
    """Return a cache key that covers everything a standard operator's shape rule and kernel can read.

    Returns None if an input or an attribute can't be compared.
    """
    node = call.node
    parts: list[Hashable] = [node.op_type, len(call.inputs)]
    for fact in call.inputs:
        if fact is None:
            parts.append(None)
        elif (key := _fact_key(fact)) is None:
            return None
        else:
            parts.append(key)
    for name, found in node.attributes.data.items():
        if (kind := found.type) in _EXACT:
            parts.append((name, found.value))
        elif kind in _FLOATS:
            # Floats are compared as text, so that 0.0 and -0.0 differ.
            parts.append((name, kind, repr(found.value)))
        elif (
            kind is _TENSOR and not found.is_ref() and (fact := tensor_fact(found.value)).content is not None
        ):
            parts.append((name, kind, _fact_key(fact)))
        else:
            return None
    for value in node.outputs:
        parts.append(not value.name)
    return tuple(parts)


def are_reusable(facts: Sequence[Fact]) -> bool:
    """Return whether another node with the same signature may share these inferred outputs.

    Outputs with an unknown size or partly known content may not be shared, because each node needs its own
    symbols.
    """
    return all(dims.is_static(fact.shape) and fact.array is fact.content for fact in facts)


def _fact_key(fact: Fact) -> Hashable | None:
    dtype, shape, content, container, parts = fact
    if container is not None or parts is not None:
        return None
    if content is None:
        return dtype, shape
    return None if content.dtype.kind == "O" else (dtype, shape, content.tobytes())
