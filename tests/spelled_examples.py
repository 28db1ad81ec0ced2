"""One node or more of each operator that is spelled out as others, with its MACs in closed form."""

from typing import NamedTuple

import ml_dtypes
import numpy as np
import onnx
from onnx import helper, numpy_helper

MS, NCHWC, NHWC = "com.microsoft", "com.microsoft.nchwc", "com.ms.internal.nhwc"


class Fed(NamedTuple):
    """An input of the graph. Any other operand is a weight."""

    array: np.ndarray


class Example(NamedTuple):
    op: str
    operands: tuple
    attributes: dict
    macs: int
    outputs: list[str]
    # The outputs' shapes, for an operator that onnxruntime can't run on a CPU.
    shapes: list[tuple] | None

    def model(self, symbolic_axes=slice(0)):
        domain, _, op_type = self.op.rpartition(".")
        names = ["" if operand is None else f"in{index}" for index, operand in enumerate(self.operands)]
        graph = helper.make_graph(
            [helper.make_node(op_type, names, self.outputs, "node", domain=domain, **self.attributes)],
            "example",
            [],
            [onnx.ValueInfoProto(name=name) for name in self.outputs if name],
        )
        if len(graph.output) == 4:
            # onnxruntime can't infer the type of an attention operator's scores.
            graph.output[3].type.tensor_type.elem_type = onnx.TensorProto.FLOAT
        for name, operand in zip(names, self.operands, strict=True):
            if isinstance(operand, Fed):
                shape = list(operand.array.shape)
                shape[symbolic_axes] = [f"size_{size}" for size in shape[symbolic_axes]]
                dtype = helper.np_dtype_to_tensor_dtype(operand.array.dtype)
                graph.input.append(helper.make_tensor_value_info(name, dtype, shape))
            elif operand is not None:
                graph.initializer.append(numpy_helper.from_array(np.asarray(operand), name))
        opset = 27 if self.op == "CausalConvWithState" else 23
        opsets = [helper.make_opsetid(*pair) for pair in (("", opset), (MS, 1), (NCHWC, 1), (NHWC, 19))]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10)

    @property
    def feed(self):
        return {f"in{index}": one.array for index, one in enumerate(self.operands) if isinstance(one, Fed)}


def example(op, *operands, macs=0, outputs=1, shapes=None, **attributes):
    names = [f"out{index}" for index in range(outputs)] if isinstance(outputs, int) else outputs
    return Example(op, operands, attributes, macs, names, shapes)


def ms(op, *operands, **settings):
    return example(f"{MS}.{op}", *operands, **settings)


def w(*shape, dtype="float32"):
    return np.ones(shape, dtype)


def x(*shape, dtype="float32"):
    return Fed(w(*shape, dtype=dtype))


def u8(*shape):
    return w(*shape, dtype="uint8")


def i8(*shape):
    return w(*shape, dtype="int8")


def ids(*shape, dtype="int32"):
    return x(*shape, dtype=dtype)


SCALE, ZERO = np.float32(0.1), np.uint8(1)
SZ = (SCALE, ZERO)
STRIDED = {"kernel_shape": [3, 3], "strides": [2, 2]}
# A 9×7 image of 4 channels, under 5 filters of 3×3 at a stride of 2, gives 4×3 pixels.
CONV_MACS = 4 * 3 * 5 * 4 * 9
IMAGE, FILTERS, FEATURES = (1, 9, 7, 4), (5, 4, 3, 3), [(1, 4, 3, 5)]
QUANTISED_CONV = (Fed(u8(*IMAGE)), *SZ, u8(*FILTERS), *SZ, *SZ, w(5, dtype="int32"))

CONVOLUTIONS = [
    ms("FusedConv", x(1, 4, 9, 7), w(*FILTERS), w(5), activation="Relu", macs=CONV_MACS, **STRIDED),
    ms("FusedConv", x(1, 4, 9, 7), w(*FILTERS), None, x(1, 5, 4, 3), macs=CONV_MACS, **STRIDED),
    ms(
        "FusedConv",
        x(2, 4, 9),
        w(4, 1, 3),
        group=4,
        activation="Clip",
        activation_params=[0.0, 6.0],
        macs=2 * 4 * 7 * 3,
    ),
    ms("NhwcConv", x(*IMAGE), w(5, 3, 3, 4), macs=CONV_MACS, shapes=FEATURES, **STRIDED),
    ms(
        "NhwcFusedConv",
        x(*IMAGE),
        w(*FILTERS),
        w(5),
        x(*FEATURES[0]),
        activation="Relu",
        macs=CONV_MACS,
        shapes=FEATURES,
        **STRIDED,
    ),
    ms("NhwcMaxPool", Fed(u8(*IMAGE)), **STRIDED),
    ms("QLinearConv", *QUANTISED_CONV, channels_last=1, macs=CONV_MACS, **STRIDED),
    ms("QLinearConv", Fed(u8(1, 4, 9, 7)), *QUANTISED_CONV[1:], macs=CONV_MACS, **STRIDED),
    example(
        f"{NHWC}.Conv", x(*IMAGE), w(*FILTERS), activation="Relu", macs=CONV_MACS, shapes=FEATURES, **STRIDED
    ),
    example(f"{NHWC}.QLinearConv", *QUANTISED_CONV, macs=CONV_MACS, shapes=FEATURES, **STRIDED),
    example(f"{NHWC}.ConvTranspose", x(1, 4, 3, 5), w(*FILTERS), macs=CONV_MACS, shapes=[IMAGE], **STRIDED),
    example(
        f"{NHWC}.QLinearConvTranspose",
        Fed(u8(1, 4, 3, 5)),
        *QUANTISED_CONV[1:-1],
        macs=CONV_MACS,
        shapes=[IMAGE],
        **STRIDED,
    ),
    example(f"{NHWC}.QLinearAveragePool", Fed(u8(*IMAGE)), *SZ, *SZ, shapes=[(1, 4, 3, 4)], **STRIDED),
    *(
        example(f"{NHWC}.{pool}Pool", x(*IMAGE), shapes=[(1, 4, 3, 4)], **STRIDED)
        for pool in ("Average", "Max", "Lp")
    ),
    *(
        example(f"{NHWC}.Global{pool}Pool", x(*IMAGE), shapes=[(1, 1, 1, 4)])
        for pool in ("Average", "Max", "Lp")
    ),
    example(f"{NHWC}.BatchNormalization", x(*IMAGE), *[w(4)] * 4, shapes=[IMAGE]),
    example(f"{NHWC}.InstanceNormalization", x(*IMAGE), w(4), w(4), shapes=[IMAGE]),
    example(f"{NHWC}.LRN", x(*IMAGE), size=3, shapes=[IMAGE]),
    example(f"{NHWC}.DepthToSpace", x(*IMAGE), blocksize=2, shapes=[(1, 18, 14, 1)]),
    example(f"{NHWC}.SpaceToDepth", x(1, 8, 6, 3), blocksize=2, shapes=[(1, 4, 3, 12)]),
    example(f"{NHWC}.Resize", x(*IMAGE), None, np.float32([1, 2, 2, 1]), shapes=[(1, 18, 14, 4)]),
    # Only some processors have these, so the optimiser's own output is tested too.
    example(
        f"{NCHWC}.Conv",
        x(1, 16, 9, 7),
        w(32, 16, 3, 3),
        w(32),
        x(1, 32, 4, 3),
        activation="Relu",
        macs=12 * 32 * 16 * 9,
        shapes=[(1, 32, 4, 3)],
        **STRIDED,
    ),
    *(
        example(f"{NCHWC}.{pool}Pool", x(1, 16, 9, 7), shapes=[(1, 16, 4, 3)], **STRIDED)
        for pool in ("Average", "Max")
    ),
    *(
        example(f"{NCHWC}.Global{pool}Pool", x(1, 16, 9, 7), shapes=[(1, 16, 1, 1)])
        for pool in ("Average", "Max")
    ),
    example(f"{NCHWC}.Upsample", x(1, 16, 9, 7), scales=[1, 1, 2, 3], shapes=[(1, 16, 18, 21)]),
    example(f"{NCHWC}.ReorderInput", x(1, 9, 7, 16), channels_last=1, shapes=[(1, 16, 9, 7)]),
    example(f"{NCHWC}.ReorderOutput", x(1, 16, 9, 7), channels=5, channels_last=1, shapes=[(1, 9, 7, 5)]),
]

# 2×3 rows of 64, onto 24 columns.
ROWS, PRODUCT, PRODUCT_MACS = x(2, 3, 64), [(2, 3, 24)], 6 * 64 * 24
BLOCKS = {"K": 64, "block_size": 32}
FOUR_BITS = (u8(24, 2, 16), w(24, 2))
EXPERTS = (x(2, 3, 32), x(6, 4))

PRODUCTS = [
    ms(
        "FusedGemm",
        x(64, 6),
        w(24, 64),
        w(24),
        transA=1,
        transB=1,
        activation="LeakyRelu",
        activation_alpha=0.1,
        macs=PRODUCT_MACS,
    ),
    ms("FusedMatMul", ROWS, w(64, 24), alpha=0.5, macs=PRODUCT_MACS),
    ms("FusedMatMul", x(2, 64, 3), x(2, 24, 64), transA=1, transB=1, macs=PRODUCT_MACS),
    ms(
        "FusedMatMul",
        x(3, 5, 2, 64),
        x(24, 5, 2, 64),
        transBatchA=1,
        transBatchB=1,
        transB=1,
        macs=5 * PRODUCT_MACS,
    ),
    ms("FusedMatMul", x(64), w(24, 64), transA=1, transB=1, macs=64 * 24),
    ms("TransposeMatMul", ROWS, w(24, 64), transB=1, macs=PRODUCT_MACS),
    ms("FusedMatMulActivation", ROWS, w(64, 24), activation="Softmax", macs=PRODUCT_MACS, shapes=PRODUCT),
    ms("GemmFastGelu", ROWS, w(64, 24), w(24), macs=PRODUCT_MACS, shapes=PRODUCT),
    ms("GemmFloat8", x(6, 64), w(24, 64), transB=1, activation="RELU", macs=PRODUCT_MACS, shapes=[(6, 24)]),
    ms("DynamicQuantizeMatMul", ROWS, u8(64, 24), *SZ, w(24), macs=PRODUCT_MACS),
    ms(
        "MatMulIntegerToFloat",
        Fed(u8(2, 3, 64)),
        u8(64, 24),
        SCALE,
        SCALE,
        ZERO,
        ZERO,
        w(24),
        macs=PRODUCT_MACS,
    ),
    ms("MatMulInteger16", x(6, 64, dtype="int16"), w(64, 24, dtype="int16"), macs=PRODUCT_MACS),
    ms(
        "QOrderedMatMul",
        Fed(i8(2, 3, 64)),
        SCALE,
        i8(64, 24),
        SCALE,
        SCALE,
        w(24),
        macs=PRODUCT_MACS,
        shapes=PRODUCT,
    ),
    *(
        ms("MatMulNBits", ROWS, u8(24, 2, 4 * bits), w(24, 2), bits=bits, N=24, macs=PRODUCT_MACS, **BLOCKS)
        for bits in (2, 4, 8)
    ),
    ms(
        "MatMulNBits",
        x(3, 50),
        *FOUR_BITS,
        u8(24, 1),
        None,
        w(24),
        K=50,
        N=24,
        block_size=32,
        macs=3 * 50 * 24,
    ),
    ms("MatMulNBits", ROWS, u8(0, 2, 16), w(24, 2), N=24, **BLOCKS),
    ms(
        "MatMulNBitsMlp",
        ROWS,
        ROWS,
        w(64),
        *FOUR_BITS,
        None,
        *FOUR_BITS,
        N=24,
        activation="silu",
        outputs=2,
        macs=2 * PRODUCT_MACS,
        shapes=[*PRODUCT, (2, 3, 64)],
        **BLOCKS,
    ),
    ms(
        "MatMulNBitsQkv",
        ROWS,
        None,
        w(64),
        *FOUR_BITS,
        None,
        *[u8(8, 2, 16), w(8, 2), w(8)] * 2,
        Nq=24,
        Nkv=8,
        outputs=3,
        macs=6 * 64 * 40,
        shapes=[*PRODUCT, (2, 3, 8), (2, 3, 8)],
        **BLOCKS,
    ),
    ms("MatMulBnb4", ROWS, u8(768), w(48), N=24, quant_type=1, macs=PRODUCT_MACS, **BLOCKS),
    ms(
        "MatMulBlockQuantizedFp4Weight", ROWS, u8(24, 32), u8(24, 4), SCALE, macs=PRODUCT_MACS, shapes=PRODUCT
    ),
    ms(
        "MatMulBlockQuantizedFp8Weight",
        ROWS,
        w(24, 64, dtype=ml_dtypes.float8_e4m3fn),
        w(24, 1),
        macs=PRODUCT_MACS,
        shapes=PRODUCT,
    ),
    # Six tokens each choose two of four experts, which widen 32 channels to 48.
    ms("MoE", *EXPERTS, w(4, 48, 32), w(4, 48), w(4, 32, 48), w(4, 32), k=2, macs=12 * 2 * 32 * 48),
    ms(
        "MoE",
        *EXPERTS,
        w(4, 96, 32),
        None,
        w(4, 32, 48),
        k=2,
        activation_type="swiglu",
        swiglu_fusion=1,
        macs=12 * 3 * 32 * 48,
    ),
    ms(
        "MoE",
        *EXPERTS,
        w(4, 48, 32),
        None,
        w(4, 32, 48),
        None,
        w(4, 48, 32),
        k=2,
        activation_type="silu",
        macs=12 * 3 * 32 * 48,
        shapes=[(2, 3, 32)],
    ),
    ms(
        "QMoE",
        *EXPERTS,
        u8(4, 96, 16),
        w(4, 96),
        None,
        u8(4, 32, 24),
        w(4, 32),
        k=2,
        activation_type="swiglu",
        swiglu_fusion=1,
        macs=12 * 3 * 32 * 48,
    ),
]

SAME = [(2, 3, 64)]
POINTWISE = [
    ms("Gelu", ROWS),
    ms("BiasGelu", ROWS, w(64)),
    ms("FastGelu", ROWS, w(64)),
    ms("QuickGelu", ROWS, alpha=1.0),
    ms("ScaledSiLU", ROWS),
    ms("QOrderedGelu", Fed(i8(2, 3, 64)), SCALE, SCALE, shapes=SAME),
    ms("SwiGLU", ROWS, shapes=[(2, 3, 32)]),
    ms("SwiGLU", ROWS, ROWS, shapes=SAME),
    ms("BiasSplitGelu", ROWS, w(64), shapes=[(2, 3, 32)]),
    ms("BiasAdd", ROWS, w(64), ROWS, shapes=SAME),
    ms("BiasDropout", ROWS, w(64), ROWS, shapes=SAME),
    ms("BiasSoftmax", ROWS, x(2, 1, 64), axis=2, is_inner_broadcast=1, shapes=SAME),
    ms("GatedAdd", ROWS, ROWS, x(2, 3, 1)),
    ms("GatedAdd", ROWS, ROWS, x(2, 3, 8), w(8, 1), macs=6 * 8, shapes=SAME),
    ms("QLinearWhere", x(3, 1, dtype="bool"), Fed(u8(2, 3, 64)), *SZ, u8(64), *SZ, *SZ),
    ms("QLinearReduceMean", Fed(u8(2, 3, 64)), *SZ, *SZ, axes=[1], keepdims=0, shapes=[(2, 64)]),
    ms("GatherND", ROWS, w(5, 2, dtype="int64")),
    ms("Trilu", ROWS, upper=0),
    example("MemcpyFromHost", ROWS),
    example("MemcpyToHost", ROWS),
]

SUM_TOO = ["out0", "", "", "out3"]
TABLES = (w(50, 16), w(12, 16), w(2, 16), w(16), w(16))
NORMALISATIONS_AND_EMBEDDINGS = [
    example("SimplifiedLayerNormalization", ROWS, w(64), outputs=2),
    example("SimplifiedLayerNormalization", ROWS, w(3, 64), axis=1, outputs=2),
    ms("SkipLayerNormalization", ROWS, ROWS, w(64), w(64), w(64), outputs=SUM_TOO),
    ms("SkipLayerNormalization", ROWS, x(3, 64), w(64)),
    ms("SkipSimplifiedLayerNormalization", ROWS, ROWS, w(64), outputs=SUM_TOO),
    ms("QOrderedLayerNormalization", Fed(i8(2, 3, 64)), SCALE, w(64), w(64), SCALE, shapes=SAME),
    ms("GatedRMSNorm", ROWS, w(16), ROWS),
    ms("GroupNorm", x(*IMAGE), w(4), w(4), groups=2, activation=1, shapes=[IMAGE]),
    ms(
        "SkipGroupNorm",
        x(*IMAGE),
        w(4),
        w(4),
        x(1, 4),
        w(4),
        groups=2,
        activation=0,
        outputs=2,
        shapes=[IMAGE] * 2,
    ),
    ms(
        "GatherBlockQuantized",
        w(50, 64, dtype=ml_dtypes.int4),
        ids(2, 3),
        w(50, 2, dtype="float16"),
        block_size=32,
    ),
    *(
        ms("GatherBlockQuantized", u8(50, 8 * bits), ids(2, 3), w(50, 2), block_size=32, bits=bits)
        for bits in (2, 4, 8)
    ),
    ms(
        "GatherBlockQuantized",
        w(64, 50, dtype=ml_dtypes.uint4),
        ids(3),
        w(2, 50),
        block_size=32,
        gather_axis=1,
        quantize_axis=0,
    ),
    ms("TorchEmbedding", w(50, 64), ids(2, 3, dtype="int64"), shapes=SAME),
    ms("EmbedLayerNormalization", ids(2, 3), ids(2, 3), *TABLES, ids(2, 3), outputs=3),
    ms(
        "EmbedLayerNormalization", ids(2, 3), None, *TABLES[:2], None, *TABLES[3:], None, ids(1, 3), outputs=2
    ),
    ms(
        "QEmbedLayerNormalization",
        ids(2, 3),
        ids(2, 3),
        *(table.astype("uint8") for table in TABLES),
        ids(2, 3),
        *[SCALE] * 5,
        *[ZERO] * 5,
        outputs=2,
    ),
    ms("RelativePositionBias", w(32, 4), np.int64(5), np.int64([5]), max_distance=8, shapes=[(1, 4, 5, 5)]),
    example("RotaryEmbedding", x(2, 4, 3, 16), w(9, 8), w(9, 8), ids(2, 3, dtype="int64")),
    example("RotaryEmbedding", ROWS, x(2, 3, 4), x(2, 3, 4), num_heads=4, rotary_embedding_dim=8),
    ms("RotaryEmbedding", ROWS, ids(2, 3, dtype="int64"), w(9, 8), w(9, 8)),
    ms("RotaryEmbedding", x(2, 4, 3, 16), ids(1, dtype="int64"), w(9, 8), w(9, 8), interleaved=1),
    ms(
        "MRotaryEmbedding",
        ROWS,
        ids(3, 2, 3, dtype="int64"),
        w(9, 8),
        w(9, 8),
        num_heads=4,
        mrope_section=[4, 2, 2],
    ),
    ms("GemmaRotaryEmbedding", x(2, 3, 16), *[x(2, 4, 3, 16)] * 4, outputs=2, shapes=[(2, 4, 3, 16)] * 2),
]


def attention_macs(keys, queries=3, value_size=16, batch=2):
    """Of four heads of 16."""
    return batch * 4 * queries * keys * (16 + value_size)


def grouped(before, total, tokens=3, packed=False, then=(), batch=1, cache="float32", **settings):
    """Four heads that share two of keys and values. `before` is the length of the past, if there is one."""
    projections = (
        [x(batch, tokens, 128), None, None] if packed else [x(batch, tokens, n) for n in (64, 32, 32)]
    )
    past = None if before is None else x(batch, 2, before, 16, dtype=cache)
    lengths = (Fed(np.full(batch, total - 1, np.int32)), np.int32(total))
    settings = {"outputs": 3, "macs": attention_macs(total, tokens, batch=batch), **settings}
    return ms(
        "GroupQueryAttention",
        *projections,
        past,
        past,
        *lengths,
        *then,
        num_heads=4,
        kv_num_heads=2,
        **settings,
    )


ANGLES = (w(20, 8), w(20, 8))
PROJECTION_MACS, PAST = 6 * 64 * 192, x(2, 4, 5, 16)
ATTENTION = [
    example(
        "Attention",
        x(2, 4, 3, 16),
        x(2, 2, 7, 16),
        x(2, 2, 7, 8),
        x(3, 7),
        macs=attention_macs(7, value_size=8),
    ),
    example(
        "Attention",
        ROWS,
        x(2, 3, 32),
        x(2, 3, 32),
        None,
        *[x(2, 2, 5, 16)] * 2,
        q_num_heads=4,
        kv_num_heads=2,
        softcap=9.0,
        outputs=4,
        macs=attention_macs(8),
    ),
    example(
        "Attention", *[x(2, 4, 3, 16)] * 3, None, *[x(2, 4, 0, 16)] * 2, outputs=3, macs=attention_macs(3)
    ),
    grouped(None, 3, batch=2),
    grouped(0, 3),
    grouped(5, 8),
    grouped(5, 6, tokens=1, batch=2, packed=True, then=ANGLES, do_rotary=1),
    grouped(
        5,
        8,
        then=(*ANGLES, ids(1, 3, dtype="int64"), x(1, 1, 3, 8), w(4)),
        do_rotary=1,
        qk_output=2,
        outputs=4,
    ),
    grouped(20, 6, tokens=1),
    grouped(
        5,
        6,
        tokens=1,
        then=(*[None] * 5, w(1), w(1)),
        cache="int8",
        k_quant_type="PER_TENSOR",
        v_quant_type="PER_TENSOR",
        kv_cache_bit_width=8,
    ),
    grouped(5, 8, then=(*[None] * 7, w(16), w(16)), shapes=[(1, 3, 64), (1, 2, 8, 16), (1, 2, 8, 16)]),
    ms(
        "MultiHeadAttention",
        ROWS,
        x(2, 7, 64),
        x(2, 7, 32),
        w(160),
        ids(2, 7),
        num_heads=4,
        macs=attention_macs(7, value_size=8),
    ),
    ms(
        "MultiHeadAttention",
        ROWS,
        ROWS,
        ROWS,
        None,
        None,
        x(1, 4, 3, 8),
        PAST,
        PAST,
        num_heads=4,
        outputs=4,
        macs=attention_macs(8),
    ),
    ms("MultiHeadAttention", ROWS, PAST, PAST, num_heads=4, macs=attention_macs(5)),
    ms("MultiHeadAttention", x(2, 3, 4, 3, 16), num_heads=4, macs=attention_macs(3), shapes=SAME),
    ms("MultiHeadAttention", ROWS, x(2, 7, 4, 2, 16), num_heads=4, macs=attention_macs(7), shapes=SAME),
    ms(
        "DecoderMaskedMultiHeadAttention",
        *[x(2, 1, 64)] * 3,
        None,
        None,
        PAST,
        PAST,
        np.int32([2]),
        num_heads=4,
        past_present_share_buffer=1,
        outputs=3,
        macs=attention_macs(3, queries=1),
    ),
    ms(
        "SparseAttention",
        ROWS,
        x(2, 3, 32),
        x(2, 3, 32),
        *[x(2, 2, 16, 16)] * 2,
        np.int32([[0, 1]]),
        np.int32([[0]]),
        np.int32(3),
        ids(2),
        num_heads=4,
        kv_num_heads=2,
        sparse_block_size=16,
        outputs=3,
        macs=attention_macs(3),
        shapes=[*SAME, *[(2, 2, 16, 16)] * 2],
    ),
    ms("Attention", ROWS, w(64, 192), w(192), ids(2), num_heads=4, macs=PROJECTION_MACS + attention_macs(3)),
    ms(
        "Attention",
        ROWS,
        w(64, 160),
        w(160),
        num_heads=4,
        qkv_hidden_sizes=[64, 64, 32],
        macs=6 * 64 * 160 + attention_macs(3, value_size=8),
    ),
    ms(
        "Attention",
        ROWS,
        w(64, 192),
        w(192),
        None,
        x(2, 2, 4, 5, 16),
        num_heads=4,
        outputs=2,
        macs=PROJECTION_MACS + attention_macs(8),
    ),
    ms(
        "Attention",
        ROWS,
        w(64, 192),
        w(192),
        num_heads=4,
        outputs=2,
        macs=PROJECTION_MACS + attention_macs(3),
    ),
    ms(
        "Attention",
        ROWS,
        w(64, 192),
        num_heads=4,
        do_rotary=1,
        macs=PROJECTION_MACS + attention_macs(3),
        shapes=SAME,
    ),
    ms(
        "DecoderMaskedSelfAttention",
        x(2, 1, 64),
        w(64, 192),
        w(192),
        None,
        x(2, 2, 4, 9, 16),
        None,
        np.int32([4]),
        num_heads=4,
        past_present_share_buffer=1,
        outputs=2,
        macs=2 * 64 * 192 + attention_macs(5, queries=1),
        shapes=[(2, 1, 64), (2, 2, 4, 9, 16)],
    ),
    ms(
        "QAttention",
        Fed(u8(2, 3, 64)),
        u8(64, 192),
        w(192),
        SCALE,
        SCALE,
        ids(2),
        ZERO,
        ZERO,
        x(2, 2, 4, 5, 16),
        num_heads=4,
        outputs=2,
        macs=PROJECTION_MACS + attention_macs(8),
    ),
    ms(
        "QOrderedAttention",
        Fed(i8(2, 3, 64)),
        *[SCALE] * 4,
        *[i8(64, 64)] * 3,
        *[SCALE] * 3,
        *[w(64)] * 3,
        *[SCALE] * 3,
        num_heads=4,
        macs=PROJECTION_MACS + attention_macs(3),
        shapes=SAME,
    ),
    ms(
        "GatedRelativePositionBias",
        ROWS,
        w(64),
        x(1, 4, 3, 3),
        w(16, 8),
        w(8),
        w(1, 4, 1, 1),
        num_heads=4,
        macs=6 * 64 * 8,
        shapes=[(2, 4, 3, 3)],
    ),
    ms(
        "PagedAttention",
        x(6, 128),
        None,
        None,
        *[x(9, 256, 2, 16)] * 2,
        ids(3),
        ids(2),
        ids(2, 4),
        num_heads=4,
        kv_num_heads=2,
        outputs=3,
        shapes=[(6, 64), *[(9, 256, 2, 16)] * 2],
    ),
]

# For each token, a head meets its state of 16×8 once to write it, and once for each reading.
STATE_MACS, LINEAR = 6 * 16 * 8, (ROWS, x(2, 3, 32), x(2, 3, 16))
RECURRENCES = [
    ms(
        "DynamicQuantizeLSTM",
        x(5, 2, 3),
        u8(2, 3, 16),
        u8(2, 4, 16),
        w(2, 32),
        *[None] * 4,
        w(2),
        u8(2),
        w(2),
        u8(2),
        hidden_size=4,
        direction="bidirectional",
        outputs=3,
        macs=2 * 5 * 2 * 16 * 7,
    ),
    ms(
        "CausalConvWithState",
        x(2, 8, 5),
        w(8, 1, 4),
        w(8),
        x(2, 8, 3),
        activation="silu",
        outputs=2,
        macs=2 * 8 * 5 * 4,
    ),
    ms(
        "CausalConvWithState",
        x(2, 5, 8),
        w(8, 1, 4),
        channels_last=1,
        dilation=2,
        outputs=2,
        macs=2 * 8 * 5 * 4,
    ),
    ms(
        "LinearAttention",
        *LINEAR,
        q_num_heads=4,
        kv_num_heads=2,
        update_rule="linear",
        outputs=2,
        macs=(2 + 4) * STATE_MACS,
    ),
    ms(
        "LinearAttention",
        *LINEAR,
        x(2, 2, 16, 8),
        x(2, 3, 2),
        x(2, 3, 2),
        q_num_heads=4,
        kv_num_heads=2,
        outputs=2,
        macs=(2 + 2 + 4) * STATE_MACS,
    ),
    example("CausalConvWithState", x(2, 8, 5), w(8, 1, 4), None, x(2, 8, 3), outputs=2, macs=2 * 8 * 5 * 4),
    ms(
        "VarlenCausalConvWithState",
        x(5, 8),
        w(8, 1, 4),
        np.int32([0, 2, 5]),
        None,
        x(2, 8, 3),
        outputs=2,
        macs=8 * 5 * 4,
    ),
    ms(
        "GatedDeltaNet",
        *[x(2, 3, 2, 16)] * 2,
        x(2, 3, 4, 8),
        None,
        *[x(2, 3, 4)] * 2,
        x(2, 4, 8, 16),
        outputs=2,
        macs=3 * 4 * STATE_MACS,
    ),
    ms(
        "GatedDeltaNet",
        *[x(6, 2, 16)] * 2,
        x(6, 4, 8),
        np.int32([0, 2, 6]),
        *[x(6, 4)] * 2,
        outputs=2,
        macs=3 * 4 * STATE_MACS,
    ),
    ms(
        "GatedDeltaNet",
        x(6, 96),
        None,
        None,
        None,
        *[x(6, 4)] * 2,
        x(2, 4, 8, 16),
        outputs=2,
        macs=3 * 4 * STATE_MACS,
    ),
    ms("LinearAttentionGate", x(2, 3, 4), w(4), w(4), x(2, 3, 4), outputs=2),
]

EXAMPLES = [*CONVOLUTIONS, *PRODUCTS, *POINTWISE, *NORMALISATIONS_AND_EMBEDDINGS, *ATTENTION, *RECURRENCES]
