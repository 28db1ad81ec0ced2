"""A data-dependent size comes from `sizes`, samples or an upper bound. Otherwise an error asks for it."""

import json
import re

import numpy as np
import onnx
import pytest
import yaml
from in_process import npusweep_in_process
from onnx_text import parse, run
from runtime_macs import macs_in_runtime
from tflite_examples import loop
from tflite_files import Net

from npusweep import GraphOptimization, ModelError, freeze, load, lower, simulate
from npusweep.analysis.advice.model_changes import keys_to_paste
from npusweep.analysis.preparation.model_spec import ModelSpec
from npusweep.analysis.preparation.settings import Settings
from npusweep.analysis.preparation.steps import lower_model

LEVELS = ("disabled", "all")
X = np.arange(1, 121, dtype=np.float32).reshape(20, 6)
CONSTANTS = {
    **{f"c{number}": np.int64(number) for number in (0, 1, 3, 9)},
    **{f"v{number}": np.int64([number]) for number in (0, 1, 2, 6)},
    "yes": np.array(True),
    "huge": np.int64(10**9),
    "hundred": np.float32(100),
    "w": (6, 6),
}
BODY = "body = b (int64 i, bool c, h) => (bool d, o)"
# Each fragment computes `t`, which has six columns, from `x` and the count `n`.
REPEATED = "s = Concat<axis=0>(n, v1) t = Tile(x, s)"
UNBOUNDED = {
    "Range": "m = Squeeze(n) r = Range(c0, m, c1) zeros = Mul(r, c0) t = Gather(x, zeros)",
    "Reshape": "rest = Neg(v1) s = Concat<axis=0>(n, v2, rest, v6) t = Reshape(x, s)",
    "Expand": "s = Concat<axis=0>(n, v1, v1) t = Expand(x, s)",
    "Resize": 's = Concat<axis=0>(n, v6) t = Resize(x, "", "", s)',
    "Pad": "s = Concat<axis=0>(n, v0, v0, v0) t = Pad(x, s)",
    "Tile": REPEATED,
    "ConstantOfShape": "s = Concat<axis=0>(n, v6) t = ConstantOfShape(s)",
    "Loop": f"m = Squeeze(n) t = Loop<{BODY} {{ d = Identity(c) o = MatMul(h, w) }}>(m, yes, x)",
    "growing Loop": f"""m = Squeeze(n)
        t = Loop<{BODY} {{ d = Identity(c) o = Concat<axis=0>(h, x) }}>(m, yes, x)""",
    "stacking Loop": """m = Squeeze(n) t = Loop<body = b (int64 i, bool c) => (bool d, o) {
        d = Identity(c) o = MatMul(x, w) }>(m, yes)""",
    "in a Loop": f"""t = Loop<{BODY} {{ d = Identity(c) s = Concat<axis=0>(n, v1) many = Tile(h, s)
        p = MatMul(many, w) top = ReduceMin(p) o = Min(h, top) }}>(c3, yes, x)""",
    "in a Scan": """last, t = Scan<num_scan_inputs=1, body = b (h, row) => (o, p) { o = Neg(h)
        s = Concat<axis=0>(n, v1) many = Expand(row, s) p = MatMul(many, w) }>(x, x)""",
    "in an If": f"""more = Greater(n, v0)
        t = If<then_branch = a () => (p) {{ {REPEATED.replace("t =", "p =")} }},
        else_branch = b () => (q) {{ q = Neg(x) }}>(more)""",
}
BOUNDED = {
    "NonZero": "f = Cast<to=1>(n) few = Less(x, f) i = NonZero(few) rows = Gather(i, c0) t = Gather(x, rows)",
    "Compress": """f = Cast<to=1>(n) top = ReduceMax<axes=[1], keepdims=0>(x) keep = Greater(top, f)
        t = Compress<axis=0>(x, keep)""",
    "Unique": "f = Cast<to=1>(n) low = Min(x, f) t = Unique<axis=0>(low)",
    "TopK": "t, i = TopK<axis=0>(x, n)",
    "Slice": "t = Slice(x, v0, n)",
    "Loop": f"""m = Squeeze(n) t = Loop<{BODY} {{ d = Less(i, m) o = MatMul(h, w) }}>(c9, yes, x)""",
}


def model_of(body):
    return parse(f"(float[20,6] x, int64[1] n) => (y) {{ {body} y = MatMul(t, w) }}", **CONSTANTS)


def feed_of(*counts):
    return {"x": X, "n": np.int64(counts).reshape((-1, 1) if len(counts) > 1 else 1)}


def lowered(proto, level="all", samples=None, **options):
    frozen = freeze(load(proto), optimization=GraphOptimization(level), verify=False, samples=samples)
    return lower(frozen, **options)


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("body", [*UNBOUNDED.values(), *BOUNDED.values()], ids=[*UNBOUNDED, *BOUNDED])
def test_samples_give_the_macs_of_their_run(body, level, tmp_path):
    proto = model_of(body)
    graph = lowered(proto, level, feed_of(5))
    assert graph.macs == macs_in_runtime(proto, feed_of(5), tmp_path)
    assert any("the sample" in note for note in graph.assumptions)


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("kind", [kind for kind in UNBOUNDED if kind != "Reshape"])
def test_without_samples_the_error_has_a_line_that_gives_the_figure(kind, level, tmp_path):
    proto = model_of(UNBOUNDED[kind])
    with pytest.raises(ModelError, match=r"depends on the data.*`--samples FILE.npz`") as raised:
        lowered(proto, level)
    line = re.search(r"`(sizes: .*?)`", str(raised.value))[1]
    size = {"Pad": 25, "Tile": 100, "in a Loop": 100, "in an If": 100}.get(kind, 5)
    sizes = yaml.safe_load(re.sub("PASSES|SIZE", str(size), line))["sizes"]
    assert lowered(proto, level, sizes=sizes).macs == macs_in_runtime(proto, feed_of(5), tmp_path)


def test_the_costliest_of_several_samples_is_taken_and_named():
    graph = lowered(model_of(REPEATED), samples=feed_of(2, 7, 3))
    assert graph.macs == 7 * 20 * 36
    assert "measured on sample 2, the costliest of 3: 't' [140, 6]" in graph.assumptions[0]


def test_a_pin_is_preferred_to_samples_and_samples_to_a_bound():
    proto = model_of(BOUNDED["Slice"])
    given = [{}, {"samples": feed_of(5)}, {"samples": feed_of(5), "sizes": {"t": [8, 6]}}]
    assert [lower(load(proto), **options).macs for options in given] == [20 * 36, 5 * 36, 8 * 36]


def test_a_reader_that_takes_one_size_alone_is_a_bound():
    body = (
        "m = Squeeze(n) r = Range(c0, m, c1) f = Cast<to=1>(r) column = Unsqueeze(f, v1) t = Mul(x, column)"
    )
    with pytest.raises(Exception, match="ONNXRuntimeError"):
        run(model_of(body), feed_of(21))
    assert lowered(model_of(body)).tensors["r"].shape == (20,)


def test_a_branch_that_no_sample_takes_is_asked_for_and_another_sample_can_show_it():
    proto = model_of(UNBOUNDED["in an If"])
    with pytest.raises(ModelError, match=r"'p'.*No sample runs that part"):
        lowered(proto, samples=feed_of(0))
    assert lowered(proto, samples=feed_of(0, 4)).macs == 4 * 20 * 36


@pytest.mark.parametrize("limit", ['""', "huge"])
def test_a_while_loop_needs_samples_and_made_up_inputs_do_not_hang_it(limit, tmp_path):
    # This loop never ends on zeros or on negative numbers, and verification tries both as inputs.
    step = "p = MatMul(h, w) o = Add(h, h) top = ReduceMax<keepdims=0>(o) low = ReduceMin<keepdims=0>(p)"
    proto = model_of(
        f"t = Loop<{BODY} {{ {step} most = Min(top, low) d = Less(most, hundred) }}>({limit}, yes, x)"
    )
    frozen = freeze(load(proto))
    assert "rolled_back" not in {report.status for report in frozen.passes}
    with pytest.raises(ModelError, match="the number of passes of Loop 't' depends on the data"):
        lower(frozen)
    assert lower(frozen, samples=feed_of(1)).macs == macs_in_runtime(proto, feed_of(1), tmp_path) > 3 * 720


def test_a_loop_that_a_sample_never_enters_counts_nothing():
    assert lowered(model_of(UNBOUNDED["Loop"]), samples=feed_of(0)).macs == 720


def test_a_tflite_while_takes_its_trip_count_from_samples(tmp_path):
    net = Net()
    model = load(net.returns(loop(net, lambda net: net.given(3))).save(tmp_path))
    with pytest.raises(ModelError, match="the number of passes of Loop"):
        lower(freeze(model))
    samples = dict(zip((value.name for value in model.onnx.graph.inputs), net.feeds, strict=True))
    assert max(node.repeats for node in lower(freeze(model, samples=samples)).nodes) == 3


@pytest.mark.parametrize("name", ["t", "u", "v", "y"])
def test_any_tensor_of_the_file_that_has_the_size_can_pin_it(name):
    # Freezing removes `u` and `v`.
    proto = model_of("s = Concat<axis=0>(n, v6) u = ConstantOfShape(s) v = Identity(u) t = Identity(v)")
    assert lowered(proto, sizes={name: [50, 6]}).macs == 50 * 36


def test_a_name_that_both_branches_use_pins_both():
    arm = f"() => (p) {{ {REPEATED.replace('t =', 'many =')} p = MatMul(many, w) }}"
    proto = model_of(f"more = Greater(n, v0) t = If<then_branch = a {arm}, else_branch = b {arm}>(more)")
    with pytest.raises(ModelError, match=r"`sizes: \{many: \[SIZE, 6\]\}`"):
        lowered(proto)
    assert simulate(lowered(proto, sizes={"many": [40, 6]}), "rk3588").macs == 2 * 40 * 36


def test_a_stacked_output_pins_its_loop():
    assert lowered(model_of(UNBOUNDED["stacking Loop"]), sizes={"t": [7, 20, 6]}).macs == 2 * 7 * 720


def test_sizes_pin_the_result_of_an_unknown_operator_which_stays_marked():
    result = simulate(lowered(model_of("t = vendor.Grow(x)"), sizes={"t": [300, 6]}), "rk3588")
    assert (result.macs, result.uncounted_ops) == (300 * 36, ("vendor.Grow",))


@pytest.mark.parametrize("body", ["t = vendor.Grow(x)", "k = Grow(w) t = MatMul(x, k)"])
def test_a_guessed_shape_always_marks_the_pair(body):
    assert simulate(lowered(model_of(body)), "rk3588").uncounted_ops


def test_samples_that_onnxruntime_cannot_use_say_so():
    proto = model_of(f"{REPEATED.replace('t =', 'many =')} t = vendor.Scale(many)")
    with pytest.raises(ModelError, match=r"onnxruntime can't open the model.*`sizes: \{many:"):
        lowered(proto, samples=feed_of(5))
    with pytest.raises(ModelError, match="does not run on sample 2"):
        lowered(model_of(BOUNDED["TopK"]), samples=feed_of(5, 99))


@pytest.mark.parametrize(
    ("body", "sizes", "cause"),
    [
        (REPEATED, {"tt": [40, 6]}, "no tensor of that name. Did you mean 't'"),
        (REPEATED, {"t": [40]}, r"it is \[\?, 6\]: it has 2 dimension\(s\), not 1"),
        (REPEATED, {"t": [40, 5]}, r"pins 't' to \[40, 5\], but the model makes it \[40, 6\]"),
        (REPEATED, {"t": [40, 6], "y": [60, 6]}, r"pins 'y' to \[60, 6\], but the model makes it \[40, 6\]"),
        (REPEATED, {"t": [-1, 6]}, "a size is a whole number"),
        (REPEATED, {"x": [9, 6]}, "Use `inputs` to pin the shape of an input"),
        (BOUNDED["Slice"], {"t": [21, 6]}, r"\(Slice\) gives at most \[20, 6\]"),
        (UNBOUNDED["Reshape"], {"t": [5, 2, 9, 6]}, "keeps the 120 elements"),
        ("u = Slice(x, v0, n) t = Add(u, x)", {"u": [7, 6]}, r"contradicts the model.*\(Add\) can't take"),
        ("u = Slice(x, v0, n) t = Concat<axis=0>(u, x)", {"t": [25, 6]}, "follows from 'u'; pin that"),
        (BOUNDED["Loop"], {"t/passes": [10]}, "10 passes, but that Loop makes at most 9"),
        (BOUNDED["Loop"], {"t/passes": [2, 3]}, "as one number"),
    ],
)
def test_a_wrong_pin_is_refused(body, sizes, cause):
    with pytest.raises(ModelError, match=cause):
        lowered(model_of(body), sizes=sizes)


def test_a_random_size_is_the_same_in_every_run():
    noise = "r = RandomUniform<shape=[1], low=1.0, high=5000.0>() k = Cast<to=7>(r)"
    proto = model_of(f"{noise} s = Concat<axis=0>(k, v6) t = ConstantOfShape(s)")
    assert len({lowered(proto, level, feed_of(1)).macs for level in LEVELS * 2}) == 1


def test_samples_pin_the_inputs_of_a_model_that_was_kept_dynamic():
    proto = parse(f"(float[rows,6] x, int64[1] n) => (y) {{ {REPEATED} y = MatMul(t, w) }}", **CONSTANTS)
    assert lower(freeze(load(proto, keep_dynamic=True), samples=feed_of(3))).macs == 3 * 720


def speech(folder):
    """Write a model whose length is the sum of its input's durations, and a sample whose sum is 20,000."""
    text = """(float[1] dur) => (y) { s = ReduceSum<keepdims=0>(dur) t = Range(zero, s, one)
        u = Unsqueeze(t, axes) h = Conv<pads=[1,1]>(u, w0) y = Conv<pads=[3,3]>(h, w1) }"""
    weights = {"w0": (64, 1, 3), "w1": (64, 64, 7), "axes": np.int64([0, 1])}
    onnx.save(parse(text, zero=np.float32(0), one=np.float32(1), **weights), folder / "speech.onnx")
    np.savez(folder / "speech.npz", dur=np.float32([20_000]))
    return folder / "speech.onnx"


@pytest.mark.parametrize("flags", [(), ("--no-verify",)])
def test_inspect_counts_the_samples_length(tmp_path, flags):
    arguments = ("inspect", speech(tmp_path), "-d", "rk3588", "--json", "--samples", "speech.npz", *flags)
    done = npusweep_in_process(*arguments, cwd=tmp_path)
    assert (done.returncode, json.loads(done.stdout)["macs"]) == (0, 577_280_000)


def test_inspect_without_samples_gives_no_figure(tmp_path):
    done = npusweep_in_process("inspect", speech(tmp_path), "-d", "rk3588", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (1, "")
    assert "`sizes: {t: [SIZE]}`" in " ".join(done.stderr.split())


def test_an_entrys_sizes_are_used_and_rule_out_advice_on_a_smaller_input(tmp_path):
    spec = ModelSpec(name="speech", source=str(speech(tmp_path)), sizes={"y": (1, 64, 20_000)})
    record, graph = lower_model(spec, "default", Settings(), verify=False)
    assert graph.macs == 577_280_000
    assert any("known only for this input size" in attempt.outcome for attempt in record.options.untried)


def test_advice_on_a_smaller_input_keeps_the_batch_that_the_samples_gave(tmp_path):
    onnx.save(parse("(float[N,4,H,W] x) => (y) { y = Conv(x, w) }", w=(4, 4, 1, 1)), tmp_path / "m.onnx")
    np.savez(tmp_path / "m.npz", x=np.ones((3, 4, 128, 128)))
    spec = ModelSpec(name="m", source=str(tmp_path / "m.onnx"), samples=str(tmp_path / "m.npz"))
    record, _ = lower_model(spec, "default", Settings(), verify=False)
    ((change, *_),) = record.options.choices
    smaller = ModelSpec.model_validate(spec.model_dump() | keys_to_paste([change], {}))
    assert lower_model(smaller, "default", Settings(), verify=False)[1].tensors["x"].shape == (3, 4, 96, 96)
