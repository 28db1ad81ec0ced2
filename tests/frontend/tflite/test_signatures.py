"""Test LiteRT language models, which have fixed-size signatures: one per prompt length, and one to decode."""

import json

import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from in_process import npusweep_in_process
from tflite_files import Net, assert_agree, run_onnx, small_cnn

from npusweep import ModelError, freeze, load, lower, simulate
from npusweep.analysis.preparation.settings import Settings
from npusweep.analysis.preparation.steps import lower_model
from npusweep.ir.llm import LlmStep
from npusweep.sweep.config.resolved_sweep import read_sweep

WIDTH, HEADS, VOCABULARY, CACHE_TOKENS = 16, 2, 50, 40
DECODE_MACS = WIDTH * WIDTH + 2 * CACHE_TOKENS * WIDTH + WIDTH * VOCABULARY
SIGNATURES = {"prefill_32": 32, "prefill_8": 8, "prefill_8_pixel": 8, "decode": 1}


def add_signature(graph, name, tokens, weights, *, has_mask):
    """Add a signature with one attention layer. As in a real export, only the decode signature has logits."""
    table, projection = (graph.tensor(shape, buffer=buffer) for shape, buffer in weights)
    cache_shape = (1, CACHE_TOKENS, HEADS, WIDTH // HEADS)
    inputs = {
        "tokens": graph.given([list(range(tokens))]),
        "input_pos": graph.given(list(range(3, 3 + tokens))),
        "kv_cache_k_0": graph.data(*cache_shape),
        "kv_cache_v_0": graph.data(*cache_shape),
    }
    if has_mask:
        inputs["mask"] = graph.data(1, tokens, CACHE_TOKENS)
    looked_up = graph.op("GATHER", table, inputs["tokens"], table="Gather")
    embedded = graph.op(
        "FULLY_CONNECTED", looked_up, projection, None, table="FullyConnected", keepNumDims=True
    )
    position = graph.op("SLICE", inputs["input_pos"], [0], [1], to="int32")
    start = graph.op("CONCATENATION", [0], position, [0, 0], table="Concatenation", to="int32")
    outputs, flat = {}, []
    for cache, kind in (("kv_cache_k_0", "TANH"), ("kv_cache_v_0", "RELU")):
        rows = graph.op("RESHAPE", graph.op(kind, embedded), [1, tokens, *cache_shape[2:]])
        outputs[cache] = graph.op("DYNAMIC_UPDATE_SLICE", inputs[cache], rows, start)
        flat.append(graph.op("RESHAPE", outputs[cache], [1, CACHE_TOKENS, WIDTH]))
    if tokens == 1:
        scores = graph.op("BATCH_MATMUL", embedded, flat[0], table="BatchMatMul", adjY=True)
        scores = graph.op("ADD", scores, inputs["mask"], table="Add") if has_mask else scores
        mixed = graph.op("BATCH_MATMUL", scores, flat[1], table="BatchMatMul")
        outputs["logits"] = graph.op("FULLY_CONNECTED", mixed, table, None, table="FullyConnected")
    for key, index in (*inputs.items(), *outputs.items()):
        graph.graph.tensors[index].name = key if index in outputs.values() else f"{name}_{key}:0"
    graph.returns(list(outputs.values()))
    ends = ([schema.TensorMapT(*pair) for pair in side.items()] for side in (inputs, outputs))
    graph.model.signatureDefs.append(schema.SignatureDefT(*ends, name, graph.number))


def language_model(signatures=SIGNATURES, *, has_mask=True):
    net = Net()
    net.model.signatureDefs = []
    shapes = ((VOCABULARY, WIDTH), (WIDTH, WIDTH))
    weights = [(one, net.buffer(net.random.uniform(-1, 1, one).astype("f").tobytes())) for one in shapes]
    graphs = {name: net.subgraph() if at else net for at, name in enumerate(signatures)}
    for name, graph in graphs.items():
        add_signature(graph, name, signatures[name], weights, has_mask=has_mask)
    return net, graphs


def rows_of(folder, net, **llm):
    """Return the simulation, or else the error, of the prefill row and of the decode row."""
    net.save(folder)
    (folder / "sweep.yaml").write_text(json.dumps({"models": [{"path": "model.tflite", "llm": llm}]}))
    lowered = [
        lower_model(spec, "default", Settings(), verify=True)
        for spec in read_sweep(folder / "sweep.yaml").models
    ]
    return [record.error or simulate(graph, "rk3588") for record, graph in lowered]


@pytest.mark.slow
@pytest.mark.parametrize("has_mask", [True, False])
@pytest.mark.parametrize(("prompt_tokens", "padded"), [(5, 8), (8, 8), (9, 32), (32, 32)])
def test_llm_costs_the_shortest_prefill_that_holds_the_prompt(tmp_path, prompt_tokens, padded, has_mask):
    net, _ = language_model(has_mask=has_mask)
    prefill, decode = rows_of(tmp_path, net, prompt_tokens=prompt_tokens, context_tokens=CACHE_TOKENS - 1)
    assert (prefill.macs, decode.macs) == (padded * WIDTH * WIDTH + DECODE_MACS, DECODE_MACS)
    assert prefill.latency_ms > decode.latency_ms
    assert prefill.weight_bytes == decode.weight_bytes
    assert prefill.tokens_per_s == pytest.approx(prompt_tokens * 1000 / prefill.latency_ms)
    assert decode.tokens_per_s == pytest.approx(1000 / decode.latency_ms)
    padding = f", padded to its {padded}" if padded > prompt_tokens else ""
    assert (
        f"{prompt_tokens} prompt tokens through the signature 'prefill_{padded}'{padding}."
        in prefill.notes[0]
    )
    assert "One step of 'decode' is included" in prefill.notes[1]
    assert (
        "'decode', so the latency is the time per token. The cache is fixed at 40 tokens" in decode.notes[0]
    )
    assert prefill.uncounted_ops == decode.uncounted_ops == ()
    assert "TensorScatter" not in [layer.op for row in (prefill, decode) for layer in row.layers]


@pytest.mark.parametrize("phase", ["prefill", "decode"])
def test_the_chosen_signatures_agree_with_litert(tmp_path, phase):
    net, graphs = language_model()
    interpreter = Interpreter(model_content=net.content())
    names = ("tokens", "input_pos", "kv_cache_k_0", "kv_cache_v_0", "mask")
    graphs["decode"].feeds[1] += 8  # the position after the prompt
    feeds, caches = [], {}
    if phase == "prefill":
        feeds = graphs["prefill_8"].feeds
        caches = interpreter.get_signature_runner("prefill_8")(**dict(zip(names, feeds, strict=True)))
    given = {
        name: feed for name, feed in zip(names, graphs["decode"].feeds, strict=True) if name not in caches
    }
    expected = interpreter.get_signature_runner("decode")(**given, **caches)
    actual = run_onnx(load(net.save(tmp_path), llm=LlmStep(phase=phase, tokens=8)), [*feeds, *given.values()])
    assert_agree(actual, {key: expected[key] for key in actual}, tolerance=1e-4)
    assert actual.keys() == expected.keys()


def test_a_first_token_that_no_signature_can_decode_is_uncounted_work(tmp_path):
    prefill, _ = rows_of(tmp_path, language_model({"prefill": 8})[0], prompt_tokens=8)
    assert (prefill.macs, prefill.uncounted_ops) == (8 * WIDTH * WIDTH, ("signature decode",))


def test_sizes_beyond_the_files_fail_with_those_that_it_has(tmp_path):
    prefill, decode = rows_of(tmp_path, language_model()[0], prompt_tokens=33, context_tokens=40)
    assert "longer than the file's prefill takes at once: 8 in 'prefill_8', 32 in 'prefill_32'." in prefill
    assert "cache, which is fixed at 40. Set `context_tokens` or --context-tokens to at most 39." in decode


def test_a_plain_prefill_is_found_by_its_tensors_names_too(tmp_path):
    net, _ = language_model({"decode": 1, "prefill": 8})
    for signature in net.model.signatureDefs:
        signature.inputs = []
    assert [row.macs for row in rows_of(tmp_path, net, prompt_tokens=8)] == [8 * WIDTH * WIDTH, DECODE_MACS]


def test_a_missing_signature_fails_its_row_alone(tmp_path):
    prefill, decode = rows_of(tmp_path, language_model({"decode": 1})[0], prompt_tokens=8)
    assert "a signature 'prefill' or 'prefill_N'" in prefill
    assert "The file's signatures are: 'decode'." in prefill
    assert decode.macs == DECODE_MACS
    assert all("signatures are: none." in row for row in rows_of(tmp_path, small_cnn(), prompt_tokens=8))


def test_without_llm_the_other_signatures_are_uncounted_work(tmp_path):
    model = load(language_model()[0].save(tmp_path))
    uncounted = simulate(lower(freeze(model)), "rk3588").uncounted_ops
    assert uncounted == ("signature prefill_8", "signature prefill_8_pixel", "signature decode")
    first, second = model.assumptions
    assert "first signature 'prefill_32' is read, and not 'prefill_8', 'prefill_8_pixel', 'decode'." in first
    assert "add `llm` to its entry" in second


@pytest.mark.slow
def test_the_flags_choose_the_signature(tmp_path):
    language_model()[0].save(tmp_path)
    done = npusweep_in_process(
        "inspect", "model.tflite", "--context-tokens", 20, "-d", "rk3588", "--json", cwd=tmp_path
    )
    row = json.loads(done.stdout)
    assert (done.returncode, row["llm_phase"], row["macs"]) == (0, "decode", DECODE_MACS)


def test_a_signature_that_refers_to_nothing_is_damage(tmp_path):
    net, _ = language_model()
    net.model.signatureDefs[0].inputs[0].tensorIndex = 999
    with pytest.raises(ModelError, match="damaged: the signature 'prefill_32' refers to tensor 999"):
        load(net.save(tmp_path))
    net.model.signatureDefs[0].subgraphIndex = 4
    with pytest.raises(ModelError, match="damaged: the signature 'prefill_32' refers to subgraph 4 of 4"):
        load(net.save(tmp_path))
