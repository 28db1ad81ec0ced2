"""Recognise spelled-out LayerNorm, GELU and HardSwish in an opset that has no operator for them."""

from npusweep.freezing.editor import Editor
from npusweep.freezing.passes.base import sweep
from npusweep.freezing.rules import activations, layer_norm
from npusweep.operators.table import OPERATORS

_OPSET_WITH_ALL = max(entry.since_opset for entry in OPERATORS.values())
_FUSE = sweep([*layer_norm.RULES, *activations.RULES])


def recognise_patterns(scratch: Editor) -> None:
    """The result is no longer valid ONNX of its opset, and is fit only for lowering."""
    opset = scratch.opset
    if opset < _OPSET_WITH_ALL:
        scratch.opset = _OPSET_WITH_ALL
        _FUSE(scratch)
        scratch.opset = opset
