"""A model counts the same MACs after onnxruntime's optimiser or any of its quantisers."""

import numpy as np
import onnx
import onnx_ir as ir
import pytest
from graphs import parsed
from onnx_text import published_models
from runtime_copies import COPIES

from npusweep import freeze, load, lower, simulate
from npusweep.ir.operators import kinds


def with_random_weights(text, **weights):
    random = np.random.default_rng(0)
    arrays = {
        name: random.normal(size=weight).astype(np.float32) / 4 if isinstance(weight, tuple) else weight
        for name, weight in weights.items()
    }
    return parsed(text, 21, **arrays)


# The channel counts don't fill whole blocks of 8 or 16. The channel counts of `a` and `b` appear only in the
# weights.
CONVOLUTIONS = with_random_weights(
    """g (float[1,3,16,16] x) => (float[1,10] y) {
        a = Conv<pads=[1,1,1,1]>(x, wa)
        ra = Relu(a)
        b = Conv<group=20, pads=[1,1,1,1]>(ra, wb)
        sum = Add(b, ra)
        normal = BatchNormalization(sum, k, k, k, k)
        c = Conv<strides=[2,2]>(normal, wc)
        gate = Sigmoid(c)
        swish = Mul(c, gate)
        d = Conv(swish, wd)
        pooled = GlobalAveragePool(d)
        flat = Flatten(pooled)
        e = Gemm<transB=1>(flat, we)
        y = Relu(e)
    }""",
    wa=(20, 3, 3, 3),
    wb=(20, 1, 3, 3),
    wc=(28, 20, 1, 1),
    wd=(13, 28, 3, 3),
    we=(10, 13),
    k=np.full(20, 0.5, np.float32),
)
CONVOLUTION_MACS = 256 * 20 * (27 + 9) + 64 * 28 * 20 + 36 * 13 * 28 * 9 + 130

TRANSFORMER = with_random_weights(
    """g (int64[1,6] ids) => (float[6,1,1,8] y) {
        x = Gather(table, ids)
        q = MatMul(x, wq)
        k = MatMul(x, wk)
        kt = Transpose<perm=[0,2,1]>(k)
        raw = MatMul(q, kt)
        scores = Mul(raw, scale)
        odds = Softmax(scores)
        mixed = MatMul(odds, x)
        skip = Add(mixed, x)
        normal = LayerNormalization(skip, gain, bias)
        wide = MatMul(normal, wf)
        biased = Add(wide, bias)
        active = Gelu(biased)
        steps = Transpose<perm=[1,0,2]>(active)
        y = LSTM<hidden_size=8>(steps, w, r)
    }""",
    **dict.fromkeys(("wq", "wk", "wf"), (32, 32)),
    table=(50, 32),
    gain=(32,),
    bias=(32,),
    w=(1, 32, 32),
    r=(1, 32, 8),
    scale=np.float32(0.2),
)
TRANSFORMER_MACS = 3 * 6 * 32 * 32 + 2 * 6 * 6 * 32 + 6 * 32 * 40


def copy_of(proto, how, folder):
    onnx.save(proto, folder / "source.onnx")
    COPIES[how](folder / "source.onnx", folder / "copy.onnx")
    return load(folder / "copy.onnx")


def opaque(graph):
    return {node.op for node in graph.nodes if isinstance(node.kind, kinds.Opaque)}


@pytest.mark.parametrize("how", COPIES)
@pytest.mark.parametrize(
    ("proto", "macs"),
    [(CONVOLUTIONS, CONVOLUTION_MACS), (TRANSFORMER, TRANSFORMER_MACS)],
    ids=["cnn", "transformer"],
)
def test_a_copy_counts_the_same_macs_frozen_or_not(proto, macs, how, tmp_path):
    copy = copy_of(proto, how, tmp_path)
    frozen = freeze(copy)
    assert frozen.verification.verdict == "equal"
    for graph in (lower(copy), lower(frozen.model)):
        assert (graph.macs, opaque(graph)) == (macs, set())
        assert not [note for note in graph.assumptions if "assumed" in note]
    assert simulate(graph, "ethos-u65-256").macs == macs


@pytest.mark.parametrize("how", ["qdq", "qdq_optimised"])
def test_channels_last_operators_fuse_as_the_plain_ones_do(how, tmp_path):
    text = """g (float[1,8,16,16] x) => (float[1,8,16,16] y) {
        a = Conv(x, w) r = Relu(a) n = BatchNormalization(r, k, k, k, k) y = Conv(n, v)
    }"""
    proto = with_random_weights(text, w=(8, 8, 1, 1), v=(8, 8, 1, 1), k=np.full(8, 0.5, np.float32))
    layers = simulate(lower(freeze(copy_of(proto, how, tmp_path))), "ethos-u65-256").layers
    assert [layer.op for layer in layers if layer.op not in ("Conversion", "Transpose")] == ["Conv", "Conv"]


@pytest.mark.slow
def test_the_optimiser_changes_no_published_models_macs(shared, tmp_path):
    for model, _ in published_models(shared):
        source = load(model.onnx)
        original, copy = lower(source), lower(copy_of(ir.to_proto(source.onnx), "all", tmp_path))
        assert copy.macs == original.macs, model.name
        assert opaque(copy) <= opaque(original), model.name


@pytest.mark.parametrize("width", [8, 64])
def test_uniform_weights_that_quantise_alike_stay_apart(width, tmp_path):
    text = f"""g (float[4,{width}] x) => (float[4,{width}] y) {{
        q = MatMul(x, a)
        k = MatMul(x, b)
        y = Mul(q, k)
    }}"""
    proto = parsed(
        text, a=np.full((width, width), 0.1, np.float32), b=np.full((width, width), 0.2, np.float32)
    )
    assert lower(freeze(copy_of(proto, "dynamic", tmp_path))).macs == 2 * 4 * width * width
