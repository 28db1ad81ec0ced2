"""Lower a Scan that implements an LSTM with a clipped cell state to the single LSTM that it was in TFLite.

ONNX's LSTM can't clip its cell state, so the converter needs a Scan to compute the right values. A device
still runs it as an LSTM, and not as a loop that the host drives.
"""

import onnx_ir as ir

from npusweep.ir.inference.node_names import node_label
from npusweep.ir.lowering.graph_builder import GraphBuilder
from npusweep.ir.lowering.tflite_markers import CLIPPED_LSTM
from npusweep.ir.operators import kinds

_GATES = 4


def is_clipped_lstm(node: ir.Node) -> bool:
    return node.op_type == "Scan" and CLIPPED_LSTM in node.attributes["body"].as_graph().metadata_props


def lower_clipped_lstm(node: ir.Node, builder: GraphBuilder) -> None:
    *carried, sequence = (builder.tensor(value) for value in node.inputs if value is not None)
    state, weights = carried[:2], carried[2:]
    (steps, batch, input_size), hidden_size = sequence.shape, state[0].shape[-1]
    results = [*node.outputs[len(carried) :], *node.outputs[:2]]
    outputs = [builder.new_tensor(value) for value in results]
    inputs = [sequence, *weights, *(tensor for tensor in state if not tensor.constant)]
    kind = kinds.Recurrent(input_size, hidden_size, _GATES, steps, batch)
    builder.add(node_label(node), kind, "LSTM", inputs, outputs)
