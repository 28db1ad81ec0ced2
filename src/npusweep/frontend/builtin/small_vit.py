"""A small vision transformer, as PyTorch exports one at opset 14.

The batch is dynamic, so each Reshape's target shape is computed at run time. LayerNorm and GELU are written
out as basic operators.
"""

import math

import onnx

from npusweep.frontend.builtin.network_builder import Builder, float_tensor

_IMAGE = 96
_PATCH = 8
_WIDTH = 96
_HEADS = 3
_HIDDEN = 4 * _WIDTH
_BLOCKS = 4
_CLASSES = 10
_TOKENS = (_IMAGE // _PATCH) ** 2 + 1


def build() -> onnx.ModelProto:
    net = Builder(seed=4)
    x = _embed(net, "image")
    for block in range(1, _BLOCKS + 1):
        x = _mlp(net, f"block{block}", _attention(net, f"block{block}", x))
    net.scope = "norm"
    x = _layer_norm(net, x)
    net.scope = "classifier"
    net.gemm(net.op("Gather", x, 0, axis=1), (_WIDTH, _CLASSES))
    return net.model(
        "small_vit",
        14,
        [float_tensor("image", "batch", 3, _IMAGE, _IMAGE)],
        [float_tensor("logits", "batch", _CLASSES)],
    )


def _embed(net: Builder, image: str) -> str:
    net.scope = "embed"
    x = net.conv(image, (3, _WIDTH), (_PATCH, _PATCH), stride=_PATCH, pads=[0] * 4, bias=True, gain=1.0)
    x = net.op("Reshape", x, _shape_like(net, x, axes=2, then=[-1]))
    x = net.op("Transpose", x, perm=[0, 2, 1])
    class_token = net.weight("class_token", [1, 1, _WIDTH], 0.1)
    class_tokens = net.op("Expand", class_token, _shape_like(net, x, axes=1, then=[1, 1]))
    x = net.op("Concat", class_tokens, x, axis=1)
    return net.op("Add", x, net.weight("positions", [1, _TOKENS, _WIDTH], 0.1))


def _attention(net: Builder, block: str, x: str) -> str:
    head_width = _WIDTH // _HEADS
    net.scope = f"{block}/norm1"
    y = _layer_norm(net, x)
    net.scope = f"{block}/qkv"
    qkv = net.matmul_add(y, (_WIDTH, 3 * _WIDTH))
    net.scope = f"{block}/attention"
    qkv = net.op("Reshape", qkv, _shape_like(net, y, axes=2, then=[3, _HEADS, head_width]))
    qkv = net.op("Transpose", qkv, perm=[2, 0, 3, 1, 4])
    query, key, value = (net.op("Gather", qkv, part, axis=0) for part in range(3))
    scores = net.op("MatMul", query, net.op("Transpose", key, perm=[0, 1, 3, 2]))
    weights = net.op("Softmax", net.op("Mul", scores, head_width**-0.5), axis=-1)
    mixed = net.op("Transpose", net.op("MatMul", weights, value), perm=[0, 2, 1, 3])
    mixed = net.op("Reshape", mixed, _shape_like(net, y, axes=2, then=[_WIDTH]))
    net.scope = f"{block}/project"
    return net.op("Add", x, net.matmul_add(mixed, (_WIDTH, _WIDTH)))


def _mlp(net: Builder, block: str, x: str) -> str:
    net.scope = f"{block}/norm2"
    y = _layer_norm(net, x)
    net.scope = f"{block}/fc1"
    y = net.matmul_add(y, (_WIDTH, _HIDDEN))
    net.scope = f"{block}/gelu"
    gate = net.op("Add", net.op("Erf", net.op("Div", y, math.sqrt(2))), 1.0)
    y = net.op("Mul", net.op("Mul", y, gate), 0.5)
    net.scope = f"{block}/fc2"
    return net.op("Add", x, net.matmul_add(y, (_HIDDEN, _WIDTH)))


def _layer_norm(net: Builder, x: str) -> str:
    centred = net.op("Sub", x, net.op("ReduceMean", x, axes=[-1]))
    variance = net.op("ReduceMean", net.op("Pow", centred, 2.0), axes=[-1])
    unit = net.op("Div", centred, net.op("Sqrt", net.op("Add", variance, 1e-5)))
    scaled = net.op("Mul", unit, net.weight("weight", [_WIDTH], 0.1, mean=1.0))
    return net.op("Add", scaled, net.weight("bias", [_WIDTH], 0.05))


def _shape_like(net: Builder, x: str, axes: int, then: list[int]) -> str:
    """Add nodes that compute a shape at run time: the first `axes` sizes of `x`, followed by `then`."""
    sizes = [net.op("Unsqueeze", net.op("Gather", net.op("Shape", x), axis), [0]) for axis in range(axes)]
    return net.op("Concat", *sizes, *([size] for size in then), axis=0)
