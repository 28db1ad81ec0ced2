"""Examples of convolutions and pools."""

import numpy as np

from expansion_examples.operands import (
    NCHWC,
    NHWC,
    SZ,
    Fed,
    example,
    ms,
    u8,
    w,
    x,
)

STRIDED = {"kernel_shape": [3, 3], "strides": [2, 2]}
# Five 3×3 filters at a stride of 2 turn a 9×7 image of 4 channels into 4×3 pixels.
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
    # onnxruntime has NCHWc kernels only on some CPUs, so other tests also cover its optimiser's own output.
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
