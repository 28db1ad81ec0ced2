"""What an ONNX node and its operator are called, in the table, in layers.csv and in messages."""

import onnx_ir as ir


def operator_name(node: ir.Node) -> str:
    domain = node.domain
    return f"{domain}.{node.op_type}" if domain and domain != "ai.onnx" else node.op_type


def node_label(node: ir.Node) -> str:
    """What users are shown for a node. One without a name goes by its first output."""
    return node.name or node.outputs[0].name or operator_name(node)
