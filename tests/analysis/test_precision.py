"""Test the effects of precision against figures that are worked out on paper for the toy device."""

import ml_dtypes
import numpy as np
import pytest
from graphs import device, lowered, parsed, row, rows
from toy_device import toy

from npusweep import ConfigError, freeze, load, lower, simulate
from npusweep.devices.catalogue import catalogue_names, load_device
from npusweep.devices.device_text import device_yaml
from npusweep.ir.precision import WIDTHS

SIZE = 256
WEIGHTS = SIZE * SIZE
RATES = {"w8a16": 0.5, "w4a16": 0.8, "int16": 0.25, "fp16": 0.2, "fp32": 0.1}
EVERYTHING = toy(precision_rates=RATES, io_on_chip=False)
SCALE = np.float32(0.1)


def product(dtype="float"):
    weights = np.ones((SIZE, SIZE), {"float": np.float32, "float16": np.float16}[dtype])
    return lowered(f"g ({dtype}[4,{SIZE}] x) => ({dtype}[?,?] y) {{ y = MatMul(x, w) }}", w=weights)


def quantised(activations, weights):
    return lowered(
        f"""g (float[4,{SIZE}] x) => (float[?,?] z) {{
            q = QuantizeLinear(x, s, zero)
            d = DequantizeLinear(q, s, zero)
            f = DequantizeLinear(w, s)
            y = MatMul(d, f)
            r = QuantizeLinear(y, s, zero)
            z = DequantizeLinear(r, s, zero)
        }}""",
        21,
        w=np.ones((SIZE, SIZE), weights),
        s=SCALE,
        zero=np.zeros((), activations),
    )


def weights_only(weights, dtype="float"):
    return lowered(
        f"g ({dtype}[4,{SIZE}] x) => ({dtype}[?,?] y) {{ f = DequantizeLinear(w, s)\n y = MatMul(x, f) }}",
        21,
        w=np.ones((SIZE, SIZE), weights),
        s=SCALE.astype(np.float16 if dtype == "float16" else np.float32),
    )


def traffic(weight_bits, activation_bits):
    return (WEIGHTS * weight_bits + 2 * 4 * SIZE * activation_bits) // 8


@pytest.mark.parametrize(
    ("precision", "weight_bits", "activation_bits"),
    [
        ("int8", 8, 8),
        ("w8a16", 8, 16),
        ("w4a16", 4, 16),
        ("int16", 16, 16),
        ("fp16", 16, 16),
        ("fp32", 32, 32),
    ],
)
@pytest.mark.parametrize("graph", [product(), quantised(np.int16, np.int8)], ids=["float", "quantised"])
def test_a_precision_sets_traffic_and_rate(graph, precision, weight_bits, activation_bits):
    found = simulate(graph, EVERYTHING, precision=precision)
    assert (found.precision, found.missing_precisions, found.macs) == (precision, (), 4 * WEIGHTS)
    assert found.dram_bytes == traffic(weight_bits, activation_bits)
    assert row(found, "y").compute_cycles == round(4 * WEIGHTS / 256 / RATES.get(precision, 1))


def test_a_precision_sets_what_fits():
    chip = toy(precision_rates=RATES, flash_mib=0.75 * WEIGHTS / 2**20)
    assert [name for name in WIDTHS if simulate(product(), chip, precision=name).fits] == ["w4a16"]


@pytest.mark.parametrize(
    ("graph", "precision"),
    [
        (product(), "int8"),
        (product("float16"), "fp16"),
        (quantised(np.uint8, np.int8), "int8"),
        (quantised(np.int16, np.int8), "w8a16"),
        (quantised(np.uint16, ml_dtypes.int4), "w4a16"),
        (quantised(np.int16, np.int16), "int16"),
        (weights_only(np.int8), "int8"),
        (weights_only(np.int8, "float16"), "w8a16"),
        (weights_only(ml_dtypes.uint4), "w4a16"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_model_keeps_its_own_widths(graph, precision):
    found, asked = simulate(graph, EVERYTHING), simulate(product(), EVERYTHING, precision=precision)
    assert (found.precision, found.missing_precisions) == (precision, ())
    assert (found.dram_bytes, found.latency_ms) == (asked.dram_bytes, asked.latency_ms)


@pytest.mark.parametrize(
    ("graph", "asked", "rates", "costed", "missing", "unit", "words"),
    [
        (product(), "fp16", {}, "fp16", "fp16", "host", "the host runs"),
        (product(), "fp16", {"int16": 0.5}, "fp16", "fp16", "host", "the host runs"),
        (product(), "w4a16", {"fp16": 0.5}, "fp16", "w4a16", "npu", "widened and costed as fp16"),
        (product(), "w4a16", {"int16": 0.5}, "w8a16", "w4a16", "npu", "widened and costed as w8a16"),
        (product("float16"), None, {}, "int8", "fp16", "npu", "costed as int8, the device's default"),
        (quantised(np.int16, np.int8), None, {}, "w8a16", "w8a16", "host", "the host runs"),
        (quantised(np.int8, ml_dtypes.int4), None, RATES, "int8", "w4a8", "npu", "widened"),
        (weights_only(ml_dtypes.int4), None, {"fp16": 0.5}, "int8", "w4a16", "npu", "widened"),
        (weights_only(ml_dtypes.float8_e4m3fn), None, {}, "int8", "float8_e4m3fn", "npu", "costed as int8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_precision_that_the_device_lacks_is_reported(graph, asked, rates, costed, missing, unit, words):
    found = simulate(graph, toy(precision_rates=rates), precision=asked)
    assert (found.precision, found.missing_precisions, row(found, "y").unit) == (costed, (missing,), unit)
    assert any(note.startswith(f"The device has no {missing}") and words in note for note in found.notes)


@pytest.mark.parametrize("name", catalogue_names())
def test_no_catalogue_device_swaps_a_precision_in_silence(name):
    graph = lowered("g (float[1,8,9,9] x) => (float[?,?,?,?] y) { y = Conv(x, w) }", w=(8, 8, 3, 3))
    for precision in WIDTHS:
        found = simulate(graph, name, precision=precision)
        is_native = found.precision == precision and not found.fallback_ops
        assert is_native == (not found.missing_precisions) == (precision in load_device(name).hardware.rates)


def test_each_layer_of_a_mixed_model_has_its_own_precision():
    graph = lowered(
        f"""g (float16[4,{SIZE}] x) => (float16[?,?] z) {{
            q = QuantizeLinear(x, s, zero)
            d = DequantizeLinear(q, s, zero)
            f = DequantizeLinear(w, s)
            y = MatMul(d, f)
            z = MatMul(y, v)
        }}""",
        21,
        w=np.ones((SIZE, 3 * SIZE), np.int8),
        v=np.ones((3 * SIZE, 64), np.float16),
        s=np.float16(0.1),
        zero=np.int8(0),
    )
    found = simulate(graph, toy(precision_rates=RATES))
    assert [layer.dram_bytes for layer in rows(found)] == [3 * WEIGHTS, 2 * 3 * SIZE * 64]
    assert found.precision == "int8"
    assert any("int8 80.0%, fp16 20.0%" in note for note in found.notes)


def test_floats_between_quantising_steps_take_the_quantised_width():
    graph = lowered(
        """g (int8[64,64] x) => (int8[?,?] z) {
            d = DequantizeLinear(x, s)
            t = Transpose(d)
            y = Relu(t)
            z = QuantizeLinear(y, s, zero)
        }""",
        s=SCALE,
        zero=np.int8(0),
    )
    found = simulate(graph, toy(precision="fp16", activations_stay_on_chip=False))
    assert [layer.dram_bytes for layer in rows(found)] == [2 * 64 * 64] * 2


def test_a_cast_between_floats_that_are_held_alike_takes_no_time():
    graph = lowered(
        f"""g (float[4,{SIZE}] x) => (float[?,?] z) {{
            h = Cast<to=10>(x)
            y = MatMul(h, w)
            z = Cast<to=1>(y)
        }}""",
        w=np.ones((SIZE, SIZE), np.float16),
    )
    assert [layer.layer for layer in rows(simulate(graph, "rk3588"))] == ["y"]


def test_eight_bit_weights_take_a_byte_beside_wider_activations():
    found = simulate(quantised(np.int16, np.int8), device("ethos-u65-256", weight_coding_overhead_bits=None))
    assert (found.precision, found.fallback_ops) == ("w8a16", 0)
    assert found.weight_bytes == WEIGHTS + 10 * SIZE


def test_weight_compression_recovers_most_of_the_cost_of_widening():
    found = simulate(quantised(np.int8, ml_dtypes.int4), "ethos-u65-256")
    coded_bits = 4 + load_device("ethos-u65-256").hardware.weight_coding_overhead_bits
    assert found.weight_bytes == pytest.approx(WEIGHTS * coded_bits / 8 + 10 * SIZE, abs=1)


def test_another_default_precision_runs_at_its_own_rate(tmp_path):
    (tmp_path / "extends.yaml").write_text("extends: rk3588\nprecision: FP16\n")
    (tmp_path / "copy.yaml").write_text(device_yaml("rk3588") + "precision: fp16\n")
    asked = simulate(product(), "rk3588", precision="fp16")
    int8_cycles = row(simulate(product(), "rk3588"), "y").compute_cycles
    hardware = load_device("rk3588").hardware
    int8_rate, fp16_rate = (hardware.work_rate("matrix-product", one) for one in ("int8", "fp16"))
    assert row(asked, "y").compute_cycles == pytest.approx(2 * int8_cycles * int8_rate / fp16_rate, abs=2)
    for file in ("extends.yaml", "copy.yaml"):
        assert simulate(product(), tmp_path / file).layers == asked.layers
    assert load_device(tmp_path / "extends.yaml").hardware.rates == {"fp16": 0.5, "int8": 1}


@pytest.mark.parametrize(
    ("changes", "rates"),
    [
        ({"precision_rates": {"int8": 2}}, {"fp16": 1, "int8": 2}),
        ({"precision_rates": {"int8": 1}}, {"fp16": 0.5, "int8": 1}),
        ({"precision_rates": {"fp16": 0.3}}, {"fp16": 0.3, "int8": 1}),
    ],
)
def test_rates_that_a_file_states_beside_another_default(changes, rates):
    assert device("rk3588", precision="fp16", **changes).hardware.rates == rates


def test_a_precision_is_named_in_any_case_and_an_unknown_one_is_refused():
    assert simulate(product(), EVERYTHING, precision=" W8A16").precision == "w8a16"
    with pytest.raises(ConfigError, match=r"unknown precision 'fp61'.*Did you mean 'fp16'"):
        simulate(product(), EVERYTHING, precision="fp61")


def test_a_half_precision_layer_stays_so_on_an_input_of_integers():
    text = f"g (uint8[4,{SIZE}] x) => (float16[?,?] y) {{ d = DequantizeLinear(x, s) y = MatMul(d, w) }}"
    graph = lowered(text, 21, w=np.ones((SIZE, SIZE), np.float16), s=SCALE.astype(np.float16))
    assert simulate(graph, "rk3588").precision == "fp16"


def test_weights_that_are_dequantised_by_hand_keep_their_width():
    text = f"""g (float[4,{SIZE}] x) => (float[?,?] y) {{
        c = Cast<to=1>(w) z = Sub(c, s) f = Mul(s, z) y = MatMul(x, f)
    }}"""
    graph = lowered(text, w=np.ones((SIZE, SIZE), np.int8), s=(SIZE,))
    assert simulate(graph, toy(precision="fp16", io_on_chip=False)).dram_bytes == traffic(8, 8)


@pytest.mark.parametrize("opset", [13, 21])
@pytest.mark.parametrize(("kind", "dtype"), [("float", np.float32), ("float16", np.float16)])
def test_operators_written_as_basic_ones_are_recognised_in_any_float_type(kind, dtype, opset):
    def mean(name):
        return f"ReduceMean({name}, last)" if opset > 17 else f"ReduceMean<axes=[-1]>({name})"

    text = f"""g ({kind}[4,8] x) => ({kind}[4,8] y) {{
        m = {mean("x")} d = Sub(x, m) p = Pow(d, two) v = {mean("p")} e = Add(v, tiny) r = Sqrt(e)
        n = Div(d, r) scaled = Mul(n, gain) h = Add(scaled, gain)
        a = Div(h, root) erf = Erf(a) gate = Add(erf, one) b = Mul(h, gate) y = Mul(b, half)
    }}"""
    numbers = {"two": 2, "tiny": 1e-5, "root": 2**0.5, "one": 1, "half": 0.5, "gain": np.arange(8)}
    constants = {name: np.asarray(number, dtype) for name, number in numbers.items()}
    graph = lower(freeze(load(parsed(text, opset, last=np.int64([-1]), **constants))))
    assert [layer.op for layer in rows(simulate(graph, EVERYTHING))] == ["LayerNormalization", "Gelu"]
