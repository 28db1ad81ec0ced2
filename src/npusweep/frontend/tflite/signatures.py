"""Choose which signature of a TFLite file to convert: the first, or a language model's prefill or decode.

Signatures and their inputs are recognised by the names that litert-torch (also known as ai-edge-torch) gives
them.
"""

import re
from dataclasses import replace
from typing import NamedTuple

from npusweep.errors import ModelError
from npusweep.frontend.tflite.contents import Contents, Shape
from npusweep.frontend.tflite.first_token import with_decode_step
from npusweep.ir.llm import LlmStep, Phase

# Matches the names of plain prefill and decode signatures. Those with other suffixes are variants for images
# or adapters, and are ignored.
_STEP_NAME = re.compile(r"(prefill|decode)(_\d+)?(_cache_\d+)?")
# These patterns match an input's name in the signature. If the signature names no inputs, they match the
# tensor's own name, such as `decode_tokens:0`.
_TOKENS = re.compile(r"(^|_)(tokens|token_ids|input_ids|embeddings)(:\d+)?$")
_KEYS = re.compile(r"(^|_)kv_cache_k_\d+(:\d+)?$")
_CACHE = re.compile(r"(^|_)kv_cache_")
_MASK = re.compile(r"(^|_)mask(:\d+)?$")


class _SizedSignature(NamedTuple):
    """A prefill or decode signature with its fixed token counts. Sorting puts the smallest counts first."""

    new_tokens: int
    cache_tokens: int
    name: str


class SignatureChoice(NamedTuple):
    """The signature chosen for conversion, with notes that tell the user about the choice."""

    # The file's contents, with the chosen signature as the main subgraph.
    contents: Contents
    notes: list[str]
    # The names of the signatures that are not converted, so that their work is missing from the results.
    unread: tuple[str, ...] = ()


def choose_signature(contents: Contents, step: LlmStep | None) -> SignatureChoice:
    """Choose the signature for a language model's `step`, or the first signature if `step` is None.

    Raise `ModelError` if no signature can run the step.
    """
    if step is None:
        return SignatureChoice(contents, _first_signature_notes(contents), tuple(_other_signatures(contents)))
    steps = _steps(contents, step.phase)
    if not steps:
        names = ", ".join(f"'{name}'" for name in contents.signatures) or "none"
        raise ModelError(
            f"`llm` needs a TFLite file with a signature '{step.phase}' or '{step.phase}_N' that has "
            f"the inputs `tokens` and `kv_cache_k_0`. The file's signatures are: {names}."
        )
    chosen = _prefill(steps, step.tokens) if step.phase == "prefill" else _decode(steps, step.tokens)
    contents = replace(contents, main_number=contents.signatures[chosen.name].subgraph)
    notes = [_about(chosen, step)]
    if step.phase == "prefill" and _returns_only_the_cache(contents, chosen):
        return _up_to_the_first_token(contents, chosen, notes)
    return SignatureChoice(contents, notes)


def _up_to_the_first_token(contents: Contents, prefill: _SizedSignature, notes: list[str]) -> SignatureChoice:
    signatures = contents.signatures
    cause = "The prefill computes no logits, so the first token also needs a decode step."
    for decode in _steps(contents, "decode"):
        if decode.new_tokens == 1 and (
            both := with_decode_step(contents, signatures[prefill.name], signatures[decode.name])
        ):
            return SignatureChoice(both, [*notes, f"{cause} One step of '{decode.name}' is included."])
    missing = f"{cause} That step is not counted, because no signature takes the prefill's cache."
    return SignatureChoice(contents, [*notes, missing], ("decode",))


def _other_signatures(contents: Contents) -> list[str]:
    return [name for name, one in contents.signatures.items() if one.subgraph != contents.main_number]


def _first_signature_notes(contents: Contents) -> list[str]:
    others = _other_signatures(contents)
    if not others:
        return []
    first = next((f" '{name}'" for name in contents.signatures if name not in others), "")
    listed = ", ".join(f"'{name}'" for name in others)
    notes = [f"Only the file's first signature{first} is read, and not {listed}."]
    if _steps(contents, "decode"):
        notes.append(
            "The file is a language model. To simulate its prefill and decode steps, add `llm` to its entry "
            "in the sweep file, or pass --prompt-tokens and --context-tokens."
        )
    return notes


def _steps(contents: Contents, phase: Phase) -> list[_SizedSignature]:
    steps = []
    for name in contents.signatures:
        if not (match := _STEP_NAME.fullmatch(name)) or match[1] != phase:
            continue
        tokens, keys, masks = (_input_shapes(contents, name, pattern) for pattern in (_TOKENS, _KEYS, _MASK))
        # Take the cache's length from the mask, or else from the keys. Keys are [batch, tokens, heads, size]
        # or [batch, heads, tokens, size], and have more tokens than heads.
        lengths = [shape[-1] for shape in masks] or [max(shape[1:3]) for shape in keys]
        if tokens and keys:
            steps.append(_SizedSignature(tokens[0][1], max(lengths), name))
    return sorted(steps)


def _input_shapes(contents: Contents, name: str, pattern: re.Pattern[str]) -> list[Shape]:
    """Return the shapes of the signature's inputs that match `pattern` and have at least two axes."""
    signature = contents.signatures[name]
    subgraph = contents.subgraphs[signature.subgraph]
    inputs = signature.inputs or {subgraph.tensors[index].name: index for index in subgraph.inputs}
    shapes = (subgraph.tensors[index].shape for given, index in inputs.items() if pattern.search(given))
    return [shape for shape in shapes if len(shape) > 1]


def _prefill(steps: list[_SizedSignature], prompt_tokens: int) -> _SizedSignature:
    """Return the shortest prefill signature that fits the prompt. A runtime pads the prompt to its length."""
    for step in steps:
        if prompt_tokens <= step.new_tokens:
            return step
    sizes = ", ".join(f"{step.new_tokens:,} in '{step.name}'" for step in steps)
    raise ModelError(
        f"a prompt of {prompt_tokens:,} tokens is longer than the file's prefill takes at once: {sizes}. "
        f"Set `prompt_tokens` or --prompt-tokens to at most {steps[-1].new_tokens:,}."
    )


def _decode(steps: list[_SizedSignature], context_tokens: int) -> _SizedSignature:
    """Return the one-token decode signature with the shortest cache that fits the context and a new token."""
    single = [step for step in steps if step.new_tokens == 1]
    if not single:
        raise ModelError(
            f"the signature '{steps[0].name}' takes {steps[0].new_tokens:,} tokens, and `llm` decodes one."
        )
    for step in single:
        if context_tokens < step.cache_tokens:
            return step
    raise ModelError(
        f"a context of {context_tokens:,} tokens and a new token don't fit the file's cache, which is "
        f"fixed at {single[-1].cache_tokens:,}. Set `context_tokens` or --context-tokens to at most "
        f"{single[-1].cache_tokens - 1:,}."
    )


def _about(chosen: _SizedSignature, step: LlmStep) -> str:
    cache = f"The cache is fixed at {chosen.cache_tokens:,} tokens, and attention is timed over all of them."
    if step.phase == "decode":
        return (
            f"Decode: one new token through the signature '{chosen.name}', "
            f"so the latency is the time per token. {cache}"
        )
    padding = f", padded to its {chosen.new_tokens:,}" if step.tokens < chosen.new_tokens else ""
    return f"Prefill: {step.tokens:,} prompt tokens through the signature '{chosen.name}'{padding}. {cache}"


def _returns_only_the_cache(contents: Contents, chosen: _SizedSignature) -> bool:
    return len(contents.main.outputs) <= len(_input_shapes(contents, chosen.name, _CACHE))
