import math

import numpy as np
import onnx
import onnx_ir as ir
import onnxruntime
import pytest

from npusweep import freeze, load, lower, simulate
from npusweep.errors import ModelError

SOURCE = "builtin:yolo_detector"
STRIDES = {"p3": 8, "p4": 16, "p5": 32}
HEADS = [f"{part}_{level}" for level in STRIDES for part in ("box", "class")]
# At two FLOPs per MAC, this count matches the 8.7 GFLOPs that are published for YOLOv8n.
MACS_AT_640 = 4_371_993_600


def run(image):
    """Run the detector, and return its output and its heads' results by name."""
    proto = ir.to_proto(load(SOURCE, keep_dynamic=True).onnx)
    proto.graph.output.extend(onnx.ValueInfoProto(name=name) for name in HEADS)
    session = onnxruntime.InferenceSession(proto.SerializeToString())
    names = ["detections", *HEADS]
    return dict(zip(names, session.run(names, {"images": image.astype(np.float32)}), strict=True))


def decoded(results):
    for level, stride in STRIDES.items():
        boxes, classes = results[f"box_{level}"][0], results[f"class_{level}"][0]
        for row, column in np.ndindex(boxes.shape[1:]):
            odds = np.exp(boxes[:, row, column].reshape(4, 16))
            left, top, right, bottom = odds @ np.arange(16) / odds.sum(axis=1)
            box = (
                column + 0.5 + (right - left) / 2,
                row + 0.5 + (bottom - top) / 2,
                left + right,
                top + bottom,
            )
            yield [*(stride * side for side in box), *(1 / (1 + np.exp(-classes[:, row, column])))]


def test_the_output_is_the_heads_decoded():
    results = run(np.random.default_rng(0).normal(size=(1, 3, 64, 96)))
    np.testing.assert_allclose(results["detections"][0].T, list(decoded(results)), rtol=1e-4, atol=1e-4)


def test_every_head_follows_the_image_at_about_unit_scale():
    first, second = map(run, np.random.default_rng(0).normal(size=(2, 1, 3, 160, 160)))
    for head in HEADS:
        assert 0.2 < first[head].std() < 2
        assert (first[head] - second[head]).std() > 0.1 * first[head].std()


@pytest.mark.parametrize(
    ("pins", "height", "width", "assumed"),
    [
        ({}, 640, 640, ["'height' as 640, 'width' as 640."]),
        ({"dims": {"height": 384}}, 384, 640, ["'width' as 640."]),
        ({"dims": {"height": 320, "width": 32}}, 320, 32, []),
        ({"inputs": {"images": [1, 3, 96, 160]}}, 96, 160, []),
    ],
)
def test_pins_replace_the_default_size_and_the_anchors_become_constants(pins, height, width, assumed):
    model = load(SOURCE, **pins)
    assert [assumption.split(": ")[1] for assumption in model.assumptions] == assumed
    frozen = freeze(model, verify=False)
    graph = frozen.model.onnx.graph
    assert list(graph.outputs[0].shape) == [1, 84, sum(height * width // s**2 for s in STRIDES.values())]
    assert not {node.op_type for node in graph} & {"Shape", "Range"}
    assert set(HEADS) <= {value.name for node in graph for value in node.outputs}
    result = simulate(lower(frozen), "rk3588")
    # Freezing leaves the largest anchor grids unfolded to keep the file small, so check the simulated layers
    # instead of the graph.
    assert not [layer.layer for layer in result.layers if "anchors" in layer.layer]
    assert result.macs * 640**2 == MACS_AT_640 * height * width


def test_the_size_stays_free_when_asked():
    model = load(SOURCE, keep_dynamic=True)
    assert [str(dim) for dim in model.onnx.graph.inputs[0].shape] == ["1", "3", "height", "width"]
    assert model.assumptions == ()


@pytest.mark.parametrize("size", [0, 300])
def test_a_size_at_which_the_levels_do_not_meet_is_refused(size):
    with pytest.raises(ModelError, match=f"yolo_detector: 'width' is pinned to {size}, .* multiple of 32"):
        load(SOURCE, inputs={"images": [1, 3, 320, size]})


def test_it_has_the_parameters_of_yolov8n():
    weights = load(SOURCE).onnx.graph.initializers.values()
    assert sum(math.prod(weight.shape) for weight in weights) == 3_151_904


def test_it_verifies_as_equal():
    assert freeze(load(SOURCE, dims={"height": 96, "width": 64}), verify=True).verification.verdict == "equal"
