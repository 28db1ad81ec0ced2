"""The built-in passes, in the order in which each round runs them."""

from operator import attrgetter

from npusweep.frontend.freezing.canonical.form import to_canonical_form
from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.passes import dead_code, duplicates, fold_constants
from npusweep.frontend.freezing.passes.base import Pass, sweep
from npusweep.frontend.freezing.rules import (
    activations,
    affine,
    attention,
    chains,
    layer_norm,
    matmul,
    no_ops,
    pad_fusion,
    partial_shapes,
    projections,
    repeated_weights,
    scatter,
    training_mode,
    transposes,
    views,
)
from npusweep.frontend.freezing.settings import Level

_TRAINING = attrgetter("remove_training_ops")
_FOLDING = attrgetter("fold_constants")
_DEAD_CODE = attrgetter("remove_dead_code")
_SEQUENTIAL = attrgetter("optimize_sequential_ops")

REMOVE_TRAINING = Pass("remove_training_ops", _TRAINING, Level.BASIC, sweep(training_mode.RULES))
FUSE_PATTERNS = Pass(
    "fuse_patterns", _SEQUENTIAL, Level.EXTENDED, sweep([*layer_norm.RULES, *activations.RULES])
)

PASSES = (
    REMOVE_TRAINING,
    Pass("remove_unused", _DEAD_CODE, Level.BASIC, dead_code.remove_unused),
    Pass("fold_constants", _FOLDING, Level.BASIC, fold_constants.fold_constants),
    Pass("fold_partial_shapes", _FOLDING, Level.BASIC, sweep(partial_shapes.RULES)),
    Pass("remove_no_ops", _DEAD_CODE, Level.BASIC, sweep([*no_ops.RULES, *repeated_weights.RULES])),
    Pass("merge_duplicates", _DEAD_CODE, Level.BASIC, duplicates.merge_duplicates),
    Pass("cancel_transposes", _SEQUENTIAL, Level.BASIC, sweep(transposes.RULES)),
    Pass("merge_chains", _SEQUENTIAL, Level.BASIC, sweep([*views.RULES, *chains.RULES, *scatter.RULES])),
    FUSE_PATTERNS,
    Pass("fuse_padding", _SEQUENTIAL, Level.EXTENDED, sweep(pad_fusion.RULES), answers_for="Pad"),
    Pass(
        "fuse_scale_and_bias",
        _SEQUENTIAL,
        Level.EXTENDED,
        sweep([*affine.RULES, *attention.RULES]),
        answers_for="BatchNormalization",
    ),
    Pass("fuse_gemm", _SEQUENTIAL, Level.EXTENDED, sweep([*matmul.RULES, *projections.RULES])),
)


def recognise_patterns(scratch: Editor) -> None:
    """Bring a model to its canonical form, so that equal computations cost the same however they are spelled.

    The result has the right shapes and types, but may be neither valid ONNX nor equal in value. So this is
    only for a scratch copy that is lowered.
    """
    to_canonical_form(
        scratch, [step for step in PASSES if step.switch is _SEQUENTIAL and step is not FUSE_PATTERNS]
    )
