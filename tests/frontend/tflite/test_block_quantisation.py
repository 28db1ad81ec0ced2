"""Test weights that have one scale per block, in the three forms that LiteRT's schema allows."""

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from tflite_examples import packed
from tflite_files import Net, assert_agree, run_litert, run_onnx

from npusweep import ModelError, freeze, load, lower, simulate
from npusweep.devices.catalogue import load_device

DEVICE = "systolic-32x32-ws"
BLOCKWISE, MULTI_AXIS = schema.BlockwiseQuantizationT, schema.MultiAxisQuantizationT
RANGES = {"int2": (-2, 2), "int4": (-8, 8), "uint4": (0, 16), "int8": (-127, 128), "uint8": (0, 256)}


def blocked(net, shape, block, table, dtype="int4", scale_type="float16", offset=False, **fields):
    """Add a block-quantised weight, and return its tensor index and its dequantised values."""
    grid = tuple(-(-size // extent) for size, extent in zip(shape, block, strict=True))
    values = net.random.integers(*RANGES[dtype], shape)
    scales = (net.random.uniform(0.2, 1, grid) / RANGES[dtype][1]).astype(scale_type)
    zero_points = net.random.integers(*RANGES[dtype], grid).astype(np.int32) * offset
    bits = int(dtype[-1])
    content = packed(values, bits) if bits < 8 else values.astype(dtype).tobytes()
    index = net.tensor(shape, dtype, buffer=net.buffer(content), name="w")
    net.graph.tensors[index].quantization = schema.QuantizationParametersT(
        detailsType=getattr(schema.QuantizationDetails, table.__name__.removesuffix("T")),
        details=table(net.constant(scales), net.constant(zero_points) if offset else -1, **fields),
    )
    blocks = tuple(at // extent for at, extent in zip(np.indices(shape), block, strict=True))
    return index, (values - zero_points[blocks]) * scales[blocks].astype(np.float32)


def dense(block, table=BLOCKWISE, **options):
    net = Net()
    weights, real = blocked(net, (64, 64), block, table, **options)
    result = net.tensor((1, 64), name="y")
    net.returns(
        net.op("FULLY_CONNECTED", net.data(1, 64), weights, None, table="FullyConnected", to=[result])
    )
    return net, real


def simulated(model):
    return simulate(lower(freeze(model)), DEVICE)


@pytest.mark.parametrize("block", [(1, 32), (1, 64), (2, 16), (32, 32), (64, 1), (64, 64), (1, 1)])
@pytest.mark.parametrize(
    "options",
    [{}, {"dtype": "int2"}, {"dtype": "int8", "scale_type": "float32"}, {"dtype": "uint4", "offset": True}],
    ids=str,
)
def test_a_block_shape_agrees_with_its_definition_and_with_litert(tmp_path, block, options):
    net, real = dense(block, blockShape=list(block), **options)
    model = load(net.save(tmp_path))
    actual = run_onnx(model, net.feeds)
    np.testing.assert_allclose(actual["y"], net.feeds[0] @ real.T, atol=1e-4)
    # LiteRT quantises the input to eight bits at run time, so the tolerance is wide.
    assert_agree(actual, run_litert(net.content(), net.feeds), tolerance=0.1)
    outcome = simulated(model)
    assert (outcome.macs, outcome.uncounted_ops) == (64 * 64, ())


@pytest.mark.parametrize(
    ("table", "fields"),
    [
        (BLOCKWISE, {"blockSize": 32}),
        (BLOCKWISE, {"blockShape": [1, 32]}),
        (BLOCKWISE, {"blockShape": [1, 32], "blockSize": 16}),
        (MULTI_AXIS, {"blockSize": 32, "quantizedDimensions": [0, 1]}),
        (MULTI_AXIS, {"blockSize": 32, "quantizedDimensions": [0]}),
    ],
)
def test_each_form_has_the_files_macs_and_weight_bytes(tmp_path, table, fields):
    net, real = dense((1, 32), table, **fields)
    model = load(net.save(tmp_path))
    np.testing.assert_allclose(run_onnx(model, net.feeds)["y"], net.feeds[0] @ real.T, atol=1e-5)
    outcome = simulated(model)
    stored_bytes = 64 * 64 // 2 + 64 * 2 * 2 + 64 * load_device(DEVICE).hardware.channel_parameter_bytes
    assert (outcome.macs, outcome.weight_bytes) == (64 * 64, stored_bytes)


def test_a_blocked_embedding_equals_litert(tmp_path):
    net = Net()
    table, _ = blocked(net, (8, 64), (1, 32), BLOCKWISE, blockShape=[1, 32])
    net.returns(net.op("EMBEDDING_LOOKUP", net.given([5, 0, 7]), table))
    assert_agree(run_onnx(load(net.save(tmp_path)), net.feeds), run_litert(net.content(), net.feeds))


@pytest.mark.parametrize(("block", "block_size"), [((1, 1, 16), 0), ((1, 1, 4), 4)])
def test_experts_have_scales_along_two_axes(tmp_path, block, block_size):
    net = Net()
    fields = {"blockSize": block_size, "quantizedDimensions": [0, 1]}
    weights, real = blocked(net, (3, 8, 16), block, MULTI_AXIS, "int8", **fields)
    net.returns(net.op("BATCH_MATMUL", net.data(3, 2, 16), weights, table="BatchMatMul", adjY=True))
    model = load(net.save(tmp_path))
    (actual,) = run_onnx(model, net.feeds).values()
    np.testing.assert_allclose(actual, net.feeds[0] @ real.transpose(0, 2, 1), atol=1e-5)
    assert simulated(model).macs == 3 * 2 * 8 * 16


@pytest.mark.parametrize(
    ("table", "fields", "reason"),
    [
        (BLOCKWISE, {"blockShape": [1, 16]}, "has 256 blocks of [1, 16], but not as many stored scales"),
        (BLOCKWISE, {"blockShape": [32]}, "is [64, 64], but is quantised in blocks of [32]"),
        (BLOCKWISE, {}, "is [64, 64], but is quantised in blocks of [1, 0]"),
        (MULTI_AXIS, {"quantizedDimensions": [0, 2]}, "is [64, 64], but is quantised along the axes [0, 2]"),
    ],
)
def test_a_form_that_cannot_be_read_is_uncounted_work(tmp_path, table, fields, reason):
    outcome = simulated(load(dense((1, 32), table, **fields)[0].save(tmp_path)))
    assert outcome.uncounted_ops == ("tflite.FULLY_CONNECTED",)
    assert any(f"because 'w' {reason}." in note for note in outcome.notes)


def test_scales_that_are_no_tensor_of_the_file_are_damage(tmp_path):
    net, _ = dense((1, 32), blockSize=32)
    net.graph.tensors[0].quantization.details.scales = -1
    with pytest.raises(ModelError, match="damaged: the quantisation of 'w' refers to tensor -1 of 4"):
        load(net.save(tmp_path))
