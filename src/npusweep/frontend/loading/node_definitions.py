"""Check a node's inputs, outputs, attributes and subgraphs against its operator's ONNX schema."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple, SupportsInt, cast

import onnx
import onnx_ir as ir

from npusweep.ir.shapes.facts import attribute


class _Needs(NamedTuple):
    """The requirements of an operator's schema, copied once into Python because onnx's bindings are slow."""

    least_inputs: int
    least_outputs: int
    # The names of the inputs that can't be omitted, by position.
    inputs: Mapping[int, str]
    attributes: tuple[str, ...]
    attribute_types: Mapping[str, ir.AttributeType]


@cache
def schema_of(op_type: str, domain: str, version: int) -> onnx.defs.OpSchema | None:
    try:
        return onnx.defs.get_schema(op_type, version, domain)
    except (onnx.defs.SchemaError, TypeError):  # TypeError means a version beyond 32 bits
        return None


def fault_of(node: ir.Node, version: int) -> str | None:
    """Return how a node violates its schema, as a clause to follow the node's name in a message.

    Return None if the node is valid, or if onnx doesn't define its operator.
    """
    needs = _needs_of(node.op_type, node.domain, version)
    return None if needs is None else next(_faults(node, needs, version), None)


@cache
def _needs_of(op_type: str, domain: str, version: int) -> _Needs | None:
    if (schema := schema_of(op_type, domain, version)) is None:
        return None
    single = onnx.defs.OpSchema.FormalParameterOption.Single
    return _Needs(
        schema.min_input,
        schema.min_output,
        {index: one.name for index, one in enumerate(schema.inputs) if one.option == single},
        tuple(name for name, one in schema.attributes.items() if one.required),
        {name: ir.AttributeType(int(cast(SupportsInt, one.type))) for name, one in schema.attributes.items()},
    )


def _faults(node: ir.Node, needs: _Needs, version: int) -> Iterator[str]:
    """Yield the node's violations of its schema.

    Take only the first: each check assumes the earlier passed.
    """
    inputs, given = node.inputs, node.attributes.data
    if len(inputs) < needs.least_inputs:
        yield f"has {len(inputs)} input(s) but needs at least {needs.least_inputs}"
    for index, name in needs.inputs.items():
        if inputs[index] is None:
            yield f"lacks its required input '{name}'"
    if len(node.outputs) < needs.least_outputs:
        yield f"has {len(node.outputs)} output(s) but needs at least {needs.least_outputs}"
    for name in needs.attributes:
        if name not in given:
            strays = [f"'{other}'" for other in given if other not in needs.attribute_types]
            instead = f"; it has {', '.join(strays)}, which {node.op_type} doesn't define" if strays else ""
            yield f"lacks its required attribute '{name}'{instead}"
    for name, found in given.items():
        if (wanted := needs.attribute_types.get(name, found.type)) is not found.type:
            yield f"has {found.type.name} for its attribute '{name}', which must be {wanted.name}"
    if node.op_type == "Constant" and not given:
        yield "lacks its attribute 'value'"
    for name, input_count, output_count in _body_sizes(node, version):
        body = attribute(node, name)
        if (count := sum(not value.is_initializer() for value in body.inputs)) != input_count:
            yield f"has {count} input(s) in its '{name}', which needs {input_count}"
        if len(body.outputs) != output_count:
            yield f"has {len(body.outputs)} output(s) in its '{name}', which needs {output_count}"


def _body_sizes(node: ir.Node, version: int) -> list[tuple[str, int, int]]:
    """Return the attribute name, input count and output count that each of the node's subgraphs must have."""
    inputs, outputs = len(node.inputs), len(node.outputs)
    if node.op_type == "If":
        return [("then_branch", 0, outputs), ("else_branch", 0, outputs)]
    if node.op_type == "Loop":
        return [("body", max(inputs, 2), max(outputs, inputs - 2) + 1)]
    if node.op_type == "Scan":
        # In opset 8, Scan has an extra first input, `sequence_lens`, which its body doesn't receive.
        return [("body", inputs - (version < 9), outputs)]
    return []
