"""The built-in passes, in the order in which each round runs them."""

from operator import attrgetter

from npusweep.frontend.freezing.canonical.form import to_canonical_form
from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.passes import dead_code, duplicates, fold_constants
from npusweep.frontend.freezing.passes.base import FreezingPass, rule_runner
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

REMOVE_TRAINING = FreezingPass(
    "remove_training_ops", _TRAINING, Level.BASIC, rule_runner(training_mode.RULES)
)
FUSE_PATTERNS = FreezingPass(
    "fuse_patterns", _SEQUENTIAL, Level.EXTENDED, rule_runner([*layer_norm.RULES, *activations.RULES])
)

PASSES = (
    REMOVE_TRAINING,
    FreezingPass("remove_unused", _DEAD_CODE, Level.BASIC, dead_code.remove_unused),
    FreezingPass("fold_constants", _FOLDING, Level.BASIC, fold_constants.fold_constants),
    FreezingPass("fold_partial_shapes", _FOLDING, Level.BASIC, rule_runner(partial_shapes.RULES)),
    FreezingPass(
        "remove_no_ops", _DEAD_CODE, Level.BASIC, rule_runner([*no_ops.RULES, *repeated_weights.RULES])
    ),
    FreezingPass("merge_duplicates", _DEAD_CODE, Level.BASIC, duplicates.merge_duplicates),
    FreezingPass("cancel_transposes", _SEQUENTIAL, Level.BASIC, rule_runner(transposes.RULES)),
    FreezingPass(
        "merge_chains", _SEQUENTIAL, Level.BASIC, rule_runner([*views.RULES, *chains.RULES, *scatter.RULES])
    ),
    FUSE_PATTERNS,
    FreezingPass(
        "fuse_padding", _SEQUENTIAL, Level.EXTENDED, rule_runner(pad_fusion.RULES), expected_to_remove="Pad"
    ),
    FreezingPass(
        "fuse_scale_and_bias",
        _SEQUENTIAL,
        Level.EXTENDED,
        rule_runner([*affine.RULES, *attention.RULES]),
        expected_to_remove="BatchNormalization",
    ),
    FreezingPass("fuse_gemm", _SEQUENTIAL, Level.EXTENDED, rule_runner([*matmul.RULES, *projections.RULES])),
)


def recognise_patterns(scratch: Editor) -> None:
    """Bring a model to its canonical form, so that equal computations get the same time however exported.

    The result has the right shapes and types, but may be invalid ONNX and may compute other values. Use this
    only on a scratch copy that is about to be lowered.
    """
    to_canonical_form(
        scratch, [step for step in PASSES if step.switch is _SEQUENTIAL and step is not FUSE_PATTERNS]
    )
