"""Test the structure of a converted model. The operators' numerical results are tested in `converters/`."""

import numpy as np
import onnx_ir as ir
import pytest
from ai_edge_litert import schema_py_generated as schema
from flatbuffers import flexbuffers
from tflite_examples import EXAMPLES, add, initialise_variable, packed, variable, window
from tflite_files import RELU, SMALL_CNN_MACS, VALID, Net, assert_agree, run_litert, run_onnx, small_cnn

from npusweep import ModelError, freeze, load, lower, simulate


def simulated(model, device="ethos-u55-128"):
    return simulate(lower(freeze(model, verify=False)), device)


def operators(model):
    return [node.op_type for node in model.onnx.graph]


def example(name, precision="float32"):
    net = Net(precision)
    return net.returns(EXAMPLES[name][0](net))


def convolved(net, image, channels=4, **options):
    return net.op("CONV_2D", image, *net.weights(4, 3, 3, channels), table="Conv2D", **window(**options))


def test_inputs_outputs_weights_and_layers_are_as_in_the_file(tmp_path):
    frozen = freeze(load(small_cnn().save(tmp_path)))
    assert frozen.verification.verdict == "equal"
    graph = frozen.model.onnx.graph
    ends = [(value.name, value.dtype, value.shape.numpy()) for value in (*graph.inputs, *graph.outputs)]
    assert ends == [("image", ir.DataType.INT8, (1, 6, 6, 3)), ("scores", ir.DataType.INT8, (1, 5))]
    matrices = [value for value in graph.initializers.values() if len(value.shape) > 1]
    assert [value.dtype for value in matrices] == [ir.DataType.INT8] * 2
    result = simulate(lower(frozen), "stm32n6")
    assert [layer.layer for layer in result.layers if layer.role == "operator"] == [
        "features",
        "mean",
        "scores",
    ]
    assert result.macs == SMALL_CNN_MACS


@pytest.mark.parametrize(
    ("name", "precision", "stored", "reader"),
    [
        ("float16 weights", "float32", ir.DataType.FLOAT16, "Cast"),
        ("dequantised weights", "float32", ir.DataType.INT8, "DequantizeLinear"),
        ("int4 weights", "float32", ir.DataType.INT4, "DequantizeLinear"),
        ("conv", "uint8", ir.DataType.UINT8, "DequantizeLinear"),
        ("conv", "int16", ir.DataType.INT8, "DequantizeLinear"),
    ],
)
def test_weights_keep_their_type_and_go_straight_to_their_product(tmp_path, name, precision, stored, reader):
    graph = load(example(name, precision).save(tmp_path)).onnx.graph
    (product,) = (node for node in graph if node.op_type in ("Conv", "Gemm"))
    widening = product.inputs[1].producer()
    assert (widening.op_type, widening.inputs[0].const_value.dtype) == (reader, stored)


def test_images_stay_channels_first_between_convolutions(tmp_path):
    net = Net("int8")
    padded = net.op("PAD", net.data(1, 6, 6, 3), [[0, 0], [1, 1], [1, 1], [0, 0]])
    first = convolved(net, padded, 3, padding=1, activation=RELU)
    mean = net.op("MEAN", first, [1, 2], table="Reducer")
    gate = net.op("FULLY_CONNECTED", mean, *net.weights(4, 4, axis=None), table="FullyConnected")
    gated = net.op("MUL", first, net.op("RESHAPE", gate, [1, 1, 1, 4]), table="Mul")
    joined = net.op("CONCATENATION", gated, add(net, first, net.fixed(4)), table="Concatenation", axis=3)
    larger = net.op("RESIZE_NEAREST_NEIGHBOR", joined, [12, 12], table="ResizeNearestNeighbor")
    net.returns(convolved(net, larger, 8)).declare_shapes()
    model = load(net.save(tmp_path))
    assert operators(model).count("Transpose") == 2
    for device in ("ethos-u55-128", "edge-tpu"):
        assert not {layer.op for layer in simulated(model, device).layers} & {
            "Transpose",
            "Conversion",
            "Pad",
        }


def test_a_dynamic_size_is_the_files_own_unless_it_is_pinned(tmp_path):
    net = small_cnn("float32")
    path = net.save(tmp_path)
    assert "input 'image' are not pinned: taken as the file's [1, 6, 6, 3]" in load(path).assumptions[0]
    assert "can't stay dynamic" in load(path, keep_dynamic=True).assumptions[0]
    model, feeds = load(path, inputs={"image": [2, 9, 6, 3]}), [net.random.random((2, 9, 6, 3), np.float32)]
    assert model.assumptions == ()
    assert_agree(run_onnx(model, feeds), run_litert(net.content(), feeds))
    with pytest.raises(ModelError, match=r"'image' is \[\?, \?, 6, 3\].* dimension 2 is fixed at 6"):
        load(path, inputs={"image": [1, 6, 7, 3]})
    with pytest.raises(ModelError, match="no tensor input called 'imag'"):
        load(path, inputs={"imag": [1, 6, 6, 3]})


def test_a_placeholder_size_that_is_too_small_asks_for_a_pin(tmp_path):
    net = Net()
    net.returns(convolved(net, net.data(1, 1, 6, 4, name="audio", shapeSignature=[1, -1, 6, 4]), padding=1))
    with pytest.raises(ModelError, match=r"--input audio=1,SIZE,6,4"):
        load(net.save(tmp_path))
    assert simulated(load(net.save(tmp_path), inputs={"audio": [1, 3, 6, 4]})).macs == 4 * 4 * 36


def test_a_pin_that_the_files_constants_do_not_fit_is_named_as_the_cause(tmp_path):
    net = Net()
    net.returns(net.op("RESHAPE", net.data(1, 6, name="x", shapeSignature=[-1, 6]), [2, 3]))
    with pytest.raises(ModelError, match=r"pinned sizes may be the cause: in the file, 'x' is \[1, 6\]"):
        load(net.save(tmp_path), inputs={"x": [4, 6]})


@pytest.mark.parametrize(
    ("kind", "reason"), [("My.Op-2", "it is a custom operator"), ("UNIQUE", "it has no conversion to ONNX")]
)
def test_an_unknown_operator_runs_on_the_host_between_the_others(tmp_path, kind, reason):
    net = Net("int8")
    result = net.tensor((1, 3, 3, 4), name="odd")
    net.op(kind, convolved(net, net.data(1, 6, 6, 4)), net.fixed(7), to=[result], custom=[1, 2, 3])
    model = load(net.returns(convolved(net, result)).save(tmp_path))
    assert model.assumptions == (
        f"{kind} ('odd') is left to a CPU with the shapes that the file gives, because {reason}.",
    )
    (node,) = (node for node in model.onnx.graph if node.domain == "tflite")
    assert [value.shape.numpy() for value in node.inputs] == [(1, 6, 6, 4), (7,)]
    outcome = simulated(model)
    assert outcome.macs == (36 + 9) * 4 * 36
    assert [layer.layer for layer in outcome.layers if layer.unit == "host" and layer.role == "operator"] == [
        "odd"
    ]


def test_a_pinned_batch_goes_on_past_an_unknown_operator(tmp_path):
    net = Net("int8")
    dynamic = {"shapeSignature": [-1, 6, 6, 4]}
    result = net.op(
        "Odd", net.data(1, 6, 6, 4, name="x", **dynamic), to=[net.tensor((1, 6, 6, 4), **dynamic)]
    )
    path = net.returns(convolved(net, result)).save(tmp_path)
    assert simulated(load(path, inputs={"x": [8, 6, 6, 4]})).macs == 8 * 36 * 4 * 36


def test_a_variable_that_a_subgraph_assigns_is_carried_too(tmp_path):
    net = Net()
    initialise_variable(net, np.zeros((1, 4), np.float32))
    inner = net.subgraph()
    total = add(
        inner, inner.op("READ_VARIABLE", variable(inner), to=[inner.tensor((1, 4))]), inner.data(1, 4)
    )
    inner.op("ASSIGN_VARIABLE", variable(inner), total, count=0)
    inner.returns(total)
    options = {"table": "StableHLOComposite", "decompositionSubgraphIndex": inner.number}
    model = load(net.returns(net.op("STABLEHLO_COMPOSITE", net.data(1, 4), **options)).save(tmp_path))
    assert model.onnx.graph.outputs[-1].name == "memory/next"


def test_an_option_without_an_onnx_equivalent_leaves_the_operator_unconverted(tmp_path):
    net = Net()
    net.returns(convolved(net, net.data(1, 6, 6, 4), activation=schema.ActivationFunctionType.SIGN_BIT))
    model = load(net.save(tmp_path))
    assert "its fused activation, number 5, is not known" in model.assumptions[0]
    assert operators(model) == ["CONV_2D"]


def test_detection_shapes_come_from_the_options(tmp_path):
    options = {"max_detections": 7, "max_classes_per_detection": 2, "num_classes": 3}
    options |= {"nms_score_threshold": 0.0, "nms_iou_threshold": 0.5}
    options |= {f"{axis}_scale": 10.0 for axis in "xyhw"}
    net = Net()
    inputs = net.data(1, 20, 4), net.data(1, 20, 3), net.fixed(20, 4, low=0.1)
    custom = list(flexbuffers.Dumps(options))
    net.returns(net.op("TFLite_Detection_PostProcess", *inputs, count=4, custom=custom))
    shapes = [value.shape.numpy() for value in load(net.save(tmp_path)).onnx.graph.outputs]
    assert shapes == [one.shape for one in run_litert(net.content(), net.feeds).values()]


def test_an_assigned_variable_is_carried_from_one_inference_to_the_next(tmp_path):
    net = Net()
    initialise_variable(net, np.zeros((1, 4), np.float32))
    before = net.op("READ_VARIABLE", variable(net), to=[net.tensor((1, 4))])
    recalled = net.op("FULLY_CONNECTED", before, *net.weights(4, 4), table="FullyConnected")
    total = add(net, recalled, net.data(1, 4, name="x"), to=[net.tensor(name="y")])
    net.op("ASSIGN_VARIABLE", variable(net), total, count=0)
    model = load(net.returns(total).save(tmp_path))
    first = run_onnx(model, [*net.feeds, np.zeros((1, 4), np.float32)])
    assert list(first) == ["y", "memory/next"]
    second = run_onnx(model, [*net.feeds, first["memory/next"]])
    assert_agree({"y": second["y"]}, run_litert(net.content(), net.feeds, inferences=2))
    assert simulated(model).macs == 16
    assert "resource variable" in model.assumptions[0]


@pytest.mark.parametrize(
    ("name", "macs"),
    [
        ("WHILE", 3 * 16),
        ("WHILE whose state grows", (1 + 2 + 4) * 16),
        ("LSTM", 2 * 6 * 4 * 5 * (4 + 5)),
        ("LSTM coupled", 2 * 6 * 3 * 5 * (4 + 5)),
        ("LSTM projected", 2 * 6 * (4 * 5 * (4 + 3) + 3 * 5)),
        ("SVDF", 3 * 2 * 6 * (4 + 5)),
    ],
)
def test_every_iteration_of_a_loop_is_counted(tmp_path, name, macs):
    assert simulated(load(example(name).save(tmp_path))).macs == macs


def test_only_the_first_signature_is_read_and_the_note_says_so(tmp_path):
    net = small_cnn()
    other = net.subgraph()
    other.returns(other.op("ABS", other.data(3)))
    net.model.signatureDefs = [
        schema.SignatureDefT([], [], key, at) for at, key in enumerate(("encode", "decode"))
    ]
    model = load(net.save(tmp_path))
    assert "Only the file's first signature 'encode' is read, and not 'decode'." in model.assumptions


def test_outputs_that_are_inputs_constants_or_named_alike(tmp_path):
    net = Net()
    data = net.data(3, name="x")
    twins = [net.op(kind, data, to=[net.tensor(name="y")]) for kind in ("ABS", "NEG")]
    model = load(net.returns([*twins, data, net.floats(2)]).save(tmp_path))
    results = list(run_onnx(model, net.feeds).values())
    np.testing.assert_array_equal(results[:3], [abs(net.feeds[0]), -net.feeds[0], net.feeds[0]])
    assert results[3].shape == (2,)


def test_blocked_weights_match_their_definition(tmp_path):
    net = Net()
    values, scales = (
        net.random.integers(-8, 8, (6, 64)),
        net.random.uniform(0.01, 0.1, (6, 2)).astype(np.float16),
    )
    weights = net.tensor((6, 64), "int4", buffer=net.buffer(packed(values, 4)))
    net.graph.tensors[weights].quantization = schema.QuantizationParametersT(
        detailsType=schema.QuantizationDetails.BlockwiseQuantization,
        details=schema.BlockwiseQuantizationT(net.constant(scales), -1, 32),
    )
    data = net.data(1, 3, 64)
    net.returns(net.op("FULLY_CONNECTED", data, weights, None, table="FullyConnected", keepNumDims=True))
    model = load(net.save(tmp_path))
    (actual,) = run_onnx(model, net.feeds).values()
    np.testing.assert_allclose(actual, net.feeds[0] @ (values * np.repeat(scales, 32, axis=1)).T, atol=1e-5)
    assert operators(model) == ["Reshape", "DequantizeLinear", "Gemm", "Reshape"]


def codes_in_the_deprecated_field_only(net):
    for code in net.model.operatorCodes:
        code.builtinCode = 0


def codes_in_the_current_field_only(net):
    for code in net.model.operatorCodes:
        code.deprecatedBuiltinCode = 0


def a_bias_with_a_wrong_axis_and_scale(net):
    quantisation = net.graph.tensors[net.graph.operators[0].inputs[2]].quantization
    quantisation.quantizedDimension, quantisation.scale = 3, quantisation.scale * 7


def weights_after_the_flatbuffer(net):
    tail, start = b"", 4096
    for buffer in net.model.buffers[1:]:
        buffer.offset, buffer.size = start + len(tail), len(buffer.data)
        tail, buffer.data = tail + buffer.data.tobytes(), None
    return net.content().ljust(start, b"\0") + tail


@pytest.mark.parametrize(
    "bend",
    [
        codes_in_the_deprecated_field_only,
        codes_in_the_current_field_only,
        a_bias_with_a_wrong_axis_and_scale,
        weights_after_the_flatbuffer,
    ],
)
def test_files_that_bend_the_format_read_the_same(tmp_path, bend):
    net = small_cnn()
    expected = run_litert(net.content(), net.feeds)
    (tmp_path / "bent.bin").write_bytes(bend(net) or net.content())
    assert_agree(run_onnx(load(tmp_path / "bent.bin"), net.feeds), expected, steps=1)


def in_batches(net, rank, *, depthwise=False, crops=(0, 1), stride=1):
    """Build a dilated convolution along one or two axes as TensorFlow writes it, with SPACE_TO_BATCH_ND."""
    blocks, kernel = [2, 3][-rank:], (1, 3, 3)[rank - 1 :][:2]
    image = net.data(1, *(8, 10)[-rank:], 4)
    value = net.op("SPACE_TO_BATCH_ND", image, blocks, [[2, 4], [3, 5]][-rank:])
    if rank == 1:
        value = net.op("RESHAPE", value, [3, 1, 6, 4])
    options = window((1, stride), (1, 1), VALID, RELU)
    if depthwise:
        weights = net.weights(1, *kernel, 4, axis=3)
        value = net.op("DEPTHWISE_CONV_2D", value, *weights, table="DepthwiseConv2D", **options)
    else:
        value = net.op("CONV_2D", value, *net.weights(4, *kernel, 4), table="Conv2D", **options)
    if rank == 1:
        value = net.op("RESHAPE", value, [3, -1, 4])
    return net.returns(net.op("BATCH_TO_SPACE_ND", value, blocks, [list(crops)] * rank)).declare_shapes()


@pytest.mark.parametrize("precision", ["float32", "int8"])
@pytest.mark.parametrize("rank", [1, 2])
@pytest.mark.parametrize(
    ("changes", "is_dilated"),
    [
        ({}, True),
        ({"depthwise": True, "crops": (1, 2)}, True),
        ({"crops": (4, 0)}, False),
        ({"stride": 2}, False),
    ],
)
def test_a_convolution_after_space_to_batch_becomes_a_dilated_convolution(
    tmp_path, precision, rank, changes, is_dilated
):
    net = in_batches(Net(precision), rank, **changes)
    model = load(net.save(tmp_path))
    assert_agree(run_onnx(model, net.feeds), run_litert(net.content(), net.feeds), steps=1)
    assert ([layer.op for layer in simulated(model).layers] == ["Conv"]) == is_dilated
