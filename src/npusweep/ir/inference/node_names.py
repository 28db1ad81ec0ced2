"""The names by which the operator table, layers.csv and messages refer to an ONNX node and its operator."""

import onnx_ir as ir


def operator_name(node: ir.Node) -> str:
    domain = node.domain
    return f"{domain}.{node.op_type}" if domain and domain != "ai.onnx" else node.op_type


def node_label(node: ir.Node) -> str:
    """Return the name that users see for a node. An unnamed node takes the name of its first output."""
    return node.name or node.outputs[0].name or operator_name(node)
