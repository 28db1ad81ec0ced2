"""Under each timing model, every key of a device file either moves a figure or is refused.

The keys come from the schemas, so a new key fails here until it does one or the other.
"""

import re
from dataclasses import replace
from functools import cache, reduce
from typing import Literal, get_args, get_origin

import numpy as np
import pytest
import yaml
from graphs import lowered
from pydantic import ValidationError
from refusing import graph_of, yolo_head

from npusweep import ConfigError, simulate
from npusweep.devices.catalogue import load_device
from npusweep.devices.device import Device, Energy
from npusweep.devices.device_text import device_yaml
from npusweep.devices.extension import merged
from npusweep.devices.file_keys import fields_of, hardware_schemas, plain_type
from npusweep.devices.limits import OperatorLimits, ResizeForm
from npusweep.devices.timing_models import TIMING_MODELS
from npusweep.devices.toolchain import Toolchain
from npusweep.ir.graph.file_operators import FileOperator

FIGURES = (
    "compiles",
    "latency_ms",
    "greedy_latency_ms",
    "fps",
    "fits",
    "peak_sram_bytes",
    "min_sram_bytes",
    "weight_bytes",
    "energy_mj",
)
ENGINE = {"pixels": [2, 2], "channels": 8}
COMMON = {
    "name": "chip",
    "clock_mhz": 1000,
    "cores": 2,
    "precision_rates": {"int16": 0.5},
    "array": {"dataflow": "channel-parallel", "pixels": [2, 2], "input_channels": 8, "output_channels": 8},
    "depthwise": ENGINE,
    "pooling": ENGINE,
    "elements_per_cycle": {"elementwise": 4},
    "sram_kib": 64,
    "dram_bandwidth_gb_s": 16,
    "dram_mib": 64,
    "weight_coding_overhead_bits": 0.1,
    "inference_overhead_us": 1,
    "layouts": ["NHCWB16", "NHWC"],
    "operators": [
        *("convolution", "matmul", "recurrent", "pooling", "resize", "activation", "elementwise"),
        *("normalization", "softmax", "reduction", "movement"),
    ],
    "fusion": ["activation", "add"],
    "energy": {},
}
PORT = {"burst_bytes": 32, "read_latency_cycles": 50, "write_latency_cycles": 50}
BLOCKS = {
    "largest": [16, 16, 64],
    "buffers_kib": [[4, 4]],
    "elementwise": [8, 8, 2048],
    "sram": PORT,
    "off_chip": PORT,
}
ARRAY_KEYS = ("array", "depthwise", "pooling", "elements_per_cycle", "weight_coding_overhead_bits")
PROCESSOR = {key: value for key, value in COMMON.items() if key not in ARRAY_KEYS}
BASES = {
    "cpu": PROCESSOR | {"timing": "cpu", "vector_bits": 128, "precision": "fp32", "macs_per_cycle": 4},
    "gpu": PROCESSOR | {"timing": "gpu", "macs_per_cycle": 1024},
    "tiled": merged(COMMON, {"timing": "tiled", "array": {"outputs_per_cycle": 4}}),
    "blocks": COMMON | {"timing": "blocks", "blocks": BLOCKS, "sram_bytes_per_cycle": 8},
    "streaming": COMMON | {"timing": "streaming", "pipeline": {"controllers": 4}},
}
GRID = {"rows": 8, "columns": 8, "pixels": None, "input_channels": None, "output_channels": None}
ROW_STATIONARY = {"array": GRID | {"dataflow": "row-stationary", "inputs_per_cycle": 0.5}}
WITH_FALLBACKS = {"operators": ["convolution", "Relu"], "host": {"layouts": ["NCHW"]}}
WITH_CASCADES = {"cascades": True, "sram_kib": 12, "dram_bandwidth_gb_s": 2}
IN_32_BITS = {"decompositions": ["softmax", "activation-product"]}
# Some keys have an effect only together with other keys. If a key or its section is listed here, the key is
# also tried with these changes to the base device.
SETTINGS = {
    **dict.fromkeys(("array.rows", "array.columns", "array.accumulators", "array.dataflow"), ROW_STATIONARY),
    **dict.fromkeys(("host", "extra_operators", "max_partitions"), WITH_FALLBACKS),
    "host.winograd": {"operators": ["Relu"], "host": {"vector_bits": 128}, "precision": "fp32"},
    "tflite_forms": {"tflite_operators": ["SQUARE"], "host": {"operator_overhead_us": 1}},
    **dict.fromkeys(("fallback", "refused_operators", "compile_limits"), WITH_FALLBACKS),
    "decodes_boxes": {"fallback": "ends"},
    "tflite_operators": {"host": {"operator_overhead_us": 1}},
    "cascade_ends_off_chip": WITH_CASCADES,
    # Two of the forked network's tensors fit in this SRAM, unless room is reserved for weights.
    "weight_reserve_kib": WITH_CASCADES | {"sram_kib": 38},
    **dict.fromkeys(("elements_per_cycle.wide", "elements_per_cycle.widening_multiply"), IN_32_BITS),
    **{key: {"layouts": ["NHWC"]} for key in ("dram_burst_cycles", "sram_burst_cycles")},
    "elements_per_cycle.thin": {"dram_bandwidth_gb_s": 1000},
    "array.other_pixels": {"dram_bandwidth_gb_s": 1000},
    "mixes_layouts": {"layouts": ["NHCWB16", "NCHW"], "unblocked_io": True},
    "decompositions": {"limits": {"Conv": {"max_kernel": [2, 2]}}},
    "blocks.pads_inputs": {"array": {"reduction_steps": [{"channels": 8}, {"channels": 64}]}},
}
# The values to try for the keys whose type doesn't suggest any.
VALUES = {
    "precision_rates": [{"int16": 0.1}],
    "tiles": [[[8, 8]]],
    "vector_precision_rates": [{"int8": 0.1}],
    "work_rates": [dict.fromkeys(("convolution", "activations"), 0.1)],
    "on_one_core": [["softmax"]],
    "on_several_cores": [["Conv"]],
    "lacking_operators": [["Add"]],
    "refused_operators": [["Add"]],
    "compile_limits": [{"MaxPool": {"max_taps": 1}}],
    "rewrites.transposed_strides": [[1]],
    "layouts": [["NCHW"]],
    "host.layouts": [["NHWC"]],
    "array.reduction_steps": [[{"channels": 64}]],
    "array.other_pixels": [[[1, 1]]],
    "blocks.buffers_kib": [[[0.5, 0.5]]],
    "operators": [["convolution"]],
    "extra_operators": [["Add"]],
    "tflite_operators": [["CONV_2D"]],
    "tflite_forms": [{"scalar": "host"}],
    "fusion": [[]],
    "decompositions": [["softmax", "normalization", "windows", "mean"]],
    "limits": [{"Conv": {"max_taps": 1}}],
}
# Each key of `limits` maps to an operator in the networks below, and a value that refuses one of its nodes.
LIMITS = {
    "max_kernel": ("Conv", [1, 1]),
    "max_padded_kernel": ("Conv", [1, 1]),
    "max_taps": ("Conv", 1),
    "max_stride": ("Conv", [1, 1]),
    "any_stride_unpadded": ("AveragePool", True),
    "strides": ("Conv", [1]),
    "max_padding": ("Conv", 0),
    "max_dilation": ("Conv", 1),
    "equal_dilation": ("Conv", True),
    "ceil_mode": ("MaxPool", False),
    "counts_padding": ("AveragePool", True),
    "square_kernel": ("AveragePool", True),
    "types": ("Conv", ["float"]),
    "counts_unit_axes": ("Tanh", True),
    "channel_multiple": ("Conv", 5),
    "width_multiple": ("Conv", 5),
    "max_pixels": ("Conv", 5),
    "max_width": ("Conv", 5),
    "max_merged_rank": ("Transpose", 1),
    "permutations": ("Transpose", [[1, 0]]),
    "pad_modes": ("Pad", ["edge"]),
    "changed_axes": ("Pad", ["channels"]),
    "max_changed_axes": ("Pad", 1),
    "only_broadcasts": ("Pad", True),
    "only_before": ("Conv", ["Relu"]),
    "only_after": ("Conv", ["Relu"]),
    "not_after": ("Conv", ["depthwise"]),
    "other_forms": ("Conv", [{"max_taps": 9}]),
    "max_bits": ("Conv", 4),
    "max_rank": ("Conv", 3),
    "max_batch": ("Relu", 1),
    "max_channels": ("Conv", 4),
    "max_output_channels": ("Conv", 4),
    "max_dilated_channels": ("Conv", 4),
    "max_groups": ("Conv", 1),
    "max_depth": ("MatMul", 4),
    "max_rows": ("MatMul", 1),
    "axes": ("Softmax", ["width"]),
    "channels_only_if_flat": ("Softmax", True),
    "keeps_axes": ("ReduceMax", True),
    "max_axis_length": ("Softmax", 2),
    "max_step": ("Slice", 1),
    "max_index_rank": ("Gather", 1),
    "max_directions": ("LSTM", 1),
    "constant_weights": ("MatMul", True),
    "constant_second_operand": ("Div", True),
    "no_broadcast_constant": ("Pow", True),
    "ranges": ("Clip", [[0, 1]]),
    "exponents": ("Pow", [2]),
    "resizes": ("Resize", [{"modes": ["cubic"]}]),
    "precision": ("Conv", "int16"),
}
# These keys widen or narrow another limit, so they are tried together with it.
OTHER_LIMITS = {
    "any_stride_unpadded": {"max_stride": [1, 1]},
    "counts_unit_axes": {"max_rank": 3},
    "other_forms": {"max_taps": 1},
}
RESIZE_FORMS = {
    "modes": ["cubic"],
    "coordinates": ["align_corners"],
    "roundings": ["ceil"],
    "scales": [8],
    "max_scale": 1,
    "equal_scales": True,
    "whole_scales": True,
    "max_input_side": 4,
    "max_output_side": 4,
}


@cache
def networks():
    chain = """g (float[1,3,48,48] x) => (float[?] y) {
        s = Mul(x, x) a = Conv<pads=[1,1,1,1]>(s, first) b = Relu(a)
        c = Conv<group=24, pads=[1,1,1,1]>(b, each)
        d = Conv(c, point) e = Conv<strides=[2,2], pads=[1,1,1,1]>(d, wide) f = Sigmoid(e)
        h = Conv(f, deep) k = Add(h, f) y = MaxPool<kernel_shape=[3,3], strides=[2,2], ceil_mode=1>(k) }"""
    branches = """g (float[1,16,12,12] x) => (float[?] y, float[?] z, float[?] u, float[?] t) {
        a = Mul(x, x) m = ReduceMean<axes=[2,3]>(a) g = Conv(m, wider) h = Conv(g, narrow)
        b = Mul(a, h) c = Div(b, x)
        n = Resize(c, , scales) l = Resize<mode="linear">(n, , scales) s = Softmax<axis=1>(l) k = Tanh(s)
        y = ReduceMax<axes=[1], keepdims=0>(k)
        z = ConvTranspose<strides=[2,2]>(x, up) v = Conv<dilations=[2,1], group=4>(x, grouped)
        u = InstanceNormalization(v, gain, gain) t = Transpose<perm=[0,3,2,1]>(a) }"""
    forked = """g (float[1,16,12,12] x) => (float[?] y) {
        a = Conv(x, wider) b = Conv(x, wider) e = Mul(a, a)
        c = Conv(e, narrow) d = Conv(b, narrow) y = Mul(c, d) }"""
    sequence = """g (float[6,2,16] x, int64[2,2] i, float[2,4,4,4] p)
        => (float[?] y, float[?] h, float[?] r) {
        a = MatMul(x, w) t = Transpose<perm=[0,2,1]>(a) b = MatMul(a, t) c = Pow(b, power)
        d = Clip(c, low, power) e = Slice(d, zero, six, zero, two) y = Gather(e, i)
        h = LSTM<hidden_size=4, direction="bidirectional">(x, lw, lr) q = Relu(p)
        r = AveragePool<kernel_shape=[2,2], strides=[2,2]>(q) }"""
    rewritten = """g (float[1,16,12,12] x, float[1,5,16] s, int64[4] i, bool[4] chosen)
        => (float[?] y, float[?] u, float[?] f, float[?] m, float[?] j, int64[?] k, int64[?] z, float[?] o) {
        a = AveragePool<kernel_shape=[5,3], pads=[2,1,2,1]>(x) b = Pad(a, margins)
        c = DepthToSpace<blocksize=2>(b)
        d = Resize(c, , halves) e = GlobalAveragePool(d) l = ReduceL2<axes=[1]>(e) y = Div(e, l)
        u = MatMul(s, w) n = Slice(x, corner, ends, sides, twos) f = Concat<axis=1>(n, n, n, n)
        m = MaxPool<kernel_shape=[7,7]>(x) j = Conv<pads=[3,3,3,3], strides=[4,4]>(x, wider)
        o = LSTM<hidden_size=4, direction="reverse">(s, bw, br)
        k = Add(i, i) z = NonZero(chosen) }"""
    dense = "g (float[1,16,12,12] x) => (float[?] y) { y = Conv<pads=[1,1,1,1]>(x, square) }"
    floats = {"scales": [1, 1, 2, 3], "halves": [1, 1, 1.5, 1.5], "power": 3, "low": 0}
    values = {name: np.array(value, np.float32) for name, value in floats.items()}
    values |= {"zero": [0], "six": [6], "two": [2]}
    values |= {"first": (24, 3, 3, 3), "each": (24, 1, 3, 3), "point": (8, 24, 1, 1), "wide": (40, 8, 3, 3)}
    values |= {"deep": (40, 40, 1, 1), "wider": (128, 16, 1, 1), "gain": (16,)}
    values |= {"narrow": (16, 128, 1, 1), "up": (16, 8, 4, 4), "grouped": (16, 4, 3, 3), "w": (16, 16)}
    values |= {
        "margins": [0, 0, 1, 1] * 2,
        "corner": [0, 0],
        "ends": [12, 12],
        "sides": [2, 3],
        "twos": [2, 2],
    }
    values |= {"square": (16, 16, 3, 3)}
    values |= {"lw": (2, 16, 16), "lr": (2, 16, 4), "bw": (1, 16, 16), "br": (1, 16, 4)}
    graphs = [
        lowered(
            text, **{name: value for name, value in values.items() if re.search(rf"\b{name}\b", text)}
        ).with_zero_weights(0.3)
        for text in (chain, branches, sequence, forked, rewritten, dense)
    ]
    graphs.append(graph_of(yolo_head()))
    # As if the graphs came from TFLite files, which `tflite_operators` needs.
    return [
        replace(graph, folded_operators=(FileOperator("SQUARE", "square", forms=("scalar",)),))
        for graph in graphs
    ]


@cache
def figures(device_json, network, precision):
    found = simulate(networks()[network], Device.model_validate_json(device_json), precision=precision)
    return [getattr(found, name) for name in FIGURES]


def moves_a_figure(before, after):
    pair = [device.model_dump_json() for device in (before, after)]
    cases = [(network, precision) for precision in (None, "int16") for network in range(len(networks()))]
    return any(figures(pair[0], *case) != figures(pair[1], *case) for case in cases)


def leaves(schema, prefix=""):
    """Yield each dotted key that holds a value, with the type of that value."""
    for key, field in fields_of(schema).items():
        kind = plain_type(field.annotation)
        yield from leaves(kind, f"{prefix}{key}.") if fields_of(kind) else [(prefix + key, kind)]


def every_key():
    schemas = [*hardware_schemas(), Toolchain]
    keys = dict(leaf for schema in schemas for leaf in leaves(schema)) | dict(leaves(Energy, "energy."))
    # `timing` picks the model. `toolchain`, `vendor_compiler` and `limits_known` are labels.
    others = ("timing", "toolchain", "vendor_compiler", "limits_known")
    return {key: kind for key, kind in keys.items() if key.partition(".")[0] not in others}


def values_to_try(key, kind):
    if key in VALUES:
        return VALUES[key]
    if get_origin(kind) is Literal:
        return get_args(kind)
    if get_origin(kind) is tuple:
        return [[size] * len(get_args(kind)) for size in (1, 4)]
    return {bool: [True, False], int: [1, 64, 2], float: [0.001, 2, 1000, 0]}[kind]


def nested(key, value):
    return reduce(lambda inner, name: {name: inner}, reversed(key.split(".")), value)


def validated(content):
    try:
        return Device.model_validate(content)
    except ValidationError:
        return None


def outcome(timing, key, kind):
    """Return "moves" if some value of the key changes a figure, and otherwise "does nothing" or "refused"."""
    was_accepted = False
    own = SETTINGS.get(key) or SETTINGS.get(key.partition(".")[0])
    for setting in [own, {}] if own else [{}]:
        base = merged(BASES[timing], setting)
        if (before := validated(base)) is None:
            continue
        for value in values_to_try(key, kind):
            after = validated(merged(base, nested(key, value)))
            if after is None or (after.hardware, after.toolchain, after.energy) == (
                before.hardware,
                before.toolchain,
                before.energy,
            ):
                continue
            if moves_a_figure(before, after):
                return "moves"
            was_accepted = True
    return "does nothing" if was_accepted else "refused"


def test_each_timing_model_has_a_base():
    assert BASES.keys() == TIMING_MODELS.keys()


@pytest.mark.slow
@pytest.mark.parametrize("timing", BASES)
def test_each_key_moves_a_figure_or_is_refused(timing, tmp_path):
    outcomes = {key: outcome(timing, key, kind) for key, kind in every_key().items()}
    assert [key for key, found in outcomes.items() if found == "does nothing"] == []
    refused = [key for key, found in outcomes.items() if found == "refused"]
    own = dict(leaves(TIMING_MODELS[timing].hardware))
    assert refused
    assert len(own.keys() & refused) < len(own) / 4
    for key in refused:
        errors = []
        for value in values_to_try(key, every_key()[key]):
            path = tmp_path / "chip.yaml"
            path.write_text(yaml.safe_dump(merged(BASES[timing], nested(key, value))), encoding="utf-8")
            try:
                load_device(path)
            except ConfigError as error:
                errors.append(str(error))
        assert any(key.split(".")[0] in error for error in errors), key


def test_each_limit_has_a_case():
    assert (LIMITS.keys(), RESIZE_FORMS.keys()) == (
        fields_of(OperatorLimits).keys(),
        fields_of(ResizeForm).keys(),
    )


@pytest.mark.parametrize(
    ("operator", "limit", "value"),
    [(operator, limit, value) for limit, (operator, value) in LIMITS.items()]
    + [("Resize", "resizes", [{key: value}]) for key, value in RESIZE_FORMS.items()],
)
def test_each_limit_moves_a_figure(operator, limit, value):
    others = OTHER_LIMITS.get(limit, {})
    before, after = (
        Device.model_validate(BASES["tiled"] | {"limits": {operator: limits}})
        for limits in (others, others | {limit: value})
    )
    assert moves_a_figure(before, after)


@pytest.mark.parametrize(
    ("keys", "named", "reason"),
    [
        ("extends: hailo-8\nlayer_overhead_cycles: 9", "layer_overhead_cycles", "timing model `streaming`"),
        ("extends: rk3588\nweight_reserve_kib: 9", "weight_reserve_kib", "`cascades` is off"),
        ("extends: eyeriss\narray: {pixels: [2, 2]}", "array.pixels", "the array is row-stationary"),
        ("extends: rk3588\nlimits: {relu: {max_taps: 1}}", "limits.Relu.max_taps", "does not apply to Relu"),
    ],
)
def test_an_idle_key_is_an_error_with_timing_and_a_note_without(keys, named, reason, tmp_path):
    path = tmp_path / "chip.yaml"
    path.write_text(keys, encoding="utf-8")
    older = load_device(path)
    [note] = [note for note in simulate(networks()[0], older).notes if "no effect" in note]
    assert named in note
    assert reason in note
    assert f"# '{named}' is left out" in device_yaml(older)

    path.write_text(f"{keys}\ntiming: {older.hardware.timing}", encoding="utf-8")
    with pytest.raises(ConfigError, match=rf"chip.yaml, line 2: {named}: has no effect, because .*{reason}"):
        load_device(path)


@pytest.mark.parametrize(
    ("keys", "error"),
    [
        ("layer_overhead_cycles: banana", "line 2: layer_overhead_cycles: should be a number"),
        ("weight_overlap: 7", "line 2: weight_overlap: .*not 7"),
        ("blocks: {foo: 1}", "line 2: blocks.foo: unknown key"),
        ("elements_per_cycle: {divide: true}", "line 2: elements_per_cycle.divide: should be a number"),
        ("calibration: {layer_overhead_cycles: 3}", "line 2: calibration.layer_overhead_cycles: "),
        ("weight_overlap: 0.5\nWeight-Overlap: 1", "duplicate of the key 'weight_overlap'"),
        ("timing: tiled\nTiming: streaming", "duplicate of the key 'timing'"),
    ],
)
def test_a_key_of_another_timing_model_must_still_be_valid(keys, error, tmp_path):
    (tmp_path / "chip.yaml").write_text(f"extends: hailo-8\n{keys}", encoding="utf-8")
    with pytest.raises(ConfigError, match=error):
        load_device(tmp_path / "chip.yaml")


def test_null_silences_the_note_on_an_inherited_key(tmp_path):
    path, edit = tmp_path / "chip.yaml", "extends: ethos-u55-128\nlayouts: [NHWC]\n"
    path.write_text(edit, encoding="utf-8")
    idle = [one.dotted for one in load_device(path).idle_keys]
    assert idle == ["mixes_layouts", "unblocked_io"]
    path.write_text(edit + "".join(f"{key}: null\n" for key in idle), encoding="utf-8")
    assert load_device(path).idle_keys == ()
