family: vela
operators: [Conv, ConvTranspose, Gemm, MatMul, LSTM, MaxPool, AveragePool, GlobalAveragePool, GlobalMaxPool, Relu,
  Clip, LeakyRelu, PRelu, Elu, Gelu, Sigmoid, HardSigmoid, HardSwish, Tanh, Abs, Neg, Exp, Log, Add, Sub, Sum, Mul,
  Min, Max, BatchNormalization, Softmax, ReduceMean, ReduceSum, ReduceMax, ReduceMin, ArgMax, resize, Concat, Split,
  Slice, Pad, Tile, Transpose]
limits:
  Conv:
    max_stride: [3, 3]
    any_stride_unpadded: true
    max_rank: 4
  depthwise:
    max_stride: [3, 3]
    max_rank: 4
  ConvTranspose:
    strides: [1, 2]
    max_rank: 4
  AveragePool:
    max_stride: [3, 3]
    any_stride_unpadded: true
  pooling:
    max_stride: [3, 3]
    any_stride_unpadded: true
  activation_product: {max_bits: 8, max_depth: 65536, max_output_channels: 65536}
  ArgMax:
    axes: [channels]
    max_axis_length: 127
  resize:
    resizes:
    - modes: [nearest]
      scales: [2, 4, 8]
      equal_scales: true
    - modes: [linear]
      scales: [2]
      equal_scales: true
    - modes: [linear]
      coordinates: [asymmetric, align_corners]
      scales: [2, 4, 8]
      equal_scales: true
fusion: [activation, scale, pad, unshared-concat, slice, rsqrt]
decompositions: [normalization, softmax, mean, arg-max, activation-product, recurrent, resize, wide-arithmetic,
  transpose]
