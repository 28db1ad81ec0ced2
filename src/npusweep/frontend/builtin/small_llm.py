"""A small Llama-style decoder with a key-value cache, as Optimum exports one at opset 14.

The batch size, the number of new tokens and the cache's length are dynamic. RMSNorm, rotary embedding and
attention are written out as basic operators, and each key-value head is copied for the query heads that share
it.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import onnx
from onnx import TensorProto, helper

from npusweep.errors import ModelError
from npusweep.frontend.builtin.network_builder import Builder, float_tensor

_VOCABULARY = 4096
_LAYERS = 5
_HEADS = 6
_CACHED_HEADS = 2
_HEAD_SIZE = 64
_WIDTH = _HEADS * _HEAD_SIZE
_HIDDEN = 8 * _WIDTH // 3
_ROTARY_BASE = 10_000.0
_DEFAULT_PROMPT_TOKENS = 128

_BATCH, _NEW, _PAST, _TOTAL = "batch_size", "sequence_length", "past_sequence_length", "total_sequence_length"


class _Positions(NamedTuple):
    """The tensors that all attention layers share: the rotary cosines and sines, and the attention mask."""

    cosines: str
    sines: str
    mask: str


def build() -> onnx.ModelProto:
    net = Builder(seed=6)
    net.scope = "embed"
    x = net.op("Gather", net.weight("weight", [_VOCABULARY, _WIDTH], 1.0), "input_ids")
    positions = _Positions(*_rotations(net), _mask(net))
    for layer in range(_LAYERS):
        x = _mlp(net, f"layer{layer}/mlp", _attention(net, layer, x, positions))
    _linear(net, "lm_head", _rms_norm(net, "norm", x), (_WIDTH, _VOCABULARY))
    tokens = [
        helper.make_tensor_value_info(name, TensorProto.INT64, [_BATCH, length])
        for name, length in (("input_ids", _NEW), ("attention_mask", _TOTAL), ("position_ids", _NEW))
    ]
    return net.model(
        "small_llm",
        14,
        [*tokens, *_caches("past_key_values", _PAST)],
        [float_tensor("logits", _BATCH, _NEW, _VOCABULARY), *_caches("present", _TOTAL)],
    )


def default_sizes(pinned: Mapping[str, int]) -> dict[str, int]:
    """Return the numbers of new, past and total tokens. The default is a prompt and an empty cache.

    The total is the sum of the other two, so pinning any two of the lengths determines the third.
    """
    new, past, total = (pinned.get(name) for name in (_NEW, _PAST, _TOTAL))
    if past is None:
        past = 0 if new is None or total is None else total - new
    if new is None:
        new = _DEFAULT_PROMPT_TOKENS if total is None else total - past
    if new < 1 or past < 0 or total not in (None, past + new):
        given = ", ".join(f"'{name}' is {pinned[name]}" for name in (_NEW, _PAST, _TOTAL) if name in pinned)
        raise ModelError(
            f"'{_TOTAL}' must be '{_PAST}' plus '{_NEW}', with at least one new token; as pinned, {given}."
        )
    return {_NEW: new, _PAST: past, _TOTAL: past + new}


def _caches(prefix: str, length: str) -> list[onnx.ValueInfoProto]:
    return [
        float_tensor(f"{prefix}.{layer}.{part}", _BATCH, _CACHED_HEADS, length, _HEAD_SIZE)
        for layer in range(_LAYERS)
        for part in ("key", "value")
    ]


def _rotations(net: Builder) -> tuple[str, str]:
    """Add the rotary embedding's cosines and sines for the new tokens, as [batch, 1, tokens, head size]."""
    net.scope = "rotary"
    frequencies = net.constant(_ROTARY_BASE ** -(np.arange(0, _HEAD_SIZE, 2, dtype=np.float32) / _HEAD_SIZE))
    positions = net.op("Cast", net.op("Unsqueeze", "position_ids", [1, 3]), to=TensorProto.FLOAT)
    angles = net.op("Mul", positions, frequencies)
    angles = net.op("Concat", angles, angles, axis=-1)
    return net.op("Cos", angles), net.op("Sin", angles)


def _mask(net: Builder) -> str:
    """Add the additive attention mask, which hides later tokens and padding from each token."""
    net.scope = "mask"
    past, total = _size(net, "past_key_values.0.key", 2), _size(net, "attention_mask", 1)
    queries = net.op("Unsqueeze", net.op("Range", past, total, 1), [1])
    is_earlier = net.op("LessOrEqual", net.op("Range", 0, total, 1), queries)
    is_token = net.op("Cast", net.op("Unsqueeze", "attention_mask", [1, 2]), to=TensorProto.BOOL)
    return net.op("Where", net.op("And", is_earlier, is_token), 0.0, float(np.finfo(np.float32).min))


def _attention(net: Builder, layer: int, x: str, positions: _Positions) -> str:
    name = f"layer{layer}/attention"
    y = _rms_norm(net, f"{name}/norm", x)
    net.scope = name
    batch, tokens = (net.op("Unsqueeze", _size(net, y, axis), [0]) for axis in (0, 1))

    def project(part: str, heads: int) -> str:
        flat = _linear(net, f"{name}/{part}", y, (_WIDTH, heads * _HEAD_SIZE))
        split = net.op("Reshape", flat, net.op("Concat", batch, tokens, [heads, _HEAD_SIZE], axis=0))
        return net.op("Transpose", split, perm=[0, 2, 1, 3])

    def with_cache(part: str, new: str) -> str:
        net.op("Concat", f"past_key_values.{layer}.{part}", new, axis=2)
        present = net.name_result(f"present.{layer}.{part}")
        copies = net.op("Expand", net.op("Unsqueeze", present, [2]), [1, 1, _HEADS // _CACHED_HEADS, 1, 1])
        return net.op("Reshape", copies, net.op("Concat", batch, [_HEADS, -1, _HEAD_SIZE], axis=0))

    query = _rotated(net, project("query", _HEADS), positions)
    keys = with_cache("key", _rotated(net, project("key", _CACHED_HEADS), positions))
    values = with_cache("value", project("value", _CACHED_HEADS))
    net.scope = name
    scores = net.op("MatMul", query, net.op("Transpose", keys, perm=[0, 1, 3, 2]))
    scores = net.op("Add", net.op("Mul", scores, _HEAD_SIZE**-0.5), positions.mask)
    mixed = net.op("MatMul", net.op("Softmax", scores, axis=-1), values)
    mixed = net.op("Transpose", mixed, perm=[0, 2, 1, 3])
    mixed = net.op("Reshape", mixed, net.op("Concat", batch, tokens, [_WIDTH], axis=0))
    return net.op("Add", x, _linear(net, f"{name}/output", mixed, (_WIDTH, _WIDTH)))


def _rotated(net: Builder, x: str, positions: _Positions) -> str:
    """Apply the rotary embedding, which pairs each channel in a head's first half with one in the second."""
    half = _HEAD_SIZE // 2
    first, second = (net.op("Slice", x, [start], [start + half], [3]) for start in (0, half))
    turned = net.op("Concat", net.op("Neg", second), first, axis=-1)
    return net.op("Add", net.op("Mul", x, positions.cosines), net.op("Mul", turned, positions.sines))


def _mlp(net: Builder, name: str, x: str) -> str:
    y = _rms_norm(net, f"{name}/norm", x)
    gate = _linear(net, f"{name}/gate", y, (_WIDTH, _HIDDEN))
    gate = net.op("Mul", gate, net.op("Sigmoid", gate))
    gated = net.op("Mul", gate, _linear(net, f"{name}/up", y, (_WIDTH, _HIDDEN)))
    return net.op("Add", x, _linear(net, f"{name}/down", gated, (_HIDDEN, _WIDTH)))


def _rms_norm(net: Builder, name: str, x: str) -> str:
    net.scope = name
    mean_square = net.op("ReduceMean", net.op("Pow", x, 2.0), axes=[-1])
    unit = net.op("Mul", x, net.op("Div", 1.0, net.op("Sqrt", net.op("Add", mean_square, 1e-5))))
    return net.op("Mul", net.weight("weight", [_WIDTH], 0.1, mean=1.0), unit)


def _linear(net: Builder, name: str, x: str, features: tuple[int, int]) -> str:
    net.scope = name
    return net.matmul(x, features)


def _size(net: Builder, x: str, axis: int) -> str:
    return net.op("Gather", net.op("Shape", x), axis)
