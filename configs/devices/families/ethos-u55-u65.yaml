family: ethos-u
array:
  pixels: [2, 2]
  output_channels: 8
  reduction_steps:
  - {channels: 8, taps: 4, max_channels: 8}
  - {channels: 16, taps: 4}
  - {channels: 32}
  weights_per_cycle: 8.0
  outputs_per_cycle: 4.0
  transposed_convolution: zero-insertion
depthwise:
  pixels: [2, 2]
  channels: 8
pooling:
  pixels: [2, 2]
  channels: 8
elements_per_cycle: {elementwise: 1.3333, activation: 1.0, multiply: 2.6667, widening_multiply: 2.0, wide: 0.8889,
  movement: 8.0}
blocks:
  largest: [32, 64, 128]
  buffers_kib:
  - [24, 16]
  - [8, 32]
  elementwise: [32, 64, 8192]
  rereads_broadcasts: true
  transposes_by_dma: true
  sram: {burst_bytes: 32, read_latency_cycles: 32, write_latency_cycles: 32}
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
decompositions: [normalization, softmax, mean, arg-max, activation-product, recurrent, resize, wide-arithmetic, transpose]
