"""Test how a sweep file's `llm` key turns one model into a prefill row and a decode row."""

import json

import decoders
import numpy as np
import onnx
import onnx_ir as ir
import pytest
from decoders import decoder, write_decoder
from graphs import parsed
from in_process import npusweep_in_process
from onnx_text import run
from toy_device import toy

from npusweep import ConfigError, ModelError, freeze, load, lower, simulate
from npusweep.analysis.preparation.settings import Settings
from npusweep.analysis.preparation.steps import lower_model
from npusweep.frontend.loading.decoder_inputs import pin_decoder
from npusweep.ir.llm import LlmStep
from npusweep.report.content.llm_listing import llm_listing
from npusweep.report.content.overview import overview_of
from npusweep.sweep.config.resolved_sweep import read_sweep
from npusweep.sweep.runs.records import PairRecord
from npusweep.sweep.runs.schema import result_row

each_style = pytest.mark.parametrize("style", ["optimum", "genai"])
PREFILL, DECODE = LlmStep(phase="prefill", tokens=12), LlmStep(phase="decode", tokens=20)
# The key-value cache is off chip, because the host holds it. Every other tensor that the NPU produces stays
# on chip.
CHIP = toy(
    io_on_chip=False,
    operators=["matmul", "movement", "softmax", "elementwise", "activation"],
    layouts=["NHWC"],
    precision_rates={"fp16": 1},
)


def results(folder, entry):
    (folder / "sweep.yaml").write_text(f"models: [{{path: tiny.onnx, {entry}}}]")
    pairs = []
    for spec in read_sweep(folder / "sweep.yaml").models:
        record, graph = lower_model(spec, "default", Settings(), verify=True)
        pairs.append(PairRecord(record, "toy", graph and simulate(graph, CHIP), record.error))
    return list(map(result_row, pairs))


def pinned(proto, step, **pins):
    return pin_decoder(load(proto, keep_dynamic=True, **pins), step)


def shapes(model):
    return {value.name: list(value.shape) for value in model.onnx.graph.inputs}


@each_style
def test_one_file_gives_both_rows_and_only_samples_its_weights(style, tmp_path, monkeypatch):
    write_decoder(tmp_path / "tiny.onnx", style)
    for sampler in ("_sample", "_sample_of_file"):
        monkeypatch.setattr(f"npusweep.ir.lowering.sparsity.{sampler}", lambda *_: np.eye(4))
    for method in ("numpy", "tobytes", "__array__"):
        monkeypatch.setattr(ir.ExternalTensor, method, lambda *_: pytest.fail("a weight was read"))
    monkeypatch.setattr("onnxruntime.InferenceSession", lambda *_, **__: pytest.fail("the model was run"))
    prefill, decode = results(tmp_path, "llm: {prompt_tokens: 12, context_tokens: 20}")
    assert (prefill.model, prefill.llm_phase, prefill.macs) == (
        "tiny/prefill",
        "prefill",
        decoders.macs(12, 0),
    )
    assert (decode.model, decode.llm_phase, decode.macs) == ("tiny/decode", "decode", decoders.macs(1, 20))
    assert prefill.tokens_per_s == pytest.approx(12_000 / prefill.latency_ms)
    assert decode.tokens_per_s == pytest.approx(1000 / decode.latency_ms)
    assert (prefill.uncounted_ops, decode.uncounted_ops, decode.verified) == ((), (), "skipped")
    ((name, _, _, first_ms, rate),) = llm_listing(overview_of([prefill, decode]).lines).rows
    assert name == "tiny"
    for shown, figure in ((first_ms, prefill.latency_ms), (rate, decode.tokens_per_s)):
        assert float(shown.lstrip("*").replace(",", "")) == pytest.approx(figure, rel=0.005)


@each_style
@pytest.mark.parametrize("step", [PREFILL, DECODE], ids=lambda step: step.phase)
def test_a_pinned_and_frozen_decoder_computes_what_the_original_does(style, step):
    original, random = decoder(style), np.random.default_rng(0)
    model = pinned(original, step)
    feed = {name: random.normal(size=shape).astype(np.float32) for name, shape in shapes(model).items()}
    feed["input_ids"] = random.integers(0, decoders.VOCABULARY, (1, step.new_tokens))
    feed["attention_mask"] = np.ones((1, step.cached_tokens + step.new_tokens), np.int64)
    frozen = freeze(model, verify=False)
    outputs = [value.name for value in original.graph.output]
    graph = lower(frozen)
    ends = [graph.tensors[node.inputs[0]].shape for node in graph.nodes if node.op == "Output"]
    wanted = run(original, feed)
    assert ends == [array.shape for array in wanted]
    for name, got, array in zip(outputs, run(ir.to_proto(frozen.model.onnx), feed), wanted, strict=True):
        np.testing.assert_allclose(got, array, atol=1e-5, err_msg=name)


@each_style
@pytest.mark.parametrize(("precision", "bytes_each"), [("int8", 1), ("fp16", 2)])
def test_a_token_reads_the_cache_once_and_does_not_copy_it(style, precision, bytes_each):
    def cache_traffic(tokens):
        graph = lower(freeze(pinned(decoder(style), LlmStep(phase="decode", tokens=tokens)), verify=False))
        layers = simulate(graph, CHIP, precision=precision).layers
        assert "Concat" not in [layer.op for layer in layers]
        return sum(layer.dram_bytes for layer in layers if layer.macs)

    per_token = decoders.LAYERS * 2 * decoders.CACHED_WIDTH * bytes_each
    assert cache_traffic(300) - cache_traffic(100) == 200 * per_token


@pytest.mark.parametrize(
    ("body", "outputs"),
    [
        ("", "float[?,?] joined"),
        ("y = Relu(joined)", "float[?,?] y"),
        ("y = Relu(joined) z = Relu(past)", "float[?,?] joined, float[?,?] y, float[?,?] z"),
    ],
    ids=["not read again", "no output", "the input has another reader"],
)
def test_any_other_concat_is_still_a_copy(body, outputs):
    text = f"""g (float[8,8] past, float[1,8] x) => ({outputs}) {{
        r = Relu(x)
        joined = Concat<axis=0>(past, r) {body}
    }}"""
    assert "Concat" in [layer.op for layer in simulate(lower(load(parsed(text))), CHIP).layers]


@pytest.mark.parametrize(
    "append",
    [
        "all = Concat<axis=1>(past, r) present = Identity(all)",
        "old = Cast<to=10>(past) new = Cast<to=10>(r) half = Concat<axis=1>(old, new) "
        "present = Cast<to=1>(half) all = Cast<to=1>(half)",
        "present = TensorScatter(past, r, at) all = Identity(present)",
        "axes = Constant<value_ints=[0, 1]>() rows = Unsqueeze(at, axes) where = Concat<axis=2>(rows, rows) "
        "present = ScatterND(past, where, r) all = Identity(present)",
    ],
    ids=["concat", "between casts", "scatter", "scatter at indices"],
)
def test_no_form_of_appending_to_the_cache_copies_it(append):
    text = f"""g (float[1,64,8] past, float[1,1,8] x, int64[1] at) => (present, y) {{
        r = Relu(x) {append} y = MatMul(all, w)
    }}"""
    simulation = simulate(lower(load(parsed(text, 24, w=(8, 8)))), CHIP, precision="fp16")
    assert [layer.op for layer in simulation.layers if layer.role == "operator"] == ["Relu", "MatMul"]
    assert simulation.uncounted_ops == ()


def test_one_name_for_the_tokens_and_the_mask_and_a_pinned_batch():
    found = shapes(pinned(decoder("optimum", mask_length="sequence_length"), DECODE, dims={"batch_size": 3}))
    assert (found["input_ids"], found["attention_mask"]) == ([3, 1], [3, 21])
    assert found["past_key_values.1.value"] == [3, decoders.CACHED_HEADS, 20, decoders.HEAD_SIZE]


def with_inputs(inputs):
    return parsed(f"g ({inputs}) => (float[1] y) {{ y = Constant<value_floats=[1.0]>() }}")


@pytest.mark.parametrize(
    ("inputs", "wanted"),
    [
        (
            "float[b,s,8] inputs_embeds, int64[3,b,s] position_ids, int64[s] cache_position, "
            "float[b,4,8,p] past",
            [[1, 1, 8], [3, 1, 1], [1], [1, 4, 8, 20]],
        ),
        (
            "int64[?,?] input_ids, float[?,1,?,?] attention_mask, float[?,2,?,8] past_key_0",
            [[1, 1], [1, 1, 1, 21], [1, 2, 20, 8]],
        ),
        (
            "int64[b,s] input_ids, float[2,b,4,p,8] past_0, float[b,8,3] past_conv",
            [[1, 1], [2, 1, 4, 20, 8], [1, 8, 3]],
        ),
    ],
)
def test_the_inputs_may_have_other_names(inputs, wanted):
    assert list(shapes(pinned(with_inputs(inputs), DECODE)).values()) == wanted


@pytest.mark.parametrize(("step", "kept"), [(PREFILL, "Neg"), (DECODE, "Abs")])
def test_a_merged_decoder_keeps_the_branch_of_its_phase(step, kept):
    proto = parsed("""g (float[b,s,8] inputs_embeds, float[b,2,p,8] past, bool[1] use_cache_branch)
    => (float[?,?,?] y) {
        y = If(use_cache_branch) <
            then_branch = cached () => (float[?,?,?] a) { a = Abs(inputs_embeds) },
            else_branch = fresh () => (float[?,?,?] n) { n = Neg(inputs_embeds) }>
    }""")
    assert [node.op_type for node in freeze(pinned(proto, step), verify=False).model.onnx.graph] == [kept]


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        (
            "int64[b,s] input_ids",
            "this model has no input such as `past_key_values.0.key`. Its inputs are: input_ids",
        ),
        ("float[b,3,8,8] image", "this model has no input `input_ids`"),
        ("int64[b,s] input_ids, float[b,2,160,8] past", r"'past' is fixed at \[b, 2, 160, 8\]. Remove `llm`"),
        ("int64[b,1] input_ids, float[b,2,p,8] past", "`llm` needs 12 in place of 1"),
        ("int64[b,s] input_ids, float[b,2,past_length,width] past", r'add `dims: \{"width": SIZE\}`'),
        ("int64[b,s] input_ids, float[b,2,p,8] past, float[b,frames,8] audio", "'audio' is .1, frames, 8."),
    ],
)
def test_a_model_that_llm_cannot_pin_fails_with_the_cause(inputs, cause):
    with pytest.raises(ModelError, match=cause):
        pinned(with_inputs(inputs), PREFILL)


def test_an_unpinned_decoder_is_pointed_to_llm():
    with pytest.raises(ModelError, match=r"Add `llm: \{prompt_tokens"):
        load(decoder("optimum"))


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("llm: {prompt_tokens: 0}", "llm.prompt_tokens"),
        ("llm: {context_tokens: 4}", "llm.prompt_tokens: is required"),
        ("llm: {prompt_tokens: 4, context_tokens: 1e9}", "llm.context_tokens"),
        ("llm: {prompt_token: 4}", "Did you mean 'prompt_tokens'"),
        ("precision: int9", "precision"),
    ],
)
def test_a_wrong_key_names_its_place(entry, cause, tmp_path):
    with pytest.raises(ConfigError, match=f"sweep.yaml, line 1: .*{cause}"):
        results(tmp_path, entry)


def test_inspect_and_freeze_take_one_phase(tmp_path):
    write_decoder(tmp_path / "tiny.onnx")
    shown = npusweep_in_process(
        "inspect", "tiny.onnx", "-d", "rk3588", "--prompt-tokens", 12, cwd=tmp_path
    ).stdout
    assert shown.startswith("tiny/prefill on rk3588\nTime to first token")
    arguments = ("tiny.onnx", "-d", "rk3588", "--context-tokens", 20, "--precision", "FP16", "--json")
    found = json.loads(npusweep_in_process("inspect", *arguments, cwd=tmp_path).stdout)
    assert (found["macs"], found["precision"]) == (decoders.macs(1, 20), "fp16")
    npusweep_in_process("freeze", "tiny.onnx", "--context-tokens", 20, "-o", "decode.onnx", cwd=tmp_path)
    assert lower(load(onnx.load(tmp_path / "decode.onnx"))).macs == decoders.macs(1, 20)


@pytest.mark.slow
def test_decoding_moves_the_weights_once_at_their_width(shared):
    graph = lower(freeze(load(shared / "exports/qwen2_0.5b_decode.onnx"), verify=False))
    weights = 494_032_768
    for precision, bytes_each in (("w4a16", 0.5), ("int8", 1), ("fp16", 2)):
        found = simulate(graph, "systolic-32x32-ws", precision=precision)
        assert (found.macs, found.precision, found.uncounted_ops) == (500_885_504, precision, ())
        assert 1 < found.dram_bytes / (weights * bytes_each) < 1.05
