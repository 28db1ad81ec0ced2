"""The operator table's entries for the composite operators, each with its expansion."""

from functools import partial

from npusweep.ir.operators.entry import Operator
from npusweep.ir.operators.expansions import (
    attention_layers,
    convolutions,
    embeddings,
    experts,
    matrix_products,
    normalisations,
    pointwise,
    projected_attention,
    recurrences,
    rotary,
)
from npusweep.ir.operators.expansions.attention_layers import MultiHeadInputs
from npusweep.ir.operators.expansions.expander import Expansion

# The indices of the weight and the bias among a quantised convolution's inputs.
_QUANTISED_CONV = (3, 8)

_STANDARD: dict[str, Expansion] = {
    "Attention": attention_layers.standard_attention,
    "RotaryEmbedding": rotary.standard_rotary_embedding,
    "CausalConvWithState": recurrences.causal_conv_with_state,
    # onnxruntime puts these in the standard domain, though onnx doesn't define them.
    "MemcpyFromHost": partial(pointwise.renamed, "Identity"),
    "MemcpyToHost": partial(pointwise.renamed, "Identity"),
    "SimplifiedLayerNormalization": normalisations.simplified_layer_norm,
}

_MICROSOFT: dict[str, Expansion] = {
    # Convolutions and pools
    "FusedConv": convolutions.fused_conv,
    "NhwcConv": convolutions.nhwc_conv,
    "NhwcFusedConv": convolutions.nhwc_fused_conv,
    "NhwcMaxPool": partial(convolutions.channels_last, "MaxPool", ()),
    "QLinearConv": partial(convolutions.quantised, "Conv", _QUANTISED_CONV),
    # Matrix products
    "FusedGemm": matrix_products.fused_gemm,
    "FusedMatMul": matrix_products.fused_matmul,
    "FusedMatMulActivation": matrix_products.fused_matmul,
    "TransposeMatMul": matrix_products.fused_matmul,
    "GemmFastGelu": matrix_products.gemm_fast_gelu,
    "GemmFloat8": matrix_products.gemm_float8,
    "DynamicQuantizeMatMul": matrix_products.dynamic_quantize_matmul,
    "MatMulIntegerToFloat": matrix_products.matmul_integer_to_float,
    "MatMulInteger16": matrix_products.matmul_integer_16,
    "QOrderedMatMul": matrix_products.ordered_matmul,
    "MatMulNBits": matrix_products.matmul_n_bits,
    "MatMulNBitsMlp": matrix_products.matmul_n_bits_mlp,
    "MatMulNBitsQkv": matrix_products.matmul_n_bits_qkv,
    "MatMulBnb4": matrix_products.matmul_bnb4,
    "MatMulBlockQuantizedFp4Weight": partial(matrix_products.matmul_float_blocks, "FLOAT4E2M1", 5),
    "MatMulBlockQuantizedFp8Weight": partial(matrix_products.matmul_float_blocks, "FLOAT8E4M3FN", 4),
    "MoE": experts.mixture,
    "QMoE": experts.quantised_mixture,
    # Activations, biases and gates
    "Gelu": pointwise.gelu,
    "BiasGelu": pointwise.gelu,
    "FastGelu": pointwise.gelu,
    "QOrderedGelu": partial(pointwise.first_input_only, "Gelu"),
    "QuickGelu": pointwise.quick_gelu,
    "ScaledSiLU": pointwise.silu,
    "SwiGLU": pointwise.swiglu,
    "BiasSplitGelu": pointwise.bias_split_gelu,
    "BiasAdd": pointwise.bias_add,
    "BiasDropout": pointwise.bias_dropout,
    "BiasSoftmax": pointwise.bias_softmax,
    "GatedAdd": pointwise.gated_add,
    "QLinearWhere": pointwise.quantised_where,
    "QLinearReduceMean": partial(convolutions.quantised, "ReduceMean", ()),
    # Normalisations
    "SkipLayerNormalization": normalisations.skip_layer_norm,
    "SkipSimplifiedLayerNormalization": normalisations.skip_simplified_layer_norm,
    "QOrderedLayerNormalization": normalisations.ordered_layer_norm,
    "GatedRMSNorm": normalisations.gated_rms_norm,
    "GroupNorm": normalisations.group_norm,
    "SkipGroupNorm": normalisations.skip_group_norm,
    # Embeddings
    "GatherBlockQuantized": embeddings.gather_block_quantized,
    "TorchEmbedding": embeddings.torch_embedding,
    "EmbedLayerNormalization": embeddings.embed_layer_norm,
    "QEmbedLayerNormalization": partial(embeddings.embed_layer_norm, quantised=True),
    "RelativePositionBias": embeddings.relative_position_bias,
    "RotaryEmbedding": rotary.rotary_embedding,
    "MRotaryEmbedding": rotary.rotary_embedding,
    "GemmaRotaryEmbedding": rotary.gemma_rotary_embedding,
    # Attention
    "Attention": projected_attention.attention,
    "DecoderMaskedSelfAttention": projected_attention.attention,
    "QAttention": projected_attention.quantised_attention,
    "QOrderedAttention": projected_attention.ordered_attention,
    "GatedRelativePositionBias": projected_attention.gated_relative_position_bias,
    "MultiHeadAttention": partial(
        attention_layers.multi_head_attention, MultiHeadInputs(bias=3, masks=(4, 5), past=6, past_length=8)
    ),
    "DecoderMaskedMultiHeadAttention": partial(
        attention_layers.multi_head_attention, MultiHeadInputs(bias=10, masks=(3, 4), past=5, past_length=7)
    ),
    "GroupQueryAttention": attention_layers.group_query_attention,
    "SparseAttention": attention_layers.sparse_attention,
    "PagedAttention": attention_layers.paged_attention,
    # Recurrences
    "DynamicQuantizeLSTM": recurrences.dynamic_quantize_lstm,
    "CausalConvWithState": recurrences.causal_conv_with_state,
    "VarlenCausalConvWithState": recurrences.packed_causal_conv,
    "GatedDeltaNet": recurrences.gated_delta_net,
    "LinearAttention": recurrences.linear_attention,
    "LinearAttentionGate": recurrences.linear_attention_gate,
    # onnxruntime's versions of operators that ONNX standardised later
    **{op: partial(pointwise.renamed, op) for op in ("GatherND", "Trilu")},
}

_POOLS = ("AveragePool", "MaxPool", "GlobalAveragePool", "GlobalMaxPool")

_BLOCKED: dict[str, Expansion] = {
    "Conv": convolutions.blocked_conv,
    "Upsample": convolutions.blocked_upsample,
    "ReorderInput": convolutions.reorder_input,
    "ReorderOutput": convolutions.reorder_output,
    **{op: partial(pointwise.renamed, op) for op in _POOLS},
}

_CHANNELS_LAST: dict[str, Expansion] = {
    **{
        op: partial(convolutions.channels_last, op, (1, 2, 3, 4))
        for op in (
            *("Conv", "ConvTranspose", *_POOLS, "LpPool", "GlobalLpPool"),
            *("BatchNormalization", "InstanceNormalization", "LRN", "DepthToSpace", "SpaceToDepth"),
        )
    },
    "QLinearConv": partial(convolutions.channels_last, "Conv", _QUANTISED_CONV),
    "QLinearConvTranspose": partial(convolutions.channels_last, "ConvTranspose", _QUANTISED_CONV),
    "QLinearAveragePool": partial(convolutions.channels_last, "AveragePool", ()),
    # This Resize has channels-last scales and sizes too, so it needs no Transposes.
    "Resize": partial(pointwise.renamed, "Resize"),
}

EXPANDED_OPERATORS = {
    prefix + op: Operator(expansion=expansion)
    for prefix, expansions in (
        ("", _STANDARD),
        ("com.microsoft.", _MICROSOFT),
        (f"{convolutions.BLOCKED_DOMAIN}.", _BLOCKED),
        ("com.ms.internal.nhwc.", _CHANNELS_LAST),
    )
    for op, expansion in expansions.items()
}
