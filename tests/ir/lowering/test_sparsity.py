"""Pruned weights cost the same wherever they are stored, and whatever freezing does to them."""

import ml_dtypes
import numpy as np
import onnx
import onnx_ir as ir
import pytest
from graphs import parsed

from npusweep import GraphOptimization, freeze, load, lower, simulate
from npusweep.ir.lowering.sparsity import zero_share

U55 = "ethos-u55-128"
LEVELS = ["disabled", "basic", "extended", "all"]


def pruned(*shape, share=0.9):
    random = np.random.default_rng(0)
    return (random.standard_normal(shape) * (random.random(shape) >= share)).astype(np.float32)


def product(nodes, side, **weights):
    return parsed(f"g (float[1,{side}] x) => (float[1,?] y) {{ {nodes} }}", **weights)


def normalised_convolution(side):
    statistics = {name: np.linspace(0.5, 2, side, dtype=np.float32) for name in "sbmv"}
    nodes = "c = Conv(x, w) y = BatchNormalization(c, s, b, m, v)"
    text = f"g (float[1,{side},1,1] x) => (float[1,?,1,1] y) {{ {nodes} }}"
    return parsed(text, w=pruned(side, side, 1, 1), **statistics)


MODELS = {
    "product": lambda side: product("y = MatMul(x, w)", side, w=pruned(side, side)),
    "transposed": lambda side: product("t = Transpose(w) y = MatMul(x, t)", side, w=pruned(side, side)),
    "transposed and scaled": lambda side: product(
        "t = Transpose(w) p = MatMul(x, t) y = Mul(p, s)", side, w=pruned(side, side), s=np.float32(3)
    ),
    "joined": lambda side: product(
        "j = Concat<axis=1>(a, b) y = MatMul(x, j)",
        side,
        a=pruned(side, side, share=0.82),
        b=pruned(side, side, share=0.98),
    ),
    "half precision": lambda side: product(
        "c = Cast<to=1>(w) y = MatMul(x, c)", side, w=pruned(side, side).astype(np.float16)
    ),
    "quantised": lambda side: product(
        "d = DequantizeLinear(w, s, z) y = MatMul(x, d)",
        side,
        w=(pruned(side, side) * 20 + 128).round().astype(np.uint8),
        s=np.float32(0.1),
        z=np.uint8(128),
    ),
    "normalised convolution": normalised_convolution,
}


def share_of_product(graph):
    [node] = [node for node in graph.nodes if node.op == "MatMul"]
    return graph.inputs_of(node)[1].zero_share


def graph_of(model, folder, level, *, external):
    path = folder / f"external_{external}.onnx"
    onnx.save(model, path, save_as_external_data=external, location="weights.bin", size_threshold=64)
    return lower(freeze(load(path), optimization=GraphOptimization(level), verify=False))


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize(
    "side",
    [48, *(pytest.param(side, marks=pytest.mark.slow) for side in (256, 640))],
    ids=["9 KiB", "256 KiB", "1.6 MiB"],
)
@pytest.mark.parametrize("name", MODELS)
def test_pruned_weights_cost_the_same_inline_and_external(name, side, level, tmp_path):
    inline, external = (
        graph_of(MODELS[name](side), tmp_path, level, external=external) for external in (False, True)
    )
    found, wanted = simulate(external, U55), simulate(inline, U55)
    assert (found.latency_ms, found.weight_bytes) == (wanted.latency_ms, wanted.weight_bytes)
    assert found.weight_bytes == pytest.approx(
        simulate(inline.with_zero_weights(0.9), U55).weight_bytes, rel=0.06
    )


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("external", [False, True])
def test_a_weight_times_a_mask_is_as_sparse_as_the_mask(level, external, tmp_path):
    mask = (pruned(256, 256) != 0).astype(np.float32)
    dense = np.random.default_rng(1).standard_normal((256, 256), np.float32)
    model = product("m = Mul(w, mask) y = MatMul(x, m)", 256, w=dense, mask=mask)
    assert share_of_product(graph_of(model, tmp_path, level, external=external)) == pytest.approx(
        0.9, abs=0.01
    )


def in_a_file(tensor, folder):
    # Use an odd offset, because a weights file need not align its tensors.
    (folder / "weights.bin").write_bytes(b"odd" + tensor.tobytes())
    return ir.ExternalTensor(
        "weights.bin", 3, tensor.nbytes, tensor.dtype, shape=tensor.shape, name="w", base_dir=folder
    )


@pytest.mark.parametrize("shape", [(301, 33), (70, 5, 1001), (1, 999)])
@pytest.mark.parametrize(
    "dtype",
    [
        *(np.float64, np.float32, np.float16, np.int8, np.int32, np.bool_),
        *(
            ml_dtypes.bfloat16,
            ml_dtypes.float8_e4m3fn,
            ml_dtypes.float4_e2m1fn,
            ml_dtypes.int4,
            ml_dtypes.int2,
        ),
    ],
)
def test_a_file_gives_the_same_sample_in_every_type(dtype, shape, tmp_path):
    tensor = ir.Tensor(np.sign(pruned(*shape, share=0.7)).astype(np.int8).astype(np.float32).astype(dtype))
    assert zero_share(in_a_file(tensor, tmp_path)) == zero_share(tensor) == pytest.approx(0.7, abs=0.03)


def test_two_of_every_four_in_long_rows_are_half():
    weights = np.ones((64, 8192), np.float32) * np.tile(np.float32([1, 0, 0, 1]), 2048)
    assert zero_share(ir.Tensor(weights)) == 0.5


def test_a_weight_that_is_too_large_for_memory_is_only_sampled(tmp_path):
    side = 1 << 18
    with (tmp_path / "weights.bin").open("wb") as file:
        file.write(bytes([0x11]) * 1024)
        file.truncate(side * side // 2)
    shape = ir.Shape([side, side])
    tensor = ir.ExternalTensor(
        "weights.bin", 0, None, ir.DataType.INT4, shape=shape, name="w", base_dir=tmp_path
    )
    assert zero_share(tensor) == 1 - 256 / (64 * 2048)


def test_lowering_leaves_no_weights_file_mapped(tmp_path):
    onnx.save(MODELS["transposed"](256), tmp_path / "m.onnx", save_as_external_data=True, location="w.bin")
    model = load(tmp_path / "m.onnx")
    assert share_of_product(lower(freeze(model, verify=False)))
    assert model.onnx.graph.initializers["w"].const_value.raw is None


def test_weights_whose_file_is_gone_are_unknown(tmp_path):
    tensor = in_a_file(ir.Tensor(pruned(64, 64)), tmp_path)
    (tmp_path / "weights.bin").unlink()
    assert zero_share(tensor) is None


LAYERS = {
    "MatMul": "y = MatMul(x, w)",
    "Gemm": "y = Gemm(x, w)",
    "Gemm with transB": "y = Gemm<transB=1>(x, turned)",
    "Transpose": "t = Transpose(turned) y = MatMul(x, t)",
    "Reshape": "r = Reshape(by_head, sizes) y = MatMul(x, r)",
    "first operand": "t = Transpose(x) p = MatMul(turned, t) y = Transpose(p)",
}


@pytest.mark.parametrize("level", ["disabled", "all"])
@pytest.mark.parametrize("external", [False, True])
@pytest.mark.parametrize(("depth", "columns"), [(48, 40), (640, 640), (2500, 200)])
@pytest.mark.parametrize("layer", LAYERS)
def test_floats_are_rounded_for_each_output_channel(layer, depth, columns, external, level, tmp_path):
    """A quarter of the inputs have tiny weights, which round to zero with one scale per output channel.

    With one scale per stored row, those weights would survive.
    """
    w = np.random.default_rng(0).uniform(1, 2, (depth, columns)).astype(np.float32)
    w[::4] /= 1000
    given = {"w": w, "turned": w.T.copy(), "by_head": w.reshape(depth, 4, -1), "sizes": np.int64([depth, -1])}
    model = product(LAYERS[layer], depth, **given)
    graph = graph_of(model, tmp_path, level, external=external)
    [node] = [node for node in graph.nodes if node.op in ("MatMul", "Gemm")]
    assert [one.zero_share for one in graph.inputs_of(node) if one.constant] == [0.25]
