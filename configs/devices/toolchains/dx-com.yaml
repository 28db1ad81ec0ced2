toolchain: DX-COM 2.4.0
limits_known: false
operators: [Conv, ConvTranspose, Gemm, MatMul, MaxPool, AveragePool, GlobalAveragePool, Relu, Clip, LeakyRelu, PRelu,
  Sigmoid, Swish, HardSigmoid, HardSwish, Mish, Softplus, Tanh, Gelu, Add, Sub, Mul, Div, BatchNormalization, LayerNormalization,
  Softmax, ReduceMean, ReduceSum, ArgMax, resize, Concat, Split, Slice, Pad, Transpose]
limits:
  Conv:
    max_kernel: [15, 15]
    max_stride: [15, 15]
    max_dilation: 63
    max_padding: 63
  depthwise:
    max_kernel: [5, 5]
    max_stride: [15, 15]
    max_dilation: 63
    max_padding: 63
    constant_second_operand: true
  ConvTranspose:
    max_kernel: [15, 15]
    max_stride: [8, 8]
    max_dilation: 1
    max_padding: 14
    max_groups: 1
  MaxPool:
    max_kernel: [15, 15]
    max_stride: [15, 15]
  AveragePool:
    max_kernel: [31, 31]
    max_stride: [31, 31]
  BatchNormalization:
    not_after: [Concat]
  Div: {constant_second_operand: true}
  Softmax: {max_axis_length: 4080}
  ReduceSum:
    axes: [channels]
  ArgMax:
    axes: [channels]
  Pad:
    pad_modes: [constant]
    only_before: [convolution, pooling]
  resize:
    resizes:
    - modes: [nearest, linear]
      whole_scales: true
max_rank: 5
fusion: [activation, scale, add, pad, concat, slice, silu]
in_place: true
provenance:
  fusion: 'assumed: what most compilers fuse'
  limits: 'published: DEEPX-AI/dx-compiler, source/docs/03_Building_Models.md; its limits on Transpose, Reshape and Slice depend on patterns, and are left out'
  limits.BatchNormalization: 'assumed: the list has no such limit, but DenseNet is very slow while the chip draws little power, so its normalisations are taken to run on the host'
  max_rank: 'assumed: attention splits its heads with five axes'
  operators: 'published: DEEPX-AI/dx-compiler, source/docs/03_Building_Models.md'
