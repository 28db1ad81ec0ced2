import numpy as np
import onnx_ir as ir
import onnxruntime
import pytest

from npusweep import freeze, load, lower, simulate
from npusweep.analysis.preparation.model_spec import ModelSpec
from npusweep.analysis.preparation.settings import Settings
from npusweep.analysis.preparation.steps import lower_model
from npusweep.errors import ModelError
from npusweep.ir.llm import Llm

SOURCE = "builtin:small_llm"
VOCABULARY, LAYERS, HEADS, CACHED_HEADS, HEAD_SIZE, HIDDEN = 4096, 5, 6, 2, 64, 1024
WIDTH = HEADS * HEAD_SIZE
PRODUCT_WEIGHTS = WIDTH * (LAYERS * (2 * (HEADS + CACHED_HEADS) * HEAD_SIZE + 3 * HIDDEN) + VOCABULARY)
CACHES = [f"{layer}.{part}" for layer in range(LAYERS) for part in ("key", "value")]
TOKENS = np.random.default_rng(0).integers(VOCABULARY, size=(2, 9))


def macs(new_tokens, cached_tokens):
    return new_tokens * (PRODUCT_WEIGHTS + LAYERS * 2 * WIDTH * (cached_tokens + new_tokens))


@pytest.fixture(scope="module")
def model():
    return load(SOURCE, keep_dynamic=True).onnx


@pytest.fixture(scope="module")
def step(model):
    session = onnxruntime.InferenceSession(ir.to_proto(model).SerializeToString())

    def run(tokens, cache=None, padding=0):
        """Return the logits and the new cache. The first `padding` tokens are masked."""
        batch, new = tokens.shape
        cache = cache or [np.zeros((batch, CACHED_HEADS, 0, HEAD_SIZE), np.float32)] * len(CACHES)
        positions = np.tile(np.arange(cache[0].shape[2] + new) - padding, (batch, 1))
        feeds = {f"past_key_values.{name}": part for name, part in zip(CACHES, cache, strict=True)}
        feeds |= {
            "input_ids": tokens,
            "attention_mask": (positions >= 0).astype(np.int64),
            "position_ids": positions[:, -new:],
        }
        logits, *present = session.run(["logits", *(f"present.{name}" for name in CACHES)], feeds)
        return logits, present

    return run


def llama(weights, tokens):
    """Compute one sequence's logits in NumPy, as a reference.

    Attention runs one head at a time, and the rotary embedding is a product of complex numbers.
    """
    half = HEAD_SIZE // 2
    turns = np.exp(1j * np.outer(np.arange(len(tokens)), 10_000.0 ** (-np.arange(half) / half)))

    def normed(x, name):
        return x / np.sqrt((x**2).mean(axis=1, keepdims=True) + 1e-5) * weights[f"{name}.weight"]

    def rotated(x):
        return (x[:, :half] + 1j * x[:, half:]) * turns

    x = weights["embed.weight"][tokens].astype(np.float64)
    for layer in range(LAYERS):
        name = f"layer{layer}.attention"
        y = normed(x, f"{name}.norm")
        queries, keys, values = (
            (y @ weights[f"{name}.{part}.weight"]).reshape(len(tokens), -1, HEAD_SIZE).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        mixed = []
        for head, query in enumerate(queries):
            shared = head * CACHED_HEADS // HEADS
            odds = np.tril(np.exp((rotated(query) @ rotated(keys[shared]).conj().T).real / HEAD_SIZE**0.5))
            mixed.append(odds / odds.sum(axis=1, keepdims=True) @ values[shared])
        x = x + np.hstack(mixed) @ weights[f"{name}.output.weight"]
        name = f"layer{layer}.mlp"
        gate, up = (normed(x, f"{name}.norm") @ weights[f"{name}.{part}.weight"] for part in ("gate", "up"))
        x = x + (gate / (1 + np.exp(-gate)) * up) @ weights[f"{name}.down.weight"]
    return normed(x, "norm") @ weights["lm_head.weight"]


@pytest.mark.slow
def test_it_computes_what_a_llama_does(model, step):
    weights = {name: weight.const_value.numpy() for name, weight in model.graph.initializers.items()}
    logits, _ = step(TOKENS)
    np.testing.assert_allclose(logits, [llama(weights, tokens) for tokens in TOKENS], atol=1e-4)
    assert 0.5 < logits.std() < 2


def test_a_prefill_and_cached_steps_equal_one_full_pass(step):
    cache, parts = None, []
    for tokens in np.split(TOKENS, [5, 6, 8], axis=1):
        logits, cache = step(tokens, cache)
        parts.append(logits)
    np.testing.assert_allclose(np.concatenate(parts, axis=1), step(TOKENS)[0], atol=1e-4)


def test_padding_is_not_attended_to(step):
    np.testing.assert_allclose(step(TOKENS, padding=3)[0][:, 3:], step(TOKENS[:, 3:])[0], atol=1e-4)


def test_llm_gives_a_prefill_and_a_decode():
    specs = ModelSpec(name="llm", source=SOURCE).as_llm(Llm(prompt_tokens=24, context_tokens=160))
    graphs = [lower_model(spec, "default", Settings(), verify=False)[1] for spec in specs]
    assert [simulate(graph, "rk3588").macs for graph in graphs] == [macs(24, 0), macs(1, 160)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("pins", "new_tokens", "cached_tokens"),
    [
        ({}, 128, 0),
        ({"inputs": {"input_ids": [1, 16]}}, 16, 0),
        ({"dims": {"sequence_length": 1, "past_sequence_length": 40}}, 1, 40),
        ({"dims": {"sequence_length": 2, "total_sequence_length": 40}}, 2, 38),
        ({"dims": {"total_sequence_length": 40}}, 40, 0),
    ],
)
def test_without_llm_the_lengths_follow_from_those_pinned(pins, new_tokens, cached_tokens):
    model = load(SOURCE, **pins)
    assert "default sizes" in model.assumptions[0]
    assert simulate(lower(freeze(model, verify=False)), "rk3588").macs == macs(new_tokens, cached_tokens)


@pytest.mark.parametrize(
    "dims",
    [
        {"sequence_length": 0},
        {"sequence_length": 8, "total_sequence_length": 4},
        {"sequence_length": 1, "past_sequence_length": 4, "total_sequence_length": 4},
    ],
)
def test_lengths_that_do_not_add_up_are_refused(dims):
    with pytest.raises(ModelError, match=r"small_llm: 'total_sequence_length' must be .* as pinned, 'seq"):
        load(SOURCE, dims=dims)


@pytest.mark.parametrize(("new_tokens", "cached_tokens"), [(8, 0), (1, 8)])
def test_it_verifies_as_equal(new_tokens, cached_tokens):
    model = load(SOURCE, dims={"sequence_length": new_tokens, "past_sequence_length": cached_tokens})
    assert freeze(model, verify=True).verification.verdict == "equal"
