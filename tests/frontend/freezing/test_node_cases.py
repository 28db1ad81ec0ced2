"""The onnx package's test case for each operator still gives the published outputs after freezing."""

import warnings

import numpy as np
import onnx
import onnx_ir as ir
import pytest
from onnx.backend.test.case.node import collect_testcases
from onnx.reference import ReferenceEvaluator
from onnx_text import as_model, run
from sampling import sample

from npusweep.analysis.freeze import freeze

pytestmark = pytest.mark.filterwarnings("ignore")


def reference(proto, feed):
    return ReferenceEvaluator(proto).run(None, feed)


# For the cases with these name prefixes, the runner may miss the published outputs even before freezing. If
# it does, the frozen model is compared with that runner's outputs for the original model.
OWN_OUTPUTS = {
    # Single-precision Fourier sums leave up to 4e-4 where the exact result is 0.
    "test_dft": run,
    "test_stft": run,
    # onnxruntime can't be fed bfloat16 arrays, and the reference evaluator gives other numbers.
    "test_range_bfloat16_type_positive_delta_expanded": reference,
}


@pytest.fixture(scope="module")
def cases():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return collect_testcases(None)


def as_array(data):
    if isinstance(data, onnx.TensorProto):
        return onnx.numpy_helper.to_array(data)
    return np.asarray(data) if isinstance(data, np.generic) else data


def with_constants(case, first):
    """Turn the tensor inputs from index `first` on into initializers, and return the model and its feed."""
    proto = onnx.ModelProto()
    proto.CopyFrom(case.model)
    feed = {}
    for index, (value, data) in enumerate(zip(case.model.graph.input, case.data_sets[0][0], strict=True)):
        if first is not None and index >= first and value.type.HasField("tensor_type"):
            proto.graph.initializer.append(onnx.numpy_helper.from_array(as_array(data), value.name))
        else:
            feed[value.name] = as_array(data)
    return proto, feed


def agrees(got, wanted, case):
    if isinstance(wanted, list | tuple):
        return len(got) == len(wanted) and all(agrees(a, b, case) for a, b in zip(got, wanted, strict=True))
    if wanted is None or got is None:
        return got is wanted
    got, wanted = np.asarray(got), as_array(wanted)
    if got.shape != wanted.shape or wanted.dtype.kind in "OU":
        return np.array_equal(got, wanted)
    if got.dtype != wanted.dtype or wanted.dtype.kind in "biu":
        return got.dtype == wanted.dtype and np.array_equal(got, wanted)
    # For the 16-bit types, allow two units in the last place.
    rtol = max(case.rtol, {"float16": 2**-9, "bfloat16": 2**-6}.get(wanted.dtype.name, 0))
    return np.allclose(got.astype(float), wanted.astype(float), rtol, max(case.atol, 1e-6), equal_nan=True)


def reproduces(runner, proto, feed, case):
    try:
        outputs = runner(proto, feed)
    except Exception:
        return False
    return agrees(outputs, case.data_sets[0][1], case)


def is_valid(proto):
    try:
        onnx.checker.check_model(proto, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError):
        return False
    return True


def problem(case, proto, feed):
    frozen = freeze(as_model(proto), verify=False)
    result = ir.to_proto(frozen.model.onnx)
    if notes := [report.note for report in frozen.passes if report.status == "rolled_back"]:
        return notes[0]
    # The checker can't read some valid constants, such as a Pad's 32-bit axes.
    if not is_valid(result) and is_valid(proto):
        return "invalid"
    if [value.name for value in result.graph.output] != [value.name for value in proto.graph.output]:
        return "outputs renamed"
    applied = {report.name for report in frozen.passes if report.status == "applied"}
    if not applied:
        # No pass made an edit, so these are the case's own nodes.
        return None
    if any(report.status == "applied" for report in freeze(frozen.model, verify=False).passes):
        return "changes again"
    if "training" in case.name and "remove_training_ops" in applied:
        # The published outputs are those of training mode, which freezing removes on purpose.
        return None
    for start, runner in OWN_OUTPUTS.items():
        if case.name.startswith(start) and not reproduces(runner, proto, feed, case):
            return None if agrees(runner(result, feed), runner(proto, feed), case) else "differs"
    # onnxruntime lacks some types and opsets, so onnx's reference evaluator runs those cases.
    for runner in (run, reference):
        if reproduces(runner, result, feed, case):
            return None
        if reproduces(runner, proto, feed, case):
            return f"differs in {runner.__name__}"
    return "can't be judged"


@pytest.mark.slow
@pytest.mark.parametrize("first", [None, 1, 0], ids=["inputs", "later inputs constant", "all constant"])
def test_every_case_keeps_its_outputs(cases, first):
    chosen = [case for case in cases if first is None or len(case.model.graph.input) > first]
    assert len(chosen) > 500
    if first is not None:
        # Every case runs in its published form. Each choice of constant inputs runs on a third of them.
        chosen = sample(chosen, len(chosen) // 3, seed=first)
    problems = {case.name: problem(case, *with_constants(case, first)) for case in chosen}
    assert {name: found for name, found in problems.items() if found} == {}
