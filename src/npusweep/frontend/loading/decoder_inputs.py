"""Pin a language model's decoder, exported with a dynamic key-value cache, to one prefill or decode step.

Inputs are recognised by the names that Optimum and onnxruntime-genai give them.
"""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np
import onnx_ir as ir

from npusweep.errors import ModelError
from npusweep.frontend.loading.input_shapes import DeclaredDim, dims_of, pin_inputs, shown
from npusweep.frontend.loading.tensor_limits import check_inputs
from npusweep.ir.inference.shape_inference import Inference
from npusweep.ir.llm import LlmStep
from npusweep.ir.model import Model
from npusweep.ir.shapes.facts import attribute

# The inputs that carry the tokens themselves, and then all inputs that have one entry per new token. Each
# name maps to the axis that counts the tokens.
_TOKEN_INPUTS = {"input_ids": -1, "decoder_input_ids": -1, "inputs_embeds": -2}
_PER_TOKEN_INPUTS = _TOKEN_INPUTS | {"position_ids": -1, "token_type_ids": -1, "cache_position": -1}
_MASKS = ("attention_mask", "decoder_attention_mask")
# Matches the names of key-value cache inputs, except the encoder's (cross-attention) caches, which don't
# grow.
_CACHE = re.compile(r"past(?!.*encoder|.*cross)", re.IGNORECASE)
_CACHE_AXIS = re.compile(r"past|seq", re.IGNORECASE)


def pin_decoder(model: Model, step: LlmStep) -> Model:
    """Pin a decoder's inputs to one prefill or decode step. Raise `ModelError` if they don't allow that.

    The model must have just been loaded with `keep_dynamic`, and its ONNX graph is edited in place.
    """
    try:
        graph = model.onnx.graph
        inputs = {value.name or "": value for value in graph.inputs if not value.is_initializer()}
        _fix_head_sizes(model.onnx, [value for name, value in inputs.items() if _CACHE.match(name)])
        shapes = {name: dims for name, value in inputs.items() if (dims := dims_of(value))}
        sizes = _sizes(shapes, step)
        _fix_switches(graph, step)
        assumptions = pin_inputs(model.onnx, {}, _apply(sizes, shapes, inputs), keep_dynamic=False)
        check_inputs(graph)
    except ModelError as failure:
        raise ModelError(f"{model.path or model.name}: {failure}") from None
    return replace(model, assumptions=(*model.assumptions, _about(step), *assumptions))


def _about(step: LlmStep) -> str:
    if step.phase == "prefill":
        return (
            f"Prefill: {step.tokens:,} prompt tokens and an empty cache, "
            "so the latency is the time to the first token."
        )
    return f"Decode: one new token with {step.tokens:,} in the cache, so the latency is the time per token."


def _fix_head_sizes(model: ir.Model, caches: list[ir.Value]) -> None:
    """Set the last axis of each cache input to the head size of the attention node that consumes it.

    onnxruntime-genai exports that axis as a dynamic dimension.
    """
    open_ended = [
        (cache, shape, consumer)
        for cache in caches
        if (shape := dims_of(cache)) and len(shape) == 4 and not isinstance(shape[-1], int)
        for consumer in cache.consumers()
        if attribute(consumer, "num_heads")
    ]
    if not open_ended:
        return
    inference = Inference(model, trust_declared=True)
    for cache, shape, consumer in open_ended:
        call = inference.call(consumer)
        heads = call.attribute("num_heads")
        if not call.has(1):
            # The node has no separate key input, so its first input packs the queries, keys and values.
            heads += 2 * call.attribute("kv_num_heads", heads)
        query = call.fact().shape
        if query and len(query) == 3 and isinstance(query[-1], int):
            cache.shape = ir.Shape([*shape[:-1], query[-1] // heads])


def _sizes(shapes: dict[str, list[DeclaredDim]], step: LlmStep) -> dict[tuple[str, int], int]:
    """Return the sizes that the step requires of the inputs, keyed by input name and axis."""
    tokens = next((name for name in _TOKEN_INPUTS if name in shapes), None)
    caches = [name for name, shape in shapes.items() if _CACHE.match(name) and len(shape) >= 3]
    if tokens is None or not caches:
        wanted = "`input_ids` or `inputs_embeds`" if tokens is None else "such as `past_key_values.0.key`"
        raise ModelError(
            f"`llm` needs a decoder that was exported with a key-value cache, and this model has no input "
            f"{wanted}. Its inputs are: {', '.join(shapes) or 'none'}."
        )
    batch_dim = shapes[tokens][0]
    batch = batch_dim if isinstance(batch_dim, int) else 1
    sizes = {}
    for name, shape in shapes.items():
        rank = len(shape)
        if name in _PER_TOKEN_INPUTS:
            sizes[name, _PER_TOKEN_INPUTS[name] % rank] = step.new_tokens
        elif name in _MASKS:
            sizes[name, rank - 1] = step.cached_tokens + step.new_tokens
            if rank > 2 and not isinstance(shape[-2], int):
                sizes[name, rank - 2] = step.new_tokens
        for axis, dim in enumerate(shape):
            if not isinstance(dim, int) and (dim == batch_dim if dim else axis == 0):
                sizes.setdefault((name, axis), batch)
    if all(isinstance(dim, int) for name in caches for dim in shapes[name][1:]):
        raise ModelError(
            f"`llm` needs a dynamic cache, and '{caches[0]}' is fixed at {shown(shapes[caches[0]])}. "
            "Remove `llm` to simulate the model as it is."
        )
    for name in caches:
        sizes |= _cache_sizes(name, shapes[name], sizes, step)
    return sizes


def _cache_sizes(
    name: str, shape: list[DeclaredDim], sizes: dict[tuple[str, int], int], step: LlmStep
) -> dict[tuple[str, int], int]:
    """Return the size of a cache input's growing axis, keyed by input name and axis.

    The result is empty for a state of fixed size, such as that of a hybrid model's recurrent layer.
    """
    free = [axis for axis, dim in enumerate(shape) if not isinstance(dim, int) and (name, axis) not in sizes]
    growing = [axis for axis in free if _CACHE_AXIS.search(str(shape[axis]))] or free
    if len(free) > 1:
        others = [shape[axis] for axis in free if axis != growing[0]]
        pins = ", ".join(f'"{dim}": SIZE' for dim in others)
        remedy = (
            f"add `dims: {{{pins}}}` to the model's entry" if all(others) else "export it with names for them"
        )
        raise ModelError(
            f"the cache '{name}' is {shown(shape)}, with more unknown sizes than its length; {remedy}."
        )
    return {(name, axis): step.cached_tokens for axis in growing}


def _apply(
    sizes: dict[tuple[str, int], int], shapes: dict[str, list[DeclaredDim]], inputs: dict[str, ir.Value]
) -> dict[str, int]:
    """Write the sizes into the inputs' shapes, except for named dimensions, whose sizes are returned by name.

    A name that stands for two different sizes can't be pinned by name, so its sizes are written directly too.
    Some exporters use one name for both the number of new tokens and the mask's length.
    """
    by_name: dict[DeclaredDim, set[int]] = defaultdict(set)
    for (name, axis), size in sizes.items():
        dim = shapes[name][axis]
        if isinstance(dim, int) and dim != size:
            raise ModelError(
                f"the input '{name}' is {shown(shapes[name])}, and `llm` needs {size:,} in place of "
                f"{dim:,}. Leave its length out of `dims` and `inputs`, or export it with a dynamic one."
            )
        by_name[dim].add(size)
    named = {dim: min(found) for dim, found in by_name.items() if isinstance(dim, str) and len(found) == 1}
    for name, shape in shapes.items():
        inputs[name].shape = ir.Shape(
            [dim if dim in named else sizes.get((name, axis), dim) for axis, dim in enumerate(shape)]
        )
    return named


def _fix_switches(graph: ir.Graph, step: LlmStep) -> None:
    """Turn inputs such as `use_cache_branch` into constants, so that freezing removes the unused branch."""
    values = {"use_cache_branch": step.phase == "decode", "num_logits_to_keep": 1, "logits_to_keep": 1}
    for value in list(graph.inputs):
        if value.name in values and value.dtype is not None and not value.is_initializer():
            content = np.full([1] * len(value.shape or ()), values[value.name], value.dtype.numpy())
            graph.inputs.remove(value)
            value.const_value, value.shape = ir.Tensor(content, name=value.name), ir.Shape(content.shape)
            graph.register_initializer(value)
