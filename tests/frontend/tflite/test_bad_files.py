"""Damaged, compiled and oversized TFLite files fail with an error that names the cause."""

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from tflite_examples import EXAMPLES
from tflite_files import Net, small_cnn

from npusweep import ModelError, load
from npusweep.frontend.loading import tflite_file


def refused(path, cause):
    with pytest.raises(ModelError, match=rf"{path.name}: .*{cause}"):
        load(path)


def test_a_truncated_file_is_refused(tmp_path):
    content, path = small_cnn().content(), tmp_path / "cut.tflite"
    for size in range(1, len(content) - 8, 7):
        path.write_bytes(content[:size])
        refused(path, "TFLite")


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["conv", "LSTM projected", "STRIDED_SLICE", "WHILE", "sparse weights (3, 2)"]
)
def test_a_flipped_byte_gives_a_model_or_an_error(tmp_path, name):
    net = Net()
    content, path = net.returns(EXAMPLES[name][0](net)).content(), tmp_path / "flipped.tflite"
    causes = []
    for _ in range(120):
        damaged = bytearray(content)
        damaged[net.random.integers(len(content))] ^= 1 << net.random.integers(8)
        path.write_bytes(damaged)
        try:
            load(path)
        except ModelError as error:
            causes.append(str(error))
    assert len(causes) > 10
    assert all(cause.startswith(f"{path}: ") for cause in causes)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\0" * 40, "not a TFLite model, or its start is damaged"),
        (b"<!DOCTYPE html>", "not a TFLite model but a web page"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
    ],
)
def test_another_file_by_that_name(tmp_path, content, cause):
    (tmp_path / "m.tflite").write_bytes(content)
    refused(tmp_path / "m.tflite", cause)


@pytest.mark.parametrize(("kind", "compiler"), [("ethos-u", "Vela"), ("edgetpu-custom-op", "the Edge TPU")])
def test_a_compiled_file_asks_for_the_original(tmp_path, kind, compiler):
    net = small_cnn()
    net.returns(net.op(kind, net.graph.outputs[0]))
    refused(net.save(tmp_path), f"compiled by {compiler}.* give the original")


@pytest.mark.parametrize(
    ("part", "field", "value", "cause"),
    [
        ("weights", "shape", [4, 3, 3, 4], "takes 144 bytes, but it holds 108"),
        ("weights", "shape", [4, 3, 9, 1], "'features'.* don't fit an input of"),
        ("weights", "buffer", 99, "refers to buffer 99"),
        ("weights", "buffer", 0, "nothing before it produces"),
        ("image", "shape", [1] * 65, "65 dimensions, over the limit of 64"),
        ("image", "shape", [2**20] * 4, "over the limit of 1,099,511,627,776 elements"),
        ("image", "shape", [1, -6, 6, 3], "negative size"),
        ("operator", "inputs", [0, 99], "operator 0 of subgraph 0 refers to tensor 99"),
        ("operator", "inputs", [0], "CONV_2D 'features'.* lacks input 1"),
        ("operator", "opcodeIndex", 9, "has operator code 9 of 3"),
        ("options", "strideH", 0, r"its strides \[0, 1\]"),
    ],
)
def test_a_contradiction_is_named(tmp_path, part, field, value, cause):
    net = small_cnn()
    operator, tensors = net.graph.operators[0], net.graph.tensors
    parts = {
        "image": tensors[0],
        "weights": tensors[1],
        "operator": operator,
        "options": operator.builtinOptions,
    }
    setattr(parts[part], field, value)
    refused(net.save(tmp_path), cause)


def test_constants_far_larger_than_the_file_are_not_made(tmp_path):
    net = Net()
    sparse = net.tensor((2**18, 2**18), buffer=net.buffer(b"1234"), sparsity=schema.SparsityParametersT())
    refused(net.returns(net.op("DENSIFY", sparse)).save(tmp_path), "256 times the file's size")
    net = Net()
    refused(net.returns(net.op("ABS", net.state(2**18, 2**18))).save(tmp_path), "256 times the file's size")


def test_tables_that_share_one_long_vector_are_not_read_over_and_over(tmp_path):
    class Shared(schema.OperatorT):
        offset = None

        def Pack(self, builder):
            self.offset = self.offset or super().Pack(builder)
            return self.offset

    net = small_cnn()
    net.graph.operators = [Shared(0, np.zeros(5000, np.int32), [0])] * 5000
    refused(net.save(tmp_path), "its tables overlap")


def calls(net, depth, copies):
    """Add `depth` nested subgraphs, in which each graph calls the next one `copies` times."""
    graphs = [net, *(net.subgraph() for _ in range(depth))]
    for graph in graphs:
        result = graph.data(3)
        for _ in range(0 if graph is graphs[-1] else copies):
            callee = {"decompositionSubgraphIndex": graph.number + 1}
            result = graph.op("STABLEHLO_COMPOSITE", result, table="StableHLOComposite", **callee)
        graph.returns(result)
    return net


def test_nesting_is_limited(tmp_path):
    load(calls(Net(), 24, 1).save(tmp_path))
    refused(calls(Net(), 25, 1).save(tmp_path), "deeper than the limit of 24 levels")
    net = calls(Net(), 2, 1)
    net.model.subgraphs[1].operators[0].builtinOptions2.decompositionSubgraphIndex = 1
    refused(net.save(tmp_path), "subgraph 1 calls itself")


def test_calls_that_multiply_are_refused_before_they_are_inlined(tmp_path):
    refused(calls(Net(), 20, 3).save(tmp_path), "with its subgraphs inlined.* limit of 500,000 nodes")


@pytest.mark.parametrize(("limit", "cause"), [(2, "has 3 operators"), (5, "as ONNX")])
def test_the_node_limit_holds_before_and_after_conversion(tmp_path, monkeypatch, limit, cause):
    monkeypatch.setattr(tflite_file, "MAX_NODES", limit)
    refused(small_cnn().save(tmp_path), f"{cause}.* over the limit of {limit} nodes")


def test_a_cause_is_never_in_pythons_own_words(tmp_path):
    net = Net()
    net.returns(net.op("SPACE_TO_BATCH_ND", net.data(1, 4, 4, 2), [0, 2], [[0, 0], [0, 0]]))
    refused(net.save(tmp_path), r"its inputs, of \[1, 4, 4, 2\], \[2\], \[2, 2\], don't fit each other")
    net = Net()
    net.returns(net.op("ADD", net.data(3), net.data(4), table="Add"))
    refused(net.save(tmp_path), r"as ONNX's Add, it can't take inputs of \[3\], \[4\]\.")


def test_a_custom_operator_excuses_only_the_sizes_that_follow_from_it(tmp_path):
    def after_custom(kind, inputs):
        net = Net()
        shapeless = net.op("Odd", net.data(3))
        return net.returns([shapeless, net.op(kind, *inputs(net, shapeless))]).save(tmp_path)

    excused = load(after_custom("RESHAPE", lambda net, odd: (net.op("ABS", odd), [2, 2])))
    assert "because its inputs' sizes are known only at run time" in excused.assumptions[1]
    refused(after_custom("RESHAPE", lambda net, odd: (net.data(3), [2, 2])), r"\[3\] can't be reshaped")
    refused(after_custom("CONV_2D", lambda net, odd: (odd,)), "it lacks input 1")
