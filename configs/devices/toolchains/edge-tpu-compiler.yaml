toolchain: Edge TPU Compiler 16, without the flag -a
operators: [Conv, ConvTranspose, Gemm, MatMul, MaxPool, AveragePool, GlobalAveragePool, GlobalMaxPool, Relu, Clip,
  PRelu, Sigmoid, Tanh, Add, Sub, Sum, Mul, BatchNormalization, ReduceMean, resize, Concat, Split, Slice, Pad, Softmax,
  Min, Max, ReduceMax, ReduceMin, Transpose]
limits:
  convolution: {constant_weights: true, equal_dilation: true, max_rank: 4, max_batch: 1}
  pooling: {max_rank: 4, max_batch: 1, max_dilation: 1}
  matmul: {constant_weights: true, max_rows: 1}
  Softmax: {max_rows: 1, max_axis_length: 16000}
  Slice: {max_step: 1}
  Split:
    axes: [channels, height, width]
  resize:
    resizes:
    - modes: [nearest, linear]
max_rank: 3
max_partitions: 1
fusion: [activation, scale, pad, concat, rsqrt]
decompositions: [normalization]
provenance:
  decompositions: 'assumed: a converter spells normalisation with operators that are all in the list'
  limits: 'published: coral.ai/docs/edgetpu/models-intro, as quoted by public projects'
  limits.pooling: 'assumed: TensorFlow Lite has no dilated pooling'
  limits.resize: 'assumed: TensorFlow Lite has no cubic Resize'
  max_partitions: 'published: github.com/google-coral/edgetpu, issue 461'
  max_rank: 'published: coral.ai/docs/edgetpu/models-intro, as quoted by public projects'
  operators: 'assumed: coral.ai/docs/edgetpu/models-intro, as quoted by public projects, and Min and Max besides'
