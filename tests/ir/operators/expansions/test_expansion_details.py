"""An expansion keeps the operator's attributes and shared weights, and reports any uncounted work."""

import numpy as np
import onnx
import pytest
from graphs import lowered, parsed

from npusweep import freeze, load, lower, simulate
from npusweep.ir.operators import kinds

WORDS, WIDTH = 4096, 64


def graph_of(text, **weights):
    return lower(freeze(load(parsed(text, 21, **weights), name="test"), verify=False))


def only_kind(graph, kind):
    (found,) = [node.kind for node in graph.nodes if isinstance(node.kind, kind)]
    return found


@pytest.mark.parametrize(
    ("attributes", "sampling"),
    [
        ("", ("nearest", "asymmetric", "floor")),
        (', mode="linear"', ("linear", "asymmetric", "floor")),
        (', mode="linear", coordinate_transformation_mode="half_pixel"', ("linear", "half_pixel", "floor")),
    ],
)
def test_a_blocked_upsample_keeps_how_it_samples(attributes, sampling):
    node = f"com.microsoft.nchwc.Upsample<scales=[1, 1, 2, 2]{attributes}>(x)"
    model = parsed(f"g (float[1,16,8,8] x) => (float[1,16,16,16] y) {{ y = {node} }}")
    model.opset_import.append(onnx.helper.make_opsetid("com.microsoft.nchwc", 1))
    resize = only_kind(lower(load(model)), kinds.Resize)
    assert (resize.mode, resize.coordinates, resize.rounding) == sampling


@pytest.mark.parametrize(("high", "on_the_host"), [(6.0, 0), (5.0, 1)])
def test_a_fused_clip_keeps_its_bounds(high, on_the_host):
    node = f'com.microsoft.FusedConv<activation="Clip", activation_params=[0.0, {high}]>(x, w)'
    graph = lowered(f"g (float[1,8,8,8] x) => (float[1,8,8,8] y) {{ y = {node} }}", w=(8, 8, 1, 1))
    assert only_kind(graph, kinds.Activation).bounds == (0, high)
    assert simulate(graph, "dpu-b4096-kv260").fallback_ops == on_the_host


BLOCKS = "K=64, N=4096, bits=4, block_size=32"
TIED = {
    "float": (
        "e = Gather(table, ids) t = Transpose(table) y = MatMul(e, t)",
        {"table": (WORDS, WIDTH)},
        WORDS * WIDTH,
    ),
    "int8": (
        "a = DequantizeLinear(table, step) b = DequantizeLinear(table, step)"
        " e = Gather(a, ids) t = Transpose(b) y = MatMul(e, t)",
        {"table": np.ones((WORDS, WIDTH), np.int8), "step": np.float32(0.1)},
        WORDS * WIDTH,
    ),
    "4 bits": (
        "table = Reshape(blob, rows)"
        " e = com.microsoft.GatherBlockQuantized<bits=4, block_size=32>(table, ids, scales)"
        f" y = com.microsoft.MatMulNBits<{BLOCKS}>(e, blob, scales)",
        {"blob": np.ones((WORDS, 2, 16), np.uint8), "rows": [WORDS, 32], "scales": (WORDS, 2)},
        WORDS * WIDTH // 2 + WORDS * 2 * 4,
    ),
}


@pytest.mark.parametrize("form", TIED)
def test_an_embedding_that_is_tied_to_the_output_layer_is_stored_once(form):
    body, weights, table_bytes = TIED[form]
    graph = graph_of(f"g (int64[1,3] ids) => (float[1,3,{WORDS}] y) {{ {body} }}", **weights)
    result = simulate(graph, "systolic-32x32-ws")
    assert result.macs == 3 * WIDTH * WORDS
    # Each output channel may have a bias and a scale as well.
    assert table_bytes <= result.weight_bytes < 1.2 * table_bytes


@pytest.mark.parametrize(
    ("op", "node", "weights"),
    [
        *(
            (
                "MatMulNBits",
                f"<K=64, N=64, bits={bits}, block_size=32>(x, w, scales)",
                {"w": np.ones((64, 2, 4 * bits), np.uint8), "scales": (128,)},
            )
            for bits in (3, 5, 6, 7)
        ),
        (
            "PagedAttention",
            "<num_heads=2, kv_num_heads=2>(x, x, x, cache, cache, lengths, lengths, blocks)",
            {"cache": (4, 16, 2, 32), "lengths": np.int32([0, 4]), "blocks": np.int32([[0]])},
        ),
    ],
)
def test_an_operator_that_counts_no_macs_is_listed_as_uncounted(op, node, weights):
    graph = graph_of(f"g (float[4,64] x) => (float[4,64] y) {{ y = com.microsoft.{op}{node} }}", **weights)
    result = simulate(graph, "rk3588")
    assert (result.macs, result.uncounted_ops) == (0, (f"com.microsoft.{op}",))
