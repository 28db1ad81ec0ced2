toolchain: RKNN-Toolkit2 2.3.2
operators: [Conv, ConvTranspose, Gemm, MatMul, MaxPool, AveragePool, GlobalAveragePool, GlobalMaxPool, Relu, Clip,
  LeakyRelu, PRelu, Sigmoid, Tanh, HardSigmoid, HardSwish, Add, Sub, Sum, Mul, BatchNormalization, resize, Concat,
  Split, Slice, Pad, Transpose, Softmax, LayerNormalization, RMSNormalization, MeanVarianceNormalization, Gelu,
  Swish, Mish, Elu, Softplus, LSTM, GRU, Gather, Div, Pow, Min, Max, Where, Expand, Tile, Hardmax, ReduceSum]
limits:
  Conv:
    max_kernel: [31, 31]
    max_stride: [7, 7]
    max_dilation: 31
    max_padding: 15
  depthwise:
    max_kernel: [8, 8]
    max_stride: [7, 7]
  ConvTranspose:
    max_kernel: [31, 31]
    strides: [1, 2, 4, 8]
  pooling:
    max_kernel: [7, 7]
    max_stride: [8, 8]
    ceil_mode: false
  resize:
    resizes:
    - modes: [nearest, linear]
      scales: [2, 3, 4, 5, 6, 7, 8]
  Slice: {max_step: 1}
  Softmax:
    axes: [channels, width]
  activation_product: {max_depth: 8192}
  normalization: {precision: fp16}
  GRU: {precision: fp16}
  Div: {precision: fp16}
  Gather: {max_index_rank: 1}
  Pow:
    exponents: [0, 1, 2, 3, 0.5, -0.5]
fusion: [activation, scale, pad, concat, silu, mish]
provenance:
  fusion: 'assumed: Pad and Concat need no copy; the activations are in the operator list, pages 60 to 63. It lists Add too, but all four chips are measured to pay a pass for a residual'
  limits: 'published: airockchip/rknn-toolkit2, RKNN Compiler Support Operator List 2.3.2, section 3.2, for the RK3588'
  operators: 'published: airockchip/rknn-toolkit2, RKNN Compiler Support Operator List 2.3.2, section 3.2, for the RK3588; ReduceSum is assumed to run as a convolution'
