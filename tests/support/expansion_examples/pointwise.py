"""Examples of activations, normalisations and embeddings."""

import ml_dtypes
import numpy as np

from expansion_examples.operands import (
    ROWS,
    SAME,
    SCALE,
    SZ,
    ZERO,
    Fed,
    example,
    i8,
    ids,
    ms,
    u8,
    w,
    x,
)

IMAGE = (1, 9, 7, 4)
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
