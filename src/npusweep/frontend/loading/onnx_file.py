"""Parse a file as an ONNX model, or explain why it isn't an ONNX model."""

import logging
import re
from pathlib import Path

import onnx
import onnx_ir as ir
from google.protobuf.message import DecodeError

from npusweep.errors import ModelError
from npusweep.frontend.loading.files import read_bytes
from npusweep.frontend.loading.graph_limits import check_graph_size, too_deep
from npusweep.frontend.loading.model_sources import TFLITE_SUFFIX
from npusweep.frontend.loading.proto_copy import copy_without_large_weights

MIN_IR_VERSION = 3
MIN_OPSET = 7

# The kinds of file that people pass by mistake: a pattern for the file's first bytes, and what to tell the
# user.
_OTHER_FORMATS = {
    rb"version https://git-lfs": "a Git LFS pointer, not the model itself; fetch it with `git lfs pull`",
    rb"PK\x03\x04": "not an ONNX model but a zip archive, such as a PyTorch checkpoint; export it to ONNX",
    rb"....ORTM": "not an ONNX model but one in onnxruntime's own format; use the .onnx that it came from",
    rb"\x89HDF": "not an ONNX model but an HDF5 file, such as a Keras model; export it to ONNX",
    rb"\x1f\x8b": "not an ONNX model but a gzip archive; unpack it",
    rb"(?i)\s*<(!doctype|html)": "not an ONNX model but a web page; download the raw file",
}
_IR_VERSION_TAG = b"\x08"  # the protobuf tag of `ir_version`, with which an ONNX file starts

# onnx-ir logs warnings to stderr about faults that the loader then reports as errors, so silence its logger.
logging.getLogger("onnx_ir.serde").addHandler(logging.NullHandler())


def read_proto(path: Path) -> onnx.ModelProto:
    """Parse a file, leaving its external weights unread."""
    return parse_proto(read_bytes(path), path)


def parse_proto(content: bytes, path: Path) -> onnx.ModelProto:
    """Parse a file's bytes as an ONNX model. Raise `ModelError` that says what the file is, if it is not.

    Only the content decides the format. The suffix of `path` is used to word the error for ONNX or for
    TFLite.
    """
    is_named_tflite = path.suffix.lower() == TFLITE_SUFFIX
    for start, cause in _OTHER_FORMATS.items():
        if re.match(start, content, re.DOTALL):
            worded = cause.replace("an ONNX", "a TFLite").replace("to ONNX", "to TFLite")
            raise ModelError(f"the file is {worded if is_named_tflite else cause}.")
    try:
        proto = onnx.ModelProto.FromString(content)
    except DecodeError as failure:
        if content.startswith(_IR_VERSION_TAG) and "MaxDepth" in str(failure):
            raise too_deep("the graph") from None
        proto = onnx.ModelProto()
    if proto.HasField("graph") and proto.opset_import:
        return proto
    if proto.HasField("graph") and 0 < proto.ir_version < MIN_IR_VERSION:
        return proto  # so old that it has no opsets; `check_ir_version` refuses it
    if is_named_tflite:
        raise ModelError(
            f"the file is not a TFLite model, or its start is damaged: its {len(content):,} bytes lack "
            "the identifier TFL3."
        )
    if content.startswith(_IR_VERSION_TAG):
        raise ModelError(
            f"the file starts like an ONNX model but is truncated or damaged ({len(content):,} bytes); "
            "copy or export it again."
        )
    raise ModelError("the file is not an ONNX model.")


def deserialize(proto: onnx.ModelProto, *, copy: bool = False) -> ir.Model:
    """Check a proto's size and convert it to onnx-ir. The two share their weights unless `copy` is set."""
    check_graph_size(proto)
    proto, weights = copy_without_large_weights(proto) if copy else (proto, {})
    if proto.graph.sparse_initializer:
        name = proto.graph.sparse_initializer[0].values.name
        raise ModelError(f"the weight '{name}' is stored sparse, which is not supported; export it dense.")
    try:
        model = ir.serde.deserialize_model(proto)
    except ir.serde.SerdeError as failure:
        raise ModelError(f"the graph is invalid: {root_cause(failure)}") from None
    for name, tensor in weights.items():
        model.graph.initializers[name].const_value = tensor
    return model


def root_cause(failure: BaseException) -> str:
    """Return the message of the innermost exception. onnx-ir wraps an error once per level of the model."""
    while failure.__cause__ is not None:
        failure = failure.__cause__
    return str(failure)


def check_ir_version(model: ir.Model) -> None:
    _check_version("IR version", model.ir_version, MIN_IR_VERSION, onnx.IR_VERSION)


def check_opset(model: ir.Model) -> None:
    if "" not in model.opset_imports:
        if any(node.domain == "" for node in model.graph.all_nodes()):
            raise ModelError("the model imports no opset of standard ONNX operators.")
        # Classical machine-learning models import only ai.onnx.ml, but later steps expect a standard opset.
        model.opset_imports[""] = MIN_OPSET
    _check_version("opset", model.opset_imports[""], MIN_OPSET, onnx.defs.onnx_opset_version())


def _check_version(what: str, version: int, oldest: int, newest: int) -> None:
    if not oldest <= version <= newest:
        remedy = "export it again or use onnx.version_converter" if version < oldest else "upgrade onnx"
        raise ModelError(f"{what} {version} is outside the supported {oldest} to {newest}; {remedy}.")
