toolchain: DRP-AI TVM 2.4.0 to 2.7.0
limits_known: false
operators: [Conv, ConvTranspose, Gemm, MatMul, MaxPool, AveragePool, GlobalAveragePool, ReduceMean, resize, Relu,
  Clip, LeakyRelu, PRelu, Swish, Mish, Add, BatchNormalization, Concat, Split, Slice, Pad]
limits:
  Conv: {max_groups: 1}
  depthwise: {constant_second_operand: true}
  matmul: {constant_weights: true}
  ReduceMean:
    axes: [height, width]
fusion: [activation, scale, add, pad, unshared-concat, slice, silu]
in_place: true
provenance:
  fusion: 'assumed: what most compilers fuse; a Concat copies shared inputs, because DenseNet is slow and SqueezeNet is not'
  limits: 'assumed: as operators'
  operators: 'assumed: the split between DRP-AI and the CPU is not published. Networks with grouped convolution, squeeze-and-excite or attention are 3 to 45 times slower than others, so those are taken
    to run on the CPU'
