"""Test the advice and remedies that change a model, and so need it to be frozen again.

Each piece of advice is checked by pasting its keys into a sweep file and simulating again.
"""

from itertools import product

import numpy as np
import onnx
import pytest
from graphs import parsed
from pasting import OnePair
from sampling import EVERY_CASE

from npusweep.analysis.advice.adviser import Adviser
from npusweep.analysis.preparation.steps import lower_model
from npusweep.errors import ModelError
from npusweep.sweep.jobs.advice_requests import advice_target
from npusweep.sweep.runs.records import PairRecord

KV260 = "dpu-b4096-kv260"
BODY = """
    a = Conv<pads=[1,1,1,1]>(x, w0) g = Sigmoid(a) s = Mul(a, g)
    b = Conv<pads=[1,1,1,1]>(s, w1) h = Sigmoid(b) t = Mul(b, h)
    head = Conv(t, w2) y = Softmax<axis=1>(head)
"""
RELU = {"name": "replace_activation", "parameter_map": {"from": "SiLU", "to": "Relu"}}
CUT = {"name": "cut_outputs", "parameter_map": {"tensors": ["head"]}}


def write(folder, shape="1,3,height,width", body=BODY, **weights):
    random = np.random.default_rng(0)
    shapes = {"w0": (32, 3, 3, 3), "w1": (32, 32, 3, 3), "w2": (8, 32, 1, 1)}
    weights |= {name: random.normal(0, 0.1, shape).astype(np.float32) for name, shape in shapes.items()}
    onnx.save(
        parsed(f"g (float[{shape}] x) => (float[?,?,?,?] y) {{ {body} }}", **weights), folder / "net.onnx"
    )


@pytest.fixture
def pair(tmp_path):
    write(tmp_path)

    def pair(device=KV260, rest="", **keys):
        pins = {} if "inputs" in keys else {"dims": {"height": 128, "width": 256}}
        return OnePair(tmp_path, {"path": "net.onnx", **pins, **keys}, device, rest)

    return pair


def of_model(found):
    return {one.action.split()[0]: one for one in found.advice if one.scope == "model"}


def outcomes(found):
    return {one.action: one.outcome for one in found.attempts}


def assert_all_hold(pair):
    found = pair.advised()
    for one in found.advice:
        after = pair.simulated(one.scope, one.entry)
        assert found.latency_ms - after.latency_ms == pytest.approx(one.saving_ms, rel=1e-9), one.action
    return found


def test_each_change_to_the_model_has_its_keys_and_its_caveat(pair):
    advice = of_model(assert_all_hold(pair()))
    assert {word: (one.entry, one.caveat) for word, one in advice.items() if word != "Supply"} == {
        "Replace": ({"optimization": {"custom_optimizers": [RELU]}}, "needs retraining"),
        "Leave": ({"optimization": {"custom_optimizers": [CUT]}}, "changes the outputs"),
        "Shrink": ({"dims": {"height": 96, "width": 192}}, "changes the outputs"),
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rest", "keys"),
    [
        (f"optimization: {{custom_optimizers: [{CUT}]}}", {}),
        ("", {"optimization": {"custom_optimizers": [CUT], "level": "extended", "precision": "int8"}}),
        (f"variants: {{cut: {{custom_optimizers: [{CUT}]}}}}", {"optimization": {"fold_constants": False}}),
    ],
)
def test_an_entry_keeps_the_optimizers_and_settings_that_the_model_has(pair, rest, keys):
    found = assert_all_hold(pair(rest=rest, **keys))
    assert keys.get("optimization", {}).keys() <= of_model(found)["Replace"].entry["optimization"].keys()
    assert outcomes(found)["Less post-processing"] == "not tried: the model has no post-processing"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("shape", "keys", "entry"),
    [
        ("N,3,height,width", {"inputs": {"x": [2, 3, 128, 128]}}, {"inputs": {"x": [2, 3, 96, 96]}}),
        ("1,3,?,?", {"inputs": {"x": [1, 3, 100, 40]}}, {"inputs": {"x": [1, 3, 76, 32]}}),
        ("N,3,16,width", {"dims": {"N": 64, "width": 64}}, {"dims": {"N": 64, "width": 32}}),
        (
            "1,3,height,width",
            {"inputs": {"x": [1, 3, 128, 128]}, "dims": {"width": 128}, "samples": "x.npz"},
            {"inputs": {"x": [1, 3, 96, 96]}, "dims": {"width": 96}, "samples": None},
        ),
    ],
)
def test_a_smaller_input_is_written_as_the_entry_pins_it(pair, tmp_path, shape, keys, entry):
    write(tmp_path, shape)
    np.savez(tmp_path / "x.npz", x=np.ones((1, 3, 128, 128), np.float32))
    assert of_model(assert_all_hold(pair(**keys)))["Shrink"].entry == entry


def test_a_size_that_only_looks_free_is_not_advised(pair, tmp_path):
    write(tmp_path, body="a = Conv(x, w0) y = Reshape(a, to)", to=np.array([1, 32, 126, 254]))
    found = pair().advised()
    assert "Shrink" not in of_model(found)
    assert outcomes(found)["Shrink the input from 128x256 to 96x192"].startswith("can't be made: ")


def test_silu_is_replaced_between_quantising_steps(pair, tmp_path):
    def rounded(name):
        return f"{name}q = QuantizeLinear({name}, k, z) {name}d = DequantizeLinear({name}q, k, z)"

    body = f"a = Conv(x, w0) {rounded('a')} g = Sigmoid(ad) {rounded('g')} s = Mul(ad, gd) {rounded('s')}"
    write(tmp_path, body=f"{body} y = Conv(sd, w2)", k=np.float32(0.1), z=np.int8(0))
    entry = of_model(assert_all_hold(pair()))["Replace"].entry
    assert not {"Sigmoid", "Mul"} & {layer.op for layer in pair().simulated("model", entry).layers}


@pytest.mark.slow
def test_what_a_variant_would_override_is_not_advised(pair):
    found = assert_all_hold(
        pair("rk3588", "variants: {half: {precision: fp16}}", budget={"latency_ms": 1e-3})
    )
    assert "Convert" not in of_model(found)
    assert "the variant or `--precision` would override it" in outcomes(found)["Convert the model to int8"]
    assert "int8" not in found.remedy
    assert of_model(pair("rk3588", precision="fp16").advised())["Convert"].entry == {"precision": "int8"}


def test_every_kind_of_change_is_advised_or_accounted_for(pair, tmp_path):
    write(tmp_path, "1,3,8,8", "y = Conv(x, w0)")
    assert outcomes(pair(inputs={}).advised()).keys() >= {
        "Another activation",
        "Less post-processing",
        "A smaller input",
        "Another precision",
    }


def every_set():
    """Yield every combination of changes, as the number of changes and the sweep entry that makes them."""
    sizes = [None, (96, 192), (64, 128), (32, 96)]
    for relu, cut, size, free in product([None, RELU], [None, CUT], sizes, [False, True]):
        entry = {"optimization": {"custom_optimizers": list(filter(None, [relu, cut]))}}
        entry |= {"dims": {"height": size[0], "width": size[1]}} if size else {}
        yield sum(map(bool, [relu, cut, size, free])), entry | ({"io_layouts": "free"} if free else {})


@pytest.mark.slow
def test_a_remedy_is_as_small_as_brute_force_finds(pair):
    known = [(count, pair().simulated("model", entry).latency_ms) for count, entry in every_set()]
    best_ms = [min(ms for count, ms in known if count == size) for size in range(5)]
    sizes_found = []
    for limit_ms in (ms * 1.0001 for ms in best_ms[1:]):
        budgeted = pair(budget={"latency_ms": {KV260: limit_ms}})
        found = budgeted.advised()
        remedy = found.advice[0]
        assert remedy.mends
        assert budgeted.simulated("model", remedy.entry).latency_ms <= limit_ms
        sizes_found.append(len(remedy.action.split("; ")))
        assert sizes_found[-1] == min(count for count, ms in known if ms <= limit_ms)
        assert found.remedy.startswith(
            f"To fix it, edit the model's entry: {remedy.action[0].lower()}{remedy.action[1:]}"
        )
    assert sizes_found[:3] == [1, 2, 3]

    hopeless = pair(budget={"latency_ms": min(best_ms) * 0.99}).advised()
    assert not any(one.mends for one in hopeless.advice)
    assert hopeless.remedy.startswith(
        "Nothing fixes it: 31 combinations of changes tried. The closest is to "
    )
    assert f"latency of {min(best_ms):.4g} ms is over the budget" in hopeless.remedy


@pytest.mark.slow
def test_a_remedy_that_shrinks_the_input_is_followed_by_one_that_keeps_it(pair):
    limit_ms = (
        pair("rk3588").simulated("model", {"optimization": {"custom_optimizers": [RELU, CUT]}}).latency_ms
    )
    found = assert_all_hold(pair("rk3588", budget={"latency_ms": limit_ms * 1.001}))
    first, second = (one for one in found.advice if one.mends)
    assert ("dims" in first.entry, second.entry) == (
        True,
        {"optimization": {"custom_optimizers": [RELU, CUT]}},
    )
    assert second.caveat == "needs retraining, changes the outputs"


def test_without_a_budget_a_model_that_does_not_fit_gets_the_largest_input_that_fits(pair):
    small = pair({"device": "ethos-u55-128", "sram_kib": 400})
    found = small.advised()
    entry = found.advice[0].entry
    assert (found.fits, found.advice[0].mends, small.simulated("model", entry).fits) == (False, True, True)
    assert entry == {"dims": {"height": 32, "width": 96}}
    assert small.simulated("model", {"dims": {"height": 64, "width": 128}}).fits is False


def test_other_limits_are_fixed_too(pair):
    no_host = pair(budget={"no_fallback": True})
    assert no_host.advised().advice[0].entry == {"optimization": {"custom_optimizers": [RELU, CUT]}}
    light = pair("rk3588", precision="fp16", budget={"weights_kib": 15})
    assert light.advised().advice[0].entry == {"precision": "int8"}


def test_a_pair_within_its_budget_has_no_remedy(pair):
    assert pair(budget={"latency_ms": 1e6}).advised().remedy is None


def test_no_advice_is_given_on_a_model_that_changed_meanwhile(pair, tmp_path):
    job, device = pair().read()
    record, _ = lower_model(job.spec, job.variant, job.settings, verify=False)
    target = advice_target(job, PairRecord(record, KV260, pair().simulated()), device)
    write(tmp_path, body="y = Conv(x, w0)")
    with pytest.raises(ModelError, match="changed during the run"):
        Adviser(job, record).advise(target)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "device"),
    [
        *product(["tflite/kws_int8.tflite", "models/ultraface.onnx"], ["edge-tpu", "hailo-8l"]),
        ("models/gtcrn.onnx", "edge-tpu"),
        *([("models/gtcrn.onnx", "hailo-8l")] if EVERY_CASE else []),
    ],
)
def test_the_advice_on_real_models_holds(shared, tmp_path, file, device):
    found = assert_all_hold(OnePair(tmp_path, {"path": str(shared / file)}, device))
    tried = [one.action for one in (*found.advice, *found.attempts)]
    assert any(action.startswith("Leave") for action in tried)
    assert not any("can't be made" in one.outcome for one in found.attempts)


@pytest.mark.slow
def test_tflites_own_post_processing_is_cut_to_meet_a_budget(shared, tmp_path):
    model = {"path": str(shared / "tflite/traffic_detector.tflite"), "budget": {"no_fallback": True}}
    pair = OnePair(tmp_path, model, "edge-tpu")
    found = assert_all_hold(pair)
    assert (found.advice[0].mends, pair.simulated("model", found.advice[0].entry).fallback_ops) == (True, 0)


QLINEAR = """a = Conv(x, w0) q = QuantizeLinear(a, k, z) g = com.microsoft.QLinearSigmoid(q, k, z, k, z)
    m = com.microsoft.QLinearMul(g, k, z, q, k, z, k, z) s = DequantizeLinear(m, k, z)"""
GELU = "a = Conv(x, w0) d = Div(a, root) e = Erf(d) f = Add(e, one) g = Mul(a, f) s = Mul(g, half)"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("SiLU", QLINEAR),
        ("Gelu", GELU),
        ("QuickGelu", "a = Conv(x, w0) d = Mul(root, a) g = Sigmoid(d) s = Mul(a, g)"),
        ("Mish", "a = Conv(x, w0) d = Softplus(a) g = Tanh(d) s = Mul(g, a)"),
    ],
)
def test_an_activation_is_found_in_any_form_at_a_level_that_fuses_none(pair, tmp_path, name, body):
    numbers = {"k": 0.1, "root": 2**0.5, "one": 1, "half": 0.5}
    weights = {key: np.float32(value) for key, value in numbers.items()}
    write(tmp_path, body=f"{body} y = Conv(s, w2)", z=np.uint8(128), **weights)
    basic = pair(optimization={"level": "basic"})
    advice = of_model(assert_all_hold(basic))["Replace"]
    assert advice.action == f"Replace {name} with Relu"
    assert not {"Sigmoid", "Erf", "Tanh", "Mul"} & {
        one.op.removeprefix("QLinear") for one in basic.simulated("model", advice.entry).layers
    }


def test_an_activation_that_a_variant_brings_in_is_not_said_to_save_nothing(pair):
    elu = {"name": "replace_activation", "parameter_map": {"from": "SiLU", "to": "Elu"}}
    found = pair(rest=f"variants: {{elu: {{custom_optimizers: [{elu}]}}}}").advised()
    assert "the variant's plug-ins" in outcomes(found)["Replace Elu with Relu"]


@pytest.mark.slow
def test_a_size_that_the_stride_refuses_is_skipped_and_a_remedy_takes_the_largest_size(pair, tmp_path):
    body = """a = Conv<pads=[1,1,1,1]>(x, w0) b = MaxPool<kernel_shape=[64,64], strides=[64,64]>(a)
        c = Resize(b, , scales) d = Add(a, c) y = Conv(d, w2)"""
    write(tmp_path, body=body, scales=np.array([1, 1, 64, 64], np.float32))
    large = {"dims": {"height": 640, "width": 640}}
    assert of_model(pair("rk3588", **large).advised())["Shrink"].entry["dims"]["width"] == 512
    limit_ms = pair("rk3588", dims={"height": 576, "width": 576}, io_layouts="free").simulated().latency_ms
    found = pair("rk3588", budget={"latency_ms": limit_ms * 1.001}, io_layouts="free", **large).advised()
    assert found.advice[0].entry == {"dims": {"height": 576, "width": 576}}


@pytest.mark.parametrize("shape", ["size,3,size,16", "1,3,batch,16"])
def test_a_batch_is_not_shrunk_wherever_it_stands(pair, tmp_path, shape):
    write(tmp_path, shape, "y = Conv(x, w0)")
    assert "A smaller input" in outcomes(pair(dims={shape.split(",")[2]: 64}).advised())


@pytest.mark.slow
@pytest.mark.parametrize(
    "keys",
    [
        {"array.output_channels": 8},
        {"array": {"input_channels": 8}},
        {"array": {"output_channels": 8}, "array.input_channels": 8, "extra_operators": ["Softmax"]},
    ],
)
def test_a_devices_entry_keeps_its_own_edits_however_they_are_written(pair, keys):
    found = assert_all_hold(pair({"device": KV260, **keys}, optimization={"custom_optimizers": [RELU]}))
    assert "Double the MAC array" in [one.action for one in found.advice]
