"""ONNX's Attention operator as the two matrix products and the softmax that a device runs."""

from npusweep.graph.compute_graph import ComputeNode, Tensor
from npusweep.operators import kinds
from npusweep.shapes.facts import Call

_PAST_KEY_INPUT = 4


def attention_nodes(name: str, call: Call, inputs: list[Tensor], outputs: list[Tensor]) -> list[ComputeNode]:
    query, key, value = inputs[:3]
    batch, queries, keys = query.shape[0], query.shape[-2], key.shape[-2]
    if len(query.shape) == 4:
        heads, head_size = query.shape[1], query.shape[3]
    else:
        heads = call.attribute("q_num_heads", 1)
        head_size = query.shape[2] // heads
    if call.has(_PAST_KEY_INPUT) and isinstance(past := call.shape(_PAST_KEY_INPUT)[-2], int):
        keys += past
    result = outputs[0]
    scores = Tensor(f"{result.name}/scores", (batch, heads, queries, keys), query.dtype)
    weights = Tensor(f"{result.name}/weights", scores.shape, query.dtype)
    mixed_shape = (batch, heads, queries, result.elements // max(1, batch * heads * queries))
    masks_and_past = [tensor.name for tensor in inputs[3:]]
    return [
        ComputeNode(name, kinds.MatMul(scores.shape, head_size), (query.name, key.name), (scores,), "MatMul"),
        ComputeNode(
            f"{name}/softmax", kinds.Softmax((3,)), (scores.name, *masks_and_past), (weights,), "Softmax"
        ),
        ComputeNode(
            f"{name}/values", kinds.MatMul(mixed_shape, keys), (weights.name, value.name), outputs, "MatMul"
        ),
    ]
