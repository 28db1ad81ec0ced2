"""Ask QNN to prepare a model for a Hexagon, and read which operators it left to the CPU."""

import re
from pathlib import Path

import onnx

from npusweep.analysis.vendors.answer import CompilerAnswer
from npusweep.analysis.vendors.driver_process import DriverRun
from npusweep.analysis.vendors.onnx_files import write_onnx_files
from npusweep.analysis.vendors.question import Question, offered
from npusweep.analysis.vendors.verdict import VendorVerdict
from npusweep.errors import ModelError

# QNN's number for one chip with each version of the Hexagon: the QCS6490, SM8550, SM8650 and SM8750.
_SOC_MODELS = {"v68": 35, "v73": 43, "v75": 57, "v79": 69}
# onnxruntime's types of the activations and the weights. A model that isn't quantised runs in fp16.
_TYPES = {
    "int8": ("QUInt8", "QUInt8"),
    "w8a16": ("QUInt16", "QUInt8"),
    "w4a8": ("QUInt8", "QInt4"),
    "w4a16": ("QUInt16", "QInt4"),
    "int16": ("QUInt16", "QInt16"),
    "fp16": None,
}
_OLDEST_OPSET = 13
_ON_NPU = "EPContext"
_NO_WORK = frozenset((_ON_NPU, "Constant", "Identity"))
_CONVERSIONS = frozenset(("QuantizeLinear", "DequantizeLinear"))
_ERROR_PREFIX = re.compile(r"^\[ONNXRuntimeError\] : \d+ : \w+ : ")
_STATED_ERROR = re.compile(r"Failed to (finalize|compose) QNN graph\W+\w", re.IGNORECASE)


def ask(question: Question) -> CompilerAnswer:
    target = question.target
    soc_model = offered(_SOC_MODELS, target.chip, "target")
    types = offered(_TYPES, target.precision, "precision")
    files = write_onnx_files(question.model, question.folder)
    _raise_opset(question.folder / "model.onnx")
    run = question.run(
        soc_model=soc_model,
        htp_arch=int(target.chip.removeprefix("v")),
        types=None if files.is_quantised else types,
        samples=files.samples,
    )
    if run.exception:
        raise ModelError(f"onnxruntime could not quantise the model: {' '.join(run.exception.split())}")
    if "error" in run.facts:
        return CompilerAnswer(VendorVerdict(question.release, compiles=False, message=_refusal(run)))
    context = question.folder / "context.onnx"
    # No context is written if QNN takes no operator at all.
    path = context if context.exists() else question.folder / run.facts["model"]
    on_cpu = cpu_operators(onnx.load(path, load_external_data=False).graph)
    return CompilerAnswer(VendorVerdict(question.release, True, on_cpu))


def _raise_opset(path: Path) -> None:
    """Convert an old model, whose poolings onnxruntime would not quantise. An opset is a matter of export."""
    model = onnx.load(path, load_external_data=False)
    if any(one.domain == "" and one.version < _OLDEST_OPSET for one in model.opset_import):
        try:
            onnx.save(onnx.version_converter.convert_version(model, _OLDEST_OPSET), path)
        except (RuntimeError, onnx.version_converter.ConvertError) as error:
            raise ModelError(f"ONNX can't convert the model to opset {_OLDEST_OPSET}: {error}") from None


def _refusal(run: DriverRun) -> str:
    """Return the reason for which QNN refused the graph. Raises `ModelError` if something else failed."""
    error = " ".join(_ERROR_PREFIX.sub("", run.facts["error"]).split())
    if _STATED_ERROR.match(error) is None:
        raise ModelError(f"onnxruntime failed before QNN gave a verdict: {error}")
    return error


def cpu_operators(graph: onnx.GraphProto) -> tuple[str, ...]:
    """Return the operators that lie outside the parts which QNN compiled.

    A conversion counts only if it lies between two of those parts. Any other is at the graph's edge, unpacks
    a weight, or belongs to an operator that is counted.
    """
    from_npu: set[str] = set()
    to_npu: set[str] = set()
    for node in graph.node:
        if node.op_type == _ON_NPU or (node.op_type in _CONVERSIONS and node.input[0] in from_npu):
            from_npu.update(node.output)
    for node in reversed(graph.node):
        if node.op_type == _ON_NPU or (node.op_type in _CONVERSIONS and node.output[0] in to_npu):
            to_npu.update(node.input)
    between = from_npu & to_npu
    return tuple(
        node.op_type
        for node in graph.node
        if (node.output[0] in between if node.op_type in _CONVERSIONS else node.op_type not in _NO_WORK)
    )
