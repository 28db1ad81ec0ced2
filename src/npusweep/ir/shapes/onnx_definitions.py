"""Use the onnx package's operator schemas to infer a node's shapes and to check that the node is valid."""

from functools import cache
from typing import SupportsInt, cast

import onnx
import onnx_ir as ir

from npusweep.ir.shapes import dims
from npusweep.ir.shapes.dims import Dim
from npusweep.ir.shapes.facts import UNKNOWN, Call, Fact
from npusweep.ir.shapes.onnx_values import subgraphs

# The errors that onnx raises for a node that violates its operator's schema.
REFUSALS = (onnx.checker.ValidationError, onnx.defs.SchemaError, onnx.shape_inference.InferenceError)


def standalone_node(node: ir.Node) -> onnx.NodeProto:
    """Return a standalone copy of the node, with inputs `in0`, `in1`... and outputs `out0`, `out1`..."""
    return onnx.NodeProto(
        op_type=node.op_type,
        domain=node.domain,
        input=["" if value is None else f"in{index}" for index, value in enumerate(node.inputs)],
        output=[f"out{index}" if value.name else "" for index, value in enumerate(node.outputs)],
        attribute=[ir.serde.serialize_attribute(attribute) for attribute in node.attributes.values()],
    )


def infer_from_schema(call: Call) -> list[Fact]:
    symbols: dict[str, Dim] = {}
    types, contents = {}, {}
    for index, fact in enumerate(call.inputs):
        if fact is not None:
            types[f"in{index}"] = _type_proto(fact, symbols)
            if fact.array is not None:
                contents[f"in{index}"] = onnx.numpy_helper.from_array(fact.array)
    node = standalone_node(call.node)
    schema = onnx.defs.get_schema(node.op_type, call.opset, node.domain)
    imports = [onnx.helper.make_opsetid(node.domain, call.opset)]
    found = onnx.shape_inference.infer_node_outputs(schema, node, types, contents, opset_imports=imports)
    return [_fact(found[name], symbols) if name in found else UNKNOWN for name in node.output]


def _type_proto(fact: Fact, symbols: dict[str, Dim]) -> onnx.TypeProto:
    if fact.container is not None:
        return fact.container
    if fact.dtype is None:
        raise ValueError("an input's type is unknown")
    if fact.shape is None:
        return onnx.helper.make_tensor_type_proto(fact.dtype, None)
    symbols.update({repr(dim): dim for dim in fact.shape})
    shape = [dim if isinstance(dim, int) else repr(dim) for dim in fact.shape]
    return onnx.helper.make_tensor_type_proto(fact.dtype, shape)


def _fact(proto: onnx.TypeProto, symbols: dict[str, Dim]) -> Fact:
    if not proto.HasField("tensor_type"):
        return Fact(container=proto) if proto.WhichOneof("value") else UNKNOWN
    tensor = proto.tensor_type
    dtype = ir.DataType(tensor.elem_type) if tensor.elem_type else None
    if not tensor.HasField("shape"):
        return Fact(dtype)
    shape = [
        dim.dim_value if dim.HasField("dim_value") else symbols.get(dim.dim_param) or dims.unknown()
        for dim in tensor.shape.dim
    ]
    return Fact(dtype, tuple(shape))


def takes_type(op_type: str, opset: int, fact: Fact) -> bool:
    """Return whether a standard operator's first input may have this type; False if the type is not known."""
    if fact.container is None and fact.dtype is None:
        return False
    return _type_name(_type_proto(Fact(fact.dtype, container=fact.container), {})) in _types(op_type, opset)


@cache
def _types(op_type: str, opset: int) -> frozenset[str]:
    return frozenset(onnx.defs.get_schema(op_type, opset).inputs[0].types)


def _type_name(proto: onnx.TypeProto) -> str | None:
    """Return the type as schemas write it, such as `seq(tensor(float))`, or None for a map and the like."""
    if proto.HasField("sequence_type"):
        return f"seq({_type_name(proto.sequence_type.elem_type)})"
    if proto.HasField("optional_type"):
        return f"optional({_type_name(proto.optional_type.elem_type)})"
    if proto.HasField("tensor_type"):
        return f"tensor({ir.DataType(proto.tensor_type.elem_type).name.lower()})"
    return None


def _has_wrong_attributes(call: Call) -> bool:
    """Return whether a required attribute is missing, or an attribute has the wrong type."""
    given = call.node.attributes
    defined = onnx.defs.get_schema(call.node.op_type, call.opset, call.node.domain).attributes
    for name, wanted in defined.items():
        if name in given and given[name].type != int(cast(SupportsInt, wanted.type)):
            return True
    return any(wanted.required and name not in given for name, wanted in defined.items())


def is_malformed(call: Call) -> bool:
    """Return whether the node's attributes or inputs violate its operator's schema."""
    if not onnx.defs.has(call.node.op_type, call.opset, call.node.domain):
        # A missing schema is an error only in the standard domain. onnx doesn't know the other domains.
        return call.node.domain == ""
    if _has_wrong_attributes(call):
        return True
    # The node is checked outside its graph, where onnx would refuse a subgraph that reads outer values.
    if subgraphs(call.node) or not all(fact is None or fact.dtype or fact.container for fact in call.inputs):
        return False
    try:
        infer_from_schema(call)
    except REFUSALS:
        return True
    return False
