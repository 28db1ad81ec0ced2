"""List the cases in which LiteRT's kernels ignore part of what a TFLite file specifies.

The converted model computes what the kernels compute, and not what the file specifies.
"""

# The only operators whose kernels apply a fused TANH. Other kernels can only clamp their output, and ignore
# TANH.
APPLY_TANH = frozenset(
    {"BIDIRECTIONAL_SEQUENCE_LSTM", "FULLY_CONNECTED", "LSTM", "SVDF", "UNIDIRECTIONAL_SEQUENCE_LSTM"}
)

# The operators whose kernels copy, select or average the stored integers without requantising them, even if
# the input and output have different scales.
_NEVER_RESCALE = (
    "AVERAGE_POOL_2D BATCH_TO_SPACE_ND BROADCAST_TO DEPTH_TO_SPACE DYNAMIC_UPDATE_SLICE EXPAND_DIMS GATHER "
    "GATHER_ND MAXIMUM MAX_POOL_2D MINIMUM PAD PADV2 RESHAPE RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR "
    "REVERSE_V2 SELECT SELECT_V2 SLICE SPACE_TO_BATCH_ND SPACE_TO_DEPTH SPLIT SPLIT_V SQUEEZE STRIDED_SLICE "
    "TILE TOPK_V2 TRANSPOSE"
)
NEVER_RESCALE = frozenset(_NEVER_RESCALE.split())
