toolchain: AI SDK 2.0.4, with the limits of instruction set ISA0
operators: [Conv, ConvTranspose, Gemm, MatMul, MaxPool, AveragePool, GlobalAveragePool, GlobalMaxPool, Relu, Clip,
  LeakyRelu, Add, Sum, BatchNormalization, resize, Concat, Pad, SpaceToDepth]
limits:
  convolution:
    max_kernel: [16, 16]
    max_stride: [8, 8]
    constant_weights: true
  matmul: {constant_weights: true}
  pooling:
    max_kernel: [8, 8]
    max_stride: [8, 8]
  Clip:
    ranges:
    - [0, 6]
    - [0, null]
fusion: [activation, scale, pool, pad, concat, depthwise-pointwise]
provenance:
  fusion: 'assumed: ReLU and its kin fuse, as DPUCZDX8G_ISA0_B1600_MAX says; the rest is the compiler''s'
  limits: 'published: Xilinx/Vitis-AI, target_factory, DPUCZDX8G_ISA0_B2304_MAX_BG2, and AMD PG338 3.4, Features'
  limits.Clip: 'published: AMD UG1414 2.5, Currently Supported Operators, which lists ReLU and ReLU6 alone'
  limits.matmul: 'assumed: a product runs as a convolution, which has constant weights'
  operators: 'assumed: DPUCZDX8G_ISA0_B1600_MAX''s engines, as ONNX operators'
