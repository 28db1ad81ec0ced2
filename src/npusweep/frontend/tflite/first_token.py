"""Append a decode step to a prefill signature that computes no logits, so that the model yields a token."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from npusweep.frontend.tflite.contents import Contents, Signature, Subgraph, TfliteOperator, TfliteTensor

# Weights are grouped by this many leading elements, which separates nearly all of them before a full
# comparison.
_ELEMENTS_IN_KEY = 64


def with_decode_step(contents: Contents, prefill: Signature, decode: Signature) -> Contents | None:
    """Return the contents with a new main subgraph that calls the prefill and then the decode signature.

    Return None unless every output of the prefill is a cache that the decode takes as an input.
    """
    first, second = contents.subgraphs[prefill.subgraph], contents.subgraphs[decode.subgraph]
    caches = [
        name
        for name in prefill.outputs.keys() & prefill.inputs.keys() & decode.inputs.keys()
        if _is_alike(first.tensors[prefill.inputs[name]], second.tensors[decode.inputs[name]])
    ]
    # Map each cache input of the decode to the prefill's output of the same name.
    forwarded_caches = {decode.inputs[name]: prefill.outputs[name] for name in caches}
    if not forwarded_caches or set(forwarded_caches.values()) != set(first.outputs):
        return None
    second, offset = _with_weights_of(first, second), len(first.tensors)
    given = tuple(forwarded_caches.get(index, offset + index) for index in second.inputs)
    results = tuple(offset + index for index in second.outputs)
    both = Subgraph(
        first.name,
        (*first.tensors, *second.tensors),
        (_call(prefill, first.inputs, first.outputs), _call(decode, given, results)),
        (*first.inputs, *(index for index in given if index >= offset)),
        results,
    )
    subgraphs = [second if at == decode.subgraph else one for at, one in enumerate(contents.subgraphs)]
    return replace(contents, subgraphs=(*subgraphs, both), main_number=len(subgraphs))


def _call(signature: Signature, inputs: tuple[int, ...], outputs: tuple[int, ...]) -> TfliteOperator:
    options = {"DecompositionSubgraphIndex": signature.subgraph}
    return TfliteOperator("STABLEHLO_COMPOSITE", False, inputs, outputs, options)


def _with_weights_of(first: Subgraph, second: Subgraph) -> Subgraph:
    """Return `second` with each weight that equals a weight of `first` replaced by that same tensor object.

    The file stores a shared weight once, but each subgraph has its own tensor for it, which would be
    converted and counted twice.
    """
    candidates = defaultdict(list)
    for tensor in first.tensors:
        if tensor.content is not None:
            candidates[tensor.content.flat[:_ELEMENTS_IN_KEY].tobytes()].append(tensor)

    def shared(tensor: TfliteTensor) -> TfliteTensor:
        if (content := tensor.content) is None:
            return tensor
        for other in candidates[content.flat[:_ELEMENTS_IN_KEY].tobytes()]:
            if _is_alike(tensor, other) and other.content is not None and (content == other.content).all():
                return other
        return tensor

    return replace(second, tensors=tuple(map(shared, second.tensors)))


def _is_alike(one: TfliteTensor, other: TfliteTensor) -> bool:
    """Return whether two tensors have the same type, shape and quantisation."""
    if (one.dtype, one.shape, one.unreadable) != (other.dtype, other.shape, other.unreadable):
        return False
    ours, theirs = one.quantisation, other.quantisation
    if ours is None or theirs is None:
        return ours is theirs
    return (
        (ours.axis, ours.block_size) == (theirs.axis, theirs.block_size)
        and np.array_equal(ours.scale, theirs.scale)
        and np.array_equal(ours.zero_point, theirs.zero_point)
    )
