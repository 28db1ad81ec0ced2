"""A data-dependent size comes from `sizes`, samples or an upper bound. Without any, there is no figure."""

import json

import numpy as np
import pytest
from tflite_files import Net, run_litert

from npusweep import ModelError, freeze, load, lower
from npusweep.analysis.preparation.settings import Settings
from npusweep.analysis.preparation.steps import lower_model
from npusweep.sweep.config.resolved_sweep import read_sweep

COLUMNS = 8


def number(net, value):
    return net.constant(np.float32(value))


def found(net, to):
    net.op("WHERE", net.given(np.arange(20).reshape(4, 5) % 3 == 0), to=to)


# Each entry has a function that makes the tensor 'open' with that operator, the tensor's shape signature, and
# the number of elements at its upper bound.
MAKERS = {
    "RANGE": (
        lambda net, to: net.op("RANGE", number(net, 0), net.given(np.float32(600)), number(net, 1), to=to),
        [-1],
        None,
    ),
    "TILE": (lambda net, to: net.op("TILE", net.data(1, 4), net.given([30, 2]), to=to), [-1, -1], None),
    "FILL": (lambda net, to: net.op("FILL", net.given([30, 2]), number(net, 1), to=to), [-1, -1], None),
    "BROADCAST_TO": (
        lambda net, to: net.op("BROADCAST_TO", net.data(1, 4), net.given([30, 4]), to=to),
        [-1, 4],
        None,
    ),
    "RESHAPE": (lambda net, to: net.op("RESHAPE", net.data(24), net.given([6, 4]), to=to), [-1, -1], None),
    "PAD": (lambda net, to: net.op("PAD", net.data(3), net.given([[2, 9]]), to=to), [-1], None),
    "RESIZE_BILINEAR": (
        lambda net, to: net.op(
            "RESIZE_BILINEAR", net.data(1, 2, 2, 3), net.given([6, 10]), table="ResizeBilinear", to=to
        ),
        [1, -1, -1, 3],
        None,
    ),
    "SLICE": (
        lambda net, to: net.op("SLICE", net.data(50, 4), [10, 0], net.given([7, 4]), to=to),
        [-1, 4],
        160,
    ),
    "STRIDED_SLICE": (
        lambda net, to: net.op(
            "STRIDED_SLICE", net.data(50), [0], net.given([9]), [2], table="StridedSlice", to=to
        ),
        [-1],
        25,
    ),
    "TOPK_V2": (
        lambda net, to: net.op("TOPK_V2", net.data(50), net.given(5), to=[*to, net.tensor((), "int32")]),
        [-1],
        50,
    ),
    "UNIQUE": (
        lambda net, to: net.op(
            "UNIQUE",
            net.given(np.float32([3, 1, 3, 2, 1])),
            table="Unique",
            idxOutType=2,
            to=[*to, net.tensor((), "int32")],
        ),
        [-1],
        5,
    ),
    "WHERE": (found, [-1, 2], 40),
}


def open_tensor(net, signature, dtype=None, name="open"):
    return net.tensor([abs(size) for size in signature], dtype, name=name, shapeSignature=signature)


def with_product(net, source):
    """Finish the model with a matrix product that has `COLUMNS` MACs for each element of `source`."""
    flat = net.op("RESHAPE", net.op("CAST", source), [-1, 1], to=[net.tensor(name="flat")])
    result = net.op("FULLY_CONNECTED", flat, *net.weights(COLUMNS, 1), table="FullyConnected")
    return net.returns([result, source])


def model_of(kind, *, has_signature=True):
    net, (make, signature, _) = Net(), MAKERS[kind]
    result = open_tensor(net, signature if has_signature else [], "int64" if kind == "WHERE" else None)
    make(net, [result])
    return with_product(net, result)


def samples_of(net):
    return {net.graph.tensors[at].name: feed for at, feed in zip(net.graph.inputs, net.feeds, strict=True)}


@pytest.mark.parametrize("has_signature", [True, False])
@pytest.mark.parametrize("kind", MAKERS)
def test_pins_and_samples_give_the_size_that_litert_finds(tmp_path, kind, has_signature):
    net = model_of(kind, has_signature=has_signature)
    path, actual = net.save(tmp_path), run_litert(net.content(), net.feeds)["open"]
    frozen = freeze(load(path))
    graphs = {
        "pinned by `sizes`": lower(frozen, sizes={"open": actual.shape}),
        "measured on the sample": lower(frozen, samples=samples_of(net)),
        "measured": lower(load(path, samples=samples_of(net))),
    }
    for source, graph in graphs.items():
        assert graph.macs == actual.size * COLUMNS
        assert any(source in note and f"'open' {list(actual.shape)}" in note for note in graph.assumptions)


@pytest.mark.parametrize("has_signature", [True, False])
@pytest.mark.parametrize("kind", MAKERS)
def test_without_pins_or_samples_there_is_a_bound_or_no_figure(tmp_path, kind, has_signature):
    frozen = freeze(load(model_of(kind, has_signature=has_signature).save(tmp_path)))
    if bound := MAKERS[kind][2]:
        assert lower(frozen).macs == bound * COLUMNS
    else:
        with pytest.raises(
            ModelError, match=rf"'open' from {kind} depends on the .* `sizes: \{{open: \[.*SIZE"
        ):
            lower(frozen)


def test_a_sweep_takes_sizes_and_samples(tmp_path):
    net = model_of("RANGE")
    net.save(tmp_path)
    np.savez(tmp_path / "limits.npz", **{name: np.float32([5, 70, 9]) for name in samples_of(net)})
    entries = [{}, {"sizes": {"open": [600]}}, {"samples": "limits.npz"}]
    models = [{"path": "model.tflite", "name": f"m{at}", **entry} for at, entry in enumerate(entries)]
    (tmp_path / "sweep.yaml").write_text(json.dumps({"models": models}))
    (failed, _), (_, pinned), (record, sampled) = (
        lower_model(spec, "default", Settings(), verify=True)
        for spec in read_sweep(tmp_path / "sweep.yaml").models
    )
    assert "add `sizes: {open: [SIZE]}`" in failed.error
    assert (pinned.macs, sampled.macs) == (600 * COLUMNS, 70 * COLUMNS)
    assert any("sample 2, the largest of 3" in note for note in record.assumptions)


@pytest.mark.parametrize(
    ("kind", "sizes", "message"),
    [
        ("RANGE", {"open": [6, 1]}, r"it has 1 dimension\(s\), not 2"),
        ("RANGE", {"open": [-6]}, "a size is a whole number"),
        ("RANGE", {"open": [6], "opne": [6]}, "no tensor of that name"),
        ("RANGE", {"open": [6], "flat": [7, 1]}, r"the model makes it \[6, 1\]"),
        ("SLICE", {"flat": [8, 1]}, "Pin the size where it arises: 'open'"),
        ("SLICE", {"open": [41, 4]}, "gives at most 40 in dimension 0"),
        ("SLICE", {"open": [7, 3]}, "fixes dimension 1 at 4"),
        ("RESHAPE", {"open": [5, 5]}, "keeps the 24 elements"),
    ],
)
def test_a_wrong_pin_fails(tmp_path, kind, sizes, message):
    with pytest.raises(ModelError, match=message):
        lower(load(model_of(kind).save(tmp_path)), sizes=sizes)


def test_a_pin_that_a_later_operator_cannot_take_fails(tmp_path):
    net = model_of("RANGE")
    net.returns(net.op("ADD", net.graph.outputs[1], net.data(600), table="Add"))
    with pytest.raises(ModelError, match=r"`sizes` contradicts the model: .*ADD"):
        lower(load(net.save(tmp_path)), sizes={"open": [599]})


@pytest.mark.parametrize("version", [4, 5])
def test_a_detector_is_bounded_by_its_limit_and_measured_through_its_suppression(tmp_path, version):
    net = Net()
    corners = np.float32([[0, 0, 1, 1], [0, 0, 1, 1.1], [2, 2, 3, 3], [4, 4, 5, 5], [6, 6, 7, 7]])
    boxes, scores = net.given(corners), net.given(np.float32([0.9, 0.8, 0.7, 0.1, 0.6]))
    selected, count = open_tensor(net, [-1], "int32", "selected"), net.tensor((), "int32")
    settings = [net.constant(10), number(net, 0.5), number(net, 0.3), number(net, 0)][: version - 1]
    results = [selected, *[open_tensor(net, [-1], name="scores")] * (version - 4), count]
    net.op(f"NON_MAX_SUPPRESSION_V{version}", boxes, scores, *settings, to=results)
    valid = open_tensor(net, [-1], "int32")
    net.op("SLICE", selected, [0], net.op("RESHAPE", count, [1], to="int32"), to=[valid])
    model = load(with_product(net, valid).save(tmp_path))
    assert lower(freeze(model)).macs == 10 * COLUMNS
    actual = run_litert(net.content(), net.feeds)["open"]
    assert lower(model, samples=samples_of(net)).macs == actual.size * COLUMNS == 3 * COLUMNS


def test_samples_that_cannot_pass_a_custom_operator_say_so(tmp_path):
    net = Net()
    limit = net.op("Odd", net.data(1), to=[net.tensor((1,), "int32", name="odd")])
    bounded, unbounded = open_tensor(net, [-1], name="bounded"), open_tensor(net, [-1])
    net.op("SLICE", net.data(9), [0], limit, to=[bounded])
    obstacle = "because it follows Odd 'odd', which onnxruntime can't run."
    graph = lower(load(net.returns(bounded).save(tmp_path)), samples=samples_of(net))
    assert f"The samples can't show the shape of 'bounded', {obstacle}" in graph.assumptions
    net.op("TILE", net.data(2), limit, to=[unbounded])
    with pytest.raises(ModelError, match=f"shape of 'open', {obstacle} Or add `sizes"):
        lower(load(net.returns([bounded, unbounded]).save(tmp_path)), samples=samples_of(net))


def test_an_open_result_of_a_custom_operator_needs_a_pin_only_if_it_is_read(tmp_path):
    net = Net()
    result = net.op("Odd", net.data(3), to=[open_tensor(net, [-1, 2])])
    assert lower(load(net.returns(result).save(tmp_path))).macs == 0
    model = load(with_product(net, result).save(tmp_path))
    with pytest.raises(ModelError, match=r"`sizes: \{open: \[SIZE, 2\]\}`"):
        lower(model)
    assert lower(model, sizes={"open": [7, 2]}).macs == 14 * COLUMNS
